"""The traces of many files, made on every core, in constant memory."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, chain, islice
from pathlib import Path
from typing import Any

from livemer.errors import LivemerError
from livemer.estimate import CUE_FIELDS, FIELDS
from livemer.model import load_model
from livemer.tracker import track

_BATCH = 1000


@dataclass(frozen=True)
class Tracing:
    """What to make of each file: estimates, or with `cues`, those in their place."""

    rate: int
    model: Path | None
    start: float
    duration: float | None
    assume_music: bool = False
    explain: bool = False
    offline: bool = False
    cues: bool = False

    @property
    def fields(self) -> tuple[str, ...]:
        if self.cues:
            return CUE_FIELDS
        return FIELDS + (load_model(self.model).part_fields if self.explain else ())

    def rows(self, path: Path) -> Iterator[Any]:
        """A file that cannot be read at all fails here, before anything is written."""
        shared = {
            x: getattr(self, x) for x in ("rate", "model", "start", "duration", "assume_music")
        }
        rest: Iterator[Any]
        if self.cues:
            from livemer.cueing.tracker import cues

            rest = cues(path, **shared)
        else:
            rest = track(path, explain=self.explain, offline=self.offline, **shared)
        return chain([*islice(rest, 1)], rest)


@dataclass(frozen=True)
class FileTrace:
    audio: Path
    rows: Iterable[Any]
    """Estimates or cues. They can be gone through only once."""
    tracing: Tracing

    @property
    def start(self) -> float:
        return self.tracing.start


def each_trace(paths: Sequence[Path], tracing: Tracing) -> Iterator[FileTrace | LivemerError]:
    """In order. A lone file is traced as it is read, and its error is raised."""
    load_model(tracing.model)  # A bad model is reported once, not for every file.
    if len(paths) == 1:
        yield FileTrace(paths[0], tracing.rows(paths[0]), tracing)
        return
    from tempfile import TemporaryDirectory

    from livemer.parallel import each_file

    with TemporaryDirectory(prefix="livemer-", ignore_cleanup_errors=True) as folder:
        for path, spool in each_file(_spool, paths, tracing, folder):
            if isinstance(spool, LivemerError):
                yield spool
            else:
                yield FileTrace(path, _unspool(spool), tracing)


def _spool(path: Path, tracing: Tracing, folder: str) -> Path:
    """A trace waits its turn on the disk, in a folder that only this user can reach."""
    from tempfile import NamedTemporaryFile

    rows = tracing.rows(path)
    with NamedTemporaryFile(dir=folder, delete=False) as file:
        for batch in batched(rows, _BATCH, strict=False):
            pickle.dump(batch, file)
    return Path(file.name)


def _unspool(spool: Path) -> Iterator[Any]:
    with spool.open("rb") as file:
        while file.peek(1):
            yield from pickle.load(file)
    spool.unlink()
