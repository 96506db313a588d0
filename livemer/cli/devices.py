"""`livemer devices`."""

import argparse
import sys

from livemer.audio.inputs import list_inputs
from livemer.audio.portaudio import native_errors_hidden
from livemer.cli.messages import say
from livemer.outputs.tables import FORMATS, RowWriter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="table", help="(default: table)")


def run(args: argparse.Namespace) -> None:
    with native_errors_hidden():
        inputs = list_inputs()
    if not inputs:
        say("there is no audio input: connect one, or pipe audio to `livemer listen -`")
    rows = RowWriter(sys.stdout, args.format, ("name", "channels", "sample_rate", "note"))
    for each in inputs:
        note = "system audio" if each.hears_the_output else "default" if each.is_default else ""
        rows.write(vars(each) | {"note": note})
    rows.close()
