"""One estimate, and the words for places on the arousal-valence plane."""

import math
from dataclasses import dataclass, fields
from typing import Any, Literal

State = Literal["music", "silence", "other"]

AXES = ("arousal", "valence")
"""The order of the last dimension of every array that holds both."""

RATES = (1, 2, 5, 10)
"""The estimates a second that a tracker can give."""

MOODS = ("happy", "excited", "intense", "tense", "gloomy", "sad", "sleepy", "calm")
"""Sectors of 45 degrees, the first centred on positive valence, turning to high arousal."""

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
        values = ((name, getattr(self, name)) for name in FIELDS)
        return {k: round(v, DECIMALS) if isinstance(v, float) else v for k, v in values}


FIELDS = tuple(field.name for field in fields(Estimate))
SONG_FIELDS = FIELDS[1:]
"""A whole song's estimate is written without `time`, which holds its length."""
