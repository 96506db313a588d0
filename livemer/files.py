"""Writing a file whole or not at all, and never in the place of one that should stay."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from livemer.errors import LivemerError

STANDARD_INPUT = 0
"""As an input: the file, if any, that the shell connected to it."""
LIBRARY_MARK = b"LMER"
"""SQLite's application id, which is at this offset of the file."""
_LIBRARY_MARK_OFFSET = 68


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | int | None], *, overwrite: bool
) -> None:
    """The one rule, for the start of every command. Inputs and libraries are never replaced."""
    existing = []
    for output in filter(None, outputs):
        if os.path.isdir(output):
            raise LivemerError(f"{output} is a folder: name a file to write")
        if os.path.isfile(output):  # A device or a pipe is written to, and not replaced.
            existing.append(output)
    read = {_identity(path) for path in inputs if path is not None} if existing else set()
    for output in existing:
        if _is_library(output):
            raise LivemerError(f"{output} is a livemer library: choose another output path")
        if _identity(output) in read:
            raise LivemerError(f"{output} is also an input: choose another output path")
    if existing and not overwrite:
        raise LivemerError(f"{existing[0]} exists: choose another name, or add --overwrite")


@contextmanager
def written_whole(path: str | Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block succeeds."""
    if os.path.isdir(path):
        raise LivemerError(f"{path} is a folder: name a file to write")
    if os.path.exists(path) and not os.path.isfile(path):
        yield Path(path)  # A device or a pipe must not be replaced.
        return
    target = Path(os.path.realpath(path))
    existed = os.path.exists(target)
    # The suffix stays, since libraries choose a format by it.
    draft = target.with_name(f".livemer-{os.urandom(6).hex()}{target.suffix}")
    try:
        draft.touch()
        yield draft
        if target.exists():
            if not existed:
                raise LivemerError(f"{path} appeared during the work, and is kept: run it again")
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.filename and os.fspath(error.filename) not in (str(draft), str(target)):
            raise  # Another file's trouble, which names itself.
        raise LivemerError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if os.path.exists(draft):
            draft.chmod(0o600)  # Windows does not delete a read-only file.
            draft.unlink()


def _identity(path: Path | int) -> tuple[int, int] | str | None:
    """The same by whatever name or link the file is reached."""
    with suppress(OSError):
        status = os.stat(path)
        if status.st_ino or isinstance(path, int):
            return status.st_dev, status.st_ino
        return os.path.realpath(path)  # Some network drives number no files.
    return None


def _is_library(path: Path) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        head = file.read(_LIBRARY_MARK_OFFSET + len(LIBRARY_MARK))
        return head.startswith(b"SQLite") and head[_LIBRARY_MARK_OFFSET:] == LIBRARY_MARK
    return False
