"""A grid of character cells, each of which also holds 2 by 4 braille dots."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from livemer.palette import Colour

GROUND: Colour = (9, 11, 18)
LINE: Colour = (52, 59, 84)
DIM: Colour = (148, 155, 180)
INK: Colour = (238, 240, 248)

Cell = tuple[str, Colour, Colour, bool]
"""A character, its colour, the colour behind it, and whether it is bold."""

_LOOK = itemgetter(1, 2, 3)
_BRAILLE = 0x2800
_DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


class Canvas:
    """Whatever is drawn outside it is dropped."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        blank: Cell = (" ", LINE, GROUND, False)
        self.rows = [[blank] * width for _ in range(height)]

    def copy(self) -> Canvas:
        twin = Canvas(self.width, 0)
        twin.height, twin.rows = self.height, [row.copy() for row in self.rows]
        return twin

    def write(self, column: int, row: int, text: str, colour: Colour, bold: bool = False) -> None:
        if 0 <= row < self.height:
            cells = self.rows[row]
            for at, character in enumerate(text, column):
                if 0 <= at < self.width:
                    cells[at] = character, colour, cells[at][2], bold

    def shade(self, column: int, row: int, colour: Colour) -> None:
        if 0 <= row < self.height and 0 <= column < self.width:
            character, ink, _, bold = self.rows[row][column]
            self.rows[row][column] = character, ink, colour, bold

    def dot(self, x: int, y: int, colour: Colour) -> None:
        """Counted in dots from the top left. Words are left readable."""
        column, row = x >> 1, y >> 2
        if 0 <= row < self.height and 0 <= column < self.width:
            character, _, behind, _ = self.rows[row][column]
            if not character.isalpha():
                code = ord(character) if ord(character) >> 8 == _BRAILLE >> 8 else _BRAILLE
                self.rows[row][column] = chr(code | _DOT_BITS[y & 3][x & 1]), colour, behind, False

    def line(self, start: tuple[int, int], end: tuple[int, int], colour: Colour) -> None:
        across, down = end[0] - start[0], end[1] - start[1]
        steps = max(abs(across), abs(down), 1)
        for step in range(1, steps + 1):
            x, y = start[0] + across * step / steps, start[1] + down * step / steps
            self.dot(round(x), round(y), colour)


def tinted(text: str, colour: Colour) -> Text:
    return Text.assemble((text, "rgb({},{},{})".format(*colour)))


def segments(cells: Sequence[Cell]) -> Iterator[Segment]:
    for look, run in groupby(cells, _LOOK):
        yield Segment("".join([cell[0] for cell in run]), _style(*look))


@lru_cache(maxsize=8192)
def _style(colour: Colour, behind: Colour, bold: bool) -> Style:
    return Style(color=Color.from_rgb(*colour), bgcolor=Color.from_rgb(*behind), bold=bold)
