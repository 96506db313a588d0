"""What one second adds to the memory: its window, and what the seconds just before say of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.features.front_end import Columns
from livemer.features.scaler import Scaler

HEADROOM, CLARITY = "headroom", "clarity"


def deviation_of(part: str) -> str:
    return f"{part}.deviation"


def observation_columns(window: Columns, parts: Iterable[str], deviating: Iterable[str]) -> Columns:
    heard = window.only(parts)
    deviations = {deviation_of(part): n for part, n in heard.only(deviating).widths.items()}
    return Columns(heard.widths | deviations | {HEADROOM: 1, CLARITY: 1})


class ObserverState(NamedTuple):
    seconds: float
    recent: Array
    """A short average of the parts that count by their deviation."""
    peak_db: float


@dataclass(frozen=True)
class Observer:
    parts: tuple[str, ...]
    """Of a window: those that the model hears."""
    scaler: Scaler
    deviating: tuple[str, ...]
    """Those of `parts` that also count by how far they lie from their recent average."""
    recent_step: float
    """A longer average would make a long song seem to vary more."""
    least_deviation: float
    peak_release_db: float
    """For each second."""
    most_headroom_db: float

    def columns(self, window: Columns) -> Columns:
        """Of an observation."""
        return observation_columns(window, self.parts, self.deviating)

    def step(
        self, before: ObserverState | None, deviating: Array, mean_db: float, peak_db: float
    ) -> tuple[ObserverState, Array, float]:
        """The state after one more second, its deviations, and its headroom in decibels.

        Headroom below the running peak recovers part of what loudness says of arousal, without
        hearing the volume knob.
        """
        seconds, recent, held_db = before or (0.0, deviating, peak_db)
        held_db = max(peak_db, held_db - self.peak_release_db)
        held_db = min(held_db, mean_db + self.most_headroom_db)
        difference = deviating - recent
        recent = recent + max(2 / (seconds + 2), self.recent_step) * difference
        deviations = np.sqrt(np.abs(difference) + self.least_deviation)
        return ObserverState(seconds + 1, recent, held_db), deviations, held_db - mean_db
