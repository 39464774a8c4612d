# ---
# jupyter:
#   findings_for: sha256-c67f0c731dfa7dc1
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Making unlabelled pollen pay
#
# A pollen analyst can label a few grains of each type, and needs names and counts for the rest, the
# *pool*. We try our own method on POLEN23E, colour micrographs of 23 Brazilian pollen types.

# %% [markdown] tags=["findings"]
# In the book's run, five labels of each type name 85.2% of the pool rightly, where paper B's method
# names 27.3%. Most of that needs no unlabelled image. Those add 4.2 points on an even pool, but an
# unclear 2.2 ± 3.0 on the types that did not tune our learner.
#
# For counts, answer a random sample. For better names, answer doubtful images, and add the
# *embedding*: what a pretrained network, DINOv2, sees in the image.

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
from mcl.few_labels.components import principal_axes
from mcl.few_labels.promise import promise
from mcl_lab.comparisons import ACCURACY, Measure, compare
from mcl_lab.images.feature_sets import FEATURE_SETS, GREY, TEXTURE, for_gaussians
from mcl_lab.intervals import estimate
from mcl_lab.studies import naming_trials as trials
from mcl_lab.studies import paper_b, plots
from mcl_lab.studies.data import load

# %% [markdown] tags=["book-only"]
# [The guide](own_images.ipynb) applies the method to your images, and
# [a benchmark](../book/speed.md#naming-and-counting) tests it more widely. Change a parameter here,
# or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
# stand-in classes of the last section; empty is the book's seven. The rest tune it
taxa = []
labels_per_class = 15  # labelled rows per class in that section
repeats = 10  # random splits
naming_repeats = 6  # the most of those that compare features and learners on POLEN23E
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv and five more tables; empty writes nothing

# %% [markdown]
# ## The data and the learners
#
# - **Our features** describe texture, shape, colour and size.
# - **Our learner**, `mcl.FewLabelClassifier`, is linear discriminant analysis (LDA): each type is a
#   Gaussian cloud, and all clouds have one shape. It shares each unlabelled image among the types,
#   fits again and repeats. Labels that it hides from itself tell it how far that is safe.
# - **The paper's method** is paper B's co-training of two logistic regressions on texture, with a
#   weak penalty that the paper's own learner lacks.
#
# We tuned our learner on every other type of POLEN23E, on scikit-learn's digits, and on eight taxa
# of the grey **stand-in** pollen, which replaces the paper's lost images. The features were
# designed with these collections in view. A ± or a band is a 95% interval over random draws.

# %%
study = lab.start("unlabelled", globals())
stand_in, tested, *_ = paper_b.load_grains(taxa, labels_per_class)
if stand_in.taxon.nunique() < len(tested) + 2:
    raise ValueError("Leave out at least two taxa: the settings are chosen on those.")

polen, embedded = load("polen23e")
types = sorted(polen.taxon.unique())
is_tuned = polen.taxon.isin(types[::2]).to_numpy()
described = mcl.datasets.texture_views(polen, types)
texture, classes, texture_views = described.X, described.y, described.views
FEWER = {
    "size": ["size"],
    "texture": TEXTURE,
    "colour": ["colour", "size"],
    "grey": GREY,
}
features = {name: for_gaussians(polen, sets) for name, sets in FEWER.items()}
features |= {"ours": for_gaussians(polen, list(FEATURE_SETS)), "paper": texture}

# %% [markdown]
# Besides even pools, we draw ones with sizes in proportion to 1 / rank, with only five types, and
# with five types that have no label.


# %%
def draw(pool, labels, repeat):
    """Each set of features, the labels with -1 for the pool, the truth, and the tuned rows."""
    mix = "1 / rank" if pool == "ranked" else "even"
    rng = mcl.task_rng(seed, "polen23e", repeat)
    drawn, given, truth = trials.draw_pool(classes, mix, labels, rng)
    if pool == "unknown":
        given[truth > truth.max() - 5] = -1
    kept = (given != -1) | (truth < 5) | (pool != "uneven")
    rows = np.flatnonzero(drawn)[kept]
    X = {name: each[rows] for name, each in features.items()}
    X["embedding"] = principal_axes(embedded[rows], given.max() + 1).project(
        embedded[rows]
    )
    X["both"] = np.hstack([X["ours"], X["embedding"]])
    return X, given[kept], truth[kept], is_tuned[rows]


# %% [markdown]
# Two rivals are forms of `mcl.SemiSupervisedLDA`: one holds the pool's class totals at the labels'
# mix, and one learns the shares. Self-training and LabelSpreading are scikit-learn's.

# %%
learner = mcl.FewLabelClassifier(unlabeled=-1)
spreading = LabelSpreading(gamma=0.3, alpha=0.8, max_iter=100)
base = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3)
self_training = SelfTrainingClassifier(base, threshold=0.99)


def plain_em(X, given, balance):
    shrinkage = np.clip(
        0.25 * X.shape[1] / np.where(given == -1, 0.2, 1).sum(), 0.01, 0.3
    )
    model = mcl.SemiSupervisedLDA(
        unlabeled=-1, shrinkage=shrinkage, calibrate=False, max_iter=10, tol=1e-2
    )
    with warnings.catch_warnings(
        action="ignore", category=UserWarning
    ):  # uneven on purpose
        return model.set_params(balance=balance).fit(X, given).predict(X)


RIVALS = {
    "labels_alone": lambda X, y: (
        clone(learner).set_params(unlabeled_weight=0).fit(X, y).predict(X)
    ),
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
    width, lda = (
        X["ours"].shape[1],
        mcl.SemiSupervisedLDA(shrinkage=0.1, max_iter=0, calibrate=False),
    )
    views = [slice(0, width), slice(width, None)]
    models = {"both": mcl.CoTrainingClassifier(lda, views=views, rule="product")}
    if pool == "even":
        models["paper"] = mcl.CoTrainingClassifier(views=texture_views)
    for name, model in models.items():
        model.set_params(unlabeled=-1, calibrate=False, random_state=seed).fit(
            X[name], given
        )
        answers[name, "before_co_training"] = next(model.staged_predict(X[name]))
        answers[name, "co_training"] = model.predict(X[name])
    return answers


# %% [markdown]
# ## The experiment
#
# One trial names a pool with every learner, and checks what ours expects of itself.


# %%
def one_trial(scenario, repeat):
    pool, labels = SCENARIOS[scenario]
    X, given, truth, tuned = draw(pool, labels, repeat)
    unnamed, answers, expected, rows = (
        given == -1,
        rivals_answers(X, given, pool, labels),
        {},
        [],
    )
    further = ["embedding", *[*FEWER] * (labels == 5)] if pool == "even" else []
    for name in ["ours", "both", *further]:
        model = clone(learner).fit(X[name], given)
        answers[name, "ours"] = model.predict(X[name])
        if labels == 5 and name in further:
            answers[name, "labels_alone"] = RIVALS["labels_alone"](X[name], given)
        elif labels == 5:
            stated = promise(
                model, given, unnamed, sample=np.zeros_like(unnamed)
            ).accuracy
            expected[name, "ours"] = round(stated["per_class"].estimate, 4)
            bins = trials.reliability(model, X[name], given, truth)
            rows += [{"features": name} | row for row in bins]
    for (name, method), named in answers.items():
        row = {
            "features": name,
            "learner": method,
            "expected": expected.get((name, method)),
        }
        rows.append(
            row | trials.accuracies(named[unnamed], truth[unnamed], tuned[unnamed])
        )
    return pd.DataFrame(rows).assign(pool=pool, labels_per_class=labels)


SCENARIOS = [("even", 2), ("even", 5), ("even", 10), ("ranked", 5), ("uneven", 5)]
few_repeats = range(min(repeats, naming_repeats))
runs = study.map(one_trial, scenario=range(len(SCENARIOS)), repeat=few_repeats)
named, reliability = runs[runs.learner.notna()], runs[runs.learner.isna()]

# %% tags=["headline"]
CURVES = {"paper co_training": "paper's method", "both co_training": "both, co-trained"}
CURVES |= {
    "ours ours": "our features",
    "embedding ours": "embedding",
    "both ours": "both together",
}
colours = dict(zip(CURVES.values(), ["C6", "C4", "C0", "C1", "C2"], strict=True))
even = named[named.pool == "even"].assign(
    curve=(named.features + " " + named.learner).map(CURVES)
)
fig, ax = plt.subplots(figsize=(5.2, 3.8))
ends = plots.curves(
    ax, even, "labels_per_class", "accuracy", "curve", colours, (0, 100)
)
ax.set(
    title="POLEN23E, even pool",
    xlabel="labels a type",
    ylabel="accuracy, %",
    xticks=[2, 5, 10],
)
plots.name_ends(ax, ends)
alt = "Accuracy on POLEN23E against labels per class, for the paper's method, our features, the "
study.show(
    "labels", alt + "embedding, both together, and co-training between the two.", fig
)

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
five = named[named.labels_per_class == 5]


def percent(pool, value):
    return 100 * five[five.pool == pool].pivot_table(
        value, "repeat", ["features", "learner"]
    )


accuracy, untuned = (
    percent("even", "accuracy"),
    percent("even", "untuned_accuracy").ours,
)
sides = {
    "the paper's method": (
        accuracy.paper.co_training,
        accuracy.paper.before_co_training,
    )
}
sides |= {
    FEATURES[name]: (accuracy[name].ours, accuracy[name].labels_alone)
    for name in FEATURES
}
sides["our features, untuned types"] = untuned.ours, untuned.labels_alone
gaps = []
for name, (pooled, alone) in sides.items():
    gaps.append(
        compare(
            pooled.rename("with the pool"), alone.rename("without it"), ACCURACY, name
        )
    )
study.show(
    "features",
    "POLEN23E, five labels a type. All rows but the first use our LDA.",
    gaps,
)

# %% [markdown] tags=["findings"]
# The features matter most: on the paper's texture alone, our learner reaches 48.0%. Staining and
# framing differ by type here, so colour and size may be shortcuts that fail on a new slide. Without
# them we reach 77.1%.

# %% [markdown]
# ## Uneven pools
#
# In the mean accuracy per class, a rare type counts as much as a common one.

# %% tags=["hide-input"]
PER_CLASS = Measure("accuracy per class in %", 1, higher_is_better=True)
POOLS = {"even": "even", "ranked": "1 / rank", "uneven": "five types only"}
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
    ours, theirs = each.ours.rename("our learner"), each[TITLES.get(rival, rival)]
    gaps.append(compare(ours, theirs, PER_CLASS, POOLS[pool]))
study.show("pools", "POLEN23E with our features, from five labels of each type.", gaps)

# %% [markdown] tags=["findings"]
# Holding the class totals fails when most types are absent, so our learner does it only if the pool
# looks even. It was never clearly behind a rival, nor on uneven pools clearly ahead of
# self-training. On the 1 / rank pool, the unlabelled images add nothing clear.

# %% [markdown]
# ## Which images to label next
#
# An image is *doubtful* if its two best classes are nearly tied. We answer three rounds of 30 such
# images, taken from each class in turn, or as many random ones. The last pool has four similar taxa
# of the birch family.


# %%
collections = {"POLEN23E, even": (features["ours"], classes)}
BIRCHES = ["alnus", "betula", "carpinus", "corylus"]
for mix, some in {"1 / rank": paper_b.BOOK_TAXA, "73:14:7:6": BIRCHES}.items():
    rows = stand_in[stand_in.taxon.isin(some)]
    collections[f"stand-in, {mix}"] = (
        for_gaussians(rows, GREY),
        pd.factorize(rows.taxon)[0],
    )


def one_reader(pool, repeat):
    (name, mix), (X, y) = pool.split(", "), collections[pool]
    rng = mcl.task_rng(seed, "rounds", name, repeat)
    rows, given, truth = trials.draw_pool(y, mix, 5, rng)
    for picks in ("doubtful", "random", "sample"):
        yield from trials.answer_in_rounds(X[rows], given, truth, picks, rng)


answered = study.map(one_reader, pool=collections, repeat=range(repeats)).round(4)

# %% tags=["hide-input"]
pools = answered[answered.picks != "sample"].groupby("pool", sort=False)
fig, axes = plt.subplots(len(pools), figsize=(4.6, 5.6), sharex=True)
gaps, WRONG = [], Measure("wrong names in % of the pool", 1)
for ax, (pool, rows) in zip(axes, pools, strict=True):
    plots.curves(
        ax, rows, "answers", "wrong", "picks", {"doubtful": "C0", "random": "C1"}
    )
    ax.set(
        title=pool,
        ylabel="wrong names, %",
        ylim=(0, None),
        xticks=rows.answers.unique(),
    )
    last = 100 * rows[rows["round"] == trials.ROUNDS].pivot_table(
        "wrong", "repeat", "picks"
    )
    gaps.append(
        compare(
            last.doubtful, last.random, WRONG, f"{pool}, {rows.answers.max()} answers"
        )
    )
ax.set_xlabel("images answered")
fig.legend(
    ax.lines, ["doubtful picks", "random picks"], loc="outside upper center", ncols=2
)
alt = "The share of wrong names against the number of images answered, for doubtful and for random "
study.show("effort", alt + "picks, in three pools.", fig)
study.show("picks", "", gaps)

# %% [markdown] tags=["findings"]
# On POLEN23E, 90 doubtful answers leave 4.7% of the names wrong, and as many random ones leave
# 10.4%. The lead is smaller on the stand-in.

# %% [markdown]
# ## Counts with intervals
#
# `mcl.estimate_counts` sums each type's probabilities over the pool, and corrects the sum by the
# model's errors on 100 random answers. We check it before and after 90 doubtful ones. A name is
# then *accepted* if its confidence, under the mix that the sample showed, is 0.9 or more.

# %% tags=["hide-input"]
rows = answered[
    (answered.picks == "sample") & answered["round"].isin([0, trials.ROUNDS])
]
table = {
    (pool, f"{answers} answers"): {
        "counts covered, %": f"{100 * some.covered.mean():.0f}",
        "rarer half, %": f"{100 * some.rare_covered.mean():.0f}",
        "width": f"{estimate(some.width):.2f}",
        "stated less true accuracy": f"{estimate(100 * some.accuracy_overstated):+.1f}",
        "names accepted, %": f"{100 * some.sure.sum() / some.names.sum():.0f}",
        "of those right, %": f"{100 * some.sure_right.sum() / max(some.sure.sum(), 1):.1f}",
    }
    for (pool, answers), some in rows.groupby(["pool", "answers"], sort=False)
}
caption = "Width is relative to the usual interval from the 100 random answers alone, and the "
study.show(
    "intervals",
    caption + "stated accuracy's error is in points.",
    pd.DataFrame(table).T,
)

# %% [markdown] tags=["findings"]
# The 95% intervals held at least 95% of the true counts, rare types included, and were narrower
# than those from the sample alone. Accepted names were right at least 95.5% of the time.

# %% [markdown]
# ## The confidence before a sample
#
# A fifth of the labels is hidden in turn. Those images calibrate the confidence, and give the
# accuracy per class that a run states.

# %% tags=["hide-input"]
rows = reliability[reliability.pool == "even"]
rows = rows.assign(total=rows.confidence * rows.answers)
sums = rows.groupby(["features", "kind", "from"])[["answers", "total", "right"]].sum()
fig, ax = plt.subplots(figsize=(4.6, 4.8))
ax.plot([0, 1], [0, 1], "k:", linewidth=1)
for name, kind, colour in [
    ("ours", "calibrated", 0),
    ("both", "calibrated", 2),
    ("ours", "raw", 3),
]:
    bins = sums.loc[name, kind].query("answers >= 10")
    points = bins.total / bins.answers, bins.right / bins.answers
    ax.plot(*points, f"C{colour}o-", label=f"{FEATURES[name]}, {kind}", ms=4)
ax.set(title="POLEN23E, even pool", xlabel="confidence", ylabel="share of names right")
fig.legend(loc="outside lower center")
alt = "The share of right names against their confidence, before and after calibration, beside "
alt += "the diagonal of perfect calibration. Points with fewer than ten names are left out."
study.show("reliability", alt, fig)

table, calibrated = {}, reliability[reliability.kind == "calibrated"]
for (pool, name), bins in calibrated.groupby(["pool", "features"], sort=False):
    sure, own = (
        bins[bins["from"] == 0.9],
        five[(five.pool == pool) & (five.features == name)],
    )
    errors = 100 * (own.expected - own.per_class).dropna()
    table[POOLS[pool], FEATURES[name]] = {
        "names of 0.9 or more, %": f"{100 * sure.answers.sum() / bins.answers.sum():.0f}",
        "of those right, %": f"{100 * sure.right.sum() / max(sure.answers.sum(), 1):.1f}",
        "stated less true accuracy": f"{estimate(errors):+.1f}",
        "mean size of that error": f"{errors.abs().mean():.1f}",
    }
caption = "POLEN23E, from five labels of each type. The last two columns are in points."
study.show("trust", caption, pd.DataFrame(table).T)


def with_strangers(repeat, features):
    X, given, truth, _ = draw("unknown", 5, repeat)
    return [trials.strangers(X[features], given, truth)]


unknown = study.map(with_strangers, repeat=few_repeats, features=["ours", "both"])
MEASURES = {
    "unknown_reviewed": "their images in doubt",
    "known_reviewed": "other images in doubt",
    "known_accuracy": "other images named rightly",
    "auc": "AUC of the confidence",
}
rows = unknown.melt("features", [*MEASURES])
table = plots.estimates(rows, "value", "variable", "features", ".0f")
caption = "In %, when five types of the pool have no label, and so get wrong names."
study.show("unknown", caption, table.rename(index=MEASURES, columns=FEATURES))

# %% [markdown] tags=["findings"]
# On POLEN23E, names of 0.9 or more are right at least 98.0% of the time, and one run's stated
# accuracy is off by a few points. The confidence is a poor guard against a type without labels: 81%
# of its images are in doubt, against 57% of the others.

# %% [markdown]
# ## Step by step on the stand-in
#
# This is paper B's experiment, on an even pool with separate test images. `lda` learns from the
# labels alone, and `em` from the pool too.


# %%
def one_split(taxa, features, learner, repeat, settings):
    data = mcl.datasets.texture_views(stand_in, taxa)
    X, y = data.X, data.y
    if features != "texture":
        X = for_gaussians(stand_in[stand_in.taxon.isin(taxa)], LOGGED[features])
    labels = np.inf if learner.endswith("all_labels") else labels_per_class
    rng = mcl.task_rng(seed, "pollen", repeat)
    train, test, given = mcl.datasets.split_classes(y, labels, random_state=rng)
    model = mcl.SemiSupervisedLDA(
        unlabeled=-1, balance=learner != "em_unbalanced", calibrate=False
    )
    if learner.startswith("logistic"):
        model, train, given = (
            mcl.NewtonLogisticRegression(),
            train[given >= 0],
            given[given >= 0],
        )
    # These pools are even by design, whatever a few labels make of them.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for each in settings:
            named = model.set_params(**each).fit(X[train], given).predict(X[test])
            yield each | {"accuracy": np.mean(named == y[test])}


# %% [markdown]
# LDA's settings are chosen on the other taxa, and then tested on these.


# %%
def tuning(features, learner, repeat):
    weights = (0.05, 0.2, 1.0) if learner.startswith("em") else [0]
    grid = product((0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3), weights)
    settings = [
        {"shrinkage": shrinkage, "unlabeled_weight": weight}
        for shrinkage, weight in grid
    ]
    return one_split({*stand_in.taxon} - {*tested}, features, learner, repeat, settings)


def testing(features, learner, repeat):
    settings = [] if learner.startswith("logistic") else best[features, learner][2:]
    chosen = dict(zip(SETTINGS, settings, strict=False))
    return one_split(list(tested), features, learner, repeat, [chosen])


LOGGED = {"log_texture": TEXTURE, "log_texture_and_shape": GREY}
SETTINGS = ["shrinkage", "unlabeled_weight"]
LDAS = ["lda", "em", "em_unbalanced", "lda_all_labels"]
LOGISTICS = ["logistic", "logistic_all_labels"]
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
    "LDA with shape too": ("log_texture_and_shape", "lda"),
    "LDA with shape and the pool": ("log_texture_and_shape", "em"),
}
accuracy = 100 * results.pivot_table("accuracy", "repeat", ["features", "learner"])
steps = [accuracy[cell].rename(name) for name, cell in STEPS.items()]
gaps = [compare(after, before, ACCURACY) for before, after in pairwise(steps)]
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
