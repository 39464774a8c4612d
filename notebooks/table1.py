# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Paper A's Table 1, rebuilt
#
# Paper A learns to grade samples that have one or two *views*, or groups of features, when the
# label is only the higher of the two views' grades. It reports that its *batch* method beats four
# others. We rebuild its table from the same three data sets.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# The paper's claim holds if test subjects may also appear in training. Batch then misses by 18.1
# hundredths of a grade, against 24.8 if the two-view samples are left out. On new subjects these
# data are too few to tell the two apart.
#
# The published errors themselves cannot be matched. The paper does not define their unit, and under
# the natural reading some are lower than any predictor can expect.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
# ruff: disable[E501]
pairs = ["esl-esl", "esl-bcct", "esl-pasture", "bcct-bcct", "bcct-pasture", "pasture-pasture"]  # the two sources of each row
methods = ["two_classifiers", "one_classifier", "tri_training", "self_training", "batch", "online", "likelihood", "oracle"]  # ours by name, or yours as file.py:function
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
second_seed = False  # also run the next seed, and call a verdict that flips inconclusive
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing
# ruff: enable[E501]
# fmt: on

# %% tags=["hide-input"]
import mcl_lab

study = mcl_lab.start("table1", globals())
study.run()

# %% [markdown]
# ## The methods side by side
#
# The *error* is the mean distance between the predicted and the true grade. This page multiplies it
# by 100, to match the size of the paper's figures.
#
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
#
# The views come from ESL (job applicants, in 9 grades), bcct (results of breast surgery, in 4) and
# Pasture (paddocks, in 3). A sample pairs a random row of one with a random row of another. The
# paper does not say whether it paired the rows before or after splitting them. Pairing first tests
# on *recurring subjects*, and splitting first tests on *new subjects*.

# %% tags=["remove-input"]
study.show(
    "methods",
    "Mean error of each method with 95% intervals. Any published values are hollow, and for ESL "
    "a grey band covers the errors that no predictor can expect.",
)
study.show("savings", "Each method against leaving the two-view samples out.")

# %% [markdown] tags=["findings"]
# On new subjects even the oracle is not clearly better than two classifiers, so the unclear
# result does not show that batch fails. Our likelihood model is clearly better there, but its
# learner differs too.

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

# %% tags=["remove-input"]
study.show("claims")

# %% [markdown]
# ## The table
#
# Each cell gives the error on the whole test set, and in brackets on the samples with one view and
# with two, as in the paper.

# %% tags=["remove-input"]
study.show("tables")
study.show("intervals", "The whole test set, with 95% intervals.")

# %% [markdown]
# ## Why the published errors cannot be matched
#
# We try two readings of the paper's "%".

# %% tags=["remove-input"]
study.show("readings", "The whole test set.")

# %% [markdown]
# Many ESL applicants have the same scores but different grades, so even the best answer, their
# median label, often misses. Its error is a *floor* for every predictor, even one that has
# memorised all the rows.

# %% tags=["remove-input"]
study.show("floor", "The least error that can be expected on ESL paired with ESL.")
study.show("ratios", "The error of two classifiers divided by that of batch, in any unit.")

# %% [markdown] tags=["findings"]
# If the "%" is the error × 100, the paper's 8% for batch lies 4.0 standard errors below the floor.
# The share of wrong grades has nearly the same floor. If the "%" is a share of the scale, the floor
# rules nothing out, but two classifiers would then miss by 3.8 grades, where always answering the
# median misses by 1.0.
#
# No unit changes a ratio, and the paper's ratios are larger than ours on every pair. A whole-set
# error is a weighted mean of its two parts, and the paper's cells imply anything from 0.0% to
# 45.5% of two-view samples.

# %% [markdown]
# The floor assumes these 488 rows with their nine grades, paired at random, and test samples that
# are drawn independently of the predictor. Merged grades or further features would move it. It
# shows only that the table cannot be rebuilt from what the paper states.
#
# ## Each pair of data sets
#
# The on-line and likelihood models know that grades have an order, and batch's support vector
# machines do not. So these gaps come partly from the learner.

# %% tags=["remove-input"]
study.show("gaps")

# %% [markdown]
# ## Time
#
# Ours are for one fit at the tuned setting, and the paper does not say what it timed. Times depend
# on the machine, so the tests do not compare them.

# %% tags=["remove-input", "nbval-ignore-output"]
study.show("times", "Time elapsed.")

# %% [markdown] tags=["book-only"]
# ## One split, in code
#
# This split has recurring subjects, and no tuning.

# %% tags=["book-only"]
import mcl
from mcl.datasets import load_esl, pair_sources

esl = load_esl()
train, test = (pair_sources([esl, esl], 244, random_state=side) for side in (0, 1))

errors = {}
for method in ("independent", "self_training", "batch"):  # "independent" is two classifiers
    model = mcl.MaxCoupledClassifier(views=train.views, classes=range(9), method=method)
    model.fit(train.X, train.y)
    errors[method] = round(-100 * mcl.neg_grade_error(model, test.X, test.y))
errors

# %% [markdown] tags=["findings"]
# ## What to do
#
# Among the paper's methods, choose batch. Test it on new subjects, since recurring subjects halved
# its error here. Cite the paper for its method, and not for the size of its errors.

# %% [markdown] tags=["book-only"]
# You can also [add your own method or data](../book/extend.md) to this table.
