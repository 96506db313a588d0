"""Yang and Chen's tournament: eight songs, seven choices, and which eight to ask about."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from livemer.arrays import Array

ENTRANTS = 8
_LINKS = 2


@dataclass
class Bracket:
    """A knockout. Each match takes the next two of `queue`, and its winner joins the end."""

    entrants: Sequence[int]
    results: list[str] = field(default_factory=list)
    """For each match so far: "a", "b", "tie" or "skip"."""

    @property
    def queue(self) -> list[int]:
        queue = list(self.entrants)
        for match, result in enumerate(self.results):
            # The sides were drawn by lot, so after a tie or a skip the first may as well go on.
            queue.append(queue[2 * match + (result == "b")])
        return queue

    @property
    def matches(self) -> int:
        return len(self.entrants) - 1

    @property
    def pair(self) -> list[int]:
        """The two songs to compare now; none once the tournament is over."""
        match = len(self.results)
        return self.queue[2 * match : 2 * match + 2] if match < self.matches else []


def choose_entrants(
    deviations: Array, compared: Array, random: np.random.Generator, elsewhere: Array | None = None
) -> Array:
    """Indices of up to eight songs, given their (n,) deviations and the (m, 2) pairs judged so far.

    Songs that the model is unsure of are preferred, and so are those seldom heard. One or two
    entrants tie the tournament to earlier ones, and separate groups of comparisons to each other.
    Songs judged only `elsewhere`, on the other axis, come first, since training needs both axes.

    The songs' values play no part: the greedy ordering takes every win as equal, so a tournament
    among calm songs alone would put its winner at the top of the whole order.
    """
    heard = np.bincount(compared.ravel(), minlength=len(deviations))
    # Gumbel noise turns the best scores into a weighted draw without replacement.
    scores = 4 * np.log(deviations + 1e-9) - 2 * heard + random.gumbel(size=len(heard))
    if elsewhere is not None:
        scores[elsewhere[heard[elsewhere] == 0]] += np.ptp(scores) + 1
    order = np.argsort(-scores)
    judged = order[heard[order] > 0]
    _, best_of_group = np.unique(groups(compared, len(heard))[judged], return_index=True)
    links = judged[np.sort(best_of_group)[:_LINKS]]
    entrants = np.append(links, order[~np.isin(order, links)])[:ENTRANTS]
    return random.permutation(entrants)


def groups(compared: Array, count: int) -> Array:
    """For each of `count` songs, a label that it shares with all that comparisons link it to."""
    labels = np.arange(count)
    while (labels[compared[:, 0]] != labels[compared[:, 1]]).any():
        np.minimum.at(labels, compared, labels[compared[:, ::-1]])
        labels = labels[labels]
    return labels
