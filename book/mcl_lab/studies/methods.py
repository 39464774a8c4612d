"""From the names in Table 1's `methods` to estimators: the notebook's, further ones, a reader's."""

from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.dummy import DummyClassifier

import mcl
from mcl._base import default_svm
from mcl._names import unknown
from mcl_lab import draft
from mcl_lab.own_methods import OwnMethod, is_own, method_files
from mcl_lab.studies.style import NAMES, name_of
from mcl_lab.tables.methods import logistic, on_all_columns

_LOGIT = mcl.MaxCoupledLogit(views=[slice(None)], decision="median")
# Each is a list of one, so that `tune` takes it as it is.
FURTHER = {
    "logit_two_classifiers": [mcl.MaxCoupledClassifier(_LOGIT, method="independent")],
    "logit_self_training": [mcl.MaxCoupledClassifier(_LOGIT, method="self_training")],
    "logit_batch": [mcl.MaxCoupledClassifier(_LOGIT, method="batch")],
    "logit_exact": [mcl.MaxCoupledLogit(correlated=False, decision="median")],
    "logit_oracle": [mcl.MaxCoupledClassifier(_LOGIT, method="independent")],
    "constant": [DummyClassifier()],
    "logistic": [on_all_columns(logistic())],
    "svm": [on_all_columns(default_svm())],
    "ordinal": [on_all_columns(_LOGIT)],
}


def choose(names: Sequence[str], models: Mapping[str, Any]) -> dict[str, Any]:
    """The models of these `names`, and then any that a reader has added to the notebook."""
    known = FURTHER | dict(models)
    chosen: list[tuple[str, str, Any]] = []
    draft.note_inputs(method_files(names))
    for name in dict.fromkeys(
        [*names, *(name for name in models if name not in NAMES)]
    ):
        if is_own(name):
            own = OwnMethod(name)
            chosen.append((own.name, own.title, own))
        elif name in known:
            chosen.append((name, name_of(name), known[name]))
        else:
            raise unknown("method", name, known)
    labels = [label for name, title, _ in chosen for label in {name, title}]
    if len(set(labels)) < len(labels):
        raise ValueError(
            "Two methods have the same file name and function, or title. Rename one."
        )
    return {name: model for name, _, model in chosen}


def titles(models: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: model.title
        for name, model in models.items()
        if isinstance(model, OwnMethod)
    }
