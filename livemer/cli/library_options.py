"""What the commands that use a library share."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from livemer.cli.messages import say
from livemer.cli.options import add_model
from livemer.cli.progress import progress
from livemer.estimate import MOODS, SONG_FIELDS, mood_centre
from livemer.outputs.tables import RowWriter

if TYPE_CHECKING:
    from livemer.library.index.collection import Collection, Song
    from livemer.library.index.scores import Scores

MOOD_WORDS = (*MOODS, "neutral")

_TABLE_FIELDS = ("title", "artist", "arousal", "valence", "mood", "file")
_TAG_FIELDS = ("title", "artist", "album", "genre", "seconds")


def add_library(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--library", type=Path, metavar="DB", help="the index (default: in your data folder)"
    )
    add_model(parser)


def add_listing(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    # Before Python 3.14, argparse takes -1e-3, and the point -0.5,0.2, for options.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    parser.add_argument(
        "--spread",
        action="store_true",
        help="spread the collection evenly over the plane by rank, so that every corner has songs",
    )
    parser.add_argument("--format", choices=formats, help="default: a table, or CSV when piped")
    parser.add_argument("--tags", action="store_true", help="add tags and length to CSV and JSON")


def mood_point(mood: str, spread: bool) -> tuple[float, float]:
    """Songs reach the edge of the plane only when spread."""
    return mood_centre(mood, 0.8 if spread else 0.45)


def library_path(args: argparse.Namespace) -> Path:
    from livemer.library.index.database import default_path

    return args.library or default_path()


@contextmanager
def opened_scores(args: argparse.Namespace, *, create: bool = False) -> Iterator["Scores"]:
    from livemer.library.index.database import open_library
    from livemer.library.index.scores import Scores
    from livemer.model import load_model

    model = load_model(args.model)
    with open_library(library_path(args), create=create) as database:
        yield Scores(database, model)


def rescore(scores: "Scores") -> None:
    """Scores, from their stored features, the songs that this model has not yet seen."""
    if songs := scores.unscored():
        for _ in progress(scores.score(songs), "Scoring with this model", len(songs)):
            pass


def collection_of(
    scores: "Scores", args: argparse.Namespace, *, with_joins: bool = False
) -> "Collection":
    from livemer.library.index.collection import Collection

    rescore(scores)
    model_id = scores.model_id
    if count := scores.left_out():
        if not args.model and (earlier := scores.fuller_earlier_model()):
            model_id = earlier
            say("these are an earlier release's values: `livemer scan` will renew them")
        else:
            say(
                f"this model needs other features, so leaves out {count} of the songs: scan with it"
            )
    return Collection(scores.database, model_id, with_joins=with_joins)


def write_rows(
    rows: Iterable[dict[str, Any]], fields: Sequence[str], format: str, stream: TextIO
) -> None:
    writer = RowWriter(stream, format, fields)
    for row in rows:
        writer.write(row)
    writer.close()


def chosen_format(args: argparse.Namespace) -> str:
    return args.format or ("table" if sys.stdout.isatty() else "csv")


def print_songs(songs: Iterable["Song"], args: argparse.Namespace) -> None:
    format = chosen_format(args)
    # Programs read these by position, so the tags stay where they were before `clarity` came.
    tags_at = SONG_FIELDS.index("clarity")
    tags = _TAG_FIELDS if args.tags else ()
    fields = ("file", *SONG_FIELDS[:tags_at], *tags, *SONG_FIELDS[tags_at:])
    rows = (song.as_row() for song in songs)
    write_rows(rows, _TABLE_FIELDS if format == "table" else fields, format, sys.stdout)
