"""From a hyper-prior and a likelihood to checked quadrature nodes and weights."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from bayeslib._inputs.checks import Array
from bayeslib._numerics.groups.quadrature import NO_DECAY, PanelTest, RowDensity, Tails
from bayeslib.model import Values, warn

_TOLERANCE = 1e-6


class Improper(ValueError):
    """A density has no finite integral."""


class LogAxis:
    """The posterior of the log of a positive hyperparameter."""

    def __init__(
        self,
        log_f: RowDensity,
        edges: Array,
        tails: Tails,
        name: str,
        prior: str,
        too_coarse: PanelTest | None = None,
    ) -> None:
        """Integrate a density of log(`name`), or say why `prior` does not allow it."""
        for side, (end, sign) in enumerate([("0", 1), ("∞", -1)]):
            if tails.decay[0, side] <= NO_DECAY:
                power = round(sign * tails.decay[0, side] - 1, 2) + 0.0
                raise Improper(
                    f"The posterior is improper: as {name} → {end} its density goes as "
                    f"{name}^{power:g}, which has no finite integral. Pass a {prior} "
                    f"with less weight there; any proper one will do."
                )
        # Which of its first two moments are finite.
        powers = [p for p in (1, 2) if tails.decay[0, 1] - p > NO_DECAY]
        panels = tails.integrate(log_f, edges[None], powers, too_coarse)
        if panels.log_total[0] == -np.inf:
            raise ValueError(
                f"{prior} is 0 at every {name} that was tried. It must return a log "
                "density, and one that is finite over more than a sliver."
            )
        error = max(tails.error(panels.tilted(p))[0] for p in [0, *powers])
        if too_coarse is not None:
            error += panels.masses[too_coarse(panels)].max(initial=0)
        self.panels, self.powers, self.error = panels, powers, float(error)
        self.log_total = float(panels.log_total[0])
        # The distinct nodes, of which the outermost stand for whole tails; then the
        # hyperparameter at each, and its posterior probability.
        near = np.clip(panels.nodes.ravel(), *tails.limits)
        self.nodes, self._which = np.unique(near, return_inverse=True)
        self.values = np.exp(self.nodes)
        self.weights = np.bincount(self._which, panels.masses.ravel()).astype(float)

    @cached_property
    def square_weights(self) -> Array:
        """Weights for what grows as the square, and so has more in the far tail."""
        nodes, tilted = self.nodes, self.panels.tilted(2)
        share = tilted.masses.ravel()[self._which == len(nodes) - 1].sum()
        last = share * np.exp(tilted.log_total[0] - self.log_total - 2 * nodes[-1])
        return np.append(self.weights[:-1], last)


def checked(error: float, prior: str) -> float:
    """Warn if the quadrature's error is too large."""
    if not error < _TOLERANCE:
        warn(
            f"The quadrature's relative error may be {error:.0e}, because the "
            "posterior is too sharp, rough or heavy-tailed for float64. Pass a "
            f"smoother {prior}, on a scale nearer the data's."
        )
    return error


def call_prior(name: str, log_density: Callable[..., Values], *points: Array) -> Array:
    """Evaluate a user's function, whether or not it was written for arrays."""
    with np.errstate(all="ignore"):
        try:
            values = log_density(*(each.ravel().copy() for each in points))
        except (TypeError, ValueError):
            flat = zip(*(each.ravel() for each in points), strict=True)
            values = np.array([log_density(*point) for point in flat])
    values = np.asarray(values, float)
    if values.ndim and values.size != points[0].size:
        raise ValueError(f"{name} must return one log density for each point.")
    return np.broadcast_to(values.ravel(), points[0].size).reshape(points[0].shape)


def require_log_density(name: str, logs: Array, *points: Array) -> Array:
    """Refuse NaN and infinity from a user's log density."""
    bad = ~(logs < np.inf)
    if bad.any():
        where = ", ".join(f"{each[bad][0]:.4g}" for each in points)
        raise ValueError(
            f"{name}({where}) is {logs[bad][0]}, but a log density must be finite "
            "or -inf; write it in logs throughout, so that nothing overflows."
        )
    return logs
