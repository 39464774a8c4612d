# ---
# jupyter:
#   findings_for: sha256-002ff2d60a379d23
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 3 minutes
# ---

# %% [markdown]
# # When co-training helps or hurts
#
# Co-training chooses unlabelled rows, guesses their labels, and learns from those
# *pseudo-labels*. It can choose the wrong rows, and it can guess the wrong labels. This
# study is ours, and asks when each of those happens.

# %% [markdown] tags=["findings"]
# On handwritten digits and on synthetic data, co-training helped most reliably with
# very few labels and a strongly penalised classifier (Figure 1). With 2 labels for each
# digit, it added 8.9 points of accuracy.
#
# On the seven harder taxa of our stand-in pollen, it never clearly helped. Paper B's
# classifier, which has no penalty, gave too many wrong labels there. The penalised one
# gave right labels, but it chose rows that did more harm than good.

# %% [markdown]
# ## The parameters

# %% tags=["hide-input"]
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone

import mcl
import mcl_lab as lab
from mcl.co_training.diagnostic import FEWEST_ROWS, WARNING_LEVEL, mistake_correlation
from mcl.datasets import Dataset, split_classes, texture_views
from mcl_lab.comparisons import ACCURACY, Measure, compare
from mcl_lab.intervals import estimate
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, PURPLE, SKY
from mcl_lab.studies import paper_b, plots
from mcl_lab.studies.data import load

# %% tags=["parameters"]
# The experiment
labels_per_class = 15  # labelled rows of each class, except in the first figure
map_labels = [2, 3, 5, 10, 15, 25]  # labelled rows of each class in the first figure
penalties = [float("inf"), 1]  # values of C, the inverse penalty; inf is none
rounds = 30  # rounds of co-training
repeats = 10  # random splits of each data set
seed = 0  # fixes every random draw

# The data
taxa = []  # the classes of pollen; empty is the seven harder taxa
dependences = [0, 0.25, 0.5, 0.75, 1]  # correlations of the synthetic views' noise
taxa_sets = 20  # random sets of as many taxa
repeats_per_set = 3  # random splits of each such set

# The run
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for the results; empty writes nothing

# %% [markdown]
# ## The data and the model
#
# | Data | Its two views |
# |---|---|
# | stand-in pollen | paper B's two kinds of texture, on images that replace its own |
# | digits | Fourier and Zernike features of real handwritten digits |
# | synthetic views | seven Gaussian classes, each seen twice through noise |
#
# The synthetic data are drawn afresh for each repeat. Their `dependence` is the
# correlation between the two views' noise.

# %%
study = lab.start("dependence", globals())
label_counts = sorted({*map_labels, labels_per_class})
grains = paper_b.load_grains(taxa, max(label_counts))
real = {
    "pollen": texture_views(grains.table, list(grains.counts)),
    "digits": Dataset(*load("digits"), name="digits"),
}


def synthetic(repeat, dependence=0):
    rng = mcl.task_rng(seed, "synthetic", repeat)
    y = np.repeat(np.arange(7), 196)  # as many classes and rows as paper B has
    centres = 2.5 * np.eye(10)[y]
    noise_1, fresh_noise = rng.normal(size=(2, len(y), 10))
    noise_2 = dependence * noise_1 + np.sqrt(1 - dependence**2) * fresh_noise
    X, views = mcl.stack_views([centres + noise_1, centres + noise_2])
    return Dataset(X, y, views, "synthetic data")


# %% [markdown]
# Every experiment on this page co-trains a logistic regression for each view. Its
# *penalty* on large weights guards against overfitting, and is stronger at a smaller C.
# Each round labels at most one row of each class, and the product rule combines the
# views.


# %%
def co_train(data, C, n_labels, repeat):
    """Return the fitted model, the training set, its given labels and the test set."""
    rng = mcl.task_rng(seed, "pollen", repeat)
    train_rows, test_rows, given = split_classes(data.y, n_labels, random_state=rng)
    train, test = data.take(train_rows), data.take(test_rows)
    model = mcl.CoTrainingClassifier(
        mcl.NewtonLogisticRegression(C=C),
        views=data.views,
        unlabeled=-1,
        selection="most_confident",
        rule="product",
        max_iter=rounds,
        calibrate=False,
        random_state=rng,
    )
    return model.fit(train.X, given), train, given, test


# %% [markdown]
# ## Where it helps
#
# We score the classifiers with and without the pseudo-labels. To learn why co-training
# gains or loses, we also add three other sets of rows, with their *true* labels. Each
# set is as large as the one that co-training chose.


# %%
def with_true_labels(given, co_trained, truth, rng):
    """Return three labellings, each of which reveals some of the hidden labels."""
    hidden = rng.permutation(np.flatnonzero(given == -1))
    selected = hidden[co_trained[hidden] != -1]
    same_classes = []
    for code, count in enumerate(np.bincount(truth[selected])):
        of_this_class = hidden[truth[hidden] == code]
        same_classes.extend(of_this_class[:count])

    revealed = {
        "selected_rows": selected,
        "random_rows_same_classes": same_classes,
        "random_rows": hidden[: len(selected)],
    }
    labellings = {}
    for name, rows in revealed.items():
        labellings[name] = given.copy()
        labellings[name][rows] = truth[rows]
    return labellings


# %% [markdown]
# We do that for every data set, penalty and number of labels.


# %%
def one_cell(dataset, C, labels, repeat):
    data = real[dataset] if dataset in real else synthetic(repeat)
    model, train, given, test = co_train(data, C, labels, repeat)
    co_trained = model.transduction_.filled(-1)
    labellings = {"nothing": given, "pseudo_labels": co_trained}
    if labels == labels_per_class:
        labellings |= with_true_labels(given, co_trained, train.y, model.random_state)

    supervised = clone(model).set_params(max_iter=0)
    rows = []
    for added, known in labellings.items():
        accuracy = supervised.fit(train.X, known).score(test.X, test.y)
        n_added = np.sum(known != given)
        rows.append({"added": added, "accuracy": accuracy, "rows_added": n_added})
    return rows


cells = {"dataset": [*real, "synthetic"], "C": penalties, "labels": label_counts}
additions = study.map(one_cell, **cells, repeat=range(repeats))
additions = additions[[*cells, "repeat", "added", "accuracy", "rows_added"]]
for_file = additions.rename(columns={"labels": "labels_per_class"})
study.save(map=for_file)

# %% [markdown]
# Figure 1 shows co-training's gain, and Table 1 adds the intervals. On this page, a *
# marks a change whose 95% interval leaves out zero.

# %% tags=["hide-input"]
TITLES = {
    "pollen": "stand-in pollen",
    "pollen_decoupled": "pollen, constructed views",
    "digits": "digits",
    "random_taxa": "pollen, other taxa",
    "synthetic": "synthetic views",
}


def with_titles(rows):
    return rows.assign(
        dataset=rows.dataset.map(TITLES), C=rows.C.map(paper_b.penalty_name)
    )


accuracy = 100 * with_titles(additions).pivot_table(
    "accuracy", index=[*cells, "repeat"], columns="added", sort=False
)
by_cell = accuracy.groupby(list(cells), sort=False)
changes = {}
study.comparisons["cells"] = []
for (dataset, C, labels), cell in by_cell:
    after = cell.pseudo_labels.rename("co-training")
    before = cell.nothing.rename("the labels alone")
    setting = f"{dataset}, {C}, {labels} labels"
    gain = compare(after, before, ACCURACY, setting, tries=len(by_cell))
    study.comparisons["cells"].append(gain)
    changes.setdefault((dataset, C), {})[labels] = gain.difference
changes = pd.DataFrame(changes).T

# %% tags=["headline", "hide-input"]
means = changes.map(lambda change: round(change.mean, 9)).to_numpy(dtype=float)
reach = 2 * max(np.abs(means).max(), 1)  # keeps every cell light enough for its number

fig, ax = plt.subplots(figsize=(5.6, 1.1 + 0.45 * len(changes)))
ax.imshow(means, "RdBu", vmin=-reach, vmax=reach, aspect="auto")
for (row, column), change in np.ndenumerate(changes.to_numpy()):
    mark, weight = ("*", "bold") if change.sign else ("", "normal")
    text = f"{means[row, column]:+z.1f}{mark}"
    ax.text(column, row, text, ha="center", va="center", weight=weight)
ax.set_xticks(range(len(label_counts)), label_counts)
ax.set_yticks(range(len(changes)), map("\n".join, changes.index))
ax.set_xlabel("labels per class")
ax.spines[:].set_visible(False)
caption = (
    "The change in test accuracy that co-training brings, in points. Gains are blue, "
    "and losses red. A * marks a change whose 95% interval leaves out zero, after "
    "allowing for the number of cells."
)
study.show("map", caption, fig, data="map")

caption = "The same changes with their intervals, by the number of labels per class."
table = changes.map("{:+.1f*}".format)
study.show("gains", caption, table, data="comparisons", folded=True)

# %% [markdown]
# ## Wrong labels, or the wrong rows?
#
# Table 2 splits co-training's gain into four parts. It starts from an ideal addition,
# and changes one thing at a time until it reaches what co-training really added.
#
# 1. *Random rows, true labels* is the gain from that many more labelled rows.
# 2. *Choice of classes* is the change when each class gets as many rows as co-training
#    gave it.
# 3. *Choice of rows* is the change when those are the very rows that co-training chose.
# 4. *Wrong labels* is the change when they get its pseudo-labels.

# %% tags=["hide-input"]
STEPS = {  # what is added, and what it is compared with
    "random rows, true labels": ("random_rows", "nothing"),
    "choice of classes": ("random_rows_same_classes", "random_rows"),
    "choice of rows": ("selected_rows", "random_rows_same_classes"),
    "wrong labels": ("pseudo_labels", "selected_rows"),
    "co-training's gain": ("pseudo_labels", "nothing"),
}
scores = accuracy.xs(labels_per_class, level="labels")
steps = pd.DataFrame()
for name, (after, before) in STEPS.items():
    steps[name] = scores[after] - scores[before]

by_setting = steps.groupby(["dataset", "C"], sort=False)
table = by_setting.agg(lambda step: f"{estimate(step):+.1f*}")
caption = (
    f"The parts of co-training's gain with {labels_per_class} labels per class, in "
    "points of accuracy. The first four columns add up to the last."
)
study.show("causes", caption, table, data="map")

# %% [markdown] tags=["findings"]
# On pollen, wrong labels cost the classifier without a penalty 15.4 points. They cost
# the penalised one nothing clear, but its choice of rows costs 3.7 points. This table
# cannot show why those rows do harm.

# %% [markdown]
# ## Views that make the same mistakes
#
# Co-training assumes that the views are independent within each class. We test how much
# that matters in two ways. For pollen, we *construct* independent views, by shuffling
# view 2 within each taxon before we split the images. For the synthetic data, we make
# the views more and more alike. The same loop also tries random sets of other taxa.

# %%
rng = mcl.task_rng(seed, "dependence")
constructed = [paper_b.decoupled(real["pollen"], rng) for _ in range(repeats)]

all_taxa = grains.table.taxon.unique()
every_set = list(combinations(all_taxa, len(grains.counts)))
drawn = mcl.task_rng(seed, "taxa").permutation(len(every_set))[:taxa_sets]

cases = [("pollen", "", repeat) for repeat in range(repeats)]
for repeat in range(repeats):
    cases.append(("pollen_decoupled", "", repeat))
    cases.append(("digits", "", repeat))
    cases += [("synthetic", f"{dependence:g}", repeat) for dependence in dependences]
for number in drawn:
    names = " ".join(every_set[number])
    cases += [("random_taxa", names, repeat) for repeat in range(repeats_per_set)]


def data_of(dataset, case, repeat):
    if dataset == "synthetic":
        return synthetic(repeat, dependence=float(case))
    if dataset == "random_taxa":
        return texture_views(grains.table, case.split())
    if dataset == "pollen_decoupled":
        return constructed[repeat]
    return real[dataset]


# %% [markdown]
# We follow each case round by round. The *error correlation* measures how much the two
# views get the same test rows wrong. It is 0 if their mistakes are independent, and 1
# if they are the same.


# %%
def by_round(model, train, given, test):
    rows = []
    for iteration, answers in enumerate(mcl.answers_by_round(model, test.X)):
        added = (model.labeled_iter_ == iteration) & (given == -1)
        is_right = pd.Series(model.transduction_.data[added] == train.y[added])
        mistakes = [answers[view] != test.y for view in ["view_1", "view_2"]]
        row = {
            "iteration": iteration,
            "accuracy": np.mean(answers["product"] == test.y),
            "pseudo_labels": len(is_right),
            "pseudo_label_accuracy": is_right.mean(),
            "error_correlation": mistake_correlation(np.column_stack(mistakes)),
        }
        rows.append(row)
    return pd.DataFrame(rows)


# %% [markdown]
# In practice there are no test labels. `mcl.error_correlation` estimates the same
# correlation from the labelled rows alone, and we record that as the `diagnostic`.


# %%
def one_case(C, number):
    dataset, case, repeat = cases[number]
    data = data_of(dataset, case, repeat)
    model, train, given, test = co_train(data, C, labels_per_class, repeat)

    diagnostic = np.nan
    if np.sum(given != -1) >= FEWEST_ROWS:
        options = {"views": data.views, "unlabeled": -1, "estimator": model.estimator}
        diagnostic = mcl.error_correlation(train.X, given, warn_above=1, **options)
    rows = by_round(model, train, given, test)
    return rows.assign(dataset=dataset, case=case, repeat=repeat, diagnostic=diagnostic)


results = study.map(one_case, C=penalties, number=range(len(cases)))
run = ["dataset", "case", "C", "repeat"]
results = results.drop(columns="number").set_index(run).reset_index()
study.save(results=results)

# %% [markdown]
# ### Pollen with constructed views
#
# Table 3 describes the runs on real data, and Table 4 compares the gains on pollen with
# constructed views and with real ones.

# %% tags=["hide-input"]
GAIN = Measure("gain from co-training, in points", 1, higher_is_better=True)
COLOURS = dict(zip(TITLES.values(), [PURPLE, SKY, GREEN, BLUE, GREY], strict=True))
MAIN = [TITLES["pollen"], TITLES["pollen_decoupled"], TITLES["digits"]]

named = with_titles(results)
named["right"] = named.pseudo_labels * named.pseudo_label_accuracy
learners = named.C.unique()

# One row for each run, with its first round's measures and its totals.
by_run = named.groupby(run, sort=False)
runs = by_run[["accuracy", "error_correlation", "diagnostic"]].first(skipna=False)
runs["gain"] = by_run.accuracy.last() - runs.accuracy
runs = runs.join(by_run[["pseudo_labels", "right"]].sum()).reset_index()
main_runs = runs[runs.dataset.isin(MAIN)]

summary = {}
for setting, some in main_runs.groupby(["C", "dataset"], sort=False):
    share_right = some.right / some.pseudo_labels
    summary[setting] = {
        "accuracy before, %": f"{estimate(100 * some.accuracy):.1f}",
        "gain, points": f"{estimate(100 * some.gain):+.1f*}",
        "pseudo-labels": f"{some.pseudo_labels.mean():.0f}",
        "of which right, %": f"{estimate(100 * share_right):.0f}",
        "error correlation before": f"{estimate(some.error_correlation):.2f}",
    }
caption = f"Co-training on real data, from {labels_per_class} labels per class."
study.show("summary", caption, pd.DataFrame(summary).T, data="results")

gains = 100 * main_runs.pivot_table("gain", index="repeat", columns=["C", "dataset"])
comparisons = []
for C in learners:
    with_constructed = gains[C][TITLES["pollen_decoupled"]]
    with_real = gains[C][TITLES["pollen"]]
    comparisons.append(compare(with_constructed, with_real, GAIN, C))
study.show("decoupled", "Constructed views against real ones.", comparisons)

# %% [markdown] tags=["findings"]
# With the penalty, constructed views remove part of the loss. Without it, they make no
# clear difference. They do pay on the easier taxa of the pollen curves, when each view
# selects its own rows.

# %% [markdown]
# A wrong pseudo-label goes to both views, so it can teach them the same mistake.
# Figure 2 follows the pseudo-labels and the error correlation through the rounds.

# %% tags=["hide-input"]
fig = plt.figure(figsize=(8, 5))
axes = fig.subplots(2, len(learners), sharex=True, sharey="row", squeeze=False)
style = {"x": "iteration", "series": "dataset", "colours": COLOURS}
for (top, bottom), C in zip(axes.T, learners, strict=True):
    rows = named[named.C.eq(C) & named.dataset.isin(MAIN)]
    plots.curves(top, rows, value="pseudo_label_accuracy", limits=(0, 100), **style)
    ends = plots.curves(
        bottom, rows, value="error_correlation", limits=(-1, 1), scale=1, **style
    )
    top.set_title(C)
    bottom.set_xlabel("round")
axes[0, 0].set(ylabel="right pseudo-labels, %", ylim=(0, 103))
axes[1, 0].set_ylabel("error correlation")
plots.name_ends(bottom, ends)
caption = (
    "The share of each round's pseudo-labels that are right (above), and the "
    "correlation of the views' errors (below). A band is a 95% interval."
)
study.show("rounds", caption, fig, data="results", wide=True)

# %% [markdown]
# ### Synthetic views that grow alike
#
# Figure 3 raises the correlation of the views' noise. At 1, the two views are the same.

# %% tags=["hide-input"]
alike = runs[runs.dataset == TITLES["synthetic"]].copy()
alike["noise"] = alike.case.astype(float)

fig, ax = plt.subplots(figsize=(5.6, 3))
every_other_grey = dict.fromkeys(learners[1::2], GREY)
ends = plots.curves(ax, alike, "noise", "gain", "C", every_other_grey)
ax.axhline(0, color=GREY, lw=0.6)
ax.set(xlabel="correlation of the views' noise", ylabel="gain in accuracy, points")
plots.name_ends(ax, ends)
caption = "Co-training's gain on the synthetic views. A band is a 95% interval."
study.show("dial", caption, fig, data="results")

caption = "The same gains in points, by the correlation of the noise."
table = plots.estimates(alike, "gain", "C", "case", "+.1f*")
study.show("dial-gains", caption, table, data="results", folded=True)

if len(dependences) > 1:
    gains = 100 * alike.pivot_table("gain", index=["C", "repeat"], columns="noise")
    gains = gains.rename(columns="noise correlation {:g}".format)
    lowest, highest = gains.iloc[:, 0], gains.iloc[:, -1]
    extremes = [compare(highest[C], lowest[C], GAIN, C) for C in learners]
    caption = "The most alike views against the least alike."
    study.show("dial-ends", caption, extremes, folded=True)

# %% [markdown] tags=["findings"]
# Without a penalty, co-training gains until the views are the same (Table 5). With the
# penalty, its small gain does not fall as the views grow alike, and even rises
# (Table 6).

# %% [markdown]
# ## Other taxa
#
# Our choice of taxa could be unlucky, so we also co-trained on random sets of taxa.

# %% tags=["hide-input"]
other_taxa = runs[runs.dataset == TITLES["random_taxa"]]
by_set = other_taxa.groupby(["C", "case"], sort=False)
set_gains = 100 * by_set.gain.mean().round(9)

table = {}
for C, gains in set_gains.groupby("C", sort=False):
    table[C] = {
        "sets that lost": f"{(gains < 0).sum()} of {len(gains)}",
        "sets that gained": f"{(gains > 0).sum()} of {len(gains)}",
        "mean gain": f"{estimate(gains):+.1f*}",
        "range": f"{gains.min():+.1f} to {gains.max():+.1f}",
    }
caption = "Co-training's gain on random sets of the stand-in's taxa, in points."
study.show("other-taxa", caption, pd.DataFrame(table), data="results")

# %% [markdown] tags=["findings"]
# The loss is not peculiar to our seven taxa. Accuracy fell in 20 of 20 sets without a
# penalty, and in 18 with it (Table 7).

# %% [markdown]
# ## Can the diagnostic foresee the gain?
#
# If dependent views were the main cause of losses, then the runs with a high diagnostic
# would lose, and its rank correlation with the gain would be near −1. Figure 4 shows
# every run.

# %% tags=["hide-input"]
fig = plt.figure(figsize=(5.6, 3.9))
axes = fig.subplots(1, len(learners), sharey=True, squeeze=False)
for ax, C in zip(axes.flat, learners, strict=True):
    for title, colour in COLOURS.items():
        some = runs[runs.C.eq(C) & runs.dataset.eq(title)]
        dots = {"s": 14, "color": colour, "label": title, "alpha": 0.8, "lw": 0}
        ax.scatter(some.diagnostic, 100 * some.gain, **dots)
    ax.axvline(WARNING_LEVEL, color=BLACK, ls=":", lw=1)
    ax.axhline(0, color=GREY, lw=0.6)
    ax.set(title=C, xlabel="diagnostic")
axes[0, 0].set_ylabel("gain in accuracy, points")
handles, labels = ax.get_legend_handles_labels()
fig.legend(handles, labels, loc="outside lower center", ncols=2, handletextpad=0)
caption = (
    "Each run's gain, against the error correlation that was estimated from its "
    "labelled rows. mcl.error_correlation warns to the right of the dotted line."
)
study.show("diagnostic", caption, fig, data="results")


def foresight(some_runs):
    """How often runs gained with and without a warning, and the rank correlation."""
    values = some_runs[["diagnostic", "gain"]].dropna().round(9)
    warned = values.diagnostic > WARNING_LEVEL
    gained = values.gain > 0
    correlation = "–"
    if values.nunique().min() > 1:
        correlation = f"{values.rank().corr().iloc[0, 1]:+.2f}"
    return {
        "warned runs that gained": f"{gained[warned].sum()} of {warned.sum()}",
        "other runs that gained": f"{gained[~warned].sum()} of {(~warned).sum()}",
        "rank correlation with the gain": correlation,
    }


table = {}
for C in learners:
    table[C, "all data"] = foresight(runs[runs.C.eq(C)])
    table[C, "other taxa only"] = foresight(other_taxa[other_taxa.C.eq(C)])
caption = "How well the diagnostic predicts the gain."
study.show("check", caption, pd.DataFrame(table).T, data="results")

# %% [markdown] tags=["findings"]
# The diagnostic tells the kinds of data apart a little. Among the sets of taxa, it says
# nothing about the gain (Table 8).
#
# ## What to do
#
# Try co-training if you have only a handful of labels for each class, and give its
# classifier a strong penalty. Only labels that you hold out can tell whether it helped.

# %% [markdown] tags=["book-only"]
# [The chapter on co-training](co_training.ipynb) teaches the method, and the
# [glossary](../book/glossary.md) collects the terms. You can
# [rerun this page](../book/rerun.md) with other parameters.
