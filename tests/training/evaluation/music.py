"""Pieces whose made-up arousal and valence can be heard."""

import numpy as np

RATE = 22_050
SECONDS = 6
TEST_CLIPS = 8
RATINGS = np.random.default_rng(0).uniform(-0.7, 0.7, (36, 2))


def piece(arousal, valence, seconds=SECONDS):
    """Arousal is the pace and the hiss of a pulse; valence is the pitch."""
    time = np.arange(seconds * RATE) / RATE
    hertz = 400 * 2**valence
    chord = sum(np.sin(2 * np.pi * hertz * ratio * time) for ratio in (1, 1.25, 1.5, 2))
    hiss = np.random.default_rng(0).normal(0, 0.1 * 8**arousal, len(time))
    return 0.1 * (chord + hiss) * np.exp(-3 * (time * 4 * 2**arousal % 1))
