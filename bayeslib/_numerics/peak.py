"""Climb a log density by Newton's method, knowing only its values.

Differences are taken along the axes of the last Gaussian fitted, a hundredth of an
sd apart, so that the parameters' units and correlations do not matter.
"""

from collections.abc import Callable

import numpy as np

from bayeslib._inputs.checks import Array

Heights = Callable[[Array], Array]  # the log density at each row


@np.errstate(all="ignore")  # a trial step may go far out
def find_peak(f: Heights, x: Array) -> tuple[Array, float, Array]:
    """The mode, the height there, and a square root B of the covariance B Bᵀ."""
    height, axes = float(f(x[None])[0]), np.diag(np.where(x, x, 1) / 1000)
    if height == -np.inf:
        raise ValueError("log_density is -inf at start; start where it is finite.")
    close = False
    for _ in range(200):
        bend = max(1e-4, 1e-11 * abs(height))  # well above the height's rounding
        axes = _resized(f, x, height, axes, bend)
        if height > 1e12 or not abs(axes).max() < 1e100:
            break
        fine, coarse = _differences(f, x, axes), _differences(f, x, 2 * axes)
        # Richardson's extrapolation cancels the leading error.
        slope, A = (8 * fine[0] - coarse[0]) / 6, (16 * fine[1] - coarse[1]) / 12
        if not np.isfinite(A).all():
            break
        curvature, turn = np.linalg.eigh(A)
        size = np.maximum(abs(curvature), 1e-6 * bend)  # so that the step goes uphill
        spread, slope = turn.T @ axes / np.sqrt(size)[:, None], slope @ turn
        sds = slope / np.sqrt(size)  # Newton's step, in sds along each axis
        # Wait for two short steps, so that A is measured at the mode itself.
        was_close, close = close, abs(sds).max() < bend < 1
        if was_close and close and size.min() > bend / 100:
            if abs(coarse[1] / 4 - fine[1]).max() > size.min() / 10:
                break  # no parabola fits
            if curvature.min() < 0:
                raise ValueError(
                    f"log_density has a saddle point or a trough at {x}, not a peak; "
                    "try another start. The density may have several peaks, or none."
                )
            mode = x + sds @ spread
            around = f(mode + np.vstack([0 * x, spread, -spread]) / 10)
            if around[1:].max() >= around[0]:
                break  # an inflection, which even differences cannot see
            return mode, float(around[0]), spread.T
        for step in 0.5 ** np.arange(60)[:, None] * (sds @ spread):
            if (higher := float(f((x + step)[None])[0])) >= height - 1e-4 * bend:
                x, height = x + step, higher
                break
        axes = spread * np.sqrt(bend)
    raise ValueError(
        f"Found no rounded peak of log_density, which is {height:.4g} at {x}. It may "
        "rise for ever or be flat in some direction (use a proper prior), peak at an "
        "edge (use the log or log odds of a bounded parameter), or have a kink (use "
        "metropolis). Otherwise, start nearer to the peak."
    )


def _resized(f: Heights, x: Array, height: float, axes: Array, bend: float) -> Array:
    """Stretch each row of `axes` until its second difference is about `bend`."""
    for _ in range(40):
        found = abs(f(x + axes) + f(x - axes) - 2 * height) / bend
        factor = np.select([found > 4, found < 1 / 4], [0.4, 2], 1)
        if (factor == 1).all():
            break
        axes = axes * factor[:, None]
    return axes


def _differences(f: Heights, x: Array, axes: Array) -> tuple[Array, Array]:
    """The gradient and minus the Hessian, with the rows of `axes` as unit steps."""
    half = axes / 2
    A = np.zeros(axes.shape)
    for j, step in enumerate(half):
        up, down, others = x + step, x - step, half[: j + 1]
        across = f(up - others) + f(down + others)
        A[j, : j + 1] = A[: j + 1, j] = across - f(up + others) - f(down - others)
    return (f(x + axes) - f(x - axes)) / 2, A
