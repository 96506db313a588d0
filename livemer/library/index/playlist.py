"""Songs that follow a path, from among those that can be played now."""

import os
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.library.index.collection import Collection, Song
from livemer.library.index.route import Stops, route_of_seconds, route_of_songs

_SPREAD_SCALE = 0.5  # Jolts are heard on the absolute scale, so spread distances are shrunk to it.


class Playlist(NamedTuple):
    songs: list[Song]
    missing: int
    """Files that it would have drawn on, had they been there."""
    is_short: bool

    @property
    def notes(self) -> list[str]:
        count, minutes = len(self.songs), sum(song.seconds for song in self.songs) / 60
        short = f"there are only {count} songs for this, lasting {minutes:.0f} minutes"
        missing = f"missing files left out: {self.missing}; plug in their drive, or scan again"
        return [missing] * bool(self.missing) + [short] * self.is_short


def playlist_of(
    collection: Collection,
    path: Array,
    *,
    count: int,
    minutes: float | None = None,
    spread: bool = False,
    among: Array | None = None,
    first: Song | None = None,
    vary_artists: bool = False,
) -> Playlist:
    """As many songs as last `minutes` if that is given, or else `count`.

    `among` is a mask of the collection's rows. `first` need not be among them.
    """
    scale, joins = _SPREAD_SCALE if spread else 1.0, collection.joins
    artists = collection.artists() if vary_artists else np.arange(len(joins))
    wanted = np.ones(len(joins), bool) if among is None else among
    opener = np.flatnonzero(collection.ids == first.id) if first else np.zeros(0, int)

    def routed(usable: Array) -> list[Song]:
        rows = np.append(opener, np.flatnonzero(usable))
        rows = rows[np.sort(np.unique(collection.audio[rows], return_index=True)[1])]
        if not len(rows):
            return []
        places = np.asfortranarray(collection.places(spread)[rows] * scale)
        ends = joins[rows, 1:3], joins[rows, 3:5]
        stops = Stops(places, *ends, joins[rows, 0], artists[rows], opens=bool(len(opener)))
        if minutes is None:
            route = route_of_songs(stops, path * scale, count)
        else:
            route = route_of_seconds(stops, path * scale, 60 * minutes)
        return collection.songs(collection.ids[rows[route]])

    songs, missing = routed(wanted), 0
    if not all(os.path.isfile(song.path) for song in songs):
        # Perhaps a whole drive is unplugged: one pass over the files beats trying for ever.
        there = collection.passing(lambda name, _: os.path.isfile(name))
        songs, missing = routed(wanted & there), int((wanted & ~there).sum())
    seconds = sum(song.seconds for song in songs)
    is_short = len(songs) < count if minutes is None else seconds < 0.9 * 60 * minutes
    return Playlist(songs, missing, is_short)
