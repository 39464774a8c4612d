"""One sample for each case, as scikit-learn's searches, splits and scores assume."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from mcl._base import Array
from mcl.labels import encode_classes, grade_codes
from mcl.parts.bags import Bag, as_labels, join_bags, read_bags
from mcl.parts.cases import Cases, first_rows

LEAST_PROBABILITY = 1e-300  # so that a row never sums to 0


def _undo_renumbering(y: Any, bags: list[Bag]) -> Any:
    """The bags' own labels if `y` is their ranks, as `cross_val_predict` makes it."""
    table = bags[0].table
    is_one_table = all(bag.table is table for bag in bags)
    if y.dtype.kind not in "iu" or table.labels is None or not is_one_table:
        return y
    own = table.labels[[bag.rows[0] for bag in bags]]
    _, given_ranks = encode_classes(y, len(y))
    _, own_ranks = encode_classes(own, len(y))
    return own if np.array_equal(given_ranks, own_ranks) else y


def _last_step(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


class CaseClassifier(ClassifierMixin, BaseEstimator):
    """A model of parts as an ordinary classifier, in which one sample is one case.

    Cross-validation, searches and calibration then keep each case whole, and score it
    once.

    Parameters
    ----------
    estimator : classifier
        :class:`MaxOfPartsLogit` or :class:`MaxOfPartsBoosting`, or a pipeline that ends
        in one.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the training cases, sorted.
    estimator_ : classifier
        The fitted model. Ask it about parts.

    Examples
    --------
    >>> sizes, patients = [[1], [9], [2], [8]], ["a", "a", "b", "c"]
    >>> bags, labels = mcl.split_cases(sizes, [2, 2, 1, 2], patients)
    >>> model = mcl.CaseClassifier(mcl.MaxOfPartsLogit(C=100)).fit(bags, labels)
    >>> model.predict(bags).tolist()
    [2, 1, 2]
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit a copy of `estimator` to the cases' parts.

        Parameters
        ----------
        X : array-like of shape (n_cases,)
            Bags from :func:`split_cases`, or for each case a table of its parts.
        y : array-like of shape (n_cases,)
        sample_weight : array-like of shape (n_cases,), default=None

        Returns
        -------
        self
        """
        if not has_fit_parameter(_last_step(self.estimator), "cases"):
            raise TypeError(
                f"{self.estimator!r} cannot learn from cases. Use MaxOfPartsLogit or "
                "MaxOfPartsBoosting, or a pipeline that ends in one."
            )
        bags = read_bags(X)
        labels = as_labels(y, len(bags))
        classes, codes = encode_classes(labels, len(bags))
        labels = _undo_renumbering(labels, bags)
        case_of_row = np.arange(len(bags)).repeat([len(bag) for bag in bags])
        rows, ids, grades = join_bags(bags)
        extras = {"cases": ids, "part_grades": grades}
        if sample_weight is not None:
            weights = Cases(None, len(bags)).weights(sample_weight)
            extras["sample_weight"] = weights[case_of_row]
        model = clone(self.estimator)
        if isinstance(model, Pipeline):
            step, _ = model.steps[-1]
            extras = {f"{step}__{name}": value for name, value in extras.items()}
        with config_context(enable_metadata_routing=False):
            self.estimator_ = model.fit(rows, labels[case_of_row], **extras)
        self.classes_ = classes
        self._own_labels = labels[first_rows(codes)]  # the model's names for `classes_`
        return self

    def _ask(self, method: str, X: Any) -> Array:
        """The fitted model's answer for each bag."""
        check_is_fitted(self)
        bags = read_bags(X)
        rows, ids, _ = join_bags(bags)
        with config_context(enable_metadata_routing=False):
            answers = getattr(self.estimator_, method)(rows, cases=ids)
        last_rows = np.cumsum([len(bag) for bag in bags]) - 1
        return answers[last_rows]

    def predict(self, X: Any) -> Array:
        """Grade each case.

        Parameters
        ----------
        X : array-like of shape (n_cases,)
            As in :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_cases,)
        """
        predicted = self._ask("predict", X)
        grades = _last_step(self.estimator_).grades_
        predicted_codes = grade_codes(predicted, grades)
        class_codes = grade_codes(self._own_labels, grades)
        # A grade that only parts had is no class, so the nearest one stands for it.
        distances = np.abs(predicted_codes[:, None] - class_codes)
        return self.classes_[distances.argmin(axis=1)]

    def predict_proba(self, X: Any) -> Array:
        """Give the distribution of each case's label over `classes_`.

        Parameters
        ----------
        X : array-like of shape (n_cases,)
            As in :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_cases, n_classes)
        """
        probabilities = self._ask("predict_proba", X) + LEAST_PROBABILITY
        columns = grade_codes(self._own_labels, self.estimator_.classes_)
        probabilities = probabilities[:, columns]
        return probabilities / probabilities.sum(axis=1, keepdims=True)
