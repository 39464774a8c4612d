"""The methods that are tried on a reader's table, at settings fixed in advance.

A model that keeps its rows is fitted again when it is opened, so these settings are part of it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import mcl
from mcl._base import default_svm
from mcl.labels import NO_LABEL
from mcl_lab.own_methods import OwnMethod
from mcl_lab.tables.curves import Curves

SVM_ROWS = 3000  # an SVM's time grows with the square of the rows
LIKELIHOOD = "likelihood"


class Problem(NamedTuple):
    """What an estimator is built for. Its labels are the codes in `classes`."""

    views: Sequence[slice]
    n_classes: int
    n_rows: int
    seed: int

    @property
    def layout(self) -> dict[str, Any]:
        return {"views": self.views, "classes": list(range(self.n_classes))}


class Method(NamedTuple):
    name: str
    title: str
    preset: Callable[[Problem], Any] | None = None
    baseline: bool = False  # what a method must beat to be recommended
    needs_order: bool = False  # of the classes
    needs_unlabelled: bool = False
    max_rows: float = np.inf
    keeps_rows_up_to: float = 0  # cases; its model then holds training rows, as an SVM does
    file: str = "results"  # for its errors. The rows of results.csv are the same in every release


def logistic() -> mcl.NewtonLogisticRegression:
    return mcl.NewtonLogisticRegression(C=1)


def _learner(problem: Problem) -> Any:
    return default_svm() if problem.n_rows <= SVM_ROWS else logistic()


def _per_view(coupling: str, problem: Problem) -> Any:
    return mcl.MaxCoupledClassifier(_learner(problem), method=coupling, **problem.layout)


def _curved_batch(problem: Problem) -> Any:
    return mcl.MaxCoupledClassifier(Curves(), method="batch", **problem.layout)


def _online(problem: Problem) -> Any:
    steps: dict[str, Any] = {"learning_rate": 0.02, "batch_size": 16, "max_iter": 20}
    return mcl.OnlineMaxCoupledClassifier(random_state=problem.seed, **steps, **problem.layout)


def _likelihood(problem: Problem) -> Any:
    return mcl.MaxCoupledLogit(C=1.0, correlated=False, decision="median", **problem.layout)


def _ordinal(problem: Problem) -> Any:
    return _likelihood(problem._replace(views=[slice(None)]))


def _co_training(problem: Problem, **options: Any) -> Any:
    options |= {"views": problem.views, "random_state": problem.seed}
    return mcl.CoTrainingClassifier(logistic(), calibrate=False, **options)


def _tri_training(problem: Problem) -> Any:
    learner = _learner(problem)
    return mcl.TriTrainingClassifier(learner, unlabeled=NO_LABEL, random_state=problem.seed)


def _em(problem: Problem) -> Any:
    return mcl.SemiSupervisedLDA(unlabeled=NO_LABEL, balance=True)


def on_all_columns(learner: Any) -> Any:
    """A baseline. It sees which cells were blank, since an absent view can itself be telling."""
    return make_pipeline(SimpleImputer(add_indicator=True, keep_empty_features=True), learner)


def _baseline(name: str, title: str, learner: Callable[[Problem], Any], **facts: Any) -> Method:
    return Method(name, title, lambda p: on_all_columns(learner(p)), baseline=True, **facts)


_graded = partial(Method, needs_order=True)
_with_unlabelled = partial(Method, needs_unlabelled=True)
_SVM: dict[str, Any] = {"keeps_rows_up_to": SVM_ROWS}
_CURVED: dict[str, Any] = {"file": "results_curves"}
# In the order of the results, where the earlier method wins a tie.
_RECORDS = [
    Method("constant", "commonest label", lambda _: DummyClassifier(), baseline=True),
    _baseline("logistic", "logistic regression", lambda _: logistic()),
    _baseline("svm", "SVM", lambda _: default_svm(), max_rows=SVM_ROWS, **_SVM),
    _baseline("ordinal", "ordinal regression", _ordinal, needs_order=True),
    _baseline("curves", "smooth curves", lambda _: Curves(), **_CURVED),
    _graded("two_classifiers", "two classifiers", partial(_per_view, "independent"), **_SVM),
    _graded("self_training", "self-training", partial(_per_view, "self_training"), **_SVM),
    _graded("batch", "batch", partial(_per_view, "batch"), **_SVM),
    _graded("batch_curves", "batch with curves", _curved_batch, max_rows=SVM_ROWS, **_CURVED),
    _graded("online", "on-line", _online),
    _graded(LIKELIHOOD, "likelihood (ours)", _likelihood),
    Method("product", "product", partial(_co_training, rule="product", max_iter=0)),
    _with_unlabelled("co_training", "co-training", partial(_co_training, unlabeled=NO_LABEL)),
    _with_unlabelled("tri_training", "tri-training", _tri_training, **_SVM),
    _with_unlabelled("em", "LDA with unlabelled rows", _em),
]
CATALOGUE = {method.name: method for method in _RECORDS}
TREES = Method("trees", "the boosted trees", file="results_trees")  # for cases, so Fit builds it
METHODS = CATALOGUE | {TREES.name: TREES}


def resolve(name: str) -> Method:
    """Find a method. For a reader's own, this runs its file."""
    if name in METHODS:
        return METHODS[name]
    own = OwnMethod(name)
    return Method(
        own.name, own.title, lambda p: own.build(**p.layout, seed=p.seed), keeps_rows_up_to=np.inf
    )
