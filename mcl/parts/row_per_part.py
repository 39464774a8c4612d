"""The methods of the models that take a row for each part."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from mcl._base import Array
from mcl.labels import NO_LABEL, read_labels
from mcl.parts.base import WorstPartClassifier
from mcl.parts.cases import Cases


class RowPerPartClassifier(WorstPartClassifier):
    """A row is one part, and `cases` says whose."""

    # With metadata routing on, these arrive without a call such as set_fit_request.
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
        is_plain = self.views is None and cases is None
        codes = self._encode(X, y, self.classes, plain=is_plain)
        codes, own = self._add_part_grades(codes, part_grades, "part_grades", (len(X),))
        # The grade of a row without a part stays in, to be refused.
        has_no_part = ~present.any(axis=1, keepdims=True)
        grades = np.where(present | has_no_part, own[:, None], NO_LABEL)
        return self._fit_cases(X, present, grouped, codes, grades, sample_weight)

    def _read_parts(self, X: ArrayLike, *, reset: bool = False) -> tuple[Array, Array]:
        features, present = super()._read_parts(X, reset=reset)
        mixed = np.flatnonzero(present.sum(axis=1) > 1)
        if len(mixed):
            raise ValueError(
                f"Row {mixed[0]} of X has values in several views, but a row is one "
                "part. Put NaN in the columns of the other kinds, and list common "
                "columns in shared."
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
        """Give the distribution of each part's grade, given its case's label.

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
        """Give the probability that each part has the known label of its case.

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
                "score needs cases, as fit had them. In a search, use "
                "mcl.CaseClassifier. If y holds the parts' own grades, pass "
                "cases=range(len(y))."
            )
        predicted = self.predict(X, cases)
        grouped = Cases(cases, len(predicted))
        labels = grouped.one_each(read_labels(y, len(predicted)))
        weights = grouped.weights(sample_weight)
        of_cases = predicted[grouped.first_row]
        return float(accuracy_score(labels, of_cases, sample_weight=weights))
