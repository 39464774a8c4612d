"""Prediction by the maximum of the views' grades, shared by paper A's learners."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from mcl._base import Array
from mcl.labels import encode_grades
from mcl.parts.cases import Cases, list_parts
from mcl.parts.order import check_order, order_by_features
from mcl.views import MultiViewClassifier, PredictViewsMixin

ABSENT = -1  # below every grade, so an absent view never wins a maximum
NO_ORDER = "The text grades {} have no stated order. Pass classes=[best, ..., worst]."


def at_maximum(grades: Array) -> Array:
    """Mark the view, or on a tie the views, with each row's highest grade."""
    return grades == grades.max(axis=1, keepdims=True)


@dataclass(eq=False, repr=False, kw_only=True)
class GradeClassifier(MultiViewClassifier):
    """Its codes are positions in `grades_`. `classes_` is sorted, as scikit-learn requires."""

    classes: ArrayLike | None = None

    def _encode(
        self, X: Array, y: ArrayLike, classes: ArrayLike | None, plain: bool
    ) -> Array:
        """Learn the grades, and return the codes of `y`. A `plain` table has no views or cases."""
        grades, codes = encode_grades(y, classes, len(X))
        self._order_is_guessed = classes is None and grades.dtype.kind in "OUS"
        if self._order_is_guessed:
            if not plain:
                raise ValueError(NO_ORDER.format(grades.tolist()))
            # scikit-learn's checks pass text. With no maximum to take, either end may be first.
            order = order_by_features(X, codes)
            grades, codes = grades[order], order.argsort()[codes]
        self.grades_, self.classes_ = grades, np.sort(grades)
        return codes

    def _decode(self, codes: Array) -> Array:
        return self.grades_[codes]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = (
            True  # scikit-learn's test classes have no order
        )
        return tags


class MaximumOfViews(PredictViewsMixin, GradeClassifier):
    def _read_grades(
        self, X: Array, present: Array, y: ArrayLike, classes: ArrayLike | None
    ) -> Array:
        codes = self._encode(X, y, classes, plain=self.views is None)
        if classes is None:
            parts = list_parts(X, present, Cases(None, len(X)))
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
