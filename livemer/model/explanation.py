"""Splitting a value into a baseline and a part for each family. The kernel is a sum, so it can."""

from collections.abc import Iterable

import numpy as np

from livemer.arrays import Array
from livemer.features.front_end import Columns
from livemer.model.posterior import Posterior

BASELINE, LISTENER = "baseline", "listener"

_DYNAMICS = "dynamics"
_FAMILY_OF = {"level": _DYNAMICS, "headroom": _DYNAMICS}


def family_names(gp: Posterior, inputs: Columns) -> list[str]:
    """For each term of the kernel, after the descriptors that it reads."""
    sources = (name.removeprefix("network.").partition(".")[0] for name in inputs)
    columns = np.repeat([_FAMILY_OF.get(x, x) for x in sources], [*inputs.widths.values()])
    return ["+".join(dict.fromkeys(columns[term.start : term.stop].tolist())) for term in gp.terms]


def part_names(families: Iterable[str], *, adapted: bool) -> list[str]:
    return [*dict.fromkeys([BASELINE, *families, _DYNAMICS]), *[LISTENER] * adapted]


def split(
    gp: Posterior, families: list[str], inputs: Array, swell: Array, personal: Array | None
) -> dict[str, Array]:
    """Each is (n,). A family's part is 0 for typical training music, and a swell is dynamics."""
    parts = {x: np.zeros(len(inputs)) for x in part_names(families, adapted=personal is not None)}
    parts[BASELINE] += gp.offset + gp.typical_term_means.sum()
    for family, part in zip(
        families, (gp.term_means(inputs) - gp.typical_term_means).T, strict=True
    ):
        parts[family] += part
    parts[_DYNAMICS] += swell
    if personal is not None:
        parts[LISTENER] += personal
    # Values stop at the edge of the plane, and their parts shrink with them.
    total = np.sum([*parts.values()], axis=0)
    return {name: part / np.maximum(np.abs(total), 1) for name, part in parts.items()}
