import json
from dataclasses import replace

import numpy as np
import pytest

from livemer import LivemerError, track
from livemer.features import STANDARD
from livemer.model import load_model, model_digest
from livemer.model.head import Conditions, VarianceModel
from livemer.song import predict_songs, summarise
from livemer.training import extraction
from livemer.training.augmentation.augmentation import Augmentation
from livemer.training.corpora import read_corpora
from livemer.training.dataset import prepare
from livemer.training.fitting.model import fit_model
from livemer.training.fitting.rows import Rows
from livemer.training.fitting.swell import fit_swell
from livemer.training.fitting.variance import fit_variance
from livemer.training.recipe import Recipe
from tests.sounds import tune, write_audio
from tests.support import run_livemer

BEATS = np.geomspace(0.125, 0.8, 8)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Simulated ratings: faster is more aroused, and major is happier."""
    folder, lines = tmp_path_factory.mktemp("corpus"), ["file,artist,arousal,valence"]
    for number in range(16):
        beat, minor = BEATS[number // 2], bool(number % 2)
        write_audio(folder / f"{number}.wav", tune(8, beat=beat, minor=minor, seed=number))
        lines.append(f"{number}.wav,band {number // 2},{0.7 - number // 2 / 5:.1f},{0.5 - minor}")
    (folder / "broken.wav").write_text("not a song")
    write_audio(folder / "unrated.wav", tune(2))
    (folder / "ratings.csv").write_text("\n".join([*lines, "broken.wav,x,0,0", "absent.wav,x,0,0"]))
    return folder


def test_train_reports_what_it_skips_and_gives_a_model_that_tracks(corpus, tmp_path):
    result = run_livemer("train", corpus, "-o", tmp_path / "model")
    assert result.returncode == 0 and result.stdout == "", result.stderr
    for words in (
        "1 with labels but no audio",
        "1 with audio but no labels",
        "broken.wav",
        "16 clips, on the scale of corpus",
        "non-commercial",
    ):
        assert words in result.stderr
    fast = write_audio(tmp_path / "fast.wav", tune(8, beat=0.15, seed=99))
    slow = write_audio(tmp_path / "slow.wav", tune(8, beat=0.6, minor=True, seed=99))
    *_, happy = track(fast, model=tmp_path / "model")
    *_, sad = track(slow, model=tmp_path / "model")
    assert happy.arousal > 0.2 > -0.2 > sad.arousal and happy.valence > 0.1 > -0.1 > sad.valence
    lines = run_livemer(
        "rank", fast, slow, "--model", tmp_path / "model", "--format", "jsonl"
    ).stdout
    high, low = map(json.loads, lines.splitlines())
    assert high["arousal_rank"] > 0.6 > 0.4 > low["arousal_rank"]


def test_the_output_cannot_be_an_input(corpus):
    before = (corpus / "ratings.csv").read_bytes()
    result = run_livemer("train", corpus, "-o", corpus / "ratings.csv")
    assert "also an input" in result.stderr and (corpus / "ratings.csv").read_bytes() == before


@pytest.mark.parametrize("recipe", [Recipe(), Recipe("markov", "SE*RQ", seed=3)])
def test_a_seed_repeats_the_model(corpus, recipe):
    first, second = (fit_model(prepare(read_corpora([corpus]), recipe), recipe) for _ in range(2))
    assert model_digest(first) == model_digest(second)


def test_held_out_clips_leave_no_mark(corpus):
    dataset = prepare(read_corpora([corpus]), Recipe())
    keep = dataset.folds != 0
    spoiled = replace(
        dataset,
        clips=[
            c if kept else replace(c, song=-c.song)
            for c, kept in zip(dataset.clips, keep, strict=True)
        ],
        examples=[
            e if keep[e.clip] else e._replace(windows=e.windows + 1) for e in dataset.examples
        ],
    )
    first, second = (fit_model(each, Recipe(), keep) for each in (dataset, spoiled))
    assert model_digest(first) == model_digest(second)


def test_too_few_clips_are_refused(corpus):
    (whole,) = read_corpora([corpus])
    with pytest.raises(LivemerError, match="needs 8 rated clips"):
        prepare([replace(whole, clips=whole.clips[:5])], Recipe())


def test_the_cache_is_used_until_the_file_changes(tmp_path, monkeypatch):
    version = Augmentation(write_audio(tmp_path / "a.wav", tune(3)))
    (first,) = extraction.extract([version], STANDARD)
    with monkeypatch.context() as patch:
        patch.delattr(extraction, "file_windows")
        patch.chdir(tmp_path)
        for same in (version, Augmentation(version.path.relative_to(tmp_path))):
            np.testing.assert_array_equal(extraction.extract([same], STANDARD)[0], first)
    write_audio(version.path, tune(5))
    assert len(extraction.extract([version], STANDARD)[0]) == 5


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "cache").write_text("a file where the folder should be")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    version = Augmentation(write_audio(tmp_path / "a.wav", tune(3)))
    assert len(extraction.extract([version], STANDARD)[0]) == 3


def test_the_whole_recipe_with_rooms_and_noises(corpus, data):
    recipe = Recipe(not_music=[data / "not-music/crowds"], rooms=[data / "rooms"])
    dataset = prepare(read_corpora([corpus]), recipe)
    model = fit_model(dataset, recipe, dataset.folds > 1)
    kept_back = recipe.sounds.part(held_out=True)
    used = {*model.provenance["rooms"], *model.provenance["noises"]}
    assert "crowd1.opus" in used and str(data) not in json.dumps(model.provenance)
    assert used.isdisjoint(path.name for path in (*kept_back.rooms, *kept_back.noises))
    assert model.provenance["gate"]["borrowed_from_network"] == load_model().network.digest

    held = [e for e in dataset.examples if dataset.folds[e.clip] <= 1 and e.version.condition]
    songs = predict_songs(model, [summarise(model, [e.windows]) for e in held])
    pairs = [
        (s.arousal, dataset.clips[e.clip].song[0])
        for s, e in zip(songs, held, strict=True)
        if s.mood
    ]
    assert len(pairs) > 0.7 * len(held) and np.corrcoef(np.transpose(pairs))[0, 1] > 0.6


def test_the_chosen_corpus_sets_the_scale(corpus):
    (whole,) = read_corpora([corpus])
    shifted = [replace(c, corpus="high", song=0.6 + c.song / 4) for c in whole.clips[1::2]]
    corpora = [replace(whole, clips=whole.clips[::2]), replace(whole, name="high", clips=shifted)]
    centres = {}
    for name in (whole.name, "high"):
        model = fit_model(prepare(corpora, Recipe(scale=name)), Recipe(scale=name))
        centres[model.provenance["scale"]] = model.song_heads[0].gp.offset
    assert centres == pytest.approx({whole.name: 0, "high": 0.6}, abs=0.15)
    with pytest.raises(LivemerError, match=f"choose from {whole.name}, high"):
        prepare(corpora, Recipe(scale="low"))


def test_a_drift_of_the_ratings_is_not_taken_for_a_swell():
    time, yes = np.tile(np.arange(30.0), 50), np.ones(1500, bool)
    swell = np.random.default_rng(0).normal(0, 2, 1500) + time / 5
    rows = Rows(
        **dict.fromkeys(Rows.__annotations__, yes)
        | {"clip": np.arange(1500) // 30, "swell_db": swell}
    )
    ratings = np.column_stack([0.01 * swell + 0.02 * time, 0.02 * time])
    assert fit_swell(rows, ratings) == pytest.approx([0.01, 0], abs=0.001)


def test_intervals_follow_each_term_and_cover():
    rng = np.random.default_rng(0)
    conditions = Conditions(rng.uniform(1, 9, 8000), rng.random(8000), rng.random(8000))
    terms = VarianceModel.terms(rng.uniform(0.01, 0.1, 8000), conditions)
    inputs = rng.normal(size=(8000, 5)).astype(np.float32)
    true = np.sqrt(terms @ [0.01, 0.6, 0.06, 0.04, 0.2] * np.exp(0.3 * inputs[:, 0]))
    residuals = rng.normal(0, true)
    fitted, wary = (
        fit_variance(residuals, terms, inputs, np.ones(8000), optimism=1, prior_variance=prior)
        for prior in (0.1, 0.64)
    )
    assert np.median(np.abs(fitted.std(terms, inputs) / true - 1)) < 0.05

    clear_and_unheard = Conditions(np.full(2, 4), np.array([0, 1]), np.array([1, 0]))
    extremes = VarianceModel.terms(np.full(2, 0.055), clear_and_unheard), np.zeros((2, 5))
    assert wary.std(*extremes) == pytest.approx([fitted.std(*extremes)[0], 0.8], abs=0.005)


def test_the_shipped_model_is_less_sure_of_unfamiliar_sound():
    settled = Conditions(np.full(100, 20), np.zeros(100), np.ones(100))
    for head in load_model().second_heads:
        familiar = head.gp.inducing[:100].astype(np.float32)
        strange = np.random.default_rng(0).choice([-3, 3], familiar.shape).astype(np.float32)
        usual, odd = (head.predict(inputs, settled)[1] for inputs in (familiar, strange))
        assert np.median(odd) > 1.3 * np.median(usual)
