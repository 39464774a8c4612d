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
# It pays to model the maximum. The paper's batch method saves about a tenth of a grade over
# simply joining both views' columns, whatever the mix of samples.
#
# The two-view samples pay only when few samples have a single view. If most do, you can leave the
# others out and lose little. Our exact likelihood is not clearly more accurate than batch.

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
# The learners are the paper's tuned support vector machine (SVM), and an untuned *ordinal logit*,
# a linear model for ordered grades. The exact coupling needs the logit's probabilities. The error
# is the mean distance from the true grade.

# %% tags=["remove-input"]
study.show(
    "headline",
    "Error of each coupling with the SVM and the ordinal logit as single-view samples become rare. "
    "Below, what batch saves over no coupling, and what the exact likelihood saves over batch.",
)

# %% [markdown]
# Thin bars are 95% intervals for new subjects, and thick bars hold for these data sets alone.
# Training and test samples have the same mix.

# %% tags=["remove-input"]
study.show("couplings")
study.show("errors", "Error in grades, by the share of samples with a single view.")

# %% [markdown] tags=["findings"]
# At 2% of single-view samples, the rival with no coupling learns each view from one to five
# samples, so it is bound to lose. The fair rival is joined columns, over which batch saves 0.097 ±
# 0.065.

# %% [markdown]
# ## The learner
#
# The SVMs are slow, so this uses only the first few splits. Single pairs of data sets have the
# share of single views nearest to the paper's 40%.

# %% tags=["remove-input"]
study.show("learners")
study.show("bcct", "On unseen patients, with the features chosen on the training patients.")

# %% [markdown] tags=["findings"]
# The logit is ahead at every share, though clearly so only at one. It leads most on bcct, whose
# grades may have been computed from its features: a linear model on six of them gets 96% right.
# That says little about other data.

# %% [markdown]
# ## For these data sets alone
#
# These intervals do not allow for other subjects. A * marks one that leaves out zero.

# %% tags=["remove-input"]
study.show("plain-intervals", "Error saved, in grades, by the share of single-view samples.")
study.show("by-pair", "What exact saves over batch on each pair, with intervals for new subjects.")

# %% [markdown] tags=["findings"]
# On these rows the exact likelihood does beat batch once two-view samples are common, by up to
# 0.018 of a grade. That is too little to choose a method by.

# %% [markdown] tags=["book-only"]
# See [Table 1](table1.ipynb) for the data, and the [glossary](../book/glossary.md) for terms.
#
# ## One split, in code
#
# With a single view, `MaxCoupledLogit` is a plain ordinal logit.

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
