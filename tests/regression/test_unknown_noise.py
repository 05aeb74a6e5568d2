"""Chapter 7's two models, against quadrature, scipy's t, mpmath and least squares."""

import warnings

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

import bayeslib as bl

rng = np.random.default_rng(0)
X = rng.normal(size=(9, 3))
Y = X @ [2, -1, 0.5] + rng.normal(0, 0.7, 9)
FLAT = bl.GaussianMeanVariance(mean=0, count=0, noise_shape=-0.5, noise_scale=0)


def test_the_mean_and_variance_agree_with_a_grid():
    y, prior = np.array([1.0, 2.5, 0.2, 3]), bl.GaussianMeanVariance(0.5, 2, 3, 4)
    mu, log_var = np.linspace(-25, 25, 1001)[:, None], np.linspace(-4, 8, 201)
    var = np.exp(log_var)
    joint = stats.invgamma(3, scale=4).pdf(var) * stats.norm.pdf(
        mu, 0.5, (var / 2) ** 0.5
    )
    joint *= stats.norm.pdf(y[:, None, None], mu, var**0.5).prod(axis=0)
    of_mu, of_var = np.trapezoid(joint * var, log_var), np.trapezoid(joint.T, mu[:, 0])
    evidence, posterior = np.trapezoid(of_mu, mu[:, 0]), prior.update(y)
    assert prior.log_evidence(y) == pytest.approx(np.log(evidence), abs=1e-8)
    assert_allclose(posterior.parameter.pdf(mu[:, 0]), of_mu / evidence, atol=1e-8)
    assert_allclose(posterior.noise.pdf(var), of_var / evidence, atol=1e-8)


@pytest.mark.parametrize("rows", [2, 9])
def test_the_regression_agrees_with_dense_multivariate_ts(rows):
    x, y, precision, centre = X[:rows], Y[:rows], np.array([0.5, 2, 4]), [1, 0, -1]
    prior = bl.UnknownNoiseRegression(precision, 3, 4, prior_mean=centre)
    cov = np.eye(rows) + x / precision @ x.T
    evidence = stats.multivariate_t(x @ centre, cov * 4 / 3, 6).logpdf(y)
    assert prior.log_evidence(x, y) == pytest.approx(evidence, rel=1e-12)

    posterior, gap = prior.update(x, y), y - x @ centre
    a, b = 3 + rows / 2, 4 + gap @ np.linalg.solve(cov, gap) / 2
    V = np.linalg.inv(x.T @ x + np.diag(precision))
    weights = stats.multivariate_t(centre + V @ x.T @ gap, V * b / a, 2 * a)
    assert_allclose([posterior.noise_shape, posterior.noise_scale], [a, b])
    assert_allclose(posterior.mean, weights.loc)
    assert_allclose(posterior.cov, V * b / (a - 1))
    assert_allclose(posterior.parameter.logpdf(X), weights.logpdf(X))
    draws = posterior.parameter.rvs(20_000, 0) @ X[0]
    assert stats.kstest(draws, posterior.latent(X[:1]).cdf).statistic < 0.015


def test_a_flat_intercept_agrees_with_averaging_the_known_noise_model():
    def integrand(var):
        known = bl.BayesianRegression(2 / var, var, intercept=True)
        return np.exp(known.log_evidence(X, Y)) * noise.pdf(var)

    noise = stats.invgamma(3, scale=4)
    evidence = integrate.quad(integrand, 0.02, 200, points=[1, 5], epsabs=0)[0]
    prior = bl.UnknownNoiseRegression(2, 3, 4, intercept=True)
    assert prior.log_evidence(X, Y) == pytest.approx(np.log(evidence), abs=1e-7)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_flat_prior_gives_the_classical_interval_for_a_mean(offset):
    y = np.round(Y * 64) / 64
    posterior = FLAT.update(y[:1] + offset).update(y[1:] + offset)
    interval = np.subtract(posterior.parameter.interval(0.95), offset)
    assert_allclose(interval, stats.ttest_1samp(y, 0).confidence_interval(), atol=1e-6)


def test_the_flat_limit_gives_the_classical_intervals_for_a_line():
    line, t = stats.linregress(X[:, 0], Y), stats.t(7).interval(0.9)
    prior = bl.UnknownNoiseRegression(1e-12, -0.5, 0, intercept=True)
    found = prior.update({"x": X[:, 0]}, Y).credible_intervals(0.9)
    assert_allclose(found["x"], line.slope + line.stderr * np.array(t))
    expected = line.intercept + line.intercept_stderr * np.array(t)
    assert_allclose(found["(intercept)"], expected)


@pytest.mark.parametrize("unit", 10.0 ** np.arange(-12, 4))
@pytest.mark.parametrize("slope", [0, 30])
@pytest.mark.parametrize("offset", [0, 1e4, 1e8])
def test_the_flat_limit_is_classical_or_warns(unit, slope, offset):
    x, y = X[:, 0], Y + slope * X[:, 0] + offset
    line, t = stats.linregress(x, y), np.array(stats.t(7).interval(0.9))
    prior = bl.UnknownNoiseRegression(1e-12, -1, 0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        posterior = prior.update({"one": np.ones(9), "x": x * unit}, y)
    found = np.array(posterior.credible_intervals(0.9)["x"]) * unit
    miss = abs((found - line.slope) / line.stderr - t).max()
    if caught:
        assert "not the intervals of least squares" in str(caught[-1].message)
    assert miss > 1e-5 if caught else miss < 1e-3


def test_a_proper_prior_may_shrink_without_a_warning():
    # With x = 1e-6 and κ = 1e-12, the weight is half of y / x.
    posterior = bl.UnknownNoiseRegression(1e-12, 2, 1).update([1e-6], [4])
    assert posterior.mean == pytest.approx([2e6])


@pytest.mark.parametrize("shape", [1e-300, 1e-3, 5, 1e7, 1e15])
@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_the_evidence_keeps_its_digits_for_any_shape_and_unit(shape, unit):
    scale = max(shape, 1e-3) * unit**2
    with mpmath.workdps(60):
        y = [mpmath.mpf(each) for each in Y * unit]
        a, b = mpmath.mpf(shape), mpmath.mpf(scale)
        after = b + (sum(each**2 for each in y) - sum(y) ** 2 / 11) / 2
        exact = mpmath.loggamma(a + 4.5) - mpmath.loggamma(a) + a * mpmath.log(b)
        exact -= (a + 4.5) * mpmath.log(after) + 4.5 * mpmath.log(2 * mpmath.pi)
        exact = float(exact - mpmath.log(5.5) / 2)
    values = [
        bl.GaussianMeanVariance(0, 2, shape, scale).log_evidence(Y * unit),
        bl.UnknownNoiseRegression(2, shape, scale).log_evidence(np.ones(9), Y * unit),
    ]
    assert_allclose(values, exact, 1e-12)


def test_rounding_is_judged_against_the_noise_in_the_data():
    prior = bl.UnknownNoiseRegression(1e-40, 1, 1e-60)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        prior.log_evidence(X, Y * 1e12)
    with pytest.warns(bl.AccuracyWarning, match="log evidence.*larger noise_scale"):
        prior.log_evidence(X, X @ [2e-9, -1e-9, 3e-9])


@pytest.mark.parametrize("basis", [None, bl.RadialBasis(np.linspace(0, 1, 8), 30)])
def test_a_rounding_warning_names_this_models_own_argument(basis):
    x = np.linspace(0, 1, len(Y))
    inputs = x if basis else np.column_stack([x, x, x + 1])
    with pytest.warns(bl.AccuracyWarning, match="larger relative_precision"):
        bl.UnknownNoiseRegression(1e-40, 1, 1, basis).update(inputs, Y)


def test_a_curve_or_weight_that_is_known_is_a_point():
    posterior = bl.UnknownNoiseRegression([1, np.inf, 1], 2, 1).update(X, Y)
    curve = posterior.latent([[0, 1, 0], [1, 0, 0]])
    assert_allclose(curve.var(), [0, posterior.cov[0, 0]])
    intervals = posterior.credible_intervals(0.5)
    assert_allclose(np.transpose(curve.interval(0.5)), [(0, 0), intervals["x0"]])
    assert posterior.credible_intervals(1)["x0"] == (-np.inf, np.inf)
    assert not posterior.parameter.rvs((2, 4), 0)[..., 1].any()


def test_a_small_shape_gives_no_finite_sd():
    posterior = bl.UnknownNoiseRegression(1, 0.1, 1).update([1], [2])
    assert posterior.cov == np.inf
    assert "too few observations" in repr(posterior)


@pytest.mark.parametrize("y", [Y[:2], np.full(9, 0.1)], ids=["few", "constant"])
def test_an_improper_posterior_prints_no_sds(y):
    flat = bl.UnknownNoiseRegression(1e-12, -1.5, 0, intercept=True)
    printed = repr(flat.update(X[: len(y)], y))
    assert "still improper" in printed
    assert "sd" not in printed


def test_known_and_unknown_noise_share_a_mixture():
    means = [bl.GaussianMean(0, 1, 1), bl.GaussianMeanVariance(0, 1, 2, 1)]
    both = bl.Mixture(means).update(Y)
    assert both.parameter.mean() == pytest.approx(Y.sum() / 10)
    lines = [bl.BayesianRegression(1, 1), bl.UnknownNoiseRegression(1, 2, 1)]
    both = bl.Mixture(lines).update(X, Y)
    ridge = np.linalg.solve(X.T @ X + np.eye(3), X.T @ Y)
    assert_allclose(both.parameter.mean, ridge)
    assert_allclose(both.predictive(X).mean(), X @ ridge)
    assert_allclose(both.latent(np.eye(3)).var(), both.parameter.var())


def test_the_evidence_can_be_ranked_and_maximised():
    # The best scale is a Q / n, where the derivative of a log b − a' log b' is 0.
    fixed = {"relative_precision": 1, "noise_shape": 2}
    best = 2 * Y @ np.linalg.solve(np.eye(9) + X @ X.T, Y) / 9

    def model(noise_scale):
        return bl.UnknownNoiseRegression(noise_scale=noise_scale, **fixed)

    fit = bl.maximize_evidence(model, {"noise_scale": 1.0}, X, Y)
    assert fit.prior.noise_scale == pytest.approx(best, rel=1e-4)
    ranking = bl.rank_models(model, {"noise_scale": [best / 3, best, best * 3]}, X, Y)
    assert ranking.best == {"noise_scale": best}
    dense = stats.multivariate_t(shape=(np.eye(9) + X @ X.T) * best / 2, df=4).logpdf(Y)
    assert_allclose([ranking.rows[0]["log_evidence"], fit.log_evidence], dense)


@pytest.mark.parametrize("shape", [0.2, 1, 3])
def test_a_mixture_has_quantiles_even_without_a_mean_or_variance(shape):
    both = bl.Mixture(bl.GaussianMeanVariance(m, 1, shape, 1) for m in (0, 3))
    parts = stats.t(2 * shape, [0, 3], (2 / shape) ** 0.5)
    assert parts.cdf(both.predictive().ppf(0.975)).mean() == pytest.approx(0.975)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("method", ["update", "log_evidence"])
def test_squares_that_overflow_are_refused(method):
    with pytest.raises(ValueError, match="larger units"):
        getattr(bl.GaussianMeanVariance(0, 1, 2, 1), method)(Y * 1e200)
    with pytest.raises(ValueError, match="larger units"):
        getattr(bl.UnknownNoiseRegression(1, 2, 1), method)(X, Y * 1e200)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FLAT.log_evidence(Y), "count is 0, so this belief is improper"),
        (lambda: FLAT.update(1).predictive(), "noise_shape is 0"),
        (lambda: FLAT.update([0.1] * 3).parameter, "noise_scale is 0"),
        (lambda: FLAT.update([1, np.nan]), r"y\[1\] is nan"),
        (lambda: bl.GaussianMeanVariance(0, -1, 2, 1), "count is -1"),
        (lambda: bl.UnknownNoiseRegression(0, 2, 1), "relative_precision is 0"),
        (lambda: bl.UnknownNoiseRegression(None, 2, 1), "relative_precision is None"),
        (lambda: bl.UnknownNoiseRegression(1, 2, -1), "noise_scale is -1"),
        (lambda: bl.UnknownNoiseRegression(1, 0, 0).log_evidence(X, Y), "improper"),
    ],
)
def test_refusals_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "precision, scale", [([1e-12, 1], 0), (1e-9, 0), (1e-12, 1e-12)]
)
def test_other_ways_to_write_the_flat_limit_warn_too(precision, scale):
    prior = bl.UnknownNoiseRegression(precision, -1, scale)
    with pytest.warns(bl.AccuracyWarning, match="not the intervals of least squares"):
        prior.update(np.c_[np.ones(9), X[:, 0]], Y + 3e8)
