"""Read the parts' own grades, where the user knows some, and check them."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.parts.cases import Cases, is_known


def with_part_grades(classes: Array, grades: ArrayLike) -> Array:
    """Add to numeric `classes` those that only parts have, behind a worse part."""
    if classes.dtype.kind not in "iuf":
        return classes
    given = np.asarray(grades, dtype=object).ravel()
    known = set(given[is_known(grades)].tolist())
    # This gets -1 refused, since it more often means "unknown" than a grade.
    known.discard(-1)
    numbers = [grade for grade in known if isinstance(grade, Real)]
    whole_numbers = [grade for grade in numbers if float(grade).is_integer()]
    return np.union1d(classes, np.array(whole_numbers, dtype=int))


def part_codes(
    grades: ArrayLike, name: str, shape: tuple[int, ...], classes: Array
) -> Array:
    """Each known grade's position in `classes`, and NO_LABEL for the others."""
    given = np.asarray(grades, dtype=object)
    if given.shape != shape:
        raise ValueError(f"{name} must have shape {shape}; got {given.shape}.")
    known = is_known(grades)
    known_grades = given.ravel()[known].tolist()
    position = {grade: code for code, grade in enumerate(classes.tolist())}
    codes = np.full(given.size, NO_LABEL)
    try:
        codes[known] = [position[grade] for grade in known_grades]
    except KeyError as error:
        raise ValueError(
            f"{name} holds {error}, which is not in classes {classes.tolist()}. "
            "Mark an unknown grade with NaN or None, "
            "and list every real one in classes."
        ) from None
    return codes.reshape(shape)


def check_grades(
    cases: Cases, labels: Array, present: Array, grades: Array, classes: Array
) -> None:
    """Refuse a label that cannot be the highest grade of its case.

    `grades` and `present` have a column for each view.
    """
    is_graded = grades != NO_LABEL
    stray_rows = np.flatnonzero((is_graded & ~present).any(axis=1))
    if len(stray_rows):
        raise ValueError(
            f"Row {stray_rows[0]} has a grade for a part whose columns are all NaN."
        )
    highest = np.zeros(len(cases), dtype=int)
    np.maximum.at(highest, cases.of_row, grades.max(axis=1))
    has_ungraded_part = (present & ~is_graded).any(axis=1)
    is_all_graded = np.bincount(cases.of_row, has_ungraded_part) == 0
    is_wrong = (highest > labels) | (is_all_graded & (highest < labels))
    if not is_wrong.any():
        return

    case = int(is_wrong.argmax())
    label, worst = classes[[labels[case], highest[case]]].tolist()
    if present[cases.of_row == case].any():
        reason = f"the highest grade of its parts is {worst!r}"
    else:
        reason = f"it has no part, which means the lowest grade, {worst!r}"
    raise ValueError(
        f"{cases.title(case)} has the label {label!r}, but {reason}. "
        "If a lower grade is worse, list the grades from best to worst in classes."
    )
