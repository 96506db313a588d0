"""Everything that was learned, and how it gives estimates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from livemer.arrays import Array
from livemer.estimate import AXES, Estimate, ExplainedEstimate, mood_at
from livemer.features.front_end import Columns, FrontEnd, columns_of
from livemer.features.network import Network
from livemer.model import explanation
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

    @cached_property
    def assuming_music(self) -> Model:
        """The same model, to which all sound is music."""
        return replace(self, context=replace(self.context, gate=self.context.gate.opened()))

    def context_filter(self) -> ContextFilter:
        return ContextFilter(self.context, self.window_columns)

    def inputs_of(self, contexts: Sequence[Context]) -> tuple[Array, Conditions]:
        """The (n, K) standardised inputs of contexts of music, and how well each was heard."""
        means = np.array([context.mean for context in contexts], np.float32)
        seconds, clarity = np.array([(each.seconds, each.clarity) for each in contexts]).T
        degradation = self.inputs.degradation(means[:, self._clarity_column])
        inputs = self.inputs(means, self._input_columns, degradation)
        return inputs, Conditions(seconds, degradation, clarity)

    def predict(
        self, times: Sequence[float], contexts: Sequence[Context], *, explain: bool = False
    ) -> list[Estimate]:
        """An estimate for each moment of a stream."""
        if not (music := [context for context in contexts if context.state == "music"]):
            return _estimates(times, contexts, [], [] if explain else None)
        inputs, conditions = self.inputs_of(music)
        plain, stds = _values_and_stds(self.second_heads, inputs, conditions)
        swell = np.array([[context.swell_db] for context in music]) * self.per_swell_db
        plain += swell
        values, stds = self._adjusted(inputs, plain, stds)
        parts = self._parts(self.second_heads, inputs, swell, plain) if explain else None
        return _estimates(times, contexts, [values, stds, _ranks(self.second_heads, values)], parts)

    def predict_songs(
        self, lengths: Sequence[float], songs: Sequence[Context], *, explain: bool = False
    ) -> list[Estimate]:
        """An estimate for each song's mean observation."""
        if not (music := [song for song in songs if song.state == "music"]):
            return _estimates(lengths, songs, [], [] if explain else None)
        inputs, conditions = self.inputs_of(music)
        plain, stds = _values_and_stds(self.song_heads, inputs, conditions)
        values, stds = self._adjusted(inputs, plain, stds)
        ranks = _ranks(self.song_heads, inputs @ self.rankers)
        if self.personal:  # ListNet's rank moves as far as the listener moves the value's.
            shift = _ranks(self.second_heads, values) - _ranks(self.second_heads, plain)
            ranks = np.clip(ranks + shift, 0, 1)
        parts = self._parts(self.song_heads, inputs, 0 * plain, plain) if explain else None
        return _estimates(lengths, songs, [values, stds, ranks], parts)

    @cached_property
    def part_fields(self) -> tuple[str, ...]:
        """What an explained estimate adds to a row."""
        names = explanation.part_names(self._families, adapted=bool(self.personal))
        return tuple(f"{axis}_{name}" for axis in AXES for name in names)

    def _adjusted(self, inputs: Array, values: Array, stds: Array) -> tuple[Array, Array]:
        if self.personal:
            return self.personal.adjust(inputs, values), stds * self.personal.std_scale
        return np.clip(values, -1, 1), stds

    def _parts(
        self, heads: Sequence[Head], inputs: Array, swell: Array, plain: Array
    ) -> list[dict[str, float]]:
        shifts = self.personal.shift(inputs, plain).T if self.personal else [None] * len(AXES)
        columns = [
            part
            for head, own, shift in zip(heads, swell.T, shifts, strict=True)
            for part in explanation.split(head.gp, self._families, inputs, own, shift).values()
        ]
        return [dict(zip(self.part_fields, x, strict=True)) for x in np.transpose(columns).tolist()]

    @cached_property
    def _families(self) -> list[str]:
        inputs = self.observation_columns.only(self.inputs.parts)
        return explanation.family_names(self.song_heads[0].gp, inputs)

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
    times: Sequence[float],
    contexts: Sequence[Context],
    numbers: Sequence[Array],
    parts: Sequence[dict[str, float]] | None,
) -> list[Estimate]:
    """`numbers` are the values, stds and ranks of the contexts of music, and `parts` theirs too."""
    rows, explanations = iter(np.hstack(numbers).tolist() if numbers else ()), iter(parts or ())

    def estimate(time: float, context: Context) -> Estimate:
        if context.state != "music":
            return (Estimate if parts is None else ExplainedEstimate)(time, context.state)
        row = next(rows)
        fields: tuple[Any, ...] = (time, "music", *row, mood_at(*row[:2]), context.clarity)
        return ExplainedEstimate(*fields, parts=next(explanations)) if parts else Estimate(*fields)

    return [estimate(*pair) for pair in zip(times, contexts, strict=True)]
