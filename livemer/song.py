"""One estimate for a whole song."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.estimate import Estimate, State
from livemer.features.front_end import FrontEnd
from livemer.model import Model, load_model
from livemer.model.context import Context

if TYPE_CHECKING:  # Stored summaries need no FFmpeg, so these are imported where they are used.
    from livemer.audio.file import AudioFile
    from livemer.audio.sound import Audio, AudioArray


class SongSummary(NamedTuple):
    length: float
    """In seconds."""
    context: Context
    """Averaged over the seconds of music, so that neither length nor silence counts."""


def windows_of(audio: AudioFile | AudioArray, front_ends: Sequence[FrontEnd]) -> Iterator[Array]:
    """Blocks of windows, one window for each whole second."""
    from livemer.features.stream import WindowStream

    stream = WindowStream(front_ends, audio.sample_rate, audio.channels)
    with closing(stream.follow(audio.blocks())) as batches:
        yield from (windows for _, windows in batches)
    if stream.mono.seconds < 1:
        raise audio.too_short()


def file_windows(path: str | Path, front_ends: Sequence[FrontEnd]) -> Iterator[Array]:
    from livemer.audio.file import AudioFile

    with AudioFile(path) as file:
        yield from windows_of(file, front_ends)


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


def predict_songs(
    model: Model, summaries: Sequence[SongSummary], *, explain: bool = False
) -> list[Estimate]:
    """An estimate for each song, whose `time` is the song's length."""
    lengths, contexts = [x.length for x in summaries], [x.context for x in summaries]
    return model.predict_songs(lengths, contexts, explain=explain)


def summarise_file(
    path: str | Path, model: Model | str | Path | None = None, assume_music: bool = False
) -> SongSummary:
    model = load_model(model, assume_music=assume_music)
    return summarise(model, file_windows(path, model.front_ends))


def rank(
    path: "Audio",  # noqa: UP037  Unquoted, `inspect.signature` would look for the name, and fail.
    *,
    sample_rate: float | None = None,
    model: Model | str | Path | None = None,
    start: float = 0.0,
    duration: float | None = None,
    assume_music: bool = False,
    explain: bool = False,
) -> Estimate:
    """One estimate for a whole file or array of samples. Its `time` is the length."""
    from livemer.audio.sound import open_audio

    model = load_model(model, assume_music=assume_music)
    with open_audio(path, sample_rate, start=start, duration=duration) as audio:
        summary = summarise(model, windows_of(audio, model.front_ends))
    return predict_songs(model, [summary], explain=explain)[0]
