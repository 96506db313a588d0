"""One estimate for a whole song."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.estimate import Estimate, State
from livemer.features.front_end import FrontEnd
from livemer.model import Model, load_model
from livemer.model.context import Context


class SongSummary(NamedTuple):
    length: float
    """In seconds."""
    context: Context
    """Averaged over the seconds of music, so that neither length nor silence counts."""


def file_windows(path: str | Path, front_ends: Sequence[FrontEnd]) -> Iterator[Array]:
    """Blocks of windows, one window for each whole second."""
    # Imported here, since stored summaries need no FFmpeg.
    from livemer.audio.file import AudioFile
    from livemer.features.stream import WindowStream

    with AudioFile(path) as file:
        stream = WindowStream(front_ends, file.sample_rate, file.channels)
        for block in file.blocks():
            for _, windows in stream.push(block):
                yield windows
        if stream.mono.seconds < 1:
            raise file.too_short()


def trace_of(model: Model, contexts: Sequence[Context]) -> list[Estimate]:
    """From the context of each whole second."""
    return model.predict([float(second + 1) for second in range(len(contexts))], contexts)


def summarise(model: Model, window_blocks: Iterable[Array]) -> SongSummary:
    stream = model.context_filter()
    contexts = (context for windows in window_blocks for context in stream.push(windows))
    return summary_of(contexts, model.least_music)


def summary_of(contexts: Iterable[Context], least_music: float) -> SongSummary:
    states: Counter[State] = Counter()
    total, weights, clarity = np.zeros(1), 0.0, 0.0
    for context in contexts:
        states[context.state] += 1
        if context.state == "music":
            total = total + context.weight * context.observation
            weights, clarity = weights + context.weight, clarity + context.clarity
    length, music = float(states.total()), states["music"]
    if music and music >= least_music * (music + states["other"]):
        mean = (total / weights).astype(np.float32)
        return SongSummary(length, Context("music", mean, music, 0.0, clarity / music))
    return SongSummary(length, Context("other" if states["other"] else "silence"))


def song_inputs(model: Model, summaries: Sequence[SongSummary]) -> Array:
    """(n, K) standardised inputs of songs that are music, in the same space as a second's."""
    return model.inputs_of([summary.context for summary in summaries])[0]


def predict_songs(model: Model, summaries: Sequence[SongSummary]) -> list[Estimate]:
    """An estimate for each song, whose `time` is the song's length."""
    return model.predict_songs([x.length for x in summaries], [x.context for x in summaries])


def summarise_file(path: str | Path, model: Model | str | Path | None = None) -> SongSummary:
    model = load_model(model)
    return summarise(model, file_windows(path, model.front_ends))
