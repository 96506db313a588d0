"""From saved judgements to an order, an export and a model."""

import json
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest

from livemer import track
from livemer.library.index.collection import Collection
from livemer.library.index.database import open_library
from livemer.library.index.scores import Scores
from livemer.library.learning import judgements
from livemer.library.learning.judgements import Judgement
from livemer.library.learning.sitting import Sitting
from livemer.model import load_model
from livemer.training.corpora import read_corpora
from tests.support import WITHOUT_TRAIN_EXTRA


def save(library, made):
    with open_library(library.path) as database:
        database.execute("PRAGMA synchronous = OFF")
        for judgement in made:
            judgements.save(database, Judgement(*judgement))


def test_the_order_of_the_papers_tournament(library, collection):
    a, b, c, d, e, f, g, h = range(1, 9)  # The songs of 0.flac to 7.flac.
    matches = [(a, b, "b"), (c, d, "a"), (e, f, "b"), (g, h, "b"), (b, c, "a"), (f, h, "a")]
    matches.append((b, f, "b"))
    save(library, [(x, y, "valence", winner, "") for x, y, winner in matches])
    rows = library.rows("annotate", "--order")
    places = {"abcdefgh"[int(row["file"][-6])]: row["place"] for row in rows}
    assert places == {"f": 1, "b": 2, "c": 3, "h": 3, "a": 5, "d": 5, "e": 5, "g": 5}
    assert (rows[0]["position"], rows[0]["comparisons"], rows[-1]["position"]) == (1, 3, -1)
    save(library, [(9, 10, "valence", "tie", "")])
    assert {row["group"] for row in library.rows("annotate", "--order")} == {1, 2}


def test_train_reads_the_export(library, collection, tmp_path):
    save(library, [(1, 2, "arousal", "a", "=Kim"), (1, 2, "valence", "tie", "=Kim")])
    save(library, [(2, 1, "valence", "b", "=Kim"), (3, 4, "arousal", "a", "Lee")])
    library.run("annotate", "--export", export := tmp_path / "pairs.csv", "--rater", "=Kim")
    first_row = f"{collection / '0.flac'},{collection / '1.flac'},arousal,a,'=Kim"
    assert export.read_text().splitlines()[:2] == ["a,b,axis,winner,rater", first_row]
    [corpus] = read_corpora([export])
    assert [clip.path.name for clip in corpus.clips] == ["0.flac", "1.flac"]
    assert [(made.axis, made.outcome) for made in corpus.comparisons] == [(0, 1), (1, 0), (1, -1)]


def test_adapting_follows_a_contrary_listener_everywhere(library, collection, tmp_path):
    before = library.everything()
    audio = {path.decode(): song for path, song in library.sql("SELECT path, song FROM files")}
    pairs = np.random.default_rng(0).permutation(
        list(combinations(sorted(before, key=lambda file: before[file]["valence"]), 2))
    )
    save(library, [(audio[low], audio[high], "valence", "a", "Kim") for low, high in pairs])
    save(library, [(1, 2, "arousal", "a", "Lee")])
    mine = tmp_path / "mine.npz"
    arguments = ["-o", mine, "--rater", "Kim", "--library", library.path, "--format", "jsonl"]
    command = [sys.executable, "-c", WITHOUT_TRAIN_EXTRA, "adapt", *arguments]
    report = json.loads(subprocess.check_output(command, timeout=120))
    assert (report["axis"], report["judgements"], report["before"]) == ("valence", 66, 0)
    assert report["after"] > 0.8
    assert "Kim" not in json.dumps(load_model(mine).provenance["adapted"])

    after = library.everything("--model", mine)

    def column(rows, name):
        return [rows[file][name] for file in before]

    assert column(after, "arousal") == column(before, "arousal")
    assert np.corrcoef(column(before, "valence"), column(after, "valence"))[0, 1] < -0.5
    moves = [np.subtract(column(after, n), column(before, n)) for n in ("valence", "valence_rank")]
    assert np.corrcoef(moves)[0, 1] > 0.5
    traces = [[second.valence for second in track(file, model=mine)] for file in before]
    means = np.nanmean(np.array(traces, dtype=float), axis=1)
    assert np.corrcoef(means, column(after, "valence"))[0, 1] > 0.7

    # Adapting an adapted model starts afresh, or the same judgements would count twice.
    library.run("adapt", "-o", tmp_path / "again.npz", "--rater", "Kim", "--model", mine)
    assert library.everything("--model", tmp_path / "again.npz") == after


def test_nothing_precious_is_overwritten(library, folder):
    assert "no judgements" in library.refusal("adapt", "-o", folder / "mine.npz")
    save(library, [(1, 2, "arousal", "a", "")])
    for command in (["adapt", "-o"], ["annotate", "--export"]):
        for precious in (library.path, folder / "0.flac"):
            before = precious.read_bytes()
            assert str(precious) in library.refusal(*command, precious)
            assert precious.read_bytes() == before


@pytest.mark.parametrize("winner", ["a", "tie"])
def test_one_judgement_is_enough_to_run(library, tmp_path, winner):
    save(library, [(1, 2, "arousal", winner, "")])
    [report] = library.rows("adapt", "-o", tmp_path / "mine.npz")
    assert report["judgements"] == 1
    assert report["before"] == report["after"]


def test_songs_come_back_on_the_other_axis_so_that_train_can_use_them(library):
    with open_library(library.path) as database:
        collection = Collection(database, Scores(database, load_model()).model_id)
        sitting, played = Sitting(lambda: collection, None, ""), []
        for _ in range(4):
            played.append((sitting.now.axis, {song.audio for song in sitting.now.songs}))
            for _ in range(7):
                sitting.choose("a")
            sitting.next()
    axes, songs = zip(*played, strict=True)
    assert axes == ("arousal", "valence", "valence", "arousal")
    assert songs[0] == songs[1]
    assert songs[2] - songs[0] <= songs[3]
