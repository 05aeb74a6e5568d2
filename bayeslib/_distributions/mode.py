"""The mode of a mixture of scalar distributions."""

from collections import defaultdict

import numpy as np
from scipy.special import expit

from bayeslib._distributions.joint import is_joint
from bayeslib._distributions.mixture import Frozen, MixtureDistribution
from bayeslib._distributions.predictives import PointMass
from bayeslib._inputs.checks import Array

_TIE = 1e-9  # nats


def mode_of(parts: list[Frozen], log_weights: Array) -> float | None:
    """The heaviest atom or the highest peak; None if the parts are all one peak."""
    atoms = [isinstance(part, PointMass) for part in parts]
    if is_joint(parts[0]) or np.ndim(parts[0].support()[0]):
        raise _no_mode("its parameter is a vector, whose peaks are not searched for")
    if all(atoms):
        mass: dict[float, float] = defaultdict(lambda: -np.inf)
        for part, log in zip(parts, log_weights, strict=True):
            mass[part.value] = np.logaddexp(mass[part.value], log)
        places, heights = np.array(list(mass)), np.array(list(mass.values()))
    elif any(atoms):
        raise _no_mode("a point mass and a density have no common height")
    elif _coincide(parts):  # too sharp for scipy's densities to tell apart
        return None
    else:
        places, heights = _peaks(parts, log_weights)
    if np.sum(heights >= heights.max() - _TIE) > 1:
        raise _no_mode("several values tie for the highest")
    return float(places[heights.argmax()])


def _coincide(parts: list[Frozen]) -> bool:
    """Whether the parts are one narrow peak, in the same place to nine digits."""
    means, sds = np.array([(part.mean(), part.std()) for part in parts]).T
    size = abs(means).min()
    return sds.max() < 1e-4 * size and np.ptp(means) < min(1e-9 * size, sds.min() / 100)


def _peaks(parts: list[Frozen], log_weights: Array) -> tuple[Array, Array]:
    """The places and the log densities of the peaks that may be the highest."""
    from scipy.optimize import minimize_scalar

    mixed = MixtureDistribution(parts, log_weights=log_weights)
    # Each component's own quantiles resolve it, however narrow it is.
    levels = expit(np.linspace(-6, 6, max(5, 2000 // len(parts)) | 1))
    ends = [end for end in mixed.support() if np.isfinite(end)]
    grid = np.unique(np.concatenate([ends, *(part.ppf(levels) for part in parts)]))
    # Near-duplicates differ in height only by rounding, which would invent peaks.
    grid = grid[np.r_[np.diff(grid) > 1e-13 * abs(grid[1:]), True]]
    heights = mixed.logpdf(grid)
    if np.ptp(heights) < _TIE or heights.max() == np.inf:
        return grid, heights
    padded = np.r_[-np.inf, heights, -np.inf]
    rises = (heights > padded[:-2]) & (heights >= padded[2:])
    peaks = np.flatnonzero(rises & (heights >= heights.max() - 1))
    places = grid[peaks]
    for j, k in enumerate(peaks):
        low, high = grid[max(k - 1, 0)], grid[min(k + 1, len(grid) - 1)]
        found = minimize_scalar(
            lambda u, low=low, high=high: -mixed.logpdf(low + u * (high - low)),
            bounds=(0, 1),
            options={"xatol": 1e-9},
        )
        if -found.fun > heights[k] + 1e-14:
            places[j] = low + found.x * (high - low)
    # Two candidates are one peak unless the density dips between them.
    tops = mixed.logpdf(places)
    dips = mixed.logpdf((places[1:] + places[:-1]) / 2)
    distinct = np.r_[True, dips < np.minimum(tops[1:], tops[:-1]) - _TIE]
    groups = np.split(np.arange(len(places)), np.flatnonzero(distinct)[1:])
    best = [group[tops[group].argmax()] for group in groups]
    return places[best], tops[best]


def _no_mode(reason: str) -> ValueError:
    return ValueError(
        f"This mixture has no single mode: {reason}. Use best.mode for the mode within "
        "the most probable model, or the mean of parameter."
    )
