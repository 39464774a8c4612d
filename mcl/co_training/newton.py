"""Damped Newton steps for many binary logistic regressions on the same rows.

`design` holds the features and, last, a column of ones. `signs` (+1 or -1 for each row) and
`weights` have one row per problem. A problem's Hessian is
`design.T @ diag(curvatures) @ design + diag(penalty)`.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dposv
from scipy.special import expit

from mcl._base import Array

WIDE = 150  # with more features, a Hessian for each problem costs too much to form
# Keeps the intercept's curvature positive when every row is far from the boundary.
CURVATURE_FLOOR = 1e-10
# Without a penalty, an axis this much shorter than the longest is rounding of dependent columns.
SHORTEST_AXIS = 5e-5
LEAST_GAIN = 1e-4  # in log-likelihood: where PRTools' loglc, paper B's learner, stops
# Separable rows reach that in about 20 steps. Near-twins with different labels crawl on, along a
# path that the processor's rounding decides.
MOST_STEPS = 30
Solver = Callable[[Array, Array, Array, Array], Array]  # for the Newton steps


def minimize(
    design: Array, signs: Array, weights: Array, C: float, tol: float, max_iter: int
) -> tuple[Array, int, bool]:
    """From the starting `weights`, return the best ones, the steps taken, and if they converged."""
    if np.isinf(C):
        return _without_penalty(design, signs, max_iter)
    if design.shape[1] - 1 <= WIDE:
        return _descend(design, signs, weights, C, tol, max_iter, _steps_by_cholesky)
    # The penalty is the same along any axes. The principal ones are no more than the rows, and
    # make the Hessians nearly diagonal, which is what conjugate gradients need.
    left, lengths, axes = np.linalg.svd(design[:, :-1], full_matrices=False)
    rotated = np.column_stack([left * lengths, design[:, -1]])
    start = np.column_stack([weights[:, :-1] @ axes.T, weights[:, -1]])
    best, n_iter, converged = _descend(
        rotated, signs, start, C, tol, max_iter, _steps_by_conjugate_gradients
    )
    return np.column_stack([best[:, :-1] @ axes, best[:, -1]]), n_iter, converged


def _without_penalty(
    design: Array, signs: Array, max_iter: int
) -> tuple[Array, int, bool]:
    """Separable rows have no best weights, so the start at zero and the stop define the answer.

    Newton's steps are the same along any axes. Those of the principal components, without the
    empty ones, give the steps of a pseudo-inverse, and let rounding disturb them least.
    """
    left, lengths, axes = np.linalg.svd(design[:, :-1], full_matrices=False)
    kept = lengths > SHORTEST_AXIS * lengths[0]
    rotated = np.column_stack([left[:, kept], design[:, -1]])
    start = np.zeros((len(signs), rotated.shape[1]))
    most = min(max_iter, MOST_STEPS)
    best, n_iter, converged = _descend(
        rotated, signs, start, np.inf, 0, most, _steps_by_cholesky
    )
    weights = best[:, :-1] / lengths[kept] @ axes[kept]
    return (
        np.column_stack([weights, best[:, -1]]),
        n_iter,
        converged or n_iter == MOST_STEPS,
    )


def _descend(
    design: Array,
    signs: Array,
    start: Array,
    C: float,
    tol: float,
    max_iter: int,
    solve: Solver,
) -> tuple[Array, int, bool]:
    penalty = np.append(np.full(design.shape[1] - 1, 1 / C), 0.0)
    weights, active = start.copy(), np.arange(len(start))
    losses, wrong = _losses(design, signs, weights, penalty)
    for n_iter in range(1, max_iter + 1):
        current, sides = weights[active], signs[active]
        gradients = penalty * current - (sides * wrong) @ design
        steps = solve(design, wrong * (1 - wrong), gradients, penalty + CURVATURE_FLOOR)
        promised = (gradients * steps).sum(axis=1)
        # Halve each step until it delivers a little of what it promised (Armijo's rule).
        lengths = np.ones(len(active))
        for _ in range(60):
            trial = current - lengths[:, None] * steps
            new_losses, wrong = _losses(design, sides, trial, penalty)
            overshot = new_losses > losses * (1 + 1e-12) - 1e-4 * lengths * promised
            if not overshot.any():
                break
            lengths[overshot] /= 2
        weights[active] = trial
        unsolved = (
            losses - new_losses > LEAST_GAIN
            if np.isinf(C)
            else promised > tol * new_losses
        )
        if not unsolved.any():
            return weights, n_iter, True
        active, losses, wrong = active[unsolved], new_losses[unsolved], wrong[unsolved]
    return weights, max_iter, False


def _losses(
    design: Array, signs: Array, weights: Array, penalty: Array
) -> tuple[Array, Array]:
    """Each problem's loss, and each row's probability of falling on the wrong side."""
    margins = signs * (weights @ design.T)
    log_loss = np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)
    return log_loss.sum(axis=1) + weights**2 @ penalty / 2, expit(-margins)


def _steps_by_cholesky(
    design: Array, curvatures: Array, gradients: Array, penalty: Array
) -> Array:
    ridge, steps = np.diag(penalty), np.empty_like(gradients)
    for k, roots in enumerate(np.sqrt(curvatures)):
        hessian = dsyrk(1.0, design.T * roots, beta=1.0, c=ridge.T, lower=True)
        steps[k] = dposv(hessian, gradients[k], lower=True, overwrite_a=True)[1]
    return steps


def _steps_by_conjugate_gradients(
    design: Array, curvatures: Array, gradients: Array, penalty: Array
) -> Array:
    """Solve for all steps at once, roughly, with each Hessian's diagonal as its preconditioner."""
    tiny = np.finfo(float).tiny  # a problem that is solved exactly gives 0 / 0
    diagonals = curvatures @ design**2 + penalty
    steps, residuals, directions = (
        np.zeros_like(gradients),
        gradients.copy(),
        gradients / diagonals,
    )
    errors = (residuals * directions).sum(axis=1, keepdims=True)
    goals = 0.01 * errors
    for _ in range(design.shape[1]):
        products = (directions @ design.T * curvatures) @ design + penalty * directions
        lengths = errors / ((directions * products).sum(axis=1, keepdims=True) + tiny)
        steps += lengths * directions
        residuals -= lengths * products
        previous, errors = errors, (residuals**2 / diagonals).sum(axis=1, keepdims=True)
        if (errors <= goals).all():
            break
        directions = residuals / diagonals + errors / (previous + tiny) * directions
    return steps
