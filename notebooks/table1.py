# ---
# jupyter:
#   findings_for: sha256-ba1b6f243e2091ff
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Paper A's Table 1, rebuilt
#
# Paper A learns to grade samples that have one or two *views*, or groups of features, when the
# label is only the higher of the two views' grades. It reports that its *batch* method beats four
# others. We rebuild its table.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# **The paper's claim holds if test subjects may also appear in training.** Batch then misses by
# 18.1 hundredths of a grade, against 24.8 if the two-view samples are left out. On new subjects
# these data are too few to tell the two apart.
#
# The published errors themselves cannot be matched. The paper does not define their unit, and under
# the natural reading some are lower than any predictor can expect.

# %% [markdown]
# ## The table
#
# A sample pairs random rows of two data sets: esl-bcct pairs ESL (job applicants, in 9 grades) with
# bcct (results of breast surgery, in 4). Pasture has paddocks, in 3. The paper does not say whether
# it split the rows before pairing them. If it did, it tested on *new subjects*, and otherwise on
# *recurring subjects*.
#
# The *error* is the mean distance from the true grade. A cell gives it for the whole test set, and
# in brackets for the samples with one view and with two. The methods are explained below.

# %% tags=["hide-input"]
from __future__ import annotations

from functools import partial
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import SVC

import mcl
import mcl_lab as lab
from mcl.datasets import load_esl, pair_sources, split_subjects
from mcl.datasets.floor import least_error
from mcl_lab import page
from mcl_lab.intervals import estimate
from mcl_lab.studies import claims_a, latex, plots, published
from mcl_lab.studies.methods import choose, titles
from mcl_lab.studies.paper_a import (
    PROTOCOLS,
    UNITS,
    load_pairs,
    overlap,
    stretched,
    subset_errors,
)
from mcl_lab.studies.style import NAMES, name_of
from mcl_lab.studies.tuning import tune
from mcl_lab.studies.verdict import show_claims

# %% [markdown]
# | Method | What it does with a two-view sample |
# |---|---|
# | two classifiers | leaves it out, and trains one classifier for each view |
# | one classifier | trains a single classifier on both views' columns |
# | tri-training | treats it as unlabelled, and lets two classifiers that agree teach a third |
# | self-training | gives it to a view that already predicts its label |
# | batch | gives it to the view that predicts the higher grade |
# | on-line | does so one step at a time; the paper defines this but never tests it |
# | likelihood (ours) | weighs each view by the probability that it caused the label |
# | oracle | is told each view's true grade, which no real method is |

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
# the two sources of each row
pairs = [
    "esl-esl",
    "esl-bcct",
    "esl-pasture",
    "bcct-bcct",
    "bcct-pasture",
    "pasture-pasture",
]
# ours by name, or yours as file.py:function
methods = [
    "two_classifiers",
    "one_classifier",
    "tri_training",
    "self_training",
    "batch",
    "online",
    "likelihood",
    "oracle",
]
sources = []  # your graded tables; pairs names them without the suffix
repeats = 10  # random draws and splits
protocols = ["pair_first", "subject_first"]  # what is split: samples or subjects
train_shares = [0.5, 0.1]  # shares used for training, from 0.05 to 0.95
single_share = 0.4  # share of samples with one view
sample_factor = 1.0  # samples, as a multiple of the larger source's rows (at least 200)
stretch = False  # spread both sources' grades over the longer scale
svm_c = [1, 10, 100]  # values of C that tuning tries
svm_gamma = [0.04, 0.2, 1]  # values of gamma; each view has a total variance of 1
unit = "grades"  # show MAE in grades, or as a share of the scale's range ("range")
seed = 0  # fixes every random draw
# also run the next seed, and call a verdict that flips inconclusive
second_seed = False
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% [markdown]
# ## The data
#
# `draw` makes training and test samples from all the rows of a pair's two sources or, for new
# subjects, from separate rows.

# %%
study = lab.start("table1", globals())
data = load_pairs(pairs, sources)
if unit not in UNITS or set(protocols) - set(PROTOCOLS):
    raise ValueError(f"unit is one of {[*UNITS]}, and protocols are of {[*PROTOCOLS]}.")


def draw(two_sources, protocol, train_share, rng):
    n_samples = round(
        sample_factor * max(200, *(len(source.X) for source in two_sources))
    )
    n_train = int(np.clip(round(train_share * n_samples), 2, n_samples - 2))
    seen = unseen = stretched(two_sources) if stretch else two_sources
    if protocol == "subject_first":
        seen, unseen = split_subjects(seen, train_share, random_state=rng)
    train = pair_sources(seen, n_train, single_share=single_share, random_state=rng)
    test = pair_sources(
        unseen, n_samples - n_train, single_share=single_share, random_state=rng
    )
    return train, test


# %% [markdown]
# ## The methods
#
# The paper's five methods and the oracle share one learner, a support vector machine (SVM). Each
# view is scaled for it, and its C and gamma are tuned. From a list, tuning picks one model as it
# is. A method that you add here runs too.

# %%
learner = SVC()
tri_training = mcl.TriTrainingClassifier(learner, unlabeled=-1)
kernel = Nystroem(n_components=60)
exact = partial(
    mcl.MaxCoupledLogit, correlated=False, decision="median"
)  # independent views
models = {
    "two_classifiers": mcl.MaxCoupledClassifier(learner, method="independent"),
    "one_classifier": mcl.MaxCoupledClassifier(
        learner, method="independent", views=[slice(None)]
    ),
    "tri_training": mcl.MaxCoupledClassifier(tri_training, method="semi_supervised"),
    "self_training": mcl.MaxCoupledClassifier(learner, method="self_training"),
    "batch": mcl.MaxCoupledClassifier(learner, method="batch"),
    "online": [
        mcl.OnlineMaxCoupledClassifier(learning_rate=rate, batch_size=16, max_iter=30)
        for rate in (0.01, 0.03, 0.1)
    ],
    "likelihood": [
        *(exact(C=C) for C in (0.1, 1, 10)),
        *(exact(C=C, transformer=kernel) for C in (10, 100)),
    ],
    "oracle": mcl.MaxCoupledClassifier(
        learner, method="independent"
    ),  # told each view's grade
}
chosen = choose(methods, models)

# %% [markdown]
# ## The experiment
#
# One repeat draws samples, tunes each method on the training side, and tests it. `study.map` runs
# it for every combination of the values below.


# %%
def one_repeat(seed, pair, protocol, train_share, repeat):
    rng = lab.task_rng(seed, pair, repeat)
    train, test = draw(data[pair], protocol, train_share, rng)
    fits = tune(train, chosen, protocol == "subject_first", rng, svm_c, svm_gamma)
    rows = [
        {"method": method, "subset": subset, "mae": mae, "seconds": seconds}
        for method, (model, seconds) in fits.items()
        for subset, mae in subset_errors(model.predict(test.X), test).items()
    ]
    return pd.DataFrame(rows).assign(n_grades=train.n_grades)


runs = study.map(
    one_repeat,
    seed=[seed, seed + 1] if second_seed else [seed],
    pair=pairs,
    protocol=protocols,
    train_share=train_shares,
    repeat=range(repeats),
)
runs = runs.assign(
    grades=100 * runs.mae, range=100 * runs.mae / (runs.n_grades - 1)
)  # the units
results = runs[runs.seed == seed].replace({"method": titles(chosen)})
names = results.method.unique().tolist()

# %% [markdown]
# ## The results
#
# We lay the mean errors out as the paper does, with a table for each share of training data.


# %% tags=["headline"]
def as_cells(means):
    text = (
        means.reindex(columns=["all", "single", "both"]).round(6).map("{:.0f}".format)
    )
    text = text.replace("nan", "–")
    return (text["all"] + " (" + text["single"] + "/" + text["both"] + ")").unstack(
        "method"
    )


tex = [latex.HEADER]
for train_share, rows in results.groupby("train_share", sort=False):
    means = rows.pivot_table(unit, ["protocol", "pair", "method"], "subset")
    blocks = {
        PROTOCOLS[protocol]: as_cells(means.loc[protocol]) for protocol in protocols
    }
    if train_share == published.TABLE1_TRAIN_SHARE and {*names} & {
        *published.PAPER_METHODS
    }:
        blocks = {"published, %": as_cells(published.TABLE1)} | blocks
    order = [
        (pair, name) for pair in pairs for name in blocks if pair in blocks[name].index
    ]
    table = pd.concat(blocks).swaplevel().loc[order, names].rename(columns=NAMES)
    caption = f"Training on {train_share:.0%}. Ours is {UNITS[unit]}, "
    caption += f"mean of {page.count(repeats, 'repeat')}."
    study.show("table", caption, table)
    caption += " Cells read: whole test set (single view/two views)."
    tex.append(latex.table(table, caption, label=f"table1-{100 * train_share:g}"))

# %% [markdown]
# What follows is about the whole test set, at the training share nearest to the paper's.

# %%
share = min(train_shares, key=lambda share: abs(share - published.TABLE1_TRAIN_SHARE))
whole = results[(results.train_share == share) & (results.subset == "all")]


def errors(protocol, pairs, unit=unit):
    """A row for each repeat and a column for each method, averaged over `pairs`."""
    rows = whole[(whole.protocol == protocol) & whole.pair.isin(pairs)]
    return rows.pivot_table(unit, "repeat", "method")[names]


def in_the_paper(pairs):
    """The published means of this run's methods, if the paper has them."""
    means = published.table1_means(pairs)
    if means is None or share != published.TABLE1_TRAIN_SHARE:
        return pd.Series(dtype=float)
    return means[means.index.isin(names)]


# %% [markdown]
# The figure sets our means beside the published ones, and beside ESL's floor, explained below.

# %% tags=["headline"]
esl = load_esl()
floor = 100 * least_error([esl, esl], single_share).absolute_error
floor /= 1 if unit == "grades" else esl.n_grades - 1
panels = (
    {f"mean of {page.count(len(pairs), 'pair')}": pairs} if pairs != ["esl-esl"] else {}
)
panels |= {"esl-esl": ["esl-esl"]} if "esl-esl" in pairs else {}

fig = plt.figure(figsize=(5.6, 1 + len(panels) * (0.6 + 0.24 * len(names))))
axes = fig.subplots(
    len(panels), len(protocols), sharex=True, sharey=True, squeeze=False
)
for ax, (title, protocol) in zip(axes.flat, product(panels, protocols), strict=True):
    plots.dots(ax, errors(protocol, panels[title]), overlap=overlap(protocol, share))
    if len(paper := in_the_paper(panels[title])):
        heights = [names.index(name) for name in paper.index]
        ax.plot(
            paper, heights, "o", mfc="none", color="#111111", label="published, in %"
        )
    if title == "esl-esl":
        label = "less than any predictor can expect"
        ax.axvspan(0, floor, color="#777777", alpha=0.25, lw=0, label=label)
    ax.set_title(f"{PROTOCOLS[protocol].capitalize()},\n{title}")
ax.set_xlim(left=0)
fig.supxlabel(UNITS[unit], size=10)
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
alt = "Mean error of each method with 95% intervals. Any published values are hollow, and for ESL "
study.show(
    "methods", alt + "a grey band covers the errors that no predictor can expect.", fig
)

# %% tags=["hide-input"]
rivals = [(name, "two_classifiers") for name in names if name != "two_classifiers"]
if "two_classifiers" in names:
    savings = claims_a.gaps(results, rivals, share, tries=len(rivals))
    study.show(
        "savings", "The intervals allow for the number of methods compared.", savings
    )

# %% [markdown] tags=["findings"]
# On new subjects no method is clearly better than two classifiers, not even the oracle. So the
# unclear result does not show that batch fails.

# %% [markdown] tags=["book-only"]
# A difference is *clear* if [its 95% interval](../book/decisions.md#intervals) leaves out zero. The
# [glossary](../book/glossary.md) has the other terms.
#
# ## Question the results
#
# <div class="explorer result">The explorer needs the built book, with JavaScript.</div>

# %% [markdown]
# ## The paper's claims
#
# A claim is supported if every comparison that it implies clearly favours it. The table shows the
# comparison that fits it least.

# %% tags=["hide-input"]
caption = "Ours is error in grades × 100, averaged over this run's pairs."
show_claims(study, claims_a.judge_claims(runs), caption)

# %% [markdown]
# ## Why the published errors cannot be matched
#
# We try two readings of the paper's "%".

# %% tags=["hide-input"]
readings = {
    (reading, PROTOCOLS[protocol]): errors(protocol, pairs, key).mean()
    for (key, reading), protocol in product(UNITS.items(), protocols)
}
if len(paper := in_the_paper(pairs)):
    readings = {("published, %", ""): paper} | readings
table = (
    pd.DataFrame(readings).T[names].round(9).map("{:.1f}".format, na_action="ignore")
)
trained = f"Training on {share:.0%}, on {page.listed(pairs)}."
study.show("readings", f"The whole test set. {trained}", table.rename(columns=NAMES))

# %% [markdown]
# Many ESL applicants have the same scores but different grades, so even the best answer, their
# median label, often misses. Its error is a *floor* for every predictor, even one that has
# memorised all the rows.

# %% tags=["hide-input"]
cells, row = published.TABLE1, published.TABLE1["all"]["esl-esl"]
best = least_error([esl, esl], published.TABLE1_SINGLE_SHARE)
least, steps = 100 * best.absolute_error, esl.n_grades - 1
n_test = round(len(esl.X) * (1 - published.TABLE1_TRAIN_SHARE))
noise = 100 * best.spread / np.sqrt(n_test)
gap = cells["both"] - cells["single"]
implied = (
    100 * ((cells["all"] - cells["single"]) / gap)[gap.abs() >= 10]
)  # or rounding decides
groups = {
    "If the % is error in grades × 100": {
        "the floor, with one view": 100 * least_error([esl, esl], 1).absolute_error,
        "the floor, with two views": 100 * least_error([esl, esl], 0).absolute_error,
        "the floor, in the paper's mix": least,
        f"its standard error on {n_test} test samples": noise,
    },
    "Standard errors below that floor": {
        f"{NAMES[name]}, published {value}%": (least - value) / noise
        for name, value in row[row < least].items()
    },
    "If the % is the share of wrong grades": {"the floor": 100 * best.share_wrong},
    "If the % is error as a share of the scale": {
        "the floor": least / steps,
        f"{NAMES[row.idxmax()]}, published {row.max()}%, in grades": row.max()
        / 100
        * steps,
        "always answering the median, in grades": best.constant_error,
    },
    "The % of two-view samples in the paper": {
        "as it states": 100 * (1 - published.TABLE1_SINGLE_SHARE),
        "the least that a cell implies, if its parts differ by 10 or more": implied.min(),
        "the most that such a cell implies": implied.max(),
    },
}
values = pd.concat({title: pd.Series(rows) for title, rows in groups.items()})
caption = "The least error that can be expected on ESL paired with ESL."
study.show("floor", caption, values.map("{:z.1f}".format).to_frame("value"))

ratios = {}
for pair in pairs if {"batch", "two_classifiers"} <= {*names} else []:
    if len(paper := in_the_paper([pair])):
        means = {"published": paper} | {
            PROTOCOLS[p]: errors(p, [pair]).mean() for p in protocols
        }
        ratios[pair] = {
            name: f"{m.two_classifiers / m.batch:.1f}" for name, m in means.items()
        }
caption = "The error of two classifiers divided by that of batch, in any unit."
study.show("ratios", caption, pd.DataFrame(ratios).T)

# %% [markdown] tags=["findings"]
# If the "%" is the error × 100, the paper's 8% for batch lies 4.0 standard errors below the floor.
# The share of wrong grades has nearly the same floor. If the "%" is a share of the scale, the floor
# rules nothing out, but two classifiers would then miss by 3.8 grades, where always answering the
# median misses by 1.0.
#
# No unit changes a ratio, and the paper's ratios are larger than ours on every pair. Nor do its
# cells fit its stated 60.0% of two-view samples. A whole-set error is a weighted mean of its two
# parts, and where those are far enough apart to tell, they imply 0.0% to 45.5%.

# %% [markdown]
# The floor assumes these 488 rows and nine grades, paired at random. Merged grades or further
# features would move it, so it shows only that the table cannot be rebuilt as the paper states it.
#
# ## Each pair of data sets
#
# The on-line and likelihood models know that grades have an order, and batch's SVMs do not, so
# these gaps come partly from the learner.

# %% tags=["hide-input"]
base = "batch" if "batch" in names else names[0]
others = [name for name in names if name not in (base, *published.PAPER_METHODS)]
others = others or [name for name in names if name != base]
intervals, gaps = {}, {}
for pair, protocol in product(pairs, protocols):
    each, widening = errors(protocol, [pair]), overlap(protocol, share)
    intervals[pair, PROTOCOLS[protocol]] = {
        name_of(name): f"{estimate(each[name], overlap=widening):.1f}" for name in names
    }
    gaps[pair, PROTOCOLS[protocol]] = {
        name_of(name): f"{estimate(each[name] - each[base], overlap=widening):+.1f*}"
        for name in others
    }
caption = f"Each method minus {name_of(base)}, as {UNITS[unit]}: negative is better."
study.show("gaps", f"{caption} {page.CLEAR}", pd.DataFrame(gaps).T)
caption = f"The whole test set, with 95% intervals. {trained}"
study.show("intervals", caption, pd.DataFrame(intervals).T)

# %% [markdown]
# ## Time
#
# We time one fit at the tuned setting, on our machine. The paper does not say what it timed.

# %% tags=["hide-input", "nbval-ignore-output"]
seconds = results[results.subset == "all"].groupby("method").seconds.mean()
times = {
    "published, s": published.TABLE1_SECONDS.map("{:.2f}".format),
    "ours, ms": (1000 * seconds).map("{:.0f}".format),
}
study.show("times", "Time elapsed.", pd.DataFrame(times).loc[names].rename(NAMES))

# %% tags=["hide-input"]
columns = ["pair", "protocol", "train_share", "method", "repeat", "subset", "mae"]
scales = results[["pair", "n_grades"]].drop_duplicates()
study.save(
    results=runs.loc[runs.seed == seed, columns], scales=scales, table1="\n".join(tex)
)

# %% [markdown] tags=["findings"]
# ## What to do
#
# Batch is the best of the five methods that the paper tested, if subjects recur. Test yours on new
# subjects: there batch's error doubled to 35.8, and the on-line method did as well, with 33.5.
# Cite the paper for its method, and not for the size of its errors.

# %% [markdown] tags=["book-only"]
# You can also [change any part of this experiment](../book/extend.md), or add your own data.
