"""`livemer playlist`: songs that follow a path on the plane."""

import argparse
import os
import sys
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from livemer.cli import library_options as options
from livemer.cli.messages import say
from livemer.cli.options import add_overwrite
from livemer.cli.ranges import within
from livemer.errors import LivemerError
from livemer.estimate import MOOD_WORDS
from livemer.files import check_outputs, written_whole
from livemer.library.index.limits import MOST_MINUTES, MOST_SONGS
from livemer.outputs.tables import FORMATS

if TYPE_CHECKING:
    from livemer.library.index.collection import Collection, Song
    from livemer.library.index.playlist import Playlist

_USUAL_SONGS = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "points",
        nargs="*",
        metavar="POINT",
        help="a mood word, or AROUSAL,VALENCE. With one, the playlist stays there",
    )
    parser.add_argument(
        "--start", metavar="SONG", help="begin with this file, or the song with these words"
    )
    parser.add_argument(
        "--from", dest="crate", type=Path, metavar="CRATE.m3u8", help="order only these songs"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument(
        "--songs",
        type=within(1, MOST_SONGS, int),
        metavar="N",
        help=f"default: {_USUAL_SONGS}, or with --from, all",
    )
    length.add_argument("--minutes", type=within(1, MOST_MINUTES), metavar="M")
    parser.add_argument("--vary-artists", action="store_true", help="no artist twice running")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.m3u8", help="save the playlist")
    parser.add_argument("--relative", action="store_true", help="paths from the playlist's folder")
    add_overwrite(parser)
    options.add_listing(parser, (*FORMATS, "m3u8"))
    options.add_filters(parser)
    options.add_library(parser)


def run(args: argparse.Namespace) -> None:
    from livemer.library.index.collection import Collection
    from livemer.library.index.m3u import m3u8

    points = [_point(text, args.spread) for text in args.points]
    if not (points or args.start):
        raise LivemerError("give a mood to stay at, or a path such as: calm happy")
    if args.output:
        check_outputs([args.output], [args.model, args.crate], overwrite=args.overwrite)
        # This also keeps a slip of the shell's completion from overwriting a song.
        if args.output.suffix.lower() not in (".m3u8", ".m3u"):
            raise LivemerError(f"{args.output}: a playlist's name must end in .m3u8")
    with options.opened_scores(args) as scores:
        model_id = options.model_with_values(scores, args)
        playlist = _playlist(Collection(scores.database, model_id, with_joins=True), points, args)
    if not playlist.songs:
        raise LivemerError("; ".join(["no song is left for this playlist", *playlist.notes[:-1]]))
    for note in playlist.notes:
        say(note)
    folder = (args.output.parent if args.output else Path()).resolve() if args.relative else None
    if args.output:
        with written_whole(args.output) as draft:
            draft.write_bytes(m3u8(playlist.songs, folder).encode())
    if args.format == "m3u8":
        sys.stdout.buffer.write(m3u8(playlist.songs, folder).encode())
    else:
        rows = (song.as_row() for song in playlist.songs)
        options.print_songs(rows, options.chosen_format(args), tags=args.tags)


def _playlist(
    collection: Collection, points: list[tuple[float, float]], args: argparse.Namespace
) -> Playlist:
    import numpy as np

    from livemer.library.index.example import song_named
    from livemer.library.index.playlist import playlist_of

    only, count, first = options.filter_of(args), args.songs or _USUAL_SONGS, None
    among = collection.matching(only) if only else np.ones(len(collection.ids), bool)
    if args.start:
        first = song_named(args.start, collection)
        if not (first and first.path.is_file()):
            raise LivemerError(f"{args.start} is not in the library, or has gone: scan it first")
        points = [*collection.places(args.spread)[collection.ids == first.id], *points]
    if args.crate:
        among &= np.isin(collection.ids, [song.id for song in _crate(args.crate, collection)])
        opener = [first.audio] if first else []
        count = args.songs or len({*collection.audio[among].tolist(), *opener})
        if count > MOST_SONGS:
            raise LivemerError(f"{args.crate} has over {MOST_SONGS} songs: choose with --songs N")
    playlist = playlist_of(
        collection,
        np.array(points),
        count=max(count, 1),
        minutes=args.minutes,
        spread=args.spread,
        among=among,
        first=first,
        vary_artists=args.vary_artists,
    )
    artists = (song.tags["artist"].casefold() for song in playlist.songs)
    if args.vary_artists and (repeats := sum(a == b != "" for a, b in pairwise(artists))):
        say(f"there are too few artists here: one follows themselves {repeats} times")
    return playlist


def _crate(path: Path, collection: Collection) -> list[Song]:
    from livemer.library.index.example import song_in
    from livemer.library.index.m3u import read_m3u

    listed = read_m3u(path)
    files, songs = list(filter(os.path.isfile, listed)), []
    if len(files) < len(listed):
        say(f"missing files left out of {path}: {len(listed) - len(files)}")
    for file in files:
        try:
            if not (song := song_in(file, collection)):
                raise LivemerError(f"{file}: the library has no value for it: scan it")
            songs.append(song)
        except LivemerError as error:
            say(f"left out {error}")
    return songs


def _point(text: str, spread: bool) -> tuple[float, float]:
    if text.lower() in MOOD_WORDS:
        return options.mood_point(text.lower(), spread)
    try:
        arousal, valence = map(within(-1, 1), text.split(","))
    except ValueError, argparse.ArgumentTypeError:
        moods = ", ".join(MOOD_WORDS)
        raise LivemerError(
            f"{text} is not a point: give AROUSAL,VALENCE, each from -1 to 1, or one of {moods}"
        ) from None
    return arousal, valence
