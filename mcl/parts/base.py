"""The base of the logits and the trees: it reads cases, parts and grades."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from mcl._base import Array, check_choice, labels_are_trusted
from mcl._ties import first_highest, lower_median
from mcl.labels import NO_LABEL, grade_codes, read_labels
from mcl.ordinal.classifier import NO_ORDER, GradeClassifier
from mcl.ordinal.order import check_order
from mcl.ordinal.part_list import PartList
from mcl.parts.cases import Cases, list_parts
from mcl.parts.identifiability import (
    ENOUGH_KNOWN_GRADES,
    shows_dependence,
)
from mcl.parts.part_grades import check_grades, part_codes, with_part_grades
from mcl.views import _columns, present_views, refuse_repeats


@dataclass(eq=False, repr=False, kw_only=True)
class WorstPartClassifier(GradeClassifier):
    """Grades a case as its worst part. Each view that a row has is one part.

    A model adds the first five methods, which work on the grades' codes.
    """

    shared: slice | Sequence[int] | Sequence[str] | None = None
    empty: str = "error"
    decision: str = "mode"
    _how_to_state_dependence: ClassVar[str]

    def _check_own_parameters(self) -> None:
        raise NotImplementedError

    def _fit_parts(
        self, parts: PartList, labels: Array, grades: Array, weights: Array
    ) -> None:
        """Learn from the cases' labels and weights, and the parts' grades or NO_LABEL.

        Every case has a part and a positive weight. Some of `grades_` may not occur.
        """
        raise NotImplementedError

    def _case_cdfs(self, parts: PartList) -> Array:
        """P(label <= k), shaped (case, grade). It is 1 for a case without parts."""
        raise NotImplementedError

    def _given_labels(self, parts: PartList, labels: Array) -> Array:
        """P(a part's grade = k, given its case's label), shaped (part, grade)."""
        raise NotImplementedError

    def _dependence_was_stated(self) -> bool:
        """Whether the fitted dependence between parts is one that the user fixed."""
        raise NotImplementedError

    def _check_parameters(self) -> None:
        check_choice("decision", self.decision, ("mode", "median"))
        check_choice("empty", self.empty, ("error", "lowest"))
        self._check_own_parameters()

    def _read_parts(self, X: ArrayLike, *, reset: bool = False) -> tuple[Array, Array]:
        """The features, and which views each row has. Shared columns are in no view."""
        features = self._read_features(X, reset=reset)
        present = present_views(features, self.views_)
        empty_rows = np.flatnonzero(~present.any(axis=1))
        if self.empty == "error" and len(empty_rows):
            raise ValueError(
                f"Row {empty_rows[0]} of X has no view: all its view columns are NaN. "
                'If that means "nothing found", and so the lowest grade, '
                'pass empty="lowest".'
            )
        return features, present

    def _read_cases(self, cases: ArrayLike | None, n_rows: int) -> Cases:
        grouped = Cases(cases, n_rows)
        if self._order_is_guessed and len(grouped) < n_rows:
            raise ValueError(NO_ORDER.format(self.classes_.tolist()))
        return grouped

    def _resolve_columns(self) -> None:
        super()._resolve_columns()
        is_empty_list = isinstance(self.shared, list | tuple) and not self.shared
        if self.shared is None or is_empty_list:
            self.shared_ = np.array([], dtype=int)
            return
        names = getattr(self, "feature_names_in_", None)
        self.shared_ = _columns(self.shared, "shared", self.n_features_in_, names)
        if self.views is None:
            self.views_ = [np.setdiff1d(self.views_[0], self.shared_)]
        refuse_repeats([*self.views_, self.shared_], "views and shared", names)

    def _columns_of_views(self) -> list[Array]:
        """The columns that each view's parts use: its own, then the shared ones."""
        return [np.concatenate([view, self.shared_]) for view in self.views_]

    def _add_part_grades(
        self, codes: Array, grades: ArrayLike | None, name: str, shape: tuple[int, ...]
    ) -> tuple[Array, Array]:
        """The codes of the labels and of the parts' `grades`.

        The labels' `codes` change if some grade occurs only among the parts.
        """
        if grades is None:
            return codes, np.full(shape, NO_LABEL)
        if self.classes is None and not self._order_is_guessed:
            of_labels = self.grades_
            self.grades_ = self.classes_ = with_part_grades(of_labels, grades)
            codes = grade_codes(of_labels, self.grades_)[codes]
        return codes, part_codes(grades, name, shape, self.grades_)

    def _fit_cases(
        self,
        X: Array,
        present: Array,
        cases: Cases,
        y: Array,
        grades: Array,
        sample_weight: Any,
    ) -> Self:
        """Fit on the rows' codes `y`. `grades` and `present` have a column per view."""
        labels = cases.one_each(y)
        weights = cases.weights(sample_weight)
        check_grades(cases, labels, present, grades, self.grades_)
        row_counts = weights[cases.of_row] > 0
        present = present & row_counts[:, None]
        self._require_every_view(present)
        parts = list_parts(X, present, cases)
        grades = grades[parts.rows, parts.views]

        # A case without parts has its label for certain, and so teaches nothing.
        has_parts = np.bincount(parts.cases, minlength=len(cases)) > 0
        new_numbers = has_parts.cumsum() - 1
        labels = labels[has_parts]
        weights = weights[has_parts]
        parts = parts._replace(cases=new_numbers[parts.cases], n_cases=len(labels))

        # A part that is graded below its label shows which way the grades run.
        is_below_label = (grades != NO_LABEL) & (grades < labels[parts.cases])
        if self.classes is None and not is_below_label.any():
            check_order(parts, self._columns_of_views(), labels, self.grades_)
        # Saved models hold this name. Cases that differ in size count too.
        self._saw_part_grade = shows_dependence(parts, grades)
        self._fit_parts(parts, labels, grades, weights)
        return self

    @property
    def can_grade_parts_(self) -> bool:
        """Whether the training data, or the user, told how the parts move together."""
        check_is_fitted(self, "classes_")
        return self._saw_part_grade or self._dependence_was_stated()

    def _require_known_dependence(self) -> None:
        if self.can_grade_parts_ or labels_are_trusted.get():
            return
        raise ValueError(
            "This model grades whole cases, but not their parts or views. Its training "
            "data cannot show how much the parts of a case move together, since few or "
            "none were graded, and the cases were of much the same size or a view "
            "never occurred alone. Fit it again with the grades of "
            f"{ENOUGH_KNOWN_GRADES} or more parts, or {self._how_to_state_dependence}."
        )

    def _row_cdfs(self, X: ArrayLike, cases: ArrayLike | None = None) -> Array:
        """On each row, P(its case's label <= k). Without `cases`, a row is a case."""
        X, present = self._read_parts(X)
        grouped = self._read_cases(cases, len(X))
        cdfs = self._case_cdfs(list_parts(X, present, grouped))
        return cdfs[grouped.of_row]

    def _by_class(self, by_grade: Array) -> Array:
        """Put the last axis into the order of `classes_`."""
        return by_grade[..., self.grades_.argsort()]

    def _decide(self, cdfs: Array) -> Array:
        """The code of each distribution's median or mode."""
        if self.decision == "median":
            return lower_median(cdfs)
        return first_highest(np.diff(cdfs, prepend=0))

    def _explain(
        self, X: ArrayLike, y: ArrayLike, cases: ArrayLike | None
    ) -> tuple[Array, Array]:
        """Given the labels: each part's distribution, and its chance of the label.

        They are shaped (row, view, class) and (row, view).
        """
        X, present = self._read_parts(X)
        self._require_known_dependence()
        grouped = self._read_cases(cases, len(X))
        row_labels = grade_codes(read_labels(y, len(X)), self.grades_)
        labels = grouped.one_each(row_labels)
        parts = list_parts(X, present, grouped)
        given = np.full((*present.shape, len(self.grades_)), np.nan)
        given[parts.rows, parts.views] = self._given_labels(parts, labels)
        causes = given[np.arange(len(X)), :, row_labels]
        return self._by_class(given), np.where(present, causes, 0)
