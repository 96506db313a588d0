"""What one model makes of a library's songs, worked out from their stored features.

Windows depend only on a model's descriptors, and summaries also on its gate and memory. Each is
stored under a hash of what it depends on, so models share what they can and mix nothing else.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from livemer.arrays import Array
from livemer.features import descriptors_key
from livemer.library.index.collection import NUMBERS
from livemer.library.index.database import Database, key_id, transaction
from livemer.model import Model
from livemer.model.context import Context
from livemer.model.hearing import Heard
from livemer.song import SongSummary, rate_songs, summary_of

EDGE_SECONDS = 10
VECTOR_TYPE, VECTOR_ROWS = "<f4", 3
"""A stored summary is the whole song's vector, padded with a zero, above its edges."""

_BATCH = 500


@dataclass(frozen=True)
class Summaries:
    """Enough of a song to place it, and the two ends of its trace, without following it again."""

    whole: SongSummary
    edges: Array | None
    """(2, V + 1): the mean context, age and swell of the first and last seconds of music."""

    def edge(self, closing: bool) -> Heard:
        if self.edges is None:
            return Heard(self.whole.state, None)
        edge = self.edges[int(closing)]
        return Heard("music", Context(edge[:-2], *edge[-2:].tolist()))


def summaries_of(heard: Sequence[Heard]) -> Summaries:
    whole, contexts = summary_of(heard), [context for _, context in heard if context]
    if whole.vector is None:
        return Summaries(whole, None)
    edges = [
        np.mean([np.append(c.slow, [c.age, c.swell]) for c in edge], axis=0)
        for edge in (contexts[:EDGE_SECONDS], contexts[-EDGE_SECONDS:])
    ]
    return Summaries(whole, np.vstack(edges))


def trace_array(model: Model, heard: Sequence[Heard]) -> Array:
    """(seconds, 6): values, deviations and ranks; NaN where there is no music."""
    trace = model.rate_seconds(range(1, len(heard) + 1), heard)
    rows = [[getattr(second, name) for name in NUMBERS] for second in trace]
    return np.array(rows, dtype=float).astype(np.float16)


class Scores:
    def __init__(self, database: Database, model: Model) -> None:
        self.database, self.model = database, model
        self.model_id = key_id(database, f"model {model.identity}")
        self.descriptors_id = key_id(database, f"features {descriptors_key(model.descriptors)}")
        self._summariser_id = key_id(database, f"summaries {model.summary_key} {EDGE_SECONDS}")

    def store(self, song: int, windows: Array, summaries: Summaries, trace: Array) -> None:
        self.database.execute(
            "INSERT OR IGNORE INTO features VALUES (?, ?, ?)",
            [self.descriptors_id, song, _packed(windows)],
        )
        self.database.execute(
            "INSERT OR IGNORE INTO traces VALUES (?, ?, ?)", [self.model_id, song, _packed(trace)]
        )
        self._store_summaries(song, summaries)

    def unrated(self) -> list[int]:
        query = """
            SELECT song FROM features WHERE descriptors = ?
            EXCEPT SELECT song FROM ratings WHERE model = ? ORDER BY song
        """
        keys = [self.descriptors_id, self.model_id]
        return [song for (song,) in self.database.execute(query, keys)]

    def left_out(self) -> int:
        """How many present songs this model cannot rate without their audio."""
        query = """
            SELECT song FROM files WHERE NOT missing
            EXCEPT SELECT song FROM features WHERE descriptors = ? ORDER BY song
        """
        return len(self.database.execute(query, [self.descriptors_id]).fetchall())

    def rate(self, songs: Sequence[int]) -> Iterator[int]:
        """Yields each song once its rating is saved."""
        for start in range(0, len(songs), _BATCH):
            batch = self.summaries(songs[start : start + _BATCH])
            wholes = rate_songs(self.model, [parts.whole for parts in batch.values()])
            openings, closings = (
                self.model.rate_seconds([0.0] * len(batch), [s.edge(end) for s in batch.values()])
                for end in (False, True)
            )
            rows = [
                (
                    *(self.model_id, song, whole.state, whole.time),
                    *(getattr(whole, name) for name in NUMBERS),
                    *(opening.arousal, opening.valence, closing.arousal, closing.valence),
                )
                for song, whole, opening, closing in zip(
                    batch, wholes, openings, closings, strict=True
                )
            ]
            with transaction(self.database):
                self.database.executemany(
                    f"INSERT OR IGNORE INTO ratings VALUES ({', '.join('?' * 14)})", rows
                )
            yield from batch

    def summaries(self, songs: Sequence[int]) -> dict[int, Summaries]:
        """For those of `songs` whose features suit this model."""
        found, fresh = {}, {}
        query = "SELECT state, seconds, vectors FROM summaries WHERE summariser = ? AND song = ?"
        for song in songs:
            if row := self.database.execute(query, [self._summariser_id, song]).fetchone():
                state, seconds, blob = row
                rows = np.frombuffer(blob, VECTOR_TYPE).reshape(VECTOR_ROWS, -1)
                vector, edges = (rows[0, :-1], rows[1:]) if blob else (None, None)
                found[song] = Summaries(SongSummary(state, seconds, vector), edges)
            elif heard := self._heard(song):
                found[song] = fresh[song] = summaries_of(heard)
        if fresh:
            with transaction(self.database):
                for song, summaries in fresh.items():
                    self._store_summaries(song, summaries)
        return found

    def trace(self, song: int) -> Array:
        """As `trace_array` gives it. A scan stores it; for another model it is made on demand."""
        query = "SELECT trace FROM traces WHERE model = ? AND song = ?"
        if row := self.database.execute(query, [self.model_id, song]).fetchone():
            return _unpacked(row[0])
        return trace_array(self.model, self._heard(song))

    def _heard(self, song: int) -> list[Heard]:
        query = "SELECT windows FROM features WHERE descriptors = ? AND song = ?"
        row = self.database.execute(query, [self.descriptors_id, song]).fetchone()
        return self.model.hearing().follow(_unpacked(row[0])) if row else []

    def _store_summaries(self, song: int, summaries: Summaries) -> None:
        whole, blob = summaries.whole, b""
        if whole.vector is not None and summaries.edges is not None:
            rows = np.vstack([np.pad(whole.vector, (0, 1)), summaries.edges])
            blob = rows.astype(VECTOR_TYPE).tobytes()
        self.database.execute(
            "INSERT OR IGNORE INTO summaries VALUES (?, ?, ?, ?, ?)",
            [self._summariser_id, song, whole.state, whole.seconds, blob],
        )


def _packed(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _unpacked(blob: bytes) -> Array:
    return np.load(io.BytesIO(blob), allow_pickle=False)
