"""The exact likelihood of a label that is the highest grade among a case's parts.

Fixed views and repeated parts are one problem: a view is a kind of part, which a case
may have any number of times. This module holds the parameters and their penalty, and
`chunk` does the arithmetic on the cases.
"""

from itertools import pairwise

import numpy as np
from scipy.linalg import block_diag
from scipy.special import logit

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.ordinal.chunk import Chunk, Coefficients, Derivatives, Evaluation, Parts
from mcl.ordinal.numerics import N_NODES, gram

# A view that never reaches a grade would push that threshold to infinity.
THRESHOLD_PENALTY = 1e-4
EFFECT_PENALTY = 0.25  # a normal prior of deviation 2, which keeps the scale finite
SLIGHT_VARIANCE = 0.25  # a smaller case effect moves a part's mean grade by about 0.01
STANDARD_ERRORS = 2  # a variance this far above 0 is no accident
SMALLEST_GAP = 1e-6  # keeps the thresholds in order
RIDGE = 1e-9  # lets the information be inverted when columns repeat
CHUNK_PARTS = 4096  # few enough to stay in the processor's cache


class PenalizedLikelihood:
    """Minus the penalised log-likelihood of the labels and the parts' known grades.

    Grades run from 0, each of them occurs, and every case has a part. A view's
    parameters are its weights, its first threshold and the gaps to the next ones. If
    `correlated`, the scale of the case effect comes last.
    """

    def __init__(
        self,
        views: list[Parts],
        labels: Array,
        weights: Array,
        C: float,
        correlated: bool,
        n_nodes: int = N_NODES,
    ) -> None:
        gaps = _starting_gaps(views, labels)
        self.correlated = correlated
        self.n_gaps = len(gaps)
        n_grades = self.n_gaps + 1
        self.chunks: list[Chunk] = []
        for cases in _case_ranges(views):
            own_views = [_within(view, cases) for view in views]
            chunk = Chunk(
                own_views, labels[cases], weights[cases], n_grades, correlated, n_nodes
            )
            self.chunks.append(chunk)

        self.blocks = self.chunks[0].blocks
        n_parameters = self.blocks[-1].stop + (1 if correlated else 0)
        self.start = np.zeros(n_parameters)
        self.lowest = np.full(n_parameters, -np.inf)
        self.penalty = np.eye(n_parameters) / C
        summing = np.tri(self.n_gaps)  # turns gaps into thresholds
        for block in self.blocks:
            own_gaps = slice(block.stop - self.n_gaps, block.stop)
            self.start[own_gaps] = gaps
            self.lowest[own_gaps][1:] = SMALLEST_GAP
            self.penalty[own_gaps, own_gaps] = THRESHOLD_PENALTY * summing.T @ summing
        if correlated:
            # The scale's sign means nothing, so the loss is flat at 0. Start elsewhere.
            self.start[-1] = 1.0
            self.penalty[-1, -1] = EFFECT_PENALTY

        # The first chunk's work is kept. That is all of a small fit's work, and little
        # memory for a large one.
        self._first_jacobians = self.chunks[0].jacobians()
        self._latest: tuple[bytes, Coefficients, Evaluation] | None = None

    def unpack(self, parameters: Array) -> Coefficients:
        weights = []
        thresholds = np.empty((len(self.blocks), self.n_gaps + 2))
        thresholds[:, 0] = -np.inf
        thresholds[:, -1] = np.inf
        for v, block in enumerate(self.blocks):
            first_gap = block.stop - self.n_gaps
            weights.append(parameters[block.start : first_gap])
            thresholds[v, 1:-1] = parameters[first_gap : block.stop].cumsum()
        effect_scale = parameters[-1] if self.correlated else 0.0
        return Coefficients(weights, thresholds, effect_scale)

    def _evaluate_first(self, parameters: Array) -> tuple[Coefficients, Evaluation]:
        key = parameters.tobytes()
        if self._latest is None or self._latest[0] != key:
            model = self.unpack(parameters)
            self._latest = key, model, self.chunks[0].evaluate(model)
        return self._latest[1:]

    def penalty_at(self, parameters: Array) -> float:
        return float(parameters @ self.penalty @ parameters) / 2

    def loss(self, parameters: Array) -> float:
        model, first = self._evaluate_first(parameters)
        others = sum(chunk.evaluate(model).loss for chunk in self.chunks[1:])
        return self.penalty_at(parameters) + first.loss + others

    def derivatives(self, parameters: Array) -> Derivatives:
        model, first = self._evaluate_first(parameters)
        totals = Derivatives(
            gradient=self.penalty @ parameters,
            convex=self.penalty.copy(),
            concave=np.zeros(self.penalty.shape),
        )
        self.chunks[0].add_derivatives(first, self._first_jacobians, totals)
        for chunk in self.chunks[1:]:
            chunk.add_derivatives(chunk.evaluate(model), chunk.jacobians(), totals)
        return totals

    def peak_of_posterior(self, parameters: Array) -> float:
        """The probability of a case's likeliest node, on average over the parts."""
        model = self.unpack(parameters)
        peaks = []
        for chunk in self.chunks:
            of_cases = chunk.evaluate(model).posterior.max(axis=0)
            peaks.append(of_cases[chunk.cases])
        return float(np.concatenate(peaks).mean())

    def suggests_effect(self, optimum: Array) -> bool:
        """Whether a scoring step from the `optimum` finds a sizeable or sure effect."""
        model = self.unpack(optimum)
        slope = EFFECT_PENALTY / 2  # of the loss, in the effect's variance
        information = block_diag(self.penalty, 0.0)
        for chunk in self.chunks:
            slopes = chunk.case_slopes(chunk.evaluate(model), chunk.jacobians())
            slope += chunk.weights @ slopes[:, -1]
            information += gram(slopes, chunk.weights)
        information += np.diag(RIDGE * (1 + information.diagonal()))
        squared_error = np.linalg.inv(information)[-1, -1]
        variance = -slope * squared_error
        # A strong effect on graded parts gives far too short a step, but a sure one.
        is_sure = variance > STANDARD_ERRORS * np.sqrt(abs(squared_error))
        return bool(variance > SLIGHT_VARIANCE or is_sure)


def _starting_gaps(views: list[Parts], labels: Array) -> Array:
    """The first threshold and the gaps that give the known grades their shares."""
    of_parts = [view.grades[view.grades != NO_LABEL] for view in views]
    known = np.concatenate([labels, *of_parts])
    cumulative_shares = np.bincount(known).cumsum()[:-1] / len(known)
    return np.diff(logit(cumulative_shares), prepend=0)


def _case_ranges(views: list[Parts]) -> list[slice]:
    """Runs of whole cases with about CHUNK_PARTS parts each."""
    cases = np.sort(np.concatenate([view.cases for view in views]))
    starts = sorted(set(cases[::CHUNK_PARTS].tolist()))
    edges = [*starts, cases[-1] + 1]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _within(view: Parts, cases: slice) -> Parts:
    """The view's parts in a run of cases, which are numbered anew from 0."""
    start, stop = view.cases.searchsorted([cases.start, cases.stop])
    rows = slice(start, stop)
    return Parts(view.features[rows], view.cases[rows] - cases.start, view.grades[rows])
