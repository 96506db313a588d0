"""Scoring a finished model on the clips that it has not heard."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.model import Model, model_digest
from livemer.training.corpora import Clip, Corpus, clips_of, seen_in_training
from livemer.training.evaluation.predictions import predict, readable_windows
from livemer.training.evaluation.report import Report
from livemer.training.evaluation.scores import report_of
from livemer.training.progress import Progress


def heard_by_network(model: Model, clips: Sequence[Clip]) -> Array:
    """Which clips, or whose artists, the learned front end was trained on, though unrated."""
    record = model.network and model.network.provenance.get("heard")
    return seen_in_training(clips, record) if record else np.zeros(len(clips), bool)


def evaluate_model(
    model: Model, corpora: Sequence[Corpus], seed: int, progress: Progress
) -> Report:
    if "trained_on" not in model.provenance:
        raise LivemerError("the model does not record what it was trained on: train it again")
    adapted_on = model.provenance.get("adapted_on")
    if model.personal and not adapted_on and not all(corpus.credit for corpus in corpora):
        raise LivemerError(
            "an adapted model may have learned from any of your own songs: test it on a public"
            " corpus, or see the held-out agreement that `livemer adapt` prints"
        )
    clips = clips_of(corpora)
    seen = seen_in_training(clips, model.provenance["trained_on"]) | heard_by_network(model, clips)
    if adapted_on:
        seen |= seen_in_training(clips, adapted_on)
    unheard = list(compress(clips, ~seen))
    if not unheard:
        raise LivemerError(
            f"the model was trained on all {len(clips)} clips, or on their artists:"
            " name other music, or leave out --model to cross-validate"
        )
    windows, unreadable = readable_windows(unheard, model.front_ends, progress)
    if not windows:
        raise unreadable[0]
    description = (
        f"Model {model_digest(model)}. Left out, since it was trained on them or on their artists:"
        f" {len(clips) - len(unheard)} of {len(clips)} clips."
    )
    return report_of(description, predict(model, windows), seed, unreadable, [model_digest(model)])
