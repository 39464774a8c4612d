"""Multi-class co-training (paper B, sections II and III.C)."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from mcl import rules
from mcl._base import Array, ProbabilityMixin, Seed, check_choice, check_range
from mcl._fitting import draw_seed, seeded
from mcl.co_training import calibration
from mcl.co_training.logistic import NewtonLogisticRegression
from mcl.co_training.selection import SELECTIONS, select_rows
from mcl.co_training.view_models import class_probabilities, held_out_predictions, refit
from mcl.labels import NO_LABEL
from mcl.learners import for_codes
from mcl.scoring import UnlabeledMixin
from mcl.views import MultiViewClassifier, PredictViewsMixin, present_views

RULES = ("product", "max", "bayes", "adaptive_bayes")
TIE_MARGIN = 1e-12  # above rounding error, and below any real lead of a class
CONFUSION_FOLDS = 3


class Stage(NamedTuple):
    """What a round leaves for prediction. A joint view, if there is one, comes last."""

    models: list[Any]  # one for each view
    confusions: Array  # the paper's C: views by true classes by predicted classes
    priors: Array  # each class's share of the labelled rows


def _favour_first_seen(codes: Array) -> Array:
    """Return a tiny bonus for each class, which is larger the earlier it appears.

    It breaks ties in a way that does not depend on the classes' names.
    """
    _, first_rows = np.unique(codes, return_index=True)
    ranks = np.argsort(np.argsort(-first_rows))
    return TIE_MARGIN * ranks


@dataclass(eq=False, repr=False, kw_only=True)
class CoTrainingClassifier(
    ProbabilityMixin, UnlabeledMixin, PredictViewsMixin, MultiViewClassifier
):
    """One classifier per view, each labelling rows for all of them.

    Paper B (Yaslan and Cataltepe) has the loop in section II, the rules in II.A, and
    the pool in III.C. Co-training can lower accuracy, so compare it with `max_iter=0`
    on labelled rows that you hold out.

    Parameters
    ----------
    estimator : classifier or list of one per view, default=None
        Needs `predict_proba`. None is :class:`NewtonLogisticRegression`, which starts
        each round from its last fit.
    views : list, default=None
        As in :class:`MaxCoupledClassifier`.
    unlabeled : label, default=None
        The value of `y` that marks an unlabelled row. It has the labels' own type. NaN
        stands for any missing value, and a masked label needs no mark.
    rule : str or function, default="adaptive_bayes"
        How the views' predictions are combined: "adaptive_bayes", "bayes", "product"
        or "max". Where a rule abstains, all classes are equally probable. Ties go to
        the class that comes first in `y`. A function gets probabilities of shape
        (n_views, n_samples, n_classes), with NaN for an absent view. It returns beliefs
        of 0 or more, in shape (n_samples, n_classes).
    max_iter : int, default=30
        The most rounds.
    selection : {"most_confident", "per_view", "agreement"}, default="most_confident"
        Which rows a round labels.

        - "most_confident" (section III.C): for each class, the surest row of any view.
        - "per_view" (section II): for each class, the surest row of each view.
        - "agreement": for each class, the surest row on which all views agree.
    threshold : float, default=0.75
        A view proposes a row only with a probability above this.
    pool_share : float, default=0.5
        The random share of the unlabelled rows that a round looks at.
    min_pool_size : int, default=0
        Stop before a round whose pool would have fewer rows. The paper gives no value.
    belief_threshold : float, default=0.5
        Below this belief, "adaptive_bayes" turns to the product rule.
    confusion : {"training", "held_out"}, default="training"
        Count the confusion matrices on the training rows as they were fitted, or by
        3-fold cross-validation.
    joint_view : bool, default=False
        Give the Bayesian rules one more classifier, trained on all views together.
    calibrate : bool, default=True
        Train five more times, each time without a fifth of the labels, and fit
        `predict_proba` to those. Its most probable class is still the rule's. False
        saves that time. `predict_proba` then gives the rule's own beliefs, as
        :meth:`staged_beliefs` does, and those are often exactly 1.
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
    >>> views = [[0], [1]]
    >>> model = mcl.CoTrainingClassifier(views=views, unlabeled="?", random_state=0)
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
        self._temperature = None
        if self.calibrate:
            self._temperature = self._fit_temperature(X, present, codes)
        return self

    # Training

    def _train(self, X: Array, present: Array, codes: Array) -> Self:
        """Train on the given labels, co-train, and write pseudo-labels into `codes`."""
        given = codes != NO_LABEL
        self._require_every_view(present[given])
        self._tie_breaker = _favour_first_seen(codes[given])
        self.labeled_iter_ = np.where(given, 0, -1)
        self.labeled_by_ = np.full(len(X), -1)
        rng = check_random_state(self.random_state)
        learners, self._columns = self._learners_and_columns(rng)

        no_models = [None] * len(learners)
        self._stages = [self._fit_stage(learners, no_models, X, codes)]
        self.stop_reason_ = self._run_rounds(learners, X, codes, rng)

        self.n_iter_ = len(self._stages) - 1
        self.estimators_ = self._view_models(self._stages[-1])
        unlabeled = codes == NO_LABEL
        self.transduction_ = np.ma.MaskedArray(self.classes_[codes], mask=unlabeled)
        return self

    def _run_rounds(
        self, learners: list[Any], X: Array, codes: Array, rng: np.random.RandomState
    ) -> str:
        """The loop of section II. Return the reason for stopping."""
        stage = self._stages[0]
        for iteration in range(1, self.max_iter + 1):
            # The pool is the paper's U', and is drawn afresh as in section III.C.
            waiting = np.flatnonzero(codes == NO_LABEL)
            pool_size = int(np.ceil(self.pool_share * len(waiting)))
            if pool_size < self.min_pool_size:
                return "small_pool"
            pool = np.sort(rng.permutation(waiting)[:pool_size])

            chosen, pseudo_labels, by_view = self._select(stage, X[pool]).T
            rows = pool[chosen]
            if len(rows) > 0:
                codes[rows] = pseudo_labels
                self.labeled_iter_[rows] = iteration
                self.labeled_by_[rows] = by_view
                stage = self._fit_stage(learners, stage.models, X, codes)
            self._stages.append(stage)

            if NO_LABEL not in codes:
                return "all_labeled"
            # A round that labels nothing ends the loop only if no pool could do better.
            if len(rows) == 0 and len(self._select(stage, X[waiting])) == 0:
                return "no_confident_rows"
        return "max_iter"

    def _select(self, stage: Stage, X: Array) -> Array:
        """Return a (row, class, view) for each row of `X` that gets a pseudo-label."""
        probabilities = self._probabilities(self._view_models(stage), X)
        return select_rows(probabilities, self.selection, self.threshold)

    def _fit_stage(
        self, learners: list[Any], previous: list[Any], X: Array, codes: Array
    ) -> Stage:
        """Fit each view to the labelled rows, and count its confusion matrix."""
        labeled = codes != NO_LABEL
        X, codes = X[labeled], codes[labeled]
        present = present_views(X, self._columns)
        n_classes = len(self.classes_)

        models = []
        confusions = np.zeros((len(learners), n_classes, n_classes))
        for view, learner in enumerate(learners):
            rows = present[:, view]
            features = X[rows][:, self._columns[view]]
            truth = codes[rows]
            model = refit(learner, previous[view], features, truth)
            models.append(model)
            if self.confusion == "training":  # as in section II.A
                answers = model.predict(features)
            else:
                answers = held_out_predictions(
                    learner, features, truth, CONFUSION_FOLDS
                )
            np.add.at(confusions[view], (truth, answers), 1)
        priors = np.bincount(codes) / len(codes)
        return Stage(models, confusions, priors)

    def _learners_and_columns(
        self, rng: np.random.RandomState
    ) -> tuple[list[Any], list[Array]]:
        """Return one of each for every view, and last for the joint view, if any."""
        estimator = self.estimator
        if estimator is None:
            estimator = NewtonLogisticRegression()
        unseeded = self._estimator_per_view(for_codes(estimator, self.classes_))
        # Every view gets the same seed, so that their order does not matter.
        seed = draw_seed(rng)
        learners = [seeded(each, check_random_state(seed)) for each in unseeded]
        if not self.joint_view:
            return learners, self.views_
        all_columns = np.concatenate(self.views_)
        return [*learners, learners[0]], [*self.views_, all_columns]

    def _fit_temperature(self, X: Array, present: Array, codes: Array) -> float:
        def score_hidden(hidden: Array) -> Array:
            rest = np.delete(np.arange(len(X)), hidden)
            model = copy(self)._train(X[rest], present[rest], codes[rest])
            return model._scores(X[hidden])

        return calibration.held_out_temperature(score_hidden, codes)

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

    # Prediction

    def _view_models(self, stage: Stage) -> list[Any]:
        """Return a stage's models, without that of the joint view."""
        return stage.models[: len(self.views_)]

    def _probabilities(self, models: list[Any], X: Array) -> Array:
        """Return them in shape (n_models, n_samples, n_classes)."""
        n_classes = len(self.classes_)
        probabilities = []
        for model, columns in zip(models, self._columns, strict=False):
            probabilities.append(class_probabilities(model, X[:, columns], n_classes))
        return np.array(probabilities)

    def _beliefs(self, stage: Stage, X: Array) -> dict[str, Array]:
        """Return each view's probabilities, and the beliefs of section II.A's rules."""
        with_joint_view = self._probabilities(stage.models, X)
        views = with_joint_view[: len(self.views_)]
        product = rules.product_rule(views, stage.priors)
        bayes = rules.bayes_rule(with_joint_view, stage.confusions)
        adaptive = rules.adaptive_bayes_rule(bayes, product, self.belief_threshold)

        beliefs = {f"view_{number}": view for number, view in enumerate(views, 1)}
        beliefs["product"] = product
        beliefs["max"] = rules.max_rule(views)
        beliefs["bayes"] = bayes
        beliefs["adaptive_bayes"] = adaptive
        if callable(self.rule):
            beliefs["rule"] = rules.apply_rule(self.rule, views)
        return beliefs

    def _under_rule(self, beliefs: dict[str, Array]) -> Array:
        """Return the beliefs of `rule`, with no abstention and no tie left."""
        chosen = beliefs["rule" if callable(self.rule) else self.rule]
        has_answer = chosen.any(axis=1, keepdims=True)
        chosen = np.where(has_answer, chosen, 1.0)
        chosen = chosen * (1 + self._tie_breaker)
        return chosen / chosen.sum(axis=1, keepdims=True)

    def _scores(self, X: Array) -> Array:
        """Return a score for each class, which is highest for the rule's answer."""
        beliefs = self._beliefs(self._stages[-1], X)
        views = [beliefs[name] for name in beliefs if name.startswith("view_")]
        return calibration.soft_scores(self._under_rule(beliefs), views)

    def _predict_codes(self, X: ArrayLike) -> Array:
        X, _ = self._read_views(X)
        return self._scores(X).argmax(axis=1)

    def _view_codes(self, X: ArrayLike) -> tuple[Array, Array]:
        X, present = self._read_views(X)
        probabilities = self._probabilities(self.estimators_, X)
        return probabilities.argmax(axis=2).T, present

    def predict_proba(self, X: ArrayLike) -> Array:
        X, _ = self._read_views(X)
        if self._temperature is None:
            return self._under_rule(self._beliefs(self._stages[-1], X))
        n_labels = int(np.count_nonzero(self.labeled_iter_ == 0))
        return calibration.as_probabilities(
            self._scores(X), self._temperature, n_labels
        )

    def staged_beliefs(self, X: ArrayLike) -> Iterator[dict[str, Array]]:
        """Give the beliefs of every view and every rule, before and after each round.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        iterator of dict
            The keys are "view_1", "view_2", ... and the rules' names, and "rule" for a
            function. Each value has shape (n_samples, n_classes). A row of zeros is an
            abstention.
        """
        X, _ = self._read_views(X)
        return (self._beliefs(stage, X) for stage in self._stages)

    def staged_predict(self, X: ArrayLike) -> Iterator[Array]:
        """Predict by `rule`, before co-training and after each round.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        iterator of ndarray of shape (n_samples,)
        """
        ruled = map(self._under_rule, self.staged_beliefs(X))
        return (self.classes_[beliefs.argmax(axis=1)] for beliefs in ruled)
