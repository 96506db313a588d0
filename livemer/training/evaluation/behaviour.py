"""How a trace behaves: after a change of song, under talk, across a dropout, and left alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.cueing.changes import ChangeDetector
from livemer.model import Model
from livemer.model.smoother import smoothed_contexts
from livemer.mood import MoodHold
from livemer.song import predict_songs, summary_of, trace_of
from livemer.training.augmentation.noises import noise
from livemer.training.augmentation.signals import crossfaded, normalised, read_signal
from livemer.training.augmentation.sounds import Sounds
from livemer.training.evaluation import metrics
from livemer.training.evaluation.predictions import values_of
from livemer.training.evaluation.recipes import Fold
from livemer.training.evaluation.report import ResultTable
from livemer.training.evaluation.rooms import figure_row
from livemer.training.extraction import signal_windows
from livemer.training.progress import Progress

CLIPS_A_FOLD = 20
CLIP_SECONDS = 40
CHANGE_SECOND = 20
"""When the cut, the talk or the dropout begins."""

_LEAST_DISTANCE = 0.3
_CROSSFADE_SECONDS = 8
_TALK_SECONDS, _TALK_DB = 12, 6
_DROPOUT_SECONDS = 2
_QUIET_DB = -30
_SETTLED_SECOND = 12


Figure = tuple[tuple[str, str], Array | float]
"""A case and a measure, and one result for them."""


class Tracked(NamedTuple):
    values: Array
    """(seconds, 2), NaN where there is no music."""
    offline: Array
    changes: Array
    """The seconds at which a change is cued."""
    moods: list[str | None]
    song: Array


def behaviour_table(folds: Sequence[Fold], sounds: Sounds, progress: Progress) -> ResultTable:
    found: dict[tuple[str, str], list[Any]] = defaultdict(list)
    rng = np.random.default_rng(0)
    for fold in progress(folds, "Cuts, talk and dropouts", len(folds)):
        signals = (read_signal(clip.path) for clip in fold.unheard_clips[:CLIPS_A_FOLD])
        length = CLIP_SECONDS * SAMPLE_RATE
        songs = [normalised(signal[:length], -20) for signal in signals if len(signal) >= length]
        alone = [tracked(fold.model, song) for song in songs]
        trials = [_changes(fold.model, songs, alone), _against_listeners(fold)]
        trials += [
            _upsets(fold.model, *pair, sounds, rng) for pair in zip(songs, alone, strict=True)
        ]
        for key, figure in (pair for trial in trials for pair in trial):
            found[key].append(figure)
    rows = []
    for (case, measure), figures in sorted(found.items()):
        if measure == "seconds to 80%":
            for name, share in (("median", 0.5), ("nine in ten", 0.9)):
                quantile = np.quantile(figures, share, keepdims=True)
                rows.append(figure_row(case, f"{measure}, {name} of {len(figures)}", quantile))
        else:
            rows.append(figure_row(case, measure, np.atleast_1d(np.nanmean(figures, axis=0))))
    return ResultTable("behaviour", "Behaviour of traces", rows)


def tracked(model: Model, signal: Array) -> Tracked:
    windows = np.concatenate([*signal_windows(signal, model.front_ends)])
    contexts, detector = model.context_filter().push(windows), ChangeDetector()
    trace = [*map(MoodHold(), trace_of(model, contexts))]
    return Tracked(
        values_of(trace),
        values_of(trace_of(model, smoothed_contexts(model, windows))),
        np.flatnonzero([x.state == "music" and detector.step(x) for x in contexts]) + 1,
        [estimate.mood for estimate in trace],
        values_of(predict_songs(model, [summary_of(contexts, model.least_music)]))[0],
    )


def seconds_to_follow(before: Array, after: Array, own: Array) -> float:
    """Until a trace has gone 80% of the way from `before` to the new song's `own` trace."""
    way = own - before
    with np.errstate(invalid="ignore"):
        done = np.vecdot(after - before, way) >= 0.8 * np.vecdot(way, way)
    return float(done.argmax() + 1 if done.any() else len(done))


def _changes(model: Model, songs: Sequence[Array], alone: Sequence[Tracked]) -> Iterator[Figure]:
    """Each song follows the one before it. A crossfade is timed from its middle."""
    at, fade = CHANGE_SECOND * SAMPLE_RATE, _CROSSFADE_SECONDS * SAMPLE_RATE
    for index, (new, own) in enumerate(zip(songs, alone, strict=True)):
        old, before = songs[index - 1], alone[index - 1].values[CHANGE_SECOND - 1]
        if not np.linalg.norm(own.song - before) >= _LEAST_DISTANCE:
            continue
        cut = tracked(model, np.concatenate([old[:at], new]))
        for case, values in (("cut", cut.values), ("cut, offline", cut.offline)):
            after = values[CHANGE_SECOND:]
            yield (case, "seconds to 80%"), seconds_to_follow(before, after, own.values)
            yield (case, "gap to the new song's value in the next 5 s"), _gap(after[:5], own.song)
            yield (
                (case, "gap to the old trace in the 5 s before"),
                _gap(values[CHANGE_SECOND - 5 : CHANGE_SECOND], before),
            )
        lags = cut.changes - CHANGE_SECOND
        yield ("cut", "cued as a change within 8 s"), float(((lags > 0) & (lags <= 8)).any())
        faded = tracked(model, crossfaded(old[: at + fade], new, fade)).values[CHANGE_SECOND:]
        middle = _CROSSFADE_SECONDS // 2
        seconds = seconds_to_follow(before, faded[middle:], own.values[middle:])
        yield (f"{_CROSSFADE_SECONDS} s crossfade", "seconds to 80%"), seconds


def _upsets(
    model: Model, song: Array, own: Tracked, sounds: Sounds, rng: np.random.Generator
) -> Iterator[Figure]:
    def moved(signal: Array, seconds: slice) -> Array:
        return np.abs(tracked(model, signal).values - own.values)[seconds]

    at, talked, dropped = CHANGE_SECOND * SAMPLE_RATE, song.copy(), song.copy()
    under = talked[at : at + _TALK_SECONDS * SAMPLE_RATE]
    under += under.std() * normalised(noise("talk", len(under), sounds, rng), _TALK_DB)
    case = f"talk {_TALK_DB} dB above"
    for second in moved(talked, slice(CHANGE_SECOND, CHANGE_SECOND + _TALK_SECONDS)):
        yield (case, "values move"), second
        yield (case, "heard as music"), float(not np.isnan(second).any())

    start = at + rng.integers(SAMPLE_RATE)
    dropped[start : start + _DROPOUT_SECONDS * SAMPLE_RATE] = 0
    back = CHANGE_SECOND + _DROPOUT_SECONDS
    for second in moved(dropped, slice(back, back + 5)):
        yield (f"{_DROPOUT_SECONDS} s dropout", "values move in the next 5 s"), second

    quiet = np.round(song / np.abs(song).max() * 10 ** (_QUIET_DB / 20) * 2**15) / 2**15
    copies = {
        "looped": np.tile(song, 2),
        "after 2.5 s of silence": np.pad(song, (5 * SAMPLE_RATE // 2, 0)),
        f"in 16 bits at {_QUIET_DB} dB": quiet,
    }
    for name, copy in copies.items():
        yield ("one song", f"its value moves, {name}"), np.abs(tracked(model, copy).song - own.song)

    minutes = (CLIP_SECONDS - _SETTLED_SECOND) / 60
    yield ("one song", "resets a minute"), int(np.sum(own.changes > _SETTLED_SECOND)) / minutes
    words = [mood for mood, _ in groupby(filter(None, own.moods))]
    yield ("one song", "changes of mood a minute"), len(words[1:]) * 60 / CLIP_SECONDS
    for step in np.abs(np.diff(own.values[_SETTLED_SECOND:], axis=0)):
        yield ("one song", "change from second to second"), step
    if not np.isnan(own.song).any():
        yield (
            ("one song", "value against its trace's mean"),
            np.abs(own.song - np.nanmean(own.values, axis=0)),
        )


def _against_listeners(fold: Fold) -> Iterator[Figure]:
    """On the held-out clips with timed ratings, causally and offline."""
    for clip, windows in fold.held_out.items():
        rated, ratings = clip.ratings_at(np.arange(len(windows)) + 1.0)
        if not rated.any():
            continue
        causal = fold.model.context_filter().push(windows)
        both = {"causal": causal, "offline": smoothed_contexts(fold.model, windows)}
        for name, contexts in both.items():
            values = values_of(trace_of(fold.model, contexts))
            case, early, values = f"listeners, {name}", values[:3], values[rated]
            if np.isnan(values).any():
                continue
            yield (case, "mean error"), _gap(values, ratings)
            yield (case, "the first 3 s against the song's rating"), _gap(early, clip.whole_rating)
            within = metrics.each_axis(metrics.detrended_pearson, ratings, values)
            yield (case, "r within a song, detrended"), np.array(within)


def _gap(values: Array, reference: Array) -> Array:
    return np.abs(values - reference).mean(axis=0)
