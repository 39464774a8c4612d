"""Newton's method for a loss that is not convex everywhere, with lower bounds."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from mcl._base import Array
from mcl.ordinal.chunk import Derivatives
from mcl.ordinal.objective import PenalizedLikelihood

AT_BOUND = 1e-4  # a parameter this near its bound is taken to touch it
MOST_HALVINGS = 50  # by then a step is lost in rounding
ENOUGH_DECREASE = 1e-4  # of the promised gain, as in Armijo's rule
ROUNDING = 1e-12  # relative
LEAST_RIDGE = 1e-10  # for a parameter without any curvature
CONCAVE_PORTIONS = (1, 0.99, 0.9, 0.5, 0)  # the last always leaves a minimum


class Optimum(NamedTuple):
    point: Array
    loss: float
    # These two are from before the last step, which is too short to change them.
    hessian: Array
    free: Array  # the parameters that are not pressed against their bound
    n_iter: int
    converged: bool

    def standard_errors(self, combinations: Array) -> Array:
        """The standard error of each row's combination of the parameters.

        It is huge for a combination that the data do not fix.
        """
        hessian = self.hessian[np.ix_(self.free, self.free)]
        curvatures, axes = np.linalg.eigh(hessian)
        variances = 1 / np.maximum(curvatures, ROUNDING)
        along_axes = combinations[:, self.free] @ axes
        return np.sqrt(along_axes**2 @ variances)


def minimize(objective: PenalizedLikelihood, max_iter: int, tol: float) -> Optimum:
    """Take projected Newton steps from `objective.start`.

    Newton's method lands on the optimum itself, so predictions do not hang on a
    machine's rounding, as they do where a quasi-Newton method stops nearby.
    """
    point = objective.start
    loss = objective.loss(point)
    n_iter = 0
    converged = False
    while n_iter < max_iter and not converged:
        n_iter += 1
        derivatives = objective.derivatives(point)
        gradient = derivatives.gradient
        free = (point - objective.lowest > AT_BOUND) | (gradient < 0)
        step = _newton_step(derivatives, free)
        for halvings in range(MOST_HALVINGS):
            trial = np.maximum(point - step / 2**halvings, objective.lowest)
            trial_loss = objective.loss(trial)
            promised_gain = gradient @ (point - trial)
            good_enough = loss * (1 + ROUNDING) - ENOUGH_DECREASE * promised_gain
            if promised_gain >= 0 and trial_loss <= good_enough:
                break
        point = trial
        loss = trial_loss
        converged = halvings == 0 and promised_gain <= tol * (1 + loss)
    hessian = derivatives.convex - derivatives.concave
    return Optimum(point, loss, hessian, free, n_iter, converged)


def _newton_step(derivatives: Derivatives, free: Array) -> Array:
    """Solve for the step, with as much of the concave part as leaves a minimum."""
    gradient, convex, concave = derivatives
    if not free.all():
        # A parameter that is pressed against its bound moves on its own.
        coupled = np.outer(free, free) | np.eye(len(free), dtype=bool)
        convex = coupled * convex
        concave = coupled * concave
    ridge = ROUNDING * convex.diagonal() + LEAST_RIDGE
    diagonal = slice(None, None, len(free) + 1)
    for portion in CONCAVE_PORTIONS:
        hessian = convex - portion * concave
        hessian.flat[diagonal] += ridge
        # The transpose is the same matrix, laid out as LAPACK wants it.
        _, step, failed = dposv(hessian.T, gradient, lower=True, overwrite_a=True)
        if not failed:
            break
    return step
