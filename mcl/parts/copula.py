r"""The highest grade of parts that move together, as Gumbel's copula has it.

With :math:`\theta = 1 / (1 - \text{dependence})`, a case has
:math:`-\log P(y \le k) = (\sum (-\log F(k)) ^ \theta) ^ {1 / \theta}` over its parts.
Every array has the grades along its first axis.
"""

import numpy as np

from mcl._base import Array
from mcl.ordinal.objective import sum_by

TINY = 1e-12  # the least probability
MOST_DEPENDENCE = 0.95  # beyond it, TINY ** theta would underflow


class Gumbel:
    """Joins the parts of each case. `cases` holds each part's case, numbered from 0."""

    def __init__(self, dependence: float, cases: Array, n_cases: int) -> None:
        self.theta = 1 / (1 - dependence)
        self.cases = cases
        self.n_cases = n_cases

    def _terms(self, cdfs: Array) -> Array:
        return (-np.log(cdfs.clip(TINY, 1 - TINY))) ** self.theta

    def _totals(self, terms: Array) -> Array:
        return sum_by(self.cases, self.n_cases, terms)

    def _joined(self, totals: Array) -> Array:
        return np.exp(-(totals ** (1 / self.theta)))

    def case_cdfs(self, probabilities: Array) -> Array:
        """P(label <= k) for each case, from its parts' own distributions."""
        cdfs = self._joined(self._totals(self._terms(probabilities.cumsum(axis=0))))
        return cdfs / cdfs[-1]

    def given_label(self, probabilities: Array, labels: Array) -> Array:
        """Each part's distribution once its case's label is known."""
        terms = self._terms(probabilities.cumsum(axis=0))
        totals = self._totals(terms)[:, self.cases]
        grades = np.arange(len(terms))[:, None]
        label = labels[self.cases]

        def with_none_above(limit: Array) -> Array:
            """P(this part has each grade, and no part exceeds the limit)."""
            others = np.take_along_axis(totals - terms, limit[None], axis=0)
            joint = np.diff(self._joined(others + terms), axis=0, prepend=0)
            return joint * (grades <= limit)

        joint = with_none_above(label) - with_none_above(label - 1)
        # The floor lets a label that the model deems impossible fall on all its parts.
        joint = np.maximum(joint, TINY**2 * (grades == label))
        return joint / joint.sum(axis=0)

    def log_likelihood(
        self, probabilities: Array, labels: Array
    ) -> tuple[Array, Array]:
        """Each case's log P(label), and its gradient in the scores behind a softmax."""
        label = labels[self.cases]
        grades = np.arange(len(probabilities))[:, None]
        within = probabilities * (grades <= label), probabilities * (grades < label)
        cdfs = np.array([shares.sum(axis=0) for shares in within]).clip(TINY, 1 - TINY)
        hazards = -np.log(cdfs)
        terms = hazards**self.theta
        totals = self._totals(terms)
        case_hazards = totals ** (1 / self.theta)
        case_cdfs = np.exp(-case_hazards)
        chance = np.maximum(case_cdfs[0] - case_cdfs[1], TINY)
        # The slopes of the log-likelihood in a part's log F(label) and -log F(label - 1).
        of_case = (
            case_cdfs / chance * case_hazards / np.maximum(totals, TINY**self.theta)
        )
        upper, lower = of_case.take(self.cases, axis=1) * terms / hazards
        gradient = within[0] * (upper / cdfs[0]) - within[1] * (lower / cdfs[1])
        return np.log(chance), gradient - probabilities * (upper - lower)
