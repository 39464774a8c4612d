# ---
# jupyter:
#   findings_for: sha256-665aa4371dfa7dc1
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: a minute
# ---

# %% [markdown]
# # Making unlabelled pollen pay
#
# A pollen analyst can label a few grains of each type, and needs names and counts for
# all the others, which we call the *pool*. This page tests our own method for that on
# POLEN23E, a collection of colour micrographs of 23 Brazilian pollen types.

# %% [markdown] tags=["findings"]
# From five labels of each type, our method names 85.2% of the pool rightly. Most of
# that needs no unlabelled image: linear discriminant analysis (LDA) on the labels
# alone, with the same features, names 81.1%. The unlabelled images add 4.2 ± 1.6 points
# if all types are equally common, but an unclear 2.2 ± 3.0 on the types that we did not
# tune on.
#
# For counts, label a random sample. For better names, label the images that the model
# doubts, and add the *embedding*: what a pretrained network, DINOv2, sees in the image.

# %% [markdown] tags=["book-only"]
# [The guide](own_images.ipynb) applies the method to your images, and
# [a benchmark](../book/speed.md#naming-and-counting) tests it more widely. Change a
# parameter here, or [from the command line](../book/rerun.md).

# %% tags=["hide-input"]
import warnings
from functools import partial
from itertools import pairwise, product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

import mcl
import mcl_lab as lab
from mcl.datasets import split_classes, texture_views
from mcl.few_labels.components import principal_axes
from mcl.few_labels.promise import fit_to_answers
from mcl_lab.comparisons import ACCURACY, Measure, compare
from mcl_lab.images.feature_sets import FEATURE_SETS, GREY, TEXTURE, for_gaussians
from mcl_lab.intervals import estimate
from mcl_lab.studies import naming_trials as trials
from mcl_lab.studies import paper_b, plots
from mcl_lab.studies.data import load

# %% tags=["parameters"]
# The experiments
repeats = 10  # random draws of each
naming_repeats = 6  # the most of those that compare features and learners on POLEN23E
seed = 0  # fixes every random draw

# The last section
taxa = []  # stand-in classes to test on; empty is the book's seven. The others tune
labels_per_class = 15  # labelled images of each class

# The run
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv and five more tables; empty writes nothing

# %% [markdown]
# ## The data
#
# **Our features** are 97 numbers on an image's texture, shape, colour and size. Paper B
# uses the texture alone. Some sections also use the grey **stand-in** pollen, which
# replaces the paper's lost images. We designed the features with both collections in
# view.

# %%
study = lab.start("unlabelled", globals())
stand_in, tested, *_ = paper_b.load_grains(taxa, labels_per_class)
if stand_in.taxon.nunique() < len(tested) + 2:
    raise ValueError("Leave out at least two taxa: the settings are chosen on those.")

polen, embedded = load("polen23e")
types = sorted(polen.taxon.unique())
is_tuned = polen.taxon.isin(types[::2]).to_numpy()
texture = texture_views(polen, types)
classes = texture.y

FEWER = {
    "size": ["size"],
    "texture": TEXTURE,
    "colour": ["colour", "size"],
    "grey": GREY,
}
features = {name: for_gaussians(polen, sets) for name, sets in FEWER.items()}
features["ours"] = for_gaussians(polen, list(FEATURE_SETS))
features["paper"] = texture.X
features["ours"].shape

# %% [markdown]
# Each trial draws a few labelled images of every type, and one of four pools. In the
# `even` pool, all types are about equally common. In the `ranked` one, the second type
# is half as common as the first, the third a third, and so on, so the tables call it "1
# / rank". The `uneven` pool has five types only. In the `unknown` one, five types have
# no labelled image.


# %%
def draw(pool, labels, repeat):
    """Return the features, labels (-1 in the pool), truth, and rows of tuned types."""
    mix = "1 / rank" if pool == "ranked" else "even"
    rng = mcl.task_rng(seed, "polen23e", repeat)
    drawn, given, truth = trials.draw_pool(classes, mix, labels, rng)
    rows = np.flatnonzero(drawn)
    if pool == "unknown":
        given[truth > truth.max() - 5] = -1
    if pool == "uneven":
        kept = (given != -1) | (truth < 5)
        rows, given, truth = rows[kept], given[kept], truth[kept]

    X = {name: values[rows] for name, values in features.items()}
    axes = principal_axes(embedded[rows], n_classes=given.max() + 1)
    X["embedding"] = axes.project(embedded[rows])
    X["both"] = np.hstack([X["ours"], X["embedding"]])
    return X, given, truth, is_tuned[rows]


# %% [markdown]
# ## The learners
#
# **Our learner** is `mcl.FewLabelClassifier`, and the whole page is a test of it. It is
# a form of LDA: each type is a Gaussian cloud, and all clouds have one shape. It gives
# each unlabelled image a probability for each type, fits the clouds to those too, and
# repeats. That is the EM algorithm. To see whether this helps, it hides some labels
# from itself and tries to name those images. We tuned it on every other type of
# POLEN23E, on scikit-learn's digits, and on eight stand-in taxa.
#
# Its simplest rival is the same LDA **on the labels alone**. Two more are forms of
# `mcl.SemiSupervisedLDA`: one *holds the class totals*, which assumes that the pool has
# the same mix of types as the labels. The other *learns the shares* of the types from
# the pool.


# %%
def fit_ours(X, given):
    return fit_to_answers(X, given, pool=given == -1)


def labels_alone(X, given):
    model = mcl.FewLabelClassifier(unlabeled=-1, unlabeled_weight=0)
    return model.fit(X, given).predict(X)


def plain_em(X, given, balance):
    n_rows = np.where(given == -1, 0.2, 1).sum()  # an unlabelled row counts a fifth
    shrinkage = np.clip(0.25 * X.shape[1] / n_rows, 0.01, 0.3)
    model = mcl.SemiSupervisedLDA(
        unlabeled=-1,
        shrinkage=shrinkage,
        balance=balance,
        calibrate=False,  # only its names are used
        max_iter=10,
        tol=1e-2,
    )
    # It warns of pools that we made uneven on purpose.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return model.fit(X, given).predict(X)


# %% [markdown]
# The last two rivals, self-training and LabelSpreading, come from scikit-learn.
#
# To try a learner of your own, add a function to `RIVALS`. It takes the features and
# the labels, with -1 for the pool, and returns a class for every row. It then appears
# in Table 2.


# %%
def label_spreading(X, given):
    model = LabelSpreading(gamma=0.3, alpha=0.8, max_iter=100)
    return model.fit(scale(X), given).transduction_


def self_training(X, given):
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3)
    model = SelfTrainingClassifier(lda, threshold=0.99)
    return model.fit(scale(X), given).predict(scale(X))


RIVALS = {
    "held_totals": partial(plain_em, balance=True),
    "learnt_shares": partial(plain_em, balance="estimate"),
    "label_spreading": label_spreading,
    "self_training": self_training,
}

# %% [markdown]
# We also try co-training, in two forms. One has an LDA on our features and another on
# the embedding. The other has a logistic regression on each of paper B's two views of
# texture. Those regressions have a weak penalty, which the paper's learner lacks, so
# this is a relative of the paper's method. The page `pollen` rebuilds
# the method itself.


# %%
def co_training_names(X, given, pool):
    """Return the names before and after co-training, for each form."""
    n_ours = X["ours"].shape[1]
    views = [slice(0, n_ours), slice(n_ours, None)]
    lda = mcl.SemiSupervisedLDA(shrinkage=0.1, max_iter=0, calibrate=False)
    models = {"both": mcl.CoTrainingClassifier(lda, views=views, rule="product")}
    if pool == "even":
        models["paper"] = mcl.CoTrainingClassifier(views=texture.views)

    names = {}
    for kind, model in models.items():
        model.set_params(unlabeled=-1, calibrate=False, random_state=seed)
        model.fit(X[kind], given)
        names[kind, "before_co_training"] = next(model.staged_predict(X[kind]))
        names[kind, "co_training"] = model.predict(X[kind])
    return names


# %% [markdown]
# ## Naming a pool
#
# One trial names one pool with every learner. Throughout the page, a ± or a band is a
# 95% interval over the random draws.


# %%
def one_trial(scenario, repeat):
    pool, labels = scenario
    X, given, truth, tuned = draw(pool, labels, repeat)
    kinds = ["ours", "both"]  # of features
    names, stated = {}, {}
    if labels == 5:
        for kind, rival in product(kinds, RIVALS):
            names[kind, rival] = RIVALS[rival](X[kind], given)
    names |= co_training_names(X, given, pool)

    if pool == "even":
        kinds.append("embedding")
    if scenario == ("even", 5):
        kinds += FEWER
    for kind in kinds:
        model = fit_ours(X[kind], given)
        names[kind, "ours"] = model.predict(X[kind])
        names[kind, "labels_alone"] = labels_alone(X[kind], given)
        stated[kind, "ours"] = trials.stated_accuracy(model, X[kind], given)

    left = given == -1
    for (kind, learner), named in names.items():
        yield {
            "pool": pool,
            "labels_per_class": labels,
            "features": kind,
            "learner": learner,
            "expected": stated.get((kind, learner)),
            **trials.accuracies(named[left], truth[left], tuned[left]),
        }


# %%
scenarios = [("even", 2), ("even", 5), ("even", 10), ("ranked", 5), ("uneven", 5)]
few_repeats = range(min(repeats, naming_repeats))
naming = study.map(one_trial, scenario=scenarios, repeat=few_repeats)
trial = ["pool", "labels_per_class", "repeat", "features", "learner"]
naming = naming[[*trial, "accuracy", "untuned_accuracy", "expected", "per_class"]]
study.save(naming=naming)

# %% tags=["headline"]
CURVES = {  # by features and learner: a name and a colour
    ("paper", "co_training"): ("texture, co-trained", "C6"),
    ("ours", "labels_alone"): ("ours, labels alone", "C5"),
    ("ours", "ours"): ("our features", "C0"),
    ("embedding", "ours"): ("embedding", "C1"),
    ("both", "co_training"): ("both, co-trained", "C4"),
    ("both", "ours"): ("both", "C2"),
}
colours = dict(CURVES.values())
even = naming[naming.pool == "even"].set_index(["features", "learner"])
even["curve"] = even.index.map(dict(zip(CURVES, colours, strict=True)))

fig, ax = plt.subplots(figsize=(5.2, 3.8))
ends = plots.curves(
    ax, even, "labels_per_class", "accuracy", "curve", colours, limits=(0, 100)
)
ax.set(xlabel="labels of each type", ylabel="accuracy, %", xticks=[2, 5, 10])
plots.name_ends(ax, ends)
caption = (
    "Names that are right in an even pool of POLEN23E, for our features, the embedding "
    "and both together. Unless a curve says otherwise, it is our learner's. The lowest "
    "is co-training of penalised logistic regressions on paper B's texture."
)
study.show("labels", caption, fig, data="naming")

# %% [markdown]
# Figure 1 follows the number of labels. Table 1 takes five labels of each type, and
# asks how much is due to the features and how much to the pool.

# %% tags=["hide-input"]
FEATURES = {
    "size": "width and height",
    "texture": "texture",
    "colour": "colour and size",
    "grey": "texture and shape",
    "ours": "our features",
    "embedding": "the embedding alone",
    "both": "ours and the embedding",
}
five = naming[naming.labels_per_class == 5]


def percent(pool, measure):
    """Return a row for each repeat, and a column for each learner on each set."""
    rows = five[five.pool == pool]
    return 100 * rows.pivot_table(measure, "repeat", ["features", "learner"])


def gain_from_pool(scores, setting, after="ours", before="labels_alone"):
    with_pool = scores[after].rename("with the pool")
    return compare(with_pool, scores[before].rename("without it"), ACCURACY, setting)


accuracy = percent("even", "accuracy")
untuned = percent("even", "untuned_accuracy")
gains = [gain_from_pool(accuracy[kind], title) for kind, title in FEATURES.items()]
gains.append(gain_from_pool(untuned["ours"], "our features, untuned types"))
stages = {"after": "co_training", "before": "before_co_training"}
gains.append(gain_from_pool(accuracy["paper"], "texture, co-trained", **stages))
caption = (
    "What the pool adds on POLEN23E, from five labels of each type. Every row but the "
    "last uses our LDA."
)
study.show("features", caption, gains)

# %% [markdown] tags=["findings"]
# The features matter most: on the paper's texture alone, our learner reaches only
# 48.0%. Staining and framing differ by type in this collection, so colour and size may
# be shortcuts that fail on a new slide. Without them, we reach 77.1%.

# %% [markdown]
# ## Uneven pools
#
# Table 2 holds our learner against each rival in three pools. It uses the accuracy per
# class, in which a rare type counts as much as a common one.

# %% tags=["hide-input"]
PER_CLASS = Measure("accuracy per class in %", 1, higher_is_better=True)
POOLS = {"even": "even", "ranked": "1 / rank", "uneven": "five types only"}
TITLES = {
    "labels_alone": "LDA on the labels alone",
    "held_totals": "always holding the class totals",
    "learnt_shares": "always learning the shares",
    "label_spreading": "LabelSpreading",
    "self_training": "self-training",
}
leads = []
for rival, pool in product(["labels_alone", *RIVALS], POOLS):
    scores = percent(pool, "per_class")["ours"]
    ours = scores["ours"].rename("our learner")
    theirs = scores[rival].rename(TITLES.get(rival, rival))
    leads.append(compare(ours, theirs, PER_CLASS, POOLS[pool]))
caption = "POLEN23E with our features, from five labels of each type."
study.show("pools", caption, leads)

# %% [markdown] tags=["findings"]
# Holding the class totals fails when most types are absent, so our learner does it only
# if the pool looks even. Our learner was never clearly behind a rival. But on uneven
# pools it was not clearly ahead of self-training, and on the 1 / rank pool the
# unlabelled images added nothing clear.

# %% [markdown]
# ## Which images to label next
#
# An image is *doubtful* if its two most probable classes are nearly tied. A simulated
# reader answers three rounds of 30 such images, taken from each class in turn, or as
# many random ones. We try three pools. The last has four similar taxa of the birch
# family, in the proportions 73:14:7:6.


# %%
def stand_in_rows(taxa):
    """Return the features and the classes of some taxa of the stand-in."""
    rows = stand_in[stand_in.taxon.isin(taxa)]
    return for_gaussians(rows, GREY), pd.factorize(rows.taxon)[0]


BIRCHES = ["alnus", "betula", "carpinus", "corylus"]
collections = {  # by the images' name and the pool's mix
    "POLEN23E, even": (features["ours"], classes),
    "stand-in, 1 / rank": stand_in_rows(paper_b.BOOK_TAXA),
    "stand-in, 73:14:7:6": stand_in_rows(BIRCHES),
}


def one_reader(pool, repeat):
    name, mix = pool.split(", ")
    X, y = collections[pool]
    rng = mcl.task_rng(seed, "rounds", name, repeat)
    rows, given, truth = trials.draw_pool(y, mix, 5, rng)
    for picks in ("doubtful", "random", "sample"):
        yield from trials.answer_in_rounds(X[rows], given, truth, picks, rng)


rounds = study.map(one_reader, pool=collections, repeat=range(repeats)).round(4)
study.save(rounds=rounds.set_index(["pool", "repeat"]).reset_index())

# %% tags=["hide-input"]
WRONG = Measure("wrong names in % of the pool", 1)
PICKS = {"doubtful": "C0", "random": "C1"}
by_pool = rounds[rounds.picks.isin(PICKS)].groupby("pool", sort=False)

fig, axes = plt.subplots(len(by_pool), figsize=(4.6, 5.6), sharex=True)
leads = []
for ax, (pool, rows) in zip(axes, by_pool, strict=True):
    plots.curves(ax, rows, "answers", "wrong", "picks", PICKS)
    ax.set(title=pool, ylabel="wrong names, %", ylim=(0, None))
    ax.set_xticks(rows.answers.unique())

    last_round = rows[rows["round"] == trials.ROUNDS]
    wrong = 100 * last_round.pivot_table("wrong", "repeat", "picks")
    setting = f"{pool}, {rows.answers.max()} answers"
    leads.append(compare(wrong.doubtful, wrong.random, WRONG, setting))
ax.set_xlabel("images answered")
legend = ["doubtful picks", "random picks"]
fig.legend(ax.lines, legend, loc="outside upper center", ncols=2)

caption = (
    "The share of the pool that has a wrong name, as a reader answers doubtful or "
    "random images. Each panel names its images and its mix of classes."
)
study.show("effort", caption, fig, data="rounds")
study.show("picks", "The ends of the curves in Figure 2.", leads)

# %% [markdown] tags=["findings"]
# By the third round, doubtful images lead in every pool (Figure 2 and Table 3). On
# POLEN23E, 90 doubtful answers leave 4.7% of the names wrong, and as many random ones
# leave 10.4%. The lead is smaller on the stand-in.

# %% [markdown]
# ## Counts with intervals
#
# To count a type, `mcl.estimate_counts` sums its probabilities over the pool, and
# corrects the sum by the model's errors on 100 random answers. Table 4 checks those
# counts, before and after 90 further answers on doubtful images. It also checks the
# *accepted* names: those with a confidence of 0.9 or more, in the mix of classes that
# the sample showed.


# %% tags=["hide-input"]
def share(part, whole, digits=0):
    return f"{100 * part.sum() / max(whole.sum(), 1):.{digits}f}"


is_first_or_last = rounds["round"].isin([0, trials.ROUNDS])
sampled = rounds[(rounds.picks == "sample") & is_first_or_last]
table = {}
for (pool, answers), rows in sampled.groupby(["pool", "answers"], sort=False):
    table[pool, f"{answers} answers"] = {
        "counts covered, %": f"{100 * rows.covered.mean():.0f}",
        "rarer half, %": f"{100 * rows.rare_covered.mean():.0f}",
        "width": f"{estimate(rows.width):.2f}",
        "stated less true accuracy": f"{estimate(100 * rows.accuracy_overstated):+.1f}",
        "names accepted, %": share(rows.sure, rows.names),
        "of those right, %": share(rows.sure_right, rows.sure, digits=1),
    }
caption = (
    "How often a 95% interval holds the true count, for all types and for the rarer "
    "half. Its width is relative to the usual interval from the 100 random answers "
    "alone. The error of the accuracy that a run states is in points."
)
study.show("intervals", caption, pd.DataFrame(table).T, data="rounds")

# %% [markdown] tags=["findings"]
# The 95% intervals held at least 95% of the true counts, rare types included, and were
# narrower than those from the sample alone. Accepted names were right at least 95.5% of
# the time.

# %% [markdown]
# ## The confidence before a sample
#
# Our learner hides a fifth of its labels in turn. The names that those images get
# *calibrate* the confidence, so that a name of 0.8 should be right 80% of the time.
# They also give the accuracy per class that a run states. Figure 3 and Table 5 hold
# both against the truth. Table 6 asks what happens to a type that has no label.


# %%
def one_check(pool, repeat, features):
    X, given, truth, _ = draw(pool, 5, repeat)
    model = fit_ours(X[features], given)
    return trials.reliability(model, X[features], given, truth)


def with_strangers(repeat, features):
    X, given, truth, _ = draw("unknown", 5, repeat)
    return [trials.strangers(X[features], given, truth)]


kinds = ["ours", "both"]
reliability = study.map(one_check, pool=POOLS, repeat=few_repeats, features=kinds)
unknown = study.map(with_strangers, repeat=few_repeats, features=kinds)
check = ["pool", "kind", "features", "repeat"]
study.save(
    reliability=reliability.set_index(check).reset_index(),
    unknown=unknown.set_index(["features", "repeat"]).reset_index(),
)

# %% tags=["hide-input"]
LINES = {
    ("ours", "calibrated"): "C0",
    ("both", "calibrated"): "C2",
    ("ours", "raw"): "C3",
}
rows = reliability[reliability.pool == "even"]
rows = rows.assign(total=rows.confidence * rows.answers)
sums = rows.groupby(["features", "kind", "from"])[["answers", "total", "right"]].sum()

fig, ax = plt.subplots(figsize=(4.6, 4.8))
ax.plot([0, 1], [0, 1], "k:", linewidth=1)
for (kind, stage), colour in LINES.items():
    bins = sums.loc[kind, stage].query("answers >= 10")
    confidence = bins.total / bins.answers
    right = bins.right / bins.answers
    label = f"{FEATURES[kind]}, {stage}"
    ax.plot(confidence, right, "o-", color=colour, label=label, ms=4)
ax.set(xlabel="confidence", ylabel="share of names right")
fig.legend(loc="outside lower center")
caption = (
    "How often a name is right, against its confidence, in an even pool of POLEN23E. "
    "Raw is before calibration, and the diagonal is perfect. Points with fewer than "
    "ten names are left out."
)
study.show("reliability", caption, fig, data="reliability")

# %% tags=["hide-input"]
calibrated = reliability[reliability.kind == "calibrated"]
table = {}
for (pool, kind), bins in calibrated.groupby(["pool", "features"], sort=False):
    sure = bins[bins["from"] == 0.9]
    stated = percent(pool, "expected")[kind, "ours"]
    errors = stated - percent(pool, "per_class")[kind, "ours"]
    table[POOLS[pool], FEATURES[kind]] = {
        "names of 0.9 or more, %": share(sure.answers, bins.answers),
        "of those right, %": share(sure.right, sure.answers, digits=1),
        "stated less true accuracy": f"{estimate(errors):+.1f}",
        "mean size of that error": f"{errors.abs().mean():.1f}",
    }
caption = (
    "Confident names, and the error of the stated accuracy in points, on POLEN23E with "
    "five labels of each type and no sample."
)
study.show("trust", caption, pd.DataFrame(table).T, data="reliability")

MEASURES = {
    "unknown_reviewed": "their images in doubt",
    "known_reviewed": "other images in doubt",
    "known_accuracy": "other images named rightly",
    "auc": "AUC of the confidence",
}
rows = unknown.melt("features", list(MEASURES))
table = plots.estimates(rows, "value", "variable", "features", ".0f")
table = table.rename(index=MEASURES, columns=FEATURES)
caption = (
    "Five types of the pool have no label, and so get wrong names. All figures are in "
    "%. An AUC of 50 would mean that the confidence cannot tell them from the others."
)
study.show("unknown", caption, table, data="unknown")

# %% [markdown] tags=["findings"]
# On POLEN23E, names of 0.9 or more are right at least 98.0% of the time, and one run's
# stated accuracy is off by a few points. But the confidence is a poor guard against a
# type without labels: 81% of its images are in doubt, against 57% of the others. That
# is one reason why `own_images` accepts no name before a random sample.

# %% [markdown]
# ## Step by step on the stand-in
#
# This section follows paper B's design, with an even pool and separate test images. It
# starts from a logistic regression on the paper's texture, again with a weak penalty,
# and improves on it in three steps. The first turns to LDA on the logarithms of the
# texture, the second adds features of shape, and the third adds the pool. In the code,
# `lda` learns from the labels alone, and `em` from the pool too.


# %%
LOGGED = {"log_texture": TEXTURE, "log_texture_and_shape": GREY}


def one_split(taxa, features, learner, repeat, settings):
    """Yield the accuracy on one split's test images, for each of the settings."""
    data = texture_views(stand_in, taxa)
    X, y = data.X, data.y
    if features != "texture":
        X = for_gaussians(stand_in[stand_in.taxon.isin(taxa)], LOGGED[features])
    labels = np.inf if learner.endswith("all_labels") else labels_per_class
    rng = mcl.task_rng(seed, "pollen", repeat)
    train, test, given = split_classes(y, labels, random_state=rng)

    if learner.startswith("logistic"):
        model = mcl.NewtonLogisticRegression()
        labelled = given != -1
        train, given = train[labelled], given[labelled]
    else:
        balance = learner != "em_unbalanced"
        model = mcl.SemiSupervisedLDA(unlabeled=-1, balance=balance, calibrate=False)
    for setting in settings:
        # These pools are even by design, whatever a few labels make of them.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            model.set_params(**setting).fit(X[train], given)
        yield setting | {"accuracy": model.score(X[test], y[test])}


# %% [markdown]
# We choose LDA's settings on the other taxa of the stand-in, and then test them on
# these.

# %%
SHRINKAGES = [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
SETTINGS = ["shrinkage", "unlabeled_weight"]
LDAS = ["lda", "em", "em_unbalanced", "lda_all_labels"]
LOGISTICS = ["logistic", "logistic_all_labels"]


def tuning(features, learner, repeat):
    weights = [0.05, 0.2, 1.0] if learner.startswith("em") else [0]
    grid = [
        {"shrinkage": shrinkage, "unlabeled_weight": weight}
        for shrinkage, weight in product(SHRINKAGES, weights)
    ]
    other_taxa = set(stand_in.taxon) - set(tested)
    return one_split(other_taxa, features, learner, repeat, grid)


tried = study.map(tuning, features=LOGGED, learner=LDAS, repeat=range(4))
means = tried.groupby(["features", "learner", *SETTINGS]).accuracy.mean().round(9)
best = means.groupby(["features", "learner"]).idxmax()


# %%
def testing(features, learner, repeat):
    chosen = {}
    if learner in LDAS:
        *_, shrinkage, weight = best[features, learner]
        chosen = {"shrinkage": shrinkage, "unlabeled_weight": weight}
    return one_split(list(tested), features, learner, repeat, [chosen])


splits = range(repeats)
all_features = ["texture", *LOGGED]
logistic = study.map(testing, features=all_features, learner=LOGISTICS, repeat=splits)
gaussian = study.map(testing, features=LOGGED, learner=LDAS, repeat=splits)
results = pd.concat([logistic, gaussian], ignore_index=True)
study.save(results=results[["features", "learner", *SETTINGS, "repeat", "accuracy"]])

# %% tags=["hide-input"]
STEPS = {
    "logistic regression on texture": ("texture", "logistic"),
    "LDA on log texture": ("log_texture", "lda"),
    "LDA with shape too": ("log_texture_and_shape", "lda"),
    "LDA with shape and the pool": ("log_texture_and_shape", "em"),
}
accuracy = 100 * results.pivot_table("accuracy", "repeat", ["features", "learner"])
steps = [accuracy[column].rename(name) for name, column in STEPS.items()]
gains = [compare(after, before, ACCURACY) for before, after in pairwise(steps)]
study.show("steps", "Each step against the one before, on stand-in pollen.", gains)

VARIANTS = {
    "logistic_all_labels": "logistic regression, all labels",
    "lda": "LDA",
    "em": "LDA with unlabelled rows",
    "em_unbalanced": "LDA with unlabelled rows, totals free",
    "lda_all_labels": "LDA, all labels",
}
table = plots.estimates(results, "accuracy", "learner", "features")
table = table.rename(index=VARIANTS, columns=lambda name: name.replace("_", " "))
caption = "The accuracy in % of every learner and set of features, on stand-in pollen."
study.show("variants", caption, table, data="results")

# %% [markdown] tags=["findings"]
# Each step of Table 7 helps clearly, and the last reaches 81.9%. Table 8 shows that the
# first gain comes with LDA, since the logarithms do not help the logistic regression.
# On the plain texture, that regression stays at 77.4% even with every training image
# labelled.
