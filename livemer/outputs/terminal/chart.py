"""A file's trace, as a chart and a summary."""

from collections.abc import Iterator

from rich.columns import Columns
from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from livemer.estimate import AXES, Estimate, mood_at
from livemer.outputs.overview import Overview, clock, label_of
from livemer.outputs.terminal.canvas import DIM, LINE, Canvas, segments, tinted
from livemer.outputs.terminal.drawing import draw_plane, draw_timeline, timeline_dots
from livemer.palette import AXIS_COLOURS, MOOD_COLOURS
from livemer.text import printable

_HEIGHT = 15
_PLANE_WIDTH = 31
_NARROWEST_WITH_PLANE = 70
_WIDEST = 160


def print_chart(console: Console, name: str, overview: Overview) -> None:
    console.print(Text(printable(name), "bold"))
    if overview.mean:
        width = min(console.width, _WIDEST)
        columns = [Canvas(0, _HEIGHT)]
        if width >= _NARROWEST_WITH_PLANE:
            plane = draw_plane(_PLANE_WIDTH, _HEIGHT, overview.points, live=False)
            columns = [plane, Canvas(1, _HEIGHT)]
        columns.append(_timelines(width - sum(column.width for column in columns), overview))
        for row in range(_HEIGHT):
            cells = [cell for column in columns for cell in column.rows[row]]
            console.print(Segments([*segments(cells), Segment.line()]), end="")
    console.print(_summary(overview), Columns(_shares(overview)), "")


def _timelines(width: int, overview: Overview) -> Canvas:
    dots, count = timeline_dots(width), len(overview.points)
    points = [overview.points[dot * count // dots] for dot in range(dots)]
    canvas = Canvas(width, 0)
    for axis in AXES:
        timeline = draw_timeline(width, (_HEIGHT - 1) // 2, axis, points)
        timeline.write(width - dots // 2, 0, axis, AXIS_COLOURS[axis], bold=True)
        canvas.rows += timeline.rows
    canvas.rows += _ruler(width, points[::2], overview).rows
    return canvas


def _ruler(width: int, points: list[Estimate], overview: Overview) -> Canvas:
    """The moods as a strip of colour, between the first and the last time."""
    ruler, left = Canvas(width, 1), width - len(points)
    for column, point in enumerate(points, left):
        ruler.write(column, 0, "▀", MOOD_COLOURS.get(label_of(point), LINE))
    end = f" {clock(overview.end)}"
    ruler.write(0, 0, f"{clock(overview.start)} ", DIM)
    ruler.write(width - len(end), 0, end, DIM)
    return ruler


def _summary(overview: Overview) -> Text:
    length = f"{clock(overview.end - overview.start)} long"
    if not overview.mean:
        return Text(f"{length}, with no music")
    arousal, valence = overview.mean
    values = f"arousal {arousal:+z.2f}, valence {valence:+z.2f}"
    return Text(f"{length}, on average {mood_at(arousal, valence)}: {values}")


def _shares(overview: Overview) -> Iterator[Text]:
    for label, count in overview.counts.most_common():
        if (share := count / overview.counts.total()) >= 0.005:
            yield tinted("■", MOOD_COLOURS.get(label, LINE)) + f" {label} {share:.0%} "
