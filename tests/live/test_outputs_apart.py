"""No output can stop another."""

import os
import subprocess

import numpy as np
import pytest

from livemer.estimate import LiveEstimate
from livemer.live.ranking import ShowRanker
from tests.rig import Running, receive, subscribe, wait_until
from tests.sounds import RATE, tune

RAW = ("listen", "-", "--raw", f"f32le:{RATE}:1")
SECONDS = 120
"""More rows than a pipe and the spool hold."""


def sound():
    return np.tile(tune(), SECONDS // 12).tobytes()


@pytest.mark.parametrize("reader", ["stalled", "gone"])
def test_a_recording_and_a_client_outlast_the_reader_of_the_rows(tmp_path, reader):
    reading, writing = os.pipe()
    if reader == "gone":
        os.close(reading)
    with Running(*RAW, "-o", tmp_path / "night.csv", stdout=writing) as live:
        with subscribe(live.address) as client:
            live.feed(sound())
            receive(client, "estimate", time=SECONDS)
        assert live.finish() == 0
    assert len((tmp_path / "night.csv").read_text().splitlines()) == 10 * SECONDS - 8
    assert live.said(r"lost \d+ rows" if reader == "stalled" else "no more rows are printed")


def test_alone_a_slow_reader_loses_nothing(tmp_path):
    (path := tmp_path / "sound").write_bytes(sound())
    slow = subprocess.Popen("sleep 4; wc -l", shell=True, stdin=-1, stdout=-1, text=True)
    with slow, path.open("rb") as audio, Running(*RAW, stdin=audio, stdout=slow.stdin) as live:
        assert live.finish() == 0
        assert int(slow.communicate()[0]) == 10 * SECONDS - 9


def test_a_stalled_recording_loses_only_its_own_rows(tmp_path):
    os.mkfifo(fifo := tmp_path / "night.jsonl")
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    with Running(*RAW, "-o", fifo, "--overwrite") as live:
        live.feed(sound())
        wait_until(lambda: live.rows and live.rows[-1]["time"] == SECONDS)
        assert live.finish() == 1
    os.close(reader)
    assert live.said("the recording .* too slow") and len(live.rows) == 10 * SECONDS - 9


def test_one_genre_all_night_uses_the_whole_fader():
    ranker = ShowRanker(rate=1)
    arousal = 0.6 + 0.08 * np.sin(np.arange(900) / 30)
    ranks = [ranker(LiveEstimate(0, "music", x, 0.2)).arousal_show_rank for x in arousal.tolist()]
    assert ranks[0] == 0.5 and min(ranks[300:]) < 0.15 and max(ranks[300:]) > 0.85
