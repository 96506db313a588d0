"""Averaging over the present song or section, without knowing when it began.

This is Bayesian online change-point detection (Adams and MacKay, 2007). Each of several memories
stands for one moment at which the music may have changed, and is weighted by how well it has
predicted the windows since. docs/model.md has the equations.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array


class Memories(NamedTuple):
    """A row for each, the longest first."""

    probability: Array
    seconds: Array
    """How much each rests on. An unclear second counts for less than one."""
    mean: Array
    """Of the observations."""
    place: Array
    """Of the windows, in the directions that tell songs apart."""
    mean_db: Array
    swell_db: Array
    """How much louder than `mean_db` the last few seconds are."""


@dataclass(frozen=True)
class Memory:
    projection: Array
    """(columns, P): to the directions in which songs differ most, each of variance 1 in a song."""
    song_variance: Array
    """(P,): between songs, in those directions."""
    hazard: float
    """The probability of a change in any one second."""
    hazard_after_pause: float
    temperature: float
    """Divides log likelihoods, since windows overlap and are far from independent."""
    degrees_of_freedom: float
    """Of the Student's t that predicts a window, so that one odd second is no change."""
    count: int
    """Of memories. A longer one is merged into the longest."""
    longest_seconds: float
    swell_seconds: float
    most_swell_db: float

    def step(
        self,
        before: Memories | None,
        observation: Array,
        place: Array,
        mean_db: float,
        weight: float,
        *,
        paused: bool,
    ) -> Memories:
        """After a second that counts for `weight`, up to 1. `paused` is whether a gap led to it."""
        hazard = self.hazard_after_pause if paused else self.hazard * weight
        fresh = Memories(*(np.array([x]) for x in (hazard, 0.0, observation, place, mean_db, 0.0)))
        memories = self._branched(before, fresh) if before else fresh
        log_odds = np.log(memories.probability + 1e-30)
        log_odds += weight / self.temperature * self._log_likelihood(memories, place)
        probability = np.exp(log_odds - log_odds.max())

        # Later seconds weigh more than earlier ones, whose rhythm and key were half heard.
        gain = np.maximum(
            2 * weight / (memories.seconds + 2 * weight), weight / self.longest_seconds
        )
        lead_db = np.minimum(
            np.maximum(mean_db - memories.mean_db, -self.most_swell_db), self.most_swell_db
        )
        fast_gain = np.maximum(gain, weight / self.swell_seconds)
        column = gain[:, None].astype(np.float32)
        return Memories(
            probability / probability.sum(),
            memories.seconds + weight,
            memories.mean + column * (observation - memories.mean),
            memories.place + column * (place - memories.place),
            memories.mean_db + gain * lead_db,
            memories.swell_db + fast_gain * (lead_db - memories.swell_db) - gain * lead_db,
        )

    def _branched(self, before: Memories, fresh: Memories) -> Memories:
        """With one more memory, for a change just now, and one fewer if there are too many."""
        before = before._replace(probability=before.probability * (1 - fresh.probability))
        memories = Memories(*map(np.concatenate, zip(before, fresh, strict=True)))
        if len(memories.probability) <= self.count:
            return memories
        longest, second = memories.probability[:2].tolist()
        share = longest / (longest + second + 1e-300)
        for rows in memories[1:]:
            rows[1] += share * (rows[0] - rows[1])
        memories.probability[1] += longest
        return Memories(*(rows[1:] for rows in memories))

    def _log_likelihood(self, memories: Memories, place: Array) -> Array:
        """Of `place`, under each memory. One that has heard nothing expects any song."""
        seconds = np.minimum(memories.seconds, self.longest_seconds)[:, None]
        unsure = self.song_variance / (1 + self.song_variance * seconds)
        errors = place - memories.place * (seconds * unsure)
        distance = (np.square(errors) / (1 + unsure)).sum(axis=1)
        nu = self.degrees_of_freedom
        return -((nu + len(place)) * np.log1p(distance / nu) + np.log1p(unsure).sum(axis=1)) / 2
