"""Contexts that use the future too: a recording is cut into sections, and each is smoothed."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from livemer.arrays import Array
from livemer.features import MEAN_DB
from livemer.model.context import Context
from livemer.model.memory import Memory
from livemer.model.model import Model

_MOST_CANDIDATES = 100
_LEAST_SECTION_SECONDS = 6
_CAUTION = 2.0  # Here a window's errors are normal, where the causal memory's have heavy tails.


def smoothed_contexts(model: Model, windows: Array) -> list[Context]:
    """One for each of a recording's (seconds, columns) windows. States stay the causal ones."""
    contexts, settings = model.context_filter().push(windows), model.context
    music = np.flatnonzero([context.state == "music" for context in contexts])
    levels = windows[:, model.window_columns.index(MEAN_DB)]
    pauses = np.flatnonzero(np.diff(music) > settings.weighting.longest_pause + 1)
    for song in np.split(music, pauses + 1) if len(music) else ():
        width = len(settings.memory.projection)
        places = np.array([contexts[second].observation[:width] for second in song])
        weights = np.array([contexts[second].weight for second in song])
        edges = section_edges(places @ settings.memory.projection, weights, settings.memory)
        for start, stop in pairwise(edges):
            seconds = song[start:stop].tolist()
            smoothed = _smoothed([contexts[second] for second in seconds], levels[seconds], model)
            for second, context in zip(seconds, smoothed, strict=True):
                contexts[second] = context
    return contexts


def section_edges(places: Array, weights: Array, memory: Memory) -> list[int]:
    """The likeliest cuts, with 0 and the length: optimal partitioning (Jackson et al., 2005).

    It has the causal memory's model of music, in which each section has a mean of its own.
    """
    counts = np.append(0, weights.cumsum())
    sums = np.vstack([0 * places[0], (places * weights[:, None]).cumsum(axis=0)])
    penalty = -np.log(memory.hazard) * memory.temperature * _CAUTION
    best, previous = np.zeros(len(counts)), np.zeros(len(counts), int)
    starts = np.zeros(1, int)
    for stop in range(1, len(counts)):
        if stop >= 2 * _LEAST_SECTION_SECONDS:
            starts = np.append(starts, stop - _LEAST_SECTION_SECONDS)
        count = (counts[stop] - counts[starts])[:, None]
        spread = 1 + count * memory.song_variance
        fit = np.square(sums[stop] - sums[starts]) * memory.song_variance / spread - np.log(spread)
        scores = best[starts] + fit.sum(axis=1) / 2 - penalty
        best[stop], previous[stop] = scores.max(), starts[scores.argmax()]
        starts = starts[np.argsort(-scores)[:_MOST_CANDIDATES]]
    edges = [len(places)]
    while edges[-1]:
        edges.append(int(previous[edges[-1]]))
    return edges[::-1]


def _smoothed(section: Sequence[Context], levels: Array, model: Model) -> list[Context]:
    memory, weighting = model.context.memory, model.context.weighting
    # A section's first windows still look back on what came before it.
    settled = np.minimum(np.arange(1, len(section) + 1) / weighting.settling_seconds, 1)
    weights = np.array([context.weight for context in section]) * settled**2
    observations = np.array([context.observation for context in section])
    rows = np.column_stack([observations, levels, np.ones(len(levels))])
    sums = _two_sided(rows * weights[:, None], memory.longest_seconds / 2)
    means = sums[:, :-2] / sums[:, -1:]
    near = _two_sided(np.column_stack([levels, observations[:, -1], rows[:, -1]]), 1.5)
    level, clarity = (near[:, :2] / near[:, 2:]).T
    swell = np.clip(level - sums[:, -2] / sums[:, -1], -memory.most_swell_db, memory.most_swell_db)
    # Listeners take a moment to answer a swell.
    columns = (sums[:, -1], np.append(swell[:1], swell[:-1]), clarity)
    numbers = zip(*(column.tolist() for column in columns), strict=True)
    return [Context("music", m, *x) for m, x in zip(means.astype("f4"), numbers, strict=True)]


def _two_sided(rows: Array, seconds: float) -> Array:
    """For each row, the sum of all, weighted by exp(-distance / seconds)."""
    kept, forward, backward = np.exp(-1 / seconds), rows.copy(), rows.copy()
    for row in range(1, len(rows)):
        forward[row] += kept * forward[row - 1]
        backward[-1 - row] += kept * backward[-row]
    return forward + backward - rows
