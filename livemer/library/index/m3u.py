"""Playlists as extended M3U in UTF-8."""

from collections.abc import Iterable
from pathlib import Path

from livemer.library.index.collection import Song
from livemer.text import printable


def m3u8(songs: Iterable[Song]) -> str:
    lines = ["#EXTM3U"]
    for song in songs:
        lines += [f"#EXTINF:{round(song.seconds)},{printable(song.label)}", _location(song.path)]
    return "\n".join(lines) + "\n"


def _location(path: Path) -> str:
    """The plain path, which every player opens, unless a line of UTF-8 cannot hold it."""
    text = str(path)
    return text if printable(text) == text.strip() else path.as_uri()
