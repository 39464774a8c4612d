# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Mammography: BI-RADS grades of single findings
#
# A mammogram is graded as its worst finding, on the BI-RADS (or BIRADS) scale from 1, negative,
# to 5, highly suggestive of malignancy. We show a model only each patient's worst grade, the
# *label*, and check what it infers against the CBIS-DDSM data, which grade every mass and
# calcification.
#
# **This is research, not a clinical tool.** The features are descriptors such as "spiculated
# margin", written by the radiologists who also gave the grade. The task is to reproduce their
# reading, not to detect cancer.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# **Boosted trees grade the findings well from labels alone, unless the labels choose how much the
# findings move together.** Taking a patient's findings to be independent, the trees miss a
# finding's grade by 0.313, against 0.301 when they are shown every grade. The labels choose a
# strong dependence instead, and the error rises to 0.354.
#
# Few patients have several findings, so most differences here are not clear, including our lead
# over copying the label. Paper A's method was written for mammograms, and gains nothing clear on
# real patients. We designed the trees after seeing results on these data.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
repeats = 10  # random splits by patient
train_share = 0.5  # share of the patients used for training
n_samples = 400  # constructed training samples
single_shares = [0.8, 0.4, 0.1, 0.02]  # shares of those that have one view
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv and the other tables; empty writes nothing
# fmt: on

# %% tags=["hide-input"]
import mcl_lab

study = mcl_lab.start("mammography", globals())
study.run()

# %% [markdown]
# ## Every finding as a part of its patient
#
# A patient is a *case*, and her findings are its *parts*. BI-RADS 1 and 2 count as one grade. We
# score randomly held-out patients who have several findings. The *error* is the mean distance in
# grades from the truth, and the *log loss* judges the whole forecast. Lower is better for both. A
# ± is a 95% interval for new patients.

# %% tags=["remove-input"]
study.show("data", "The patients with a conclusive assessment.")

# %% [markdown]
# The trees' *dependence* runs from 0, for independent findings, towards 1, for findings that move
# in step. It is chosen by the log loss of held-out training labels. The *copied label* gives every
# finding its patient's label, the *logit* is our linear model, and an *oracle* learns from every
# finding's true grade.

# %% tags=["remove-input"]
study.show("dependence", "Error and log loss on the findings against the dependence.")
study.show("curve", "The trees, at each dependence.")

# %% [markdown] tags=["findings"]
# The labels always chose 0.8, which is best for the patients' grades and worst for the findings',
# whose log loss it clearly raises.
#
# The first table suggests why. Of lone findings, 83% are at BI-RADS 4 or 5, and of the others only
# 42%. The model can keep the labels of patients with several findings low only by a strong
# dependence, and then grades each finding too high.

# %% [markdown]
# *Pooled* models see each column's mean and maximum over a patient's findings, and grade only the
# patient. "With pooled columns" gives those columns to our trees too, at the chosen dependence.

# %% tags=["remove-input"]
study.show("scores", "Only the oracles saw a finding's grade.")
study.show("findings")
study.show("calibration", "Forecast against observed share, for patients and their findings.")

# %% [markdown] tags=["findings"]
# For the patient's own grade, pooled boosting is best. Pooled columns bring our trees close to it,
# but raise their error on the findings to 0.414. The trees and the logit lie mostly below the
# diagonal, so they are too gloomy about these patients.

# %% [markdown]
# ## Masses and calcifications as two views
#
# Paper A has two *views* of a patient, so we merge her masses into one and her calcifications into
# the other. Its *batch* method hands each label to the view that grades it higher, while *two
# classifiers* learns only from patients with a single view. We tune each method of Table 1 on the
# training patients, and score all the others, on five grades.
#
# "Worse finding named" is how often a method ranks two unequal views rightly; guessing scores 50%.
# "Given the label" also tells it the overall grade.

# %% tags=["remove-input"]
study.show("real", "Real patients: the error on the overall grade and on each view's.")

# %% [markdown]
# To get more samples with two views, we pair a real mass with a real calcification, usually
# another patient's. **These samples are constructed.** The training mix varies, and the test set
# stays the same. The learner is a tuned support vector machine (SVM), or an untuned logit.

# %% tags=["remove-input"]
study.show("single-view-share", "Each method's mean error as single-view samples become rare.")
study.show("constructed")
study.show("coupling")

# %% [markdown] tags=["findings"]
# Only 79 real patients have both views, so there is little for coupling to add. On constructed
# pairs it seems to help once single views are rare, but the rival then varies so much that no
# gain is clear.

# %% [markdown] tags=["book-only"]
# ## The calls
#
# `views` lists the columns of each kind of finding.

# %% tags=["book-only"]
import numpy as np

import mcl
from mcl.datasets.graded_parts import load_patients

train, test = load_patients().split(700, np.random.RandomState(0))
model = mcl.MaxOfPartsBoosting(views=train.views, decision="median")
model.fit(train.X, train.y, cases=train.cases)
round(-mcl.neg_grade_error(model, test.X, test.grades), 2)  # the error on the findings

# %% [markdown]
# ## What to do
#
# To grade findings, use `MaxOfPartsBoosting` and leave `dependence` at 0, unless some graded
# findings show that another value is better. To grade only patients, use boosting on pooled
# columns.

# %% [markdown] tags=["book-only"]
# [Bridges and crashes](worst_part.ipynb) explains the model and its rivals, and the
# [glossary](../book/glossary.md) the terms.
