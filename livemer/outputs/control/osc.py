"""Open Sound Control: one value to a message."""

from collections.abc import Iterable, Mapping, Sequence

from pythonosc.osc_message_builder import build_msg

from livemer.errors import LivemerError
from livemer.outputs.control.desk import BUTTONS, FADERS, Desk
from livemer.outputs.control.udp import Receiver

NAMES = (*FADERS, "mood", "state", *BUTTONS)


class OscSender(Desk):
    """Each of `mappings` gives one of the `NAMES` an address in place of /livemer/NAME."""

    def __init__(self, receivers: Sequence[Receiver], mappings: Sequence[tuple[str, str]]) -> None:
        super().__init__()
        self._receivers = receivers
        mapped: dict[str, list[str]] = {}
        for name, address in dict.fromkeys(mappings):
            if name not in NAMES:
                raise LivemerError(f"--osc-map has no value '{name}': use {', '.join(NAMES)}")
            mapped.setdefault(name, []).extend(filter(None, [address]))
        self._addresses = {name: [f"/livemer/{name}"] for name in NAMES} | mapped

    def move(self, faders: Mapping[str, float], state: str) -> None:
        words = [("mood", self.mood)] if self.mood else []
        self._send([*faders.items(), *words, ("state", state)])

    def press(self, buttons: Sequence[str], *, down: bool) -> None:
        self._send((button, float(down)) for button in buttons)

    def _send(self, values: Iterable[tuple[str, float | str]]) -> None:
        datagrams = [
            build_msg(address, value).dgram
            for name, value in values
            for address in self._addresses[name]
        ]
        for receiver in self._receivers:
            receiver.send(datagrams)
