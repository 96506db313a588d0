"""Finding the audio files among paths."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_SOUND = (
    "aac ac3 aif aifc aiff amr ape au caf dsf flac g722 m4a m4b mka mp2 mp3 oga ogg opus w64 wav"
    " wma wv"
)
_VIDEO = "3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg mts ogv webm wmv"
SUFFIXES = frozenset(f".{name}" for name in f"{_SOUND} {_VIDEO}".split())


def find_audio(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Files as given, and the audio and video below folders, in order of name.

    Hidden entries are passed over, and each folder is entered once, however many links lead to it.
    A folder that cannot be read is yielded itself, so that opening it reports the cause.
    """
    entered: set[str] = set()
    for path in map(Path, paths):
        if os.path.isdir(path):
            yield from _below(path, entered)
        else:
            yield path


def _below(folder: Path, entered: set[str]) -> Iterator[Path]:
    if (place := os.path.realpath(folder)) in entered:
        return
    entered.add(place)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
            yield from _below(folder / entry.name, entered)
        elif os.path.splitext(entry.name)[1].lower() in SUFFIXES:
            yield folder / entry.name
