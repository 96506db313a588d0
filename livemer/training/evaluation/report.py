"""Tables of results, as text and as JSON."""

import json
import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from livemer.errors import LivemerError
from livemer.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from livemer.training.evaluation.predictions import Prediction

FORMAT_VERSION = 1
_TEXT_WIDTH = 80


@dataclass(frozen=True)
class Measured:
    """A value and its 95% bootstrap interval."""

    value: float
    low: float
    high: float


Cell = str | float | Measured | None


@dataclass(frozen=True)
class ResultTable:
    name: str
    """What programs look the table up by."""
    title: str
    rows: list[dict[str, Cell]]
    note: str = ""
    facts: dict[str, Any] = field(default_factory=dict)
    """What the title and the note say in words."""

    def lines(self) -> Iterator[str]:
        headings = list(dict.fromkeys(heading for row in self.rows for heading in row))
        columns = [
            _column(heading, [row.get(heading) for row in self.rows]) for heading in headings
        ]
        yield printable(self.title)
        yield from ("  " + "  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
        yield from textwrap.wrap(printable(self.note), _TEXT_WIDTH)


@dataclass(frozen=True)
class Report:
    protocol: str
    tables: list[ResultTable]
    figures: dict[str, Callable[[], Figure]] = field(default_factory=dict)
    """By file name. Each is drawn only if it is asked for."""
    unreadable: Sequence[LivemerError] = ()
    predictions: Sequence[Prediction] = ()
    models: Sequence[str] = ()
    """The hash of each model that was tested, in the order of the folds."""

    def as_text(self) -> str:
        blocks = [textwrap.wrap(printable(self.protocol), _TEXT_WIDTH)]
        blocks += [list(table.lines()) for table in self.tables]
        return "\n\n".join("\n".join(block) for block in blocks)

    def as_json(self, **settings: Any) -> str:
        tables = [_finite(asdict(table)) for table in self.tables]
        document = {"version": FORMAT_VERSION, "protocol": self.protocol, **settings}
        return json.dumps(
            document | {"models": self.models, "tables": tables}, indent=1, allow_nan=False
        )


def _column(heading: str, cells: list[Cell]) -> list[str]:
    texts = [heading.replace("_", " "), *map(_text, cells)]
    if any(isinstance(cell, Measured) for cell in cells):
        texts[0] = " " + texts[0]
    elif any(isinstance(cell, float) for cell in cells):
        return [text.rjust(max(map(len, texts))) for text in texts]
    return [text.ljust(max(map(len, texts))) for text in texts]


def _text(cell: Cell) -> str:
    if isinstance(cell, Measured):
        interval = f" [{cell.low:.3f}, {cell.high:.3f}]" if cell.low < cell.high else ""
        return _text(cell.value) + interval
    if isinstance(cell, float):
        return "     -" if math.isnan(cell) else f"{cell:z6.3f}"
    return "" if cell is None else printable(str(cell))


def _finite(value: Any) -> Any:
    """JSON has no NaN, so an undefined figure is null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    if isinstance(value, float):
        return round(value, 5) if math.isfinite(value) else None
    return value
