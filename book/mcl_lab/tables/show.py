"""The sentences, tables and figures of the page for a reader's table."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from mcl.labels import NO_LABEL
from mcl.views import present_views
from mcl_lab import page
from mcl_lab.intervals import estimate
from mcl_lab.palette import BLACK, GREY
from mcl_lab.studies.shared.part_methods import first_rows
from mcl_lab.studies.shared.style import COLOURS, NAMES
from mcl_lab.tables import part_checks as parts
from mcl_lab.tables.cases import CaseTable
from mcl_lab.tables.fit import LIKELIHOOD
from mcl_lab.tables.run import BASELINES, Contest, Settings

TOP = 6  # columns shown for each view
VERDICTS = {
    "useful": "they beat giving each part its case's grade, and show no large bias",
    "no clear gain": "they are not clearly better than giving each part its case's grade",
    "worse than copying": "do not trust them: giving each part its case's grade does better",
    "too high": "do not trust them: they run too high",
    "too low": "do not trust them: they run too low",
    "checked only alone": "they are checked where a part stands alone, but not among others",
    "unchecked": "too few are known to check them, so do not trust them: they can be far off",
}


def _name(method: str, table: CaseTable) -> str:
    return "the parts model" if table.case and method == LIKELIHOOD else NAMES.get(method, method)


def _measure(table: CaseTable) -> str:
    return "mean absolute error in grades" if table.ordered else "share of wrong labels"


def what_was_read(table: CaseTable, settings: Settings) -> list[str]:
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
    sentences = []
    if not settings.data:
        sentences.append(
            "This is the synthetic example: invented inspections of bridges, graded by the worse "
            "of deck and piers."
        )
    sentences += [f"{size} {subjects}", classes]
    if len(table.views) > 1:
        sentences.append(f"View {views}, and {present.all(axis=1).sum():,} rows have every view.")
    if without_part:
        sentences.append(
            f"Cases with nothing in any view: {without_part:,}. They get the lowest grade by rule, "
            "and count in no error below."
        )
    nothing = "Nothing was merged, skipped or taken as missing, blank cells aside."
    return sentences + (table.notes or [nothing])


def recommendation(table: CaseTable, settings: Settings, comparison: Contest) -> list[str]:
    baseline, challenger, chosen = (
        _name(method, table)
        for method in (comparison.baseline, comparison.challenger, comparison.chosen)
    )
    means, advantage = comparison.errors.groupby("method").error.mean(), comparison.advantage
    advice = f"Use {challenger}. It beats the best baseline, {baseline}."
    if advantage.sign <= 0:
        advice = "No method clearly beats the baseline"
        advice += f", {baseline}." if table.case or settings.method else f": use {baseline}."
        advice += f" The best of the others is {challenger}."
    figures = (
        f"The {_measure(table)} is {means[comparison.challenger]:.3f} for {challenger} and "
        f"{means[comparison.baseline]:.3f} for the baseline, an advantage of {advantage:+.3f}."
    )
    if advantage.mean > 0 and not advantage.sign:
        figures += " More labelled rows could settle it."
    sentences = [advice, figures]
    if table.case:
        sentences.append(
            "Each case counts once. The baselines see one row for it: the highest and the mean of "
            "each column, and the number of parts."
        )
        if advantage.mean < 0 and not settings.correlated:
            sentences.append("If the parts of a case tend to be alike, try setting correlated.")
    if settings.method or table.case:
        reason = "as you asked" if settings.method else "since case is set"
        error = f"{means[comparison.chosen]:.3f}"
        sentences.append(f"The predictions come from {chosen}, {reason}. Its error is {error}.")
    return sentences


def error_intervals(table: CaseTable, settings: Settings, comparison: Contest) -> pd.DataFrame:
    """Each method's mean error and its 95% interval, cut to the errors that can occur."""
    worst, rows = len(table.classes) - 1 if table.ordered else 1, {}
    for method, errors in comparison.errors.groupby("method", sort=False).error:
        error = estimate(errors, overlap=1 / (settings.folds - 1))
        low, high = np.clip([error.mean - error.margin, error.mean + error.margin], 0, worst)
        name, colour = _name(method, table), COLOURS.get(method, BLACK)
        if method in BASELINES:
            name, colour = f"baseline: {name}", GREY
        rows[name] = {"error": error.mean, "from": low, "to": high, "colour": colour}
    return pd.DataFrame.from_dict(rows, orient="index")


def show_errors(table: CaseTable, settings: Settings, comparison: Contest) -> None:
    intervals = error_intervals(table, settings, comparison)
    fig, ax = plt.subplots(figsize=(5.6, 1 + 0.27 * len(intervals)))
    colours = intervals.pop("colour")
    ax.hlines(intervals.index, intervals["from"], intervals["to"], colours)
    ax.scatter(intervals.error, intervals.index, color=colours, clip_on=False, zorder=3)
    ax.set(xlabel=_measure(table), xlim=(0, None), ylim=(len(intervals) - 0.5, -0.5))
    ax.set_title("Your table" if settings.data else "The synthetic example")
    ax.grid(axis="y", alpha=0.25)
    alt = "Cross-validated error of each baseline and method, with 95% intervals."
    page.figure(fig, "errors", alt)
    caption = f"Cross-validated {_measure(table)}, with its 95% interval."
    page.table(intervals.round(9).map("{:.3f}".format), caption)


def strongest(drivers: pd.DataFrame) -> pd.DataFrame:
    ranked = drivers.assign(size=-drivers.weight.abs().round(6))
    return ranked.sort_values(["view", "size", "column"]).groupby("view").head(TOP)


def show_drivers(table: CaseTable, comparison: Contest) -> None:
    top = strongest(parts.drivers(table, comparison))
    if table.ordered:
        model = "parts" if table.case else "likelihood"
        source = f"the {model} model. A positive weight raises the grade"
    else:
        source = "a logistic regression on that view alone, for the class that it favours most"
    page.table(
        top.assign(view="view " + top.view.astype(str), weight=top.weight.map("{:+z.2f}".format))
        .set_index(["view", "column"])
        .loc[:, ["weight"] if table.ordered else ["weight", "favours"]],
        f"Up to {TOP} columns of each view, by their weight per standard deviation in {source}.",
    )


def part_checks(table: CaseTable, comparison: Contest) -> pd.DataFrame:
    """For each view, or for the parts of cases: the grades that could be checked, and how."""

    def mean(values: pd.Series, spec: str = ".2f") -> str:
        return format(round(values.mean(), 9), spec) if len(values) else "–"

    known, checks = parts.held_out_parts(table, comparison), {}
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


def trust(table: CaseTable, comparison: Contest, checks: pd.DataFrame) -> list[str]:
    verdicts = checks.loc["verdict"]
    sentences = [
        f"The grades of {'the parts' if table.case else part}: {VERDICTS[verdict]}."
        for part, verdict in verdicts.items()
    ]
    if verdicts.isin(["unchecked", "checked only alone"]).any():
        sentences.append(
            f"To check them, grade the parts of {parts.ENOUGH} or more cases that have several, "
            "and set part_grades. Until then, take each cause as a guess."
        )
    correlated = comparison.model.record.design.correlated
    if verdicts.isin(["too low", "worse than copying"]).any() and not correlated:
        sentences.append("Parts that move together can cause this: try setting correlated.")
    if parts.part_method(comparison) != comparison.chosen:
        sentences.append(
            f"These are the grades of {_name(LIKELIHOOD, table)}, since the predictions come from "
            f"{_name(comparison.chosen, table)}, which has none. Set method to likelihood for them."
        )
    return sentences


def show_trust(table: CaseTable, comparison: Contest) -> None:
    if not table.ordered:
        page.say("The classes have no order, so the views have no grades of their own.")
        return
    checks = part_checks(table, comparison)
    page.say(*trust(table, comparison, checks))
    name = _name(parts.part_method(comparison), table)
    caption = (
        f"Held-out parts of known grade, alone in their case or among others, as graded by {name}. "
        "Copying gives each part the best prediction for its case. Errors are in grades."
    )
    page.table(checks, caption)


def first_predictions(comparison: Contest) -> pd.DataFrame:
    """With two decimals, and without the columns that these rows leave blank."""
    first = comparison.predictions.head(8).set_index("row").fillna("")
    first = first.map(lambda cell: f"{cell:.2f}" if isinstance(cell, float) else cell)
    return first.loc[:, (first != "").any()]
