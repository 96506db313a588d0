from pathlib import Path

import numpy as np
import pytest
import torch

from livemer.features import STANDARD
from livemer.features.network import Network
from livemer.features.scaler import Scaler
from livemer.features.stream import WindowStream
from livemer.training.augmentation.signals import normalised, read_signal
from livemer.training.augmentation.sounds import Sounds
from livemer.training.network import fitting
from livemer.training.network.module import Module
from livemer.training.network.musicnn import Musicnn
from livemer.training.network.objective import EMBEDDING, RESTORED, WINDOW
from livemer.training.network.scenes import (
    RENDITIONS,
    SECONDS,
    Material,
    Song,
    network_inputs,
    scene,
)
from livemer.training.progress import no_progress
from tests.sounds import RATE, tune
from tests.support import require


@pytest.fixture(scope="module")
def teacher(data):
    require((path := data.parent / "teacher/MSD_musicnn.npz").exists(), "musicnn's weights")
    return path


@pytest.fixture(scope="module")
def material(data, teacher):
    songs = [Song(path, 40) for path in sorted((data / "songs").glob("*.ogg"))]
    noises = [data / "not-music" / name for name in ("speech", "crowds")]
    return Material(songs, Sounds.found_in(rooms=[data / "rooms"], noises=noises), teacher)


@pytest.mark.parametrize("rate", [1, 10])
def test_the_stream_in_numpy_is_pytorchs_network(rate):
    torch.manual_seed(0)
    module = Module(RESTORED.width, sum(EMBEDDING.values())).eval()
    for bias in module.biases.values():
        bias.data.normal_(0, 0.1)
    windows, mel, pitch = network_inputs(tune(13))
    described = windows[:, WINDOW.indices(RESTORED)]
    network = Network(RESTORED.widths, EMBEDDING, Scaler.fitted_to(described), module.exported())
    with torch.no_grad():
        inputs = (torch.as_tensor(x)[None] for x in (mel, pitch, network.scaler(described)))
        expected = module(*inputs)[0]
        expected[:, -1].sigmoid_()
    stream = WindowStream([*STANDARD, network], RATE, 1, rate=rate)
    blocks = [rows for block in np.array_split(tune(13), 37) for _, rows in stream.push(block)]
    np.testing.assert_allclose(np.vstack(blocks)[::rate, WINDOW.width :], expected, atol=0.01)


def test_the_pitch_layers_treat_every_key_alike():
    torch.manual_seed(0)
    module, pitch = Module(4, 4).eval(), torch.randn(1, 20, 6, 36)
    mel, measured = torch.randn(1, 20, 64, 6), torch.randn(1, 2, 4)
    first, fifth, detuned = (module(mel, pitch.roll(n, 3).flatten(2), measured) for n in (0, 21, 1))
    assert (first - fifth).abs().max() < 1e-4 < (first - detuned).abs().max()


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("hungarian-dance", {9: 0.33, 23: 0.25, 25: 0.17}),
        ("vibe-ace", {9: 0.46, 4: 0.13, 23: 0.12}),
    ],
)
def test_the_teacher_gives_musicnns_tags(data, teacher, name, tags):
    song = normalised(read_signal(data / "songs" / f"{name}.ogg")[: 30 * RATE], -20)
    musicnn = Musicnn(teacher)
    found = np.mean([musicnn(patch)[2][-1] for patch in song.reshape(10, -1)], axis=0)
    assert np.argsort(-found)[:3].tolist() == list(tags)
    assert found[list(tags)] == pytest.approx(list(tags.values()), abs=0.05)


def test_a_scene_is_clean_then_mixed_then_noise_alone(material):
    made = scene(material, np.random.default_rng(1))
    assert made["windows"].shape == (RENDITIONS, SECONDS, WINDOW.width)
    clean, *mixed, alone = made["clarity"][:, made["song"] >= 0].astype(float).mean(axis=1)
    assert clean == 1 > max(mixed) > min(mixed) > alone == 0


def test_training_learns_and_goes_on_exactly_where_it_stopped(material, tmp_path, monkeypatch):
    for name, value in {
        "SCENES_A_SHARD": 6,
        "_BATCH": 4,
        "_CHECKPOINT_STEPS": 5,
        "_WARM_UP_STEPS": 1,
    }.items():
        monkeypatch.setattr(fitting, name, value)
    monkeypatch.setattr(fitting, "on_every_core", lambda job, calls: (job(*call) for call in calls))
    shards = fitting.make_scenes(material, tmp_path, 1, no_progress)
    made = shards[0].stat().st_mtime_ns
    assert fitting.make_scenes(material, tmp_path, 1, no_progress)[0].stat().st_mtime_ns == made

    def fit(name, report):
        return fitting.fit_network(shards, material, Path(tmp_path, name), 15, report)

    def interrupt(_):
        raise KeyboardInterrupt

    whole, resumed = [], []
    straight = fit("straight.pt", whole.append)
    with pytest.raises(KeyboardInterrupt):
        fit("stopped.pt", interrupt)
    assert fit("stopped.pt", resumed.append).digest == straight.digest
    assert resumed == whole[1:]
    first, *_, last = (float(line.split("songs ")[1].split(",")[0]) for line in whole)
    assert last < first
