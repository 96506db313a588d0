"""Everything that a recipe learns from, as windows."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.audio.search import find_audio
from livemer.errors import LivemerError
from livemer.features import descriptors_for
from livemer.features.descriptor import Descriptor
from livemer.model.kernel import parse_kernel
from livemer.training.corpora import Clip, Corpus, clips_of
from livemer.training.corpora.folds import grouped_folds
from livemer.training.extraction import Progress, extract, unseen
from livemer.training.takes import Take

FOLDS = 7
LEAST_CLIPS = 8

_SPEEDS = (0.93, 1.07)  # About a semitone: enough to vary a clip, too little to change its mood.
_SOUND_TAKES = 18
_MADE_UP_NOISES = 280
_BACKGROUNDS = ("ambience", "crowds")  # Folders of not-music that a room's noise comes from.


@dataclass(frozen=True)
class Recipe:
    features: str = "standard"
    kernel: str = "SE"
    seed: int = 0
    inducing: int = 768
    """Points of the per-second GPs."""
    not_music: Path | None = None
    """Speech and noise. With it, the gate is fitted too."""
    rooms: Path | None = None
    """Impulse responses, to use beside simulated rooms. Either folder adds more takes."""

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 1 << 32:
            raise LivemerError(f"the seed must be from 0 to {(1 << 32) - 1}, not {self.seed}")
        parse_kernel(self.kernel)
        descriptors_for(self.features)


class Example(NamedTuple):
    take: Take
    clip: int
    """An index into the dataset's clips, or -1 for what is not music."""
    fold: int
    windows: Array


@dataclass(frozen=True, eq=False)
class Dataset:
    """A clip meets only the rooms and noises of its own fold, so holding out one holds out all."""

    descriptors: tuple[Descriptor, ...]
    clips: list[Clip]
    folds: Array
    windows: list[Array]
    """Of each clip as it is."""
    examples: list[Example]
    credits: dict[str, str]
    unreadable: list[LivemerError]


def prepare(corpora: Sequence[Corpus], recipe: Recipe, progress: Progress = unseen) -> Dataset:
    descriptors, listed = descriptors_for(recipe.features), clips_of(corpora)
    results = extract([Take(clip.path) for clip in listed], descriptors, progress)
    clips = [c for c, result in zip(listed, results, strict=True) if isinstance(result, np.ndarray)]
    windows = [result for result in results if isinstance(result, np.ndarray)]
    unreadable = [result for result in results if isinstance(result, LivemerError)]
    groups = len({clip.group for clip in clips})
    if len(clips) < LEAST_CLIPS or groups < 2:
        raise LivemerError(
            f"training needs {LEAST_CLIPS} rated clips with readable audio, by 2 artists or more;"
            f" there are {len(clips)}, by {groups}" + "".join(f" ({e})" for e in unreadable[:1])
        )
    folds = grouped_folds(clips, min(FOLDS, groups), recipe.seed)
    examples = [Example(Take(c.path), i, folds[i], windows[i]) for i, c in enumerate(clips)]

    planned = list(_more_takes(clips, folds, [len(rows) for rows in windows], recipe))
    for plan, result in zip(
        planned, extract([p[0] for p in planned], descriptors, progress), strict=True
    ):
        if isinstance(result, np.ndarray):
            examples.append(Example(*plan, result))
        elif str(result) not in map(str, unreadable):
            unreadable.append(result)
    credits = {corpus.name: corpus.credit for corpus in corpora}
    return Dataset(descriptors, clips, folds, windows, examples, credits, unreadable)


def _more_takes(
    clips: Sequence[Clip], folds: Array, lengths: Sequence[int], recipe: Recipe
) -> Iterator[tuple[Take, int, int]]:
    count = folds.max() + 1
    responses = _dealt(recipe.rooms, count, recipe.seed)
    sounds = _dealt(recipe.not_music, count, recipe.seed)
    noises = [tuple(path for path in hand if path.parent.name in _BACKGROUNDS) for hand in sounds]

    def room(fold: int) -> dict:
        return {"room": True, "responses": responses[fold], "noises": noises[fold]}

    for index, (clip, fold, length) in enumerate(zip(clips, folds, lengths, strict=True)):
        rng = _generator(recipe.seed, f"{clip.corpus}/{clip.id}")
        # Ratings begin well into a clip, so only a late start shows a stream's first seconds.
        if clip.times is not None and length >= 3:
            yield Take(clip.path, start=_late(length, rng), muted=_muted(rng)), index, fold
        if recipe.not_music or recipe.rooms:
            late = {"start": _late(length, rng), "muted": _muted(rng)}
            for variant in ({}, {}, late, {"near": True}):
                yield Take(clip.path, _seed(rng), **variant, **room(fold)), index, fold
            yield from ((Take(clip.path, speed=speed), index, fold) for speed in _SPEEDS)
    for fold, hand in enumerate(sounds if recipe.not_music else []):
        made_up = [None] * (_MADE_UP_NOISES // count)
        rng = _generator(recipe.seed, f"fold {fold}")
        for path in [*hand, *made_up]:
            for copy in range(_SOUND_TAKES if path else 3):
                variant = room(fold) | {"near": copy % 6 == 5} if copy % 3 else {}
                if path and copy >= 3:
                    speed = round(float(np.exp(rng.uniform(-0.4, 0.4))), 2)
                    variant |= {"speed": speed, "disguised": copy >= 6, "muted": _muted(rng)}
                yield Take(path, _seed(rng), **variant), -1, fold


def _late(length: int, rng: np.random.Generator) -> int:
    return int(rng.integers(length // 3, 2 * length // 3 + 1))


def _muted(rng: np.random.Generator) -> float:
    return max(0.0, round(rng.uniform(-0.9, 0.9), 2))


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1 << 62))


def _generator(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(ascii(name).encode())])


def _dealt(folder: Path | None, count: int, seed: int) -> list[tuple[Path, ...]]:
    """The folder's audio in `count` hands, with each building or source recording in one."""
    sources: dict[tuple[Path, str], list[Path]] = {}
    if folder and not folder.is_dir():
        raise LivemerError(f"{folder} is not a folder: name one that holds audio files")
    for path in find_audio([folder] if folder else []):
        sources.setdefault((path.parent, _source(path)), []).append(path)
    if folder and not sources:
        raise LivemerError(f"{folder} holds no audio files")
    order = sorted(sources, key=lambda key: (key[0], _generator(seed, key[1]).random()))
    return [tuple(path for key in order[i::count] for path in sources[key]) for i in range(count)]


def _source(path: Path) -> str:
    """ChurchPosition2 is Church, and dog-1-4021-b is dog-1-4021."""
    return re.sub(r"(Position\d+|-[a-z])$", "", path.stem)
