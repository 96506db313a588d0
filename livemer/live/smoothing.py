"""Trading response for calm."""

import math
from dataclasses import replace

from livemer.estimate import FIELDS, LiveEstimate

_VALUES = [name for name in FIELDS if name.startswith(("arousal", "valence"))]


class Smoother:
    """An exponential average that covers 63% of a step in `seconds`, at any rate of estimates."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._last: LiveEstimate | None = None

    def reset(self) -> None:
        self._last = None

    def __call__(self, estimate: LiveEstimate) -> LiveEstimate:
        if not self._seconds or estimate.state != "music":
            return estimate
        if last := self._last:
            kept = math.exp((last.time - estimate.time) / self._seconds)
            values = {
                name: kept * getattr(last, name) + (1 - kept) * getattr(estimate, name)
                for name in _VALUES
            }
            estimate = replace(estimate, **values)
        self._last = estimate
        return estimate
