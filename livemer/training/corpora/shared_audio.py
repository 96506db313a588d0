"""Finding the clips that share audio, as overlapping excerpts and re-encoded copies do.

Pairs of spectral peaks propose two clips and the time between them (Wang, 2003). The proposal
holds if, laid over each other so, the clips agree for some seconds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from livemer.arrays import Array
from livemer.features.descriptor import TINY, Descriptor
from livemer.training.corpora.artists import merge_spellings
from livemer.training.corpora.corpus import Clip

_EDGES_HZ = (150, 300, 500, 800, 1300, 2100, 3400)
_BANDS = len(_EDGES_HZ) - 1
_FRAMES_A_SECOND = 50
_PEAK_REACH = 7  # Frames on each side that a peak stands above.
_PARTNERS = 4
_MOST_ALIKE = 24  # Holders of a common hash are each paired with only this many.
_LEAST_VOTES = 8
_AGREEING_FRAMES = 2 * _FRAMES_A_SECOND
_SAME_PITCHES, _SAME_ENVELOPE = 0.6, 0.9


@dataclass(frozen=True)
class Peaks(Descriptor):
    """For every frame and band, the strongest bin and the logarithm of its power."""

    name = "peaks"
    size: int = 2048
    hop: int = 441
    span: int = _FRAMES_A_SECOND

    @cached_property
    def _bands(self) -> list[tuple[int, int]]:
        return [*pairwise(np.searchsorted(self.frequencies, _EDGES_HZ).tolist())]

    def describe_frames(self, frames: Array) -> Array:
        bins = np.column_stack([a + frames[:, a:b].argmax(axis=1) for a, b in self._bands])
        power = np.log(np.take_along_axis(frames, bins, axis=1) + TINY)
        return np.hstack([bins, power], dtype=np.float32)

    def describe_windows(self, rows: Array) -> dict[str, Array]:
        return {"frames": rows.reshape(len(rows), -1)}

    def probe_answer(self) -> float:
        return 0.0  # Which of two near bins wins differs between machines, and does not matter.


def regrouped(clips: Sequence[Clip], peaks: Sequence[Array]) -> tuple[list[Clip], int]:
    """The clips, with one group for any that share audio; and how many share it across groups.

    `peaks` holds each clip's windows of `Peaks`.
    """
    frames = [windows.reshape(-1, 2, _BANDS) for windows in peaks]
    groups = np.unique([clip.group for clip in clips], return_inverse=True)[1]
    pairs: set[tuple[int, int]] = set()
    for first, second, lag in _proposals(frames, groups):
        if (first, second) not in pairs and _agree(frames[first], frames[second], lag):
            pairs.add((first, second))
    names = [(clips[first].group, clips[second].group) for first, second in sorted(pairs)]
    merged = merge_spellings((clip.group for clip in clips), names)
    sharing = {index for pair in pairs for index in pair}
    return [replace(clip, group=merged[clip.group]) for clip in clips], len(sharing)


def _landmarks(frames: Array) -> tuple[Array, Array]:
    """The hash of each pair of nearby peaks, and the frame of the first."""
    bins, power = frames[:, 0].astype(np.int64), frames[:, 1]
    around = np.pad(power, [(_PEAK_REACH, _PEAK_REACH), (0, 0)], constant_values=np.inf)
    highest = sliding_window_view(around, 2 * _PEAK_REACH + 1, axis=0).max(axis=2)
    times, bands = np.nonzero((power >= highest) & (power > power.max() - 16))
    pitches = bins[times, bands]
    steps = range(1, _PARTNERS + 1)
    hashes = [(pitches[:-k] << 9 | pitches[k:]) << 9 | (times[k:] - times[:-k]) // 2 for k in steps]
    return np.concatenate(hashes), np.concatenate([times[:-k] for k in steps])


def _proposals(frames: Sequence[Array], groups: Array) -> Iterator[tuple[int, int, int]]:
    """Two clips of different groups, and how many frames later the second has what both do."""
    found = [_landmarks(each) for each in frames]
    hashes, times = (np.concatenate(column) for column in zip(*found, strict=True))
    clips = np.repeat(np.arange(len(found)), [len(own) for own, _ in found])
    order = np.argsort(hashes, kind="stable")
    hashes, times, clips = hashes[order], times[order], clips[order]
    span, votes = int(times.max(initial=0)) + 2, []
    for step in range(1, _MOST_ALIKE + 1):
        rows = np.flatnonzero(hashes[step:] == hashes[:-step])
        rows = rows[groups[clips[rows]] != groups[clips[rows + step]]]
        pair = clips[rows] * len(found) + clips[rows + step]
        votes.append(pair * span + (times[rows + step] - times[rows] + span) // 2)
    keys, counts = np.unique(np.concatenate(votes), return_counts=True)
    for key in keys[counts >= _LEAST_VOTES].tolist():
        (first, second), half = divmod(key // span, len(found)), key % span
        yield from ((first, second, 2 * half - span + odd) for odd in (0, 1))


def _agree(first: Array, second: Array, lag: int) -> bool:
    first, second = first[max(-lag, 0) :], second[max(lag, 0) :]
    if (length := min(len(first), len(second))) < _AGREEING_FRAMES:
        return False
    first, second = first[:length], second[:length]

    def stretches(rows: Array) -> Array:
        return sliding_window_view(rows, _AGREEING_FRAMES, axis=0)[:: _FRAMES_A_SECOND // 2]

    same = stretches(np.abs(first[:, 0] - second[:, 0]) <= 1).mean(axis=(1, 2))
    a, b = (x - x.mean(axis=2, keepdims=True) for x in map(stretches, (first[:, 1], second[:, 1])))
    correlation = np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b) + 1e-6)
    return bool(((same > _SAME_PITCHES) & (correlation.mean(axis=1) > _SAME_ENVELOPE)).any())
