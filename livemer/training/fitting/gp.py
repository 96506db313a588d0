"""Fitting Gaussian processes in gpytorch, and exporting them for NumPy."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import gpytorch
import numpy as np
import torch
from gpytorch import kernels

from livemer.arrays import Array
from livemer.model.kernel import Factor, Term, parse_kernel
from livemer.model.posterior import Posterior

MAX_EXACT = 1500
"""Exact inference is cubic, so with more rows than this, this many become inducing points."""

_JITTER = 1e-4  # Of the prior variance. It also keeps the weights small enough for float32.
_BATCH = 2048
_STEPS = 25
_LEAST_NOISE = 0.01
_RELEVANCE_STD = 0.6  # The prior on the logarithm of a part's squared relevance.


class Covariance(kernels.Kernel):
    """A kernel expression on each family of inputs, summed, over parts of learned relevance.

    `families` are (start, stop) columns. `parts` numbers each column's part, or is None for
    one relevance throughout.
    """

    def __init__(
        self, expression: str, families: Sequence[tuple[int, int]], parts: Array | None = None
    ) -> None:
        super().__init__()
        width = max(stop for _, stop in families)
        self.parts = torch.as_tensor(np.zeros(width, int) if parts is None else parts)
        sizes = torch.bincount(self.parts)
        self.log_relevance = torch.nn.Parameter(torch.zeros(len(sizes)), parts is not None)
        self.unit = sizes[self.parts] ** -0.5
        self.layout = [(span, kinds) for span in families for kinds in parse_kernel(expression)]
        self.terms = torch.nn.ModuleList(self._term(*entry) for entry in self.layout)

    def _term(self, span: tuple[int, int], kinds: list[str]) -> kernels.ScaleKernel:
        squared_length = float(self.unit[slice(*span)].square().sum())
        factors = [_base_kernel(kind, 2 * squared_length * len(kinds)) for kind in kinds]
        term = kernels.ScaleKernel(
            reduce(operator.mul, factors), outputscale_constraint=_positive()
        )
        term.outputscale = 1 / len(self.layout)
        return term

    @property
    def relevance(self) -> torch.Tensor:
        return self.unit * (self.log_relevance / 2).exp()[self.parts]

    def forward(
        self, x1: torch.Tensor, x2: torch.Tensor, diag: bool = False, **_: object
    ) -> torch.Tensor:
        x1, x2 = x1 * self.relevance, x2 * self.relevance
        covariances = (
            term(x1[..., start:stop], x2[..., start:stop], diag=diag).to_dense()
            for term, ((start, stop), _) in zip(self.terms, self.layout, strict=True)
        )
        return reduce(operator.add, covariances)

    def exported(self, scale: float) -> tuple[Term, ...]:
        terms = []
        term: Any
        for term, (span, kinds) in zip(self.terms, self.layout, strict=True):
            bases = term.base_kernel.kernels if len(kinds) > 1 else [term.base_kernel]
            factors = tuple(map(_exported_factor, kinds, bases, strict=True))
            terms.append(Term(*span, term.outputscale.item() * scale**2, factors))
        return tuple(terms)


class _Linear(kernels.Kernel):
    """Markov et al.'s (x'y + 1) / l²; gpytorch's own has no constant."""

    has_lengthscale = True

    def forward(
        self, x1: torch.Tensor, x2: torch.Tensor, diag: bool = False, **_: object
    ) -> torch.Tensor:
        products = (x1 * x2).sum(-1) if diag else x1 @ x2.mT
        return (products + 1) / self.lengthscale.squeeze() ** 2


def _positive() -> gpytorch.constraints.Positive:
    """Steps on a logarithmic scale, so that a few of them cover any range."""
    return gpytorch.constraints.Positive(torch.exp, torch.log)


def _base_kernel(kind: str, squared_length: float) -> kernels.Kernel:
    shape = {"RQ": {"alpha_constraint": _positive()}, "MAT3": {"nu": 1.5}}.get(kind, {})
    kinds = {
        "LIN": _Linear,
        "SE": kernels.RBFKernel,
        "RQ": kernels.RQKernel,
        "MAT3": kernels.MaternKernel,
    }
    kernel = kinds[kind](lengthscale_constraint=_positive(), **shape)
    kernel.lengthscale = squared_length**0.5
    return kernel


def _exported_factor(kind: str, kernel: kernels.Kernel) -> Factor:
    return Factor(kind, kernel.lengthscale.item(), kernel.alpha.item() if kind == "RQ" else 1.0)


@dataclass(frozen=True)
class Scales:
    """How each corpus's ratings relate to the process: rating = offset + scale * (f + noise)."""

    offset: Array
    scale: Array
    noise: Array
    """Variances, in the units of f, which are standard deviations of the first corpus."""


def learn_kernel(
    kernel: Covariance, inputs: Array, targets: Array, corpus: Array, corpora: int
) -> Scales:
    """Fits `kernel` in place by marginal likelihood, and with it the scale of each corpus.

    `corpus` numbers the rows from 0. Corpora agree on the order of music, not on its scale.
    """
    # A corpus too small to show a scale of its own starts from that of all.
    members = [targets[corpus == number] for number in range(corpora)]
    members = [member if len(member) > 2 else targets for member in members]
    x, y, of = torch.as_tensor(inputs), torch.as_tensor(targets).float(), torch.as_tensor(corpus)
    centre = torch.tensor([member.mean() for member in members]).float()
    std = torch.tensor([member.std() + 1e-3 for member in members]).float()
    shift, stretch, log_noise = (torch.zeros(corpora, requires_grad=True) for _ in range(3))
    others = torch.arange(corpora) > 0

    def scales() -> tuple[torch.Tensor, ...]:
        scale = std * (stretch * others).exp()
        return centre + scale * shift * others, scale, 0.3 * log_noise.exp() + _LEAST_NOISE

    optimiser = torch.optim.Adam(
        [*kernel.parameters(), shift, stretch, log_noise], lr=0.15, betas=(0.8, 0.99)
    )
    for _ in range(_STEPS):
        offset, scale, noise = scales()
        values = (y - offset[of]) / scale[of]
        covariance = kernel.forward(x, x) + torch.diag(noise[of])
        # The likelihood's gradient in closed form: a third of the work of differentiating Cholesky.
        with torch.no_grad():
            inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
            weights = inverse @ values
            slope = (inverse - torch.outer(weights, weights)) / 2
        loss = (slope * covariance).sum() + weights @ values + scale[of].log().sum()
        optimiser.zero_grad()
        (loss + kernel.log_relevance.square().sum() / (2 * _RELEVANCE_STD**2)).backward()
        optimiser.step()
    return Scales(*(value.detach().double().numpy() for value in scales()))


class SparseProcess(gpytorch.models.ApproximateGP):
    """A GP on inducing points. With every training input among them, it is the exact GP.

    Under Gaussian noise the best distribution of the inducing values has a closed form, in
    sums over the rows. So `condition` takes all the data, in time that is linear in it.
    """

    def __init__(self, kernel: Covariance, inducing: Array) -> None:
        stored = inducing.astype(np.float16, copy=False)
        points = torch.as_tensor(stored).double()
        with torch.no_grad():
            prior = kernel.forward(points, points)
        jitter = _JITTER * float(prior.diag().mean())
        strategy = gpytorch.variational.VariationalStrategy(
            self,
            points,
            gpytorch.variational.CholeskyVariationalDistribution(len(points)).double(),
            learn_inducing_locations=False,
            jitter_val=jitter,
        )
        super().__init__(strategy)
        self.kernel, self._stored_points = kernel, stored
        self._identity = torch.eye(len(points), dtype=torch.double)
        factor = torch.linalg.cholesky(prior + jitter * self._identity)
        self._whitener = torch.linalg.solve_triangular(factor, self._identity, upper=False).T

    def forward(self, x: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(x.new_zeros(len(x)), self.kernel(x))

    @torch.no_grad()
    def basis(self, inputs: Array) -> tuple[Array, Array]:
        """(n, M) features in which the process is linear, and the (n,) variance they leave out."""
        points, whitener = self.variational_strategy.inducing_points.float(), self._whitener.float()
        batches = torch.as_tensor(inputs).float().split(_BATCH)
        features = torch.cat([self.kernel.forward(x, points) @ whitener for x in batches])
        prior = torch.cat([self.kernel.forward(x, x, diag=True) for x in batches])
        return features.numpy(), (prior - torch.linalg.vecdot(features, features)).numpy()

    @torch.no_grad()
    def condition(self, gram: Array, moment: Array) -> None:
        """Takes B'PB and B'Py, for the basis B, the targets y and the noise's precision P."""
        covariance = torch.linalg.inv(self._identity + torch.as_tensor(gram))
        values = self.variational_strategy._variational_distribution
        values.variational_mean.copy_(covariance @ torch.as_tensor(moment).double())
        values.chol_variational_covar.copy_(torch.linalg.cholesky(covariance))
        self.variational_strategy.variational_params_initialized.fill_(1)
        self.eval()

    @torch.no_grad()
    def exported(self, *, offset: float, scale: float) -> Posterior:
        """The posterior of `offset + scale * f`."""
        values = self.variational_strategy.variational_distribution
        # A triangular root by QR, since rounding can leave too little for Cholesky.
        shares, directions = torch.linalg.eigh(self._identity - values.covariance_matrix)
        explained = self._whitener @ directions * shares.clamp(min=0).sqrt()
        root = torch.linalg.qr(explained.T, mode="r")[1].T.numpy() / scale
        return Posterior(
            terms=self.kernel.exported(scale),
            relevance=self.kernel.relevance.numpy(),
            inducing=self._stored_points,
            weights=(self._whitener @ values.mean).numpy() / scale,
            packed_root=root[np.tril_indices(len(root))].astype(np.float32),
            offset=float(offset),
        )


def fit_gp(
    inputs: Array, targets: Array, expression: str, *, inducing: int = MAX_EXACT, seed: int = 0
) -> Posterior:
    """Plain regression on standardised `inputs`: exact up to `inducing` rows, sparse beyond."""
    inputs = inputs.astype(np.float32)
    order = np.random.default_rng(seed).permutation(len(inputs))
    kernel, sample = Covariance(expression, [(0, inputs.shape[1])]), order[:MAX_EXACT]
    scales = learn_kernel(kernel, inputs[sample], targets[sample], np.zeros(len(sample), int), 1)
    offset, scale, noise = scales.offset[0], scales.scale[0], scales.noise[0]
    process = SparseProcess(kernel, inputs[order[:inducing]])
    basis = process.basis(inputs)[0].astype(float)
    process.condition(basis.T @ basis / noise, basis.T @ (targets - offset) / (scale * noise))
    return process.exported(offset=offset, scale=scale)
