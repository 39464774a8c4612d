"""The exact likelihood of a label that is the maximum of the views' grades, and its optimum."""

from itertools import pairwise

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.special import logit

from mcl._base import Array

# A view that never reaches a grade would push that threshold to infinity.
THRESHOLD_PENALTY = 1e-4
SMALLEST_GAP = 1e-6
CHUNK_ROWS = 4096  # few enough to stay in the processor's cache


class _Chunk:
    """Some rows' share of minus the log-likelihood."""

    def __init__(self, blocks: list[Array], present: Array, codes: Array) -> None:
        self.blocks, self.n_samples = blocks, len(codes)
        self.rows = [np.flatnonzero(column) for column in present.T]
        # Each row lies between two of a view's thresholds, padded with -inf and inf.
        self.edges = [np.stack([codes[rows], codes[rows] + 1]) for rows in self.rows]

    def evaluate(self, weights: list[Array], padded: Array) -> tuple[float, Array, list[Array]]:
        """The loss, P(y = label) / P(y <= label), and each view's log F at its two edges."""
        below, upto = np.zeros((2, self.n_samples))  # log P(y < label) and log P(y <= label)
        log_cdfs = []
        for v, rows in enumerate(self.rows):
            margins = padded[v].take(self.edges[v]) - self.blocks[v] @ weights[v]
            log_cdfs.append(np.minimum(margins, 0) - np.log1p(np.exp(-np.abs(margins))))
            below[rows] += log_cdfs[v][0]
            upto[rows] += log_cdfs[v][1]
        share = np.maximum(-np.expm1(below - upto), 1e-100)
        return -(upto + np.log(share)).sum(), share, log_cdfs

    def add_derivatives(
        self, weights: list[Array], padded: Array, parts: list[slice], totals: list[Array]
    ) -> None:
        """Add to the gradient, and to the Hessian's convex and concave parts."""
        gradient, convex, concave = totals
        _, share, log_cdfs = self.evaluate(weights, padded)
        pull = np.stack([1 / share - 1, 1 / share])
        spread = np.zeros((self.n_samples, len(gradient)))  # the gradient of upto - below
        for v, (rows, part) in enumerate(zip(self.rows, parts, strict=True)):
            # A margin is linear in the view's parameters: minus the features, and the gaps so far.
            lower, upper = (
                np.hstack([-self.blocks[v], edge[:, None] > np.arange(padded.shape[1] - 2)])
                for edge in self.edges[v]
            )
            tails = -np.expm1(log_cdfs[v])
            slopes = pull[:, rows] * tails
            gradient[part] += slopes[0] @ lower - slopes[1] @ upper
            spread[rows, part] = tails[1, :, None] * upper - tails[0, :, None] * lower
            curvatures = slopes * np.exp(log_cdfs[v])
            concave[part, part] += _gram(lower, curvatures[0])
            convex[part, part] += _gram(upper, curvatures[1])
        convex += _gram(spread, pull[0] * pull[1])


def _gram(rows: Array, weights: Array) -> Array:
    scaled = rows * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


class PenalizedLikelihood:
    """Minus the penalised log-likelihood. `blocks[v]` holds the rows that have view v.

    A view's parameters are its weights, its first threshold and the gaps to the next ones.
    Lower bounds on the gaps keep the thresholds in order.
    """

    def __init__(self, blocks: list[Array], present: Array, codes: Array, C: float) -> None:
        cuts = np.arange(CHUNK_ROWS, len(codes), CHUNK_ROWS)
        pieces = map(np.split, blocks, present.cumsum(axis=0)[cuts - 1].T)
        chunks = zip(np.split(present, cuts), np.split(codes, cuts), *pieces, strict=True)
        self.chunks = [_Chunk(features, mask, labels) for mask, labels, *features in chunks]

        gaps = np.diff(logit(np.bincount(codes).cumsum()[:-1] / len(codes)), prepend=0)
        self.widths = [block.shape[1] for block in blocks]
        ends = np.cumsum([0, *(width + len(gaps) for width in self.widths)])
        self.parts = [slice(start, stop) for start, stop in pairwise(ends)]
        self.start, self.lowest = np.zeros(ends[-1]), np.full(ends[-1], -np.inf)
        self.penalty = np.eye(ends[-1]) / C
        summing = np.tri(len(gaps))
        for part in self.parts:
            tail = slice(part.stop - len(gaps), part.stop)
            self.start[tail], self.lowest[tail][1:] = gaps, SMALLEST_GAP
            self.penalty[tail, tail] = THRESHOLD_PENALTY * summing.T @ summing

    def unpack(self, parameters: Array) -> tuple[list[Array], Array]:
        """Each view's weights, and its thresholds padded with -inf and inf."""
        views = [(parameters[p], width) for p, width in zip(self.parts, self.widths, strict=True)]
        padded = [[-np.inf, *own[width:].cumsum(), np.inf] for own, width in views]
        return [own[:width] for own, width in views], np.array(padded)

    def loss(self, parameters: Array) -> float:
        model = self.unpack(parameters)
        penalty = float(parameters @ self.penalty @ parameters) / 2
        return penalty + sum(chunk.evaluate(*model)[0] for chunk in self.chunks)

    def derivatives(self, parameters: Array) -> list[Array]:
        """The gradient, and two positive matrices whose difference is the Hessian."""
        totals = [self.penalty @ parameters, self.penalty.copy(), np.zeros_like(self.penalty)]
        for chunk in self.chunks:
            chunk.add_derivatives(*self.unpack(parameters), self.parts, totals)
        return totals


def minimize(objective: PenalizedLikelihood, max_iter: int, tol: float) -> tuple[Array, int, bool]:
    """Take projected Newton steps. Return the parameters, the steps taken, and if they sufficed.

    Newton's method lands on the optimum itself, so predictions do not hang on a machine's
    rounding, as they do where a quasi-Newton method stops nearby.
    """
    point, loss = objective.start, objective.loss(objective.start)
    for n_iter in range(1, max_iter + 1):
        gradient, convex, concave = objective.derivatives(point)
        # A gap that is pressed against its bound moves on its own.
        free = (point - objective.lowest > 1e-4) | (gradient < 0)
        coupled = np.outer(free, free) | np.eye(len(free), dtype=bool)
        ridge = np.diag(1e-12 * convex.diagonal() + 1e-10)
        # The loss is not convex everywhere: use as much of the concave part as leaves a minimum.
        for portion in (1, 0.99, 0.9, 0.5, 0):
            _, step, failed = dposv(coupled * (convex - portion * concave) + ridge, gradient)
            if not failed:
                break
        for halvings in range(50):
            trial = np.maximum(point - step / 2**halvings, objective.lowest)
            gain, trial_loss = gradient @ (point - trial), objective.loss(trial)
            if gain >= 0 and trial_loss <= loss * (1 + 1e-12) - 1e-4 * gain:
                break
        point, loss = trial, trial_loss
        if halvings == 0 and gain <= tol * (1 + loss):
            return point, n_iter, True
    return point, max_iter, False
