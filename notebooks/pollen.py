# ---
# jupyter:
#   findings_for: sha256-a53ef6f5a20b6d93
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Paper B's pollen curves, rebuilt
#
# Paper B classifies pollen from a few labelled images by *co-training*: two classifiers, each with
# its own view of an image's texture, label further images for each other. It reports that this
# raises accuracy, and that its *adaptive* rule is the best way to combine their two answers. We
# rebuild its Figures 3 and 4.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# Co-training made the classifier worse. With 15 labels per class, accuracy fell from 61.1% to
# 57.2%, and with 25 labels it fell too. The adaptive rule never clearly beat the simple product of
# the two classifiers' probabilities.
#
# The paper's own images could not be found, so we use other pollen images as a stand-in. They test
# the method, and cannot show that the paper's numbers were wrong.

# %% [markdown]
# ## The curves
#
# View 1 describes pairs of neighbouring pixels, and view 2 the image's response to nine small
# masks. Four rules combine them. The *product* multiplies their probabilities, and the *maximum*
# follows the surer view. *Bayes* weighs each view's answer by its record of mistakes, and gives no
# answer if those records rule out every class, which counts as an error. *Adaptive Bayes* turns to
# the product when Bayes is unsure. A band is a 95% interval over random splits.

# %% tags=["hide-input"]
from __future__ import annotations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone

import mcl
import mcl_lab as lab
from mcl_lab.comparisons import ACCURACY, compare
from mcl_lab.intervals import estimate
from mcl_lab.kinds import (
    Confusion,
    Count,
    Crop,
    Items,
    Jobs,
    Location,
    Natural,
    Positive,
    Seed,
    Selection,
    Share,
    Some,
    White,
)
from mcl_lab.studies import claims_b, paper_b, plots
from mcl_lab.studies.claims_b import per_class
from mcl_lab.studies.style import NAMES
from mcl_lab.studies.verdict import comparisons_of, show_claims

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
# Parameters
# fmt: off
taxa: Items[str] = []  # classes to use; empty is the book's seven, or every subfolder of images
images: Location = ""  # a folder with one subfolder of images per class; empty is the shipped table
labels_per_class: Some[Count] = [15, 25]  # labelled rows per class, a figure for each
repeats: Count = 10  # random splits
rounds: Natural = 30  # rounds of co-training
min_pool_size: Natural = 0  # stop sooner if a round's pool would have fewer rows
images_per_class: Count = 196  # the most images drawn from a class; half are for testing
crop: Crop = 0.5  # central share of each side of your images
white: White = 0.0  # value of white in images of more than 8 bits; 0 is the file's own
selection: Selection = "most_confident"  # or per_view, or agreement
threshold: Share = 0.75  # probability above which a row may be labelled
belief_threshold: Share = 0.5  # belief below which adaptive Bayes turns to the product rule
C: Positive = 10000.0  # inverse penalty of the logistic regression
confusion: Confusion = "training"  # rows behind the confusion matrices: training or held_out
joint_view: bool = False  # draw the Bayesian curves with a third matrix, from both views
seed: Seed = 0  # fixes every random draw
second_seed: bool = True  # also run the next seed, and call a verdict that flips inconclusive
n_jobs: Jobs = -1  # worker processes; -1 is one per core
scheduler: str = ""  # address of a Dask scheduler to run on instead
output_dir: Location = ""  # folder for results.csv; empty writes nothing
# fmt: on

# %% [markdown]
# ## The images
#
# `start` checks the parameters. Then we load each image's features, and its taxon as a number.

# %%
study = lab.start("pollen", globals())
grains = paper_b.load_grains(taxa, max(labels_per_class), images_per_class, images, crop, white)
X, y, views = paper_b.texture_views(grains.table, list(grains.counts))
used = ", ".join(f"{name} {count}" for name, count in grains.counts.items())
study.show("images", "", [*grains.notes, f"Classes and images used: {used}."])

# %% [markdown]
# Half of each class is for testing. Of the other half, the first few will keep their label.


# %%
def split(rng):
    """Training rows, test rows, and each training row's place within its class."""
    order = rng.permutation(len(y))
    place = pd.Series(y[order]).groupby(y[order]).cumcount().to_numpy()
    size = np.minimum(np.bincount(y), images_per_class)[y[order]]
    is_train = place < size // 2
    return order[is_train], order[~is_train & (place < size)], place[is_train]


# %% [markdown]
# ## The model
#
# Each view gets a copy of the learner. All four rules are scored, and so is a `rule` of your own.

# %%
learner = mcl.NewtonLogisticRegression(C=C)
co_training = mcl.CoTrainingClassifier(
    learner,
    views=views,
    unlabeled=-1,
    rule="adaptive_bayes",
    calibrate=False,  # we score the paper's beliefs
    max_iter=rounds,
    selection=selection,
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
def scores(model, test):
    rows = [
        (iteration, curve, np.mean(answers == y[test]), np.mean(answers == -1))
        for iteration, stage in enumerate(paper_b.answers(model, X[test]))
        for curve, answers in stage.items()
    ]
    table = pd.DataFrame(rows, columns=["iteration", "curve", "accuracy", "abstained"])
    return table.assign(matrices=2 + model.joint_view, added=(model.labeled_iter_ > 0).sum())


def one_split(seed, labels_per_class, repeat):
    rng = lab.task_rng(seed, "pollen", repeat)
    train, test, place = split(rng)
    given = np.where(place < labels_per_class, y[train], -1)
    model = clone(co_training).set_params(random_state=rng).fit(X[train], given)
    # The paper's other reading of the confusion matrices, before and after the same rounds.
    other = clone(model).set_params(joint_view=not joint_view, max_iter=0)
    before = scores(other.fit(X[train], given), test)
    after = scores(other.fit(X[train], model.transduction_.filled(-1)), test)
    return pd.concat(
        [scores(model, test), before, *[after.assign(iteration=rounds)] * (rounds > 0)]
    )


seeds = [seed, seed + 1] if second_seed else [seed]
runs = study.map(one_split, seed=seeds, labels_per_class=labels_per_class, repeat=range(repeats))

# %% [markdown]
# For comparison, one classifier on both views learns from the starting labels, and from all.


# %%
def labels_alone(seed, repeat):
    train, test, place = split(lab.task_rng(seed, "pollen", repeat))
    accuracy = {}
    for labels in [*sorted(labels_per_class), np.inf]:
        known = train[place < labels]
        accuracy[len(known)] = clone(learner).fit(X[known], y[known]).score(X[test], y[test])
    return pd.DataFrame(accuracy.items(), columns=["labels", "accuracy"])


alone = study.map(labels_alone, seed=seeds, repeat=range(repeats))
curves = runs[(runs.seed == seed) & (runs.matrices == 2 + joint_view)]

# %% [markdown]
# The figure has a panel for each number of labels.

# %% tags=["headline"]
panels = curves.groupby("labels_per_class")
fig, axes = plt.subplots(len(panels), figsize=(5.2, 3 * len(panels)), sharey=True, squeeze=False)
ends = {}
for ax, (labels, rows) in zip(axes.flat, panels, strict=True):
    ends[ax] = plots.curves(ax, rows, "iteration", "accuracy", "curve", limits=(0, 100))
    ax.set(title=f"{per_class(labels)}, {grains.source}", xlabel="round", ylabel="test accuracy, %")
for ax, heights in ends.items():
    plots.name_ends(ax, heights)
alt = "Test accuracy against rounds of co-training for two views and four rules, one panel per "
study.show("curves", alt + "number of labels.", fig)

# %% tags=["hide-input"]
by_seed = [
    claims_b.Results(
        curves=rows[rows.matrices == 2 + joint_view],
        readings=rows[rows.iteration.isin([0, rounds])],
        supervised=alone[alone.seed == each],
        counts=grains.counts,
        source=grains.source,
    )
    for each, rows in runs.groupby("seed")
]
results, claims = by_seed[0], claims_b.judge_claims(by_seed)
idle = "no co-training took place: no unlabelled image was given a label."
study.show(
    "idle", "", [f"With {per_class(n)}, {idle}" for n, rows in panels if not any(rows.added)]
)
study.show("B1", "What co-training did to the adaptive rule.", comparisons_of(claims["B1"]))

# %% [markdown] tags=["book-only"]
# [The second chapter](co_training.ipynb) and the [glossary](../book/glossary.md) explain more.
#
# ## Question the results
#
# <div class="explorer result">The explorer needs the built book, with JavaScript.</div>

# %% [markdown]
# ## Which rule is best?
#
# A view's record of mistakes is its *confusion matrix*. The paper computes one for each view and a
# third for both views joined, and does not say how it uses the third. So we try two matrices, and
# three, where a classifier on the joined views also votes.

# %% tags=["hide-input"]
study.show("B2", "After the last round.", comparisons_of(claims["B2"]))
own = []
for labels, rows in curves[curves.iteration == rounds].groupby("labels_per_class"):
    last = 100 * rows.pivot_table("accuracy", "repeat", "curve").rename(columns=NAMES)
    if "your rule" in last:
        own.append(compare(last["your rule"], last["product"], ACCURACY, per_class(labels)))
study.show("your-rule", "After the last round.", own)

rows = results.readings
bayesian = rows.curve.str.contains("bayes")
rows = rows[bayesian | (rows.matrices == 2)].assign(
    labels=rows.labels_per_class.map(per_class),
    round=rows.iteration.map("round {}".format),
    curve=rows.curve.map(NAMES) + rows.matrices.map(", {} matrices".format).where(bayesian, ""),
)
table = plots.estimates(rows, "accuracy", ["labels", "curve"], "round")
study.show("ends", f"Accuracy in %, on {grains.source}.", table)

# %% [markdown] tags=["findings"]
# The adaptive rule does beat the Bayesian rule that it repairs. Against the product it is
# slightly behind with two matrices and slightly ahead with three. One of those gaps is just
# clear, which among twelve comparisons can be chance. A second seed contradicts the claim
# outright, and since the seeds disagree we leave it open.

# %% [markdown]
# ## The paper's claims
#
# A claim is supported if every comparison that it implies *clearly* favours it: the 95% interval
# leaves out zero. The table shows the comparison that fits the claim least.

# %% tags=["hide-input"]
caption = f"Accuracy in %, with {2 + joint_view} confusion matrices unless stated."
show_claims(study, claims, caption)

# %% [markdown]
# ## Without co-training
#
# One classifier on both views learns from the starting labels, and then from every training image's
# label. Co-training could hope to close that gap.

# %% tags=["hide-input"]
accuracy = (100 * results.supervised.accuracy).groupby(results.supervised.labels)
table = accuracy.apply(lambda sample: f"{estimate(sample):.1f}").to_frame(grains.source)
if paper := claims_b.published_supervised(results):
    table["published"] = pd.Series(paper).map("{:.2f}%".format)
table.index = [f"{n} labels ({n / len(grains.counts):.3g} per class)" for n in table.index]
study.show("supervised", "Accuracy in % without co-training.", table)

columns = ["labels_per_class", "repeat", "iteration", "curve", "accuracy"]
study.save(
    results=curves[columns],
    readings=results.readings[["matrices", *columns]],
    supervised=results.supervised[["labels", "repeat", "accuracy"]],
)

# %% [markdown] tags=["findings"]
# The stand-in is harder than the paper's images: with every label it reaches 77.4%, where the paper
# reports 90.58%. The paper's view 2 also seems to have been its stronger view, and ours is the
# weaker. The cause may be the images, or our reading of those features.

# %% [markdown] tags=["findings"]
# ## What to do
#
# Compare co-training with the labels alone, on images that you hold back. To combine two views,
# start with the product rule, which did as well as any.

# %% [markdown] tags=["book-only"]
# Later studies show [why co-training hurts here](dependence.ipynb), and [what does
# work](unlabelled.ipynb).
