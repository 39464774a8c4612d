"""Newton's method for a loss that is not convex everywhere, with lower bounds."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from mcl._base import Array
from mcl.ordinal.objective import Derivatives, PenalizedLikelihood


class Optimum(NamedTuple):
    point: Array
    loss: float
    # These two are from before the last step, which is too short to change them.
    hessian: Array
    free: Array  # the parameters that are not pressed against their bound
    n_iter: int
    converged: bool

    def standard_errors(self, combinations: Array) -> Array:
        """Of each row's combination of the parameters. Huge for one that the data do not fix."""
        curvatures, axes = np.linalg.eigh(self.hessian[np.ix_(self.free, self.free)])
        variances = 1 / np.maximum(curvatures, 1e-12)
        return np.sqrt((combinations[:, self.free] @ axes) ** 2 @ variances)


def minimize(objective: PenalizedLikelihood, max_iter: int, tol: float) -> Optimum:
    """Take projected Newton steps.

    Newton's method lands on the optimum itself, so predictions do not hang on a machine's
    rounding, as they do where a quasi-Newton method stops nearby.
    """
    point, loss = objective.start, objective.loss(objective.start)
    n_iter, converged = 0, False
    while n_iter < max_iter and not converged:
        n_iter += 1
        derivatives = objective.derivatives(point)
        free = (point - objective.lowest > 1e-4) | (derivatives.gradient < 0)
        step = _newton_step(derivatives, free)
        for halvings in range(50):
            trial = np.maximum(point - step / 2**halvings, objective.lowest)
            gain, trial_loss = (
                derivatives.gradient @ (point - trial),
                objective.loss(trial),
            )
            if gain >= 0 and trial_loss <= loss * (1 + 1e-12) - 1e-4 * gain:
                break
        point, loss = trial, trial_loss
        converged = halvings == 0 and gain <= tol * (1 + loss)
    return Optimum(
        point, loss, derivatives.convex - derivatives.concave, free, n_iter, converged
    )


def _newton_step(derivatives: Derivatives, free: Array) -> Array:
    """Solve for the step, with as much of the concave part as leaves a minimum."""
    gradient, convex, concave = derivatives
    if not free.all():
        # A parameter that is pressed against its bound moves on its own.
        coupled = np.outer(free, free) | np.eye(len(free), dtype=bool)
        convex, concave = coupled * convex, coupled * concave
    ridge = 1e-12 * convex.diagonal() + 1e-10
    for portion in (1, 0.99, 0.9, 0.5, 0):
        hessian = convex - portion * concave
        hessian.flat[:: len(free) + 1] += ridge
        # The transpose is the same matrix, laid out as LAPACK wants it.
        _, step, failed = dposv(hessian.T, gradient, lower=True, overwrite_a=True)
        if not failed:
            break
    return step
