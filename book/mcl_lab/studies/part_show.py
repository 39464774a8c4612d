"""Tables and figures on cases whose grade is that of their worst part."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcl.datasets.graded_parts import GradedParts
from mcl_lab.comparisons import ERROR, LOG_LOSS, Comparison, compare
from mcl_lab.intervals import Estimate, estimate
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from mcl_lab.studies.part_methods import CURVE, Entry
from mcl_lab.studies.part_scores import TREES

# Each method's name and colour, in the order of the tables.
METHODS = {
    "trees": ("trees, dependence chosen", RED),
    "trees_0": ("trees, independent parts", RED),
    "trees_told_case": ("trees, with pooled columns", RED),
    "trees_copied": ("trees, copied label", BLUE),
    "trees_sized": ("trees, copied label and size", BLUE),
    "trees_mean": ("trees, mean of two", GREY),
    "trees_oracle": ("trees, oracle", BLACK),
    "blind": ("no old grades, dependence chosen", RED),
    "blind_copied": ("no old grades, copied label", BLUE),
    "blind_mean": ("no old grades, mean of two", GREY),
    "logit": ("logit, case effect chosen", ORANGE),
    "likelihood": ("logit, independent parts", ORANGE),
    "correlated": ("logit, case effect", PURPLE),
    "per_kind": ("logit, model per kind", PURPLE),
    "per_kind_correlated": ("logit, model per kind, case effect", PURPLE),
    "graded_alone": ("logit, graded cases alone", GREEN),
    "copied_label": ("logit, copied label", BLUE),
    "sized": ("logit, copied label and size", BLUE),
    "mean": ("logit, mean of two", GREY),
    "single_parts": ("logit, single-part cases", GREY),
    "batch": ("logit, batch", GREY),
    "oracle": ("logit, oracle", BLACK),
    "pooled_logit": ("pooled logit", GREY),
    "pooled_boosting": ("pooled boosting", GREEN),
    "constant": ("constant", GREY),
    "unchanged": ("grades unchanged", GREY),
}
MEASURES = {
    "part_mae": ERROR._replace(name="part error"),
    "part_log_loss": LOG_LOSS._replace(name="part log loss"),
    "case_log_loss": LOG_LOSS._replace(name="case log loss"),
}
LOGIT = ("likelihood", 0)
POOLED = ("pooled_boosting", 0)
FEWEST_FORECASTS = 5  # in a split, for a bin of a calibration plot to be drawn


def title(entry: Entry) -> str:
    method, n_graded = entry
    return METHODS[method][0] + (
        f", {n_graded} graded" if n_graded and "oracle" not in method else ""
    )


def counts(data: Mapping[str, GradedParts]) -> pd.DataFrame:
    """The size of each named data set."""
    columns = {
        name: {
            "cases": len(parts.sizes),
            "parts": len(parts.X),
            "most parts in a case": parts.sizes.max(),
            "cases of several parts": (parts.sizes > 1).sum(),
            "cases whose parts differ in grade": len(
                set(parts.cases[parts.grades != parts.y])
            ),
        }
        for name, parts in data.items()
    }
    return pd.DataFrame(columns).map("{:,}".format)


class Scoreboard:
    """The methods' scores on one data set, with intervals that allow for the splits' overlap."""

    def __init__(self, scores: pd.DataFrame, name: str, data: GradedParts) -> None:
        self.name, own = name, scores[scores.data == name]
        results, self.bins = own[own.measure.notna()], own[own.measure.isna()]
        self.values = results.pivot(
            index="repeat", columns=["method", "graded", "measure"], values="value"
        ).sort_index(axis=1)
        self.entries = [
            (method, n_graded)
            for method in METHODS
            for n_graded in sorted(set(results.graded[results.method == method]))
        ]
        n_train = results.graded.max()
        self.oracle = ("oracle", n_train)
        self.overlap = (len(data.sizes) - n_train) / n_train

    def estimate(self, entry: Entry, measure: str) -> Estimate:
        return estimate(self.values.get((*entry, measure), []), overlap=self.overlap)

    def compare(self, entry: Entry, other: Entry, measure: str) -> Comparison:
        sides = [
            self.values[*side, measure].rename(title(side)) for side in (entry, other)
        ]
        return compare(sides[0], sides[1], MEASURES[measure], overlap=self.overlap)

    def on_parts(self, entry: Entry, rivals: Sequence[Entry]) -> list[Comparison]:
        """Against those of the rivals that apply."""
        return [
            self.compare(entry, rival, measure)
            for rival in rivals
            for measure in ("part_mae", "part_log_loss")
            if (*rival, measure) in self.values
        ]

    def against(self, entry: Entry, rivals: Sequence[Entry]) -> list[Comparison]:
        """On the parts against the rivals, and on the cases against pooling."""
        return [
            *self.on_parts(entry, rivals),
            self.compare(entry, POOLED, "case_log_loss"),
        ]

    def means(
        self, columns: Mapping[str, str] | None = None, entries: Sequence[Entry] = ()
    ) -> pd.DataFrame:
        """Mean scores. By default, the main ones of the oracles and all that saw no part graded."""
        columns = columns or {key: measure.name for key, measure in MEASURES.items()}
        entries = entries or [e for e in self.entries if e[1] == 0 or "oracle" in e[0]]
        rows = {
            title(e): [self.estimate(e, measure).mean for measure in columns]
            for e in entries
        }
        table = pd.DataFrame.from_dict(rows, "index", columns=list(columns.values()))
        return table.round(9).map("{:.3f}".format, na_action="ignore")

    def times_chosen(self) -> list[int]:
        """In how many splits the labels chose each dependence."""
        return [
            (self.values[*TREES, "dependence"] == value).sum()
            for value in CURVE.values()
        ]

    def curve(self) -> pd.DataFrame:
        methods = {f"{value:g}": method for method, value in CURVE.items()} | {
            "chosen": "trees"
        }
        table = pd.DataFrame(
            {"splits that chose it": [*self.times_chosen(), ""]}, list(methods)
        )
        for key, measure in MEASURES.items():
            table[measure.name] = [
                f"{self.estimate((m, 0), key):.3f}" for m in methods.values()
            ]
        return table

    def calibration(self, entry: Entry, level: str) -> pd.DataFrame:
        """The mean forecast and the share that came true, in each bin that is full enough."""
        bins = self.bins
        own = bins[
            (bins.method == entry[0])
            & (bins.graded == entry[1])
            & (bins.level == level)
        ]
        totals = own.groupby("bin")[["forecasts", "expected", "observed"]].sum()
        totals = totals[totals.forecasts >= FEWEST_FORECASTS * len(self.values)]
        return totals[["expected", "observed"]].div(totals.forecasts, axis=0)

    def draw_dependence(self, axes: Sequence[Axes]) -> None:
        """The trees' two scores on parts. A disc's area is how often the labels chose its value."""
        values = list(CURVE.values())
        areas = 500 * np.array(self.times_chosen()) / len(self.values)
        for ax, measure in zip(axes, ("part_mae", "part_log_loss"), strict=True):
            means = [self.estimate((method, 0), measure).mean for method in CURVE]
            ax.plot(values, means, ".-", color=RED, label="trees, from labels")
            ax.scatter(
                values, means, areas, RED, alpha=0.3, lw=0, label="chosen by the labels"
            )
            for entry, dashes in {
                LOGIT: ":",
                ("trees_copied", 0): "-.",
                self.oracle: "--",
            }.items():
                mean = self.estimate(entry, measure).mean
                ax.axhline(
                    mean, ls=dashes, color=METHODS[entry[0]][1], label=title(entry)
                )
            ax.margins(0.1, 0.2)
            ax.set(
                title=f"{self.name.capitalize()}: {MEASURES[measure].name}",
                xticks=values,
            )

    def calibration_figure(self, entries: list[Entry]) -> Figure:
        fig, axes = plt.subplots(1, 2, figsize=(5.2, 3.9), sharey=True)
        handles, ticks = {}, [0, 0.5, 1]
        for ax, level in zip(axes, ("case", "part"), strict=True):
            ax.plot([0, 1], [0, 1], ":", color=GREY)
            for entry, marker in zip(entries, "os^Dv", strict=False):
                if len(points := self.calibration(entry, level)):
                    style = {
                        "color": METHODS[entry[0]][1],
                        "marker": marker,
                        "markersize": 4,
                    }
                    (handles[title(entry)],) = ax.plot(
                        points.expected, points.observed, **style
                    )
            ax.set(
                title=f"{self.name.capitalize()}: {level}s", xlabel="forecast", aspect=1
            )
        plt.setp(axes, xticks=ticks, yticks=ticks)
        axes[0].set_ylabel("share that came true")
        fig.legend(
            handles.values(),
            handles,
            loc="outside lower center",
            ncols=2,
            columnspacing=1,
        )
        return fig
