"""From a user's labels to the codes 0..K-1 on which estimators work.

Grades are coded in their order. A row that is marked as unlabelled gets NO_LABEL.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from mcl._base import Array
from mcl._input import is_missing

NO_LABEL = -1
USUAL_MARKS = ("-1", "-1.0", "", "?", "nan")  # of an unlabelled row, as text


def read_labels(y: ArrayLike | None, n_samples: int) -> Array:
    """Return `y` as a flat array, with None for a masked label."""
    if y is None:
        raise ValueError(
            "This estimator requires y to be passed, but the target y is None."
        )
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        other_types = set(map(type, y)) - {str, np.str_}
        if other_types:  # numpy has turned a mark such as -1 or NaN into text
            labels = np.array(y, dtype=object)
    if np.ma.is_masked(y):
        labels = labels.astype(object)
        labels[np.ma.getmaskarray(np.ma.asarray(y))] = None
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if len(labels) != n_samples:
        raise ValueError(f"X has {n_samples} rows, but y has {len(labels)} labels.")
    return labels


def _of_one_type(labels: Array) -> Array:
    """Check an array of objects. Return it as numbers, if it holds no text."""
    if any(map(is_missing, labels)):
        raise ValueError(
            "y has missing values. Drop those rows or, where the estimator can learn "
            "from them, pass unlabeled=np.nan."
        )
    is_text = [isinstance(label, str) for label in labels]
    if all(is_text):
        return labels
    if any(is_text):
        raise ValueError(
            "y mixes text with numbers. If one is a mark, name it in unlabeled."
        )
    return np.array(labels.tolist())


def encode_classes(y: ArrayLike, n_samples: int) -> tuple[Array, Array]:
    """Return the sorted classes and each row's code, where every row is labelled."""
    labels = read_labels(y, n_samples)
    if labels.dtype == object:
        labels = _of_one_type(labels)
    # Whole numbers, truth values and text are always classes, and need no slow check.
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
        is_whole = labels.dtype.kind in "iu"
        if is_whole and labels.min() >= 0 and labels.max() < len(classes):
            message += (
                " If a wrapper such as voting, bagging, calibration or "
                "cross_val_predict has renumbered y, give it integers that rise with "
                "the grade, such as [grades.index(label) for label in y], and leave "
                "classes unset."
            )
        raise ValueError(message) from None


def category_order(y: Any) -> list[Any] | None:
    """Return the categories of an ordered pandas Categorical, or else None."""
    dtype: Any = getattr(y, "dtype", None)
    return dtype.categories.tolist() if getattr(dtype, "ordered", False) else None


def encode_grades(
    y: ArrayLike, classes: ArrayLike | None, n_samples: int
) -> tuple[Array, Array]:
    """Return `classes`, or else the sorted grades, and each row's code."""
    labels = read_labels(y, n_samples)
    if classes is not None:
        order = np.asarray(classes)
        if order.ndim != 1 or len(set(order.tolist())) != len(order):
            raise ValueError(
                f"classes must list each grade once, lowest first; got {classes!r}."
            )
        return order, grade_codes(labels, order)
    categories = category_order(y)
    if categories and categories != sorted(categories):
        raise ValueError(
            "scikit-learn's wrappers drop the order of a Categorical, so it is not "
            f"used. Pass classes={categories}, from best to worst."
        )
    return encode_classes(labels, n_samples)


def is_labeled(labels: Array, unlabeled: Any) -> Array:
    """Mark the labels that are not the mark `unlabeled`."""
    if unlabeled is None:
        return np.ones(len(labels), dtype=bool)
    if is_missing(unlabeled):
        labeled = [not is_missing(label) for label in labels.tolist()]
        return np.array(labeled, dtype=bool)
    if labels.dtype == object:  # pandas' NA cannot be compared
        labeled = [is_missing(label) or label != unlabeled for label in labels]
        return np.array(labeled, dtype=bool)
    labels_are_text = labels.dtype.kind == "U"
    if labels_are_text != isinstance(unlabeled, str):
        raise ValueError(
            f"unlabeled={unlabeled!r} can never match labels such as "
            f"{labels[0].item()!r}. Use a marker of the labels' own type."
        )
    return labels != unlabeled


def read_partial_labels(y: Any, unlabeled: Any, n_samples: int) -> tuple[Array, Array]:
    """Return the labels, and which of them are neither masked nor `unlabeled`."""
    if not np.ma.is_masked(y):
        labels = read_labels(y, n_samples)
        return labels, is_labeled(labels, unlabeled)
    labels = read_labels(np.ma.getdata(y), n_samples)
    is_masked = np.ma.getmaskarray(y).ravel()
    return labels, is_labeled(labels, unlabeled) & ~is_masked


def _refuse_marks(classes: Array, unlabeled: Any, is_in_use: bool) -> None:
    """Refuse a class that was probably meant to mark the unlabelled rows.

    That is a blank, or `unlabeled` in another type. If no mark `is_in_use`, it is also
    any of the usual marks.
    """
    marks = [""]
    is_plus_or_minus = classes.tolist() == [-1, 1]  # the usual names of two classes
    if not is_in_use and not is_plus_or_minus:
        marks += USUAL_MARKS
    if unlabeled is not None:
        marks += [str(unlabeled), f"{unlabeled}.0"]
    for label in classes.tolist():
        if str(label).strip() in marks:
            raise ValueError(
                f"{label!r} would become a class. If it marks unlabelled rows, pass "
                f"unlabeled={label!r}. If it is a class, give it another name."
            )


def refuse_renumbered(y: ArrayLike, codes: Array, unlabeled: Any) -> None:
    """Refuse a `y` in which a wrapper may have numbered the mark like a class."""
    has_type_of_codes = type(y) is np.ndarray and y.dtype == np.intp
    if unlabeled is None or not has_type_of_codes or not np.array_equal(y, codes):
        return
    if codes.min() < 0 or codes.max() < 2:  # a mark and two classes need three numbers
        return
    # Equally many of each class are labels that someone chose, with no pool among them.
    is_balanced = np.ptp(np.bincount(codes)) == 0
    if not is_balanced:
        raise ValueError(
            f"y has no {unlabeled!r}. If every row is labelled, pass unlabeled=None. "
            "Voting, bagging, calibration and cross_val_predict renumber y, and would "
            "make the mark a class: give them the labelled rows alone."
        )


def encode_partial_labels(
    y: ArrayLike, unlabeled: Any, n_samples: int
) -> tuple[Array, Array]:
    """Return the sorted classes and each row's code, or NO_LABEL if it has no label."""
    labels, labeled = read_partial_labels(y, unlabeled, n_samples)
    if not labeled.any():
        raise ValueError("Every row is unlabelled; at least one label is needed.")
    classes, given_codes = encode_classes(labels[labeled], labeled.sum())
    _refuse_marks(classes, unlabeled, is_in_use=not labeled.all())
    codes = np.full(n_samples, NO_LABEL)
    codes[labeled] = given_codes
    return classes, codes


def deal_into_folds(codes: Array, n_folds: int) -> Array:
    """Give each row a fold, dealing the rows out like cards, one class after another.

    The classes come in the order of their first rows, so their names do not matter.
    """
    _, first_rows, class_of = np.unique(codes, return_index=True, return_inverse=True)
    by_class = np.argsort(first_rows[class_of], kind="stable")
    place_in_pack = np.argsort(by_class)
    return place_in_pack % n_folds
