"""Everything that was learned, and how it gives estimates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.estimate import Estimate, mood_at
from livemer.features.front_end import Columns, FrontEnd, columns_of
from livemer.features.network import Network
from livemer.model.context import Context, ContextFilter, ContextModel
from livemer.model.head import Conditions, Head
from livemer.model.inputs import Inputs
from livemer.model.observer import CLARITY
from livemer.model.personal import Personal


@dataclass(frozen=True, eq=False)
class Model:
    """Whatever has two entries has one for each of `AXES`."""

    front_ends: tuple[FrontEnd, ...]
    context: ContextModel
    inputs: Inputs
    second_heads: tuple[Head, ...]
    per_swell_db: Array
    """(2,): listeners follow a swell in loudness sooner than the memory does."""
    song_heads: tuple[Head, ...]
    rankers: Array
    """(K, 2): ListNet's weights."""
    least_music: float
    """The share of its sound that must be music for a file to be a song, and not a talk."""
    personal: Personal | None = None
    provenance: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def window_columns(self) -> Columns:
        return columns_of(self.front_ends)

    @cached_property
    def observation_columns(self) -> Columns:
        return self.context.observer.columns(self.window_columns)

    @property
    def network(self) -> Network | None:
        return next((each for each in self.front_ends if isinstance(each, Network)), None)

    def context_filter(self) -> ContextFilter:
        return ContextFilter(self.context, self.window_columns)

    def inputs_of(self, contexts: Sequence[Context]) -> tuple[Array, Conditions]:
        """The (n, K) standardised inputs of contexts of music, and how well each was heard."""
        means = np.array([context.mean for context in contexts], np.float32)
        seconds, clarity = np.array([(each.seconds, each.clarity) for each in contexts]).T
        degradation = self.inputs.degradation(means[:, self._clarity_column])
        inputs = self.inputs(means, self._input_columns, degradation)
        return inputs, Conditions(seconds, degradation, clarity)

    def predict(self, times: Sequence[float], contexts: Sequence[Context]) -> list[Estimate]:
        """An estimate for each moment of a stream."""
        if not (music := [context for context in contexts if context.state == "music"]):
            return _estimates(times, contexts, [])
        inputs, conditions = self.inputs_of(music)
        values, stds = _values_and_stds(self.second_heads, inputs, conditions)
        values += np.array([[context.swell_db] for context in music]) * self.per_swell_db
        values = self._adjusted(inputs, values)
        return _estimates(times, contexts, [values, stds, _ranks(self.second_heads, values)])

    def predict_songs(self, lengths: Sequence[float], songs: Sequence[Context]) -> list[Estimate]:
        """An estimate for each song's mean observation."""
        if not (music := [song for song in songs if song.state == "music"]):
            return _estimates(lengths, songs, [])
        inputs, conditions = self.inputs_of(music)
        plain, stds = _values_and_stds(self.song_heads, inputs, conditions)
        values = self._adjusted(inputs, plain)
        ranks = _ranks(self.song_heads, inputs @ self.rankers)
        if self.personal:  # ListNet's rank moves as far as the listener moves the value's.
            shift = _ranks(self.second_heads, values) - _ranks(self.second_heads, plain)
            ranks = np.clip(ranks + shift, 0, 1)
        return _estimates(lengths, songs, [values, stds, ranks])

    def _adjusted(self, inputs: Array, values: Array) -> Array:
        return np.clip(self.personal.adjust(inputs, values) if self.personal else values, -1, 1)

    @cached_property
    def _input_columns(self) -> Array:
        return self.observation_columns.indices(self.inputs.parts)

    @cached_property
    def _clarity_column(self) -> int:
        return self.observation_columns.index(CLARITY)


def _values_and_stds(heads: Sequence[Head], inputs: Array, conditions: Conditions) -> Array:
    return np.array([head.predict(inputs, conditions) for head in heads]).transpose(1, 2, 0)


def _ranks(heads: Sequence[Head], scores: Array) -> Array:
    return np.array([head.rank(score) for head, score in zip(heads, scores.T, strict=True)]).T


def _estimates(
    times: Sequence[float], contexts: Sequence[Context], numbers: Sequence[Array]
) -> list[Estimate]:
    """`numbers` are the values, stds and ranks of those contexts that are music."""
    rows = iter(np.hstack(numbers).tolist() if numbers else ())

    def estimate(time: float, context: Context) -> Estimate:
        if context.state != "music":
            return Estimate(time, context.state)
        row = next(rows)
        return Estimate(time, "music", *row, mood=mood_at(*row[:2]), clarity=context.clarity)  # type: ignore[misc]

    return [estimate(*pair) for pair in zip(times, contexts, strict=True)]
