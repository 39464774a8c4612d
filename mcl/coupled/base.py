"""Prediction by the maximum of the views' grades, shared by paper A's learners."""

from numpy.typing import ArrayLike
from sklearn.utils import Tags

from mcl._base import Array
from mcl.views import MultiViewClassifier, PredictViewsMixin

ABSENT = -1  # below every grade, so an absent view never wins a maximum


def at_maximum(grades: Array) -> Array:
    """Mark the view, or on a tie the views, with each row's highest grade."""
    return grades == grades.max(axis=1, keepdims=True)


class GradeClassifier(MultiViewClassifier):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # scikit-learn's test classes have no order
        return tags


class MaximumOfViews(PredictViewsMixin, GradeClassifier):
    def _grade_views(self, X: Array, present: Array) -> Array:
        """Each view's grade code or ABSENT, in shape (n_samples, n_views)."""
        raise NotImplementedError

    def _predict_codes(self, X: ArrayLike) -> Array:
        return self._grade_views(*self._read_views(X)).max(axis=1)

    def _view_codes(self, X: ArrayLike) -> tuple[Array, Array]:
        features, present = self._read_views(X)
        return self._grade_views(features, present).clip(0), present
