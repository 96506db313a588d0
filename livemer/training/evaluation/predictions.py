"""What a model says of a clip, beside what listeners said."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.estimate import AXES, DECIMALS, Estimate
from livemer.features.front_end import FrontEnd
from livemer.model import Model
from livemer.ordering import TYPICAL_SPREAD
from livemer.song import predict_songs, summary_of, trace_of
from livemer.training.augmentation.augmentation import Augmentation
from livemer.training.corpora import Clip
from livemer.training.extraction import extract
from livemer.training.progress import Progress

PREDICTION_FIELDS = (
    *("corpus", "clip", "file", "group", "fold", "kind", "time", "heard_as_music"),
    *(f"{axis}{suffix}" for suffix in ("_rated", "", "_std") for axis in AXES),
)


@dataclass(frozen=True)
class Outcome:
    """One row for each rating. From `reference` on, each is (n, 2)."""

    times: Array
    is_music: Array
    clarity: Array
    reference: Array
    mean: Array
    """The training mean: the prediction to beat."""
    estimate: Array
    std: Array
    rank: Array

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(x, f.name) for x in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Prediction:
    clip: Clip
    outcomes: dict[str, Outcome]
    """Under "song", "second" and "quadrant", for the kinds of label that the clip has."""
    fold: int | None = None

    def as_rows(self) -> Iterator[dict[str, Any]]:
        """In `PREDICTION_FIELDS`: one for the whole clip, and one for each rated second."""
        clip = self.clip
        about = (clip.corpus, clip.id, str(clip.path), clip.group, self.fold)
        for kind, outcome in self.outcomes.items():
            columns = np.hstack([outcome.reference, outcome.estimate, outcome.std]).round(DECIMALS)
            for time, is_music, numbers in zip(
                outcome.times.tolist(), outcome.is_music.tolist(), columns.tolist(), strict=True
            ):
                row = (*about, kind, time if kind == "second" else None, int(is_music), *numbers)
                yield dict(zip(PREDICTION_FIELDS, row, strict=True))


def values_of(estimates: Iterable[Estimate]) -> Array:
    """(n, 2), with NaN where there is no music."""
    return np.array([(each.arousal, each.valence) for each in estimates], float)


def by_corpus(predictions: Iterable[Prediction]) -> dict[str, list[Prediction]]:
    grouped = defaultdict(list)
    for prediction in predictions:
        grouped[prediction.clip.corpus].append(prediction)
    return grouped


def readable_windows(
    clips: Sequence[Clip], front_ends: Sequence[FrontEnd], progress: Progress
) -> tuple[dict[Clip, Array], list[LivemerError]]:
    results = extract([Augmentation(clip.path) for clip in clips], front_ends, progress)
    windows = {c: x for c, x in zip(clips, results, strict=True) if isinstance(x, np.ndarray)}
    return windows, [x for x in results if isinstance(x, LivemerError)]


def predict(
    model: Model, windows: Mapping[Clip, Array], trained_on: Iterable[Clip] = ()
) -> list[Prediction]:
    """Runs each clip through the engine that users run."""
    means = training_means(trained_on)
    centre = np.array([head.gp.offset for head in model.song_heads])
    predictions = []
    for clip, rows in windows.items():
        contexts = model.context_filter().push(rows)
        song = predict_songs(model, [summary_of(contexts, model.least_music)])
        pairs = {"song": (clip.song, song), "quadrant": (clip.quadrant, song)}
        rated, ratings = clip.ratings_at(np.arange(len(rows)) + 1.0)
        if rated.any():
            trace = trace_of(model, contexts)
            pairs["second"] = ratings, [trace[second] for second in np.flatnonzero(rated)]
        outcomes = {
            kind: outcome_of(reference, estimates, means.get((clip.corpus, kind), centre))
            for kind, (reference, estimates) in pairs.items()
            if reference is not None
        }
        predictions.append(Prediction(clip, outcomes))
    return predictions


def training_means(clips: Iterable[Clip]) -> dict[tuple[str, str], Array]:
    """The mean of each kind of label in each corpus."""
    labels = defaultdict(list)
    for clip in clips:
        kinds = {"song": clip.song, "second": clip.ratings, "quadrant": clip.quadrant}
        for kind, values in kinds.items():
            if values is not None:
                labels[clip.corpus, kind].append(values)
    return {key: np.vstack(values).mean(axis=0) for key, values in labels.items()}


def outcome_of(reference: Array, estimates: Sequence[Estimate], mean: Array) -> Outcome:
    # What the gate rejects scores as the mean, so that rejecting hard music gains nothing.
    fallback = (*mean, TYPICAL_SPREAD, TYPICAL_SPREAD, 0.5, 0.5)
    numbers = [
        (x.arousal, x.valence, x.arousal_std, x.valence_std, x.arousal_rank, x.valence_rank)
        if x.state == "music"
        else fallback
        for x in estimates
    ]
    return Outcome(
        np.array([x.time for x in estimates]),
        np.array([x.state == "music" for x in estimates]),
        np.array([x.clarity for x in estimates], dtype=float),
        np.atleast_2d(reference),
        np.tile(mean, (len(estimates), 1)),
        *np.hsplit(np.array(numbers, dtype=float), 3),
    )
