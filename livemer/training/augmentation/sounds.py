"""The recordings of rooms, talk and noise that mixtures are made from."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from livemer.arrays import Array
from livemer.audio.search import find_audio
from livemer.errors import LivemerError
from livemer.training.augmentation.signals import normalised, read_signal

_BACKGROUND_FOLDERS = ("ambience", "places")
_HELD_OUT_EVERY = 4


@dataclass(frozen=True)
class Sounds:
    rooms: tuple[Path, ...] = ()
    """Impulse responses."""
    speech: tuple[tuple[Path, ...], ...] = ()
    """Collections of utterances, in order of name, so that neighbours tend to share a voice."""
    crowds: tuple[Path, ...] = ()
    backgrounds: tuple[Path, ...] = ()
    events: tuple[Path, ...] = ()

    @classmethod
    def found_in(cls, *, rooms: Iterable[Path], noises: Iterable[Path]) -> Self:
        """Noises are told apart by their folder: speech, crowds, ambience, places, or any other."""
        speech, crowds, backgrounds, events = [], [], [], []
        for folder in noises:
            utterances = []
            for path in _audio_in(folder):
                names = {folder.name, *path.relative_to(folder).parts[:-1]}
                if "speech" in names:
                    utterances.append(path)
                elif "crowds" in names:
                    crowds.append(path)
                elif names.intersection(_BACKGROUND_FOLDERS):
                    backgrounds.append(path)
                else:
                    events.append(path)
            speech += [tuple(utterances)] if utterances else []
        responses = tuple(path for folder in rooms for path in _audio_in(folder))
        return cls(responses, tuple(speech), tuple(crowds), tuple(backgrounds), tuple(events))

    @property
    def noises(self) -> tuple[Path, ...]:
        return (*sum(self.speech, ()), *self.crowds, *self.backgrounds, *self.events)

    def part(self, *, held_out: bool) -> Self:
        """The quarter of each kind that no training meets, or the rest."""

        def chosen(paths: tuple[Path, ...]) -> tuple[Path, ...]:
            sources = sorted(set(map(_source, paths)), key=lambda s: zlib.crc32(ascii(s).encode()))
            kept_back = set(sources[::_HELD_OUT_EVERY] if len(sources) >= _HELD_OUT_EVERY else ())
            return tuple(path for path in paths if (_source(path) in kept_back) == held_out)

        speech = tuple(filter(None, map(chosen, self.speech)))
        others = map(chosen, (self.crowds, self.backgrounds, self.events))
        return type(self)(chosen(self.rooms), speech, *others)


@cache
def recording(path: Path) -> Array:
    """A noise or an impulse response at unit RMS, read once in each process."""
    signal = read_signal(path, padded=True)
    loud = np.abs(signal - signal[0]) >= 1e-3 * np.abs(signal).max()
    return normalised(signal[loud.argmax() : len(loud) - loud[::-1].argmax()]).astype(np.float16)


def _audio_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise LivemerError(f"{folder} is not a folder: name one that holds audio files")
    if not (paths := list(find_audio([folder]))):
        raise LivemerError(f"{folder} holds no audio files")
    return paths


def _source(path: Path) -> str:
    """The building or recording: ChurchPosition2 is Church, h067_Bar Bar, dog-1-40-b dog-1-40."""
    return re.sub(r"^h\d+_|(Position\d+|_\d|-[a-z])$", "", path.stem).lower()
