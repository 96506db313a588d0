"""Rewriting a model of format 1, which release 0.1.0 wrote, as one of format 2.

Format 1 left many numbers in the code: they are here. Its drift of values with time is dropped, and
its one memory becomes a mixture like every other model's.
"""

from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.features import DESCRIPTOR_TYPES, MEAN_DB
from livemer.features.front_end import Columns, columns_of
from livemer.model.archive import Document
from livemer.model.observer import observation_columns

_NAMES = {"SpectralCrest": "scf", "SpectralFlatness": "sfm", "SpectrumStatistics": "ssd"}
# Its gate gave the log odds of a room, held within ±6. They become a clarity from 1 down to 0.8.
_CLARITY_AT_EVEN_ODDS, _CLARITY_PER_ODDS = 0.9, -1 / 60
_CLEAN_ODDS, _ROOM_ODDS, _MOST_ODDS = 0.0, 2.5, 6.0


def migrated(model: Document) -> Document:
    front_ends = [
        {"name": _NAMES.get(node["type"], node["type"].lower()), **node["fields"]}
        for node in model["fields"]["descriptors"]
    ]
    old = _unwrapped(model)
    window = columns_of(
        DESCRIPTOR_TYPES[each["name"]](each["size"], each["hop"], each["span"])
        for each in front_ends
    )
    memory, encoder = old["memory"], old["encoder"]
    observed = window.only(_parts(window, memory["columns"]))
    deviating = _parts(observed, memory["varied"])
    observation = observation_columns(window, observed, deviating)
    return {
        "front_ends": front_ends,
        "context": {
            "detector": _detector(old["gate"], window),
            "gate": _gate(old["gate"]),
            "observer": {
                "parts": list(observed),
                "scaler": _scaler(memory["scaler"]),
                "deviating": deviating,
                "recent_step": 0.3,
                "least_deviation": 0.05,
                "peak_release_db": memory["release"],
                "most_headroom_db": 35.0,
            },
            "weighting": {
                "full_clarity": _clarity(_MOST_ODDS),
                "exponent": 1.0,
                "least_weight": 1.0,
                "settling_seconds": 6.0,
                "longest_pause": 3,
                "clarity_seconds": 3.0,
            },
            "memory": _memory(memory),
        },
        "inputs": {
            "parts": _parts(observation, encoder["columns"]),
            "scaler": _scaler(encoder["scaler"]),
            "clean_clarity": _clarity(_CLEAN_ODDS),
            "degraded_clarity": _clarity(_ROOM_ODDS),
            "compensation": encoder["restorer"] and _compensation(encoder["restorer"]),
        },
        "second_heads": [*map(_head, old["seconds"])],
        "per_swell_db": old["movement"]["per_decibel"],
        "song_heads": [*map(_head, old["songs"])],
        "rankers": old["rankers"],
        "least_music": 0.25,
        "personal": old["personal"] and old["personal"] | {"std_scale": np.ones(2)},
        "provenance": old["provenance"],
    }


def _unwrapped(node: Any) -> Any:
    """Without the class names."""
    if isinstance(node, list):
        return [*map(_unwrapped, node)]
    if not isinstance(node, dict):
        return node
    if "json" in node:
        return node["json"]
    return {name: _unwrapped(value) for name, value in node["fields"].items()}


def _parts(columns: Columns, indices: Array) -> list[str]:
    """The names of whole parts, or else of each column."""
    every = [(part, offset) for part, width in columns.widths.items() for offset in range(width)]
    chosen = [every[index] for index in indices.astype(int).tolist()]
    parts = list(dict.fromkeys(part for part, _ in chosen))
    whole = np.array_equal(columns.indices(parts), indices)
    return parts if whole else [f"{part}#{offset}" for part, offset in chosen]


def _scaler(scaler: Document) -> Document:
    return scaler | {"limit": 4.0}


def _clarity(room_odds: Any) -> Any:
    return _CLARITY_AT_EVEN_ODDS + _CLARITY_PER_ODDS * room_odds


def _detector(gate: Document | None, window: Columns) -> Document:
    if gate:
        parts, scaler = _parts(window, gate["columns"]), gate["scaler"]
        weights, biases = gate["network"]["weights"], gate["network"]["biases"]
    else:  # All sound is clean music.
        parts, scaler = [MEAN_DB], {"mean": np.zeros(1), "scale": np.ones(1)}
        weights, biases = [np.zeros((1, 2))], [np.array([1.0, -_MOST_ODDS])]
    (*weights, last_weights), (*biases, (music_bias, room_bias)) = weights, biases
    weights.append(last_weights * np.array([1, _CLARITY_PER_ODDS], np.float32))
    biases.append(np.array([music_bias, _clarity(room_bias)], np.float32))
    return {
        "parts": parts,
        "scaler": _scaler(scaler),
        "layers": [{"weights": w, "bias": b} for w, b in zip(weights, biases, strict=True)],
        "least_clarity": _clarity(_MOST_ODDS),
    }


def _gate(gate: Document | None) -> Document:
    gate = gate or {"largest_step": 1.0, "conviction": 1.0, "hysteresis": 0.0}
    return {
        "bias": 0.0,
        "largest_step": gate["largest_step"],
        "largest_evidence": gate["conviction"],
        "hysteresis": gate["hysteresis"],
        "nothing_db": -120.0,
        "quiet_db": -65.0,
    }


def _memory(memory: Document) -> Document:
    directions = memory["contrast"].shape[1]
    return {
        # Its directions had a variance of 1 between them.
        "projection": memory["contrast"] * np.float32(directions**0.5),
        "song_variance": np.full(directions, 10.0),
        "hazard": 0.0005,
        "hazard_after_pause": 0.03,
        "temperature": 2.5,
        "degrees_of_freedom": 12.0,
        "count": 12,
        "longest_seconds": memory["slow_seconds"],
        "swell_seconds": memory["fast_seconds"],
        "most_swell_db": 10.0,
    }


def _compensation(restorer: Document) -> Document:
    """Its last input was the odds of a room."""
    mean, scale = (restorer["scaler"][name].copy() for name in ("mean", "scale"))
    mean[-1], scale[-1] = _clarity(mean[-1]), scale[-1] * _CLARITY_PER_ODDS
    layer = {"weights": restorer["weights"], "bias": restorer["offset"]}
    return {"scaler": _scaler({"mean": mean, "scale": scale}), "layer": layer}


def _head(readout: Document) -> Document:
    gp, spread = readout["process"], readout["spread"]
    return {
        "gp": {name: value for name, value in gp.items() if name != "noise"},
        "variance": {
            "term_weights": np.append(spread["doubt_weights"], 0),
            "input_weights": spread["input_weights"],
        },
        "quantiles": readout["quantiles"],
    }
