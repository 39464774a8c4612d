"""A fitted estimator as plain numbers, and back. Only the classes listed here can be made.

Their attributes are thus part of format 3, which the models in tests/released hold in place.
"""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline

import mcl
from mcl._base import Moments, OneClassModel
from mcl.co_training.cotraining import Stage
from mcl.few_labels.gaussians import Gaussians
from mcl.parts.curves import Curves
from mcl.parts.ensemble import Ensemble
from mcl.parts.trees import Tree
from mcl_lab.tables.methods import on_all_columns

_PARTS = [
    Moments,
    OneClassModel,
    Ensemble,
    Tree,
    Stage,
    Gaussians,
    Curves,
    DummyClassifier,
]
_COUPLED = [
    mcl.MaxCoupledClassifier,
    mcl.OnlineMaxCoupledClassifier,
    mcl.MaxCoupledLogit,
]
_OF_CASES = [mcl.MaxOfPartsLogit, mcl.MaxOfPartsBoosting, mcl.NewtonLogisticRegression]
_UNLABELLED = [
    mcl.CoTrainingClassifier,
    mcl.TriTrainingClassifier,
    mcl.SemiSupervisedLDA,
]
CLASSES: dict[str, Any] = {
    c.__name__: c for c in _PARTS + _COUPLED + _OF_CASES + _UNLABELLED
}
# What a fit remembers of single rows. No answer needs it.
OF_ROWS = {"assignments_", "labeled_iter_", "labeled_by_", "transduction_", "taught_"}
OF_ROWS.add("_never_alone")  # a run decides for itself which views' grades to withhold


def to_plain(value: Any) -> Any:
    if type(value) in CLASSES.values():
        state = value._asdict() if hasattr(value, "_asdict") else vars(value)
        if "_stages" in state:  # co-training's earlier rounds
            state = state | {"_stages": state["_stages"][-1:]}
        kept = {
            name: to_plain(item) for name, item in state.items() if name not in OF_ROWS
        }
        return {type(value).__name__: kept}
    if isinstance(
        value, Pipeline
    ):  # a baseline; its imputer's own state differs between versions
        imputer, learner = value[0], value[1]
        return {
            "baseline": to_plain(
                [imputer.statistics_, imputer.indicator_.features_, learner]
            )
        }
    if isinstance(value, np.ndarray):
        return {"array": [value.tolist(), value.dtype.name]}
    if isinstance(value, slice):
        return {"slice": [value.start, value.stop]}
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def from_plain(value: Any) -> Any:
    match value:
        case list():
            return [from_plain(item) for item in value]
        case {"array": [values, "bool" | "int32" | "int64" | "float64" as kind]}:
            return np.array(values, kind)
        case {"slice": ends}:
            return slice(*ends)
        case {"baseline": parts}:
            means, had_gaps, learner = from_plain(parts)
            with_gaps = np.where(np.isin(range(len(means)), had_gaps), np.nan, means)
            baseline = on_all_columns(learner)
            baseline[0].fit(
                [means, with_gaps]
            )  # which gives the imputer just these numbers
            return baseline
        case dict():
            [(name, state)] = value.items()
            kind, state = (
                CLASSES[name],
                {key: from_plain(item) for key, item in state.items()},
            )
            if issubclass(kind, tuple):
                return kind(**state)
            vars(made := object.__new__(kind)).update(state)
            return made
    return value
