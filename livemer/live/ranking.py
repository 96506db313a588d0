"""Each axis ranked against the last minutes of the show, so that one genre uses a whole fader."""

from collections import deque
from dataclasses import replace

import numpy as np

from livemer.estimate import LiveEstimate

SHOW_SECONDS = 600

_SOFTNESS = 0.02  # Values this close share a rank, so that a steady song does not swing a fader.


class ShowRanker:
    def __init__(self, rate: int) -> None:
        self._rate, self._count = rate, 0
        self._seconds: deque[tuple[float, float]] = deque(maxlen=SHOW_SECONDS)
        self._values = np.empty((0, 2))

    def __call__(self, estimate: LiveEstimate) -> LiveEstimate:
        if estimate.arousal is None or estimate.valence is None:
            return estimate
        now = estimate.arousal, estimate.valence
        if self._count % self._rate == 0:
            self._seconds.append(now)
            self._values = np.array(self._seconds)
        self._count += 1
        above = np.tanh((now - self._values) / _SOFTNESS).mean(axis=0)
        arousal, valence = (0.5 + above / 2).tolist()
        return replace(estimate, arousal_show_rank=arousal, valence_show_rank=valence)
