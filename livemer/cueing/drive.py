"""The music's drive, tick by tick: its level, its falling away, and its sudden return."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livemer.arrays import Array
from livemer.audio import TICKS_PER_SECOND
from livemer.estimate import CueName
from livemer.features.descriptor import TINY, Descriptor

_EDGES_HZ = (40, 130, 400, 2500, 9000)
BANDS = len(_EDGES_HZ) - 1

_BEAT_TICKS = 10  # A band's level is its highest over this long, which holds a beat.
_USUAL_SECONDS = 24
_LEAST_USUAL_SECONDS = 8
_USUAL_QUANTILE = 0.3
_AUDIBLE_DB = np.array([18.0, 16.0, 16.0, 36.0])  # How far under the strongest a band still counts.
_FALL_DB = np.array([15.0, 14.0, 14.0, 14.0])
_FALLEN_TICKS = 15
_STOP_DB, _STOP_TICKS = 32.0, 7
_AWAY_DB = 8.0
_BACK_DB, _OFFBEAT_DB = 12.0, 6.0  # After a silence, less is a return.
_BEFORE_TICKS = 15
_JUMP_DB = 9.0
_RISE_TICKS = 3
_LONGEST_BREAKDOWN_TICKS = 60 * TICKS_PER_SECOND
_LONGEST_STOP_TICKS = 45

_ENERGY_SHARES = np.array([0.4, 0.2, 0.2, 0.2])
_ENERGY_RANGE_DB = 24.0
_ENERGY_RELEASE_DB, _PEAK_RELEASE_DB = 1.5, 0.01  # For each tick.


@dataclass(frozen=True)
class BandLevels(Descriptor):
    """The decibels of each of a second's ticks, in `BANDS` bands."""

    name = "bands"
    size: int = 1024
    hop: int = 441
    span: int = 50

    @cached_property
    def _bank(self) -> Array:
        return self.band_bank(_EDGES_HZ)

    def describe_frames(self, frames: Array) -> Array:
        return frames @ self._bank

    def describe_windows(self, rows: Array) -> dict[str, Array]:
        ticks = rows.reshape(len(rows), TICKS_PER_SECOND, -1, BANDS).mean(axis=2)
        return {"decibels": 10 * np.log10(ticks + TINY).reshape(len(rows), -1)}


class Energy:
    """From 0 to 1: how near each band is to its loudest of the last minutes, the bass above all."""

    def __init__(self) -> None:
        self._level = self._peak = np.full(BANDS, -np.inf)

    def step(self, decibels: Array) -> float:
        self._level = np.maximum(decibels, self._level - _ENERGY_RELEASE_DB)
        peak = np.maximum(decibels, self._peak - _PEAK_RELEASE_DB)
        # An empty band is not full for being at its own loudest, and one bang is soon forgotten.
        self._peak = np.clip(peak, peak.max() - _AUDIBLE_DB, self._level.max() + 60)
        return float(
            np.maximum(1 + (self._level - self._peak) / _ENERGY_RANGE_DB, 0) @ _ENERGY_SHARES
        )


class DropDetector:
    """Compares each band with its usual level, which a breakdown does not change."""

    def __init__(self) -> None:
        self._recent = np.full((_RISE_TICKS + _BEAT_TICKS + _FALLEN_TICKS, BANDS), -np.inf)
        self._seconds: deque[Array] = deque(maxlen=_USUAL_SECONDS)
        self._usual: Array | None = None
        self._fallen: Array | None = None
        """Which bands, during a breakdown."""
        self._ticks = self._broken_for = self._stopped_for = 0

    def step(self, decibels: Array, *, is_music: bool) -> CueName | None:
        self._recent[:-1], self._recent[-1] = self._recent[1:], decibels
        self._ticks += 1
        if self._usual is not None and self._fallen is not None:
            return self._in_breakdown(self._usual, self._fallen)
        if is_music and self._ticks % TICKS_PER_SECOND == 0:
            self._seconds.append(self._recent[-_BEAT_TICKS:].max(axis=0))
            if len(self._seconds) >= _LEAST_USUAL_SECONDS:
                ordered = np.sort(self._seconds, axis=0)
                self._usual = ordered[round(_USUAL_QUANTILE * len(ordered))]
        if self._usual is None:
            return None
        audible = self._usual > self._usual.max() - _AUDIBLE_DB
        level = self._recent[-_BEAT_TICKS - _FALLEN_TICKS :].max(axis=0)
        fallen = audible & (level < self._usual - _FALL_DB)
        if self._has_stopped(self._usual):
            fallen = audible
        if not fallen.any():
            return None
        self._fallen, self._broken_for, self._stopped_for = fallen, 0, 0
        return "breakdown"

    def _in_breakdown(self, usual: Array, fallen: Array) -> CueName | None:
        self._broken_for += 1
        self._stopped_for = self._stopped_for + 1 if self._has_stopped(usual) else 0
        if (
            self._broken_for > _LONGEST_BREAKDOWN_TICKS
            or self._stopped_for + _STOP_TICKS > _LONGEST_STOP_TICKS
        ):  # This is other music, or the end of it.
            self._seconds.clear()
            self._usual = self._fallen = None
            return None
        earlier, now = self._recent[:-_RISE_TICKS], self._recent[-_RISE_TICKS:].max(axis=0)
        was_silent = earlier[1 - _STOP_TICKS :].max() < usual.max() - _STOP_DB
        before = earlier[1 - _STOP_TICKS if was_silent else -_BEFORE_TICKS :].max(axis=0)
        was_away = (usual > usual.max() - _AUDIBLE_DB) & (before < usual - _AWAY_DB)
        jumped = (now > before + _JUMP_DB) & (now > usual - _BACK_DB - was_silent * _OFFBEAT_DB)
        if (was_away & jumped).any():
            self._fallen = None
            self._recent[:] = np.maximum(self._recent, usual)  # The breakdown is not found again.
            return "drop"
        if self._broken_for > _BEFORE_TICKS and (before > usual - _AWAY_DB)[fallen].all():
            self._fallen = None
        return None

    def _has_stopped(self, usual: Array) -> bool:
        return bool(self._recent[-_STOP_TICKS:].max() < usual.max() - _STOP_DB)
