"""The methods that Table 1 can run: the notebook's, further ones, and a reader's."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

import mcl
from mcl._fitting import default_svm
from mcl._names import unknown
from mcl_lab import draft
from mcl_lab.own_methods import OwnMethod, is_own, method_files
from mcl_lab.studies.style import name_of
from mcl_lab.studies.tuning import Oracle
from mcl_lab.tables.methods import logistic, on_all_columns

SVM_GAMMA = (0.04, 0.2, 1.0)  # Table 1's defaults
SVM_C = (1.0, 10.0, 100.0)
LOGIT = mcl.MaxCoupledLogit(views=[slice(None)], decision="median", intervals=False)
FURTHER = {
    "logit_two_classifiers": mcl.MaxCoupledClassifier(LOGIT, method="independent"),
    "logit_self_training": mcl.MaxCoupledClassifier(LOGIT, method="self_training"),
    "logit_batch": mcl.MaxCoupledClassifier(LOGIT, method="batch"),
    "logit_exact": mcl.MaxCoupledLogit(correlated=False, decision="median"),
    "logit_oracle": Oracle([mcl.MaxCoupledClassifier(LOGIT, method="independent")]),
    "constant": DummyClassifier(),
    "logistic": on_all_columns(logistic()),
    "svm": on_all_columns(default_svm()),
    "ordinal": on_all_columns(LOGIT),
}


def choose_methods(names: Sequence[str], models: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the methods that a run asks for.

    Parameters
    ----------
    names : list of str
        Keys of `models`, the book's further methods, or your own as `file.py:function`.
        An empty list is all of `models`.
    models : dict
        As for :func:`tune`.

    Returns
    -------
    dict
    """
    known = FURTHER | dict(models)
    draft.note_inputs(method_files(names))
    chosen: dict[str, Any] = {}
    taken: set[str] = set()  # names in files, and titles in tables
    for name in dict.fromkeys(names or models):
        if is_own(name):
            method = OwnMethod(name)
            name = method.name
        elif name in known:
            method = known[name]
        else:
            raise unknown("method", name, known)

        labels = {name, title_of(name, method)}
        if labels & taken:
            raise ValueError(
                "Two methods have the same file name and function, or title. "
                "Rename one."
            )
        taken |= labels
        chosen[name] = method
    return chosen


def title_of(name: str, method: Any) -> str:
    return method.title if isinstance(method, OwnMethod) else name_of(name)


def svm_candidates(method: str, joined: bool = False) -> list[Pipeline]:
    """The candidates that Table 1 gives one of the paper's methods, for other pages."""
    candidates = []
    for gamma, C in product(SVM_GAMMA, SVM_C):
        learner = SVC(C=C, gamma=gamma)
        if method == "semi_supervised":
            learner = mcl.TriTrainingClassifier(learner, unlabeled=-1)
        views = [slice(None)] if joined else None
        model = mcl.MaxCoupledClassifier(learner, method=method, views=views)
        candidates.append(make_pipeline(mcl.ViewScaler(impute=joined), model))
    return candidates
