"""The map of co-training's gain, and the split of that gain into its causes."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab.comparisons import ACCURACY, Comparison, compare
from mcl_lab.intervals import estimate

TITLES = {"pollen": "stand-in pollen", "digits": "digits", "synthetic": "synthetic views"}
# name: (what is added, what it is compared with). The last four sum to the first.
STEPS = {
    "co-training's gain": ("pseudo_labels", "nothing"),
    "random rows, true labels": ("random_rows", "nothing"),
    "choice of classes": ("random_rows_same_classes", "random_rows"),
    "choice of rows": ("selected_rows", "random_rows_same_classes"),
    "wrong labels": ("pseudo_labels", "selected_rows"),
}
GAIN, IDEAL, *CAUSES = STEPS


def steps(results: pd.DataFrame) -> pd.DataFrame:
    """An Estimate of each of STEPS in points, by dataset, C and labels_per_class."""
    cell = ["dataset", "C", "labels_per_class"]
    accuracy = 100 * results.pivot_table("accuracy", [*cell, "repeat"], "added", sort=False)
    gaps = pd.DataFrame({name: accuracy[a] - accuracy[b] for name, (a, b) in STEPS.items()})
    return gaps.groupby(cell, sort=False).agg(estimate)


def comparisons(results: pd.DataFrame) -> list[Comparison]:
    """Co-training's gain in each cell of the map, allowing for the number of cells."""
    cells = results.groupby(["dataset", "C", "labels_per_class"], sort=False)
    gains = []
    for (dataset, C, labels), rows in cells:
        accuracy = 100 * rows.pivot_table("accuracy", "repeat", "added")
        sides = accuracy.pseudo_labels.rename("co-training"), accuracy.nothing.rename("none")
        setting = f"{TITLES[dataset]}, C = {C:g}, {labels} labels"
        gains.append(compare(*sides, ACCURACY, setting, tries=len(cells)))
    return gains


def allowing_for_all(table: pd.DataFrame) -> pd.DataFrame:
    return table.map(lambda step: step.widened(len(table)))


def figure(table: pd.DataFrame) -> Figure:
    gains = (
        table[GAIN]
        .unstack("labels_per_class", sort=False)
        .loc[table.index.droplevel("labels_per_class").unique()]
    )
    means = gains.map(lambda gain: round(gain.mean, 9)).to_numpy(dtype=float)
    reach = 2 * max(np.abs(means).max(), 1)  # keeps every cell light enough for its number
    fig, ax = plt.subplots(figsize=(5.2, 1.1 + 0.45 * len(gains)))
    ax.imshow(means, "RdBu", vmin=-reach, vmax=reach, aspect="auto")
    for (row, column), gain in np.ndenumerate(gains.to_numpy()):
        text = f"{means[row, column]:+z.1f}{'*' if gain.sign else ''}"
        weight = "bold" if gain.sign else "normal"
        ax.text(column, row, text, ha="center", va="center", weight=weight)
    ax.set_xticks(range(gains.shape[1]), gains.columns)
    ax.set_yticks(range(len(gains)), [f"{TITLES[name]}\nC = {C:g}" for name, C in gains.index])
    ax.set(title="Change in accuracy, points (* is clear)", xlabel="labels per class")
    ax.spines[:].set_visible(False)
    return fig


def gain_table(table: pd.DataFrame) -> pd.DataFrame:
    cells = {
        (TITLES[dataset], f"C = {C:g}"): gains.droplevel(["dataset", "C"]).map("{:+.1f*}".format)
        for (dataset, C), gains in table[GAIN].groupby(["dataset", "C"], sort=False)
    }
    return pd.DataFrame(cells).T


def cause_table(table: pd.DataFrame, labels: int) -> pd.DataFrame:
    rows = table.xs(labels, level="labels_per_class")[[IDEAL, *CAUSES, GAIN]]
    named = rows.rename(index=TITLES, level="dataset").rename(index="C = {:g}".format, level="C")
    return named.map("{:+.1f*}".format)
