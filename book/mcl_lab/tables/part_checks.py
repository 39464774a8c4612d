"""Whether the grades that a method gives to the parts of a case can be trusted."""

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.labels import NO_LABEL
from mcl.max_coupling.base import ABSENT
from mcl.parts.cases import Cases, PartList, list_parts
from mcl.parts.identifiability import shows_dependence
from mcl.views import present_views
from mcl_lab.intervals import estimate
from mcl_lab.tables.fit import Fit
from mcl_lab.tables.methods import LIKELIHOOD, METHODS, TREES, Layout
from mcl_lab.tables.table import Rows

ENOUGH = 20  # graded parts, for a verdict
SMALL_BIAS = 0.25  # grades
DEPENDENCES = (0.0, 0.4, 0.8)  # none, some and strong
FAILED = ["too high", "too low", "worse than copying"]  # such grades are withheld


def parts_of(rows: Rows, design: Layout) -> PartList:
    present = present_views(rows.X, design.part_views)
    return list_parts(rows.X, present, Cases(rows.cases, len(rows.X)))


def knows_dependence(method: str, rows: Rows, design: Layout) -> bool:
    """Whether the reader, or the table, tells how a case's parts move together."""
    is_stated = {
        LIKELIHOOD: design.correlated is False,
        TREES: not isinstance(design.dependence, str),
    }
    labelled = rows.take(rows.codes != NO_LABEL)
    parts = parts_of(labelled, design)
    grades = labelled.part_codes[parts.rows, 0 if design.by_case else parts.views]
    return is_stated.get(method, False) or shows_dependence(parts, grades)


def known_parts(tested: Rows, grades: Array, case_grades: Array) -> pd.DataFrame:
    """The held-out parts of known grade: those graded, and those alone in their case.

    `miss` is a part's predicted grade, from `grades`, less its true one. `copy_miss` is
    the same for the plain rival, which gives it its case's predicted grade.
    """
    is_part = grades != ABSENT
    sizes = np.bincount(tested.cases, is_part.sum(axis=1))
    is_alone = sizes[tested.cases] == 1
    truth = np.where(is_alone[:, None], tested.codes[:, None], tested.part_codes)
    row, part = np.nonzero(is_part & (truth != NO_LABEL))
    return pd.DataFrame(
        {
            "part": part,
            "case": tested.cases[row],
            "alone": is_alone[row],
            "miss": grades[row, part] - truth[row, part],
            "copy_miss": case_grades[row] - truth[row, part],
        }
    )


def verdict(parts: pd.DataFrame) -> str:
    """Judge one view's `known_parts`. Only parts among others can test the causes."""
    among = parts[~parts.alone]
    if len(among) < ENOUGH:
        return "checked only alone" if parts.alone.sum() >= ENOUGH else "unchecked"
    gains = among.copy_miss.abs() - among.miss.abs()
    # A case counts once, since its parts are not independent.
    cases = among.assign(gain=gains).groupby("case").mean()
    bias = estimate(cases.miss)
    if bias.sign and abs(bias.mean) > SMALL_BIAS:
        return "too high" if bias.sign > 0 else "too low"
    return estimate(cases.gain).word("useful", "worse than copying", "no clear gain")


def over_dependence(rows: Rows, design: Layout) -> pd.DataFrame:
    """How the trees' grades of parts among others differ from those at dependence 0."""
    has_others = np.bincount(rows.cases)[rows.cases] > 1
    grades, losses = [], []
    for dependence in DEPENDENCES:
        assumed = design.model_copy(update={"dependence": dependence})
        model = Fit(METHODS[TREES], assumed).learn(rows).model
        grades.append(model.predict(rows.X[has_others]))
        losses.append(model.held_out_loss_)
    moves = np.array(grades) - grades[0]
    columns = {
        "moved": (moves != 0).mean(axis=1),
        "move": moves.mean(axis=1),
        "loss": losses,
    }
    return pd.DataFrame(columns, DEPENDENCES)
