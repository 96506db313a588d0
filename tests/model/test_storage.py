import io
import json
import os
import zipfile
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest

from livemer import LivemerError, Tracker
from livemer.model import load_model, model_digest, save_model, shipped_model_path, summary_digest
from livemer.model.storage import load_network, save_network
from tests.sounds import RATE, tune
from tests.support import ROOT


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
    assert model_digest(load_model(copy)) == model_digest(load_model())
    assert Tracker(RATE, model=copy).push(tune(3)) == Tracker(RATE).push(tune(3))
    assert "model.inputs.scaler.mean" in np.load(copy, allow_pickle=False)


def test_the_file_names_no_class_and_holds_every_field():
    def fields_of(value):
        if is_dataclass(value):
            yield from (field.name for field in fields(value))
            value = [getattr(value, field.name) for field in fields(value)]
        for item in value if isinstance(value, list | tuple) else ():
            yield from fields_of(item)

    with zipfile.ZipFile(shipped_model_path()) as archive:
        manifest = archive.read("model.json").decode()
    assert '"type"' not in manifest and '"Scaler"' not in manifest
    assert [name for name in fields_of(load_model()) if f'"{name}":' not in manifest] == []


def test_a_network_is_saved_alone_and_found_in_a_model(tmp_path):
    save_network(load_network(), tmp_path / "network")
    assert load_network(tmp_path / "network").digest == load_network(shipped_model_path()).digest
    with pytest.raises(LivemerError, match="holds no network"):
        load_network(ROOT / "tests/released/adapted-1.npz")


def test_a_changed_file_is_read_again(tmp_path):
    save_model(load_model(), path := tmp_path / "model")
    before = load_model(path)
    save_model(replace(before, provenance={"note": "changed"}), path)
    after = load_model(path)
    assert model_digest(after) != model_digest(before)
    assert summary_digest(after) == summary_digest(before)


WEIGHTS = "model.second_heads.0.gp.weights.npy"
LAYER = "model.front_ends.5.layers.join.weights.npy"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda e, m: m.update(format_version=3), "later livemer"),
        (lambda e, m: m["model"]["front_ends"][1].update(name="lyrics"), "later livemer"),
        (lambda e, m: m["model"].update(novelty=1), "later livemer"),
        (lambda e, m: m["model"]["front_ends"][1].update(span=10**12), "damaged"),
        (lambda e, m: m["model"]["front_ends"].pop(), "damaged"),
        (lambda e, m: m["model"]["front_ends"].pop(1), "damaged"),
        (lambda e, m: m["model"]["song_heads"].pop(), "damaged"),
        (lambda e, m: m["model"]["context"]["memory"].update(hazard=float("nan")), "damaged"),
        (lambda e, m: m["model"]["context"]["memory"].update(temperature=0), "damaged"),
        (lambda e, m: m["model"]["context"]["memory"].update(count=10**9), "damaged"),
        (lambda e, m: m["model"]["context"]["gate"].update(bias="high"), "damaged"),
        (lambda e, m: m["model"]["context"]["gate"].pop("bias"), "damaged"),
        (lambda e, m: e.update({LAYER: stored(np.load(io.BytesIO(e[LAYER]))[1:])}), "damaged"),
        (lambda e, m: e.update({LAYER: stored(np.load(io.BytesIO(e[LAYER])) - np.inf)}), "damaged"),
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
