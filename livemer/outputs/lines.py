"""A live session as rows of text: on standard output, and in a recording."""

import io
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from livemer.audio.events import Start
from livemer.errors import LivemerError
from livemer.estimate import LIVE_FIELDS, Estimate
from livemer.live.sink import Sink
from livemer.outputs.spool import Spool
from livemer.outputs.tables import RowWriter

Report = Callable[[str], None]


def write_all(descriptor: int, data: bytes) -> None:
    """Past Python's buffers, whose locks a stalled thread would hold at exit."""
    while data:
        data = data[os.write(descriptor, data) :]


class _Rows(Sink, ABC):
    """Each estimate as soon as it is made. With `named`, a `file` field comes first."""

    freezes = False

    def __init__(
        self, title: str, format: str, named: bool, report: Report, is_alone: Callable[[], bool]
    ) -> None:
        self.error: OSError | None = None
        self._title, self._report, self._name = title, report, ""
        self._text = io.StringIO()
        self._rows = RowWriter(self._text, format, ("file", *LIVE_FIELDS) if named else LIVE_FIELDS)
        self._spool = Spool(self._attempt, is_alone)

    @property
    def lost(self) -> int:
        return self._spool.lost

    def close(self) -> None:
        self._spool.finish()
        if self.lost and not self.error:
            self._report(f"{self._title} was too slow, and lost {self.lost} rows")

    def start(self, start: Start) -> None:
        self._name = start.name

    def estimate(self, estimate: Estimate) -> None:
        self._rows.write({"file": self._name, **estimate.as_row()})
        data = self._text.getvalue().encode(errors="replace")
        self._text.seek(0)
        self._text.truncate()
        if not self.error and not self._spool.put(data) and self.lost == 1:
            self._report(f"{self._title} is too slow: it loses rows, and the other outputs go on")

    def _attempt(self, data: bytes) -> None:
        if not self.error:
            try:
                self._write(data)
            except OSError as error:
                self.error = error

    @abstractmethod
    def _write(self, data: bytes) -> None: ...


class Lines(_Rows):
    """Standard output. While it `is_alone()`, the show waits for its reader, and ends with it."""

    def __init__(
        self, format: str, *, named: bool, report: Report, is_alone: Callable[[], bool]
    ) -> None:
        super().__init__("standard output", format, named, report, is_alone)
        self._is_alone, self._reported = is_alone, False

    def estimate(self, estimate: Estimate) -> None:
        super().estimate(estimate)
        if self.error and not self._reported:
            if self._is_alone():
                raise self.error
            self._reported = True
            self._report(f"no more rows are printed ({self.error.strerror}); the show goes on")

    def _write(self, data: bytes) -> None:
        write_all(sys.stdout.fileno(), data)


class Recording(_Rows):
    """A file of whole rows, each handed to the system at once, so that a kill loses none.

    If it cannot be written, the show goes on without it.
    """

    def __init__(self, path: Path, format: str, *, overwrite: bool, report: Report) -> None:
        self._path, self._length = path, 0
        self._replaces = overwrite and path.is_file()
        try:
            self._file = open(path, "ab" if overwrite else "xb", buffering=0)  # noqa: SIM115
        except FileExistsError:
            raise LivemerError(f"{path} exists: choose another name, or add --overwrite") from None
        except OSError as error:
            raise LivemerError(f"cannot write {path}: {error.strerror}") from error
        super().__init__(f"the recording {path}", format, False, report, lambda: False)

    def close(self) -> None:
        super().close()
        self._file.close()
        if not self._length and not self._replaces and self._path.is_file():
            self._path.unlink()  # An empty file would only stand in the next attempt's way.

    def _write(self, data: bytes) -> None:
        try:
            if self._replaces and not self._length:  # Only now that there is something to keep.
                self._file.truncate(0)
            write_all(self._file.fileno(), data)
            self._length += len(data)
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._length)
            self._report(f"the recording stopped: {self._path} cannot be written: {error.strerror}")
            raise
