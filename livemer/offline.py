"""The trace of a finished recording, from both sides of each moment."""

from collections.abc import Iterator

import numpy as np

from livemer.audio.file import AudioFile
from livemer.audio.sound import AudioArray
from livemer.estimate import Estimate
from livemer.model import Model
from livemer.model.context import between
from livemer.model.smoother import smoothed_contexts
from livemer.mood import MoodHold
from livemer.song import windows_of

_BATCH_SECONDS = 100


def offline_trace(
    audio: AudioFile | AudioArray, model: Model, rate: int, origin: float, *, explain: bool
) -> Iterator[Estimate]:
    """At the times of a causal trace. Between whole seconds, the context is interpolated."""
    contexts = smoothed_contexts(model, np.concatenate([*windows_of(audio, model.front_ends)]))
    hold, last = MoodHold(), len(contexts) * rate
    for first in range(rate, last + 1, _BATCH_SECONDS * rate):
        steps = range(first, min(first + _BATCH_SECONDS * rate, last + 1))
        batch = []
        for second, part in (divmod(step, rate) for step in steps):
            context = contexts[second - 1]
            if part and context.state == contexts[second].state == "music":
                context = between(context, contexts[second], part / rate)
            batch.append(context)
        times = [round(origin + step / rate, 6) for step in steps]
        for step, estimate in zip(steps, model.predict(times, batch, explain=explain), strict=True):
            yield hold(estimate, whole_second=step % rate == 0)
