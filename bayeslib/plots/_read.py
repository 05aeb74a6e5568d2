"""Check what is to be drawn, and pair it with its labels."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from bayeslib._distributions.labelled import entries_of
from bayeslib._inputs import checks
from bayeslib._inputs.labels import counts_up, labels_of, order_of, same_rows
from bayeslib.model import Distribution, Model, warn

T = TypeVar("T")


def require_distribution(name: str, given: object) -> None:
    """Refuse a model, or anything else that has no interval to draw."""
    if isinstance(given, Model):
        raise ValueError(f"{name} is a model; pass its .parameter or .predictive().")
    if not hasattr(given, "interval"):
        raise ValueError(
            f"{name} is a {type(given).__name__}; pass the distribution of a number, "
            "such as scipy.stats.norm(0, 1) or model.predictive()."
        )


def require_density(distribution: Distribution, *, has_grid: bool) -> None:
    """Refuse all but one continuous distribution."""
    if not (has_grid and hasattr(distribution, "pdf")):  # then a pdf is all we use
        require_distribution("distribution", distribution)
    if not hasattr(distribution, "pdf"):
        raise ValueError(
            "distribution is discrete, so it has no density; draw its masses with "
            'bars(values, {"probability": distribution.pmf(values)}).'
        )
    if hasattr(distribution, "cdf") and np.size(distribution.cdf(0.5)) > 1:
        raise ValueError(
            "distribution has several entries; pass one, or draw them all with "
            "intervals or band."
        )


def summary(
    name: str, distribution: Distribution, level: float, size: int, partner: str
) -> checks.Array:
    """Three rows of `size` entries: the means, and the two ends of the intervals."""
    require_distribution(name, distribution)
    low, high = distribution.interval(checks.probability("level", level))
    if np.shape(low) not in [(), (1,), (size,)]:
        raise ValueError(
            f"{partner} has {size} entries but {name} has shape {np.shape(low)}; "
            "pass one distribution for each, or one for all."
        )
    rows = distribution.mean(), low, high
    return np.array([np.broadcast_to(row, size) for row in rows])


def named_series(series: Mapping[str, T], what: str) -> dict[str, T]:
    """Accept a dict, or a pandas data frame's columns."""
    if getattr(series, "ndim", 2) != 2 or not hasattr(series, "items"):
        raise ValueError(
            f"series is a {type(series).__name__}; give each series a name, as in "
            f'{{"posterior": {what}}}.'
        )
    return dict(series.items())


def colors(given: Sequence[str] | None, series: Mapping[str, object]) -> list[str]:
    """One colour for each series."""
    if given is None or not len(given):
        return [f"C{i}" for i in range(len(series))]
    if isinstance(given, Mapping) or len(given) < len(series):
        raise ValueError(f"colors must be a list of {len(series)}, one per series.")
    return list(given)


def entries(name: str, distribution: object, beside: object) -> dict[str, object]:
    """Whatever labels a distribution's entries, to be paired with those `beside`."""
    known, theirs = entries_of([distribution]).labels, labels_of(beside) or ()
    if hasattr(known, "iloc"):
        return {known.name: known}
    if known and len(set(known)) == len(known):
        # Groups that only count 0, 1, 2, ... may never have had labels.
        named = not counts_up(known) or set(known) == set(theirs)
        return {name: dict.fromkeys(known)} if named else {}
    given = dict(enumerate(getattr(distribution, "args", ())))
    given |= getattr(distribution, "kwds", {})
    return {f"{name}'s argument {k}": v for k, v in given.items() if labels_of(v)}


def groups(name: str, distribution: object, labels: Sequence[object]) -> object:
    """Something labelled as the distribution's entries are, or None."""
    found = entries(name, distribution, labels)
    same_rows(found)
    rows = labels_of(found.get("X_new"))  # plain labels may give these other names
    if rows and labels_of(labels) is None and set(rows) != set(labels):
        return None
    return next(iter(found.values()), None)


def label_order(
    name: str, values: object, labels: Sequence[object], *, exact: bool = False
) -> list[int]:
    """Find the entry of `values` that belongs to each label.

    Unless `exact`, the labels may also rename the entries, in their order.
    """
    given, wanted = labels_of(values), tuple(labels)
    in_order = list(range(len(wanted)))
    if given in (None, wanted, labels_of(labels)):  # the last: columns of one table
        return in_order
    assert given is not None
    same_names = set(given) == set(wanted)
    if exact or (same_names and not counts_up(given)):
        return order_of(name, given, wanted, "labels")
    if labels_of(labels) is not None:
        same_rows({name: values, "labels": labels})
    elif same_names or not counts_up(given):
        warn(
            f"{name} has labels of its own that differ from labels, and is drawn by "
            "position. Give both the same labels, or pass data without any.",
            UserWarning,
        )
    return in_order
