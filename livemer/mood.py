"""A mood word that holds until the values give evidence for another."""

import math
from dataclasses import replace

from livemer.estimate import MOODS, NEUTRAL_RADIUS, Estimate

LEAST_SECONDS = 2

_SLACK = 0.015  # Values this near to the mood's region are no evidence against it.
_ENOUGH = 0.14  # The sum of each second's distance beyond the slack.
_LONGEST_PAUSE = 3


class MoodHold:
    """A cumulative-sum test. Only whole seconds count, so the word is the same at any rate."""

    def __init__(self) -> None:
        self._mood: str | None = None
        self._evidence = 0.0
        self._age = self._pause = 0

    def __call__(self, estimate: Estimate, *, whole_second: bool = True) -> Estimate:
        if whole_second:
            self._step(estimate)
        if estimate.mood in (None, self._mood) or not self._mood:
            return estimate
        return replace(estimate, mood=self._mood)

    def _step(self, estimate: Estimate) -> None:
        if estimate.arousal is None or estimate.valence is None:
            self._pause, self._age = self._pause + 1, -1
            if self._pause > _LONGEST_PAUSE:
                self._mood = None
            return
        self._pause, self._age = 0, self._age + 1
        if self._mood and self._mood != estimate.mood:
            distance = distance_from(self._mood, estimate.arousal, estimate.valence)
            self._evidence = max(0.0, self._evidence + distance - _SLACK)
        else:
            self._evidence = 0.0
        if not self._mood or (self._evidence >= _ENOUGH and self._age >= LEAST_SECONDS):
            self._mood, self._evidence, self._age = estimate.mood, 0.0, 0


def distance_from(mood: str, arousal: float, valence: float) -> float:
    """To the nearest place on the plane that has this word."""
    radius = math.hypot(arousal, valence)
    if mood == "neutral":
        return max(0.0, radius - NEUTRAL_RADIUS)
    sector = math.tau / len(MOODS)
    turn = math.remainder(math.atan2(arousal, valence) - MOODS.index(mood) * sector, math.tau)
    outside = max(0.0, abs(turn) - sector / 2)
    short = max(0.0, NEUTRAL_RADIUS - radius * math.cos(outside))
    return math.hypot(radius * math.sin(outside), short)
