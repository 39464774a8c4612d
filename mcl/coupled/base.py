"""Prediction by the maximum of the views' grades, shared by paper A's learners."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from mcl._base import Array
from mcl.views import MultiViewClassifier

ABSENT = -1  # below every grade, so an absent view never wins a maximum


def at_maximum(grades: Array) -> Array:
    """Mark the view, or on a tie the views, with each row's highest grade."""
    return grades == grades.max(axis=1, keepdims=True)


class GradeClassifier(MultiViewClassifier):
    classes_: Array

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # scikit-learn's test classes have no order
        return tags


class MaximumOfViews(GradeClassifier):
    def _grade_views(self, X: Array, present: Array) -> Array:
        """Each view's grade code or ABSENT, in shape (n_samples, n_views)."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> Array:
        """Return the highest grade among each row's views."""
        highest = self._grade_views(*self._read_views(X)).max(axis=1)
        return self.classes_[highest]

    def predict_views(self, X: ArrayLike) -> np.ma.MaskedArray:
        """Return each view's grade, in shape (n_samples, n_views), masked where it is absent."""
        features, present = self._read_views(X)
        codes = self._grade_views(features, present).clip(0)
        return np.ma.MaskedArray(self.classes_[codes], mask=~present)
