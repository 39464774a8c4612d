"""One method fitted to a reader's rows, and all that it can say about other rows."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from mcl._base import Array
from mcl._fitting import OneClassModel
from mcl.labels import NO_LABEL
from mcl.max_coupling.base import ABSENT, at_maximum
from mcl.parts.cases import first_rows
from mcl.parts.confidence import scores_from_chances, scores_from_margins
from mcl.parts.identifiability import trusting_the_labels
from mcl.parts.pooling import pooled
from mcl.views import present_views, stack_views
from mcl_lab.tables.methods import (
    BASELINES,
    OF_PARTS,
    TREES,
    Layout,
    Method,
    estimator,
)
from mcl_lab.tables.table import Rows


class Answers(NamedTuple):
    """One entry for each row. Parts are the views, or with cases the row itself."""

    codes: Array
    scores: Array  # larger where the method is surer; 0 if it cannot tell
    parts: Array | None = None  # each part's grade, or ABSENT
    chances: Array | None = None  # of each class, if the method gives any


class Samples(NamedTuple):
    """Some rows as an estimator takes them: as they are, pooled, or split by view."""

    X: Array
    rows: Array  # for each sample, a row that has its label
    of_row: Array  # for each row, the sample that answers for it
    arguments: dict[str, Array]  # `cases`, if the estimator takes them
    views: Array | int = 0  # where a sample is one part: its column among the parts


def _pooled_by_case(X: Array, cases: Array) -> Samples:
    case_of_row = np.unique(cases, return_inverse=True)[1]
    return Samples(pooled(X, cases), first_rows(cases), case_of_row, {})


def _split_by_view(X: Array, views: list[slice]) -> Samples:
    """Make each row a case, whose parts are the views that it has."""
    rows, view_of_part = np.nonzero(present_views(X, views))
    parts = X[rows]
    for v, view in enumerate(views):
        parts[view_of_part != v, view] = np.nan
    return Samples(parts, rows, first_rows(rows), {"cases": rows}, view_of_part)


class Fit:
    """A method with its estimator. Every row that it is given must have a view.

    It grades parts whenever the estimator can. The contest decides whether to pass
    those grades on.
    """

    def __init__(self, method: Method, design: Layout, model: Any = None) -> None:
        self.method = method
        self.design = design
        self.model = model
        self.keeps_rows = design.n_cases <= method.keeps_rows_up_to

    @property
    def takes_cases(self) -> bool:
        """Whether each of the estimator's samples is one part of a case."""
        if self.method.name == TREES:
            return True
        if not (self.design.by_case and hasattr(self.model, "fit")):
            return False
        return bool(has_fit_parameter(self.model, "cases"))

    def learn(self, rows: Rows) -> Self:
        _, views = self._arranged(rows.X[:1])
        self.model = estimator(self.method, self.design, views, rows.X.shape[1])
        if getattr(self.model, "unlabeled", None) is None:
            rows = rows.take(rows.codes != NO_LABEL)
        elif NO_LABEL not in rows.codes:  # a fold may have no unlabelled row
            self.model.unlabeled = None

        takes_one_class = self.takes_cases or self.method.name in OF_PARTS
        if len(set(rows.codes)) == 1 and not takes_one_class:
            self.model = OneClassModel(rows.codes[0])
            return self

        samples = self._samples(rows.X, rows.cases)
        arguments = samples.arguments | self._known_grades(rows, samples)
        # The contest measures what our estimators warn of, and they cannot be tuned.
        action: Any = None if self.method.own else "ignore"
        with warnings.catch_warnings(action=action, category=UserWarning):
            self.model.fit(samples.X, rows.codes[samples.rows], **arguments)
        return self

    def _known_grades(self, rows: Rows, samples: Samples) -> dict[str, Array]:
        """The parts' own grades as an argument of `fit`, if the method takes them."""
        if self.method.name not in OF_PARTS:
            return {}
        grades = np.where(rows.part_codes == NO_LABEL, np.nan, rows.part_codes)
        if self.takes_cases:
            return {"part_grades": grades[samples.rows, samples.views]}
        if np.isnan(grades).all():
            return {}
        present = present_views(rows.X, self.design.views)
        return {"view_grades": np.where(present, grades, np.nan)}

    def _arranged(self, X: Array) -> tuple[Array, list[slice]]:
        """X and its views, as the method takes them."""
        design = self.design
        if self.method.name in OF_PARTS:
            return X, design.part_views
        if design.by_case or self.method.name in BASELINES:
            return X, [slice(None)]
        # The other methods know no shared columns, so each present view gets a copy.
        shared = X[:, design.edges[-1] :]
        present = present_views(X, design.views)
        blocks = []
        for view, is_present in zip(design.views, present.T, strict=True):
            copy = np.where(is_present[:, None], shared, np.nan)
            blocks.append(np.hstack([X[:, view], copy]))
        return stack_views(blocks)

    def _samples(self, X: Array, cases: Array) -> Samples:
        if self.design.by_case and not self.takes_cases:
            return _pooled_by_case(X, cases)
        if self.takes_cases and not self.design.by_case:
            return _split_by_view(X, self.design.views)
        arranged, _ = self._arranged(X)
        rows = np.arange(len(X))
        arguments = {"cases": cases} if self.takes_cases else {}
        return Samples(arranged, rows, rows, arguments)

    def answer(self, X: Array, cases: Array, *, in_full: bool = True) -> Answers:
        """Answer for each row. Unless `in_full`, only the codes are worked out."""
        samples = self._samples(X, cases)
        predicted = self.model.predict(samples.X, **samples.arguments)
        predicted = np.asarray(predicted).reshape(len(samples.X))
        if not np.isin(predicted, range(self.design.n_classes)).all():
            raise ValueError(
                f"{self.method.title} must predict one of the classes it was given."
            )
        codes = predicted.astype(int)[samples.of_row]
        if not in_full:
            return Answers(codes, np.zeros(len(X)))

        chances = self._chances(samples)
        if chances is None:
            scores = scores_from_margins(self.model, samples.X)[samples.of_row]
        else:
            scores = scores_from_chances(chances, codes)
        return Answers(codes, scores, self._part_grades(samples), chances)

    def _chances(self, samples: Samples) -> Array | None:
        """Each row's probability of every class, also of those that training lacked."""
        learnt = np.asarray(getattr(self.model, "classes_", ()))
        if len(learnt) < 2 or not hasattr(self.model, "predict_proba"):
            return None
        of_learnt = self.model.predict_proba(samples.X, **samples.arguments)
        is_class = learnt[:, None] == range(self.design.n_classes)
        return (of_learnt @ is_class)[samples.of_row].clip(0, 1)

    def _by_row(self, values: Array, samples: Samples, absent: float) -> Array:
        """Lay the parts' values out by row and view, or by row alone with cases."""
        n_parts = 1 if self.design.by_case else len(self.design.views)
        table = np.full((len(samples.of_row), n_parts), absent)
        table[samples.rows, samples.views] = values
        return table

    def _part_grades(self, samples: Samples) -> Array | None:
        with trusting_the_labels():
            if self.takes_cases:
                return self._by_row(self.model.predict(samples.X), samples, ABSENT)
            if hasattr(self.model, "predict_views") and not self.design.by_case:
                return np.ma.filled(self.model.predict_views(samples.X), ABSENT)
        return None

    def causes(self, X: Array, cases: Array, codes: Array, parts: Array) -> Array:
        """The chance that each part has the grade `codes`, given that its case has it.

        A method without probabilities gives 1 to the parts that it grades highest.
        """
        if not hasattr(self.model, "predict_cause"):
            return at_maximum(parts).astype(float)
        samples = self._samples(X, cases)
        labels = codes[samples.rows]
        with trusting_the_labels():
            causes = self.model.predict_cause(samples.X, labels, **samples.arguments)
        if self.takes_cases:
            return self._by_row(causes.ravel(), samples, 0.0)
        return causes.reshape(parts.shape)
