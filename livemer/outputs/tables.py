"""Rows as CSV, JSON Lines or a table for a terminal."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from livemer.text import printable

FORMATS = ("table", "csv", "jsonl")

_FORMULA_STARTS = ("=", "+", "-", "@")


class RowWriter:
    """Writes `fields` of each row. A table waits for `close`, since it needs every width."""

    def __init__(self, stream: TextIO, format: str, fields: Sequence[str]) -> None:
        self._stream, self._format, self._fields = stream, format, tuple(fields)
        self._table: list[list[Any]] = []
        if format == "csv":
            self._csv = csv.writer(stream, lineterminator="\n")
            self._csv.writerow(self._fields)

    def write(self, row: Mapping[str, Any]) -> None:
        values = [row.get(field) for field in self._fields]
        if self._format == "jsonl":
            self._stream.write(json.dumps(dict(zip(self._fields, values, strict=True))) + "\n")
        elif self._format == "csv":
            self._csv.writerow([spreadsheet_text(v) if isinstance(v, str) else v for v in values])
        else:
            self._table.append(values)

    def close(self) -> None:
        if self._table:
            self._print_table()
        self._stream.flush()

    def _print_table(self) -> None:
        from rich.cells import cell_len

        columns = []
        for field, values in zip(self._fields, zip(*self._table, strict=True), strict=True):
            cells = [field, *map(_cell, values)]
            width = max(map(cell_len, cells))
            numeric = any(isinstance(value, int | float) for value in values)
            padded = ((" " * (width - cell_len(cell)), cell) for cell in cells)
            columns.append([gap + cell if numeric else cell + gap for gap, cell in padded])
        for line in zip(*columns, strict=True):
            self._stream.write("  ".join(line).rstrip() + "\n")


def write_rows(
    rows: Iterable[Mapping[str, Any]], fields: Sequence[str], format: str, stream: TextIO
) -> None:
    writer = RowWriter(stream, format, fields)
    for row in rows:
        writer.write(row)
    writer.close()


def spreadsheet_text(text: str) -> str:
    """`text` such that a spreadsheet shows it, and does not run it."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:z.2f}" if isinstance(value, float) else printable(str(value))
