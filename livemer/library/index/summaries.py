"""The few kilobytes that the index keeps of a song."""

import io
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.estimate import State
from livemer.model import Model
from livemer.model.context import Context
from livemer.song import SongSummary, summary_of, trace_of

EDGE_SECONDS = 10
VECTOR_TYPE, VECTOR_ROWS = "<f2", 3
"""A stored summary has a row for each context: the whole song's, the opening's and the close's."""

_LONGEST_COUNT = 60_000  # Half precision ends here, and more seconds would change nothing.


class Summaries(NamedTuple):
    """Enough of a song to place it, and its two ends, without following it again."""

    whole: SongSummary
    opening: Context
    closing: Context

    @classmethod
    def unpacked(cls, state: State, length: float, blob: bytes) -> Summaries:
        rows = np.frombuffer(blob, VECTOR_TYPE).reshape(VECTOR_ROWS, -1).astype(np.float32)
        whole, opening, closing = (
            Context("music", row[2:], float(row[0]), 0.0, float(row[1])) if blob else Context(state)
            for row in rows
        )
        return cls(SongSummary(length, whole), opening, closing)

    def packed(self) -> tuple[State, float, bytes]:
        length, whole = self.whole
        contexts = (whole, self.opening, self.closing) if whole.state == "music" else ()
        rows = [np.append([min(x.seconds, _LONGEST_COUNT), x.clarity], x.mean) for x in contexts]
        return whole.state, length, np.array(rows, VECTOR_TYPE).tobytes()


def followed(model: Model, window_blocks: Iterable[Array]) -> tuple[Summaries, Array]:
    """A song's summaries and trace, in constant memory but for the trace's four bytes a second.

    The trace is (seconds, 2), with NaN where there is no music.
    """
    stream, trace = model.context_filter(), []
    opening: list[Context] = []
    closing: deque[Context] = deque(maxlen=EDGE_SECONDS)

    def contexts() -> Iterator[Context]:
        for batch in map(stream.push, window_blocks):
            values = [(second.arousal, second.valence) for second in trace_of(model, batch)]
            trace.append(np.array(values, float).astype(np.float16))
            music = [context for context in batch if context.state == "music"]
            opening.extend(music[: EDGE_SECONDS - len(opening)])
            closing.extend(music)
            yield from batch

    whole = summary_of(contexts(), model.least_music)
    edges = (summary_of(edge, model.least_music).context for edge in (opening, closing))
    return Summaries(whole, *edges), np.concatenate(trace)


def packed_array(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def unpacked_array(blob: bytes) -> Array:
    return np.load(io.BytesIO(blob), allow_pickle=False)
