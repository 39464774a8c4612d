"""From a rule's beliefs to probabilities. This is ours, and not in paper B.

Beliefs are often exactly 0 or 1. We soften them with the views' probabilities, and
divide their logarithms by a temperature that is fitted to hidden labels.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.special import softmax

from mcl._base import Array
from mcl.hiding import fit_temperature, hidden_in_turn

LEAST_SUPPORT = 0.01  # what a class keeps when every view is sure of another
UNCHECKED = 100.0  # a temperature that leaves the classes all but equally probable


def soft_scores(beliefs: Array, probabilities: list[Array]) -> Array:
    """Return the log of the mean of a rule's beliefs and the views' probabilities.

    The class that the rule chooses is kept in the lead.
    """
    support = np.nanmean([beliefs, *probabilities], axis=0)
    rows = np.arange(len(beliefs))
    chosen = beliefs.argmax(axis=1)
    support[rows, chosen] = support.max(axis=1) + LEAST_SUPPORT
    return np.log(support + LEAST_SUPPORT)


def held_out_temperature(score_hidden: Callable[[Array], Array], codes: Array) -> float:
    """Return the temperature that suits labelled rows which training has not seen.

    `score_hidden(rows)` trains without those rows, and returns their scores.
    """
    scores, truths = [], []
    for hidden, _ in hidden_in_turn(codes):
        # A view, or its learner, may be unable to do with fewer labels.
        with suppress(ValueError):
            scores.append(score_hidden(hidden))
            truths.append(codes[hidden])
    if not scores:
        return UNCHECKED
    truth = np.concatenate(truths)
    return fit_temperature(np.vstack(scores), truth, weights=np.ones(len(truth)))


def as_probabilities(scores: Array, temperature: float, n_labels: int) -> Array:
    """Return the softmax of the scores, in which no class is impossible."""
    # A few labels cannot rule a class out, however far the views lean (Laplace's rule).
    n_classes = scores.shape[1]
    least = 1 / (n_labels + 2) / n_classes
    probabilities = np.maximum(softmax(scores / temperature, axis=1), least)
    return probabilities / probabilities.sum(axis=1, keepdims=True)
