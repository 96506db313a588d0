"""Paths as the index stores and compares them."""

import os
from pathlib import Path

from livemer.audio.search import as_listed

UNDER = "(path = ? OR path > ? AND path < ?)"


def under(root: Path) -> tuple[bytes, bytes, bytes]:
    """The parameters of `UNDER`, for a file or for all that is below a folder."""
    first = os.fsencode(os.path.join(root, ""))
    return os.fsencode(root), first, first[:-1] + bytes([first[-1] + 1])


def spellings(path: Path) -> list[Path]:
    """How a scan may have met it: through a link, or where the link leads."""
    return [*dict.fromkeys(as_listed(Path(x(path))) for x in (os.path.abspath, os.path.realpath))]
