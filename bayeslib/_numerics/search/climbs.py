"""Maximise a log evidence that is costly and has slopes: screen, then climb."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np

from bayeslib._inputs.checks import Array
from bayeslib._numerics.rounding import EPS
from bayeslib.model import Status

_RULED_OUT = 20  # nats below the best


class ClimbAxis(NamedTuple):
    """One coordinate of the search. The first is the log of signal over noise."""

    name: str
    likely: Array  # the range to screen
    limits: Array  # the range in which to climb
    ends: tuple[str, str]  # what it means to approach each limit
    rugged: bool = False  # whether it has a peak in every unit or so


class Surface(Protocol):
    """The log evidence of some rows, without and with its slopes."""

    def height(self, at: Array) -> float: ...
    def with_slopes(self, at: Array) -> tuple[float, Array]: ...
    @property
    def rows(self) -> int: ...


class Peak(NamedTuple):
    """Where a climb ended."""

    height: float
    at: Array
    slopes: Array


def climb(
    surface: Surface, start: Array, limits: Array, known: Sequence[Peak] = ()
) -> Peak:
    """Go uphill within a pair of limits for each axis, or until near a `known` peak."""
    from scipy.optimize import minimize

    def loss(at: Array) -> tuple[float, Array]:
        height, slopes = surface.with_slopes(at)
        return -height / surface.rows, -slopes / surface.rows  # for a modest first step

    def arrive(at: Array) -> None:
        if any(abs(at - peak.at).max() < 0.2 for peak in known):
            raise StopIteration

    flat = 1e-4 * max(1, surface.rows / 100) ** 2  # more rows make a sharper peak
    options = {"ftol": 1e-12, "gtol": min(flat, 0.01) / surface.rows, "maxiter": 300}
    found = minimize(
        loss, start, jac=True, bounds=limits, callback=arrive, options=options
    )
    at, slopes = found.x, -found.jac * surface.rows
    return Peak(
        -np.inf if found.status == 99 else -found.fun * surface.rows, at, slopes
    )


def _spread(axes: list[ClimbAxis], guesses: list[Array]) -> tuple[Array, np.ndarray]:
    """Points spread over the likely ranges, and the positions of each one's nearest."""
    from scipy.spatial import KDTree
    from scipy.stats import qmc

    (low, high), d = np.transpose([axis.likely for axis in axes]), len(axes)
    rugged = np.array([axis.rugged for axis in axes])
    count = int(min(32 * d + 16 * (high - low)[rugged].sum(), 2000))
    points = low + qmc.Halton(d, seed=0).random(count) * (high - low)
    for guess in guesses:  # try a guessed period with other settings beside it
        points[: 8 * d, rugged] = guess[rugged].clip(low[rugged], high[rugged])
    cube = (points - low) / np.where(rugged, 1, high - low + EPS)
    return points, KDTree(cube).query(cube, 4)[1]


def _tops(points: Array, near: np.ndarray, heights: Array, floor: float) -> list[Array]:
    """Of the points above `floor`, the best that beat their neighbours."""
    tops = np.flatnonzero((heights >= heights[near].max(axis=1)) & (heights > floor))
    return list(points[tops[np.argsort(-heights[tops])][: 3 + points.shape[1]]])


def _climbs(
    surface: Surface, starts: list[Array], limits: Array, known: Sequence[Peak] = ()
) -> list[Peak]:
    """The peaks above these starts, and those known, best first. A plateau is one."""
    peaks = list(known)
    for start in starts:
        peak = climb(surface, start, limits, peaks)
        peaks += [peak] * bool(peak.height > -np.inf)
    peaks.sort(key=lambda peak: -peak.height)
    drops = -np.diff([peak.height for peak in peaks], prepend=np.inf)
    return [peak for peak, drop in zip(peaks, drops, strict=True) if drop > 1e-2]


def maxima(
    whole: Surface, few: Surface, axes: list[ClimbAxis], guesses: list[Array]
) -> list[Peak]:
    """The local maxima of `whole` that a search of the cheaper `few` leads to."""
    limits = np.array([axis.limits for axis in axes])
    points, near = _spread(axes, guesses)
    heights = np.array([few.height(point) for point in points])
    peaks = _climbs(few, _tops(points, near, heights, -np.inf) + guesses, limits)
    if few.rows == whole.rows:
        return peaks
    starts, hopeless = [peak.at for peak in peaks], 10 + whole.rows / 20
    if len(starts) > 1:  # a climb on all the rows is dear
        there = np.array([whole.height(start) for start in starts])
        starts = list(compress(starts, there >= there.max() - hopeless))
    found = _climbs(whole, starts, limits)
    # A weak signal shows only in all the rows, so try what the few could not rule out.
    undecided = heights > peaks[0].height - _RULED_OUT
    if undecided.sum() <= 5:  # no more than surround one clear peak
        return found
    heights[~undecided] = -np.inf
    heights[undecided] = [whole.height(point) for point in points[undecided]]
    starts = _tops(points, near, heights, found[0].height - _RULED_OUT)
    return _climbs(whole, starts, limits, found)


def verdict(
    whole: Surface, few: Surface, axes: list[ClimbAxis], best: Peak
) -> tuple[Peak, Status, str]:
    """Tell a peak from a boundary or a ridge, by trying each axis at its limits."""
    limits = np.array([axis.limits for axis in axes])
    rounding = EPS * whole.rows * np.exp(best.at[0])
    floor, cliff = best.height - 1e-5 - 10 * rounding, few.height(best.at) - 30

    def ridge(j: int) -> bool:
        """Whether the others can make up for a step along axis j."""
        pinned = limits.copy()
        pinned[j] = best.at[j] + 0.5
        return climb(whole, best.at, pinned).height >= floor

    rising, idle = [], []
    for j, axis in enumerate(axes):
        ends = [np.where(np.arange(len(axes)) == j, end, best.at) for end in limits[j]]
        ties = [few.height(end) > cliff and whole.height(end) >= floor for end in ends]
        ties[1] |= j == 0 and best.at[0] > limits[0, 1] - 0.05  # rounding blurs it
        if j == 0 and ties[0]:  # there is no signal, so nothing else matters
            middle = np.mean([each.likely for each in axes], axis=1)
            if abs(whole.height(middle) - best.height) < 1e-9:
                return best._replace(at=middle), "unidentified", _NO_EVIDENCE
            middle[0] = limits[0, 0]
            return best._replace(at=middle), "boundary", _RISING.format(axis.ends[0])
        if j and not any(ties) and best.at[j] > axis.likely[1] + 2:
            ties[1] = ridge(j)  # a long length may rise with the variance in tow
        if all(ties):
            idle.append(axis.name)
        elif any(ties):
            rising.append(axis.ends[int(ties[1])])
    if rising:
        return best, "boundary", _RISING.format(", and as ".join(rising[::-1]))
    if idle:
        return best, "unidentified", f"Every value of {' and '.join(idle)} ties."
    if whole.rows <= 10 and ridge(0):
        return best, "unidentified", _NO_EVIDENCE
    if abs(best.slopes).max() > 0.05 + 1e3 * rounding:
        return best, "not converged", "The climb stopped early; try a simpler kernel."
    return best, "interior", ""


_RISING = "The evidence keeps rising as {}."
_NO_EVIDENCE = (
    "These data cannot tell signal from noise, so many settings tie. "
    "Pass noise_var= or add observations."
)
