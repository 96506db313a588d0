"""`livemer demo`."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from livemer.cli import live_options, options
from livemer.demo.sound import DemoSound, save_demo
from livemer.errors import LivemerError
from livemer.estimate import FIELDS
from livemer.files import check_outputs, written_whole
from livemer.outputs.tables import RowWriter
from livemer.tracker import Tracker


def configure(parser: argparse.ArgumentParser) -> None:
    live_options.add_rate(parser, "10, or 1 when piped")
    live_options.add_format(parser, "csv")
    parser.add_argument("--save", type=Path, metavar="WAV", help="only write the piece to a file")
    options.add_overwrite(parser)
    options.add_model(parser)
    live_options.add_playback(parser)
    live_options.add_outputs(parser)


def run(args: argparse.Namespace) -> None:
    if args.save:
        if args.save.suffix.lower() != ".wav":
            raise LivemerError(f"--save writes WAV: end {args.save} in .wav")
        check_outputs([args.save], [args.model], overwrite=args.overwrite)
        with written_whole(args.save) as draft:
            save_demo(draft)
    elif live_options.first_live_option(args) or (sys.stdout.isatty() and not args.format):
        _play(args)
    else:
        _print_trace(args)


def _play(args: argparse.Namespace) -> None:
    from livemer.audio.player import Piece, Player
    from livemer.cli.show import live_session, show

    piece = Piece("demo", lambda start: nullcontext(DemoSound(start)))
    with live_session(args, lambda: Player([piece], mute=args.mute, loop=args.loop)) as live:
        show(live, args.format, piped="csv")


def _print_trace(args: argparse.Namespace) -> None:
    sound = DemoSound()
    tracker = Tracker(sound.sample_rate, sound.channels, args.rate or 1, args.model)
    rows = RowWriter(sys.stdout, args.format or "csv", FIELDS)
    for block in sound.blocks():
        for estimate in tracker.push(block):
            rows.write(estimate.as_row())
    rows.close()
