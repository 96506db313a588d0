"""Open Sound Control: one value to an address."""

import socket
from collections.abc import Callable, Mapping, Sequence

from pythonosc.osc_message_builder import build_msg
from pythonosc.udp_client import UDPClient

from livemer.audio.events import InputStatus
from livemer.errors import LivemerError
from livemer.estimate import AXES, Estimate
from livemer.live.sink import Sink
from livemer.palette import colour_at

_COLOURS = ("red", "green", "blue")
_SHARES = [*(f"{axis}_{kind}" for kind in ("rank", "std") for axis in AXES), "clarity"]
NAMES = (*AXES, *_SHARES, *_COLOURS, "mood", "music", "state")


class OscSender(Sink):
    """`addresses` replaces /livemer/NAME for some of the `NAMES`; an empty one is not sent."""

    def __init__(
        self,
        targets: Sequence[tuple[str, int]],
        addresses: Mapping[str, str],
        report: Callable[[str], None],
    ) -> None:
        if unknown := addresses.keys() - set(NAMES):
            raise LivemerError(f"--osc-map has no value '{min(unknown)}': use {', '.join(NAMES)}")
        self._addresses = {name: f"/livemer/{name}" for name in NAMES} | dict(addresses)
        self._clients = {f"{host}:{port}": _client(host, port) for host, port in targets}
        self._report = report
        self._failing: set[str] = set()
        self._held: dict[str, float | str] = {}

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def estimate(self, estimate: Estimate) -> None:
        if estimate.arousal is not None and estimate.valence is not None:
            colour = colour_at(estimate.arousal, estimate.valence)
            shares = (
                {axis: (getattr(estimate, axis) + 1) / 2 for axis in AXES}
                | {name: getattr(estimate, name) for name in _SHARES}
                | {name: level / 255 for name, level in zip(_COLOURS, colour, strict=True)}
            )
            self._held = {name: min(1.0, max(0.0, float(v))) for name, v in shares.items()}
            self._held["mood"] = str(estimate.mood)
        self._send(estimate.state)

    def status(self, status: InputStatus) -> None:
        if status != "ok":
            self._send(status)

    def _send(self, state: str) -> None:
        values = self._held.copy()
        values.update(music=float(state == "music"), state=state)
        messages = [
            build_msg(self._addresses[name], value)
            for name, value in values.items()
            if self._addresses[name]
        ]
        for target, client in self._clients.items():
            try:
                for message in messages:
                    client.send(message)
            except OSError as error:  # The network may come back, and the show goes on.
                if target not in self._failing:
                    self._failing.add(target)
                    self._report(f"cannot send OSC to {target}: {error.strerror}")


def _client(host: str, port: int) -> UDPClient:
    """Looks the name up once, not for every message. IPv4 first: most receivers hear only that."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError) as error:
        raise LivemerError(f"cannot find the OSC host '{host}': check its name") from error
    address = min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0]
    return UDPClient(str(address), port, allow_broadcast=True)
