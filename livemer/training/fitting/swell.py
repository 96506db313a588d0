"""Fitting how ratings follow a swell in loudness."""

import numpy as np
from scipy.signal import detrend

from livemer.arrays import Array
from livemer.training.fitting.rows import Rows

_PRIOR = 200.0  # Squared decibels of no effect, so that a few ratings cannot give a wild slope.


def fit_swell(rows: Rows, targets: Array) -> Array:
    """(2,) for each decibel. Each clip's trend is left out: sliders drift, whatever the music."""
    used = rows.timed & rows.original
    series = np.column_stack([rows.swell_db[used], targets[used]])
    clips = np.split(series, np.flatnonzero(np.diff(rows.clip[used])) + 1)
    moves = np.concatenate([detrend(clip, axis=0) if len(clip) > 2 else 0 * clip for clip in clips])
    swell, ratings = moves[:, 0], moves[:, 1:]
    return swell @ ratings / (swell @ swell + _PRIOR)
