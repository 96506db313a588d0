"""Rated music, in the one form that every layout is read into."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array

_QUADRANT_CENTRE = 0.4


@dataclass(frozen=True, eq=False, kw_only=True)
class Labels:
    """What listeners said of one clip. Pairs are (arousal, valence), on -1 to 1, never NaN."""

    id: str
    group: str = ""
    """The artist or album. Clips of one group never stand on both sides of a test."""
    song: Array | None = None
    times: Array | None = None
    """(T,) seconds into the clip, ascending."""
    ratings: Array | None = None
    """(T, 2), at `times`."""
    quadrant: Array | None = None
    """+1 or -1 on each axis."""
    official_test: bool = False
    """Whether the clip is in MediaEval 2013's test set."""

    @property
    def whole_rating(self) -> Array:
        """Of the whole clip, from whichever kind of label it has."""
        if self.song is not None:
            return self.song
        if self.ratings is not None:
            return self.ratings.mean(axis=0)
        return _QUADRANT_CENTRE * np.asarray(self.quadrant)

    def ratings_at(self, ends: Array) -> tuple[Array, Array]:
        """Which of the windows that end at these seconds have timed ratings, and those ratings."""
        if self.times is None or self.ratings is None:
            return np.zeros(len(ends), dtype=bool), np.empty((0, 2))
        rated = (ends >= self.times[0]) & (ends < self.times[-1] + 1)
        axes = [np.interp(ends[rated], self.times, axis) for axis in self.ratings.T]
        return rated, np.column_stack(axes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Clip(Labels):
    corpus: str
    path: Path
    fingerprint: frozenset[str] = frozenset()
    """A hash of the file, and its number in a public corpus. Sharing either is being the same."""


class Comparison(NamedTuple):
    a: str
    b: str
    axis: int
    """An index into AXES."""
    outcome: int
    """1 if clip `a` is higher, -1 if `b` is, 0 for a tie."""


@dataclass(frozen=True, kw_only=True)
class Listing:
    """A corpus as its tables and folders list it, before the two are joined."""

    name: str
    labels: list[Labels]
    audio: dict[str, Path]
    """Every audio file, by the id that its labels would have."""
    comparisons: list[Comparison] = field(default_factory=list)
    credit: str = ""
    numbering: str = ""
    """The public catalogue that the ids belong to, if any."""
    tables: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    clips: tuple[Clip, ...]
    comparisons: tuple[Comparison, ...] = ()
    credit: str = ""
    labels_without_audio: int = 0
    audio_without_labels: int = 0
    duplicates: int = 0
    """Clips left out because the same audio came earlier."""
    notes: tuple[str, ...] = ()
    """What was put right or left out while reading."""
    sources: tuple[Path, ...] = ()
    """The corpus's tables and audio, which no output may overwrite."""

    def report(self) -> str:
        skipped = {
            "with labels but no audio": self.labels_without_audio,
            "with audio but no labels": self.audio_without_labels,
            "already counted": self.duplicates,
        }
        parts = [f"{self.name}: {len(self.clips)} clips"]
        if any(skipped.values()):
            parts.append("skipped " + ", ".join(f"{n} {why}" for why, n in skipped.items() if n))
        return "; ".join([*parts, *self.notes])


def clips_of(corpora: Iterable[Corpus]) -> list[Clip]:
    return [clip for corpus in corpora for clip in corpus.clips]
