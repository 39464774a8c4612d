"""One sample for each case, which is what scikit-learn's searches, splits and scores assume."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from mcl._base import Array, check_dense, gaps_as_nan
from mcl.labels import category_order, encode_classes, grade_codes, read_labels
from mcl.parts.cases import Cases


@dataclass(eq=False)
class _Table:
    """What was split. Bags point into it, as joining thousands of small DataFrames is slow."""

    X: Any
    part_grades: Array
    labels: Any = None


@dataclass(eq=False)
class Bag:
    """The parts of one case."""

    case: Any
    rows: Array
    table: _Table = field(repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def __float__(self) -> float:  # what any other step or estimator asks of a sample
        raise TypeError(
            "Only CaseClassifier takes bags. Put other steps inside it, as in "
            "CaseClassifier(make_pipeline(StandardScaler(), MaxOfPartsLogit()))."
        )


def _as_table(X: Any, part_grades: Any = None) -> _Table:
    check_dense(X)
    X = X if hasattr(X, "iloc") else np.asarray(gaps_as_nan(X))
    if X.ndim != 2 or len(X) == 0:
        raise ValueError(
            f"Expected a table with a row for each part; got shape {X.shape}. "
            "CaseClassifier takes the bags that mcl.split_cases makes of such a table."
        )
    if part_grades is None:
        return _Table(X, np.full(len(X), None))
    grades: Array = np.ma.asarray(part_grades, dtype=object).filled(np.nan)
    if grades.shape != (len(X),):
        raise ValueError(
            f"part_grades must have shape {(len(X),)}; got {grades.shape}."
        )
    return _Table(X, grades)


def _as_labels(y: Any, n_samples: int) -> Any:
    """An array, or an ordered Categorical, whose order the model must not overlook."""
    labels = read_labels(y, n_samples)
    return labels if category_order(y) is None else getattr(y, "array", y)


def split_cases(
    X: ArrayLike,
    y: ArrayLike | None,
    cases: ArrayLike,
    part_grades: ArrayLike | None = None,
) -> tuple[Array, Any]:
    """Turn one row per part into one sample per case, for :class:`CaseClassifier`.

    Parameters
    ----------
    X, y, cases, part_grades
        As in :meth:`MaxOfPartsLogit.fit`. For new cases, `y` is None.

    Returns
    -------
    bags : ndarray of shape (n_cases,)
        In the order of the cases' first rows. A bag has its id in `case` and its positions in
        `X` in `rows`, and takes its parts' grades with it into any training set.
    labels : array of shape (n_cases,), or None

    Examples
    --------
    >>> bags, labels = mcl.split_cases([[1], [9], [2]], [2, 1, 2], ["b", "a", "b"])
    >>> bags[0], labels.tolist()
    (Bag(case='b', rows=array([0, 2])), [2, 1])
    """
    table = _as_table(X, part_grades)
    grouped = Cases(cases, len(table.X))
    names = grouped.names or range(len(grouped))
    rows = np.split(
        grouped.of_row.argsort(kind="stable"), np.bincount(grouped.of_row).cumsum()
    )
    order = grouped.first_row.argsort()
    bags = np.fromiter(
        (Bag(names[case], rows[case], table) for case in order), dtype=object
    )
    if y is None:
        return bags, None
    table.labels = _as_labels(y, len(table.X))
    _, codes = encode_classes(table.labels, len(table.X))
    grouped.one_each(codes)
    return bags, table.labels[grouped.first_row[order]]


def _as_bag(sample: Any) -> Bag:
    if isinstance(sample, Bag):
        return sample
    table = _as_table(sample)
    return Bag(None, np.arange(len(table.X)), table)


def _read_bags(X: Any) -> list[Bag]:
    if not (bags := [_as_bag(sample) for sample in X]):
        raise ValueError("X holds no case.")
    return bags


def _stack(blocks: list[Any]) -> Any:
    first = blocks[0]
    if len(blocks) == 1:
        return first
    if not hasattr(first, "iloc"):
        return np.concatenate(blocks)
    return type(first)(
        {name: np.concatenate([block[name] for block in blocks]) for name in first}
    )


def _join(bags: list[Bag]) -> tuple[Any, Array, Array]:
    """The bags' rows, and each row's case id and own grade."""
    blocks, grades = [], []
    for table, run in groupby(bags, key=lambda bag: bag.table):
        rows = np.concatenate([bag.rows for bag in run])
        blocks.append(_safe_indexing(table.X, rows))
        grades.append(table.part_grades[rows])
    ids = np.fromiter((bag.case for bag in bags), dtype=object)
    if len(set(ids) - {None}) < len(
        ids
    ):  # plain tables have no id, and a resample repeats some
        ids = np.arange(len(bags))
    return (
        _stack(blocks),
        ids.repeat([len(bag) for bag in bags]),
        np.concatenate(grades),
    )


def _undo_renumbering(y: Any, bags: list[Bag]) -> Any:
    """The bags' own labels, if a wrapper such as `cross_val_predict` gave their ranks as `y`."""
    table = bags[0].table
    if (
        y.dtype.kind not in "iu"
        or table.labels is None
        or any(b.table is not table for b in bags)
    ):
        return y
    own = table.labels[[bag.rows[0] for bag in bags]]
    same_order = np.array_equal(
        encode_classes(y, len(y))[1], encode_classes(own, len(y))[1]
    )
    return own if same_order else y


def _last_step(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


class CaseClassifier(ClassifierMixin, BaseEstimator):
    """A model of parts as an ordinary classifier, in which one sample is one case.

    Cross-validation, searches and calibration then keep each case whole and score it once.

    Parameters
    ----------
    estimator : classifier
        :class:`MaxOfPartsLogit` or :class:`MaxOfPartsBoosting`, or a pipeline that ends in one.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the training cases, sorted.
    estimator_ : classifier
        The fitted model. Ask it about parts.

    Examples
    --------
    >>> bags, labels = mcl.split_cases([[1], [9], [2], [8]], [2, 2, 1, 2], ["a", "a", "b", "c"])
    >>> model = mcl.CaseClassifier(mcl.MaxOfPartsLogit(C=100)).fit(bags, labels)
    >>> model.predict(bags).tolist()
    [2, 1, 2]
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit a copy of `estimator` to the cases' parts.

        Parameters
        ----------
        X : array-like of shape (n_cases,)
            Bags from :func:`split_cases`, or for each case a table of its parts.
        y : array-like of shape (n_cases,)
        sample_weight : array-like of shape (n_cases,), default=None

        Returns
        -------
        self
        """
        if not has_fit_parameter(_last_step(self.estimator), "cases"):
            raise TypeError(
                f"{self.estimator!r} cannot learn from cases. Use MaxOfPartsLogit or "
                "MaxOfPartsBoosting, or a pipeline that ends in one."
            )
        bags = _read_bags(X)
        labels = _as_labels(y, len(bags))
        classes, codes = encode_classes(labels, len(bags))
        labels = _undo_renumbering(labels, bags)
        case_of_row = np.arange(len(bags)).repeat([len(bag) for bag in bags])
        rows, ids, grades = _join(bags)
        extras = {"cases": ids, "part_grades": grades}
        if sample_weight is not None:
            extras["sample_weight"] = Cases(None, len(bags)).weights(sample_weight)[
                case_of_row
            ]
        model = clone(self.estimator)
        if isinstance(model, Pipeline):
            extras = {
                f"{model.steps[-1][0]}__{name}": value for name, value in extras.items()
            }
        with config_context(enable_metadata_routing=False):
            self.estimator_ = model.fit(rows, labels[case_of_row], **extras)
        self.classes_ = classes
        self._own_labels = labels[
            np.unique(codes, return_index=True)[1]
        ]  # the model's `classes_`
        return self

    def _ask(self, method: str, X: Any) -> Array:
        check_is_fitted(self)
        bags = _read_bags(X)
        rows, ids, _ = _join(bags)
        with config_context(enable_metadata_routing=False):
            answers = getattr(self.estimator_, method)(rows, cases=ids)
        return answers[np.cumsum([len(bag) for bag in bags]) - 1]

    def predict(self, X: Any) -> Array:
        """Grade each case.

        Parameters
        ----------
        X : array-like of shape (n_cases,)
            As in :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_cases,)
        """
        predicted, grades = self._ask("predict", X), _last_step(self.estimator_).grades_
        steps = grade_codes(predicted, grades)[:, None] - grade_codes(
            self._own_labels, grades
        )
        # A grade that only parts had is no class, so the nearest one stands for it.
        return self.classes_[np.abs(steps).argmin(axis=1)]

    def predict_proba(self, X: Any) -> Array:
        """Give the distribution of each case's label over `classes_`.

        Parameters
        ----------
        X : array-like of shape (n_cases,)
            As in :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_cases, n_classes)
        """
        probabilities = self._ask("predict_proba", X) + 1e-300
        probabilities = probabilities[
            :, grade_codes(self._own_labels, self.estimator_.classes_)
        ]
        return probabilities / probabilities.sum(axis=1, keepdims=True)
