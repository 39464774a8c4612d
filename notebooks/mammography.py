# ---
# jupyter:
#   findings_for: sha256-0bf0435232e521a1
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 2 minutes
# ---

# %% [markdown]
# # Mammography: BI-RADS grades of single findings
#
# A mammogram is graded as its worst finding, on the BI-RADS (or BIRADS) scale from 1,
# negative, to 5, highly suggestive of malignancy. We show a model only each patient's
# worst grade, the *label*. Then we check what it infers against the CBIS-DDSM data,
# which grade every mass and calcification.
#
# **This is research, not a clinical tool.** The features, such as "spiculated margin",
# were written by the radiologists who gave the grade. So we reproduce their reading,
# and detect no cancer.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# **Here our boosted trees gain nothing over simpler rivals.** By default they learn
# from the labels how much a patient's findings move together, and then miss a finding's
# grade by 0.356. If we tell them that findings are independent, they miss by 0.313. Few
# patients have several findings, so that difference, 0.042 ± 0.145, is not clear. In
# log loss the default is worse, with an interval that only just leaves out zero. We
# designed the trees after seeing results on these data.
#
# Paper A's method was written for mammograms, and gains nothing clear on real patients.

# %% [markdown]
# The *error* is the mean distance from the true grade, and the *log loss* is minus the
# logarithm of the probability that a method gave to that grade. The trees' *dependence*
# says how much a patient's findings move together. The *copied label* gives every
# finding its patient's label, and the *mean of two* averages that forecast with the one
# for *independent parts*. An *oracle* learns from every finding's true grade.
# A ± is a 95% interval for new patients.

# %% [markdown] tags=["book-only"]
# ## The parameters

# %% tags=["hide-input"]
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
from mcl_lab.studies.part_show import Scoreboard, counts, rivals_figure, ungraded
from mcl_lab.studies.style import NAMES

# %% tags=["parameters"]
# The experiment
repeats = 10  # random splits by patient
seed = 0  # fixes every random draw
train_share = 0.5  # share of the patients used for training

# Constructed samples
n_samples = 400  # how many are used for training
single_shares = [0.8, 0.4, 0.1, 0.02]  # shares of those that have one view

# The run
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for the results; empty writes nothing

# %% [markdown]
# ## Every finding as a part of its patient
#
# A patient is a *case*, and her findings are its *parts*. BI-RADS 1 and 2 count as one
# grade. We load the findings three times: as parts of patients, as two tables of
# findings, and merged into one mass and one calcification for each patient.

# %%
study = lab.start("mammography", globals())
if n_samples < 10:
    raise ValueError("n_samples must be 10 or more.")

KINDS = ["mass", "calc"]
patients = load("patients")
findings = [load(kind) for kind in KINDS]
merged = [load_findings(kind, per_patient=True) for kind in KINDS]

# %% tags=["hide-input"]
table = counts({"mammograms": patients})
with_both = set(merged[0].subjects) & set(merged[1].subjects)
table.loc["cases with both kinds of finding"] = str(len(with_both))

is_alone = patients.sizes[patients.cases] == 1
is_suspicious = patients.grades >= 2
for name, rows in {"lone findings": is_alone, "other findings": ~is_alone}.items():
    table.loc[f"{name} at BI-RADS 4 or 5"] = f"{is_suspicious[rows].mean():.0%}"
study.show("data", "The patients with a conclusive assessment.", table)

# %% [markdown]
# `Learners` fits our trees and our linear model, the *logit*, with simpler rivals.
# *Pooled* columns are each feature's mean and maximum over a patient's findings. We
# score held-out patients who have several findings. Every `MaxOfPartsBoosting` on the
# page uses `tree_settings`.

# %%
tree_settings = {"max_depth": 3, "learning_rate": 0.2, "min_samples_leaf": 20}


def findings_split(repeat):
    n_train = round(train_share * len(patients.sizes))
    train, test = patients.split(n_train, mcl.task_rng(seed, "findings", repeat))
    learners = Learners(train, test, tree_settings)
    # A forecast is filed under its method and its number of graded cases.
    logits = {("likelihood", 0): learners.likelihood()} | learners.baselines()
    logits["oracle", n_train] = learners.graded_alone(n_train)
    trees = learners.like_with_like(logits)
    chosen = trees[TREES].dependence
    trees["trees_told_case", 0], _ = learners.told_the_case().trees(chosen)
    return score(logits, trees, test).assign(data="patients")


scores = study.map(findings_split, repeat=range(repeats))
files = as_files(scores)
study.save(findings=files.pop("results"), **files)
board = Scoreboard(scores, "patients", patients)

# %% [markdown]
# Figure 1 holds the trees against those rivals, and Table 2 tries every dependence.

# %% tags=["headline", "hide-input"]
alike = ungraded("trees_0", "trees_copied", "trees_mean")
figure = rivals_figure({board: [*alike, board.trees_oracle]})
caption = (
    "Each rival's score on the findings (dots) beside that of our trees (upright "
    "line). Lower is better. A bar is the 95% interval of the difference, so a bar "
    "that crosses the line is a tie."
)
study.show("rivals", caption, figure, data="trees")
caption = "The trees at each dependence, with 95% intervals."
study.show("curve", caption, board.curve(), data="trees")

# %% [markdown] tags=["findings"]
# The labels mostly chose 0.8, which scores best on the patients' grades and worst on
# the findings'. Table 1 suggests why. Of lone findings, 83% are at BI-RADS 4 or 5, and
# of the others only 42%. Only a strong dependence keeps the labels of patients with
# several findings so low. For the patient's own grade, pooled boosting has the least
# log loss in Table 3, though its lead in Table 4 is not clear.

# %% tags=["hide-input"]
caption = "Every method on the findings. Some rows come from findings.csv."
study.show("scores", caption, board.means(), data="trees", folded=True)

gaps = board.against(TREES, [*alike, ("logit", 0), board.oracle, board.trees_oracle])
gaps += board.against(("trees_told_case", 0), [])
study.show("findings", "The trees against their rivals.", gaps, folded=True)

# %% [markdown]
# ## Masses and calcifications as two views
#
# For paper A's two *views*, we merge a patient's masses into one and her calcifications
# into the other. **We also construct samples**, by pairing a real mass with a real
# calcification, usually another patient's. We vary how many of the training samples
# have a single view, and keep the test set the same.

# %%
N_TEST = 1000  # constructed samples


def as_patients(sources):
    """A sample for each patient, with the views that she has."""
    everyone = np.unique(np.concatenate([source.subjects for source in sources]))
    rows = [pd.Index(source.subjects).get_indexer(everyone) for source in sources]
    return assemble(sources, np.column_stack(rows))


def draw(single_share, rng):
    """Real patients if `single_share` is None, and else constructed pairs."""
    if single_share is None:
        seen, unseen = split_subjects(merged, train_share, random_state=rng)
        return as_patients(seen), as_patients(unseen)
    seen, unseen = split_subjects(findings, train_share, random_state=rng)
    test = pair_sources(unseen, N_TEST, random_state=rng)
    train = pair_sources(seen, n_samples, single_share=single_share, random_state=rng)
    return train, test


# %% [markdown]
# The paper's *batch* method hands each label to the view that grades it higher, while
# *two classifiers* learns only from single views. We take the methods of our rebuild of
# the paper's Table 1, most of which tune a support vector machine (SVM). The last three
# share one untuned logit, so that they differ only in what they do with the label.

# %%
online = [
    mcl.OnlineMaxCoupledClassifier(learning_rate=rate, batch_size=16, max_iter=30)
    for rate in (0.01, 0.03, 0.1)
]
options = {"correlated": False, "decision": "median"}  # for independent views
kernel = Nystroem(n_components=60)
linear = [mcl.MaxCoupledLogit(C=C, **options) for C in (0.1, 1, 10)]
curved = [mcl.MaxCoupledLogit(C=C, transformer=kernel, **options) for C in (10, 100)]
logit = mcl.MaxCoupledLogit(views=[slice(None)], decision="median")

models = {
    "two_classifiers": svm_candidates("independent"),
    "one_classifier": svm_candidates("independent", joined=True),
    "tri_training": svm_candidates("semi_supervised"),
    "self_training": svm_candidates("self_training"),
    "batch": svm_candidates("batch"),
    "online": online,
    "likelihood": linear + curved,
    "oracle": lab.Oracle(svm_candidates("independent")),
    "logit_two_classifiers": [mcl.MaxCoupledClassifier(logit, method="independent")],
    "logit_batch": [mcl.MaxCoupledClassifier(logit, method="batch")],
    "logit_exact": [mcl.MaxCoupledLogit(**options)],
}

# %% [markdown]
# We score each method on all five grades. "Worse finding named" is how often it ranks
# two unequal views rightly, where guessing scores 50%. "Given the label" is the same
# once it is told the overall grade.


# %% tags=["hide-input"]
def worse_named(ranks, test):
    """The share of unequal views that `ranks` put in order. A tie earns half."""
    truth = np.sign(test.view_grades[:, 0] - test.view_grades[:, 1])
    said = np.sign(ranks[:, 0] - ranks[:, 1])
    credit = pd.Series((1 + truth * said) / 2)
    return credit[test.has_both & (truth != 0)].mean()


def overall_errors(predicted, test):
    errors = paper_a.subset_errors(predicted, test)
    return {f"mae_{subset}": error for subset, error in errors.items()}


def measures(model, test):
    """The errors on the overall grade, and all that the model can say of the views."""
    X = test.X
    values = overall_errors(model.predict(X), test)
    if isinstance(model, Pipeline):
        X = model[:-1].transform(X)
        model = model[-1]
    if len(getattr(model, "views_", [])) < 2:
        return values

    grades = model.predict_views(X).filled(-1)
    errors = abs(grades - test.view_grades)
    for v, kind in enumerate(KINDS):
        has_view = test.view_grades[:, v] >= 0
        values[f"mae_{kind}"] = errors[has_view, v].mean()
    values["attribution"] = worse_named(grades, test)
    if hasattr(model, "predict_cause"):
        causes = model.predict_cause(X, test.y)
        values["attribution_given_label"] = worse_named(causes, test)
    return values


# %%
def one_repeat(single_share, repeat):
    rng = mcl.task_rng(seed, "mammography", repeat)
    train, test = draw(single_share, rng)
    fitted = lab.tune(train, models, MAE, by_subject=True, rng=rng)
    with trusting_the_labels():  # also score the view grades that a model withholds
        values = {method: measures(model, test) for method, model in fitted.items()}
    median = np.quantile(train.y, 0.5, method="lower")
    values["median_grade"] = overall_errors(median, test)

    samples = "real" if single_share is None else "constructed"
    rows = [
        (samples, method, measure, value)
        for method in values
        for measure, value in values[method].items()
    ]
    return pd.DataFrame(rows, columns=["samples", "method", "measure", "value"])


runs = study.map(one_repeat, single_share=[None, *single_shares], repeat=range(repeats))
runs = runs[["samples", "single_share", "method", "repeat", "measure", "value"]]
runs = runs.astype({"single_share": float})
results = runs[~runs.method.str.startswith("logit")]
study.save(results=results, logits=runs[runs.method.str.match("logit|median")])

# %% [markdown]
# Table 5 has the real patients, and Figure 2 and Table 6 the constructed samples.

# %% tags=["hide-input"]
ERRORS = {"mae_all": "overall", "mae_mass": "mass", "mae_calc": "calcification"}
SHARES = {
    "attribution": "worse finding named",
    "attribution_given_label": "given the label",
}


def means(rows):
    cells = rows.pivot_table("value", "method", "measure", sort=False).round(9)
    errors = cells[list(ERRORS)].map("{:.3f}".format, na_action="ignore")
    shares = cells.reindex(columns=list(SHARES))
    table = errors.join(shares.map("{:.0%}".format, na_action="ignore"))
    return table.rename(index=NAMES, columns=ERRORS | SHARES)


caption = "Real patients: the error on the overall grade, and on each view's."
study.show("real", caption, means(results.query("samples == 'real'")), data="results")

rows = results.query("samples == 'constructed' and measure == 'mae_all'")
rows = rows.query("method != 'median_grade'").assign(two_view=1 - rows.single_share)
figure, ax = plt.subplots(figsize=(5.2, 4))
# An overlap of NaN leaves out the bands, of which eight would hide the curves.
ends = plots.curves(ax, rows, "two_view", "value", "method", overlap=np.nan, scale=1)
ticks = {1 - share: f"{share:.0%}" for share in single_shares}
ax.set_xticks(list(ticks), ticks.values())
ax.set(xlabel="training samples with a single view", ylabel="error in grades")
plots.name_ends(ax, ends)
caption = "Each method's mean error on constructed samples, as single views grow rare."
study.show("single-view-share", caption, figure, data="results")

fewest = min(single_shares)
table = means(results[results.single_share == fewest])
caption = f"The same scores on constructed samples, where {fewest:.0%} have one view."
study.show("constructed", caption, table, data="results")

# %% [markdown]
# To see what the coupling itself adds, Table 7 holds each coupled method against two
# classifiers of the same learner.

# %% tags=["hide-input"]
COUPLED = {
    "batch on SVMs": ("batch", "two_classifiers"),
    "batch on logits": ("logit_batch", "logit_two_classifiers"),
    "likelihood on logits": ("logit_exact", "logit_two_classifiers"),
}
settings = {
    "real patients": runs[runs.samples == "real"],
    f"constructed, {fewest:.0%} with one view": runs[runs.single_share == fewest],
}
overlap = paper_a.overlap("subject_first", train_share)
gaps = []
for setting, rows in settings.items():
    errors = rows.query("measure == 'mae_all'").pivot_table("value", "repeat", "method")
    for name, (method, rival) in COUPLED.items():
        coupled = errors[method].rename(name)
        apart = errors[rival].rename("two such classifiers")
        gaps.append(compare(coupled, apart, ERROR, setting, overlap=overlap))
study.show("coupling", "Coupling against none.", gaps)

# %% [markdown] tags=["findings"]
# Only 79 real patients have both views, so there is little for coupling to add. On
# constructed samples it seems to help once single views are rare, but no gain is clear.
#
# ## What to do
#
# If lone findings are unlike the others, as here, grade the findings of some patients,
# and check the default against `dependence=0` on those. To grade only patients, pooled
# boosting is enough.

# %% [markdown] tags=["book-only"]
# [The guide](../book/parts.md) explains the models, and the
# [glossary](../book/glossary.md) the terms.
