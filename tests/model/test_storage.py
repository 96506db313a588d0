import io
import json
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from livemer import LivemerError, Tracker, track
from livemer.model import load_model, save_model, shipped_model_path
from livemer.song import rate_songs, summarise_file
from tests.sounds import RATE, numbers, tune, write_audio


def rewritten(path, change):
    """The shipped model, with `change(entries, manifest)` applied."""
    with zipfile.ZipFile(shipped_model_path()) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries["model.json"])
    change(entries, manifest)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (entries | {"model.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return path


def stored(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def enormous_header():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**7, 10**7)}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), header)
    return buffer.getvalue()


def test_the_shipped_model_is_small_and_credits_its_data():
    assert shipped_model_path().stat().st_size < 15e6
    corpora = load_model().provenance["corpora"]
    assert {corpus["name"] for corpus in corpora} == {"emomusic", "4q", "soundtracks"}
    assert all(corpus["credit"] for corpus in corpora)


def test_a_model_is_saved_as_it_was(tmp_path):
    save_model(load_model(), copy := tmp_path / "copy")
    assert load_model(copy).identity == load_model().identity
    assert Tracker(RATE, model=copy).push(tune(3)) == Tracker(RATE).push(tune(3))
    assert "model.encoder.scaler.mean" in np.load(copy, allow_pickle=False)


def test_a_model_of_format_1_gives_what_it_always_gave(tmp_path):
    """Fitted to simulated ratings, with every descriptor and kernel. Never remake the file."""
    model = load_model(Path(__file__).parent.parent / "released/descriptors-1.npz")
    song = write_audio(tmp_path / "song.wav", tune(8, beat=0.2, seed=50))
    first, *_, last = track(song, model=model)
    np.testing.assert_allclose(
        numbers([first, last, *rate_songs(model, [summarise_file(song, model)])]),
        [[0.36, 0.563, 0.798, 1.191], [0.508, 0.466, 0.341, 0.89], [0.53, 0.504, 0.248, 0.462]],
        atol=0.005,
    )


def test_a_changed_file_is_read_again(tmp_path):
    save_model(load_model(), path := tmp_path / "model")
    before = load_model(path)
    save_model(replace(before, provenance={"note": "changed"}), path)
    after = load_model(path)
    assert after.identity != before.identity and after.summary_key == before.summary_key


WEIGHTS = "model.seconds.0.process.weights.npy"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda e, m: m.update(format_version=2), "later livemer"),
        (
            lambda e, m: m["model"]["fields"]["descriptors"][1].update(type="Lyrics"),
            "later livemer",
        ),
        (lambda e, m: m["model"]["fields"].update(novelty=1), "later livemer"),
        (
            lambda e, m: m["model"]["fields"]["descriptors"][1]["fields"].update(span=10**12),
            "damaged",
        ),
        (lambda e, m: m["model"]["fields"]["descriptors"].pop(), "damaged"),
        (lambda e, m: m["model"]["fields"]["songs"].pop(), "damaged"),
        (
            lambda e, m: m["model"]["fields"]["memory"]["fields"].update(change=float("nan")),
            "damaged",
        ),
        (lambda e, m: m.update(model=None), "damaged"),
        (lambda e, m: e.pop(WEIGHTS), "damaged"),
        (lambda e, m: e.update({WEIGHTS: enormous_header()}), "damaged"),
        (lambda e, m: e.update({WEIGHTS: stored(np.zeros(3))}), "damaged"),
        (
            lambda e, m: e.update({WEIGHTS: stored(np.load(io.BytesIO(e[WEIGHTS])) * np.nan)}),
            "damaged",
        ),
        (lambda e, m: e.update({WEIGHTS: stored(np.array([print], object))}), "damaged"),
    ],
)
def test_a_wrong_model_gets_one_clear_error(tmp_path, change, cause):
    with pytest.raises(LivemerError, match=cause):
        load_model(rewritten(tmp_path / "model", change))


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.9999])
def test_a_truncated_or_scratched_file_is_refused(tmp_path, share):
    content = shipped_model_path().read_bytes()
    at = int(share * len(content))
    for number, broken in enumerate(
        [content[:at], content[:at] + b"\xa5" * 400 + content[at + 400 :]]
    ):
        (path := tmp_path / str(number)).write_bytes(broken)
        with pytest.raises(LivemerError, match=r"damaged|at most"):
            load_model(path)


def test_a_file_that_unpacks_too_far_is_refused_unread(tmp_path):
    with (
        zipfile.ZipFile(
            path := tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("model.json", "w") as entry,
    ):
        for _ in range(26):
            entry.write(bytes(10**7))
    with pytest.raises(LivemerError, match="at most 256 MB"):
        load_model(path)


def test_a_model_that_is_no_file_is_named(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(LivemerError, match="pipe is not a file"):
        load_model(tmp_path / "pipe")
    with pytest.raises(LivemerError, match=r"nothing\.npz: No such file"):
        load_model(tmp_path / "nothing.npz")
