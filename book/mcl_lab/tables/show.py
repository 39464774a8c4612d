"""The sentences, tables and figures of the page for a reader's table."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab import page
from mcl_lab.intervals import estimate
from mcl_lab.palette import BLUE, GREY
from mcl_lab.parallel import on_one_thread
from mcl_lab.parts import first_rows
from mcl_lab.tables import part_checks as parts
from mcl_lab.tables.methods import BASELINES
from mcl_lab.tables.run import GradedTable
from mcl_lab.tables.spreadsheet import listed
from mcl_lab.tables.user_table import Table

Captioned = tuple[pd.DataFrame, str]
TOP = 6  # columns shown for each view
KEEPS_ROWS = "The method that you named needs its training rows, so model.npz holds them, labelled."
VERDICTS = {
    "useful": "are useful: they beat giving each part its case's grade, and show no large bias",
    "no clear gain": "are not clearly better than giving each part its case's grade",
    "worse than copying": "cannot be trusted: giving each part its case's grade does better",
    "too high": "cannot be trusted: they run too high",
    "too low": "cannot be trusted: they run too low",
    "checked only alone": "are checked where a part stands alone, but not among others",
    "unchecked": "cannot be trusted, since too few are known to check them",
}


def what_was_read(table: Table) -> list[str]:
    codes = table.codes[first_rows(table.cases)]
    counts = ", ".join(
        f"{name} ({(codes == k).sum():,})" for k, name in enumerate(table.classes)
    )
    unlabelled = f"{(codes == NO_LABEL).sum():,} are unlabelled"
    size = f"{len(table.X):,} rows, of which {unlabelled}."
    if table.case:
        most = page.count(np.bincount(table.cases).max(), "row")
        size = f"{len(table.X):,} rows make {len(codes):,} cases of up to {most}; {unlabelled}."
    classes = f"Grades, lowest first: {counts}."
    if not table.ordered:
        classes = (
            f"Classes: {counts}. No order was given, so the max-coupled methods do not apply; "
            "set grades to try them."
        )
        if "-1" in table.classes:
            classes += (
                " The label -1 counts as a class. If it means unlabelled, set missing."
            )
    present = present_views(table.X, table.views)
    views = ", view ".join(
        f"{v} is in {n:,} rows" for v, n in enumerate(present.sum(axis=0), 1)
    )
    without_part = len(codes) - len(set(table.cases[table.has_part]))
    sentences = [size, classes]
    if len(table.views) > 1:
        sentences.append(
            f"View {views}, and {present.all(axis=1).sum():,} rows have every view."
        )
    if without_part:
        sentences.append(
            f"Cases with nothing in any view: {without_part:,}. They get the lowest grade by rule, "
            "and count in no error below."
        )
    if table.unused:
        sentences.append(f"No method sees these columns: {listed(table.unused, 50)}.")
    nothing = "Nothing was merged, skipped or taken as missing, blank cells aside."
    return sentences + (table.notes or [nothing])


def scores(result: GradedTable) -> pd.DataFrame:
    """Each method's error, its interval within the errors that can occur, and its share right."""
    table, rows = result.table, {}
    worst = len(table.classes) - 1 if table.ordered else 1
    once = first_rows(table.cases[result.tested])
    for method, errors in result.by_fold.items():
        error = estimate(errors, overlap=result.overlap)
        low, high = np.clip(
            [error.mean - error.margin, error.mean + error.margin], 0, worst
        )
        is_right = result.held_out[method].codes == table.codes[result.tested]
        rows[method] = error.mean, low, high, is_right[once].mean()
    return pd.DataFrame(rows, ["error", "from", "to", "right"]).T.round(9)


def _rivals(result: GradedTable, verdict: str) -> list[str]:
    """The methods than which the chosen one is clearly "better", or "worse"."""
    pairs = [pair for pair, row in result.comparisons.items() if row.verdict == verdict]
    return [rival for method, rival in pairs if method == result.method]


def independence(table: Table) -> str:
    """What the tests took as independent, on which every figure rests."""
    count = len(set(table.groups))
    if table.subject:
        columns = page.listed(map(repr, table.subject))
        return (
            f"The {count:,} subjects in {columns} were taken as independent, so no "
            "method was tested on a subject that it had learnt from."
        )
    unit = "case" if table.case else "row"
    return (
        f"The {count:,} {unit}s were taken as independent, as if each came from a "
        "different subject."
    )


def answer(result: GradedTable, is_example: bool) -> list[str]:
    """Which method answered and why, how good it is, and what the saved model is."""
    why = f"a {'baseline' if result.method in BASELINES else 'method'} that no other clearly beats"
    if result.settings.method:
        why = "as you asked"
    elif result.baseline in _rivals(result, "better"):
        why = f"which clearly beats the best baseline, {result.titles[result.baseline]}"
    unit, is_good = (
        "cases" if result.table.case else "rows",
        "is right {right:.0%} of the time",
    )
    is_good += (
        ", and is off by {error:.3f} grades on average" if result.table.ordered else ""
    )
    scored = scores(result)
    ours, constant = (
        is_good.format(**scored.loc[m]) for m in (result.method, "constant")
    )
    return [
        independence(result.table),
        "This is a synthetic example: invented inspections of bridges."
        if is_example
        else "",
        f"The predictions come from {result.titles[result.method]}, {why}. On {unit} that it has "
        f"not seen, it {ours}. Always giving the commonest label {constant}.",
        result.to_save.record.caveat,
    ]


def confusion(result: GradedTable) -> Captioned:
    counts = result.confusion
    right, percent = pd.Series(np.diag(counts), counts.index), "{:.0%}".format
    shown = counts.add_prefix("predicted ").astype(object)
    shown["sensitivity"] = (right / counts.sum(axis=1)).map(percent, na_action="ignore")
    shown = shown.rename("true {}".format)
    shown.loc["precision"] = [
        *(right / counts.sum()).map(percent, na_action="ignore"),
        "",
    ]
    return shown, (
        "The first repeat's held-out answers. Sensitivity is the share of a row that is right, and "
        "precision that of a column."
    )


def to_check(result: GradedTable) -> list[str]:
    sentences, best = [], result.means.idxmin()
    if winners := [result.titles[rival] for rival in _rivals(result, "worse")]:
        sentences.append(
            f"The method that answered clearly loses to {page.listed(winners)}."
        )
    if "constant" not in _rivals(result, "better"):
        sentences.append(
            "The predictions do not clearly beat always giving the commonest label."
        )
    if result.means[best] < result.means[result.method] and not result.settings.method:
        sentences.append(
            f"The lowest error, {result.means[best]:.3f}, is that of {result.titles[best]}, "
            f"but its lead is not clear. To use it anyway, set method to {best}."
        )
    if result.to_save.fit.keeps_rows:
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
    return [*sentences, *result.doubts, *_trust(result)]


def _titled(result: GradedTable) -> pd.DataFrame:
    return scores(result).rename(
        lambda m: f"{'baseline: ' * (m in BASELINES)}{result.titles[m]}"
    )


def error_figure(result: GradedTable, is_example: bool) -> Figure:
    errors = _titled(result)
    fig, ax = plt.subplots(figsize=(5.6, 1 + 0.27 * len(errors)))
    colours = [BLUE if method == result.method else GREY for method in result.methods]
    ax.hlines(errors.index, errors["from"], errors["to"], colours)
    ax.scatter(errors.error, errors.index, color=colours, clip_on=False, zorder=3)
    ax.set(xlabel=result.measure.name, xlim=(0, None), ylim=(len(errors) - 0.5, -0.5))
    ax.set_title("The synthetic example" if is_example else "Your table")
    ax.grid(axis="y", alpha=0.25)
    return fig


def error_table(result: GradedTable) -> Captioned:
    errors = _titled(result)
    return errors.map("{:.3f}".format).assign(
        right=errors.right.map("{:.0%}".format)
    ), (
        f"Mean {result.measure.name} with its 95% interval, and the first repeat's share right."
    )


def drivers(result: GradedTable) -> Captioned:
    ranked = result.drivers.assign(
        size=-result.drivers.weight.astype(float).abs().round(4)
    )
    top = ranked.sort_values(["view", "size", "column"]).groupby("view").head(TOP)
    top = top.set_index(["view " + top.view.astype(str), "column"])
    shown = top[["weight"]].map("{:+z.2f}".format)
    caption = (
        f"Up to {TOP} columns of each view, by their weight per standard deviation in"
    )
    if not result.table.ordered:
        caption += " a logistic regression on that view alone, for the class that it favours most."
        return shown.assign(favours=top.favours), caption
    shown[["odds ratio", "from", "to"]] = top[["odds_ratio", "low", "high"]].map(
        "{:g}".format
    )
    return shown, (
        f"{caption} {result.titles['likelihood']}. A positive weight raises the grade. One more "
        "unit multiplies a part's odds of a higher grade by the odds ratio, whose 95% interval "
        "holds if the model does and the cases are unrelated. odds_ratios.csv has every column."
    )


def dependence(result: GradedTable) -> Captioned | None:
    table = result.table
    if (table.part_codes != NO_LABEL).any() or np.bincount(
        table.cases, table.has_part
    ).max() < 2:
        return None
    moves = on_one_thread(partial(parts.over_dependence, result)).round(9)
    columns = {
        "grades that change": moves.moved.map("{:.0%}".format),
        "mean change": moves.move.map("{:+z.2f}".format),
        "log loss of the labels": moves.loss.map("{:.3f}".format),
    }
    return pd.DataFrame(columns).rename("dependence {:g}".format), (
        "No part is graded, so the parts' grades rest on an assumption: how much the parts of a "
        "case move together, from 0 to 1. This is how the trees' grades of parts with others in "
        "their case change with it. A lower log loss suits the cases, but may not suit the parts."
    )


def part_checks(result: GradedTable) -> pd.DataFrame:
    """For each view, or for the parts of cases: the grades that could be checked, and how."""

    def mean(values: pd.Series, spec: str = ".2f") -> str:
        return format(round(values.mean(), 9), spec) if len(values) else "–"

    known, checks = parts.held_out_parts(result), {}
    for v in range(result.table.part_codes.shape[1]):
        own = known[known.part == v]
        alone, among = own[own.alone], own[~own.alone]
        checks["the parts" if result.table.case else f"view {v + 1}"] = {
            "alone": str(len(alone)),
            "error, alone": mean(alone.miss.abs()),
            "among others": str(len(among)),
            "error, among others": mean(among.miss.abs()),
            "bias, among others": mean(among.miss, "+z.2f"),
            "error of copying": mean(among.copy_miss.abs()),
            "verdict": parts.verdict(own),
        }
    return pd.DataFrame(checks)


def _trust(result: GradedTable) -> list[str]:
    """Whether the parts' grades hold."""
    if not result.table.ordered:
        return ["The classes have no order, so the views have no grades of their own."]
    if parts.part_method(result) != result.method:
        return [
            "The method that answered grades no parts. For that, set method to likelihood."
        ]
    verdicts = part_checks(result).loc["verdict"]
    sentences = [
        f"The grades of {page.listed(verdicts.index[verdicts == verdict])} {VERDICTS[verdict]}."
        for verdict in verdicts.unique()
    ]
    if verdicts.isin(["unchecked", "checked only alone"]).any():
        sentences[-1] += (
            f" To check them, grade the parts of {parts.ENOUGH} or more cases that have several, "
            "and set part_grades. Until then, take each cause as a guess."
        )
    if (
        verdicts.isin(["too low", "worse than copying"]).any()
        and not result.design.correlated
    ):
        sentences[-1] += (
            " Parts that move together can cause this: try setting correlated."
        )
    return sentences


def checked_parts(result: GradedTable) -> Captioned | str:
    if not result.table.ordered:
        return "The classes have no order, so there is nothing to check."
    return part_checks(result), (
        "Held-out parts of known grade, alone in their case or among others, as graded by "
        f"{result.titles[parts.part_method(result)]}. Copying gives each part the best "
        "prediction for its case. Errors are in grades."
    )


def first_predictions(result: GradedTable) -> Captioned:
    """Turned to fit a page, with two decimals, and without what these rows leave blank."""
    first = result.predictions.head(3).set_index("row").astype(object).fillna("")
    first = first.map(lambda cell: f"{cell:.2f}" if isinstance(cell, float) else cell)
    shown = first.loc[:, ~first.isin(["", False]).all()].rename("row {}".format).T
    return shown, "The first rows of predictions.csv, numbered as in your file."


def sharing(result: GradedTable) -> str:
    """Which files hold the reader's rows."""
    model = (
        "To share the model, hand on model.json alone. It holds fitted numbers, each column's "
        "range and quantiles, and the names of columns, categories and labels, but no training row."
    )
    return (
        "predictions.csv holds your rows' ids and labels, and this page and its notebook show "
        f"some of them. {KEEPS_ROWS if result.to_save.fit.keeps_rows else model}"
    )
