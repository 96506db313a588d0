"""The rows that heads are fitted to: the contexts of an example, beside its ratings."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from livemer.arrays import Array
from livemer.model.context import Context
from livemer.song import summary_of
from livemer.training.corpora import Clip
from livemer.training.dataset import Example

LEAST_MUSIC = 0.25

_UNTIMED_STRIDE = 3  # Seconds that only repeat their song's rating say little more than one does.
_MATURE_SECONDS = 12


@dataclass(frozen=True)
class Rows:
    clip: Array
    example: Array
    mixed: Array
    original: Array
    timed: Array
    """Whether the rating is of this very second."""
    time: Array
    """The second of the clip, or for a whole example, where it starts."""
    ratings: Array
    """(n, 2), on the corpus's own scale."""
    mean: Array
    """This and the rest are the context's."""
    seconds: Array
    swell_db: Array
    clarity: Array

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def where(self, wanted: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[wanted] for field in fields(self)))

    @property
    def maturity(self) -> Array:
        """A weight: a young context is noisy, and should not blunt the fit for a settled one."""
        return np.minimum(self.seconds / _MATURE_SECONDS, 1)


def rows_of(
    number: int, example: Example, clip: Clip, contexts: Sequence[Context]
) -> tuple[Rows, Rows] | None:
    """The rows of an example's rated seconds, and of all of it. None if it has no such music."""
    version, count = example.version, np.arange(len(contexts))
    ends = (count + 1 + version.start) * version.speed
    if timed := clip.times is not None:
        rated, ratings = clip.ratings_at(ends)
    else:
        rated = (count + version.start + example.clip) % _UNTIMED_STRIDE == 0
        rated |= len(contexts) < _UNTIMED_STRIDE
        ratings = np.tile(clip.whole_rating, (rated.sum(), 1))
    is_music = np.array([context.state == "music" for context in contexts])
    used, whole = np.flatnonzero(rated & is_music), summary_of(contexts, LEAST_MUSIC).context
    if not len(used) or whole.state != "music":
        return None

    def rows(time: Array, ratings: Array, contexts: Sequence[Context]) -> Rows:
        facts = (example.clip, number, bool(version.condition), version.is_original, timed)
        heard = zip(*((x.mean, x.seconds, x.swell_db, x.clarity) for x in contexts), strict=True)
        columns = [*(np.full(len(time), fact) for fact in facts), time, ratings]
        return Rows(*columns, *map(np.array, heard))

    return (
        rows(ends[used], ratings[is_music[rated]], [contexts[second] for second in used.tolist()]),
        rows(ends[:1] - 1, clip.whole_rating[None], [whole]),
    )
