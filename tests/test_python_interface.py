"""`livemer.rank`, `track` and `windows`, explanations, and the manual's example of a study."""

import inspect
import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import livemer
from livemer.estimate import AXES, FIELDS
from livemer.model import load_model, model_digest
from livemer.model.personal import Personal
from tests.sounds import RATE, assert_alike, tune, write_audio
from tests.support import ROOT, run_livemer


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write_audio(tmp_path_factory.mktemp("tune") / "tune.wav", tune())


@pytest.mark.parametrize("shape", [lambda x: x, lambda x: np.column_stack([x, x]), list])
def test_samples_give_what_their_file_gives(path, shape):
    samples, part = shape(tune()), {"start": 2.5, "duration": 6}
    assert_alike(livemer.track(samples, sample_rate=RATE), livemer.track(path), 1e-3)
    assert_alike(
        livemer.track(samples, sample_rate=RATE, **part), livemer.track(path, **part), 1e-3
    )
    assert_alike([livemer.rank(samples, sample_rate=RATE)], [livemer.rank(path)], 1e-3)


def test_rank_is_the_commands(path):
    row = json.loads(run_livemer("rank", path, "--format", "jsonl").stdout)
    assert livemer.rank(path).as_row() | {"file": str(path)} == pytest.approx(row | {"time": 12})


@pytest.mark.parametrize(
    ("audio", "options", "cause"),
    [
        (np.zeros(RATE), {}, "sample_rate"),
        (np.zeros((2, RATE)), {"sample_rate": RATE}, "transpose"),
        (np.zeros(100), {"sample_rate": RATE}, "less than the second"),
        (np.zeros(RATE), {"sample_rate": 0}, "sample rate must"),
        (np.zeros(RATE), {"sample_rate": RATE, "start": -1}, "not negative"),
        ("song.mp3", {"sample_rate": RATE}, "its own sample rate"),
    ],
)
def test_a_mistake_is_named(audio, options, cause):
    for function in (livemer.rank, livemer.windows, livemer.track, livemer.cues):
        with pytest.raises(livemer.LivemerError, match=cause):
            list(function(audio, **options))


def test_windows_have_names_and_known_answers():
    sine = 0.1 * np.sin(np.arange(3 * RATE) / 5)
    windows = livemer.windows(sine, sample_rate=RATE)
    assert windows["level.mean_db"] == pytest.approx([-23] * 3, abs=0.2)
    assert windows["level.crest"].shape == (3, 3) and len(windows) == 3
    frame = pd.DataFrame(windows.as_columns())
    assert frame.shape == (3, 1 + len(set(windows.names))) and list(frame.time) == [1, 2, 3]


def test_a_trace_goes_into_pandas_in_one_line(path):
    frame = pd.DataFrame(livemer.track(path))
    assert tuple(frame) == FIELDS and frame.arousal.dtype == float and len(frame) == 12


@pytest.mark.parametrize("offset", [None, 0.1, 3.0], ids=["shipped", "adapted", "clipped"])
def test_parts_add_up_to_the_value_that_is_given_without_them(path, offset):
    model = load_model()
    if offset:
        personal = Personal(0 * model.rankers + 0.001, np.eye(2) / 4, np.full(2, offset))
        model = replace(model, personal=personal)
    plain, explained = (
        [livemer.rank(path, model=model, explain=x), *livemer.track(path, model=model, explain=x)]
        for x in (False, True)
    )
    assert_alike(explained, plain, 1e-6)
    for estimate in filter(lambda each: each.mood, explained):
        for axis in AXES:
            parts = [part for name, part in estimate.parts.items() if name.startswith(axis)]
            assert sum(parts) == pytest.approx(getattr(estimate, axis), abs=1e-3)


def test_the_commands_explain_and_the_figure_draws_it(path, tmp_path):
    families = ["baseline", "timbre", "dynamics", "rhythm", "harmony", "musicnn"]
    for command in ("rank", "file"):
        headings = run_livemer(command, path, "--explain").stdout.splitlines()[0].split(",")
        assert headings[-13:] == ["clarity", *(f"{axis}_{x}" for axis in AXES for x in families)]
    run_livemer("file", path, "--explain", "-o", tmp_path / "why.png", check=True)
    assert len(imread(tmp_path / "why.png")) > 1200
    assert "cannot hold" in run_livemer("file", path, "--explain", "-o", tmp_path / "x.svl").stderr


def test_the_version_and_jams_name_the_model(path, tmp_path):
    run_livemer("file", path, "-o", tmp_path / "x.jams", check=True)
    for text in (run_livemer("--version").stdout, (tmp_path / "x.jams").read_text()):
        assert model_digest(load_model()) in text
    assert f"version: {livemer.__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_the_manuals_study(data, tmp_path):
    ratings = pd.read_csv(data / "deam-excerpts/ratings.csv").head(24)
    ratings.columns = [name.partition(" ")[0] for name in ratings]
    (tmp_path / "stimuli").mkdir()
    for number, name in enumerate(ratings.file):
        [source] = (data / "deam-excerpts").rglob(name.rpartition("/")[2])
        (tmp_path / "stimuli" / f"{number}.opus").symlink_to(source)
    ratings.assign(file=[f"{n}.opus" for n in range(24)]).to_csv(tmp_path / "stimuli/ratings.csv")
    [code] = re.findall("```python\n(.*?)```", (ROOT / "docs/studies.md").read_text(), re.S)
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert 0.3 < float(re.search(r"arousal: r = (\S+)", printed)[1]) < 1
    assert imread(tmp_path / "study.png").std() > 0.03


@pytest.mark.parametrize("name", ["cues", "rank", "track", "windows", "CueTracker", "Tracker"])
def test_a_notebook_can_show_each_signature(name):
    assert inspect.signature(getattr(livemer, name)).parameters
