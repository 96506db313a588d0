"""Finding the audio files among paths."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

_SOUND = """
    3ga aac ac3 adts adx aif aifc aiff alac amr ape at3 au awb bwf caf dff dsf dts dtshd eac3 ec3
    flac g722 gsm m4a m4b m4r mka mlp mp+ mp1 mp2 mp3 mpa mpc mpp oga ogg oma opus qoa ra rf64 shn
    snd spx tak thd tta voc w64 wav wave weba wma wv xwma
"""
_VIDEO = "3g2 3gp asf avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf nut ogv rm rmvb vob webm wmv"
SUFFIXES = frozenset(f".{name}" for name in f"{_SOUND} {_VIDEO}".split())

# The bins, snapshots and caches of Windows, macOS, Linux, Android and NAS shares, and any other
# program's folder such as .git. A title such as "...And More" or ".38 Special" is none of them.
_SYSTEM_FOLDER = re.compile(
    r"(?i:\$recycle\.bin|recycler|recycled|system volume information|found\.\d{3}|lost\+found"
    r"|__macosx|network trash folder|temporary items|[#@.]recycle(\.bin)?|[#@~.]snapshots?"
    r"|@eadir|@tmp|@sharebin|@recently-snapshot|@transcode|\.@.*|\.trash.*|\.spotlight-.*"
    r"|\.temporaryitems|\.documentrevisions-.*|\.apple\w+|\.mobilebackups|backups\.backupdb)"
    r"|\.[a-z_][a-z0-9_.-]*"
)
_SYSTEM_FILE = re.compile(r"\.(_|livemer-|trashed-|pending-)")


class Walk:
    """Lists the audio and video below folders, and counts what it passes over."""

    def __init__(self, exclude: Sequence[str] = ()) -> None:
        """A pattern matches a name, or the end of a path if it has a slash, in any case."""
        self._patterns = [_folded(each).replace("\\", "/").strip("/") for each in exclude]
        self._entered: set[str] = set()
        self.other_suffixes: Counter[str] = Counter()
        self.left_out: list[Path] = []
        """What belongs to the system, or is excluded."""

    def files(self, path: Path) -> Iterator[Path]:
        """A file as given, or a folder's in order of name.

        Each folder is entered once, however many links lead to it. One that cannot be read is
        yielded itself, so that opening it reports the cause.
        """
        return self._below(path) if os.path.isdir(path) else iter([path])

    def _below(self, folder: Path) -> Iterator[Path]:
        if (place := os.path.realpath(folder)) in self._entered:
            return
        self._entered.add(place)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            yield folder
            return
        for entry in entries:
            is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
            suffix = os.path.splitext(entry.name.replace(".", "_", entry.name[0] == "."))[1].lower()
            if not is_folder and _SYSTEM_FILE.match(entry.name):
                continue
            if (is_folder and _SYSTEM_FOLDER.fullmatch(entry.name)) or self._excludes(entry.path):
                self.left_out.append(folder / entry.name)
            elif is_folder:
                yield from self._below(folder / entry.name)
            elif suffix in SUFFIXES:
                yield folder / entry.name
            elif suffix:
                self.other_suffixes[suffix] += 1

    def _excludes(self, path: str) -> bool:
        if not self._patterns:
            return False
        names = _folded(path).replace(os.sep, "/").split("/")
        ends = ((each, "/".join(names[-1 - each.count("/") :])) for each in self._patterns)
        return any(end == pattern or fnmatchcase(end, pattern) for pattern, end in ends)


def find_audio(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Files as given, and the audio and video below folders."""
    walk = Walk()
    for path in paths:
        yield from walk.files(Path(path))


def as_listed(path: Path) -> Path:
    """An absolute path, spelled as its folders list it. On macOS, `realpath` keeps the typing."""
    listed = Path(path.anchor)
    for name in path.parts[1:]:
        try:
            names = os.listdir(listed) if os.path.exists(listed / name) else [name]
        except OSError:
            names = [name]
        alike = (each for each in names if _folded(each) == _folded(name))
        listed /= name if name in names else next(alike, name)
    return listed


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
