"""Scoring a recipe: models are fitted to some clips, and tested on the others."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.model import Model, model_digest
from livemer.training.corpora import Clip, Corpus, clips_of
from livemer.training.corpora.folds import grouping
from livemer.training.dataset import Dataset, prepare
from livemer.training.evaluation.finished import heard_by_network
from livemer.training.evaluation.predictions import Prediction, predict
from livemer.training.evaluation.protocols import Protocol, protocol_for
from livemer.training.evaluation.report import Report
from livemer.training.evaluation.scores import report_of
from livemer.training.fitting.model import fit_model
from livemer.training.progress import Progress
from livemer.training.recipe import Recipe


@dataclass(frozen=True)
class Fold:
    model: Model
    trained_on: list[Clip]
    held_out: dict[Clip, Array]
    """With their windows."""

    @property
    def unheard_clips(self) -> list[Clip]:
        """Those held out that have a rating of their own, and that the network never met."""
        clips = [clip for clip in self.held_out if clip.song is not None]
        return list(compress(clips, ~heard_by_network(self.model, clips)))

    def predict(self, windows: Mapping[Clip, Array]) -> list[Prediction]:
        return predict(self.model, windows, self.trained_on)


def evaluate_recipe(
    corpora: Sequence[Corpus], recipe: Recipe, split: str, folds: int | None, progress: Progress
) -> Report:
    protocol_for(clips_of(corpora), split, folds, recipe.seed)  # Refuses before the long wait.
    dataset = prepare(corpora, recipe, progress)
    protocol = protocol_for(dataset.clips, split, folds, recipe.seed)
    return recipe_report(
        fitted_folds(dataset, recipe, protocol, progress), dataset, recipe, protocol
    )


def fitted_folds(
    dataset: Dataset, recipe: Recipe, protocol: Protocol, progress: Progress
) -> Iterator[Fold]:
    """The gate stays open unless the recipe has noises, so that only the mood is tested."""
    for train, test in progress(protocol.splits, "Fitting and testing", len(protocol.splits)):
        if not train.any():
            raise LivemerError("the test leaves no clip to train on: add music by other artists")
        model = fit_model(dataset, recipe, train, gated=bool(recipe.not_music))
        held_out = dict(compress(zip(dataset.clips, dataset.windows, strict=True), test))
        yield Fold(model, list(compress(dataset.clips, train)), held_out)


def recipe_report(
    folds: Iterable[Fold], dataset: Dataset, recipe: Recipe, protocol: Protocol
) -> Report:
    predictions, models = [], []
    for number, fold in enumerate(folds, 1):
        predictions += [replace(each, fold=number) for each in fold.predict(fold.held_out)]
        models.append(model_digest(fold.model))
    place = {clip: index for index, clip in enumerate(dataset.clips)}
    predictions.sort(key=lambda prediction: place[prediction.clip])
    description = (
        f"{protocol.description} There are {grouping(dataset.clips, dataset.sharing)}."
        f" Features {recipe.features}, kernel {recipe.kernel}."
    )
    return report_of(description, predictions, recipe.seed, dataset.unreadable, models)
