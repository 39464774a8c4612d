"""Choose a logit's settings by its log loss in folds of whole cases.

Cases and grades are numbered from 0.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mcl._base import Array
from mcl.parts.cases import first_rows
from mcl.parts.identifiability import trusting_the_labels

PENALTIES = (0.03, 0.3, 3.0)  # the values of C to choose from
N_FOLDS = 3
ENOUGH_ROWS = 1000  # once folds have held out this many, the others are skipped
LEAST_PROBABILITY = 1e-6  # or a grade that training lacked would cost infinitely much
DECIMALS = 6  # so that rounding error breaks no tie


def log_losses(probabilities: Array, truth: Array) -> Array:
    """Minus the logarithm of the probability that each row gave to its true grade."""
    of_truth = probabilities[np.arange(len(truth)), truth]
    return -np.log(np.maximum(of_truth, LEAST_PROBABILITY))


def best_penalty(
    logit: Any, X: Array, y: Array, cases: Array, *, coupled: bool = False
) -> float:
    """The best of PENALTIES as C. `y` is the grade, or if `coupled` the label."""
    ids = cases if coupled else np.arange(len(X))
    losses = np.zeros(len(PENALTIES))
    for held in _folds(cases):
        train = ~held
        one_per_case = first_rows(ids[held])
        for place, C in enumerate(PENALTIES):
            logit.set_params(C=C)
            logit.fit(X[train], y[train], ids[train])
            forecast = logit.predict_proba(X[held], ids[held])
            row_losses = log_losses(forecast, y[held])
            losses[place] += row_losses[one_per_case].sum()
    return PENALTIES[losses.round(DECIMALS).argmin()]


@trusting_the_labels()  # the held-out grades are the check
def case_effect_helps(
    logit: Any, X: Array, y: Array, cases: Array, grades: Array
) -> bool:
    """Whether the parts' known `grades` are forecast better with a case effect."""
    losses = {False: 0.0, True: 0.0}
    for held in _folds(cases):
        train = ~held
        for correlated in losses:
            logit.set_params(correlated=correlated)
            logit.fit(X[train], y[train], cases[train], grades[train])
            forecast = logit.predict_proba(X[held])
            losses[correlated] += log_losses(forecast, grades[held]).sum()
    return bool(round(losses[True], DECIMALS) < round(losses[False], DECIMALS))


def _folds(cases: Array) -> Iterator[Array]:
    """Mark the rows of each fold of whole cases, until enough have been held out."""
    fold_of_row = cases % N_FOLDS
    for fold in range(N_FOLDS):
        yield fold_of_row == fold
        if np.count_nonzero(fold_of_row <= fold) >= ENOUGH_ROWS:
            break
