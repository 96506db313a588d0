"""A library's music as one model places it on the plane."""

import os
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.audio import TAGS
from livemer.errors import LivemerError
from livemer.estimate import AXES, FIELDS, Estimate, mood_at
from livemer.library.index.database import Database
from livemer.library.index.route import Stops, nearest, route_of_seconds, route_of_songs
from livemer.library.index.stamps import is_as_scanned
from livemer.ordering import map_linearly
from livemer.text import printable

NUMBERS = tuple(name for name in FIELDS if name.startswith((*AXES, "clarity")))
"""An estimate's values, standard deviations, ranks and clarity."""

# A cross join makes SQLite go through the files once, in order, and look up each one's rating.
_PRESENT_MUSIC = """
    FROM files CROSS JOIN ratings USING (song) WHERE model = ? AND NOT missing AND state = 'music'
"""
_MOST_WORDS = 20
_JOINS = ("seconds", "opening_arousal", "opening_valence", "closing_arousal", "closing_valence")


@dataclass(frozen=True)
class Song:
    """One file of a song. `id` is the file's, and `audio` is shared by all copies."""

    id: int
    audio: int
    path: Path
    stamp: str
    tags: dict[str, str] = field(hash=False)
    estimate: Estimate

    @property
    def seconds(self) -> float:
        return self.estimate.time

    @property
    def unchanged(self) -> bool:
        return is_as_scanned(self.path, self.stamp)

    @property
    def title(self) -> str:
        return self.tags["title"] or self.path.stem

    @property
    def label(self) -> str:
        return " - ".join(filter(None, [self.tags["artist"], self.title]))

    def as_row(self) -> dict[str, Any]:
        row = self.estimate.as_row()
        seconds = row.pop("time")
        return {"file": str(self.path), **row, **self.tags, "title": self.title, "seconds": seconds}


class Collection:
    """The files that were there at the last scan and hold music. Arrays have a row for each."""

    def __init__(self, database: Database, model_id: int, *, with_joins: bool = False) -> None:
        """`with_joins` also loads what playlists need, which a search can do without."""
        self.database, self.model_id = database, model_id
        columns = ["files.id", "song", "arousal", "valence", *(_JOINS if with_joins else ())]
        rows = database.execute(f"SELECT {', '.join(columns)} {_PRESENT_MUSIC}", [model_id])
        table = np.fromiter(chain.from_iterable(rows), float).reshape(-1, len(columns))
        if not len(table):
            raise LivemerError("the library has no music for this model: run `livemer scan FOLDER`")
        self.ids, self.audio = table[:, :2].T.astype(int)
        self.values = np.asfortranarray(table[:, 2:4])
        self._joins = table[:, 4:]

    @cached_property
    def spread(self) -> Array:
        """Each axis's ordering mapped linearly onto -1 to 1, as Yang and Chen do."""
        return np.array([map_linearly(axis) for axis in self.values.T]).T

    @cached_property
    def distinct(self) -> Array:
        """The rows that remain when copies of the same audio count once."""
        return np.unique(self.audio, return_index=True)[1]

    def places(self, spread: bool) -> Array:
        return self.spread if spread else self.values

    def to_spread(self, point: Array) -> Array:
        """Where a song with these values would lie among the spread positions."""
        axes = zip(point, np.sort(self.values.T), np.sort(self.spread.T), strict=True)
        return np.array([np.interp(*axis) for axis in axes])

    def nearest(
        self, point: Array, count: int, *, spread: bool = False, unlike: int | None = None
    ) -> list[Song]:
        """Songs by distance from `point`, where NaN means any value, except the audio `unlike`."""
        rows = np.flatnonzero(self.audio != unlike)
        places = self.places(spread)[rows] * ~np.isnan(point)
        return self.songs(self.ids[rows[nearest(places, np.nan_to_num(point), count)]])

    def playlist(
        self, path: Array, *, count: int, minutes: float | None = None, spread: bool = False
    ) -> list[Song]:
        """Songs along `path`: as many as last `minutes` if that is given, or else `count`."""
        # Jolts are heard on the absolute scale, so spread distances are shrunk to match it.
        scale = 0.5 if spread else 1.0
        places = np.asfortranarray(self.places(spread)[self.distinct] * scale)
        joins = self._joins[self.distinct]
        stops = Stops(places, openings=joins[:, 1:3], closings=joins[:, 3:5], seconds=joins[:, 0])
        if minutes is None:
            route = route_of_songs(stops, path * scale, count)
        else:
            route = route_of_seconds(stops, path * scale, 60 * minutes)
        return self.songs(self.ids[self.distinct[route]])

    def deviations(self, axis: str) -> Array:
        query = f"SELECT song, {axis}_std FROM ratings WHERE model = ?"
        by_audio = dict(self.database.execute(query, [self.model_id]))
        return np.array([by_audio.get(audio, 0.0) for audio in self.audio.tolist()])

    def unchanged(self) -> Array:
        """For each row, whether its file is there now, as it was scanned."""
        files = self.database.execute(
            f"SELECT files.id, path, stamp {_PRESENT_MUSIC}", [self.model_id]
        ).fetchall()
        return np.isin(self.ids, [id for id, *file in files if is_as_scanned(*file)])

    def song(self, id: int) -> Song | None:
        return next(iter(self._select("files.id = ?", id)), None)

    def songs(self, ids: Iterable[int]) -> list[Song]:
        """Leaves out any that another command has removed since the arrays were loaded."""
        return [song for id in ids if (song := self.song(int(id)))]

    def at(self, path: Path) -> Song | None:
        return next(iter(self._select("path = ?", os.fsencode(path))), None)

    def named(self, words: str, most: int) -> list[Song]:
        """Songs whose tags and the end of whose path hold all of `words` between them."""
        wanted = searchable(words).split()[:_MOST_WORDS]
        tests = " AND ".join(["instr(words, ?)"] * len(wanted)) or "0"
        return self._select(f"{tests} LIMIT ?", *wanted, most)

    def _select(self, condition: str, *parameters: object) -> list[Song]:
        columns = ", ".join(["files.id, song, path, stamp, seconds", *NUMBERS, *TAGS])
        query = f"SELECT {columns} {_PRESENT_MUSIC} AND {condition}"
        return [_song(*row) for row in self.database.execute(query, [self.model_id, *parameters])]


def searchable(text: str) -> str:
    """`text` without case or accents."""
    letters = unicodedata.normalize("NFKD", printable(text).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _song(id: int, audio: int, path: bytes, stamp: str, seconds: float, *rest: Any) -> Song:
    numbers = dict(zip(NUMBERS, rest, strict=False))
    tags = dict(zip(TAGS, rest[len(NUMBERS) :], strict=True))
    mood = mood_at(numbers["arousal"], numbers["valence"])
    estimate = Estimate(seconds, "music", mood=mood, **numbers)
    return Song(id, audio, Path(os.fsdecode(path)), stamp, tags, estimate)
