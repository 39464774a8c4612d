"""The map of co-training's gain, and the split of that gain into its causes."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab import page
from mcl_lab.intervals import Estimate, estimate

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


def _where(gains: pd.Series) -> str:
    """Name the label counts at which one learner's gain is clear, either way."""
    phrases = [
        f"{word} with {page.listed(str(labels) for labels in counts)}"
        for sign, word in ((1, "helps"), (-1, "hurts"))
        if (counts := [labels for labels, gain in gains.items() if gain.sign == sign])
    ]
    return f"clearly {' and '.join(phrases)} labels per class" if phrases else "has no clear effect"


def where_it_helps(table: pd.DataFrame) -> list[str]:
    sentences = []
    for dataset, rows in table[GAIN].groupby("dataset", sort=False):
        parts = [
            f"at C = {C:g} it {_where(gains.droplevel(['dataset', 'C']))}"
            for C, gains in rows.groupby("C", sort=False)
        ]
        sentences.append(f"Co-training on {TITLES[dataset]}: {'; '.join(parts)}.")
    return sentences


def headline(table: pd.DataFrame) -> str:
    """For the front page: in how many cells of the map each data set gains and loses."""
    parts = []
    for dataset, gains in table[GAIN].groupby("dataset", sort=False):
        signs = [gain.sign for gain in gains]
        parts.append(
            f"On {TITLES[dataset]} it clearly helped in {signs.count(1)} and hurt in "
            f"{signs.count(-1)}."
        )
    settings = page.count(len(gains), "setting")
    return f"We tried co-training in {settings} of labels and penalty. {' '.join(parts)}"


def figure(table: pd.DataFrame) -> Figure:
    gains = (
        table[GAIN]
        .unstack("labels_per_class", sort=False)
        .loc[table.index.droplevel("labels_per_class").unique()]
    )
    means = gains.map(lambda gain: round(gain.mean, 9)).to_numpy(dtype=float)
    reach = 2 * max(np.abs(means).max(), 1)  # keeps every cell light enough for its number
    fig, ax = plt.subplots(figsize=(6.6, 1.1 + 0.45 * len(gains)))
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


def _costs(row: pd.Series) -> str:
    clear: dict[str, Estimate] = {name: row[name] for name in CAUSES if row[name].sign < 0}
    if not clear:
        return "No single cause clearly takes from that."
    costs = page.listed(f"{name} ({cost:+.1f})" for name, cost in clear.items())
    return f"What clearly takes from that is co-training's {costs}."


def causes(table: pd.DataFrame, labels: int) -> list[str]:
    """For the stand-in pollen, only the causes whose cost is clear."""
    rows = table.loc["pollen"].xs(labels, level="labels_per_class")
    return [
        f"On stand-in pollen with {page.count(labels, 'label')} per class and C = {C:g}, "
        f"co-training changes accuracy by {row[GAIN]:+.1f} points. As many random rows with their "
        f"true labels would change it by {row[IDEAL]:+.1f}. {_costs(row)}"
        for C, row in rows.iterrows()
    ]
