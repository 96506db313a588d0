"""A library's music as one model places it on the plane."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.audio import TAGS
from livemer.errors import LivemerError
from livemer.estimate import AXES, DECIMALS, FIELDS, Estimate, mood_at
from livemer.library.index.database import Database
from livemer.library.index.filters import Filter
from livemer.library.index.places import spellings
from livemer.library.index.route import nearest
from livemer.library.index.stamps import is_as_scanned
from livemer.library.index.words import searchable
from livemer.ordering import map_linearly

NUMBERS = tuple(name for name in FIELDS if name.startswith((*AXES, "clarity")))
"""An estimate's values, standard deviations, ranks and clarity."""

# A cross join makes SQLite go through the files once, in order, and look up each one's rating.
_PRESENT_MUSIC = """
    FROM files CROSS JOIN ratings USING (song) WHERE model = ? AND NOT missing AND state = 'music'
"""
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

    def __init__(
        self,
        database: Database,
        model_id: int,
        only: Filter | None = None,
        *,
        with_joins: bool = False,
    ) -> None:
        """`with_joins` also loads what playlists need, which a search can do without."""
        self.database, self.model_id = database, model_id
        self._condition, self._parameters = (only or Filter()).condition(database)
        columns = ["files.id", "song", "arousal", "valence", *(_JOINS if with_joins else ())]
        rows = self._rows(", ".join(columns))
        table = np.fromiter(chain.from_iterable(rows), float).reshape(-1, len(columns))
        if not (len(table) or only):
            raise LivemerError("the library has no music for this model: run `livemer scan FOLDER`")
        table = table[np.argsort(table[:, 0], kind="stable")]
        self.ids, self.audio = table[:, :2].T.astype(int)
        self.values = np.asfortranarray(table[:, 2:4])
        self.joins = table[:, 4:]
        """Seconds; the opening's two values; the close's."""

    @cached_property
    def spread(self) -> Array:
        """Each axis's ordering mapped linearly onto -1 to 1, as Yang and Chen do."""
        return np.array([map_linearly(axis) for axis in self.values.T]).T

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

    def matching(self, only: Filter) -> Array:
        """For each row, whether it passes."""
        condition, parameters = only.condition(self.database)
        ids = self.database.execute(f"SELECT id FROM files WHERE {condition}", parameters)
        return np.isin(self.ids, np.fromiter(chain.from_iterable(ids), int))

    def artists(self) -> Array:
        """A number for each row, which those by one artist share. With no artist, it is its own."""
        numbers: dict[object, int] = {}
        key, ids = cache(searchable), self.ids.tolist()
        by_id = {id: key(artist) or id for id, artist in self._rows("files.id, artist")}
        return np.array([numbers.setdefault(by_id.get(id, id), len(numbers)) for id in ids])

    def deviations(self, axis: str) -> Array:
        query = f"SELECT song, {axis}_std FROM ratings WHERE model = ?"
        by_audio = dict(self.database.execute(query, [self.model_id]))
        return np.array([by_audio.get(audio, 0.0) for audio in self.audio.tolist()])

    def passing(self, test: Callable[[bytes, str], bool]) -> Array:
        """For each row, whether its file's path and stamp pass `test`."""
        files = self._rows("files.id, path, stamp").fetchall()
        return np.isin(self.ids, [id for id, *file in files if test(*file)])

    def songs(self, ids: Iterable[int]) -> list[Song]:
        """Leaves out any that another command has removed since the arrays were loaded."""
        return [song for id in ids for song in self._select("files.id = ?", int(id))]

    def song_of(self, audio: int) -> Song | None:
        """Wherever the last scan saw it, and if there is a choice, where it can be played."""
        copies = self._select("song = ?", audio)
        return next((song for song in copies if song.unchanged), copies[0] if copies else None)

    def at(self, path: Path) -> Song | None:
        """If the file is as it was scanned."""
        if not (found := self._select("path = ?", os.fsencode(os.path.abspath(path)))):
            found = [x for each in spellings(path) for x in self._select("path = ?", bytes(each))]
        return next((song for song in found if song.unchanged), None)

    def named(self, words: str, most: int) -> tuple[list[Song], int]:
        """The first songs whose tags and the end of whose path hold `words`, and how many do."""
        if not searchable(words).strip():
            return [], 0
        condition, parameters = Filter(words).condition(self.database)
        query = f"SELECT count(*) {_PRESENT_MUSIC} AND {condition}"
        [count] = self.database.execute(query, [self.model_id, *parameters]).fetchone()
        return self._select(f"{condition} LIMIT ?", *parameters, most), count

    def as_rows(self) -> Iterator[dict[str, Any]]:
        """Every `Song.as_row()`, in order of path, without the cost of making each song."""
        names = ("file", "seconds", *TAGS, *NUMBERS)
        numbers = ", ".join(f"round({name}, {DECIMALS}) + 0.0" for name in NUMBERS)
        columns = f"arousal, valence, path, seconds, {', '.join(TAGS)}, {numbers}"
        for arousal, valence, path, *rest in self._rows(columns, "ORDER BY path").fetchall():
            row = dict(zip(names, (os.fsdecode(path), *rest), strict=True))
            row["state"], row["mood"] = "music", mood_at(arousal, valence)
            row["title"] = row["title"] or Path(row["file"]).stem
            yield row

    def _rows(self, columns: str, order: str = "") -> sqlite3.Cursor:
        query = f"SELECT {columns} {_PRESENT_MUSIC} AND {self._condition} {order}"
        return self.database.execute(query, [self.model_id, *self._parameters])

    def _select(self, condition: str, *parameters: object) -> list[Song]:
        """From the whole library, whatever the filter."""
        columns = ", ".join(["files.id, song, path, stamp, seconds", *NUMBERS, *TAGS])
        query = f"SELECT {columns} {_PRESENT_MUSIC} AND {condition}"
        return [_song(*row) for row in self.database.execute(query, [self.model_id, *parameters])]


def _song(id: int, audio: int, path: bytes, stamp: str, seconds: float, *rest: Any) -> Song:
    numbers = dict(zip(NUMBERS, rest, strict=False))
    tags = dict(zip(TAGS, rest[len(NUMBERS) :], strict=True))
    mood = mood_at(numbers["arousal"], numbers["valence"])
    estimate = Estimate(seconds, "music", mood=mood, **numbers)
    return Song(id, audio, Path(os.fsdecode(path)), stamp, tags, estimate)
