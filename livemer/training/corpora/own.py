"""Users' own tables: per-song ratings, timed ratings and pairwise comparisons."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.audio.search import find_audio
from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.training.corpora.audio_names import AudioNames
from livemer.training.corpora.corpus import Comparison, Listing
from livemer.training.corpora.labels import TimedRatings, join_labels, song_values, traces_from_rows
from livemer.training.corpora.table import (
    NoSuchTable,
    Scale,
    Table,
    column_key,
    parse_number,
    plain,
    read_table,
)

_FILE = ("file", "filename", "path", "filepath", "audio", "audiofile")
_FILE_OTHERWISE = (
    ("id", "song_id", "clip_id", "track_id", "musicId"),
    ("song", "clip", "track", "excerpt", "stimulus"),
    ("name", "title"),
)
_TIME = (
    *("time", "t", "sec", "second", "seconds", "frameTime", "timestamp"),
    *("time_s", "time_sec", "time_seconds", "time_ms"),
)
_LIKE_TIME = re.compile(
    r"time|sec|frame|sample|segment|window|step|position|onset|offset|^start|^end"
)
_LISTENER = re.compile(r"rater|listener|annotator|participant|subject|worker|user")
_AXIS_HEADINGS = [(axis, f"mean_{axis}", f"{axis}_mean") for axis in AXES]
_SIDES = [
    (side, *(noun + end for noun in ("file", "song", "clip", "track") for end in (side, number)))
    for side, number in ("a1", "b2")
]
_OUTCOMES = {"a": 1, "b": -1, "tie": 0}
_NUMBER = r"[-−+]?\d+(?:[.,]\d+)?"
_SCALE = re.compile(rf"[(\[]\s*({_NUMBER})\s*(?:to|\.\.+|[-–:])\s*({_NUMBER})\s*[)\]]")


def read_own(path: Path, files: Sequence[Path]) -> Listing:
    """From the table at `path`, or from every table of labels among a folder's `files`."""
    tables = _tables_among(path, files) if path.is_dir() else [_read(path)]
    audio = AudioNames(path if path.is_dir() else path.parent)
    songs: dict[str, Array] = {}
    traces: dict[str, TimedRatings] = {}
    comparisons: list[Comparison] = []
    groups: dict[str, str] = {}
    notes = []
    for table in tables:
        if table.find("winner") is not None:
            comparisons += _comparisons(table, audio)
            continue
        ids = _ids(table, _file_column(table), audio)
        values = _ratings(table)
        if (time := table.find(*_TIME)) is None:
            if len(ids) > len(set(ids)):
                _refuse_unnamed_time(table, ids)
                notes.append(f"averaged the rows that rate the same file in {table.path.name}")
            _add(songs, song_values(ids, values), table)
        else:
            _add(traces, traces_from_rows(ids, _seconds(table, time, ids), values), table)
        if unrated := set(ids) - songs.keys() - traces.keys():
            notes.append(f"{len(unrated)} in {table.path.name} lack an arousal or a valence")
        for heading in ("album", "artist", "group"):  # The last that a row has counts.
            if (column := table.find(heading)) is not None:
                if heading == "group" and _variants(ids, table.texts(column)) > len(set(ids)):
                    raise LivemerError(
                        f"{table.path}: {table.headings[column]!r} puts one file in two groups:"
                        " rename the column, unless folds should be grouped by it"
                    )
                groups |= {
                    x: name for x, name in zip(ids, table.texts(column), strict=True) if name
                }
    if path.is_dir():
        for file in find_audio([path]):
            audio.add(file)
    return Listing(
        name=path.resolve().name if path.is_dir() else path.stem,
        labels=join_labels(songs, traces, groups),
        comparisons=comparisons,
        audio=audio.found,
        tables=tuple(table.path for table in tables),
        notes=tuple(notes),
    )


def _read(path: Path) -> Table:
    return read_table(path, *_AXIS_HEADINGS[0], *_AXIS_HEADINGS[1], "winner")


def _tables_among(folder: Path, files: Sequence[Path]) -> list[Table]:
    tables, refusals = [], []
    for path in files:
        if path.suffix.lower() in (".csv", ".tsv"):
            try:
                tables.append(_read(path))
            except NoSuchTable as refusal:
                refusals.append(refusal)
    if tables:
        return tables
    if refusals:
        raise refusals[0]
    raise LivemerError(
        f"{folder} is not a corpus that livemer knows, and holds no CSV file:"
        " add one with the columns file, arousal and valence"
    )


def _add[T](known: dict[str, T], more: dict[str, T], table: Table) -> None:
    for clip in filter(known.__contains__, more):
        raise LivemerError(
            f"{table.path} rates {clip}, and so does another table in the folder:"
            " remove one, or name the table that you mean in place of the folder"
        )
    known |= more


def _variants(ids: list[str], cells: list[str]) -> int:
    """How many different pairs of a file and a cell there are, blanks aside."""
    return len({pair for pair in zip(ids, map(plain, cells), strict=True) if pair[1]})


def _refuse_unnamed_time(table: Table, ids: list[str]) -> None:
    """A file's rows are averaged as listeners' ratings, which would flatten a trace."""
    varying = [
        (heading, variants)
        for column, heading in enumerate(table.headings)
        if (variants := _variants(ids, table.texts(column))) > len(set(ids))
    ]
    if any(_LISTENER.search(column_key(name)) and count == len(ids) for name, count in varying):
        return
    for heading, _ in varying:
        if _LIKE_TIME.search(column_key(heading)):
            raise LivemerError(
                f"{table.path}: the column {heading!r} is ambiguous: for timed ratings, give"
                " seconds in a column 'time'; to average each file's rows, remove it"
            )


def _file_column(table: Table) -> int:
    like_files = [x for x in table.headings if column_key(x).endswith(_FILE)]  # As in mp3_path.
    for headings in (_FILE, like_files, *_FILE_OTHERWISE):
        if (column := table.find(*headings)) is not None:
            return column
    return table.column(*_FILE)


def _ids(table: Table, column: int, audio: AudioNames) -> list[str]:
    cells = table.texts(column)
    if "" in cells:
        raise table.error(cells.index(""), f"{table.headings[column]} is empty: name the audio")
    ids = {cell: audio.id_of(cell, table.path) for cell in dict.fromkeys(cells)}
    return [ids[cell] for cell in cells]


def _ratings(table: Table) -> Array:
    columns = [table.column(*headings) for headings in _AXIS_HEADINGS]
    return np.column_stack([table.ratings(x, _scale(table, x, columns)) for x in columns])


def _scale(table: Table, column: int, both: list[int]) -> Scale:
    """The scale in the heading. Only -1 to 1 can be told from the ratings themselves."""
    heading = table.headings[column]
    if stated := _SCALE.search(plain(heading)):
        first, last = map(parse_number, stated.groups())
        if first >= last:
            raise LivemerError(f"{table.path}: in {heading!r}, give the lowest rating first")
        return first, last
    own, together = table.numbers(column), np.concatenate([table.numbers(x) for x in both])
    if np.isnan(own).all():
        raise LivemerError(f"{table.path}: the column {heading!r} holds no ratings")
    low, high = np.nanmin(own), np.nanmax(own)
    if np.nanmin(together) < 0 and low >= -1 and high <= 1 and np.nanmax(np.abs(together)) <= 1:
        return -1, 1
    example = "1 to 9" if low >= 1 and high <= 9 else f"{np.floor(low):g} to {np.ceil(high):g}"
    raise LivemerError(
        f"{table.path}: the scale of {heading!r} is ambiguous, as its ratings run from {low:g} to"
        f" {high:g}: put the scale's ends in each heading, as in '{heading} ({example})'"
    )


def _seconds(table: Table, column: int, ids: list[str]) -> Array:
    heading = table.headings[column]
    if len(set(ids)) == len(ids) > 1:
        raise LivemerError(
            f"{table.path}: the column {heading!r} is ambiguous, as each file has one row:"
            " rename it if these are per-song ratings"
        )
    unit = 1.0
    if re.search(r"(\b|_)(ms|millis\w*)\b|timems", heading, re.I):
        unit = 0.001
    elif re.search(r"\bmin(utes)?\b(?!.*s)", heading, re.I):
        unit = 60.0
    seconds, ungrouped = np.empty(len(ids)), _without_thousands(table, column, unit)
    for row, cell in enumerate(table.texts(column)):
        try:
            parts = [parse_number(part) for part in ungrouped[row].split(":")]
        except ValueError:
            parts = [np.nan]
        seconds[row] = np.polyval(parts, 60) if len(parts) > 1 else parts[0] * unit
        if not seconds[row] >= 0:
            raise table.error(row, f"{heading} {cell!r} is neither seconds nor minutes:seconds")
    return seconds


def _without_thousands(table: Table, column: int, unit: float) -> list[str]:
    """A column's times without their thousands separators, where it is certain that they are."""
    cells = [
        re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", plain(cell)) for cell in table.texts(column)
    ]
    grouped = {mark: rf"[1-9]\d{{0,2}}(\{mark}\d{{3}})+" for mark in ",."}
    # A mark is the decimal one if some cell has it where no thousands could end.
    decimal = {
        cell[found.start()]
        for cell in cells
        if (found := re.search(r"[.,]\d+$", cell)) and not re.fullmatch(grouped[found[0][0]], cell)
    }
    for mark, other in (",.", ".,"):
        pattern = re.compile(rf"{grouped[mark]}(\{other}\d+)?")
        rows = [row for row, cell in enumerate(cells) if pattern.fullmatch(cell)]
        if mark in decimal or not rows:
            continue
        certain = other in decimal or any(cells[row].count(mark) > 1 for row in rows)
        # Nobody rates in thousandths of a millisecond, and 15.000 is how programs write seconds.
        if certain or unit < 1:
            cells = [cell.replace(mark, "") if pattern.fullmatch(cell) else cell for cell in cells]
        elif any(cell.isdecimal() and int(cell) > 500 for cell in cells):
            problem = (
                f"{table.headings[column]} {cells[rows[0]]!r} could be thousands or a fraction"
            )
            raise table.error(rows[0], f"{problem}: write times without thousands separators")
    return cells


def _comparisons(table: Table, audio: AudioNames) -> list[Comparison]:
    sides = [table.column(*headings) for headings in _SIDES]
    first, second = (_ids(table, side, audio) for side in sides)
    axes = map(plain, table.texts(table.column("axis", "dimension")))
    winners = map(plain, table.texts(table.column("winner")))
    comparisons = []
    for row, (a, b, axis, winner) in enumerate(zip(first, second, axes, winners, strict=True)):
        if axis not in AXES:
            raise table.error(row, f"the axis {axis!r} is neither arousal nor valence")
        if not winner:
            continue  # Not judged yet.
        names = [plain(table.rows[row][side]) for side in sides]
        outcomes = dict(zip(names, (1, -1), strict=True))
        # A number could be a song's id or a side, so it is not guessed at.
        outcome = _OUTCOMES.get(winner, None if winner in ("0", "1", "2") else outcomes.get(winner))
        if outcome is None:
            raise table.error(row, f"the winner {winner!r} is not a, b or tie")
        if a == b:
            raise table.error(row, f"{a} is compared with itself")
        comparisons.append(Comparison(a, b, AXES.index(axis), outcome))
    return comparisons
