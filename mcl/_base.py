"""What every estimator shares: its base class, and checks of its parameters."""

from collections.abc import Collection
from contextvars import ContextVar
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mcl._input import gaps_as_nan, naming_text_columns

Array = NDArray[Any]
Seed = int | np.random.RandomState | None

# True while one of our estimators fits a base learner. That learner sees only some rows
# and columns, which can look like ticks, or like labels that a wrapper has renumbered.
fitting_a_part = ContextVar("fitting_a_part", default=False)
# True while a check measures the grades of views or parts that a model would withhold.
labels_are_trusted = ContextVar("labels_are_trusted", default=False)


class Classifier(ClassifierMixin, BaseEstimator):
    """A classifier of numeric rows in which NaN means missing.

    Its parameters are dataclass fields. A method without a docstring inherits that of
    its base.
    """

    classes_: Array
    _ticks: Array = np.empty(0, dtype=int)  # the columns in which NaN means "no"

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows of `X` and their labels.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Each row's class or overall grade. If the estimator has the parameter
            `unlabeled`, that value marks a row without a label.

        Returns
        -------
        self
        """
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> Array:
        """Predict each row's label.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._decode(self._predict_codes(X))

    def _decode(self, codes: Array) -> Array:
        """Turn the codes 0..K-1, on which estimators work, back into labels."""
        return self.classes_[codes]

    def _predict_codes(self, X: ArrayLike) -> Array:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _read_features(self, X: Any, *, reset: bool = False) -> Array:
        """Return `X` as checked floats. `reset` learns its columns, as `fit` must."""
        if not reset and not hasattr(self, "classes_"):
            check_is_fitted(self, "classes_")  # raises; too slow to call every time

        is_clean = self._is_clean(X)
        if is_clean and reset:
            self.n_features_in_ = X.shape[1]
        if not is_clean or X.shape[1] != self.n_features_in_:
            with naming_text_columns(X):
                X = validate_data(
                    self,
                    gaps_as_nan(X),
                    reset=reset,
                    dtype=float,
                    ensure_all_finite="allow-nan",
                )

        if reset:
            self._resolve_columns()
            self._find_ticks(X)
        if len(self._ticks):
            is_tick = np.isin(range(X.shape[1]), self._ticks)
            X = np.where(self._gaps(X) & is_tick, 0, X)
        return X

    def _is_clean(self, X: Any) -> bool:
        """Whether `X` can skip scikit-learn's check, which is slower than a fit."""
        if type(X) is not np.ndarray or hasattr(self, "feature_names_in_"):
            return False
        is_table = X.dtype == float and X.ndim == 2 and X.size > 0
        return is_table and not np.isinf(X).any()

    def _resolve_columns(self) -> None:
        """Learn which columns belong together."""

    def _find_ticks(self, X: Array) -> None:
        """Learn the columns that hold one value for "yes", and NaN for "no".

        Filling their gaps with the mean would make them constant.
        """
        self._ticks = Classifier._ticks
        if fitting_a_part.get() or not np.isnan(X).any():
            return
        lowest = np.fmin.reduce(X)
        highest = np.fmax.reduce(X)
        has_one_value = (lowest == highest) & (lowest != 0)
        is_repeated = (lowest == X).sum(axis=0) > 1
        has_gaps = self._gaps(X).any(axis=0)
        self._ticks = np.flatnonzero(has_one_value & is_repeated & has_gaps)

    def _gaps(self, X: Array) -> Array:
        """Mark the missing values."""
        return np.isnan(X)


class ProbabilityMixin:
    def predict_proba(self, X: ArrayLike) -> Array:
        """Give the probability of each of `classes_`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        raise NotImplementedError


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if value not in choices:
        listing = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listing}; got {value!r}.")


def check_range(
    name: str, value: Any, low: float, high: float = np.inf, *, whole: bool = False
) -> None:
    """Unlike scikit-learn's `check_scalar`, this refuses NaN."""
    is_number = isinstance(value, Integral if whole else Real)
    if is_number and low <= float(value) <= high:
        return
    kind = "a whole number" if whole else "a number"
    bounds = f"of at least {low:g}" if high == np.inf else f"from {low:g} to {high:g}"
    raise ValueError(f"{name} must be {kind} {bounds}; got {value!r}.")
