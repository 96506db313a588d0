import json
from dataclasses import replace

import numpy as np
import pytest

from livemer import LivemerError, track
from livemer.features import STANDARD
from livemer.model import load_model
from livemer.model.readout import Spread
from livemer.song import rate_songs, summarise
from livemer.training import dataset as datasets
from livemer.training import extraction
from livemer.training.corpora import read_corpora
from livemer.training.dataset import Recipe, prepare
from livemer.training.fitting import fit_model
from livemer.training.spread import fit_spread
from livemer.training.takes import Take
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
        "16 clips",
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
    assert first.identity == second.identity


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
    assert (
        fit_model(dataset, Recipe(), keep).identity == fit_model(spoiled, Recipe(), keep).identity
    )


def test_too_few_clips_are_refused(corpus):
    (whole,) = read_corpora([corpus])
    with pytest.raises(LivemerError, match="needs 8 rated clips"):
        prepare([replace(whole, clips=whole.clips[:5])], Recipe())


def test_the_cache_is_used_until_the_file_changes(tmp_path, monkeypatch):
    take = Take(write_audio(tmp_path / "a.wav", tune(3)))
    (first,) = extraction.extract([take], STANDARD)
    with monkeypatch.context() as patch:
        patch.delattr(extraction, "file_windows")
        np.testing.assert_array_equal(extraction.extract([take], STANDARD)[0], first)
    write_audio(take.path, tune(5))
    assert len(extraction.extract([take], STANDARD)[0]) == 5


def test_the_whole_recipe_with_rooms_and_a_gate(corpus, data, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "_MADE_UP_NOISES", 14)
    (speech := tmp_path / "speech").mkdir()
    for path in sorted((data / "not-music/speech").iterdir())[:7]:
        (speech / path.name).symlink_to(path)
    recipe = Recipe(not_music=tmp_path, rooms=data / "rooms")
    dataset = prepare(read_corpora([corpus]), recipe)
    fold_of = {}
    for take, _, fold, _ in dataset.examples:
        for path in filter(None, (take.path, *take.responses)):
            assert fold_of.setdefault(path.stem.split("Position")[0], fold) == fold

    model = fit_model(dataset, recipe, dataset.folds > 1)
    held = [e for e in dataset.examples if e.fold <= 1 and not e.take.start]
    songs = rate_songs(model, [summarise(model, [e.windows]) for e in held])
    assert (
        np.mean([(s.state == "music") == (e.clip >= 0) for s, e in zip(songs, held, strict=True)])
        > 0.85
    )
    in_rooms = [
        (s.arousal, dataset.clips[e.clip].song[0])
        for s, e in zip(songs, held, strict=True)
        if e.take.room and e.clip >= 0 and s.state == "music"
    ]
    assert np.corrcoef(np.transpose(in_rooms))[0, 1] > 0.6


def test_intervals_follow_the_doubts_and_cover():
    rng = np.random.default_rng(0)
    doubts = Spread.doubts(rng.uniform(0.01, 0.1, 8000), rng.uniform(1, 9, 8000), rng.random(8000))
    inputs = rng.normal(size=(8000, 5)).astype(np.float32)
    true = np.sqrt(doubts @ [0.01, 0.5, 0.05, 0.04] * np.exp(0.3 * inputs[:, 0]))
    spread = fit_spread(rng.normal(0, true), doubts, inputs, np.ones(8000), optimism=1)
    assert np.median(np.abs(spread.std(doubts, inputs) / true - 1)) < 0.05


def test_the_shipped_model_is_less_sure_of_unfamiliar_sound():
    for axis in load_model().seconds:
        familiar = axis.process.inducing[:100].astype(np.float32)
        strange = np.random.default_rng(0).choice([-3, 3], familiar.shape).astype(np.float32)
        usual, odd = (
            axis.value_and_std(x, np.full(100, 20), np.zeros(100))[1] for x in (familiar, strange)
        )
        assert np.median(odd) > 1.3 * np.median(usual)
