"""The likelihood that the trees are boosted on."""

from typing import NamedTuple

import numpy as np

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.parts.copula import TINY, Gumbel

LEAST_SHARE = 1e-3  # of a grade at the start, so that its score is finite


class Evidence(NamedTuple):
    """What is known of the training cases."""

    cases: Array  # each part's case
    grades: Array  # each part's own, or NO_LABEL
    labels: Array  # each case's
    weights: Array  # each case's, with a mean of 1
    n_grades: int


class CompositeLikelihood:
    """The log-likelihood of each case's label, plus that of its parts' known grades."""

    def __init__(self, known: Evidence, dependence: float) -> None:
        self.known = known
        self.copula = Gumbel(dependence, known.cases, len(known.labels))
        self.is_graded = known.grades != NO_LABEL
        self.has_grade = known.grades == np.arange(known.n_grades)[:, None]
        # Once all the parts of a case are graded, its label tells nothing more of them.
        self.label_tells = np.bincount(known.cases, ~self.is_graded) > 0

    def start(self) -> Array:
        """Scores, alike for all parts, that give the grades about their shares."""
        cases, _, labels, weights, n_grades = self.known
        label_shares = np.bincount(labels, weights, n_grades) / weights.sum()
        mean_size = np.average(np.bincount(cases), weights=weights)
        # Solve the copula for the parts of a case of the mean size.
        power = mean_size ** (-1 / self.copula.theta)
        implied = np.diff(label_shares.cumsum() ** power, prepend=0)
        of_parts = np.where(self.is_graded, self.has_grade, implied[:, None])
        shares = np.average(of_parts, axis=1, weights=weights[cases])
        return np.log(shares + LEAST_SHARE)

    def __call__(self, probabilities: Array) -> tuple[Array, Array]:
        """Each case's value, and its gradient in the parts' scores."""
        cases = self.known.cases
        values, gradient = self.copula.log_likelihood(probabilities, self.known.labels)
        if not self.is_graded.any():
            return values, gradient
        chances = (probabilities * self.has_grade).sum(axis=0)
        log_chances = np.log(np.maximum(chances, TINY)) * self.is_graded
        values = values * self.label_tells + np.bincount(cases, log_chances)
        gradient = gradient * self.label_tells[cases]
        return values, gradient + self.has_grade - probabilities * self.is_graded

    def left_out(self, probabilities: Array) -> Array:
        """The terms of wholly graded cases' labels, which do tell of the dependence."""
        values, _ = self.copula.log_likelihood(probabilities, self.known.labels)
        return values * ~self.label_tells
