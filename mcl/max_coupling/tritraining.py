"""Tri-training (Zhou and Li 2005), paper A's semi-supervised baseline."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, floor
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from mcl._base import Array, Classifier, Seed, default_svm, fit_clone, seeded
from mcl.labels import NO_LABEL
from mcl.learners import for_codes
from mcl.scoring import UnlabeledMixin


def _error_rate(answers: Array, truth: Array) -> Fraction:
    """Exact, as the acceptance rule compares products that are often equal. 1 without answers."""
    return (
        Fraction(int((answers != truth).sum()), len(truth))
        if len(truth)
        else Fraction(1)
    )


def rows_to_accept(
    error: Fraction, last_error: Fraction, offered: int, last_size: int
) -> int:
    """How many of the `offered` rows keep the expected number of wrong labels falling."""
    if error >= last_error:
        return 0
    break_even = error / (last_error - error)
    last_size = last_size or floor(break_even + 1)
    if last_size >= offered:
        return 0
    if error * offered < last_error * last_size:
        return offered
    return ceil(last_error * last_size / error - 1) if last_size > break_even else 0


@dataclass(eq=False, repr=False, kw_only=True)
class TriTrainingClassifier(UnlabeledMixin, Classifier):
    """Three classifiers from bootstrap samples; where two agree, they teach the third.

    Prediction is by majority, and by the first classifier when all three differ. This is paper A's
    semi-supervised baseline (section 4.2), from Zhou and Li, "Tri-training: exploiting unlabeled
    data using three classifiers", IEEE TKDE 17(11), 2005.

    Parameters
    ----------
    estimator : classifier, default=None
        Needs only `predict`. None is an RBF SVM that imputes and scales.
    unlabeled : label, default=None
        As in :class:`CoTrainingClassifier`.
    random_state : int, RandomState or None, default=None
        Seeds the sampling, and the base estimator if it has no seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    estimators_ : list of three classifiers
        They see classes as 0..K-1.
    taught_ : list
        For each round, a dict from a classifier's number to the unlabelled rows that it took.
    n_iter_ : int
        Rounds run. The last one is the first in which no classifier took any row.

    Examples
    --------
    >>> X, y = np.arange(20).reshape(-1, 1), [0] * 7 + [-1] * 6 + [1] * 7
    >>> model = mcl.TriTrainingClassifier(unlabeled=-1, random_state=0).fit(X, y)
    >>> model.predict([[3], [16]]).tolist()
    [0, 1]
    """

    estimator: Any = field(default=None, kw_only=False)
    unlabeled: Any = None
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X = self._read_features(X, reset=True)
        codes = self._read_labels(y, len(X))
        rng = check_random_state(self.random_state)
        learner = default_svm() if self.estimator is None else self.estimator
        learner = seeded(for_codes(learner, self.classes_), rng)
        labeled = codes != NO_LABEL
        given = np.flatnonzero(labeled)
        bootstraps = rng.choice(given, size=(3, len(given)))
        self.estimators_ = [
            fit_clone(learner, X[rows], codes[rows]) for rows in bootstraps
        ]

        votes = self._votes(X)
        last_errors, last_sizes = [Fraction(1, 2)] * 3, [0] * 3
        self.taught_: list[dict[int, Array]] = []
        while not self.taught_ or self.taught_[-1]:
            taught = {}
            for pupil in range(3):
                answers, second_answers = votes[pupil - 1], votes[pupil - 2]
                agreed = answers == second_answers
                error = _error_rate(answers[agreed & labeled], codes[agreed & labeled])
                offered = np.flatnonzero(agreed & ~labeled)
                size = rows_to_accept(
                    error, last_errors[pupil], len(offered), last_sizes[pupil]
                )
                if size:
                    taught[pupil] = np.sort(rng.permutation(offered)[:size])
                    last_errors[pupil], last_sizes[pupil] = error, size
                    rows = np.concatenate([given, taught[pupil]])
                    targets = np.where(labeled, codes, answers)
                    self.estimators_[pupil] = fit_clone(learner, X[rows], targets[rows])
            for pupil in taught:
                votes[pupil] = self.estimators_[pupil].predict(X)
            self.taught_.append(taught)
        self.n_iter_ = len(self.taught_)
        return self

    def _votes(self, X: Array) -> Array:
        return np.array([model.predict(X) for model in self.estimators_])

    def _predict_codes(self, X: ArrayLike) -> Array:
        first, second, third = self._votes(self._read_features(X))
        return np.where(second == third, second, first)
