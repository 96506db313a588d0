"""What the network should make of each second, and how its errors are weighed."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from livemer.arrays import Array
from livemer.features import MEAN_DB, STANDARD, VOLUME
from livemer.features.front_end import columns_of
from livemer.features.scaler import Scaler

WINDOW = columns_of(STANDARD)
RESTORED = WINDOW.only(name for name in WINDOW if name not in VOLUME)
EMBEDDING = {"musicnn.1": 8, "musicnn.2": 8, "musicnn.3": 16, "musicnn.4": 32}

_AUDIBLE_DB = -65.0  # Music is brought to -20 dB, so anything lower is a pause.
_STEADY_SECONDS = 7
_EMBEDDING_WEIGHT = 0.6
_BURIED = 0.15  # Below this share of the sound, music counts less, both as a target and as music.
_LEAST_WEIGHT = 0.4  # Even where no music can be heard, the outputs must be sane: near the mean.


class Batch(NamedTuple):
    """Each is (renditions, seconds, ...), the spectrograms (renditions, ticks, ...)."""

    mel: Tensor
    pitch: Tensor
    measured: Tensor
    target: Tensor
    """Zero, the mean of all music, for noise alone."""
    is_music: Tensor
    share: Tensor
    """Of the sound that is the music's, and a little less in a room."""
    song: Tensor


class Objective:
    """Both teachers hear the clean music: the descriptors, and musicnn's principal components."""

    def __init__(self, clean_windows: Array, musicnn: Array, song: Array) -> None:
        """The arrays are (scenes, seconds, ...). `song` is -1 in a gap."""
        self.is_music = (song >= 0) & (clean_windows[..., WINDOW.index(MEAN_DB)] > _AUDIBLE_DB)
        described = clean_windows[..., WINDOW.indices(RESTORED)]
        self.scaler = Scaler.fitted_to(described[self.is_music])
        musicnn = Scaler.fitted_to(musicnn[self.is_music])(musicnn)
        variances, directions = np.linalg.eigh(np.cov(self._song_means(musicnn, song).T))
        strongest = np.argsort(-variances)[: sum(EMBEDDING.values())]
        sizes = np.sqrt(np.maximum(variances[strongest], 1e-3))
        embedding = musicnn @ (directions[:, strongest] / sizes).astype(np.float32)
        self.targets = np.concatenate([self.scaler(described), embedding], axis=2)

        # A wide part counts for more than a narrow one, but not by as much as it is wider.
        shares = np.concatenate([np.full(n, n**-0.5) for n in RESTORED.widths.values()])
        shares = np.concatenate([shares / shares.sum(), _EMBEDDING_WEIGHT * sizes / sizes.sum()])
        self._of_seconds, self._of_songs = (
            torch.as_tensor(shares / (rows.var(axis=0) + 1e-3), dtype=torch.float32)
            for rows in (self.targets[self.is_music], self._song_means(self.targets, song))
        )

    def losses(self, outputs: Tensor, batch: Batch) -> Mapping[str, Tensor]:
        audible = batch.is_music * (batch.share / _BURIED).clamp(max=1)
        counted = torch.maximum(
            audible, _LEAST_WEIGHT * (batch.song >= 0) * (batch.share < _BURIED)
        )
        errors = outputs[..., :-2] - batch.target
        # The GPs hear averages, in which only the error that lasts through a song is left.
        same_song = batch.song[:, :, None] == batch.song[:, None]
        weights = same_song * (counted * (0.2 + batch.share))[:, None]
        lasting = weights @ errors / (weights.sum(dim=2, keepdim=True) + 1e-6)
        cross_entropy = functional.binary_cross_entropy_with_logits
        music = cross_entropy(outputs[..., -2], batch.is_music, reduction="none")
        wanted = clarity_of(batch.share)
        clarity = cross_entropy(outputs[..., -1], wanted, reduction="none")
        clarity = clarity - functional.binary_cross_entropy(wanted, wanted, reduction="none")
        return {
            "seconds": _mean(errors.square() @ self._of_seconds, counted),
            "songs": 1.5 * _mean(lasting.square() @ self._of_songs, counted),
            "music": 0.8 * _mean(music, audible + 1.5 * (1 - batch.is_music)),
            "clarity": 1.5 * _mean(clarity, batch.is_music + 0.3),
        }

    def _song_means(self, rows: Array, song: Array) -> Array:
        """Over the seconds of the song in the middle of each scene, where there are enough."""
        chosen = self.is_music & (song == song[:, song.shape[1] // 2, None])
        counts = chosen.sum(axis=1, keepdims=True)
        means = (chosen[:, None].astype(np.float32) @ rows)[:, 0] / np.maximum(counts, 1)
        return means[counts[:, 0] >= _STEADY_SECONDS]


def clarity_of(share: Tensor) -> Tensor:
    """Lower than the share: with a third of the sound, little of the music can be made out."""
    return share**1.5


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1e-6)
