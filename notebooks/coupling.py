# ---
# jupyter:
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
# It pays to model the maximum. A model that simply joins both views' columns misses by about a
# tenth of a grade more than the paper's batch method does, whatever the mix of samples.
#
# Learning from the two-view samples pays only when few samples have a single view. If most do, you
# can train one model for each view on those, predict the higher grade, and lose nothing. Our exact
# likelihood is not clearly more accurate than batch.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
# ruff: disable[E501]
pairs = ["esl-esl", "esl-bcct", "esl-pasture", "bcct-bcct", "bcct-pasture", "pasture-pasture"]  # paper A's pairs to average over
single_shares = [0.8, 0.4, 0.1, 0.02]  # shares of samples with one view
train_share = 0.5  # share of the subjects used for training
repeats = 30  # random splits by subject
svm_repeats = 5  # how many of those splits the SVMs run on, as they are slower
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing
# ruff: enable[E501]
# fmt: on

# %% tags=["hide-input"]
import mcl_lab

study = mcl_lab.start("coupling", globals())
study.run()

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
# There are two learners. One is the paper's support vector machine (SVM), tuned as in its Table 1.
# The other is an *ordinal logit*, a linear model for ordered grades, whose penalty is fixed in
# advance. Only the logit gives the probabilities that the exact coupling needs. The error is the
# mean distance from the true grade.

# %% tags=["remove-input"]
study.show(
    "headline",
    "Error of each coupling with the SVM and the ordinal logit as single-view samples become rare. "
    "Below, what batch saves over no coupling, and what the exact likelihood saves over batch.",
)

# %% [markdown]
# Thin bars are 95% intervals for new subjects, and thick bars hold for these data sets alone. The
# test samples have the same share of single views as the training samples.

# %% tags=["remove-input"]
study.show("couplings")
study.show("errors", "Error in grades, by the share of samples with a single view.")

# %% [markdown] tags=["findings"]
# At 2% of single-view samples, batch saves 0.420 of a grade over no coupling. That follows from the
# design, since each view of that rival learns from one to five samples. The fair comparison is with
# joined columns, where batch saves 0.097 ± 0.065.

# %% [markdown]
# ## The learner
#
# The SVMs are slower, so they run on the first few splits only, and each comparison here uses the
# splits that both learners ran. The rows for single pairs of data sets have the share of single
# views that is nearest to the paper's 40%.

# %% tags=["remove-input"]
study.show("learners")
study.show("bcct", "On unseen patients, with the features chosen on the training patients.")

# %% [markdown] tags=["findings"]
# The logit's error is the lower one at every share, though clearly so only at one. The gap is
# widest where bcct is paired with itself. A linear model on six of that data set's features gets
# 96% of its grades right, so they may have been computed from those features. That would favour any
# linear learner, and says little about other data.

# %% [markdown]
# ## For these data sets alone
#
# The intervals above allow for drawing other subjects. Plain intervals over the splits are
# narrower, and say only what would happen on these same rows. A * marks an interval that leaves out
# zero.

# %% tags=["remove-input"]
study.show("plain-intervals", "Error saved, in grades, by the share of single-view samples.")
study.show("by-pair", "What exact saves over batch on each pair, with intervals for new subjects.")

# %% [markdown] tags=["findings"]
# On these rows the exact likelihood does beat batch once two-view samples are common, by up to
# 0.018 of a grade. That is too little to choose a method by.

# %% [markdown] tags=["book-only"]
# [Table 1](table1.ipynb) describes the data, and [the glossary](../book/glossary.md) has the terms.
#
# ## One split, in code
#
# With a single view, `MaxCoupledLogit` is a plain ordinal logit, so it can serve as the learner.

# %% tags=["book-only"]
import mcl
from mcl.datasets import load_esl, pair_sources, split_subjects

sides = split_subjects([load_esl(), load_esl()], 0.5, random_state=0)
train, test = (pair_sources(side, 244, single_share=0.1, random_state=0) for side in sides)

layout = {"views": train.views, "classes": range(9)}
logit = mcl.MaxCoupledLogit(views=[slice(None)], classes=range(9), decision="median")
models = {
    "no coupling": mcl.MaxCoupledClassifier(logit, method="independent", **layout),
    "batch": mcl.MaxCoupledClassifier(logit, method="batch", **layout),
    "exact": mcl.MaxCoupledLogit(decision="median", **layout),
}
{
    name: round(-mcl.neg_grade_error(model.fit(train.X, train.y), test.X, test.y), 2)
    for name, model in models.items()
}

# %% [markdown] tags=["findings"]
# ## What to do
#
# Give each view a model of its own, and predict the higher grade. If single-view samples are
# scarce, add a coupling. Choose the exact likelihood if you want probabilities or the likely cause
# of a label, and batch if you want to bring your own classifier.
