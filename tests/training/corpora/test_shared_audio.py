import json

import numpy as np
import pytest

from livemer.cli import main
from livemer.training.augmentation.signals import read_signal
from livemer.training.corpora import read_corpora
from livemer.training.dataset import prepare
from livemer.training.recipe import Recipe
from tests.sounds import RATE, write_audio
from tests.training.corpora.files import write_table

CODECS = (("wav", "pcm_s16le"), ("mp3", "libmp3lame"), ("m4a", "aac"), ("flac", "flac"))


@pytest.fixture(scope="module")
def excerpts(data, tmp_path_factory):
    """Ten pieces with random ratings and no artist, in four overlapping excerpts each."""
    folder, rng = tmp_path_factory.mktemp("excerpts"), np.random.default_rng(0)
    rows = ["file,arousal,valence"]
    for piece, path in enumerate(sorted((data / "emomusic/clips_45seconds").iterdir())[5::62]):
        signal, rating = read_signal(path), rng.uniform(-0.8, 0.8, 2)
        for number, (suffix, codec) in enumerate(CODECS):
            start, name = round(7.137 * number * RATE), f"{piece}-{number}.{suffix}"
            write_audio(folder / name, 0.7**number * signal[start : start + 12 * RATE], RATE, codec)
            rows.append([name, *rating])
    return write_table(folder / "ratings.csv", *rows)


def test_each_piece_is_one_group(excerpts):
    clips = prepare(read_corpora([excerpts]), Recipe()).clips
    pairs = {(clip.id.partition("-")[0], clip.group) for clip in clips}
    assert len(pairs) == len({group for _, group in pairs}) == 10


def test_random_ratings_score_no_better_than_the_mean(excerpts, capsys):
    assert main(["evaluate", str(excerpts), "--folds", "3", "--format", "json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert "10 groups of 40 clips: 40 share audio" in document["protocol"]
    r2 = document["tables"][0]["rows"][0]
    assert max(r2["arousal"]["value"], r2["valence"]["value"]) < 0.15
