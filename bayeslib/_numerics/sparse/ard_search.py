"""Climb the evidence over one prior variance per weight.

The steps are those of Tipping and Faul (2003): add, re-estimate or delete whichever
single weight gains most, each in closed form. Newton's method finishes each run of
steps, and no move is accepted until a fresh factorisation confirms its gain.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.linalg import blas, lapack

from bayeslib._inputs.checks import Array
from bayeslib._numerics.sparse.ard_evidence import ArdEvidence, Setting

TOLERANCE = 1e-10  # a gain of fewer nats than this is no gain
_DISTINCT = 1e-5  # maxima nearer than this in height count as one
_MAX_ROUNDS = 200
_STEPS_PER_SWEEP = 400  # steps between fresh factorisations
_LEFT_TO_NEWTON = 1e-3  # a sweep ends at a gain this small beside its largest
_FEW_FEATURES = 64  # up to here, every restart is tried
_MANY_FEATURES = 200  # past here, single steps are slow
_MOST_FOR_PAIRS = 2000  # the most features for which all pairs are scanned


def search(objective: ArdEvidence) -> list[tuple[Setting, bool]]:
    """Return the distinct maxima found, best first, and whether each converged."""
    d = objective.X.shape[1]
    found = [climb(_step_all_at_once(objective))]
    starts = list(_starts_with_all_kept(objective)) if d <= _FEW_FEATURES else []
    if objective.penalty and d <= max(_FEW_FEATURES, objective.n / 2):
        # Many real signals make the noise look large, and so can hide one another.
        free = replace(objective, penalty=0.0)
        firsts = [_step_all_at_once(free), *(Setting(free, start) for start in starts)]
        starts = [climb(first)[0].ratio for first in firsts]
    found += [climb(Setting(objective, start)) for start in starts]
    for _ in range(10):
        best = max((setting for setting, _ in found), key=lambda setting: setting.score)
        for start in _neighbours(best):
            found.append(climb(start))
            if found[-1][0].score > best.score and not _same_height(found[-1][0], best):
                break
        else:
            break
    # Among equals the earliest found stands, so that rounding does not choose.
    distinct: list[tuple[Setting, bool]] = []
    for setting, converged in found:
        if not any(_same_height(setting, other) for other, _ in distinct):
            distinct.append((setting, converged))
    return sorted(distinct, key=lambda pair: -pair[0].score)


def _step_all_at_once(objective: ArdEvidence) -> Setting:
    """Give every weight its best step at once, again and again, until all settle.

    They settle only if the features hardly interact; otherwise every weight starts
    pruned. This is only a start, so XᵀX, which is quick but loses digits, will do.
    """
    X, d = objective.X, objective.X.shape[1]
    ratio, height = np.zeros(d), -np.inf
    if objective.penalty or not _MANY_FEATURES < d <= objective.n / 2:
        return Setting(objective, ratio)
    gram, moment = X.T @ X, objective.y @ X
    for _ in range(40):
        kept = np.flatnonzero(ratio)
        rows = gram[kept]
        R, failed = lapack.dpotrf(rows[:, kept] + np.diag(1 / ratio[kept]))
        W = blas.dtrsm(1.0, R, rows.T, side=1)
        w = blas.dtrsm(1.0, R, moment[None, kept], side=1)[0]
        S, misfit = 1 - np.einsum("ij,ij->i", W, W), 1 - w @ w
        var_left = 1 - ratio * S
        digits_left = np.all(np.r_[S, var_left, misfit] > 1e-7)
        if failed or not digits_left:
            break
        half_log_det = np.log(R.diagonal() * np.sqrt(ratio[kept])).sum()
        before, height = height, objective.log_evidence(misfit, half_log_det)
        if height < before:
            break
        ratio, gains = objective.best_steps(ratio, S, moment - W @ w, var_left, misfit)
        if gains.sum() < _DISTINCT:
            return _newton(Setting(objective, ratio))
    return Setting(objective, np.zeros(d))


def _same_height(one: Setting, other: Setting) -> bool:
    """Whether two maxima differ in height by no more than the search's own error."""
    error = min(one.rounding, other.rounding, 1e-2)
    return abs(one.score - other.score) <= max(_DISTINCT, 10 * error)


def climb(setting: Setting, barred: int | None = None) -> tuple[Setting, bool]:
    """Go uphill until no single weight can gain; `barred` may not be added."""
    for _ in range(_MAX_ROUNDS):
        start = setting
        for steps in (_STEPS_PER_SWEEP, 1):
            ratio = _sweep(setting, steps, barred)
            if np.array_equal(ratio, setting.ratio):
                break
            trial = Setting(setting.objective, ratio)
            if trial.score > setting.score:
                setting = trial
                break
        setting = _newton(_rescale(setting))
        if setting.score <= start.score + TOLERANCE:
            return setting, True
    return setting, False


def _sweep(setting: Setting, steps: int, barred: int | None) -> Array:
    """Take the step that gains most, up to `steps` times, and return the ratios.

    A step changes B⁻¹ by rank one, and so XᵀB⁻¹X by −size × column columnᵀ. That
    updates S, Q and the misfit without a new factorisation.
    """
    Z, ratio = setting.residuals, setting.ratio.copy()
    S, Q = np.einsum("ij,ij->j", Z, Z)[:-1], Z[0, :-1] * Z[0, -1]
    var_left, misfit = np.ones(len(ratio)), setting.misfit
    var_left[setting.kept] = setting.var_left
    trusted = 1e-7 * S  # below this, the updates have cancelled too many digits
    updates, sizes = np.empty((steps, len(ratio))), np.empty(steps)
    last: dict[int, int] = {}  # the step at which each weight last moved
    largest = 0.0
    for step in range(steps):
        best, gains = setting.objective.best_steps(ratio, S, Q, var_left, misfit)
        if barred is not None:
            gains[barred] = 0.0
        # Rounding must not choose between features that tie.
        j = int((gains >= gains[gains.argmax()] * (1 - 1e-9)).argmax())
        largest = max(largest, min(gains[j], 1.0))
        if gains[j] <= max(TOLERANCE, _LEFT_TO_NEWTON * largest):
            break
        # Bring column j of XᵀB⁻¹X up to date, from when it was last needed.
        column = updates[last[j]] if j in last else Z[:, j] @ Z[:, :-1]
        since, last[j] = slice(last.get(j, 0), step), step
        column = column - (sizes[since] * updates[since, j]) @ updates[since]
        growth = var_left[j] + best[j] * S[j]  # the factor by which det B grows
        size = (best[j] - ratio[j]) / growth
        # For weight j itself, these forms avoid the subtractions below.
        own = S[j] / growth, Q[j] / growth, var_left[j] / growth
        misfit -= size * Q[j] ** 2
        Q -= size * Q[j] * column
        change = size * column**2
        S -= change
        var_left += ratio * change
        S[j], Q[j], var_left[j] = own
        ratio[j], updates[step], sizes[step] = best[j], column, size
        if not best[j]:
            var_left[j] = 1.0
        if misfit < 1e-7 * setting.misfit or (trusted > S).any() or var_left.min() <= 0:
            break
    return ratio


def _newton(setting: Setting) -> Setting:
    """Move all the kept ratios at once, which single steps do only slowly."""
    for _ in range(30):
        if not len(setting.kept):
            break
        step, promise = _newton_step(setting)
        if promise < 1e-16:
            break
        # A step of -1 prunes a weight, so try stopping exactly at the first such.
        first = 1 / max(1.0, -step.min())
        for length in dict.fromkeys([1.0, first, first / 4, first / 16]):
            change = 1 + length * step
            ratio = setting.ratio.copy()
            ratio[setting.kept] *= np.where(change > 1e-12, change, 0.0)
            trial = Setting(setting.objective, ratio)
            # So near the top, the gain is too small to see, but the step still
            # doubles the number of correct digits in the ratios.
            unseen = TOLERANCE + setting.rounding
            last = promise < unseen and np.abs(step).max() < 1e-2
            if last and trial.score > setting.score - unseen:
                return trial
            if trial.score > setting.score:
                break
        else:
            break
        setting, gained = trial, trial.score - setting.score
        if gained < TOLERANCE:
            break
    return setting


def _newton_step(setting: Setting) -> tuple[Array, float]:
    """The relative change in each kept ratio, and about twice its expected gain."""
    explained = np.eye(len(setting.kept)) - setting.root @ setting.root.T
    z = setting.scaled_mean / np.sqrt(setting.noise_var)
    gradient = (z**2 - np.diag(explained)) / 2  # Eq. 5a.1, times −λ
    curvature = explained * (np.outer(z, z) - explained / 2)
    if setting.objective.noise_var is None:
        curvature -= np.outer(z**2, z**2) / (2 * setting.objective.n)
    scale = np.maximum(np.diag(explained), 1e-12)
    curvature /= np.outer(scale, scale)
    _, step, failed = lapack.dposv(curvature + 1e-10 * np.eye(len(z)), gradient / scale)
    if failed:  # not concave here, so go uphill along every axis of curvature
        values, axes = np.linalg.eigh(curvature)
        step = axes @ ((gradient / scale) @ axes / np.maximum(np.abs(values), 1e-6))
    return step / scale, float(gradient @ (step / scale))


def _rescale(setting: Setting) -> Setting:
    """Trade noise against all the weights at once, when they could fit y exactly."""
    if setting.objective.noise_var is None and len(setting.kept) >= setting.objective.n:
        for factor in (10.0, 0.1, 1e-4):
            trial = Setting(setting.objective, setting.ratio * factor)
            while trial.score > setting.score + TOLERANCE:
                setting, trial = trial, Setting(setting.objective, trial.ratio * factor)
    return setting


def _starts_with_all_kept(objective: ArdEvidence) -> Iterator[Array]:
    """Yield starts that keep every weight: the best ridge, and a nearly flat prior."""
    ones = np.ones(objective.X.shape[1])
    ridges = [Setting(objective, ones * 10.0**power) for power in range(0, 26, 2)]
    top = max(ridge.score for ridge in ridges)
    yield next(r.ratio for r in ridges if r.score >= top - 1e-3)
    if len(ones) < objective.n:
        yield ridges[-1].ratio


def _neighbours(setting: Setting) -> Iterator[Setting]:
    """Yield starts that single steps cannot reach from this maximum."""
    objective, d = setting.objective, len(setting.ratio)
    if objective.penalty:
        yield _past_the_penalty(setting)
    if d <= _MOST_FOR_PAIRS and len(setting.kept) + 2 < objective.n:
        yield from _with_best_pairs(setting)
    if d <= _FEW_FEATURES and not setting.saturated:
        # A kept weight may be standing in for better ones, unless it is unlike all.
        Z = setting.residuals[:, :-1]
        Z = Z / np.linalg.norm(Z, axis=0)
        likeness = np.abs(Z[:, setting.kept].T @ Z)
        likeness[np.arange(len(setting.kept)), setting.kept] = 0.0
        for j in setting.kept[likeness.max(axis=1, initial=0.0) > 0.3][:12]:
            ratio = np.where(np.arange(d) == j, 0.0, setting.ratio)
            yield climb(Setting(objective, ratio), barred=j)[0]


def _past_the_penalty(setting: Setting) -> Setting:
    """Add a few weights free of charge, and return the best stop on the way."""
    free, ratio, path = replace(setting.objective, penalty=0.0), setting.ratio, []
    for steps in (2, 1, 1, 1, 2, 3, 4, 6, 10, 15, 25):
        ratio = _sweep(Setting(free, ratio), steps, None)
        path.append(Setting(setting.objective, ratio))
        if len(path[-1].kept) > 0.8 * free.n:
            break
    return max(path, key=lambda stop: stop.score)


def _with_best_pairs(setting: Setting) -> Iterator[Setting]:
    """Add two pruned features that help only together, as x1 - x2 might."""
    pruned = np.flatnonzero(setting.ratio == 0)
    if len(pruned) < 2:
        return
    Z, residual = setting.residuals[:, pruned], setting.residuals[:, -1]
    length = np.linalg.norm(Z, axis=0)
    Z /= length
    z = residual @ Z / np.sqrt(setting.noise_var)
    cosine = Z.T @ Z
    sine2 = np.maximum(1 - cosine**2, 1e-14)
    joint = z[:, None] ** 2 + (z - cosine * z[:, None]) ** 2 / sine2  # a pair's χ²
    promise = np.triu(joint + np.log(sine2) / 2, 1)
    for _ in range(3):
        i, j = divmod(int(np.argmax(promise)), len(promise))
        if promise[i, j] < 2:
            return
        promise[i, j] = 0.0
        # With the other weights held still, this is a regression on two features.
        rows = np.linalg.qr(np.column_stack([Z[:, [i, j]], residual])).R
        pair = replace(setting.objective, X=rows[:, :2], y=rows[:, 2], floor=0.0)
        together = _newton(Setting(pair, np.full(2, joint[i, j] / sine2[i, j])))
        gain = together.score - Setting(pair, np.zeros(2)).score
        if gain > _DISTINCT or (
            len(setting.ratio) <= _FEW_FEATURES and together.ratio.all()
        ):
            ratio = setting.ratio.copy()
            ratio[pruned[[i, j]]] = together.ratio / length[[i, j]] ** 2
            yield _newton(Setting(setting.objective, ratio))
