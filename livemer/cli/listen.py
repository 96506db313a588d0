"""`livemer listen`."""

import argparse
import os
import re
from contextlib import ExitStack, closing
from pathlib import Path

from livemer.audio import inputs
from livemer.audio.device import DeviceSource
from livemer.audio.events import Source
from livemer.audio.pipe import PipeSource, RawFormat
from livemer.cli import live_options, options
from livemer.cli.show import live_session, show
from livemer.errors import LivemerError
from livemer.files import STANDARD_INPUT, check_outputs
from livemer.outputs.exports import row_format
from livemer.outputs.lines import Recording


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "pipe", nargs="?", type=_dash, metavar="-", help="read audio from standard input"
    )
    source.add_argument("--device", metavar="NAME", help="part of a name from `livemer devices`")
    source.add_argument("--system", action="store_true", help="follow what the computer plays")
    parser.add_argument(
        "--channel",
        type=_channels,
        default=(),
        metavar="N[,N]",
        help="the channels to hear, counted from 1 (default: a device's first two)",
    )
    parser.add_argument(
        "--raw",
        metavar="TYPE:RATE:CHANNELS",
        help="standard input is bare samples, such as s16le:48000:2",
    )
    parser.add_argument(
        "--duration", type=live_options.duration, metavar="SECONDS", help="stop after this long"
    )
    live_options.add_rate(parser, "10")
    live_options.add_format(parser, "jsonl")
    parser.add_argument("-o", "--output", type=Path, help="record the trace: .csv or .jsonl")
    options.add_overwrite(parser)
    options.add_assume_music(parser)
    options.add_model(parser)
    live_options.add_outputs(parser)


def run(args: argparse.Namespace) -> int:
    if args.raw and not args.pipe:
        raise LivemerError("--raw describes standard input: use it with `livemer listen -`")
    if args.output:
        recorded_format = row_format(args.output, args.format)
        check_outputs([args.output], [STANDARD_INPUT, args.model], overwrite=args.overwrite)
    with ExitStack() as stack:
        live = stack.enter_context(live_session(args, lambda: _open_source(args), args.duration))
        session, recording = live.session, None
        if args.output:
            recording = Recording(
                args.output, recorded_format, overwrite=args.overwrite, report=session.notice
            )
            session.sinks.append(stack.enter_context(closing(recording)))
        show(live, args.format, piped="jsonl")
    return 1 if recording and (recording.error or recording.lost) else 0


def _open_source(args: argparse.Namespace) -> Source:
    if args.pipe:
        if os.isatty(0):
            raise LivemerError(
                "nothing is piped in: try `ffmpeg -i IN -f wav - | livemer listen -`"
            )
        raw = RawFormat.parse(args.raw) if args.raw else None
        return PipeSource(os.dup(0), raw=raw, channels=args.channel)
    if args.system:

        def find() -> inputs.Input:
            return inputs.system_input(inputs.list_inputs())

        return DeviceSource(find(), channels=args.channel, find_again=find)
    if args.device is not None:
        chosen = inputs.named_input(args.device, inputs.list_inputs())
    else:
        chosen = inputs.default_input(behind_the_server=bool(args.channel))
    return DeviceSource(chosen, channels=args.channel)


def _dash(text: str) -> bool:
    if text != "-":
        raise argparse.ArgumentTypeError(f"for a file, use `livemer file --play {text}`")
    return True


def _channels(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[1-9]\d{0,2}(,[1-9]\d{0,2})*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a channel, such as 1 or 3,4")
    return tuple(map(int, text.split(",")))
