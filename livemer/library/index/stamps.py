"""Telling, without reading a file, that it has not changed."""

import os
from pathlib import Path


def stamp_of(path: Path | bytes) -> str | None:
    """None if nothing is there. The change time gives away taggers that restore the other one."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def is_as_scanned(path: Path | bytes, stamp: str) -> bool:
    """Overlooks the change time, which a desktop may move on just by opening the file."""
    return (stamp_of(path) or "gone").split()[:2] == stamp.split()[:2]
