"""Placing the song that a search should resemble."""

import os
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.audio.search import as_listed
from livemer.errors import LivemerError
from livemer.library.index.collection import Collection, searchable
from livemer.library.index.scores import Scores
from livemer.song import predict_songs, summarise_file

_MOST_MATCHES = 200


def locate(name: str, scores: Scores, collection: Collection) -> tuple[Array, int | None]:
    """The values of the file or song that `name` names, and its audio if the library has it."""
    if os.path.isfile(path := os.path.expanduser(name)):
        name = path
        song = collection.at(as_listed(Path(name).resolve()))
        if not (song and song.unchanged):
            if collection.model_id != scores.model_id:
                raise LivemerError(f"{name} cannot be placed among an earlier model's values: scan")
            return _listen(Path(name), scores)
    else:
        songs = collection.named(name, _MOST_MATCHES)
        songs = [song for song in songs if searchable(song.title) == searchable(name)] or songs
        if not songs:
            raise LivemerError(f"{name!r} is neither a file nor part of a title in the library")
        if len(labels := list({song.audio: song.label for song in songs}.values())) > 1:
            some = "; ".join(labels[:3])
            raise LivemerError(f"{name} matches several songs ({some}): add words, or give a file")
        song = songs[0]
    return np.array([song.estimate.arousal, song.estimate.valence]), song.audio


def _listen(path: Path, scores: Scores) -> tuple[Array, int | None]:
    from livemer.library.index.analysis import identify

    [estimate] = predict_songs(scores.model, [summarise_file(path, scores.model)])
    if estimate.state != "music":
        raise LivemerError(f"{path} holds no music: give a song")
    query = "SELECT id FROM songs WHERE fingerprint = ?"
    known = scores.database.execute(query, [identify(path)[0]]).fetchone()
    return np.array([estimate.arousal, estimate.valence]), known and known[0]
