"""Automatic relevance determination: type II ML with one precision per weight.

Hold every precision still but that of one feature x, and let C be the covariance of
the noise plus the other features' contributions. With s = xᵀC⁻¹x and q = xᵀC⁻¹y, the
data amount to one measurement of that weight: q/s, with variance 1/s (chapter 5a).

The functions below take s, q and the prior variance 1/λ of every feature at once,
with y in units of the noise sd. They take n, the number of observations, only if the
noise is being fitted too.
"""

import numpy as np
from numpy.typing import ArrayLike

from bayeslib._inputs import checks
from bayeslib._inputs.checks import Array, Labelled
from bayeslib._inputs.design import Basis, read_data, read_flag
from bayeslib._numerics.linear.spectrum import summarise
from bayeslib._numerics.rounding import check_rounding
from bayeslib._numerics.sparse.ard_units import ArdMaximum, ScaledSearch
from bayeslib.model import Fit, Status, best_of
from bayeslib.regression.linear import BayesianRegression


def best_prior_var(s: Array, q: Array) -> Array:
    """The ARD rule, Eq. 5a.2. A prior variance of 0 prunes the weight."""
    z = q / np.sqrt(s)
    return np.maximum(z**2 - 1, 0) / s


def evidence_gain(
    s: Array, q: Array, old: Array, new: Array | float, n: int | None
) -> Array:
    """The rise in log evidence when one prior variance goes from `old` to `new`.

    Eq. 5a.3 gives the rise from a pruned weight. In the prior variance v = 1/λ, it is
    (q² v / (1 + v s) − log(1 + v s)) / 2: a better fit, less a penalty.
    """
    before, after = 1 + old * s, 1 + new * s
    better_fit = q**2 * (new - old) / (before * after)
    if n is not None:  # σ² then shrinks by the factor 1 − better_fit / n
        better_fit = -n * np.log1p(-better_fit / n)
    return (better_fit - np.log(after / before)) / 2


def tipping_faul_step(
    s: Array, q: Array, prior_var: Array, penalty: float, n: int | None
) -> tuple[Array, Array]:
    """Each weight's best prior variance, as a multiple of σ², and what it would gain.

    Tipping and Faul's method moves the weight that gains most, which adds, re-estimates
    or prunes it, and repeats until none gains.
    """
    noise_var: Array | float = 1.0
    if n is not None:  # the best σ² if the weight is kept, as a multiple of the old
        noise_var = (n - q**2 / (s * (1 + prior_var * s))) / (n - 1)
    best = best_prior_var(s, q / np.sqrt(noise_var))
    if not penalty:
        return best, evidence_gain(s, q, prior_var, best, n)
    keep = evidence_gain(s, q, prior_var, best, n) - penalty
    prune = evidence_gain(s, q, prior_var, 0.0, n)
    already_paid = penalty * (prior_var > 0)
    return np.where(keep > prune, best, 0.0), np.maximum(keep, prune) + already_paid


def fit_ard(
    X: Labelled,
    y: ArrayLike,
    *,
    basis: Basis | None = None,
    intercept: bool = False,
    noise_var: float | None = None,
    penalty: float = 0.0,
) -> Fit:
    r"""Maximise the evidence over one prior precision per weight.

    .. math:: \max_{\lambda_1, \dots, \lambda_d, \sigma^2}\ \log N\Big(y \Bigm| 0,\
              \sigma^2 I + \sum_j x_j x_j^\top / \lambda_j\Big)
              - \mathrm{penalty} \times \#\{j : \lambda_j < \infty\}

    A weight whose best :math:`\lambda_j` is infinite is pruned: it is exactly 0.

    Parameters
    ----------
    X : array_like, data frame or mapping of name to column
        One row per observation.
    y : array_like, shape (n,)
        The responses.
    basis : callable, optional
        Turns an array of inputs into a matrix of features.
    intercept : bool, default False
        Integrate out an intercept with a flat prior. It is never pruned.
    noise_var : float, optional
        Hold :math:`\sigma^2` at this value instead of fitting it.
    penalty : float, default 0
        Nats charged for each kept weight. Without it about a third of the
        irrelevant features are kept; :math:`\log d` removes nearly all of them,
        and weak real ones too.

    Returns
    -------
    Fit
        ``hyperparameters`` holds ``"prior_precision"``, an array with ``inf`` for
        each pruned weight, and ``"noise_var"``. ``log_evidence`` leaves the penalty
        out. ``status`` is "interior" if some weights are kept and there is noise;
        "boundary" if every weight is pruned or :math:`\sigma^2` is driven to 0, as
        is usual with more features than observations; "unidentified" if there are
        too few observations to tell signal from noise; or "not converged".

    Warns
    -----
    AccuracyWarning
        If rounding may move the log evidence by 1e-4 (and 1e-9 of its size).

    Notes
    -----
    The problem is not convex. The result is a local maximum, which no change to one
    precision or to the noise improves, and it need not be the global one. The search
    is Tipping and Faul's (2003), starting with every weight pruned; hundreds of
    weakly correlated features first take their steps all at once. It then tries
    the most promising pairs of pruned features, and a few additions that a penalty
    would refuse one by one. With up to 64 features it also starts with every weight
    kept, and tries doing without kept weights that resemble others.
    ``other_maxima`` lists the maxima that lost, ranked with the penalty. Of columns
    that are multiples of one another, only the first is used.

    Examples
    --------
    >>> X = {"signal": [1, 1, -1, -1], "idle": [1, -1, 1, -1]}
    >>> fit = fit_ard(X, [2.1, 1.9, -2.0, -2.0], noise_var=1)
    >>> fit.hyperparameters["prior_precision"].round(4).tolist()
    [0.2667, inf]
    >>> fit.posterior.mean.round(4).tolist()
    [1.875, 0.0]
    """
    intercept = read_flag("intercept", intercept)
    if noise_var is not None:
        noise_var = checks.positive("noise_var", noise_var)
    penalty = checks.number("penalty", penalty)
    checks.require("penalty", penalty, penalty >= 0, "it must be 0 or more")
    design, y = read_data(X, y, basis)
    data = summarise(design.matrix, y, intercept)

    search = ScaledSearch(data, basis, noise_var, penalty, tipping_faul_step)
    best, *lower = search.maxima()

    check_rounding(
        best.rounding,
        max(1e-4, 1e-9 * abs(best.log_evidence)),
        "the log evidence",
        "the kept columns are nearly collinear or the noise is near the rounding error "
        "of y. That can change which weights are kept. Rescale the inputs, as with "
        "Polynomial(degree, domain=(lo, hi)), or set a larger noise_var",
    )
    prior = BayesianRegression._fitted(
        best.prior_precision, best.noise_var, basis, intercept, design.layout
    )
    status, message = _judge(best, data.dof, len(search.used), fitted=noise_var is None)
    note = _note_on_twins(search.twins, best, design.columns.labels)
    maxima = [best, *(other for other in lower if other.log_evidence < np.inf)]
    keys = "prior_precision", "noise_var", "log_evidence"
    settings = [{key: getattr(each, key) for key in keys} for each in maxima]
    posterior = prior._given(data, best.mean)
    return best_of(settings, prior, posterior, status, f"{message} {note}".strip())


def _judge(best: ArdMaximum, n: int, d: int, fitted: bool) -> tuple[Status, str]:
    """Say what kind of maximum this is, and what to do about it."""
    kept = np.isfinite(best.prior_precision).sum()
    remedy = "Pass noise_var=, or a penalty such as log(d)."
    if n == 0:
        return "unidentified", "There are too few observations to learn any precision."
    if n == 1 and d and fitted and best.noise_var:
        return "unidentified", (
            "One free observation cannot tell signal from noise, so all of it is "
            "called noise. Pass noise_var=, or more data."
        )
    if best.saturated:
        return "boundary", (
            "The noise variance is driven to 0: there are enough features to fit any "
            f"y exactly, so the predictions are overconfident. {remedy}"
        )
    if best.noise_var == 0:
        return "boundary", (
            "y is fitted exactly, so the evidence grows without bound as the noise "
            "variance goes to 0. Pass noise_var= to hold it fixed."
        )
    if not best.converged:
        return "not converged", f"The evidence was still rising at the end. {remedy}"
    if not kept:
        return "boundary", "Every weight is pruned: the data look like noise alone."
    if fitted and d >= n and kept > n / 2:
        return "interior", (
            "With so many features for so few observations, the noise variance is "
            f"probably far too small. {remedy}"
        )
    return "interior", ""


def _note_on_twins(
    twins: dict[int, int], best: ArdMaximum, names: tuple[str, ...]
) -> str:
    """Name a pruned column that could equally have stood for a kept one."""
    for twin, first in twins.items():
        if best.prior_precision[first] < np.inf:
            return (
                f"{names[twin]} is a multiple of {names[first]}, so they could share "
                "the weight in any proportion; the first is given all of it."
            )
    return ""
