"""Pack the rows of each case into one sample, a bag, and unpack them again."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import _safe_indexing

from mcl._base import Array
from mcl._input import check_dense, gaps_as_nan
from mcl.labels import category_order, encode_classes, read_labels
from mcl.parts.cases import Cases


@dataclass(eq=False)
class _Table:
    """What was split. Bags point into it, as joining many small DataFrames is slow."""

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
        In the order of the cases' first rows. A bag has its id in `case` and its
        positions in `X` in `rows`, and takes its parts' grades with it into any
        training set.
    labels : array of shape (n_cases,), or None

    Examples
    --------
    >>> bags, labels = mcl.split_cases([[1], [9], [2]], [2, 1, 2], ["b", "a", "b"])
    >>> bags[0], labels.tolist()
    (Bag(case='b', rows=array([0, 2])), [2, 1])
    """
    table = _as_table(X, part_grades)
    n_rows = len(table.X)
    grouped = Cases(cases, n_rows)
    names = grouped.names or range(len(grouped))
    by_case = grouped.of_row.argsort(kind="stable")
    rows = np.split(by_case, np.bincount(grouped.of_row).cumsum())
    order = grouped.first_row.argsort()
    each_bag = (Bag(names[case], rows[case], table) for case in order)
    bags = np.fromiter(each_bag, dtype=object)
    if y is None:
        return bags, None
    table.labels = as_labels(y, n_rows)
    _, codes = encode_classes(table.labels, n_rows)
    grouped.one_each(codes)  # refuses a case with two labels
    return bags, table.labels[grouped.first_row[order]]


def as_labels(y: Any, n_samples: int) -> Any:
    """An array, or an ordered Categorical, whose order the model must not overlook."""
    labels = read_labels(y, n_samples)
    return labels if category_order(y) is None else getattr(y, "array", y)


def read_bags(X: Any) -> list[Bag]:
    """Each sample as a bag, whether it is one already or a table of parts."""
    bags = [_as_bag(sample) for sample in X]
    if not bags:
        raise ValueError("X holds no case.")
    return bags


def join_bags(bags: list[Bag]) -> tuple[Any, Array, Array]:
    """The bags' rows, and each row's case id and own grade."""
    blocks = []
    grades = []
    for table, run in groupby(bags, key=lambda bag: bag.table):
        rows = np.concatenate([bag.rows for bag in run])
        blocks.append(_safe_indexing(table.X, rows))
        grades.append(table.part_grades[rows])
    ids = np.fromiter((bag.case for bag in bags), dtype=object)
    # Plain tables have no id, and a resample repeats some.
    if len(set(ids) - {None}) < len(ids):
        ids = np.arange(len(bags))
    sizes = [len(bag) for bag in bags]
    return _stack(blocks), ids.repeat(sizes), np.concatenate(grades)


def _as_table(X: Any, part_grades: Any = None) -> _Table:
    check_dense(X)
    if not hasattr(X, "iloc"):
        X = np.asarray(gaps_as_nan(X))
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


def _as_bag(sample: Any) -> Bag:
    if isinstance(sample, Bag):
        return sample
    table = _as_table(sample)
    return Bag(None, np.arange(len(table.X)), table)


def _stack(blocks: list[Any]) -> Any:
    """Join arrays, or DataFrames, without importing pandas."""
    first = blocks[0]
    if len(blocks) == 1:
        return first
    if not hasattr(first, "iloc"):
        return np.concatenate(blocks)
    columns = {}
    for name in first:
        columns[name] = np.concatenate([block[name] for block in blocks])
    return type(first)(columns)
