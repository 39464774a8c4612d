"""Shallow regression trees with one output for each grade, grown from histograms.

Every sum is exact, so that no processor and no order of rows can tip the choice of a split.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from mcl._base import Array
from mcl.ordinal.objective import sum_by

MOST_BINS = 64
GRID = 2.0**-16  # multiples of this add up without rounding
RIDGE = 5.0  # added to a leaf's curvature


def on_grid(values: Array) -> Array:
    return np.rint(values / GRID) * GRID


class Tree(NamedTuple):
    """Node i sends a row to node 2i + 1 if its column is above its threshold, and else to 2i."""

    columns: Array
    thresholds: Array
    values: Array  # (n_grades, n_leaves)

    def descend(self, X: Array, nodes: Array) -> Array:
        cells = np.arange(0, X.size, X.shape[1]) + self.columns.take(nodes)
        return 2 * nodes + (X.take(cells) > self.thresholds.take(nodes))

    def predict(self, X: Array) -> Array:
        nodes = np.ones(len(X), dtype=int)
        for _ in range(len(self.columns).bit_length() - 1):
            nodes = self.descend(X, nodes)
        return self.values.take(nodes - len(self.columns), axis=1)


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


class Grower:
    """Grows trees on the rows of `X`, in which NaN lies below every number."""

    def __init__(self, X: Array, max_depth: int, min_leaf: int) -> None:
        self.X = np.ascontiguousarray(X)
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        per_column = [_thresholds(column) for column in X.T]
        counts = np.array([len(thresholds) for thresholds in per_column])
        # The last split sends every row left. It is what a node does if it has nothing to gain.
        self.thresholds = np.concatenate([*per_column, [np.inf]])
        self.columns = np.append(np.repeat(np.arange(len(counts)), counts), 0)
        self.column_ends = np.append(np.repeat(counts.cumsum(), counts), counts.sum())
        # A row marks the highest threshold that it exceeds in each column, or else the last one.
        last = len(self.thresholds) - 1
        marks = np.full(X.shape, last, dtype=np.int32)
        for j, first in enumerate(counts.cumsum() - counts):
            n_passed = per_column[j].searchsorted(np.fmax(X[:, j], -np.inf))
            marks[:, j] = np.where(n_passed > 0, first + n_passed - 1, last)
        marks.sort(axis=1)
        self.marks = marks.compress(
            (marks < last).any(axis=0), axis=1
        )  # few, if one-hot
        self.varying = np.flatnonzero(counts)
        # Which row is in which node's bin. It is refilled, as making one costs more than using it.
        self._bins = csc_array(
            (2 ** max(max_depth - 2, 0) * len(self.thresholds), len(X))
        )

    def _sums_above(
        self, is_in: Array, nodes: Array, n_nodes: int, stats: Array
    ) -> Array:
        """Sum `stats` over some rows above each threshold: (n_stats, n_nodes, n_thresholds)."""
        width = len(self.thresholds)
        marks = self.marks.compress(is_in, axis=0)
        if n_nodes > 1:
            marks += (width * nodes.compress(is_in)).astype(np.int32)[:, None]
        self._bins.data = np.ones(marks.size)
        self._bins.indices = marks.ravel()
        self._bins.indptr[1:] = marks.shape[1] * is_in.cumsum()
        histograms = (self._bins @ stats)[: n_nodes * width].T.reshape(
            -1, n_nodes, width
        )
        below = histograms.cumsum(axis=2) - histograms
        return below.take(self.column_ends, axis=2) - below

    def grow(
        self,
        gradient: Array,
        curvature: Array,
        weights: Array,
        rng: np.random.RandomState,
    ) -> tuple[Tree, Array]:
        """Fit the gradient by least squares on half the columns, with a Newton step in each leaf.

        Rows of weight 0 take no part. Returns the tree, and its output for every row.
        """
        n_leaves = 2**self.max_depth
        tree = Tree(
            np.zeros(n_leaves, dtype=int), np.full(n_leaves, np.inf), np.empty(0)
        )
        drawn = rng.permutation(self.varying)[::2]
        is_drawn = np.bincount(drawn, minlength=self.X.shape[1])[self.columns] > 0
        stats = on_grid(np.vstack([gradient * weights, weights]))
        by_row = np.ascontiguousarray(stats.T)
        nodes = np.ones(len(self.X), dtype=int)
        totals = stats.sum(axis=1).reshape(-1, 1, 1)
        above = self._sums_above(weights > 0, nodes, 1, by_row)
        for depth in range(self.max_depth):
            n_nodes = 2**depth
            splits = self._best_splits(totals, above, is_drawn)
            tree.columns[n_nodes : 2 * n_nodes] = self.columns[splits]
            tree.thresholds[n_nodes : 2 * n_nodes] = self.thresholds[splits]
            nodes = tree.descend(self.X, nodes)
            totals = _with_siblings(totals, above[:, np.arange(n_nodes), splits, None])
            if depth + 1 < self.max_depth:
                is_right = (weights > 0) & (nodes & 1 == 1)
                sums = self._sums_above(is_right, nodes // 2 - n_nodes, n_nodes, by_row)
                above = _with_siblings(above, sums)
        leaves = nodes - n_leaves
        curvatures = sum_by(leaves, n_leaves, on_grid(curvature * weights))
        values = totals[:-1, :, 0] / (curvatures + RIDGE)
        values *= (
            tree.thresholds[1] < np.inf
        )  # without a split there is only noise to add
        return tree._replace(values=values), values.take(leaves, axis=1)

    def _best_splits(self, totals: Array, above: Array, is_drawn: Array) -> Array:
        """Each node's best threshold, and the first one on a tie."""
        below = totals - above
        gains = _explained(above) + _explained(below)
        allowed = (np.minimum(above[-1], below[-1]) >= self.min_leaf) & is_drawn
        return np.where(
            allowed.any(axis=1), np.where(allowed, gains, -1).argmax(axis=1), -1
        )


def _explained(sums: Array) -> Array:
    return np.square(sums[:-1]).sum(axis=0) / np.maximum(sums[-1], GRID)


def _with_siblings(parents: Array, right: Array) -> Array:
    """The sums of the next level's nodes. A left child has what its sibling leaves."""
    return np.concatenate([parents - right, right], axis=2).reshape(
        len(right), -1, right.shape[2]
    )
