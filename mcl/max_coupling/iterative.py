"""Max-coupled learning by handing multi-view rows to one classifier per view."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array, check_choice, check_range, default_svm, fit_clone
from mcl.labels import NO_LABEL
from mcl.learners import for_codes
from mcl.max_coupling.base import ABSENT, MaximumOfViews, at_maximum

METHODS = ("batch", "self_training", "independent", "semi_supervised")


@dataclass(eq=False, repr=False, kw_only=True)
class MaxCoupledClassifier(MaximumOfViews):
    """One classifier per view, for labels that are the maximum of the views' grades (paper A).

    Each view first learns from the rows that have only that view. A view with no such row
    starts from all rows that have it, whose labels are upper bounds on its grades.

    Parameters
    ----------
    estimator : classifier or list of one per view, default=None
        Needs only `predict`. None is an RBF SVM that imputes and scales. It is fitted to the codes
        0..K-1, but settings such as `class_weight` name the grades as `y` does.
    views : list of slices, index lists or lists of column names, default=None
        The columns of each view; a view is absent where all of them are NaN. None is a single
        view of all columns, with a warning.
    classes : list, default=None
        The grades from lowest to highest, that is, from best to worst. Text needs this. None means
        numbers that rise, which are refused if another order fits far better.
    method : {"batch", "self_training", "independent", "semi_supervised"}, default="batch"
        What becomes of a row with several views.

        - "batch" (section 3.3): each round it goes afresh to the views that predict highest.
        - "self_training" (3.1, the "proposed semi-supervised" of Table 1): it joins those views for
          good once they predict its label.
        - "independent" (4.2, "two classifiers"): it is left out.
        - "semi_supervised" (4.2, the tri-training baseline): every view gets it with the label -1,
          so `estimator` must read -1 as unlabelled.
    max_iter : int, default=20
        The most rounds after the first fit.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    grades_ : ndarray of shape (n_classes,)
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

    estimator: Any = field(default=None, kw_only=False)
    method: str = "batch"
    max_iter: int = 20

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_choice("method", self.method, METHODS)
        check_range("max_iter", self.max_iter, 0, whole=True)
        X, present = self._read_views(X, reset=True)
        self._require_every_view(present)
        codes = self._read_grades(X, present, y, self.classes)
        learners = self._estimator_per_view(
            default_svm()
            if self.estimator is None
            else for_codes(self.estimator, self.grades_)
        )

        single_view = present & (present.sum(axis=1, keepdims=True) == 1)
        history = [np.where(single_view.any(axis=0), single_view, present)]
        self._fit_first_models(learners, X, codes, history[0], present)

        iterates = self.method in ("batch", "self_training")
        self.stop_reason_ = "max_iter" if iterates else "single_fit"
        assigned = single_view
        for _ in range(self.max_iter if iterates else 0):
            if self.method == "batch":
                assigned = self._assign_afresh(X, present, single_view)
            else:
                assigned = self._add_rows_graded_rightly(X, present, assigned, codes)
            has_changed = (assigned != history[-1]).any(axis=0)
            for v, rows in enumerate(assigned.T):
                if (
                    has_changed[v] and rows.any()
                ):  # a view left without rows keeps its model
                    block = X[rows][:, self.views_[v]]
                    self.estimators_[v] = fit_clone(learners[v], block, codes[rows])
            repeats = [np.array_equal(assigned, earlier) for earlier in history]
            history.append(assigned)
            if any(repeats):
                self.stop_reason_ = "converged" if repeats[-1] else "cycle"
                break
        self.assignments_ = np.array(history)
        self.n_iter_ = len(history) - 1
        return self

    def _fit_first_models(
        self,
        learners: list[Any],
        X: Array,
        codes: Array,
        assigned: Array,
        present: Array,
    ) -> None:
        # Only a semi-supervised learner also gets the view's other rows, without their labels.
        offered = present if self.method == "semi_supervised" else assigned
        targets = np.where(assigned, codes[:, None], NO_LABEL)
        self.estimators_ = [
            fit_clone(learners[v], X[rows][:, self.views_[v]], targets[rows, v])
            for v, rows in enumerate(offered.T)
        ]
        if any(
            NO_LABEL in getattr(model, "classes_", ()) for model in self.estimators_
        ):
            raise ValueError(
                'method="semi_supervised" needs an estimator that reads -1 as unlabelled, '
                "such as TriTrainingClassifier(unlabeled=-1)."
            )

    def _assign_afresh(self, X: Array, present: Array, single_view: Array) -> Array:
        """Section 3.3: every multi-view row goes to the views that grade it highest."""
        assigned, multi_view = single_view.copy(), ~single_view.any(axis=1)
        assigned[multi_view] = at_maximum(
            self._grade_views(X[multi_view], present[multi_view])
        )
        return assigned

    def _add_rows_graded_rightly(
        self, X: Array, present: Array, before: Array, codes: Array
    ) -> Array:
        """Section 3.1: a waiting row joins the views that grade it highest, if they are right."""
        assigned, waiting = before.copy(), ~before.any(axis=1)
        grades = self._grade_views(X[waiting], present[waiting])
        assigned[waiting] = at_maximum(grades) & (grades == codes[waiting, None])
        return assigned

    def _grade_views(self, X: Array, present: Array) -> Array:
        grades = np.full(present.shape, ABSENT)
        for v, (model, columns) in enumerate(
            zip(self.estimators_, self.views_, strict=True)
        ):
            if (rows := present[:, v]).any():
                grades[rows, v] = model.predict(X[rows][:, columns])
        return grades
