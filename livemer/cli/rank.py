"""`livemer rank`: one value for each whole song."""

import argparse
import sys
from pathlib import Path

from livemer.cli.messages import say
from livemer.cli.options import add_assume_music, add_explain, add_model
from livemer.cli.progress import progress
from livemer.errors import LivemerError
from livemer.estimate import SONG_FIELDS
from livemer.outputs.tables import FORMATS, RowWriter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    parser.add_argument("--format", choices=FORMATS, help="default: table in a terminal, else csv")
    add_explain(parser)
    add_assume_music(parser)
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
    results = each_file(summarise_file, paths, args.model, args.assume_music)
    parts = model.part_fields if args.explain else ()
    writer = RowWriter(sys.stdout, format, ("file", *SONG_FIELDS, *parts))
    for path, summary in progress(results, "Rating", len(paths)):
        if isinstance(summary, LivemerError):
            say(str(summary))
            failed = True
        else:
            [estimate] = predict_songs(model, [summary], explain=args.explain)
            writer.write({"file": str(path)} | estimate.as_row())
    writer.close()
    return int(failed)
