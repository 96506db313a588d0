import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from livemer.model import load_model
from livemer.song import file_windows
from livemer.training.corpora import Clip
from livemer.training.evaluation.predictions import Outcome, Prediction, predict
from livemer.training.evaluation.scores import report_of
from tests.training.corpora.files import write_clip

CLIP = Clip(id="1", corpus="$x^$ \x1b[31m", path=Path())


def prediction(kind, reference, estimate, std=0.1):
    reference, estimate = np.atleast_2d(reference, estimate)
    times, zeros = np.arange(len(reference)) + 1.0, np.zeros(reference.shape)
    outcome = Outcome(
        times, times > 0, times * 0 + 1, reference, zeros, estimate, zeros + std, estimate
    )
    return Prediction(CLIP, {kind: outcome})


def figures(predictions):
    (table,) = report_of("", predictions, 0).tables
    return {row["measure"]: row for row in table.rows if row["predictor"] == "livemer"}


def test_known_errors_give_known_figures():
    ratings = np.linspace(-0.5, 0.5, 40)
    rows = figures([prediction("song", (x, x), (x + 0.1, -x)) for x in ratings])
    assert rows["RMSE"]["arousal"].value == pytest.approx(0.1)
    assert rows["R2"]["arousal"].value == pytest.approx(1 - 0.01 / ratings.var())
    assert rows["tau"]["valence"].value == pytest.approx(-1)
    assert [rows[f"{x}% coverage"]["arousal"].value for x in (50, 90)] == [0, 1]


def test_the_bootstrap_draws_songs_and_not_seconds():
    errors = np.random.default_rng(0).normal(0, 0.1, 100)
    wave = np.sin(np.arange(20.0))[:, None].repeat(2, axis=1)
    rows = figures([prediction("second", wave, wave + error) for error in errors])
    inside = rows["50% coverage"]["arousal"]
    assert inside.high - inside.low == pytest.approx(2 * 1.96 * 0.5 / np.sqrt(100), rel=0.2)
    assert rows["song r"]["arousal"].value == pytest.approx(1)
    assert rows["song RMSE"]["arousal"].value == pytest.approx(np.abs(errors).mean())


def test_quadrants():
    signs = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])
    rows = figures([prediction("quadrant", x, x * [0.5, 0.1] + [0, 0.2]) for x in signs])
    assert [rows["AUC"][axis].value for axis in ("arousal", "valence")] == [1, 1]
    assert [rows["accuracy"][x].value for x in ("arousal", "valence", "both")] == [1, 0.5, 0.5]


def test_undefined_figures_and_odd_names_are_safe_in_every_output(tmp_path):
    report = report_of("", [prediction(x, (0, 0), (0.1, 0.1)) for x in ("song", "second")], 0)
    assert json.loads(report.as_json())["tables"][0]["rows"][0]["arousal"]["value"] is None
    assert "nan" not in report.as_text() and "\x1b" not in report.as_text()
    for name, draw in report.figures.items():
        draw().savefig(tmp_path / name, dpi=20)
    assert len(list(tmp_path.iterdir())) == 3


def test_what_is_not_heard_as_music_scores_as_the_training_mean(tmp_path):
    model, silence = load_model(), write_clip(tmp_path / "s.wav", np.zeros(32_000))
    clip = replace(CLIP, song=np.zeros(2), times=np.array([2.0, 3.0]), ratings=np.eye(2))
    trained_on = [replace(clip, song=np.array([0.2, -0.4]))]
    windows = np.vstack(list(file_windows(silence, model.front_ends)))
    (scored,) = predict(model, {clip: windows}, trained_on)
    assert scored.outcomes["song"].estimate.tolist() == [[0.2, -0.4]]
    assert scored.outcomes["second"].times.tolist() == [2, 3]
    assert scored.outcomes["second"].estimate.tolist() == [[0.5, 0.5]] * 2
    assert "scored as the mean: 2" in report_of("", [scored], 0).as_text()
