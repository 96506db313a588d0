"""`livemer rank`: one value for each whole song."""

import argparse
import sys
from pathlib import Path

from livemer.cli.messages import say
from livemer.cli.options import add_model
from livemer.cli.progress import progress
from livemer.errors import LivemerError
from livemer.estimate import SONG_FIELDS
from livemer.outputs.tables import FORMATS, RowWriter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    parser.add_argument("--format", choices=FORMATS, help="default: table in a terminal, else csv")
    add_model(parser)


def run(args: argparse.Namespace) -> int:
    from livemer.audio.search import find_audio
    from livemer.model import load_model
    from livemer.parallel import each_file
    from livemer.song import predict_songs, summarise_file

    model, paths = load_model(args.model), list(find_audio(args.paths))
    if not paths:
        raise LivemerError(f"there are no audio files in {', '.join(map(str, args.paths))}")
    format = args.format or ("table" if sys.stdout.isatty() else "csv")
    failed = False
    results = progress(each_file(summarise_file, paths, args.model), "Rating", len(paths))
    writer = RowWriter(sys.stdout, format, ("file", *SONG_FIELDS))
    for path, summary in results:
        if isinstance(summary, LivemerError):
            say(str(summary))
            failed = True
        else:
            writer.write({"file": str(path)} | predict_songs(model, [summary])[0].as_row())
    writer.close()
    return int(failed)
