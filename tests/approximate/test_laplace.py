"""Laplace's method, against closed forms, and on densities that have no good peak."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import bayeslib as bl


def coin(h, t):
    return lambda x: stats.beta.logpdf(x, h + 1, t + 1)


@pytest.mark.parametrize("units", [(1, 1, 1), (1e-8, 1, 1e8), (1e9, 1e9, 1e-3)])
@pytest.mark.parametrize("correlation", [0, 0.9, 0.999999])
def test_a_gaussian_is_exact_in_any_units(units, correlation):
    C = np.full((3, 3), correlation) + (1 - correlation) * np.eye(3)
    standard = stats.multivariate_normal([3, -20, 100], C)
    near = bl.laplace(lambda x: standard.logpdf(x / units), [0, 0, 0], vectorized=True)
    assert_allclose(near.mean / units, [3, -20, 100], atol=1e-6)
    assert_allclose(near.cov / np.outer(units, units), C, atol=1e-5)
    assert near.log_evidence == pytest.approx(np.log(units).sum(), abs=1e-5)


@pytest.mark.parametrize("h, t", [(1, 1), (7, 3), (1, 5000), (3e6, 1e6)])
@pytest.mark.parametrize("start", [1e-6, 0.5, 0.999])
def test_a_coin_has_the_textbook_mode_and_variance(h, t, start):
    near, mode = bl.laplace(coin(h, t), start), h / (h + t)
    var = mode * (1 - mode) / (h + t)
    assert near.mean[0] == pytest.approx(mode, abs=1e-5 * var**0.5)
    assert near.cov[0, 0] == pytest.approx(var, rel=1e-3)


def test_the_gamma_integral_gives_stirlings_formula():
    near = bl.laplace(lambda x: stats.gamma.logpdf(x, 11) + special.gammaln(11), 500)
    assert near.log_evidence == pytest.approx(
        10 * np.log(10) - 10 + np.log(20 * np.pi) / 2, abs=1e-4
    )


def test_it_climbs_a_curved_valley_and_a_convex_tail():
    near = bl.laplace(
        lambda p: -((1 - p[0]) ** 2) - 100 * (p[1] - p[0] ** 2) ** 2, [-1, 1]
    )
    assert_allclose(near.mean, [1, 1], atol=1e-5)
    assert_allclose(np.linalg.inv(near.cov), [[802, -400], [-400, 200]], rtol=1e-3)
    near = bl.laplace(lambda x: -np.log1p(x**2), 1e4)
    assert_allclose([near.mean[0], near.cov[0, 0]], [0, 0.5], atol=1e-5)


def test_a_large_constant_does_not_spoil_the_curvature():
    near = bl.laplace(lambda x: -1e9 - (x - 2) ** 2 / 2, 0)
    assert_allclose([near.mean[0], near.cov[0, 0]], [2, 1], atol=1e-3)


def test_the_o_rings_match_the_reference():
    data = bl.datasets.o_rings()
    x, sign = (data["temperature"] - 70) / 10, 2 * data["failed"] - 1

    def log_joint(w):
        likelihood = special.log_expit(sign * (w[0] + w[1] * x)).sum()
        return likelihood - w @ w / 50 - np.log(50 * np.pi)

    near = bl.laplace(log_joint, [30, 30])
    assert_allclose(near.mean, [-1.172218, -2.211548], atol=1e-6)
    assert near.log_evidence == pytest.approx(-14.102189, abs=1e-5)


@pytest.mark.parametrize(
    "log_density, start",
    [
        (lambda p: p[0] ** 2 - p[1] ** 2, [0, 1]),
        (lambda p: p[0] * p[1] - p[0] ** 4 - p[1] ** 4, [0, 0]),
        (lambda x: -((x**2 - 1) ** 2), 0),
    ],
)
def test_a_saddle_point_is_named(log_density, start):
    with pytest.raises(ValueError, match="saddle point"):
        bl.laplace(log_density, start)


NO_PEAK = {
    "a ramp": (lambda x: x, 0),
    "a bowl": (lambda x: x**2, 1),
    "beside a saddle": (lambda p: p[0] ** 2 - p[1] ** 2, [0.1, 1]),
    "a pole at the edge": (lambda x: -np.log(x) / 2 if x > 0 else -np.inf, 0.3),
    "a mode at the edge": (lambda x: 3 * np.log(x) if 0 < x <= 1 else -np.inf, 0.5),
    "a plateau never reached": (special.log_expit, 0),
    "a constant": (lambda x: 0.0, 1),
    "an unused parameter": (lambda p: -(p[0] ** 2), [1, 1]),
    "a ridge": (lambda p: -((p[0] + 3 * p[1] - 1) ** 2), [1, 2]),
    "a kink": (lambda x: -abs(x), 1),
    "an inflection": (lambda x: -(x**3), 1),
    "an inflection, from far": (lambda x: (x - 4) ** 3, -6),
    "a ledge": (lambda p: -(p[0] ** 3) - (p[1] - p[0]) ** 2, [1, 1]),
    "a flat top": (lambda x: -(x**4), 1),
    "a funnel": (lambda p: -p[0] - p[1] ** 2 * np.exp(-2 * p[0]) / 2, [0, 1]),
}


@pytest.mark.parametrize("name", NO_PEAK)
def test_a_density_without_a_rounded_peak_is_refused(name):
    with pytest.raises(ValueError, match="no rounded peak"):
        bl.laplace(*NO_PEAK[name])


@pytest.mark.parametrize(
    "log_density, start, message",
    [
        (coin(2, 2), 3, "-inf at start"),
        (lambda x: np.nan, 0, "log_density is nan"),
        (lambda x: -(x**2), [1, 2], "one number"),
        (coin(2, 2), pd.Series({"theta": 0.5}), "labels"),
        (coin(2, 2), [[0.1], [0.2]], "one parameter vector"),
    ],
)
def test_bad_input_is_named(log_density, start, message):
    with pytest.raises(ValueError, match=message):
        bl.laplace(log_density, start)
