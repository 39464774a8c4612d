# ---
# jupyter:
#   findings_for: sha256-c444cbb9be5965b7
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Making unlabelled pollen pay
#
# A pollen analyst can label a few grains of each type, and needs a count of all the rest. How well
# does our own method name and count them?

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# From five labels of each of 23 pollen types, we name 85.2% of the other images rightly, where
# paper B's method names 27.3%. Most of that is the features. The unlabelled images add 4.2 points
# if the types are equally common, and nothing clear if most of them are rare.
#
# Labelling doubtful images mends the names faster than labelling random ones, and 100 random
# answers turn rough counts into counts with intervals that hold.

# %% [markdown]
# ## What the features and the unlabelled images add
#
# POLEN23E has colour micrographs of 23 Brazilian pollen types. We label five of each and name the
# rest, the *pool*.
#
# - **Our features** describe texture, shape, colour and size. **The embedding** is what a
#   pretrained network, DINOv2, sees in the image.
# - **Our learner**, `mcl.FewLabelClassifier`, is linear discriminant analysis (LDA): each type is a
#   Gaussian cloud, and all clouds have one shape. It shares each unlabelled image among the types,
#   fits again and repeats. Labels that it hides from itself tell it how far that is safe.
# - **The paper's method** is paper B's co-training of two logistic regressions on texture. We give
#   them a weak penalty, which the paper's own learner lacks.
#
# We fixed the learner's settings on every other type of POLEN23E, on eight taxa of the stand-in
# pollen and on scikit-learn's digits. The other types are the *untuned* ones. The features were
# designed with these collections in view. A ± or a band is a 95% interval over random draws.

# %% tags=["hide-input"]
from __future__ import annotations

import warnings
from itertools import pairwise, product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

import mcl
import mcl_lab as lab
from mcl.semisupervised.promise import promise
from mcl_lab.comparisons import ACCURACY, Measure, compare
from mcl_lab.images import naming
from mcl_lab.images.feature_sets import FEATURE_SETS, GREY, TEXTURE, for_gaussians
from mcl_lab.intervals import estimate
from mcl_lab.kinds import (
    Count,
    Items,
    Jobs,
    Location,
    Seed,
)
from mcl_lab.studies import naming_trials as trials
from mcl_lab.studies import paper_b, plots
from mcl_lab.studies.data import load

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
# Parameters
# fmt: off
# ruff: disable[E501]
taxa: Items[str] = []  # stand-in classes of the last section; empty is the book's seven. The rest tune it
labels_per_class: Count = 15  # labelled rows per class in that section
repeats: Count = 10  # random splits
naming_repeats: Count = 6  # the most of those that compare features and learners on POLEN23E
seed: Seed = 0  # fixes every random draw
n_jobs: Jobs = -1  # worker processes; -1 is one per core
scheduler: str = ""  # address of a Dask scheduler to run on instead
output_dir: Location = ""  # folder for results.csv and five more tables; empty writes nothing
# ruff: enable[E501]
# fmt: on

# %% [markdown]
# ## The data and the learners
#
# We load both collections, and describe POLEN23E by several sets of features.

# %%
study = lab.start("unlabelled", globals())
stand_in, tested, *_ = paper_b.load_grains(taxa, labels_per_class)
if stand_in.taxon.nunique() < len(tested) + 2:
    raise ValueError("Leave out at least two taxa: the settings are chosen on those.")

polen, embedded = load("polen23e")
types = sorted(polen.taxon.unique())
is_tuned = polen.taxon.isin(types[::2]).to_numpy()
texture, classes, texture_views = paper_b.texture_views(polen, types)
SETS = {"size": ["size"], "colour": ["colour", "size"], "grey": GREY, "ours": list(FEATURE_SETS)}
features = {name: for_gaussians(polen, sets) for name, sets in SETS.items()} | {"paper": texture}

# %% [markdown]
# A real slide is uneven. So besides even pools, we draw ones whose types have sizes in proportion
# to 1 / rank, ones with only five types, and ones in which five types have no label.


# %%
def draw(pool, labels, repeat):
    """Each set of features, the labels with -1 for the pool, the truth, and the tuned rows."""
    mix = "1 / rank" if pool == "ranked" else "even"
    rng = lab.task_rng(seed, "polen23e", repeat)
    drawn, given, truth = trials.draw_pool(classes, mix, labels, rng)
    if pool == "unknown":
        given[truth > truth.max() - 5] = -1
    kept = (given != -1) | (truth < 5) | (pool != "uneven")
    rows = np.flatnonzero(drawn)[kept]
    X = {name: each[rows] for name, each in features.items()}
    X["embedding"] = naming.principal_axes(embedded[rows], given.max() + 1).project(embedded[rows])
    X["both"] = np.hstack([X["ours"], X["embedding"]])
    return X, given[kept], truth[kept], is_tuned[rows]


# %% [markdown]
# A rival takes features and labels, and names every row. Two are forms of `mcl.SemiSupervisedLDA`:
# one holds the pool's class totals at the labels' mix, and one learns the shares. Self-training and
# LabelSpreading are scikit-learn's.

# %%
learner = mcl.FewLabelClassifier(unlabeled=-1)
spreading = LabelSpreading(gamma=0.3, alpha=0.8, max_iter=100)
base = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3)
self_training = SelfTrainingClassifier(base, threshold=0.99)


def plain_em(X, given, balance):
    shrinkage = np.clip(0.25 * X.shape[1] / np.where(given == -1, 0.2, 1).sum(), 0.01, 0.3)
    model = mcl.SemiSupervisedLDA(unlabeled=-1, shrinkage=shrinkage, max_iter=10, tol=1e-2)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # uneven on purpose
        return model.set_params(balance=balance).fit(X, given).predict(X)


RIVALS = {
    "labels_alone": lambda X, y: clone(learner).set_params(unlabeled_weight=0).fit(X, y).predict(X),
    "held_totals": lambda X, y: plain_em(X, y, balance=True),
    "learnt_shares": lambda X, y: plain_em(X, y, balance="estimate"),
    "label_spreading": lambda X, y: spreading.fit(scale(X), y).transduction_,
    "self_training": lambda X, y: self_training.fit(scale(X), y).predict(scale(X)),
}

# %% [markdown]
# Co-training is a rival too: between our features and the embedding, and as paper B has it.


# %%
def rivals_answers(X, given, pool, labels):
    cells = product(("ours", "both"), RIVALS) if labels == 5 else []
    answers = {(name, rival): RIVALS[rival](X[name], given) for name, rival in cells}
    width, lda = X["ours"].shape[1], mcl.SemiSupervisedLDA(shrinkage=0.1, max_iter=0)
    views = [slice(0, width), slice(width, None)]
    models = {"both": mcl.CoTrainingClassifier(lda, views=views, rule="product")}
    if pool == "even":
        models["paper"] = mcl.CoTrainingClassifier(views=texture_views)
    for name, model in models.items():
        model.set_params(unlabeled=-1, calibrate=False, random_state=seed).fit(X[name], given)
        answers[name, "before_co_training"] = next(model.staged_predict(X[name]))
        answers[name, "co_training"] = model.predict(X[name])
    return answers


# %% [markdown]
# ## The experiment
#
# One trial names a pool with every learner. With five labels, it also notes the accuracy that our
# learner expects of itself, and how often its confidence is borne out.


# %%
def one_trial(scenario, repeat):
    pool, labels = SCENARIOS[scenario]
    X, given, truth, tuned = draw(pool, labels, repeat)
    unnamed, answers, expected, rows = given == -1, rivals_answers(X, given, pool, labels), {}, []
    further = ["embedding", *["size", "colour", "grey"] * (labels == 5)] if pool == "even" else []
    for name in ["ours", "both", *further]:
        model = clone(learner).fit(X[name], given)
        answers[name, "ours"] = model.predict(X[name])
        if labels == 5 and name in further:
            answers[name, "labels_alone"] = RIVALS["labels_alone"](X[name], given)
        elif labels == 5:
            stated = promise(model, given, unnamed, sample=np.zeros_like(unnamed)).accuracy
            expected[name, "ours"] = round(stated["per_class"].estimate, 4)
            bins = trials.reliability(model, X[name], unnamed, truth)
            rows += [{"features": name} | row for row in bins]
    for (name, method), named in answers.items():
        row = {
            "features": name,
            "learner": method,
            "expected": expected.get((name, method), np.nan),
        }
        rows.append(row | trials.accuracies(named[unnamed], truth[unnamed], tuned[unnamed]))
    return pd.DataFrame(rows).assign(pool=pool, labels_per_class=labels)


SCENARIOS = [("even", 2), ("even", 5), ("even", 10), ("ranked", 5), ("uneven", 5)]
few_repeats = range(min(repeats, naming_repeats))
runs = study.map(one_trial, scenario=range(len(SCENARIOS)), repeat=few_repeats)
named, reliability = runs[runs.learner.notna()], runs[runs.learner.isna()]

# %% [markdown]
# The figure follows the even pool as the labels grow.

# %% tags=["headline"]
CURVES = {
    "paper co_training": "paper's method",
    "ours ours": "our features",
    "embedding ours": "embedding",
    "both ours": "both",
    "both co_training": "both, co-trained",
}
colours = dict(zip(CURVES.values(), ["C6", "C0", "C1", "C2", "C4"], strict=True))
even = named[named.pool == "even"].assign(curve=(named.features + " " + named.learner).map(CURVES))
fig, ax = plt.subplots(figsize=(5.2, 3.8))
ends = plots.curves(ax, even, "labels_per_class", "accuracy", "curve", colours)
ax.set_xticks(even.labels_per_class.unique())
ax.set(title="POLEN23E, even pool", xlabel="labels per class", ylabel="accuracy, %")
plots.name_ends(ax, ends)
alt = "Accuracy on POLEN23E against labels per class, for the paper's method, our features, the "
study.show("labels", alt + "embedding, both together, and co-training between the two.", fig)

# %% tags=["hide-input"]
FEATURES = {
    "size": "width and height",
    "colour": "colour and size",
    "grey": "texture and shape",
    "ours": "our features",
    "embedding": "the embedding alone",
    "both": "with the embedding",
}
five = named[named.labels_per_class == 5]


def percent(pool, value):
    return 100 * five[five.pool == pool].pivot_table(value, "repeat", ["features", "learner"])


accuracy, untuned = percent("even", "accuracy"), percent("even", "untuned_accuracy").ours
sides = {"the paper's method": (accuracy.paper.co_training, accuracy.paper.before_co_training)}
sides |= {FEATURES[name]: (accuracy[name].ours, accuracy[name].labels_alone) for name in FEATURES}
sides["our features, untuned classes"] = untuned.ours, untuned.labels_alone
gaps = [
    compare(pooled.rename("all images"), alone.rename("labels alone"), ACCURACY, name)
    for name, (pooled, alone) in sides.items()
]
study.show("features", "POLEN23E, from five labels of each type.", gaps)

# %% [markdown] tags=["findings"]
# An image's width and height alone name as many grains as the paper's method does. Staining and
# framing differ by type here, so colour and size may be shortcuts that fail on a new slide.
# Without them we still reach 78.4%.
#
# The unlabelled images help with all but the poorest features, though not clearly on the untuned
# types by themselves.

# %% [markdown]
# ## Uneven pools
#
# Here the score is the mean accuracy per class, in which a rare type counts as much as a common
# one.

# %% tags=["hide-input"]
PER_CLASS = Measure("accuracy per class in %", 1, higher_is_better=True)
POOLS = {"even": "even", "ranked": "1 / rank", "uneven": "5 classes only"}
TITLES = {
    "labels_alone": "LDA on the labels alone",
    "held_totals": "always holding the class totals",
    "learnt_shares": "always learning the shares",
    "self_training": "self-training",
    "label_spreading": "LabelSpreading",
}
gaps = []
for rival, pool in product(dict.fromkeys([*TITLES, *RIVALS]), POOLS):
    each = percent(pool, "per_class").ours.rename(columns=TITLES)
    gaps.append(compare(each.ours, each[TITLES.get(rival, rival)], PER_CLASS, POOLS[pool]))
study.show("pools", "POLEN23E with our features, from five labels of each type.", gaps)

# %% [markdown] tags=["findings"]
# Holding the class totals fails when most types are absent, so our learner does it only if the pool
# looks even. It was never clearly behind a rival, but on uneven pools plain self-training does as
# well.

# %% [markdown]
# ## Which images to label next
#
# An image is *doubtful* if its two best classes are nearly tied. We answer three rounds of 30 such
# images, taken from each class in turn, or as many random ones. The **stand-in** pollen, which
# replaces the paper's lost images, is grey and much harder. Its second pool has four similar taxa
# of the birch family.


# %%
def grey_features(taxa):
    rows = stand_in[stand_in.taxon.isin(taxa)]
    return for_gaussians(rows, GREY), pd.factorize(rows.taxon)[0]


collections = {
    "POLEN23E, even": (features["ours"], classes),
    "stand-in, 1 / rank": grey_features(paper_b.BOOK_TAXA),
    "stand-in, 73:14:7:6": grey_features(["alnus", "betula", "carpinus", "corylus"]),
}


def one_reader(pool, repeat):
    (name, mix), (X, y) = pool.split(", "), collections[pool]
    rng = lab.task_rng(seed, "rounds", name, repeat)
    rows, given, truth = trials.draw_pool(y, mix, 5, rng)
    return [
        record
        for picks in ("doubtful", "random", "sample")
        for record in trials.answer_in_rounds(learner, X[rows], given, truth, picks, rng)
    ]


answered = study.map(one_reader, pool=collections, repeat=range(repeats)).round(4)

# %% tags=["hide-input"]
pools = answered[answered.picks != "sample"].groupby("pool", sort=False)
fig, axes = plt.subplots(len(pools), figsize=(4.6, 5.6), sharex=True)
gaps, WRONG = [], Measure("wrong names in % of the pool", 1)
for ax, (pool, rows) in zip(axes, pools, strict=True):
    plots.curves(ax, rows, "answers", "wrong", "picks", {"doubtful": "C0", "random": "C1"})
    ax.set(title=pool, ylabel="wrong names, %", ylim=(0, None), xticks=rows.answers.unique())
    last = 100 * rows[rows["round"] == trials.ROUNDS].pivot_table("wrong", "repeat", "picks")
    gaps.append(compare(last.doubtful, last.random, WRONG, f"{pool}, {rows.answers.max()} answers"))
ax.set_xlabel("images answered")
fig.legend(ax.lines, ["doubtful picks", "random picks"], loc="outside upper center", ncols=2)
alt = "The share of wrong names against the number of images answered, for doubtful and for random "
study.show("effort", alt + "picks, in three pools.", fig)
study.show("picks", "", gaps)

# %% [markdown] tags=["findings"]
# On POLEN23E, 90 doubtful answers leave 4.5% of the names wrong, and as many random ones leave
# 10.2%. The lead is not clear among the four similar taxa, where most images are doubtful.

# %% [markdown]
# ## Counts with intervals
#
# Labels picked by hand cannot tell how common a type is, but a random sample can.
# `mcl.estimate_counts` sums each type's probabilities over the pool, and corrects the sum by the
# errors that the model makes on 100 random answers. We check it before and after the 90 doubtful
# ones.

# %% tags=["hide-input"]
rows = answered[(answered.picks == "sample") & answered["round"].isin([0, trials.ROUNDS])]
table = {
    (pool, f"{answers} answers"): {
        "counts covered, %": f"{100 * some.covered.mean():.0f}",
        "rarer half, %": f"{100 * some.rare_covered.mean():.0f}",
        "width": f"{estimate(some.width):.2f}",
        "stated less true accuracy": f"{estimate(100 * some.accuracy_overstated):+.1f}",
    }
    for (pool, answers), some in rows.groupby(["pool", "answers"], sort=False)
}
caption = "Width is relative to the usual interval from the 100 random answers alone. The last "
study.show("intervals", caption + "column is in points.", pd.DataFrame(table).T)

# %% [markdown] tags=["findings"]
# The 95% intervals held at least 95% of the true counts, rare types included, so they err on the
# wide side. On POLEN23E they are 0.79 as wide as those from the sample alone. The worse the
# names, the less they help.

# %% [markdown]
# ## Can the confidence be trusted?
#
# A fifth of the labels is hidden in turn. Those images set the confidence of each name and, without
# a random sample, the accuracy per class that a run states.

# %% tags=["hide-input"]
rows = reliability[reliability.pool == "even"]
rows = rows.assign(total=rows.confidence * rows.answers)
sums = rows.groupby(["features", "kind", "from"])[["answers", "total", "right"]].sum()
fig, ax = plt.subplots(figsize=(4.6, 4.2))
ax.plot([0, 1], [0, 1], "k:", linewidth=1)
for cell, (name, colour) in {
    ("ours", "calibrated"): ("our features", "C0"),
    ("both", "calibrated"): ("with the embedding", "C2"),
    ("ours", "raw"): ("our features, uncalibrated", "C3"),
}.items():
    bins = sums.loc[cell].query("answers >= 10")
    ax.plot(bins.total / bins.answers, bins.right / bins.answers, f"{colour}o-", label=name, ms=4)
ax.set(title="POLEN23E, even pool", xlabel="confidence", ylabel="share of answers right")
ax.legend(loc="upper left")
alt = "The share of right answers against their confidence, before and after calibration, beside "
alt += "the diagonal of perfect calibration. Points with fewer than ten answers are left out."
study.show("reliability", alt, fig)

table, calibrated = {}, reliability[reliability.kind == "calibrated"]
for (pool, name), bins in calibrated.groupby(["pool", "features"], sort=False):
    sure, own = bins[bins["from"] == 0.9], five[(five.pool == pool) & (five.features == name)]
    errors = 100 * (own.expected - own.per_class).dropna()
    table[POOLS[pool], FEATURES[name]] = {
        "answers of 0.9 or more, %": f"{100 * sure.answers.sum() / bins.answers.sum():.0f}",
        "of those right, %": f"{100 * sure.right.sum() / max(sure.answers.sum(), 1):.1f}",
        "stated less true accuracy": f"{estimate(errors):+.1f}",
        "mean size of that error": f"{errors.abs().mean():.1f}",
    }
caption = "POLEN23E, from five labels of each type. The last two columns are in points."
study.show("trust", caption, pd.DataFrame(table).T)


def with_strangers(repeat, features):
    X, given, truth, _ = draw("unknown", 5, repeat)
    return [
        trials.strangers(clone(learner).fit(X[features], given), X[features], given == -1, truth)
    ]


unknown = study.map(with_strangers, repeat=few_repeats, features=["ours", "both"])
MEASURES = {
    "unknown_reviewed": "their images marked for review",
    "known_reviewed": "other images marked for review",
    "known_accuracy": "other images named rightly",
    "auc": "AUC of the confidence",
}
table = plots.estimates(
    unknown.melt("features", [*MEASURES]), "value", "variable", "features", ".0f"
)
caption = "In %, when five types of the pool have no label, and so get wrong names."
study.show("unknown", caption, table.rename(index=MEASURES, columns=FEATURES))

# %% [markdown] tags=["findings"]
# On POLEN23E, names with a confidence of 0.9 or more are right at least 95.1% of the time, but our
# benchmark finds far fewer right among similar taxa. One run's stated accuracy is off by a few
# points, and too modest when few types are present.
#
# Only 63% of an unknown type's images are marked for review, against 47% of the others. A random
# sample does reveal a common unknown type.

# %% [markdown]
# ## Step by step on the stand-in
#
# This is paper B's experiment, on an even pool with separate test images. `lda` learns from the
# labels alone, and `em` from the pool too.


# %%
def one_split(taxa, features, learner, repeat, settings):
    X, y, _ = paper_b.texture_views(stand_in, taxa)
    if features != "texture":
        X = for_gaussians(stand_in[stand_in.taxon.isin(taxa)], LOGGED[features])
    labels = np.inf if learner.endswith("all_labels") else labels_per_class
    train, test, given = paper_b.split(y, labels, lab.task_rng(seed, "pollen", repeat))
    model = mcl.SemiSupervisedLDA(unlabeled=-1, balance=learner != "em_unbalanced")
    if learner.startswith("logistic"):
        model, train, given = mcl.NewtonLogisticRegression(), train[given >= 0], given[given >= 0]
    # These pools are even by design, whatever a few labels make of them.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for each in settings:
            named = model.set_params(**each).fit(X[train], given).predict(X[test])
            yield each | {"accuracy": np.mean(named == y[test])}


LOGGED = {"log_texture": TEXTURE, "log_texture_and_shape": GREY}

# %% [markdown]
# LDA's settings are chosen on the other taxa, and then tested on these.


# %%
def tuning(features, learner, repeat):
    weights = (0.05, 0.2, 1.0) if learner.startswith("em") else [0]
    grid = product((0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3), weights)
    settings = [{"shrinkage": shrinkage, "unlabeled_weight": weight} for shrinkage, weight in grid]
    return one_split({*stand_in.taxon} - {*tested}, features, learner, repeat, settings)


def testing(features, learner, repeat):
    settings = [] if learner.startswith("logistic") else best[features, learner][2:]
    chosen = dict(zip(SETTINGS, settings, strict=False))
    return one_split(list(tested), features, learner, repeat, [chosen])


SETTINGS = ["shrinkage", "unlabeled_weight"]
LDAS, LOGISTICS = (
    ["lda", "em", "em_unbalanced", "lda_all_labels"],
    ["logistic", "logistic_all_labels"],
)
tried = study.map(tuning, features=LOGGED, learner=LDAS, repeat=range(4))
means = tried.groupby(["features", "learner", *SETTINGS]).accuracy.mean().round(9)
best = means.groupby(["features", "learner"]).idxmax()
results = pd.concat(
    study.map(testing, features=sets, learner=learners, repeat=range(repeats))
    for sets, learners in [(["texture", *LOGGED], LOGISTICS), (LOGGED, LDAS)]
)

# %% tags=["hide-input"]
STEPS = {
    "paper's features and learner": ("texture", "logistic"),
    "LDA on log texture": ("log_texture", "lda"),
    "+ shape features": ("log_texture_and_shape", "lda"),
    "+ unlabelled rows": ("log_texture_and_shape", "em"),
    "all labels: paper's": ("texture", "logistic_all_labels"),
    "all labels: LDA with shape": ("log_texture_and_shape", "lda_all_labels"),
}
accuracy = 100 * results.pivot_table("accuracy", "repeat", ["features", "learner"])
steps = pd.DataFrame({name: accuracy[cell] for name, cell in STEPS.items()})
fig, ax = plt.subplots(figsize=(5.6, 2.9))
plots.dots(ax, steps, dict(zip(STEPS, ["C6", "C0", "C0", "C3", "C6", "k"], strict=True)))
ax.set(title=f"Stand-in pollen, {labels_per_class} labels per class", xlabel="test accuracy, %")
alt = "Accuracy as the learner, the shape features and the unlabelled rows are added, beside two "
study.show("ablation", alt + "fully labelled references.", fig)
gaps = [compare(steps[after], steps[before], ACCURACY) for before, after in pairwise([*STEPS][:4])]
study.show("steps", "Stand-in pollen.", gaps)

VARIANTS = {
    "logistic_all_labels": "logistic regression, all labels",
    "lda": "LDA",
    "em": "LDA with unlabelled rows",
    "em_unbalanced": "LDA with unlabelled rows, totals free",
    "lda_all_labels": "LDA, all labels",
}
table = plots.estimates(results, "accuracy", "learner", "features")
table = table.rename(index=VARIANTS, columns=lambda name: name.replace("_", " "))
study.show("variants", "Every variant's accuracy in %, on stand-in pollen.", table)

trial = ["pool", "labels_per_class", "repeat", "features", "learner"]
bins = ["from", "answers", "confidence", "right"]
study.save(
    results=results[["features", "learner", *SETTINGS, "repeat", "accuracy"]],
    naming=named[[*trial, "accuracy", "untuned_accuracy", "expected", "per_class"]],
    reliability=reliability[["pool", "kind", "features", "repeat", *bins]],
    unknown=unknown.set_index(["features", "repeat"]).reset_index(),
    rounds=answered.set_index(["pool", "repeat"]).reset_index(),
)

# %% [markdown] tags=["findings"]
# Each step helps clearly. The result, 81.9%, is above the 77.4% that the paper's features and
# learner reach with every training row labelled.

# %% [markdown] tags=["findings"]
# ## What to do
#
# Label five images of each class, and run `own_images`. For counts, answer its random sample. For
# better names, answer its doubtful images, and add the embedding.

# %% [markdown] tags=["book-only"]
# See [the guide](own_images.ipynb), [a wider benchmark](../book/speed.md#naming-and-counting) and
# the [glossary](../book/glossary.md).
