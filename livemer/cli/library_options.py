"""What the commands that use a library share."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from livemer.cli.messages import say
from livemer.cli.options import add_model
from livemer.cli.progress import progress
from livemer.estimate import SONG_FIELDS, mood_centre
from livemer.outputs.tables import write_rows

if TYPE_CHECKING:
    from livemer.library.index.collection import Collection
    from livemer.library.index.filters import Filter
    from livemer.library.index.scores import Scores

_TABLE_FIELDS = ("title", "artist", "arousal", "valence", "mood", "file")
_TAG_FIELDS = ("title", "artist", "album", "genre", "seconds")


def add_library(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--library", type=Path, metavar="DB", help="the index (default: in your data folder)"
    )
    add_model(parser)


def add_listing(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument(
        "--spread",
        action="store_true",
        help="spread the collection evenly over the plane by rank, so that every corner has songs",
    )
    parser.add_argument("--format", choices=formats, help="default: a table, or CSV when piped")
    parser.add_argument("--tags", action="store_true", help="add tags and length to CSV and JSON")


def add_filters(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("filters (repeat one for a choice)")
    group.add_argument("--words", default="", help="all of these, in the tags or the file's name")
    for name in ("genre", "artist"):
        group.add_argument(
            f"--{name}", action="append", default=[], metavar="NAME", help=f"part of the {name}"
        )
    group.add_argument("--folder", action="append", default=[], type=Path, help="below this one")


def filter_of(args: argparse.Namespace) -> Filter:
    from livemer.library.index.filters import Filter

    return Filter(args.words, args.genre, args.artist, args.folder)


def mood_point(mood: str, spread: bool) -> tuple[float, float]:
    """Songs reach the edge of the plane only when spread."""
    return mood_centre(mood, 0.8 if spread else 0.45)


def library_path(args: argparse.Namespace) -> Path:
    from livemer.library.index.database import default_path

    return args.library or default_path()


@contextmanager
def opened_scores(args: argparse.Namespace, *, create: bool = False) -> Iterator[Scores]:
    from livemer.library.index.database import open_library
    from livemer.library.index.scores import Scores
    from livemer.model import load_model

    model = load_model(args.model)
    with open_library(library_path(args), create=create) as database:
        yield Scores(database, model)


def rescore(scores: Scores) -> None:
    """Scores, from their stored summaries, the songs that this model has not yet seen."""
    if songs := scores.unscored():
        for _ in progress(scores.score(songs), "Scoring with this model", len(songs)):
            pass


def model_with_values(scores: Scores, args: argparse.Namespace) -> int:
    """The id of the one model whose values are shown: after an upgrade, perhaps the old one."""
    rescore(scores)
    if count := scores.left_out():
        if not args.model and (earlier := scores.fuller_earlier_model()):
            say("these are an earlier release's values: `livemer scan` will renew them")
            return earlier
        say(f"this model has not heard {count} of the songs, which are left out: scan with it")
    return scores.model_id


def collection_of(scores: Scores, args: argparse.Namespace) -> Collection:
    from livemer.library.index.collection import Collection

    collection = Collection(scores.database, model_with_values(scores, args), filter_of(args))
    if not len(collection.ids):
        say("no song in the library passes these filters")
    return collection


def chosen_format(args: argparse.Namespace) -> str:
    return args.format or ("table" if sys.stdout.isatty() else "csv")


def print_songs(rows: Iterable[dict[str, Any]], format: str, *, tags: bool) -> None:
    # Programs read these by position, so the tags stay where they were before `clarity` came.
    tags_at = SONG_FIELDS.index("clarity")
    fields = ("file", *SONG_FIELDS[:tags_at], *_TAG_FIELDS * tags, *SONG_FIELDS[tags_at:])
    write_rows(rows, _TABLE_FIELDS if format == "table" else fields, format, sys.stdout)
