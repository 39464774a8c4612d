"""Multi-class co-training (paper B, section II)."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils import check_random_state

from mcl import rules
from mcl._base import Array, ProbabilityMixin, Seed, check_choice, check_range, seeded
from mcl.co_training.logistic import NewtonLogisticRegression
from mcl.co_training.selection import SELECTIONS, select_rows
from mcl.co_training.view_models import class_probabilities, held_out_predictions, refit
from mcl.hiding import fit_temperature, hidden_in_turn
from mcl.labels import NO_LABEL
from mcl.learners import for_codes
from mcl.scoring import UnlabeledMixin
from mcl.views import MultiViewClassifier, PredictViewsMixin, present_views

RULES = ("product", "max", "bayes", "adaptive_bayes")
LEAST_SUPPORT = 0.01  # what a class keeps when every view is sure of another
UNCHECKED = 100.0  # a temperature that leaves the classes all but equally probable


class Stage(NamedTuple):
    """What a round leaves for prediction. A joint view's model, if any, comes last."""

    models: list[Any]
    confusions: Array
    priors: Array


def _favour_first_seen(codes: Array) -> Array:
    """A trace to add to each class's belief, so that ties do not depend on the classes' names."""
    first_rows = np.unique(codes, return_index=True)[1]
    return 1e-12 * np.argsort(np.argsort(-first_rows))


@dataclass(eq=False, repr=False, kw_only=True)
class CoTrainingClassifier(
    ProbabilityMixin, UnlabeledMixin, PredictViewsMixin, MultiViewClassifier
):
    """One classifier per view, each labelling rows for all of them.

    Paper B (Yaslan and Cataltepe) has the loop in section II, the rules in II.A, the pool in III.C.
    Co-training can lower accuracy, and :func:`error_correlation` predicts poorly whether it will.
    Compare it with `max_iter=0` on labelled rows that you hold out.

    Parameters
    ----------
    estimator : classifier or list of one per view, default=None
        Needs `predict_proba`. None is :class:`NewtonLogisticRegression`, warm-started each round.
    views : list, default=None
        As in :class:`MaxCoupledClassifier`.
    unlabeled : label, default=None
        The value of `y`, of the labels' own type, that marks an unlabelled row. NaN stands for
        any missing value. A masked label needs no mark.
    rule : {"adaptive_bayes", "bayes", "product", "max"} or function, default="adaptive_bayes"
        How predictions are combined. Where a rule abstains, all classes are equally probable.
        Ties go to the class that comes first in `y`. A function turns probabilities of shape
        (n_views, n_samples, n_classes), NaN for an absent view, into beliefs of 0 or more, of
        shape (n_samples, n_classes).
    max_iter : int, default=30
        The most rounds.
    selection : {"most_confident", "per_view", "agreement"}, default="most_confident"
        A round labels one row per class; one per class and view; or one per class among the
        rows on which all views agree.
    threshold : float, default=0.75
        A view proposes a row only with a probability above this.
    pool_share : float, default=0.5
        The random share of the unlabelled rows that a round looks at.
    min_pool_size : int, default=0
        Stop before a round whose pool would have fewer rows. The paper gives no value.
    belief_threshold : float, default=0.5
        Below this belief "adaptive_bayes" turns to the product rule.
    confusion : {"training", "held_out"}, default="training"
        Count the confusion matrices on the training rows as fitted, or by 3-fold cross-validation.
    joint_view : bool, default=False
        Give the Bayesian rules one more classifier, trained on all views together.
    calibrate : bool, default=True
        Train five more times, each without a fifth of the labels, and fit `predict_proba` to
        those. Its most probable class is still the rule's. False saves that time, and gives the
        rule's own beliefs, as :meth:`staged_beliefs` does. They are often exactly 1.
    random_state : int, RandomState or None, default=None
        Seeds the pools, and the base estimator if it has no seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    estimators_ : list
        The final classifier of each view. They see classes as 0..K-1.
    transduction_ : masked array of shape (n_samples,)
        The given or assigned label of each training row, masked if it has none.
    labeled_iter_ : ndarray of shape (n_samples,)
        The round that labelled each row: 0 if given, -1 if none did.
    labeled_by_ : ndarray of shape (n_samples,)
        The view that labelled each row, or -1.
    n_iter_ : int
        Rounds run, counting one that found nothing to label.
    stop_reason_ : {"max_iter", "all_labeled", "no_confident_rows", "small_pool"}

    Examples
    --------
    >>> X = [[0, 0], [9, 9], [1, 2], [8, 7]]
    >>> model = mcl.CoTrainingClassifier(views=[[0], [1]], unlabeled="?", random_state=0)
    >>> model.fit(X, ["oak", "fir", "?", "?"]).transduction_.tolist()
    ['oak', 'fir', 'oak', 'fir']
    >>> model.stop_reason_
    'all_labeled'
    """

    estimator: Any = field(default=None, kw_only=False)
    unlabeled: Any = None
    rule: str | Callable[[Array], Array] = "adaptive_bayes"
    max_iter: int = 30
    selection: str = "most_confident"
    threshold: float = 0.75
    pool_share: float = 0.5
    min_pool_size: int = 0
    belief_threshold: float = 0.5
    confusion: str = "training"
    joint_view: bool = False
    calibrate: bool = True
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_parameters()
        X, present = self._read_views(X, reset=True)
        codes = self._read_labels(y, len(X))
        self._train(X, present, codes.copy())
        self._temperature = (
            self._fit_temperature(X, present, codes) if self.calibrate else None
        )
        return self

    def _train(self, X: Array, present: Array, codes: Array) -> Self:
        """The paper's loop, which writes the labels that it gives into `codes`."""
        given = codes != NO_LABEL
        self._require_every_view(present[given])
        self._tie_breaker = _favour_first_seen(codes[given])
        self.labeled_iter_, self.labeled_by_ = (
            np.where(given, 0, -1),
            np.full(len(X), -1),
        )
        rng = check_random_state(self.random_state)
        learners, self._columns = self._learners_and_columns(rng)

        stage = self._fit_stage(learners, [None] * len(learners), X, codes)
        self._stages, self.stop_reason_ = [stage], "max_iter"
        for iteration in range(1, self.max_iter + 1):
            waiting = np.flatnonzero(codes == NO_LABEL)
            pool_size = int(np.ceil(self.pool_share * len(waiting)))
            if pool_size < self.min_pool_size:
                self.stop_reason_ = "small_pool"
                break
            pool = np.sort(rng.permutation(waiting)[:pool_size])
            chosen, pseudo_labels, by_view = self._select(stage, X[pool]).T
            if len(rows := pool[chosen]):
                codes[rows] = pseudo_labels
                self.labeled_iter_[rows], self.labeled_by_[rows] = iteration, by_view
                stage = self._fit_stage(learners, stage.models, X, codes)
            self._stages.append(stage)
            if NO_LABEL not in codes:
                self.stop_reason_ = "all_labeled"
                break
            # An empty-handed round ends the loop only if no other pool could do better.
            if len(rows) == 0 and len(self._select(stage, X[waiting])) == 0:
                self.stop_reason_ = "no_confident_rows"
                break
        self.n_iter_ = len(self._stages) - 1
        self.estimators_ = stage.models[: len(self.views_)]
        self.transduction_ = np.ma.MaskedArray(
            self.classes_[codes], mask=codes == NO_LABEL
        )
        return self

    def _fit_temperature(self, X: Array, present: Array, codes: Array) -> float:
        scores, truths = [], []
        for hidden, _ in hidden_in_turn(codes):
            rest = (np.delete(values, hidden, axis=0) for values in (X, present, codes))
            with suppress(
                ValueError
            ):  # a view or its learner cannot do with fewer labels
                scores.append(copy(self)._train(*rest)._scores(X[hidden]))
                truths.append(codes[hidden])
        if not scores:
            return UNCHECKED
        truth = np.concatenate(truths)
        return fit_temperature(np.vstack(scores), truth, np.ones(len(truth)))

    def _check_parameters(self) -> None:
        if not callable(self.rule):
            check_choice("rule", self.rule, RULES)
        check_choice("selection", self.selection, SELECTIONS)
        check_choice("confusion", self.confusion, ("training", "held_out"))
        check_choice("calibrate", self.calibrate, (True, False))
        check_range("max_iter", self.max_iter, 0, whole=True)
        check_range("threshold", self.threshold, 0, 1)
        check_range("belief_threshold", self.belief_threshold, 0, 1)
        check_range("pool_share", self.pool_share, 1e-9, 1)
        check_range("min_pool_size", self.min_pool_size, 0, whole=True)

    def _learners_and_columns(
        self, rng: np.random.RandomState
    ) -> tuple[list[Any], list[Array]]:
        """One of each for every view, and last for the joint view, if there is one."""
        estimator = (
            NewtonLogisticRegression() if self.estimator is None else self.estimator
        )
        seed = rng.randint(
            2**31 - 1
        )  # the same for every view, so that their order is no matter
        learners = [
            seeded(learner, check_random_state(seed))
            for learner in self._estimator_per_view(for_codes(estimator, self.classes_))
        ]
        if self.joint_view:
            return [*learners, learners[0]], [*self.views_, np.concatenate(self.views_)]
        return learners, self.views_

    def _fit_stage(
        self, learners: list[Any], previous: list[Any], X: Array, codes: Array
    ) -> Stage:
        X, codes = X[codes != NO_LABEL], codes[codes != NO_LABEL]
        models, confusions = (
            [],
            np.zeros((len(learners), len(self.classes_), len(self.classes_))),
        )
        for v, rows in enumerate(present_views(X, self._columns).T):
            block, truth = X[rows][:, self._columns[v]], codes[rows]
            models.append(refit(learners[v], previous[v], block, truth))
            if self.confusion == "training":
                predicted = models[v].predict(block)
            else:
                predicted = held_out_predictions(learners[v], block, truth, n_folds=3)
            np.add.at(confusions[v], (truth, predicted), 1)
        return Stage(models, confusions, np.bincount(codes) / len(codes))

    def _probabilities(self, models: list[Any], X: Array) -> Array:
        pairs = zip(models, self._columns, strict=False)
        return np.array(
            [class_probabilities(m, X[:, c], len(self.classes_)) for m, c in pairs]
        )

    def _select(self, stage: Stage, X: Array) -> Array:
        probabilities = self._probabilities(stage.models[: len(self.views_)], X)
        return select_rows(probabilities, self.selection, self.threshold)

    def _beliefs(self, stage: Stage, X: Array) -> dict[str, Array]:
        probabilities = self._probabilities(stage.models, X)
        views = probabilities[: len(self.views_)]
        product = rules.product_rule(views, stage.priors)
        bayes = rules.bayes_rule(probabilities, stage.confusions)
        beliefs = {f"view_{v + 1}": view for v, view in enumerate(views)} | {
            "product": product,
            "max": rules.max_rule(views),
            "bayes": bayes,
            "adaptive_bayes": rules.adaptive_bayes_rule(
                bayes, product, self.belief_threshold
            ),
        }
        if callable(self.rule):
            beliefs["rule"] = rules.apply_rule(self.rule, views)
        return beliefs

    def _under_rule(self, beliefs: dict[str, Array]) -> Array:
        chosen = beliefs["rule" if callable(self.rule) else self.rule]
        chosen = np.where(chosen.any(axis=1, keepdims=True), chosen, 1.0) * (
            1 + self._tie_breaker
        )
        return chosen / chosen.sum(axis=1, keepdims=True)

    def _scores(self, X: Array) -> Array:
        """The log of the rule's and the views' mean belief, with the rule's class in the lead."""
        beliefs = self._beliefs(self._stages[-1], X)
        ruled = self._under_rule(beliefs)
        views = [beliefs[f"view_{v + 1}"] for v in range(len(self.views_))]
        support = np.nanmean([ruled, *views], axis=0)
        support[np.arange(len(X)), ruled.argmax(axis=1)] = (
            support.max(axis=1) + LEAST_SUPPORT
        )
        return np.log(support + LEAST_SUPPORT)

    def predict_proba(self, X: ArrayLike) -> Array:
        X, _ = self._read_views(X)
        if self._temperature is None:
            return self._under_rule(self._beliefs(self._stages[-1], X))
        # A few labels cannot rule a class out, however far the views lean.
        least = 1 / (np.count_nonzero(self.labeled_iter_ == 0) + 2) / len(self.classes_)
        chances = np.maximum(
            softmax(self._scores(X) / self._temperature, axis=1), least
        )
        return chances / chances.sum(axis=1, keepdims=True)

    def _predict_codes(self, X: ArrayLike) -> Array:
        return self._scores(self._read_views(X)[0]).argmax(axis=1)

    def _view_codes(self, X: ArrayLike) -> tuple[Array, Array]:
        X, present = self._read_views(X)
        return self._probabilities(self.estimators_, X).argmax(axis=2).T, present

    def staged_beliefs(self, X: ArrayLike) -> Iterator[dict[str, Array]]:
        """Give, for round 0 and each later one, the beliefs of every view and every rule.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        iterator of dict
            From "view_1", "view_2", ... and the rules' names to arrays of shape
            (n_samples, n_classes). A function's beliefs are under "rule". A row of zeros is an
            abstention.
        """
        X, _ = self._read_views(X)
        return (self._beliefs(stage, X) for stage in self._stages)

    def staged_predict(self, X: ArrayLike) -> Iterator[Array]:
        """Predict under `rule` for round 0 and each later one.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        iterator of ndarray of shape (n_samples,)
        """
        return (
            self.classes_[self._under_rule(b).argmax(axis=1)]
            for b in self.staged_beliefs(X)
        )
