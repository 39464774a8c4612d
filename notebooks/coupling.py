# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # What max-coupling adds
#
# [Table 1](table1.ipynb) compares whole methods, so a gap there can come from the **base learner**
# as well as from the **coupling**: what is done with a sample that has two views. Here we cross the
# two. The learners are the paper's SVM, tuned as in Table 1, and a linear ordinal logit with its
# penalty fixed in advance at C = 1.
#
# | Coupling | A two-view sample |
# |---|---|
# | none | is left out; this is *two classifiers* |
# | joined columns | trains one model on both views' columns, which knows of no maximum |
# | self-training | joins the view that already predicts its label |
# | batch | goes to the view that predicts higher |
# | exact (ours) | counts by the likelihood of the maximum, which an SVM does not have |
# | oracle | gives each view its true grade, which no real method has |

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

# %% [markdown]
# ## The experiment
#
# One split, with the same learner under three couplings. With a single view, `MaxCoupledLogit` is
# plain ordinal regression, so it can serve as the base learner.

# %%
import mcl
from mcl.datasets import load_esl, pair_sources, split_subjects

sides = split_subjects([load_esl(), load_esl()], 0.5, random_state=0)
train, test = (pair_sources(side, 244, single_share=0.1, random_state=0) for side in sides)

layout = {"views": train.views, "classes": range(9)}
logit = mcl.MaxCoupledLogit(views=[slice(None)], classes=range(9), decision="median")
models = {
    "none": mcl.MaxCoupledClassifier(logit, method="independent", **layout),
    "batch": mcl.MaxCoupledClassifier(logit, method="batch", **layout),
    "exact": mcl.MaxCoupledLogit(decision="median", **layout),
}
{
    name: round(-100 * mcl.neg_grade_error(model.fit(train.X, train.y), test.X, test.y))
    for name, model in models.items()
}

# %% [markdown]
# ## What we found
#
# Errors are mean absolute errors (MAE) in grades × 100, and no test subject is seen in training.
# A ± is a 95% interval that is
# [widened for the splits' overlap](../book/decisions.md#intervals), and a difference is *clear* if
# that interval leaves out zero.

# %% tags=["hide-input"]
from mcl.experiments import coupling
from mcl.report import page
from mcl.report.coupling import Report

settings = page.start("coupling", globals())
results = coupling.run(settings)
page.save(settings, results=results)

report = Report(settings, results)
findings = {
    "when_it_pays": report.when_it_pays(),
    "exact": report.what_exact_adds(),
    "learner": report.what_the_learner_adds(),
}
page.say(*findings.values())
page.share(**findings)

# %% tags=["hide-input"]
page.figure(
    report.figure(),
    "headline",
    "Error of each coupling with the SVM and the ordinal logit as single-view samples become rare. "
    "Below, what batch saves over no coupling, and what the exact likelihood saves over batch.",
)

# %% [markdown]
# Thin bars are the widened intervals. Thick bars are plain ones, which hold for these data sets
# alone. The test samples have the same share of single views as the training samples.
#
# ## The numbers
#
# Each column is a share of single-view samples. A saving is paired by split, so one that involves
# an SVM uses the SVMs' splits only.

# %% tags=["hide-input"]
pairs_used = page.count(len(settings.pairs), "pair")
page.table(report.error_table(), f"MAE in grades × 100, averaged over {pairs_used}.")
page.table(report.saving_table(widen=True), f"Error saved, with widened intervals. {page.CLEAR}")
page.table(report.saving_table(widen=False), "The same with plain intervals, for these data alone.")

# %% [markdown]
# ## Where our model ties or loses

# %% tags=["hide-input"]
page.say(report.ties_and_losses())
page.table(report.pair_table(), f"What the exact likelihood saves over batch. {page.CLEAR}")

# %% [markdown]
# Error is not the only reason to choose a method. The exact likelihood also gives probabilities and
# the likely cause of a label; batch takes any classifier.
