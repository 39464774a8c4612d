"""The order of grades and the marker of unlabelled rows. Estimators work on codes 0..K-1."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from mcl._base import Array, is_missing

NO_LABEL = -1
USUAL_MARKS = ("-1", "-1.0", "", "?", "nan")  # of an unlabelled row, as text


def read_labels(y: ArrayLike | None, n_samples: int) -> Array:
    if y is None:
        raise ValueError(
            "This estimator requires y to be passed, but the target y is None."
        )
    labels = np.asarray(y)
    is_text = labels.dtype.kind == "U"
    if is_text and isinstance(y, list | tuple) and set(map(type, y)) - {str, np.str_}:
        labels = np.array(
            y, dtype=object
        )  # or a marker such as -1 or NaN would turn into text
    if np.ma.is_masked(y):
        labels = labels.astype(object)
        labels[np.ma.getmaskarray(np.ma.asarray(y))] = None
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if len(labels) != n_samples:
        raise ValueError(f"X has {n_samples} rows, but y has {len(labels)} labels.")
    return labels


def encode_classes(y: ArrayLike, n_samples: int) -> tuple[Array, Array]:
    """Return the sorted classes and each row's code, where every row is labelled."""
    labels = read_labels(y, n_samples)
    if labels.dtype == object:
        if any(map(is_missing, labels)):
            raise ValueError(
                "y has missing values. Drop those rows or, where the estimator can learn from "
                "them, pass unlabeled=np.nan."
            )
        kinds = {isinstance(label, str) for label in labels}
        if len(kinds) > 1:
            raise ValueError(
                "y mixes text with numbers. If one is a mark, name it in unlabeled."
            )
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
        if labels.dtype.kind in "iu" and 0 <= labels.min() <= labels.max() < len(
            classes
        ):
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


def encode_grades(
    y: ArrayLike, classes: ArrayLike | None, n_samples: int
) -> tuple[Array, Array]:
    """Return `classes`, or else the sorted grades, and each row's position among them."""
    labels = read_labels(y, n_samples)
    if classes is not None:
        order = np.asarray(classes)
        if order.ndim != 1 or len(set(order.tolist())) != len(order):
            raise ValueError(
                f"classes must list each grade once, lowest first; got {classes!r}."
            )
        return order, grade_codes(labels, order)
    if (categories := category_order(y)) and categories != sorted(categories):
        raise ValueError(
            "scikit-learn's wrappers drop the order of a Categorical, so it is not used. "
            f"Pass classes={categories}, from best to worst."
        )
    return encode_classes(labels, n_samples)


def is_labeled(labels: Array, unlabeled: Any) -> Array:
    if unlabeled is None:
        return np.ones(len(labels), dtype=bool)
    if is_missing(unlabeled):
        return np.array(
            [not is_missing(label) for label in labels.tolist()], dtype=bool
        )
    if labels.dtype == object:  # pandas' NA cannot be compared
        return np.array(
            [is_missing(label) or label != unlabeled for label in labels], dtype=bool
        )
    if (labels.dtype.kind == "U") != isinstance(unlabeled, str):
        raise ValueError(
            f"unlabeled={unlabeled!r} can never match labels such as {labels[0].item()!r}. "
            "Use a marker of the labels' own type."
        )
    return labels != unlabeled


def read_partial_labels(y: Any, unlabeled: Any, n_samples: int) -> tuple[Array, Array]:
    """Return the labels, and which of them are neither masked nor the mark `unlabeled`."""
    masked = np.ma.is_masked(y)
    labels = read_labels(np.ma.getdata(y) if masked else y, n_samples)
    labeled = is_labeled(labels, unlabeled)
    return labels, labeled & ~np.ma.getmaskarray(y).ravel() if masked else labeled


def _refuse_marks(classes: Array, unlabeled: Any, is_in_use: bool) -> None:
    """Refuse as a class a blank, the mark in another type or, if none is in use, a usual one."""
    marks = [""] if is_in_use or classes.tolist() == [-1, 1] else list(USUAL_MARKS)
    if unlabeled is not None:
        marks += [str(unlabeled), f"{unlabeled}.0"]
    for label in classes.tolist():
        if str(label).strip() in marks:
            raise ValueError(
                f"{label!r} would become a class. If it marks unlabelled rows, pass "
                f"unlabeled={label!r}. If it is a class, give it another name."
            )


def refuse_renumbered(y: ArrayLike, codes: Array, unlabeled: Any) -> None:
    """Refuse a `y` that a wrapper may have made, by numbering the mark along with the classes."""
    if unlabeled is None or not (type(y) is np.ndarray and y.dtype == np.intp):
        return
    # Equally many of each class are chosen labels, and no pool.
    if (
        np.array_equal(y, codes)
        and codes.min() == 0
        and codes.max() > 1
        and np.ptp(np.bincount(y))
    ):
        raise ValueError(
            f"y has no {unlabeled!r}. If every row is labelled, pass unlabeled=None. Voting, "
            "bagging, calibration and cross_val_predict renumber y, and would make the mark a "
            "class: give them the labelled rows alone."
        )


def encode_partial_labels(
    y: ArrayLike, unlabeled: Any, n_samples: int
) -> tuple[Array, Array]:
    """Return the sorted classes and each row's code, which is NO_LABEL for an unlabelled row."""
    labels, labeled = read_partial_labels(y, unlabeled, n_samples)
    if not labeled.any():
        raise ValueError("Every row is unlabelled; at least one label is needed.")
    codes = np.full(n_samples, NO_LABEL)
    classes, codes[labeled] = encode_classes(labels[labeled], labeled.sum())
    _refuse_marks(classes, unlabeled, is_in_use=not labeled.all())
    return classes, codes


def deal_into_folds(codes: Array, n_folds: int) -> Array:
    """Give each row a fold, dealing out class after class in the order of their first rows."""
    _, first_row, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_row[inverse], kind="stable")) % n_folds
