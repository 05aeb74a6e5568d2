"""Whether the samplers' errors cover the truth, and agree with ArviZ's."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import special, stats

import bayeslib as bl
from bayeslib._inputs.checks import Array

from .measure import Job, Row, agrees, peer
from .pooling import quiet_pymc

# The means, the sds, and the correlation of every pair. The chains start at 0.
GAUSSIANS: dict[str, tuple[list[float], list[float], float]] = {
    "easy": ([1, -1], [1, 1], 0),
    "sds 1e-6 to 1e6": ([3e-6, 5, 2e6], [1e-6, 1, 1e6], 0),
    "correlation 0.9999": ([1, 2], [1, 1], 0.9999),
    "both, from far away": ([1] * 5, [1e-3, 0.03, 1, 30, 1e3], 0.999),
}


def log_gaussian(mean: Array, root: Array) -> Callable[[Array], Array]:
    whiten = np.linalg.inv(root).T
    constant = np.log(root.diagonal() * np.sqrt(2 * np.pi)).sum()
    return lambda x: -(((x - mean) @ whiten) ** 2).sum(axis=1) / 2 - constant


def log_coin(theta: Array) -> Array:
    return np.where((theta > 0) & (theta < 1), special.xlogy(3, abs(theta)), -np.inf)


def covered(name: str, misses: Callable[[int], Array], seeds: int = 200) -> Row:
    """`misses` gives one seed's errors, in units of the reported standard error."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", bl.AccuracyWarning)
        share = np.mean([abs(misses(seed)) < 1.96 for seed in range(seeds)])
    detail = f"{len(caught)} of {seeds} runs warn"
    return Row(name, float(100 * share), "%", 90, detail=detail, is_answer=True)


def targets() -> Iterator[tuple[str, Array, Array]]:
    for name, (mean, sd, r) in GAUSSIANS.items():
        root = np.linalg.cholesky(r + (1 - r) * np.eye(len(sd)))
        yield name, np.array(mean, float), np.array(sd)[:, None] * root


def chain_misses(log_p: Callable, start: Array, truth: Array, seed: int) -> Array:
    chains = bl.metropolis(log_p, start, seed=seed, vectorized=True)
    return (chains.mean - truth) / chains.mcse


def weighted_misses(mean: Array, root: Array, seed: int) -> Array:
    """From a Student's t that is half an sd off centre. The log evidence is 0."""

    class Proposal:
        def rvs(self, size: int, random_state: np.random.Generator) -> Array:
            return mean + (0.5 + random_state.standard_t(4, (size, len(mean)))) @ root.T

        def logpdf(self, x: Array) -> Array:
            z = np.linalg.solve(root, (x - mean).T) - 0.5
            return stats.t.logpdf(z, 4).sum(axis=0) - np.log(root.diagonal()).sum()

    got = bl.importance(
        log_gaussian(mean, root), Proposal(), seed=seed, vectorized=True
    )
    return np.r_[(got.mean - mean) / got.mcse, got.log_evidence / got.error]


def metropolis() -> Iterator[Row]:
    yield covered("the coin", partial(chain_misses, log_coin, np.r_[0.5], np.r_[0.8]))
    for name, mean, root in targets():
        log_p = log_gaussian(mean, root)
        yield covered(name, partial(chain_misses, log_p, 0 * mean, mean))


def schools() -> Iterator[Row]:
    """Chapter 9's run: a skewed posterior with a boundary and heavy tails."""
    data = bl.datasets.eight_schools()
    y, se = data["effect"], data["se"]

    def log_p(rows: Array) -> Array:
        var = se**2 + rows[:, 1:] ** 2
        each = -(np.log(var) + (y - rows[:, :1]) ** 2 / var) / 2
        return np.where(rows[:, 1] > 0, each.sum(axis=1), -np.inf)

    exact = bl.pool_means(y, se)
    truth = np.array([exact.mean.mean(), exact.spread.mean()])
    starts = np.array([[-20, 1], [-20, 30], [30, 1], [30, 30]])
    yield covered("eight schools", partial(chain_misses, log_p, starts, truth))


def importance() -> Iterator[Row]:
    for name, mean, root in targets():
        yield covered(name, partial(weighted_misses, mean, root), 1000)


def arviz() -> Iterator[Row]:
    """Hand the draws to ArviZ as they are, and compare its diagnostics with ours."""
    quiet_pymc()
    _, mean, root = [*targets()][-1]
    chains = bl.metropolis(log_gaussian(mean, root), mean, vectorized=True)
    theirs = peer("arviz").summary(chains.values, round_to="none")
    for name, column in ("mcse", "mcse_mean"), ("ess", "ess_bulk"), ("r_hat", "r_hat"):
        gap = abs(theirs[column] / getattr(chains, name) - 1).max()
        yield agrees(f"relative gap in {name}", gap, 1e-7)


JOBS: dict[str, Job] = {
    "arviz": arviz,
    "coverage-importance": importance,
    "coverage-metropolis": metropolis,
    "coverage-schools": schools,
}
