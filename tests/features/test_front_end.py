from dataclasses import dataclass, replace

import pytest

from livemer.features import DESCRIPTOR_TYPES, STANDARD, Harmony, Timbre, tonality
from livemer.features.descriptor import _PROBE_RESOLUTION
from livemer.features.front_end import Columns, digest_of
from livemer.model import load_model


def test_columns_are_found_by_name():
    columns = Columns({"a": 2, "b": 1, "c": 3})
    assert columns.indices(["c", "a"]).tolist() == [3, 4, 5, 0, 1]
    assert (columns.index("b"), columns.index("c#1"), columns.width) == (2, 4, 6)
    assert dict(columns.only(["c", "a#0"])) == {"c": slice(0, 3), "a#0": slice(3, 4)}
    with pytest.raises(KeyError):
        columns.indices(["d"])


def test_libraries_keep_their_windows():
    """Users' windows are stored under this. If it moves, a descriptor's arithmetic has changed."""
    assert digest_of(kind() for kind in DESCRIPTOR_TYPES.values()) == "d928a05bf2a5ed87"


@pytest.mark.parametrize("kind", DESCRIPTOR_TYPES.values())
def test_another_machines_rounding_cannot_move_a_digest(kind):
    assert abs(kind().probe_answer() / _PROBE_RESOLUTION % 1 - 0.5) > 0.15


def test_a_digest_follows_the_arithmetic_wherever_it_is_written(monkeypatch):
    before = Harmony().digest
    monkeypatch.setattr(tonality, "_MEAN", tonality._MEAN * 0.9)
    assert Harmony().digest != before


def test_a_digest_follows_settings_but_not_a_field_that_changes_nothing():
    @dataclass(frozen=True)
    class Extended(Timbre):
        sharper: bool = False

    assert Extended().digest == Timbre().digest != Timbre(span=40).digest


def test_a_networks_digest_follows_its_weights_but_not_its_notes():
    network = load_model().network
    layer = network.layers["join"]
    changed = network.layers | {"join": replace(layer, bias=layer.bias + 0.01)}
    assert replace(network, provenance={}).digest == network.digest
    assert replace(network, layers=changed).digest != network.digest
    assert digest_of([*STANDARD, network]) != digest_of(STANDARD)
