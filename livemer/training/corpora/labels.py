"""Turning the rows of tables into one set of labels a clip."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from livemer.arrays import Array
from livemer.estimate import AXES
from livemer.ordering import greedy_order, map_like_ratings
from livemer.training.corpora.corpus import Comparison, Labels

TimedRatings = tuple[Array, Array]
"""(T,) times and (T, 2) ratings."""


def _rows_by_clip(ids: Sequence[str]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, clip in enumerate(ids):
        if clip:
            rows[clip].append(row)
    return rows


def _means(values: Array, slots: Array) -> Array:
    """The mean of the (n, 2) `values` in each slot, blanks aside; NaN if all are blank."""
    sums = [np.bincount(slots, np.nan_to_num(column)) for column in values.T]
    counts = [np.bincount(slots, ~np.isnan(column)) for column in values.T]
    with np.errstate(invalid="ignore"):
        return np.divide(sums, counts).T


def song_values(ids: Sequence[str], values: Array) -> dict[str, Array]:
    """Rows of one clip, as from several listeners, are averaged. A clip needs both axes."""
    means = {
        clip: _means(values[rows], np.zeros(len(rows), dtype=int))[0]
        for clip, rows in _rows_by_clip(ids).items()
    }
    return {clip: mean for clip, mean in means.items() if not np.isnan(mean).any()}


def traces_from_rows(ids: Sequence[str], times: Array, values: Array) -> dict[str, TimedRatings]:
    traces = {}
    for clip, rows in _rows_by_clip(ids).items():
        moments, slots = np.unique(times[rows], return_inverse=True)
        means = _means(values[rows], slots)
        whole = ~np.isnan(means).any(axis=1) & ~np.isnan(moments)
        if whole.any():
            traces[clip] = moments[whole], means[whole]
    return traces


def values_from_comparisons(comparisons: Sequence[Comparison]) -> dict[str, Array]:
    """Orders the clips on each axis, and spreads them as ratings are. A clip needs both axes."""
    axes = []
    for axis in range(len(AXES)):
        judged = [pair for pair in comparisons if pair.axis == axis]
        clips = sorted({clip for pair in judged for clip in (pair.a, pair.b)})
        number = {clip: i for i, clip in enumerate(clips)}
        wins = [(number[x.a], number[x.b])[:: x.outcome] for x in judged if x.outcome]
        values = map_like_ratings(-greedy_order(len(clips), wins))
        axes.append(dict(zip(clips, values, strict=True)))
    arousal, valence = axes
    return {clip: np.array([arousal[clip], valence[clip]]) for clip in arousal if clip in valence}


def join_labels(
    songs: Mapping[str, Array], traces: Mapping[str, TimedRatings], groups: Mapping[str, str]
) -> list[Labels]:
    labels = []
    for clip in dict.fromkeys([*songs, *traces]):
        times, ratings = traces.get(clip, (None, None))
        group = groups.get(clip, "")
        labels.append(
            Labels(id=clip, group=group, song=songs.get(clip), times=times, ratings=ratings)
        )
    return labels
