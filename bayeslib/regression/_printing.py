"""Print a regression as its settings, and a table of its weights."""

from collections.abc import Callable

import numpy as np

from bayeslib._inputs.checks import Array
from bayeslib._inputs.design import Basis
from bayeslib._inputs.weight_prior import WeightPrior
from bayeslib._numerics.linear.summary import Summary
from bayeslib._numerics.linear.svd import column_norms

MOST_ROWS = 20


def prior_as_call(
    model: object,
    prior: WeightPrior,
    basis: Basis | None,
    intercept: bool,
    **noise: float,
) -> str:
    """Write a regression's settings as the call that makes its prior."""
    numbers: dict[str, float | Array] = {prior.width.name: prior.width.values, **noise}
    if prior.mean.values.any():
        numbers["prior_mean"] = prior.mean.values
    if "prior_cov" in numbers:  # the longest goes last
        numbers["prior_cov"] = numbers.pop("prior_cov")
    settings = [f"{name}={_short(value)}" for name, value in numbers.items()]
    if basis is not None:
        settings.append(f"basis={getattr(basis, '__name__', basis)}")
    if intercept:
        settings.append("intercept=True")
    return f"{type(model).__name__}({', '.join(settings)})"


def weight_table(
    marginals: Callable[[int], list[tuple[str, float, float]]],
    data: Summary,
    exact: bool,
) -> str:
    """Tabulate the name, mean and sd that `marginals` gives for the first weights."""
    # Means that are mere rounding print as 0, or they would differ between machines.
    # An `exact` fit has no sd to judge by, so take the weight that alone explains y.
    sizes = column_norms(data.rows)
    scales = exact * sizes[-1] / np.where(sizes[:-1] > 0, sizes[:-1], np.inf)
    if data.intercept:
        scales = np.append(abs(data.rows[:, -1]).max(initial=0), scales)
    table = [("weight", "mean", "sd")]
    for (name, mean, sd), scale in zip(marginals(MOST_ROWS), scales, strict=False):
        shown = mean if abs(mean) > 1e-12 * max(sd, scale) else 0
        table.append((name, _short(shown), _short(sd)))
    a, b, c = (max(map(len, column)) for column in zip(*table, strict=True))
    lines = [f"  after {data.count} observation{'s' * (data.count != 1)}"]
    lines += [f"  {name:<{a}}  {mean:>{b}}  {sd:>{c}}" for name, mean, sd in table]
    if len(sizes) - 1 > MOST_ROWS:
        lines.append(f"  ... and {len(sizes) - 1 - MOST_ROWS} more")
    return "\n".join(lines)


def _short(value: float | Array) -> str:
    array = np.asarray(value)
    if array.ndim == 0:
        return f"{array + 0.0:.4g}"
    shown = [_short(entry) for entry in array[:6]] + ["..."] * (len(array) > 6)
    return f"[{', '.join(shown)}]"
