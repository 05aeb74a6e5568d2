"""The posterior of the (a, b) that some groups' rates share, by quadrature."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import expit

from bayeslib._inputs.checks import Array
from bayeslib._numerics.groups import hyper_posterior, quadrature
from bayeslib._numerics.groups.evidence import GroupEvidence
from bayeslib._numerics.groups.hyper_posterior import Improper, LogAxis
from bayeslib._numerics.groups.quadrature import Indices, Mask, Panels, Tails
from bayeslib.model import Values

HyperPrior = Callable[[Array, Array], Values]

_FAR_CONCENTRATION = 70.0  # how far log(a + b) is followed
_FAR_ODDS = 150.0  # and log(a / b)
# The first panels' edges, in widths of the likelihood's peak.
_WIDTHS = np.array([-1e9, -60, -25, -13, -7.3, -3.1, 0, 3.1, 7.3, 13, 25, 60, 1e9])


@dataclass(frozen=True, eq=False)
class Slices:
    """The hyper-posterior, cut at some values of the concentration a + b.

    Row i of `panels` is the density of x = log(a / b) at `concentration[i]`, whose
    probability is `weights[i]`.
    """

    concentration: Array
    weights: Array
    panels: Panels

    @cached_property
    def rate_moments(self) -> tuple[Array, Array]:
        """The mean and variance of a / (a + b) in each slice."""
        return self.panels.moments(expit(self.panels.nodes))


class RatePosterior:
    """The posterior of x = log(a / b) and log(a + b): one integral inside another.

    The default hyper-prior is known to be smooth, and its tails need no measuring.
    """

    def __init__(
        self, evidence: GroupEvidence, hyper_prior: HyperPrior, is_default: bool
    ) -> None:
        if is_default and not evidence.mixed:
            raise ValueError(
                "The posterior is improper: no group has both a success and a failure, "
                "so nothing offsets the default hyper-prior's infinite weight as "
                "a + b → 0. Pass a proper hyper_prior_ab, such as "
                "lambda a, b: -(a + b) / 10."
            )
        if not callable(hyper_prior) or hasattr(hyper_prior, "rvs"):
            raise ValueError(
                f"hyper_prior_ab is {hyper_prior!r}; pass a function of a and b that "
                "returns log p(a, b)."
            )
        found = _Rows(evidence, hyper_prior, is_default)
        # A user's function may not pickle, so it is not kept.
        self._rows = found if is_default else None
        top = np.log(evidence.total + 1)
        if is_default:
            # Towards 0, each group with both outcomes brings a factor of a + b; far
            # above the total count, the likelihood is level.
            bottom = np.log(
                evidence.mixed / (evidence.copies @ (1 + np.log(evidence.n)))
            )
            limits = (bottom - 2 - 18 / (evidence.mixed + 0.5), top + 11)
            tails = Tails(limits, np.array([[evidence.mixed - 0.5, 0.5]]))
            edges = np.r_[-2, 1, np.arange(2.5, top, 1.5), top + 1, top + 3.5, top + 7]
        else:
            tails = Tails.measure(found, (-_FAR_CONCENTRATION, _FAR_CONCENTRATION))
            edges = quadrature.spaced_edges(-2, max(top, 6), 2.0)
        gaps = None if is_default else partial(found.gaps, tails.limits)
        self.axis = LogAxis(found, edges, tails, "(a + b)", "hyper_prior_ab", gaps)
        kept = self.axis.weights > 1e-14
        s, weights = self.axis.values[kept], self.axis.weights[kept]
        panels, errors = found.gather(self.axis.nodes[kept])
        self.slices = Slices(s, weights, panels)
        self.error = self.axis.error + float(weights @ errors)

    def log_evidence(
        self, evidence: GroupEvidence, hyper_prior: HyperPrior | None
    ) -> tuple[float | None, float]:
        """log p(D), if the hyper-prior is proper, and the error of all integrals."""
        if hyper_prior is None:
            return None, self.error
        no_data = GroupEvidence(np.empty(0), np.empty(0))
        try:
            prior = RatePosterior(no_data, hyper_prior, is_default=False)
        except Improper:
            return None, self.error
        log_mass = self.axis.log_total - prior.axis.log_total
        return evidence.saturated + log_mass, self.error + prior.error

    def few_slices(self) -> Slices:
        """Fewer slices that give the same distribution of any group's rate.

        Under the default hyper-prior, that distribution changes slowly with the log
        of a new rate's variance, so a few Gauss rules on that scale are enough.
        """
        if self._rows is None:
            return self.slices
        s, (rate, rate_var) = self.slices.concentration, self.slices.rate_moments
        floor = max(rate_var[-1] / max(rate[-1] * (1 - rate[-1]), 1e-300), 1 / s[-1])
        log_var = np.log1p(1 / (floor * s))
        cell = np.unique(log_var // 1.5, return_inverse=True)[1]
        nodes, weights = quadrature.gauss_rules(cell, log_var, self.slices.weights, 5)
        kept = weights > 1e-14
        s = 1 / (floor * np.expm1(np.maximum(nodes[kept], log_var[-1])))
        return Slices(s, weights[kept], self._rows.integrate(s)[0])


class _Rows:
    """The integral over x at each log(a + b), remembered for later averages."""

    def __init__(
        self, evidence: GroupEvidence, hyper_prior: HyperPrior, is_default: bool
    ) -> None:
        self.evidence, self.hyper_prior = evidence, hyper_prior
        self.is_default = is_default
        self.parts: list[Panels] = []
        self.log_s = self.log_totals = self.errors = np.empty(0)

    def __call__(self, _: Indices, log_s: Array) -> Array:
        new = np.setdiff1d(log_s, self.log_s)
        if len(new):
            panels, errors = self.integrate(np.exp(new))
            self.parts.append(replace(panels, row=panels.row + len(self.log_s)))
            self.log_s = np.concatenate([self.log_s, new])
            self.log_totals = np.concatenate([self.log_totals, panels.log_total])
            self.errors = np.concatenate([self.errors, errors])
        return self.log_totals[self._find(log_s)]

    def _find(self, log_s: Array) -> Indices:
        order = np.argsort(self.log_s)
        return order[np.searchsorted(self.log_s[order], log_s)]

    def gather(self, log_s: Array) -> tuple[Panels, Array]:
        """The panels and errors of these rows alone, numbered in this order."""
        rows = self._find(log_s)
        number = np.full(len(self.log_s), -1)
        number[rows] = np.arange(len(rows))
        panels = quadrature.join(self.parts, len(rows))
        panels = replace(panels, row=number[panels.row])
        return panels[panels.row >= 0], self.errors[rows]

    def gaps(self, limits: tuple[float, float], outer: Panels) -> Mask:
        """Which outer panels have neighbouring rows that barely overlap.

        Along a thin ridge, such rows would add up to a comb for the density of x.
        """
        log_s, row = np.unique(np.clip(outer.nodes, *limits), return_inverse=True)
        rows, _ = self.gather(log_s)
        mean, var = rows.moments(rows.nodes)
        row = row.reshape(outer.nodes.shape)
        apart = np.diff(mean[row]) ** 2 > np.maximum(var[row[:, 1:]], var[row[:, :-1]])
        matter = np.minimum(outer.masses[:, 1:], outer.masses[:, :-1]) > 1e-6
        return np.asarray((apart & matter).any(1))

    def integrate(self, s: Array) -> tuple[Panels, Array]:
        def log_f(row: Indices, x: Array) -> Array:
            return self.evidence(x, s[row]) + self._log_prior(x, s[row])

        centre, width = self.evidence.peak(s)
        edges = np.clip(
            centre[:, None] + width[:, None] * _WIDTHS, -_FAR_ODDS, _FAR_ODDS
        )
        if self.is_default:
            panels = quadrature.integrate(log_f, edges, unimodal=True)
            return panels, panels.error
        # Below this floor, rounding in the log density would hide its slope.
        tails = Tails.measure(log_f, (-_FAR_ODDS, _FAR_ODDS), len(s), floor=-1e8)
        for side in np.flatnonzero(tails.decay.min(0) <= quadrature.NO_DECAY):
            raise Improper(
                f"The posterior is improper: it has no finite integral as a / (a + b) "
                f"→ {side}. Pass a hyper_prior_ab with less weight there."
            )
        edges = np.hstack([edges, np.tile([-8, -4, -2, 0, 2, 4, 8], (len(s), 1))])
        panels = tails.integrate(log_f, edges)
        return panels, tails.error(panels)

    def _log_prior(self, x: Array, s: Array) -> Array:
        odds = np.exp(x)
        a, b = s * (odds / (1 + odds)), s / (1 + odds)
        jacobian = np.log(a * b)  # da db = a b dx dlog(s)
        if self.is_default:
            return self.hyper_prior(a, b) + jacobian
        logs = hyper_posterior.call_prior("hyper_prior_ab", self.hyper_prior, a, b)
        # A function of a / (a + b) cannot tell these points from a rate of 1.
        logs = np.where((x > 36) & ~(logs < np.inf), -np.inf, logs)
        return (
            hyper_posterior.require_log_density("hyper_prior_ab", logs, a, b) + jacobian
        )
