# ---
# jupyter:
#   findings_for: sha256-0a8ae3b669167418
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # What max-coupling adds
#
# When a sample's label is the higher of its two views' grades, a *coupling* decides what each view
# learns from it. Paper A compares whole methods, so its gains could come from the coupling or from
# the learner beneath it. Here we vary the two separately, and test on new subjects.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# It pays to model the maximum. The paper's batch method saves about a tenth of a grade over
# simply joining both views' columns, whatever the mix of samples.
#
# The two-view samples pay only when few samples have a single view. If most do, you can leave the
# others out and lose little. Our exact likelihood is not clearly more accurate than batch.

# %% [markdown]
# ## The couplings
#
# | Coupling | What becomes of a two-view sample |
# |---|---|
# | no coupling | It is left out. This is the paper's *two classifiers*. |
# | joined columns | It trains one model on both views' columns, which knows of no maximum. |
# | self-training | It joins the view that already predicts its label. |
# | batch | It goes to the view that predicts the higher grade. |
# | exact (ours) | Both views learn from it, by the probability of its label. |
# | oracle | Each view is told its true grade, which no real method is. |
#
# The learners are the paper's tuned support vector machine (SVM), and an untuned *ordinal logit*,
# a linear model for ordered grades. The error is the mean distance from the true grade. Thin bars
# are 95% intervals for new subjects, and thick bars hold for these data sets alone.

# %% tags=["hide-input"]
from __future__ import annotations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import mcl
import mcl_lab as lab
from mcl.datasets import load_bcct, pair_sources, split_subjects
from mcl_lab.comparisons import ERROR, compare
from mcl_lab.intervals import estimate
from mcl_lab.kinds import (
    Count,
    Jobs,
    Location,
    Pair,
    Seed,
    Share,
    Some,
    TrainShare,
)
from mcl_lab.palette import BLACK, BLUE, GREY, ORANGE, PURPLE, RED
from mcl_lab.studies import paper_a, published
from mcl_lab.studies.tuning import tune

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
# Parameters
# fmt: off
# ruff: disable[E501]
pairs: Some[Pair] = ["esl-esl", "esl-bcct", "esl-pasture", "bcct-bcct", "bcct-pasture", "pasture-pasture"]  # paper A's pairs to average over
single_shares: Some[Share] = [0.8, 0.4, 0.1, 0.02]  # shares of samples with one view
train_share: TrainShare = 0.5  # share of the subjects used for training
repeats: Count = 30  # random splits by subject
svm_repeats: Count = 5  # how many of those splits the SVMs run on, as they are slower
seed: Seed = 0  # fixes every random draw
n_jobs: Jobs = -1  # worker processes; -1 is one per core
scheduler: str = ""  # address of a Dask scheduler to run on instead
output_dir: Location = ""  # folder for results.csv; empty writes nothing
# ruff: enable[E501]
# fmt: on

# %% [markdown]
# ## The experiment
#
# We load Table 1's pairs of data sets, and draw training and test samples with the same mix of
# views, from different subjects.

# %%
study = lab.start("coupling", globals())
data = paper_a.load_pairs(pairs)


def draw(sources, single_share, rng):
    n_samples = max(200, *(len(source.X) for source in sources))
    n_train = round(train_share * n_samples)
    seen, unseen = split_subjects(sources, train_share, random_state=rng)
    train = pair_sources(seen, n_train, single_share=single_share, random_state=rng)
    test = pair_sources(unseen, n_samples - n_train, single_share=single_share, random_state=rng)
    return train, test


# %% [markdown]
# A model is named by its learner and its coupling. With a single view, `MaxCoupledLogit` is a plain
# ordinal logit, and a list of one is left untuned. The exact coupling needs the logit's
# probabilities. We pair the views independently, and `correlated=False` tells it so.

# %%
svm = SVC()
logit = mcl.MaxCoupledLogit(views=[slice(None)], decision="median")
imputer = SimpleImputer(add_indicator=True, keep_empty_features=True)
models = {
    "svm none": mcl.MaxCoupledClassifier(svm, method="independent"),
    "svm self_training": mcl.MaxCoupledClassifier(svm, method="self_training"),
    "svm batch": mcl.MaxCoupledClassifier(svm, method="batch"),
    "svm oracle": mcl.MaxCoupledClassifier(svm, method="independent"),
    "logit none": [mcl.MaxCoupledClassifier(logit, method="independent")],
    "logit joined": [make_pipeline(imputer, logit)],
    "logit self_training": [mcl.MaxCoupledClassifier(logit, method="self_training")],
    "logit batch": [mcl.MaxCoupledClassifier(logit, method="batch")],
    "logit exact": [mcl.MaxCoupledLogit(correlated=False, decision="median")],
    "logit oracle": [mcl.MaxCoupledClassifier(logit, method="independent")],
}

# %% [markdown]
# The SVMs are slow, so they run on the first few splits only. We average the errors over the pairs.


# %%
def one_repeat(pair, single_share, repeat):
    rng = lab.task_rng(seed, pair, repeat)
    train, test = draw(data[pair], single_share, rng)
    tried = {name: models[name] for name in models if repeat < svm_repeats or "svm" not in name}
    return [
        {"model": name, "mae": abs(model.predict(test.X) - test.y).mean()}
        for name, (model, _) in tune(train, tried, by_subject=True, rng=rng).items()
    ]


results = study.map(one_repeat, pair=pairs, single_share=single_shares, repeat=range(repeats))
results[["learner", "coupling"]] = results.model.str.split(n=1, expand=True)
by_pair = results.pivot_table("mae", ["pair", "single_share", "repeat"], "model", sort=False)
errors = by_pair.sort_index().groupby(["single_share", "repeat"]).mean()
shares = sorted(single_shares, reverse=True)
means = errors.groupby("single_share").mean().loc[shares]

# %% tags=["hide-input"]
LEARNERS = {"svm": "SVM", "logit": "ordinal logit"}
COUPLINGS = {  # name, colour and marker
    "none": ("no coupling", GREY, "s"),
    "joined": ("joined columns", PURPLE, "v"),
    "self_training": ("self-training", ORANGE, "^"),
    "batch": ("batch", BLUE, "o"),
    "exact": ("exact (ours)", RED, "D"),
    "oracle": ("oracle", BLACK, "x"),
}
SAVINGS = {  # the model that may save error, and its rival
    "SVM: batch over none": ("svm batch", "svm none"),
    "logit: batch over none": ("logit batch", "logit none"),
    "logit: batch over joined columns": ("logit batch", "logit joined"),
    "logit: exact over batch": ("logit exact", "logit batch"),
    "batch: logit over SVM": ("logit batch", "svm batch"),
}
new_subjects = paper_a.overlap("subject_first", train_share)
mixes = [f"{share:.0%}" for share in shares]


def described(model):
    """A model's learner, and its coupling's name, colour and marker."""
    learner, coupling = model.split(maxsplit=1)
    return LEARNERS.get(learner, learner), *COUPLINGS.get(coupling, (coupling, "C2", "*"))


def savings(name, errors, overlap):
    ours, rival = SAVINGS[name]
    return [estimate((errors[rival] - errors[ours])[share], overlap=overlap) for share in shares]


def compared(name, errors, setting):
    """Name what differs between the two models, and then what they share."""
    ours, rival = SAVINGS[name]
    (learner, coupling, *_), (other_learner, other_coupling, *_) = map(described, SAVINGS[name])
    what, against = learner, f"{other_learner}, with {coupling}"
    if learner == other_learner:
        what, against = coupling, f"{other_coupling}, with the {learner}"
    sides = errors[ours].rename(what), errors[rival].rename(against)
    return compare(*sides, ERROR, setting, overlap=new_subjects)


def draw_saving(ax, name, shift, **style):
    places = np.arange(len(shares)) + shift
    for overlap, width in ((new_subjects, 1), (0, 3)):
        mean, margin = np.array([(s.mean, s.margin) for s in savings(name, errors, overlap)]).T
        ax.vlines(places, mean - margin, mean + margin, style["color"], lw=width)
    ax.plot(places, mean, ls="", **style)


# %% [markdown]
# The figure has each learner's errors above, and what a coupling saves below.

# %% tags=["headline"]
fig, (top, (worth, exact)) = plt.subplots(2, 2, figsize=(5.6, 6), sharex=True, sharey="row")
for model in models:
    learner, name, colour, marker = described(model)
    ax = top[0] if learner == "SVM" else top[1]
    ax.plot(means[model].to_numpy(), color=colour, marker=marker, markersize=4.5, label=name)
    ax.set_title(f"With the {learner}")
top[0].set(ylabel=ERROR.name, ylim=(0, None))
fig.legend(*top[1].get_legend_handles_labels(), loc="outside upper center", ncols=3)

draw_saving(worth, "SVM: batch over none", -0.12, color=BLUE, marker="s", mfc="white", label="SVM")
draw_saving(worth, "logit: batch over none", 0.12, color=BLUE, marker="o", label="ordinal logit")
worth.set(title="Batch over no coupling", ylabel="error saved")
worth.legend(loc="upper left", handletextpad=0)
draw_saving(exact, "logit: exact over batch", 0, color=RED, marker="D")
exact.set_title("Exact over batch")
for ax in (worth, exact):
    ax.axhline(0, color=GREY, lw=0.6)
    ax.set_xticks(range(len(shares)), mixes)
fig.supxlabel("samples with a single view", size=10)
alt = "Error of each coupling with the SVM and the ordinal logit as single-view samples become rare"
alt += ". Below, what batch saves over no coupling, and what the exact likelihood saves over batch."
study.show("headline", alt, fig)

# %% tags=["hide-input"]
*couplings, learners = (
    [compared(name, errors.loc[share], f"{share:.0%} single-view") for share in shares]
    for name in SAVINGS
)
study.show("couplings", "", [row for rows in couplings for row in rows])
table = means.map(ERROR.text).set_axis(mixes).T
table.index = pd.MultiIndex.from_tuples([described(model)[:2] for model in table.index])
study.show("errors", "Error in grades, by the share of samples with a single view.", table)

# %% [markdown] tags=["findings"]
# At 2% of single-view samples, the rival with no coupling learns each view from one to five
# samples, so it is bound to lose. The fair rival is joined columns, over which batch saves 0.097 ±
# 0.065.

# %% [markdown]
# ## The learner
#
# This uses only the splits that the SVMs ran on. Single pairs of data sets have the share of single
# views nearest to the paper's 40%.

# %% tags=["hide-input"]
usual = min(shares, key=lambda share: abs(share - published.TABLE1_SINGLE_SHARE))
by_pair = by_pair.sort_index()
learners += [compared("batch: logit over SVM", by_pair.loc[pair, usual], pair) for pair in pairs]
study.show("learners", "", learners)


def from_six_features(fold):
    """Add, one at a time, the feature that best fits the training patients."""
    test, kept = bcct.subjects.astype(int) % 5 == fold, []

    def fitted(columns):
        return mcl.MaxOfPartsLogit(C=100).fit(bcct.X[~test][:, columns], bcct.grades[~test])

    for _ in range(6):
        tried = [[*kept, column] for column in range(bcct.X.shape[1]) if column not in kept]
        kept = max(tried, key=lambda columns: round(fitted(columns).log_likelihood_, 6))
    return [{"accuracy": fitted(kept).score(bcct.X[test][:, kept], bcct.grades[test])}]


if "bcct" in " ".join(pairs):
    bcct = load_bcct()
    accuracy = study.map(from_six_features, fold=range(5)).accuracy.mean()
    table = pd.DataFrame({"accuracy": f"{accuracy:.0%}"}, ["bcct from 6 features"])
    caption = "On unseen patients, with the features chosen on the training patients."
    study.show("bcct", caption, table)

# %% [markdown] tags=["findings"]
# The logit is ahead at every share, though clearly so only at one. It leads most on bcct, whose
# grades may have been computed from its features: a linear model on six of them gets 96% right.
# That says little about other data.

# %% [markdown]
# ## For these data sets alone
#
# These intervals do not allow for other subjects. A * marks one that leaves out zero.

# %% tags=["hide-input"]
table = pd.DataFrame({name: savings(name, errors, 0) for name in SAVINGS}, mixes)
caption = "Error saved, in grades, by the share of single-view samples."
study.show("plain-intervals", caption, table.T.map("{:+.3f*}".format))
saved = {p: savings("logit: exact over batch", by_pair.loc[p], new_subjects) for p in pairs}
caption = "What exact saves over batch on each pair, with intervals for new subjects."
study.show("by-pair", caption, pd.DataFrame(saved, mixes).T.map("{:+.3f*}".format))
study.save(results=results[["pair", "single_share", "learner", "coupling", "repeat", "mae"]])

# %% [markdown] tags=["findings"]
# On these rows the exact likelihood does beat batch once two-view samples are common, by up to
# 0.018 of a grade. That is too little to choose a method by.

# %% [markdown] tags=["findings"]
# ## What to do
#
# Give each view a model of its own, and predict the higher grade. If single-view samples are
# scarce, add a coupling. Choose the exact likelihood if you want probabilities or the likely cause
# of a label, and batch if you want to bring your own classifier.

# %% [markdown] tags=["book-only"]
# See [Table 1](table1.ipynb) for the data, and the [glossary](../book/glossary.md) for terms.
