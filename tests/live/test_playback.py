"""`file --play`, `demo` and the terminal UI."""

import csv
import signal
import subprocess
import time

import numpy as np
import pytest

from livemer import track
from livemer.demo.score import MOVEMENTS
from livemer.demo.sound import DemoSound
from livemer.estimate import FIELDS
from tests.rig import Running, Terminal, receive, subscribe, wait_until, write_wav
from tests.support import run_livemer


def test_piped_the_demo_prints_music_that_moves_around_the_plane(no_sound_card, tmp_path):
    rows = list(csv.DictReader(run_livemer("demo").stdout.splitlines()))
    music = [row for row in rows if row["state"] == "music"]
    assert len(rows) == int(DemoSound.length)
    assert len(music) > 0.9 * len(rows)

    means, start = {}, 0
    for movement in MOVEMENTS:
        end = start + len(movement.chords) * movement.bar_seconds
        settled = [row for row in music if start + 6 < float(row["time"]) <= end]
        means[movement.name] = {
            axis: np.mean([float(row[axis]) for row in settled]) for axis in ("arousal", "valence")
        }
        start = end
    assert means["storm"]["arousal"] > means["lament"]["arousal"] + 0.3
    assert means["dance"]["arousal"] > means["morning"]["arousal"] + 0.2
    assert means["dance"]["valence"] > means["storm"]["valence"] + 0.1
    assert means["morning"]["valence"] > means["lament"]["valence"] + 0.1

    assert ".wav" in run_livemer("demo", "--save", tmp_path / "song.mp3").stderr
    run_livemer("demo", "--save", tmp_path / "demo.wav")
    saved = [estimate.arousal for estimate in track(tmp_path / "demo.wav") if estimate.mood]
    assert saved == pytest.approx([float(row["arousal"]) for row in music], abs=0.03)


def test_the_demo_is_the_same_from_any_point():
    whole = np.concatenate(list(DemoSound().blocks()))
    late = np.concatenate(list(DemoSound(50).blocks()))
    np.testing.assert_allclose(late, whole[50 * DemoSound.sample_rate :], atol=1e-3)


def test_without_an_output_it_plays_in_real_time_and_past_a_bad_file(no_sound_card, song):
    arguments = ("file", "--play", "--format", "jsonl", "--start", 10, "--duration", 2.5)
    with Running(*arguments, __file__, song) as live:
        wait_until(lambda: live.said("playing .*song.wav"))
        began = time.monotonic()
        assert live.finish() == 1
    assert time.monotonic() - began > 2
    assert live.said("test_playback.py: ") and live.said("playing silently")
    expected = track(song, rate=10, start=10, duration=2.5)
    assert live.estimates == [
        pytest.approx({"file": str(song)} | e.as_row(), abs=2e-3) for e in expected
    ]


def test_clients_are_in_step_with_the_sound(sound_server, music, tmp_path):
    rate = DemoSound.sample_rate
    late = write_wav(tmp_path / "late.wav", np.vstack([np.zeros((2 * rate, 2)), music]), rate)
    environment = sound_server.environment
    with (
        Running("file", "--play", "--format", "jsonl", late, env=environment) as live,
        subprocess.Popen(
            ["parec", "--latency-msec=10"], env=environment, stdout=subprocess.PIPE, bufsize=0
        ) as ear,
    ):
        wait_until(lambda: live.address)
        while not any(ear.stdout.read(1 << 16)):
            assert live.process.poll() is None
        assert live.rows[-1]["time"] == pytest.approx(2, abs=0.31)
        ear.kill()
        sound_server.kill()
        wait_until(lambda: live.said("playing silently") and live.rows[-1]["time"] > 3)
        assert live.finish(signal.SIGINT) == 0


def test_the_ui_pauses_and_seeks_and_clients_follow(song):
    whole = {estimate.time: estimate.as_row() for estimate in track(song, rate=10)}
    with (
        Terminal("file", "--play", "--mute", "--port", 0, song) as terminal,
        subscribe(terminal.address) as client,
    ):
        receive(client, "estimate")
        terminal.press(" ")
        receive(client, "status", input="paused")
        terminal.press("\x1b[C")
        ahead = receive(client, "estimate")
        assert ahead["time"] >= 6
        assert {x: ahead[x] for x in FIELDS} == pytest.approx(whole[ahead["time"]], abs=2e-3)
        terminal.press("\x1b[D")
        assert receive(client, "estimate")["time"] == ahead["time"] - 5
        terminal.press(" ")
        receive(client, "status", input="ok")
        assert receive(client, "estimate")["time"] == pytest.approx(ahead["time"] - 4.9)
        for words in ("song.wav", "/ 0:30", "paused", "1 client", "gloomy", "arousal", "●"):
            wait_until(lambda: words in terminal.text)  # noqa: B023
        terminal.press("n")
        assert terminal.finish() == 0
    assert "Traceback" not in terminal.text


def test_one_key_freezes_the_outputs_and_another_forgets_the_range(song):
    def numbers(message):
        return {name: value for name, value in message.items() if name != "time"}

    with (
        Terminal("file", "--play", "--mute", "--port", 0, song) as terminal,
        subscribe(terminal.address) as client,
    ):
        receive(client, "cue", cue="start")
        receive(client, "estimate", time=4)
        terminal.press("r")
        receive(client, "estimate", arousal_show_rank=0.5, valence_show_rank=0.5)
        terminal.press("f")
        wait_until(lambda: "frozen" in terminal.text)
        held = receive(client, "estimate", time=8)
        assert numbers(receive(client, "estimate", time=9)) == numbers(held)
        terminal.press("f")
        assert numbers(receive(client, "estimate", time=11)) != numbers(held)
        terminal.press("q")
        receive(client, "cue", cue="stop")
        receive(client, "status", input="ended")
    assert "START" in terminal.text and "energy" in terminal.text and "clarity" in terminal.text


@pytest.mark.parametrize("size", [(80, 24), (200, 60), (20, 6)])
def test_the_ui_takes_keys_while_the_audio_is_piped_in(song, size):
    with Terminal("listen", "-", "--port", 0, size=size, stdin=subprocess.PIPE) as terminal:
        terminal.process.stdin.write(song.read_bytes()[:999_999])
        wait_until(lambda: "input is lost" in terminal.text and "0:07" in terminal.text)
        terminal.press("\x03")
        assert terminal.finish() == 0
    assert "Traceback" not in terminal.text


def test_an_error_under_the_ui_restores_the_terminal_and_is_one_line():
    with (
        open(__file__, "rb") as text,
        Terminal("listen", "-", "--port", 0, stdin=text) as terminal,
    ):
        assert terminal.finish() == 1
    assert "\x1b[?1049l" in terminal.raw
    assert "livemer: standard input is not a stream of audio" in terminal.text.splitlines()[-1]
