"""Which columns form each view, and which views a row has."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array, Classifier
from mcl._input import gaps_as_nan, naming_text_columns

Views = Sequence[slice | Sequence[int] | Sequence[str] | Array] | None
ONE_VIEW = "views is not set, so all columns of X form a single view."


def stack_views(blocks: Sequence[Any]) -> tuple[Array, list[slice]]:
    """Join one array per view into the `X` and `views` that the estimators take.

    Parameters
    ----------
    blocks : list of array-like of shape (n_samples, n_view_features)
        Rows are matched by position. A row of NaN, or a masked row, means that the
        view is absent.

    Returns
    -------
    X : ndarray of shape (n_samples, n_features)
    views : list of slice

    Examples
    --------
    >>> X, views = mcl.stack_views([[[1, 2], [3, 4]], [[5], [np.nan]]])
    >>> X.shape, views
    ((2, 3), [slice(0, 2, None), slice(2, 3, None)])
    """
    arrays = [_as_floats(block) for block in blocks]
    are_tables = all(array.ndim == 2 for array in arrays)
    if not are_tables or len({len(array) for array in arrays}) != 1:
        shapes = [array.shape for array in arrays]
        raise ValueError(
            f"Views must be 2-D, with equally many rows; got shapes {shapes}."
        )
    widths = [array.shape[1] for array in arrays]
    edges = np.cumsum([0, *widths]).tolist()
    return np.hstack(arrays), [slice(start, stop) for start, stop in pairwise(edges)]


def _as_floats(block: Any) -> Array:
    with naming_text_columns(block):
        values = gaps_as_nan(block)
        # numpy cannot read the gaps of pandas' nullable types.
        if hasattr(values, "iloc"):
            values = values.astype(float)
        return np.asarray(values, dtype=float)


def resolve_views(
    views: Views, n_features: int, names: Array | None = None
) -> list[Array]:
    """Turn slices, index lists or column names into one index array per view."""
    if views is None:
        return [np.arange(n_features)]
    if not isinstance(views, list | tuple | np.ndarray) or len(views) == 0:
        raise ValueError(
            f"views must be a list with the columns of each view; got {views!r}."
        )
    resolved = []
    for number, view in enumerate(views):
        resolved.append(_columns(view, f"views[{number}]", n_features, names))
    refuse_repeats(resolved, "views", names)
    return resolved


def refuse_repeats(columns: list[Array], title: str, names: Array | None) -> None:
    uses = np.bincount(np.concatenate(columns))
    if uses.max() > 1:
        column = uses.argmax() if names is None else repr(names[uses.argmax()])
        raise ValueError(f"Column {column} is listed twice in {title}. List it once.")


def _columns(view: Any, title: str, n_features: int, names: Array | None) -> Array:
    """Return the positions of one view's columns. `title` names the view in errors."""
    if isinstance(view, slice):
        if (view.stop or 0) > n_features:
            raise ValueError(
                f"{title} ends at {view.stop}, but X has {n_features} feature(s)."
            )
        view = np.arange(n_features)[view]
    if np.ndim(view) != 1 or len(view) == 0:
        raise ValueError(
            f"{title} must be a slice or a list of one or more columns; got {view!r}."
        )
    if all(isinstance(column, str) for column in view):
        view = _positions_of_names(view, title, names)

    columns = np.asarray(view)
    is_whole = columns.dtype.kind in "iu"
    if not is_whole or columns.min() < -n_features or columns.max() >= n_features:
        raise ValueError(
            f"{title} is {view!r}, but X has {n_features} feature(s), counted from 0."
        )
    return columns % n_features


def _positions_of_names(
    view: Sequence[str], title: str, names: Array | None
) -> list[int]:
    known = [] if names is None else list(names)
    position = {name: number for number, name in enumerate(known)}
    for column in view:
        if column not in position:
            hint = " (names need a DataFrame)" if names is None else ""
            raise ValueError(
                f"{title} names {column!r}, which is no column of X{hint}."
            )
    return [position[column] for column in view]


def present_views(X: Array, views: Sequence[Any]) -> Array:
    """Mark the views of each row, in shape (n_samples, n_views)."""
    known = ~np.isnan(X)
    return np.column_stack([known[:, columns].any(axis=1) for columns in views])


@dataclass(eq=False, repr=False, kw_only=True)
class MultiViewClassifier(Classifier):
    """A classifier whose `views` parameter divides the columns of X."""

    views: Views = None

    def _read_views(self, X: ArrayLike, *, reset: bool = False) -> tuple[Array, Array]:
        """Return `X` as checked floats, and which views each row has."""
        features = self._read_features(X, reset=reset)
        if reset and self.views is None:
            warnings.warn(ONE_VIEW, UserWarning, stacklevel=3)
        present = present_views(features, self.views_)
        empty = np.flatnonzero(~present.any(axis=1))
        if len(empty):
            raise ValueError(
                f"Row {empty[0]} of X has no view: all its view columns are NaN."
            )
        return features, present

    def _resolve_columns(self) -> None:
        names = getattr(self, "feature_names_in_", None)
        self.views_ = resolve_views(self.views, self.n_features_in_, names)

    def _gaps(self, X: Array) -> Array:
        """Mark the missing values, except those of a view that is wholly absent."""
        gaps = np.isnan(X)
        for view in self.views_:
            is_absent = gaps[:, view].all(axis=1, keepdims=True)
            gaps[:, view] &= ~is_absent
        return gaps

    def _require_every_view(self, present: Array) -> None:
        unseen = np.flatnonzero(~present.any(axis=0))
        if len(unseen):
            raise ValueError(
                f"views[{unseen[0]}] is absent from every labelled training row."
            )

    def _estimator_per_view(self, estimator: Any) -> list[Any]:
        if not isinstance(estimator, list | tuple):
            return [estimator] * len(self.views_)
        if len(estimator) != len(self.views_):
            raise ValueError(
                f"Got {len(estimator)} estimators for {len(self.views_)} views."
            )
        return list(estimator)


class PredictViewsMixin:
    """Gives `predict_views` to a classifier in which each view has its own answer."""

    _decode: Callable[[Array], Array]
    # Returns each view's code, and which views are present.
    _view_codes: Callable[..., tuple[Array, Array]]

    def predict_views(self, X: ArrayLike) -> np.ma.MaskedArray:
        """Predict each view's own label.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        masked array of shape (n_samples, n_views)
            Masked where the view is absent.
        """
        codes, present = self._view_codes(X)
        return np.ma.MaskedArray(self._decode(codes), mask=~present)
