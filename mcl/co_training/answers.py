"""What paper B's curves score: each view's and each rule's answers, round by round."""

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array
from mcl.co_training.cotraining import CoTrainingClassifier
from mcl.labels import NO_LABEL

DIGITS = 12  # Bayesian beliefs often tie; rounding lets the first class win everywhere


def answers_by_round(
    model: CoTrainingClassifier, X: ArrayLike
) -> list[dict[str, Array]]:
    """Give every view's and every rule's answers, before and after each round.

    Parameters
    ----------
    model : fitted CoTrainingClassifier
        If it stopped early, its last answers stand for the remaining rounds.
    X : array-like of shape (n_samples, n_features)

    Returns
    -------
    list of dict, of length `max_iter` + 1
        With the keys of :meth:`CoTrainingClassifier.staged_beliefs`. An answer is a
        position in `classes_`, or -1 where a rule abstains or a view is absent.

    Examples
    --------
    >>> X, y = [[0, 0], [9, 9], [1, 2], [8, 7]], [0, 1, -1, -1]
    >>> model = mcl.CoTrainingClassifier(views=[[0], [1]], unlabeled=-1, random_state=0)
    >>> last = mcl.answers_by_round(model.fit(X, y), [[0, 8]])[-1]
    >>> [int(last[curve][0]) for curve in ("view_1", "view_2", "bayes")]
    [0, 1, -1]
    """
    rounds = []
    for stage in model.staged_beliefs(X):
        rounds.append({curve: _answers(beliefs) for curve, beliefs in stage.items()})
    rounds_left = model.max_iter - model.n_iter_
    return rounds + rounds[-1:] * rounds_left


def _answers(beliefs: Array) -> Array:
    has_answer = (beliefs > 0).any(axis=1)
    return np.where(has_answer, beliefs.round(DIGITS).argmax(axis=1), NO_LABEL)
