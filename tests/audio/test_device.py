"""`listen` on a real PortAudio device."""

import json
import shutil
import signal
import time

import numpy as np
import pytest

from livemer import track
from livemer.demo.sound import DemoSound
from tests.rig import PipeWire, Running, receive, subscribe, wait_until, write_wav
from tests.support import require, run_livemer

RATE = DemoSound.sample_rate


def drift(client):
    """The clock on the wall less the estimates' own, up to a constant."""
    while True:  # Pass over what has been waiting in the socket.
        try:
            client.recv(0)
        except TimeoutError:
            break
    return min(-receive(client, "estimate")["time"] + time.monotonic() for _ in range(8))


def test_a_client_gets_the_trajectory_that_file_gives(sound_server, music, tmp_path):
    clip = write_wav(tmp_path / "clip.wav", music[14 * RATE : 24 * RATE], RATE)
    expected = [estimate.as_row() for estimate in track(clip, rate=10)]
    with Running("listen", env=sound_server.environment) as live, subscribe(live.address) as client:
        assert receive(client, "hello")["version"] == 1
        heard = [receive(client, "estimate", state="silence")]
        player = sound_server.play(clip)
        while player.poll() is None:
            heard.append(receive(client, "estimate"))
        heard += [receive(client, "estimate") for _ in range(10)]
        assert live.finish(signal.SIGINT) == 0
    assert not live.said("Traceback")
    assert {k: v for k, v in heard[20].items() if k != "type"} in live.rows

    def values(rows):
        return np.array([[row["arousal"], row["valence"]] for row in rows], float)

    # The two differ in where the windows fall, so the first seconds are left out.
    wanted, got = values(expected)[20:-3], values(heard)
    lags = range(len(got) - len(wanted) + 1)
    error = np.nanmin([np.abs(got[lag : lag + len(wanted)] - wanted).mean() for lag in lags])
    assert error < 0.04
    assert error < np.abs(wanted - wanted.mean(axis=0)).mean()


@pytest.mark.parametrize("choice", [[], ["--device", "room"]])
def test_it_outlives_the_sound_server_and_keeps_time(sound_server, song, choice):
    sound_server.play(song)
    with (
        Running("listen", *choice, env=sound_server.environment) as live,
        subscribe(live.address) as client,
    ):
        before = drift(client)
        sound_server.kill()
        killed = time.monotonic()
        receive(client, "status", input="lost")
        assert time.monotonic() - killed < 2
        with subscribe(live.address) as latecomer:
            assert receive(latecomer, "hello")["input"] == "lost"
        sound_server.start()
        sound_server.play(song)
        receive(client, "status", input="ok")
        receive(client, "estimate", state="music")
        assert drift(client) == pytest.approx(before, abs=0.3)
        assert live.finish(signal.SIGTERM) == 0
    assert live.said("input is lost(.|\n)*input is back")
    assert all(line.startswith("livemer: ") for line in live.messages)


def test_a_frozen_sound_server_is_reported_and_cannot_prevent_the_exit(sound_server):
    with Running("listen", env=sound_server.environment) as live, subscribe(live.address) as client:
        receive(client, "estimate")
        sound_server.process.send_signal(signal.SIGSTOP)
        frozen = time.monotonic()
        receive(client, "status", input="lost")
        assert time.monotonic() - frozen < 2
        assert live.finish(signal.SIGINT) == 0


def test_after_a_stall_it_jumps_to_the_present_and_counts_it(sound_server):
    with Running("listen", env=sound_server.environment) as live, subscribe(live.address) as client:
        before = drift(client)
        live.freeze(1.5)
        wait_until(lambda: live.said("overflows so far: [1-9]"))
        wait_until(lambda: live.said("exactly zero.*mute.*permission"))
        assert drift(client) == pytest.approx(before, abs=0.3)
    assert np.diff([row["time"] for row in live.rows]).max() > 0.9


def test_system_follows_the_output_and_never_the_microphone(sound_server, song):
    sound_server.pactl("load-module", "module-null-source", "source_name=microphone")
    sound_server.pactl("set-default-source", "microphone")
    sink = sound_server.pactl("load-module", "module-null-sink", "sink_name=phones", "norewinds=1")
    sound_server.pactl("set-default-sink", "phones")
    sound_server.play(song)
    with (
        Running("listen", "--system", env=sound_server.environment) as live,
        subscribe(live.address) as client,
    ):
        receive(client, "estimate", state="music")
        assert live.said("listening to phones.monitor")
        sound_server.pactl("unload-module", sink)
        receive(client, "source", name="room.monitor")
        receive(client, "estimate", state="music")
        sound_server.pactl("unload-module", "module-null-sink")
        receive(client, "status", input="lost")
        wait_until(lambda: not sound_server.pactl("list", "short", "source-outputs"))
    assert not live.said("listening to microphone")


def test_system_follows_the_output_on_pipewire(song):
    services = ["pipewire", "pipewire-pulse", "wireplumber", "dbus-daemon", "paplay"]
    require(all(map(shutil.which, services)), ", ".join(services))
    with PipeWire() as server:
        server.start()
        microphone = ("media.class=Audio/Source/Virtual", "sink_name=microphone")
        server.pactl("load-module", "module-null-sink", *microphone)
        server.pactl("set-default-source", "microphone")
        server.play(song)
        with (
            Running("listen", "--system", env=server.environment) as live,
            subscribe(live.address) as client,
        ):
            receive(client, "estimate", state="music")
            server.pactl("load-module", "module-null-sink", "sink_name=phones")
            server.pactl("set-default-sink", "phones")
            receive(client, "source", name="phones.monitor")
            receive(client, "estimate", state="music")
    assert live.said("listening to room.monitor") and not live.said("listening to microphone")


def test_a_device_by_part_of_its_name_and_one_channel_of_it(sound_server, music, tmp_path):
    layout = "front-left,front-right,rear-left,rear-right"
    desk = ("sink_name=mixing_desk", "channels=4", f"channel_map={layout}", "norewinds=1")
    sound_server.pactl("load-module", "module-null-sink", *desk)
    listed = run_livemer("devices", "--format", "jsonl", env=sound_server.environment).stdout
    inputs = {row["name"]: row for row in map(json.loads, listed.splitlines())}
    assert inputs["mixing_desk.monitor"]["channels"] == 4
    assert inputs["default"]["note"] == "default"

    third = write_wav(tmp_path / "third.wav", music[:, :1] * [0, 0, 1, 0], RATE)
    sound_server.play(third, "--device=mixing_desk", f"--channel-map={layout}")

    def listen(channel):
        arguments = ("listen", "--device", "DESK", "--channel", channel, "--duration", 3)
        return Running(*arguments, env=sound_server.environment)

    with listen(3) as playing, listen(1) as unused, listen(5) as absent:
        assert [playing.finish(), unused.finish(), absent.finish()] == [0, 0, 1]
    assert (playing.rows[-1]["state"], playing.rows[-1]["time"]) == ("music", 3)
    assert {row["state"] for row in unused.rows} == {"silence"}
    assert absent.messages == ["livemer: mixing_desk.monitor has no channel 5: it has 4\n"]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [([], "livemer devices"), (["--device", "x?"], "livemer devices"), (["--system"], "output")],
)
def test_no_input_is_one_line_and_leaves_no_recording(no_sound_card, tmp_path, arguments, remedy):
    result = run_livemer("listen", "--port", 0, "-o", tmp_path / "night.csv", *arguments)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert remedy in line
    assert not (tmp_path / "night.csv").exists()


def test_without_portaudio_listen_names_the_package_and_the_rest_works(song, tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    for command in ("listen", "devices"):
        (line,) = run_livemer(command).stderr.splitlines()
        assert "libportaudio2" in line
    played = run_livemer("file", "--play", "--duration", 1.2, "--port", 0, song)
    assert played.returncode == 0
    assert "playing silently" in played.stderr
    assert len(played.stdout.splitlines()) == 1 + 3
