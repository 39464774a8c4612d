"""Prediction by the maximum of the views' grades, shared by paper A's learners."""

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
    def _read_grades(
        self, X: Array, present: Array, y: ArrayLike, classes: ArrayLike | None
    ) -> Array:
        codes = self._encode(X, y, classes, plain=self.views is None)
        if classes is None:
            parts = list_views(X, present)
            check_order(parts, self.views_, codes, self.grades_)
        return codes

    def _grade_views(self, X: Array, present: Array) -> Array:
        """Each view's grade code or ABSENT, in shape (n_samples, n_views)."""
        raise NotImplementedError

    def _predict_codes(self, X: ArrayLike) -> Array:
        return self._grade_views(*self._read_views(X)).max(axis=1)

    def _view_codes(self, X: ArrayLike) -> tuple[Array, Array]:
        features, present = self._read_views(X)
        return self._grade_views(features, present).clip(0), present
