"""Make a distribution honour the labels on the values that it is asked about.

It keeps its class, which is often scipy's, and only its own methods are replaced.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, wraps
from typing import Any, NamedTuple, TypeVar, cast

from bayeslib._inputs import checks
from bayeslib._inputs.design import Columns
from bayeslib._inputs.groups import matching
from bayeslib._inputs.labels import (
    Labels,
    counts_up,
    labels_of,
    order_of,
    rows_of,
    same_rows,
    unlabelled,
)

D = TypeVar("D")
Method = TypeVar("Method", bound=Callable[..., object])

_TAKE_VALUES = "pdf logpdf pmf logpmf cdf logcdf sf logsf ppf isf interval"


class Entries(NamedTuple):
    """What a distribution's entries are, and on which axis of its values they lie."""

    # `Columns`, or a tuple of groups' names, to which values are matched. Or a Series
    # from `rows_of`, whose index they must share, as y must share that of X.
    labels: Any = None
    axis: int = -1

    def read(self, name: str, values: Any) -> object:
        """Put labelled values in the order of the entries, or refuse them."""
        across = self.axis and hasattr(values, "columns")
        given = tuple(values.columns) if across else labels_of(values)
        if given is None:
            return values
        array, known = checks.floats(name, unlabelled(values)), self.labels
        if isinstance(values, Mapping) and self.axis:
            array = array.T  # as for a data frame, each key names a column
        if isinstance(known, Columns):
            order = _order_of_columns(name, given, known)
        elif array.shape == (len(known), 1) != (1, 1):
            raise ValueError(
                f"{name} is a table of one column, so each of its rows would be tried "
                "on every entry. To pair them, pass the column itself."
            )
        elif len(given) != len(known):  # they broadcast, or fail to
            order = None
        elif isinstance(known, tuple):
            order = matching(name, given, known, values)
        else:
            along = dict.fromkeys(given) if across else values
            same_rows({known.name: known, name: along})
            order = None
        return array if order is None else array.take(order, self.axis)

    def call(self, method: Callable[..., object], *args: Any, **named: Any) -> object:
        named = {name: self.read(name, each) for name, each in named.items()}
        return method(*(self.read("values", each) for each in args), **named)


def _order_of_columns(name: str, given: Labels, known: Columns) -> list[int] | None:
    names = tuple(map(str, given))
    if known.size == 1 or (counts_up(given) and set(names) != set(known.labels)):
        return None  # many values of one weight, or an index that only counts
    if len(names) != known.size:  # scipy's Dirichlet would guess which is left out
        return order_of(name, names, known.labels, "names")
    return known.order_in(name, names)


def labelled(distribution: D, labels: object, axis: int = -1) -> D:
    """Give a new distribution's entries these labels, unless they are None."""
    if labels is not None:
        entries = vars(distribution)["_entries"] = Entries(labels, axis)
        for name in _TAKE_VALUES.split():
            if method := getattr(distribution, name, None):
                setattr(
                    distribution, name, wraps(method)(partial(entries.call, method))
                )
    return distribution


def entries_of(parts: Iterable[object]) -> Entries:
    """Those of the first of these distributions that has labels."""
    found = (getattr(part, "_entries", None) for part in parts)
    return next(filter(None, found), Entries())


def by_row(method: Method) -> Method:
    """Have a model's prediction remember the index of the rows that it is for."""

    @wraps(method)
    def predict(self: Any, X_new: object) -> object:
        rows, names = rows_of("X_new", X_new), self.feature_names or ()
        as_long = rows is not None and getattr(X_new, "shape", ()) == (len(names),)
        if as_long and set(map(str, rows)) == set(names):
            rows = None  # X_new is one row, and its index names the columns
        return labelled(method(self, X_new), rows)

    return cast(Method, predict)
