"""An estimate and a cue, and the words for places on the arousal-valence plane."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

State = Literal["music", "silence", "other"]
CueName = Literal["start", "stop", "change", "mood", "breakdown", "drop"]
CUES: tuple[CueName, ...] = get_args(CueName)

AXES = ("arousal", "valence")
"""The order of the last dimension of every array that holds both."""

RATES = (1, 2, 5, 10)
"""The estimates a second that a tracker can give."""

MOODS = ("happy", "excited", "intense", "tense", "gloomy", "sad", "sleepy", "calm")
"""Sectors of 45 degrees, the first centred on positive valence, turning to high arousal."""

MOOD_WORDS = (*MOODS, "neutral")

NEUTRAL_RADIUS = 0.1
DECIMALS = 4


def mood_at(arousal: float, valence: float) -> str:
    if math.hypot(arousal, valence) < NEUTRAL_RADIUS:
        return "neutral"
    return MOODS[round(math.atan2(arousal, valence) / math.tau * len(MOODS))]


def mood_centre(mood: str, radius: float) -> tuple[float, float]:
    """Arousal and valence in the middle of a mood's sector, `radius` from the origin."""
    if mood == "neutral":
        return 0.0, 0.0
    angle = MOODS.index(mood) * math.tau / len(MOODS)
    return radius * math.sin(angle), radius * math.cos(angle)


@dataclass(frozen=True, slots=True)
class Estimate:
    """How the music felt at `time` seconds. Unless `state` is "music", the rest is None."""

    time: float
    state: State
    arousal: float | None = None
    valence: float | None = None
    arousal_std: float | None = None
    valence_std: float | None = None
    arousal_rank: float | None = None
    valence_rank: float | None = None
    mood: str | None = None
    clarity: float | None = None
    """From 0 to 1: how well the music can be heard."""

    def as_row(self) -> dict[str, Any]:
        """The fields as every output writes them."""
        return {name: _rounded(getattr(self, name)) for name in self.__match_args__}


@dataclass(frozen=True, slots=True)
class LiveEstimate(Estimate):
    """With what a show needs to keep its faders moving. Each runs from 0 to 1."""

    energy: float | None = None
    """A fast level of the music's drive."""
    arousal_show_rank: float | None = None
    valence_show_rank: float | None = None
    """Among the last minutes of this show."""


@dataclass(frozen=True, slots=True)
class ExplainedEstimate(Estimate):
    parts: dict[str, float] = field(default_factory=dict, kw_only=True)
    """Such as "arousal_baseline" and "arousal_rhythm". Those of an axis add up to its value."""

    def as_row(self) -> dict[str, Any]:
        return Estimate.as_row(self) | {name: _rounded(x) for name, x in self.parts.items()}


@dataclass(frozen=True, slots=True)
class Cue:
    """Something to trigger on, known at `time` seconds. `mood` is None for a stop."""

    time: float
    cue: CueName
    mood: str | None

    def as_row(self) -> dict[str, Any]:
        return {name: _rounded(getattr(self, name)) for name in self.__match_args__}


def _rounded(value: Any) -> Any:
    return round(value, DECIMALS) + 0.0 if isinstance(value, float) else value  # Never -0.0.


FIELDS: tuple[str, ...] = Estimate.__match_args__
LIVE_FIELDS: tuple[str, ...] = LiveEstimate.__match_args__
CUE_FIELDS: tuple[str, ...] = Cue.__match_args__
SONG_FIELDS = FIELDS[1:]
"""A whole song's estimate is written without `time`, which holds its length."""
