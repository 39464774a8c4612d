r"""The highest grade of parts that move together, as Gumbel's copula has it.

Call :math:`-\log F(k)` a part's hazard, and :math:`-\log P(y \le k)` its case's. With
:math:`\theta = 1 / (1 - \text{dependence})`, each part has the term
:math:`\text{hazard}^\theta`, and their total is the case's hazard to the same power.
Every array has the grades along its first axis.
"""

import numpy as np

from mcl._base import Array
from mcl.ordinal.numerics import sum_by

TINY = 1e-12  # the least probability
MOST_DEPENDENCE = 0.95  # beyond it, TINY ** theta would underflow


class Gumbel:
    """Joins the parts of each case. `cases` holds each part's case, numbered from 0."""

    def __init__(self, dependence: float, cases: Array, n_cases: int) -> None:
        self.theta = 1 / (1 - dependence)
        self.cases = cases
        self.n_cases = n_cases

    def _terms(self, probabilities: Array) -> Array:
        cdfs = probabilities.cumsum(axis=0).clip(TINY, 1 - TINY)
        return (-np.log(cdfs)) ** self.theta

    def _totals(self, terms: Array) -> Array:
        return sum_by(self.cases, self.n_cases, terms)

    def _joined(self, totals: Array) -> Array:
        """The probability that belongs to a total of terms."""
        return np.exp(-(totals ** (1 / self.theta)))

    def case_cdfs(self, probabilities: Array) -> Array:
        """P(label <= k) for each case, from its parts' own distributions."""
        cdfs = self._joined(self._totals(self._terms(probabilities)))
        return cdfs / cdfs[-1]

    def given_label(self, probabilities: Array, labels: Array) -> Array:
        """Each part's distribution once its case's label is known."""
        terms = self._terms(probabilities)
        terms_of_others = self._totals(terms)[:, self.cases] - terms
        grades = np.arange(len(terms))[:, None]
        label = labels[self.cases]

        def with_none_above(limit: Array) -> Array:
            """P(this part has each grade, and no part exceeds the limit)."""
            others = np.take_along_axis(terms_of_others, limit[None], axis=0)
            joint = np.diff(self._joined(others + terms), axis=0, prepend=0)
            return np.where(grades <= limit, joint, 0)

        joint = with_none_above(label) - with_none_above(label - 1)
        # The floor lets a label that the model deems impossible fall on all its parts.
        floor = np.where(grades == label, TINY**2, 0)
        joint = np.maximum(joint, floor)
        return joint / joint.sum(axis=0)

    def log_likelihood(
        self, probabilities: Array, labels: Array
    ) -> tuple[Array, Array]:
        """Each case's log P(label), and its gradient in the scores behind a softmax."""
        label = labels[self.cases]
        grades = np.arange(len(probabilities))[:, None]
        is_upto = grades <= label
        is_below = grades < label
        upto = probabilities * is_upto
        below = probabilities * is_below

        # These have a row for "up to the label", and a row for "below it".
        cdfs = np.array([upto.sum(axis=0), below.sum(axis=0)]).clip(TINY, 1 - TINY)
        hazards = -np.log(cdfs)
        terms = hazards**self.theta
        totals = self._totals(terms)
        case_hazards = totals ** (1 / self.theta)
        case_cdfs = np.exp(-case_hazards)
        chance = np.maximum(case_cdfs[0] - case_cdfs[1], TINY)

        # The slopes of log(chance) in a part's log F(label) and its -log F(label - 1).
        totals = np.maximum(totals, TINY**self.theta)
        of_case = case_cdfs / chance * case_hazards / totals
        upper, lower = of_case.take(self.cases, axis=1) * terms / hazards

        # Then through the softmax, in place, since this is the fit's inner loop.
        gradient = upto
        gradient *= upper / cdfs[0]
        below *= lower / cdfs[1]
        gradient -= below
        gradient -= probabilities * (upper - lower)
        return np.log(chance), gradient


def joined_uniforms(
    cases: Array, dependence: float, rng: np.random.RandomState
) -> Array:
    """Draw a uniform number for each part, joined within a case by the copula."""
    alpha = 1 - dependence
    n_cases = cases.max() + 1
    # The parts of a case share one positive stable variable.
    angle = rng.uniform(0, np.pi, n_cases)
    ratio = np.sin(dependence * angle) / rng.exponential(size=n_cases)
    scale = ratio ** (dependence / alpha)
    stable = scale * np.sin(alpha * angle) / np.sin(angle) ** (1 / alpha)
    own = rng.exponential(size=len(cases))
    return np.exp(-((own / stable[cases]) ** alpha))
