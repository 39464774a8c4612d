"""The methods that are tried on a reader's table, at settings fixed in advance.

A model that keeps its rows is fitted again on opening, so it depends on these settings.
"""

from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import mcl
from mcl._fitting import default_svm
from mcl.labels import NO_LABEL
from mcl.parts.curves import Curves
from mcl_lab.own_methods import OwnMethod

SVM_ROWS = 3000  # an SVM's time grows with the square of the rows
LIKELIHOOD, TREES = "likelihood", "trees"
OF_PARTS = [LIKELIHOOD, TREES]  # these take cases, shared columns and parts' grades
BASELINES = ["constant", "logistic", "svm", "ordinal", "curves"]


class Method(NamedTuple):
    name: str
    title: str
    what: str  # completes a sentence that begins "This method"
    needs: Literal["", "grades", "unlabelled rows"] = ""
    # Up to this many cases, its model holds training rows, as an SVM does.
    keeps_rows_up_to: float = 0
    max_rows: float = np.inf
    # The file for its errors. The rows of results.csv are the same in every release.
    file: str = "results"
    own: OwnMethod | None = None


# In the order of the results, where the earlier method wins a tie.
_METHODS = [
    Method(
        "constant",
        "commonest label",
        "ignores the columns, and always gives the label that was most common",
    ),
    Method(
        "logistic",
        "logistic regression",
        "scores each class by a weighted sum of all the columns",
    ),
    Method(
        "svm",
        "SVM",
        "is a support vector machine, which draws curved boundaries between classes",
        keeps_rows_up_to=SVM_ROWS,
        max_rows=SVM_ROWS,
    ),
    Method(
        "ordinal",
        "ordinal regression",
        "cuts one weighted sum of all the columns into the grades",
        needs="grades",
    ),
    Method(
        "curves",
        "smooth curves",
        "draws curved boundaries between classes, by ridge regression on random "
        "Fourier features of all the columns",
        file="results_curves",
    ),
    Method(
        "two_classifiers",
        "two classifiers",
        "trains a classifier for each view on the rows that have only that view, and "
        "gives the highest of their grades",
        needs="grades",
        keeps_rows_up_to=SVM_ROWS,
    ),
    Method(
        "self_training",
        "self-training",
        "trains a classifier for each view, adds the rows whose label it already "
        "predicts, and gives the highest of the views' grades",
        needs="grades",
        keeps_rows_up_to=SVM_ROWS,
    ),
    Method(
        "batch",
        "batch",
        "trains a classifier for each view, hands each row to the view that grades "
        "it highest, and repeats. Its answer is the highest of the views' grades",
        needs="grades",
        keeps_rows_up_to=SVM_ROWS,
    ),
    Method(
        "batch_curves",
        "batch with curves",
        "fits smooth curves to each view, hands each row to the view that grades it "
        "highest, and repeats. Its answer is the highest of the views' grades",
        needs="grades",
        max_rows=SVM_ROWS,
        file="results_curves",
    ),
    Method(
        "online",
        "on-line",
        "trains a linear model for each view in small steps, and gives the highest of "
        "the views' grades",
        needs="grades",
    ),
    Method(
        LIKELIHOOD,
        "the likelihood model",
        "grades each part by an ordinal regression, and takes the label to be the "
        "highest of those grades. It is fitted by maximum likelihood",
        needs="grades",
    ),
    Method(
        "product",
        "product",
        "fits a logistic regression to each view, and multiplies their probabilities",
    ),
    Method(
        "co_training",
        "co-training",
        "fits a logistic regression to each view, and lets those label the unlabelled "
        "rows for each other",
        needs="unlabelled rows",
    ),
    Method(
        "tri_training",
        "tri-training",
        "lets three classifiers vote, any two of which label rows for the third",
        needs="unlabelled rows",
        keeps_rows_up_to=SVM_ROWS,
    ),
    Method(
        "em",
        "LDA with unlabelled rows",
        "is linear discriminant analysis, fitted to labelled and unlabelled rows alike",
        needs="unlabelled rows",
    ),
    Method(
        TREES,
        "the boosted trees",
        "grades each part by a sum of small decision trees, and takes the label to be "
        "the highest of those grades",
        needs="grades",
        file="results_trees",
    ),
]
METHODS = {method.name: method for method in _METHODS}


def resolve(name: str) -> Method:
    """Find a method. For a reader's own, this runs its file."""
    if name in METHODS:
        return METHODS[name]
    own = OwnMethod(name)
    what = f"is your own, from {own.file.name}"
    return Method(own.name, own.title, what, keeps_rows_up_to=np.inf, own=own)


class Layout(BaseModel):
    """What a method is built for, as plain data."""

    edges: list[int]  # of the views. The columns after the last one are shared
    n_classes: int
    n_cases: int
    seed: int
    by_case: bool  # the rows are the parts of cases
    kinds: bool  # every row is in one view, so with cases the views are kinds of part
    correlated: bool | Literal["auto"]
    dependence: float | Literal["auto", "estimate"] = 0.0

    @property
    def views(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.edges)]

    @property
    def part_views(self) -> list[slice]:
        """The columns of each kind of part."""
        if (
            self.by_case and not self.kinds
        ):  # a row is one part, whatever views it fills
            return [slice(self.edges[-1])]
        return self.views


def logistic() -> mcl.NewtonLogisticRegression:
    return mcl.NewtonLogisticRegression(C=1)


def on_all_columns(learner: Any) -> Any:
    """A baseline. It sees which cells were blank, since an absence can be telling."""
    imputer = SimpleImputer(add_indicator=True, keep_empty_features=True)
    return make_pipeline(imputer, learner)


def _model_of_parts(
    name: str, design: Layout, views: list[slice], n_columns: int
) -> Any:
    common: dict[str, Any] = {
        "views": views,
        "classes": list(range(design.n_classes)),
        "shared": list(range(design.edges[-1], n_columns)) or None,
        "decision": "median",
    }
    if name == LIKELIHOOD:
        logit = mcl.MaxOfPartsLogit if design.by_case else mcl.MaxCoupledLogit
        return logit(C=1.0, correlated=design.correlated, **common)
    dependence = design.dependence
    if dependence == "auto" and not design.by_case:
        # The search takes four fits, and a row's few views give it little to go on.
        dependence = 0.0
    return mcl.MaxOfPartsBoosting(
        dependence=dependence, random_state=design.seed, **common
    )


def estimator(
    method: Method, design: Layout, views: list[slice], n_columns: int
) -> Any:
    """The method's unfitted estimator. Its labels are the classes' positions."""
    classes = list(range(design.n_classes))
    seed = design.seed
    if method.own:
        return method.own.build(views, classes, seed)
    if method.name in OF_PARTS:
        return _model_of_parts(method.name, design, views, n_columns)

    learner = default_svm() if design.n_cases <= SVM_ROWS else logistic()
    graded: dict[str, Any] = {"views": views, "classes": classes}
    co_trained: dict[str, Any] = {
        "views": views,
        "calibrate": False,
        "random_state": seed,
    }
    ordinal = mcl.MaxCoupledLogit(C=1.0, correlated=False, decision="median", **graded)
    estimators = {
        "constant": DummyClassifier(),
        "logistic": on_all_columns(logistic()),
        "svm": on_all_columns(default_svm()),
        "ordinal": on_all_columns(ordinal),
        "curves": on_all_columns(Curves()),
        "two_classifiers": mcl.MaxCoupledClassifier(
            learner, method="independent", **graded
        ),
        "self_training": mcl.MaxCoupledClassifier(
            learner, method="self_training", **graded
        ),
        "batch": mcl.MaxCoupledClassifier(learner, method="batch", **graded),
        "batch_curves": mcl.MaxCoupledClassifier(Curves(), method="batch", **graded),
        "online": mcl.OnlineMaxCoupledClassifier(
            learning_rate=0.02, batch_size=16, max_iter=20, random_state=seed, **graded
        ),
        "product": mcl.CoTrainingClassifier(
            logistic(), rule="product", max_iter=0, **co_trained
        ),
        "co_training": mcl.CoTrainingClassifier(
            logistic(), unlabeled=NO_LABEL, **co_trained
        ),
        "tri_training": mcl.TriTrainingClassifier(
            learner, unlabeled=NO_LABEL, random_state=seed
        ),
        "em": mcl.SemiSupervisedLDA(unlabeled=NO_LABEL, balance=True, calibrate=False),
    }
    return estimators[method.name]
