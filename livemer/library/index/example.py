"""Placing the song that a search should resemble."""

import os
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.library.index.collection import Collection, Song
from livemer.library.index.scores import Scores
from livemer.library.index.words import searchable
from livemer.song import rank

_MOST_MATCHES = 200


def song_named(name: str, collection: Collection) -> Song | None:
    """The song with these words, or in this file; None for a file that the library lacks."""
    if os.path.isfile(path := os.path.expanduser(name)):
        return song_in(Path(path), collection)
    songs, _ = collection.named(name, _MOST_MATCHES)
    songs = [song for song in songs if searchable(song.title) == searchable(name)] or songs
    if not songs:
        raise LivemerError(f"{name!r} is neither a file nor part of a title in the library")
    if len(labels := list({song.audio: song.label for song in songs}.values())) > 1:
        some = "; ".join(labels[:3])
        raise LivemerError(f"{name} matches several songs ({some}): add words, or give a file")
    return songs[0]


def song_in(path: Path, collection: Collection) -> Song | None:
    """Known by its path, or else by its audio."""
    if song := collection.at(path):
        return song
    from livemer.library.index.analysis import identify

    query = "SELECT id FROM songs WHERE fingerprint = ?"
    known = collection.database.execute(query, [identify(path)[0]]).fetchone()
    return collection.song_of(known[0]) if known else None


def locate(name: str, scores: Scores, collection: Collection) -> tuple[Array, int | None]:
    """The values of the file or song that `name` names, and its audio if the library has it."""
    if song := song_named(name, collection):
        return np.array([song.estimate.arousal, song.estimate.valence]), song.audio
    if collection.model_id != scores.model_id:
        raise LivemerError(f"{name} cannot be placed among an earlier model's values: scan")
    estimate = rank(os.path.expanduser(name), model=scores.model)
    if estimate.state != "music":
        raise LivemerError(f"{name} holds no music: give a song")
    return np.array([estimate.arousal, estimate.valence]), None
