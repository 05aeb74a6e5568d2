"""Where `fit_gp` searches: a kernel's settings, in units that the inputs supply."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayeslib._inputs.checks import Array
from bayeslib._numerics.search.climbs import ClimbAxis
from bayeslib.regression.gaussian_process import GaussianProcess
from bayeslib.regression.kernels import Kernel, Pair, Periodic, Sum

_SUBSET = 140
_NO_SIGNAL = "the kernel's variance goes to 0: noise alone explains y best"
_NO_NOISE = "noise_var goes to 0. Pass noise_var= if the noise is known"
_TOO_EXACT = "the kernel's variance grows, as far as rounding allows. Raise noise_var"


def representative_rows(X: Array, y: Array) -> NDArray[np.intp]:
    """Rows for a first look: a scatter for long lengths, and a cluster for short."""
    order = np.lexsort([y, *X.T])  # so that the order of the rows does not matter
    if len(X) <= _SUBSET:
        return order
    order = np.random.default_rng(0).permutation(order)
    offsets = (X[order] - X[order[0]]) / _spans(X)
    near = order[np.argsort((offsets**2).sum(axis=1).round(12), kind="stable")]
    # With the extremes of y, it has something to explain whenever y does.
    extremes = order[[y[order].argmin(), y[order].argmax()]]
    return np.unique([*order[: 2 * _SUBSET // 3], *near[: _SUBSET // 3], *extremes])


def _spans(X: Array) -> Array:
    return np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)


def _gap(X: Array) -> float:
    """The median distance from a distinct row to its nearest neighbour."""
    from scipy.spatial import KDTree

    rows = np.unique(X, axis=0)
    return np.median(KDTree(rows).query(rows, 2)[0][:, 1]) if len(rows) > 1 else 1.0


def _parts(kernel: Kernel, added: bool = False) -> Iterator[tuple[Any, bool]]:
    """Each simple kernel, and whether its variance weighs one term of a sum."""
    if isinstance(kernel, Pair):
        yield from _parts(kernel.left, added)
        yield from _parts(kernel.right, isinstance(kernel, Sum))
    else:
        yield kernel, added


def _rebuilt(form: Any, values: Iterator[float], scale: float) -> Kernel:
    """`scale` times the kernel of this form, with its settings taken from `values`."""
    if isinstance(form, Pair):
        left = _rebuilt(form.left, values, scale)
        right = _rebuilt(form.right, values, scale if isinstance(form, Sum) else 1)
        return replace(form, left=left, right=right)
    new: dict[str, Any] = {
        name: [next(values) for _ in old] if isinstance(old, tuple) else next(values)
        for name, old in _settings(form).items()
    }
    return replace(form, **new | {"variance": scale * new["variance"]})


def _settings(part: Any) -> dict[str, Any]:
    names = "variance", "length", "period"
    return {name: getattr(part, name) for name in names if hasattr(part, name)}


def _axis(name: str, low: float, high: float, beyond: float) -> ClimbAxis:
    """The log of a setting that is likely between `low` and `high`."""
    likely = np.log([low, high])
    ends = f"{name} goes to 0", f"{name} goes to infinity"
    return ClimbAxis(name, likely, likely + np.log([1 / beyond, beyond]), ends)


def _entries(
    part: Any, X: Array, added: bool, suffix: str
) -> Iterator[tuple[float, float, ClimbAxis | None]]:
    """Each number of a simple kernel: its value, its unit and any axis."""
    name = f"length{suffix}"
    unit = part.variance / (part._diagonal(X).mean() or part.variance)
    axis = _axis(f"variance{suffix}", 0.01, 100, 1e8)
    yield part.variance, unit, axis if added else None
    span = float(np.linalg.norm(np.ptp(X, axis=0))) or 1.0
    if isinstance(part, Periodic):
        yield part.length, 1, _axis(name, 0.4, 4, 100)
        most = max(span / _gap(X) / 2, 1)  # faster cycles would pass for slower
        name, cycles = f"period{suffix}", np.array([[0.5, most], [0.01, most]])
        ends = f"{name} grows", f"{name} falls to twice the gap between inputs"
        yield part.period, span, ClimbAxis(name, cycles[0], cycles[1], ends, True)
    elif part._columns:
        gap, labels = _gap(X / _spans(X)), part._columns.labels
        for label, length, span in zip(labels, part.length, _spans(X), strict=True):
            yield length, span, _axis(f"{name}[{label!r}]", gap / 2, 2, 1e3)
    elif hasattr(part, "length"):
        yield part.length, span, _axis(name, _gap(X / span) / 2, 2, 1e3)


class Space:
    """Coordinates for a kernel: log t first, then each setting that shapes it.

    A setting is its unit times exp(coordinate), except that a period's coordinate is
    the number of cycles across the inputs, in which all its peaks are equally wide.
    `signal` is the mean square of y over the noise variance, if that is known.
    """

    def __init__(self, form: Kernel, X: Array, signal: float | None) -> None:
        self._form, parts = form, list(_parts(form))
        self._suffixes = [f"_{i + 1}" * (len(parts) > 1) for i in range(len(parts))]
        # Beyond this t, rounding would swamp the noise.
        limits = np.log([1e-10, (1e12 if signal is None else 1e14) / len(X)])
        likely = [0.03, 1e4] if signal is None else np.array([0.03, 30]) * (signal + 1)
        ends = _NO_SIGNAL, _NO_NOISE if signal is None else _TOO_EXACT
        name = "the ratio of signal to noise"
        self.axes = [ClimbAxis(name, np.log(likely).clip(*limits), limits, ends)]
        entries = [
            entry
            for (part, added), suffix in zip(parts, self._suffixes, strict=True)
            for entry in _entries(part, X, added, suffix)
        ]
        given, self._units = np.array([entry[:2] for entry in entries]).T
        self._free = np.array([axis is not None for *_, axis in entries])
        self.axes += [axis for *_, axis in entries if axis]
        self._cycles = np.array([axis.rugged for axis in self.axes[1:]], bool)
        ratios = (given / self._units)[self._free]
        shape = np.where(self._cycles, 1 / ratios, np.log(ratios))
        self.guess = np.append(self.axes[0].likely.mean(), shape)

    def kernel(self, at: Array, X: Array, noise_var: float = 1.0) -> Kernel:
        """The kernel at these coordinates, whose average variance on X is t σ²."""
        values, shape = self._units.copy(), at[1:].copy()
        shape[self._cycles] = -np.log(shape[self._cycles])
        values[self._free] *= np.exp(shape)
        size = _rebuilt(self._form, iter(values), 1)._diagonal(X).mean() or 1
        return _rebuilt(self._form, iter(values), noise_var * np.exp(at[0]) / size)

    def slopes(self, at: Array, X: Array, K: Array, W: Array) -> Array:
        """Σ W ∘ ∂K along each axis. W is overwritten."""
        along_t = np.vdot(W, K)
        # A setting that raises the average variance has that rise scaled away again.
        W[np.diag_indices(len(W))] -= along_t / K.trace() if along_t else 0
        shape = np.array(self.kernel(at, X)._slopes(X, K, W))[self._free]
        shape[self._cycles] /= -at[1:][self._cycles]
        return np.append(along_t, shape)

    def settings(self, model: GaussianProcess) -> dict[str, Any]:
        """A model's hyperparameters, by name."""
        return {
            name + suffix: np.array(value) if isinstance(value, tuple) else value
            for (part, _), suffix in zip(
                _parts(model.kernel), self._suffixes, strict=True
            )
            for name, value in _settings(part).items()
        } | {"noise_var": model.noise_var}
