# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Max-coupled learning on real mammography
#
# Paper A was written for mammograms but had none. CBIS-DDSM lists masses and calcifications, each
# with its own assessment on the scale of the Breast Imaging Reporting and Data System (BI-RADS),
# from 1, negative, to 5, highly suggestive of malignancy. We show the learners only a patient's
# worst assessment. Then we can check what they infer about each finding.
#
# **This is research, not a clinical tool.** The features are descriptors such as "spiculated
# margin", written by the radiologists who also gave the grade. The task is to reproduce their
# reading, not to detect cancer.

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
import numpy as np
import pandas as pd

import mcl
from mcl.datasets import load_findings, split_subjects
from mcl.datasets.graded_parts import load_patients
from mcl.evaluation.repeats import overlap as repeats_overlap
from mcl.experiments import mammography
from mcl.report import mammography as report
from mcl.report import page, worst_part

settings = page.start("mammography", globals())
findings = load_patients()
results = mammography.run(settings)
logits = mammography.run(settings, mammography.LOGITS)
scores = mammography.run_on_every_finding(findings, settings)
page.save(
    settings,
    results=results,
    logits=logits,
    findings=scores.results,
    calibration=scores.calibration,
)
both_learners = pd.concat([results, logits])
overlap = repeats_overlap("subject_first", settings.train_share)

# %% [markdown]
# ## The experiment, on one split
#
# The two kinds of finding are the views, and a patient's findings of one kind are merged.

# %%
sources = [load_findings(kind, per_patient=True) for kind in ("mass", "calc")]
halves = split_subjects(sources, 0.5, random_state=settings.seed)
train, test = map(mammography.as_patients, halves)
model = mcl.MaxCoupledLogit(views=train.views, decision="median").fit(train.X, train.y)
round(-mcl.neg_grade_error(model, test.X, test.y), 2)  # mean absolute error (MAE) in grades

# %% [markdown]
# We repeat this for each method of [Table 1](table1.ipynb), tuned on the training patients. Errors
# are MAE × 100, with 95% intervals that are widened for the overlap of the splits. The *oracle* is
# given each view's true grade.
#
# The methods in the tables do not all have the same base learner. So the sentences measure what
# coupling adds within one learner: the tuned SVM, or an ordinal regression with `C=1`.
#
# ## Real patients, as two views

# %% tags=["hide-input"]
patients = mammography.real_patients()
n_all, n_both = len(patients.y), patients.has_both.sum()
page.say(
    f"Of {n_all:,} patients with a conclusive assessment, {n_both} have both kinds of finding. "
    "Only their labels are a maximum of two views.",
    report.coupling(report.select(both_learners), overlap),
)
page.table(
    report.table(report.select(results), overlap),
    "Real patients. The first three columns score the overall grade, the next two each view's.",
)

# %% [markdown]
# ## Constructed pairs of real findings
#
# To see what happens when most samples have two views, we pair a real mass with a real
# calcification, usually another patient's. **These samples are constructed.** No patient is in both
# training and test data. We vary the share of single-view *training* samples and keep the test set
# the same.

# %% tags=["hide-input"]
fewest, most = min(settings.single_shares), max(settings.single_shares)
sparse = report.select(results, fewest)
page.say(
    *(
        f"{share:.0%} single-view samples. "
        + report.coupling(report.select(both_learners, share), overlap)
        for share in sorted({fewest, most}, reverse=True)
    )
)
page.figure(
    report.share_figure(results[results.samples == "constructed"], overlap),
    "single-view-share",
    "Error of each method as single-view training samples become rare.",
)

# %% [markdown]
# ## Which finding was it?
#
# The last column takes the two-view samples whose findings differ in grade, and asks how often a
# method grades the worse one higher. A tie earns half, so guessing scores 50%. If the overall grade
# is known, as in a written report, `MaxCoupledLogit.predict_cause` can use it too.

# %% tags=["hide-input"]
page.table(
    report.table(sparse, overlap),
    f"Constructed pairs, {fewest:.0%} of training samples with a single view.",
)
page.say(report.cause(report.select(results), sparse, overlap))

# %% [markdown]
# ## Every finding, as a part of its patient
#
# Merging hides the patients who have several findings of one kind. `MaxOfPartsLogit` keeps a row
# for each finding, with one model for all masses and one for all calcifications. Here BI-RADS 1 and
# 2 are one grade.

# %%
train, test = findings.split(700, np.random.RandomState(settings.seed))
model = mcl.MaxOfPartsLogit(views=train.views, decision="median")
model.fit(train.X, train.y, cases=train.cases)  # y is the patient's worst assessment
round(-mcl.neg_grade_error(model, test.X, test.grades), 2)  # MAE on the findings' own grades

# %% [markdown]
# The rivals, the scores and the plot are those of [crashes and bridges](worst_part.ipynb). A case
# is a patient, and the test patients are those with several findings.

# %% tags=["hide-input"]
found = worst_part.Comparison(scores, "patients", findings)
page.say(
    worst_part.describe(findings, "patients", "findings"),
    worst_part.parts_from_labels(found, "finding"),
    worst_part.whole_cases(found, "patient"),
)
page.table(*found.table("part"))
page.table(*found.table("case"))
shown = [worst_part.OURS, worst_part.COPIED, ("pooled_boosting", 0), found.oracle]
page.figure(
    worst_part.calibration_figure(found, shown, "Patients"),
    "calibration",
    "Forecast probability against observed share, for patients and for their findings.",
)
