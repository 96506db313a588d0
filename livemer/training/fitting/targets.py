"""Bringing a corpus's two kinds of rating onto one scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from livemer.arrays import Array
from livemer.training.corpora import Clip
from livemer.training.dataset import LEAST_CLIPS
from livemer.training.fitting.rows import Rows


@dataclass(frozen=True)
class Targets:
    """One entry for each clip of the dataset; only those of the clips in use mean anything."""

    scale: str
    """The corpus that sets the model's scale: as chosen, or else the most finely rated."""
    corpus: Array
    """Numbers, with 0 for that one."""
    song: Array
    """The rating of the whole clip, averaged with the mean of its timed ratings: both are noisy."""
    gain: Array
    shift: Array
    """With `gain`, gives the corpus's timed ratings the mean and std of its songs'."""

    @classmethod
    def of(cls, clips: Sequence[Clip], used: Array, scale: str | None) -> Self:
        members: dict[str, list[int]] = {}
        for index in used:
            members.setdefault(clips[index].corpus, []).append(index)

        def merit(name: str) -> tuple[bool, int, int, int, str]:
            own = [clips[index] for index in members[name]]
            timed = sum(clip.times is not None for clip in own)
            rated = sum(clip.song is not None for clip in own)
            return name == scale, timed, rated, len(own), name

        corpus, song = np.zeros(len(clips), int), np.array([c.whole_rating for c in clips], float)
        gain, shift = np.ones_like(song), np.zeros_like(song)
        for number, name in enumerate(sorted(members, key=merit, reverse=True)):
            corpus[members[name]] = number
            means = {
                i: r.mean(axis=0) for i in members[name] if (r := clips[i].ratings) is not None
            }
            if len(means) >= LEAST_CLIPS:
                timed, traced = list(means), np.array(list(means.values()))
                gain[timed] = (song[timed].std(axis=0) + 1e-3) / (traced.std(axis=0) + 1e-3)
                shift[timed] = song[timed].mean(axis=0) - gain[timed] * traced.mean(axis=0)
                song[timed] = (song[timed] + traced * gain[timed] + shift[timed]) / 2
        return cls(max(members, key=merit), corpus, song, gain, shift)

    def of_seconds(self, rows: Rows) -> Array:
        return rows.ratings * self.gain[rows.clip] + self.shift[rows.clip]
