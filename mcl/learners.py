"""Base learners are fitted to codes 0..K-1, so their settings that name a class need codes too."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator

from mcl._base import Array

NAME_ONE_CLASS = ("constant", "outlier_label", "pos_label")
HOLD_SEVERAL = ("class_weight", "param_grid", "param_distributions")


def for_codes(learner: Any, classes: Array) -> Any:
    """`learner`, or a list of them, with the classes in its settings replaced by their codes."""
    if isinstance(learner, list | tuple):
        return [for_codes(each, classes) for each in learner]
    code_of = {label: code for code, label in enumerate(classes.tolist())}
    settings = learner.get_params()
    parts = {"": learner} | {f"{name}__": value for name, value in settings.items()}
    for part in parts.values():
        if isinstance(part, FrozenEstimator) and is_classifier(part):
            _require_codes(part, code_of)
    # Inside a one-against-all wrapper, the classes are always 0 and 1.
    binary = tuple(
        p for p, part in parts.items() if type(part).__module__ == "sklearn.multiclass"
    )
    recoded = {
        name: _recode(name, value, code_of)
        for name, value in settings.items()
        if name.endswith(NAME_ONE_CLASS + HOLD_SEVERAL) and not name.startswith(binary)
        if value is not None
    }
    return clone(learner).set_params(**recoded) if recoded else learner


def _require_codes(frozen: FrozenEstimator, code_of: dict[Any, int]) -> None:
    if any(code_of.get(label) != label for label in frozen.classes_.tolist()):
        raise ValueError(
            "A frozen base learner is supported only where it and y both number the classes "
            f"0, 1, 2, ... It has {frozen.classes_.tolist()}, and y has {list(code_of)}."
        )


def _recode(path: str, value: Any, code_of: dict[Any, int]) -> Any:
    name = path.rsplit("__")[-1]
    if name in HOLD_SEVERAL + NAME_ONE_CLASS and isinstance(value, list | tuple):
        return [_recode(name, each, code_of) for each in value]
    if name in NAME_ONE_CLASS:
        return code_of.get(value, value) if np.isscalar(value) else value
    if name not in HOLD_SEVERAL or not isinstance(value, Mapping):
        return value
    if name == "class_weight":
        return _recode_weights(value, code_of)
    return {inner: _recode(inner, options, code_of) for inner, options in value.items()}


def _recode_weights(
    weights: Mapping[Any, float], code_of: dict[Any, int]
) -> dict[int, float]:
    """Weigh every class, as scikit-learn then accepts a view or a sample that lacks some."""
    if set(weights) <= set(code_of) or set(code_of) <= set(weights):
        return {code: weights.get(label, 1.0) for label, code in code_of.items()}
    raise ValueError(
        f"class_weight names {list(weights)}, but the classes are {list(code_of)}."
    )
