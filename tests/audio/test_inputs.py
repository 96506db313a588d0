import numpy as np
import pytest

from livemer.audio.clock import SampleClock
from livemer.audio.inputs import Input, inputs_among, named_input, same_input, system_input
from livemer.errors import LivemerError
from livemer.live.meter import Meter

BLOCK = 0.02


def inputs(*names):
    return [Input(name, index, 2, 48_000) for index, name in enumerate(names)]


def test_a_name_picks_one_input_or_says_why_not():
    listed = inputs("Microphone (Scarlett 2i2 USB Audio)", "Mic")
    assert named_input("scarlett", listed).index == 0
    assert named_input("MIC", listed).index == 1
    with pytest.raises(LivemerError, match=r"several.*Mic 1; Mic 10"):
        named_input("mi", inputs("Mic 1", "Mic 10"))


def test_a_name_outlasts_the_card_number():
    first, second, other = inputs("Yeti (hw:1,0)", "Yeti (hw:2,0)", "Yeti (hw:1,1)")
    assert first.lasting_name == second.lasting_name != other.lasting_name


def test_on_macos_system_audio_is_a_loopback_device_or_advice():
    assert system_input(inputs("Built-in Microphone", "BlackHole 2ch"), "darwin").index == 1
    with pytest.raises(LivemerError, match="BlackHole"):
        system_input(inputs("Built-in Microphone"), "darwin")


def test_on_windows_system_audio_is_the_default_output_and_never_a_mix():
    mixes = inputs("Stereomix (Realtek Audio)", "Voicemeeter Out B1 (VB-Audio Voicemeeter VAIO)")
    outputs = [
        Input(name, -1, 2, 48_000, name == "Phones", "loopback") for name in ("TV", "Phones")
    ]
    assert system_input([*mixes, *outputs], "win32").name == "Phones"
    with pytest.raises(LivemerError, match="output device"):
        system_input(mixes, "win32")


def on_windows(*names):
    """As PortAudio lists them there: under each API, with MME's names cut and in stereo."""
    listed = [(0, "Microsoft Sound Mapper - Input", 2), *((0, name[:31], 2) for name in names)]
    listed += [(1, "Primary Sound Capture Driver", 2), *((1, name, 2) for name in names)]
    listed += [(2, "Speakers (Realtek Audio)", 0), *((2, name, 8) for name in names)]
    listed += [(3, "Line ()", 2)]
    keys = ("hostapi", "name", "max_input_channels")
    devices = [dict(zip(keys, row, strict=True), default_samplerate=48e3) for row in listed]
    apis = ["MME", "Windows DirectSound", "Windows WASAPI", "Windows WDM-KS"]
    first = listed.index((2, names[0], 8))
    return inputs_among(devices, [{"name": x, "default_input_device": first} for x in apis], 1)


def test_each_windows_input_is_listed_once_with_all_its_channels():
    names = ["Microphone (Realtek High Definition Audio)", "Analogue 1-8 (Focusrite USB Audio)"]
    listed = on_windows(*names)
    assert [(x.name, x.channels, x.route) for x in listed] == [(x, 8, "wasapi") for x in names]
    assert [each.is_default for each in listed] == [True, False]
    assert named_input("focusrite", listed) == listed[1]


def test_an_input_is_found_again_under_a_new_number_but_is_never_its_twin():
    plain, second, third = (f"Microphone ({x}USB Audio)" for x in ("", "2- ", "3- "))
    chosen = named_input("2- USB", on_windows(plain, second))
    assert same_input(chosen, on_windows(second, plain)).name == second
    assert same_input(chosen, on_windows(plain, third)).name == third
    with pytest.raises(LivemerError, match="is gone"):
        same_input(chosen, on_windows(plain))


def follow(arrivals):
    """The seconds of audio kept, and of gaps."""
    clock = SampleClock()
    gaps = [gap for now in arrivals if (gap := clock.admit(BLOCK, now)) is not None]
    return len(gaps) * BLOCK, sum(gaps)


def test_jitter_and_a_short_wait_lose_nothing():
    due = np.arange(1, 3001) * BLOCK
    arrivals = due + np.random.default_rng(0).uniform(0, 0.15, len(due))
    arrivals[0], arrivals[1000] = due[0], due[1000] + 0.45
    assert follow(np.maximum.accumulate(arrivals)) == (pytest.approx(60), 0)


def test_a_backlog_is_dropped_and_counted_as_time():
    due = np.arange(1, 1001) * BLOCK
    kept, gaps = follow(np.where((due > 5) & (due < 15), 15, due))
    assert kept == pytest.approx(10.5, abs=0.05)
    assert kept + gaps == pytest.approx(20, abs=0.06)


@pytest.mark.parametrize("lost", [0.05, 0.3, 1, 30])
def test_samples_that_never_came_are_counted_as_time(lost):
    arrivals = np.arange(1, 4951) * BLOCK + np.arange(4950) // 100 * lost
    assert sum(follow(arrivals)) == pytest.approx(arrivals[-1], abs=0.26)


@pytest.mark.parametrize(
    ("gain", "hint"), [(0, "mute"), (1e-6, None), (0.25, None), (3, "gain"), (np.nan, None)]
)
def test_hints(gain, hint):
    meter = Meter("device")
    noise = np.random.default_rng(0).normal(size=(200, 960, 2))
    for block in (gain * noise).clip(-1, 1):
        meter.hear(block, BLOCK)
    assert (meter.hint is None) if hint is None else (hint in meter.hint)
    assert 0 <= meter.take_peak() <= 1
    for block in 0.1 * noise:
        meter.hear(block, BLOCK)
    assert meter.hint is None
