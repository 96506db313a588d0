"""Following a stream of windows: the state of each, and what the song so far adds to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.estimate import State
from livemer.features import MEAN_DB, PEAK_DB
from livemer.features.front_end import Columns
from livemer.model.detector import Detector
from livemer.model.gate import Gate
from livemer.model.memory import Memories, Memory
from livemer.model.observer import Observer, ObserverState

_NONE = np.empty(0, np.float32)


class Context(NamedTuple):
    """All that an estimate is made from. Unless `state` is "music", the rest means nothing."""

    state: State
    mean: Array = _NONE
    """Of the observations in memory."""
    seconds: float = 0.0
    """How many the mean rests on."""
    swell_db: float = 0.0
    """How much louder than the memory the last few seconds are."""
    clarity: float = 0.0
    """Of the last few seconds."""
    observation: Array = _NONE
    """The latest, with the `weight` that it has in the average of a whole song."""
    weight: float = 0.0


@dataclass(frozen=True)
class Weighting:
    """How much a second of music counts."""

    full_clarity: float
    """Below this, its weight falls as a power of its clarity."""
    exponent: float
    least_weight: float
    settling_seconds: float
    """Rhythm and key take this long to be heard in full, after a start or a pause."""
    longest_pause: int
    """Seconds without music that a song outlasts."""
    clarity_seconds: float
    """Over which the clarity that users see is averaged."""

    def of_clarity(self, clarity: float) -> float:
        return max(min(clarity / self.full_clarity, 1) ** self.exponent, self.least_weight)


@dataclass(frozen=True)
class ContextModel:
    """The settings of each filter."""

    detector: Detector
    gate: Gate
    observer: Observer
    weighting: Weighting
    memory: Memory


class _Reading(NamedTuple):
    """What the detector and the level meter say of one window."""

    log_odds: float
    clarity: float
    audibility: float
    mean_db: float
    peak_db: float


class _Song(NamedTuple):
    observer: ObserverState
    memories: Memories
    context: Context


class ContextFilter:
    """Only whole seconds change what is remembered, so they come out the same at any rate.

    A window that ends between them gets a context part of the way to what a whole second gives.
    """

    def __init__(self, settings: ContextModel, window: Columns) -> None:
        self._settings, observer = settings, settings.observer
        self._detected = window.indices(settings.detector.parts)
        self._observed = window.indices(observer.parts)
        self._deviating = window.only(observer.parts).indices(observer.deviating)
        self._levels = window.indices([MEAN_DB, PEAK_DB])
        self._state: State = "silence"
        self._evidence = 0.0
        self._song: _Song | None = None
        self._pause = self._unbroken = 0

    def push(self, windows: Array, shares: Sequence[float] | None = None) -> list[Context]:
        """`shares` says how far into its second each window ends, above 0 and up to 1."""
        settings, windows = self._settings, windows.astype(np.float32, copy=False)
        judged = settings.detector(windows[:, self._detected])
        readings = map(_Reading._make, np.hstack([judged, windows[:, self._levels]]).tolist())
        rows = settings.observer.scaler(windows[:, self._observed])
        places = rows @ settings.memory.projection
        steps = zip(rows, places, readings, shares or [1.0] * len(rows), strict=True)
        return [self._step(*step) for step in steps]

    def _step(self, row: Array, place: Array, reading: _Reading, share: float) -> Context:
        gate = self._settings.gate
        state, evidence = gate.step(self._state, self._evidence, reading.log_odds, reading.mean_db)
        if share < 1 and reading.mean_db >= gate.nothing_db:
            state = self._state
        song = self._heard(row, place, reading) if state == "music" else None
        if share < 1:
            if song and self._song:
                return between(self._song.context, song.context, share)
        else:
            self._state, self._evidence = state, evidence
            self._pause, self._unbroken = (0, self._unbroken + 1) if song else (self._pause + 1, 0)
            if song or self._pause > self._settings.weighting.longest_pause:
                self._song = song
        return song.context if song else Context(state)

    def _heard(self, row: Array, place: Array, reading: _Reading) -> _Song:
        """The song as it would be after one more second."""
        settings, weighting, before = self._settings, self._settings.weighting, self._song
        _, clarity, audibility, mean_db, peak_db = reading
        observer, deviations, headroom = settings.observer.step(
            before.observer if before else None, row[self._deviating], mean_db, peak_db
        )
        observation = np.concatenate([row, deviations, [headroom, clarity]], dtype=np.float32)
        weight = weighting.of_clarity(audibility)
        settled = min((self._unbroken + 1) / weighting.settling_seconds, 1)
        resumed = observer.seconds > self._unbroken + 1
        memories = settings.memory.step(
            before.memories if before else None,
            observation,
            place,
            mean_db,
            weight * settled if resumed else weight,
            paused=self._pause > 0,
        )
        if before:
            gain = max(1 / observer.seconds, 1 / weighting.clarity_seconds)
            clarity += (1 - gain) * (before.context.clarity - clarity)
        probability = memories.probability
        context = Context(
            "music",
            probability.astype(np.float32) @ memories.mean,
            1 / float(probability @ (1 / np.maximum(memories.seconds, 1))),
            float(probability @ memories.swell_db),
            clarity,
            observation,
            weight * settled,
        )
        return _Song(observer, memories, context)


def between(before: Context, after: Context, share: float) -> Context:
    names = ("mean", "seconds", "swell_db", "clarity")
    ends = {name: (getattr(before, name), getattr(after, name)) for name in names}
    return after._replace(**{name: a + share * (b - a) for name, (a, b) in ends.items()})
