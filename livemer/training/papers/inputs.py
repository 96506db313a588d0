"""What both papers make of a clip's windows."""

from collections.abc import Iterable, Sequence

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.features.descriptor import Descriptor
from livemer.features.scaler import Scaler
from livemer.training.corpora import Clip
from livemer.training.evaluation.predictions import readable_windows
from livemer.training.progress import Progress

_LEAST_CLIPS = 20


def rated_clips(
    clips: Sequence[Clip], descriptors: Sequence[Descriptor], progress: Progress
) -> tuple[list[Clip], list[Array], list[LivemerError]]:
    """The readable clips that have a per-song rating, their windows, and why others are not."""
    rated = [clip for clip in clips if clip.song is not None]
    windows, unreadable = readable_windows(rated, descriptors, progress)
    if len(windows) < _LEAST_CLIPS:
        raise LivemerError(
            f"the papers need {_LEAST_CLIPS} readable clips with per-song ratings, and there are"
            f" {len(windows)}: use emoMusic"
        )
    return list(windows), list(windows.values()), unreadable


def song_vectors(windows: Iterable[Array]) -> Array:
    """A row for each clip: the mean and the standard deviation of its windows."""
    clips = (rows.astype(float) for rows in windows)
    return np.array([np.concatenate([rows.mean(axis=0), rows.std(axis=0)]) for rows in clips])


def standardised(train: Array, test: Array) -> tuple[Array, Array]:
    scaler = Scaler.fitted_to(train)
    return scaler(train), scaler(test)


def ranged(train: Array, test: Array) -> tuple[Array, Array]:
    """Scaled so that the training rows span -1 to 1, which LIBSVM's defaults assume."""
    low, span = train.min(axis=0), np.ptp(train, axis=0) + 1e-6
    return 2 * (train - low) / span - 1, 2 * (test - low) / span - 1
