"""Sentences, tables and figures on cases whose grade is that of their worst part."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mcl.datasets.graded_parts import GradedParts
from mcl_lab.intervals import Estimate, estimate
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from mcl_lab.studies.shared.part_scores import Entry, Scores

# Each method's name and colour, in the order of the tables.
METHODS = {
    "correlated": ("ours, case effect", RED),
    "likelihood": ("ours, independent parts", ORANGE),
    "per_kind_correlated": ("ours, model per kind, case effect", PURPLE),
    "per_kind": ("ours, model per kind, independent parts", PURPLE),
    "graded_alone": ("graded cases alone", GREEN),
    "copied_label": ("copied label", BLUE),
    "single_parts": ("single-part cases alone", GREY),
    "batch": ("batch", GREY),
    "pooled_logit": ("pooled ordinal regression", GREY),
    "pooled_boosting": ("pooled gradient boosting", GREEN),
    "unchanged": ("grades unchanged", GREY),
    "oracle": ("oracle", BLACK),
}
MEASURES = {"mae": "MAE", "log_loss": "log loss", "bias": "bias"}
OURS, COPIED = ("likelihood", 0), ("copied_label", 0)
FEWEST_FORECASTS = 5  # in a split, for a bin of a calibration plot to be drawn


def title(entry: Entry) -> str:
    method, n_graded = entry
    return METHODS[method][0] + (f", {n_graded} graded" if n_graded and method != "oracle" else "")


def describe(data: GradedParts, cases: str, parts: str) -> str:
    sizes = data.sizes
    differ = (np.bincount(data.cases, data.grades != data.y) > 0).sum()
    each = f"{sizes.min()} to {sizes.max()}" if sizes.min() < sizes.max() else sizes.max()
    return (
        f"There are {len(sizes):,} {cases}, each with {each} {parts}. "
        f"{(sizes > 1).sum():,} have several {parts}, and in {differ:,} those differ in grade."
    )


class Scoreboard:
    """The methods' scores on one data set, with intervals that allow for the splits' overlap."""

    def __init__(self, scores: Scores, name: str, data: GradedParts) -> None:
        results, self.bins = (table[table.data == name] for table in scores)
        self.values = results.pivot(
            index="repeat", columns=["method", "graded", "measure"], values="value"
        ).sort_index(axis=1)
        found = set(zip(results.method, results.graded, strict=True))
        self.entries = sorted(found, key=lambda entry: (list(METHODS).index(entry[0]), -entry[1]))
        self.oracle = self.entries[-1]
        n_train = self.oracle[1]
        self.overlap = (len(data.sizes) - n_train) / n_train

    def estimate(self, entry: Entry, measure: str) -> Estimate:
        return estimate(self.values.get((*entry, measure), []), overlap=self.overlap)

    def difference(self, entry: Entry, other: Entry, measure: str) -> Estimate:
        gaps = self.values.get((*entry, measure), np.nan) - self.values[*other, measure]
        return estimate(gaps, overlap=self.overlap)

    def above_oracle(self, entry: Entry, measure: str) -> Estimate:
        """By how many percent the entry's loss exceeds the oracle's."""
        ratios = self.values[*entry, measure] / self.values[*self.oracle, measure]
        return estimate(100 * (ratios - 1), overlap=self.overlap)

    def against(self, entry: Entry, other: Entry, measure: str) -> str:
        """Such as "clearly below the 0.443 of ... (-0.009 ± 0.003)"."""
        gap = self.difference(entry, other, measure)
        word = gap.word("clearly above", "clearly below", "not clearly different from")
        return (
            f"{word} the {self.estimate(other, measure).mean:.3f} of “{title(other)}” ({gap:+.3f})"
        )

    def table(self, level: str, reference: Entry = OURS) -> tuple[pd.DataFrame, str]:
        """The scores of the "case" or "part" grades, and their caption."""
        columns = {f"{level}_{measure}": name for measure, name in MEASURES.items()}
        if level == "part":
            columns["worst_named"] = "worst part named"
        rows, counts = {}, (0, reference[1], self.oracle[1])
        for entry in self.entries:
            if (*entry, f"{level}_mae") in self.values and entry[1] in counts:
                rows[title(entry)] = [
                    f"{self.estimate(entry, measure):.3f}"
                    + self.difference(entry, reference, measure).word(" *", " *", "")
                    for measure in columns
                ]
        caption = (
            f"The grades of the {level}s. A * marks a clear difference from “{title(reference)}”: "
            "the 95% interval of the paired difference leaves out zero."
        )
        return pd.DataFrame.from_dict(rows, "index", columns=list(columns.values())), caption

    def calibration(self, entry: Entry, level: str) -> pd.DataFrame:
        """The mean forecast and the share that came true, in each bin that is full enough."""
        bins = self.bins
        own = bins[(bins.method == entry[0]) & (bins.graded == entry[1]) & (bins.level == level)]
        totals = own.groupby("bin")[["forecasts", "expected", "observed"]].sum()
        totals = totals[totals.forecasts >= FEWEST_FORECASTS * len(self.values)]
        return totals[["expected", "observed"]].div(totals.forecasts, axis=0)


def parts_from_labels(found: Scoreboard, part: str) -> str:
    """What the likelihood model knows of the parts, having seen the cases' labels alone."""
    measure = "part_log_loss"
    return (
        f"From case labels alone, our model's log loss on a {part}'s own grade is "
        f"{found.estimate(OURS, measure).mean:.3f}, or {found.above_oracle(OURS, measure):+.1f}% "
        f"from the oracle's. That is {found.against(OURS, COPIED, measure)}, and "
        f"{found.against(OURS, ('batch', 0), measure)}."
    )


def whole_cases(found: Scoreboard, case: str, entry: Entry = OURS) -> str:
    """Whether a model of the parts is worth it to someone who wants only the case's grade."""
    boosting = ("pooled_boosting", 0)
    return " ".join(
        f"On the {case}'s grade, the {name} of “{title(entry)}” is "
        f"{found.estimate(entry, measure).mean:.3f}, {found.against(entry, boosting, measure)}."
        for measure, name in (("case_mae", "MAE"), ("case_log_loss", "log loss"))
    )


def failure(found: Scoreboard) -> str:
    per_kind, correlated = (found.estimate((m, 0), "part_mae") for m in ("per_kind", "correlated"))
    return (
        f"With no part graded, our model's MAE on a bridge's parts is "
        f"{found.estimate(OURS, 'part_mae').mean:.3f}, {found.against(OURS, COPIED, 'part_mae')}. "
        f"Its expected grade is off by {found.estimate(OURS, 'part_bias'):+.2f}, where minus means "
        f"too healthy. With a model per kind of part, as in MaxCoupledLogit, the MAE is "
        f"{per_kind.mean:.3f}. With a case effect but no graded part it is {correlated.mean:.3f}."
    )


def cure(found: Scoreboard, n_graded: int) -> str:
    ours, alone = ("correlated", n_graded), ("graded_alone", n_graded)
    return (
        f"With a case effect and the parts of {n_graded} of {found.oracle[1]:,} bridges graded, "
        f"the MAE on parts is {found.estimate(ours, 'part_mae').mean:.3f}, or "
        f"{found.above_oracle(ours, 'part_mae'):+.1f}% from the oracle's. That is "
        f"{found.against(ours, ('likelihood', n_graded), 'part_mae')}; "
        f"{found.against(ours, alone, 'part_mae')}; and "
        f"{found.against(ours, ('unchanged', 0), 'part_mae')}. The MAE on whole bridges is "
        f"{found.estimate(ours, 'case_mae').mean:.3f}, {found.against(ours, alone, 'case_mae')}."
    )


def headlines(crashes: Scoreboard, bridges: Scoreboard, n_graded: int) -> dict[str, str]:
    """Sentences that stand alone, for the book's front page."""
    single_parts = ("single_parts", 0)
    ours, copied, oracle, single = (
        crashes.estimate(entry, "part_log_loss").mean
        for entry in (OURS, COPIED, crashes.oracle, single_parts)
    )
    gap = crashes.difference(OURS, single_parts, "part_log_loss")
    unaided, by_copy, aided, best, unchanged = (
        bridges.estimate(entry, "part_mae").mean
        for entry in (OURS, COPIED, ("correlated", n_graded), bridges.oracle, ("unchanged", 0))
    )
    return {
        "parts_crashes": (
            "Shown only how severe each road crash was, our model grades its casualties with a "
            f"log loss of {ours:.3f}. Copying the crash's grade to them gives {copied:.3f}, and "
            f"training on every casualty's own grade {oracle:.3f}. Training on crashes with one "
            f"casualty alone gives {single:.3f}, which is "
            f"{gap.word('clearly better than', 'clearly worse than', 'not clearly different from')}"
            " ours."
        ),
        "parts_bridges": (
            "On bridges, whose parts age together, our model misses a part's grade by "
            f"{unaided:.2f} on average, and copying the bridge's grade by {by_copy:.2f}. With an "
            f"effect shared by a bridge's parts, and the parts of {n_graded} bridges in "
            f"{bridges.oracle[1]:,} graded, it misses by {aided:.2f}, and with all of them graded "
            f"by {best:.2f}. Repeating each part's grade of ten years before misses by "
            f"{unchanged:.2f}."
        ),
    }


def calibration_figure(found: Scoreboard, entries: list[Entry], name: str) -> Figure:
    fig, axes = plt.subplots(1, 2, figsize=(5.2, 3.9), sharey=True)
    handles = {}
    for ax, level in zip(axes, ("case", "part"), strict=True):
        ax.plot([0, 1], [0, 1], ":", color=GREY)
        for entry, marker in zip(entries, "os^Dv", strict=False):
            if len(points := found.calibration(entry, level)):
                style = {"color": METHODS[entry[0]][1], "marker": marker, "markersize": 4}
                (handles[title(entry)],) = ax.plot(points.expected, points.observed, **style)
        ticks = [0, 0.5, 1]
        ax.set(title=f"{name}: {level}s", xlabel="forecast", xticks=ticks, yticks=ticks, aspect=1)
    axes[0].set_ylabel("share that came true")
    fig.legend(handles.values(), handles, loc="outside lower center", ncols=2, columnspacing=1)
    return fig


def annotation_figure(found: Scoreboard) -> Figure:
    """Part error against the number of cases whose parts are graded."""
    fig, ax = plt.subplots(figsize=(5.2, 4.6))
    for method, marker in (("correlated", "o"), ("likelihood", "s"), ("graded_alone", "^")):
        counts = sorted(n_graded for other, n_graded in found.entries if other == method)
        points = [found.estimate((method, n_graded), "part_mae") for n_graded in counts]
        mean, margin = np.array([(point.mean, point.margin) for point in points]).T
        name, colour = METHODS[method]
        ax.plot(counts, mean, color=colour, marker=marker, markersize=4, label=name)
        ax.fill_between(counts, mean - margin, mean + margin, color=colour, alpha=0.1, lw=0)
    for entry, dashes in ((COPIED, "-."), (("unchanged", 0), ":"), (found.oracle, "--")):
        name, colour = METHODS[entry[0]]
        ax.axhline(found.estimate(entry, "part_mae").mean, ls=dashes, color=colour, label=name)
    # The means set the scale, since a band from few graded cases can be very wide.
    means = np.concatenate([np.asarray(line.get_ydata()) for line in ax.lines])
    ax.set_ylim(0.85 * means.min(), 1.08 * means.max())
    ax.set_xscale("symlog", linthresh=20, linscale=0.5)
    counts = sorted(n_graded for method, n_graded in found.entries if method == "correlated")
    ax.set_xticks(counts, map(str, counts))
    ax.minorticks_off()
    ax.set(
        title="Error on a bridge's parts",
        xlabel=f"bridges with graded parts, of {found.oracle[1]:,}",
        ylabel="MAE in grades",
        xlim=(-2, 1.15 * counts[-1]),
    )
    fig.legend(loc="outside lower center", ncols=2)
    return fig
