"""One DMX universe, over Art-Net and sACN: pixels in the mood's colour, then faders and buttons."""

import threading
import uuid
from collections.abc import Callable, Mapping, Sequence

from sacn import DataPacket
from stupidArtnet import StupidArtnet

from livemer.outputs.control.desk import BUTTONS, COLOURS, FADERS, Desk
from livemer.outputs.control.udp import Receiver

CHANNELS = 512
FIRST_FADER, FIRST_BUTTON = 481, 497
"""Counted from 1, as desks do."""

_KEEP_ALIVE_SECONDS = 0.8  # Receivers give up on a source after about two seconds.

Packer = Callable[[bytes], bytes]
"""Puts a frame of channels in a datagram."""


def artnet_packer(universe: int) -> Packer:
    node = StupidArtnet(universe=universe, packet_size=CHANNELS)
    node.close()  # Its own sending would print errors among the rows.
    return lambda frame: bytes(node.packet_header) + frame


def sacn_packer(universe: int) -> Packer:
    packet = DataPacket(tuple(uuid.uuid4().bytes), "livemer", universe)

    def pack(frame: bytes) -> bytes:
        packet.dmxData = tuple(frame)
        packet.sequence_increase()
        return bytes(packet.getBytes())

    return pack


class DmxSender(Desk):
    def __init__(self, lines: Sequence[tuple[Receiver, Packer]], pixels: int) -> None:
        super().__init__()
        self._lines, self._pixels = lines, pixels
        self._frame = bytearray(CHANNELS)
        self._sending, self._closed = threading.Lock(), threading.Event()
        self._is_fresh = True
        self._keeper = threading.Thread(target=self._keep_alive, daemon=True)
        self._keeper.start()

    def close(self) -> None:
        self._closed.set()
        self._keeper.join()

    def move(self, faders: Mapping[str, float], state: str) -> None:
        levels = {name: round(255 * faders.get(name, 0)) for name in FADERS}
        self._frame[: 3 * self._pixels] = bytes(levels[name] for name in COLOURS) * self._pixels
        self._frame[FIRST_FADER - 1 : FIRST_FADER - 1 + len(FADERS)] = levels.values()
        self._send()

    def press(self, buttons: Sequence[str], *, down: bool) -> None:
        for button in buttons:
            self._frame[FIRST_BUTTON - 1 + BUTTONS.index(button)] = 255 * down
        self._send()

    def _send(self) -> None:
        with self._sending:
            self._is_fresh = True
            for receiver, pack in self._lines:
                receiver.send([pack(bytes(self._frame))])

    def _keep_alive(self) -> None:
        """Through a pause or a lost input, when no estimate comes."""
        while not self._closed.wait(_KEEP_ALIVE_SECONDS):
            if not self._is_fresh:
                self._send()
            self._is_fresh = False
