"""Tri-training (Zhou and Li 2005), which is paper A's baseline in section 4.2."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, floor
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from mcl._base import Array, Classifier, Seed
from mcl._fitting import default_svm, fit_clone, seeded
from mcl.labels import NO_LABEL
from mcl.learners import for_codes
from mcl.scoring import UnlabeledMixin

N_CLASSIFIERS = 3
FIRST_ERROR = Fraction(1, 2)  # two teachers must do better than this to teach at all


def _error_rate(answers: Array, truth: Array) -> Fraction:
    """Return the share of wrong answers, which is 1 if there are no answers.

    It is exact, since `rows_to_accept` compares products that are often equal.
    """
    if len(truth) == 0:
        return Fraction(1)
    n_wrong = int((answers != truth).sum())
    return Fraction(n_wrong, len(truth))


def rows_to_accept(
    error: Fraction, last_error: Fraction, offered: int, last_size: int
) -> int:
    """Return how many of the `offered` rows a classifier takes, by Zhou and Li's rule.

    It must get more rows than the `last_size` that it took last time, and yet expect
    fewer wrong labels. Its teachers' error was then `last_error`, and is now `error`.
    """
    if error >= last_error:
        return 0
    # Only from a size above this can one more row still bring fewer wrong labels.
    break_even = error / (last_error - error)
    if last_size == 0:  # it has never been taught
        last_size = floor(break_even + 1)
    if offered <= last_size:
        return 0

    wrong_last_time = last_error * last_size
    if error * offered < wrong_last_time:
        return offered
    if last_size > break_even:
        return ceil(wrong_last_time / error - 1)
    return 0


@dataclass(eq=False, repr=False, kw_only=True)
class TriTrainingClassifier(UnlabeledMixin, Classifier):
    """Three classifiers from bootstrap samples; where two agree, they teach the third.

    The majority predicts, or the first classifier if all three differ. This is paper
    A's semi-supervised baseline (section 4.2), from Zhou and Li, "Tri-training:
    exploiting unlabeled data using three classifiers", IEEE TKDE 17(11), 2005.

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
        For each round, a dict from a classifier's number to the unlabelled rows that
        it took.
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

        given = np.flatnonzero(codes != NO_LABEL)
        self.estimators_ = []
        for rows in rng.choice(given, size=(N_CLASSIFIERS, len(given))):
            self.estimators_.append(fit_clone(learner, X[rows], codes[rows]))

        self.taught_ = self._run_rounds(learner, X, codes, rng)
        self.n_iter_ = len(self.taught_)
        return self

    def _run_rounds(
        self, learner: Any, X: Array, codes: Array, rng: np.random.RandomState
    ) -> list[dict[int, Array]]:
        """Let each two teach the third, until none takes a row. Return `taught_`."""
        labeled = codes != NO_LABEL
        given = np.flatnonzero(labeled)
        votes = self._votes(X)
        last_errors = [FIRST_ERROR] * N_CLASSIFIERS
        last_sizes = [0] * N_CLASSIFIERS
        history = []
        while True:
            taught = {}
            for pupil in range(N_CLASSIFIERS):
                answers = votes[pupil - 1]
                agreed = answers == votes[pupil - 2]
                checked = agreed & labeled
                error = _error_rate(answers[checked], codes[checked])
                offered = np.flatnonzero(agreed & ~labeled)
                size = rows_to_accept(
                    error, last_errors[pupil], len(offered), last_sizes[pupil]
                )
                if size == 0:
                    continue
                last_errors[pupil], last_sizes[pupil] = error, size
                taught[pupil] = np.sort(rng.permutation(offered)[:size])
                rows = np.concatenate([given, taught[pupil]])
                targets = np.where(labeled, codes, answers)
                self.estimators_[pupil] = fit_clone(learner, X[rows], targets[rows])

            history.append(taught)
            if not taught:
                return history
            # Only now, so that all three pupils have had the same round's teachers.
            for pupil in taught:
                votes[pupil] = self.estimators_[pupil].predict(X)

    def _votes(self, X: Array) -> Array:
        """Return each classifier's codes, in shape (3, n_samples)."""
        return np.array([model.predict(X) for model in self.estimators_])

    def _predict_codes(self, X: ArrayLike) -> Array:
        first, second, third = self._votes(self._read_features(X))
        return np.where(second == third, second, first)
