# ---
# jupyter:
#   findings_for: sha256-b30536dd15cc65e7
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 2 minutes
# ---

# %% [markdown]
# # Paper A's Table 1, rebuilt
#
# Paper A learns to grade samples that have one or two *views*, or groups of features,
# when the label is only the higher of the views' grades. Its Table 1 compares five ways
# to learn from such labels. This notebook is that whole experiment.

# %% [markdown] tags=["findings"]
# **The paper's batch method has the lowest error of its five, but its lead is small.**
# When each row is used once, as the paper's own table implies, batch misses by 23
# hundredths of a grade on average. Two classifiers, which leaves the two-view samples
# out, misses by 26. On new subjects the two miss by 36 and 38, and these data are too
# few to tell them apart.
#
# The paper reports a much larger lead, which we could not reproduce.

# %% [markdown] tags=["book-only"]
# [The chapter before](max_coupling.ipynb) teaches the methods, and
# [the next page](table1_claims.ipynb) judges the paper's claims by this run.

# %% [markdown]
# ## The parameters

# %%
import pandas as pd
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import mean_absolute_error
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import mcl
import mcl_lab as lab
from mcl.datasets import draw_samples, stretch_grades

# %% tags=["parameters"]
# The experiment
pairs = [  # the two data sets of each row
    "esl-esl",
    "esl-bcct",
    "esl-pasture",
    "bcct-bcct",
    "bcct-pasture",
    "pasture-pasture",
]
methods = []  # names in `models`, or yours as file.py:function; empty is all `models`
repeats = 10  # random draws of the samples
seed = 0  # fixes every random draw

# The samples
protocols = ["rows_once", "subject_first"]  # how they are drawn; or pair_first
train_shares = [0.5, 0.1]  # shares used for training
single_share = 0.4  # share that keeps only one view
sample_factor = 1.0  # scales the number of samples, except under rows_once
stretch = False  # spread both data sets' grades over the longer scale
sources = []  # your own graded tables; pairs names them without the suffix

# Tuning
svm_c = [1.0, 10.0, 100.0]  # values of C to try
svm_gamma = [0.04, 0.2, 1.0]  # values of gamma to try

# The run
unit = "grades"  # of the tables; "range" divides by the length of the scale
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for the results; empty writes nothing

# %% [markdown]
# `lab.start` checks these values, and records them beside the results.

# %%
study = lab.start("table1", globals())

# %% [markdown]
# ## The samples
#
# The paper makes its samples from ordinary graded data sets. It has three: `esl` grades
# job applicants, `bcct` the results of breast surgery, and `pasture` paddocks. A sample
# with two views joins a row of one data set to a row of another, and its label is the
# higher of their grades. A sample with a single view is just one row.
#
# A *protocol* says how the training and test samples are drawn:
#
# - `rows_once` uses each row once, and splits the samples at random. The paper's own
#   table implies this protocol.
# - `subject_first` splits the subjects first, such as the patients, so that every test
#   subject is new.
# - `pair_first` draws training and test samples from the same rows.

# %%
data = lab.load_pairs(pairs, sources)


def draw(pair, protocol, train_share, rng):
    """Training and test samples from the two data sets of a pair."""
    two_sources = stretch_grades(data[pair]) if stretch else data[pair]
    train, test = draw_samples(
        two_sources,
        protocol,
        train_share,
        single_share=single_share,
        sample_factor=sample_factor,
        random_state=rng,
    )
    return train, test


# %% [markdown]
# Here are five samples. A learner sees the features and the label, but not the two
# grades. NaN marks a view that a sample lacks.

# %%
train, test = draw(pairs[0], protocols[0], train_shares[0], mcl.task_rng(seed))
train.to_frame().head()

# %% [markdown]
# ## The methods
#
# A method is a list of candidate models, from which tuning picks one. The paper's
# methods share their learners, and differ in what they do with a two-view sample.

# %%
learners = [SVC(C=C, gamma=gamma) for gamma in svm_gamma for C in svm_c]


def candidates(method, learners, joined=False):
    """A model for each learner. With `joined`, all columns form a single view."""
    views = [slice(None)] if joined else None
    pipelines = []
    for learner in learners:
        model = mcl.MaxCoupledClassifier(learner, method=method, views=views)
        pipelines.append(make_pipeline(mcl.ViewScaler(impute=joined), model))
    return pipelines


# %% [markdown]
# Two more methods have learners of their own. The paper defines the on-line method, but
# does not test it. The likelihood model is ours: a linear or a curved ordinal
# regression that models the maximum exactly.

# %%
online = [
    mcl.OnlineMaxCoupledClassifier(learning_rate=rate, batch_size=16, max_iter=30)
    for rate in (0.01, 0.03, 0.1)
]

options = {"correlated": False, "decision": "median"}
kernel = Nystroem(n_components=60)
linear = [mcl.MaxCoupledLogit(C=C, **options) for C in (0.1, 1, 10)]
curved = [mcl.MaxCoupledLogit(C=C, transformer=kernel, **options) for C in (10, 100)]

# %% [markdown]
# Each comment says what the method below it does with a two-view sample. To add a
# method of your own, add an entry.

# %%
tri_learners = [mcl.TriTrainingClassifier(each, unlabeled=-1) for each in learners]
models = {
    # Leaves it out, and trains a classifier for each view on the other samples.
    "two_classifiers": candidates("independent", learners),
    # Trains a single classifier on both views' columns.
    "one_classifier": candidates("independent", learners, joined=True),
    # Treats it as unlabelled, and lets two classifiers that agree teach a third.
    "tri_training": candidates("semi_supervised", tri_learners),
    # Gives it to a view that already predicts its label.
    "self_training": candidates("self_training", learners),
    # Gives it to the view that predicts the higher grade. The paper favours this one.
    "batch": candidates("batch", learners),
    # Does the same, one gradient step at a time.
    "online": online,
    # Weighs each view by the probability that it caused the label.
    "likelihood": linear + curved,
    # Is told both views' true grades, which no real method is.
    "oracle": lab.Oracle(candidates("independent", learners)),
}
chosen = lab.choose_methods(methods, models)

# %% [markdown]
# ## One run
#
# The paper scores a method by its *mean absolute error* (MAE), which is the mean
# distance from the true grade. We name our metric once. Tuning, the tables and the
# files all follow it.

# %%
metric = lab.Metric("MAE", mean_absolute_error, higher_is_better=False)

# %% [markdown]
# `lab.tune` tries each candidate in three folds of the training samples, and fits the
# best one of each method. `fitted` then holds those models by name, for you to look at.

# %%
rng = mcl.task_rng(seed)
train, test = draw(pairs[0], protocols[0], train_shares[0], rng)
by_subject = protocols[0] == "subject_first"
fitted = lab.tune(train, chosen, metric, by_subject, rng)

scores = {name: metric(test.y, model.predict(test.X)) for name, model in fitted.items()}
pd.Series(scores, name=metric.name).round(3).to_frame()

# %% [markdown]
# ## Every run
#
# One run is noisy, so we repeat it. As the paper does, we score the whole test set, the
# samples with a single view, and those with both.


# %%
def one_repeat(pair, protocol, train_share, repeat):
    rng = mcl.task_rng(seed, pair, repeat)
    train, test = draw(pair, protocol, train_share, rng)
    by_subject = protocol == "subject_first"  # then the folds keep subjects apart too
    fitted = lab.tune(train, chosen, metric, by_subject, rng)

    subsets = {"all": slice(None), "single": ~test.has_both, "both": test.has_both}
    rows = []
    for method, model in fitted.items():
        predicted = model.predict(test.X)
        for subset, members in subsets.items():
            if len(test.y[members]) > 0:
                score = metric(test.y[members], predicted[members])
                rows.append({"method": method, "subset": subset, metric.column: score})
    return rows


# %% [markdown]
# `study.map` calls that function on every combination of the settings, and stacks the
# rows. To vary something else, add it to `settings` and to the function's arguments.

# %%
settings = {"pair": pairs, "protocol": protocols, "train_share": train_shares}
runs = study.map(one_repeat, **settings, repeat=range(repeats))
results = runs.set_index([*settings, "method", "repeat", "subset"])

n_grades = {}
for pair, (first, second) in data.items():
    n_grades[pair] = max(first.n_grades, second.n_grades)
scales = pd.DataFrame(n_grades.items(), columns=["pair", "n_grades"])
study.save(results=results, scales=scales)
results.head().round(3)

# %% [markdown]
# ## The table
#
# We average the repeats. Table 1 is for the first share of training samples, and each
# further share gets a table of its own.

# %% tags=["headline"]
by_cell = results.groupby([*settings, "method", "subset"], sort=False)
means = 100 * by_cell[metric.column].mean()
quantity = f"{metric.name} × 100"
if unit == "range":
    means = means.div(pd.Series(n_grades) - 1, level="pair")
    quantity = f"{metric.name} as a percentage of the scale"

latex = []
for train_share, part in means.groupby("train_share", sort=False):
    percent = f"{100 * train_share:g}"
    table = lab.tabulate(part.droplevel("train_share"), chosen)
    caption = (
        f"Mean {quantity} after training on {percent}%, where {metric.direction}. "
        "A cell reads: whole test set (single view/two views)."
    )
    study.show(f"table-{percent}", caption, table, data="results")
    latex.append(lab.to_latex(table, caption, label=f"table1-{percent}"))
study.save(table1="\n".join(latex))

# %% [markdown] tags=["book-only"]
# Next, see [how these errors compare with the published ones](table1_claims.ipynb), or
# [change the experiment](../book/extend.md).
