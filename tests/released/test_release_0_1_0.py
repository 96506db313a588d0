"""What release 0.1.0 stored and gave. Never remake the files in this folder."""

import json
from pathlib import Path

import numpy as np

from livemer import Tracker
from tests.sounds import RATE, evening, numbers

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "outputs-0.1.0.json").read_text())


def test_an_adapted_model_follows_an_evening_as_it_did():
    trace = Tracker(RATE, model=HERE / "adapted-1.npz").push(evening())
    assert [estimate.state for estimate in trace] == [row[0] for row in RECORDED["trace"]]
    recorded = np.array([row[1:5] for row in RECORDED["trace"]], float)
    np.testing.assert_allclose(numbers(trace), recorded, atol=0.003)
