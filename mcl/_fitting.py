"""Making, seeding and fitting the base learners inside our estimators."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mcl._base import Array, fitting_a_part


class OneClassModel:
    """Stands in for a base learner that saw one class, which most of them refuse."""

    def __init__(self, code: int) -> None:
        self.classes_ = np.array([code])

    def predict(self, X: Array) -> Array:
        return np.repeat(self.classes_, len(X))

    def predict_proba(self, X: Array) -> Array:
        return np.ones((len(X), 1))


def fit_part(learner: Any, X: Array, codes: Array) -> Any:
    """Fit `learner` itself, as a part of one of our estimators."""
    token = fitting_a_part.set(True)
    try:
        return learner.fit(X, codes)
    finally:
        fitting_a_part.reset(token)


def fit_clone(estimator: Any, X: Array, codes: Array) -> Any:
    """Return a fitted copy of `estimator`, or a stand-in if there is only one class."""
    if (codes == codes[0]).all():
        return OneClassModel(codes[0])
    return fit_part(clone(estimator), X, codes)


def default_svm() -> Any:
    imputer = SimpleImputer(keep_empty_features=True)
    # Without a seed, an SVC draws from numpy's global generator, and for no purpose.
    return make_pipeline(imputer, StandardScaler(), SVC(random_state=0))


def draw_seed(rng: np.random.RandomState) -> int:
    return rng.randint(2**31 - 1)  # the largest that every platform accepts


def seeded(estimator: Any, rng: np.random.RandomState) -> Any:
    """Return `estimator` with its unset seeds filled, so that one seed fixes a fit."""
    seed = draw_seed(rng)
    unset = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    }
    return clone(estimator).set_params(**unset) if unset else estimator
