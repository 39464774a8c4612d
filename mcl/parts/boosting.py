"""Boosted trees for the parts of a case, learnt from the case's label."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from sklearn.utils import check_random_state

from mcl._base import Array, Seed, check_range
from mcl._ties import first_highest
from mcl.ordinal.part_list import PartList
from mcl.parts.copula import MOST_DEPENDENCE, Gumbel
from mcl.parts.ensemble import Booster, Evidence
from mcl.parts.parts_base import MaxOfParts
from mcl.parts.trees import Grower

DEPENDENCES = (0.0, 0.2, 0.4, 0.6, 0.8)  # what the data choose from
SEARCH_CASES = 8000  # enough to choose among them, so a larger table is sampled


def _least(loss: Callable[[float], float], *values: float) -> float:
    return values[first_highest(-np.array([loss(value) for value in values]))]


def search_dependence(loss: Callable[[float], float]) -> float:
    """Find the least of DEPENDENCES' losses in four fits or fewer, if they have one valley."""
    none, slight, middle, strong, strongest = DEPENDENCES
    best = partial(_least, loss)
    if best(none, middle) == none:
        return best(none, slight)
    return (
        best(slight, middle)
        if best(middle, strong) == middle
        else best(strong, strongest)
    )


@dataclass(eq=False, repr=False, kw_only=True)
class MaxOfPartsBoosting(MaxOfParts):
    r"""Boosted trees for the parts of a case, whose grade is that of its worst part.

    The trees give a part a score for each grade, and a softmax makes those its distribution
    :math:`F`. Gumbel's copula joins the parts of a case:
    :math:`-\log P(y \le k) = (\sum (-\log F(k \mid x))^\theta)^{1 / \theta}`, with
    :math:`\theta = 1 / (1 - \text{dependence})`. With two grades and no dependence, this is
    noisy-OR multiple-instance learning.

    The likelihood is a composite one: a graded part adds its own log loss to that of its case's
    label, and a case whose parts are all graded needs no label. Each third of the cases is held
    out in turn to stop the boosting, and the three fits are averaged; from 20,000 cases on, a
    single fit holds out about 5,000. Only the ratios of the weights in `sample_weight` matter. A
    split can tell NaN from any number, but in a column that had no gap in training, NaN counts as
    the median.

    Parameters
    ----------
    views, classes, shared, empty, decision
        As in :class:`MaxOfPartsLogit`. All kinds of part share the trees.
    dependence : {"auto", "estimate"} or float, default="auto"
        Kendall's tau between the parts of a case, given their features: from 0, for independent
        parts, to 0.95, where a case is about as good as its weakest part. "auto" searches 0, 0.2,
        0.4, 0.6 and 0.8 for the least `held_out_loss_`, in three or four fits on at most 8,000
        cases. "estimate" fits all five on all the cases.
        Labels alone mislead both if the parts of large cases are unlike those of small ones.
    learning_rate : float, default=0.2
        The share of a Newton step that each tree takes.
    max_iter : int, default=300
        The most trees in each of the fits.
    max_depth : int, default=3
        The depth of a tree, at most 8.
    min_samples_leaf : int, default=20
        The fewest parts in a leaf. A tree sees about half of the parts, so with fewer than five
        times this number in all, the model is close to a constant.
    random_state : int, RandomState or None, default=0
        Draws the folds, and each tree's cases and columns. An int gives the same model on any
        machine, in whatever order the rows come.

    Attributes
    ----------
    classes_, grades_, can_grade_parts_
        As in :class:`MaxCoupledLogit`.
    dependence_ : float
        The dependence that was given or chosen.
    held_out_loss_ : float
        The log loss of a held-out case's label and graded parts. It is a little hopeful, since
        those cases also stopped the boosting.
    n_iter_ : int
        The number of trees that were kept, in all the fits.

    Examples
    --------
    >>> sizes = np.random.RandomState(0).uniform(0, 10, size=(300, 2))
    >>> worst = 1 + (sizes > 7).any(axis=1)  # each patient has two findings
    >>> patients = np.arange(300).repeat(2)
    >>> model = mcl.MaxOfPartsBoosting().fit(sizes.reshape(-1, 1), worst[patients], patients)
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

    def _dependence_was_stated(self) -> bool:
        return self.dependence == self.dependence_

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.dependence not in ("auto", "estimate"):
            name = 'dependence, unless "auto" or "estimate",'
            check_range(name, self.dependence, 0, MOST_DEPENDENCE)
        check_range("learning_rate", self.learning_rate, 1e-6, 1)
        check_range("max_iter", self.max_iter, 1, whole=True)
        check_range("max_depth", self.max_depth, 1, 8, whole=True)
        check_range("min_samples_leaf", self.min_samples_leaf, 1, whole=True)

    def _find_ticks(self, X: Array) -> None:
        """Trees can tell a tick from a gap."""

    def _fit_parts(
        self, parts: PartList, labels: Array, grades: Array, weights: Array
    ) -> None:
        self._fills = np.full(self.n_features_in_, np.nan)
        table = self._table(parts)
        for j, is_used in enumerate(self._used_columns(parts).T):
            self._fills[j] = np.median(table[is_used, j]) if is_used.any() else np.nan
        known = Evidence(
            parts.cases, grades, labels, weights / weights.mean(), len(self.classes_)
        )
        grower = Grower(table, self.max_depth, self.min_samples_leaf)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        booster = Booster(grower, known, self.learning_rate, self.max_iter, seed)
        fit = cache(booster.fit)
        if self.dependence == "estimate":
            self.dependence_ = _least(
                lambda dependence: fit(dependence).loss, *DEPENDENCES
            )
        elif self.dependence == "auto" and len(parts.cases) > parts.n_cases:
            trial = fit
            if parts.n_cases > SEARCH_CASES:
                trial = cache(booster.sample(SEARCH_CASES).fit)
            self.dependence_ = search_dependence(lambda value: trial(value).loss)
        else:  # a lone part has nothing to depend on
            self.dependence_ = (
                0.0 if self.dependence == "auto" else float(self.dependence)
            )
        self._ensemble = fit(self.dependence_)
        self.held_out_loss_ = float(self._ensemble.loss)
        self.n_iter_ = len(self._ensemble.trees)

    def _used_columns(self, parts: PartList) -> Array:
        """Mark, for each part, the columns of its kind and the shared ones."""
        is_used = np.zeros((len(self.views_), self.n_features_in_), dtype=bool)
        for v, columns in enumerate(self.views_):
            is_used[v, [*columns, *self.shared_]] = True
        return is_used[parts.views]

    def _table(self, parts: PartList) -> Array:
        """A row for each part. Only a column that training saw whole has a number to fill with."""
        table = parts.X[parts.rows]
        np.copyto(table, self._fills, where=np.isnan(table))
        table[~self._used_columns(parts)] = np.nan
        return table

    def _copula(self, parts: PartList) -> Gumbel:
        return Gumbel(self.dependence_, parts.cases, parts.n_cases)

    def _case_cdfs(self, parts: PartList) -> Array:
        return (
            self._copula(parts)
            .case_cdfs(self._ensemble.probabilities(self._table(parts)))
            .T
        )

    def _given_labels(self, parts: PartList, labels: Array) -> Array:
        probabilities = self._ensemble.probabilities(self._table(parts))
        return self._copula(parts).given_label(probabilities, labels).T
