"""Ways to keep the music that is scored apart from the music that is learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.training.corpora import Clip
from livemer.training.corpora.folds import grouped_folds


@dataclass(frozen=True)
class Protocol:
    description: str
    splits: list[tuple[Array, Array]]
    """Masks over the clips: those to train on, and those to test."""


def protocol_for(clips: Sequence[Clip], split: str, folds: int | None, seed: int) -> Protocol:
    if split == "official":
        return _officially(clips)
    return _across_corpora(clips) if split == "across" else _by_folds(clips, folds, seed)


def _by_folds(clips: Sequence[Clip], count: int | None, seed: int) -> Protocol:
    count = count or min(7, max(2, len({clip.group for clip in clips})))
    folds = grouped_folds(clips, count, seed)
    splits = [(folds != fold, folds == fold) for fold in range(count)]
    return Protocol(f"{count} folds, which split no group.", splits)


def _officially(clips: Sequence[Clip]) -> Protocol:
    test = np.array([clip.official_test for clip in clips])
    if not test.any():
        raise LivemerError(
            "the official split needs the audio of emoMusic's evaluation set, and there is none:"
            " add it to clips_45seconds, or use --split folds"
        )
    description = "MediaEval 2013's own split, in which an artist may be on both sides."
    return Protocol(description, [(~test, test)])


def _across_corpora(clips: Sequence[Clip]) -> Protocol:
    corpus_of, group_of = (
        np.array([getattr(x, key) for x in clips]) for key in ("corpus", "group")
    )
    tests = [corpus_of == name for name in dict.fromkeys(corpus_of)]
    if len(tests) < 2:
        raise LivemerError("a test across corpora needs two or more: name another")
    splits = [(~np.isin(group_of, group_of[test]), test) for test in tests]
    return Protocol("Each corpus tests a model of the others, less its own artists.", splits)
