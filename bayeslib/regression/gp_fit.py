"""Chapter 8: type II maximum likelihood for a Gaussian process.

Write C = σ²B with B = tK + I, where K is scaled to an average variance of 1. Then t is
the ratio of signal to noise, and as in chapter 5 the best σ² has a closed form. So the
search is over t and the kernel's shape, none of which has units.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.blas import dgemm
from scipy.linalg.lapack import dpotri

from bayeslib._inputs import checks
from bayeslib._inputs.checks import Array
from bayeslib._inputs.design import Table, read_data, read_flag
from bayeslib._numerics.search import climbs
from bayeslib.model import Fit, best_of, warn
from bayeslib.regression import gaussian_process as gp
from bayeslib.regression._gp_space import Space, representative_rows
from bayeslib.regression.gaussian_process import Factor, GaussianProcess
from bayeslib.regression.kernels import Kernel, SquaredExponential, read_kernel

_FAR_FROM_ZERO = (
    "y is so far from 0, beside its spread, that rounding keeps noise_var too large. "
    "Pass intercept=True, or subtract the mean of y."
)


def best_noise_var(data: Factor) -> float:
    """Eq. 8.9: for C = σ²B, the evidence is highest at σ² = yᵀB⁻¹y / n."""
    return float(data.z @ data.z / data.n)


def sensitivity(data: Factor, noise_var: float) -> Array:
    """Eq. 8.8: the log evidence moves by Σ W ∘ dB / 2, where W = aaᵀ − B⁻¹.

    Here a = B⁻¹y/σ. An intercept takes its own direction out of B⁻¹.
    """
    sides = np.column_stack([data.z / noise_var**0.5, data.u * data.level_var**0.5])
    sides = data.solve(sides, transposed=True)
    # dB is symmetric, so twice one triangle of B⁻¹ does for both, and is quicker.
    triangle = dpotri(data.L, lower=True)[0]
    triangle[np.diag_indices(len(triangle))] /= 2
    return dgemm(1, sides, sides.T, -2, triangle, overwrite_c=True).T


class ProfiledEvidence(NamedTuple):
    """Eq. 8.9's log evidence of some rows, at a point in the search's coordinates."""

    space: Space
    X: Array
    y: Array
    intercept: bool
    noise_known: bool  # y is then in units of the noise's sd

    def solve(self, at: Array) -> tuple[Array, Factor, float]:
        """tK, the factor of B = tK + I, and σ²."""
        K = self.space.kernel(at, self.X)._matrix(self.X, self.X)
        data = gp.factor(K, 1.0, self.y, self.intercept)
        return K, data, 1.0 if self.noise_known else best_noise_var(data)

    def height(self, at: Array) -> float:
        return gp.log_evidence(*self.solve(at)[1:])

    def with_slopes(self, at: Array) -> tuple[float, Array]:
        K, data, noise_var = self.solve(at)
        slopes = self.space.slopes(at, self.X, K, sensitivity(data, noise_var)) / 2
        return gp.log_evidence(data, noise_var), slopes

    @property
    def rows(self) -> int:
        return len(self.y)


def fit_gp(
    X: Table,
    y: ArrayLike,
    *,
    kernel: Kernel | None = None,
    intercept: bool = False,
    noise_var: float | None = None,
) -> Fit[GaussianProcess]:
    r"""Choose the kernel's settings and the noise variance that maximise the evidence.

    .. math:: \max\ N(y \mid 0,\ K + \sigma^2 I)

    The search tries settings across the range that the data can resolve, and climbs
    from the most promising. It returns the highest maximum that it finds, which it
    cannot prove global, and lists the others in ``other_maxima``.

    Parameters
    ----------
    X : array_like, data frame or mapping of name to column
        One row per observation, and at most 5,000.
    y : array_like, shape (n,)
        The responses.
    kernel : kernel, optional
        The form to fit. Its variances, lengths and periods are all chosen afresh, and
        serve only as one more start; a good guess at a period helps. The default is
        a squared exponential with a length for each column, so that no column's units
        matter. Pass ``SquaredExponential()`` for one shared length.
    intercept : bool, default False
        Add a constant with a flat prior, and integrate it out.
    noise_var : float, optional
        Hold :math:`\sigma^2` at this value.

    Returns
    -------
    Fit
        With hyperparameters such as ``"variance"``, ``"length"`` and ``"noise_var"``.
        The parts of a sum or product are numbered from the left, as in
        ``"length_2"``. On a boundary they hold where the search stopped, and the
        posterior still predicts.

    Warns
    -----
    AccuracyWarning
        If y is so far from 0 that its noise cannot be fitted without an intercept.

    Examples
    --------
    >>> from bayeslib import datasets
    >>> crash = datasets.motorcycle()
    >>> fit = fit_gp(crash["time"], crash["acceleration"])
    >>> fit.status, round(fit.log_evidence, 4), round(fit.hyperparameters["length"], 2)
    ('interior', -621.1366, 5.24)
    """
    intercept = read_flag("intercept", intercept)
    fixed = None if noise_var is None else checks.positive("noise_var", noise_var)
    form = SquaredExponential() if kernel is None else read_kernel("kernel", kernel)
    design, y = read_data(X, y, layout=GaussianProcess(form, 1)._layout)
    inputs, columns = design.matrix, design.columns
    gp.require_few(len(y))
    centred = y - y.mean() if intercept and len(y) else y
    if len(y) <= intercept or not (fixed or (y - intercept * y[0]).any()):
        raise ValueError(
            "y leaves nothing to explain, so the evidence has no maximum; pass more "
            "observations, or noise_var= if the noise is known."
        )
    if kernel is None and columns.size > 1:
        form = SquaredExponential(1, [1] * columns.size, input_names=columns.names)
    unit = np.sqrt(fixed) if fixed else centred.std() or abs(y[0])
    scaled = centred / unit
    space = Space(form, inputs, signal=np.mean(scaled**2) if fixed else None)

    # Search widely on a few rows, where a trial is cheap, and then climb on them all.
    whole = ProfiledEvidence(space, inputs, scaled, intercept, bool(fixed))
    rows = representative_rows(inputs, y)
    few = whole._replace(X=inputs[rows], y=scaled[rows])
    guesses = [] if kernel is None else [space.guess]
    best, *others = climbs.maxima(whole, few, space.axes, guesses)
    best, status, message = climbs.verdict(whole, few, space.axes, best)
    if not fixed and best.at[0] > space.axes[0].limits[1] - 0.05:
        # With t at its limit, the noise can only fall by dragging the kernel's
        # variance down too. Holding the noise leaves that variance to the data.
        tiny = 1e-10 * len(y) * np.mean(centred**2)
        if tiny > 1e-3 * y.var() > 0:
            status, message = "not converged", _FAR_FROM_ZERO
            warn(message)
        held = fit_gp(X, y, kernel=kernel, intercept=intercept, noise_var=tiny)
        return replace(held, status=status, message=message)

    def model_at(at: Array) -> GaussianProcess:
        noise = fixed or whole.solve(at)[2] * unit**2
        return GaussianProcess(space.kernel(at, inputs, noise), noise, intercept)

    prior = model_at(best.at)
    posterior = prior.update(X, y)
    maxima = [space.settings(prior) | {"log_evidence": posterior._log_evidence}]
    for peak in others:
        height = float(peak.height - (len(y) - intercept) * np.log(unit))
        maxima.append(space.settings(model_at(peak.at)) | {"log_evidence": height})
    return best_of(maxima, prior, posterior, status, message)
