import gpytorch
import numpy as np
import pytest
import torch

from livemer import LivemerError
from livemer.model.kernel import Factor, parse_kernel
from livemer.training.fitting.gp import Covariance, SparseProcess, fit_gp, learn_kernel

KERNELS = ["LIN", "SE", "RQ", "MAT3", "SE*RQ", "LIN+RQ", "SE+MAT3*LIN"]
NOISE = 0.05


def problem(count, seed=0):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(count, 6)).astype(np.float16).astype(np.float32)
    return inputs, np.sin(inputs[:, 0]) + 0.5 * inputs[:, 4] + rng.normal(0, 0.1, count)


def conditioned(expression, inducing):
    inputs, targets = problem(120)
    kernel = Covariance(expression, [(0, 4), (4, 6)], np.array([0, 0, 1, 1, 2, 2]))
    learn_kernel(kernel, inputs, targets, np.zeros(len(inputs), int), 1)
    process = SparseProcess(kernel, inputs[:inducing])
    basis = process.basis(inputs)[0].astype(float)
    process.condition(basis.T @ basis / NOISE, basis.T @ targets / NOISE)
    return process, torch.as_tensor(inputs).double(), torch.as_tensor(targets)


def assert_exported_as(process, model):
    posterior, places = process.exported(offset=0.2, scale=0.5), problem(40, seed=1)[0]
    with torch.no_grad():
        expected = model.double().eval()(torch.as_tensor(places).double())
    mean, variance = posterior.predict(places)
    np.testing.assert_allclose(mean, 0.2 + 0.5 * expected.mean, atol=5e-3)
    np.testing.assert_allclose(variance, 0.25 * expected.variance, rtol=0.03, atol=1e-3)


@pytest.mark.parametrize("expression", KERNELS)
def test_numpy_gives_the_sparse_gps_mean_and_variance(expression):
    process, _, _ = conditioned(expression, inducing=30)
    assert_exported_as(process, process)


@pytest.mark.parametrize("expression", KERNELS)
def test_with_every_input_inducing_it_is_gpytorchs_exact_gp(expression):
    process, inputs, targets = conditioned(expression, inducing=120)

    class Exact(gpytorch.models.ExactGP):
        def forward(self, x):
            return process.forward(x)

    likelihood = gpytorch.likelihoods.GaussianLikelihood()
    likelihood.noise = NOISE
    assert_exported_as(process, Exact(inputs, targets, likelihood))


def test_the_closed_form_is_the_top_of_gpytorchs_bound():
    process, inputs, targets = conditioned("SE", inducing=30)
    likelihood = gpytorch.likelihoods.GaussianLikelihood().double()
    likelihood.noise = NOISE
    bound = gpytorch.mlls.VariationalELBO(likelihood, process.double().train(), len(targets))
    bound(process(inputs), targets).backward()
    assert max(values.grad.abs().max() for values in process.variational_parameters()) < 5e-3


def test_the_kernels_are_the_papers():
    products, distances = np.array(3.0), np.array(8.0)
    assert Factor("LIN", 2).of(products, distances) == 1
    assert Factor("SE", 2).of(products, distances) == pytest.approx(np.exp(-1))
    assert Factor("RQ", 2, alpha=0.5).of(products, distances) == pytest.approx(3**-0.5)
    assert Factor("MAT3", 24**0.5).of(products, distances) == pytest.approx(2 / np.e)


def test_kernel_expressions():
    assert parse_kernel("lin + SE*RQ") == [["LIN"], ["SE", "RQ"]]
    for wrong in ("", "SE+", "(SE+RQ)*LIN", "RBF", "+".join(["SE"] * 17)):
        with pytest.raises(LivemerError, match="kernel"):
            parse_kernel(wrong)


@pytest.mark.parametrize("inducing", [60, 400])
def test_a_function_is_learned(inducing):
    posterior = fit_gp(*problem(300), "SE", inducing=inducing)
    places, targets = problem(200, seed=1)
    mean, variance = posterior.predict(places)
    assert np.std(mean - targets) < 0.25
    assert np.mean(np.abs(mean - targets) < 1.645 * np.sqrt(variance + 0.1**2)) > 0.8
    assert posterior.predict(places + 30)[1].min() > 5 * np.median(variance)


def test_relevance_and_a_second_corpuss_scale_are_learned():
    inputs, targets = problem(300)
    corpus = np.arange(300) % 2
    kernel = Covariance("SE", [(0, 6)], np.arange(6))
    scales = learn_kernel(kernel, inputs, np.where(corpus, 5 + 3 * targets, targets), corpus, 2)
    assert set(kernel.relevance.argsort()[-2:].tolist()) == {0, 4}
    assert scales.scale[1] / scales.scale[0] == pytest.approx(3, rel=0.1)
    assert scales.offset[1] - 3 * scales.offset[0] == pytest.approx(5, abs=0.2)
