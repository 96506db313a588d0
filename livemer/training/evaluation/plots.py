"""Pictures of predictions: against the ratings, their calibration, and sample traces."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from livemer.estimate import AXES
from livemer.text import printable
from livemer.training.evaluation import metrics
from livemer.training.evaluation.predictions import Outcome, Prediction, by_corpus

_KINDS = {"song": "per song", "second": "per second"}
_MOST_POINTS = 4000
_SAMPLE_QUANTILES = {"best": 0, "upper quartile": 0.25, "median": 0.5, "lower quartile": 0.75}
_SAMPLE_QUANTILES["worst"] = 1


def figures_of(predictions: Sequence[Prediction]) -> dict[str, Callable[[], Figure]]:
    kinds = {kind for prediction in predictions for kind in prediction.outcomes}
    drawings = {"predicted-against-rated": _scatter}
    if kinds & _KINDS.keys():
        drawings["calibration"] = _calibration
    if "second" in kinds:
        drawings["traces"] = _traces
    return {name: partial(draw, predictions) for name, draw in drawings.items()}


def _outcomes(predictions: Sequence[Prediction], kind: str) -> dict[str, Outcome]:
    return {
        _literal(corpus): Outcome.joined(outcomes)
        for corpus, own in by_corpus(predictions).items()
        if (outcomes := [x.outcomes[kind] for x in own if kind in x.outcomes])
    }


def _literal(name: str) -> str:
    return printable(name).replace("$", r"\$")  # Between dollars, matplotlib reads mathematics.


def _diagonal(axes: Axes, low: float, high: float) -> None:
    axes.axline((0, 0), slope=1, color="0.6", linewidth=0.8, zorder=0)
    axes.set(xlim=(low, high), ylim=(low, high), aspect="equal")


def _scatter(predictions: Sequence[Prediction]) -> Figure:
    panels = [
        (corpus, kind, outcome)
        for kind in (*_KINDS, "quadrant")
        for corpus, outcome in _outcomes(predictions, kind).items()
    ]
    figure = Figure((3.4 * len(panels), 6.8), layout="constrained")
    grid = figure.subplots(len(AXES), len(panels), squeeze=False)
    for column, (corpus, kind, outcome) in zip(grid.T, panels, strict=True):
        shown = np.random.default_rng(0).permutation(len(outcome.reference))[:_MOST_POINTS]
        column[0].set_title(f"{corpus}, {_KINDS.get(kind, 'quadrants')}")
        for axis, axes in enumerate(column):
            rated, predicted = outcome.reference[shown, axis], outcome.estimate[shown, axis]
            if kind == "quadrant":
                sides = [predicted[rated < 0], predicted[rated > 0]]
                axes.boxplot(sides, widths=0.5, medianprops={"color": f"C{axis}"})
                axes.axhline(0, color="0.6", linewidth=0.8, zorder=0)
                axes.set(xticks=[1, 2], xticklabels=["low", "high"], ylim=(-1, 1), box_aspect=1)
            else:
                size, alpha = (12, 0.6) if kind == "song" else (5, 0.25)
                axes.scatter(rated, predicted, size, f"C{axis}", alpha=alpha, linewidths=0)
                _diagonal(axes, -1, 1)
                axes.locator_params(nbins=4)
            axes.set(xlabel=f"rated {AXES[axis]}", ylabel=f"predicted {AXES[axis]}")
            axes.locator_params("y", nbins=4)
    return figure


def _calibration(predictions: Sequence[Prediction]) -> Figure:
    figure = Figure((8.4, 4.4), layout="constrained")
    levels = np.linspace(0.01, 0.99, 50)
    for axis, axes in enumerate(figure.subplots(1, len(AXES), squeeze=False)[0]):
        for kind, words in _KINDS.items():
            for corpus, x in _outcomes(predictions, kind).items():
                arrays = x.reference[:, axis], x.estimate[:, axis], x.std[:, axis]
                inside = [metrics.coverage(*arrays, level=level) for level in levels]
                axes.plot(levels, inside, label=f"{words}, {corpus}")
        _diagonal(axes, 0, 1)
        axes.set(title=AXES[axis], xlabel="interval's probability", ylabel="ratings inside it")
        axes.legend(frameon=False, loc="upper left", fontsize="small")
    return figure


def _traces(predictions: Sequence[Prediction]) -> Figure:
    """Clips are chosen by their error, so that the picture does not flatter."""
    timed = [(x.clip, x.outcomes["second"]) for x in predictions if "second" in x.outcomes]
    timed.sort(key=lambda pair: metrics.rmse(pair[1].reference, pair[1].estimate))
    figure = Figure((13, 5.2), layout="constrained")
    grid = figure.subplots(
        len(AXES), len(_SAMPLE_QUANTILES), sharex="col", sharey=True, squeeze=False
    )
    for column, (place, quantile) in zip(grid.T, _SAMPLE_QUANTILES.items(), strict=True):
        clip, x = timed[round(quantile * (len(timed) - 1))]
        column[0].set_title(f"{place}\n{_literal(f'{clip.corpus} {clip.id}'[-30:])}", size="medium")
        column[-1].set_xlabel("seconds")
        for axis, axes in enumerate(column):
            middle, std = x.estimate[:, axis], x.std[:, axis]
            for level, alpha in ((0.9, 0.15), (0.5, 0.35)):
                reach = NormalDist().inv_cdf((1 + level) / 2) * std
                band = {"color": f"C{axis}", "alpha": alpha, "lw": 0, "label": f"{level:.0%} band"}
                axes.fill_between(x.times, middle - reach, middle + reach, **band)
            axes.plot(x.times, middle, f"C{axis}", label="predicted")
            axes.plot(x.times, x.reference[:, axis], "k--", label="rated")
            grid[axis, 0].set(ylabel=AXES[axis], ylim=(-1, 1))
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
