"""Chained Ogg: whole streams one after another, as internet radio sends its songs.

FFmpeg's decoder keeps the first link's settings, so each link is opened as a stream of its own.
"""

from collections.abc import Callable

_CAPTURE = b"OggS"
_FIRST_PAGE = b"OggS\x00\x02"
_HEADER_BYTES = 27
_SCAN_BYTES = 1 << 20


class Chain:
    """Reads as `read` does, but seems to end with each link. Any other format is one link."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self.position = 0
        self._read, self._waiting = read, b""
        self._opening = 0
        """How many of the waiting bytes are the link's own first pages."""
        self.is_ogg = False

    def next_link(self) -> bool:
        """Passes over the rest of this link. False if there is no other."""
        while self.position and self.read(_SCAN_BYTES):
            pass
        self.is_ogg = self._has(len(_CAPTURE)) and self._waiting.startswith(_CAPTURE)
        # A link with pictures has a first page for each of its streams.
        while self.is_ogg and self._has(self._opening + _HEADER_BYTES):
            if not self._waiting.startswith(_FIRST_PAGE, self._opening):
                break
            table = self._opening + _HEADER_BYTES
            self._has(end := table + self._waiting[table - 1])
            self._opening = end + sum(self._waiting[table:end])
        self._opening = max(self._opening, 1)
        return bool(self._waiting)

    def read(self, size: int) -> bytes:
        while not (count := self._certain()):
            if self._waiting.startswith(_FIRST_PAGE):
                return b""
            if not (more := self._read(size)):
                count = len(self._waiting)
                break
            self._waiting += more
        data, self._waiting = self._waiting[: min(count, size)], self._waiting[min(count, size) :]
        self.position += len(data)
        self._opening = max(self._opening - len(data), 0)
        return data

    def _certain(self) -> int:
        """How many of the waiting bytes surely belong to this link."""
        waiting = self._waiting
        if not self.is_ogg:
            return len(waiting)
        if (end := waiting.find(_FIRST_PAGE, self._opening)) >= 0:
            return end
        tails = range(max(len(waiting) - len(_FIRST_PAGE), self._opening), len(waiting))
        return next((at for at in tails if _FIRST_PAGE.startswith(waiting[at:])), len(waiting))

    def _has(self, count: int) -> bool:
        while len(self._waiting) < count and (more := self._read(count - len(self._waiting))):
            self._waiting += more
        return len(self._waiting) >= count


def link_starts(read: Callable[[int], bytes]) -> list[int]:
    """The offset of each link. Only Ogg is read to its end."""
    chain = Chain(read)
    chain.next_link()
    starts = [0]
    while chain.is_ogg and chain.read(1) and chain.next_link():
        starts.append(chain.position)
    return starts
