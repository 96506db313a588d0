"""`livemer playlist`: songs that follow a path on the plane."""

import argparse
import sys
from pathlib import Path

from livemer.cli import library_options as options
from livemer.cli.messages import say
from livemer.cli.options import add_overwrite
from livemer.cli.ranges import within
from livemer.errors import LivemerError
from livemer.files import check_outputs, written_whole
from livemer.library.index.limits import MOST_MINUTES, MOST_SONGS
from livemer.outputs.tables import FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "points", nargs="+", metavar="POINT", help="two or more: a mood word, or AROUSAL,VALENCE"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument(
        "--songs",
        type=within(1, MOST_SONGS, int),
        default=20,
        metavar="N",
        help="default: 20",
    )
    length.add_argument("--minutes", type=within(1, MOST_MINUTES), metavar="M")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.m3u8", help="save the playlist")
    add_overwrite(parser)
    options.add_listing(parser, (*FORMATS, "m3u8"))
    options.add_library(parser)


def run(args: argparse.Namespace) -> None:
    import numpy as np

    from livemer.library.index.m3u import m3u8

    path = np.array([_point(text, args.spread) for text in args.points])
    if len(path) < 2:
        raise LivemerError("a path needs two or more points, such as: calm happy")
    if args.output:
        check_outputs([args.output], [args.model], overwrite=args.overwrite)
        # This also keeps a slip of the shell's completion from overwriting a song.
        if args.output.suffix.lower() not in (".m3u8", ".m3u"):
            raise LivemerError(f"{args.output}: a playlist's name must end in .m3u8")
    with options.opened_scores(args) as scores:
        collection = options.collection_of(scores, args, with_joins=True)
        songs = collection.playlist(
            path, count=args.songs, minutes=args.minutes, spread=args.spread
        )
    minutes = sum(song.seconds for song in songs) / 60
    if len(songs) < args.songs if args.minutes is None else minutes < 0.9 * args.minutes:
        say(f"the library has only {len(songs)} songs for this, lasting {minutes:.0f} minutes")
    if args.output:
        with written_whole(args.output) as draft:
            draft.write_bytes(m3u8(songs).encode())
    if args.format == "m3u8":
        sys.stdout.buffer.write(m3u8(songs).encode())
    else:
        options.print_songs(songs, args)


def _point(text: str, spread: bool) -> tuple[float, float]:
    if text.lower() in options.MOOD_WORDS:
        return options.mood_point(text.lower(), spread)
    try:
        arousal, valence = map(within(-1, 1), text.split(","))
    except (ValueError, argparse.ArgumentTypeError):
        moods = ", ".join(options.MOOD_WORDS)
        raise LivemerError(
            f"{text} is not a point: give AROUSAL,VALENCE, each from -1 to 1, or one of {moods}"
        ) from None
    return arousal, valence
