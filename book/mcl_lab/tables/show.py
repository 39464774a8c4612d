"""The sentences, tables and figures of the page for a reader's table."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mcl.labels import NO_LABEL
from mcl.parts.cases import first_rows
from mcl.views import present_views
from mcl_lab import page
from mcl_lab.intervals import estimate
from mcl_lab.palette import BLUE, GREY
from mcl_lab.parallel import on_one_thread
from mcl_lab.tables import part_checks
from mcl_lab.tables.methods import BASELINES, LIKELIHOOD, TREES
from mcl_lab.tables.run import MOST_NAMED, GradedTable
from mcl_lab.tables.spelling import listed
from mcl_lab.tables.table import Table

Captioned = tuple[pd.DataFrame, str]
TOP = 6  # columns shown for each view
DIGITS = 9  # so that rounding noise cannot tip a figure that is shown
KEEPS_ROWS = (
    "The method that you named needs its training rows, so model.npz holds them, "
    "labelled."
)
VERDICTS = {
    "useful": "are useful: they beat giving each part its case's grade, and show no "
    "large bias",
    "no clear gain": "are not clearly better than giving each part its case's grade",
    "worse than copying": "are worse than giving each part its case's grade",
    "too high": "run too high",
    "too low": "run too low",
    "checked only alone": "are checked where a part stands alone, but not among others",
    "unchecked": "are not checked, since too few are known",
}


def _unit(table: Table) -> str:
    return "case" if table.case else "row"


def _size(table: Table, labels: pd.Series) -> str:
    unlabelled = f"{(labels == NO_LABEL).sum():,} are unlabelled"
    if not table.case:
        return f"{len(table.X):,} rows, of which {unlabelled}."
    most = page.count(np.bincount(table.cases).max(), "row")
    return (
        f"{len(table.X):,} rows make {len(labels):,} cases of up to {most}; "
        f"{unlabelled}."
    )


def _classes(table: Table, labels: pd.Series) -> str:
    counts = ", ".join(
        f"{name} ({(labels == code).sum():,})"
        for code, name in enumerate(table.classes)
    )
    if table.ordered:
        return f"Grades, lowest first: {counts}."
    return (
        f"Classes: {counts}. No order was given, so the max-coupled methods do not "
        "apply; set grades to try them."
    )


def _views(table: Table) -> str:
    present = present_views(table.X, table.views)
    counts = ", view ".join(
        f"{number} is in {count:,} rows"
        for number, count in enumerate(present.sum(axis=0), 1)
    )
    return f"View {counts}, and {present.all(axis=1).sum():,} rows have every view."


def what_was_read(table: Table) -> list[str]:
    labels = pd.Series(table.codes[first_rows(table.cases)])
    sentences = [_size(table, labels), _classes(table, labels)]
    if len(table.views) > 1:
        sentences.append(_views(table))
    n_empty = len(labels) - len(set(table.cases[table.has_part]))
    if n_empty:
        sentences.append(
            f"Cases with nothing in any view: {n_empty:,}. They get the lowest grade "
            "by rule, and count in no error below."
        )
    if table.unused:
        unused = listed(table.unused, MOST_NAMED)
        sentences.append(f"No method sees these columns: {unused}.")
    nothing = "Nothing was merged, skipped or taken as missing, blank cells aside."
    return sentences + (table.notes or [nothing])


def scores(result: GradedTable) -> pd.DataFrame:
    """Each method's `error` and share `right` in the first repeat, over the cases.

    `all repeats` is the error over every repeat, and `from` and `to` are its interval.
    """
    table = result.table
    worst = len(table.classes) - 1 if table.ordered else 1
    rows = {}
    for method, errors in result.by_fold.items():
        misses = result.misses(result.held_out[method].codes, result.tested)
        overall = estimate(errors, overlap=result.overlap)
        rows[method] = {
            "right": np.mean(misses == 0),
            "error": misses.mean(),
            "all repeats": overall.mean,
            "from": max(overall.mean - overall.margin, 0),
            "to": min(overall.mean + overall.margin, worst),
        }
    return pd.DataFrame(rows).T.round(DIGITS)


def _clearly_beats(result: GradedTable, rival: str) -> bool:
    comparison = result.comparisons.get((result.method, rival))
    return comparison is not None and comparison.verdict == "better"


def independence(table: Table) -> str:
    """What the tests took as independent, on which every figure rests."""
    count = len(set(table.groups))
    if table.subject:
        columns = page.listed(map(repr, table.subject))
        return (
            f"The {count:,} subjects in {columns} were taken as independent, so no "
            "method was tested on a subject that it had learnt from."
        )
    return (
        f"The {count:,} {_unit(table)}s were taken as independent, as if each came "
        "from a different subject."
    )


def _why_chosen(result: GradedTable) -> str:
    if result.settings.method:
        return "as you asked"
    if result.winners:
        return "the best method that keeps no training rows"
    if _clearly_beats(result, result.baseline):
        baseline = result.titles[result.baseline]
        return f"a method that clearly beats the best baseline, {baseline}"
    if result.method == result.means.idxmin():
        return "the method with the lowest error"
    kind = "baseline" if result.method in BASELINES else "method"
    return f"a {kind} that no other clearly beats"


def _how_good(score: pd.Series, is_ordered: bool) -> str:
    right = f"is right {score.right:.0%} of the time"
    if not is_ordered:
        return right
    return f"{right}, and is off by {score.error:.3f} grades on average"


def _better_choice(result: GradedTable) -> str:
    """Name a method that would do clearly better than the one that answered."""
    if not result.winners:
        return ""
    winner = result.winners[0]
    cost = " Its model holds your training rows." if result.keeps_rows(winner) else ""
    return (
        f"You would do clearly better with {result.titles[winner]}. Over all repeats "
        f"its error is {result.means[winner]:.3f}, against "
        f"{result.means[result.method]:.3f}.{cost} To use it, set method to {winner}."
    )


def answer(result: GradedTable, is_example: bool) -> list[str]:
    """Which method answered and why, what it is, and how good it is."""
    table, scored = result.table, scores(result)
    ours = _how_good(scored.loc[result.method], table.ordered)
    constant = _how_good(scored.loc["constant"], table.ordered)
    example = "This is a synthetic example: invented inspections of bridges."
    return [
        f"{independence(table)} {example}" if is_example else independence(table),
        f"The predictions come from {result.titles[result.method]}, "
        f"{_why_chosen(result)}. This method {result.methods[result.method].what}.",
        f"On {_unit(table)}s that it has not seen, it {ours}. "
        f"Always giving the commonest label {constant}.",
        _better_choice(result),
    ]


def _percent(shares: pd.Series) -> pd.Series:
    return shares.map("{:.0%}".format, na_action="ignore")


def confusion(result: GradedTable) -> Captioned:
    counts = result.confusion
    right = pd.Series(np.diag(counts), counts.index)
    shown = counts.add_prefix("predicted ").astype(object)
    shown["sensitivity"] = _percent(right / counts.sum(axis=1))
    shown = shown.rename("true {}".format)
    shown.loc["precision"] = [*_percent(right / counts.sum(axis=0)), ""]
    return shown, (
        "The confusion matrix of the held-out predictions. Sensitivity is the share of "
        "a row that is right, and precision that of a column."
    )


def to_check(result: GradedTable) -> list[str]:
    sentences = []
    if not _clearly_beats(result, "constant"):
        sentences.append(
            "The predictions do not clearly beat always giving the commonest label."
        )
    best = result.means.idxmin()
    is_ahead = result.means[best] < result.means[result.method]
    if is_ahead and not (result.winners or result.settings.method):
        sentences.append(
            f"The lowest error over all repeats, {result.means[best]:.3f}, is that of "
            f"{result.titles[best]}, but its lead is not clear. To use it anyway, set "
            f"method to {best}."
        )
    if result.model.fit.keeps_rows:
        sentences.append(KEEPS_ROWS)
    if not result.table.is_checked:
        sentences.append(
            "As insist says, no code for a missing value and no wrong order of the "
            "grades was looked for."
        )
    if result.notes:
        sentences.append(
            "Some cells were not taken as they stand. They are listed below."
        )
    return [*sentences, *result.doubts, *_trust_in_parts(result)]


def _titled_scores(result: GradedTable) -> pd.DataFrame:
    def title(method: str) -> str:
        prefix = "baseline: " if method in BASELINES else ""
        return prefix + result.titles[method]

    return scores(result).rename(title)


def error_figure(result: GradedTable, is_example: bool) -> Figure:
    errors = _titled_scores(result)
    colours = [BLUE if method == result.method else GREY for method in result.methods]
    fig, ax = plt.subplots(figsize=(5.6, 1 + 0.27 * len(errors)))
    ax.hlines(errors.index, errors["from"], errors["to"], colours)
    means = errors["all repeats"]
    ax.scatter(means, errors.index, color=colours, clip_on=False, zorder=3)
    ax.set_xlabel(result.measure.name)
    ax.set_xlim(left=0)
    ax.set_ylim(len(errors) - 0.5, -0.5)
    ax.set_title("The synthetic example" if is_example else "Your table")
    ax.grid(axis="y", alpha=0.25)
    return fig


def error_table(result: GradedTable) -> Captioned:
    errors = _titled_scores(result)
    shown = errors.map("{:.3f}".format).assign(right=_percent(errors.right))
    return shown, (
        f"Each method's {result.measure.name}, over the held-out "
        f"{_unit(result.table)}s. The first two columns are for the first repeat, "
        "whose answers are in predictions.csv. The others give the error over all "
        "repeats, with its 95% interval."
    )


def drivers(result: GradedTable) -> Captioned:
    sizes = result.drivers.weight.astype(float).abs().round(4)
    ranked = result.drivers.assign(size=-sizes).sort_values(["view", "size", "column"])
    top = ranked.groupby("view").head(TOP)
    top = top.set_index(["view " + top.view.astype(str), "column"])
    shown = top[["weight"]].map("{:+z.2f}".format)
    caption = (
        f"Up to {TOP} columns of each view, by their weight per standard deviation"
    )
    if not result.table.ordered:
        return shown.assign(favours=top.favours), (
            f"{caption} in a logistic regression on that view alone, for the class "
            "that the column favours most."
        )

    caption += f" in {result.titles[LIKELIHOOD]}. A positive weight raises the grade."
    if not result.knows_dependence(LIKELIHOOD):
        return shown, (
            f"{caption} Odds ratios depend on how the parts move together, which this "
            "table cannot show. If they are independent, set correlated to false."
        )
    ratios = top[["odds_ratio", "low", "high"]]
    shown[["odds ratio", "from", "to"]] = ratios.map("{:g}".format, na_action="ignore")
    caption += (
        " One more unit multiplies a part's odds of a higher grade by the odds ratio, "
        "which comes with its 95% interval."
    )
    if ratios.isna().any(axis=None):
        caption += (
            " A ratio is left out where the data set no bound to it, as when a column "
            "all but separates the grades."
        )
    return shown, caption


def dependence(result: GradedTable) -> Captioned | None:
    """How the parts' grades change with the dependence, if none of them is known."""
    table = result.table
    largest_case = np.bincount(table.cases, table.has_part).max()
    if largest_case < 2 or (table.part_codes != NO_LABEL).any():
        return None
    measure = partial(part_checks.over_dependence, result.rows, result.design)
    moves = on_one_thread(measure).round(DIGITS)
    columns = {
        "grades that change": _percent(moves.moved),
        "mean change": moves.move.map("{:+z.2f}".format),
        "log loss of the labels": moves.loss.map("{:.3f}".format),
    }
    return pd.DataFrame(columns).rename("dependence {:g}".format), (
        "How the trees' grades of parts with others in their case change with the "
        "dependence, which says how much a case's parts move together, from 0 to 1. A "
        "lower log loss suits the cases, but may not suit the parts."
    )


def _mean(values: pd.Series, spec: str = ".2f") -> str:
    return format(round(values.mean(), DIGITS), spec) if len(values) else "–"


def _part_checks(result: GradedTable) -> pd.DataFrame:
    """For each view, or for the cases' rows: how the known grades were met."""
    checks = {}
    for number, known in enumerate(result.known_parts(), 1):
        alone = known[known.alone]
        among = known[~known.alone]
        checks["the parts" if result.table.case else f"view {number}"] = {
            "alone": str(len(alone)),
            "error, alone": _mean(alone.miss.abs()),
            "among others": str(len(among)),
            "error, among others": _mean(among.miss.abs()),
            "bias, among others": _mean(among.miss, "+z.2f"),
            "error of copying": _mean(among.copy_miss.abs()),
            "verdict": part_checks.verdict(known),
        }
    return pd.DataFrame(checks)


def _trust_in_parts(result: GradedTable) -> list[str]:
    """Whether the parts' grades are given, and how well they held."""
    if not result.table.ordered:
        return ["The classes have no order, so the views have no grades of their own."]
    if result.part_method != result.method:
        return [
            "The method that answered grades no parts. For that, set method to "
            "likelihood."
        ]
    grade_some = (
        f"grade the parts of {part_checks.ENOUGH} or more cases that have several, and "
        "set part_grades"
    )
    if not result.knows_dependence(result.method):
        statement = "if they are independent, set correlated to false"
        if result.method == TREES:
            statement = "set dependence to a number, which is 0 if they are independent"
        elif result.method != LIKELIHOOD:
            statement += " and method to likelihood"
        return [
            "The parts' grades and the causes are left blank, since this table cannot "
            f"show how the parts of a case move together. To get them, {grade_some}; "
            f"or {statement}."
        ]

    verdicts = _part_checks(result).loc["verdict"]
    sentences = []
    for verdict in verdicts.unique():
        whose = page.listed(verdicts.index[verdicts == verdict])
        sentences.append(f"The grades of {whose} {VERDICTS[verdict]}.")
    if result.model.record.withholds_parts:
        sentences[-1] += " So the parts' grades and the causes are left blank."
        if not result.design.correlated:
            sentences[-1] += (
                " Parts that move together can cause this: try setting correlated."
            )
    elif verdicts.isin(["unchecked", "checked only alone"]).any():
        sentences[-1] += f" To check them, {grade_some}."
    return sentences


def checked_parts(result: GradedTable) -> Captioned | str:
    if not result.table.ordered:
        return "The classes have no order, so there is nothing to check."
    return _part_checks(result), (
        "Held-out parts of known grade, alone in their case or among others, as graded "
        f"by {result.titles[result.part_method]}. Copying gives each part the best "
        "prediction for its case. Errors are in grades."
    )


def _as_shown(cell: object) -> object:
    if pd.isna(cell):
        return ""
    return f"{cell:.2f}" if isinstance(cell, float) else cell


def first_predictions(result: GradedTable) -> Captioned:
    """The first rows, turned to fit a page, and without what they leave blank."""
    first = result.predictions.head(3).set_index("row")
    first = first.astype(object).map(_as_shown)
    is_blank = first.isin(["", False]).all()
    shown = first.loc[:, ~is_blank].rename("row {}".format).T
    return shown, "The answers for the first rows, which are numbered as in your file."


def sharing(result: GradedTable) -> str:
    """Which files hold the reader's rows."""
    model = (
        "To share the model, hand on model.json alone. It holds fitted numbers, a "
        "summary of each column, and the names of columns, labels and categories, but "
        "no training row, and no number or category that only one subject has."
    )
    if result.model.fit.keeps_rows:
        model = KEEPS_ROWS
    return (
        "predictions.csv holds your rows' ids and labels, and this page and its "
        f"notebook show some of them. {model}"
    )
