"""Fit a logit to scaled features: with a penalty to predict, and without to explain."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcl._base import Array
from mcl.ordinal.chunk import Parts
from mcl.ordinal.newton import Optimum, minimize
from mcl.ordinal.numerics import N_NODES
from mcl.ordinal.objective import PenalizedLikelihood

# An effect of scale 1 adds to the logistic's variance, and larger weights offset that.
WIDENING = np.sqrt(1 + 3 / np.pi**2)
NO_PENALTY = 1e6  # a C that only keeps the weights of separable data finite
SUMMARY_GAIN = 1e-5  # in log-likelihood: a last step of about 0.003 standard errors
# If one node holds more of a case's posterior, the grid pins the effects down, and the
# thresholds look surer than they are.
SHARPEST_POSTERIOR = 0.6
MOST_NODES = 321  # the spacing halved four times


class Fit(NamedTuple):
    """The final model, and the optimum for independent parts that led to it."""

    objective: PenalizedLikelihood
    optimum: Optimum
    independent: Optimum


@dataclass
class LogitProblem:
    """The training data of a logit, and the settings that all its fits share."""

    views: list[Parts]
    labels: Array  # of the cases
    weights: Array  # of the cases
    correlated: bool | str
    max_iter: int
    tol: float

    def fit(self, C: float) -> Fit:
        return self._fit(C, self.tol, earlier=None)

    def fit_without_penalty(self, penalised: Fit, C: float) -> Optimum | None:
        """Step on from the fit at `C`. Returns None if that does not converge."""
        objective, optimum, _ = penalised
        if C < NO_PENALTY:
            tol = SUMMARY_GAIN / (1 + optimum.loss)
            objective, optimum, _ = self._fit(NO_PENALTY, tol, earlier=penalised)
        n_nodes = N_NODES
        while _needs_finer_grid(objective, optimum):
            n_nodes = 2 * n_nodes - 1
            if n_nodes > MOST_NODES:
                return None
            objective = self._objective(NO_PENALTY, correlated=True, n_nodes=n_nodes)
            objective.start = optimum.point
            optimum = minimize(objective, self.max_iter, self.tol)
        return optimum if optimum.converged else None

    def _fit(self, C: float, tol: float, earlier: Fit | None) -> Fit:
        """Fit independent parts, and from there a case effect if one is wanted."""
        objective = self._objective(C, correlated=False)
        if earlier is not None:
            objective.start = earlier.independent.point
        independent = minimize(objective, self.max_iter, tol)
        if not self._wants_effect(objective, independent):
            return Fit(objective, independent, independent)

        objective = self._objective(C, correlated=True)
        objective.start[:-1] = independent.point * WIDENING
        if earlier is not None and earlier.objective.correlated:
            earlier_scale = abs(earlier.optimum.point[-1])
            if earlier_scale > 1:  # nearer to 0, the loss is too flat to start from
                objective.start = earlier.optimum.point
        return Fit(objective, minimize(objective, self.max_iter, tol), independent)

    def _wants_effect(self, objective: PenalizedLikelihood, optimum: Optimum) -> bool:
        if self.correlated != "auto":
            return bool(self.correlated)
        n_parts = sum(len(view.cases) for view in self.views)
        return n_parts > len(self.labels) and objective.suggests_effect(optimum.point)

    def _objective(
        self, C: float, correlated: bool, n_nodes: int = N_NODES
    ) -> PenalizedLikelihood:
        return PenalizedLikelihood(
            self.views, self.labels, self.weights, C, correlated, n_nodes
        )


def _needs_finer_grid(objective: PenalizedLikelihood, optimum: Optimum) -> bool:
    if not objective.correlated:
        return False
    return objective.peak_of_posterior(optimum.point) > SHARPEST_POSTERIOR
