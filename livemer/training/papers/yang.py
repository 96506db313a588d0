"""Yang and Chen, "Music Emotion Ranking" (2009): their Table II, and their mapping to the plane."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from livemer.arrays import Array
from livemer.estimate import AXES
from livemer.features import STANDARD, descriptors_of
from livemer.ordering import greedy_order, map_like_ratings, map_linearly, plane_coverage
from livemer.parallel import on_every_core
from livemer.training.corpora import Corpus
from livemer.training.evaluation import metrics
from livemer.training.evaluation.report import Cell, Report, ResultTable
from livemer.training.fitting.listnet import fit_listnet
from livemer.training.papers.baselines import fit_ranksvm, fit_svr
from livemer.training.papers.inputs import (
    ranged,
    rated_clips,
    song_vectors,
    standardised,
)
from livemer.training.papers.tournaments import simulate_tournaments
from livemer.training.progress import Progress

_FEATURES = "markov+ssd+chroma"  # The nearest that we have to their Marsyas and MPEG-7 set.
_PARTS = 5  # One of them is the test set.
_LISTNET_PENALTIES = (0.3, 1, 3, 10, 30)
_OURS = "livemer"


def _random(train: Array, targets: Array, test: Array, random: np.random.Generator) -> Array:
    return random.permutation(len(test))


def _svr(train: Array, targets: Array, test: Array, _: object = None) -> Array:
    train, test = ranged(train, test)
    return fit_svr(train, targets, kernel="rbf").predict(test)


def _ranksvm(train: Array, targets: Array, test: Array, _: object = None) -> Array:
    train, test = ranged(train, test)
    return test @ fit_ranksvm(train, targets)


def _listnet(train: Array, targets: Array, test: Array, _: object = None) -> Array:
    train, test = standardised(train, test)
    thirds = np.arange(len(train)) % 3 == np.arange(3)[:, None]

    def fitted(rows: Array | slice, penalty: float) -> Array:
        return fit_listnet(train[rows], targets[rows], np.zeros(len(train))[rows], penalty=penalty)

    def merit(penalty: float) -> float:
        taus = [metrics.kendall_tau(targets[x], train[x] @ fitted(~x, penalty)) for x in thirds]
        return np.nansum(taus)

    return test @ fitted(slice(None), max(_LISTNET_PENALTIES, key=merit))


_METHODS: dict[str, Callable[[Array, Array, Array, np.random.Generator], Array]] = {
    "random": _random,
    "SVR": _svr,
    "RankSVM": _ranksvm,
    "ListNet": _listnet,
    _OURS: _listnet,
}
_PUBLISHED: dict[str, tuple[float, ...]] = {
    "random": (0.092,),
    "SVR": (0.401, 2.8),
    "RankSVM": (0.335, 3 * 3600.0),
    "ListNet": (0.428, 1.0),
}


def redo_yang(
    corpus: Corpus, *, features: str | None, splits: int, seed: int, progress: Progress
) -> Report:
    clips, windows, unreadable = rated_clips(
        corpus.clips, descriptors_of(features or _FEATURES), progress
    )
    vectors, ratings = song_vectors(windows), np.array([clip.song for clip in clips])
    our_vectors = song_vectors(rated_clips(clips, STANDARD, progress)[1])
    random = np.random.default_rng(seed)
    wins = [simulate_tournaments(axis, random) for axis in ratings.T]
    played = np.column_stack([-greedy_order(len(ratings), axis) for axis in wins])
    taus = metrics.each_axis(metrics.tau_without_ties, ratings, played)
    agreement = dict(zip(AXES, taus, strict=True))
    each = 2 * len(wins[0]) / len(ratings)
    sources = {
        "ratings": (ratings, "the listeners' ratings", "", {}),
        "tournaments": (
            played,
            f"simulated tournaments, {each:.1f} comparisons a song",
            "Each tournament's listener is simulated, from the ratings plus noise. The order that"
            " the tournaments give agrees with the ratings by a tau of"
            f" {agreement['arousal']:.3f} for arousal and {agreement['valence']:.3f} for valence."
            " The column 'rated' is each method's tau with the ratings, which it never saw.",
            {"comparisons_per_song": each, "tau_with_ratings": agreement},
        ),
    }
    tables = []
    for source, (scores, words, note, facts) in sources.items():
        order = np.column_stack([map_linearly(axis) for axis in scores.T])
        calls = [(order, ratings, vectors, our_vectors, (seed, split)) for split in range(splits)]
        results = list(
            progress(on_every_core(_one_split, calls), f"Splits of the {source}", splits)
        )
        rows = _rows(np.nanmean(results, axis=0), simulated=scores is played)
        tables.append(ResultTable(f"table2_{source}", f"Table II, from {words}", rows, note, facts))

    planes = _planes(ratings, vectors, random)
    rows = []
    for way, points in planes.items():
        errors = zip(AXES, metrics.each_axis(metrics.rmse, ratings, points), strict=True)
        rows.append({"placed_by": way, "coverage": plane_coverage(points)})
        rows[-1].update((f"{axis}_RMSE", error) for axis, error in errors)
    note = "Coverage is the share of a 10 by 10 grid over the plane that holds a song."
    tables.append(ResultTable("plane", f"The plane, by {_PARTS} random folds", rows, note))
    protocol = (
        f"Yang and Chen (2009). Their 1,240 songs are not public, so this is {corpus.name}:"
        f" {len(ratings)} clips, averaged over {splits} random 80/20 splits. tau drops tied pairs,"
        " as theirs does; tau-b is scipy's. They published valence only. Times are seconds for one"
        " split, theirs on a Pentium. The livemer row is ListNet on its hand-made descriptors."
    )
    return Report(protocol, tables, {"plane": partial(_draw_planes, planes)}, unreadable)


def _one_split(
    order: Array, ratings: Array, vectors: Array, our_vectors: Array, seed: tuple[int, int]
) -> Array:
    """(methods, axes, 4): tau and tau-b with the order, tau with the ratings, and seconds."""
    random = np.random.default_rng(seed)
    test = random.permutation(len(order)) % _PARTS == 0
    results = np.empty((len(_METHODS), len(AXES), 4))
    for row, (name, method) in zip(results, _METHODS.items(), strict=True):
        inputs = our_vectors if name == _OURS else vectors
        for cell, targets, rated in zip(row, order.T, ratings.T, strict=True):
            start = time.process_time()
            scores = method(inputs[~test], targets[~test], inputs[test], random)
            cell[3] = time.process_time() - start
            cell[0] = metrics.tau_without_ties(targets[test], scores)
            cell[1] = metrics.kendall_tau(targets[test], scores)
            cell[2] = metrics.tau_without_ties(rated[test], scores)
    return results


def _rows(results: Array, *, simulated: bool) -> list[dict[str, Cell]]:
    rows = []
    for axis in reversed(range(len(AXES))):
        published = _PUBLISHED if AXES[axis] == "valence" else {}
        for method, figures in zip(_METHODS, results[:, axis].tolist(), strict=True):
            row: dict[str, Cell] = {"axis": AXES[axis], "method": method}
            row.update(zip(("tau", "tau-b", "rated", "time"), figures, strict=True))
            row.update(zip(("their_tau", "their_time"), published.get(method, ()), strict=False))
            if not simulated:
                del row["rated"]  # The order is the ratings'.
            rows.append(row)
    return rows


def _planes(ratings: Array, vectors: Array, random: np.random.Generator) -> dict[str, Array]:
    """Where each way puts each song, when that song is in the test set."""
    regressed, even, likewise = np.empty((3, *ratings.shape))
    folds = random.permutation(len(ratings)) % _PARTS
    for test in folds == np.arange(_PARTS)[:, None]:
        for axis, known in enumerate(ratings[~test].T):
            regressed[test, axis] = _svr(vectors[~test], known, vectors[test])
            scores = _listnet(vectors[~test], known, vectors[test])
            even[test, axis] = map_linearly(scores)
            likewise[test, axis] = map_like_ratings(scores, known)
    return {
        "listeners": ratings,
        "regression (SVR)": regressed,
        "ranks, as listeners spread": likewise,
        "ranks, evenly": even,
    }


def _draw_planes(planes: dict[str, Array]) -> Figure:
    figure = Figure((3.2 * len(planes), 3.7), layout="constrained")
    grid = figure.subplots(1, len(planes), sharey=True, squeeze=False)[0]
    for axes, (way, points) in zip(grid, planes.items(), strict=True):
        axes.scatter(points[:, 1], points[:, 0], 9, alpha=0.6, linewidths=0)
        axes.set_title(f"{way}\n{plane_coverage(points):.0%} of the cells", size="medium")
        axes.set(xlim=(-1, 1), ylim=(-1, 1), aspect="equal", xlabel="valence", axisbelow=True)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks([-1, 0, 1])
            axis.set_ticks(np.linspace(-1, 1, 11), minor=True)
        axes.grid(which="both", color="0.9")
    grid[0].set_ylabel("arousal")
    return figure
