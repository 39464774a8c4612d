# ---
# jupyter:
#   findings_for: sha256-3a9c8c8f0a379d23
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When co-training helps or hurts
#
# Co-training adds rows that it chooses itself, with labels that it guesses, called *pseudo-labels*.
# Either step can go wrong.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# On handwritten digits and synthetic data, co-training helped most surely with very few labels and
# a strictly penalised classifier. With 2 labels for each digit, it added 8.9 points of accuracy.
#
# On the seven harder taxa of our stand-in pollen it never clearly helped. Paper B's classifier,
# which has no penalty, gave too many wrong labels there. A strictly penalised one gave right
# labels, but to rows that did more harm than good.

# %% [markdown]
# ## Where it helps
#
# | Data | Its two views |
# |---|---|
# | stand-in pollen | Two descriptions of texture, on substitutes for paper B's images. |
# | digits | Fourier and Zernike features of real handwritten digits. |
# | synthetic views | Gaussian classes, seen twice through independent noise. |
#
# The classifier is a logistic regression, whose *penalty* against overfitting is stricter at a
# smaller C. In each round a class gets the surest pick of either view, and the views' probabilities
# are multiplied. A * marks a change whose 95% interval leaves out zero; the map's intervals allow
# for its number of cells.

# %% tags=["hide-input"]
from __future__ import annotations

from itertools import combinations, product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone

import mcl
import mcl_lab as lab
from mcl.co_training.diagnostic import WARNING_LEVEL, mistake_correlation
from mcl.datasets import Dataset, split_classes, texture_views
from mcl_lab.comparisons import ACCURACY, Measure, compare
from mcl_lab.intervals import estimate
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, PURPLE, SKY
from mcl_lab.studies import paper_b, plots
from mcl_lab.studies.data import load

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
taxa = []  # pollen classes; empty is the seven harder taxa
labels_per_class = 15  # labelled rows per class, outside the map
map_labels = [2, 3, 5, 10, 15, 25]  # labelled rows per class in the map
rounds = 30  # rounds of co-training
repeats = 10  # random splits of each data set
penalties = [float("inf"), 1]  # values of C, the inverse penalty; inf is none
dependences = [0, 0.25, 0.5, 0.75, 1]  # correlations of the synthetic views' noise
taxa_sets = 20  # random sets of as many taxa as above
repeats_per_set = 3  # random splits of each such set
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% [markdown]
# ## The data and the model
#
# A data set is its features, classes and two views. The synthetic one is drawn afresh each time.

# %%
study = lab.start("dependence", globals())
label_counts = sorted({*map_labels, labels_per_class})
grains = paper_b.load_grains(taxa, max(label_counts))
real = {
    "pollen": texture_views(grains.table, list(grains.counts)),
    "digits": Dataset(*load("digits"), name="digits"),
}


def synthetic(repeat, dependence=0):
    rng, y = mcl.task_rng(seed, "synthetic", repeat), np.repeat(np.arange(7), 196)
    first, fresh = rng.normal(size=(2, len(y), 10))
    second = dependence * first + np.sqrt(1 - dependence**2) * fresh
    centres = 2.5 * np.eye(10)[y]
    X, views = mcl.stack_views([centres + first, centres + second])
    return Dataset(X, y, views, "synthetic data")


# %% [markdown]
# Every experiment on this page co-trains the same model.


# %%
def co_training(C, views, rng):
    learner = mcl.NewtonLogisticRegression(C=C)
    model = mcl.CoTrainingClassifier(learner, views=views, unlabeled=-1, rule="product")
    return model.set_params(max_iter=rounds, calibrate=False, random_state=rng)


# %% [markdown]
# ## The map
#
# We score the model with and without its pseudo-labels, and with true labels in their place.


# %%
def with_true_labels(given, co_trained, truth, rng):
    waiting = rng.permutation(np.flatnonzero(given == -1))
    selected = waiting[co_trained[waiting] != -1]
    per_class = np.bincount(truth[selected], minlength=truth.max() + 1)
    alike = [
        waiting[truth[waiting] == code][:count] for code, count in enumerate(per_class)
    ]
    added = {
        "selected_rows": selected,
        "random_rows_same_classes": np.concatenate(alike),
        "random_rows": waiting[: len(selected)],
    }
    rows = np.arange(len(truth))
    return {
        name: np.where(np.isin(rows, some), truth, given)
        for name, some in added.items()
    }


# %% [markdown]
# A cell of the map is one data set, one penalty and one number of labels.


# %%
def one_cell(dataset, C, labels, repeat):
    data = real[dataset] if dataset in real else synthetic(repeat)
    X, y, views = data.X, data.y, data.views
    rng = mcl.task_rng(seed, "pollen", repeat)
    train, test, given = split_classes(y, labels, random_state=rng)
    model = co_training(C, views, rng).fit(X[train], given)
    labellings = {"nothing": given, "pseudo_labels": model.transduction_.filled(-1)}
    if labels == labels_per_class:
        labellings |= with_true_labels(
            given, labellings["pseudo_labels"], y[train], rng
        )
    supervised, rows = clone(model).set_params(max_iter=0), []
    for added, known in labellings.items():
        accuracy = supervised.fit(X[train], known).score(X[test], y[test])
        rows.append(
            {"added": added, "accuracy": accuracy, "rows_added": (known != given).sum()}
        )
    return rows


additions = study.map(
    one_cell,
    dataset=[*real, "synthetic"],
    C=penalties,
    labels=label_counts,
    repeat=range(repeats),
)

# %% tags=["hide-input"]
MAPPED = {
    "pollen": "stand-in pollen",
    "digits": "digits",
    "synthetic": "synthetic views",
}
named = additions.assign(
    dataset=additions.dataset.map(MAPPED), C=additions.C.map(paper_b.penalty_name)
)
CELL = ["dataset", "C", "labels"]
accuracy = 100 * named.pivot_table("accuracy", [*CELL, "repeat"], "added", sort=False)
cells, gains = accuracy.groupby(CELL, sort=False), {}
for (dataset, C, labels), each in cells:
    sides = (
        each.pseudo_labels.rename("co-training"),
        each.nothing.rename("the labels alone"),
    )
    setting = f"{dataset}, {C}, {labels} labels"
    gains[dataset, C, labels] = compare(*sides, ACCURACY, setting, tries=len(cells))
study.comparisons["cells"] = list(gains.values())
rows = named[["dataset", "C"]].drop_duplicates().itertuples(index=False, name=None)
changes = pd.DataFrame(
    {row: {n: gains[*row, n].difference for n in label_counts} for row in rows}
).T

# %% tags=["headline"]
means = changes.map(lambda change: round(change.mean, 9)).to_numpy(dtype=float)
reach = 2 * max(np.abs(means).max(), 1)  # keeps every cell light enough for its number
fig, ax = plt.subplots(figsize=(5.2, 1.1 + 0.45 * len(changes)))
ax.imshow(means, "RdBu", vmin=-reach, vmax=reach, aspect="auto")
for (row, column), change in np.ndenumerate(changes.to_numpy()):
    text = f"{means[row, column]:+z.1f}{'*' if change.sign else ''}"
    ax.text(
        column,
        row,
        text,
        ha="center",
        va="center",
        weight="bold" if change.sign else "normal",
    )
ax.set_xticks(range(len(label_counts)), label_counts)
ax.set_yticks(range(len(changes)), ["\n".join(row) for row in changes.index])
ax.set(title="Change in accuracy, points (* is clear)", xlabel="labels per class")
ax.spines[:].set_visible(False)
alt = "A grid of co-training's change in accuracy by data, penalty and labels per class. Gains are "
study.show("map", alt + "blue and losses red.", fig)
caption = "The same changes with their intervals, by labels per class."
study.show("gains", caption, changes.map("{:+.1f*}".format))

# %% [markdown]
# ## Wrong labels, or the wrong rows?
#
# We add as many rows as co-training did. Four steps lead from ideal rows to its own, and sum to
# its gain.
#
# | Step | What is added |
# |---|---|
# | random rows, true labels | the ideal |
# | choice of classes | the same, but as many of each class as co-training chose |
# | choice of rows | the rows that it chose, with their true labels |
# | wrong labels | those rows, with its own labels |

# %% tags=["hide-input"]
STEPS = {  # what is added, and what it is compared with
    "random rows, true labels": ("random_rows", "nothing"),
    "choice of classes": ("random_rows_same_classes", "random_rows"),
    "choice of rows": ("selected_rows", "random_rows_same_classes"),
    "wrong labels": ("pseudo_labels", "selected_rows"),
    "co-training's gain": ("pseudo_labels", "nothing"),
}
each = accuracy.xs(labels_per_class, level="labels")
steps = pd.DataFrame(
    {name: each[after] - each[before] for name, (after, before) in STEPS.items()}
)
table = steps.groupby(["dataset", "C"], sort=False).agg(
    lambda step: f"{estimate(step):+.1f*}"
)
study.show("causes", f"Points of accuracy, {labels_per_class} labels per class.", table)

# %% [markdown] tags=["findings"]
# On pollen, wrong labels cost 15.4 points without a penalty. With the strict one they cost nothing
# clear, and the choice of rows costs 3.7, for a reason that this table cannot show.

# %% [markdown]
# ## Views that make the same mistakes
#
# Co-training assumes that the views are independent within a class. We *decouple* the pollen's by
# shuffling view 2 within each taxon. We also try other taxa, and ever more alike synthetic views.

# %%
rng = mcl.task_rng(seed, "dependence")
decoupled = [paper_b.decoupled(real["pollen"], rng) for _ in range(repeats)]
every_set = list(combinations(grains.table.taxon.unique(), len(grains.counts)))
drawn = mcl.task_rng(seed, "taxa").permutation(len(every_set))[:taxa_sets]
other_taxa = [" ".join(every_set[number]) for number in drawn]

cases = [("pollen", "", repeat) for repeat in range(repeats)]
for repeat in range(repeats):
    cases += [("pollen_decoupled", "", repeat), ("digits", "", repeat)]
    cases += [("synthetic", f"{dependence:g}", repeat) for dependence in dependences]
cases += product(["random_taxa"], other_taxa, range(repeats_per_set))


def data_of(dataset, case, repeat):
    if dataset == "synthetic":
        return synthetic(repeat, float(case))
    if dataset == "random_taxa":
        return texture_views(grains.table, case.split())
    return decoupled[repeat] if dataset == "pollen_decoupled" else real[dataset]


# %% [markdown]
# We follow each case round by round. The *error correlation* measures how far the two views get the
# same test images wrong, and `mcl.error_correlation` estimates it from the labelled rows alone.


# %%
def one_case(C, number):
    dataset, case, repeat = cases[number]
    data = data_of(dataset, case, repeat)
    X, y, views = data.X, data.y, data.views
    rng = mcl.task_rng(seed, "pollen", repeat)
    train, test, given = split_classes(y, labels_per_class, random_state=rng)
    model, check, rows = co_training(C, views, rng).fit(X[train], given), np.nan, []
    if (given != -1).sum() >= 10:
        options = {"views": views, "unlabeled": -1, "estimator": model.estimator}
        check = mcl.error_correlation(X[train], given, warn_above=1, **options)
    is_right = pd.Series(model.transduction_.data == y[train])
    for iteration, stage in enumerate(mcl.answers_by_round(model, X[test])):
        added = is_right[(model.labeled_iter_ == iteration) & (given == -1)]
        mistakes = np.column_stack([stage["view_1"], stage["view_2"]]) != y[test, None]
        accuracy = np.mean(stage["product"] == y[test])
        rows.append(
            (
                iteration,
                accuracy,
                len(added),
                added.mean(),
                mistake_correlation(mistakes),
            )
        )
    table = pd.DataFrame(rows, columns=["iteration", *MEASURES])
    return table.assign(dataset=dataset, case=case, repeat=repeat, diagnostic=check)


MEASURES = ["accuracy", "pseudo_labels", "pseudo_label_accuracy", "error_correlation"]
results = study.map(one_case, C=penalties, number=range(len(cases)))

# %% tags=["hide-input"]
MAIN = {
    "pollen": "stand-in pollen",
    "pollen_decoupled": "pollen, decoupled",
    "digits": "digits",
}
TITLES = MAIN | {"random_taxa": "stand-in pollen, other taxa", "synthetic": "synthetic"}
COLOURS = dict(zip(TITLES.values(), [PURPLE, SKY, GREEN, BLUE, GREY], strict=True))
GAIN = Measure("gain from co-training, in points", 1, higher_is_better=True)
named = results.assign(
    dataset=results.dataset.map(TITLES), C=results.C.map(paper_b.penalty_name)
)
named["right"] = named.pseudo_labels * named.pseudo_label_accuracy
learners = named.C.unique()

by_run = named.groupby(["dataset", "case", "C", "repeat"], sort=False)
runs = by_run[["accuracy", "error_correlation", "diagnostic"]].first(skipna=False)
runs["gain"] = by_run.accuracy.last() - runs.accuracy
runs = runs.join(by_run[["pseudo_labels", "right"]].sum()).reset_index()
main = runs[runs.dataset.isin(MAIN.values())]

each = 100 * main.pivot_table("gain", "repeat", ["C", "dataset"])
sides = MAIN["pollen_decoupled"], MAIN["pollen"]
study.show(
    "decoupled", "", [compare(*map(each[C].get, sides), GAIN, C) for C in learners]
)
summary = {
    cell: {
        "start, %": f"{estimate(100 * some.accuracy):.1f}",
        "change, points": f"{estimate(100 * some.gain):+.1f*}",
        "pseudo-labels": f"{some.pseudo_labels.mean():.0f}",
        "right, %": f"{estimate(100 * some.right / some.pseudo_labels):.0f}",
        "error correlation": f"{estimate(some.error_correlation):.2f}",
    }
    for cell, some in main.groupby(["C", "dataset"], sort=False)
}
caption = "Accuracy and error correlation are measured before co-training."
study.show("summary", caption, pd.DataFrame(summary).T)

# %% [markdown] tags=["findings"]
# With the penalty, decoupling removes part of the loss. Without one it makes no clear difference.
# Independent views pay on the pollen page's easier taxa, when each view adds its own picks.

# %% [markdown]
# A wrong pseudo-label goes to both views, so it can teach them the same mistake.

# %% tags=["hide-input"]
fig = plt.figure(figsize=(5.6, 5.2))
axes = fig.subplots(2, len(learners), sharex=True, sharey="row", squeeze=False)
for (top, bottom), C in zip(axes.T, learners, strict=True):
    rows = named[named.C.eq(C) & named.dataset.isin(MAIN.values())]
    plots.curves(
        top, rows, "iteration", "pseudo_label_accuracy", "dataset", COLOURS, (0, 100)
    )
    ends = plots.curves(
        bottom,
        rows,
        "iteration",
        "error_correlation",
        "dataset",
        COLOURS,
        (-1, 1),
        scale=1,
    )
    top.set_title(C)
    bottom.set_xlabel("round")
axes[0, 0].set(ylabel="right pseudo-labels, %", ylim=(0, 103))
axes[1, 0].set_ylabel("error correlation")
plots.name_ends(bottom, ends)
alt = "Accuracy of each round's pseudo-labels, and correlation of the views' errors, for three data"
study.show("rounds", f"{alt} sets.", fig)

# %% [markdown]
# On synthetic data we can set the correlation of the views' noise. At 1 they are identical.

# %% tags=["hide-input"]
dial = runs[runs.dataset == "synthetic"].assign(
    noise=lambda rows: rows.case.astype(float)
)
fig, ax = plt.subplots(figsize=(5.6, 3))
ends = plots.curves(ax, dial, "noise", "gain", "C", dict.fromkeys(learners[1::2], GREY))
ax.axhline(0, color=GREY, lw=0.6)
ax.set(title="Synthetic views", xlabel="correlation of the views' noise")
ax.set_ylabel("change in accuracy, points")
plots.name_ends(ax, ends)
alt = "Gain from co-training against the correlation of the synthetic views' noise."
study.show("dial", alt, fig)
caption = "Change in accuracy, by the correlation of the synthetic noise."
study.show("dial-gains", caption, plots.estimates(dial, "gain", "C", "case", "+.1f*"))
each = 100 * dial.pivot_table("gain", ["C", "repeat"], "noise")
each = each.rename(columns="noise correlation {:g}".format)
extremes = [
    compare(each.loc[C].iloc[:, -1], each.loc[C].iloc[:, 0], GAIN, C) for C in learners
]
study.show("dial-ends", "", extremes if len(dependences) > 1 else [])

# %% [markdown] tags=["findings"]
# Without a penalty there is a gain until the views are identical. With the strict one it does not
# fall at all.

# %% [markdown]
# ## Other taxa
#
# We repeat the experiment on random sets of the stand-in's taxa.

# %% tags=["hide-input"]
other = runs[runs.dataset == TITLES["random_taxa"]]
sets = 100 * other.groupby(["C", "case"], sort=False).gain.mean().round(9)
table = {
    C: {
        "sets that lost": f"{(change < 0).sum()} of {len(change)}",
        "sets that gained": f"{(change > 0).sum()} of {len(change)}",
        "mean change": f"{estimate(change):+.1f*}",
        "range": f"{change.min():+.1f} to {change.max():+.1f}",
    }
    for C, change in sets.groupby("C", sort=False)
}
study.show("other-taxa", "Change in accuracy, in points.", pd.DataFrame(table))

# %% [markdown] tags=["findings"]
# Without a penalty, accuracy fell in 20 of 20 sets.

# %% [markdown]
# ## Can a check foresee the gain?
#
# `mcl.error_correlation` warns above the dotted line. Each point is one run. A perfect check would
# have a rank correlation of −1 with the gain.

# %% tags=["hide-input"]
fig, axes = plt.subplots(
    1, len(learners), figsize=(5.6, 3.9), sharey=True, squeeze=False
)
for ax, C in zip(axes.flat, learners, strict=True):
    for title, colour in COLOURS.items():
        some = runs[runs.C.eq(C) & (runs.dataset == title)]
        ax.scatter(
            some.diagnostic, 100 * some.gain, 14, colour, label=title, alpha=0.8, lw=0
        )
    ax.axvline(WARNING_LEVEL, color=BLACK, ls=":", lw=1)
    ax.axhline(0, color=GREY, lw=0.6)
    ax.set(title=C, xlabel="the check's value")
axes[0, 0].set_ylabel("change in accuracy, points")
fig.legend(
    *ax.get_legend_handles_labels(),
    loc="outside lower center",
    ncols=2,
    handletextpad=0,
)
alt = (
    "Gain from co-training against the error correlation measured on the labelled rows."
)
study.show("diagnostic", alt, fig)

record = {}
for C, (scope, rows) in product(
    learners, {"all data": runs, "random taxa only": other}.items()
):
    some = rows.loc[rows.C.eq(C), ["diagnostic", "gain"]].dropna().round(9)
    warned, gained, ranks = some.diagnostic > WARNING_LEVEL, some.gain > 0, some.rank()
    varies = ranks.nunique().min() > 1
    record[C, scope] = {
        "warned runs that gained": f"{(gained & warned).sum()} of {warned.sum()}",
        "other runs that gained": f"{(gained & ~warned).sum()} of {(~warned).sum()}",
        "rank correlation with the gain": f"{ranks.corr().iloc[0, 1]:+.2f}"
        if varies
        else "–",
    }
study.show("check", "How well the check predicts the gain.", pd.DataFrame(record).T)

additions = additions[[*CELL, "repeat", "added", "accuracy", "rows_added"]]
study.save(
    results=results[
        ["dataset", "case", "C", "repeat", "iteration", *MEASURES, "diagnostic"]
    ].astype({"C": str}),
    map=additions.rename(columns={"labels": "labels_per_class"}).astype({"C": str}),
)

# %% [markdown] tags=["findings"]
# The check tells the kinds of data apart a little, but among sets of taxa it foresees nothing.
#
# ## What to do
#
# Try co-training if you have only a handful of labels per class, and give its classifier a strict
# penalty. Only held-out labels can tell whether it helped.

# %% [markdown] tags=["book-only"]
# See the [glossary](../book/glossary.md) for terms.
