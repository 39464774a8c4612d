"""Paper B's experiment: few labels, many unlabelled rows, and a test set."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from mcl._base import Array, Seed, check_range
from mcl.labels import NO_LABEL
from mcl.views import resolve_views

PER_CLASS = 196  # paper B draws as many images of each class as its rarest has


@dataclass
class Dataset:
    """Rows of known class, described by several views.

    Attributes
    ----------
    X : array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)
        Each row's class. The classes are renumbered from 0, in sorted order.
    views : list
        The columns of each view, as in :class:`mcl.MaxCoupledClassifier`. They are kept
        as arrays of positions.
    name : str
        What the rows are, for captions.
    class_names : list of str, default=None
        In the order of their numbers. None takes them from `y`.
    """

    X: Array
    y: Array
    views: list[Any]
    name: str
    class_names: list[str] | None = None

    def __post_init__(self) -> None:
        column_names = getattr(self.X, "columns", None)
        self.X = np.asarray(self.X, dtype=float)
        classes, self.y = np.unique(self.y, return_inverse=True)
        self.class_names = self.class_names or [str(each) for each in classes]
        self.views = resolve_views(self.views, self.X.shape[1], column_names)
        if len(self.X) != len(self.y):
            raise ValueError(f"X has {len(self.X)} rows, but y has {len(self.y)}.")

    def take(self, rows: Array) -> Self:
        """Copy some of the rows. The classes keep their numbers.

        Parameters
        ----------
        rows : positions or mask

        Returns
        -------
        Dataset
        """
        taken = replace(self)
        taken.X = self.X[rows]
        taken.y = self.y[rows]
        return taken


def split_classes(
    y: ArrayLike,
    labels_per_class: float,
    *,
    max_per_class: int = PER_CLASS,
    random_state: Seed = None,
) -> tuple[Array, Array, Array]:
    """Halve each class at random, and hide all but a few labels of the training half.

    Parameters
    ----------
    y : array-like of int of shape (n_rows,)
        Each row's class, counted from 0.
    labels_per_class : int
        `np.inf` hides no label. With one `random_state`, more labels include the fewer.
    max_per_class : int, default=196
        The most rows that are drawn from a class.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    train, test : ndarray
        Positions of rows.
    given : ndarray
        The label of each training row, or -1 where it is hidden.

    Examples
    --------
    >>> y = [0] * 10 + [1] * 10
    >>> train, test, given = mcl.datasets.split_classes(y, 2, random_state=0)
    >>> len(train), len(test), sorted(given.tolist())
    (10, 10, [-1, -1, -1, -1, -1, -1, 0, 0, 1, 1])
    """
    check_range("labels_per_class", labels_per_class, 1)
    check_range("max_per_class", max_per_class, 2, whole=True)
    y = np.asarray(y)
    order = check_random_state(random_state).permutation(len(y))
    shuffled = y[order]
    place_in_class = pd.Series(shuffled).groupby(shuffled).cumcount().to_numpy()
    class_size = np.minimum(np.bincount(y), max_per_class)[shuffled]

    fewest = class_size.min() // 2
    if fewest < labels_per_class < np.inf:
        raise ValueError(
            f"labels_per_class = {labels_per_class}, but a class has only {fewest} "
            "rows for training, as half are kept for testing."
        )
    is_train = place_in_class < class_size // 2
    is_test = ~is_train & (place_in_class < class_size)
    given = np.where(place_in_class < labels_per_class, shuffled, NO_LABEL)
    return order[is_train], order[is_test], given[is_train]


def construct_views(data: Dataset) -> Dataset:
    """Make the views independent within each class, as co-training assumes.

    A row keeps its first view, and gets each further view from another row of its
    class. Rows are passed round in their order, so shuffle them first, as
    :func:`split_classes` does. Treat training and test rows apart.

    Parameters
    ----------
    data : Dataset

    Returns
    -------
    Dataset

    Examples
    --------
    >>> X, y = [[1, 10], [2, 20]], ["oak", "oak"]
    >>> data = mcl.datasets.Dataset(X, y, views=[[0], [1]], name="two oaks")
    >>> mcl.datasets.construct_views(data).X.tolist()
    [[1.0, 20.0], [2.0, 10.0]]
    """
    constructed = data.take(np.arange(len(data.y)))
    views = data.views
    for code in np.unique(data.y):
        rows = np.flatnonzero(data.y == code)
        for view, columns in enumerate(views):
            donors = np.roll(rows, view * len(rows) // len(views))
            constructed.X[np.ix_(rows, columns)] = data.X[np.ix_(donors, columns)]
    return constructed
