"""Knowing a clip again: in another corpus, or in the record of what a model was trained on."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.training.corpora.artists import merge_spellings
from livemer.training.corpora.corpus import Clip


def file_mark(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()[:16]


def is_file_mark(group: str) -> bool:
    """Whether a group is only the stand-in of a clip that has no artist or album."""
    return group.startswith("sha256:")


def training_record(clips: Iterable[Clip]) -> dict[str, list[str]]:
    """What a model's provenance keeps under "trained_on"."""
    clips = list(clips)
    return {
        "fingerprints": sorted({mark for clip in clips for mark in clip.fingerprint}),
        "groups": sorted({clip.group for clip in clips}),
    }


def seen_in_training(clips: Sequence[Clip], record: Mapping[str, Any]) -> Array:
    """Which of `clips` a training record holds, or holds the artist or album of."""
    marks = set(record["fingerprints"])
    groups = {*record["groups"], *(clip.group for clip in clips if clip.fingerprint & marks)}
    spelling = merge_spellings([*groups, *(clip.group for clip in clips)])
    seen = {spelling[group] for group in groups}
    return np.array([spelling[clip.group] in seen for clip in clips], dtype=bool)
