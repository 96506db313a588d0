"""The options of every command that runs live. Cheap to import: `file` always needs them."""

import argparse
import math
import re
from functools import partial

from livemer.cli.ranges import within
from livemer.estimate import RATES

DEFAULT_PORT = 8765
LIVE_RATE = 10
MOST_PIXELS = 160

_LIVE_OPTIONS = "port host token allow_origin osc osc_map midi artnet sacn universe pixels smooth"
_OSC_ADDRESS = re.compile(r"(/[^\x00- #*,/?\[\]{}\x7f-\U0010ffff]+)+")


def add_rate(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--rate",
        type=int,
        choices=RATES,
        metavar="HZ",
        help=f"estimates a second: 1, 2, 5 or 10 (default: {default})",
    )


def add_format(parser: argparse.ArgumentParser, when_piped: str) -> None:
    parser.add_argument(
        "--format",
        choices=("csv", "jsonl"),
        help=f"print rows, even in a terminal (default when piped: {when_piped})",
    )


def add_playback(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("playback")
    group.add_argument("--mute", action="store_true", help="keep real time, but make no sound")
    group.add_argument("--loop", action="store_true", help="start again at the end")


def add_outputs(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("live outputs")
    group.add_argument(
        "--port",
        type=_port,
        metavar="N",
        help=f"of the WebSocket and the visualiser (default: {DEFAULT_PORT}; 0 takes a free one)",
    )
    group.add_argument(
        "--host", metavar="ADDRESS", help="serve beyond this computer, with a token: 0.0.0.0"
    )
    group.add_argument(
        "--token", type=_token, help="a token that stays the same (default: a new one each run)"
    )
    group.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="let a site's pages subscribe: https://example.org",
    )
    group.add_argument(
        "--osc", action="append", default=[], type=_target, metavar="HOST:PORT", help="send OSC"
    )
    group.add_argument(
        "--osc-map",
        action="append",
        default=[],
        type=_mapping,
        metavar="NAME=/ADDRESS",
        help="send a value to another address, or by repeating, to several; NAME= leaves it out",
    )
    group.add_argument(
        "--midi",
        nargs="?",
        const="",
        metavar="PORT",
        help="send MIDI to the port with this in its name, or with none, from a virtual port",
    )
    for option, name, port in (("--artnet", "Art-Net", 6454), ("--sacn", "sACN", 5568)):
        group.add_argument(
            option,
            action="append",
            default=[],
            type=partial(_target, usual_port=port),
            metavar="HOST[:PORT]",
            help=f"send DMX over {name}",
        )
    group.add_argument(
        "--universe",
        type=within(0, 32767, int),
        metavar="N",
        help="of DMX (default: 0 for Art-Net, 1 for sACN)",
    )
    group.add_argument(
        "--pixels",
        type=within(0, MOST_PIXELS, int),
        metavar="N",
        help=f"RGB pixels in the mood's colour, from DMX channel 1 (default: {MOST_PIXELS})",
    )
    group.add_argument(
        "--smooth",
        type=seconds,
        metavar="SECONDS",
        help="calmer but slower values, in every output (default: 0)",
    )


def first_live_option(args: argparse.Namespace) -> str | None:
    """The first option given that means something only in real time."""
    for name in (*_LIVE_OPTIONS.split(), "loop", "mute"):
        value = getattr(args, name)
        if value is not None and value is not False and value != []:
            return "--" + name.replace("_", "-")
    return None


def seconds(text: str) -> float:
    """Plain seconds, or [hours:]minutes:seconds."""
    if not re.fullmatch(r"(\d{1,9}:){0,2}(\d{1,9}\.?\d*|\.\d+)", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a time such as 90, 1.5 or 1:30")
    return math.fsum(float(part) * 60**i for i, part in enumerate(reversed(text.split(":"))))


def duration(text: str) -> float:
    if not (value := seconds(text)):
        raise argparse.ArgumentTypeError("it must be more than 0")
    return value


def _port(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,5}", text) or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"'{text}' is not a port: give a number up to 65535")
    return int(text)


def _token(text: str) -> str:
    if not re.fullmatch(r"[\w.~-]{8,}", text, re.ASCII):
        raise argparse.ArgumentTypeError("it needs 8 or more letters, digits or dashes")
    return text


def _target(text: str, usual_port: int | None = None) -> tuple[str, int]:
    if usual_port and text and (":" not in text or text.endswith("]")):
        text = f"{text}:{usual_port}"
    host, _, port = text.rpartition(":")
    if not host or not _port(port):
        raise argparse.ArgumentTypeError(f"'{text}' is not HOST:PORT, such as 127.0.0.1:7000")
    return host.strip("[]"), int(port)


def _mapping(text: str) -> tuple[str, str]:
    name, equals, address = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=/ADDRESS, such as arousal=/fader/1")
    if address and not _OSC_ADDRESS.fullmatch(address):
        raise argparse.ArgumentTypeError(
            f"'{address}' is not an OSC address: each part follows a /, and is ASCII with no space"
            " and none of # * , ? [ ] { }"
        )
    return name, address
