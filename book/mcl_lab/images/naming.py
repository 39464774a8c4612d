"""What the page of a reader's images and the evidence for it share: a fit as plain numbers."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator
from scipy.linalg import eigh
from scipy.special import softmax
from scipy.stats import chisquare

from mcl._base import Array, Moments
from mcl._ties import first_highest
from mcl.few_labels.classifier import FewLabelClassifier
from mcl.hiding import can_hide
from mcl.labels import NO_LABEL

REVIEW_BELOW = 0.9


def _finite(values: Any) -> Array:
    if (array := np.array(values)).dtype.kind not in "fi":
        raise ValueError("it must hold numbers")
    return np.asarray_chkfinite(array, float)


Numbers = Annotated[
    Array, PlainValidator(_finite), PlainSerializer(np.ndarray.tolist, list)
]


class Kept(BaseModel):
    """A part of model.json."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Axes(Kept):
    """The leading principal components of an embedding."""

    mean: Numbers
    directions: Numbers  # (n_features, n_components)

    def project(self, embedded: Array) -> Array:
        return (embedded - self.mean) @ self.directions


def principal_axes(embedded: Array, n_classes: int) -> Axes:
    """Three components a class. Each is then standardised, so a further one adds mostly noise."""
    n_rows, width = embedded.shape
    count = min(max(3 * n_classes, 16), 128, max(n_rows // 5, 1), width)
    mean = embedded.mean(axis=0, dtype=float)
    centred = embedded - mean
    _, directions = eigh(
        centred.T @ centred, subset_by_index=(width - count, width - 1)
    )
    return Axes(mean=mean, directions=directions)


def fit(X: Array, codes: Array, pool: Array, **options: Any) -> FewLabelClassifier:
    """Answers in the `pool` that show an uneven mix overrule its looks."""
    answers = np.bincount(codes[pool & (codes != NO_LABEL)], minlength=codes.max() + 1)
    if answers.any() and chisquare(answers).pvalue < 0.05:
        options["uneven"] = True
    mark = NO_LABEL if NO_LABEL in codes else None
    return FewLabelClassifier(unlabeled=mark, **options).fit(X, codes)


class Namer(Kept):
    """A fitted model as plain numbers. All but the first two are in standardised features."""

    mean: Numbers
    scale: Numbers
    weights: Numbers  # (n_features, n_classes)
    offsets: Numbers
    temperature: float = Field(gt=0)
    centres: Numbers  # (n_classes, n_features)
    reach: float  # an image farther than this from its class's centre is unlike it
    usual: float = Field(default=np.inf, gt=0)  # the median of those distances
    ceiling: float = 1  # the most confidence that the hidden labels support

    def scores(self, X: Array) -> Array:
        return (
            (X - self.mean) / self.scale @ self.weights + self.offsets
        ) / self.temperature

    def distances(self, X: Array) -> Array:
        """From each row to the centre of the class that it is given."""
        centres = self.centres[self.scores(X).argmax(axis=1)]
        return np.linalg.norm((X - self.mean) / self.scale - centres, axis=1)

    def confidence(self, X: Array, shares: Array | float = np.nan) -> Array:
        """The chance that each row's name is right among classes of these `shares`, if known."""
        scores = self.scores(X)
        # Linear scores are at their surest for outliers, which are most of the confident errors.
        flatter = scores / np.maximum(self.distances(X) / self.usual, 1)[:, None]
        chances = softmax(flatter + np.nan_to_num(np.log(shares)), axis=1)
        chances *= np.where(np.isnan(shares), self.ceiling, 1)
        return chances[np.arange(len(X)), scores.argmax(axis=1)].round(4)


def as_numbers(model: FewLabelClassifier, X: Array, codes: Array) -> Namer:
    moments, hidden = Moments(X), can_hide(codes) & (model.twins_ == np.arange(len(X)))
    chances = model.cv_proba_[hidden]
    surest_first = np.argsort(-chances.max(axis=1).round(9), kind="stable")
    right = (first_highest(chances) == codes[hidden])[surest_first].cumsum()
    namer = Namer(
        mean=moments.mean,
        scale=moments.scale,
        weights=(model.coef_ * moments.scale * model.temperature_).T,
        offsets=(model.intercept_ + model.coef_ @ moments.mean) * model.temperature_,
        temperature=model.temperature_,
        centres=moments.standardize(model.means_),
        reach=0,
        ceiling=np.max(
            (right + 2) / (np.arange(1, len(right) + 1) + 4)
        ),  # Agresti and Coull
    )
    low, usual, high = np.quantile(namer.distances(X), [0.25, 0.5, 0.75])
    reach = max(
        high + 3 * (high - low), 2 * high
    )  # Tukey's outer fence, if that is wide
    return namer.model_copy(
        update={"reach": float(reach), "usual": float(usual) + 1e-9}
    )
