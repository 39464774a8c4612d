"""One method fitted to a reader's rows, and all that it can say about other rows."""

import warnings
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.utils.validation import has_fit_parameter

import mcl
from mcl._base import Array, OneClassModel
from mcl.coupled.base import ABSENT, at_maximum
from mcl.labels import NO_LABEL
from mcl.views import present_views, stack_views
from mcl_lab.parts import assuming_independence, pooled
from mcl_lab.tables.methods import LIKELIHOOD, METHODS, TREES, Method, Problem

SURE = 7.0  # log odds beyond this say no more than that a method is sure


class Layout(BaseModel):
    """What a method is built for, as plain data. Columns after the last view are shared."""

    edges: list[int]  # of the views
    n_classes: int
    n_cases: int
    seed: int
    by_case: bool
    kinds: bool  # with cases: every row is in one view, so the views are kinds of part
    correlated: bool | Literal["auto"]
    dependence: float | Literal["auto", "estimate"] = 0.0

    @property
    def views(self) -> list[slice]:
        return [slice(*ends) for ends in zip(self.edges, self.edges[1:], strict=False)]


class Rows(NamedTuple):
    X: Array
    cases: Array
    codes: Array
    part_codes: Array

    def take(self, rows: Array) -> "Rows":
        return Rows(*(values[rows] for values in self))


class Answers(NamedTuple):
    """One entry for each row. Parts are the views, or with cases the row itself."""

    codes: Array
    scores: Array  # larger where the method is surer; 0 if it cannot tell
    parts: Array | None = None  # each part's grade, or ABSENT
    chances: Array | None = None  # of each class, if the method gives any


def _margins(model: Any, X: Array) -> Array:
    """How far each answer is ahead of the runner-up, if the model can tell."""
    if len(getattr(model, "classes_", ())) < 2 or not hasattr(model, "decision_function"):
        return np.zeros(len(X))
    values = model.decision_function(X)
    margins = np.abs(values) if values.ndim == 1 else np.diff(np.sort(values)[:, -2:])[:, 0]
    return margins.clip(max=SURE)


class Fit:
    """A method with its estimator. Every row that it is given must have a view."""

    def __init__(self, method: Method, design: Layout, model: Any = None) -> None:
        self.method, self.design, self.model = method, design, model
        self.is_likelihood = method.name == LIKELIHOOD
        self.keeps_rows = design.n_cases <= method.keeps_rows_up_to

    @property
    def takes_cases(self) -> bool:
        is_fitted_here = self.design.by_case and hasattr(self.model, "fit")
        return is_fitted_here and has_fit_parameter(self.model, "cases")

    def learn(self, rows: Rows) -> Self:
        self.model, design, is_ours = self._build(rows.X), self.design, self.method.name in METHODS
        if getattr(self.model, "unlabeled", None) is None:
            rows = rows.take(rows.codes != NO_LABEL)
        elif NO_LABEL not in rows.codes:  # a fold may have no unlabelled row
            self.model.unlabeled = None
        extra = {"cases": rows.cases} if self.takes_cases else {}
        grades = np.where(rows.part_codes == NO_LABEL, np.nan, rows.part_codes)
        if self.takes_cases and is_ours:
            extra["part_grades"] = grades[:, 0]
        elif self.is_likelihood and not np.isnan(grades).all():
            extra["view_grades"] = np.where(present_views(rows.X, design.views), grades, np.nan)
        X, first, _ = self._samples(rows.X, rows.cases)
        if len(set(rows.codes)) == 1 and not (self.takes_cases or self.is_likelihood):
            self.model = OneClassModel(rows.codes[0])
            return self
        # The contest measures what our estimators warn of, and the reader cannot tune them.
        with warnings.catch_warnings(action="ignore" if is_ours else None, category=UserWarning):
            self.model.fit(X, rows.codes[first], **extra)
        return self

    def _build(self, X: Array) -> Any:
        design, views = self.design, self.design.views
        shared = list(range(design.edges[-1], X.shape[1])) or None
        of_parts: dict[str, Any] = {
            "views": views if design.kinds else [slice(design.edges[-1])],
            "classes": list(range(design.n_classes)),
            "shared": shared,
            "decision": "median",
        }
        if self.method.name == TREES.name:
            return mcl.MaxOfPartsBoosting(
                dependence=design.dependence, random_state=design.seed, **of_parts
            )
        if design.by_case and self.is_likelihood:
            return mcl.MaxOfPartsLogit(correlated=design.correlated, **of_parts)
        if design.by_case:
            views = [slice(None)]
        elif self._copies_shared(X):
            views = self._with_shared(X[:1])[1]
        assert self.method.preset
        model = self.method.preset(Problem(views, design.n_classes, design.n_cases, design.seed))
        if self.is_likelihood:
            model.set_params(shared=shared, correlated=design.correlated)
        return model

    def _copies_shared(self, X: Array) -> bool:
        has_shared = X.shape[1] > self.design.edges[-1]
        return has_shared and not (
            self.design.by_case or self.is_likelihood or self.method.baseline
        )

    def _with_shared(self, X: Array) -> tuple[Array, list[slice]]:
        """Give each view that is present a copy of the shared columns."""
        views, shared = self.design.views, X[:, self.design.edges[-1] :]
        return stack_views(
            [
                np.hstack([X[:, view], np.where(present[:, None], shared, np.nan)])
                for view, present in zip(views, present_views(X, views).T, strict=True)
            ]
        )

    def _samples(self, X: Array, cases: Array) -> tuple[Array, Array, Array]:
        """What the estimator sees, a row of each of those samples, and each row's sample."""
        if self.design.by_case and not self.takes_cases:
            _, first, sample = np.unique(cases, return_index=True, return_inverse=True)
            return pooled(X, cases), first, sample
        rows = np.arange(len(X))
        return self._with_shared(X)[0] if self._copies_shared(X) else X, rows, rows

    def answer(self, X: Array, cases: Array, *, in_full: bool = True) -> Answers:
        samples, _, sample = self._samples(X, cases)
        extra = {"cases": cases} if self.takes_cases else {}
        codes = np.asarray(self.model.predict(samples, **extra)).reshape(len(samples))
        if not np.isin(codes, range(self.design.n_classes)).all():
            raise ValueError(f"{self.method.title} must predict one of the classes it was given.")
        codes = codes.astype(int)
        if not in_full:
            return Answers(codes[sample], np.zeros(len(X)))
        if len(getattr(self.model, "classes_", ())) > 1 and hasattr(self.model, "predict_proba"):
            is_class = np.asarray(self.model.classes_)[:, None] == range(self.design.n_classes)
            chances = (self.model.predict_proba(samples, **extra) @ is_class)[sample].clip(0, 1)
            scores = logit(chances[np.arange(len(X)), codes[sample]]).clip(-SURE, SURE)
        else:
            chances, scores = None, _margins(self.model, samples)[sample]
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
        extra = {"cases": cases} if self.takes_cases else {}
        with assuming_independence():
            causes = self.model.predict_cause(self._samples(X, cases)[0], codes, **extra)
        return causes.reshape(parts.shape)


class Confidence(BaseModel):
    """The chance that an answer is right: a logistic model of its score and its class."""

    slope: float
    offsets: list[float]
    confusion: list[list[int]] = []  # held-out cases by true and predicted class, from format 3 on

    @classmethod
    def learn(cls, held_out: Answers, truth: Array, n_classes: int) -> "Confidence":
        features = np.column_stack([held_out.scores, np.eye(n_classes)[held_out.codes]])
        # One made-up miss and one made-up hit keep a faultless record short of certainty.
        features = np.vstack([features, [features.mean(axis=0)] * 2])
        right = [*(held_out.codes == truth), False, True]
        model = LogisticRegression(solver="newton-cholesky", tol=1e-9).fit(features, right)
        slope, *offsets = model.coef_[0]
        confusion = confusion_matrix(truth, held_out.codes, labels=range(n_classes)).tolist()
        return cls(slope=slope, offsets=(offsets + model.intercept_).tolist(), confusion=confusion)

    def of(self, answers: Answers) -> Array:
        return expit(self.slope * answers.scores + np.array(self.offsets)[answers.codes])

    def of_every_class(self, answers: Answers) -> Array:
        """The other classes share the rest as the method does, or else as its held-out misses."""
        misses = np.transpose(self.confusion)[answers.codes] + 0.5
        is_answer = answers.codes[:, None] == range(len(self.offsets))
        shares = (misses if answers.chances is None else answers.chances + 1e-9) * ~is_answer
        right = self.of(answers).round(3)[:, None]
        return np.where(is_answer, right, (1 - right) * shares / shares.sum(axis=1, keepdims=True))
