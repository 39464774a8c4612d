"""How a logit joins the parts of a case: it adds one normal amount to all scores.

Given that amount, the parts are independent. A part's margins are its thresholds less
its score, so that P(grade <= k) is the logistic function of margin k.
"""

import numpy as np
from scipy.special import softmax

from mcl._base import Array
from mcl.ordinal.numerics import effect_nodes, log_logistic, sum_by

# These bounds let a label that the model deems impossible fall on all its parts alike.
LOG_NEVER = -1e4
LOG_ALWAYS = -1e-300


class CaseEffect:
    """Joins the parts of each case. `cases` holds each part's case, numbered from 0."""

    def __init__(self, scale: float, cases: Array, n_cases: int) -> None:
        nodes, self.prior = effect_nodes(correlated=scale > 0)
        self.effects = scale * nodes
        self.cases = cases
        self.n_cases = n_cases

    def _totals(self, values: Array) -> Array:
        return sum_by(self.cases, self.n_cases, values)

    def case_cdfs(self, margins: Array) -> Array:
        """P(label <= k), shaped (grade, case), from margins shaped (grade, part)."""
        cdfs = np.zeros((len(margins), self.n_cases))
        for effect, prior in zip(self.effects, self.prior, strict=True):
            log_cdfs = log_logistic(margins - effect)
            cdfs += prior * np.exp(self._totals(log_cdfs))
        return cdfs / cdfs[-1]

    def given_label(self, margins: Array, labels: Array) -> Array:
        """Each part's distribution, shaped (grade, part), once the labels are known."""
        effects = self.effects[:, None]
        parts = np.arange(len(self.cases))
        label = labels[self.cases]
        margin_at_label = margins[label, parts]
        margin_below_label = np.where(label > 0, margins[label - 1, parts], -np.inf)

        # The arrays below are shaped (effect, part). All their probabilities are given
        # that no part exceeds the label, so a part either reaches it or misses it.
        log_upto = np.maximum(log_logistic(margin_at_label - effects), LOG_NEVER)
        log_misses = log_logistic(margin_below_label - effects) - log_upto
        log_misses = log_misses.clip(LOG_NEVER, LOG_ALWAYS)
        log_all_miss = self._totals(log_misses)[:, self.cases]
        log_joint = np.log(self.prior)[:, None] + self._totals(log_upto)
        posterior = softmax(log_joint, axis=0)[:, self.cases]
        it_reaches = posterior * -np.expm1(log_misses)
        any_reaches = posterior * -np.expm1(log_all_miss)
        another_reaches = posterior * -np.expm1(log_all_miss - log_misses)

        # A part is below the label only if another one reaches it.
        cdfs = np.zeros(margins.shape)
        for k, margin in enumerate(margins):
            log_cdf = np.minimum(log_logistic(margin - effects) - log_upto, log_misses)
            cdfs[k] = (another_reaches * np.exp(log_cdf)).sum(axis=0)
        joint = np.diff(cdfs, axis=0, prepend=0)
        joint[label, parts] = it_reaches.sum(axis=0)
        return joint / any_reaches.sum(axis=0)
