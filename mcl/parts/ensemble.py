"""Boosting on the likelihood of the cases' labels, stopped by held-out cases."""

from typing import NamedTuple

import numpy as np

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.parts.composite import CompositeLikelihood, Evidence
from mcl.parts.trees import Grower, Tree

N_FOLDS = 3
LARGE_FOLD = 5000  # held-out cases, which are enough to stop a fit well
CASE_SHARE = 0.7  # of the training cases, for each tree
MOST_DRAWN = 30_000  # cases for each tree, since more hardly change its splits
PATIENCE = 10  # trees in a row that may fail to lower the held-out loss by LEAST_GAIN
LEAST_GAIN = 1e-4
PRIME = 1_000_003  # keeps the sums of the rows' keys exact


def _softmax(scores: Array) -> Array:
    """Along the first axis, in a single new array where scipy makes three."""
    shares = scores - scores.max(axis=0)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=0)
    return shares


class Ensemble(NamedTuple):
    start: Array  # each grade's score before any tree
    trees: list[Tree]
    loss: float  # per held-out case

    def probabilities(self, X: Array) -> Array:
        """Each part's distribution, shaped (grade, part)."""
        scores = np.repeat(self.start[:, None], len(X), axis=1)
        for tree in self.trees:
            scores += tree.predict(X)
        return _softmax(scores)


class Booster:
    """Fits ensembles that differ only in their dependence, with the same draws."""

    def __init__(
        self, grower: Grower, known: Evidence, rate: float, max_iter: int, seed: int
    ) -> None:
        self.grower = grower
        self.known = known
        self.rate = rate
        self.max_iter = max_iter
        self.seed = seed
        n_cases = len(known.labels)
        self.n_folds = max(N_FOLDS, n_cases // LARGE_FOLD)
        self.n_fits = N_FOLDS if self.n_folds == N_FOLDS else 1
        self.drawn_share = min(CASE_SHARE, MOST_DRAWN / n_cases)
        self.shuffled = self._shuffle_cases()
        # Dealing the cases out in this order gives each fold its share of each label.
        self.places = np.lexsort((self.shuffled, known.labels)).argsort()

    def _shuffle_cases(self) -> Array:
        """A random place for each case, whatever its id and the rows' order."""
        known = self.known
        rng = np.random.RandomState(self.seed)
        bin_keys = rng.randint(2**31 - 1, size=len(self.grower.thresholds))
        row_keys = bin_keys[self.grower.marks].sum(axis=1) % PRIME
        row_keys = row_keys * (known.grades + 2)  # which is never 0, even for NO_LABEL
        case_keys = np.bincount(known.cases, row_keys)
        ranks = np.lexsort((known.weights, case_keys)).argsort()
        return rng.permutation(len(ranks))[ranks]

    def sample(self, n_cases: int) -> "Booster":
        """A quick booster of `n_cases` of the cases, to compare dependences with.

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
        X = self.grower.X[is_kept]
        grower = Grower(X, self.grower.max_depth, self.grower.min_leaf)
        rate = min(2 * self.rate, 1)  # which halves the number of trees
        booster = Booster(grower, fewer, rate, self.max_iter, self.seed)
        booster.n_fits = 2  # which hold out about as many cases as one large fold
        return booster

    def fit(self, dependence: float) -> Ensemble:
        """Hold out each of `n_fits` folds in turn, and average the fits."""
        likelihood = CompositeLikelihood(self.known, dependence)
        fits = [self._without_fold(fold, likelihood) for fold in range(self.n_fits)]
        trees = []
        for fit in fits:
            for tree in fit.trees:
                trees.append(tree._replace(values=tree.values / self.n_fits))
        loss = sum(fit.loss for fit in fits) / self.n_fits
        return Ensemble(fits[0].start, trees, loss)

    def _without_fold(self, fold: int, likelihood: CompositeLikelihood) -> Ensemble:
        """Add trees for as long as the held-out fold gains by them."""
        known = self.known
        n_cases = len(known.labels)
        rng = np.random.RandomState([self.seed, fold])
        is_held = self.places % self.n_folds == fold
        shares_of_loss = known.weights * is_held * self.n_folds / n_cases
        start = likelihood.start()
        scores = np.repeat(start[:, None], len(known.cases), axis=1)
        trees: list[Tree] = []
        best = Ensemble(start, [], np.inf)
        while len(trees) <= min(len(best.trees) + PATIENCE, self.max_iter):
            probabilities = _softmax(scores)
            values, gradient = likelihood(probabilities)
            loss = -values @ shares_of_loss
            if loss < best.loss - LEAST_GAIN:
                best = Ensemble(start, trees.copy(), loss)
                best_probabilities = probabilities

            draws = rng.random(n_cases)[self.places]
            is_drawn = ~is_held & (draws < self.drawn_share)
            weights = (known.weights * is_drawn)[known.cases]
            curvature = 1 - probabilities
            curvature *= probabilities
            tree, output = self.grower.grow(gradient, curvature, weights, rng)
            output *= self.rate
            scores += output
            trees.append(tree._replace(values=self.rate * tree.values))
        left_out = likelihood.left_out(best_probabilities) @ shares_of_loss
        return best._replace(loss=best.loss - left_out)
