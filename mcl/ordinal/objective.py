"""The exact likelihood of a label that is the highest grade among a case's parts.

Fixed views and repeated parts are one problem: a view is a kind of part, which a case may have
any number of times. The book's page "Cases of several parts" derives the loss, its gradient and
its Hessian, and defines the names used here: margin, group, jacobian, odds, slope, contrast,
node, prior and posterior. Without a case effect there is the one node u = 0.
"""

from itertools import accumulate, pairwise
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csc_array
from scipy.special import logit, softmax

from mcl._base import Array
from mcl.labels import NO_LABEL

# A view that never reaches a grade would push that threshold to infinity.
THRESHOLD_PENALTY = 1e-4
EFFECT_PENALTY = 0.25  # a normal prior of deviation 2, which keeps the scale finite
# An effect of scale 1 adds to the logistic's variance, and larger weights make up for that.
WIDENING = np.sqrt(1 + 3 / np.pi**2)
SLIGHT_VARIANCE = 0.25  # a smaller case effect moves a part's mean grade by about 0.01
SMALLEST_GAP = 1e-6
N_NODES = 21
CHUNK_PARTS = 4096  # few enough to stay in the processor's cache
LOWER, UPPER = 0, 1
IS_UPPER = np.array([[0.0], [1.0]])
SIGNS = 2 * IS_UPPER - 1


class Parts(NamedTuple):
    """The parts of one view, in the order of their cases."""

    features: Array
    cases: Array
    grades: Array  # NO_LABEL where unknown


class Coefficients(NamedTuple):
    weights: list[Array]
    thresholds: Array  # a row per view, padded with -inf and inf
    effect_scale: float


class Evaluation(NamedTuple):
    loss: float
    log_cdfs: Array  # log F at each margin: (node, end, part)
    odds: Array  # (node, group)
    posterior: Array  # of the effect: (node, case)


class Derivatives(NamedTuple):
    """The gradient, and two positive matrices whose difference is the Hessian."""

    gradient: Array
    convex: Array
    concave: Array


def effect_nodes(correlated: bool, n_nodes: int = N_NODES) -> tuple[Array, Array]:
    """The values of the case effect that stand for its distribution, and their prior.

    An even grid is closer in the middle than as many Gauss-Hermite nodes, and so stays accurate
    at a larger scale.
    """
    nodes = np.linspace(-4.5, 4.5, n_nodes) if correlated else np.zeros(1)
    density = np.exp(-(nodes**2) / 2)
    return nodes, density / density.sum()


def log_logistic(margins: Array) -> Array:
    """log F. Several times faster than scipy's `log_expit`."""
    return np.minimum(margins, 0) - np.log1p(np.exp(-np.abs(margins)))


def sum_by(owners: Array, n_owners: int, values: Array) -> Array:
    """Along the last axis, add up the values that have the same owner."""
    leading = values.shape[:-1]
    bins = np.arange(prod(leading))[:, None] * n_owners + owners
    sums = np.bincount(bins.ravel(), values.ravel(), prod(leading) * n_owners)
    return sums.reshape(*leading, n_owners)


def _gram(rows: Array, weights: Array) -> Array:
    scaled = rows * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


def _slices(lengths: list[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]


class _ChainRule:
    """Turns slopes at the margins into one gradient for each owner: a group, or a case."""

    def __init__(self, owners: Array, n_owners: int, spans: list[slice]) -> None:
        self.owners, self.n_owners, self.spans = owners, n_owners, spans
        # A column per margin, with one entry, in its owner's row. Only the entries ever change.
        self.adders = [
            csc_array(
                (np.ones(len(rows)), rows, np.arange(len(rows) + 1)),
                (n_owners, len(rows)),
            )
            for rows in (np.concatenate([owners[span]] * 2) for span in spans)
        ]

    def __call__(
        self, slopes: Array, jacobians: list[Array], node: float | None
    ) -> Array:
        columns = []
        for adder, span, jacobian in zip(
            self.adders, self.spans, jacobians, strict=True
        ):
            adder.data = slopes[:, span].ravel()
            columns.append(adder @ jacobian.reshape(-1, jacobian.shape[-1]))
        if node is not None:
            columns.append(
                -node * sum_by(self.owners, self.n_owners, slopes.sum(axis=0))[:, None]
            )
        return np.concatenate(columns, axis=1)


class _Chunk:
    """Some cases' share of the loss. A part's margins are at two ends, LOWER and UPPER."""

    def __init__(
        self,
        views: list[Parts],
        labels: Array,
        weights: Array,
        n_grades: int,
        correlated: bool,
        n_nodes: int,
    ) -> None:
        self.weights = weights
        self.features = [view.features for view in views]
        self.n_cases, self.correlated = len(labels), correlated
        self.nodes, self.prior = effect_nodes(correlated, n_nodes)
        sizes = [len(view.cases) for view in views]
        self.spans = _slices(sizes)  # each view's parts
        self.blocks = _slices(
            [x.shape[1] + n_grades - 1 for x in self.features]
        )  # its parameters
        self.cases = cases = np.concatenate([view.cases for view in views])
        grades = np.concatenate([view.grades for view in views])

        graded = grades != NO_LABEL
        keys = np.where(graded, self.n_cases + np.arange(len(cases)), cases)
        _, first, self.groups = np.unique(keys, return_index=True, return_inverse=True)
        self.group_cases = cases[first]
        self.group_weights = weights[self.group_cases]
        self.by_group = _ChainRule(self.groups, len(first), self.spans)
        if correlated:
            self.by_case = _ChainRule(cases, self.n_cases, self.spans)

        # Grade k lies between the padded thresholds k and k + 1.
        reached = np.bincount(cases, grades == labels[cases])[cases] > 0
        highest = np.where(graded, grades, labels[cases])
        ends = np.stack([np.where(reached & ~graded, 0, highest), highest + 1])
        self.threshold_index = ends + (n_grades + 1) * np.arange(len(views)).repeat(
            sizes
        )
        self.gaps_passed = ends[:, :, None] > np.arange(n_grades - 1)

    def evaluate(self, model: Coefficients) -> Evaluation:
        scores = np.concatenate(
            [x @ w for x, w in zip(self.features, model.weights, strict=True)]
        )
        margins = model.thresholds.take(self.threshold_index) - scores
        log_cdfs = log_logistic(
            margins - model.effect_scale * self.nodes[:, None, None]
        )
        log_below, log_upto = sum_by(
            self.groups, len(self.group_cases), log_cdfs
        ).swapaxes(0, 1)
        inside = np.maximum(
            -np.expm1(log_below - log_upto), 1e-100
        )  # (upto - below) / upto
        losses, odds = -log_upto - np.log(inside), 1 / inside - 1
        if not self.correlated:
            loss = (self.group_weights * losses).sum()
            return Evaluation(loss, log_cdfs, odds, np.ones((1, self.n_cases)))
        log_joint = np.log(self.prior)[:, None] - sum_by(
            self.group_cases, self.n_cases, losses
        )
        posterior = softmax(log_joint, axis=0)
        # At any node, likelihood = joint / posterior. The likeliest node is the safest to ask.
        loss = (
            self.weights * (np.log(posterior.max(axis=0)) - log_joint.max(axis=0))
        ).sum()
        return Evaluation(loss, log_cdfs, odds, posterior)

    def _slopes(self, at: Evaluation) -> tuple[Array, Array]:
        """The slopes of log(below / upto), which are S or -S, and the loss's: (node, end, part)."""
        signed_survival = np.expm1(at.log_cdfs) * SIGNS
        odds = at.odds.take(self.groups, axis=1)[:, None]
        return signed_survival, (odds + IS_UPPER) * signed_survival

    def add_derivatives(
        self, at: Evaluation, jacobians: list[Array], totals: Derivatives
    ) -> None:
        gradient, convex, concave = totals
        signed_survival, slopes = self._slopes(at)
        mass = at.posterior * self.weights  # (node, case)
        weighted_slopes = (
            mass.take(self.cases, axis=1)[:, None] * slopes
        )  # (node, end, part)
        curvatures = np.abs(weighted_slopes) * np.exp(
            at.log_cdfs
        )  # |g| F, in the same shape

        # Each margin adds g z to the gradient, and |g| F z z' to one side of the Hessian.
        mean_slopes, mean_curvatures = (
            weighted_slopes.sum(axis=0),
            curvatures.sum(axis=0),
        )
        for span, block, jacobian in zip(
            self.spans, self.blocks, jacobians, strict=True
        ):
            for end, hessian in ((LOWER, concave), (UPPER, convex)):
                gradient[block] += mean_slopes[end, span] @ jacobian[end]
                hessian[block, block] += _gram(
                    jacobian[end], mean_curvatures[end, span]
                )

        # Each group adds r (1 + r) d d', at every node.
        contrast_weights = mass.take(self.group_cases, axis=1) * at.odds * (1 + at.odds)
        for q, node in enumerate(self.nodes if self.correlated else [None]):
            contrasts = self.by_group(
                -signed_survival[q], jacobians, node
            )  # (group, parameter)
            convex += _gram(contrasts, contrast_weights[q])
        if self.correlated:
            self._add_effect_scale(weighted_slopes, curvatures, jacobians, totals)
            concave += self._gradient_covariance(slopes, at.posterior, jacobians)

    def case_slopes(self, at: Evaluation, jacobians: list[Array]) -> Array:
        """Without a case effect: each case's gradient, and last its slope in an effect's variance.

        That is (l'' - l'^2) / 2, for the loss l as a function of a shift in all the case's margins.
        """
        log_cdfs, odds = at.log_cdfs[0], at.odds[0]
        (signed_survival,), (slopes,) = self._slopes(at)
        contrasts = np.bincount(self.groups, signed_survival.sum(axis=0))
        first = np.bincount(self.cases, slopes.sum(axis=0))
        second = np.bincount(self.group_cases, odds * (1 + odds) * contrasts**2)
        second -= np.bincount(self.cases, (slopes * np.exp(log_cdfs)).sum(axis=0))
        gradients = _ChainRule(self.cases, self.n_cases, self.spans)(
            slopes, jacobians, None
        )
        return np.column_stack([gradients, (second - first**2) / 2])

    def jacobians(self) -> list[Array]:
        """Each view's z, as (end, part, parameter): -x, then 1 for each gap below the threshold."""
        jacobians = []
        for features, span in zip(self.features, self.spans, strict=True):
            n_parts, width = features.shape
            jacobian = np.empty((2, n_parts, width + self.gaps_passed.shape[-1]))
            jacobian[..., :width], jacobian[..., width:] = (
                -features,
                self.gaps_passed[:, span],
            )
            jacobians.append(jacobian)
        return jacobians

    def _add_effect_scale(
        self,
        slopes: Array,
        curvatures: Array,
        jacobians: list[Array],
        totals: Derivatives,
    ) -> None:
        """The terms of the last parameter, whose entry of z is -u and so differs by node."""
        totals.gradient[-1] -= self.nodes @ slopes.sum(axis=(1, 2))
        for end, hessian in ((LOWER, totals.concave), (UPPER, totals.convex)):
            hessian[-1, -1] += self.nodes**2 @ curvatures[:, end].sum(axis=1)
            for span, block, jacobian in zip(
                self.spans, self.blocks, jacobians, strict=True
            ):
                mixed = -self.nodes @ curvatures[:, end, span] @ jacobian[end]
                hessian[-1, block] += mixed
                hessian[block, -1] += mixed

    def _gradient_covariance(
        self, slopes: Array, posterior: Array, jacobians: list[Array]
    ) -> Array:
        """The covariance of a case's gradient under its posterior, summed over the cases."""
        means, squares = np.zeros(1), np.zeros(1)
        for q, node in enumerate(self.nodes):
            gradients = self.by_case(slopes[q], jacobians, node)
            means = means + posterior[q, :, None] * gradients
            squares = squares + _gram(gradients, posterior[q] * self.weights)
        return squares - _gram(means, self.weights)


class PenalizedLikelihood:
    """Minus the penalised log-likelihood of the cases' `labels` and their parts' known grades.

    Grades are 0..K-1, each of which occurs, and every case has a part. A view's parameters are
    its weights, its first threshold and the gaps to the next ones; lower bounds on the gaps keep
    the thresholds in order. If `correlated`, the effect's scale comes last.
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
        known = np.concatenate(
            [labels, *(view.grades[view.grades != NO_LABEL] for view in views)]
        )
        gaps = np.diff(logit(np.bincount(known).cumsum()[:-1] / len(known)), prepend=0)
        self.correlated, self.n_gaps = correlated, len(gaps)
        self.chunks: list[_Chunk] = []
        for cases in _case_ranges(views):
            own = [_within(view, cases) for view in views]
            self.chunks += [
                _Chunk(
                    own,
                    labels[cases],
                    weights[cases],
                    len(gaps) + 1,
                    correlated,
                    n_nodes,
                )
            ]

        self.blocks = self.chunks[0].blocks
        size = self.blocks[-1].stop + correlated
        self.start, self.lowest = np.zeros(size), np.full(size, -np.inf)
        self.penalty = np.eye(size) / C
        summing = np.tri(len(gaps))
        for block in self.blocks:
            tail = slice(block.stop - len(gaps), block.stop)
            self.start[tail], self.lowest[tail][1:] = gaps, SMALLEST_GAP
            self.penalty[tail, tail] = THRESHOLD_PENALTY * summing.T @ summing
        if correlated:
            # The loss is even in the scale, so it is flat at zero, and the sign means nothing.
            self.start[-1], self.penalty[-1, -1] = 1.0, EFFECT_PENALTY

        # The first chunk's work is kept: all of a small fit's, and no burden to a large one.
        self._first_jacobians = self.chunks[0].jacobians()
        self._latest: tuple[bytes, Coefficients, Evaluation] | None = None

    def unpack(self, parameters: Array) -> Coefficients:
        weights, thresholds = [], np.empty((len(self.blocks), self.n_gaps + 2))
        thresholds[:, 0], thresholds[:, -1] = -np.inf, np.inf
        for v, block in enumerate(self.blocks):
            first_gap = block.stop - self.n_gaps
            weights.append(parameters[block.start : first_gap])
            np.add.accumulate(
                parameters[first_gap : block.stop], out=thresholds[v, 1:-1]
            )
        return Coefficients(
            weights, thresholds, parameters[-1] if self.correlated else 0.0
        )

    def _evaluate_first(self, parameters: Array) -> tuple[Coefficients, Evaluation]:
        if self._latest is None or self._latest[0] != parameters.tobytes():
            model = self.unpack(parameters)
            self._latest = parameters.tobytes(), model, self.chunks[0].evaluate(model)
        return self._latest[1:]

    def penalty_at(self, parameters: Array) -> float:
        return float(parameters @ self.penalty @ parameters) / 2

    def loss(self, parameters: Array) -> float:
        model, first = self._evaluate_first(parameters)
        penalty = self.penalty_at(parameters)
        return (
            penalty
            + first.loss
            + sum(chunk.evaluate(model).loss for chunk in self.chunks[1:])
        )

    def derivatives(self, parameters: Array) -> Derivatives:
        model, first = self._evaluate_first(parameters)
        penalty = self.penalty
        totals = Derivatives(
            penalty @ parameters, penalty.copy(), np.zeros(penalty.shape)
        )
        self.chunks[0].add_derivatives(first, self._first_jacobians, totals)
        for chunk in self.chunks[1:]:
            chunk.add_derivatives(chunk.evaluate(model), chunk.jacobians(), totals)
        return totals

    def peak_of_posterior(self, parameters: Array) -> float:
        """The probability of a case's likeliest node, on average over the parts."""
        model = self.unpack(parameters)
        peaks = [
            chunk.evaluate(model).posterior.max(axis=0)[chunk.cases]
            for chunk in self.chunks
        ]
        return float(np.concatenate(peaks).mean())

    def suggests_effect(self, optimum: Array) -> bool:
        """Whether one scoring step from the independent optimum finds a sizeable or sure effect."""
        model, slope = self.unpack(optimum), EFFECT_PENALTY / 2
        information = block_diag(self.penalty, 0.0)
        for chunk in self.chunks:
            slopes = chunk.case_slopes(chunk.evaluate(model), chunk.jacobians())
            slope += chunk.weights @ slopes[:, -1]
            information += _gram(slopes, chunk.weights)
        information += np.diag(
            1e-9 * (1 + information.diagonal())
        )  # for columns that repeat
        doubt = np.linalg.inv(information)[-1, -1]
        # A strong effect on graded parts makes the step far too short, but leaves it significant.
        return bool(-slope * doubt > min(SLIGHT_VARIANCE, 2 * np.sqrt(abs(doubt))))


def _case_ranges(views: list[Parts]) -> list[slice]:
    """Runs of whole cases with about CHUNK_PARTS parts each."""
    cases = np.sort(np.concatenate([view.cases for view in views]))
    starts = sorted(set(cases[::CHUNK_PARTS].tolist()))
    return [slice(*ends) for ends in pairwise([*starts, cases[-1] + 1])]


def _within(view: Parts, cases: slice) -> Parts:
    rows = slice(*view.cases.searchsorted([cases.start, cases.stop]))
    return Parts(view.features[rows], view.cases[rows] - cases.start, view.grades[rows])
