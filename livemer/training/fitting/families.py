"""Which parts of a window a model hears, and how its kernel groups them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from livemer.arrays import Array
from livemer.features import STANDARD, descriptors_of
from livemer.features.front_end import Columns, columns_of
from livemer.model.observer import HEADROOM, deviation_of

# The standard set is heard through the network, which restores each descriptor and adds musicnn.
_STANDARD_FAMILIES = {
    "timbre": ("network.timbre.",),
    "dynamics": ("network.dynamics.", "network.level."),
    "rhythm": ("network.rhythm.",),
    "harmony": ("network.harmony.",),
    "musicnn": ("network.musicnn.",),
}
# The standard parts whose deviation within a song says something too. In other feature sets every
# part's does, since a song is then described by statistics of its windows.
_DEVIATING = (
    "network.timbre.bands",
    "network.timbre.flux",
    "network.dynamics.range",
    "network.rhythm.strength",
    "network.harmony.tone",
    "network.harmony.chords",
)


class Families(NamedTuple):
    heard: tuple[str, ...]
    """Parts of a window."""
    deviating: tuple[str, ...]
    inputs: Mapping[str, Sequence[str]]
    """For each family, which gets a kernel of its own, the parts of an observation."""

    @property
    def input_parts(self) -> tuple[str, ...]:
        return tuple(part for parts in self.inputs.values() for part in parts)

    def kernel_layout(self, observation: Columns) -> tuple[list[tuple[int, int]], Array]:
        """Where each family starts and stops among the inputs, and each input's part's number."""
        inputs = observation.only(self.input_parts)
        spans = [(inputs[parts[0]].start, inputs[parts[-1]].stop) for parts in self.inputs.values()]
        return spans, np.repeat(np.arange(len(inputs)), list(inputs.widths.values()))


def families_of(features: str, window: Columns) -> Families:
    descriptors, heard = descriptors_of(features), {}
    if STANDARD[0] in descriptors:
        for family, starts in _STANDARD_FAMILIES.items():
            heard[family] = [part for part in window if part.startswith(starts)]
    if others := [*columns_of(each for each in descriptors if each not in STANDARD)]:
        heard["markov"] = others
    parts = tuple(part for family in heard.values() for part in family)
    deviating = tuple(part for part in parts if part in _DEVIATING or part in others)
    inputs = {
        family: [*own, *(deviation_of(part) for part in own if part in deviating)]
        for family, own in heard.items()
    }
    inputs.get("dynamics", []).append(HEADROOM)
    return Families(parts, deviating, inputs)
