"""Fitting the inputs' scales, and their compensation for rooms and noise."""

from dataclasses import replace

import numpy as np

from livemer.arrays import Array
from livemer.features.front_end import Columns
from livemer.features.layer import Linear
from livemer.features.scaler import Scaler
from livemer.model.inputs import Compensation, Inputs
from livemer.model.observer import CLARITY
from livemer.training.fitting.rows import Rows

_CLEAN_CLARITY, _DEGRADED_CLARITY = 0.95, 0.4
_PENALTY = 0.1


def fit_inputs(parts: tuple[str, ...], observation: Columns, songs: Rows, seconds: Rows) -> Inputs:
    """Compensation needs no ratings: it learns from each moment heard both clean and mixed."""
    columns, clarity = observation.indices(parts), observation.index(CLARITY)
    whole = Scaler.fitted_to(songs.mean[songs.original])
    scaler = Scaler(whole.mean[columns], whole.scale[columns], whole.limit)
    inputs = Inputs(parts, scaler, _CLEAN_CLARITY, _DEGRADED_CLARITY, None)
    mixed, clean, weights = map(np.concatenate, zip(_pairs(songs), _pairs(seconds), strict=True))
    if not len(mixed):
        return inputs

    whole.mean[clarity], whole.scale[clarity] = 0.5, 0.1  # Clean songs do not show its range.
    # Ridge regression of what is missing, so that little evidence leaves the inputs as they are.
    x = np.column_stack([whole(mixed), np.full(len(mixed), 10, np.float32)])
    missing = scaler(clean[:, columns]) - x[:, columns]
    x *= inputs.degradation(mixed[:, clarity])[:, None]
    weighted = x.T * (weights / weights.sum()).astype(np.float32)
    solution = np.linalg.solve(weighted @ x + _PENALTY * np.eye(x.shape[1]), weighted @ missing)
    solution[columns, np.arange(len(columns))] += 1
    layer = Linear(solution[:-1].astype(np.float16), 10 * solution[-1].astype(np.float32))
    return replace(inputs, compensation=Compensation(whole, layer))


def _pairs(rows: Rows) -> tuple[Array, Array, Array]:
    """Means in a mixture, the original's at the same moment, and the pair's weight."""
    moments = list(zip(rows.clip.tolist(), rows.time.tolist(), strict=True))
    original = {moments[row]: row for row in np.flatnonzero(rows.original)}
    mixed = [row for row in np.flatnonzero(rows.mixed) if moments[row] in original]
    clean = [original[moments[row]] for row in mixed]
    counts = np.bincount(rows.example[mixed], minlength=1)[rows.example[mixed]]
    return rows.mean[mixed], rows.mean[clean], rows.maturity[clean] / counts
