"""Tell a peak from a boundary or a ridge, by the profiles through the best point."""

import numpy as np

from bayeslib._numerics.search.maxima import Search, Trial
from bayeslib.model import Status


def status_of(search: Search) -> tuple[Status, str]:
    """Return the status of a finished search, and what it means."""
    best, axes = search.best, search.axes
    if not search.settled:
        return "not converged", "The evidence was still rising; start again from here."
    limits: dict[int, tuple[int, float]] = {}  # coordinate: (direction, far end)
    idle = []  # coordinates that have no effect
    traded = []  # coordinates whose change the others can make up for
    for k, line in enumerate(search.profiles):
        if np.ptp([point.at[k] for point in line]) == 0:
            return "not converged", (
                f"No other value of {axes[k].label} could be evaluated; for a setting "
                "that is a whole number, use rank_models."
            )
        ways = _open_ways(search, line)
        if len(ways) == 2:  # flat from end to end: is it so with the rest held still?
            line = search.profile(best, k, alone=True)
            ways = _open_ways(search, line)
            if not ways:
                traded.append(k)
        elif not ways and _has_flat_stretch(search, line, k):
            traded.append(k)
        if len(ways) == 2:
            idle.append(k)
        elif ways:
            limits[k] = ways[0], _side(search, line, ways[0])[-1].at[k]
    if len(limits) > 1 and not _reached_together(search, limits):
        traded += limits
    if traded or (idle and not limits):
        names = " and ".join(axes[k].label for k in sorted(traded + idle))
        return "unidentified", (
            f"Many values of {names} tie for the best evidence, and this is only one "
            "choice; hold a hyperparameter fixed, or collect more data."
        )
    if limits:
        moves = " and ".join(
            f"{axes[k].label} {'increases' if way > 0 else 'decreases'}"
            for k, (way, _) in limits.items()
        )
        spare = "".join(f" There {axes[k].label} has no effect." for k in idle)
        return "boundary", (
            f"The evidence rises or levels off as {moves}, for as far as it could be "
            f"followed; the values given stand in for that limit.{spare}"
        )
    if search.others and search.ties(search.others[0], best):
        return "unidentified", "Separate maxima tie for the best; see other_maxima."
    return "interior", ""


def _side(search: Search, line: list[Trial], way: int) -> list[Trial]:
    """A profile from the best point outwards, to the left (-1) or the right (1)."""
    centre = next(j for j, point in enumerate(line) if point is search.best)
    return line[centre::way]


def _open_ways(search: Search, line: list[Trial]) -> list[int]:
    """The directions in which the evidence never falls."""
    return [
        way
        for way in (-1, 1)
        if all(search.ties(p, search.best, 10) for p in _side(search, line, way))
    ]


def _has_flat_stretch(search: Search, line: list[Trial], k: int) -> bool:
    """Whether the profile is still level with the best half a unit away."""
    best = search.best
    for point in line:
        if 0.4 < abs(point.at[k] - best.at[k]) < 0.6 and search.ties(point, best):
            # Near 0, a step in a signed coordinate is too small to change anything.
            unfelt = search.ties(search.moved(best, k, point.at[k]), best, slack=100)
            if not (search.axes[k].signed and unfelt):
                return True
    return False


def _reached_together(search: Search, limits: dict[int, tuple[int, float]]) -> bool:
    """On a ridge such as x + y = 1, either can go to 0, but not both at once."""
    ends = [
        _side(search, search.profiles[k], way)[-1] for k, (way, _) in limits.items()
    ]
    corner = [
        way * max(way * end, *(way * point.at[k] for point in ends))
        for k, (way, end) in limits.items()
    ]
    point = search.moved(search.best, list(limits), corner)
    if point.height == -np.inf:  # the model gives out first, so this shows nothing
        return True
    return search.ties(point, search.best, slack=1e4)
