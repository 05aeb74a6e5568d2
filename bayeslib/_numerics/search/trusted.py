"""Find the highest maximum that rounding did not make, and give its status."""

import warnings
from typing import NamedTuple

import numpy as np

from bayeslib._inputs.checks import Array
from bayeslib._numerics.search.coordinates import Axis
from bayeslib._numerics.search.diagnosis import status_of
from bayeslib._numerics.search.maxima import Objective, Search, Trial
from bayeslib.model import AccuracyWarning, PoorApproximation, Status

_TIE = 1e-9  # nats
_ROUGH = 1e-6  # nats of rounding error, beyond which a value is not trusted


class Maximum(NamedTuple):
    """The maxima, best first, and the greatest height, trusted or not."""

    trials: list[Trial]
    highest_seen: float
    status: Status
    message: str


def find_maximum(function: Objective, axes: list[Axis]) -> Maximum | None:
    """Maximise `function`; None if it is -inf wherever it was tried."""

    def rough(at: Array) -> bool:
        return _is_rough(function, at)

    search = Search(function, axes, _TIE)
    search.run(give_up=rough)
    first = search.best
    if first.height == -np.inf:
        return None
    if rough(first.at):  # checking triples the cost, so only a second search does it
        search = Search(
            lambda at: -np.inf if rough(at) else function(at), axes, 10 * _ROUGH
        )
        brink = search.brink(first.at)
        if brink and first.height > brink.height + 1:
            message = (
                "The evidence rises until rounding makes it unreliable; the values "
                "given are the last that could be trusted."
            )
            return Maximum([brink], first.height, "boundary", message)
        search.run()
        if search.best.height == -np.inf:
            message = "Rounding error swamps the evidence."
            return Maximum([first], first.height, "not converged", message)
    others = [trial for trial in search.others if not rough(trial.at)]
    return Maximum([search.best, *others], first.height, *status_of(search))


def _is_rough(function: Objective, at: Array) -> bool:
    """Whether the model warns of rounding, or it shows in a second difference."""
    step = 1e-9 * np.sqrt(np.arange(2, len(at) + 2))
    with warnings.catch_warnings():
        warnings.simplefilter("error", AccuracyWarning)
        warnings.simplefilter("ignore", PoorApproximation)
        try:
            values = np.array([function(at + k * step) for k in (-1, 0, 1)])
        except AccuracyWarning:
            return True
    if not np.isfinite(values).all():
        return False
    return abs(np.diff(values, 2)[0]) > _ROUGH + 1e-11 * abs(values[1])
