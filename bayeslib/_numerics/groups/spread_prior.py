"""Read a hyper-prior on the spread τ, and integrate it against a likelihood."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bayeslib._inputs.checks import Array
from bayeslib._numerics.groups import hyper_posterior
from bayeslib._numerics.groups.hyper_posterior import Improper, LogAxis
from bayeslib._numerics.groups.quadrature import Indices, Tails, spaced_edges

_FAR_SPREAD = 230.0  # τ is followed for 100 powers of ten on each side of the data
_QUANTILES = np.array([1e-12, 1e-4, 0.1, 0.5, 0.9, 1 - 1e-4, 1 - 1e-12])


class SpreadPrior:
    """A prior on τ, as a density in u = log(τ / unit)."""

    def __init__(self, prior: Any, unit: float, scales: Array) -> None:
        # `prior` is None, a function, or a scipy distribution of either interface.
        self.unit, self.function, self.scales = unit, prior, np.log(scales[scales > 0])
        self.ends, self.edges = np.array([0.0, np.inf]), np.empty(0)
        self.support = (0.0, np.inf)
        self.log_mass: float | None = None
        if hasattr(prior, "logpdf") and hasattr(prior, "support"):
            self._read_distribution(prior)
        elif getattr(prior, "__name__", None) == "pdf":
            raise ValueError(
                "spread_prior is a pdf, but a function must give log p(τ); pass the "
                "distribution itself, or its logpdf."
            )
        elif prior is not None and not callable(prior):
            raise ValueError(
                f"spread_prior is {prior!r}; pass a continuous distribution such as "
                "scipy.stats.halfcauchy(scale=5), or a function giving log p(τ)."
            )
        with np.errstate(divide="ignore"):
            limits = np.log(self.ends / unit)
        low, high = np.clip(limits, -_FAR_SPREAD, _FAR_SPREAD)
        tails = Tails.measure(self, (low, high))
        self.tails = replace(
            tails, decay=np.where(np.isinf(limits), tails.decay, np.inf)
        )

    def _read_distribution(self, prior: Any) -> None:
        low, high = prior.support()
        if np.ndim(low) or not high > 0:
            raise ValueError(
                f"spread_prior has support ({low}, {high}); pass one distribution, "
                "with valid parameters, that allows values above 0."
            )
        self.support = (max(float(low), 0.0), float(high))
        # Stop just short of the ends, where the density may be infinite.
        self.ends = np.array([max(low, 0) * (1 + 1e-15), high * (1 - 1e-15)])
        new_style = hasattr(prior, "icdf")
        with np.errstate(all="ignore"):
            marks = (prior.icdf if new_style else prior.ppf)(_QUANTILES)
        self.edges = np.log(marks[(marks > 0) & (marks < np.inf)] / self.unit)
        log_sf = prior.logccdf if new_style else prior.logsf
        self.function = prior.logpdf
        self.log_mass = float(log_sf(0)) if low < 0 else 0.0

    def __call__(self, row: Indices, u: Array) -> Array:
        jacobian = u + np.log(self.unit)
        if self.function is None:
            return jacobian
        spread = np.clip(self.unit * np.exp(u), *self.ends)
        logs = hyper_posterior.call_prior("spread_prior", self.function, spread)
        if self.log_mass is not None:  # some of scipy's far tails are 0 × ∞
            logs = np.where(np.isnan(logs), -np.inf, logs)
        return (
            hyper_posterior.require_log_density("spread_prior", logs, spread) + jacobian
        )

    def posterior(
        self, log_likelihood: Callable[[Array], Array], decay: int
    ) -> LogAxis:
        """Multiply by a likelihood that is level below the scales, and τ^-decay above.

        It is given values of τ as a column.
        """
        low, high = self.scales.min(initial=0), self.scales.max(initial=0)
        edges = spaced_edges(low - 2, high + 2, 1.0)
        return LogAxis(
            lambda row, u: self(row, u) + log_likelihood(np.exp(u)[..., None]),
            np.concatenate([edges, self.edges]),
            replace(self.tails, decay=self.tails.decay + [0, decay]),
            "τ",
            "spread_prior",
        )

    def normaliser(self) -> tuple[float, float] | None:
        """The log of the prior's integral over τ > 0 and its error, if it is finite."""
        if self.log_mass is not None:
            return self.log_mass, 0.0
        try:
            prior = self.posterior(lambda tau: np.zeros(tau.shape[:-1]), 0)
        except Improper:
            return None
        return prior.log_total, prior.error
