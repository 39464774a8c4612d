"""The methods as scikit-learn estimators, each built for a problem."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

import mcl
from mcl._base import Array, Moments, default_svm
from mcl.labels import NO_LABEL
from mcl_lab.studies.shared.method import Method, Problem

SVM_ROWS = 3000  # an SVM's time grows with the square of the rows
ALL_COLUMNS = [slice(None)]


class ViewScaler(TransformerMixin, BaseEstimator):
    """Give every view a total variance of 1, so that one gamma suits views of any width.

    A gap in a view counts as the mean. An absent view stays absent, unless `impute` is set.
    """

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
            if not self.impute:
                scaled[np.isnan(X[:, view]).all(axis=1), view] = np.nan
        return scaled


def candidates(method: Method, problem: Problem) -> list[Any]:
    """The estimators that tuning chooses from. SVMs come from the smoothest up."""
    if wrap := method.around_svm:
        return [
            make_pipeline(
                ViewScaler(problem.views, impute=method.joins_views),
                wrap(SVC(C=C, gamma=gamma, random_state=0), problem),
            )
            for gamma, C in product(*problem.grid)
        ]
    if method.choices:
        return method.choices(problem)
    assert method.preset, f"{method.name} has no estimator"
    return [method.preset(problem)]


def per_view(coupling: str, learner: Any, problem: Problem) -> mcl.MaxCoupledClassifier:
    return mcl.MaxCoupledClassifier(
        learner, views=problem.views, classes=problem.classes, method=coupling
    )


def one_classifier(svm: Any, problem: Problem) -> mcl.MaxCoupledClassifier:
    return per_view("independent", svm, problem._replace(views=ALL_COLUMNS))


def tri_training(learner: Any, problem: Problem) -> mcl.TriTrainingClassifier:
    return mcl.TriTrainingClassifier(learner, unlabeled=NO_LABEL, random_state=problem.seed)


def tri_training_per_view(svm: Any, problem: Problem) -> mcl.MaxCoupledClassifier:
    return per_view("semi_supervised", tri_training(svm, problem), problem)


def online(problem: Problem, rate: float = 0.02, passes: int = 20) -> Any:
    return mcl.OnlineMaxCoupledClassifier(
        views=problem.views,
        classes=problem.classes,
        learning_rate=rate,
        batch_size=16,
        max_iter=passes,
        random_state=problem.seed,
    )


def online_choices(problem: Problem) -> list[Any]:
    return [online(problem, rate, passes=30) for rate in (0.01, 0.03, 0.1)]


def likelihood(problem: Problem, C: float = 1.0, transformer: Any = None) -> Any:
    return mcl.MaxCoupledLogit(
        views=problem.views,
        classes=problem.classes,
        C=C,
        transformer=transformer,
        decision="median",
    )


def likelihood_choices(problem: Problem) -> list[Any]:
    kernel = Nystroem(n_components=60, random_state=problem.seed)
    linear = [likelihood(problem, C) for C in (0.1, 1, 10)]
    return linear + [likelihood(problem, C, kernel) for C in (10, 100)]


def ordinal_logit(problem: Problem) -> Any:
    """Ordinal regression, which is the likelihood model with a single view."""
    return likelihood(problem._replace(views=ALL_COLUMNS))


def logit_per_view(coupling: str, problem: Problem) -> list[mcl.MaxCoupledClassifier]:
    return [per_view(coupling, ordinal_logit(problem), problem)]


def logistic() -> mcl.NewtonLogisticRegression:
    return mcl.NewtonLogisticRegression(C=1)


def preset_learner(problem: Problem) -> Any:
    return default_svm() if problem.n_rows <= SVM_ROWS else logistic()


def preset_per_view(coupling: str, problem: Problem) -> mcl.MaxCoupledClassifier:
    return per_view(coupling, preset_learner(problem), problem)


def on_all_columns(learner: Any) -> Pipeline:
    """A baseline. It sees which cells were blank, since an absent view can itself be telling."""
    return make_pipeline(SimpleImputer(add_indicator=True, keep_empty_features=True), learner)


def commonest_label(problem: Problem) -> DummyClassifier:
    return DummyClassifier()


def co_training(problem: Problem, **options: Any) -> mcl.CoTrainingClassifier:
    return mcl.CoTrainingClassifier(
        logistic(), views=problem.views, random_state=problem.seed, **options
    )
