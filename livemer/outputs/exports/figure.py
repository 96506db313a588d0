"""A figure of the path on the plane, and of both timelines with their bands."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from livemer.arrays import Array
from livemer.estimate import AXES, FIELDS, MOODS, mood_centre
from livemer.outputs.overview import Overview, clock
from livemer.palette import AXIS_COLOURS, MOOD_COLOURS, Colour, blend
from livemer.text import printable
from livemer.tracing import FileTrace


def write(trace: FileTrace, path: Path) -> None:
    overview = Overview.of(trace.rows, trace.start)
    columns = {
        name: np.array([getattr(point, name) for point in overview.points], float)
        for name in ("time", *AXES, *(f"{axis}_std" for axis in AXES))
    }
    explained = [f"{axis} parts" for axis in AXES] * trace.tracing.explain
    figure = Figure(figsize=(12, 4.8 + 2.2 * len(explained)), dpi=150, layout="constrained")
    figure.suptitle(printable(trace.audio.name), parse_math=False, fontweight="bold")
    mosaic: Any = [*(["plane", axis] for axis in AXES), *([name, name] for name in explained)]
    panels = figure.subplot_mosaic(mosaic, width_ratios=[5, 7])
    for axis, name in zip(AXES, explained, strict=False):
        _draw_parts(panels[name], axis, trace.tracing.fields, overview)
    _draw_path(figure, panels["plane"], columns, overview)
    for axis in AXES:
        _draw_timeline(panels[axis], axis, columns, overview)
    panels[AXES[0]].legend(loc="upper right", ncols=2, frameon=False, fontsize="small")
    panels[AXES[1]].set_xlabel("time")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A title in another script.
        figure.savefig(path)


def _on_white(colour: Colour) -> str:
    return "#" + bytes(blend(colour, (0, 0, 0), 0.25)).hex()


def _mark_times(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(8, steps=[1, 1.2, 1.5, 2, 3, 6, 10], integer=True))
    axis.set_major_formatter(lambda seconds, _: clock(seconds))


def _draw_path(figure: Figure, panel: Axes, columns: dict[str, Array], overview: Overview) -> None:
    panel.set(xlim=(-1, 1), ylim=(-1, 1), xlabel="valence", ylabel="arousal", aspect="equal")
    panel.locator_params(nbins=4)
    panel.axhline(0, color="0.85", linewidth=0.8, zorder=0)
    panel.axvline(0, color="0.85", linewidth=0.8, zorder=0)
    for index, mood in enumerate(MOODS):
        place = mood_centre(mood, 1.1 if index % 2 else 0.86)[::-1]
        panel.annotate(mood, place, ha="center", va="center", color=_on_white(MOOD_COLOURS[mood]))
    places = np.column_stack([columns["valence"], columns["arousal"]])
    steps = list(np.stack([places[:-1], places[1:]], axis=1))
    path = LineCollection(steps, array=columns["time"][1:], linewidths=1.6, capstyle="round")
    path.set_clim(overview.start, overview.end)
    panel.add_collection(path)
    _mark_times(figure.colorbar(path, aspect=35, pad=0.02).ax.yaxis)


def _draw_timeline(panel: Axes, axis: str, columns: dict[str, Array], overview: Overview) -> None:
    time, value, std = columns["time"], columns[axis], columns[f"{axis}_std"]
    colour = _on_white(AXIS_COLOURS[axis])
    panel.axhline(0, color="0.85", linewidth=0.8, zorder=0)
    panel.plot(time, value, color=colour, label="estimate")
    band = panel.fill_between(time, value - std, value + std, color=colour, alpha=0.2, linewidth=0)
    band.set_label("± one standard deviation")
    panel.set(xlim=(overview.start, overview.end), ylim=(-1, 1), ylabel=axis, yticks=[-1, 0, 1])
    _mark_times(panel.xaxis)
    panel.spines[["top", "right"]].set_visible(False)


def _draw_parts(panel: Axes, axis: str, fields: tuple[str, ...], overview: Overview) -> None:
    """Parts that raise the value are stacked above the baseline, and those that lower it below."""
    rows = [point.as_row() for point in overview.points]
    names = [name for name in fields[len(FIELDS) :] if name.startswith(axis)]
    time, value, baseline, *parts = np.array(
        [[row.get(name) for row in rows] for name in ("time", axis, *names)], float
    )
    top = bottom = baseline
    for number, (name, part) in enumerate(zip(names[1:], parts, strict=True)):
        look: dict[str, Any] = {"color": f"C{number}", "alpha": 0.75, "linewidth": 0}
        label = name.removeprefix(f"{axis}_")
        panel.fill_between(time, top, top := top + np.maximum(part, 0), label=label, **look)
        panel.fill_between(time, bottom, bottom := bottom + np.minimum(part, 0), **look)
    panel.plot(time, baseline, color="0.3", linewidth=0.8, linestyle=":", label="baseline")
    panel.plot(time, value, color="black", linewidth=1.2, label="their sum")
    panel.set(xlim=(overview.start, overview.end), ylabel=f"parts of {axis}")
    panel.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
    _mark_times(panel.xaxis)
    panel.spines[["top", "right"]].set_visible(False)
