"""Readers of the public corpora, in the layouts that their publishers use."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.audio.search import find_audio
from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.training.corpora.audio_names import plain_id
from livemer.training.corpora.consistency import axes_look_swapped
from livemer.training.corpora.corpus import Comparison, Labels, Listing
from livemer.training.corpora.labels import TimedRatings, join_labels, song_values, traces_from_rows
from livemer.training.corpora.table import Scale, Table, read_table, read_text

_QUADRANTS = {"Q1": (1, 1), "Q2": (1, -1), "Q3": (-1, -1), "Q4": (-1, 1)}
_LAST_EMOMUSIC_ID = 1000


class Download:
    """A corpus's folder, whose tables are found by name wherever they were unpacked."""

    def __init__(self, root: Path, files: Iterable[Path]) -> None:
        self.root = root
        self.files = {path.name.casefold(): path for path in files}
        self.opened: list[Path] = []

    def path(self, name: str) -> Path:
        if name not in self.files:
            raise LivemerError(f"{self.root} has no {name}: unpack the corpus's whole download")
        self.opened.append(self.files[name])
        return self.files[name]

    def table(self, name: str, *landmarks: str, ragged: bool = False) -> Table:
        return read_table(self.path(name), *landmarks, ragged=ragged)

    def audio(self, folder: str = "") -> dict[str, Path]:
        """The audio by id. Where `folder` exists, other audio is not the rated excerpts."""
        paths = list(find_audio([self.root]))
        inside = [p for p in paths if folder in map(str.casefold, p.relative_to(self.root).parts)]
        return {plain_id(path.stem): path for path in inside or paths}


def _ids(table: Table, *names: str) -> list[str]:
    return [plain_id(text) for text in table.texts(table.column(*names))]


def _by_id(table: Table, ids: list[str], name: str) -> dict[str, str]:
    return dict(zip(ids, table.texts(table.column(name)), strict=True))


def _pairs(table: Table, names: Iterable[str], scale: Scale) -> Array:
    return np.column_stack([table.ratings(table.column(name), scale) for name in names])


def _mediaeval_traces(download: Download, pattern: str) -> dict[str, TimedRatings]:
    """From a table for each axis, with a row a clip and a column a time."""
    axes = []
    for axis in AXES:
        table = download.table(pattern.format(axis), "song_id")
        matches = (re.fullmatch(r"sample_(\d+)ms", name.casefold()) for name in table.headings)
        columns = {i: int(match[1]) / 1000 for i, match in enumerate(matches) if match}
        if not columns:
            raise LivemerError(f"{table.path} has no columns such as sample_15000ms")
        values = np.column_stack([table.ratings(column, (-1, 1)) for column in columns])
        times = np.array(list(columns.values()))
        rows = zip(_ids(table, "song_id"), values, strict=True)
        axes.append({clip: (times[~np.isnan(row)], row[~np.isnan(row)]) for clip, row in rows})
    traces = {}
    for clip in filter(axes[1].__contains__, axes[0]):
        (arousal_times, arousal), (valence_times, valence) = axes[0][clip], axes[1][clip]
        times, left, right = np.intersect1d(arousal_times, valence_times, return_indices=True)
        if len(times):
            traces[clip] = times, np.column_stack([arousal[left], valence[right]])
    return traces


def _mediaeval_artists(table: Table) -> dict[str, str]:
    # In some rows the title has run into the artist's cell, after a hyphen.
    artists = _by_id(table, _ids(table, "song_id", "id"), "artist")
    return {clip: re.sub(r"(?<=.{5})-.*", "", name) for clip, name in artists.items()}


def read_emomusic(download: Download) -> Listing:
    static = download.table("static_annotations.csv", "song_id")
    info = download.table("songs_info.csv", "song_id")
    split = _by_id(info, _ids(info, "song_id"), "Mediaeval 2013 set")
    labels = join_labels(
        song_values(_ids(static, "song_id"), _pairs(static, (f"mean_{a}" for a in AXES), (1, 9))),
        _mediaeval_traces(download, "{}_cont_average.csv"),
        _mediaeval_artists(info),
    )
    return Listing(
        name="emomusic",
        labels=[replace(x, official_test=split.get(x.id) == "evaluation") for x in labels],
        audio=download.audio("clips_45seconds"),
        numbering="mediaeval",
        credit="emoMusic: Soleymani, Caro, Schmidt, Sha and Yang, 2013; for non-profit research",
    )


def read_deam(download: Download) -> Listing:
    songs: dict[str, Array] = {}
    artists: dict[str, str] = {}
    for name in sorted(download.files):
        if name.startswith("static_annotations_averaged_songs"):
            static = download.table(name, "song_id")
            values = _pairs(static, (f"{axis}_mean" for axis in AXES), (1, 9))
            songs |= song_values(_ids(static, "song_id"), values)
        elif re.fullmatch(r"metadata_201\d\.csv", name):
            artists |= _mediaeval_artists(download.table(name, "artist", ragged=True))
    labels = join_labels(songs, _mediaeval_traces(download, "{}.csv"), artists)

    # Some copies have the per-song columns swapped in the rows that came from emoMusic.
    inherited = {x.id: x for x in labels if x.id.isdecimal() and int(x.id) <= _LAST_EMOMUSIC_ID}
    notes = []
    if axes_look_swapped(list(inherited.values())):
        labels = [
            replace(x, song=x.song[::-1]) if x.id in inherited and x.song is not None else x
            for x in labels
        ]
        notes.append(
            f"per-song arousal and valence were swapped for ids up to {_LAST_EMOMUSIC_ID},"
            " against the per-second ratings, and have been put right"
        )
    return Listing(
        name="deam",
        labels=labels,
        audio=download.audio("memd_audio"),
        numbering="mediaeval",
        notes=tuple(notes),
        credit="DEAM: Aljanaki, Yang and Soleymani, 2017; non-commercial",
    )


def read_pmemo(download: Download) -> Listing:
    static = download.table("static_annotations.csv", "musicId")
    timed = download.table("dynamic_annotations.csv", "musicId")
    info = download.table("metadata.csv", "musicId")
    times = timed.numbers(timed.column("frameTime"))
    return Listing(
        name="pmemo",
        labels=join_labels(
            song_values(_ids(static, "musicId"), _pairs(static, AXES, (0, 1))),
            traces_from_rows(_ids(timed, "musicId"), times, _pairs(timed, AXES, (0, 1))),
            _by_id(info, _ids(info, "musicId"), "artist"),
        ),
        audio=download.audio("chorus"),
        numbering="pmemo",
        credit="PMEmo: Zhang et al., 2018; non-commercial",
    )


def read_4q(download: Download) -> Listing:
    table = download.table("panda_dataset_taffc_annotations.csv", "Song")
    info = download.table("panda_dataset_taffc_metadata.csv", "Song")
    artists = _by_id(info, _ids(info, "Song"), "Artist")
    labels = []
    quadrants = table.texts(table.column("Quadrant"))
    for row, (clip, quadrant) in enumerate(zip(_ids(table, "Song"), quadrants, strict=True)):
        if quadrant.upper() not in _QUADRANTS:
            raise table.error(row, f"the quadrant {quadrant!r} is not one of Q1 to Q4")
        signs = np.array(_QUADRANTS[quadrant.upper()], dtype=float)
        labels.append(Labels(id=clip, group=artists.get(clip, ""), quadrant=signs))
    return Listing(
        name="4q",
        labels=labels,
        audio=download.audio(),
        numbering="4q",
        credit="4Q: Panda, Malheiro and Paiva, 2018; published for research",
    )


def read_soundtracks(download: Download) -> Listing:
    table = download.table("mean_ratings_set1.csv", "number")
    tracks = download.table("set1_tracklist.csv", "Nro")
    ids = _ids(table, "number")
    songs = song_values(ids, _pairs(table, ("energy", "valence"), (1, 7)))
    albums = _by_id(tracks, _ids(tracks, "Nro"), "Album name")
    return Listing(
        name="soundtracks",
        labels=join_labels(songs, {}, albums),
        audio=download.audio("set1"),
        numbering="soundtracks",
        credit="Soundtracks: Eerola and Vuoskoski, 2011; for academic research",
    )


def read_musav(download: Download) -> Listing:
    outcomes = {"a": 1, "b": -1, "ab": 0, "not_selected": None}
    comparisons = []
    for axis, name in enumerate(AXES):
        path = download.path(f"annotations.{name}.all")
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if not line.strip():
                continue
            try:
                pair = json.loads(line)
                a, b, outcome = pair["songid_a"], pair["songid_b"], outcomes[pair["higher_value"]]
            except ValueError, KeyError, TypeError:
                raise LivemerError(
                    f"{path}, line {number}: not JSON with songid_a, songid_b and higher_value"
                ) from None
            if outcome is not None:
                comparisons.append(Comparison(str(a), str(b), axis, outcome))
    return Listing(
        name="musav",
        labels=[],
        comparisons=comparisons,
        audio=download.audio(),
        numbering="musav",
        credit="MusAV: Bogdanov et al., 2022; non-commercial",
    )


READERS: dict[tuple[str, ...], Callable[[Download], Listing]] = {
    ("arousal_cont_average.csv",): read_emomusic,
    ("static_annotations_averaged_songs_1_2000.csv",): read_deam,
    ("dynamic_annotations.csv", "static_annotations.csv", "metadata.csv"): read_pmemo,
    ("panda_dataset_taffc_annotations.csv",): read_4q,
    ("mean_ratings_set1.csv",): read_soundtracks,
    ("annotations.arousal.all",): read_musav,
}
"""Each reader, under the names of files that only its corpus has."""
