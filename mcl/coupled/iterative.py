"""Max-coupled learning by handing multi-view rows to one classifier per view."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array, check_choice, check_range, default_svm, fit_clone
from mcl.coupled.base import ABSENT, MaximumOfViews, at_maximum
from mcl.labels import NO_LABEL, encode_grades
from mcl.views import Views


class MaxCoupledClassifier(MaximumOfViews):
    """One classifier per view, for labels that are the maximum of the views' grades.

    Each view first learns from the rows that have only that view. A view with no such row
    starts from all rows that have it, whose labels are upper bounds on its grades.

    Parameters
    ----------
    estimator : classifier or list of one per view, default=None
        Needs only `predict`, and sees grades as 0..K-1. None is an RBF SVM that imputes and scales.
    views : list of slices, index lists or lists of column names, default=None
        The columns of each view; a view is absent where all of them are NaN. None is a single
        view of all columns, with a warning.
    classes : list, default=None
        The grades from lowest to highest. Text grades need this, or an ordered Categorical `y`.
    method : {"batch", "self_training", "independent", "semi_supervised"}, default="batch"
        What becomes of a row with several views.

        - "batch" (paper A, 3.3): each round it goes afresh to the views that predict highest.
        - "self_training" (3.1): it joins those views for good once they predict its label.
        - "independent" (the two-classifier baseline): it is left out.
        - "semi_supervised" (the tri-training baseline): every view gets it with the label -1,
          so `estimator` must read -1 as unlabelled.
    max_iter : int, default=20
        The most rounds after the first fit.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The grades from lowest to highest.
    estimators_ : list
        The fitted classifier of each view.
    assignments_ : ndarray of bool of shape (n_rounds + 1, n_samples, n_views)
        Which view had which labelled row, at the start and after each round.
    n_iter_ : int
        Rounds run, counting the one that found nothing new.
    stop_reason_ : {"converged", "cycle", "max_iter", "single_fit"}

    Examples
    --------
    >>> X = [[0, np.nan], [9, np.nan], [np.nan, 0], [np.nan, 9], [8, 1]]
    >>> model = mcl.MaxCoupledClassifier(views=[[0], [1]]).fit(X, [1, 2, 1, 2, 2])
    >>> model.assignments_[-1, 4].tolist()  # the last row went to the first view
    [True, False]
    >>> model.predict([[0, 9], [0, np.nan]]).tolist()
    [2, 1]
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        views: Views = None,
        classes: ArrayLike | None = None,
        method: str = "batch",
        max_iter: int = 20,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.classes = classes
        self.method = method
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on `X` of shape (n_samples, n_features) and the overall grades `y`."""
        methods = ("batch", "self_training", "independent", "semi_supervised")
        check_choice("method", self.method, methods)
        check_range("max_iter", self.max_iter, 0, whole=True)
        X, present = self._read_views(X, reset=True)
        self._require_every_view(present)
        self.classes_, codes = encode_grades(y, self.classes, len(X), len(self.views_))
        bases = self._estimator_per_view(
            default_svm() if self.estimator is None else self.estimator
        )

        shared = present.sum(axis=1) > 1
        own = present & ~shared[:, None]
        history = [np.where(own.any(axis=0), own, present)]
        self.estimators_ = []
        for v, (base, columns) in enumerate(zip(bases, self.views_, strict=True)):
            rows = (present if self.method == "semi_supervised" else history[0])[:, v]
            targets = np.where(history[0][:, v], codes, NO_LABEL)
            self.estimators_.append(fit_clone(base, X[rows][:, columns], targets[rows]))
        if any(NO_LABEL in getattr(model, "classes_", ()) for model in self.estimators_):
            raise ValueError(
                'method="semi_supervised" needs an estimator that reads -1 as unlabelled, '
                "such as TriTrainingClassifier(unlabeled=-1)."
            )

        iterates = self.method in ("batch", "self_training")
        self.stop_reason_ = "max_iter" if iterates else "single_fit"
        assigned = own
        for _ in range(self.max_iter if iterates else 0):
            assigned = assigned.copy()
            self._assign(assigned, shared, X, present, codes)
            seen = [np.array_equal(assigned, earlier) for earlier in history]
            changed = (assigned != history[-1]).any(axis=0)
            history.append(assigned)
            # A view left with no rows keeps the model that it had.
            for v in np.flatnonzero(changed & assigned.any(axis=0)).tolist():
                rows = assigned[:, v]
                self.estimators_[v] = fit_clone(bases[v], X[rows][:, self.views_[v]], codes[rows])
            if any(seen):
                self.stop_reason_ = "converged" if seen[-1] else "cycle"
                break
        self.assignments_ = np.array(history)
        self.n_iter_ = len(history) - 1
        return self

    def _assign(
        self, assigned: Array, shared: Array, X: Array, present: Array, codes: Array
    ) -> None:
        """Hand out the multi-view rows for one round, in place."""
        rows = shared if self.method == "batch" else shared & ~assigned.any(axis=1)
        grades = self._grade_views(X[rows], present[rows])
        winners = at_maximum(grades)
        if self.method == "self_training":
            winners &= grades == codes[rows, None]
        assigned[rows] = winners

    def _grade_views(self, X: Array, present: Array) -> Array:
        grades = np.full(present.shape, ABSENT)
        for v, (model, columns) in enumerate(zip(self.estimators_, self.views_, strict=True)):
            if (rows := present[:, v]).any():
                grades[rows, v] = model.predict(X[rows][:, columns])
        return grades
