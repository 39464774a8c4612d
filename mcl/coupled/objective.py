"""The exact likelihood of a label that is the maximum of the views' grades."""

from itertools import pairwise

import numpy as np
from scipy.special import logit

from mcl._base import Array

# A view that never reaches a grade would push that threshold to infinity.
THRESHOLD_PENALTY = 1e-4
SMALLEST_GAP = 1e-6
CHUNK_ROWS = 8192  # few enough to stay in the processor's cache


class _Chunk:
    """Some rows' share of minus the log-likelihood."""

    def __init__(self, blocks: list[Array], present: Array, codes: Array) -> None:
        self.blocks, self.n_samples = blocks, len(codes)
        self.rows = [np.flatnonzero(column) for column in present.T]
        # Each row lies between two of a view's thresholds, padded with -inf and inf.
        self.edges = [np.stack([codes[rows], codes[rows] + 1]) for rows in self.rows]

    def add(
        self, weights: list[Array], padded: Array, by_weight: list[Array], by_threshold: Array
    ) -> float:
        """Add to the two gradients, and return the loss."""
        below, upto = np.zeros((2, self.n_samples))  # log P(y < label) and log P(y <= label)
        tails = []
        for v, rows in enumerate(self.rows):
            margins = padded[v].take(self.edges[v]) - self.blocks[v] @ weights[v]
            log_cdf = np.minimum(margins, 0) - np.log1p(np.exp(-np.abs(margins)))
            below[rows] += log_cdf[0]
            upto[rows] += log_cdf[1]
            tails.append(-np.expm1(log_cdf))
        share = np.maximum(-np.expm1(below - upto), 1e-200)  # P(y = label) / P(y <= label)
        pull = np.stack([1 / share - 1, -1 / share])
        for v, rows in enumerate(self.rows):
            slopes = pull.take(rows, axis=1) * tails[v]
            by_weight[v] -= (slopes[0] + slopes[1]) @ self.blocks[v]
            totals = np.bincount(self.edges[v].ravel(), slopes.ravel(), padded.shape[1])
            by_threshold[v] += totals[1:-1]
        return -(upto + np.log(share)).sum()


class PenalizedLikelihood:
    """Minus the mean penalised log-likelihood and its gradient.

    `blocks[v]` holds the rows that have view v. The parameters are all views' weights, then for
    each view its first threshold and the gaps to the next: bounds on the gaps keep them in order.
    """

    def __init__(self, blocks: list[Array], present: Array, codes: Array, C: float) -> None:
        self.C, self.n_samples = C, len(codes)
        cuts = np.arange(CHUNK_ROWS, len(codes), CHUNK_ROWS)
        pieces = map(np.split, blocks, present.cumsum(axis=0)[cuts - 1].T)
        self.chunks = [
            _Chunk(parts, mask, labels)
            for mask, labels, *parts in zip(
                np.split(present, cuts), np.split(codes, cuts), *pieces, strict=True
            )
        ]
        self.ends = np.cumsum([0, *(block.shape[1] for block in blocks)]).tolist()
        shares = np.bincount(codes).cumsum()[:-1] / len(codes)
        gaps = np.tile(np.diff(logit(shares), prepend=0), len(blocks))
        self.start = np.concatenate([np.zeros(self.ends[-1]), gaps])
        lowest = [-np.inf if k == 0 else SMALLEST_GAP for k in range(len(shares))]
        self.lower_bounds = np.concatenate([np.full(self.ends[-1], -np.inf), lowest * len(blocks)])

    def unpack(self, parameters: Array) -> tuple[list[Array], Array]:
        weights = [parameters[start:stop] for start, stop in pairwise(self.ends)]
        return weights, parameters[self.ends[-1] :].reshape(len(weights), -1).cumsum(axis=1)

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        weights, thresholds = self.unpack(parameters)
        padded = np.empty((len(weights), thresholds.shape[1] + 2))
        padded[:, 0], padded[:, 1:-1], padded[:, -1] = -np.inf, thresholds, np.inf
        by_weight, by_threshold = [w / self.C for w in weights], THRESHOLD_PENALTY * thresholds
        loss = (np.vdot(thresholds, by_threshold) + sum(map(np.dot, weights, by_weight))) / 2
        for chunk in self.chunks:
            loss += chunk.add(weights, padded, by_weight, by_threshold)
        by_gap = by_threshold[:, ::-1].cumsum(axis=1)[:, ::-1]
        return loss / self.n_samples, np.concatenate([*by_weight, by_gap.ravel()]) / self.n_samples
