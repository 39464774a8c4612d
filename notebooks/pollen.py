# ---
# jupyter:
#   findings_for: sha256-a861f717f3d57c60
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Paper B's pollen curves, rebuilt
#
# Paper B classifies pollen from a few labelled images by *co-training*: two classifiers, each with
# its own view of an image's texture, label further images for each other. It reports that this
# raises accuracy from about 80% to about 88%, and that its *adaptive* rule combines their answers
# best. We rebuild its Figures 3 and 4.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# **A rise of the published size appears under two conditions:** the views are independent, as the
# paper assumes, and each adds its own picks. With 15 labels per class, the product of the two
# classifiers then rises from 79.8% to 88.7%. On the real views it gains 2.6 points at most, and
# loses to a penalised classifier that uses no unlabelled image.
#
# The paper's adaptive rule never beat that product. Its images could not be found, so ours are a
# stand-in of the same difficulty, and cannot show that its numbers were wrong.

# %% [markdown]
# ## The curves
#
# The **constructed views** are independent within a class: each grain gets the second view of
# another grain of its taxon. The paper supports two ways to label images. In each round a class
# gets the *surest pick* of either view, or each view adds its *own picks*. The *rival* is one
# penalised classifier on both views, from the labels alone. A band is a 95% interval over splits.

# %% tags=["hide-input"]
from __future__ import annotations

from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone

import mcl
import mcl_lab as lab
from mcl_lab.comparisons import ACCURACY, compare
from mcl_lab.studies import claims_b, latex, paper_b, plots
from mcl_lab.studies.style import NAMES
from mcl_lab.studies.verdict import show_claims

# %% [markdown]
# View 1 describes pairs of neighbouring pixels, and view 2 the response to nine small masks. Four
# rules combine them. The *product* multiplies their probabilities, and the *maximum* follows the
# surer view. *Bayes* weighs each view's answer by its record of mistakes, and gives no answer,
# which counts as an error, if those records rule out every class. *Adaptive Bayes* turns to the
# product when Bayes is unsure.

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
# classes to use; matched is five sets of four and empty the seven, but with images both
# mean every subfolder
taxa = ["matched"]
# a folder with one subfolder of images per class; empty is the shipped table
images = ""
labels_per_class = [15, 25]  # labelled rows per class, a row of panels for each
repeats = 10  # random splits of each set of taxa
rounds = 30  # rounds of co-training
min_pool_size = 0  # stop sooner if a round's pool would have fewer rows
images_per_class = 196  # the most images drawn from a class; half are for testing
crop = 0.5  # central share of each side of your images
white = 0.0  # value of white in images of more than 8 bits; 0 is the file's own
selection = ["most_confident", "per_view"]  # the surest pick, own picks, or agreement
independent_views = True  # also run on constructed views, which are independent
threshold = 0.75  # probability above which a row may be labelled
belief_threshold = 0.5  # belief below which adaptive Bayes turns to the product rule
# inverse penalty of the logistic regression; inf is none, as in the paper
C = float("inf")
confusion = "training"  # rows behind the confusion matrices: training or held_out
joint_view = False  # draw the Bayesian curves with a third matrix, from both views
seed = 0  # fixes every random draw
# also run the next seed, and call a verdict that flips inconclusive
second_seed = False
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% [markdown]
# ## The images
#
# The paper reports three *controls*: its learner's accuracy without co-training, from 15, 25 and 98
# labels per class. The *matched* stand-in is the five sets of four taxa that come nearest to those,
# chosen by the controls alone and on other splits. This design came after a first result, in which
# co-training lost on seven harder taxa. They stay as a check.

# %%
study = lab.start("pollen", globals())
MATCHED = [
    "cupressaceae fagus picea urticaceae",
    "fagus populus tilia urticaceae",
    "corylus fagus tilia urticaceae",
    "fagus picea populus urticaceae",
    "fagus fraxinus picea urticaceae",
]
is_matched = taxa == ["matched"] and not images
chosen = [] if taxa == ["matched"] else taxa
grains = paper_b.load_grains(
    chosen, max(labels_per_class), images_per_class, images, crop, white
)
sets = {" ".join(grains.counts): list(grains.counts)}
if is_matched:
    sets = {names: names.split() for names in MATCHED}
data = {
    name: paper_b.texture_views(grains.table, names) for name, names in sets.items()
}
if is_matched:
    data["seven"] = paper_b.texture_views(grains.table, paper_b.BOOK_TAXA)
used = ", ".join(f"{name} {count}" for name, count in grains.counts.items())
study.show(
    "images",
    "",
    [*grains.notes, "" if is_matched else f"Classes and images used: {used}."],
)

# %% [markdown]
# Half of each class is for testing, and the first few of the others keep their label. To construct
# independent views, the grains of a class pass their second views round.


# %%
def split(taxa, views, rng):
    """Features, classes, training and test rows, and each training row's place in its class."""
    X, y, (_, second) = data[taxa]
    order = rng.permutation(len(y))
    place = pd.Series(y[order]).groupby(y[order]).cumcount().to_numpy()
    size = np.minimum(np.bincount(y), images_per_class)[y[order]]
    is_train = place < size // 2
    train, test = order[is_train], order[~is_train & (place < size)]
    if views == "independent":
        X = X.copy()
        for rows in [
            side[y[side] == code] for side in (train, test) for code in np.unique(y)
        ]:
            X[rows, second] = X[np.roll(rows, len(rows) // 2), second]
    return X, y, train, test, place[is_train]


# %% [markdown]
# ## The model
#
# Each view gets a copy of the learner. The paper's is a logistic regression without a penalty, and
# the rival has `mcl`'s weak default one. All four rules are scored, and so is a `rule` of yours.

# %%
learner = mcl.NewtonLogisticRegression(C=C)
rival = mcl.NewtonLogisticRegression(C=10_000)
co_training = mcl.CoTrainingClassifier(
    learner,
    views=[slice(0, 20), slice(20, 29)],
    unlabeled=-1,
    rule="adaptive_bayes",
    calibrate=False,  # we score the paper's beliefs
    max_iter=rounds,
    threshold=threshold,
    belief_threshold=belief_threshold,
    min_pool_size=min_pool_size,
    confusion=confusion,
    joint_view=joint_view,
)

# %% [markdown]
# ## The experiment
#
# After every round we test each view and each rule. An answer of -1 is an abstention.


# %%
def scores(model, X, y):
    rows = [
        (iteration, curve, np.mean(answers == y), np.mean(answers == -1))
        for iteration, stage in enumerate(paper_b.answers(model, X))
        for curve, answers in stage.items()
    ]
    table = pd.DataFrame(rows, columns=["iteration", "curve", "accuracy", "abstained"])
    return table.assign(
        matrices=2 + model.joint_view, added=(model.labeled_iter_ > 0).sum()
    )


def one_split(seed, taxa, views, selection, labels_per_class, repeat):
    rng = lab.task_rng(seed, "pollen", repeat)
    X, y, train, test, place = split(taxa, views, rng)
    given = np.where(place < labels_per_class, y[train], -1)
    model = clone(co_training).set_params(selection=selection, random_state=rng)
    tables = [scores(model.fit(X[train], given), X[test], y[test])]
    # The paper's other reading of the confusion matrices, before and after the same rounds.
    other = clone(model).set_params(joint_view=not joint_view, max_iter=0)
    for iteration, known in {0: given, rounds: model.transduction_.filled(-1)}.items():
        table = scores(other.fit(X[train], known), X[test], y[test])
        tables.append(table.assign(iteration=iteration))
    return pd.concat(tables)


# %% [markdown]
# The controls and the rival use no unlabelled image.


# %%
def labels_alone(seed, taxa, views, repeat):
    X, y, train, test, place = split(taxa, views, lab.task_rng(seed, "pollen", repeat))
    rows = {}
    for labels, name in product(
        [*sorted(labels_per_class), np.inf], ["control", "rival"]
    ):
        known = train[place < labels]
        model = clone(learner if name == "control" else rival).fit(X[known], y[known])
        per_class = len(known) / len(set(y))
        rows[name, len(known)] = (
            name,
            len(known),
            per_class,
            model.score(X[test], y[test]),
        )
    return pd.DataFrame(
        rows.values(), columns=["model", "labels", "per_class", "accuracy"]
    )


# %% [markdown]
# We run every combination, and average each repeat over the sets of taxa.

# %%
seeds = [seed, seed + 1] if second_seed else [seed]
both = {
    "seed": seeds,
    "taxa": sets,
    "views": ["real", "independent"][: 1 + independent_views],
}
choices = {"selection": selection, "labels_per_class": labels_per_class}
each_set = study.map(one_split, **both, **choices, repeat=range(repeats))
each_alone = study.map(labels_alone, **both, repeat=range(repeats))


def pooled(rows, values):
    keys = [column for column in rows if column not in ("taxa", *values)]
    return rows.groupby(keys, sort=False)[values].mean().reset_index()


runs = pooled(each_set, ["accuracy", "abstained", "added"])
runs = claims_b.with_names(runs).assign(is_drawn=runs.matrices == 2 + joint_view)
curves = runs[(runs.seed == seed) & runs.is_drawn]
alone = pooled(each_alone[each_alone.seed == seed], ["accuracy"])

# %% [markdown]
# We draw a panel for each condition and number of labels.


# %% tags=["headline"]
def rivals_accuracy(rows):
    same = (alone.views == rows.views.iloc[0]) & (
        alone.per_class == rows.labels_per_class.iloc[0]
    )
    return 100 * alone[same & (alone.model == "rival")].set_index("repeat").accuracy


conditions, labellings = curves.condition.unique(), curves.labels.unique()
fig = plt.figure(figsize=(max(5.2, 1.9 * len(conditions)), 1 + 2.3 * len(labellings)))
axes = fig.subplots(
    len(labellings), len(conditions), sharex=True, sharey=True, squeeze=False
)
for ax, (labels, condition) in zip(
    axes.flat, product(labellings, conditions), strict=True
):
    rows = curves[(curves.labels == labels) & (curves.condition == condition)]
    names = plots.curves(ax, rows, "iteration", "accuracy", "curve", limits=(0, 100))
    ax.axhline(rivals_accuracy(rows).mean(), color="C5", lw=2.5, zorder=0)
    ax.set(title=condition.replace(", ", ",\n") if labels == labellings[0] else "")
    ax.set(xlabel="round", ylabel=f"{labels}\ntest accuracy, %")
    ax.label_outer()
fig.legend(
    ax.lines, [*names, "rival: labels alone"], loc="outside lower center", ncols=4
)
fig.suptitle(grains.source.capitalize(), x=0, ha="left")
alt = "Test accuracy against rounds of co-training for two views and four rules, beside a "
alt += "penalised classifier, with a panel for each condition and number of labels."
study.show("curves", alt, fig)


# %% tags=["hide-input"]
def first_and_last(curves):
    cells = ["labels", "curve", "condition", "iteration"]
    means = 100 * curves.groupby(cells, sort=False).accuracy.mean()
    first, last = (
        means.xs(n, level="iteration").map(ACCURACY.text) for n in (0, rounds)
    )
    table = (first + " to " + last).rename("cell").reset_index()
    table = table.pivot_table(
        "cell", ["labels", "curve"], "condition", "first", sort=False
    )
    return table.rename(index=NAMES)


ends = first_and_last(curves)
caption = f"Accuracy in % on {grains.source}, before and after co-training."
study.show("ends", caption, ends)
tex = f"{latex.HEADER}\n{latex.table(ends, caption, label='pollen')}"
gains, against_rival, own, idle = [], [], [], []
for (condition, labels), rows in curves.groupby(["condition", "labels"], sort=False):
    setting, accuracy = f"{condition}: {labels}", claims_b.percent(rows)
    after = accuracy["product"][rounds].rename("the product after co-training")
    before = accuracy["product"][0].rename("the product before")
    gains.append(compare(after, before, ACCURACY, setting))
    labels_only = rivals_accuracy(rows).rename("the rival")
    against_rival.append(compare(after, labels_only, ACCURACY, setting))
    if "your rule" in accuracy:
        own.append(compare(accuracy["your rule"][rounds], after, ACCURACY, setting))
    if not rows.added.any():
        idle.append(
            f"With {labels}, no co-training took place: no image was given a label."
        )
study.show("idle", "", list(dict.fromkeys(idle)))
study.show("product", "", gains + against_rival + own)

# %% [markdown] tags=["findings"]
# With the surest pick, the product gains nothing clear on either kind of views. Own picks add twice
# as many images, and let the weaker view teach too; this design does not tell those causes apart.
# Only with constructed views and own picks does co-training beat the rival.

# %% [markdown] tags=["book-only"]
# [The second chapter](co_training.ipynb) and the [glossary](../book/glossary.md) explain more.
#
# ## Question the results
#
# <div class="explorer result">The explorer needs the built book, with JavaScript.</div>

# %% [markdown]
# ## The paper's claims
#
# A claim is supported if every comparison that it implies *clearly* favours it: the 95% interval
# leaves out zero.
#
# A view's record of mistakes is its *confusion matrix*. The paper computes a third for both views
# joined, without saying how it is used, so B2 is also tried with a classifier on those as a voter.

# %% tags=["hide-input"]
claims = claims_b.judge_claims(runs)
caption = f"On {grains.source}: each verdict, with the lead in points that fits the claim least."
show_claims(study, claims, caption)

# %% [markdown] tags=["findings"]
# The adaptive rule clearly gains only with constructed views and own picks. It does repair the
# Bayesian rule, which is as poor as the paper says. Our copy of the paper lacks its figures, so
# only its sentences are tested.

# %% [markdown]
# ## How much the images matter
#
# The matched sets were chosen to fit the controls, so for them B5 is a calibration and no verdict.

# %% tags=["hide-input"]
controls = alone[(alone.model == "control") & (alone.views == "real")]
caption = f"Accuracy in % without co-training, on {grains.source}."
show_claims(study, claims_b.controls(controls, grains.counts, is_matched), caption)

seven = curves[:0]
if is_matched:
    fewest = {
        "seed": [seed],
        "taxa": ["seven"],
        "labels_per_class": [min(labels_per_class)],
    }
    seven = study.map(one_split, **both | choices | fewest, repeat=range(repeats))
    seven = claims_b.with_names(seven[seven.matrices == 2 + joint_view])
    two_rules = seven[seven.curve.isin(["product", "adaptive_bayes"])]
    caption = "The seven harder taxa: accuracy in % before and after co-training."
    study.show("seven", caption, first_and_last(two_rules))

columns = [
    "labels_per_class",
    "repeat",
    "iteration",
    "curve",
    "accuracy",
    "views",
    "selection",
]
readings = each_set[(each_set.seed == seed) & each_set.iteration.isin([0, rounds])]
files = {
    "results": curves.loc[curves.views == "real", columns],
    "independent": curves.loc[curves.views != "real", columns],
    "seven": seven[columns],
    "readings": readings[["matrices", *columns, "taxa"]],
    "supervised": controls[["labels", "repeat", "accuracy"]],
    "rival": alone.loc[
        alone.model == "rival", ["labels", "repeat", "accuracy", "views"]
    ],
}
study.save(pollen=tex, **{name: rows for name, rows in files.items() if len(rows)})

# %% [markdown] tags=["findings"]
# The matched sets reach 73.5%, 79.2% and 90.6%. On the seven harder taxa the published rise appears
# under no condition, so it may also need classifiers that start out well.
#
# ## What to do
#
# Give the learner a penalty before you turn to unlabelled images. If your views err independently,
# try `selection="per_view"` with the product rule, and check it on images that you hold back.

# %% [markdown] tags=["book-only"]
# Later studies show [why co-training helps or hurts](dependence.ipynb), and [what else
# works](unlabelled.ipynb).
