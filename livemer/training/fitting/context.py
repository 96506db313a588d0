"""Fitting the context's filters: a scale for each column, and the directions that show a change."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh

from livemer.arrays import Array
from livemer.features import MEAN_DB
from livemer.features.front_end import Columns
from livemer.features.layer import Linear
from livemer.features.scaler import Scaler
from livemer.model.context import ContextModel, Weighting
from livemer.model.detector import Detector
from livemer.model.gate import Gate
from livemer.model.memory import Memory
from livemer.model.observer import Observer
from livemer.training.fitting.families import Families

DETECTOR = Detector(
    parts=("network.music", "network.clarity"),
    scaler=Scaler(np.zeros(2, np.float32), np.ones(2, np.float32), limit=100.0),
    layers=(Linear(np.eye(2, dtype=np.float32), np.zeros(2, np.float32)),),
    least_clarity=0.0,
)
GATE = Gate(
    bias=-2.7,
    largest_step=6.0,
    largest_evidence=10.0,
    hysteresis=2.0,
    nothing_db=-120.0,
    quiet_db=-65.0,
)
WEIGHTING = Weighting(
    full_clarity=0.8,
    exponent=1.5,
    least_weight=0.02,
    settling_seconds=6.0,
    longest_pause=3,
    clarity_seconds=3.0,
)

_DIRECTIONS = 16
_SHRINKAGE = 1.0


def fit_context(
    examples: Sequence[Array], window: Columns, families: Families, *, gated: bool
) -> ContextModel:
    """`examples` are the windows of music, one array for each version of each clip."""
    columns, level = window.indices(families.heard), window.index(MEAN_DB)
    sounding = (windows[windows[:, level] > GATE.nothing_db] for windows in examples)
    heard = [windows[:, columns] for windows in sounding if len(windows)]
    scaler = Scaler.fitted_to(np.concatenate([rows[::4] for rows in heard]))
    # The network's columns are standard already. Left so, they let all the models that are built
    # on one network share a library's summaries.
    learned = window.only(families.heard).indices(x for x in families.heard if "network." in x)
    scaler.mean[learned], scaler.scale[learned] = 0, 1
    observer = Observer(
        parts=families.heard,
        scaler=scaler,
        deviating=families.deviating,
        recent_step=0.3,
        least_deviation=0.05,
        peak_release_db=0.2,
        most_headroom_db=35.0,
    )
    memory = Memory(
        *_fisher_directions(heard, observer.scaler),
        hazard=0.0005,
        hazard_after_pause=0.03,
        temperature=3.5,
        degrees_of_freedom=12.0,
        count=12,
        longest_seconds=24.0,
        swell_seconds=5.0,
        most_swell_db=10.0,
    )
    return ContextModel(DETECTOR, GATE if gated else GATE.opened(), observer, WEIGHTING, memory)


def _fisher_directions(songs: Sequence[Array], scaler: Scaler) -> tuple[Array, Array]:
    """Those in which songs differ most, against how much each moves; and their variance there."""
    width = len(scaler.mean)
    means, within, count = [], np.zeros((width, width)), 0
    for start in range(0, len(songs), 100):
        batch = [scaler(rows) for rows in songs[start : start + 100]]
        means += [rows.mean(axis=0) for rows in batch]
        moves = np.concatenate([rows[::2] - rows.mean(axis=0) for rows in batch])
        within, count = within + moves.T @ moves, count + len(moves)
    between, within = np.cov(means, rowvar=False), within / count + 1e-3 * np.eye(width)
    # Shrinkage keeps to directions in which there is much to hear, and not merely little noise.
    span = eigh(between, within + _SHRINKAGE * np.eye(width))[1][:, -_DIRECTIONS:]
    variances, rotation = eigh(span.T @ between @ span, span.T @ within @ span)
    return (span @ rotation).astype(np.float32), np.maximum(variances, 1e-3)
