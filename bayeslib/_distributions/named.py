"""The distribution of a category that has a name."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from bayeslib._distributions.predictives import Categorical
from bayeslib._inputs.categories import positions
from bayeslib._inputs.checks import Array
from bayeslib._inputs.labels import Labels, counts_up
from bayeslib.model import Discrete, Seed, Size, Values


def categorical(weights: Array, categories: Labels) -> Discrete:
    """The categories, with chances in proportion to `weights`."""
    if counts_up(categories):
        return Categorical(weights)
    if all(isinstance(label, Real) for label in categories):
        from scipy import stats

        return stats.rv_discrete(values=(categories, weights / weights.sum()))()
    return NamedCategorical(weights, categories)


class NamedCategorical(Categorical):
    """Masses and draws go by name. What needs an order uses positions, from 0."""

    def __init__(self, weights: Array, categories: Labels) -> None:
        super().__init__(weights)
        self.categories = categories

    def __repr__(self) -> str:
        pairs = zip(self.categories, self._chances, strict=True)
        return f"Categorical({{{', '.join(f'{k!r}: {p:.7g}' for k, p in pairs)}}})"

    def pmf(self, x: ArrayLike) -> Values:
        return super().pmf(self._positions(x))

    def logpmf(self, x: ArrayLike) -> Values:
        return super().logpmf(self._positions(x))

    def rvs(self, size: Size = None, random_state: Seed = None) -> Values:
        drawn = np.asarray(super().rvs(size, random_state), int)
        return np.fromiter(self.categories, object)[drawn]

    def _positions(self, x: ArrayLike) -> ArrayLike:
        if np.asarray(x).dtype.kind in "iuf":
            return x
        return positions("x", x, self.categories)
