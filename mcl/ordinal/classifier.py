"""The base of every classifier whose labels are ordered grades."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from mcl._base import Array
from mcl.labels import encode_grades
from mcl.ordinal.order import order_by_features
from mcl.views import MultiViewClassifier

NO_ORDER = "The text grades {} have no stated order. Pass classes=[best, ..., worst]."


@dataclass(eq=False, repr=False, kw_only=True)
class GradeClassifier(MultiViewClassifier):
    """Works on codes, which are positions in `grades_`, from the best grade up.

    `classes_` holds the same grades sorted by name, as scikit-learn requires.
    """

    classes: ArrayLike | None = None

    def _encode(
        self, X: Array, y: ArrayLike, classes: ArrayLike | None, plain: bool
    ) -> Array:
        """Learn the grades, and return the codes of `y`.

        A `plain` table has no views or cases, and so no maximum to take.
        """
        grades, codes = encode_grades(y, classes, len(X))
        is_text = grades.dtype.kind in "OUS"
        self._order_is_guessed = classes is None and is_text
        if self._order_is_guessed:
            if not plain:
                raise ValueError(NO_ORDER.format(grades.tolist()))
            # scikit-learn's checks pass text. Here either end may come first.
            order = order_by_features(X, codes)
            grades = grades[order]
            codes = order.argsort()[codes]
        self.grades_ = grades
        self.classes_ = np.sort(grades)
        return codes

    def _decode(self, codes: Array) -> Array:
        return self.grades_[codes]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's test classes have no order.
        tags.classifier_tags.poor_score = True
        return tags
