"""The traces of many files, made on every core, in constant memory."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from livemer.errors import LivemerError
from livemer.estimate import Estimate
from livemer.model import load_model
from livemer.tracker import track

_BATCH = 1000


@dataclass(frozen=True)
class FileTrace:
    audio: Path
    estimates: Iterable[Estimate]
    """Can be gone through only once."""
    start: float


@dataclass(frozen=True)
class Tracing:
    rate: int
    model: Path | None
    start: float
    duration: float | None

    def estimates(self, path: Path) -> Iterator[Estimate]:
        """A file that cannot be read at all fails here, before anything is written."""
        rest = track(path, **vars(self))
        return chain([next(rest)], rest)


def each_trace(paths: Sequence[Path], tracing: Tracing) -> Iterator[FileTrace | LivemerError]:
    """In order. A lone file is traced as it is read, and its error is raised."""
    load_model(tracing.model)  # A bad model is reported once, not for every file.
    if len(paths) == 1:
        yield FileTrace(paths[0], tracing.estimates(paths[0]), tracing.start)
        return
    from tempfile import TemporaryDirectory

    from livemer.parallel import each_file

    with TemporaryDirectory(prefix="livemer-", ignore_cleanup_errors=True) as folder:
        for path, spool in each_file(_spool, paths, tracing, folder):
            if isinstance(spool, LivemerError):
                yield spool
            else:
                yield FileTrace(path, _unspool(spool), tracing.start)


def _spool(path: Path, tracing: Tracing, folder: str) -> Path:
    """A trace waits its turn on the disk, in a folder that only this user can reach."""
    from tempfile import NamedTemporaryFile

    estimates = tracing.estimates(path)
    with NamedTemporaryFile(dir=folder, delete=False) as file:
        while batch := list(islice(estimates, _BATCH)):
            pickle.dump(batch, file)
    return Path(file.name)


def _unspool(spool: Path) -> Iterator[Estimate]:
    with spool.open("rb") as file:
        while file.peek(1):
            yield from pickle.load(file)
    spool.unlink()
