"""Damped Newton steps for many binary logistic regressions on the same rows.

`design` holds the features and, last, a column of ones. Each class against the rest is
one problem. `signs` (+1 or -1 for each row) and `weights` have a row for each problem.
A problem's Hessian is `design.T @ diag(curvatures) @ design + diag(penalty)`.
BLAS forms it without a copy if `design` is in Fortran order.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dposv
from scipy.special import expit

from mcl._base import Array

WIDE = 150  # with more features, a Hessian for each problem costs too much to form
# Keeps the intercept's curvature positive when every row is far from the boundary.
CURVATURE_FLOOR = 1e-10
SUFFICIENT_GAIN = 1e-4  # the share of its promise that a step must keep (Armijo's rule)
ROUNDING = 1e-12  # the share by which a loss may seem to rise when it has not
MOST_HALVINGS = 60  # after which a step no longer changes a weight
RESIDUAL_SHARE = 0.01  # conjugate gradients stop at this share of their first error

# The next three apply without a penalty.
# An axis this much shorter than the longest is only the rounding of dependent columns.
SHORTEST_AXIS = 5e-5
LEAST_GAIN = 1e-4  # in log-likelihood: where PRTools' loglc, paper B's learner, stops
# Separable rows reach that in about 20 steps. Near-twins with different labels crawl
# on, along a path that the processor's rounding decides.
MOST_STEPS = 30

# From the design, the curvatures, the gradients and the penalty to the Newton steps.
Solver = Callable[[Array, Array, Array, Array], Array]


class Solution(NamedTuple):
    weights: Array
    n_iter: int
    converged: bool


def minimize(
    design: Array, signs: Array, weights: Array, C: float, tol: float, max_iter: int
) -> Solution:
    """Find the weights of least penalised log loss, starting from `weights`."""
    if np.isinf(C):
        return _without_penalty(design, signs, max_iter)
    features, ones = design[:, :-1], design[:, -1]
    if features.shape[1] <= WIDE:
        return _descend(design, signs, weights, C, tol, max_iter, _steps_by_cholesky)

    # The penalty is the same along any axes. The principal axes are no more than the
    # rows, and make the Hessians nearly diagonal, which conjugate gradients need.
    left, lengths, axes = np.linalg.svd(features, full_matrices=False)
    rotated = np.column_stack([left * lengths, ones])
    slopes, intercepts = weights[:, :-1], weights[:, -1]
    start = np.column_stack([slopes @ axes.T, intercepts])
    best, n_iter, converged = _descend(
        rotated, signs, start, C, tol, max_iter, _steps_by_conjugate_gradients
    )
    slopes, intercepts = best[:, :-1], best[:, -1]
    return Solution(np.column_stack([slopes @ axes, intercepts]), n_iter, converged)


def _without_penalty(design: Array, signs: Array, max_iter: int) -> Solution:
    """Separable rows have no best weights, so the start and the stop define the answer.

    Newton's steps are the same along any axes. We take the principal axes and drop the
    empty ones. That gives the steps of a pseudo-inverse, with the least rounding error.
    """
    features, ones = design[:, :-1], design[:, -1]
    left, lengths, axes = np.linalg.svd(features, full_matrices=False)
    kept = lengths > SHORTEST_AXIS * lengths[0]
    rotated = np.asfortranarray(np.column_stack([left[:, kept], ones]))
    start = np.zeros((len(signs), rotated.shape[1]))
    max_iter = min(max_iter, MOST_STEPS)
    best, n_iter, converged = _descend(
        rotated, signs, start, np.inf, 0, max_iter, _steps_by_cholesky
    )
    slopes = best[:, :-1] / lengths[kept] @ axes[kept]
    weights = np.column_stack([slopes, best[:, -1]])
    return Solution(weights, n_iter, converged or n_iter == MOST_STEPS)


def _descend(
    design: Array,
    signs: Array,
    start: Array,
    C: float,
    tol: float,
    max_iter: int,
    solve: Solver,
) -> Solution:
    """Take Newton steps in all problems together, and drop each once it is solved."""
    penalty = np.full(design.shape[1], 1 / C)
    penalty[-1] = 0.0  # the intercept is free
    ridge = penalty + CURVATURE_FLOOR
    weights = start.copy()
    active = np.arange(len(start))
    losses, wrong = _losses(design, signs, weights, penalty)
    for n_iter in range(1, max_iter + 1):
        current, sides = weights[active], signs[active]
        gradients = penalty * current - (sides * wrong) @ design
        curvatures = wrong * (1 - wrong)
        steps = solve(design, curvatures, gradients, ridge)
        promised = (gradients * steps).sum(axis=1)

        # Halve each step until it lowers the loss by a little of what it promised.
        lengths = np.ones(len(active))
        for _ in range(MOST_HALVINGS):
            trial = current - lengths[:, None] * steps
            new_losses, wrong = _losses(design, sides, trial, penalty)
            required = losses * (1 + ROUNDING) - SUFFICIENT_GAIN * lengths * promised
            overshot = new_losses > required
            if not overshot.any():
                break
            lengths[overshot] /= 2
        weights[active] = trial

        gains = losses - new_losses
        unsolved = gains > LEAST_GAIN if np.isinf(C) else promised > tol * new_losses
        if not unsolved.any():
            return Solution(weights, n_iter, converged=True)
        active = active[unsolved]
        losses = new_losses[unsolved]
        wrong = wrong[unsolved]
    return Solution(weights, max_iter, converged=False)


def _losses(
    design: Array, signs: Array, weights: Array, penalty: Array
) -> tuple[Array, Array]:
    """Return each problem's loss, and the probability of each row's wrong side."""
    margins = signs * (weights @ design.T)
    # This is log(1 + exp(-margins)), in a form that cannot overflow.
    log_losses = np.log1p(np.exp(-np.abs(margins)))
    log_losses -= np.minimum(margins, 0)
    penalties = weights**2 @ penalty / 2
    return log_losses.sum(axis=1) + penalties, expit(-margins)


def _steps_by_cholesky(
    design: Array, curvatures: Array, gradients: Array, penalty: Array
) -> Array:
    """Form each problem's Hessian, and solve for its step exactly."""
    ridge = np.diag(penalty).T
    steps = np.empty_like(gradients)
    weighted = np.empty_like(design)
    for problem, roots in enumerate(np.sqrt(curvatures)):
        np.multiply(design, roots[:, None], out=weighted)
        # BLAS and LAPACK directly: scipy's checks would cost more than such small sums.
        hessian = dsyrk(1.0, weighted, beta=1.0, c=ridge, trans=True, lower=True)
        _, step, _ = dposv(hessian, gradients[problem], lower=True, overwrite_a=True)
        steps[problem] = step
    return steps


def _steps_by_conjugate_gradients(
    design: Array, curvatures: Array, gradients: Array, penalty: Array
) -> Array:
    """Solve roughly for all steps at once, with a diagonal preconditioner."""
    tiny = np.finfo(float).tiny  # a problem that is solved exactly would give 0 / 0
    diagonals = curvatures @ design**2 + penalty
    steps = np.zeros_like(gradients)
    residuals = gradients.copy()
    directions = gradients / diagonals
    errors = (residuals * directions).sum(axis=1, keepdims=True)
    goals = RESIDUAL_SHARE * errors
    for _ in range(design.shape[1]):
        # Each Hessian times its direction, without forming the Hessian.
        products = (directions @ design.T * curvatures) @ design + penalty * directions
        bends = (directions * products).sum(axis=1, keepdims=True)
        lengths = errors / (bends + tiny)
        steps += lengths * directions
        residuals -= lengths * products

        last_errors = errors
        errors = (residuals**2 / diagonals).sum(axis=1, keepdims=True)
        if (errors <= goals).all():
            break
        momentum = errors / (last_errors + tiny)
        directions = residuals / diagonals + momentum * directions
    return steps
