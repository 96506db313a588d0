"""Playlists as extended M3U in UTF-8."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from livemer.errors import LivemerError
from livemer.library.index.collection import Song
from livemer.text import printable

_LARGEST_BYTES = 10_000_000


def m3u8(songs: Iterable[Song], relative_to: Path | None = None) -> str:
    lines = ["#EXTM3U"]
    for song in songs:
        title = f"#EXTINF:{round(song.seconds)},{printable(song.label)}"
        lines += [title, _location(song.path, relative_to)]
    return "\n".join(lines) + "\n"


def read_m3u(playlist: Path) -> list[Path]:
    """Each file that it names, once. Nothing is opened, and an address counts as a missing file."""
    with playlist.open("rb") as file:
        data = file.read(_LARGEST_BYTES + 1)
    if len(data) > _LARGEST_BYTES:
        raise LivemerError(f"{playlist} is over {_LARGEST_BYTES // 10**6} MB: name a playlist")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise LivemerError(f"{playlist} is not text in UTF-8: export the playlist as .m3u8")
    lines = (line.strip() for line in text.replace("\r", "\n").split("\n"))
    return [*dict.fromkeys(_path(x, playlist.parent) for x in lines if x and x[0] != "#")]


def _path(line: str, folder: Path) -> Path:
    from urllib.request import url2pathname

    if line.lower().startswith("file:"):
        # Without its host, which Python would refuse unless it is this computer.
        return Path(url2pathname(re.sub("^//[^/]*", "//", line[len("file:") :])))
    # Players write Windows's separators, and some write a relative path as in an address.
    unquoted = unquote(line, errors="surrogateescape")
    spellings = [folder / x for x in (line, line.replace("\\", "/"), unquoted)]
    return next(filter(os.path.isfile, spellings), spellings[0])


def _location(path: Path, relative_to: Path | None) -> str:
    """The plain path, which every player opens, unless a line of UTF-8 cannot hold it."""
    text = str(path)
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        if relative_to:
            text = os.path.relpath(path, relative_to).replace(os.sep, "/")
            text = f"./{text}" if text.startswith("#") else text
    return text if printable(text) == text.strip() else path.as_uri()
