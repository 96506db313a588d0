"""Cross-validation folds that never split an artist."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.training.corpora import Clip
from livemer.training.corpora.identity import is_file_mark


def grouped_folds(clips: Sequence[Clip], count: int = 7, seed: int = 0) -> Array:
    """Each clip's fold number. A group stays in one fold, and each corpus is spread evenly."""
    groups, group_of = np.unique([clip.group for clip in clips], return_inverse=True)
    corpora, corpus_of = np.unique([clip.corpus for clip in clips], return_inverse=True)
    if len(groups) < count:
        raise LivemerError(
            f"{count} folds need {count} artists, albums or pieces, and there are {len(groups)}:"
            " add music or ask for fewer folds"
        )
    shares = np.zeros((len(groups), len(corpora)))
    np.add.at(shares, (group_of, corpus_of), 1)
    shares /= shares.sum(axis=0)

    shuffled = np.random.default_rng(seed).permutation(len(groups))
    largest_first = shuffled[np.argsort(-shares[shuffled].sum(axis=1), kind="stable")]
    filled = np.zeros((count, len(corpora)))
    fold_of = np.empty(len(groups), dtype=np.int64)
    for group in largest_first:
        # Of the folds with the least of this group's corpora, the emptiest.
        fold_of[group] = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        filled[fold_of[group]] += shares[group]
    return fold_of[group_of]


def grouping(clips: Sequence[Clip], sharing: int) -> str:
    """In words, what keeps clips together, of which `sharing` were found to share audio."""
    sizes = Counter(clip.group for clip in clips)
    alone = sum(size == 1 and is_file_mark(group) for group, size in sizes.items())
    named = sum(not is_file_mark(clip.group) for clip in clips)
    reasons = {
        "have an artist or album": named,
        "share audio with a clip of another name or of none": sharing,
        "have neither, and each stands alone": alone,
    }
    counts = "; ".join(f"{count} {reason}" for reason, count in reasons.items() if count)
    return f"{len(sizes)} groups of {len(clips)} clips: {counts}"
