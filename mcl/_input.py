"""Reading a user's features: missing values of every kind, text, and sparse input."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np
from scipy.sparse import issparse


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN, NaT, pandas' NA or masked."""
    same = value == value  # a plain True for every other value
    return value is None or not (same is True or same is np.True_)


def check_dense(X: Any) -> None:
    if issparse(X):
        raise TypeError(
            "Sparse input is not supported. Pass X.toarray(), or sparse_output=False "
            "to an encoder. What a sparse matrix leaves out is 0, but an absent view "
            "must be NaN."
        )


def _gap_as_nan(cell: Any) -> Any:
    if is_missing(cell) and np.ndim(cell) == 0:  # in this order, as np.ndim is slow
        return np.nan
    return cell


def gaps_as_nan(values: Any) -> Any:
    """Return `values` with NaN for every kind of missing value.

    numpy and scikit-learn would read what lies under a mask, and fail on pandas' NA.
    """
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        return [gaps_as_nan(part) for part in values]
    if np.ma.isMaskedArray(values):
        return np.where(np.ma.getmaskarray(values), np.nan, values.data)
    if isinstance(values, np.ndarray) and values.dtype == object:
        return np.frompyfunc(_gap_as_nan, 1, 1)(values)
    is_pandas = hasattr(values, "iloc")
    if is_pandas and np.any(values.dtypes == "object"):
        return values.map(_gap_as_nan)
    return values


def _check_numbers(name: Any, column: np.ndarray) -> None:
    try:
        for cell in column.tolist():
            if not is_missing(cell):
                float(cell)
    except (TypeError, ValueError) as cause:
        raise type(cause)(
            f"Column {name!r} holds text or other values that are no numbers "
            f"({cause}). Drop it, or encode it first, as pandas.get_dummies does, "
            "leaving NaN where a view is absent."
        ) from None


@contextmanager
def naming_text_columns(X: Any) -> Iterator[None]:
    """Turn a failure to read `X` as numbers into an error that names the column."""
    check_dense(X)
    try:
        yield
    except (TypeError, ValueError):
        cells = np.asarray(X)
        may_hold_text = cells.dtype.kind in "OSU"
        if cells.ndim == 2 and may_hold_text:
            names = getattr(X, "columns", count())
            for name, column in zip(names, cells.T, strict=False):
                _check_numbers(name, column)
        raise
