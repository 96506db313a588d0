"""What release 0.1.0 stored and gave. Never remake the files in this folder that it made."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from livemer import Tracker
from livemer.model import archive, load_model, model_digest, save_model, schema
from livemer.song import predict_songs, summarise
from livemer.training.augmentation.signals import read_signal
from livemer.training.extraction import signal_windows
from tests.library.songs import Library
from tests.sounds import RATE, evening, numbers, tune, write_audio
from tests.support import ROOT, require

HERE = Path(__file__).parent
ADAPTED = HERE / "adapted-1.npz"
"""Fitted to simulated ratings, with a gate, a room correction, movement and a listener."""
RECORDED = json.loads((HERE / "outputs-0.1.0.json").read_text())


def recorded(name):
    return [row[0] for row in RECORDED[name]], np.array([row[1:5] for row in RECORDED[name]], float)


def whole_song(model, signal):
    return predict_songs(model, [summarise(model, signal_windows(signal, model.front_ends))])[0]


@pytest.fixture(scope="module")
def trace():
    return Tracker(RATE, model=ADAPTED).push(evening())


@pytest.fixture
def library(tmp_path, capsys):
    return Library(Path(shutil.copy(HERE / "library-1.db", tmp_path)), capsys)


def test_an_evening_is_followed_as_it_was_but_for_the_clock(trace):
    assert [estimate.state for estimate in trace] == recorded("trace")[0]
    gaps = np.abs(numbers(trace) - recorded("trace_without_clock")[1])
    for song in (slice(0, 40), slice(40, 72), slice(85, 120)):
        assert gaps[song, :2].mean(axis=0).max() < 0.04
    # Before the swell, and late in the room, there is no change for the memory to follow.
    assert gaps[8:20].max() < 0.001 and gaps[-5:, :2].max() < 0.02


def test_whole_songs_get_what_they_got():
    model, signal = load_model(ADAPTED), evening()
    spans = ((0, 40), (40, 70), (70, 80), (85, 120))
    songs = [whole_song(model, signal[start * RATE : stop * RATE]) for start, stop in spans]
    states, before = recorded("songs")
    assert [song.state for song in songs] == states
    np.testing.assert_allclose(numbers(songs), before, atol=0.003)


def test_every_number_that_the_migration_supplies_is_pinned():
    assert archive.digest(schema.MODEL.dump(load_model(ADAPTED))) == "bc811222ce7ad784"


def test_the_engine_gives_a_stored_model_the_same_estimates(trace):
    """Recorded with the first engine of format 2, at every fifth second."""
    np.testing.assert_allclose(numbers(trace)[::5], np.loadtxt(HERE / "evening-2.txt"), atol=0.002)


def test_a_migrated_model_is_saved_as_format_2_and_stays_the_same(tmp_path):
    save_model(load_model(ADAPTED), copy := tmp_path / "copy.npz")
    assert archive.read(copy)["format_version"] == 2
    assert model_digest(load_model(copy)) == model_digest(load_model(ADAPTED))


def test_every_descriptor_and_kernel_gives_what_it_gave():
    model, signal = load_model(HERE / "descriptors-1.npz"), tune(8, beat=0.2, seed=50)
    first, *_, last = Tracker(RATE, model=model).push(signal)
    before = [[0.36, 0.563, 0.798, 1.191], [0.508, 0.466, 0.341, 0.89], [0.53, 0.504, 0.248, 0.462]]
    np.testing.assert_allclose(
        numbers([first, last, whole_song(model, signal)]), before, atol=0.012
    )


@pytest.mark.parametrize("name", ["hungarian-dance", "lets-go-fishin", "vibe-ace"])
def test_the_model_that_it_shipped_stays_close_on_clean_songs(name, data, tmp_path):
    shown = subprocess.run(
        ["git", "show", "1a7bd93:models/default.npz"], cwd=ROOT, capture_output=True
    )
    require(not shown.returncode, "the git history")
    (path := tmp_path / "old.npz").write_bytes(shown.stdout)
    trace = Tracker(RATE, model=path).push(read_signal(data / "songs" / f"{name}.ogg"))
    gaps = np.abs(numbers(trace)[:, :2] - np.array(RECORDED[name], float))
    assert np.nanmean(gaps, axis=0).max() < 0.04


def test_a_library_answers_at_once_with_the_values_that_it_had(library):
    output = library.run("find", "--mood", "neutral", "--tags", "--format", "jsonl")
    rows = [json.loads(line) for line in output.out.splitlines()]
    assert [list(row.items())[:-1] for row in rows] == [list(x.items()) for x in RECORDED["find"]]
    [line] = output.err.splitlines()
    assert "scan" in line and "renew" in line


def test_a_librarys_windows_still_serve_an_adapted_model(library):
    rows = library.rows("find", "--mood", "neutral", "--tags", "--model", ADAPTED)
    for row, before in zip(rows, RECORDED["find_adapted"], strict=True):
        # The recorded values came from the audio, and these from windows in half precision.
        assert row == pytest.approx(before | {"clarity": row["clarity"]}, abs=0.015)


def test_a_scan_renews_a_library_without_mixing_models_and_keeps_its_judgements(library, tmp_path):
    with closing(sqlite3.connect(library.path)) as database:
        judgements = database.execute("SELECT * FROM judgements").fetchall()
    (folder := tmp_path / "music").mkdir()
    for number in range(6):
        signal = tune(6, beat=0.14 + 0.1 * number, minor=bool(number % 2), seed=70 + number)
        write_audio(folder / f"{number}.wav", signal, codec="pcm_s16le")
    library.run("scan", folder / "0.wav")
    before = {row["arousal"] for row in RECORDED["find"]}
    assert {row["arousal"] for row in library.everything().values()} == before
    stranger = write_audio(tmp_path / "stranger.wav", tune(3))
    assert "earlier model" in library.run("find", "--like", stranger, status=1).err

    library.run("scan", folder)
    assert library.sql("SELECT count(*) FROM features") == [(0,)]
    assert library.run("find", "--mood", "calm").err == ""
    assert {row["arousal"] for row in library.everything().values()}.isdisjoint(before)
    assert library.sql("SELECT * FROM judgements") == judgements
    adapted = library.rows("adapt", "-o", tmp_path / "mine.npz")
    assert [row["judgements"] for row in adapted] == [15, 15]
