"""Chapter 10: Bayesian logistic regression, by Laplace's method.

The model is Eq. 10.2: P(y = 1 | x, w) = σ(wᵀx). `Posterior`, `Gaussian` and
`average_sigmoid` are the mathematics, and `BayesianLogistic` reads the input.
"""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag, cho_solve, qr, solve_triangular
from scipy.special import expit, ndtr

from bayeslib._distributions.labelled import by_row, labelled
from bayeslib._distributions.normal import multivariate_normal, normal
from bayeslib._inputs import design as inputs
from bayeslib._inputs.checks import Array, read_only, require
from bayeslib._inputs.design import Basis, Table
from bayeslib._inputs.weight_prior import WeightPrior
from bayeslib._numerics.linear.summary import Summary
from bayeslib._numerics.special import LOG_2PI
from bayeslib.approximate.importance import WeightedDraws, importance, weigh
from bayeslib.approximate.laplace import log_volume
from bayeslib.model import Continuous, Discrete, PoorApproximation, Seed, warn
from bayeslib.regression._printing import MOST_ROWS, prior_as_call, weight_table
from bayeslib.regression._weighted import WeightModel
from bayeslib.regression.linear import latent

if TYPE_CHECKING:
    from scipy.stats._multivariate import multivariate_normal_frozen


class Posterior(NamedTuple):
    """Likelihood times prior, for weights that are N(0, 1/λ) each, or flat if λ = 0.

    Since 1 − σ(a) = σ(−a), negating the rows whose y is 0 makes every y a 1.
    """

    X: Array
    offset: Array  # what a prior mean adds to each activation
    precision: Array

    def log_joint(self, w: Array) -> Array:
        """Eq. 10.3, for each row of w."""
        proper = self.precision[self.precision > 0]
        total = (np.sum(np.log(proper) - LOG_2PI) - w**2 @ self.precision) / 2
        block = max(2**15 // max(len(self.X), 1), 1)  # of draws, to stay in cache
        for start in range(0, len(w), block):
            a = w[start : start + block] @ self.X.T + self.offset
            log_sigmoid = np.minimum(a, 0) - np.log1p(np.exp(-abs(a)))
            total[start : start + block] += log_sigmoid.sum(axis=1)
        return total

    def peak(self) -> tuple[Array, Array]:
        """The mode by Newton's method, and the triangle R of A = RᵀR there."""
        X, w, moved = self.X, np.zeros(len(self.precision)), np.inf
        for _ in range(200):
            a = X @ w + self.offset
            # Eq. 10.7: with every y a 1, y − p is σ(−a).
            slope = X.T @ expit(-a) - self.precision * w
            # Its A is chapter 4's for scaled rows, and is factored in the same way.
            scaled = X * np.sqrt(expit(a) * expit(-a))[:, None]
            stacked = np.vstack([scaled, np.diag(self.precision**0.5)])
            R = qr(stacked, mode="r")[0][: len(w)]
            if moved < 1e-6:
                return w, R
            step = cho_solve((R, False), slope)  # Eq. 10.8
            if not np.isfinite(step).all():
                break
            moved = np.max(abs(X @ step) / (1 + abs(a)), initial=0)
            # Only a long step can overshoot, and rounding would misjudge a short one.
            while np.any(abs(X @ step) > 0.1) and (
                np.diff(self.log_joint(np.array([w, w + step])))[0] < 0
            ):
                step /= 2
            w = w + step
        raise ValueError(
            "Newton's method found no mode; centre and scale the columns of X, and "
            "use a larger prior_precision, or a prior_mean nearer to 0."
        )


def average_sigmoid(mean: Array, sd: Array) -> Array:
    """Eq. 10.9: the average of σ(a) over a ~ N(mean, sd²), to about 1e-14.

    It is also the chance that a exceeds a logistic variable. Of the two integrals,
    we sum over the narrower variable, on whose scale the other factor is smooth.
    """
    t = np.arange(-36, 36.5, 0.5)
    gaussian, logistic = np.exp(-(t**2) / 2), expit(t) * expit(-t)
    narrow = expit(mean[:, None] + sd[:, None] * t) @ gaussian / gaussian.sum()
    wide = ndtr((mean[:, None] - t) / np.maximum(sd, 1)[:, None]) @ logistic
    return np.minimum(np.where(sd < 1, narrow, wide / logistic.sum()), 1)


class Gaussian:
    """Eq. 10.5, as mean + spread @ z for a standard normal z.

    The model's weights are centre + S w, where w are those of `posterior`.
    """

    def __init__(self, posterior: Posterior, centre: Array, S: Array) -> None:
        self._posterior = posterior
        self._mode, self._R = m, R = posterior.peak()
        self._root = solve_triangular(R, np.eye(len(m)))  # A⁻¹ = R⁻¹R⁻ᵀ
        self._log_det = 2 * np.log(abs(R.diagonal())).sum()
        self.mean, self.spread = centre + S @ m, S @ self._root
        height = float(posterior.log_joint(m[None])[0])
        self.log_evidence = height + log_volume(self._log_det, len(m))  # Eq. 10.6

    def true_log_density(self, z: Array) -> Array:
        """Likelihood times prior, as a density of z, for each row of z."""
        w = self._mode + z @ self._root.T
        return self._posterior.log_joint(w) - self._log_det / 2

    def check(self) -> None:
        """Warn if the truth falls far more than the Gaussian's 2 nats in 2 sds."""
        # Separation shows along one weight, or along the mode itself.
        z = np.vstack([self._root, self._R @ self._mode])
        z *= 2 / np.maximum(np.linalg.norm(z, axis=1, keepdims=True), 1e-150)
        heights = self.true_log_density(np.vstack([0 * z[:1], z, -z]))
        if heights[0] - heights.min() > 8:
            warn(
                "The posterior is far from Gaussian, so Laplace's method is poor here. "
                "The usual cause is a wide prior with separable classes or one "
                "class. Use sample(), or a larger prior_precision.",
                PoorApproximation,
            )


class BayesianLogistic(WeightModel):
    r"""An approximate belief about the weights of :math:`P(y=1) = \sigma(w^\top x)`.

    With the prior :math:`w \sim N(0, I/\lambda)`, Laplace's method gives
    :math:`N(m, A^{-1})`, where :math:`m` is the posterior's mode and

    .. math:: A = \sum_i p_i (1 - p_i)\, x_i x_i^\top + \lambda I, \qquad
              p_i = \sigma(m^\top x_i).

    Everything but ``mode`` and ``sample`` rests on that Gaussian. The model keeps its
    data, so that updating in batches equals updating once.

    Parameters
    ----------
    prior_precision : float, array_like or mapping
        :math:`\lambda`: one number, or one per weight, in order or by column name.
    basis : callable, optional
        Turns an array of inputs into a matrix of features.
    intercept : bool, default False
        Add an intercept with a flat prior of density 1. There is then no posterior
        until both classes have been seen.
    prior_mean, prior_cov : optional
        As in :class:`BayesianRegression`.

    Warns
    -----
    AccuracyWarning
        If the posterior is far from Gaussian, as when the classes are separable and
        the prior is wide. Silence does not show that the approximation is good.

    Examples
    --------
    >>> prior = BayesianLogistic(prior_precision=1)
    >>> posterior = prior.update({"dose": [-2, -1, 1, 2]}, [0, 1, 1, 1])
    >>> posterior
    BayesianLogistic(prior_precision=1), approximate (Laplace's method)
      after 4 observations
      weight   mean      sd
      dose    0.612  0.5912
    >>> posterior.predictive([3]).pmf(1).round(2).tolist()
    [0.77]
    """

    _scores = "probabilities of y given x"
    _cached = "_coordinates", "_gaussian"

    def __init__(
        self,
        prior_precision: Table | None = None,
        basis: Basis | None = None,
        intercept: bool = False,
        *,
        prior_mean: Table | None = None,
        prior_cov: Table | None = None,
    ) -> None:
        prior = WeightPrior.read(prior_precision, prior_mean, prior_cov)
        super().__init__(prior, basis, intercept)
        self._X, self._y = np.empty((0, 0)), np.empty(0)

    def update(self, X: Table, y: ArrayLike) -> Self:
        """Return the posterior after more rows X, whose classes y are 0 or 1."""
        design, y = inputs.read_data(X, y, self._basis, self._layout)
        require("y", y, (y == 0) | (y == 1), "a class is 0 or 1, or False or True")
        rows = np.vstack([self._X, design.matrix] if len(self._y) else [design.matrix])
        model = self._laid_out(design.layout)._with(_X=rows, _y=np.append(self._y, y))
        if len(y) and not model.improper:
            model._gaussian.check()
        return model

    def log_evidence(self, X: Table, y: ArrayLike) -> float:
        r"""Return Laplace's approximation to :math:`\log p(y \mid X)`.

        After earlier data, it is that of all the data less that of the earlier.
        """
        after = self.update(X, y)
        if len(after._y) == len(self._y):
            return 0.0
        before = self._gaussian.log_evidence if len(self._y) else 0.0
        return after._gaussian.log_evidence - before

    @by_row
    def predictive(self, X_new: Table) -> Discrete:
        r"""Return each row's class, with :math:`\sigma(w^\top x)` averaged over w.

        The result is a frozen ``scipy.stats.bernoulli`` with one entry per row.
        """
        from scipy import stats

        return stats.bernoulli(average_sigmoid(*self._activations(X_new)))

    @by_row
    def latent(self, X_new: Table) -> Continuous:
        r"""Return each row's log odds, :math:`N(x^\top m,\ x^\top A^{-1} x)`."""
        return normal(*self._activations(X_new))

    def sample(self, draws: int = 10_000, seed: Seed = 0) -> WeightedDraws:
        """Sample the true posterior by :func:`importance`, from a t at the mode.

        The columns are in the order of ``mean``, followed by any intercept. The
        ``log_evidence`` is that of all the data seen.

        Examples
        --------
        >>> posterior = BayesianLogistic(1).update([-2, -1, 1, 2], [0, 1, 1, 1])
        >>> print(f"{posterior.mode[0]:.1f} {posterior.sample().mean[0]:.1f}")
        0.6 0.7
        """
        from scipy import stats

        gaussian, spread = self._gaussian, self._gaussian.spread
        if not spread.size:
            raise ValueError("The prior fixes every weight; use mean, not sample.")
        proposal = stats.multivariate_t(np.zeros(spread.shape[1]), df=4)
        z = importance(
            gaussian.true_log_density, proposal, draws, seed, vectorized=True
        )
        with np.errstate(divide="ignore"):
            log_weights = np.log(z.weights * len(z.weights)) + z.log_evidence
        return weigh(gaussian.mean + z.values @ spread.T, log_weights)

    @property
    def mean(self) -> Array:
        """The Gaussian's mean, in the order of ``feature_names``."""
        return read_only(self._gaussian.mean[: self._size].copy())

    @property
    def cov(self) -> Array:
        """The Gaussian's d × d covariance."""
        spread = self._gaussian.spread[: self._size]
        return read_only(spread @ spread.T)

    @property
    def parameter(self) -> "multivariate_normal_frozen":
        """The Gaussian, as a frozen ``scipy.stats.multivariate_normal``."""
        spread = self._gaussian.spread[: self._size]
        rank = spread.shape[1] - self._intercept
        return labelled(
            multivariate_normal(self.mean, spread, rank), self._prior.columns
        )

    @property
    def intercept_mean(self) -> float:
        """The intercept's mean under the Gaussian; 0 in a model without one."""
        return float(self._gaussian.mean[-1]) if self._intercept else 0.0

    @property
    def intercept_sd(self) -> float:
        """The intercept's sd under the Gaussian; 0 in a model without one."""
        return float(np.linalg.norm(self._gaussian.spread[self._size :]))

    @property
    def improper(self) -> bool:
        """Whether there is a flat intercept that has not yet seen both classes."""
        return self._intercept and not 0 < self._y.sum() < len(self._y)

    def __repr__(self) -> str:
        title = prior_as_call(self, self._prior, self._basis, self._intercept)
        title += ", approximate (Laplace's method)"
        if not len(self._y):
            return title
        if self.improper:
            return f"{title}\n  no posterior yet: every y so far is {self._y[0]:.0f}"
        names, sds = self.feature_names or (), np.sqrt(self.cov.diagonal())
        rows = list(zip(names, self.mean, sds, strict=True))[:MOST_ROWS]
        if self._intercept:
            rows.insert(0, ("(intercept)", self.intercept_mean, self.intercept_sd))
        data = Summary.of(self._X, self._y, self._intercept)
        return f"{title}\n{weight_table(lambda _: rows, data, exact=False)}"

    def _with_ones(self, X: Array, size: int) -> Array:
        ones = np.ones((len(X), int(self._intercept)))
        return np.hstack([X.reshape(len(X), size), ones])

    @cached_property
    def _gaussian(self) -> Gaussian:
        if self.improper:
            raise ValueError(
                "With intercept=True the intercept is flat, and has no posterior until "
                "y has held both classes. Add data, or give the intercept a prior: "
                "leave intercept=False, and add a column of ones to X."
            )
        prior = self._coordinates
        # The weights are centre + S u, where u has the prior that Posterior takes.
        centre, S = prior.mean, prior.features(np.eye(self._size))
        precision = np.full(S.shape[1], prior.precision)
        if self._intercept:
            centre, precision = np.append(centre, 0), np.append(precision, 0)
            S = block_diag(S, 1)
        X = self._with_ones(self._X, self._size) * (2 * self._y - 1)[:, None]
        return Gaussian(Posterior(X @ S, X @ centre, precision), centre, S)

    def _activations(self, X_new: Table) -> tuple[Array, Array]:
        design = inputs.read_design(X_new, self._basis, self._layout, "X_new")
        if len(design.matrix) == 0:
            return np.zeros(0), np.zeros(0)
        gaussian = (self if len(self._y) else self._laid_out(design.layout))._gaussian
        X = self._with_ones(design.matrix, design.columns.size)
        return latent(X, gaussian.mean, lambda X: X @ gaussian.spread)
