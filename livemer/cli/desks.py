"""Opening the OSC, MIDI and DMX outputs that the options ask for."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

from livemer.cli.live_options import MOST_PIXELS
from livemer.errors import LivemerError
from livemer.live.sink import Sink
from livemer.outputs.control.udp import Receiver


def check_desk_options(args: argparse.Namespace) -> None:
    if args.osc_map and not args.osc:
        raise LivemerError("--osc-map needs --osc HOST:PORT")
    if (args.universe, args.pixels) != (None, None) and not (args.artnet or args.sacn):
        raise LivemerError("--universe and --pixels need --artnet or --sacn")
    if args.sacn and args.universe == 0:
        raise LivemerError("sACN counts universes from 1")


def open_desks(
    args: argparse.Namespace, stack: ExitStack, report: Callable[[str], None]
) -> Iterator[Sink]:
    def receivers(protocol: str, targets: list[tuple[str, int]]) -> list[Receiver]:
        return [stack.enter_context(closing(Receiver(protocol, *x, report))) for x in targets]

    if args.osc:
        from livemer.outputs.control.osc import OscSender

        yield OscSender(receivers("OSC", args.osc), args.osc_map)
    if args.midi is not None:
        from livemer.outputs.control.midi import MidiSender

        yield stack.enter_context(closing(MidiSender(args.midi, report)))
    if args.artnet or args.sacn:
        from livemer.outputs.control.dmx import DmxSender, artnet_packer, sacn_packer

        lines = [(x, artnet_packer(args.universe or 0)) for x in receivers("Art-Net", args.artnet)]
        lines += [(x, sacn_packer(args.universe or 1)) for x in receivers("sACN", args.sacn)]
        pixels = MOST_PIXELS if args.pixels is None else args.pixels
        yield stack.enter_context(closing(DmxSender(lines, pixels)))
