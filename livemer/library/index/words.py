"""Text as a search compares it."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from anyascii import anyascii

from livemer.text import printable


def searchable(text: str) -> str:
    """In plain lower-case letters, without apostrophes: Łódź is lodz, and Don’t is dont."""
    return anyascii(unicodedata.normalize("NFC", printable(text))).lower().replace("'", "")


def words_of(path: Path, tags: Iterable[str]) -> str:
    """What a file can be found by."""
    return searchable(" ".join([*tags, *path.parts[-3:]]))
