"""Adaptive quadrature of densities given as logs, many at once.

The axis is cut into panels. Each is integrated with 17 Chebyshev points and again
with every other one, and is halved until the two agree.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from bayeslib._inputs.checks import Array

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
RowDensity = Callable[[Indices, Array], Array]  # of the row, and the points in it
PanelTest = Callable[["Panels"], Mask]

_DEGREE = 16
_PANEL_TOLERANCE = 5e-8
_MOST_ROUNDS = 70
_MOST_PANELS = 600  # per row, on average
_WIDEST = 4.0  # whatever is averaged later changes over about one unit of a log axis
_EPS = np.finfo(float).eps
_LOWEST = np.finfo(float).min  # stands in for the log of an empty row
NO_DECAY = 1e-7  # a tail that falls more slowly than this is taken to be level

_POINTS = -np.cos(np.linspace(0, np.pi, _DEGREE + 1))
NODES = (1 + _POINTS) / 2
TO_SERIES = np.linalg.inv(chebyshev.chebvander(_POINTS, _DEGREE))


def _weights(step: int, stop: float) -> Array:
    """The weights that integrate a panel's interpolant up to `stop` (at most 1)."""
    series = np.linalg.inv(chebyshev.chebvander(_POINTS[::step], _DEGREE // step))
    weights = np.zeros(_DEGREE + 1)
    weights[::step] = chebyshev.chebval(stop, chebyshev.chebint(series, lbnd=-1)) / 2
    return weights


WEIGHTS = _weights(1, 1)
_RULES = np.column_stack([WEIGHTS, WEIGHTS - _weights(2, 1)])


def nodes_between(left: Array, right: Array) -> Array:
    return left[:, None] * (1 - NODES) + right[:, None] * NODES


@dataclass(frozen=True, eq=False)
class Panels:
    """Log densities at the nodes of some panels; `row` says which density."""

    rows: int
    row: Indices
    left: Array
    right: Array
    logs: Array

    def __getitem__(self, chosen: Indices | Mask) -> "Panels":
        left, right = self.left[chosen], self.right[chosen]
        return Panels(self.rows, self.row[chosen], left, right, self.logs[chosen])

    @cached_property
    def width(self) -> Array:
        return self.right - self.left

    @cached_property
    def nodes(self) -> Array:
        return nodes_between(self.left, self.right)

    @cached_property
    def masses(self) -> Array:
        """Each node's share of its row's integral."""
        logs = self.logs - np.maximum(self.log_total, _LOWEST)[self.row, None]
        return np.exp(logs) * self.width[:, None] * WEIGHTS

    @property
    def log_total(self) -> Array:
        """The log of each row's integral."""
        return self._summary[0]

    @property
    def error(self) -> Array:
        """Each row's relative change between the coarse rule and the fine."""
        return self.by_row(self._summary[2])

    def by_row(self, values: Array) -> Array:
        return np.asarray(np.bincount(self.row, values, self.rows), float)

    def moments(self, values: Array) -> tuple[Array, Array]:
        """Each row's mean and variance of something with these values at the nodes."""
        mean = self.by_row((self.masses * values).sum(1))
        squares = (values - mean[self.row, None]) ** 2
        return mean, self.by_row((self.masses * squares).sum(1))

    def tilted(self, power: float) -> "Panels":
        """The same densities, times exp(power x)."""
        if power and power not in self._tilted:
            self._tilted[power] = replace(self, logs=self.logs + power * self.nodes)
        return self._tilted.get(power, self)

    @cached_property
    def _tilted(self) -> dict[float, "Panels"]:
        return {}

    @cached_property
    def _summary(self) -> tuple[Array, Array, Array]:
        """Each row's log integral, and each panel's share of it and of its error."""
        top = np.full(self.rows, _LOWEST)
        np.maximum.at(top, self.row, self.logs.max(1))
        mass, change = (np.exp(self.logs - top[self.row, None]) @ _RULES).T * self.width
        total = self.by_row(mass)
        with np.errstate(divide="ignore"):
            log_total = top + np.log(total)
        whole = np.where(total > 0, total, 1)[self.row]
        return log_total, mass / whole, abs(change) / whole

    def _doubtful(self) -> Mask:
        """Which panels fail the comparison, by more than rounding explains."""
        log_total, share, error = self._summary
        rounding = 16 * _EPS * abs(np.maximum(log_total, _LOWEST))[self.row]
        return error > _PANEL_TOLERANCE + rounding * share

    def _hiding_a_peak(self) -> Mask:
        """Which panels touch a local maximum too sharp for its height to be known."""
        logs = self.logs[:, :-1].ravel()
        steps = np.diff(logs)
        at = np.flatnonzero((steps[:-1] > 0) & (steps[1:] < 0))
        drop = np.maximum(steps[at], -steps[at + 1])
        row = self.row[at // _DEGREE]
        sharp = (drop > 3) & (drop < np.inf) & (row == self.row[(at + 2) // _DEGREE])
        sharp &= drop > 100 * _EPS * abs(logs[at + 1])
        at = at[sharp & (logs[at + 1] + drop > self.log_total[row] - 30)]
        hiding = np.zeros(len(self.row), bool)
        hiding[at // _DEGREE] = hiding[(at + 1) // _DEGREE] = True
        return hiding


def join(parts: Sequence[Panels], rows: int) -> Panels:
    """Put panels together, in order of row and position."""
    names = "row", "left", "right", "logs"
    columns = (np.concatenate([getattr(p, name) for p in parts]) for name in names)
    panels = Panels(rows, *columns)
    return panels[np.lexsort((panels.left, panels.row))]


def integrate(
    log_f: RowDensity,
    edges: Array,
    *,
    limits: tuple[float, float] = (-np.inf, np.inf),
    powers: Sequence[float] = (),
    unimodal: bool = False,
    too_coarse: PanelTest | None = None,
) -> Panels:
    """Resolve exp(log_f(row, x)) between the sorted `edges` of each row.

    Its products with exp(power x) are resolved too. Between `limits`, no panel
    that matters is left wide. If it is `unimodal`, a panel that is negligible at
    both ends is skipped. `too_coarse(panels)` may pick more panels to halve.
    """
    rows, widths = len(edges), np.diff(edges)
    wanted = widths > 0

    def evaluate(row: Indices, left: Array, right: Array) -> Panels:
        nodes = nodes_between(left, right)
        return Panels(rows, row, left, right, log_f(row[:, None], nodes))

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if unimodal:
            ends = log_f(np.arange(rows)[:, None], edges)
            bound = np.maximum(ends[:, :-1], ends[:, 1:]) + np.log(widths)
            wanted &= bound >= bound.max(1, keepdims=True) - 19
        row, column = np.nonzero(wanted)
        panels = evaluate(row, edges[row, column], edges[row, column + 1])
        for _ in range(_MOST_ROUNDS):
            left, right = panels.left, panels.right
            split = panels._doubtful()
            for power in powers:
                split |= panels.tilted(power)._doubtful()
            if not unimodal:
                inside = (right > limits[0]) & (left < limits[1])
                split |= inside & (right - left > _WIDEST) & (panels._summary[1] > 1e-6)
                split |= panels._hiding_a_peak()
            if too_coarse is not None and len(split) < _MOST_PANELS / 4:
                split |= too_coarse(panels)
            split &= right - left > 8 * _EPS * np.maximum(abs(left), 1)
            if not split.any() or len(split) > _MOST_PANELS * rows:
                break
            row, left, right = panels.row[split], left[split], right[split]
            middle = (left + right) / 2
            halves = evaluate(
                np.tile(row, 2), np.append(left, middle), np.append(middle, right)
            )
            panels = join([panels[~split], halves], rows)
    return panels


@dataclass(frozen=True, eq=False)
class Tails:
    """Beyond its limits a log density is a straight line: a power law, in logs.

    `decay[row]` holds the rates at which it falls, leftwards and rightwards, and
    `doubt[row]` how much they changed just inside the limits.
    """

    limits: tuple[float, float]
    decay: Array
    doubt: Array | float = 0.0

    @classmethod
    def measure(
        cls,
        log_f: RowDensity,
        limits: tuple[float, float],
        rows: int = 1,
        floor: float = -np.inf,
    ) -> "Tails":
        """Read the slopes at the limits; a log density at `floor` has no tail."""
        step = min(10.0, (limits[1] - limits[0]) / 4)
        x = np.array(limits)[:, None] + step * np.array([[0, 1, 2], [0, -1, -2]])
        logs = log_f(np.arange(rows)[:, None], np.tile(x.ravel(), (rows, 1)))
        logs = logs.reshape(rows, 2, 3)
        with np.errstate(invalid="ignore"):
            outer, inner = np.moveaxis(np.diff(logs) / step, -1, 0)
            doubt = np.where(np.isfinite(outer - inner), abs(outer - inner), 0)
            # Rounding must not tip a borderline power over to the finite side.
            rounding = 64 * _EPS * abs(logs[..., 0]) / step
            outer = np.where(
                abs(outer - outer.round()) < rounding, outer.round(), outer
            )
        return cls(limits, np.where(logs[..., 0] > floor, outer, np.inf), doubt)

    def integrate(
        self,
        log_f: RowDensity,
        edges: Array,
        powers: Sequence[float] = (),
        too_coarse: PanelTest | None = None,
    ) -> Panels:
        """Integrate over the whole line, calling `log_f` only within the limits."""
        low, high = self.limits

        def extended(row: Indices, x: Array) -> Array:
            near = np.clip(x, low, high)
            decay = np.where(x < low, self.decay[row, 0], self.decay[row, 1])
            return log_f(row, near) - np.where(x == near, 0, decay * abs(x - near))

        slowest = self.decay.min(0) - [0, max(powers, default=0)]
        below, above = (
            4.0 ** np.arange(np.log(30 / rate) / np.log(4) + 1)
            if rate < 50
            else np.empty(0)
            for rate in slowest
        )
        outer = np.concatenate([low - below, [low, high], high + above])
        edges = np.hstack([np.clip(edges, low, high), np.tile(outer, (len(edges), 1))])
        return integrate(
            extended,
            np.sort(edges),
            limits=self.limits,
            powers=powers,
            too_coarse=too_coarse,
        )

    def error(self, panels: Panels) -> Array:
        """Each row's quadrature error, plus its doubt about the tails."""
        share = panels.masses.sum(1)
        beyond = panels.right <= self.limits[0], panels.left >= self.limits[1]
        mass = np.column_stack([panels.by_row(share * side) for side in beyond])
        return panels.error + (mass * self.doubt / self.decay).sum(1)


def spaced_edges(low: float, high: float, step: float) -> Array:
    """Edges at most `step` apart from low to high, then ever further apart."""
    beyond = step * np.array([1.0, 2.5, 5, 8, 11, 14, 20, 40, 80])
    inner = np.linspace(low, high, int(np.ceil((high - low) / step)) + 1)
    return np.concatenate([low - beyond[::-1], inner, high + beyond])


def gauss_rules(cell: Indices, x: Array, mass: Array, size: int) -> tuple[Array, Array]:
    """For each cell, `size` nodes and weights with the same leading moments."""
    total = np.bincount(cell, mass)
    jacobi = np.zeros((len(total), size + 1, size))
    centre = np.bincount(cell, mass * x) / np.maximum(total, 1e-300)
    x = x - centre[cell]
    # Lanczos's recurrence gives a matrix whose eigenvalues are the nodes.
    current = np.sqrt(mass / np.maximum(total, 1e-300)[cell])
    previous, link = np.zeros(len(x)), np.zeros(len(total))
    spread = np.sqrt(np.bincount(cell, (x * current) ** 2))
    for k in range(size):
        jacobi[:, k, k] = middle = np.bincount(cell, x * current**2)
        following = (x - middle[cell]) * current - link[cell] * previous
        link = np.sqrt(np.bincount(cell, following**2))
        link[link < 1e-6 * spread + 1e-13] = 0  # the cell has no more distinct points
        jacobi[:, k + 1, k] = link
        previous, current = current, following / np.where(link > 0, link, np.inf)[cell]
    nodes, vectors = np.linalg.eigh(jacobi[:, :-1])
    weights = total[:, None] * vectors[:, 0] ** 2
    return (nodes + centre[:, None]).ravel(), weights.ravel()
