"""Listeners' pairwise choices: saving them, exporting them and ordering songs by them."""

import os
from typing import Any, NamedTuple

import numpy as np

from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.library.index.database import Database
from livemer.library.learning.tournament import groups
from livemer.ordering import greedy_order, map_linearly

WINNERS = ("a", "b", "tie")
PAIR_FIELDS = ("a", "b", "axis", "winner", "rater")
ORDER_FIELDS = ("axis", "place", "position", "group", "comparisons", "file")


class Judgement(NamedTuple):
    """`winner` has more of `axis`; `a` and `b` name audio, wherever its file is now."""

    a: int
    b: int
    axis: str
    winner: str
    rater: str


def save(database: Database, judgement: Judgement) -> int | None:
    query = "INSERT INTO judgements (a, b, axis, winner, rater) VALUES (?, ?, ?, ?, ?)"
    return database.execute(query, judgement).lastrowid


def withdraw(database: Database, id: int | None) -> None:
    database.execute("DELETE FROM judgements WHERE id = ?", [id])


def last_rater(database: Database) -> str:
    """The name last typed on the tournament's page."""
    row = database.execute("SELECT value FROM settings WHERE name = 'rater'").fetchone()
    return row[0] if row else ""


def remember_rater(database: Database, name: str) -> None:
    database.execute("REPLACE INTO settings VALUES ('rater', ?)", [name])


def load(database: Database, axis: str | None = None, rater: str | None = None) -> list[Judgement]:
    """In the order made; of every axis and every rater unless one is named."""
    rows = database.execute("SELECT a, b, axis, winner, rater FROM judgements ORDER BY id")
    every = map(Judgement._make, rows)
    return [made for made in every if axis in (None, made.axis) and rater in (None, made.rater)]


def load_some(database: Database, axis: str | None, rater: str | None) -> list[Judgement]:
    """As `load`, for a command that cannot do without."""
    if made := load(database, axis, rater):
        return made
    which = (f" on {axis}" if axis else "") + (f" by {rater}" if rater else "")
    raise LivemerError(f"the library has no judgements{which}: make some with `livemer annotate`")


def pair_rows(database: Database, judgements: list[Judgement]) -> list[dict[str, Any]]:
    """The rows that `livemer train` reads, for the judgements whose songs both have a file."""
    paths = _paths(database)
    return [
        made._asdict() | {"a": paths[made.a], "b": paths[made.b]}
        for made in judgements
        if made.a in paths and made.b in paths
    ]


def order_rows(database: Database, judgements: list[Judgement]) -> list[dict[str, Any]]:
    """The judged songs of each axis in their greedy order, highest first."""
    paths, rows = _paths(database), []
    for axis in AXES:
        if not (made := [judgement for judgement in judgements if judgement.axis == axis]):
            continue
        songs, pairs = np.unique([(one.a, one.b) for one in made], return_inverse=True)
        winners = np.array([one.winner for one in made])
        wins = np.vstack([pairs[winners == "a"], pairs[winners == "b", ::-1]])
        places = greedy_order(len(songs), wins)
        columns = (
            places,
            map_linearly(-places).round(4),
            np.unique(groups(pairs, len(songs)), return_inverse=True)[1] + 1,
            np.bincount(pairs.ravel()),
        )
        files = [paths.get(song, "") for song in songs.tolist()]
        for row in sorted(zip(*(column.tolist() for column in columns), files, strict=True)):
            rows.append(dict(zip(ORDER_FIELDS, (axis, *row), strict=True)))
    return rows


def _paths(database: Database) -> dict[int, str]:
    """A file for each judged song that has one, a present file if possible."""
    query = """
        SELECT song, path FROM files
        WHERE song IN (SELECT a FROM judgements UNION SELECT b FROM judgements)
        ORDER BY missing DESC, id DESC
    """
    return {song: os.fsdecode(path) for song, path in database.execute(query)}
