"""The evidence of a regression with one prior variance per weight.

Weight j has prior variance σ² ratio[j], so y ~ N(0, σ²B), B = I + X diag(ratio) Xᵀ.
A ratio of 0 prunes the weight. The misfit is yᵀB⁻¹y. For given ratios the best σ² is
misfit / n, so σ² is never searched for. Everything comes from a QR factorisation of
the kept columns stacked on their prior; neither B nor XᵀX is formed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from bayeslib._inputs.checks import Array
from bayeslib._numerics.rounding import evidence_error

# The signature of bayeslib.empirical.ard.tipping_faul_step.
Step = Callable[[Array, Array, Array, float, int | None], tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class ArdEvidence:
    """What is maximised. X and y are rotated to few rows; each column has length 1."""

    X: Array
    y: Array
    n: int  # observations, less one for an intercept
    noise_var: float | None  # None when it is fitted
    penalty: float
    floor: float  # added to the misfit, so that rounding is not taken for signal
    step: Step

    def noise_at(self, misfit: float) -> float:
        """σ² as it was given, or else the best for this misfit."""
        return self.noise_var or misfit / self.n

    def log_evidence(self, misfit: float, half_log_det: float) -> float:
        """log N(y | 0, σ²B), given yᵀB⁻¹y and log det(B) / 2."""
        noise_var = self.noise_at(misfit)
        constant = self.n * np.log(2 * np.pi * noise_var)
        return float(-(constant + misfit / noise_var) / 2 - half_log_det)

    def best_steps(
        self, ratio: Array, S: Array, Q: Array, var_left: Array, misfit: float
    ) -> tuple[Array, Array]:
        """Each weight's best ratio with the others held still, and its gain.

        S = xᵀB⁻¹x and Q = xᵀB⁻¹y. Dividing them by `var_left`, which is 1 − ratio S,
        takes the weight's own term out of B, and so gives the chapter's s and q.
        """
        n = None if self.noise_var else self.n
        if n:  # Stop short of a perfect fit, whose gain is infinite.
            Q = np.minimum(abs(Q), np.sqrt(S * (misfit * (1 - 1e-9))))
        q = Q / (var_left * self.noise_at(misfit) ** 0.5)
        return self.step(S / var_left, q, ratio, self.penalty, n)


class Setting:
    """One setting of the ratios, and what the search needs to know about it."""

    def __init__(self, objective: ArdEvidence, ratio: Array) -> None:
        self.objective, self.ratio = objective, ratio
        self.kept = np.flatnonzero(ratio)
        k, self._prior_sd = len(self.kept), np.sqrt(ratio[self.kept])
        # Columns times their prior sd, so that the prior's rows are the identity.
        data = np.empty((len(objective.y), k + 1), order="F")
        data[:, :k] = objective.X[:, self.kept] * self._prior_sd
        data[:, k] = objective.y
        prior = np.eye(k + 1, order="F")
        prior[k, k] = np.sqrt(objective.floor)
        self._factor, self._reflectors, self._blocks, _ = lapack.dtpqrt(
            0, min(k + 1, 16), prior, data, overwrite_a=True, overwrite_b=True
        )
        diagonal = np.abs(np.diag(self._factor))
        self.misfit = float(diagonal[k] ** 2)
        self.noise_var = objective.noise_at(self.misfit)
        self.log_evidence = objective.log_evidence(
            self.misfit, np.log(diagonal[:k]).sum()
        )

    @cached_property
    def score(self) -> float:
        """What the search maximises. It must not be able to profit from rounding."""
        return (
            self.log_evidence - self.rounding - self.objective.penalty * len(self.kept)
        )

    @cached_property
    def root(self) -> Array:
        """A square root of the kept weights' covariance, in units of their prior."""
        if not len(self.kept):
            return np.empty((0, 0))
        return lapack.dtrtri(self._factor[:-1, :-1])[0]

    @cached_property
    def scaled_mean(self) -> Array:
        """The kept weights' posterior means over the square roots of their ratios."""
        return self.root @ self._factor[:-1, -1]

    @property
    def mean(self) -> Array:
        """The kept weights' posterior means."""
        return self.scaled_mean * self._prior_sd

    @cached_property
    def rounding(self) -> float:
        """About how far rounding errors in X and y move the log evidence."""
        return self.rounding_at(np.ones(len(self.kept)))

    def rounding_at(self, sizes: Array) -> float:
        """The same, if the kept columns had these lengths when they were rounded."""
        noise_sd = self.noise_var**0.5
        sd = self._prior_sd * np.sqrt(self.var_left * self.noise_var)
        residual = (self.misfit / max(self.objective.n, 1)) ** 0.5 / noise_sd
        return evidence_error(sizes / noise_sd, 1 / noise_sd, self.mean, sd, residual)

    @cached_property
    def saturated(self) -> bool:
        """Whether σ² has collapsed because there are features enough to fit any y."""
        n, k = self.objective.n, len(self.kept)
        if self.objective.noise_var is not None or len(self.ratio) < n or k < 0.9 * n:
            return False
        if self.misfit < 1e-12:
            return True
        quieter = Setting(self.objective, self.ratio * 10)
        slack = 1e-9 + quieter.rounding
        return k >= n and quieter.log_evidence > self.log_evidence - slack

    @cached_property
    def var_left(self) -> Array:
        """Each kept weight's posterior variance over its prior variance."""
        return np.einsum("ij,ij->i", self.root, self.root)

    @cached_property
    def residuals(self) -> Array:
        """A matrix Z, with a column for each feature and y: ZᵀZ = [X y]ᵀB⁻¹[X y]."""
        k, d = len(self.kept), len(self.ratio)
        prior = np.zeros((k + 1, d), order="F")
        data = self.objective.X.copy(order="F")
        # Projecting a well-determined weight's column cancels most of its digits.
        # Projecting minus its prior row gives the same result, and cancels none.
        rows = np.flatnonzero(self.var_left < 0.5)
        firm = self.kept[rows]
        data[:, firm] = 0.0
        prior[rows, firm] = -1 / self._prior_sd[rows]
        prior, data, _ = lapack.dtpmqrt(
            0, self._reflectors, self._blocks, prior, data, "L", "T", True, True
        )
        residuals = np.zeros((len(data) + 1, d + 1), order="F")
        residuals[0] = np.append(prior[k], self._factor[k, k])
        residuals[1:, :d] = data
        return residuals
