"""Whether models can be compared and mixed, and which datum rules them all out.

A model may say the following about itself. Each is optional.

``_scores``
    What its evidence measures, such as "probabilities" or "densities". Only like
    compares with like. A `Regression` gives "densities of y given x" by default.
``improper``
    True while a flat prior leaves its evidence without a scale.
``_parameter_is``
    Words that it shares with other classes whose parameter is the same thing.
``_parameter_names``
    A name for each entry of its parameter. A `Regression`'s are its ``feature_names``.
``_parameter_at``
    The inputs at which its parameter is a curve's heights. These must be the same.
``basis``
    What its weights multiply. Models with different bases share no parameter.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayeslib._inputs import flips as _flips
from bayeslib._inputs.labels import Labels, labels_of
from bayeslib.model import Model, Regression, warn

Data = tuple[object, ...]
Named = Mapping[str, object]


def is_regression(model: Model) -> bool:
    """Whether the model's class follows the `Regression` protocol."""
    return issubclass(type(model), Regression)


def scores(model: Model) -> str | None:
    """What a model's evidence measures, or None for a model that does not say."""
    default = "densities of y given x" if is_regression(model) else None
    return getattr(model, "_scores", default)


def _names(model: Model) -> Labels | None:
    """The names of the parameter's entries, unless they only count x0, x1, ..."""
    if not is_regression(model):
        return getattr(model, "_parameter_names", None)
    names = getattr(model, "feature_names", None)
    if names is None or all(name == f"x{j}" for j, name in enumerate(names)):
        return None
    return tuple(names)


def require_one_order(models: Sequence[Model], data: Data, named: Named) -> None:
    """Refuse input whose entries each model would read in an order of its own."""
    first: dict[frozenset[object], Labels] = {}
    for model in models:
        if not (names := _names(model)):
            continue
        # Regressions may use different features, but other models may not differ.
        group = frozenset(names if is_regression(model) else ())
        if (other := first.setdefault(group, names)) == names:
            continue
        if not is_regression(model):
            remedy = "build them with the same names in the same order"
        elif not any(_has_columns(X, names) for X in [*data[:1], *named.values()]):
            remedy = "pass X as a data frame or a dict of columns"
        else:
            continue
        raise ValueError(
            f"One model has the order {list(other)} and another {list(names)}, so a "
            f"position means different things to them; {remedy}."
        )


def _has_columns(X: object, names: Labels) -> bool:
    fields = getattr(getattr(X, "dtype", None), "names", None)
    one_row = set(map(str, labels_of(X) or ())) == set(names)
    return isinstance(X, Mapping) or hasattr(X, "columns") or bool(fields) or one_row


def shared_parameter(models: Sequence[Model]) -> list[list[int]]:
    """Raise unless the models' parameters are one thing, and line their entries up.

    The result says where each model keeps each of the first one's entries. It is
    empty if they agree already.
    """
    kinds = {getattr(each, "_parameter_is", type(each).__name__) for each in models}
    bases = [getattr(model, "basis", None) for model in models]
    places = [getattr(model, "_parameter_at", None) for model in models]
    names = [_names(model) or () for model in models]
    orders = {each for each in names if each}
    if len(kinds) > 1:
        classes = sorted({type(model).__name__ for model in models})
        differ = f"are of different types ({', '.join(classes)})"
    elif any(basis != bases[0] for basis in bases):
        differ = "have different bases"
    elif any(place != places[0] for place in places):
        differ = "have seen different inputs"
    elif len(orders) < 2:
        return []
    elif all(set(each) == set(names[0]) for each in names):
        return [[each.index(name) for name in names[0]] for each in names]
    else:
        one, other, *_ = sorted(map(list, orders), key=str)
        differ = f"name different things ({one} and {other})"
    raise ValueError(
        f"The models {differ}, so they share no parameter; use best.parameter, or "
        "average their predictions with predictive."
    )


def require_comparable(models: Mapping[str, Model]) -> None:
    """Raise unless these named models' evidences are on one scale."""
    seen: dict[str, tuple[str, object]] = {}
    for name, model in models.items():
        if isinstance(model, type) or not hasattr(model, "log_evidence"):
            raise ValueError(
                f"{name} is {model!r}, but it must be a model, such as KnownCoin(0.5)."
            )
        if kind := scores(model):
            other, its_kind = seen.setdefault("kind", (name, kind))
            if kind != its_kind:
                raise ValueError(
                    f"{name} gives {kind} but {other} gives {its_kind}, so their "
                    "evidences do not compare; use models of the same kind of data."
                )
        improper = bool(getattr(model, "improper", False))
        other, its_improper = seen.setdefault("improper", (name, improper))
        if improper != its_improper:
            flat, proper = (name, other) if improper else (other, name)
            raise ValueError(
                f"{flat} has a flat intercept and {proper} has none, so their "
                "evidences differ by an arbitrary constant; give all the models "
                "intercept=True, or none."
            )


def check_subtractable(log_evidences: ArrayLike) -> None:
    """Warn if the two best log evidences are close, but too large to subtract."""
    second, best = np.sort(np.append(log_evidences, -np.inf))[-2:]
    rounding = np.finfo(float).eps * abs(best)
    if second > -np.inf and rounding > 1e-4 and best - second < 40 + 10 * rounding:
        warn(
            f"The log evidences are near {best:.1e}, so rounding moves their "
            f"differences by about {rounding:.0e} nats. Compare the models on fewer "
            "data, or include one that fits the data better."
        )


def impossible(models: Sequence[Model], data: Data, named: Named) -> ValueError:
    """Describe data that every model rules out, with where that first happens."""
    culprit = ", ".join(f"{key}={value}" for key, value in named.items()) or "the input"
    flips = named.get("flips", data[0] if len(data) == 1 else None)
    try:
        values = _flips.read(flips)
    except ValueError:  # only coins rule data out, but a caller's own model might
        values = np.empty(0)
    # Ever longer prefixes change a coin's verdict only where a new side appears.
    for position in sorted(np.unique(values, return_index=True)[1]):
        if all(m.log_evidence(values[: position + 1]) == -np.inf for m in models):
            culprit = f"flips[{position}] ({'heads' if values[position] else 'tails'})"
            break
    return ValueError(
        f"{culprit} has probability 0 here, so the data are impossible under every "
        "model; check them, or give some weight to a model that allows them."
    )
