"""Boosting on the likelihood of the cases' labels, stopped by held-out cases."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.parts.copula import TINY, Gumbel
from mcl.parts.trees import Grower, Tree

N_FOLDS = 3
LARGE_FOLD = 5000  # cases
CASE_SHARE = 0.7  # of the training cases, for each tree
MOST_DRAWN = 30_000  # cases
PATIENCE = 10  # trees in a row that may fail to lower the held-out loss by LEAST_GAIN
LEAST_GAIN = 1e-4
PRIME = 1_000_003
LEAST_SHARE = 1e-3  # of a grade, at the start


class Evidence(NamedTuple):
    """What is known of the training cases."""

    cases: Array  # each part's case
    grades: Array  # each part's own, or NO_LABEL
    labels: Array  # each case's
    weights: Array  # each case's, with a mean of 1
    n_grades: int


class CompositeLikelihood:
    """The log-likelihood of each case's label, plus that of each graded part's own grade."""

    def __init__(self, known: Evidence, dependence: float) -> None:
        self.known = known
        self.copula = Gumbel(dependence, known.cases, len(known.labels))
        self.is_graded = known.grades != NO_LABEL
        self.marks = known.grades == np.arange(known.n_grades)[:, None]
        # Once all the parts of a case are graded, its label tells nothing more about them.
        self.label_tells = np.bincount(known.cases, ~self.is_graded) > 0

    def start(self) -> Array:
        """Scores that, alike for all parts, about give the grades their shares."""
        cases, _, labels, weights, n_grades = self.known
        shares = np.bincount(labels, weights, n_grades) / weights.sum()
        size = np.average(np.bincount(cases), weights=weights)
        implied = np.diff(
            shares.cumsum() ** (size ** (-1 / self.copula.theta)), prepend=0
        )
        of_parts = np.where(self.is_graded, self.marks, implied[:, None])
        return np.log(
            np.average(of_parts, axis=1, weights=weights[cases]) + LEAST_SHARE
        )

    def __call__(self, probabilities: Array) -> tuple[Array, Array]:
        """Each case's value, and its gradient in the parts' scores."""
        cases = self.known.cases
        values, gradient = self.copula.log_likelihood(probabilities, self.known.labels)
        if not self.is_graded.any():
            return values, gradient
        own = (
            np.log(np.maximum((probabilities * self.marks).sum(axis=0), TINY))
            * self.is_graded
        )
        values = values * self.label_tells + np.bincount(cases, own)
        gradient = (
            gradient * self.label_tells[cases]
            + self.marks
            - probabilities * self.is_graded
        )
        return values, gradient

    def left_out(self, probabilities: Array) -> Array:
        """The terms of the wholly graded cases' labels, which do tell of the dependence."""
        values, _ = self.copula.log_likelihood(probabilities, self.known.labels)
        return values * ~self.label_tells


class Ensemble(NamedTuple):
    start: Array
    trees: list[Tree]
    loss: float  # per held-out case

    def probabilities(self, X: Array) -> Array:
        scores = np.repeat(self.start[:, None], len(X), axis=1)
        for tree in self.trees:
            scores += tree.predict(X)
        return softmax(scores, axis=0)


class Booster:
    """Fits ensembles that differ in their dependence alone: all get the same random draws."""

    def __init__(
        self, grower: Grower, known: Evidence, rate: float, max_iter: int, seed: int
    ) -> None:
        self.grower = grower
        self.known = known
        self.rate = rate
        self.max_iter = max_iter
        self.seed = seed
        self.n_folds = max(N_FOLDS, len(known.labels) // LARGE_FOLD)
        self.n_fits = N_FOLDS if self.n_folds == N_FOLDS else 1
        self.drawn_share = min(CASE_SHARE, MOST_DRAWN / len(known.labels))
        # Cases are shuffled from an order that their contents fix, so ids and order do not matter.
        rng = np.random.RandomState(seed)
        codes = rng.randint(2**31 - 1, size=len(grower.thresholds))
        row_keys = (codes[grower.marks].sum(axis=1) % PRIME) * (known.grades + 2)
        ranks = np.lexsort(
            (known.weights, np.bincount(known.cases, row_keys))
        ).argsort()
        self.shuffled = rng.permutation(len(ranks))[ranks]
        self.places = np.lexsort((self.shuffled, known.labels)).argsort()

    def sample(self, n_cases: int) -> "Booster":
        """A booster of `n_cases` of the cases, which needs a single fit.

        Graded cases and cases of a rare size tell most about the dependence, so each
        size, with and without graded parts, gets an equal share while it lasts.
        """
        known = self.known
        sizes = np.bincount(known.cases)
        has_graded = np.bincount(known.cases, known.grades != NO_LABEL) > 0
        strata = np.where(has_graded, -sizes, sizes)
        order = np.lexsort((self.shuffled, strata))
        stratum_starts = strata[order].searchsorted(strata)
        turns = order.argsort() - stratum_starts
        chosen = np.sort(np.lexsort((self.shuffled, turns))[:n_cases])

        is_kept = np.isin(known.cases, chosen)
        fewer = known._replace(
            cases=chosen.searchsorted(known.cases[is_kept]),
            grades=known.grades[is_kept],
            labels=known.labels[chosen],
            weights=known.weights[chosen] / known.weights[chosen].mean(),
        )
        grower = Grower(
            self.grower.X[is_kept], self.grower.max_depth, self.grower.min_leaf
        )
        rate = min(2 * self.rate, 1)  # which halves the number of trees
        booster = Booster(grower, fewer, rate, self.max_iter, self.seed)
        booster.n_fits = 1
        return booster

    def fit(self, dependence: float) -> Ensemble:
        """Hold out each fold of cases in turn, and average the fits. A large fold is enough."""
        likelihood = CompositeLikelihood(self.known, dependence)
        n_fits = self.n_fits
        fits = [self._without_fold(fold, likelihood) for fold in range(n_fits)]
        trees = [
            tree._replace(values=tree.values / n_fits)
            for fit in fits
            for tree in fit.trees
        ]
        return Ensemble(fits[0].start, trees, sum(fit.loss for fit in fits) / n_fits)

    def _without_fold(self, fold: int, likelihood: CompositeLikelihood) -> Ensemble:
        """Add trees for as long as the fold gains by them."""
        rng = np.random.RandomState([self.seed, fold])
        is_held = self.places % self.n_folds == fold
        shares = self.known.weights * is_held * self.n_folds / len(is_held)
        start = likelihood.start()
        scores = np.repeat(start[:, None], len(self.known.cases), axis=1)
        trees: list[Tree] = []
        best = Ensemble(start, [], np.inf)
        while len(trees) <= min(len(best.trees) + PATIENCE, self.max_iter):
            probabilities = softmax(scores, axis=0)
            values, gradient = likelihood(probabilities)
            if (loss := -values @ shares) < best.loss - LEAST_GAIN:
                best = Ensemble(start, trees.copy(), loss)
                best_probabilities = probabilities
            is_drawn = ~is_held & (
                rng.random(len(is_held))[self.places] < self.drawn_share
            )
            weights = (self.known.weights * is_drawn)[self.known.cases]
            curvature = probabilities * (1 - probabilities)
            tree, output = self.grower.grow(gradient, curvature, weights, rng)
            scores += self.rate * output
            trees.append(tree._replace(values=self.rate * tree.values))
        return best._replace(
            loss=best.loss - likelihood.left_out(best_probabilities) @ shares
        )
