"""The order of grades and the marker of unlabelled rows. Estimators work on codes 0..K-1."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from mcl._base import Array, is_missing

NO_LABEL = -1


def read_labels(y: ArrayLike | None, n_samples: int, masked_as: Any = None) -> Array:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if (
        labels.dtype.kind == "U"
        and isinstance(y, list | tuple)
        and set(map(type, y)) - {str, np.str_}
    ):
        labels = np.array(y, dtype=object)  # or a marker such as -1 or NaN would turn into text
    if np.ma.is_masked(y):
        labels = labels.astype(object)
        labels[np.ma.getmaskarray(np.ma.asarray(y))] = masked_as
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if len(labels) != n_samples:
        raise ValueError(f"X has {n_samples} rows, but y has {len(labels)} labels.")
    return labels


def _distinct(labels: Array) -> tuple[Array, Array]:
    if labels.dtype == object:
        if any(map(is_missing, labels)):
            raise ValueError(
                "y has missing values. Drop those rows or, where the estimator can learn from "
                "them, pass unlabeled=np.nan."
            )
        kinds = {isinstance(label, str) for label in labels}
        if len(kinds) > 1:
            raise ValueError("y mixes text with numbers.")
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
        message = f"y holds {error}, which is not in classes {classes.tolist()}."
        if labels.dtype.kind in "iu" and 0 <= labels.min() <= labels.max() < len(classes):
            message += (
                " If a wrapper such as voting, bagging, calibration or cross_val_predict has "
                "renumbered y, give it integers that rise with the grade, such as "
                "[grades.index(label) for label in y], and leave classes unset."
            )
        raise ValueError(message) from None


def category_order(y: Any) -> list[Any] | None:
    """The categories of an ordered pandas Categorical."""
    dtype: Any = getattr(y, "dtype", None)
    return dtype.categories.tolist() if getattr(dtype, "ordered", False) else None


def encode_grades(y: ArrayLike, classes: ArrayLike | None, n_samples: int) -> tuple[Array, Array]:
    """Return `classes`, or else the sorted grades, and each row's position among them."""
    labels = read_labels(y, n_samples)
    if classes is not None:
        order = np.asarray(classes)
        if order.ndim != 1 or len(set(order.tolist())) != len(order):
            raise ValueError(f"classes must list each grade once, lowest first; got {classes!r}.")
        return order, grade_codes(labels, order)
    if (categories := category_order(y)) and categories != sorted(categories):
        raise ValueError(
            "scikit-learn's wrappers drop the order of a Categorical, so it is not used. "
            f"Pass classes={categories}, from best to worst."
        )
    return _distinct(labels)


def is_labeled(labels: Array, unlabeled: Any) -> Array:
    if unlabeled is None:
        return np.ones(len(labels), dtype=bool)
    if is_missing(unlabeled):
        return np.array([not is_missing(label) for label in labels.tolist()], dtype=bool)
    if labels.dtype == object:  # pandas' NA cannot be compared
        return np.array([is_missing(label) or label != unlabeled for label in labels], dtype=bool)
    if (labels.dtype.kind == "U") != isinstance(unlabeled, str):
        raise ValueError(
            f"unlabeled={unlabeled!r} can never match labels such as {labels[0].item()!r}. "
            "Use a marker of the labels' own type."
        )
    return labels != unlabeled


def encode_partial_labels(y: ArrayLike, unlabeled: Any, n_samples: int) -> tuple[Array, Array]:
    """Return the sorted classes and each row's code, which is NO_LABEL for an unlabelled row."""
    labels = read_labels(y, n_samples, masked_as=unlabeled)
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
