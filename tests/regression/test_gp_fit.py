"""`fit_gp` finds the maximum that other routes find, and says what kind it is."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import bayeslib as bl

TIME, ACCELERATION = bl.datasets.motorcycle().values()
rng = np.random.default_rng(0)
X = rng.uniform(0, 6, (30, 2))
NOISE = rng.normal(size=30)
x, Y = X[:, 0], np.sin(X[:, 0]) * np.cos(X[:, 1] / 2) + NOISE / 10


@pytest.mark.parametrize("x_unit, y_unit", [(1, 1), (1e-9, 1e12), (1e6, 1e-9)])
def test_the_motorcycle_data_in_any_units(x_unit, y_unit):
    fit = bl.fit_gp((TIME + 1e4) * x_unit, ACCELERATION * y_unit)
    assert fit.status == "interior"
    assert fit.log_evidence + 133 * np.log(y_unit) == pytest.approx(-621.1366, abs=5e-5)
    expected = [(45.2 * y_unit) ** 2, 5.24 * x_unit, 509 * y_unit**2]
    assert_allclose(list(fit.hyperparameters.values()), expected, 2e-3)


def test_each_column_may_have_its_own_units():
    plain, scaled = bl.fit_gp(X, Y), bl.fit_gp(X * [1e-4, 1e5], Y)
    assert_allclose(scaled.log_evidence, plain.log_evidence, 1e-8)
    lengths = plain.hyperparameters["length"] * [1e-4, 1e5]
    assert_allclose(scaled.hyperparameters["length"], lengths, 1e-4)


def on_a_grid(x, y):
    """The best of many lengths and ratios, by eigenvalues instead of Cholesky."""
    n, best, t = len(y), -np.inf, np.geomspace(1e-3, 1e6, 120)[:, None]
    for length in np.geomspace(0.02, 100, 50):
        s, U = np.linalg.eigh(np.exp(-((np.subtract.outer(x, x) / length) ** 2) / 2))
        spread = 1 + t * s
        noise = ((U.T @ y) ** 2 / spread).mean(axis=1)
        loss = n * np.log(2 * np.pi * np.e * noise) + np.log(spread).sum(axis=1)
        best = max(best, -loss.min() / 2)
    return best


@pytest.mark.parametrize("seed, n", [*((seed, 20) for seed in range(8)), (8, 200)])
def test_two_scales_give_the_higher_maximum(seed, n):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n)
    y = np.sin(x / 2) + np.sin(n * x / 6) / 2 + rng.normal(0, 0.1, n)
    fit = bl.fit_gp(x, y)
    assert fit.log_evidence >= on_a_grid(x, y) - 1e-4
    for other in map(dict, fit.other_maxima):
        height, noise_var = other.pop("log_evidence"), other.pop("noise_var")
        model = bl.GaussianProcess(bl.SquaredExponential(**other), noise_var)
        assert fit.log_evidence > height == pytest.approx(model.log_evidence(x, y))


@pytest.mark.parametrize("seed", [7, 10, 31, 47])  # whose subsets show no signal
def test_a_signal_too_weak_for_a_subset_is_found(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, 600)
    y = 0.4 * np.sin(3 * x) + rng.normal(size=600)
    guess = stats.multivariate_normal(
        cov=0.1 * np.exp(-2 * np.subtract.outer(x, x) ** 2) + np.eye(600)
    )
    fit = bl.fit_gp(x, y)
    assert fit.status == "interior" and fit.log_evidence > guess.logpdf(y)


@pytest.mark.parametrize("offset", 10.0 ** np.arange(2, 10))
def test_an_offset_leaves_the_noise_believable_or_is_named(offset):
    y = np.sin(x) + NOISE / 5 + offset
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = bl.fit_gp(x, y)
    if fit.status == "not converged":
        assert "intercept=True" in str(caught[0].message)
        fit = bl.fit_gp(x, y, intercept=True)
    assert 0.01 < fit.hyperparameters["noise_var"] < 2 * y.var()


WAVE = np.sin(4 * x) ** 3 + x / 2 + NOISE / 10
FORMS = {
    "rough": (lambda v, a, b: bl.Matern(v, [a, b], 0.5), 3, X, Y),
    "middling": (lambda v, a: bl.Matern(v, a), 2, X, Y),
    "smooth": (lambda v, a: bl.Matern(v, a, 2.5), 2, X, Y),
    "sum": (lambda v, a, b, w: bl.Periodic(v, a, b) + bl.Linear(w), 4, x, WAVE),
    "product": (lambda v, a: bl.Linear(v) * bl.SquaredExponential(1, a), 2, x, Y),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("intercept, noise_var", [(False, None), (True, 0.02)])
def test_no_nearby_setting_is_better(name, intercept, noise_var):
    build, size, X, y = FORMS[name]
    settings = {"intercept": intercept, "noise_var": noise_var}
    fit = bl.fit_gp(X, y, kernel=build(*[1] * size), **settings)
    found = dict(fit.hyperparameters)
    if name == "product":
        found["variance_1"] *= found.pop("variance_2")
    if name == "sum":
        assert found["period_1"] == pytest.approx(np.pi / 2, rel=0.01)

    def loss(logs):
        *values, noise = np.exp(logs)
        model = bl.GaussianProcess(build(*values), noise_var or noise, intercept)
        return -model.log_evidence(X, y)

    start = np.log(np.hstack(list(found.values())))
    assert -loss(start) == pytest.approx(fit.log_evidence)
    assert -optimize.minimize(loss, start, tol=1e-3).fun < fit.log_evidence + 1e-4


@pytest.mark.parametrize("intercept", [False, True])
def test_a_linear_kernel_is_chapter_five(intercept):
    y = X @ [1, -2] + NOISE
    ours = bl.fit_gp(X, y, kernel=bl.Linear(), intercept=intercept)
    theirs = bl.fit_regression(X, y, intercept=intercept)
    assert_allclose(ours.log_evidence, theirs.log_evidence)
    assert_allclose(1 / ours.prior.kernel.variance, theirs.prior.prior_precision, 1e-3)


def test_the_general_searches_agree_with_it():
    y = np.sin(x) + NOISE / 10
    fit = bl.fit_gp(x, y)
    variance, length, noise_var = fit.hyperparameters.values()

    def build(length):
        return bl.GaussianProcess(bl.SquaredExponential(variance, length), noise_var)

    general = bl.maximize_evidence(build, {"length": 1.0}, x, y)
    assert general.hyperparameters["length"] == pytest.approx(length, rel=1e-3)
    ranking = bl.rank_models(build, {"length": [length / 2, length, 2 * length]}, x, y)
    assert ranking.rows[0]["log_evidence"] == pytest.approx(fit.log_evidence)


def test_exact_data_do_not_shrink_the_kernels_variance():
    fit = bl.fit_gp(x, 2 * x, kernel=bl.Linear())
    assert fit.status == "boundary"
    assert fit.hyperparameters["variance"] == pytest.approx(2**2, rel=1e-2)


def test_a_noise_that_rounding_swamps_is_reported():
    with pytest.warns(bl.AccuracyWarning, match="Raise noise_var"):
        fit = bl.fit_gp(x, 1e6 * np.sin(x), noise_var=1e-6)
    assert fit.status == "boundary" and "rounding" in fit.message


@pytest.mark.parametrize(
    "X, y, status, words",
    [
        (x, np.sin(x), "boundary", "noise_var goes to 0"),
        (x, np.full(30, 3), "boundary", "length goes to infinity"),
        (np.repeat(x, 2), np.tile([1, -1], 30), "boundary", "noise alone"),
        (0 * x, 3 + NOISE, "unidentified", "length ties"),
        ([1], [2], "unidentified", "signal from noise"),
        ([1, 2], [2, 1], "unidentified", "signal from noise"),
    ],
)
def test_a_degenerate_fit_says_so_and_still_predicts(X, y, status, words):
    fit = bl.fit_gp(X, y)
    assert fit.status == status and words in fit.message
    assert np.all(fit.posterior.predictive([0.5, 9]).std() > 0)


def test_a_noise_that_repeated_inputs_contradict_is_reported():
    x, y = np.arange(170) % 4, np.random.default_rng(0).normal(1e5, 100, 170)
    with pytest.warns(bl.AccuracyWarning, match="Raise noise_var"):
        fit = bl.fit_gp(x, y, kernel=bl.Linear() + bl.Matern(), noise_var=1e-12)
    # The scatter within the repeats is all but the whole of the log evidence.
    scatter = sum(y[x == k].var() * np.sum(x == k) for k in range(4))
    assert fit.log_evidence <= -scatter / 2e-12 * 0.99
