"""What every estimator shares: its base class, and checks of its parameters."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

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


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN, NaT, pandas' NA or masked."""
    same = value == value  # a plain True for every other value
    return value is None or not (same is True or same is np.True_)


def check_dense(X: Any) -> None:
    if issparse(X):
        raise TypeError(
            "Sparse input is not supported. Pass X.toarray(), or sparse_output=False "
            "to an encoder. What a sparse matrix leaves out is 0, but an absent view "
            "must be NaN."
        )


def _gap_as_nan(cell: Any) -> Any:
    if is_missing(cell) and np.ndim(cell) == 0:  # in this order, as np.ndim is slow
        return np.nan
    return cell


def gaps_as_nan(values: Any) -> Any:
    """Return `values` with NaN for every kind of missing value.

    numpy and scikit-learn would read what lies under a mask, and fail on pandas' NA.
    """
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        return [gaps_as_nan(part) for part in values]
    if np.ma.isMaskedArray(values):
        return np.where(np.ma.getmaskarray(values), np.nan, values.data)
    if isinstance(values, np.ndarray) and values.dtype == object:
        return np.frompyfunc(_gap_as_nan, 1, 1)(values)
    is_pandas = hasattr(values, "iloc")
    if is_pandas and np.any(values.dtypes == "object"):
        return values.map(_gap_as_nan)
    return values


def _check_numbers(name: Any, column: Array) -> None:
    try:
        for cell in column.tolist():
            if not is_missing(cell):
                float(cell)
    except (TypeError, ValueError) as cause:
        raise type(cause)(
            f"Column {name!r} holds text or other values that are no numbers "
            f"({cause}). Drop it, or encode it first, as pandas.get_dummies does, "
            "leaving NaN where a view is absent."
        ) from None


@contextmanager
def naming_text_columns(X: Any) -> Iterator[None]:
    """Turn a failure to read `X` as numbers into an error that names the column."""
    check_dense(X)
    try:
        yield
    except (TypeError, ValueError):
        cells = np.asarray(X)
        may_hold_text = cells.dtype.kind in "OSU"
        if cells.ndim == 2 and may_hold_text:
            names = getattr(X, "columns", count())
            for name, column in zip(names, cells.T, strict=False):
                _check_numbers(name, column)
        raise


# Rounding leaves a constant column a spread of up to this share of its mean.
ROUNDING = 1e-12


class Moments:
    """Running column means and spreads that pass over missing values.

    `StandardScaler.partial_fit` does the same, but its input checks cost as much as a
    small fit. `squares` sums the squared distances from the mean.
    """

    def __init__(self, X: Array, weights: Array | None = None) -> None:
        self.count, self.mean, self.squares = np.zeros((3, X.shape[1]))
        self.update(X, weights)

    def update(self, X: Array, weights: Array | None = None) -> None:
        """Add the rows of `X` to those seen so far."""
        known = ~np.isnan(X)
        where = True if known.all() else known  # sums without a mask are far quicker

        def total(values: Array) -> Array:
            weighted = values if weights is None else weights[:, None] * values
            return weighted.sum(axis=0, where=where)

        count_before = self.count
        self.count = count_before + total(known)
        divisor = np.where(self.count > 0, self.count, 1)
        shift = total(X - self.mean) / divisor
        self.mean = self.mean + shift
        # The earlier rows' squares were measured from the mean before its shift.
        new_squares = total(np.square(X - self.mean))
        self.squares = self.squares + new_squares + count_before * shift**2

        spread = np.sqrt(self.squares / divisor)
        self.varies = spread > ROUNDING * np.abs(self.mean)
        self.scale = np.where(self.varies, spread, 1.0)

    def standardize(self, X: Array) -> Array:
        """Scale to unit variance, with a missing value at the mean."""
        scaled = (X - self.mean) / self.scale
        scaled[np.isnan(scaled)] = 0.0
        return scaled


class OneClassModel:
    """Stands in for a base learner that saw one class, which most of them refuse."""

    def __init__(self, code: int) -> None:
        self.classes_ = np.array([code])

    def predict(self, X: Array) -> Array:
        return np.repeat(self.classes_, len(X))

    def predict_proba(self, X: Array) -> Array:
        return np.ones((len(X), 1))


def fit_part(learner: Any, X: Array, codes: Array) -> Any:
    """Fit `learner` itself, as a part of one of our estimators."""
    token = fitting_a_part.set(True)
    try:
        return learner.fit(X, codes)
    finally:
        fitting_a_part.reset(token)


def fit_clone(estimator: Any, X: Array, codes: Array) -> Any:
    """Return a fitted copy of `estimator`, or a stand-in if there is only one class."""
    if (codes == codes[0]).all():
        return OneClassModel(codes[0])
    return fit_part(clone(estimator), X, codes)


def default_svm() -> Any:
    imputer = SimpleImputer(keep_empty_features=True)
    # Without a seed, an SVC draws from numpy's global generator, and for no purpose.
    return make_pipeline(imputer, StandardScaler(), SVC(random_state=0))


def draw_seed(rng: np.random.RandomState) -> int:
    return rng.randint(2**31 - 1)  # the largest that every platform accepts


def seeded(estimator: Any, rng: np.random.RandomState) -> Any:
    """Return `estimator` with its unset seeds filled, so that one seed fixes a fit."""
    seed = draw_seed(rng)
    unset = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    }
    return clone(estimator).set_params(**unset) if unset else estimator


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
