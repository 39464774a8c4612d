"""Prediction by the maximum of the views' grades (paper A, section 2)."""

from numpy.typing import ArrayLike

from mcl._base import Array
from mcl.ordinal.classifier import GradeClassifier
from mcl.ordinal.order import check_order
from mcl.ordinal.part_list import list_views
from mcl.views import PredictViewsMixin

ABSENT = -1  # below every grade, so an absent view never wins a maximum


def at_maximum(grades: Array) -> Array:
    """Mark the view, or on a tie the views, with each row's highest grade."""
    return grades == grades.max(axis=1, keepdims=True)


class MaximumOfViews(PredictViewsMixin, GradeClassifier):
    """Predicts the highest of the grades that a subclass gives to a row's views."""

    def _grade_views(self, X: Array, present: Array) -> Array:
        """Return each view's code or ABSENT, in shape (n_samples, n_views)."""
        raise NotImplementedError

    def _predict_codes(self, X: ArrayLike) -> Array:
        X, present = self._read_views(X)
        return self._grade_views(X, present).max(axis=1)

    def _view_codes(self, X: ArrayLike) -> tuple[Array, Array]:
        X, present = self._read_views(X)
        grades = self._grade_views(X, present)
        return grades.clip(0), present

    def _read_grades(
        self, X: Array, present: Array, y: ArrayLike, classes: ArrayLike | None
    ) -> Array:
        """Return the codes of `y`. An order that nobody stated is checked."""
        codes = self._encode(X, y, classes, plain=self.views is None)
        if classes is None:
            check_order(list_views(X, present), self.views_, codes, self.grades_)
        return codes
