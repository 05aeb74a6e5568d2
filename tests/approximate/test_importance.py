"""Importance sampling, against closed forms and its own claims of accuracy."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import bayeslib as bl
from bayeslib._numerics.diagnostics import pareto_shape
from bayeslib.approximate.importance import weigh

LOG_ROOT_2PI = np.log(2 * np.pi) / 2


def bell(x):
    return -(x**2) / 2


def test_three_weights_by_hand():
    got = weigh(np.array([[0.0], [1], [2]]), np.log([1, 2, 5]))
    assert_allclose(got.weights, [1 / 8, 2 / 8, 5 / 8])
    assert_allclose([got.mean[0], got.log_evidence], [1.5, np.log(8 / 3)])
    assert_allclose([got.ess, got.error], [64 / 30, np.sqrt(13) / 8])
    assert_allclose(got.mcse, np.sqrt(1.5**2 + 1 + 2.5**2) / 8)


@pytest.mark.parametrize("shift", [0, -1e5, 1e5])
def test_the_posterior_as_its_own_proposal_gives_the_evidence_exactly(shift):
    got = bl.importance(lambda t: 3 * np.log(t) + shift, stats.beta(4, 1), 500)
    assert_allclose([got.log_evidence - shift, got.ess], [np.log(1 / 4), 500])
    assert got.error < 1e-10


@pytest.mark.parametrize(
    ("sds", "r"), [([1, 1], 0), ([1e-2, 1e2], 0), ([1, 1], 0.9999)], ids=str
)
def test_errors_cover_the_truth_as_often_as_they_claim(sds, r):
    cov = np.outer(sds, sds) * [[1, r], [r, 1]]
    target = stats.multivariate_normal([1, 2], cov)
    proposal = stats.multivariate_t(target.mean + np.divide(sds, 2), cov, df=4)
    misses = []
    for seed in range(1000):
        got = bl.importance(target.logpdf, proposal, 500, seed, vectorized=True)
        misses.append([*(got.mean - [1, 2]) / got.mcse, got.log_evidence / got.error])
    assert_allclose(np.mean(np.abs(misses) < 1.96, axis=0), 0.95, atol=0.03)
    assert_allclose(np.std(misses, axis=0), 1, atol=0.1)


def test_one_at_a_time_equals_all_at_once():
    one = bl.importance(lambda x: bell(x[0]), stats.t(4), 1000)
    many = bl.importance(bell, stats.t(4), 1000, vectorized=True)
    assert_allclose(one.weights, many.weights)
    assert one.values.shape == (1000, 1) and not one.values.flags.writeable
    assert abs(one.log_evidence - LOG_ROOT_2PI) < 4 * one.error
    assert "1000 draws" in repr(one) and "mean[0]" in repr(one)


def test_draws_outside_the_support_count_with_no_weight():
    got = bl.importance(
        lambda x: np.where(x > 0, bell(x), -np.inf), stats.t(4), vectorized=True
    )
    assert abs(got.log_evidence - LOG_ROOT_2PI + np.log(2)) < 4 * got.error
    assert abs(got.mean[0] - np.sqrt(2 / np.pi)) < 4 * got.mcse[0]


def test_a_function_that_writes_to_its_argument_does_no_harm():
    def log_density(x):
        x -= 3
        return bell(x)

    got = bl.importance(log_density, stats.t(4, 3), vectorized=True)
    assert abs(got.mean[0] - 3) < 4 * got.mcse[0]


def test_collapsed_weights_warn():
    with pytest.warns(bl.AccuracyWarning, match="effective sample size is only"):
        bl.importance(bell, stats.norm(0, 1000), vectorized=True)


def test_a_proposal_with_light_tails_nearly_always_warns():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for seed in range(40):
            bl.importance(bell, stats.norm(0, 0.4), seed=seed, vectorized=True)
    assert len(caught) >= 36
    assert any("variance may be infinite" in str(each.message) for each in caught)


# From psislw in ArviZ 0.23.4.
@pytest.mark.parametrize(
    ("power", "expected"),
    [(-1, -0.7955923945), (0.3, 0.3279863719), (0.9, 0.8719279428)],
)
def test_the_tails_shape_is_arvizs(power, expected):
    weights = np.random.RandomState(0).random_sample(2000) ** -power
    assert_allclose(pareto_shape(weights), expected, 1e-8)


@pytest.mark.parametrize(
    ("log_density", "proposal", "options", "message"),
    [
        (lambda x: np.nan, stats.norm(), {}, r"log_density is nan at \["),
        (lambda x: np.inf, stats.norm(), {}, r"log_density is inf at \["),
        (lambda x: -np.inf, stats.norm(), {}, "-inf at every draw"),
        (lambda x: None, stats.norm(), {}, "log_density's result.* is None"),
        (lambda x: x - [1, 2], stats.norm(), {}, r"shape \(2,\) for one parameter"),
        (np.sum, stats.norm(), {"vectorized": True}, r"shape \(\) for 100 rows"),
        (bell, stats.poisson(3), {}, "proposal must draw"),
        (bell, stats.norm([0, 0]), {}, "proposal must draw"),
        (bell, bl.BetaBernoulli(1, 1), {}, "proposal must draw"),
        (bell, stats.norm(), {"draws": 10}, "draws is 10"),
        (bell, stats.norm(), {"draws": 100.5}, "draws is 100.5"),
    ],
)
def test_bad_input_is_named(log_density, proposal, options, message):
    with pytest.raises(ValueError, match=message):
        bl.importance(log_density, proposal, **{"draws": 100} | options)


def test_draws_that_round_to_an_edge_are_named():
    with pytest.raises(ValueError, match="draws round to an edge"):
        bl.importance(lambda theta: 0.0, stats.beta(0.1, 0.1))
