"""The inputs that can be opened, and choosing one."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from livemer.audio import loopback, pulse
from livemer.audio.portaudio import sounddevice
from livemer.errors import LivemerError

_PULSE_DEVICE = "pulse"
_WINDOWS_APIS = ("Windows WASAPI", "Windows DirectSound", "MME", "Windows WDM-KS")  # Best first.
# No Voicemeeter bus is among these, since one may carry the microphone.
_LOOPBACK_WORDS = ("blackhole", "loopback", "soundflower", "background music")

Route = Literal["portaudio", "wasapi", "pulse", "loopback"]


@dataclass(frozen=True)
class Input:
    name: str
    index: int
    """PortAudio's number for it, good until the next rescan."""
    channels: int
    sample_rate: int
    is_default: bool = False
    route: Route = "portaudio"
    """Plain PortAudio; through it, WASAPI or a sound server's source; or a Windows output."""
    twins: frozenset[str] = frozenset()
    """The names of the other inputs of the same make that were there beside it."""

    @property
    def hears_the_output(self) -> bool:
        if self.route == "pulse":
            return self.name.endswith(".monitor")
        by_name = sys.platform == "darwin" and any(w in self.name.lower() for w in _LOOPBACK_WORDS)
        return by_name or self.route == "loopback"

    @property
    def lasting_name(self) -> str:
        """The name without the card number, which changes when a device is plugged in again."""
        return re.sub(r"(?<=\(hw:)\d+|(?<=\()\d+- |^\d+- ", "", self.name)


def list_inputs() -> list[Input]:
    devices = _devices()
    outputs = _loopbacks() if sys.platform == "win32" else []
    return devices + _pulse_sources(devices) + outputs


def default_input(*, behind_the_server: bool = False) -> Input:
    """With `behind_the_server`, the source that ALSA's default stands for, with its channels."""
    devices = _devices()
    default = next((device for device in devices if device.is_default), None)
    if default is None:
        raise LivemerError(
            "there is no default audio input: connect one, or pick one from `livemer devices`"
        )
    if behind_the_server and default.name in ("default", _PULSE_DEVICE):
        name = pulse.default_source()
        return next((s for s in _pulse_sources(devices) if s.name == name), default)
    return default


def named_input(part: str, inputs: Sequence[Input]) -> Input:
    wanted = part.casefold()
    matches = [each for each in inputs if wanted in each.name.casefold()]
    # The sound server holds the hardware, so its source is the way to a device that both list.
    matches = (
        [each for each in matches if each.name.casefold() == wanted]
        or [each for each in matches if each.route == "pulse"]
        or [each for each in matches if each.route != "loopback"]
        or matches
    )
    if not matches:
        raise LivemerError(f"no input has '{part}' in its name: see `livemer devices`")
    if any(each.name != matches[0].name for each in matches):
        names = "; ".join(dict.fromkeys(each.name for each in matches))
        raise LivemerError(f"several inputs match '{part}': give more of the name ({names})")
    return matches[0]


def system_input(inputs: Sequence[Input], platform: str = sys.platform) -> Input:
    """The input that hears what the computer plays. Never a microphone."""
    if platform == "linux":
        monitor = pulse.default_monitor()
        matches = [each for each in inputs if each.route == "pulse" and each.name == monitor]
        remedy = (
            "start PulseAudio or PipeWire, and install ALSA's pulse plugin (libasound2-plugins)"
            if pulse.is_installed()
            else "install pactl (pulseaudio-utils)"
        )
    elif platform == "win32":
        matches = [each for each in inputs if each.route == "loopback" and each.is_default]
        remedy = "connect or enable an output device"
    else:
        matches = [e for word in _LOOPBACK_WORDS for e in inputs if word in e.name.lower()]
        remedy = "install BlackHole and send the output to it"
    if not matches:
        raise LivemerError(f"no input hears the computer's output: {remedy}")
    return matches[0]


def same_input(earlier: Input, inputs: Sequence[Input] | None = None) -> Input:
    """That input as it is now: by its name, or else renumbered, but never its twin."""
    if inputs is None:
        inputs = list_inputs() if earlier.route in ("pulse", "loopback") else _devices()
    alike = [each for each in inputs if each.lasting_name == earlier.lasting_name]
    alike = [each for each in alike if each.name not in earlier.twins]
    matches = [each for each in alike if each.name == earlier.name] or alike
    if not matches or any(each.name != matches[0].name for each in matches):
        raise LivemerError(f"{earlier.name} is gone")
    return matches[0]


def inputs_among(
    devices: Sequence[Mapping[str, Any]], apis: Sequence[Mapping[str, Any]], default: int
) -> list[Input]:
    """From PortAudio's lists. Each Windows API lists every device, so only the best counts."""
    listed = [(i, each) for i, each in enumerate(devices) if each["max_input_channels"]]
    in_use = {apis[each["hostapi"]]["name"]: each["hostapi"] for _, each in listed}
    if best := next((name for name in _WINDOWS_APIS if name in in_use), None):
        listed = [(i, each) for i, each in listed if each["hostapi"] == in_use[best]]
        default = apis[in_use[best]]["default_input_device"]
    route: Route = "wasapi" if best == _WINDOWS_APIS[0] else "portaudio"
    found = [
        Input(
            x["name"],
            i,
            x["max_input_channels"],
            round(x["default_samplerate"]),
            i == default,
            route,
        )
        for i, x in listed
    ]

    def twins_of(one: Input) -> frozenset[str]:
        return frozenset(x.name for x in found if x.lasting_name == one.lasting_name) - {one.name}

    return [replace(each, twins=twins_of(each)) for each in found]


def _devices() -> list[Input]:
    module = sounddevice()
    return inputs_among(module.query_devices(), module.query_hostapis(), module.default.device[0])


def _loopbacks() -> list[Input]:
    return [
        Input(name, -1, loopback.CHANNELS, loopback.SAMPLE_RATE, is_default, "loopback")
        for name, is_default in loopback.outputs()
    ]


def _pulse_sources(devices: Sequence[Input]) -> list[Input]:
    gateway = next((device for device in devices if device.name == _PULSE_DEVICE), None)
    if gateway is None:
        return []
    return [
        Input(each.name, gateway.index, each.channels, each.sample_rate, route="pulse")
        for each in pulse.sources()
    ]
