"""Markov, Iwata and Matsui, "Music emotion recognition using Gaussian Processes" (2013)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from livemer.arrays import Array
from livemer.estimate import AXES
from livemer.features import descriptors_of
from livemer.model.kernel import parse_kernel
from livemer.training.corpora import Clip, Corpus
from livemer.training.dataset import prepare
from livemer.training.evaluation import metrics
from livemer.training.evaluation.predictions import Outcome
from livemer.training.evaluation.protocols import Protocol
from livemer.training.evaluation.recipes import fitted_folds
from livemer.training.evaluation.report import Cell, Report, ResultTable
from livemer.training.papers.inputs import rated_clips, song_vectors
from livemer.training.papers.regressions import Samples, cross_validated, gp, searched_svr
from livemer.training.papers.tournaments import LISTENER_SPREAD
from livemer.training.progress import Progress
from livemer.training.recipe import Recipe

# The paper's figures for its own features, as (arousal, valence).
_TABLE_1 = {
    "linear": (0.604, 0.314),
    "rbf": (0.653, 0.367),
    "LIN": (0.603, 0.322),
    "SE": (0.656, 0.375),
    "RQ": (0.662, 0.430),
    "MAT3": (0.668, 0.395),
    "SE*RQ": (0.671, 0.437),
}
_TABLE_2 = {
    "linear": (0.512, 0.288),
    "rbf": (0.530, 0.346),
    "LIN": (0.508, 0.289),
    "SE": (0.515, 0.327),
    "RQ": (0.521, 0.339),
    "MAT3": (0.519, 0.333),
    "SE+MAT3": (0.523, 0.340),
}
_TABLE_3 = {
    "RSQ": (0.695, 0.404),
    "MSE": (0.009, 0.014),
    "MAE": (0.079, 0.095),
    "SE-std": (0.013, 0.020),
    "AE-std": (0.055, 0.070),
    "rho-avg": (0.101, 0.025),
    "rho-std": (0.216, 0.020),
    "MSE-avg": (0.037, 0.009),
    "MSE-std": (0.036, 0.010),
    "MAE-avg": (0.152, 0.076),
    "MAE-std": (0.078, 0.044),
}
_SVR_KERNELS = ("linear", "rbf")
_FOLDS = 7
_SCALE = 0.5  # The paper's MSE beside its R² implies ratings from -0.5 to 0.5.
_INDUCING = 500
_SUBSET = 30  # One second in this many, so about one a clip.
_REPEATED = 8
_LISTENERS = 10


def redo_markov(
    corpus: Corpus, *, features: str | None, kernel: str | None, seed: int, progress: Progress
) -> Report:
    """With `kernel`, that is the only GP that is fitted."""
    if kernel:
        kernel = "+".join(map("*".join, parse_kernel(kernel)))
    clips, windows, unreadable = rated_clips(
        corpus.clips, descriptors_of(features or "markov"), progress
    )
    random = np.random.default_rng(seed)
    tested = np.array([clip.official_test for clip in clips])
    folds = np.full(len(clips), -1)
    folds[~tested] = random.permutation(np.sum(~tested)) % _FOLDS
    ratings = _SCALE * np.array([clip.song for clip in clips])
    songs = Samples(song_vectors(windows), ratings, np.arange(len(clips)), folds)
    seconds = _seconds(clips, windows, folds)

    developed = songs[~tested]
    ours = _ours(corpus, dict(zip(clips, folds, strict=True)), seed, progress)
    repeated = _with_repeats(developed, windows, random)
    tables = [
        _table_1(developed, ours["song"], kernel, progress),
        _table_of_repeats(repeated, kernel, progress),
    ]
    timed = len(np.unique(seconds.fold[seconds.fold >= 0])) > 1
    if timed:
        tables.append(_table_2(seconds[seconds.fold >= 0], ours["second"], kernel, progress))
    protocol = (
        f"Markov, Iwata and Matsui (2013), with features {features or 'markov'} on {corpus.name}:"
        f" {len(developed.fold)} clips in {_FOLDS} random folds, which may split an artist. The"
        " published figures are for their own features on emoMusic. The livemer row is the default"
        " recipe, with its own features, on the same folds."
    )
    if timed and tested.any():
        tables.append(_table_3(songs, seconds, kernel))
    else:
        protocol += " Table 3 needs the audio of emoMusic's evaluation set, which is not here."
    return Report(protocol, tables, unreadable=unreadable)


def _seconds(clips: Sequence[Clip], windows: Sequence[Array], folds: Array) -> Samples:
    rated, ratings = zip(
        *(x.ratings_at(np.arange(len(rows)) + 1.0) for x, rows in zip(clips, windows, strict=True)),
        strict=True,
    )
    clip = np.repeat(np.arange(len(clips)), list(map(len, ratings)))
    inputs = np.vstack(windows)[np.concatenate(rated)]
    return Samples(inputs, _SCALE * np.vstack(ratings), clip, folds[clip])


def _ours(
    corpus: Corpus, fold_of: dict[Clip, int], seed: int, progress: Progress
) -> dict[str, list[Outcome]]:
    recipe = Recipe(seed=seed)
    developed = tuple(clip for clip, fold in fold_of.items() if fold >= 0)
    dataset = prepare([replace(corpus, clips=developed)], recipe, progress)
    by_id = {clip.id: fold for clip, fold in fold_of.items()}
    folds = np.array([by_id[clip.id] for clip in dataset.clips])
    protocol = Protocol("", [(folds != fold, folds == fold) for fold in range(_FOLDS)])
    fitted = fitted_folds(dataset, recipe, protocol, progress)
    predictions = [each for fold in fitted for each in fold.predict(fold.held_out)]
    return {
        kind: [x.outcomes[kind] for x in predictions if kind in x.outcomes]
        for kind in ("song", "second")
    }


def _row(
    labels: dict[str, Cell], figures: Sequence[float], published: Sequence[float] | None
) -> dict[str, Cell]:
    row = labels | dict(zip(AXES, figures, strict=True))
    return row | {
        f"their_{axis}": figure for axis, figure in zip(AXES, published or (), strict=False)
    }


def _our_row(metric: metrics.Metric, outcomes: list[Outcome]) -> dict[str, Cell]:
    ours = Outcome.joined(outcomes)
    return _row(
        {"method": "livemer"}, metrics.each_axis(metric, ours.reference, ours.estimate), None
    )


def _gp_kernels(published: dict[str, tuple[float, float]], only: str | None) -> list[str]:
    return [only] if only else [name for name in published if name not in _SVR_KERNELS]


def _exact_rows(songs: Samples, only: str | None, progress: Progress) -> list[dict[str, Cell]]:
    rows = []
    for kernel in progress(_gp_kernels(_TABLE_1, only), "GPs for songs", None):
        figures = metrics.each_axis(metrics.r2, songs.targets, cross_validated(songs, gp(kernel)))
        rows.append(_row({"method": "GP", "kernel": kernel}, figures, _TABLE_1.get(kernel)))
    return rows


def _table_1(
    songs: Samples, ours: list[Outcome], only: str | None, progress: Progress
) -> ResultTable:
    rows = []
    for kernel in _SVR_KERNELS:
        figures = metrics.each_axis(
            metrics.r2, songs.targets, searched_svr(songs, kernel, metrics.r2)
        )
        rows.append(_row({"method": "SVR", "kernel": kernel}, figures, _TABLE_1[kernel]))
    rows += [*_exact_rows(songs, only, progress), _our_row(metrics.r2, ours)]
    note = "As in the paper, SVR's C is the one from 0.01 to 100 that does best on these folds."
    return ResultTable("table1", "Table 1: R2 per song", rows, note)


def _with_repeats(songs: Samples, windows: Sequence[Array], random: np.random.Generator) -> Samples:
    """Some songs come again, as half of their clip that other, simulated listeners rated."""
    again = songs[random.permutation(len(songs.clip))[::_REPEATED]]
    halves = song_vectors(windows[clip][len(windows[clip]) // 2 :] for clip in again.clip)
    ratings = random.normal(again.targets, _SCALE * LISTENER_SPREAD * np.sqrt(2 / _LISTENERS))
    clip = np.concatenate([songs.clip, again.clip])
    inputs, targets = np.vstack([songs.inputs, halves]), np.vstack([songs.targets, ratings])
    return Samples(inputs, targets, clip, random.permutation(len(clip)) % _FOLDS)


def _table_of_repeats(songs: Samples, only: str | None, progress: Progress) -> ResultTable:
    note = (
        "These figures leak on purpose, and are no measure of accuracy. The 1,000 clips of 2013"
        " held redundant ones, and emoMusic has since been cut to 744. This shows what such"
        " repeats do to each kernel."
    )
    title = f"Table 1 again, with one song in {_REPEATED} repeated across the folds (simulated)"
    return ResultTable("table1_repeats", title, _exact_rows(songs, only, progress), note)


def _table_2(
    seconds: Samples, ours: list[Outcome], only: str | None, progress: Progress
) -> ResultTable:
    tau, rows = metrics.kendall_tau, []

    def add(method: str, kernel: str, estimate: Array) -> None:
        figures = metrics.each_axis(tau, seconds.targets, estimate)
        rows.append(_row({"method": method, "kernel": kernel}, figures, _TABLE_2.get(kernel)))

    for kernel in progress(_SVR_KERNELS, "SVR for seconds", None):
        add("SVR", kernel, searched_svr(seconds, kernel, tau, search_stride=_SUBSET // 3))
    for method, stride in (("GP, a subset", _SUBSET), ("GP, every second", 1)):
        for kernel in progress(_gp_kernels(_TABLE_2, only), method, None):
            inducing = {"inducing": _INDUCING} if stride == 1 else {}
            add(method, kernel, cross_validated(seconds, gp(kernel, **inducing), stride=stride))
    note = (
        f"The paper's GP had to drop most seconds, and it does not say how many. The subset here is"
        f" one in {_SUBSET}, for an exact GP; the sparse GP learns from all of them through"
        f" {_INDUCING} inducing points. SVR's C is chosen on one second in {_SUBSET // 3}."
    )
    title = f"Table 2: Kendall's tau over {len(seconds.clip)} pooled seconds"
    return ResultTable("table2", title, [*rows, _our_row(tau, ours)], note)


def _table_3(songs: Samples, seconds: Samples, only: str | None) -> ResultTable:
    def tested(rows: Samples, kernel: str) -> tuple[Samples, Array]:
        train, test = rows[rows.fold >= 0], rows[rows.fold < 0]
        guesses = [gp(only or kernel)(train.inputs, axis, test.inputs) for axis in train.targets.T]
        return test, np.column_stack(guesses)

    test, estimate = tested(songs, "SE*RQ")
    errors = np.abs(test.targets - estimate)
    figures = {
        "RSQ": np.array(metrics.each_axis(metrics.r2, test.targets, estimate)),
        "MSE": np.mean(errors**2, axis=0),
        "MAE": np.mean(errors, axis=0),
        "SE-std": np.std(errors**2, axis=0),
        "AE-std": np.std(errors, axis=0),
    }
    test, estimate = tested(seconds, "SE+MAT3")
    clips = [test.clip == clip for clip in np.unique(test.clip)]
    for name, metric in {"rho": _spearman, "MSE": metrics.mse, "MAE": metrics.mae}.items():
        each = np.nan_to_num(
            [metrics.each_axis(metric, test.targets[x], estimate[x]) for x in clips]
        )
        figures |= {f"{name}-avg": each.mean(axis=0), f"{name}-std": each.std(axis=0)}
    rows = [_row({"measure": name}, x.tolist(), _TABLE_3[name]) for name, x in figures.items()]
    note = (
        "The first five rows are per song, and the rest are each song's own figure over its"
        " seconds. Errors are on a scale of -0.5 to 0.5, and rho is Spearman's."
    )
    return ResultTable("table3", f"Table 3: the official test set, {len(errors)} clips", rows, note)


def _spearman(reference: Array, estimate: Array) -> float:
    return metrics.pearson(rankdata(reference), rankdata(estimate))
