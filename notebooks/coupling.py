# ---
# jupyter:
#   findings_for: sha256-21b50e597e25bc75
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 2 minutes
# ---

# %% [markdown]
# # What max-coupling adds
#
# When a sample's label is the higher of its two views' grades, a *coupling* decides
# what each view learns from it. Paper A's gains could come from the coupling or from
# the learner beneath it. We vary the two separately, and test on new subjects.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# **Modelling the maximum clearly pays only when few samples have a single view.** The
# simplest rival leaves the two-view samples out. With a linear learner, the paper's
# batch method saves 0.099 ± 0.078 of a grade over that rival when 10% of the samples
# have a single view. At 40% it saves 0.016 ± 0.037, and at 80% only 0.001 ± 0.022.
# Neither of those is clear. Nor is our exact likelihood clearly better than batch.

# %% [markdown]
# ## The couplings
#
# | Coupling | What becomes of a two-view sample |
# |---|---|
# | no coupling | It is left out. This is the paper's *two classifiers*. |
# | joined columns | It trains one model on both views, which knows of no maximum. |
# | model per pattern | The same, but samples of one view get a model of their own. |
# | self-training | It joins the view that already predicts its label. |
# | batch | It goes to the view that predicts the higher grade. |
# | exact (ours) | Both views learn from it, as in `table1`'s *likelihood* model. |
# | oracle | Each view is told its true grade, which no real method is. |
#
# The learners are the paper's tuned support vector machine (SVM), and an untuned
# *ordinal logit*, which is a linear model for ordered grades. The error is the mean
# distance from the true grade, and a ± is a 95% interval.

# %% [markdown] tags=["book-only"]
# ## The parameters

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import mcl
import mcl_lab as lab
from mcl.datasets import draw_samples, load_bcct
from mcl.parts.patterns import ModelPerPattern
from mcl_lab.comparisons import ERROR, compare
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY
from mcl_lab.studies import paper_a, published
from mcl_lab.studies.methods import svm_candidates
from mcl_lab.studies.metric import MAE

# %% tags=["parameters"]
# The experiment
pairs = [  # paper A's pairs of data sets to average over
    "esl-esl",
    "esl-bcct",
    "esl-pasture",
    "bcct-bcct",
    "bcct-pasture",
    "pasture-pasture",
]
repeats = 30  # random splits by subject
svm_repeats = 5  # how many of those splits the SVMs run on, as they are slower
seed = 0  # fixes every random draw

# The samples
single_shares = [0.8, 0.4, 0.1, 0.02]  # shares of samples with one view
train_share = 0.5  # share of the subjects used for training

# The run
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for the results; empty writes nothing

# %% [markdown]
# ## The experiment
#
# We take the pairs of data sets from the paper's Table 1, and draw the training and the
# test samples from different subjects.

# %%
study = lab.start("coupling", globals())
data = lab.load_pairs(pairs)


def draw(sources, single_share, rng):
    options = {"single_share": single_share, "random_state": rng}
    return draw_samples(sources, "subject_first", train_share, **options)


# %% [markdown]
# A model's name is its learner, then its coupling. Tuning picks one candidate from each
# list. With a single view, `MaxCoupledLogit` is a plain ordinal logit. We pair the rows
# at random, so the two views are not `correlated`.

# %%
logit = mcl.MaxCoupledLogit(views=[slice(None)], decision="median", intervals=False)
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
# The SVMs are slow, so they run on the first few splits only.

# %%
without_svms = {name: models[name] for name in models if not name.startswith("svm")}


def one_repeat(pair, single_share, repeat):
    rng = mcl.task_rng(seed, pair, repeat)
    train, test = draw(data[pair], single_share, rng)
    tried = models if repeat < svm_repeats else without_svms
    fitted = lab.tune(train, tried, MAE, by_subject=True, rng=rng)
    return [
        {"model": name, "mae": MAE(test.y, model.predict(test.X))}
        for name, model in fitted.items()
    ]


settings = {"pair": pairs, "single_share": single_shares}
results = study.map(one_repeat, **settings, repeat=range(repeats))
results[["learner", "coupling"]] = results.model.str.split(n=1, expand=True)

rows = results[["pair", "single_share", "learner", "coupling", "repeat", "mae"]]
is_pattern = rows.coupling == "pattern"
study.save(results=rows[~is_pattern], patterns=rows[is_pattern])

# %% [markdown]
# ## What a coupling saves
#
# We average each split's errors over the pairs, and compare two models split by split.

# %%
splits = ["single_share", "repeat"]
by_pair = results.pivot_table("mae", ["pair", *splits], "model", sort=False)
by_pair = by_pair.sort_index()
errors = by_pair.groupby(splits).mean()

shares = sorted(single_shares, reverse=True)
means = errors.groupby("single_share").mean().loc[shares]

# %% tags=["hide-input"]
LEARNERS = {"svm": "SVM", "logit": "ordinal logit"}
COUPLINGS = {
    "none": {"label": "no coupling", "color": GREY, "marker": "s"},
    "joined": {"label": "joined columns", "color": PURPLE, "marker": "v"},
    "pattern": {"label": "model per pattern", "color": GREEN, "marker": "P"},
    "self_training": {"label": "self-training", "color": ORANGE, "marker": "^"},
    "batch": {"label": "batch", "color": BLUE, "marker": "o"},
    "exact": {"label": "exact (ours)", "color": RED, "marker": "D"},
    "oracle": {"label": "oracle", "color": BLACK, "marker": "x"},
}
# In each of these, the first model may save error, and the second is its rival.
SVM_BATCH = ("svm batch", "svm none")
LOGIT_BATCH = ("logit batch", "logit none")
EXACT = ("logit exact", "logit batch")
ONE_MODEL = [("logit batch", "logit joined"), ("logit batch", "logit pattern")]
RIVALS = [SVM_BATCH, LOGIT_BATCH, *ONE_MODEL, EXACT]
LOGIT_AND_SVM = ("logit batch", "svm batch")

new_subjects = paper_a.overlap("subject_first", train_share)
percentages = [f"{share:.0%}" for share in shares]


def style_of(model):
    _, coupling = model.split(maxsplit=1)
    return COUPLINGS.get(coupling, {"label": coupling, "color": SKY, "marker": "*"})


def names_of(model):
    """The model's learner and its coupling, in words."""
    learner, _ = model.split(maxsplit=1)
    return LEARNERS.get(learner, learner), style_of(model)["label"]


def compared(two, errors, setting, overlap=new_subjects):
    """Compare two models, named by what differs, and then by what they share."""
    model, rival = two
    learner, coupling = names_of(model)
    rival_learner, rival_coupling = names_of(rival)
    if learner == rival_learner:
        first = errors[model].rename(coupling)
        second = errors[rival].rename(f"{rival_coupling}, with the {learner}")
    else:
        first = errors[model].rename(learner)
        second = errors[rival].rename(f"{rival_learner}, with {coupling}")
    return compare(first, second, ERROR, setting, overlap=overlap)


def at_each_share(two, overlap=new_subjects):
    return [
        compared(two, errors.loc[share], f"{share:.0%} single-view", overlap)
        for share in shares
    ]


def draw_saving(ax, two, shift, **style):
    """A thin bar for new subjects, and a thick one for these data sets alone."""
    places = np.arange(len(shares)) + shift
    for overlap, width in ((new_subjects, 1), (0, 3)):
        leads = [row.lead for row in at_each_share(two, overlap)]
        mean = np.array([lead.mean for lead in leads])
        margin = np.array([lead.margin for lead in leads])
        ax.vlines(places, mean - margin, mean + margin, style["color"], lw=width)
    ax.plot(places, mean, ls="", **style)


# %% tags=["headline", "hide-input"]
figure, axes = plt.subplots(2, 2, figsize=(5.6, 6), sharex=True, sharey="row")
(svm_ax, logit_ax), (batch_ax, exact_ax) = axes
for model in models:
    learner, _ = names_of(model)
    ax = svm_ax if learner == "SVM" else logit_ax
    ax.plot(means[model].to_numpy(), markersize=4.5, **style_of(model))
    ax.set_title(f"With the {learner}")
svm_ax.set(ylabel=ERROR.name, ylim=(0, None))
legend = logit_ax.get_legend_handles_labels()
figure.legend(*legend, loc="outside upper center", ncols=3)

hollow = {"marker": "s", "markerfacecolor": "white"}
draw_saving(batch_ax, SVM_BATCH, -0.12, color=BLUE, label="SVM", **hollow)
draw_saving(batch_ax, LOGIT_BATCH, 0.12, color=BLUE, label="ordinal logit", marker="o")
batch_ax.set(title="Batch over no coupling", ylabel="error saved")
batch_ax.legend(loc="upper left", handletextpad=0)
draw_saving(exact_ax, EXACT, 0, color=RED, marker="D")
exact_ax.set_title("Exact over batch")
for ax in (batch_ax, exact_ax):
    ax.axhline(0, color=GREY, lw=0.6)
    ax.set_xticks(range(len(shares)), percentages)
    ax.set_xlim(-0.4, len(shares) - 0.6)
figure.supxlabel("samples with a single view", size=10)

caption = (
    "Above, each coupling's error as single-view samples become rare. Below, the error "
    "that one coupling saves over another. Thin bars are 95% intervals for new "
    "subjects, and thick bars for these data sets alone."
)
study.show("headline", caption, figure, data="results")

# %% [markdown]
# Table 1 has the errors of Figure 1, and Table 2 the differences between them.

# %% tags=["hide-input"]
table = means.map(ERROR.text).set_axis(percentages).T
table.index = pd.MultiIndex.from_tuples([names_of(model) for model in table.index])
caption = (
    "Error in grades, by the share of samples with a single view. The model per "
    "pattern is in patterns.csv."
)
study.show("errors", caption, table, data="results")

gaps = [row for two in RIVALS for row in at_each_share(two)]
study.show("couplings", "Each coupling against its rivals, on new subjects.", gaps)

# %% [markdown] tags=["findings"]
# The rival matters. When 80% of the samples have a single view, batch saves 0.032 over
# a model per pattern. But leaving the two-view samples out is simpler, and does as well
# as batch. At 2%, leaving them out keeps only a handful of samples, and is bound to
# lose. The best rivals are then the model per pattern and joined columns, over which
# batch saves 0.101 and 0.097.

# %% [markdown]
# ## The learner
#
# Table 3 compares the two learners on the splits that the SVMs ran on. For each pair,
# it takes the share of single views that is nearest to the paper's 40%.

# %% tags=["hide-input"]
usual = min(shares, key=lambda share: abs(share - published.TABLE1_SINGLE_SHARE))
gaps = at_each_share(LOGIT_AND_SVM)
for pair in pairs:
    gaps.append(compared(LOGIT_AND_SVM, by_pair.loc[pair, usual], pair))
study.show("learners", "The logit against the SVM.", gaps)

# %% [markdown] tags=["findings"]
# The logit is ahead at every share, though clearly only at one. It leads most on bcct,
# whose grades may have been computed from its features: a linear model on six of them
# gets 96% right (Table 5).

# %% [markdown]
# ## For these data sets alone
#
# The intervals of Table 4 are narrower, since they do not allow for other subjects.

# %% tags=["hide-input"]
leads = {}
for two in [*RIVALS, LOGIT_AND_SVM]:
    gaps = at_each_share(two, overlap=0)
    leads[f"{gaps[0].what} against {gaps[0].against}"] = [row.lead for row in gaps]
table = pd.DataFrame(leads, percentages).T.map("{:+.3f*}".format)
caption = (
    "The error that the first saves, by the share of single-view samples. A * marks an "
    "interval that leaves out zero."
)
study.show("plain-intervals", caption, table, data="results")

# %% [markdown] tags=["findings"]
# For these data sets, the exact likelihood does beat batch once two-view samples are
# common, by at most 0.018 of a grade. That is too little to choose a method by.

# %% tags=["hide-input"]
N_FOLDS = 5
N_FEATURES = 6


def from_few_features(fold):
    """Add, one at a time, the feature that best fits the training patients."""
    is_test = bcct.subjects.astype(int) % N_FOLDS == fold
    X_train, grades_train = bcct.X[~is_test], bcct.grades[~is_test]
    X_test, grades_test = bcct.X[is_test], bcct.grades[is_test]

    def fitted(columns):
        model = mcl.MaxOfPartsLogit(C=100, intervals=False)
        return model.fit(X_train[:, columns], grades_train)

    def quality(columns):
        return round(fitted(columns).log_likelihood_, 6)

    kept = []
    for _ in range(N_FEATURES):
        unused = [column for column in range(bcct.X.shape[1]) if column not in kept]
        tried = [[*kept, column] for column in unused]
        kept = max(tried, key=quality)
    accuracy = fitted(kept).score(X_test[:, kept], grades_test)
    return [{"accuracy": accuracy}]


if "bcct" in " ".join(pairs):
    bcct = load_bcct()
    accuracy = study.map(from_few_features, fold=range(N_FOLDS)).accuracy.mean()
    name = f"bcct from {N_FEATURES} features"
    table = pd.DataFrame({"accuracy": f"{accuracy:.0%}"}, [name])
    caption = "A linear model on new patients, with features chosen on the others."
    study.show("bcct", caption, table, folded=True)

# %% [markdown] tags=["findings"]
# ## What to do
#
# Give each view a model of its own, and predict the higher grade. If single-view
# samples are scarce, add a coupling: the exact one for probabilities, or batch for a
# classifier of your own.

# %% [markdown] tags=["book-only"]
# [Our rebuild of the paper's table](table1.ipynb) describes the data, and the
# [glossary](../book/glossary.md) the terms.
