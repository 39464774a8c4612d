"""Translating the settings of a base learner that name classes.

A base learner is fitted to the codes 0..K-1, so a setting such as `class_weight` must
name the classes by their codes too.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator

from mcl._base import Array

# Settings whose value is a class, and those that can hold classes further inside.
NAME_ONE_CLASS = ("constant", "outlier_label", "pos_label")
HOLD_SEVERAL = ("class_weight", "param_grid", "param_distributions")
NAMING_CLASSES = NAME_ONE_CLASS + HOLD_SEVERAL


def for_codes(learner: Any, classes: Array) -> Any:
    """Return `learner`, or a list of them, with its settings' classes as codes."""
    if isinstance(learner, list | tuple):
        return [for_codes(each, classes) for each in learner]
    code_of = {label: code for code, label in enumerate(classes.tolist())}
    settings = learner.get_params()

    # The learner and those nested in it, by the prefix that their settings have.
    parts = {"": learner} | {f"{name}__": value for name, value in settings.items()}
    binary_prefixes = []
    for prefix, part in parts.items():
        if isinstance(part, FrozenEstimator) and is_classifier(part):
            _require_codes(part, code_of)
        # Inside a one-against-all wrapper, the classes are always 0 and 1.
        if type(part).__module__ == "sklearn.multiclass":
            binary_prefixes.append(prefix)

    recoded = {}
    for name, value in settings.items():
        names_classes = value is not None and name.endswith(NAMING_CLASSES)
        if names_classes and not name.startswith(tuple(binary_prefixes)):
            recoded[name] = _recode(name, value, code_of)
    return clone(learner).set_params(**recoded) if recoded else learner


def _require_codes(frozen: FrozenEstimator, code_of: dict[Any, int]) -> None:
    its_classes = frozen.classes_.tolist()
    if any(code_of.get(label) != label for label in its_classes):
        raise ValueError(
            "A frozen base learner is supported only where it and y both number the "
            f"classes 0, 1, 2, ... It has {its_classes}, and y has {list(code_of)}."
        )


def _recode(path: str, value: Any, code_of: dict[Any, int]) -> Any:
    """Return the value of one setting, with codes in place of classes."""
    name = path.rsplit("__")[-1]
    if name in NAMING_CLASSES and isinstance(value, list | tuple):  # a search's options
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
    """Weigh every class. scikit-learn then accepts training rows that lack some."""
    if set(weights) <= set(code_of) or set(code_of) <= set(weights):
        return {code: weights.get(label, 1.0) for label, code in code_of.items()}
    raise ValueError(
        f"class_weight names {list(weights)}, but the classes are {list(code_of)}."
    )
