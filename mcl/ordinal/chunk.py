"""The loss of some cases under an ordinal regression, with its gradient and Hessian.

The book's page "Cases of several parts" derives them, and defines the names used here:
margin, group, jacobian, survival, odds, slope, contrast, node, prior and posterior.
Without a case effect there is the one node u = 0.
"""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array
from scipy.special import softmax

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.ordinal.numerics import effect_nodes, gram, log_logistic, sum_by

# A part has a margin at each end of the interval in which its group's grade lies.
LOWER, UPPER = 0, 1
IS_UPPER = np.array([[0.0], [1.0]])
SIGNS = np.array([[-1.0], [1.0]])
LEAST_SHARE = 1e-100  # keeps the loss of an impossible label finite


class Parts(NamedTuple):
    """The parts of one view, in the order of their cases."""

    features: Array
    cases: Array
    grades: Array  # NO_LABEL where unknown


class Coefficients(NamedTuple):
    weights: list[Array]  # an array for each view
    thresholds: Array  # a row for each view, padded with -inf and inf
    effect_scale: float


class Evaluation(NamedTuple):
    """The loss, and the steps towards it that the derivatives need too."""

    loss: float
    log_cdfs: Array  # log F at each margin: (node, end, part)
    odds: Array  # (node, group)
    posterior: Array  # of the effect: (node, case)


class Derivatives(NamedTuple):
    """The gradient, and two positive matrices whose difference is the Hessian."""

    gradient: Array
    convex: Array
    concave: Array


def _slices(lengths: list[int]) -> list[slice]:
    """Consecutive slices of these lengths."""
    edges = accumulate(lengths, initial=0)
    return [slice(start, stop) for start, stop in pairwise(edges)]


class _ChainRule:
    """Turns slopes at the margins into a gradient for each owner: a group or a case."""

    def __init__(self, owners: Array, n_owners: int, spans: list[slice]) -> None:
        self.owners = owners
        self.n_owners = n_owners
        self.spans = spans
        self.adders = [self._adder(owners[span]) for span in spans]

    def _adder(self, owners: Array) -> csc_array:
        """A matrix with a column for each margin, and one entry in its owner's row."""
        rows = np.concatenate([owners, owners])  # the lower ends, then the upper
        entries = np.ones(len(rows))
        column_starts = np.arange(len(rows) + 1)
        shape = (self.n_owners, len(rows))
        return csc_array((entries, rows, column_starts), shape)

    def __call__(
        self, slopes: Array, jacobians: list[Array], node: float | None
    ) -> Array:
        """Shaped (owner, parameter). Without a `node`, the effect has no column."""
        columns = []
        views = zip(self.adders, self.spans, jacobians, strict=True)
        for adder, span, jacobian in views:
            adder.data = slopes[:, span].ravel()
            columns.append(adder @ jacobian.reshape(-1, jacobian.shape[-1]))
        if node is not None:
            totals = sum_by(self.owners, self.n_owners, slopes.sum(axis=0))
            columns.append(-node * totals[:, None])
        return np.concatenate(columns, axis=1)


class Chunk:
    """Some whole cases, numbered from 0, and their share of the loss."""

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
        self.n_cases = len(labels)
        self.correlated = correlated
        self.nodes, self.prior = effect_nodes(correlated, n_nodes)
        self.features = [view.features for view in views]
        self.cases = cases = np.concatenate([view.cases for view in views])
        grades = np.concatenate([view.grades for view in views])

        n_parts = [len(view.cases) for view in views]
        n_parameters = [view.features.shape[1] + n_grades - 1 for view in views]
        self.spans = _slices(n_parts)  # each view's parts
        self.blocks = _slices(n_parameters)  # each view's parameters

        # A graded part is a group of its own, and the rest of its case are another.
        is_graded = grades != NO_LABEL
        keys = np.where(is_graded, self.n_cases + np.arange(len(cases)), cases)
        _, first, self.groups = np.unique(keys, return_index=True, return_inverse=True)
        self.group_cases = cases[first]
        self.group_weights = weights[self.group_cases]
        self.by_group = _ChainRule(self.groups, len(first), self.spans)
        if correlated:
            self.by_case = _ChainRule(cases, self.n_cases, self.spans)

        # Once a graded part has the label, the others may have any grade up to it.
        label_is_reached = np.bincount(cases, grades == labels[cases]) > 0
        highest = np.where(is_graded, grades, labels[cases])
        lowest = np.where(label_is_reached[cases] & ~is_graded, 0, highest)
        # Grade k lies between the padded thresholds k and k + 1.
        ends = np.stack([lowest, highest + 1])
        view_of_part = np.arange(len(views)).repeat(n_parts)
        self.threshold_index = ends + (n_grades + 1) * view_of_part
        self.gaps_passed = ends[:, :, None] > np.arange(n_grades - 1)

    def evaluate(self, model: Coefficients) -> Evaluation:
        views = zip(self.features, model.weights, strict=True)
        scores = np.concatenate([features @ weights for features, weights in views])
        margins = model.thresholds.take(self.threshold_index) - scores
        effects = model.effect_scale * self.nodes[:, None, None]
        log_cdfs = log_logistic(margins - effects)

        log_products = sum_by(self.groups, len(self.group_cases), log_cdfs)
        log_below = log_products[:, LOWER]
        log_upto = log_products[:, UPPER]
        # This is (upto - below) / upto.
        share_inside = np.maximum(-np.expm1(log_below - log_upto), LEAST_SHARE)
        group_losses = -log_upto - np.log(share_inside)
        odds = 1 / share_inside - 1
        if not self.correlated:
            loss = (self.group_weights * group_losses).sum()
            return Evaluation(loss, log_cdfs, odds, np.ones((1, self.n_cases)))

        losses_by_node = sum_by(self.group_cases, self.n_cases, group_losses)
        log_joint = np.log(self.prior)[:, None] - losses_by_node
        posterior = softmax(log_joint, axis=0)
        # At any node, likelihood = joint / posterior. The likeliest is the safest.
        case_losses = np.log(posterior.max(axis=0)) - log_joint.max(axis=0)
        loss = (self.weights * case_losses).sum()
        return Evaluation(loss, log_cdfs, odds, posterior)

    def jacobians(self) -> list[Array]:
        """Each view's z, shaped (end, part, parameter).

        It is -x for the weights, then 1 for each gap below the margin's threshold.
        """
        n_gaps = self.gaps_passed.shape[-1]
        jacobians = []
        for features, span in zip(self.features, self.spans, strict=True):
            n_parts, width = features.shape
            jacobian = np.empty((2, n_parts, width + n_gaps))
            jacobian[..., :width] = -features
            jacobian[..., width:] = self.gaps_passed[:, span]
            jacobians.append(jacobian)
        return jacobians

    def _slopes(self, at: Evaluation) -> tuple[Array, Array]:
        """The slopes of log(below / upto), which are S or -S, and those of the loss.

        Both are shaped (node, end, part).
        """
        signed_survival = np.expm1(at.log_cdfs) * SIGNS
        odds = at.odds.take(self.groups, axis=1)[:, None]
        return signed_survival, (odds + IS_UPPER) * signed_survival

    def add_derivatives(
        self, at: Evaluation, jacobians: list[Array], totals: Derivatives
    ) -> None:
        """Add these cases' share to `totals`, in place."""
        gradient, convex, concave = totals
        signed_survival, slopes = self._slopes(at)
        mass = at.posterior * self.weights  # (node, case)
        weighted_slopes = mass.take(self.cases, axis=1)[:, None] * slopes
        curvatures = np.abs(weighted_slopes) * np.exp(at.log_cdfs)

        # Each margin adds g z to the gradient, and |g| F z z' to a side of the Hessian.
        mean_slopes = weighted_slopes.sum(axis=0)
        mean_curvatures = curvatures.sum(axis=0)
        views = zip(self.spans, self.blocks, jacobians, strict=True)
        for span, block, jacobian in views:
            for end, side in ((LOWER, concave), (UPPER, convex)):
                gradient[block] += mean_slopes[end, span] @ jacobian[end]
                side[block, block] += gram(jacobian[end], mean_curvatures[end, span])

        # Each group adds r (1 + r) d d', at every node.
        group_mass = mass.take(self.group_cases, axis=1)
        contrast_weights = group_mass * at.odds * (1 + at.odds)
        for q, node in enumerate(self.nodes if self.correlated else [None]):
            contrasts = self.by_group(-signed_survival[q], jacobians, node)
            convex += gram(contrasts, contrast_weights[q])

        if self.correlated:
            self._add_effect_scale(weighted_slopes, curvatures, jacobians, totals)
            concave += self._gradient_covariance(slopes, at.posterior, jacobians)

    def _add_effect_scale(
        self,
        slopes: Array,
        curvatures: Array,
        jacobians: list[Array],
        totals: Derivatives,
    ) -> None:
        """Add the terms of the last parameter, whose entry of z is -u at the node u."""
        totals.gradient[-1] -= self.nodes @ slopes.sum(axis=(1, 2))
        for end, side in ((LOWER, totals.concave), (UPPER, totals.convex)):
            side[-1, -1] += self.nodes**2 @ curvatures[:, end].sum(axis=1)
            views = zip(self.spans, self.blocks, jacobians, strict=True)
            for span, block, jacobian in views:
                mixed = -self.nodes @ curvatures[:, end, span] @ jacobian[end]
                side[-1, block] += mixed
                side[block, -1] += mixed

    def _gradient_covariance(
        self, slopes: Array, posterior: Array, jacobians: list[Array]
    ) -> Array:
        """The covariance of each case's gradient under its posterior, summed."""
        means = np.zeros(1)
        squares = np.zeros(1)
        for q, node in enumerate(self.nodes):
            gradients = self.by_case(slopes[q], jacobians, node)
            means = means + posterior[q, :, None] * gradients
            squares = squares + gram(gradients, posterior[q] * self.weights)
        return squares - gram(means, self.weights)

    def case_slopes(self, at: Evaluation, jacobians: list[Array]) -> Array:
        """For independent parts: each case's gradient, then its slope in s².

        With the loss l as a function of a shift in all the case's margins, the slope in
        the variance s² of a case effect is (l'' - l'²) / 2.
        """
        log_cdfs = at.log_cdfs[0]
        odds = at.odds[0]
        (signed_survival,), (slopes,) = self._slopes(at)
        contrasts = np.bincount(self.groups, signed_survival.sum(axis=0))
        first = np.bincount(self.cases, slopes.sum(axis=0))
        second = np.bincount(self.group_cases, odds * (1 + odds) * contrasts**2)
        second -= np.bincount(self.cases, (slopes * np.exp(log_cdfs)).sum(axis=0))
        by_case = _ChainRule(self.cases, self.n_cases, self.spans)
        gradients = by_case(slopes, jacobians, None)
        return np.column_stack([gradients, (second - first**2) / 2])
