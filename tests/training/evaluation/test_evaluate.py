import json
import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from livemer import Tracker
from livemer.cli import main
from livemer.model import load_model, model_digest, save_model
from livemer.model.personal import Personal
from livemer.training.corpora import clips_of, read_corpora
from livemer.training.dataset import prepare
from livemer.training.evaluation.protocols import protocol_for
from livemer.training.fitting.model import fit_model
from livemer.training.recipe import Recipe
from tests.training.corpora.files import write_table
from tests.training.evaluation.music import RATE, RATINGS, SECONDS, TEST_CLIPS, piece


@pytest.fixture
def evaluate(capsys):
    def run(*arguments):
        assert main(["evaluate", *map(str, arguments), "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def table(document, name):
    return next(x for x in document["tables"] if x["name"] == name)


def row(document, name, **cells):
    return next(x for x in table(document, name)["rows"] if cells.items() <= x.items())


def trained(corpus, path, **choices):
    recipe = Recipe(**choices)
    save_model(fit_model(prepare(read_corpora([corpus]), recipe), recipe), path)
    return path


@pytest.fixture(scope="module")
def model(own, tmp_path_factory):
    return trained(own, tmp_path_factory.mktemp("model") / "own.model")


def test_folds_give_tables_json_and_plots(emomusic, tmp_path, capsys):
    options = ["--folds", 3, "--json", tmp_path / "out.json", "--plots", tmp_path / "plots"]
    options += ["--predictions", tmp_path / "rows.csv"]
    assert main(["evaluate", *map(str, [emomusic, *options])]) == 0
    text, document = capsys.readouterr().out, json.loads((tmp_path / "out.json").read_text())
    assert table(document, "second")["facts"]["seconds"] == len(RATINGS) * (SECONDS - 1)
    for kind in ("song", "second"):
        for axis in ("arousal", "valence"):
            ours = row(document, kind, measure="R2", predictor="livemer")[axis]
            assert ours["value"] > 0.6 and ours["low"] < ours["value"] < ours["high"]
            assert row(document, kind, measure="R2", predictor="the mean")[axis]["value"] < 0
    assert "emomusic, per song: 36 clips" in text
    assert len(set(document["models"])) == 3 and "18 groups of 36 clips" in document["protocol"]
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert rows.groupby("group").fold.nunique().eq(1).all() and set(rows.fold) == {1, 2, 3}
    for kind, own in rows.groupby("kind"):
        r2 = 1 - ((own.valence - own.valence_rated) ** 2).mean() / own.valence_rated.var(ddof=0)
        assert r2 == pytest.approx(row(document, kind, measure="R2")["valence"]["value"], abs=1e-3)
    plots = sorted((tmp_path / "plots").iterdir())
    assert [x.stem for x in plots] == ["calibration", "predicted-against-rated", "traces"]
    assert all(imread(path).std() > 0.05 for path in plots)


def test_ratings_that_the_audio_does_not_hold_cannot_be_predicted(own, tmp_path, evaluate):
    """A clip that reached its own model would be recalled."""
    ratings = np.random.default_rng(1).uniform(-0.7, 0.7, (20, 2))
    rows = ([own / f"{clip}.wav", *pair] for clip, pair in enumerate(ratings))
    document = evaluate(
        write_table(tmp_path / "r.csv", "file,arousal,valence", *rows), "--folds", 2
    )
    figures = row(document, "song", measure="R2")
    assert max(figures["arousal"]["value"], figures["valence"]["value"]) < 0.15


@pytest.mark.parametrize("split", ["folds", "across"])
def test_every_clip_is_tested_once_and_never_beside_its_artist(emomusic, own, split):
    clips = clips_of(read_corpora([emomusic, own]))
    groups, splits = np.array([x.group for x in clips]), protocol_for(clips, split, None, 0).splits
    assert (sum(test for _, test in splits) == 1).all()
    for train, test in splits:
        assert train.any() and not set(groups[train]) & set(groups[test])


def test_the_official_split_tests_its_own_clips(emomusic, evaluate):
    document = evaluate(emomusic, "--split", "official")
    assert table(document, "song")["facts"]["clips"] == TEST_CLIPS
    assert row(document, "song", measure="r")["valence"]["value"] > 0.8


def test_across_corpora(emomusic, own, evaluate):
    facts = [x["facts"] for x in evaluate(emomusic, own, "--split", "across")["tables"]]
    assert [(x["corpus"], x["clips"]) for x in facts] == [*[("emomusic", 36)] * 2, ("own", 20)]


def test_a_finished_model_skips_its_clips_and_their_artists(emomusic, own, model, evaluate):
    document = evaluate(emomusic, own, "--model", model)
    assert {(x["facts"]["corpus"], x["facts"]["clips"]) for x in document["tables"]} == {
        ("emomusic", 34)
    }
    assert "22 of 56" in document["protocol"]
    assert document["models"] == [model_digest(load_model(model))]


def test_an_adapted_model_is_not_scored_on_its_listeners_songs(own, model, tmp_path, capsys):
    personal = Personal(np.zeros((len(load_model(model).rankers), 2)), np.eye(2), np.ones(2))
    save_model(replace(load_model(model), personal=personal), tmp_path / "adapted")
    assert main(["evaluate", str(own), "--model", str(tmp_path / "adapted")]) == 1
    assert "an adapted model" in capsys.readouterr().err


def test_an_unreadable_clip_is_named_and_the_rest_are_scored(emomusic, model, tmp_path, capsys):
    copy = shutil.copytree(emomusic, tmp_path / "copy")
    (copy / "clips_45seconds" / "20.wav").write_text("not audio")
    assert main(["evaluate", str(copy), "--model", str(model)]) == 0
    output = capsys.readouterr()
    assert "20.wav" in output.err and "per song: 33 clips" in output.out


def rise_within_one_stream(model):
    signal = np.concatenate([piece(-0.5, -0.5, 10), piece(0.5, 0.5, 30)])
    trace = Tracker(RATE, model=model).push(signal)
    return trace[-1].arousal - trace[8].arousal, trace[-1].valence - trace[8].valence


def test_per_song_ratings_alone_give_a_model_that_tracks(model):
    assert min(rise_within_one_stream(model)) > 0.4


def test_comparisons_alone_give_a_model_that_tracks(own, tmp_path):
    rows = [
        [own / f"{a}.wav", own / f"{b}.wav", axis, "a" if values[a] > values[b] else "b"]
        for axis, values in zip(("arousal", "valence"), -RATINGS.T, strict=True)
        for a, b in list(combinations(range(20), 2))[::3]
    ]
    pairs = write_table(tmp_path / "pairs.csv", "a,b,axis,winner", *rows)
    assert min(rise_within_one_stream(trained(pairs, tmp_path / "m"))) > 0.25


def test_markovs_features_and_kernel_make_a_model_like_any_other(own, tmp_path):
    model = trained(own, tmp_path / "m", features="markov", kernel="SE*RQ")
    assert min(rise_within_one_stream(model)) > 0.25


def test_markovs_paper(emomusic, evaluate):
    document = evaluate(emomusic, "--paper", "markov", "--kernel", "se * rq")
    best = row(document, "table1", kernel="SE*RQ")
    assert (best["their_arousal"], best["their_valence"]) == (0.671, 0.437)
    for name, methods in (("table1", 4), ("table2", 5)):
        rows = table(document, name)["rows"]
        assert len(rows) == methods and rows[-1]["method"] == "livemer"
        assert all(x["arousal"] > 0.3 for x in rows if x["method"] != "GP, a subset")
    subset, every = (
        row(document, "table2", method=f"GP, {x}") for x in ("a subset", "every second")
    )
    assert subset["valence"] < every["valence"]
    official = {x["measure"]: x["arousal"] for x in table(document, "table3")["rows"]}
    assert official["RSQ"] > 0.6
    assert official["MAE"] ** 2 + official["AE-std"] ** 2 == pytest.approx(
        official["MSE"], abs=1e-4
    )


def test_yangs_paper(emomusic, evaluate, tmp_path):
    document = evaluate(emomusic, "--paper", "yang", "--splits", 5, "--plots", tmp_path)
    assert row(document, "table2_ratings", axis="valence", method="ListNet")["their_tau"] == 0.428
    for x in table(document, "table2_ratings")["rows"]:
        assert (x["tau"] > 0.5) == (x["method"] != "random")
    assert row(document, "table2_tournaments", method="ListNet")["rated"] > 0.2
    covered = {x["placed_by"]: x["coverage"] for x in table(document, "plane")["rows"]}
    assert covered["ranks, evenly"] > covered["regression (SVR)"]
    assert imread(tmp_path / "plane.png").std() > 0.05


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--split", "official"], "evaluation set"),
        (["--split", "across"], "two or more"),
        (["--folds", "21"], "21 artists"),
        (["--model", "MODEL"], "trained on all 20 clips"),
        (["--model", "MODEL", "--kernel", "SE"], "--kernel does nothing with --model"),
        (["--paper", "markov", "--kernel", "SE/RQ"], "cannot read the kernel"),
        (["--paper", "yang", "--features", "lyrics"], "no feature set 'lyrics'"),
        (["--json", "TABLE"], "also an input"),
        (["--json", "MISSING"], "cannot write"),
    ],
)
def test_a_mistake_gets_one_line(own, model, capsys, options, cause):
    places = {"MODEL": model, "TABLE": own / "ratings.csv", "MISSING": own / "no" / "out.json"}
    assert main(["evaluate", str(own), *(str(places.get(x, x)) for x in options)]) == 1
    output = capsys.readouterr()
    assert cause in output.err.splitlines()[-1] and not output.out
