"""Read observed categories, or their totals, by name or by number."""

from collections.abc import Mapping
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeslib._inputs import checks
from bayeslib._inputs.checks import Array, Labelled
from bayeslib._inputs.labels import Labels, counts_up, distinct, labels_of, unlabelled
from bayeslib.model import warn


def positions(name: str, labels: object, categories: Labels) -> NDArray[np.intp]:
    """Find each label among the categories. Its position will do for a word."""
    given = np.asarray(labels, object)  # or a list's numbers would become text
    known: dict[object, int] = {label: k for k, label in enumerate(categories)}
    if not any(isinstance(label, Real) for label in categories):
        known |= {k: k for k in range(len(categories))}
    found = np.array([known.get(label, -1) for label in given.flat], np.intp)
    found = found.reshape(given.shape)
    checks.require(name, given, found >= 0, f"the categories are {list(categories)}")
    return found


def tally(
    labels: ArrayLike, counts: Labelled | None, categories: Labels, prior: Array
) -> tuple[Array, Labels]:
    """Count each category. Also return their names, which `counts` may supply."""
    if counts is None:
        return _count(labels, categories), categories
    if np.size(labels):
        raise ValueError("labels came with counts=; pass one or the other.")
    totals = checks.counts("counts", unlabelled(counts))
    given = labels_of(counts)
    if given is None:
        if len(totals) != len(categories):
            raise ValueError(
                f"counts has {len(totals)} entries but there are {len(categories)} "
                "categories; pass one for each."
            )
        return totals, categories
    given = distinct("counts", given)
    if counts_up(categories) and not set(given) <= set(categories):
        return totals, _new_names(given, prior)
    placed = np.zeros(len(categories))  # value_counts leaves out what it never saw
    labelled = np.fromiter(given, object)
    np.add.at(placed, positions("the index of counts", labelled, categories), totals)
    return placed, categories


_NAME_THEM = 'name the categories, as in DirichletCategorical({"red": 1, "blue": 1})'


def _count(labels: ArrayLike, categories: Labels) -> Array:
    size = len(categories)
    if isinstance(labels, Mapping):
        raise ValueError("labels is a dict; totals go in counts=.")
    raw = checks.column("labels", checks.entries("labels", labels))
    if not counts_up(categories):
        found = positions("labels", labels, categories).reshape(-1)
        return np.bincount(found, minlength=size).astype(float)
    rule = f"a label is a whole number from 0 to {size - 1}; totals go in counts="
    try:
        y = checks.vector("labels", raw)
    except ValueError as error:
        raise ValueError(f"{error} To use words, {_NAME_THEM}.") from None
    checks.require("labels", y, np.isin(y, np.arange(size)), rule)
    return np.bincount(y.astype(int), minlength=size).astype(float)


def _new_names(given: Labels, prior: Array) -> Labels:
    """Pair labelled totals by position with categories that have no names yet."""
    numbers = [label for label in given if isinstance(label, Real)]
    if len(given) != len(prior) or not np.all(np.diff(np.array(numbers, float)) > 0):
        raise ValueError(
            f"counts is labelled {list(given)}, but the categories are 0 to "
            f"{len(prior) - 1}; {_NAME_THEM}."
        )
    if numbers:  # in rising order, such as a die's 1 to 6
        warn(
            f"The prior has no names, so {list(given)} become the categories 0 to "
            f"{len(prior) - 1}. To keep those labels, {_NAME_THEM}.",
            UserWarning,
        )
        return tuple(range(len(prior)))
    if np.ptp(prior):
        warn(
            f"The prior has no names, so its pseudo-counts go to {list(given)} in "
            f"that order. To be sure of the order, {_NAME_THEM}.",
            UserWarning,
        )
    return given
