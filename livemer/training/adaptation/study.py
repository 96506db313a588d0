"""Adapting a model to rated clips, with cross-validated figures for before and after."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.estimate import AXES, DECIMALS, Estimate
from livemer.model import Model, load_model
from livemer.parallel import on_every_core
from livemer.song import file_windows, predict_songs, summary_of, trace_of
from livemer.training.adaptation.correction import Rated, fit_correction
from livemer.training.corpora import Clip, seen_in_training, training_record
from livemer.training.corpora.folds import grouped_folds, grouping
from livemer.training.corpora.shared_audio import Peaks, regrouped
from livemer.training.evaluation import metrics
from livemer.training.progress import Progress

LEAST_GROUPS = 5
MOST_CLIPS = 3000

_FOLDS = 10
_STRETCH_SECONDS = 15
_MOST_STRETCHES = 10
_PRIOR_CLIPS = 3  # That many at the model's own interval, so that luck cannot close one.

Row = tuple[Array, Array, Array, Array]
"""Inputs, values, their standard deviations, and ratings."""


@dataclass(frozen=True)
class Study:
    model: Model
    figures: list[dict[str, Any]]
    notes: list[str]


def adapt_to_ratings(
    clips: Sequence[Clip], model_path: Path | None, progress: Progress, *, assume_music: bool
) -> Study:
    """Any correction that the model had is replaced."""
    if len(clips) > MOST_CLIPS:
        raise LivemerError(
            f"adapting takes up to {MOST_CLIPS} clips: with more, use `livemer train`"
        )
    base, notes, heard = replace(load_model(model_path), personal=None), [], {}
    results = on_every_core(_hear, ((clip, model_path, assume_music) for clip in clips))
    for clip, result in zip(clips, progress(results, "Listening", len(clips)), strict=True):
        if isinstance(result, LivemerError):
            notes.append(f"skipped {result}")
        else:
            heard[clip] = result
    rows, peaks = zip(*heard.values(), strict=True) if heard else ((), ())
    kept, sharing = regrouped(list(heard), peaks) if heard else ([], 0)
    if (groups := len({clip.group for clip in kept})) < LEAST_GROUPS:
        raise LivemerError(
            f"adapting needs music by {LEAST_GROUPS} artists or from as many pieces, and there is"
            f" {groups}" + "".join(f" ({note})" for note in notes[:1])
        )
    record = base.provenance.get("trained_on") or training_record([])
    seen = seen_in_training(list(heard), record) | seen_in_training(kept, record)
    study = adapted(base, kept, rated_rows(rows), seen)
    notes.append(f"figures are cross-validated over {grouping(kept, sharing)}")
    if seen.any():
        notes.append(
            f"they leave out {seen.sum()} clips whose audio or artist the model had learned"
        )
    return replace(study, notes=notes)


def adapted(base: Model, clips: Sequence[Clip], rated: Rated, seen: Array) -> Study:
    """`seen` marks the clips that `base` was trained on, which calibrate and score nothing."""
    folds = grouped_folds(clips, min(_FOLDS, len({clip.group for clip in clips})))[rated.clip]
    after = np.empty_like(rated.values)
    for held in (folds == fold for fold in np.unique(folds)):
        personal = fit_correction(base, rated[~held])
        after[held] = personal.adjust(rated.inputs[held], rated.values[held])
    fair = ~seen[rated.clip]
    test, after, folds = rated[fair], after[fair], folds[fair]
    sizes = np.square((test.ratings - after) / test.stds)
    stds = np.empty_like(after)
    for held in (folds == fold for fold in np.unique(folds)):
        stds[held] = test.stds[held] * _std_scale(sizes[~held])
    figures = list(_figures(test, after, stds)) if fair.sum() > 1 else []

    provenance = {**base.provenance, "adapted": figures, "adapted_on": training_record(clips)}
    personal = replace(fit_correction(base, rated), std_scale=_std_scale(sizes))
    return Study(replace(base, personal=personal, provenance=provenance), figures, [])


def rated_rows(rows: Sequence[Sequence[Row]]) -> Rated:
    """From each clip's rows."""
    clip = np.repeat(np.arange(len(rows)), [*map(len, rows)])
    columns = zip(*(row for own in rows for row in own), strict=True)
    return Rated(clip, *(np.array(column, float) for column in columns))


def rows_of(model: Model, clip: Clip, windows: Array) -> list[Row]:
    contexts = model.context_filter().push(windows)
    rated, ratings = clip.ratings_at(np.arange(len(contexts)) + 1.0)
    summary = summary_of(contexts, model.least_music)
    if summary.context.state != "music":
        return []
    if clip.song is not None or not rated.any():
        value, std = _numbers(predict_songs(model, [summary]))[0]
        return [(model.inputs_of([summary.context])[0][0], value, std, clip.whole_rating)]
    is_music = np.array([context.state == "music" for context in contexts])
    if not (music := [contexts[second] for second in np.flatnonzero(rated & is_music)]):
        return []
    values, stds = _numbers(trace_of(model, music)).transpose(1, 0, 2)
    columns = model.inputs_of(music)[0], values, stds, ratings[is_music[rated]]
    count = min(-(-len(music) // _STRETCH_SECONDS), _MOST_STRETCHES)
    means = ([part.mean(axis=0) for part in np.array_split(x, count)] for x in columns)
    return list(zip(*means, strict=True))


def _hear(
    clip: Clip, model_path: Path | None, assume_music: bool
) -> tuple[list[Row], Array] | LivemerError:
    """A clip's rows and its peaks."""
    model = replace(load_model(model_path, assume_music=assume_music), personal=None)
    try:
        windows = np.concatenate([*file_windows(clip.path, [*model.front_ends, Peaks()])])
    except LivemerError as error:
        return error
    if not (rows := rows_of(model, clip, windows)):
        return LivemerError(f"{clip.path}: is not heard as music: if it is, add --assume-music")
    return rows, windows[:, model.window_columns.width :].copy()


def _numbers(estimates: Sequence[Estimate]) -> Array:
    """(n, 2, 2): the values, then their standard deviations."""
    names = [[f"{axis}{suffix}" for axis in AXES] for suffix in ("", "_std")]
    return np.array([[[getattr(x, name) for name in pair] for pair in names] for x in estimates])


def _std_scale(squared_sizes: Array) -> Array:
    """Student's allowance widens it for having been measured on few clips."""
    count = len(squared_sizes) + _PRIOR_CLIPS
    allowance = 1 + 1 / count if len(squared_sizes) else 1
    return np.sqrt((squared_sizes.sum(axis=0) + _PRIOR_CLIPS) / count) * allowance


def _figures(test: Rated, after: Array, stds: Array) -> Iterator[dict[str, Any]]:
    trials = {"before": (test.values, test.stds), "after": (after, stds)}
    for index, axis in enumerate(AXES):
        row: dict[str, Any] = {"axis": axis, "clips": len(np.unique(test.clip))}
        for measure, (when, columns) in product(("r2", "rmse", "coverage"), trials.items()):
            ratings, values, std = (x[:, index] for x in (test.ratings, *columns))
            if measure == "coverage":
                figure = metrics.coverage(ratings, values, std, level=0.9)
            else:
                figure = getattr(metrics, measure)(ratings, values)
            row[f"{measure}_{when}"] = None if np.isnan(figure) else round(figure, DECIMALS)
        yield row
