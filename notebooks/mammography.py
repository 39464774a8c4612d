# ---
# jupyter:
#   findings_for: sha256-a67efe1a32e521a1
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Mammography: BI-RADS grades of single findings
#
# A mammogram is graded as its worst finding, on the BI-RADS (or BIRADS) scale from 1, negative,
# to 5, highly suggestive of malignancy. We show a model only each patient's worst grade, the
# *label*, and check what it infers against the CBIS-DDSM data, which grade every mass and
# calcification.
#
# **This is research, not a clinical tool.** The features, such as "spiculated margin", were written
# by the radiologists who gave the grade, so we reproduce their reading and detect no cancer.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# **Here our default loses: the labels mislead it about how much the findings move together.** Our
# trees miss a finding's grade by 0.356, and by 0.313 if told that findings are independent. Few
# patients have several findings, so that loss is clear only in log loss, and barely. Copying the
# label to every finding, at 0.348, does as well as the default.
#
# Paper A's method was written for mammograms, and gains nothing clear on real patients. We designed
# the trees after seeing results on these data.

# %% [markdown]
# The trees' *dependence* runs from 0, for independent findings, towards 1. The *logit* is our
# linear model, and an *oracle* learns from every finding's true grade. The *error* is the mean
# distance from that grade, and the *log loss* judges the whole forecast.

# %% tags=["hide-input"]
from __future__ import annotations

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import Pipeline

import mcl
import mcl_lab as lab
from mcl.datasets import load_findings, pair_sources, split_subjects
from mcl.datasets.pairing import assemble
from mcl.parts.identifiability import trusting_the_labels
from mcl_lab.comparisons import ERROR, compare
from mcl_lab.studies import paper_a, plots
from mcl_lab.studies.data import load
from mcl_lab.studies.methods import svm_candidates
from mcl_lab.studies.metric import MAE
from mcl_lab.studies.part_methods import Learners
from mcl_lab.studies.part_scores import TREES, as_files, score
from mcl_lab.studies.part_show import LOGIT, POOLED, Scoreboard, counts
from mcl_lab.studies.style import NAMES

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
repeats = 10  # random splits by patient
train_share = 0.5  # share of the patients used for training
n_samples = 400  # constructed training samples
single_shares = [0.8, 0.4, 0.1, 0.02]  # shares of those that have one view
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv and the other tables; empty writes nothing

# %% [markdown]
# ## Every finding as a part of its patient
#
# A patient is a *case*, and her findings are its *parts*. BI-RADS 1 and 2 count as one grade. We
# score held-out patients who have several findings. A ± is a 95% interval for new patients.

# %%
study = lab.start("mammography", globals())
if n_samples < 10:
    raise ValueError("n_samples must be 10 or more.")
patients = load("patients")
KINDS = ["mass", "calc"]
findings = [load(kind) for kind in KINDS]
merged = [
    load_findings(kind, per_patient=True) for kind in KINDS
]  # a row for each patient

# %% tags=["hide-input"]
table = counts({"mammograms": patients})
table.loc["cases with both kinds of finding"] = str(
    len({*merged[0].subjects} & {*merged[1].subjects})
)
is_alone = patients.sizes[patients.cases] == 1
for name, rows in {"lone findings": is_alone, "other findings": ~is_alone}.items():
    table.loc[f"{name} at BI-RADS 4 or 5"] = (
        f"{(patients.grades[rows] >= 2).mean():.0%}"
    )
study.show("data", "The patients with a conclusive assessment.", table)

# %% [markdown]
# `Learners` tunes our two models on the training patients, and builds their simpler rivals.

# %%
logit = mcl.MaxOfPartsLogit(decision="median")
trees = mcl.MaxOfPartsBoosting(decision="median")


def findings_split(repeat):
    n_train = round(train_share * len(patients.sizes))
    train, test = patients.split(n_train, mcl.task_rng(seed, "findings", repeat))
    learners = Learners(train, test, logit, trees)
    logits = {("likelihood", 0): learners.likelihood()} | learners.baselines()
    logits["oracle", n_train] = learners.graded_alone(n_train)
    further = learners.like_with_like(logits)
    further["trees_told_case", 0], _ = learners.told_the_case().trees(
        further[TREES].dependence
    )
    return score(logits, further, test).assign(data="patients")


scores = study.map(findings_split, repeat=range(repeats))
board = Scoreboard(scores, "patients", patients)

# %% [markdown]
# We draw the trees' scores on the findings at each dependence.

# %% tags=["headline"]
fig, axes = plt.subplots(1, 2, figsize=(5.6, 3.1), sharex=True)
board.draw_dependence(axes)
plt.setp(axes, xlabel="dependence")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
study.show(
    "dependence", "Error and log loss on the findings against the dependence.", fig
)
study.show("curve", "The trees, at each dependence.", board.curve())

# %% [markdown] tags=["findings"]
# The labels mostly chose 0.8, which scores best on the patients' grades and worst on the findings'.
# The first table suggests why. Of lone findings, 83% are at BI-RADS 4 or 5, and of the others only
# 42%. Only a strong dependence keeps the labels of patients with several findings so low.

# %% [markdown]
# The *copied label* gives every finding its patient's label, and the *mean of two* averages that
# forecast with the one for independent parts. *Pooled* columns are each column's mean and maximum
# over a patient's findings.

# %% tags=["hide-input"]
study.show("scores", "Only the oracles saw a finding's grade.", board.means())
rivals = [(method, 0) for method in ("trees_0", "trees_copied", "trees_mean", "logit")]
gaps = board.against(TREES, [*rivals, board.oracle]) + board.against(
    ("trees_told_case", 0), []
)
study.show("findings", "", gaps)
fig = board.calibration_figure([TREES, LOGIT, POOLED])
study.show(
    "calibration",
    "Forecast against observed share, for patients and their findings.",
    fig,
)

# %% [markdown] tags=["findings"]
# For the patient's own grade, pooled boosting has the least log loss, though not clearly. Our
# models lie mostly below the diagonal, so they are too gloomy about these patients.

# %% [markdown]
# ## Masses and calcifications as two views
#
# For paper A's two *views*, we merge a patient's masses into one and her calcifications into the
# other. **We also construct samples**, by pairing a real mass with a real calcification, usually
# another patient's. Their training mix varies, and their test set stays the same.


# %%
def as_patients(sources):
    everyone = np.unique(np.concatenate([source.subjects for source in sources]))
    rows = [pd.Index(source.subjects).get_indexer(everyone) for source in sources]
    return assemble(sources, np.column_stack(rows))


def draw(single_share, rng):
    """Real patients if the share of single views is None, and else constructed pairs."""
    if single_share is None:
        return map(as_patients, split_subjects(merged, train_share, random_state=rng))
    seen, unseen = split_subjects(findings, train_share, random_state=rng)
    test = pair_sources(unseen, 1000, random_state=rng)
    return pair_sources(
        seen, n_samples, single_share=single_share, random_state=rng
    ), test


# %% [markdown]
# The paper's *batch* method hands each label to the view that grades it higher, while *two
# classifiers* learns only from single views. We take Table 1's methods, mostly on a tuned support
# vector machine (SVM), and three on an untuned logit.

# %%
kernel = Nystroem(n_components=60)
exact = partial(
    mcl.MaxCoupledLogit, correlated=False, decision="median"
)  # independent views
ordinal = mcl.MaxCoupledLogit(views=[slice(None)], decision="median")
models = {
    "two_classifiers": svm_candidates("independent"),
    "one_classifier": svm_candidates("independent", joined=True),
    "tri_training": svm_candidates("semi_supervised"),
    "self_training": svm_candidates("self_training"),
    "batch": svm_candidates("batch"),
    "online": [
        mcl.OnlineMaxCoupledClassifier(learning_rate=rate, batch_size=16, max_iter=30)
        for rate in (0.01, 0.03, 0.1)
    ],
    "likelihood": [
        *(exact(C=C) for C in (0.1, 1, 10)),
        *(exact(C=C, transformer=kernel) for C in (10, 100)),
    ],
    "oracle": lab.Oracle(svm_candidates("independent")),  # told each view's grade
    "logit_two_classifiers": [mcl.MaxCoupledClassifier(ordinal, method="independent")],
    "logit_batch": [mcl.MaxCoupledClassifier(ordinal, method="batch")],
    "logit_exact": [exact()],
}

# %% [markdown]
# We score each on five grades. "Worse finding named" is how often it ranks two unequal views
# rightly, where guessing scores 50%, and "given the label" also tells it the overall grade.


# %% tags=["hide-input"]
def worse_named(ranks, test):
    """A tie earns half."""
    truth = np.sign(test.view_grades[:, 0] - test.view_grades[:, 1])
    credit = (1 + truth * np.sign(ranks[:, 0] - ranks[:, 1])) / 2
    return pd.Series(credit[test.has_both & (truth != 0)]).mean()


def overall(predicted, test):
    return {
        f"mae_{name}": mae
        for name, mae in paper_a.subset_errors(predicted, test).items()
    }


def measures(model, test):
    values, X = overall(model.predict(test.X), test), test.X
    if isinstance(model, Pipeline):
        X, model = model[0].transform(X), model[-1]
    if len(getattr(model, "views_", [])) < 2:
        return values
    grades = model.predict_views(X).filled(-1)
    for v, kind in enumerate(KINDS):
        values[f"mae_{kind}"] = abs(grades - test.view_grades)[
            test.view_grades[:, v] >= 0, v
        ].mean()
    values["attribution"] = worse_named(grades, test)
    if hasattr(model, "predict_cause"):
        values["attribution_given_label"] = worse_named(
            model.predict_cause(X, test.y), test
        )
    return values


# %%
def one_repeat(single_share, repeat):
    rng = mcl.task_rng(seed, "mammography", repeat)
    train, test = draw(single_share, rng)
    fits = lab.tune(train, models, MAE, by_subject=True, rng=rng)
    with trusting_the_labels():
        values = {method: measures(model, test) for method, model in fits.items()}
    values["median_grade"] = overall(np.quantile(train.y, 0.5, method="lower"), test)
    rows = [(method, *pair) for method in values for pair in values[method].items()]
    table = pd.DataFrame(rows, columns=["method", "measure", "value"])
    return table.assign(samples="real" if single_share is None else "constructed")


runs = study.map(one_repeat, single_share=[None, *single_shares], repeat=range(repeats))
runs = runs.astype({"single_share": float})
results = runs[~runs.method.str.startswith("logit")]


# %% tags=["hide-input"]
def means(rows):
    errors = {"mae_all": "overall", "mae_mass": "mass", "mae_calc": "calcification"}
    named = {
        "attribution": "worse finding named",
        "attribution_given_label": "given the label",
    }
    cells = rows.pivot_table("value", "method", "measure", sort=False).round(9)
    table = cells[list(errors)].map("{:.3f}".format, na_action="ignore")
    table = table.join(
        cells.reindex(columns=list(named)).map("{:.0%}".format, na_action="ignore")
    )
    return table.rename(index=NAMES, columns=errors | named)


caption = "Real patients: the error on the overall grade and on each view's."
study.show("real", caption, means(results[results.samples == "real"]))

rows = results.query(
    "samples != 'real' and measure == 'mae_all' and method != 'median_grade'"
)
fig, ax = plt.subplots(figsize=(5.2, 4))
rows = rows.assign(two_view=1 - rows.single_share)
# An overlap of NaN leaves out the bands, of which eight would hide the curves.
ends = plots.curves(ax, rows, "two_view", "value", "method", overlap=np.nan, scale=1)
ax.set_xticks(
    [1 - share for share in single_shares], [f"{share:.0%}" for share in single_shares]
)
ax.set(xlabel="training samples with a single view", ylabel="error in grades")
ax.set_title("Constructed pairs of real findings")
plots.name_ends(ax, ends)
study.show(
    "single-view-share",
    "Each method's mean error as single-view samples become rare.",
    fig,
)

fewest = min(single_shares)
caption = f"Constructed pairs, of which {fewest:.0%} have one view."
study.show("constructed", caption, means(results[results.single_share == fewest]))

COUPLED = {  # each against the two classifiers of its own learner
    "batch on SVMs": ("batch", "two_classifiers"),
    "batch on logits": ("logit_batch", "logit_two_classifiers"),
    "likelihood on logits": ("logit_exact", "logit_two_classifiers"),
}
gaps, overlap = [], paper_a.overlap("subject_first", train_share)
for setting, rows in {
    "real patients": runs[runs.samples == "real"],
    f"constructed, {fewest:.0%} with one view": runs[runs.single_share == fewest],
}.items():
    errors = rows[rows.measure == "mae_all"].pivot_table("value", "repeat", "method")
    for name, (method, rival) in COUPLED.items():
        sides = (
            errors[method].rename(name),
            errors[rival].rename("two such classifiers"),
        )
        gaps.append(compare(*sides, ERROR, setting, overlap=overlap))
study.show("coupling", "", gaps)

columns = ["samples", "single_share", "method", "repeat", "measure", "value"]
files = as_files(scores)
files |= {"findings": files["results"], "results": results[columns]}
study.save(**files, logits=runs.loc[runs.method.str.match("logit|median"), columns])

# %% [markdown] tags=["findings"]
# Only 79 real patients have both views, so there is little for coupling to add. On constructed
# pairs it seems to help once single views are rare, but no gain is clear.
#
# ## What to do
#
# If lone findings are unlike the others, as here, grade the findings of some patients and check the
# default against `dependence=0` on those. To grade only patients, pooled boosting is enough.

# %% [markdown] tags=["book-only"]
# [Bridges and crashes](worst_part.ipynb) explains the model and its rivals, and the
# [glossary](../book/glossary.md) the terms.
