"""The sentences, tables and figures of the page for a reader's table."""

from functools import partial
from itertools import compress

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
from mcl_lab.tables.contest import BASELINES, Contest, name_of
from mcl_lab.tables.methods import LIKELIHOOD, TREES
from mcl_lab.tables.run import GradedTable, Settings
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


def evidence(result: GradedTable) -> tuple[Table, Contest]:
    """The table as it was read, and the contest of the methods on it."""
    return result._table, result._contest


def _measure(table: Table) -> str:
    return "mean absolute error in grades" if table.ordered else "share of wrong labels"


def what_was_read(table: Table) -> list[str]:
    codes = table.codes[first_rows(table.cases)]
    counts = ", ".join(f"{name} ({(codes == k).sum():,})" for k, name in enumerate(table.classes))
    unlabelled = f"{(codes == NO_LABEL).sum():,} are unlabelled"
    size = f"{len(table.X):,} rows, of which {unlabelled}."
    if table.case:
        most = page.count(np.bincount(table.cases).max(), "row")
        size = f"{len(table.X):,} rows make {len(codes):,} cases of up to {most}; {unlabelled}."
    subjects = f"Each {'case' if table.case else 'row'} counts as its own subject."
    if table.subjects is not None:
        subjects = f"They belong to {len(set(table.subjects)):,} subjects."
    classes = f"Grades, lowest first: {counts}."
    if not table.ordered:
        classes = (
            f"Classes: {counts}. No order was given, so the max-coupled methods do not apply; "
            "set grades to try them."
        )
        if "-1" in table.classes:
            classes += " The label -1 counts as a class. If it means unlabelled, set missing."
    present = present_views(table.X, table.views)
    views = ", view ".join(f"{v} is in {n:,} rows" for v, n in enumerate(present.sum(axis=0), 1))
    without_part = len(codes) - len(set(table.cases[table.has_part]))
    sentences = [f"{size} {subjects}", classes]
    if len(table.views) > 1:
        sentences.append(f"View {views}, and {present.all(axis=1).sum():,} rows have every view.")
    if without_part:
        sentences.append(
            f"Cases with nothing in any view: {without_part:,}. They get the lowest grade by rule, "
            "and count in no error below."
        )
    if table.unused:
        sentences.append(f"No method sees these columns: {listed(table.unused, 50)}.")
    nothing = "Nothing was merged, skipped or taken as missing, blank cells aside."
    return sentences + (table.notes or [nothing])


def _rivals(table: Table, contest: Contest, method: str, verdict: str) -> list[str]:
    """The methods than which this one is clearly better, or worse."""
    name = name_of(method, table)
    return [
        row.against for row in contest.comparisons if (row.what, row.verdict) == (name, verdict)
    ]


def _why_chosen(table: Table, settings: Settings, contest: Contest) -> str:
    baseline = name_of(contest.baseline, table)
    if settings.method:
        return "as you asked"
    if baseline in _rivals(table, contest, contest.chosen, "better"):
        return f"which clearly beats the best baseline, {baseline}"
    if contest.chosen in (LIKELIHOOD, TREES.name):
        return "a method that grades each part, and that no other clearly beats"
    return (
        f"a {'baseline' if contest.chosen in BASELINES else 'method'} that no other clearly beats"
    )


def _how_good(table: Table, contest: Contest, method: str) -> str:
    once = first_rows(table.cases[contest.tested])
    right = (contest.held_out[method].codes == table.codes[contest.tested])[once].mean()
    error = round(contest.errors.error[contest.errors.method == method].mean(), 9)
    if not table.ordered:
        return f"is right {1 - error:.0%} of the time"
    return f"is right {right:.0%} of the time, and is off by {error:.2f} grades on average"


def answer(table: Table, settings: Settings, contest: Contest) -> list[str]:
    """Which method answered and why, how good it is, and whether its parts' grades hold."""
    why, unit = _why_chosen(table, settings, contest), "cases" if table.case else "rows"
    return [
        "" if settings.data else "This is the synthetic example: invented inspections of bridges.",
        f"The predictions come from {name_of(contest.chosen, table)}, {why}.",
        f"On {unit} that it has not seen, it {_how_good(table, contest, contest.chosen)}. "
        f"Always giving the commonest label {_how_good(table, contest, 'constant')}.",
        *trust(table, contest),
    ]


def confusion(result: GradedTable) -> Captioned:
    counts = result.confusion
    right = pd.Series(np.diag(counts), counts.index)
    found, confirmed = (right / counts.sum(axis=axis) for axis in (1, 0))
    shown = counts.add_prefix("predicted ").astype(object)
    shown["sensitivity"] = found.map("{:.0%}".format, na_action="ignore")
    shown = shown.rename("true {}".format)
    shown.loc["rightly predicted"] = [*confirmed.map("{:.0%}".format, na_action="ignore"), ""]
    return shown, (
        f"True against predicted labels of {counts.to_numpy().sum():,} held-out cases, from the "
        "first repeat. Sensitivity is the share of a true label's cases that were given that label."
    )


def sharing(contest: Contest) -> str:
    """Which files hold the reader's rows."""
    model = (
        "To share the model, hand on model.json alone. It holds fitted numbers, each column's "
        "range and quantiles, and the names of columns, categories and labels, but no training row."
    )
    return (
        "predictions.csv holds your rows' ids and labels, and this page and its notebook show "
        f"some of them. {KEEPS_ROWS if contest.to_save.fit.keeps_rows else model}"
    )


def to_check(table: Table, settings: Settings, contest: Contest) -> list[str]:
    sentences = []
    if winners := _rivals(table, contest, contest.chosen, "worse"):
        sentences.append(f"The method that answered clearly loses to {page.listed(winners)}.")
    if name_of("constant", table) not in _rivals(table, contest, contest.chosen, "better"):
        sentences.append("The predictions do not clearly beat always giving the commonest label.")
    means = contest.errors.groupby("method", sort=False).error.mean().round(9)
    if means.min() < means[contest.chosen] and not settings.method:
        sentences.append(
            f"The lowest error, {means.min():.2f}, is that of {name_of(means.idxmin(), table)}, "
            f"but its lead is not clear. To use it anyway, set method to {means.idxmin()}."
        )
    if contest.model.fit.keeps_rows:
        sentences.append(contest.to_save.record.caveat or KEEPS_ROWS)
    if table.notes:
        sentences.append("Some cells were not taken as they stand. See what was read, below.")
    return sentences + contest.doubts or ["Nothing stands out, if the table was read as you meant."]


def error_intervals(table: Table, settings: Settings, contest: Contest) -> pd.DataFrame:
    """Each method's mean error and its 95% interval, cut to the errors that can occur."""
    worst, rows = len(table.classes) - 1 if table.ordered else 1, {}
    for method, errors in contest.errors.groupby("method", sort=False).error:
        error = estimate(errors, overlap=1 / (settings.folds - 1))
        low, high = np.clip([error.mean - error.margin, error.mean + error.margin], 0, worst)
        name = f"{'baseline: ' * (method in BASELINES)}{name_of(method, table)}"
        colour = BLUE if method == contest.chosen else GREY
        rows[name] = {"error": error.mean, "from": low, "to": high, "colour": colour}
    return pd.DataFrame.from_dict(rows, orient="index")


def error_figure(table: Table, settings: Settings, contest: Contest) -> Figure:
    intervals = error_intervals(table, settings, contest)
    fig, ax = plt.subplots(figsize=(5.6, 1 + 0.27 * len(intervals)))
    colours = intervals.pop("colour")
    ax.hlines(intervals.index, intervals["from"], intervals["to"], colours)
    ax.scatter(intervals.error, intervals.index, color=colours, clip_on=False, zorder=3)
    ax.set(xlabel=_measure(table), xlim=(0, None), ylim=(len(intervals) - 0.5, -0.5))
    ax.set_title("Your table" if settings.data else "The synthetic example")
    ax.grid(axis="y", alpha=0.25)
    return fig


def error_table(table: Table, settings: Settings, contest: Contest) -> Captioned:
    intervals = error_intervals(table, settings, contest).drop(columns="colour")
    caption = f"Each method's {_measure(table)}, with its 95% interval."
    return intervals.round(9).map("{:.3f}".format), caption


def strongest(drivers: pd.DataFrame) -> pd.DataFrame:
    ranked = drivers.assign(size=-drivers.weight.abs().round(6))
    return ranked.sort_values(["view", "size", "column"]).groupby("view").head(TOP)


def drivers(table: Table, contest: Contest) -> Captioned:
    top = strongest(parts.drivers(table, contest))
    if table.ordered:
        model = "parts" if table.case else "likelihood"
        source = f"the {model} model. A positive weight raises the grade"
    else:
        source = "a logistic regression on that view alone, for the class that it favours most"
    return (
        top.assign(view="view " + top.view.astype(str), weight=top.weight.map("{:+z.2f}".format))
        .set_index(["view", "column"])
        .loc[:, ["weight"] if table.ordered else ["weight", "favours"]],
        f"Up to {TOP} columns of each view, by their weight per standard deviation in {source}.",
    )


def odds(result: GradedTable) -> Captioned | None:
    if not result._table.ordered:
        return None
    ratios = result._odds_ratios
    clearest = np.log(ratios.odds_ratio).abs() / np.log(ratios.high / ratios.low).clip(1e-3)
    top = strongest(ratios.assign(weight=clearest)).astype({"view": str})
    top = top.set_index(["view " + top.view, "column"])[["odds_ratio", "low", "high"]]
    return top.map("{:g}".format).set_axis(["odds ratio", "from", "to"], axis=1), (
        "How many times one more unit multiplies a part's odds of a higher grade, with its 95% "
        "interval. The intervals hold only if the "
        "model does and the cases are unrelated. odds_ratios.csv has every column."
    )


def dependence(table: Table, contest: Contest) -> Captioned | None:
    if (table.part_codes != NO_LABEL).any() or np.bincount(table.cases, table.has_part).max() < 2:
        return None
    moves = on_one_thread(partial(parts.over_dependence, table, contest)).round(9)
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


def part_checks(table: Table, contest: Contest) -> pd.DataFrame:
    """For each view, or for the parts of cases: the grades that could be checked, and how."""

    def mean(values: pd.Series, spec: str = ".2f") -> str:
        return format(round(values.mean(), 9), spec) if len(values) else "–"

    known, checks = parts.held_out_parts(table, contest), {}
    for v in range(table.part_codes.shape[1]):
        own = known[known.part == v]
        alone, among = own[own.alone], own[~own.alone]
        checks["parts" if table.case else f"view {v + 1}"] = {
            "alone": str(len(alone)),
            "error, alone": mean(alone.miss.abs()),
            "among others": str(len(among)),
            "error, among others": mean(among.miss.abs()),
            "bias, among others": mean(among.miss, "+z.2f"),
            "error of copying": mean(among.copy_miss.abs()),
            "verdict": parts.verdict(own),
        }
    return pd.DataFrame(checks)


def trust(table: Table, contest: Contest) -> list[str]:
    if not table.ordered:
        return ["The classes have no order, so the views have no grades of their own."]
    if parts.part_method(contest) != contest.chosen:
        return ["That method grades no parts. For their grades, set method to likelihood."]
    verdicts = part_checks(table, contest).loc["verdict"]
    names = ["the parts"] if table.case else [f"the view of {n}" for n in table.encoding.view_names]
    sentences = [
        f"The grades of {page.listed(compress(names, verdicts == verdict))} {VERDICTS[verdict]}."
        for verdict in verdicts.unique()
    ]
    if verdicts.isin(["unchecked", "checked only alone"]).any():
        sentences[-1] += (
            f" To check them, grade the parts of {parts.ENOUGH} or more cases that have several, "
            "and set part_grades. Until then, take each cause as a guess."
        )
    correlated = contest.model.record.design.correlated
    if verdicts.isin(["too low", "worse than copying"]).any() and correlated is False:
        sentences[-1] += " Parts that move together can cause this: try setting correlated."
    return sentences


def checked_parts(table: Table, contest: Contest) -> Captioned | str:
    if not table.ordered:
        return "The classes have no order, so there is nothing to check."
    return part_checks(table, contest), (
        "Held-out parts of known grade, alone in their case or among others, as graded by "
        f"{name_of(parts.part_method(contest), table)}. Copying gives each part the best "
        "prediction for its case. Errors are in grades."
    )


def first_predictions(contest: Contest) -> pd.DataFrame:
    """Turned to fit a page, with two decimals, and without what these rows leave blank."""
    first = contest.predictions.head(3).set_index("row").astype(object).fillna("")
    first = first.map(lambda cell: f"{cell:.2f}" if isinstance(cell, float) else cell)
    return first.loc[:, ~first.isin(["", False]).all()].rename("row {}".format).T
