"""What drives each view of a reader's table, and whether its order and its parts' grades hold."""

from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from mcl._base import Array, Moments
from mcl.coupled.base import ABSENT
from mcl.coupled.cases import Cases, list_parts
from mcl.coupled.order import check_order
from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab.intervals import estimate
from mcl_lab.parallel import on_one_thread
from mcl_lab.parts import assuming_independence
from mcl_lab.tables.contest import Contest, design_of, rows_of
from mcl_lab.tables.fit import Fit, Layout, Rows
from mcl_lab.tables.methods import LIKELIHOOD, METHODS, TREES, logistic
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.spreadsheet import title_key
from mcl_lab.tables.user_table import Table

ENOUGH = 20  # graded parts, for a verdict
DEPENDENCES = (0.0, 0.4, 0.8)
SMALL_BIAS = 0.25  # grades


def _for_weights(table: Table, contest: Contest) -> tuple[Layout, Rows]:
    """A view of one tick is present only where ticked. Its weight needs the other rows too."""
    design, X = contest.model.record.design, table.X.copy()
    for view, (first, *others) in zip(table.views, table.encoding.views, strict=False):
        if first.kind == "yes/no" and not others:
            X[:, view] = np.nan_to_num(X[:, view])
    counts = present_views(X, table.views).sum(axis=1)
    design = design.model_copy(update={"kinds": bool(counts.max() == 1)})
    return design, rows_of(table)._replace(X=X).take(counts > 0)


def drivers(table: Table, contest: Contest) -> pd.DataFrame:
    """Each column's weight per standard deviation in its view, and the class that it favours.

    Ordered grades use the likelihood model, and other classes a logistic regression per view.
    """
    design, rows = _for_weights(table, contest)
    if table.ordered:
        fit = on_one_thread(partial(Fit(METHODS[LIKELIHOOD], design).learn, rows))
    rows = rows.take(rows.codes != NO_LABEL)
    positions, names = np.arange(table.X.shape[1]), np.array(table.encoding.feature_names, object)
    shared, frames = positions[table.views[-1].stop :], []
    for v, view in enumerate(fit.model.views_ if table.ordered else table.views):
        columns = np.concatenate([positions[view], shared])
        here = rows.take(present_views(rows.X, [view])[:, 0])
        X = here.X[:, columns]
        if table.ordered:
            weights, towards = fit.model.coef_[v], np.array("")
        elif len(set(here.codes)) > 1:
            model = on_one_thread(partial(logistic().fit, X, here.codes))
            weights = model.coef_.max(axis=0)
            towards = np.array(table.classes)[model.classes_[model.coef_.argmax(axis=0)]]
        else:
            weights, towards = np.zeros(len(columns)), np.array("")
        frame = {"column": names[columns], "weight": weights * Moments(X).scale, "favours": towards}
        frames.append(pd.DataFrame(frame).assign(view=v + 1))
    return pd.concat(frames, ignore_index=True)


def odds_ratios(table: Table, contest: Contest) -> pd.DataFrame:
    """The likelihood model's odds ratios: for one more unit, or against the commonest category."""
    design, rows = _for_weights(table, contest)
    X, names = rows.X.copy(), np.array(table.encoding.feature_names, dtype=object)
    for column, place in chain(*table.encoding.places):
        if column.kind == "categories":
            commonest = np.nansum(X[:, place], axis=0).argmax()
            names[place] += f", against {column.values[commonest]}"
            X[:, place.start + commonest] *= 0
    model = Fit(METHODS[LIKELIHOOD], design).learn(rows._replace(X=X)).model
    with assuming_independence():
        weights = pd.DataFrame(model.summary()).dropna(subset="odds_ratio")
    columns = [[*view, *model.shared_] for view in model.views_]
    terms = {
        "view": [v for v, own in enumerate(columns, 1) for _ in own],
        "column": names[[*chain(*columns)]],
    }
    odds = np.exp(weights[["estimate", "low", "high"]].clip(-99, 99)).reset_index(drop=True)
    odds = odds.map(lambda ratio: float(f"{ratio:.3g}"))
    varies = (pd.DataFrame(X).nunique() > 1).to_numpy()[[*chain(*columns)]]
    return pd.DataFrame(terms).join(odds.rename(columns={"estimate": "odds_ratio"}))[varies]


def over_dependence(table: Table, contest: Contest) -> pd.DataFrame:
    """How the trees' grades of parts move from those at dependence 0, in cases of several parts."""
    design, rows = contest.model.record.design, rows_of(table).take(table.has_part)
    among_others, grades, losses = np.bincount(rows.cases)[rows.cases] > 1, [], []
    for dependence in DEPENDENCES:
        fit = Fit(TREES, design.model_copy(update={"dependence": dependence})).learn(rows)
        with assuming_independence():
            grades.append(fit.model.predict(rows.X[among_others]))
        losses.append(fit.model.held_out_loss_)
    moves = np.array(grades) - grades[0]
    columns = {"moved": (moves != 0).mean(axis=1), "move": moves.mean(axis=1), "loss": losses}
    return pd.DataFrame(columns, DEPENDENCES)


def require_order(table: Table, settings: TableSettings) -> None:
    """Refuse grades that fit far better in another order, unless a graded part proves theirs."""
    design = design_of(table, settings)
    rows = rows_of(table).take(table.has_part & (table.codes != NO_LABEL))
    is_proved = ((rows.part_codes != NO_LABEL) & (rows.part_codes < rows.codes[:, None])).any()
    insists = title_key(settings.label) in map(title_key, settings.insist)
    if not table.ordered or is_proved or insists:
        return
    views = [slice(design.edges[-1])] if design.by_case and not design.kinds else design.views
    positions, cases = np.arange(table.X.shape[1]), Cases(rows.cases, len(rows.X))
    columns = [np.r_[positions[view], positions[design.edges[-1] :]] for view in views]
    parts = list_parts(rows.X, present_views(rows.X, views), cases)
    try:
        check_order(parts, columns, cases.one_each(rows.codes), np.array(table.classes))
    except ValueError as error:
        raise ValueError(
            f"{str(error).partition(', than as')[0]}. A case is taken to be as bad as its worst "
            "part, so list the best first in grades. To keep your order, list the label in insist."
        ) from None


def part_method(contest: Contest) -> str:
    """The method whose part grades are checked: the chosen one, if it has any."""
    return LIKELIHOOD if contest.held_out[contest.chosen].parts is None else contest.chosen


def held_out_parts(table: Table, contest: Contest) -> pd.DataFrame:
    """Each held-out part whose grade is known, from part_grades or since it is its case's only one.

    `miss` is its predicted grade minus that one. `copy_miss` is the same for the plain rival, which
    gives every part its case's grade, as predicted by the method that does that best.
    """
    answers, tested = contest.held_out[part_method(contest)], contest.tested
    assert answers.parts is not None
    best = contest.errors.groupby("method", sort=False).error.mean().round(12).idxmin()
    present, cases = answers.parts != ABSENT, table.cases[tested]
    alone = np.bincount(cases, present.sum(axis=1))[cases] == 1
    truth = np.where(alone[:, None], table.codes[tested, None], table.part_codes[tested])
    row, part = np.nonzero(present & (truth != NO_LABEL))
    return pd.DataFrame(
        {
            "part": part,
            "case": cases[row],
            "alone": alone[row],
            "miss": answers.parts[row, part] - truth[row, part],
            "copy_miss": contest.held_out[best].codes[row] - truth[row, part],
        }
    )


def _by_case(values: pd.Series, cases: pd.Series) -> Array:
    """One value for each case, since its parts are not independent."""
    return values.groupby(cases).mean().to_numpy()


def verdict(parts: pd.DataFrame) -> str:
    """Judge one view's `held_out_parts`. Only parts among others show whether causes are found."""
    among = parts[~parts.alone]
    if len(among) < ENOUGH:
        return "checked only alone" if parts.alone.sum() >= ENOUGH else "unchecked"
    gain = estimate(_by_case(among.copy_miss.abs() - among.miss.abs(), among.case))
    bias = estimate(_by_case(among.miss, among.case))
    if bias.sign and abs(bias.mean) > SMALL_BIAS:
        return "too high" if bias.sign > 0 else "too low"
    return gain.word("useful", "worse than copying", "no clear gain")
