"""One method fitted to a reader's rows, and all that it can say about other rows."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from mcl._base import Array, OneClassModel
from mcl.labels import NO_LABEL
from mcl.max_coupling.base import ABSENT, at_maximum
from mcl.parts.confidence import scores_from_chances, scores_from_margins
from mcl.views import present_views, stack_views
from mcl_lab.parts import assuming_independence, first_rows, pooled
from mcl_lab.tables.methods import BASELINES, OF_PARTS, Layout, Method, estimator
from mcl_lab.tables.user_table import Rows


class Answers(NamedTuple):
    """One entry for each row. Parts are the views, or with cases the row itself."""

    codes: Array
    scores: Array  # larger where the method is surer; 0 if it cannot tell
    parts: Array | None = None  # each part's grade, or ABSENT
    chances: Array | None = None  # of each class, if the method gives any


class Fit:
    """A method with its estimator. Every row that it is given must have a view."""

    def __init__(self, method: Method, design: Layout, model: Any = None) -> None:
        self.method, self.design, self.model = method, design, model
        self.keeps_rows = design.n_cases <= method.keeps_rows_up_to

    @property
    def takes_cases(self) -> bool:
        is_fitted_here = self.design.by_case and hasattr(self.model, "fit")
        return is_fitted_here and has_fit_parameter(self.model, "cases")

    def learn(self, rows: Rows) -> Self:
        method, design = self.method, self.design
        self.model = estimator(
            method, design, self._arranged(rows.X[:1])[1], rows.X.shape[1]
        )
        if getattr(self.model, "unlabeled", None) is None:
            rows = rows.take(rows.codes != NO_LABEL)
        elif NO_LABEL not in rows.codes:  # a fold may have no unlabelled row
            self.model.unlabeled = None
        X, sample, extra = self._samples(rows.X, rows.cases)
        grades = np.where(rows.part_codes == NO_LABEL, np.nan, rows.part_codes)
        if method.name in OF_PARTS and design.by_case:
            extra["part_grades"] = grades[:, 0]
        elif method.name in OF_PARTS and not np.isnan(grades).all():
            extra["view_grades"] = np.where(
                present_views(rows.X, design.views), grades, np.nan
            )
        if len(set(rows.codes)) == 1 and not (
            self.takes_cases or method.name in OF_PARTS
        ):
            self.model = OneClassModel(rows.codes[0])
            return self
        # The contest measures what our estimators warn of, and the reader cannot tune them.
        with warnings.catch_warnings(
            action=None if method.own else "ignore", category=UserWarning
        ):
            self.model.fit(X, rows.codes[first_rows(sample)], **extra)
        return self

    def _arranged(self, X: Array) -> tuple[Array, list[slice]]:
        """X and its views. For a method without `shared`, each present view gets those columns."""
        design = self.design
        if self.method.name in OF_PARTS:
            return X, design.part_views
        if design.by_case or self.method.name in BASELINES:
            return X, [slice(None)]
        shared, present = X[:, design.edges[-1] :], present_views(X, design.views)
        copies = [np.where(here[:, None], shared, np.nan) for here in present.T]
        pairs = zip(design.views, copies, strict=True)
        return stack_views([np.hstack([X[:, view], copy]) for view, copy in pairs])

    def _samples(self, X: Array, cases: Array) -> tuple[Array, Array, dict[str, Array]]:
        """What the estimator sees, each row's place in that, and its further arguments."""
        if self.design.by_case and not self.takes_cases:
            return pooled(X, cases), np.unique(cases, return_inverse=True)[1], {}
        return (
            self._arranged(X)[0],
            np.arange(len(X)),
            {"cases": cases} if self.takes_cases else {},
        )

    def answer(self, X: Array, cases: Array, *, in_full: bool = True) -> Answers:
        samples, sample, extra = self._samples(X, cases)
        codes = np.asarray(self.model.predict(samples, **extra)).reshape(len(samples))
        if not np.isin(codes, range(self.design.n_classes)).all():
            raise ValueError(
                f"{self.method.title} must predict one of the classes it was given."
            )
        codes = codes.astype(int)
        if not in_full:
            return Answers(codes[sample], np.zeros(len(X)))
        if len(getattr(self.model, "classes_", ())) > 1 and hasattr(
            self.model, "predict_proba"
        ):
            is_class = np.asarray(self.model.classes_)[:, None] == range(
                self.design.n_classes
            )
            chances = (self.model.predict_proba(samples, **extra) @ is_class)[
                sample
            ].clip(0, 1)
            scores = scores_from_chances(chances, codes[sample])
        else:
            chances, scores = None, scores_from_margins(self.model, samples)[sample]
        with assuming_independence():
            parts = None
            if self.takes_cases:
                parts = self.model.predict(samples).astype(int)[:, None]
            elif hasattr(self.model, "predict_views") and not self.design.by_case:
                parts = np.ma.filled(self.model.predict_views(samples), ABSENT)
        return Answers(codes[sample], scores, parts, chances)

    def causes(self, X: Array, cases: Array, codes: Array, parts: Array) -> Array:
        """The probability that each part has the grade `codes`, given that the case has it.

        A method without probabilities gives 1 to the parts that it grades highest.
        """
        if not hasattr(self.model, "predict_cause"):
            return at_maximum(parts).astype(float)
        samples, _, extra = self._samples(X, cases)
        with assuming_independence():
            return self.model.predict_cause(samples, codes, **extra).reshape(
                parts.shape
            )
