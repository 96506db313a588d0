"""Fitting a whole model to a dataset, part by part."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from livemer import __version__
from livemer.arrays import Array
from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.features.front_end import Columns, columns_of
from livemer.features.network import Network
from livemer.model import Model
from livemer.model.context import ContextFilter, ContextModel
from livemer.model.head import Conditions
from livemer.model.inputs import Inputs
from livemer.model.observer import CLARITY
from livemer.training.corpora import training_record
from livemer.training.dataset import LEAST_CLIPS, Dataset, Example
from livemer.training.fitting.context import fit_context
from livemer.training.fitting.families import families_of
from livemer.training.fitting.gp import MAX_EXACT, Covariance, learn_kernel
from livemer.training.fitting.heads import AxisFitter, TrainingSet
from livemer.training.fitting.inputs import fit_inputs
from livemer.training.fitting.rows import LEAST_MUSIC, Rows, rows_of
from livemer.training.fitting.swell import fit_swell
from livemer.training.fitting.targets import Targets
from livemer.training.progress import Progress, no_progress
from livemer.training.recipe import Recipe


def fit_model(
    dataset: Dataset,
    recipe: Recipe,
    keep: Array | None = None,
    *,
    gated: bool = True,
    progress: Progress = no_progress,
) -> Model:
    """Learns from the clips in the mask `keep`. Unless `gated`, all sound is music."""
    keep = np.ones(len(dataset.clips), bool) if keep is None else keep
    examples = [example for example in dataset.examples if keep[example.clip]]
    window = columns_of(dataset.front_ends)
    families = families_of(recipe.features, window)
    context = fit_context([example.windows for example in examples], window, families, gated=gated)
    observation = context.observer.columns(window)
    with threadpool_limits(1):  # On such small products, threads only wait for each other.
        seconds, songs = _rows(dataset, examples, context, window, progress)
    inputs = fit_inputs(families.input_parts, observation, songs, seconds)

    targets = Targets.of(dataset.clips, songs.clip[songs.original], recipe.scale)
    # From here on, mixtures only calibrate the intervals, on the corpus that sets the scale.
    seconds, songs = (r.where(~r.mixed | (targets.corpus[r.clip] == 0)) for r in (seconds, songs))
    per_second = _training_set(seconds, targets.of_seconds(seconds), inputs, observation)
    per_song = _training_set(songs, targets.song[songs.clip], inputs, observation)
    per_swell_db = fit_swell(seconds, per_second.targets)
    rng = np.random.default_rng(recipe.seed)
    sample = rng.permutation(np.flatnonzero(songs.original))[:MAX_EXACT]
    corpus, corpora = targets.corpus[songs.clip[sample]], targets.corpus.max() + 1
    # Both axes share their inducing points, which the file then holds once.
    song_points = per_song.inputs[sample].astype(np.float16)
    second_points = per_second.inducing_points(recipe.inducing, rng).astype(np.float16)
    fits = []
    for index in progress(range(len(AXES)), "Fitting the GPs and rankers", len(AXES)):
        kernel = Covariance(recipe.kernel, *families.kernel_layout(observation))
        rated = per_song.inputs[sample], per_song.targets[sample, index]
        scales = learn_kernel(kernel, *rated, corpus, corpora)
        axis = AxisFitter(index, kernel, len(sample), scales, targets.corpus, dataset.folds)
        second_head = axis.second_head(per_second, second_points, float(per_swell_db[index]), rng)
        fits.append((second_head, *axis.song_head(per_song, song_points)))
    second_heads, song_heads, rankers = zip(*fits, strict=True)
    return Model(
        front_ends=dataset.front_ends,
        context=context,
        inputs=inputs,
        second_heads=second_heads,
        per_swell_db=per_swell_db,
        song_heads=song_heads,
        rankers=np.column_stack(rankers),
        least_music=LEAST_MUSIC,
        provenance=_provenance(dataset, recipe, keep, targets.scale),
    )


def _rows(
    dataset: Dataset,
    examples: Sequence[Example],
    context: ContextModel,
    window: Columns,
    progress: Progress,
) -> tuple[Rows, Rows]:
    """Of seconds and of songs, from running each example through the engine that users run."""
    pairs = []
    for number, example in enumerate(progress(examples, "Following the clips", len(examples))):
        contexts = ContextFilter(context, window).push(example.windows)
        if pair := rows_of(number, example, dataset.clips[example.clip], contexts):
            pairs.append(pair)
    whole = [int(song.clip[0]) for _, song in pairs if song.original[0]]
    if len(whole) < LEAST_CLIPS:
        raise LivemerError(
            f"training needs {LEAST_CLIPS} clips that sound like music where they are rated,"
            f" and there are {len(whole)}: check the audio and the ratings' times"
        )
    seconds, songs = (Rows.joined(parts) for parts in zip(*pairs, strict=True))
    return seconds.where(np.isin(seconds.clip, whole)), songs.where(np.isin(songs.clip, whole))


def _training_set(rows: Rows, targets: Array, inputs: Inputs, observation: Columns) -> TrainingSet:
    degradation = inputs.degradation(rows.mean[:, observation.index(CLARITY)])
    standardised = inputs(rows.mean, observation.indices(inputs.parts), degradation)
    conditions = Conditions(rows.seconds, degradation, rows.clarity)
    return TrainingSet(rows, standardised, conditions, targets)


def _provenance(dataset: Dataset, recipe: Recipe, keep: Array, scale: str) -> dict[str, Any]:
    """Names and counts, without the folders that they are in: a model may be passed on."""
    clips = list(compress(dataset.clips, keep))
    [network] = (each for each in dataset.front_ends if isinstance(each, Network))
    sounds = recipe.sounds and recipe.sounds.part(held_out=False)
    return {
        "livemer": __version__,
        "recipe": {"features": recipe.features, "kernel": recipe.kernel, "seed": recipe.seed},
        "corpora": [
            {"name": name, "clips": count, "credit": dataset.credits[name]}
            for name, count in Counter(clip.corpus for clip in clips).items()
        ],
        "scale": scale,
        "gate": {"borrowed_from_network": network.digest, "terms": network.provenance.get("terms")},
        "rooms": sorted(path.name for path in sounds.rooms) if sounds else [],
        "noises": sorted(path.name for path in sounds.noises) if sounds else [],
        "trained_on": training_record(clips),
    }
