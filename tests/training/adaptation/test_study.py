import json
import subprocess
import sys

import numpy as np
import pytest

from livemer import rank
from livemer.model import load_model
from livemer.training.adaptation.correction import Rated, fit_correction
from tests.support import WITHOUT_TRAIN_EXTRA, run_livemer
from tests.training.corpora.files import write_table


def rated(count, rating, noise=0.1):
    """Of the shipped model's own songs, whose `rating` is a function of inputs and values."""
    model, rng = load_model(), np.random.default_rng(0)
    inputs = model.song_heads[0].gp.inducing[:count].astype(float)
    values = np.column_stack([head.gp.predict(inputs)[0] for head in model.song_heads])
    ratings = rating(inputs, values) + rng.normal(0, noise, values.shape)
    return Rated(np.arange(count), inputs, values, np.full_like(values, 0.2), ratings)


def error(data, train):
    personal = fit_correction(load_model(), data[np.arange(train)])
    return np.sqrt(np.mean((personal.adjust(data.inputs, data.values) - data.ratings)[train:] ** 2))


def test_few_ratings_mend_scale_and_offset_and_agreeing_ones_do_no_harm():
    assert error(rated(300, lambda _, values: 0.5 * values + 0.3), 20) < 0.12
    assert error(rated(300, lambda _, values: values), 20) < 0.12


def test_more_ratings_teach_another_function():
    data = rated(400, lambda inputs, values: 0.5 * values + 0.15 * inputs[:, [0, 1]])
    assert error(data, 160) < 0.85 * error(data, 8)


def test_a_part_of_one_input_is_not_drowned_by_the_wide_ones():
    model = load_model()
    columns = model.context.observer.columns(model.window_columns)
    headroom = list(columns.indices(model.inputs.parts)).index(columns.index("headroom"))
    data = rated(400, lambda inputs, values: 0.5 * values + 0.15 * inputs[:, [headroom]])
    assert error(data, 80) < 0.125


def test_listeners_who_tie_valence_to_arousal_are_followed_from_twenty_clips():
    assert error(rated(300, lambda _, values: values @ [[1, 0.5], [0, 0.5]]), 20) < 0.12


def test_listeners_who_follow_the_ranker_are_followed_through_the_inputs_weights():
    def rating(inputs, values):
        scores = inputs @ load_model().rankers
        return 0.25 * scores / scores.std(axis=0)

    assert error(rated(300, rating, noise=0.03), 40) < 0.045


@pytest.fixture(scope="module")
def stimuli(data):
    return sorted((data / "deam-excerpts").rglob("*.opus"))[::31][:30]


def test_the_command_runs_without_pytorch_and_recalibrates(stimuli, tmp_path):
    """Simulated listeners, who use the upper half of a scale of 1 to 9 and hardly disagree."""
    heard = [rank(path, assume_music=True) for path in stimuli]
    rows = [
        [path, 7 + 2 * x.arousal, 7 + 2 * x.valence] for path, x in zip(stimuli, heard, strict=True)
    ]
    table = write_table(tmp_path / "r.csv", "file,arousal (1-9),valence (1-9)", *rows[1:])
    arguments = ["adapt", table, "-o", tmp_path / "study.npz", "--format", "jsonl"]
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_TRAIN_EXTRA, *arguments])
    for figures in map(json.loads, printed.splitlines()):
        assert (
            figures["r2_before"] < 0 < 0.9 < figures["r2_after"] and figures["coverage_after"] > 0.8
        )
    after = rank(stimuli[0], model=tmp_path / "study.npz", assume_music=True)
    assert after.arousal == pytest.approx(0.5 + heard[0].arousal / 2, abs=0.05)
    assert after.arousal_std < 0.6 * heard[0].arousal_std
    again = run_livemer("evaluate", table, "--model", tmp_path / "study.npz")
    assert "was trained on all" in again.stderr


def test_timed_ratings_and_too_few_clips(stimuli, tmp_path):
    rows = [[path, time, n / 30 - 0.5, 0.3] for n, path in enumerate(stimuli) for time in (2, 5, 9)]
    table = write_table(tmp_path / "r.csv", "file,time,arousal,valence", *rows[:30])
    run_livemer("adapt", table, "-o", tmp_path / "timed.npz", check=True)
    assert rank(stimuli[20], model=tmp_path / "timed.npz").valence == pytest.approx(0.3, abs=0.12)
    write_table(table, "file,time,arousal,valence", *rows[:9])
    assert "needs music by 5" in run_livemer("adapt", table, "-o", tmp_path / "few.npz").stderr
    assert not (tmp_path / "few.npz").exists()
