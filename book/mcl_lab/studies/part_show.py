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
from mcl_lab.palette import BLACK, BLUE, RED
from mcl_lab.studies.part_methods import CURVE, Entry
from mcl_lab.studies.part_scores import TREES

# Each method's name, in the order of the tables.
METHODS = {
    "trees": "trees, dependence chosen",
    "trees_0": "trees, independent parts",
    "trees_told_case": "trees, with pooled columns",
    "trees_copied": "trees, copied label",
    "trees_sized": "trees, copied label and size",
    "trees_mean": "trees, mean of two",
    "trees_oracle": "trees, oracle",
    "blind": "no old grades, dependence chosen",
    "blind_copied": "no old grades, copied label",
    "blind_mean": "no old grades, mean of two",
    "logit": "logit, case effect chosen",
    "likelihood": "logit, independent parts",
    "correlated": "logit, case effect",
    "per_kind": "logit, model per kind",
    "per_kind_correlated": "logit, model per kind, case effect",
    "graded_alone": "logit, graded cases alone",
    "copied_label": "logit, copied label",
    "sized": "logit, copied label and size",
    "mean": "logit, mean of two",
    "single_parts": "logit, single-part cases",
    "batch": "logit, batch",
    "oracle": "logit, oracle",
    "pooled_logit": "pooled logit",
    "pooled_boosting": "pooled boosting",
    "constant": "constant",
    "unchanged": "grades unchanged",
}
MEASURES = {
    "part_mae": ERROR._replace(name="part error"),
    "part_log_loss": LOG_LOSS._replace(name="part log loss"),
    "case_log_loss": LOG_LOSS._replace(name="case log loss"),
}
ON_PARTS = ("part_mae", "part_log_loss")
LOGIT = ("likelihood", 0)
POOLED = ("pooled_boosting", 0)


def title(entry: Entry) -> str:
    method, n_graded = entry
    if n_graded == 0 or "oracle" in method:
        return METHODS[method]
    return f"{METHODS[method]}, {n_graded} graded"


def ungraded(*methods: str) -> list[Entry]:
    """The entries of these methods that saw no part's grade."""
    return [(method, 0) for method in methods]


def counts(data: Mapping[str, GradedParts]) -> pd.DataFrame:
    """The size of each named data set."""
    columns = {}
    for name, parts in data.items():
        is_below_label = parts.grades != parts.y
        columns[name] = {
            "cases": len(parts.sizes),
            "parts": len(parts.X),
            "most parts in a case": parts.sizes.max(),
            "cases of several parts": (parts.sizes > 1).sum(),
            "cases whose parts differ in grade": len(set(parts.cases[is_below_label])),
        }
    return pd.DataFrame(columns).map("{:,}".format)


class Scoreboard:
    """The methods' scores on one data set, with intervals for new cases."""

    def __init__(self, scores: pd.DataFrame, name: str, data: GradedParts) -> None:
        self.name = name
        results = scores[(scores.data == name) & scores.measure.notna()]
        by_repeat = results.pivot(
            index="repeat", columns=["method", "graded", "measure"], values="value"
        )
        self.values = by_repeat.sort_index(axis=1)
        self.entries: list[Entry] = []
        for method in METHODS:
            numbers = sorted(set(results.graded[results.method == method]))
            self.entries += [(method, n_graded) for n_graded in numbers]

        n_train = results.graded.max()  # the oracles have every training case graded
        self.oracle = ("oracle", n_train)
        self.trees_oracle = ("trees_oracle", n_train)
        self.overlap = (len(data.sizes) - n_train) / n_train

    def has(self, entry: Entry, measure: str) -> bool:
        return (*entry, measure) in self.values

    def estimate(self, entry: Entry, measure: str) -> Estimate:
        return estimate(self.values.get((*entry, measure), []), overlap=self.overlap)

    def compare(self, entry: Entry, other: Entry, measure: str) -> Comparison:
        first = self.values[*entry, measure].rename(title(entry))
        second = self.values[*other, measure].rename(title(other))
        return compare(first, second, MEASURES[measure], overlap=self.overlap)

    def on_parts(self, entry: Entry, rivals: Sequence[Entry]) -> list[Comparison]:
        """Compare the parts' scores with those of the rivals that apply."""
        return [
            self.compare(entry, rival, measure)
            for rival in rivals
            for measure in ON_PARTS
            if self.has(rival, measure)
        ]

    def against(self, entry: Entry, rivals: Sequence[Entry]) -> list[Comparison]:
        """Compare the parts' scores with the rivals', and the cases' with pooling's."""
        on_cases = self.compare(entry, POOLED, "case_log_loss")
        return [*self.on_parts(entry, rivals), on_cases]

    def means(
        self, columns: Mapping[str, str] | None = None, entries: Sequence[Entry] = ()
    ) -> pd.DataFrame:
        """Mean scores, with `columns` mapping each measure to its heading.

        By default: the main scores of the oracles, and of all that saw no part graded.
        """
        columns = columns or {key: measure.name for key, measure in MEASURES.items()}
        entries = entries or [
            (method, n_graded)
            for method, n_graded in self.entries
            if n_graded == 0 or "oracle" in method
        ]
        rows = {}
        for entry in entries:
            rows[title(entry)] = [self.estimate(entry, key).mean for key in columns]
        table = pd.DataFrame.from_dict(rows, "index", columns=list(columns.values()))
        return table.round(9).map("{:.3f}".format, na_action="ignore")

    def times_chosen(self) -> list[int]:
        """In how many splits the labels chose each dependence."""
        chosen = self.values[*TREES, "dependence"]
        return [(chosen == value).sum() for value in CURVE.values()]

    def curve(self, columns: Mapping[str, str] | None = None) -> pd.DataFrame:
        """The trees' scores at each dependence. `columns` is as for `means`."""
        columns = columns or {key: measure.name for key, measure in MEASURES.items()}
        entries = ungraded(*CURVE, "trees")
        index = [*(f"{value:g}" for value in CURVE.values()), "chosen"]
        table = pd.DataFrame(
            {"splits that chose it": [*self.times_chosen(), ""]}, index
        )
        for key, heading in columns.items():
            table[heading] = [f"{self.estimate(entry, key):.3f}" for entry in entries]
        return table

    def draw_rivals(self, ax: Axes, rivals: Sequence[Entry], measure: str) -> None:
        """A dot for each rival's score, and a line for that of the default trees.

        A bar is the interval of the paired difference, so a tie crosses the line.
        """
        ours = self.estimate(TREES, measure).mean
        ax.axvline(ours, color=RED, label=title(TREES))
        for height, rival in enumerate(rivals):
            if not self.has(rival, measure):
                continue
            row = self.compare(TREES, rival, measure)
            margin = np.nan_to_num(row.difference.margin)  # one split gives no bar
            colour = BLACK if rival == self.trees_oracle else BLUE
            ax.errorbar(row.second, height, xerr=margin, fmt="o", color=colour)
        ax.set_yticks(range(len(rivals)), [title(rival) for rival in rivals])
        ax.set_ylim(len(rivals) - 0.5, -0.5)
        ax.locator_params("x", nbins=4)
        ax.set_title(f"{self.name.capitalize()}: {MEASURES[measure].name}")


def rivals_figure(panels: Mapping[Scoreboard, Sequence[Entry]]) -> Figure:
    """A row of panels for each data set, in which its rivals face the default trees."""
    size = (6.6, 0.4 + 1.7 * len(panels))
    figure, rows = plt.subplots(
        len(panels), len(ON_PARTS), figsize=size, sharey="row", squeeze=False
    )
    for row, (board, rivals) in zip(rows, panels.items(), strict=True):
        shown = [rival for rival in rivals if rival in board.entries]
        for ax, measure in zip(row, ON_PARTS, strict=True):
            board.draw_rivals(ax, shown, measure)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower right")
    return figure
