"""Which rows form a case, and what is known of the grades of a case and of its parts."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array
from mcl.labels import NO_LABEL, is_labeled
from mcl.ordinal.part_list import PartList, list_views


class Cases:
    """Numbers the cases from 0. Without `ids`, each row is a case."""

    def __init__(self, ids: ArrayLike | None, n_rows: int) -> None:
        self.names: list[Any] | None = None
        self.of_row = self.first_row = np.arange(n_rows)
        if ids is None:
            return
        given = ids if type(ids) is np.ndarray else np.asarray(ids, dtype=object)
        if given.shape != (n_rows,):
            raise ValueError(
                f"cases needs an id for each of {n_rows} rows; got shape {given.shape}."
            )
        numbers = given
        if given.dtype.kind not in "iu":  # other ids may be missing, or have no order
            if len(missing := np.flatnonzero(~_is_known(ids))):
                raise ValueError(f"cases has no id for row {missing[0]}.")
            seen: dict[Any, int] = {}
            numbers = np.array(
                [seen.setdefault(name, len(seen)) for name in given.tolist()]
            )
        _, self.first_row, self.of_row = np.unique(
            numbers, return_index=True, return_inverse=True
        )
        self.names = given[self.first_row].tolist()

    def __len__(self) -> int:
        return len(self.first_row)

    def title(self, case: int) -> str:
        return f"Row {case}" if self.names is None else f"Case {self.names[case]!r}"

    def one_each(self, values: Array, name: str = "y") -> Array:
        """Each case's value, on which its rows must agree."""
        own = values[self.first_row]
        if len(odd := np.flatnonzero(values != own[self.of_row])):
            case = self.of_row[odd[0]]
            raise ValueError(
                f"{self.title(case)} has different values of {name} in rows "
                f"{self.first_row[case]} and {odd[0]}. Repeat the case's value on each of its rows."
            )
        return own

    def weights(self, sample_weight: ArrayLike | None) -> Array:
        """Each case's weight, from one for each row."""
        if sample_weight is None:
            return np.ones(len(self))
        weights = np.asarray(sample_weight, dtype=float)
        if weights.shape != self.of_row.shape:
            raise ValueError(
                f"sample_weight must have shape {self.of_row.shape}; got {weights.shape}."
            )
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
            raise ValueError(
                "sample_weight must be finite, not negative, and not all zero."
            )
        return self.one_each(weights, "sample_weight")


def list_parts(X: Array, present: Array, cases: Cases) -> PartList:
    """List each view that a row has as a part of that row's case."""
    parts = list_views(X, present)
    return parts._replace(cases=cases.of_row[parts.rows], n_cases=len(cases))


def _is_known(values: Any) -> Array:
    """Mark, flattened, what is neither NaN, None, pandas' NA nor masked."""
    known = is_labeled(np.asarray(values, dtype=object).ravel(), np.nan)
    return (
        known & ~np.ma.getmaskarray(values).ravel()
        if np.ma.isMaskedArray(values)
        else known
    )


def with_part_grades(classes: Array, grades: ArrayLike) -> Array:
    """Add to numeric `classes` those that only parts have, as a worse part can hide a grade."""
    if classes.dtype.kind not in "iuf":
        return classes
    known = set(np.asarray(grades, dtype=object).ravel()[_is_known(grades)].tolist())
    # -1 is left out, and so refused, because it more often means "unknown" than a grade.
    whole = [g for g in known - {-1} if isinstance(g, Real) and float(g).is_integer()]
    return np.union1d(classes, np.array(whole, dtype=int))


def part_codes(
    grades: ArrayLike, name: str, shape: tuple[int, ...], classes: Array
) -> Array:
    """Each known grade's position in `classes`, and NO_LABEL for the others."""
    given = np.asarray(grades, dtype=object)
    if given.shape != shape:
        raise ValueError(f"{name} must have shape {shape}; got {given.shape}.")
    known, codes = _is_known(grades), np.full(given.size, NO_LABEL)
    position = {grade: code for code, grade in enumerate(classes.tolist())}
    try:
        codes[known] = [position[grade] for grade in given.ravel()[known].tolist()]
    except KeyError as error:
        raise ValueError(
            f"{name} holds {error}, which is not in classes {classes.tolist()}. "
            "Mark an unknown grade with NaN or None, and list every real one in classes."
        ) from None
    return codes.reshape(shape)


def check_grades(
    cases: Cases, labels: Array, present: Array, grades: Array, classes: Array
) -> None:
    """Refuse a label that cannot be its case's highest grade. `grades` is shaped as `present`."""
    graded = grades != NO_LABEL
    if len(stray := np.flatnonzero((graded & ~present).any(axis=1))):
        raise ValueError(
            f"Row {stray[0]} has a grade for a part whose columns are all NaN."
        )
    highest = np.zeros(len(cases), dtype=int)
    np.maximum.at(highest, cases.of_row, grades.max(axis=1))
    all_graded = np.bincount(cases.of_row, (present & ~graded).any(axis=1)) == 0
    if len(
        wrong := np.flatnonzero((highest > labels) | (all_graded & (highest < labels)))
    ):
        case = wrong[0]
        label, worst = classes[[labels[case], highest[case]]].tolist()
        reason = f"the highest grade of its parts is {worst!r}"
        if not present[cases.of_row == case].any():
            reason = f"it has no part, which means the lowest grade, {worst!r}"
        raise ValueError(
            f"{cases.title(case)} has the label {label!r}, but {reason}. "
            "If a lower grade is worse, list the grades from best to worst in classes."
        )
