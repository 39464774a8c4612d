# ---
# jupyter:
#   findings_for: sha256-24408dab7e25bc75
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What max-coupling adds
#
# When a sample's label is the higher of its two views' grades, a *coupling* decides what each view
# learns from it. Paper A's gains could come from the coupling or from the learner beneath it. We
# vary the two separately, and test on new subjects.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# **It pays to model the maximum when few samples have a single view.** At 10% of them, the paper's
# batch method saves 0.100 of a grade over a model for each pattern of views, and about as much over
# leaving the two-view samples out. At 80% it saves 0.032 over the first, and nothing clear over the
# second. Our exact likelihood is not clearly more accurate than batch.

# %% [markdown]
# ## The couplings
#
# | Coupling | What becomes of a two-view sample |
# |---|---|
# | no coupling | It is left out. This is the paper's *two classifiers*. |
# | joined columns | It trains one model on both views' columns, which knows of no maximum. |
# | model per pattern | It trains such a model, while each view alone gets a model of its own. |
# | self-training | It joins the view that already predicts its label. |
# | batch | It goes to the view that predicts the higher grade. |
# | exact (ours) | Both views learn from it, by the probability of its label. |
# | oracle | Each view is told its true grade, which no real method is. |
#
# The learners are the paper's tuned support vector machine (SVM), and an untuned *ordinal logit*,
# a linear model for ordered grades. The error is the mean distance from the true grade. Thin bars
# are 95% intervals for new subjects, and thick bars for these data sets alone.

# %% tags=["hide-input"]
from __future__ import annotations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import mcl
import mcl_lab as lab
from mcl.datasets import load_bcct, pair_sources, split_subjects
from mcl.parts.patterns import ModelPerPattern
from mcl_lab.comparisons import ERROR, compare
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from mcl_lab.studies import paper_a, published
from mcl_lab.studies.methods import svm_candidates
from mcl_lab.studies.metric import MAE

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
# paper A's pairs to average over
pairs = [
    "esl-esl",
    "esl-bcct",
    "esl-pasture",
    "bcct-bcct",
    "bcct-pasture",
    "pasture-pasture",
]
single_shares = [0.8, 0.4, 0.1, 0.02]  # shares of samples with one view
train_share = 0.5  # share of the subjects used for training
repeats = 30  # random splits by subject
svm_repeats = 5  # how many of those splits the SVMs run on, as they are slower
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% [markdown]
# ## The experiment
#
# We draw training and test samples from different subjects of Table 1's pairs of data sets.

# %%
study = lab.start("coupling", globals())
data = paper_a.load_pairs(pairs)


def draw(sources, single_share, rng):
    n_samples = max(200, *(len(source.X) for source in sources))
    n_train = round(train_share * n_samples)
    seen, unseen = split_subjects(sources, train_share, random_state=rng)
    train = pair_sources(seen, n_train, single_share=single_share, random_state=rng)
    test = pair_sources(
        unseen, n_samples - n_train, single_share=single_share, random_state=rng
    )
    return train, test


# %% [markdown]
# A model is named by its learner and its coupling, and a list of one is left untuned. With a single
# view, `MaxCoupledLogit` is a plain ordinal logit. Our pairs are independent, so not `correlated`.

# %%
logit = mcl.MaxCoupledLogit(views=[slice(None)], decision="median")
imputer = SimpleImputer(add_indicator=True, keep_empty_features=True)
models = {
    "svm none": svm_candidates("independent"),
    "svm self_training": svm_candidates("self_training"),
    "svm batch": svm_candidates("batch"),
    "svm oracle": lab.Oracle(svm_candidates("independent")),
    "logit none": [mcl.MaxCoupledClassifier(logit, method="independent")],
    "logit joined": [make_pipeline(imputer, logit)],
    "logit pattern": [ModelPerPattern(logit)],
    "logit self_training": [mcl.MaxCoupledClassifier(logit, method="self_training")],
    "logit batch": [mcl.MaxCoupledClassifier(logit, method="batch")],
    "logit exact": [mcl.MaxCoupledLogit(correlated=False, decision="median")],
    "logit oracle": lab.Oracle([mcl.MaxCoupledClassifier(logit, method="independent")]),
}

# %% [markdown]
# The SVMs are slow, so they run on the first few splits only. We average the errors over the pairs.


# %%
def one_repeat(pair, single_share, repeat):
    rng = mcl.task_rng(seed, pair, repeat)
    train, test = draw(data[pair], single_share, rng)
    tried = {
        name: models[name]
        for name in models
        if repeat < svm_repeats or "svm" not in name
    }
    return [
        {"model": name, "mae": abs(model.predict(test.X) - test.y).mean()}
        for name, model in lab.tune(train, tried, MAE, by_subject=True, rng=rng).items()
    ]


results = study.map(
    one_repeat, pair=pairs, single_share=single_shares, repeat=range(repeats)
)
results[["learner", "coupling"]] = results.model.str.split(n=1, expand=True)
by_pair = results.pivot_table(
    "mae", ["pair", "single_share", "repeat"], "model", sort=False
)
errors = by_pair.sort_index().groupby(["single_share", "repeat"]).mean()
shares = sorted(single_shares, reverse=True)
means = errors.groupby("single_share").mean().loc[shares]

# %% tags=["hide-input"]
LEARNERS = {"svm": "SVM", "logit": "ordinal logit"}
COUPLINGS = {  # name, colour and marker
    "none": ("no coupling", GREY, "s"),
    "joined": ("joined columns", PURPLE, "v"),
    "pattern": ("model per pattern", GREEN, "P"),
    "self_training": ("self-training", ORANGE, "^"),
    "batch": ("batch", BLUE, "o"),
    "exact": ("exact (ours)", RED, "D"),
    "oracle": ("oracle", BLACK, "x"),
}
RIVALS = [  # the model that may save error, and its rival
    ("svm batch", "svm none"),
    ("logit batch", "logit none"),
    ("logit batch", "logit joined"),
    ("logit batch", "logit pattern"),
    ("logit exact", "logit batch"),
]
LOGIT_AND_SVM = ("logit batch", "svm batch")
new_subjects = paper_a.overlap("subject_first", train_share)
mixes = [f"{share:.0%}" for share in shares]


def described(model):
    """A model's learner, and its coupling's name, colour and marker."""
    learner, coupling = model.split(maxsplit=1)
    return LEARNERS.get(learner, learner), *COUPLINGS.get(
        coupling, (coupling, "C2", "*")
    )


def compared(two, errors, setting, overlap=new_subjects):
    """Name what differs between the two models, and then what they share."""
    (learner, coupling, *_), (other_learner, other_coupling, *_) = map(described, two)
    names = learner, f"{other_learner}, with {coupling}"
    if learner == other_learner:
        names = coupling, f"{other_coupling}, with the {learner}"
    sides = [errors[model].rename(name) for model, name in zip(two, names, strict=True)]
    return compare(*sides, ERROR, setting, overlap=overlap)


def at_each_share(two, overlap=new_subjects):
    return [
        compared(two, errors.loc[s], f"{s:.0%} single-view", overlap) for s in shares
    ]


def draw_saving(ax, two, shift, **style):
    places = np.arange(len(shares)) + shift
    for overlap, width in ((new_subjects, 1), (0, 3)):
        leads = [row.lead for row in at_each_share(two, overlap)]
        mean, margin = np.array([(lead.mean, lead.margin) for lead in leads]).T
        ax.vlines(places, mean - margin, mean + margin, style["color"], lw=width)
    ax.plot(places, mean, ls="", **style)


# %% [markdown]
# The figure has each learner's errors above, and what a coupling saves below.

# %% tags=["headline"]
fig, (top, (worth, exact)) = plt.subplots(
    2, 2, figsize=(5.6, 6), sharex=True, sharey="row"
)
for model in models:
    learner, name, colour, marker = described(model)
    ax = top[0] if learner == "SVM" else top[1]
    ax.plot(
        means[model].to_numpy(), color=colour, marker=marker, markersize=4.5, label=name
    )
    ax.set_title(f"With the {learner}")
top[0].set(ylabel=ERROR.name, ylim=(0, None))
fig.legend(*top[1].get_legend_handles_labels(), loc="outside upper center", ncols=3)

draw_saving(worth, RIVALS[0], -0.12, color=BLUE, marker="s", mfc="white", label="SVM")
draw_saving(worth, RIVALS[1], 0.12, color=BLUE, marker="o", label="ordinal logit")
worth.set(title="Batch over no coupling", ylabel="error saved")
worth.legend(loc="upper left", handletextpad=0)
draw_saving(exact, RIVALS[-1], 0, color=RED, marker="D")
exact.set_title("Exact over batch")
for ax in (worth, exact):
    ax.axhline(0, color=GREY, lw=0.6)
    ax.set(xticks=range(len(shares)), xticklabels=mixes, xlim=(-0.4, len(shares) - 0.6))
fig.supxlabel("samples with a single view", size=10)
alt = "Error of each coupling with the SVM and the ordinal logit as single-view samples become rare"
alt += ". Below, what batch saves over no coupling, and what the exact likelihood saves over batch."
study.show("headline", alt, fig)

# %% tags=["hide-input"]
study.show("couplings", "", [row for two in RIVALS for row in at_each_share(two)])
table = means.map(ERROR.text).set_axis(mixes).T
table.index = pd.MultiIndex.from_tuples([described(model)[:2] for model in table.index])
study.show(
    "errors", "Error in grades, by the share of samples with a single view.", table
)

# %% [markdown] tags=["findings"]
# At 2% of single-view samples, no coupling learns each view from a handful of samples, and is bound
# to lose. Joined columns are a weak rival too, since they fill an absent view with means.

# %% [markdown]
# ## The learner
#
# This uses the splits that the SVMs ran on, and for each pair the share nearest to the paper's 40%.

# %% tags=["hide-input"]
usual = min(shares, key=lambda share: abs(share - published.TABLE1_SINGLE_SHARE))
by_pair = by_pair.sort_index()
on_pairs = [compared(LOGIT_AND_SVM, by_pair.loc[pair, usual], pair) for pair in pairs]
study.show("learners", "", at_each_share(LOGIT_AND_SVM) + on_pairs)


def from_six_features(fold):
    """Add, one at a time, the feature that best fits the training patients."""
    test, kept = bcct.subjects.astype(int) % 5 == fold, []

    def fitted(columns):
        return mcl.MaxOfPartsLogit(C=100).fit(
            bcct.X[~test][:, columns], bcct.grades[~test]
        )

    for _ in range(6):
        tried = [
            [*kept, column] for column in range(bcct.X.shape[1]) if column not in kept
        ]
        kept = max(tried, key=lambda columns: round(fitted(columns).log_likelihood_, 6))
    return [{"accuracy": fitted(kept).score(bcct.X[test][:, kept], bcct.grades[test])}]


if "bcct" in " ".join(pairs):
    bcct = load_bcct()
    accuracy = study.map(from_six_features, fold=range(5)).accuracy.mean()
    table = pd.DataFrame({"accuracy": f"{accuracy:.0%}"}, ["bcct from 6 features"])
    caption = "On unseen patients, with the features chosen on the training patients."
    study.show("bcct", caption, table)

# %% [markdown] tags=["findings"]
# The logit is ahead at every share, though clearly only at one. It leads most on bcct, whose grades
# may have been computed from its features: a linear model on six of them gets 96% right.

# %% [markdown]
# ## For these data sets alone
#
# These intervals do not allow for other subjects. A * marks one that leaves out zero.

# %% tags=["hide-input"]
plain = [at_each_share(two, overlap=0) for two in [*RIVALS, LOGIT_AND_SVM]]
leads = {
    f"{rows[0].what} against {rows[0].against}": [r.lead for r in rows]
    for rows in plain
}
caption = "Error that the first saves, in grades, by the share of single-view samples."
study.show(
    "plain-intervals", caption, pd.DataFrame(leads, mixes).T.map("{:+.3f*}".format)
)
saved = results[["pair", "single_share", "learner", "coupling", "repeat", "mae"]]
is_pattern = saved.coupling == "pattern"
study.save(results=saved[~is_pattern], patterns=saved[is_pattern])

# %% [markdown] tags=["findings"]
# For these data sets the exact likelihood does beat batch once two-view samples are common, by at
# most 0.018 of a grade. That is too little to choose a method by.
#
# ## What to do
#
# Give each view a model of its own, and predict the higher grade. If single-view samples are
# scarce, add a coupling: the exact one for probabilities, or batch for a classifier of your own.

# %% [markdown] tags=["book-only"]
# See [Table 1](table1.ipynb) for the data, and the [glossary](../book/glossary.md) for terms.
