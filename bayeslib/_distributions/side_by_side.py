"""Independent distributions as one, with an entry for each on the last axis."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from bayeslib._distributions.base import generator
from bayeslib._inputs import checks
from bayeslib._inputs.checks import Array
from bayeslib.model import Distribution, Seed, Size

_SUMMARIES = "mean", "median", "var", "std"
_OF_A_POINT = "cdf", "logcdf", "sf", "logsf"


class SideBySide:
    """Has scipy's methods, and hands each call on to the parts."""

    _densities = "pmf", "logpmf"

    def __init__(self, parts: Sequence[Distribution]) -> None:
        self._parts, self._count = parts, len(parts)

    def __repr__(self) -> str:
        return f"One distribution for each of {self._count} groups"

    def _runs(self, method: str) -> Iterator[tuple[slice, Distribution]]:
        """Runs of entries, each with a distribution that can answer `method`."""
        for j, part in enumerate(self._parts):  # a lone entry broadcasts
            yield slice(None) if self._count == 1 else slice(j, j + 1), part

    def __getattr__(self, name: str) -> Callable[..., Array]:
        if name in _SUMMARIES:
            return lambda: self._summary(name, 1)[0].astype(float)
        if name in ("ppf", "isf"):
            return partial(self._quantile, name)
        if name in _OF_A_POINT + self._densities:
            return partial(self._at, name)
        raise AttributeError(f"These distributions have no {name}.")

    def _quantile(self, method: str, q: ArrayLike) -> Array:
        return self._at(method, checks.probabilities("q", q))

    def _summary(self, method: str, rows: int) -> Array:
        found = (getattr(part, method)() for _, part in self._runs(method))
        blocks = [np.reshape(each, (rows, -1)) for each in found]
        return np.hstack(blocks or [np.empty((rows, 0))])

    def _at(self, method: str, x: ArrayLike) -> Array:
        x, count = checks.floats("x", x), self._count
        if x.ndim and count != 1 and x.shape[-1] not in (1, count):
            raise ValueError(
                f"The values have shape {x.shape}, but there are {count} predictions; "
                "pass one value for each, or a column of values to try on all."
            )
        values = x + np.zeros(count)
        for run, part in self._runs(method):
            values[..., run] = getattr(part, method)(values[..., run])
        return values

    def interval(self, confidence: ArrayLike) -> tuple[Array, Array]:
        tail = (1 - checks.probabilities("confidence", confidence)) / 2
        return self.ppf(tail), self.isf(tail)

    def support(self) -> tuple[Array, Array]:
        low, high = self._summary("support", 2)
        return low, high

    def rvs(self, size: Size = None, random_state: Seed = None) -> Array:
        rng, blocks = generator(random_state), self._runs("rvs")
        cells = np.empty(np.broadcast_shapes(() if size is None else size, self._count))
        draws = [part.rvs(cells[..., run].shape, rng) for run, part in blocks]
        return np.concatenate(draws or [cells], axis=-1)
