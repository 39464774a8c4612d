"""A fitted FewLabelClassifier as plain numbers, and how sure each of its names is."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from mcl._base import Array
from mcl._moments import Moments
from mcl._ties import first_highest
from mcl.few_labels.classifier import FewLabelClassifier
from mcl.hiding import can_hide

SURE = 0.9  # the confidence at which a name is accepted, by default
DIGITS = 4  # of a confidence


class Namer(NamedTuple):
    """All that naming needs. But for the first two, it is in standardised features."""

    mean: Array
    scale: Array
    weights: Array  # (n_features, n_classes)
    offsets: Array
    temperature: float
    centres: Array  # (n_classes, n_features)
    reach: float = np.inf  # a row farther than this from its class is unlike it
    usual: float = np.inf  # the median of those distances
    ceiling: float = 1  # the most confidence that the hidden labels support

    def scores(self, X: Array) -> Array:
        scaled = (X - self.mean) / self.scale
        return (scaled @ self.weights + self.offsets) / self.temperature

    def distances(self, X: Array) -> Array:
        """Return how far each row lies from the centre of the class it is given."""
        scaled = (X - self.mean) / self.scale
        centres = self.centres[self.scores(X).argmax(axis=1)]
        return np.linalg.norm(scaled - centres, axis=1)

    def strangeness(self, X: Array) -> Array:
        """Return a column of divisors for the rows' scores, above 1 for outliers.

        Linear scores are surest of outliers, which are most of the confident errors.
        """
        return np.maximum(self.distances(X) / self.usual, 1)[:, None]

    def confidence(self, X: Array, shares: Array | float = np.nan) -> Array:
        """Return the chance that each row's name is right.

        `shares` are those of the classes where the row was found. If they are NaN, all
        classes are taken as equally common, and `ceiling` limits the confidence.
        """
        scores = self.scores(X)
        log_shares = np.nan_to_num(np.log(shares))
        chances = softmax(scores / self.strangeness(X) + log_shares, axis=1)
        chances *= np.where(np.isnan(shares), self.ceiling, 1)
        names = scores.argmax(axis=1)
        return chances[np.arange(len(X)), names].round(DIGITS)


def hidden_confidence(cv_proba: Array, shares: Array) -> Array:
    """Return the confidence of the names that rows got while their labels were hidden.

    `shares` are as in `Namer.confidence`.
    """
    names = first_highest(cv_proba)
    weighted = cv_proba * np.nan_to_num(shares, nan=1)
    of_name = weighted[np.arange(len(names)), names]
    return (of_name / weighted.sum(axis=1)).round(DIGITS)


def _ceiling(model: FewLabelClassifier, codes: Array) -> float:
    """Return the best accuracy that any number of the surest hidden labels shows."""
    first_of_twins = model.twins_ == np.arange(len(codes))
    hidden = can_hide(codes) & first_of_twins
    chances = model.cv_proba_[hidden]
    right = first_highest(chances) == codes[hidden]
    surest_first = np.argsort(-chances.max(axis=1).round(9), kind="stable")
    n_right = right[surest_first].cumsum()
    n_tried = np.arange(1, len(right) + 1)
    # Agresti and Coull add two right answers and two wrong ones.
    return float(np.max((n_right + 2) / (n_tried + 4)))


def as_namer(model: FewLabelClassifier, X: Array, codes: Array) -> Namer:
    """Return the numbers of a model that was fitted to `X` and `codes`."""
    moments = Moments(X)
    temperature = model.temperature_
    namer = Namer(
        mean=moments.mean,
        scale=moments.scale,
        weights=(model.coef_ * moments.scale * temperature).T,
        offsets=(model.intercept_ + model.coef_ @ moments.mean) * temperature,
        temperature=temperature,
        centres=moments.standardize(model.means_),
        ceiling=_ceiling(model, codes),
    )
    lower, median, upper = np.quantile(namer.distances(X), [0.25, 0.5, 0.75])
    outer_fence = upper + 3 * (upper - lower)  # Tukey's; too near if distances agree
    reach = max(outer_fence, 2 * upper)
    return namer._replace(reach=float(reach), usual=float(median) + 1e-9)
