"""Shallow regression trees with one output for each grade, grown from histograms.

Every sum is exact, so that no processor and no order of rows can tip a split. A tree is
grown from "stats": a row for each grade's weighted gradient, and a last of weights.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from mcl._base import Array
from mcl.ordinal.numerics import sum_by

MOST_BINS = 64  # for a column
GRID = 2.0**-16  # multiples of this add up without rounding
RIDGE = 5.0  # added to a leaf's curvature, so that a small leaf takes a small step
NO_SPLIT = -1  # the last threshold, which sends every row left


def on_grid(values: Array) -> Array:
    """Round `values` in place, and return them."""
    values *= 1 / GRID
    np.rint(values, out=values)
    values *= GRID
    return values


class Tree(NamedTuple):
    """Node i sends a row to 2i + 1 if its column is above its threshold, else to 2i.

    The root is node 1, and the leaves follow the last node.
    """

    columns: Array
    thresholds: Array
    values: Array  # (grade, leaf)

    def descend(self, X: Array, nodes: Array) -> Array:
        """The child of its node that each row goes to."""
        row_starts = np.arange(0, X.size, X.shape[1])
        values = X.take(row_starts + self.columns.take(nodes))
        goes_right = values > self.thresholds.take(nodes)
        return 2 * nodes + goes_right

    def predict(self, X: Array) -> Array:
        """Each row's output, shaped (grade, row)."""
        n_leaves = len(self.columns)
        depth = n_leaves.bit_length() - 1
        nodes = np.ones(len(X), dtype=int)
        for _ in range(depth):
            nodes = self.descend(X, nodes)
        return self.values.take(nodes - n_leaves, axis=1)


class Grower:
    """Grows trees on the rows of `X`, in which NaN lies below every number."""

    def __init__(self, X: Array, max_depth: int, min_leaf: int) -> None:
        self.X = np.ascontiguousarray(X)
        self.max_depth = max_depth
        self.min_leaf = min_leaf

        # All the columns' thresholds stand in one list, which NO_SPLIT ends.
        per_column = [_thresholds(column) for column in X.T]
        counts = np.array([len(thresholds) for thresholds in per_column])
        self.thresholds = np.concatenate([*per_column, [np.inf]])
        self.columns = np.append(np.repeat(np.arange(len(counts)), counts), 0)
        self.column_ends = np.append(np.repeat(counts.cumsum(), counts), counts.sum())
        self.varying = np.flatnonzero(counts)
        self.marks = _marks(X, per_column)

        # Which row is in which node's bin. Making this costs more than using it, so it
        # is refilled. Only right children are summed, and never the leaves.
        most_nodes = 2 ** max(max_depth - 2, 0)
        self._bins = csc_array((most_nodes * len(self.thresholds), len(X)))
        self._ones = np.ones(self.marks.size)

    def grow(
        self,
        gradient: Array,
        curvature: Array,
        weights: Array,
        rng: np.random.RandomState,
    ) -> tuple[Tree, Array]:
        """Returns a tree, and its output for every row. Rows of weight 0 take no part.

        The splits fit the gradient by least squares on a random half of the columns,
        and each leaf takes a Newton step.
        """
        n_leaves = 2**self.max_depth
        tree = Tree(
            columns=np.zeros(n_leaves, dtype=int),
            thresholds=np.full(n_leaves, np.inf),
            values=np.empty(0),
        )
        is_drawn = np.zeros(self.X.shape[1], dtype=bool)
        is_drawn[rng.permutation(self.varying)[::2]] = True
        may_split = is_drawn[self.columns]
        takes_part = weights > 0
        stats = np.vstack([gradient, weights])
        stats[:-1] *= weights
        stats = on_grid(stats)
        by_row = np.ascontiguousarray(stats.T)

        nodes = np.ones(len(self.X), dtype=int)
        totals = stats.sum(axis=1).reshape(-1, 1, 1)
        above = self._sums_above(takes_part, nodes, 1, by_row)
        for depth in range(self.max_depth):
            n_nodes = 2**depth
            level = slice(n_nodes, 2 * n_nodes)
            splits = self._best_splits(totals, above, may_split)
            tree.columns[level] = self.columns[splits]
            tree.thresholds[level] = self.thresholds[splits]
            parents = nodes - n_nodes
            nodes = tree.descend(self.X, nodes)
            right_totals = above[:, np.arange(n_nodes), splits, None]
            totals = _with_siblings(totals, right_totals)
            if depth + 1 < self.max_depth:
                went_right = takes_part & (nodes & 1 == 1)
                right_above = self._sums_above(went_right, parents, n_nodes, by_row)
                above = _with_siblings(above, right_above)

        leaves = nodes - n_leaves
        curvatures = sum_by(leaves, n_leaves, on_grid(curvature * weights))
        values = totals[:-1, :, 0] / (curvatures + RIDGE)
        if tree.thresholds[1] == np.inf:  # without a split there is only noise to add
            values *= 0
        return tree._replace(values=values), values.take(leaves, axis=1)

    def _sums_above(
        self, is_in: Array, nodes: Array, n_nodes: int, stats: Array
    ) -> Array:
        """Sum some rows' `stats` above each threshold: (stat, node, threshold)."""
        width = len(self.thresholds)
        marks = self.marks.compress(is_in, axis=0)
        if n_nodes > 1:
            offsets = width * nodes.compress(is_in)
            marks += offsets.astype(np.int32)[:, None]
        self._bins.data = self._ones[: marks.size]
        self._bins.indices = marks.ravel()
        self._bins.indptr[1:] = marks.shape[1] * is_in.cumsum()
        sums = (self._bins @ stats)[: n_nodes * width]
        histograms = sums.T.reshape(-1, n_nodes, width)
        below = histograms.cumsum(axis=2) - histograms
        return below.take(self.column_ends, axis=2) - below

    def _best_splits(self, totals: Array, above: Array, may_split: Array) -> Array:
        """Each node's best threshold, and the first one on a tie."""
        below = totals - above
        gains = _explained(above) + _explained(below)
        smaller_side = np.minimum(above[-1], below[-1])
        is_allowed = may_split & (smaller_side >= self.min_leaf)
        best = np.where(is_allowed, gains, -1).argmax(axis=1)
        return np.where(is_allowed.any(axis=1), best, NO_SPLIT)


def _thresholds(column: Array) -> Array:
    """Midway between a column's values, and below them all if some are missing."""
    known = np.sort(column[~np.isnan(column)])
    values = np.unique(known)
    gaps = np.arange(len(values) - 1)
    if len(values) > MOST_BINS:
        quantiles = known[np.arange(1, MOST_BINS) * len(known) // MOST_BINS]
        gaps = np.unique(values.searchsorted(quantiles).clip(max=gaps[-1]))
    middles = values[gaps] / 2 + values[gaps + 1] / 2
    return np.append(-np.inf, middles) if len(known) < len(column) else middles


def _marks(X: Array, per_column: list[Array]) -> Array:
    """For each row, the highest threshold that it exceeds in each column.

    A mark is a position in the list of all thresholds, and is the last one if the row
    exceeds none.
    """
    none = sum(len(thresholds) for thresholds in per_column)
    marks = np.empty(X.shape, dtype=np.int32)
    first = 0
    for j, thresholds in enumerate(per_column):
        n_exceeded = thresholds.searchsorted(np.fmax(X[:, j], -np.inf))
        marks[:, j] = np.where(n_exceeded > 0, first + n_exceeded - 1, none)
        first += len(thresholds)
    # One-hot columns leave few real marks, so move those to the front and cut the rest.
    marks.sort(axis=1)
    is_used = (marks < none).any(axis=0)
    return marks.compress(is_used, axis=1)


def _explained(sums: Array) -> Array:
    """How much of the gradient's sum of squares a node's mean explains."""
    gradients = sums[:-1]
    weights = sums[-1]
    return np.square(gradients).sum(axis=0) / np.maximum(weights, GRID)


def _with_siblings(parents: Array, right: Array) -> Array:
    """The sums of the next level's nodes. A left child has what its sibling leaves."""
    n_stats, _, width = right.shape
    side_by_side = np.concatenate([parents - right, right], axis=2)
    return side_by_side.reshape(n_stats, -1, width)
