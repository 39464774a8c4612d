"""How often a method's answers are right, learnt from its held-out answers."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix

from mcl._base import Array

SURE = 7.0  # log odds beyond this say no more than that a method is sure
DIGITS = 3  # of a confidence as it is reported
PRIOR_MISSES = 0.5  # added to every count, so that no class is ruled out
TINY = 1e-9  # keeps the shares defined where a method gives all to its answer


def scores_from_chances(chances: Array, codes: Array) -> Array:
    """The log odds of each row's answer."""
    of_answer = chances[np.arange(len(codes)), codes]
    return logit(of_answer).clip(-SURE, SURE)


def scores_from_margins(model: Any, X: Array) -> Array:
    """How far each answer is ahead of the runner-up, or 0 if the model cannot tell."""
    n_classes = len(getattr(model, "classes_", ()))
    if n_classes < 2 or not hasattr(model, "decision_function"):
        return np.zeros(len(X))
    values = model.decision_function(X)
    if values.ndim == 1:
        return np.abs(values).clip(max=SURE)
    runner_up, best = np.sort(values)[:, -2:].T
    return (best - runner_up).clip(max=SURE)


@dataclass
class Confidence:
    """The chance that an answer is right: a logistic model of its score and class."""

    slope: float
    offsets: list[float]  # one for each predicted class
    # The held-out cases, by true and predicted class.
    confusion: list[list[int]] = field(default_factory=list)

    @classmethod
    def learn(cls, codes: Array, scores: Array, truth: Array, n_classes: int) -> Self:
        """Fit to held-out answers: their predicted `codes`, `scores` and true codes."""
        features = np.column_stack([scores, np.eye(n_classes)[codes]])
        # One made-up miss and one made-up hit keep a faultless record short of 1.
        typical = features.mean(axis=0)
        features = np.vstack([features, typical, typical])
        is_right = [*(codes == truth), False, True]

        model = LogisticRegression(solver="newton-cholesky", tol=1e-9)
        model.fit(features, is_right)
        slope, *offsets = model.coef_[0]
        confusion = confusion_matrix(truth, codes, labels=range(n_classes))
        return cls(
            slope=float(slope),
            offsets=(offsets + model.intercept_).tolist(),
            confusion=confusion.tolist(),
        )

    def of(self, codes: Array, scores: Array) -> Array:
        """The chance that each answer is right."""
        log_odds = self.slope * scores + np.array(self.offsets)[codes]
        return expit(log_odds).round(DIGITS)

    def of_every_class(
        self, codes: Array, scores: Array, chances: Array | None
    ) -> Array:
        """A probability for each class, of which the answer's is its confidence.

        The other classes share the rest as the method's own `chances` do, or else as
        its held-out mistakes did.
        """
        if chances is None:
            shares = np.transpose(self.confusion)[codes] + PRIOR_MISSES
        else:
            shares = chances + TINY
        is_answer = codes[:, None] == range(len(self.offsets))
        shares = np.where(is_answer, 0, shares)
        right = self.of(codes, scores)[:, None]
        others = (1 - right) * shares / shares.sum(axis=1, keepdims=True)
        return np.where(is_answer, right, others)
