"""OSC, MIDI and DMX, each against a real receiver."""

import os
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import groupby

import numpy as np
import pytest
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from sacn import sACNreceiver
from stupidArtnet import StupidArtnetServer

from livemer.outputs.control.desk import BUTTONS, FADERS
from livemer.palette import colour_at
from tests.rig import Running, wait_until
from tests.sounds import RATE, tune
from tests.support import ROOT, require

RAW = ("listen", "-", "--raw", f"f32le:{RATE}:1")


@contextmanager
def osc_receiver():
    heard, dispatcher = [], Dispatcher()
    dispatcher.set_default_handler(lambda address, value: heard.append((address, value)))
    with BlockingOSCUDPServer(("127.0.0.1", 0), dispatcher) as server:
        server.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}", heard
        server.shutdown()


def values(heard, address):
    return [value for each, value in list(heard) if each == address]


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_osc_sends_shares_and_one_shots_remaps_and_holds_through_silence():
    maps = ("arousal=/one", "arousal=/two", "mood=", "cue/start=/go")
    options = [word for each in maps for word in ("--osc-map", each)]
    with (
        osc_receiver() as (target, heard),
        Running(*RAW, "--rate", 1, "--osc", target, *options) as live,
    ):
        live.feed(tune(4).tobytes() + bytes(4 * 4 * RATE))
        assert live.finish() == 0
        wait_until(lambda: ("/livemer/state", "ended") in heard)
    music = [row for row in live.rows if row["mood"]]
    assert values(heard, "/one") == values(heard, "/two")
    last = dict(heard)
    assert last["/one"] == pytest.approx((music[-1]["arousal"] + 1) / 2, abs=1e-3)
    for name in ("valence_rank", "valence_show_rank", "clarity"):
        assert last[f"/livemer/{name}"] == pytest.approx(music[-1][name], abs=1e-3)
    assert not {"/livemer/arousal", "/livemer/mood", "/livemer/cue/start"} & last.keys()
    assert values(heard, "/go") == [1, 0] == values(heard, f"/livemer/mood/{music[0]['mood']}")[:2]
    assert [x for x, _ in groupby(values(heard, "/livemer/music"))][-2:] == [1, 0]
    assert last["/livemer/energy"] == 0 < max(values(heard, "/livemer/energy"))


@pytest.mark.parametrize("number", [None, signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_every_ending_sends_a_stop_and_music_0(number):
    def usual_signals():
        for each in (signal.SIGINT, signal.SIGHUP):
            signal.signal(each, signal.SIG_DFL)

    with (
        osc_receiver() as (target, heard),
        Running(*RAW, "--rate", 1, "--osc", target, preexec_fn=usual_signals) as live,
    ):
        live.feed(tune(3).tobytes())
        wait_until(lambda: ("/livemer/music", 1) in heard)
        assert live.finish(number) == 0
        wait_until(lambda: heard[-1] == ("/livemer/state", "ended"))
    assert values(heard, "/livemer/cue/stop")[-2:] == [1, 0] and dict(heard)["/livemer/music"] == 0


@pytest.mark.parametrize("protocol", ["artnet", "sacn"])
def test_dmx_has_pixels_faders_and_buttons_where_the_manual_says(protocol):
    frames, port = [], free_port()
    if protocol == "artnet":
        receiver = StupidArtnetServer(port=port)
        receiver.register_listener(3, callback_function=lambda data: frames.append(list(data)))
    else:
        receiver = sACNreceiver("127.0.0.1", port)
        receiver.register_listener("universe", lambda x: frames.append(list(x.dmxData)), universe=3)
        receiver.start()
    options = (f"--{protocol}", f"127.0.0.1:{port}", "--universe", 3, "--pixels", 2, "--rate", 1)
    try:
        with Running(*RAW, *options) as live:
            live.feed(tune(4).tobytes())
            live.finish()
        wait_until(lambda: any(x[497] for x in frames) and not any(frames[-1][493:]))
    finally:
        receiver.close() if protocol == "artnet" else receiver.stop()
    row, last = live.rows[-1], frames[-1]
    colour = colour_at(row["arousal"], row["valence"])
    np.testing.assert_allclose(last[:9], [*colour, *colour, 0, 0, 0], atol=1)
    assert last[480] == pytest.approx(255 * (row["arousal"] + 1) / 2, abs=1)
    assert {x[493] for x in frames} == {x[496] for x in frames} == {0, 255}


@pytest.fixture
def jack(monkeypatch):
    require(shutil.which("jackd"), "jackd")
    monkeypatch.setenv("JACK_DEFAULT_SERVER", f"livemer-{os.getpid()}")
    monkeypatch.setenv("JACK_NO_START_SERVER", "1")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        ["jackd", "--no-realtime", "-d", "dummy", "-p", "512"], **quiet
    ) as server:
        try:
            subprocess.run(["jack_wait", "--wait", "--timeout", "30"], check=True, **quiet)
            yield
        finally:
            server.terminate()


@pytest.mark.parametrize("port", ["virtual", "named"])
def test_midi_has_controllers_for_values_and_notes_for_cues(jack, port):
    require(find_spec("rtmidi"), "python-rtmidi")
    import rtmidi

    desk, heard = rtmidi.MidiIn(rtmidi.API_UNIX_JACK, "Lighting desk"), []
    desk.set_callback(lambda event, _: heard.append(tuple(event[0])))
    if port == "named":
        desk.open_virtual_port("in")
    try:
        with Running(*RAW, "--rate", 1, "--midi", *["lighting"] * (port == "named")) as live:
            assert live.address
            if port == "virtual":
                desk.open_port(desk.get_ports().index("livemer:livemer"))
            live.feed(tune(4).tobytes())
            wait_until(lambda: (0x90, 60, 127) in heard)
            live.finish()
        wait_until(lambda: heard[-1] == (0xB0, 115, 0))
    finally:
        desk.delete()
    controllers = {number: value for kind, number, value in heard if kind == 0xB0}
    assert controllers[102] == pytest.approx(127 * (live.rows[-1]["arousal"] + 1) / 2, abs=1)
    assert {(0x80, 60, 0), (0x90, 61, 127), (0x80, 61, 0)} <= set(heard)


def test_the_manual_numbers_them_as_they_are_sent():
    text = (ROOT / "docs/show.md").read_text()
    for names, midi, dmx in ((FADERS, 102, 481), (BUTTONS, 60, 497)):
        for index, name in enumerate(names):
            assert f"| `{name}` | {midi + index} | {dmx + index} |" in text
