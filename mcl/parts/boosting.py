"""Boosted trees for the parts of a case, learnt from the case's label."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from sklearn.utils import check_random_state

from mcl._base import Array, Seed, check_range
from mcl._ties import first_highest
from mcl.ordinal.part_list import PartList
from mcl.parts.composite import Evidence
from mcl.parts.copula import MOST_DEPENDENCE, Gumbel
from mcl.parts.ensemble import Booster, Ensemble
from mcl.parts.row_per_part import RowPerPartClassifier
from mcl.parts.trees import Grower

DEPENDENCES = (0.0, 0.2, 0.4, 0.6, 0.8)  # what the data choose from
SEARCH_CASES = 8000  # enough to choose among them, so a larger table is sampled


def _least(loss: Callable[[float], float], *values: float) -> float:
    """The value with the least loss, and the first one on a tie."""
    losses = np.array([loss(value) for value in values])
    return values[first_highest(-losses)]


def search_dependence(loss: Callable[[float], float]) -> float:
    """The best of DEPENDENCES, in at most four fits, if the loss has one valley."""
    none, slight, middle, strong, strongest = DEPENDENCES
    better = partial(_least, loss)
    if better(none, middle) == none:
        return better(none, slight)
    if better(middle, strong) == middle:
        return better(slight, middle)
    return better(strong, strongest)


@dataclass(eq=False, repr=False, kw_only=True)
class MaxOfPartsBoosting(RowPerPartClassifier):
    r"""Boosted trees for the parts of a case, whose grade is that of its worst part.

    The trees give a part a score for each grade, and a softmax makes those its
    distribution :math:`F`. Gumbel's copula joins the parts of a case:
    :math:`-\log P(y \le k) = (\sum (-\log F(k \mid x))^\theta)^{1 / \theta}`, with
    :math:`\theta = 1 / (1 - \text{dependence})`. With two grades and no dependence,
    this is noisy-OR multiple-instance learning. If the cases are of much the same size,
    it grades their parts only after a fit with some `part_grades`, or with a number as
    `dependence`.

    The likelihood is a composite one: a graded part adds its own log loss to that of
    its case's label, and a case whose parts are all graded needs no label. Each third
    of the cases is held out in turn to stop the boosting, and the three fits are
    averaged. From 20,000 cases on, a single fit holds out about 5,000.

    Only the ratios of the weights in `sample_weight` matter. A split can tell NaN from
    any number, but in a column that had no gap in training, NaN counts as the median.

    Parameters
    ----------
    views, classes, shared, empty, decision
        As in :class:`MaxOfPartsLogit`. All kinds of part share the trees.
    dependence : {"auto", "estimate"} or float, default="auto"
        Kendall's tau between the parts of a case, given their features: from 0, for
        independent parts, to 0.95, where a case is about as good as its weakest part.
        "auto" searches 0, 0.2, 0.4, 0.6 and 0.8 for the least held-out loss, in three
        or four fits to at most 8,000 cases. "estimate" fits all five to all the cases.
    learning_rate : float, default=0.2
        The share of a Newton step that each tree takes.
    max_iter : int, default=300
        The most trees in each of the fits.
    max_depth : int, default=3
        The depth of a tree, at most 8.
    min_samples_leaf : int, default=20
        The fewest parts in a leaf. A tree sees about half of the parts, so the first
        split needs about five times this number in all.
    random_state : int, RandomState or None, default=0
        Draws the folds, and each tree's cases and columns. An int gives the same model
        on any machine, in whatever order the rows come.

    Attributes
    ----------
    classes_, grades_, can_grade_parts_
        As in :class:`MaxCoupledLogit`.
    dependence_ : float
        The dependence that was given or chosen.
    held_out_loss_ : float
        The log loss of the labels and graded parts of the cases that stopped the
        boosting, per case.
    n_iter_ : int
        The number of trees that were kept, in all the fits.

    Examples
    --------
    >>> sizes = np.random.RandomState(0).uniform(0, 10, size=(300, 2))
    >>> worst = 1 + (sizes > 7).any(axis=1)  # each patient has two findings
    >>> patients = np.arange(300).repeat(2)
    >>> model = mcl.MaxOfPartsBoosting()
    >>> model = model.fit(sizes.reshape(-1, 1), worst[patients], patients)
    >>> model.predict([[1], [9]], cases=["e", "e"]).tolist()
    [2, 2]
    """

    dependence: float | str = "auto"
    learning_rate: float = 0.2
    max_iter: int = 300
    max_depth: int = 3
    min_samples_leaf: int = 20
    random_state: Seed = 0
    _how_to_state_dependence = "with a number as dependence, 0 for independent parts"

    def _check_own_parameters(self) -> None:
        if self.dependence not in ("auto", "estimate"):
            name = 'dependence, unless "auto" or "estimate",'
            check_range(name, self.dependence, 0, MOST_DEPENDENCE)
        check_range("learning_rate", self.learning_rate, 1e-6, 1)
        check_range("max_iter", self.max_iter, 1, whole=True)
        check_range("max_depth", self.max_depth, 1, 8, whole=True)
        check_range("min_samples_leaf", self.min_samples_leaf, 1, whole=True)

    def _dependence_was_stated(self) -> bool:
        return self.dependence == self.dependence_

    def _find_ticks(self, X: Array) -> None:
        """Trees can tell a tick from a gap, so no column needs to be filled with 0."""

    def _fit_parts(
        self, parts: PartList, labels: Array, grades: Array, weights: Array
    ) -> None:
        # Fill nothing in training. Later, fill only the columns that had no gap in it.
        self._fills = np.full(self.n_features_in_, np.nan)
        table = self._table(parts)
        for j, is_used in enumerate(self._used_columns(parts).T):
            if is_used.any():
                self._fills[j] = np.median(table[is_used, j])  # NaN if there is a gap

        weights = weights / weights.mean()
        known = Evidence(parts.cases, grades, labels, weights, len(self.classes_))
        grower = Grower(table, self.max_depth, self.min_samples_leaf)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        booster = Booster(grower, known, self.learning_rate, self.max_iter, seed)
        fit = cache(booster.fit)
        self.dependence_ = self._choose_dependence(parts, booster, fit)
        self._ensemble = fit(self.dependence_)
        self.held_out_loss_ = float(self._ensemble.loss)
        self.n_iter_ = len(self._ensemble.trees)

    def _choose_dependence(
        self, parts: PartList, booster: Booster, fit: Callable[[float], Ensemble]
    ) -> float:
        if self.dependence == "estimate":
            return _least(lambda value: fit(value).loss, *DEPENDENCES)
        if self.dependence != "auto":
            return float(self.dependence)
        if len(parts.cases) == parts.n_cases:  # a lone part has nothing to depend on
            return 0.0
        if parts.n_cases > SEARCH_CASES:
            fit = cache(booster.sample(SEARCH_CASES).fit)
        return search_dependence(lambda value: fit(value).loss)

    def _used_columns(self, parts: PartList) -> Array:
        """Mark, for each part, the columns of its kind and the shared ones."""
        is_used = np.zeros((len(self.views_), self.n_features_in_), dtype=bool)
        for v, columns in enumerate(self._columns_of_views()):
            is_used[v, columns] = True
        return is_used[parts.views]

    def _table(self, parts: PartList) -> Array:
        """A row for each part, with NaN in the columns of the other kinds."""
        table = parts.X[parts.rows]
        np.copyto(table, self._fills, where=np.isnan(table))
        table[~self._used_columns(parts)] = np.nan
        return table

    def _case_cdfs(self, parts: PartList) -> Array:
        probabilities = self._ensemble.probabilities(self._table(parts))
        copula = Gumbel(self.dependence_, parts.cases, parts.n_cases)
        return copula.case_cdfs(probabilities).T

    def _given_labels(self, parts: PartList, labels: Array) -> Array:
        probabilities = self._ensemble.probabilities(self._table(parts))
        copula = Gumbel(self.dependence_, parts.cases, parts.n_cases)
        return copula.given_label(probabilities, labels).T
