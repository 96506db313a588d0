"""Everything that a recipe learns from, as windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.features.front_end import FrontEnd
from livemer.training.augmentation.augmentation import Augmentation, augmentations
from livemer.training.corpora import Clip, Corpus, clips_of
from livemer.training.corpora.folds import grouped_folds
from livemer.training.corpora.shared_audio import Peaks, regrouped
from livemer.training.extraction import extract
from livemer.training.progress import Progress, no_progress
from livemer.training.recipe import Recipe

FOLDS = 7
LEAST_CLIPS = 8


class Example(NamedTuple):
    version: Augmentation
    clip: int
    """An index into the dataset's clips."""
    windows: Array


@dataclass(frozen=True, eq=False)
class Dataset:
    front_ends: tuple[FrontEnd, ...]
    clips: list[Clip]
    folds: Array
    windows: list[Array]
    """Of each clip as it is."""
    examples: list[Example]
    credits: dict[str, str]
    unreadable: list[LivemerError]
    sharing: int = 0
    """How many clips were grouped with others for sharing their audio."""


def prepare(corpora: Sequence[Corpus], recipe: Recipe, progress: Progress = no_progress) -> Dataset:
    front_ends, listed = recipe.front_ends, clips_of(corpora)
    credits = {corpus.name: corpus.credit for corpus in corpora}
    if recipe.scale not in (None, *credits):
        raise LivemerError(f"--scale names no corpus: choose from {', '.join(credits)}")
    sounds = recipe.sounds and recipe.sounds.part(held_out=False)
    results = extract([Augmentation(clip.path) for clip in listed], front_ends, progress)
    clips = [c for c, result in zip(listed, results, strict=True) if isinstance(result, np.ndarray)]
    windows = [result for result in results if isinstance(result, np.ndarray)]
    unreadable = [result for result in results if isinstance(result, LivemerError)]
    clips, sharing = _regrouped(clips, progress)
    groups = len({clip.group for clip in clips})
    if len(clips) < LEAST_CLIPS or groups < 2:
        raise LivemerError(
            f"training needs {LEAST_CLIPS} rated clips with readable audio, by 2 artists or more,"
            " where clips that share audio count as one artist;"
            f" there are {len(clips)}, by {groups}" + "".join(f" ({e})" for e in unreadable[:1])
        )
    folds = grouped_folds(clips, min(FOLDS, groups), recipe.seed)
    examples = [Example(Augmentation(clip.path), i, windows[i]) for i, clip in enumerate(clips)]

    planned = [
        (version, index)
        for index, clip in enumerate(clips)
        for version in augmentations(clip, len(windows[index]), sounds, recipe.seed)
    ]
    results = extract([version for version, _ in planned], front_ends, progress)
    for plan, result in zip(planned, results, strict=True):
        if isinstance(result, np.ndarray):
            examples.append(Example(*plan, result))
        elif str(result) not in map(str, unreadable):
            unreadable.append(result)
    return Dataset(front_ends, clips, folds, windows, examples, credits, unreadable, sharing)


def _regrouped(clips: list[Clip], progress: Progress) -> tuple[list[Clip], int]:
    results = extract([Augmentation(clip.path) for clip in clips], [Peaks()], progress)
    peaks = [result for result in results if isinstance(result, np.ndarray)]
    for result in results:
        if isinstance(result, LivemerError):
            raise result  # It could be read a moment ago.
    return regrouped(clips, peaks) if clips else ([], 0)
