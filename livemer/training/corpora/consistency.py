"""Catching per-song labels that contradict the same clips' timed ratings.

In emoMusic, DEAM and PMEmo, a clip's per-song rating and the mean of its timed ones correlate by
0.88 or more, and never lie more than 0.65 apart on an axis. The limits here leave room beyond that.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.training.corpora.corpus import Labels
from livemer.training.evaluation.metrics import pearson, rmse

_FAR_APART = 0.8
_NOTICEABLE = 0.2
_MOST_STRAYS = 0.2
"""The share of contradictory clips beyond which the table as a whole is not to be trusted."""


def _both_ways(labels: Sequence[Labels]) -> tuple[list[str], Array, Array]:
    """The clips that were rated both ways: ids, per-song values, and means of the timed ones."""
    both = [
        (x.id, x.song, x.ratings) for x in labels if x.song is not None and x.ratings is not None
    ]
    songs = np.reshape([song for _, song, _ in both], (-1, 2))
    means = np.reshape([ratings.mean(axis=0) for _, _, ratings in both], (-1, 2))
    return [clip for clip, _, _ in both], songs, means


def axes_look_swapped(labels: Sequence[Labels]) -> bool:
    _, songs, means = _both_ways(labels)
    straight, crossed = rmse(songs, means), rmse(songs[:, ::-1], means)
    return straight > _NOTICEABLE / 2 and crossed < 0.7 * straight


def _swapped_run(songs: Array, means: Array) -> slice | None:
    """Consecutive rows where the axis that leads per song trails in time, beyond any chance."""
    leads = np.diff(songs)[:, 0], np.diff(means)[:, 0]
    agreement = (leads[0] - leads[0].mean()) * (leads[1] - leads[1].mean())
    total = np.concatenate([[0], np.cumsum(agreement)])
    stop = int(np.argmin(total - np.maximum.accumulate(total)))
    run = slice(int(np.argmax(total[: stop + 1])), stop)
    return run if agreement[run].sum() < -3 * np.linalg.norm(agreement[run]) else None


def _contradiction(labels: Sequence[Labels]) -> str | None:
    ids, songs, means = _both_ways(labels)
    if len(ids) < 3:
        return None
    if axes_look_swapped(labels):
        return "arousal and valence look swapped"
    if run := _swapped_run(songs, means):
        return f"arousal and valence look swapped from about {ids[run][0]} to {ids[run][-1]}"
    least = 0.3 if len(ids) >= 20 else -0.5
    for axis, per_song, timed in zip(AXES, songs.T, means.T, strict=True):
        if (r := pearson(per_song, timed)) < least and rmse(per_song, timed) > _NOTICEABLE:
            return f"their {axis} correlates by {r:.2f}, as if reversed or in the wrong rows"
    return None


def without_contradictions[L: Labels](name: str, labels: Sequence[L]) -> tuple[list[L], list[str]]:
    """`labels` less the odd per-song rating that its timed ones belie, and a note if there is any.

    Raises if the contradiction is the table's, and not just a few clips'.
    """
    ids, songs, means = _both_ways(labels)
    gaps, crossed = (np.abs(values - means).max(axis=1) for values in (songs, songs[:, ::-1]))
    far = (gaps > _FAR_APART) | (gaps > crossed + _FAR_APART / 2 + _NOTICEABLE)
    strays = [clip for clip, is_far in zip(ids, far, strict=True) if is_far]
    problem = _contradiction(labels)
    if not problem and len(strays) > max(1, _MOST_STRAYS * len(ids)):
        problem = f"{len(strays)} of {len(ids)} clips, such as {strays[0]}, lie far apart"
    if problem:
        raise LivemerError(
            f"{name}: the per-song ratings contradict the timed ones ({problem}):"
            " correct one of the tables, or remove it"
        )
    if not strays:
        return list(labels), []
    dropped = set(strays)
    note = f"left out {len(strays)} per-song ratings that contradict the timed ones"
    kept = [replace(x, song=None) if x.id in dropped else x for x in labels]
    return kept, [f"{note} ({', '.join(strays[:5])})"]
