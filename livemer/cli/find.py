"""`livemer find`: the songs nearest to a point, a mood or another song."""

import argparse
import math

from livemer.cli import library_options as options
from livemer.cli.ranges import within
from livemer.errors import LivemerError
from livemer.estimate import AXES, MOOD_WORDS
from livemer.outputs.tables import FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    for axis in AXES:
        parser.add_argument(
            f"--{axis}", type=within(-1, 1), metavar=axis[0].upper(), help="from -1 to 1"
        )
    parser.add_argument("--mood", type=str.lower, choices=MOOD_WORDS)
    parser.add_argument(
        "--like", metavar="SONG", help="an audio file, or words from a title in the library"
    )
    parser.add_argument(
        "--limit",
        type=within(1, math.inf, int),
        default=10,
        metavar="N",
        help="default: 10",
    )
    options.add_listing(parser, FORMATS)
    options.add_filters(parser)
    options.add_library(parser)


def run(args: argparse.Namespace) -> None:
    import numpy as np

    point = np.array([args.arousal, args.valence], dtype=float)
    targets = sum([not np.isnan(point).all(), args.mood is not None, args.like is not None])
    if targets > 1 or not (targets or options.filter_of(args)):
        raise LivemerError("give one of: --arousal and --valence, --mood, or --like")
    with options.opened_scores(args) as scores:
        collection, unlike = options.collection_of(scores, args), None
        if args.mood:
            point = np.array(options.mood_point(args.mood, args.spread))
        elif args.like is not None:
            from livemer.library.index.example import locate

            point, unlike = locate(args.like, scores, collection)
            point = collection.to_spread(point) if args.spread and len(collection.ids) else point
        songs = collection.nearest(point, args.limit, spread=args.spread, unlike=unlike)
    rows = (song.as_row() for song in songs)
    options.print_songs(rows, options.chosen_format(args), tags=args.tags)
