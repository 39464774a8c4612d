"""A fitted estimator as plain numbers, and back.

STORED lists all that model.json holds of an estimator, and nothing else can be made
from it. To rename one of these classes or attributes is to change the format, and the
models that users have saved would then need a migration here.
"""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline

import mcl
from mcl._base import Array
from mcl._fitting import OneClassModel
from mcl._moments import Moments
from mcl.co_training.cotraining import Stage
from mcl.few_labels.gaussians import Gaussians
from mcl.parts.curves import Curves
from mcl.parts.ensemble import Ensemble
from mcl.parts.trees import Tree
from mcl_lab.tables.methods import on_all_columns

_OF_GRADES = "views classes n_features_in_ views_ _order_is_guessed grades_ classes_"
_OF_PARTS = f"{_OF_GRADES} shared empty decision shared_ _saw_part_grade"
_OF_LOGITS = f"""{_OF_PARTS} C correlated intervals max_iter tol _ticks _seen _moments
    transformers_ n_iter_ log_likelihood_ coef_ effect_scale_ thresholds_ _estimates"""
_ATTRIBUTES: dict[type, str] = {
    Moments: "count mean squares varies scale",
    OneClassModel: "classes_",
    Curves: "classes_ _moments coef_",
    Tree: "columns thresholds values",
    Ensemble: "start trees loss",
    Stage: "models confusions priors",
    Gaussians: "moments means weights priors",
    mcl.NewtonLogisticRegression: """C warm_start max_iter tol n_features_in_ _ticks
        n_iter_ coef_ intercept_ classes_ _mean""",
    mcl.MaxCoupledClassifier: f"""{_OF_GRADES} estimator method max_iter _ticks
        estimators_ stop_reason_ n_iter_""",
    mcl.OnlineMaxCoupledClassifier: f"""{_OF_GRADES} learning_rate batch_size max_iter
        random_state _ticks _moments _in_view coef_ thresholds_ n_iter_""",
    mcl.MaxCoupledLogit: f"{_OF_LOGITS} transformer",
    mcl.MaxOfPartsLogit: f"{_OF_LOGITS} _had_several_parts",
    mcl.MaxOfPartsBoosting: f"""{_OF_PARTS} dependence learning_rate max_iter max_depth
        min_samples_leaf random_state _had_several_parts _fills dependence_ _ensemble
        held_out_loss_ n_iter_""",
    mcl.CoTrainingClassifier: """views estimator unlabeled rule max_iter selection
        threshold pool_share min_pool_size belief_threshold confusion joint_view
        calibrate random_state n_features_in_ views_ _ticks classes_ _tie_breaker
        _columns _stages stop_reason_ n_iter_ estimators_ _temperature""",
    mcl.TriTrainingClassifier: """estimator unlabeled random_state n_features_in_
        _ticks classes_ estimators_ n_iter_""",
    mcl.SemiSupervisedLDA: """unlabeled unlabeled_weight shrinkage balance calibrate
        max_iter tol n_features_in_ _ticks classes_ stop_reason_ n_iter_ _model
        _temperature priors_ means_""",
}
STORED = {kind: names.split() for kind, names in _ATTRIBUTES.items()}
CLASSES: dict[str, Any] = {kind.__name__: kind for kind in STORED}


def attributes(value: Any) -> dict[str, Any]:
    return value._asdict() if hasattr(value, "_asdict") else vars(value)


def _fills_as_thresholds(model: mcl.MaxOfPartsBoosting) -> Array:
    """Numbers that the trees cannot tell from the medians with which they fill gaps.

    A median is often one subject's own value.
    """
    fills = np.where(np.isnan(model._fills), np.nan, np.inf)
    for tree in model._ensemble.trees:
        is_above = tree.thresholds >= model._fills[tree.columns]
        np.minimum.at(fills, tree.columns[is_above], tree.thresholds[is_above])
    return fills


def _state(value: Any) -> dict[str, Any]:
    """What is stored of one of our objects. An unfitted one has only its parameters."""
    own = attributes(value)
    state = {name: own[name] for name in STORED[type(value)] if name in own}
    if "_stages" in state:  # no answer needs co-training's earlier rounds
        state["_stages"] = state["_stages"][-1:]
    if "_fills" in state:
        state["_fills"] = _fills_as_thresholds(value)
    return state


def to_plain(value: Any) -> Any:
    """`value` as JSON can hold it. Of scikit-learn's objects, only what is public."""
    if type(value) in STORED:
        state = {name: to_plain(item) for name, item in _state(value).items()}
        return {type(value).__name__: state}
    match value:
        case DummyClassifier():
            classes, shares = to_plain([value.classes_, value.class_prior_])
            return {"DummyClassifier": {"classes_": classes, "class_prior_": shares}}
        case Pipeline():
            imputer, learner = value
            parts = [imputer.statistics_, imputer.indicator_.features_, learner]
            return {"baseline": to_plain(parts)}
        case np.ndarray():
            return {"array": [value.tolist(), value.dtype.name]}
        case np.generic():
            return value.item()
        case slice():
            return {"slice": [value.start, value.stop]}
        case list():
            return [to_plain(item) for item in value]
    return value


def _constant(classes: Array, shares: Array) -> DummyClassifier:
    no_features = np.zeros((len(classes), 1))
    return DummyClassifier().fit(no_features, classes, sample_weight=shares)


def _baseline(means: Array, had_gaps: Array, learner: Any) -> Pipeline:
    """A fitted `learner` behind an imputer, which two rows teach just these numbers."""
    with_gaps = means.copy()
    with_gaps[had_gaps] = np.nan
    baseline = on_all_columns(learner)
    baseline[0].fit([means, with_gaps])
    return baseline


def _restored(name: str, stored: dict[str, Any]) -> Any:
    kind = CLASSES[name]
    state = {key: from_plain(stored[key]) for key in STORED[kind] if key in stored}
    if issubclass(kind, tuple):
        return kind(**state)
    restored = object.__new__(kind)
    vars(restored).update(state)
    return restored


def from_plain(value: Any) -> Any:
    match value:
        case list():
            return [from_plain(item) for item in value]
        case {"array": [values, "bool" | "int32" | "int64" | "float64" as kind]}:
            return np.array(values, kind)
        case {"slice": ends}:
            return slice(*ends)
        case {"DummyClassifier": {"classes_": classes, "class_prior_": shares}}:
            return _constant(from_plain(classes), from_plain(shares))
        case {"baseline": parts}:
            return _baseline(*from_plain(parts))
        case dict():
            [(name, stored)] = value.items()
            return _restored(name, stored)
    return value
