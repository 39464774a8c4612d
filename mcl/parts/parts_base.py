"""What every model of a maximum shares. Each view that a row has is one part of the row's case."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from mcl._base import Array, check_choice
from mcl._ties import first_highest, lower_median
from mcl.labels import NO_LABEL, grade_codes, read_labels
from mcl.ordinal.classifier import NO_ORDER, GradeClassifier
from mcl.ordinal.order import check_order
from mcl.ordinal.part_list import PartList
from mcl.parts.cases import (
    Cases,
    check_grades,
    list_parts,
    part_codes,
    with_part_grades,
)
from mcl.parts.identifiability import (
    ENOUGH_KNOWN_GRADES,
    labels_are_trusted,
    shows_dependence,
)
from mcl.views import _columns, present_views, refuse_repeats


@dataclass(eq=False, repr=False, kw_only=True)
class ModelOfMaximum(GradeClassifier):
    """Reads parts and grades. A model adds the first three methods, which work on codes."""

    shared: slice | Sequence[int] | Sequence[str] | None = None
    empty: str = "error"
    decision: str = "mode"
    _how_to_state_dependence: ClassVar[str]

    def _fit_parts(
        self, parts: PartList, labels: Array, grades: Array, weights: Array
    ) -> None:
        """Learn from each case's label and weight, and from each part's grade or NO_LABEL.

        Every case has a part and a positive weight. Some of `grades_` may not occur.
        """
        raise NotImplementedError

    def _case_cdfs(self, parts: PartList) -> Array:
        """P(the highest grade <= k) in shape (n_cases, n_classes); 1 for a case without parts."""
        raise NotImplementedError

    def _given_labels(self, parts: PartList, labels: Array) -> Array:
        """P(a part's grade = k, given its case's label), in shape (n_parts, n_classes)."""
        raise NotImplementedError

    def _check_parameters(self) -> None:
        check_choice("decision", self.decision, ("mode", "median"))
        check_choice("empty", self.empty, ("error", "lowest"))

    def _read_parts(self, X: ArrayLike, *, reset: bool = False) -> tuple[Array, Array]:
        """The features, and which views each row has. Shared columns make no view present."""
        features = self._read_features(X, reset=reset)
        present = present_views(features, self.views_)
        if self.empty == "error" and len(empty := np.flatnonzero(~present.any(axis=1))):
            raise ValueError(
                f"Row {empty[0]} of X has no view: all its view columns are NaN. "
                'If that means "nothing found", and so the lowest grade, pass empty="lowest".'
            )
        return features, present

    def _resolve_columns(self) -> None:
        super()._resolve_columns()
        self.shared_ = np.array([], dtype=int)
        if self.shared is None or (
            isinstance(self.shared, list | tuple) and not self.shared
        ):
            return
        names = getattr(self, "feature_names_in_", None)
        self.shared_ = _columns(self.shared, "shared", self.n_features_in_, names)
        if self.views is None:
            self.views_ = [np.setdiff1d(self.views_[0], self.shared_)]
        refuse_repeats([*self.views_, self.shared_], "views and shared", names)

    def _add_part_grades(
        self, codes: Array, grades: ArrayLike | None, name: str, shape: tuple[int, ...]
    ) -> tuple[Array, Array]:
        """Code the parts' `grades`, and the labels anew if only parts have some grade."""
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
        """Fit on the rows' codes `y`, and on the parts' `grades`, which are shaped as `present`."""
        labels = cases.one_each(y)
        weights = cases.weights(sample_weight)
        check_grades(cases, labels, present, grades, self.grades_)
        present = present & (weights > 0)[cases.of_row, None]
        self._require_every_view(present)
        parts = list_parts(X, present, cases)
        grades = grades[parts.rows, parts.views]
        sizes = np.bincount(parts.cases, minlength=len(cases))

        kept = sizes > 0  # a case without parts has probability 1
        parts = parts._replace(
            cases=(kept.cumsum() - 1)[parts.cases], n_cases=int(kept.sum())
        )
        labels = labels[kept]
        self._saw_part_grade = shows_dependence(parts, grades)
        # A part that is graded below its label shows which way the grades run.
        if (
            self.classes is None
            and not (grades < labels[parts.cases])[grades != NO_LABEL].any()
        ):
            columns = [np.concatenate([view, self.shared_]) for view in self.views_]
            check_order(parts, columns, labels, self.grades_)
        self._fit_parts(parts, labels, grades, weights[kept])
        return self

    def _view_columns(self, X: Array, rows: Array, v: int) -> Array:
        """The columns that the parts of view `v` use: its own, then the shared ones."""
        return X[rows[:, None], np.concatenate([self.views_[v], self.shared_])]

    def _row_cdfs(self, X: ArrayLike, cases: ArrayLike | None = None) -> Array:
        """On each row, P(its case's grade <= k). Without `cases`, each row is a case."""
        X, present = self._read_parts(X)
        grouped = self._read_cases(cases, len(X))
        return self._case_cdfs(list_parts(X, present, grouped))[grouped.of_row]

    def _read_cases(self, cases: ArrayLike | None, n_rows: int) -> Cases:
        grouped = Cases(cases, n_rows)
        if self._order_is_guessed and len(grouped) < n_rows:
            raise ValueError(NO_ORDER.format(self.classes_.tolist()))
        return grouped

    def _by_class(self, by_grade: Array) -> Array:
        """Put the last axis into the order of `classes_`."""
        return by_grade[..., self.grades_.argsort()]

    def _decide(self, cdfs: Array) -> Array:
        if self.decision == "median":
            return lower_median(cdfs)
        return first_highest(np.diff(cdfs, prepend=0))

    def _explain(
        self, X: ArrayLike, y: ArrayLike, cases: ArrayLike | None
    ) -> tuple[Array, Array]:
        """Given the labels, each row's and view's distribution, and its chance of the label."""
        X, present = self._read_parts(X)
        self._require_known_dependence()
        grouped = self._read_cases(cases, len(X))
        labels = grouped.one_each(grade_codes(read_labels(y, len(X)), self.grades_))
        parts = list_parts(X, present, grouped)
        given = np.full((*present.shape, len(self.grades_)), np.nan)
        given[parts.rows, parts.views] = self._given_labels(parts, labels)
        causes = given[np.arange(len(X)), :, labels[grouped.of_row]]
        return self._by_class(given), np.where(present, causes, 0)

    @property
    def can_grade_parts_(self) -> bool:
        """Whether the training data, or the user, told how the parts move together."""
        check_is_fitted(self, "classes_")
        return self._saw_part_grade or self._dependence_was_stated()

    def _dependence_was_stated(self) -> bool:
        raise NotImplementedError

    def _require_known_dependence(self) -> None:
        if self.can_grade_parts_ or labels_are_trusted.get():
            return
        raise ValueError(
            "This model grades whole cases, but not their parts or views. Its training "
            "cases were of much the same size, with few or no parts graded, so they "
            "cannot show how much the parts of a case move together. Fit it again with "
            f"the grades of {ENOUGH_KNOWN_GRADES} or more parts, or "
            f"{self._how_to_state_dependence}."
        )


class MaxOfParts(ModelOfMaximum):
    """The methods of a model whose rows are parts."""

    # With metadata routing on, these arrive without a call to set_fit_request and its kin.
    __metadata_request__fit: ClassVar = {"cases": True, "part_grades": True}
    __metadata_request__predict: ClassVar = {"cases": True}
    __metadata_request__predict_proba: ClassVar = {"cases": True}
    __metadata_request__score: ClassVar = {"cases": True}

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        cases: ArrayLike | None = None,
        part_grades: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit on one row per part.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
            The grade of each row's case.
        cases : array-like of shape (n_rows,), default=None
            Each row's case id. Without it, each row is a case.
        part_grades : array-like of shape (n_rows,), default=None
            Each row's own grade where it is known, and NaN or None elsewhere.
        sample_weight : array-like of shape (n_rows,), default=None
            How many times each case counts, repeated on its rows.

        Returns
        -------
        self
        """
        self._check_parameters()
        X, present = self._read_parts(X, reset=True)
        grouped = Cases(cases, len(X))
        self._had_several_parts = len(grouped) < len(X)
        codes = self._encode(
            X, y, self.classes, plain=self.views is None and cases is None
        )
        codes, own = self._add_part_grades(codes, part_grades, "part_grades", (len(X),))
        # The grade of a row without a part stays in, to be refused.
        grades = np.where(
            present | ~present.any(axis=1, keepdims=True), own[:, None], NO_LABEL
        )
        return self._fit_cases(X, present, grouped, codes, grades, sample_weight)

    def _read_parts(self, X: ArrayLike, *, reset: bool = False) -> tuple[Array, Array]:
        features, present = super()._read_parts(X, reset=reset)
        if len(mixed := np.flatnonzero(present.sum(axis=1) > 1)):
            raise ValueError(
                f"Row {mixed[0]} of X has values in several views, but a row is one part. "
                "Put NaN in the columns of the other kinds, and list common columns in shared."
            )
        return features, present

    def _row_cdfs(self, X: ArrayLike, cases: ArrayLike | None = None) -> Array:
        cdfs = super()._row_cdfs(X, cases)
        if cases is None:
            self._require_known_dependence()
        return cdfs

    def predict(self, X: ArrayLike, cases: ArrayLike | None = None) -> Array:
        """Grade each row's case, or without `cases` the part itself, by `decision`.

        Parameters
        ----------
        X, cases
            As in :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return self._decode(self._decide(self._row_cdfs(X, cases)))

    def predict_proba(self, X: ArrayLike, cases: ArrayLike | None = None) -> Array:
        """Give the distribution behind :meth:`predict`.

        Parameters
        ----------
        X, cases
            As in :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
        """
        return self._by_class(np.diff(self._row_cdfs(X, cases), prepend=0))

    def predict_given_label(
        self, X: ArrayLike, y: ArrayLike, cases: ArrayLike
    ) -> Array:
        """Give the distribution of each part's grade, once its case's label is known.

        Parameters
        ----------
        X, y, cases
            As in :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            Zero above the label. A row without a part has NaN.
        """
        given, _ = self._explain(X, y, cases)
        return np.fmax.reduce(given, axis=1)  # all views but the row's own are NaN

    def predict_cause(self, X: ArrayLike, y: ArrayLike, cases: ArrayLike) -> Array:
        """Give the probability that each part's grade is its case's label, given that label.

        Parameters
        ----------
        X, y, cases
            As in :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_rows,)
            Parts can tie at the maximum, so the rows of a case sum to 1 or more.
        """
        _, causes = self._explain(X, y, cases)
        return causes.sum(axis=1)

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike,
        cases: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """Give the accuracy. A case counts once, whatever its size.

        Parameters
        ----------
        X, y, cases, sample_weight
            As in :meth:`fit`.

        Returns
        -------
        float
        """
        check_is_fitted(self, "classes_")
        if cases is None and self._had_several_parts:
            raise ValueError(
                "score needs cases, as fit had them. In a search, use mcl.CaseClassifier. "
                "If y holds the parts' own grades, pass cases=range(len(y))."
            )
        predicted = self.predict(X, cases)
        grouped = Cases(cases, len(predicted))
        labels = grouped.one_each(read_labels(y, len(predicted)))
        weights = grouped.weights(sample_weight)
        return float(
            accuracy_score(labels, predicted[grouped.first_row], sample_weight=weights)
        )
