"""ARD, against closed forms, a dense Gaussian, mpmath and scikit-learn."""

import pickle
import warnings

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, optimize, stats
from sklearn.linear_model import ARDRegression

import bayeslib as bl
from bayeslib.empirical.ard import tipping_faul_step


def made_up(seed, n=30, d=6, noise=0.5, shared=0.5):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) + shared * rng.normal(size=(n, 1))
    return X, X[:, :3] @ [2, -1, 1.5] + noise * rng.normal(size=n)


def dense(X, y, prior_precision, noise_var, intercept=False):
    """The log evidence from an n × n covariance."""
    n = len(y)
    if intercept:
        contrasts = linalg.null_space(np.ones((1, n))).T
        X, y = contrasts @ X, contrasts @ y
    root = np.linalg.cholesky(noise_var * np.eye(len(y)) + X / prior_precision @ X.T)
    z = linalg.solve_triangular(root, y, lower=True)
    constant = len(y) * np.log(2 * np.pi) + intercept * np.log(n)
    return -(constant + z @ z) / 2 - np.log(root.diagonal()).sum()


def exact(X, y, prior_precision, noise_var):
    """The log evidence in 150 digits."""
    kept = np.isfinite(prior_precision)
    with mp.workdps(150):
        A, k = mp.matrix(np.c_[X[:, kept], y].tolist()), int(kept.sum())
        prior = [mp.mpf(value) for value in prior_precision[kept]]
        block = A.T * A / noise_var + mp.diag([*prior, 0])
        det = mp.det(block[:k, :k])
        constant = len(y) * mp.log(2 * mp.pi * noise_var)
        return float(
            -(constant + mp.log(det / mp.fprod(prior)) + mp.det(block) / det) / 2
        )


def sparsity_and_quality(X, y, prior_var, noise_var):
    """Chapter 5a's s and q, taking each feature out of C by Sherman and Morrison."""
    solved = np.linalg.solve(noise_var * np.eye(len(y)) + X * prior_var @ X.T, X)
    S = (X * solved).sum(axis=0)
    return S / (1 - prior_var * S), y @ solved / (1 - prior_var * S)


def kept(fit):
    return np.flatnonzero(np.isfinite(fit.hyperparameters["prior_precision"])).tolist()


@pytest.mark.parametrize("penalty", [0, 1.5])
def test_orthogonal_features_have_a_closed_form(penalty):
    rng = np.random.default_rng(0)
    X = np.linalg.qr(rng.normal(size=(100, 80)))[0]
    y = 2 * rng.normal(size=100)
    z = X.T @ y
    chi2 = z**2 / 2.0
    keep = (chi2 > 1) & ((chi2 - 1 - np.log(chi2)) / 2 > penalty)
    fit = bl.fit_ard(X, y, noise_var=2.0, penalty=penalty)
    precision = np.where(keep, 1 / (z**2 - 2), np.inf)
    assert_allclose(fit.hyperparameters["prior_precision"], precision, rtol=1e-8)
    assert_allclose(fit.posterior.mean, keep * (z - 2 / z), rtol=1e-8)
    assert fit.hyperparameters["noise_var"] == 2.0
    assert fit.log_evidence == pytest.approx(dense(X, y, precision, 2.0))


@pytest.mark.parametrize("seed", range(12))
def test_the_fit_is_a_maximum_of_the_dense_evidence(seed):
    X, y = made_up(seed, shared=seed % 3 * 2)
    intercept, noise_var = bool(seed % 2), 0.4 if seed % 4 > 1 else None
    fit = bl.fit_ard(X, y, intercept=intercept, noise_var=noise_var)
    found = fit.hyperparameters
    assert fit.status == "interior"
    for point in (found | {"log_evidence": fit.log_evidence}, *fit.other_maxima):
        value = dense(X, y, point["prior_precision"], point["noise_var"], intercept)
        assert point["log_evidence"] == pytest.approx(value, abs=1e-9)
        assert value < fit.log_evidence + 1e-9

    def loss(variances):
        precision = 1 / np.maximum(variances[:-1], 1e-300)
        return -dense(X, y, precision, noise_var or variances[-1], intercept)

    start = np.append(1 / found["prior_precision"], found["noise_var"])
    bounds = [(0, None)] * 6 + [(1e-3, None)]
    assert -optimize.minimize(loss, start, bounds=bounds).fun < fit.log_evidence + 1e-8

    direct = bl.BayesianRegression(**found, intercept=intercept).update(X, y)
    for model in (fit.posterior, fit.prior.update(X, y)):
        assert_allclose(model.mean, direct.mean, rtol=1e-9)
        assert_allclose(model.predictive(X).std(), direct.predictive(X).std())
    assert np.flatnonzero(fit.posterior.mean).tolist() == kept(fit)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("shape", [(60, 8), (400, 100)])
def test_the_evidence_is_at_least_scikit_learns(shape, intercept):
    X, y = made_up(1, *shape)
    peer = ARDRegression(fit_intercept=intercept, tol=1e-6).fit(X, y)
    precision = np.where(peer.coef_ != 0, peer.lambda_, np.inf)
    fit = bl.fit_ard(X, y, intercept=intercept)
    assert fit.log_evidence > dense(X, y, precision, 1 / peer.alpha_, intercept) - 1e-9
    truth = dense(X, y, **fit.hyperparameters, intercept=intercept)
    assert fit.log_evidence == pytest.approx(truth, abs=1e-8)
    assert_allclose(fit.posterior.mean, peer.coef_, atol=0.01)


def test_with_everything_pruned_it_still_predicts():
    fit = bl.fit_ard([[1], [1], [-1], [-1]], [1, -1, 1, -1])
    assert (fit.status, fit.posterior.mean.tolist()) == ("boundary", [0])
    predictive = fit.posterior.predictive([[5]])
    assert_allclose([predictive.mean(), predictive.var()], [[0], [1]])
    assert fit.log_evidence == pytest.approx(4 * stats.norm.logpdf(1))


@pytest.mark.parametrize("d", [4, 90])
def test_a_pair_that_helps_only_together_is_found(d):
    rng = np.random.default_rng(2)
    shared, gap, noise, *rest = np.linalg.qr(rng.normal(size=(150, d + 1)))[0].T
    X = np.column_stack([*rest, shared + 0.01 * gap, shared - 0.01 * gap])
    fit = bl.fit_ard(X, gap + 0.1 * noise)
    assert kept(fit) == [d - 2, d - 1]
    assert np.isinf(fit.other_maxima[0]["prior_precision"]).all()
    assert_allclose(fit.posterior.mean[-2:], [50, -50], rtol=1e-3)


def test_a_penalty_does_not_let_equal_signals_hide_each_other():
    X = linalg.hadamard(32)
    y = X[:, :20].sum(1) + 0.01 * X[:, 31]
    assert kept(bl.fit_ard(X[:, :24], y, penalty=3)) == list(range(20))


@pytest.mark.parametrize("unit", [1e-8, 1e8, -1e100])
@pytest.mark.parametrize("shape", [(30, 6), (12, 30), (300, 70)])
def test_units_do_not_matter(unit, shape):
    X, y = made_up(3, *shape)
    units = 10.0 ** np.random.default_rng(3).uniform(-9, 9, X.shape[1])
    a, b = bl.fit_ard(X, y), bl.fit_ard(X * units, y * unit)
    assert (a.status, kept(a)) == (b.status, kept(b))
    assert_allclose(b.posterior.mean * units / unit, a.posterior.mean, atol=1e-6)
    shifted = b.log_evidence + len(y) * np.log(abs(unit))
    assert shifted == pytest.approx(a.log_evidence, abs=1e-6)


@pytest.mark.parametrize("shape", [(30, 6), (300, 70)])
def test_offsets_do_not_matter_with_an_intercept(shape):
    X, y = (np.round(values * 64) / 64 for values in made_up(4, *shape))
    a = bl.fit_ard(X, y, intercept=True)
    b = bl.fit_ard(X + 2.0**30, y - 2.0**30, intercept=True)
    assert_allclose(b.posterior.mean, a.posterior.mean, atol=1e-7)
    assert b.log_evidence == pytest.approx(a.log_evidence, abs=1e-8)
    predicted = b.posterior.predictive(X + 2.0**30).mean() + 2.0**30
    assert_allclose(predicted, a.posterior.predictive(X).mean(), atol=1e-5)


@pytest.mark.parametrize("shape", [(30, 6), (300, 70)])
def test_repeated_zero_and_constant_columns_change_nothing(shape):
    X, y = made_up(5, *shape)
    extra = np.c_[X[:, 0], -1e8 * X[:, 1], 0 * y, 0 * y + 0.1]
    a, b = (bl.fit_ard(x, y, intercept=True) for x in (X, np.c_[X, extra]))
    assert_allclose(b.posterior.mean, [*a.posterior.mean, 0, 0, 0, 0], rtol=1e-6)
    assert b.log_evidence == pytest.approx(a.log_evidence)
    assert "is a multiple of x0" in b.message or "is a multiple of x1" in b.message


@pytest.mark.parametrize("shape", [(40, 8), (30, 80), (200, 70)])
@pytest.mark.parametrize("noise_var", [None, 1e-16])
def test_noise_a_hundred_million_times_below_the_signal(shape, noise_var):
    X, y = made_up(6, *shape, noise=1e-8)
    fit = bl.fit_ard(X, y, noise_var=noise_var, penalty=5)
    assert (fit.status, kept(fit)) == ("interior", [0, 1, 2])
    left = np.sum((y - X[:, :3] @ np.linalg.lstsq(X[:, :3], y)[0]) ** 2)
    wanted = noise_var or left / (len(y) - 3)
    assert_allclose(fit.hyperparameters["noise_var"], wanted, rtol=1e-5)
    assert_allclose(fit.hyperparameters["prior_precision"][:3], [1 / 4, 1, 4 / 9], 1e-5)
    assert fit.log_evidence == pytest.approx(
        exact(X, y, **fit.hyperparameters), abs=1e-5
    )


@pytest.mark.parametrize("degree", [3, 5, 9, 15])
@pytest.mark.parametrize("noise", [0.3, 1e-3])
def test_raw_powers_of_years_are_right_or_say_why_not(degree, noise):
    years, basis = np.arange(1950, 2021), bl.Polynomial(degree)
    y = np.sin(years / 9) + noise * np.random.default_rng(degree).normal(size=71)
    with warnings.catch_warnings(record=True, action="always") as caught:
        fit = bl.fit_ard(years, y, basis=basis)
    if caught:
        assert degree > 3 and caught[0].category is bl.AccuracyWarning
        assert "domain=" in str(caught[0].message)
    else:
        truth = exact(basis(years), y, **fit.hyperparameters)
        assert fit.log_evidence == pytest.approx(truth, abs=1e-4)
    remedy = bl.fit_ard(years, y, basis=bl.Polynomial(degree, domain=(1950, 2020)))
    assert remedy.status == "interior"


def test_noise_near_the_rounding_of_y_warns():
    with pytest.warns(bl.AccuracyWarning, match="larger noise_var"):
        bl.fit_ard(*made_up(7, noise=1e-13))


@pytest.mark.parametrize("seed", range(4))
def test_with_more_features_than_rows_the_noise_vanishes_and_it_says_so(seed):
    X, y = made_up(seed, n=25, d=120, shared=0)
    fit = bl.fit_ard(X, y)
    assert fit.status == "boundary" and "penalty" in fit.message
    assert fit.hyperparameters["noise_var"] < 1e-10
    assert fit.log_evidence == pytest.approx(
        exact(X, y, fit.prior.prior_precision, 1e-40), abs=1e-4
    )
    assert_allclose(fit.posterior.predictive(X).mean(), y, atol=1e-5)
    assert np.all(fit.posterior.predictive(X + 1).std() < np.inf)
    assert bl.fit_ard(X, y, noise_var=0.25).status == "interior"
    assert bl.fit_ard(X, y, penalty=np.log(120)).status == "interior"


@pytest.mark.parametrize("shape", [(30, 6), (20, 50), (300, 70)])
def test_an_exact_fit_is_a_boundary_with_the_true_weights(shape):
    X, y = made_up(8, *shape, noise=0)
    fit = bl.fit_ard(X, y + 7, intercept=True)
    assert (fit.status, kept(fit), fit.log_evidence) == ("boundary", [0, 1, 2], np.inf)
    assert fit.hyperparameters["noise_var"] == 0
    assert_allclose(fit.posterior.predictive(2 * X).mean(), 2 * y + 7)


@pytest.mark.parametrize("seed", range(3))
def test_a_repeated_row_of_wide_data_leaves_the_evidence_unbounded(seed):
    X, y = made_up(seed, n=12, d=40)
    X[-1], y[-1] = X[0], y[0]
    fit = bl.fit_ard(X, y)
    assert (fit.status, fit.log_evidence) == ("boundary", np.inf)
    assert_allclose(fit.posterior.predictive(X).mean(), y, atol=1e-8)


def test_degenerate_data():
    constant = bl.fit_ard([0, 1, 2], [5, 5, 5], intercept=True)
    assert constant.status == "boundary"
    assert_array_equal(constant.posterior.predictive([9]).mean(), [5])
    silent = bl.fit_ard([0, 1, 2], [0, 0, 0], noise_var=4)
    assert silent.log_evidence == pytest.approx(3 * stats.norm.logpdf(0, 0, 2))
    one = bl.fit_ard([[1, 2]], [3])
    assert one.status == "unidentified"
    assert one.log_evidence == pytest.approx(stats.norm.logpdf(3, 0, 3))
    known = bl.fit_ard([[1, 2]], [3], noise_var=1)
    assert_allclose(known.hyperparameters["prior_precision"], [1 / 8, np.inf])
    for X in ([], np.empty((0, 2))):
        none = bl.fit_ard(X, [])
        assert (none.status, none.log_evidence) == ("unidentified", 0)


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("penalty", [0, 1.5])
def test_each_step_is_the_best_for_its_weight_and_gains_what_it_says(fitted, penalty):
    X, y = made_up(9)
    prior_var = np.array([3, 0, 0.5, 0, 2, 0.01])

    def best_noise(ratios):
        cov = np.eye(30) + X * ratios @ X.T
        return y @ np.linalg.solve(cov, y) / 30 if fitted else 1.0

    def score(ratios):
        cov = best_noise(ratios) * (np.eye(30) + X * ratios @ X.T)
        height = stats.multivariate_normal.logpdf(y, cov=cov)
        return height - penalty * np.count_nonzero(ratios)

    y = y / np.sqrt(best_noise(prior_var))
    s, q = sparsity_and_quality(X, y, prior_var, 1.0)
    best, gain = tipping_faul_step(s, q, prior_var, penalty, 30 if fitted else None)
    for j, chosen in enumerate(np.eye(6, dtype=bool)):
        top = score(np.where(chosen, best, prior_var))
        assert gain[j] == pytest.approx(top - score(prior_var), abs=1e-9)
        for other in (0, 0.01, 1, 0.99 * best[j], 1.01 * best[j]):
            assert score(np.where(chosen, other, prior_var)) <= top + 1e-12


def test_rows_in_another_order_are_refused():
    X, y = made_up(10)
    with pytest.raises(ValueError, match="another order"):
        bl.fit_ard(pd.DataFrame(X), pd.Series(y)[::-1])


def test_names_reach_the_result_and_nothing_is_shared():
    X, y = made_up(10, d=3)
    frame = pd.DataFrame(X.copy(), columns=["a", "b", "c"])
    fit = pickle.loads(pickle.dumps(bl.fit_ard(frame, y[:, None])))
    assert_array_equal(frame, X)
    assert fit.posterior.feature_names == ("a", "b", "c")
    predicted = fit.posterior.predictive(frame[["c", "a", "b"]]).mean()
    assert_allclose(predicted, X @ fit.posterior.mean)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, np.nan, 3], {}, r"y\[1\] is nan"),
        ([1, 2], {}, "position 2"),
        ([1, 2, 4], {"penalty": -1}, "penalty is -1"),
        ([1, 2, 4], {"noise_var": 0}, "noise_var is 0"),
        ([1, 2, 4], {"noise_var": 1e-200}, "check their units"),
        ([1, 2, 4], {"intercept": 2}, "intercept is 2"),
        ([1e200, 2e200, 4e200], {}, "rescale them"),
    ],
)
def test_bad_input_is_refused_with_the_reason(y, options, message):
    with pytest.raises(ValueError, match=message):
        bl.fit_ard([1, 2, 3], y, **options)


@pytest.mark.parametrize("shared", [0, 0.5])
@pytest.mark.parametrize("noise_var", [None, 0.25])
def test_hundreds_of_features_all_obey_the_ard_rule(shared, noise_var):
    X, y = made_up(0, n=600, d=210, shared=shared)
    fit = bl.fit_ard(X, y, noise_var=noise_var)
    assert fit.log_evidence == pytest.approx(dense(X, y, **fit.hyperparameters))
    precision, found_noise = fit.hyperparameters.values()
    s, q = sparsity_and_quality(X, y, 1 / precision, found_noise)
    assert_allclose(s / precision, np.maximum(q**2 / s - 1, 0), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_weights_that_cancel_do_not_pass_noise_off_as_rounding(seed):
    rng = np.random.default_rng(seed)
    x = 2000 + 20 * rng.random(40)
    y = np.sin((x - 2000) / 5) + 1e-4 * rng.normal(size=40)
    with pytest.warns(bl.AccuracyWarning, match="domain"):
        fit = bl.fit_ard(x, y, basis=bl.Polynomial(6), intercept=True)
    assert fit.hyperparameters["noise_var"] > 1e-9
    assert np.isfinite(fit.log_evidence)


@pytest.mark.parametrize("seed", range(6))
def test_rounding_inside_the_basis_is_harmless_or_reported(seed):
    rng = np.random.default_rng(seed)
    x = 1e6 + 100 * rng.random(20)
    y = np.sin((x - 1e6) / 25) + 1e-2 * rng.normal(size=20)
    with warnings.catch_warnings(record=True, action="always") as caught:
        fit = bl.fit_ard(x, y, basis=bl.Polynomial(8), intercept=True)
    precision, noise_var = fit.hyperparameters.values()
    with mp.workdps(120):
        Z = mp.matrix([[mp.mpf(v) ** j for j in range(9)] for v in x.tolist()])
        # So wide an intercept is flat, but for its normaliser.
        variances = [mp.mpf(10) ** 80, *(1 / precision[1:]).tolist()]
        cov = Z * mp.diag(variances) * Z.T + noise_var * mp.eye(20)
        misfit = mp.fdot(y.tolist(), mp.lu_solve(cov, y.tolist()))
        log_det = mp.log(mp.det(cov) / variances[0] * (2 * mp.pi) ** 19)
    assert caught or abs(fit.log_evidence + (misfit + log_det) / 2) < 1e-4


@pytest.mark.parametrize("intercept", [False, True])
def test_an_exact_parabola_in_raw_years_has_no_noise(intercept):
    x = np.arange(2000, 2020)
    fit = bl.fit_ard(x, (x - 2007) ** 2, basis=bl.Polynomial(4), intercept=intercept)
    assert (fit.status, fit.hyperparameters["noise_var"]) == ("boundary", 0)
    assert_allclose(fit.posterior.mean[1:], [-4014, 1, 0, 0])


@pytest.mark.filterwarnings("ignore::bayeslib.AccuracyWarning")
def test_a_noise_far_too_small_for_the_data_gives_least_squares():
    X, y = made_up(0)
    fit = bl.fit_ard(X, y, noise_var=1e-14)  # the log evidence is near -1e14
    assert_allclose(fit.posterior.mean, np.linalg.lstsq(X, y)[0], atol=1e-6)
