"""Posteriors found by quadrature, with the methods of frozen scipy distributions."""

from abc import abstractmethod
from collections.abc import Callable, Hashable
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from bayeslib._distributions.base import BaseDistribution
from bayeslib._distributions.labelled import labelled
from bayeslib._distributions.mixture import MixtureDistribution
from bayeslib._inputs import checks
from bayeslib._inputs.checks import Array
from bayeslib._inputs.groups import Estimates, position
from bayeslib._inputs.labels import Labels
from bayeslib._numerics.groups.hyper_posterior import LogAxis
from bayeslib.model import Seed, Size, Values

Components = Callable[[], tuple[Array, ...]]


def total_moments(
    weights: Array, means: Array, variances: Array
) -> tuple[Values, Values]:
    """The laws of total expectation and total variance, along the leading axis."""
    weights = weights / weights.sum()
    mean = weights @ means
    return mean, weights @ (variances + (means - mean) ** 2)


class Marginal(BaseDistribution):
    """A continuous distribution whose mean (NaN if none) and variance are known."""

    _mean: Values
    _var: Values
    _ends: tuple[float, float]

    @abstractmethod
    def pdf(self, x: ArrayLike) -> Values:
        """The density."""

    def mean(self) -> Values:
        """The mean; ValueError if both tails are too heavy for there to be one."""
        if np.isnan(self._mean).any():
            raise ValueError(
                "This posterior has no mean, because both its tails are too heavy. "
                "Use median() or interval(), or pass a lighter-tailed spread_prior."
            )
        return np.array(self._mean)[()]

    def var(self) -> Values:
        """The variance, which may be infinite."""
        return np.array(self._var)[()]

    def support(self) -> tuple[Values, Values]:
        """The least and the greatest possible value."""
        low, high = (np.full(np.shape(self._mean), end)[()] for end in self._ends)
        return low, high

    def logpdf(self, x: ArrayLike) -> Values:
        """The log of `pdf`."""
        with np.errstate(divide="ignore"):
            return np.log(self.pdf(x))

    def __repr__(self) -> str:
        if np.ndim(self._mean):
            return f"Posterior for each of {np.size(self._mean)} groups"
        low, middle, high = np.ravel(self.ppf([0.025, 0.5, 0.975]))
        return f"Posterior: median {middle:.4g}, 95% interval {low:.4g} to {high:.4g}"


class Averaged(Marginal):
    """A mixture over the hyperparameters, built only when more than moments is asked.

    `components()` returns the weights, then the two parameters of `family` with the
    component on their leading axis. `offset` is added to every value.
    """

    __iter__ = None  # or Python would try to count through the names

    def __init__(
        self,
        family: str,
        components: Components,
        mean: Values,
        var: Values,
        offset: float = 0.0,
        names: Labels = (),
    ) -> None:
        self._family, self._components, self._offset = family, components, offset
        self._mean, self._var, self._names = mean + offset, var, names
        self._ends = (0.0, 1.0) if family == "beta" else (-np.inf, np.inf)
        labelled(self, names or None)

    def __getitem__(self, name: Hashable) -> "Averaged":
        """The posterior of the group with this name."""
        j = position(name, self._names)
        mean, var = np.take(self._mean, j) - self._offset, np.take(self._var, j)
        components = partial(_one_group, self._components, j)
        return Averaged(self._family, components, mean, var, self._offset)

    @cached_property
    def _mixture(self) -> MixtureDistribution:
        from scipy import stats

        weights, *parameters = self._components()
        frozen = getattr(stats, self._family)(*parameters)
        return MixtureDistribution.from_family(frozen, weights)

    def _points(self, x: ArrayLike) -> Array:
        return checks.floats("x", x) - self._offset

    def pdf(self, x: ArrayLike) -> Values:
        """The density."""
        return self._mixture.pdf(self._points(x))

    def cdf(self, x: ArrayLike) -> Values:
        return self._mixture.cdf(self._points(x))

    def sf(self, x: ArrayLike) -> Values:
        return self._mixture.sf(self._points(x))

    def rvs(self, size: Size = None, random_state: Seed = None) -> Values:
        """Draw from each marginal independently: these are not joint draws."""
        return self._mixture.rvs(size, random_state) + self._offset

    def _quantile(self, q: Array, upper: bool) -> Values:
        if self._family == "norm":  # the variance may be infinite, and bound nothing
            return self._mixture._quantile(q, upper) + self._offset
        return super()._quantile(q, upper)

    def _invert(self, q: Array, upper: bool, low: Array, high: Array) -> Array | None:
        """Try secant steps from a normal's quantile, which take half as many cdfs."""
        score, slope = -ndtri(q) if upper else ndtri(q), 1 / self.std()
        x = np.asarray(self._mean + score / slope)
        gap = ndtri(self.cdf(x)) - score
        for _ in range(6 if np.all(abs(score) < 4) else 0):
            step = gap / slope
            if not np.isfinite(step).all():
                break
            x, unsolved = x - step, abs(gap) > 1e-6
            if not unsolved.any():
                return x
            before, gap = gap, ndtri(self.cdf(x)) - score
            slope = np.where(unsolved, (before - gap) / step, slope)
        return super()._invert(q, upper, low, high)


def _one_group(components: Components, j: int) -> tuple[Array, ...]:
    weights, *parameters = components()
    return weights, *(parameter[:, j] for parameter in parameters)


def normal_average(
    data: Estimates,
    spread: LogAxis,
    means: Array,
    variances: Array,
    grows: bool = False,
) -> Averaged:
    """Average a normal for each value of τ, and return to the data's own units.

    If its width `grows` in proportion to τ, it has only the moments that τ has.
    """
    mean, var = total_moments(spread.weights, means, 0 * means if grows else variances)
    if grows:
        mean = mean if 1 in spread.powers else np.nan
        var = var + spread.square_weights @ variances if 2 in spread.powers else np.inf
    kept, unit = spread.weights > 1e-16, data.unit
    parts = spread.weights[kept], unit * means[kept], unit * np.sqrt(variances[kept])
    names = data.names if means.ndim == 2 else ()
    moments = unit * mean, unit**2 * var
    return Averaged("norm", partial(tuple, parts), *moments, data.centre, names)
