"""Choosing the songs that follow a path on the plane, and their order."""

from dataclasses import dataclass

import numpy as np

from livemer.arrays import Array
from livemer.library.index.limits import MOST_SONGS

JOLT_WEIGHT = 1.0
"""A jolt between two songs costs as much as straying equally far from the path."""

_SPARE_CANDIDATES = 200
_LENGTH_WEIGHT = 1e-6  # A minute too many costs as much as straying by 0.06.
_SAME_ARTIST_COST = 10.0  # More than any distance.
_ROUNDS = 8


@dataclass(frozen=True)
class Stops:
    """The n songs that a route can visit. Places are (n, 2), arousal first."""

    places: Array
    openings: Array
    closings: Array
    seconds: Array
    artists: Array
    """Two stops with one number are kept apart."""
    opens: bool = False
    """Whether a route must begin with the first stop."""


def along(path: Array, count: int) -> Array:
    """`count` points, evenly spaced from the start of a polyline to its end."""
    travelled = np.append(0.0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1)))
    marks = np.linspace(0.0, travelled[-1], count)
    return np.column_stack([np.interp(marks, travelled, axis) for axis in path.T])


def nearest(places: Array, point: Array, count: int) -> Array:
    """The indices of the `count` places nearest to `point`, nearest first."""
    distances = _squared(places, point)
    reach = np.partition(distances, count - 1)[count - 1] if count < len(places) else np.inf
    within = np.flatnonzero(distances <= reach)
    return within[np.argsort(distances[within], kind="stable")[:count]]


def route_of_songs(stops: Stops, path: Array, count: int) -> Array:
    """The indices of `count` different stops along `path`, or of all if there are fewer."""
    return _Route(stops, along(path, min(count, len(stops.places)))).improved()


def route_of_seconds(stops: Stops, path: Array, seconds: float) -> Array:
    """The indices of different stops along `path` that last about `seconds` together."""
    nearby = np.concatenate([nearest(stops.places, point, 20) for point in along(path, 10)])
    typical = float(np.median(stops.seconds[nearby]))
    routes: dict[int, _Route] = {}
    for _ in range(4):
        count = min(max(round(seconds / typical), 2), len(stops.places), MOST_SONGS)
        if count in routes:
            break
        routes[count] = _Route(stops, along(path, count), seconds)
        typical = float(stops.seconds[routes[count].chosen].mean())
    return min(routes.values(), key=_Route.length_cost).improved()


def _squared(a: Array, b: Array) -> Array:
    return (a[..., 0] - b[..., 0]) ** 2 + (a[..., 1] - b[..., 1]) ** 2


class _Route:
    """One stop for each target: picked greedily, then bettered by replacements and swaps."""

    def __init__(self, stops: Stops, targets: Array, seconds: float | None = None) -> None:
        self.stops, self.targets, self.seconds = stops, targets, seconds
        reach = len(targets) + _SPARE_CANDIDATES
        self.candidates = [nearest(stops.places, target, reach) for target in targets]
        if stops.opens:
            self.candidates[0] = np.zeros(1, int)
        self.used = np.zeros(len(stops.places), dtype=bool)
        self.chosen = np.empty(len(targets), dtype=int)
        # The ends choose first, so that a small collection still starts and finishes in place.
        for slot in sorted(range(len(targets)), key=lambda i: min(i, len(targets) - 1 - i)):
            self.chosen[slot] = self._free(slot)[0]
            self.used[self.chosen[slot]] = True

    def improved(self) -> Array:
        for _ in range(_ROUNDS):
            before = self.chosen.copy()
            for slot in range(self.stops.opens, len(self.chosen)):
                self._replace(slot)
                self._swap(slot)
            if np.array_equal(before, self.chosen):
                break
        return self.chosen

    def length_cost(self, change: Array | float = 0.0) -> Array | float:
        if self.seconds is None:
            return 0.0
        excess = self.stops.seconds[self.chosen].sum() + change - self.seconds
        return _LENGTH_WEIGHT * excess**2

    def _free(self, slot: int) -> Array:
        return self.candidates[slot][~self.used[self.candidates[slot]]]

    def _slot_cost(self, slot: Array | int, stop: Array | int) -> Array:
        """The cost of `stop` in `slot`, between the neighbours that the slot has now."""
        stops, last = self.stops, len(self.chosen) - 1
        previous, following = self.chosen[slot - 1], self.chosen[np.minimum(slot + 1, last)]
        joins = self._join(previous, stop) * (slot > 0) + self._join(stop, following) * (
            slot < last
        )
        return _squared(stops.places[stop], self.targets[slot]) + joins

    def _join(self, before: Array | int, after: Array | int) -> Array:
        stops = self.stops
        jolt = _squared(stops.closings[before], stops.openings[after])
        return JOLT_WEIGHT * jolt + _SAME_ARTIST_COST * (
            stops.artists[before] == stops.artists[after]
        )

    def _cost(self, chosen: Array) -> float:
        strays = _squared(self.stops.places[chosen], self.targets)
        return float(strays.sum() + self._join(chosen[:-1], chosen[1:]).sum())

    def _replace(self, slot: int) -> None:
        self.used[self.chosen[slot]] = False
        options = np.append(self.chosen[slot], self._free(slot))
        change = self.stops.seconds[options] - self.stops.seconds[self.chosen[slot]]
        costs = self._slot_cost(slot, options) + self.length_cost(change)
        self.chosen[slot] = options[np.argmin(costs)]
        self.used[self.chosen[slot]] = True

    def _swap(self, slot: int) -> None:
        slots = np.arange(len(self.chosen))
        now = self._slot_cost(slots, self.chosen)
        after = self._slot_cost(slot, self.chosen) + self._slot_cost(slots, self.chosen[slot])
        # That sum is wrong for neighbours, which share a join, so the next slot is always tried.
        change = np.where(abs(slots - slot) > 1, after - now - now[slot], np.inf)
        change[: self.stops.opens] = np.inf
        best = int(np.argmin(change)) if np.isfinite(change).any() else slot
        for other in (best, min(slot + 1, len(slots) - 1)):
            swapped = self.chosen.copy()
            swapped[[slot, other]] = swapped[[other, slot]]
            if self._cost(swapped) < self._cost(self.chosen):
                self.chosen = swapped
