"""What one model makes of a library's songs, worked out from their stored summaries.

Summaries are stored under a hash of what they depend on, and values under the model's own, so
models share what they can and mix nothing else.
"""

from collections.abc import Iterator, Sequence

from livemer.arrays import Array
from livemer.estimate import AXES
from livemer.features.front_end import digest_of
from livemer.library.index.collection import NUMBERS
from livemer.library.index.database import Database, key_id, transaction
from livemer.library.index.summaries import (
    EDGE_SECONDS,
    Summaries,
    followed,
    packed_array,
    unpacked_array,
)
from livemer.model import Model, model_digest, summary_digest
from livemer.song import predict_songs

_BATCH = 500
_EARLIER_SHIPPED_MODELS = ("b061a87003c896fb",)
"""The digest that each earlier release gave its own model, the latest first."""
_EDGES = [f"{edge}_{axis}" for edge in ("opening", "closing") for axis in AXES]


class Scores:
    def __init__(self, database: Database, model: Model) -> None:
        self.database, self.model = database, model
        self.model_id = key_id(database, f"model {model_digest(model)}")
        self.summariser_id = key_id(database, f"summaries {summary_digest(model)} {EDGE_SECONDS}")
        self._keys = {
            "model": self.model_id,
            "summariser": self.summariser_id,
            "descriptors": key_id(database, f"features {digest_of(model.front_ends)}"),
        }

    def store(self, song: int, summaries: Summaries, trace: Array) -> None:
        """In place of what was made of the song before, and of its windows from schema 1."""
        self._store_summaries(song, summaries)
        row = self.model_id, song, packed_array(trace)
        self.database.execute("REPLACE INTO traces VALUES (?, ?, ?)", row)
        self.database.execute("DELETE FROM features WHERE song = ?", [song])
        self.database.execute("DELETE FROM traces WHERE model != ? AND song = ?", row[:2])
        query = "DELETE FROM ratings WHERE song = ? AND state != 'music'"
        self.database.execute(query, [song])

    def unscored(self) -> list[int]:
        query = """
            SELECT song FROM summaries WHERE summariser = :summariser
            UNION SELECT song FROM features WHERE descriptors = :descriptors
            EXCEPT SELECT song FROM ratings WHERE model = :model ORDER BY song
        """
        return [song for (song,) in self.database.execute(query, self._keys)]

    def left_out(self) -> int:
        """How many present songs have no value from this model."""
        query = """
            SELECT song FROM files WHERE NOT missing
            EXCEPT SELECT song FROM ratings WHERE model = :model ORDER BY song
        """
        return len(self.database.execute(query, self._keys).fetchall())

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
        places = ", ".join(f"?{number + 1}" for number in range(len(columns)))
        query = f"""
            INSERT OR IGNORE INTO ratings ({", ".join(columns)})
            SELECT {places} FROM songs WHERE id = ?2
        """  # Another command may have forgotten the song since.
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
        """For those of `songs` of which the index holds what this model needs."""
        found, fresh = {}, {}
        query = "SELECT state, seconds, vectors FROM summaries WHERE summariser = ? AND song = ?"
        old = "SELECT windows FROM features WHERE descriptors = ? AND song = ?"
        for song in songs:
            if row := self.database.execute(query, [self.summariser_id, song]).fetchone():
                found[song] = Summaries.unpacked(*row)
            elif row := self.database.execute(old, [self._keys["descriptors"], song]).fetchone():
                found[song] = fresh[song] = followed(self.model, [unpacked_array(row[0])])[0]
        if fresh:
            with transaction(self.database):
                for song, summaries in fresh.items():
                    self._store_summaries(song, summaries)
        return found

    def trace(self, song: int, model_id: int) -> Array | None:
        """(seconds, 2), if the song was last scanned with that model."""
        query = "SELECT trace FROM traces WHERE model = ? AND song = ?"
        row = self.database.execute(query, [model_id, song]).fetchone()
        return unpacked_array(row[0])[:, : len(AXES)] if row else None

    def _store_summaries(self, song: int, summaries: Summaries) -> None:
        row = self.summariser_id, song, *summaries.packed()
        self.database.execute("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?)", row)
