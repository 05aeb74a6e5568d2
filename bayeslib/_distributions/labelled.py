"""Make a distribution honour the labels on the values that it is asked about.

It keeps its class, which is often scipy's, and only its own methods are replaced.
"""

from collections.abc import Callable, Iterable
from functools import partial, wraps
from typing import Any, NamedTuple, TypeVar, cast

from bayeslib._inputs import checks
from bayeslib._inputs.groups import matching
from bayeslib._inputs.labels import labels_of, rows_of, same_rows

D = TypeVar("D")
Method = TypeVar("Method", bound=Callable[..., object])

_TAKE_VALUES = "pdf logpdf pmf logpmf cdf logcdf sf logsf ppf isf interval"


class Entries(NamedTuple):
    """What a distribution's entries are, and on which axis of its values they lie."""

    # A tuple of names, to which values are matched. Or a Series from `rows_of`, whose
    # index they must share, as y must share that of X.
    labels: Any = None
    axis: int = -1

    def read(self, name: str, values: Any) -> object:
        """Put a pandas object in the order of the entries, or refuse it."""
        if not hasattr(values, "iloc"):
            return values
        array, known = checks.floats(name, values), self.labels
        if not array.shape[self.axis] == len(known) > 1:  # it broadcasts, or fails
            return array
        along = values.axes[self.axis].to_series()
        if not isinstance(known, tuple):
            same_rows({known.name: known, name: along})
            return array
        given = labels_of(along) or ()
        if set(map(str, given)) == set(known):  # a regression's names are text
            given = tuple(map(str, given))
        return array.take(matching(name, given, known, values), self.axis)

    def call(self, method: Callable[..., object], *args: Any, **named: Any) -> object:
        named = {name: self.read(name, each) for name, each in named.items()}
        return method(*(self.read("values", each) for each in args), **named)


def labelled(distribution: D, labels: object, axis: int = -1) -> D:
    """Give a new distribution's entries these labels, unless they are None."""
    if labels is not None:
        entries = vars(distribution)["_entries"] = Entries(labels, axis)
        for name in _TAKE_VALUES.split():
            if method := getattr(distribution, name, None):
                setattr(distribution, name, partial(entries.call, method))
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
