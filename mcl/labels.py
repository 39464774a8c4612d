"""The order of grades and the marker of unlabelled rows. Estimators work on codes 0..K-1."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from mcl._base import Array

NO_LABEL = -1


def read_labels(y: ArrayLike | None, n_samples: int) -> Array:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if (
        labels.dtype.kind == "U"
        and isinstance(y, list | tuple)
        and set(map(type, y)) - {str, np.str_}
    ):
        labels = np.array(y, dtype=object)  # or a marker such as -1 or NaN would turn into text
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if len(labels) != n_samples:
        raise ValueError(f"X has {n_samples} rows, but y has {len(labels)} labels.")
    return labels


def _distinct(labels: Array) -> tuple[Array, Array]:
    if labels.dtype == object:
        kinds = {isinstance(label, str) for label in labels}
        if len(kinds) > 1:
            raise ValueError("y mixes text with numbers or missing values.")
        if kinds == {False}:
            labels = np.array(labels.tolist())
    if labels.dtype.kind not in "iubU":
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    return np.unique(labels, return_inverse=True)


def grade_codes(labels: Array, classes: Array) -> Array:
    """Give each label its position in `classes`."""
    position = {grade: code for code, grade in enumerate(classes.tolist())}
    try:
        return np.array([position[label] for label in labels.tolist()], dtype=int)
    except KeyError as error:
        raise ValueError(f"y holds {error}, which is not in classes {classes.tolist()}.") from None


def stated_order(y: Any, classes: ArrayLike | None) -> Array | None:
    """The grades' order from `classes` or from an ordered pandas Categorical, if either."""
    dtype = getattr(y, "dtype", None)
    if classes is None and dtype is not None and getattr(dtype, "ordered", False):
        classes = dtype.categories.tolist()
    if classes is None:
        return None
    order = np.asarray(classes)
    if order.ndim != 1 or len(set(order.tolist())) != len(order):
        raise ValueError(f"classes must list each grade once, lowest first; got {classes!r}.")
    return order


def encode_grades(
    y: ArrayLike, classes: ArrayLike | None, n_samples: int, n_views: int
) -> tuple[Array, Array]:
    """Return the grades from lowest to highest, and each row's position among them."""
    labels = read_labels(y, n_samples)
    if (order := stated_order(y, classes)) is not None:
        return order, grade_codes(labels, order)
    order, codes = _distinct(labels)
    if order.dtype.kind in "OUS":
        message = (
            f"The text grades {order.tolist()} have no stated order. "
            "Pass classes=[lowest, ..., highest] or an ordered pandas Categorical."
        )
        if n_views > 1:
            raise ValueError(message)
        warnings.warn(f"{message} Using alphabetical order.", UserWarning, stacklevel=3)
    return order, codes


def is_labeled(labels: Array, unlabeled: Any) -> Array:
    if unlabeled is None:
        return np.ones(len(labels), dtype=bool)
    if unlabeled != unlabeled:
        # NaN, None and pandas' NA are the values that do not plainly equal themselves.
        return np.array(
            [label is not None and (label == label) is True for label in labels.tolist()]
        )
    if labels.dtype != object and (labels.dtype.kind == "U") != isinstance(unlabeled, str):
        raise ValueError(
            f"unlabeled={unlabeled!r} can never match labels such as {labels[0].item()!r}. "
            "Use a marker of the labels' own type."
        )
    return labels != unlabeled


def encode_partial_labels(y: ArrayLike, unlabeled: Any, n_samples: int) -> tuple[Array, Array]:
    """Return the sorted classes and each row's code, which is NO_LABEL for an unlabelled row."""
    labels = read_labels(y, n_samples)
    labeled = is_labeled(labels, unlabeled)
    if not labeled.any():
        raise ValueError("Every row is unlabelled; at least one label is needed.")
    codes = np.full(n_samples, NO_LABEL)
    classes, codes[labeled] = _distinct(labels[labeled])
    if unlabeled is None and {-1, "-1"} & set(classes.tolist()):
        message = "-1 is treated as a class. If it marks unlabelled rows, pass unlabeled=-1."
        warnings.warn(message, UserWarning, stacklevel=3)
    return classes, codes


def encode_classes(y: ArrayLike, n_samples: int) -> tuple[Array, Array]:
    """Return the sorted classes and each row's code, where every row is labelled."""
    return _distinct(read_labels(y, n_samples))


def deal_into_folds(codes: Array, n_folds: int) -> Array:
    """Give each row a fold, dealing out class after class in the order of their first rows."""
    _, first_row, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_row[inverse], kind="stable")) % n_folds
