"""The accuracy tables of a set of predictions."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.training.evaluation import metrics
from livemer.training.evaluation.metrics import Metric
from livemer.training.evaluation.plots import figures_of
from livemer.training.evaluation.predictions import Outcome, Prediction, by_corpus
from livemer.training.evaluation.report import Cell, Measured, Report, ResultTable

RESAMPLES = 500
LEVELS = (0.5, 0.9)
_POOLED: dict[str, dict[str, Metric]] = {
    "song": {"R2": metrics.r2, "RMSE": metrics.rmse, "MAE": metrics.mae}
    | {"tau": metrics.kendall_tau, "r": metrics.pearson},
    "second": {"tau": metrics.kendall_tau, "R2": metrics.r2},
    "quadrant": {"AUC": metrics.auc, "accuracy": metrics.sign_accuracy},
}
_WITHIN_SONGS = {
    "song r": metrics.pearson,
    "song r, detrended": metrics.detrended_pearson,
    "song CCC": metrics.ccc,
    "song RMSE": metrics.rmse,
}
_TITLES = {"song": "per song", "second": "per second", "quadrant": "quadrants"}


def report_of(
    protocol: str,
    predictions: Sequence[Prediction],
    seed: int,
    unreadable: Sequence[LivemerError] = (),
    models: Sequence[str] = (),
) -> Report:
    """A table for each corpus and each kind of label that it has."""
    tables = []
    for corpus, own in by_corpus(predictions).items():
        for kind in _TITLES:
            if outcomes := [x.outcomes[kind] for x in own if kind in x.outcomes]:
                tables.append(_Scorer(outcomes, seed).table(corpus, kind))
    if not tables:
        raise LivemerError("no rating falls within its clip's audio: check the times")
    protocol += " Brackets hold 95% bootstrap intervals over songs."
    return Report(protocol, tables, figures_of(predictions), unreadable, predictions, models)


class _Scorer:
    """Measures one outcome a song, and again on songs drawn with replacement."""

    def __init__(self, outcomes: list[Outcome], seed: int) -> None:
        self.outcomes = outcomes
        self.all = Outcome.joined(outcomes)
        self.draws = np.random.default_rng(seed).integers(
            len(outcomes), size=(RESAMPLES, len(outcomes))
        )
        self.song_of_row = np.repeat(np.arange(len(outcomes)), [len(x.reference) for x in outcomes])

    def table(self, corpus: str, kind: str) -> ResultTable:
        reference, estimate, std = self.all.reference, self.all.estimate, self.all.std
        rows = []
        for name, metric in _POOLED[kind].items():
            rows.append(_row(name, "livemer", self.pooled(metric, reference, estimate)))
            if metric not in (metrics.kendall_tau, metrics.pearson, metrics.auc):
                # A constant has no order, however it happens to differ between folds.
                rows.append(_row(name, "the mean", self.pooled(metric, reference, self.all.mean)))
        if kind == "song":
            ranked = self.pooled(metrics.kendall_tau, reference, self.all.rank)
            rows.append(_row("rank tau", "livemer", ranked))
        if kind == "quadrant":
            for row, guess in zip(rows[-2:], (estimate, self.all.mean), strict=True):
                row["both"] = self.over_rows(metrics.sign_accuracy, reference, guess)
        if kind == "second":
            for name, metric in _WITHIN_SONGS.items():
                rows.append(_row(name, "livemer", self.within_songs(metric, "estimate")))
            rows.append(_row("song RMSE", "the mean", self.within_songs(metrics.rmse, "mean")))
        if kind != "quadrant":
            for level in LEVELS:
                inside = self.pooled(
                    partial(metrics.coverage, level=level), reference, estimate, std
                )
                rows.append(_row(f"{level:.0%} coverage", "livemer", inside))

        facts = {"corpus": corpus, "clips": len(self.outcomes)}
        title = f"{corpus}, {_TITLES[kind]}: {len(self.outcomes)} clips"
        if kind == "second":
            facts["seconds"] = len(reference)
            title += f", {len(reference)} seconds"
        facts["not_music"] = rejected = int(np.sum(~self.all.is_music))
        note = f"Not heard as music, and scored as the mean: {rejected}." if rejected else ""
        return ResultTable(kind, title, rows, note, facts)

    def pooled(self, metric: Callable[..., float], *arrays: Array) -> list[Measured]:
        return [self.over_rows(metric, *(x[:, axis] for x in arrays)) for axis in range(len(AXES))]

    def over_rows(self, metric: Callable[..., float], *arrays: Array) -> Measured:
        def on_songs(songs: Array) -> float:
            repeats = np.bincount(songs, minlength=len(self.outcomes))[self.song_of_row]
            return metric(*(np.repeat(x, repeats, axis=0) for x in arrays))

        return self.over_songs(on_songs)

    def within_songs(self, metric: Metric, field: str) -> list[Measured]:
        """The mean of each song's own figure, over the songs for which it is defined."""
        figures = [metrics.each_axis(metric, x.reference, getattr(x, field)) for x in self.outcomes]
        return [self.over_songs(partial(_defined_mean, axis)) for axis in np.transpose(figures)]

    def over_songs(self, statistic: Callable[[Array], float]) -> Measured:
        again = [x for x in map(statistic, self.draws) if not math.isnan(x)]
        low, high = np.quantile(again or [math.nan], [0.025, 0.975]).tolist()
        return Measured(statistic(np.arange(len(self.outcomes))), low, high)


def _defined_mean(figures: Array, songs: Array) -> float:
    drawn = figures[songs]
    return math.nan if np.isnan(drawn).all() else float(np.nanmean(drawn))


def _row(measure: str, predictor: str, figures: list[Measured]) -> dict[str, Cell]:
    return {"measure": measure, "predictor": predictor, **dict(zip(AXES, figures, strict=True))}
