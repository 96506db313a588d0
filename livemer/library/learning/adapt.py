"""Fitting a library's judgements on top of a model."""

from dataclasses import dataclass, replace

import numpy as np

from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.library.index.database import Database
from livemer.library.index.scores import Scores
from livemer.library.learning.judgements import Judgement
from livemer.library.learning.preferences import Choices, fit_personal, held_out_agreements
from livemer.model import Model
from livemer.song import predict_songs, song_inputs

_OUTCOMES = {"a": 1.0, "b": 0.0, "tie": 0.5}
_REFERENCE_SONGS = 2000


@dataclass(frozen=True)
class Agreement:
    """The share of choices, ties aside, that a model makes too; None if all were ties."""

    axis: str
    judgements: int
    before: float | None
    after: float | None


def adapt(
    database: Database, model: Model, judgements: list[Judgement]
) -> tuple[Model, list[Agreement]]:
    """The model with a new personal correction in place of any it had, and how well it does."""
    base = replace(model, personal=None)
    # The correction keeps the collection's centre and spread, for which a sample is enough.
    every = [song for (song,) in database.execute("SELECT DISTINCT song FROM files ORDER BY song")]
    sample = every[:: len(every) // _REFERENCE_SONGS + 1]
    songs = sorted({*sample, *(song for made in judgements for song in made[:2])})
    found = Scores(database, base).summaries(songs)
    music = {song: x.whole for song, x in found.items() if x.whole.context.state == "music"}
    row_of = {song: row for row, song in enumerate(music)}

    choices = {}
    for axis, name in enumerate(AXES):
        usable = [j for j in judgements if j.axis == name and j.a in row_of and j.b in row_of]
        if usable:
            pairs = np.array([(row_of[made.a], row_of[made.b]) for made in usable])
            choices[axis] = Choices(pairs, np.array([_OUTCOMES[made.winner] for made in usable]))
    if not choices:
        raise LivemerError(
            "the judged songs were scanned with another model: scan again with this one"
        )

    summaries = list(music.values())
    inputs = song_inputs(base, summaries)
    values = np.array([(song.arousal, song.valence) for song in predict_songs(base, summaries)])
    agreements = []
    for axis, made in choices.items():
        trials = made.agreements(values[:, axis]), held_out_agreements(inputs, values, axis, made)
        before, after = (round(float(hits.mean()), 4) if len(hits) else None for hits in trials)
        agreements.append(Agreement(AXES[axis], len(made.outcomes), before, after))
    # Counts only: a model may be passed on, and should tell nothing of its maker's files or name.
    provenance = {**base.provenance, "adapted": [vars(agreement) for agreement in agreements]}
    provenance.pop("adapted_on", None)
    personal = fit_personal(inputs, values, choices)
    return replace(base, personal=personal, provenance=provenance), agreements
