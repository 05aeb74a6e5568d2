"""Read a mixture's models and weights, either of which may have names."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from bayeslib._distributions.mixture import normalise
from bayeslib._inputs.checks import Array
from bayeslib._inputs.labels import Labels, aligned, labels_of, unlabelled

T = TypeVar("T")
ModelWeights = ArrayLike | Mapping[Any, float] | None


def read_weighted(
    models: Mapping[Any, T] | Iterable[T],
    weights: ModelWeights,
    log_weights: ModelWeights,
) -> tuple[tuple[T, ...], Array, Labels | None]:
    """Return the models, their normalised log weights, and their names if any."""
    listed = tuple(unlabelled(models)) if isinstance(models, Iterable) else ()
    if not listed:
        raise ValueError("models must be a list of at least one model.")
    names, positions = labels_of(models), tuple(range(len(listed)))
    paired = []
    for argument, given in ("weights", weights), ("log_weights", log_weights):
        labels = labels_of(given)
        if names is not None and labels != names:
            given = aligned(argument, given, names, "models")
        elif names is None and labels not in (None, positions):
            # A Series goes by position and lends its names, unless they are positions.
            if isinstance(given, Mapping) or set(labels or ()) == set(positions):
                raise ValueError(
                    f"{argument} has labels but the models have none; pass models as "
                    f"a dict with the same keys, or {argument} as a plain list."
                )
            names = labels
        paired.append(unlabelled(given))
    logs = normalise(len(listed), *paired)
    return listed, logs, None if names == positions else names
