"""What drives each view of a reader's table, and whether its parts' grades hold."""

import numpy as np
import pandas as pd

from mcl._base import Moments
from mcl.labels import NO_LABEL
from mcl.max_coupling.base import ABSENT
from mcl.views import present_views
from mcl_lab.intervals import estimate
from mcl_lab.parts import assuming_independence
from mcl_lab.tables.contest import Contest
from mcl_lab.tables.fit import Fit
from mcl_lab.tables.methods import LIKELIHOOD, METHODS, TREES, logistic

ENOUGH = 20  # graded parts, for a verdict
DEPENDENCES = (0.0, 0.4, 0.8)
SMALL_BIAS = 0.25  # grades


def drivers(contest: Contest) -> pd.DataFrame:
    """Each view's columns, with their `weight` per standard deviation."""
    return (
        _odds_ratios(contest) if contest.table.ordered else _favoured_classes(contest)
    )


def _favoured_classes(contest: Contest) -> pd.DataFrame:
    """From a logistic regression on each view: the class that a column favours most."""
    table, rows = contest.table, contest.rows.take(contest.rows.codes != NO_LABEL)
    names, records = table.encoding.feature_names, []
    for v, view in enumerate(table.views, 1):
        columns = np.r_[view, table.views[-1].stop : len(names)]
        here = rows.take(present_views(rows.X, [view])[:, 0])
        if len(set(here.codes)) > 1:
            model = logistic().fit(X := here.X[:, columns], here.codes)
            for column, weights in zip(
                columns, (model.coef_ * Moments(X).scale).T, strict=True
            ):
                favoured = table.classes[model.classes_[weights.argmax()]]
                records.append((v, names[column], favoured, weights.max()))
    return pd.DataFrame(records, columns=["view", "column", "favours", "weight"])


def _odds_ratios(contest: Contest) -> pd.DataFrame:
    """From the likelihood model: for one more unit, or against the commonest category."""
    table, encoding = contest.table, contest.table.encoding
    X, names = table.X.copy(), np.array(encoding.feature_names, dtype=object)
    for v, column, place in encoding.places:
        if column.kind == "categories":
            commonest = np.nansum(X[:, place], axis=0).argmax()
            names[place] += f", against {column.values[commonest]}"
            X[:, place.start + commonest] *= 0
        elif (
            column.kind == "yes/no"
            and v < len(table.views)
            and len(encoding.views[v]) == 1
        ):
            X[:, place] = np.nan_to_num(
                X[:, place]
            )  # or only ticked rows might have this view
    counts = present_views(X, table.views).sum(axis=1)
    design = contest.design.model_copy(update={"kinds": bool(counts.max() == 1)})
    rows = table.take(counts > 0)._replace(X=X[counts > 0])
    model = Fit(METHODS[LIKELIHOOD], design).learn(rows).model
    with assuming_independence():
        terms = pd.DataFrame(model.summary()).dropna(subset="odds_ratio")
    frames = []
    for v, view in enumerate(model.views_):
        columns = [*view, *model.shared_]
        moments = Moments(rows.X[present_views(rows.X, [view])[:, 0]][:, columns])
        weights = np.where(
            moments.varies, model.coef_[v] * moments.scale, np.nan
        ).round(4)
        frames.append(
            pd.DataFrame({"view": v + 1, "column": names[columns], "weight": weights})
        )
    odds = np.exp(terms[["estimate", "low", "high"]].clip(-99, 99)).map(
        lambda x: float(f"{x:.3g}")
    )
    found = pd.concat(frames, ignore_index=True)
    found[["odds_ratio", "low", "high"]] = odds.to_numpy()
    return found.dropna(subset="weight")[
        ["view", "column", "odds_ratio", "low", "high", "weight"]
    ]


def over_dependence(contest: Contest) -> pd.DataFrame:
    """How the trees' grades of parts move from those at dependence 0, in cases of several parts."""
    rows, grades, losses = contest.rows, [], []
    among_others = np.bincount(rows.cases)[rows.cases] > 1
    for dependence in DEPENDENCES:
        design = contest.design.model_copy(update={"dependence": dependence})
        model = Fit(METHODS[TREES], design).learn(rows).model
        with assuming_independence():
            grades.append(model.predict(rows.X[among_others]))
        losses.append(model.held_out_loss_)
    moves = np.array(grades) - grades[0]
    columns = {
        "moved": (moves != 0).mean(axis=1),
        "move": moves.mean(axis=1),
        "loss": losses,
    }
    return pd.DataFrame(columns, DEPENDENCES)


def part_method(contest: Contest) -> str:
    """The method whose part grades are checked: the chosen one, if it has any."""
    return (
        LIKELIHOOD if contest.held_out[contest.method].parts is None else contest.method
    )


def held_out_parts(contest: Contest) -> pd.DataFrame:
    """Each held-out part whose grade is known, from part_grades or since it is its case's only one.

    `miss` is its predicted grade minus that one. `copy_miss` is the same for the plain rival, which
    gives every part its case's grade, as predicted by the method that does that best.
    """
    _, cases, labels, part_codes = contest.table.take(contest.tested)
    grades = contest.held_out[part_method(contest)].parts
    assert grades is not None
    alone = np.bincount(cases, (grades != ABSENT).sum(axis=1))[cases] == 1
    truth = np.where(alone[:, None], labels[:, None], part_codes)
    row, part = np.nonzero((grades != ABSENT) & (truth != NO_LABEL))
    known = pd.DataFrame({"part": part, "case": cases[row], "alone": alone[row]})
    known["miss"] = grades[row, part] - truth[row, part]
    known["copy_miss"] = (
        contest.held_out[contest.means.idxmin()].codes[row] - truth[row, part]
    )
    return known


def verdict(parts: pd.DataFrame) -> str:
    """Judge one view's `held_out_parts`. Only parts among others show whether causes are found."""
    among = parts[~parts.alone]
    if len(among) < ENOUGH:
        return "checked only alone" if parts.alone.sum() >= ENOUGH else "unchecked"
    # A case counts once, since its parts are not independent.
    cases = (
        among.assign(gain=among.copy_miss.abs() - among.miss.abs())
        .groupby("case")
        .mean()
    )
    gain, bias = estimate(cases.gain), estimate(cases.miss)
    if bias.sign and abs(bias.mean) > SMALL_BIAS:
        return "too high" if bias.sign > 0 else "too low"
    return gain.word("useful", "worse than copying", "no clear gain")
