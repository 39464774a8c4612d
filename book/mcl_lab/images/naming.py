"""What the page of a reader's images and the evidence for it share: a fit as plain numbers."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import softmax

from mcl._base import Array, Moments
from mcl.labels import NO_LABEL
from mcl.semisupervised.few_labels import FewLabelClassifier

REVIEW_BELOW = 0.9


class Axes(NamedTuple):
    """The leading principal components of an embedding."""

    mean: Array
    directions: Array  # (n_features, n_components)

    def project(self, embedded: Array) -> Array:
        return (embedded - self.mean) @ self.directions


def principal_axes(embedded: Array, n_classes: int) -> Axes:
    """Three components a class. Each is then standardised, so a further one adds mostly noise."""
    n_rows, width = embedded.shape
    count = min(max(3 * n_classes, 16), 128, max(n_rows // 5, 1), width)
    mean = embedded.mean(axis=0, dtype=float)
    centred = embedded - mean
    return Axes(mean, eigh(centred.T @ centred, subset_by_index=(width - count, width - 1))[1])


def fit(X: Array, codes: Array, **options: float) -> FewLabelClassifier:
    mark = NO_LABEL if NO_LABEL in codes else None
    return FewLabelClassifier(unlabeled=mark).set_params(**options).fit(X, codes)


class Namer(NamedTuple):
    """A fitted model as plain numbers. All but the first two are in standardised features."""

    mean: Array
    scale: Array
    weights: Array  # (n_features, n_classes)
    offsets: Array
    temperature: float
    centres: Array  # (n_classes, n_features)
    reach: float  # an image farther than this from its class's centre is unlike it

    def probabilities(self, X: Array) -> Array:
        scores = (X - self.mean) / self.scale @ self.weights + self.offsets
        return softmax(scores / self.temperature, axis=1)

    def distances(self, X: Array) -> Array:
        """From each row to the centre of the class that it is given."""
        centres = self.centres[self.probabilities(X).argmax(axis=1)]
        return np.linalg.norm((X - self.mean) / self.scale - centres, axis=1)


def as_numbers(model: FewLabelClassifier, X: Array) -> Namer:
    moments = Moments(X)
    weights = (model.coef_ * moments.scale * model.temperature_).T
    offsets = (model.intercept_ + model.coef_ @ moments.mean) * model.temperature_
    centres = moments.standardize(model.means_)
    namer = Namer(moments.mean, moments.scale, weights, offsets, model.temperature_, centres, 0)
    low, high = np.quantile(namer.distances(X), [0.25, 0.75])
    reach = max(high + 3 * (high - low), 2 * high)  # Tukey's outer fence, if that is wide
    return namer._replace(reach=reach)
