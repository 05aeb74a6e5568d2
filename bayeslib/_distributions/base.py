"""The methods of a frozen scipy distribution that follow from a few others."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from bayeslib._inputs import checks
from bayeslib._inputs.checks import Array
from bayeslib.model import Distribution, Seed, Values

Flags = NDArray[np.bool_]

_TIE = 1e-11  # tail areas this close, relative to their size, count as equal
_LARGEST_COUNT = 9e18  # about the most that a 64-bit integer holds
_SIGN_BIT = np.iinfo(np.int64).min


def generator(random_state: Seed) -> np.random.Generator:
    """Like ``default_rng``, which takes a RandomState only from numpy 2.2 on."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.Generator(random_state._bit_generator)
    return np.random.default_rng(random_state)


def as_count(n: float) -> float:
    """An int, unless it is too large for numpy to hold as one."""
    return int(n) if n <= _LARGEST_COUNT else n


def require_drawable(count: float) -> None:
    """Refuse to draw counts that may not fit in a 64-bit integer."""
    rule = "draws stop at 9e18; use the mean and sd, or the model's parameter"
    checks.require("The count", count, count <= _LARGEST_COUNT, rule)


def points(x: ArrayLike) -> Array:
    """Read the values at which a distribution is evaluated."""
    array = checks.floats("x", x)
    checks.require("x", array, ~np.isnan(array), "it must be a number")
    return array


def reaches(below: Values, above: Values, q: Array, upper: bool) -> Flags:
    """Whether cdf ≥ q (or sf ≤ q, if `upper`), where a tie may have been rounded.

    `below` and `above` are the cdf and the sf. The smaller has more correct digits.
    """
    tail = np.minimum(q, 1 - q)
    slack = _TIE * tail + np.spacing(q)
    return np.where((q > 0.5) != upper, above <= tail + slack, below >= tail - slack)


class BaseDistribution(Distribution):
    """Subclasses give cdf, sf, support, mean, var, rvs, and a pdf or a pmf."""

    def std(self) -> Values:
        """The standard deviation."""
        return np.sqrt(self.var())

    def median(self) -> Values:
        """The median."""
        return self.ppf(0.5)

    def interval(self, confidence: ArrayLike) -> tuple[Values, Values]:
        """The interval that holds this much probability, with equal tails."""
        tail = (1 - checks.probabilities("confidence", confidence)) / 2
        return self.ppf(tail), self.isf(tail)

    def logcdf(self, x: ArrayLike) -> Values:
        """The log of `cdf`."""
        with np.errstate(divide="ignore"):
            return np.log(self.cdf(x))

    def logsf(self, x: ArrayLike) -> Values:
        """The log of `sf`."""
        with np.errstate(divide="ignore"):
            return np.log(self.sf(x))

    def ppf(self, q: ArrayLike) -> Values:
        """The smallest possible value x with cdf(x) ≥ q."""
        return self._quantile(checks.probabilities("q", q), upper=False)

    def isf(self, q: ArrayLike) -> Values:
        """The smallest possible value x with sf(x) ≤ q."""
        return self._quantile(checks.probabilities("q", q), upper=True)

    def _bracket(self, q: Array, upper: bool) -> tuple[Values, Values]:
        """Values on either side of the quantile, by Cantelli's inequality."""
        odds = np.sqrt(1 - q) / np.sqrt(q) if upper else np.sqrt(q) / np.sqrt(1 - q)
        mean, sd = self.mean(), 1.01 * self.std()
        first, last = self.support()
        return np.fmax(mean - sd / odds, first), np.fmin(mean + sd * odds, last)

    def _quantile(self, q: Array, upper: bool) -> Values:
        first, last = self.support()
        at_end, end = (q == 0) | (q == 1), np.where((q == 0) == upper, last, first)
        q = np.where(at_end, 0.5, q)
        discrete = hasattr(self, "pmf")

        def reached(x: Array) -> Flags:
            if discrete:
                return reaches(self.cdf(x), self.sf(x), q, upper)
            return np.asarray(self.sf(x) <= q if upper else self.cdf(x) >= q)

        with np.errstate(all="ignore"):
            low, high, _ = np.broadcast_arrays(*self._bracket(q, upper), q)
            found = None if discrete else self._invert(q, upper, low, high)
            if found is None:
                low = np.where(reached(low), first, low)
                found = bisect(reached, low, np.where(reached(high), high, last))
        return np.where(at_end, end, found)[()]

    def _invert(self, q: Array, upper: bool, low: Array, high: Array) -> Array | None:
        """Solve for a smooth distribution's quantile; None if that is not quick."""
        from scipy.optimize.elementwise import find_root

        if upper and np.all(q > 1e-3):  # scipy's beta has a far slower sf than cdf
            q, upper = 1 - q, False
        tail, x = self.sf if upper else self.cdf, np.array(low, float)

        def excess(trial: Array, unsolved: Array) -> Array:
            x.flat[unsolved.astype(int).ravel()] = trial.ravel()
            # As normal scores, tail areas are nearly linear in x.
            gap = np.clip(ndtri(tail(x)), -40, 40) - ndtri(q)
            return np.ravel(gap)[unsolved.astype(int)]

        if not (x.size and np.isfinite(high - low).all()):
            return None
        every = np.arange(x.size).reshape(x.shape)
        root = find_root(
            excess, (low, high), args=(every,), tolerances={"fatol": 1e-14}, maxiter=40
        )
        return root.x if root.success.all() else None


def bisect(reached: Callable[[Array], Flags], low: Array, high: Array) -> Array:
    """The least float that is `reached`. It lands exactly on a jump, in any units."""
    low = np.nextafter(low, -np.inf)
    while np.any(unsolved := np.nextafter(low, np.inf) < high):
        # Most jumps are at whole numbers, so try those first, then just below one.
        middle = _middle(low, high)
        whole = np.clip(np.round(middle), np.floor(low) + 1, np.ceil(high) - 1)
        below = np.where(high == np.floor(high), np.nextafter(high, low), middle)
        middle = np.where((low < whole) & (whole < high), whole, below)
        middle = np.where(unsolved, middle, high)
        above = reached(middle)
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return high + 0.0  # not -0.0


def _middle(low: Array, high: Array) -> Array:
    """The float with as many floats below it in the bracket as above."""
    bits = np.array([low, high], float).view(np.int64)
    ranks = np.where(bits < 0, _SIGN_BIT - bits, bits)
    rank = (ranks[0] >> 1) + (ranks[1] >> 1) + (ranks[0] & ranks[1] & 1)
    return np.where(rank < 0, _SIGN_BIT - rank, rank).view(float)
