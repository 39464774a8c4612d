# ---
# jupyter:
#   findings_for: sha256-bd90a7af422b27f2
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: a minute
# ---

# %% [markdown]
# # Paper B's pollen curves, rebuilt
#
# Paper B classifies pollen from a few labelled images by *co-training*: two
# classifiers, each with its own *view* of an image, label further images for each
# other. Its Figures 3 and 4 follow the accuracy round by round. This notebook is that
# whole experiment.

# %% [markdown] tags=["findings"]
# **Co-training helps the paper's classifier a little, but a simple rival does better
# without it.** With 25 labels per class and `per_view` selection, the paper's control
# is right on 79.2% of the test images, and its adaptive Bayes rule on 82.9% after
# co-training. Our rival, which adds a penalty and uses no unlabelled image, is right on
# 88.8%.
#
# The paper's images could not be found. Ours are a stand-in of the same difficulty, so
# they cannot show that its numbers were wrong.

# %% [markdown] tags=["book-only"]
# [The chapter before](co_training.ipynb) teaches the method, and
# [the next page](pollen_claims.ipynb) judges the paper's claims by this run.

# %% [markdown]
# ## The parameters

# %%
import numpy as np
import pandas as pd
from sklearn.base import clone

import mcl
import mcl_lab as lab
from mcl.datasets import construct_views, split_classes

# %% tags=["parameters"]
# The experiment
labels_per_class = [15, 25]  # labelled images of each class
selection = ["most_confident", "per_view"]  # who picks images to label; or agreement
rounds = 30  # rounds of co-training
repeats = 10  # random splits of each data set
independent_views = True  # also run on constructed views, which are independent
seed = 0  # fixes every random draw

# The model
C = float("inf")  # inverse penalty of the learner; inf is none, as in the paper
threshold = 0.75  # probability above which an image may be labelled
belief_threshold = 0.5  # belief below which adaptive Bayes turns to the product
confusion = "training"  # rows behind the confusion matrices; or held_out
joint_view = False  # give the Bayesian rules a third matrix, from both views
min_pool_size = 0  # stop early if a round's pool would have fewer images

# The images
taxa = ["matched"]  # the classes; matched is five sets of four, and [] seven harder
images_per_class = 196  # the most images drawn from a class
images = ""  # your own folder, with a subfolder of images for each class
crop = 0.5  # central share of each side of your images
white = 0.0  # value of white in images of more than 8 bits; 0 is the file's own

# The run
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for the results; empty writes nothing

# %% [markdown]
# `lab.start` checks these values, and records them beside the results.

# %%
study = lab.start("pollen", globals())

# %% [markdown]
# ## The data
#
# `datasets` holds one or more sets of classes. Each is an `mcl.datasets.Dataset`, with
# its features `X`, its classes `y`, the columns of each of its `views`, and a `name`.

# %%
datasets = lab.load_pollen_sets(
    taxa, images, crop, white, labels_per_class=max(labels_per_class)
)
example = next(iter(datasets.values()))

# %% [markdown] tags=["findings"]
# As in the paper, view 1 describes pairs of neighbouring pixels, and view 2 the
# response to nine small masks. We chose these sets of taxa to be as hard as the paper's
# images, after a first result in which co-training lost on harder ones.

# %% [markdown]
# Co-training needs each view to tell the classes apart fairly well on its own. Figure 1
# shows how far they do.

# %%
caption = f"The first two principal components of each view of {example.name}."
study.show("views", caption, lab.plot_views(example))

# %% [markdown]
# Half of each class is for testing. In the other half only a few rows keep their label,
# and the rest get -1.
#
# Co-training also assumes that the views are independent within a class, which real
# views seldom are. *Constructed views* meet that assumption: each row keeps its first
# view, and takes the rest from other rows of its class. The files call them
# `independent`.


# %%
def split(data, views, n_labels, rng):
    """The training set, the labels given for it, and the test set."""
    train_rows, test_rows, given = split_classes(
        data.y, n_labels, max_per_class=images_per_class, random_state=rng
    )
    train = data.take(train_rows)
    test = data.take(test_rows)
    if views == "independent":
        train = construct_views(train)
        test = construct_views(test)
    return train, given, test


# %% [markdown]
# ## The models
#
# Each view gets a copy of the learner. In each round, `selection` decides which rows
# get a label: `most_confident` gives each class the one row of which any view is
# surest, and `per_view` lets every view add its own.

# %%
learner = mcl.NewtonLogisticRegression(C=C)
co_training = mcl.CoTrainingClassifier(
    learner,
    unlabeled=-1,
    rule="adaptive_bayes",
    calibrate=False,  # we score the paper's own beliefs
    max_iter=rounds,
    threshold=threshold,
    belief_threshold=belief_threshold,
    min_pool_size=min_pool_size,
    confusion=confusion,
    joint_view=joint_view,
)

# %% [markdown]
# Two baselines use no unlabelled row. The *control* is the paper's: the same learner,
# on all the columns at once. The *rival* is ours: a penalised classifier for each view,
# with their probabilities multiplied.


# %%
def baselines(views):
    penalised = mcl.NewtonLogisticRegression(C=10_000)  # mcl's default penalty
    rival = mcl.CoTrainingClassifier(
        penalised, views=views, rule="product", max_iter=0, calibrate=False
    )
    return {"control": clone(learner), "rival": rival}


# %% [markdown]
# The metric is named once. The figures, the table and the files all follow it.


# %%
def accuracy(truth, predicted):
    return np.mean(predicted == truth)


metric = lab.Metric("accuracy", accuracy, higher_is_better=True)

# %% [markdown]
# ## One run
#
# We co-train once. Table 1 scores each view, and each rule that combines the views.
#
# - `product` multiplies the views' probabilities.
# - `max` follows the surest view.
# - `bayes` weighs each view's answer by its confusion matrix. If the matrices rule out
#   every class it gives no answer, which counts as a mistake.
# - `adaptive_bayes`, the paper's proposal, turns to the product when Bayes is unsure.

# %%
rng = mcl.task_rng(seed)
train, given, test = split(example, "real", labels_per_class[0], rng)
model = clone(co_training)
model.set_params(views=example.views, selection=selection[0], random_state=rng)
model.fit(train.X, given)

n_added = (model.labeled_iter_ > 0).sum()
last_answers = mcl.answers_by_round(model, test.X)[-1]
scores = {curve: metric(test.y, answers) for curve, answers in last_answers.items()}
caption = f"Test {metric.name} after co-training had labelled {n_added} more rows."
study.show("one-run", caption, pd.DataFrame([scores], ["one run"]).round(3))

# %% [markdown]
# ## Every run
#
# One run is noisy, so we repeat it, and this time we score every round.


# %%
def one_repeat(dataset, views, selection, labels_per_class, repeat):
    rng = mcl.task_rng(seed, "pollen", repeat)
    train, given, test = split(datasets[dataset], views, labels_per_class, rng)
    model = clone(co_training)
    model.set_params(views=train.views, selection=selection, random_state=rng)
    model.fit(train.X, given)

    rows = []
    for iteration, answers in enumerate(mcl.answers_by_round(model, test.X)):
        for curve, predicted in answers.items():
            score = metric(test.y, predicted)
            rows.append({"iteration": iteration, "curve": curve, metric.column: score})

    labelled = train.take(given != -1)
    for curve, baseline in baselines(train.views).items():
        baseline.fit(labelled.X, labelled.y)
        score = metric(test.y, baseline.predict(test.X))
        rows.append({"iteration": 0, "curve": curve, metric.column: score})
    return rows


# %% [markdown]
# `study.map` calls that function on every combination of the settings, and stacks the
# rows. To vary something else, add it to `settings` and to the function's arguments. We
# then average each repeat over the data sets.

# %%
settings = {
    "views": ["real", "independent"] if independent_views else ["real"],
    "selection": selection,
    "labels_per_class": labels_per_class,
}
runs = study.map(one_repeat, dataset=list(datasets), **settings, repeat=range(repeats))
by_point = runs.groupby([*settings, "repeat", "iteration", "curve"], sort=False)
results = by_point[[metric.column]].mean()

is_baseline = results.index.isin(baselines(example.views), level="curve")
curves = results[~is_baseline]
study.save(
    results=curves.query("views == 'real'"),
    independent=curves.query("views == 'independent'"),
    baselines=results[is_baseline],
)
results.head().round(3)

# %% [markdown]
# ## The curves
#
# Figure 2 has the real views, and stands for the paper's Figures 3 and 4.

# %% tags=["headline"]
percent = 100 * results[metric.column].xs("real", level="views")
caption = (
    f"Test {metric.name} on {example.name}, with the real views. A band is a 95% "
    "interval over the repeats. The level lines use no unlabelled row."
)
figure = lab.plot_curves(percent, f"{metric.name} × 100")
study.show("curves", caption, figure, data="results", wide=True)

# %% [markdown]
# Table 2 gives both ends of each curve.

# %%
caption = f"Test {metric.name} × 100 on {example.name}, before and after co-training."
table = lab.tabulate_ends(100 * results[metric.column], groups="labels_per_class")
study.show("ends", caption, table, data="results")
study.save(pollen=lab.to_latex(table, caption, label="pollen"))

# %% [markdown]
# ## Constructed views
#
# With `independent_views`, we draw the same curves where co-training's assumption
# holds.

# %%
if independent_views:
    percent = 100 * results[metric.column].xs("independent", level="views")
    caption = f"The same curves on {example.name}, with constructed views."
    figure = lab.plot_curves(percent, f"{metric.name} × 100")
    study.show("constructed", caption, figure, data="independent", wide=True)

# %% [markdown] tags=["findings"]
# In Figure 3, with `per_view` selection, co-training works as its theory says: the
# product rises steadily, and catches up with the rival. Adaptive Bayes rises too, but
# stays well behind.

# %% [markdown] tags=["book-only"]
# Next, see [what these curves say about the paper's claims](pollen_claims.ipynb), or
# [change the experiment](../book/extend.md).
