"""Paper A's methods that deal the two-view rows out to one classifier per view.

They differ only in how they fill `assigned`, in which `assigned[i, v]` says whether
view v learns from row i. The paper has two views, and this code takes any number.
"""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array, check_choice, check_range, labels_are_trusted
from mcl._fitting import default_svm, fit_clone
from mcl.labels import NO_LABEL
from mcl.learners import for_codes
from mcl.max_coupling.base import ABSENT, MaximumOfViews, at_maximum

METHODS = ("batch", "self_training", "independent", "semi_supervised")


def _single_view_rows(present: Array) -> Array:
    """The paper's sets S1 and S2: mark the view of each row that has only one."""
    n_views = present.sum(axis=1, keepdims=True)
    return present & (n_views == 1)


@dataclass(eq=False, repr=False, kw_only=True)
class MaxCoupledClassifier(MaximumOfViews):
    """One classifier per view, for labels that are the maximum of the views' grades.

    These are the methods of paper A. Each view first learns from the rows that have
    only that view. A view with no such row starts from all the rows that have it. It
    then learns grades that are too high, so :meth:`predict_views` refuses to give them.

    Parameters
    ----------
    estimator : classifier or list of one per view, default=None
        Needs only `predict`. None is an RBF SVM that imputes and scales. It is fitted
        to the codes 0..K-1, but settings such as `class_weight` name the grades as `y`
        does.
    views : list of slices, index lists or lists of column names, default=None
        The columns of each view. A row lacks a view if all those columns are NaN. None
        is a single view of all columns, with a warning.
    classes : list, default=None
        The grades from lowest to highest, that is, from best to worst. Text needs
        this. None means numbers that rise, which are refused if another order fits far
        better.
    method : str, default="batch"
        What becomes of a row with several views.

        - "batch" (section 3.3): in each round it goes afresh to the views that predict
          the highest grade.
        - "self_training" (section 3.1, the paper's "proposed semi-supervised"): it
          joins those views for good, once they predict its label.
        - "independent" (section 4.2, "two classifiers"): it is left out.
        - "semi_supervised" (section 4.2, the tri-training baseline): every view gets it
          with the label -1, so `estimator` must read -1 as unlabelled.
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
        Which view learnt from which row's label, at the start and after each round.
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

    _never_alone = np.empty(0, dtype=int)  # the views without a single-view row

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_choice("method", self.method, METHODS)
        check_range("max_iter", self.max_iter, 0, whole=True)
        X, present = self._read_views(X, reset=True)
        self._require_every_view(present)
        codes = self._read_grades(X, present, y, self.classes)
        estimator = default_svm()
        if self.estimator is not None:
            estimator = for_codes(self.estimator, self.grades_)
        learners = self._estimator_per_view(estimator)

        single_view = _single_view_rows(present)
        occurs_alone = single_view.any(axis=0)
        self._never_alone = np.flatnonzero(~occurs_alone)
        first = np.where(occurs_alone, single_view, present)
        self._fit_first_models(learners, X, present, codes, first)

        history = [first]
        self.stop_reason_ = "single_fit"
        if self.method in ("batch", "self_training"):
            self.stop_reason_ = self._run_rounds(learners, X, present, codes, history)
        self.assignments_ = np.array(history)
        self.n_iter_ = len(history) - 1
        return self

    def _fit_first_models(
        self,
        learners: list[Any],
        X: Array,
        present: Array,
        codes: Array,
        assigned: Array,
    ) -> None:
        # A semi-supervised learner also gets the view's other rows, without labels.
        offered = present if self.method == "semi_supervised" else assigned
        self.estimators_ = []
        for view, learner in enumerate(learners):
            targets = np.where(assigned[:, view], codes, NO_LABEL)
            model = self._fit_view(view, learner, X, targets, offered[:, view])
            if NO_LABEL in getattr(model, "classes_", ()):
                raise ValueError(
                    'method="semi_supervised" needs an estimator that reads -1 as '
                    "unlabelled, such as TriTrainingClassifier(unlabeled=-1)."
                )
            self.estimators_.append(model)

    def _run_rounds(
        self,
        learners: list[Any],
        X: Array,
        present: Array,
        codes: Array,
        history: list[Array],
    ) -> str:
        """Deal out the rows and refit, adding each deal to `history`.

        Return the reason for stopping.
        """
        assigned = _single_view_rows(present)
        for _ in range(self.max_iter):
            if self.method == "batch":
                assigned = self._assign_afresh(X, present)
            else:
                assigned = self._add_rows_graded_rightly(X, present, codes, assigned)

            has_changed = (assigned != history[-1]).any(axis=0)
            has_rows = assigned.any(axis=0)  # a view without any keeps its model
            for view in np.flatnonzero(has_changed & has_rows).tolist():
                model = self._fit_view(
                    view, learners[view], X, codes, assigned[:, view]
                )
                self.estimators_[view] = model

            is_repeat = any(np.array_equal(assigned, earlier) for earlier in history)
            history.append(assigned)
            if is_repeat:
                return "cycle" if has_changed.any() else "converged"
        return "max_iter"

    def _assign_afresh(self, X: Array, present: Array) -> Array:
        """Section 3.3: every multi-view row goes to the views that grade it highest."""
        assigned = _single_view_rows(present)
        multi_view = ~assigned.any(axis=1)
        grades = self._grade_views(X[multi_view], present[multi_view])
        assigned[multi_view] = at_maximum(grades)
        return assigned

    def _add_rows_graded_rightly(
        self, X: Array, present: Array, codes: Array, before: Array
    ) -> Array:
        """Section 3.1: a row joins its highest views, if they predict its label."""
        waiting = ~before.any(axis=1)
        grades = self._grade_views(X[waiting], present[waiting])
        is_right = grades == codes[waiting, None]
        assigned = before.copy()
        assigned[waiting] = at_maximum(grades) & is_right
        return assigned

    def _fit_view(
        self, view: int, learner: Any, X: Array, codes: Array, rows: Array
    ) -> Any:
        """Return a copy of `learner`, fitted to one view of the marked `rows`."""
        features = X[rows][:, self.views_[view]]
        return fit_clone(learner, features, codes[rows])

    def _grade_views(self, X: Array, present: Array) -> Array:
        grades = np.full(present.shape, ABSENT)
        for view, model in enumerate(self.estimators_):
            rows = present[:, view]
            if rows.any():
                features = X[rows][:, self.views_[view]]
                grades[rows, view] = model.predict(features)
        return grades

    def _view_codes(self, X: ArrayLike) -> tuple[Array, Array]:
        if len(self._never_alone) and not labels_are_trusted.get():
            raise ValueError(
                f"No training row had views[{self._never_alone[0]}] alone. It started "
                "from labels that other views had raised, so its own grades are too "
                "high. Add rows that have only this view, or use MaxCoupledLogit."
            )
        return super()._view_codes(X)
