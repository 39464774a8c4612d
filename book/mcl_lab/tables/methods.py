"""The methods that are tried on a reader's table, at settings fixed in advance.

A model that keeps its rows is fitted again when it is opened, so these settings are part of it.
"""

from functools import partial
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import mcl
from mcl._base import default_svm
from mcl.labels import NO_LABEL
from mcl.parts.curves import Curves
from mcl_lab.own_methods import OwnMethod

SVM_ROWS = 3000  # an SVM's time grows with the square of the rows
BASELINES = [
    "constant",
    "logistic",
    "svm",
    "ordinal",
    "curves",
]  # what a method must beat
OF_PARTS = LIKELIHOOD, TREES = (
    "likelihood",
    "trees",
)  # these take cases, and shared columns


class Method(NamedTuple):
    name: str
    title: str
    needs: Literal["", "grades", "unlabelled rows", "case"] = ""
    keeps_rows_up_to: float = (
        0  # cases; its model then holds training rows, as an SVM does
    )
    max_rows: float = np.inf
    file: str = "results"  # for its errors. The rows of results.csv are the same in every release
    own: OwnMethod | None = None


# In the order of the results, where the earlier method wins a tie.
_METHODS = [
    Method("constant", "commonest label"),
    Method("logistic", "logistic regression"),
    Method("svm", "SVM", keeps_rows_up_to=SVM_ROWS, max_rows=SVM_ROWS),
    Method("ordinal", "ordinal regression", "grades"),
    Method("curves", "smooth curves", file="results_curves"),
    Method("two_classifiers", "two classifiers", "grades", keeps_rows_up_to=SVM_ROWS),
    Method("self_training", "self-training", "grades", keeps_rows_up_to=SVM_ROWS),
    Method("batch", "batch", "grades", keeps_rows_up_to=SVM_ROWS),
    Method(
        "batch_curves",
        "batch with curves",
        "grades",
        max_rows=SVM_ROWS,
        file="results_curves",
    ),
    Method("online", "on-line", "grades"),
    Method(LIKELIHOOD, "the likelihood model", "grades"),
    Method("product", "product"),
    Method("co_training", "co-training", "unlabelled rows"),
    Method(
        "tri_training", "tri-training", "unlabelled rows", keeps_rows_up_to=SVM_ROWS
    ),
    Method("em", "LDA with unlabelled rows", "unlabelled rows"),
    Method(TREES, "the boosted trees", "case", file="results_trees"),
]
METHODS = {method.name: method for method in _METHODS}


def resolve(name: str) -> Method:
    """Find a method. For a reader's own, this runs its file."""
    if name in METHODS:
        return METHODS[name]
    own = OwnMethod(name)
    return Method(own.name, own.title, keeps_rows_up_to=np.inf, own=own)


class Layout(BaseModel):
    """What a method is built for, as plain data. Columns after the last view are shared."""

    edges: list[int]  # of the views
    n_classes: int
    n_cases: int
    seed: int
    by_case: bool
    kinds: bool  # with cases: every row is in one view, so the views are kinds of part
    correlated: bool | Literal["auto"]
    dependence: float | Literal["auto", "estimate"] = 0.0

    @property
    def views(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.edges)]

    @property
    def part_views(self) -> list[slice]:
        """The columns of each kind of part. A case's row is one part, whatever views it fills."""
        return (
            [slice(self.edges[-1])] if self.by_case and not self.kinds else self.views
        )


def logistic() -> mcl.NewtonLogisticRegression:
    return mcl.NewtonLogisticRegression(C=1)


def on_all_columns(learner: Any) -> Any:
    """A baseline. It sees which cells were blank, since an absent view can itself be telling."""
    return make_pipeline(
        SimpleImputer(add_indicator=True, keep_empty_features=True), learner
    )


def estimator(method: Method, design: Layout, views: list[slice], width: int) -> Any:
    """The method's estimator for `width` columns. Its labels are the classes' positions."""
    classes, seed = list(range(design.n_classes)), design.seed
    if method.own:
        return method.own.build(views, classes, seed)
    learner = default_svm() if design.n_cases <= SVM_ROWS else logistic()
    shared = list(range(design.edges[-1], width)) or None
    graded: dict[str, Any] = {"views": views, "classes": classes}
    ordinal: dict[str, Any] = graded | {"decision": "median"}
    steps: dict[str, Any] = {"learning_rate": 0.02, "batch_size": 16, "max_iter": 20}
    logit = mcl.MaxOfPartsLogit if design.by_case else mcl.MaxCoupledLogit
    co_training = partial(
        mcl.CoTrainingClassifier, views=views, calibrate=False, random_state=seed
    )
    estimators = {
        "constant": DummyClassifier(),
        "logistic": on_all_columns(logistic()),
        "svm": on_all_columns(default_svm()),
        "ordinal": on_all_columns(
            mcl.MaxCoupledLogit(C=1.0, correlated=False, **ordinal)
        ),
        "curves": on_all_columns(Curves()),
        "two_classifiers": mcl.MaxCoupledClassifier(
            learner, method="independent", **graded
        ),
        "self_training": mcl.MaxCoupledClassifier(
            learner, method="self_training", **graded
        ),
        "batch": mcl.MaxCoupledClassifier(learner, method="batch", **graded),
        "batch_curves": mcl.MaxCoupledClassifier(Curves(), method="batch", **graded),
        "online": mcl.OnlineMaxCoupledClassifier(random_state=seed, **steps, **graded),
        LIKELIHOOD: logit(
            C=1.0, correlated=design.correlated, shared=shared, **ordinal
        ),
        "product": co_training(logistic(), rule="product", max_iter=0),
        "co_training": co_training(logistic(), unlabeled=NO_LABEL),
        "tri_training": mcl.TriTrainingClassifier(
            learner, unlabeled=NO_LABEL, random_state=seed
        ),
        "em": mcl.SemiSupervisedLDA(unlabeled=NO_LABEL, balance=True, calibrate=False),
        TREES: mcl.MaxOfPartsBoosting(
            dependence=design.dependence, shared=shared, random_state=seed, **ordinal
        ),
    }
    return estimators[method.name]
