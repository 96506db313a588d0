"""Fitting one axis: the GPs for songs and for seconds, their intervals, and the ranker."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from livemer.arrays import Array
from livemer.model.head import Conditions, Head, VarianceModel
from livemer.training.fitting.gp import Covariance, Scales, SparseProcess
from livemer.training.fitting.listnet import fit_listnet
from livemer.training.fitting.rows import Rows
from livemer.training.fitting.variance import fit_variance

_QUANTILES = np.linspace(0, 1, 101)
_LISTNET_PENALTY = 0.3
# The likelihood's power. The kernel's fit to these ratings understates its errors on other music.
_TEMPERING = 0.5


class TrainingSet(NamedTuple):
    rows: Rows
    inputs: Array
    conditions: Conditions
    targets: Array
    """(n, 2): the best estimate of each row's rating, on the scale of its corpus's songs."""

    @property
    def second_weights(self) -> Array:
        return _per_clip(self.rows.maturity * ~self.rows.mixed, self.rows.clip)

    def inducing_points(self, count: int, rng: np.random.Generator) -> Array:
        """Seconds drawn by weight. No clip gives a second one until each has given one."""
        order = np.argsort(rng.exponential(size=len(self.inputs)) / (self.second_weights + 1e-9))
        is_first = np.zeros(len(order), bool)
        is_first[np.unique(self.rows.clip[order], return_index=True)[1]] = True
        return self.inputs[np.concatenate([order[is_first], order[~is_first]])[:count]]


@dataclass(frozen=True)
class AxisFitter:
    """What the two heads of an axis share."""

    index: int
    kernel: Covariance
    kernel_rows: int
    scales: Scales
    corpus: Array
    """For each clip, as are `folds`."""
    folds: Array

    def song_head(self, data: TrainingSet, points: Array) -> tuple[Head, Array]:
        """The exact GP's head, and ListNet's weights."""
        process, whole = SparseProcess(self.kernel, points), data.rows.original
        means, variances = self._conditioned(process, data, whole.astype(float))
        inputs, lists = data.inputs[whole], self.corpus[data.rows.clip[whole]]
        ranker = fit_listnet(
            inputs, data.targets[whole, self.index], lists, penalty=_LISTNET_PENALTY
        )
        head = self._head(process, data, means, variances, inputs @ ranker)
        # Noise keeps this root well conditioned, so half precision will do.
        gp = replace(head.gp, packed_root=head.gp.packed_root.astype(np.float16))
        return replace(head, gp=gp), ranker

    def second_head(
        self, data: TrainingSet, points: Array, per_swell_db: float, rng: np.random.Generator
    ) -> Head:
        process, weights = SparseProcess(self.kernel, points), data.second_weights
        means, variances = self._conditioned(process, data, weights)
        means += per_swell_db * data.rows.swell_db
        # Every clip counts alike in the ranks, however many rows it has.
        scores = rng.choice(means, 20_000, p=weights / weights.sum())
        return self._head(process, data, means, variances, scores)

    def _conditioned(
        self, process: SparseProcess, data: TrainingSet, weights: Array
    ) -> tuple[Array, Array]:
        """Conditions `process` on the rows, and predicts each of them from the other folds."""
        scales, clip = self.scales, data.rows.clip
        corpus, folds = self.corpus[clip], self.folds[clip]
        basis, unexplained = process.basis(data.inputs)
        latent = (data.targets[:, self.index] - scales.offset[corpus]) / scales.scale[corpus]
        root = np.sqrt(_TEMPERING * weights / scales.noise[corpus]).astype(np.float32)
        sums = {}
        for fold in np.unique(folds):
            used = (folds == fold) & (root > 0)
            scaled = basis[used] * root[used, None]
            sums[fold] = (scaled.T @ scaled).astype(float), (latent * root)[used] @ scaled
        gram, moment = (np.sum(parts, axis=0) for parts in zip(*sums.values(), strict=True))
        process.condition(gram, moment)

        means, variances = np.empty((2, len(basis)))
        for fold, (own_gram, own_moment) in sums.items():
            identity, held = np.eye(len(gram)), basis[folds == fold]
            factor = cho_factor(identity + gram - own_gram)
            means[folds == fold] = held @ cho_solve(factor, moment - own_moment).astype(np.float32)
            whitened = held @ solve_triangular(factor[0], identity).astype(np.float32)
            variances[folds == fold] = np.vecdot(whitened, whitened)
        variances += np.maximum(unexplained, 0)
        return scales.offset[0] + scales.scale[0] * means, variances * scales.scale[0] ** 2

    def _head(
        self,
        process: SparseProcess,
        data: TrainingSet,
        means: Array,
        variances: Array,
        scores: Array,
    ) -> Head:
        """Calibrated on the first corpus's ratings as given, since the scale is its own."""
        rows, scales = data.rows, self.scales
        own = self.corpus[rows.clip] == 0
        terms = VarianceModel.terms(variances, data.conditions)[own]
        ratings = rows.ratings[own, self.index]
        residuals = ratings - means[own]
        # Clean versions and mixtures count alike.
        weights = _per_clip(np.ones(own.sum()), 2 * rows.clip[own] + rows.mixed[own])
        weights *= len(np.unique(rows.clip[own])) / weights.sum()
        # Akaike's optimism: the kernel was fitted to every fold, so the residuals run a bit small.
        parameters = sum(p.numel() for p in self.kernel.parameters() if p.requires_grad)
        optimism = 1 + 2 * parameters / self.kernel_rows
        prior_variance = float(ratings.var())
        return Head(
            process.exported(offset=scales.offset[0], scale=scales.scale[0]),
            fit_variance(residuals, terms, data.inputs[own], weights, optimism, prior_variance),
            np.quantile(scores, _QUANTILES),
        )


def _per_clip(weights: Array, clips: Array) -> Array:
    """A clip's rows share one set of listeners, so together they count as one rating."""
    return weights / (np.bincount(clips, weights)[clips] + 1e-9)
