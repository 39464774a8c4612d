"""The methods compared on graded data, as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

import mcl
from mcl._base import Array, Moments
from mcl.coupled.base import ABSENT
from mcl.labels import NO_LABEL

PAPER_METHODS = ["two_classifiers", "one_classifier", "tri_training", "self_training", "batch"]
SVM_METHODS = [*PAPER_METHODS, "oracle"]
METHODS = [*PAPER_METHODS, "online", "likelihood", "oracle"]


class ViewScaler(TransformerMixin, BaseEstimator):
    """Give every view a total variance of 1, so that one gamma suits views of any width."""

    def __init__(self, views: Sequence[slice], impute: bool = False) -> None:
        self.views = views
        self.impute = impute

    def fit(self, X: Array, y: Any = None) -> Self:
        self.moments_ = Moments(X)
        return self

    def transform(self, X: Array) -> Array:
        scaled = self.moments_.standardize(X)
        for view in self.views:
            scaled[:, view] /= np.sqrt(view.stop - view.start)
        return scaled if self.impute else np.where(np.isnan(X), np.nan, scaled)


def around_svm(method: str, svm: Any, views: Sequence[Any], n_grades: int, seed: int) -> Any:
    """Wrap `svm` in a method. The one classifier is a single view of all the imputed columns."""
    if method == "tri_training":
        svm = mcl.TriTrainingClassifier(svm, unlabeled=NO_LABEL, random_state=seed)
    coupling = {"tri_training": "semi_supervised", "self_training": method, "batch": method}
    return mcl.MaxCoupledClassifier(
        svm,
        views=[slice(None)] if method == "one_classifier" else views,
        classes=range(n_grades),
        method=coupling.get(method, "independent"),
    )


def svm_pipeline(
    method: str, C: float, gamma: float, views: Sequence[slice], n_grades: int, seed: int
) -> Pipeline:
    svm = SVC(C=C, gamma=gamma, random_state=0)
    scaler = ViewScaler(views, impute=method == "one_classifier")
    return make_pipeline(scaler, around_svm(method, svm, views, n_grades, seed))


def gradient_candidates(method: str, views: Sequence[slice], n_grades: int, seed: int) -> list[Any]:
    """The settings of "online" or "likelihood" that cross-validation chooses from."""
    shared: dict[str, Any] = {"views": views, "classes": range(n_grades)}
    if method == "online":
        return [
            mcl.OnlineMaxCoupledClassifier(
                **shared, learning_rate=rate, batch_size=16, max_iter=30, random_state=seed
            )
            for rate in (0.01, 0.03, 0.1)
        ]
    kernel = Nystroem(n_components=60, random_state=seed)
    return [
        mcl.MaxCoupledLogit(**shared, C=C, transformer=transformer, decision="median")
        for transformer, C in [(None, 0.1), (None, 1), (None, 10), (kernel, 10), (kernel, 100)]
    ]


def training_rows(
    method: str, X: Array, views: Sequence[slice], view_grades: Array
) -> tuple[Array, Array]:
    """What a method learns from. The oracle gets each view alone, with its true grade."""
    if method != "oracle":
        return X, view_grades.max(axis=1)
    rows, kept = np.nonzero(view_grades != ABSENT)
    alone = np.full((len(rows), X.shape[1]), np.nan)
    for v, view in enumerate(views):
        alone[kept == v, view] = X[rows[kept == v], view]
    return alone, view_grades[rows, kept]
