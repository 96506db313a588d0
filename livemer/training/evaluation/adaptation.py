"""Adapting to a few ratings, beside three other things that one could do with them."""

from collections import defaultdict

import numpy as np

from livemer.arrays import Array
from livemer.model import Model
from livemer.song import predict_songs, summarise
from livemer.training.adaptation.study import adapted, rated_rows, rows_of
from livemer.training.corpora import seen_in_training
from livemer.training.corpora.folds import grouped_folds
from livemer.training.dataset import Dataset
from livemer.training.evaluation import metrics
from livemer.training.evaluation.predictions import values_of
from livemer.training.evaluation.report import ResultTable
from livemer.training.evaluation.rooms import figure_row
from livemer.training.fitting.model import fit_model
from livemer.training.progress import Progress
from livemer.training.recipe import Recipe

SIZES = (20, 40, 160)
TRIALS = 9


def adaptation_table(base: Model, dataset: Dataset, progress: Progress) -> ResultTable:
    """On the clips by artists whose ratings `base` never met. Each trial tests a third of them."""
    base, seen = base.assuming_music, seen_in_training(dataset.clips, base.provenance["trained_on"])
    usable = np.flatnonzero(~seen)
    clips, windows = [dataset.clips[i] for i in usable], [dataset.windows[i] for i in usable]
    rows = [rows_of(base, *pair) for pair in zip(clips, windows, strict=True)]
    rated, found = rated_rows(rows), defaultdict(list)
    for trial in progress(range(TRIALS), "Adapting", TRIALS):
        is_test = grouped_folds(clips, 3, trial // 3) == trial % 3
        test, order = rated[is_test], np.random.default_rng(trial).permutation(len(clips))
        for size in SIZES:
            train = order[~is_test[order]][:size]
            study = adapted(
                base,
                [clips[i] for i in train],
                rated_rows([rows[i] for i in train]),
                seen[usable][train],
            )
            personal = study.model.personal
            assert personal
            keep = np.isin(np.arange(len(dataset.clips)), usable[train])
            fresh = fit_model(dataset, Recipe(), keep, gated=False)
            songs = [summarise(fresh, [windows[i]]) for i in np.flatnonzero(is_test)]
            estimates = {
                "trained from nothing": values_of(predict_songs(fresh, songs)),
                "the base model": test.values,
                "a straight line on it": _lines(
                    rated.values[train], rated.ratings[train], test.values
                ),
                "adapted": personal.adjust(test.inputs, test.values),
            }
            for name, values in estimates.items():
                found[size, f"R2, {name}"].append(
                    metrics.each_axis(metrics.r2, test.ratings, values)
                )
            axes = (
                x.T for x in (test.ratings, estimates["adapted"], test.stds * personal.std_scale)
            )
            found[size, "90% coverage, adapted"].append(
                [metrics.coverage(*axis, level=0.9) for axis in zip(*axes, strict=True)]
            )
    table = [figure_row(f"{n} clips", what, np.mean(x, axis=0)) for (n, what), x in found.items()]
    return ResultTable("adaptation", f"Adapting to {clips[0].corpus}: {len(clips)} clips", table)


def _lines(values: Array, ratings: Array, unseen: Array) -> Array:
    axes = zip(values.T, ratings.T, unseen.T, strict=True)
    return np.transpose([np.polyval(np.polyfit(x, y, 1), new) for x, y, new in axes])
