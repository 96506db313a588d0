"""MIDI: a controller for each fader, and a note for each button, on channel 1."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import rtmidi
from rtmidi.midiconstants import CONTROL_CHANGE, NOTE_OFF, NOTE_ON

from livemer.errors import LivemerError
from livemer.outputs.control.desk import BUTTONS, FADERS, Desk

FIRST_CONTROLLER = 102
"""The standard leaves 102 to 119 undefined."""
FIRST_NOTE = 60

_NAME = "livemer"
_DELIVERY_SECONDS = 0.15  # JACK loses what is still on its way when a port closes.
_REPEAT_EVERY = 50  # A program that connects late still gets a controller that does not move.


class MidiSender(Desk):
    def __init__(self, port: str, report: Callable[[str], None]) -> None:
        """`port` is part of a name. If it is empty, other programs connect to a virtual port."""
        super().__init__()
        self._output = _named(port) if port else _virtual()
        self._report, self._is_failing = report, False
        self._sent: dict[str, int] = {}
        self._moves = 0

    def close(self) -> None:
        time.sleep(_DELIVERY_SECONDS)
        self._output.close_port()
        self._output.delete()

    def move(self, faders: Mapping[str, float], state: str) -> None:
        self._moves += 1
        if self._moves % _REPEAT_EVERY == 0 or state == "ended":
            self._sent.clear()
        for name, share in faders.items():
            if self._sent.get(name) != (value := round(127 * share)):
                self._sent[name] = value
                self._send(CONTROL_CHANGE, FIRST_CONTROLLER + FADERS.index(name), value)

    def press(self, buttons: Sequence[str], *, down: bool) -> None:
        for button in buttons:
            self._send(
                NOTE_ON if down else NOTE_OFF, FIRST_NOTE + BUTTONS.index(button), 127 * down
            )

    def _send(self, *message: int) -> None:
        try:
            self._output.send_message(message)
        except rtmidi.RtMidiError as error:
            if not self._is_failing:
                self._is_failing = True
                self._report(f"cannot send MIDI: {error}")


def _systems() -> Iterator[Any]:
    """An output on each MIDI system that is running, such as ALSA and JACK."""
    for api in rtmidi.get_compiled_api():
        with suppress(rtmidi.RtMidiError, SystemError):
            yield rtmidi.MidiOut(api, _NAME)


def _virtual() -> Any:
    for output in _systems():
        with suppress(rtmidi.RtMidiError, NotImplementedError):
            output.open_virtual_port(_NAME)
            return output
    raise LivemerError(
        "cannot make a virtual MIDI port: on Linux, start ALSA's sequencer or JACK;"
        " on Windows, make a port with loopMIDI and name it after --midi"
    )


def _named(wanted: str) -> Any:
    ports = [(name, x, index) for x in _systems() for index, name in enumerate(x.get_ports())]
    found = [port for port in ports if wanted.casefold() in port[0].casefold()]
    found = [port for port in found if port[0] == wanted] or found
    if len(found) != 1:
        names = ", ".join(name for name, *_ in found or ports) or "none"
        problem = "several MIDI ports match" if found else "no MIDI port matches"
        raise LivemerError(f"{problem} '{wanted}'; there are: {names}")
    [(name, output, index)] = found
    try:
        output.open_port(index, _NAME)
    except rtmidi.RtMidiError as error:
        raise LivemerError(f"cannot open {name}: close any program that holds it") from error
    return output
