"""What one model makes of a library's songs, worked out from their stored features.

Windows depend only on a model's front ends, and summaries also on its context's filters. Each is
stored under a hash of what it depends on, so models share what they can and mix nothing else.
"""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.estimate import AXES, State
from livemer.features.front_end import digest_of
from livemer.library.index.collection import NUMBERS
from livemer.library.index.database import Database, key_id, transaction
from livemer.model import Model, context_digest, model_digest
from livemer.model.context import Context
from livemer.song import SongSummary, predict_songs, summary_of, trace_of

EDGE_SECONDS = 10
VECTOR_TYPE, VECTOR_ROWS = "<f4", 3
"""A stored summary has a row for each context: the whole song's, the opening's and the close's."""

_BATCH = 500
_EARLIER_SHIPPED_MODELS = ("b061a87003c896fb",)
"""The digest that each earlier release gave its own model, the latest first."""
_EDGES = [f"{edge}_{axis}" for edge in ("opening", "closing") for axis in AXES]


class Summaries(NamedTuple):
    """Enough of a song to place it, and the two ends of its trace, without following it again."""

    whole: SongSummary
    opening: Context
    closing: Context


def summaries_of(model: Model, contexts: Sequence[Context]) -> Summaries:
    whole = summary_of(contexts, model.least_music)
    if whole.context.state != "music":
        return Summaries(whole, whole.context, whole.context)
    music = [context for context in contexts if context.state == "music"]
    edges = (music[:EDGE_SECONDS], music[-EDGE_SECONDS:])
    return Summaries(whole, *(_context(np.mean([*map(_vector, x)], axis=0)) for x in edges))


def trace_array(model: Model, contexts: Sequence[Context]) -> Array:
    """A row of `NUMBERS` for each second; NaN where there is no music."""
    rows = [[getattr(second, name) for name in NUMBERS] for second in trace_of(model, contexts)]
    return np.array(rows, dtype=float).astype(np.float16)


class Scores:
    def __init__(self, database: Database, model: Model) -> None:
        self.database, self.model = database, model
        self.model_id = key_id(database, f"model {model_digest(model)}")
        self.front_ends_id = key_id(database, f"features {digest_of(model.front_ends)}")
        self._summariser_id = key_id(database, f"summaries {context_digest(model)} {EDGE_SECONDS}")

    def store(self, song: int, windows: Array, summaries: Summaries, trace: Array) -> None:
        self.database.execute(
            "INSERT OR IGNORE INTO features VALUES (?, ?, ?)",
            [self.front_ends_id, song, _packed(windows)],
        )
        self.database.execute(
            "INSERT OR IGNORE INTO traces VALUES (?, ?, ?)", [self.model_id, song, _packed(trace)]
        )
        self._store_summaries(song, summaries)

    def unscored(self) -> list[int]:
        query = """
            SELECT song FROM features WHERE descriptors = ?
            EXCEPT SELECT song FROM ratings WHERE model = ? ORDER BY song
        """
        keys = [self.front_ends_id, self.model_id]
        return [song for (song,) in self.database.execute(query, keys)]

    def left_out(self) -> int:
        """How many present songs this model cannot score without their audio."""
        query = """
            SELECT song FROM files WHERE NOT missing
            EXCEPT SELECT song FROM features WHERE descriptors = ? ORDER BY song
        """
        return len(self.database.execute(query, [self.front_ends_id]).fetchall())

    def fuller_earlier_model(self) -> int | None:
        """The id of an earlier release's model, if it has values for more songs than this one."""
        query = """
            SELECT count(*) FROM ratings JOIN keys ON id = model
            WHERE hash = ? AND song IN (SELECT song FROM files WHERE NOT missing)
        """
        keys = [f"model {each}" for each in (model_digest(self.model), *_EARLIER_SHIPPED_MODELS)]
        fullest = max(keys, key=lambda key: self.database.execute(query, [key]).fetchone())
        return None if fullest == keys[0] else key_id(self.database, fullest)

    def score(self, songs: Sequence[int]) -> Iterator[int]:
        """Yields each song once its values are saved."""
        columns = ["model", "song", "state", "seconds", *NUMBERS, *_EDGES]
        places = ", ".join("?" * len(columns))
        query = f"INSERT OR IGNORE INTO ratings ({', '.join(columns)}) VALUES ({places})"
        for start in range(0, len(songs), _BATCH):
            batch = self.summaries(songs[start : start + _BATCH])
            summaries, times = batch.values(), [0.0] * len(batch)
            wholes = predict_songs(self.model, [each.whole for each in summaries])
            openings = self.model.predict(times, [each.opening for each in summaries])
            closings = self.model.predict(times, [each.closing for each in summaries])
            rows = [
                (
                    *(self.model_id, song, whole.state, whole.time),
                    *(getattr(whole, name) for name in NUMBERS),
                    *(getattr(edge, axis) for edge in edges for axis in AXES),
                )
                for song, whole, *edges in zip(batch, wholes, openings, closings, strict=True)
            ]
            with transaction(self.database):
                self.database.executemany(query, rows)
            yield from batch

    def summaries(self, songs: Sequence[int]) -> dict[int, Summaries]:
        """For those of `songs` whose features suit this model."""
        found, fresh = {}, {}
        query = "SELECT state, seconds, vectors FROM summaries WHERE summariser = ? AND song = ?"
        for song in songs:
            if row := self.database.execute(query, [self._summariser_id, song]).fetchone():
                found[song] = _stored_summaries(*row)
            elif contexts := self._contexts(song):
                found[song] = fresh[song] = summaries_of(self.model, contexts)
        if fresh:
            with transaction(self.database):
                for song, summaries in fresh.items():
                    self._store_summaries(song, summaries)
        return found

    def trace(self, song: int, model_id: int) -> Array:
        """As `trace_array` gives it. A scan stores it; for another model it is made on demand."""
        query = "SELECT trace FROM traces WHERE model = ? AND song = ?"
        if row := self.database.execute(query, [model_id, song]).fetchone():
            return _unpacked(row[0])
        contexts = self._contexts(song) if model_id == self.model_id else []
        return trace_array(self.model, contexts).reshape(-1, len(NUMBERS))

    def _contexts(self, song: int) -> list[Context]:
        query = "SELECT windows FROM features WHERE descriptors = ? AND song = ?"
        row = self.database.execute(query, [self.front_ends_id, song]).fetchone()
        return self.model.context_filter().push(_unpacked(row[0])) if row else []

    def _store_summaries(self, song: int, summaries: Summaries) -> None:
        (length, whole), blob = summaries.whole, b""
        if whole.state == "music":
            rows = map(_vector, (whole, summaries.opening, summaries.closing))
            blob = np.array([*rows], VECTOR_TYPE).tobytes()
        self.database.execute(
            "INSERT OR IGNORE INTO summaries VALUES (?, ?, ?, ?, ?)",
            [self._summariser_id, song, whole.state, length, blob],
        )


def _stored_summaries(state: State, length: float, blob: bytes) -> Summaries:
    rows = np.frombuffer(blob, VECTOR_TYPE).reshape(VECTOR_ROWS, -1)
    whole, opening, closing = (_context(row) if blob else Context(state) for row in rows)
    return Summaries(SongSummary(length, whole), opening, closing)


def _vector(context: Context) -> Array:
    return np.append([context.seconds, context.swell_db, context.clarity], context.mean)


def _context(vector: Array) -> Context:
    seconds, swell_db, clarity = vector[:3].tolist()
    return Context("music", vector[3:], seconds, swell_db, clarity)


def _packed(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _unpacked(blob: bytes) -> Array:
    return np.load(io.BytesIO(blob), allow_pickle=False)
