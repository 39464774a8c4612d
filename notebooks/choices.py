# ---
# jupyter:
#   findings_for: sha256-6b41bcf637c0dca3
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which choices matter
#
# Both papers leave things unsaid, such as how the data were split and which images get a label. We
# change our decisions one at a time, to see whether a conclusion hangs on it.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# For paper A, two choices matter. Its batch method clearly pays when test subjects may also appear
# in training, and when few samples have a single view. It never clearly loses.
#
# For paper B, no single choice rescues co-training on the seven harder taxa, with their real views.
# Neither the product rule nor the paper's adaptive rule ever clearly gains, and under most choices
# they clearly lose. On easier taxa they can gain, as the pollen curves show.

# %% [markdown]
# *Batch* gives each two-view sample to the view that grades it higher, and *two classifiers* leaves
# such samples out. Our *likelihood* model learns from both views. The error is the mean distance
# from the true grade, on new subjects unless we *pair, then split*.

# %% tags=["hide-input"]
from __future__ import annotations

from functools import partial
from itertools import product

import pandas as pd
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import SVC

import mcl
import mcl_lab as lab
from mcl.datasets import pair_sources, split_subjects
from mcl_lab.comparisons import ACCURACY, ERROR, compare
from mcl_lab.studies import paper_a, paper_b, plots
from mcl_lab.studies.style import NAMES
from mcl_lab.studies.tuning import tune

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
# paper A's pairs to average over
pairs = [
    "esl-esl",
    "esl-bcct",
    "esl-pasture",
    "bcct-bcct",
    "bcct-pasture",
    "pasture-pasture",
]
repeats = 5  # random splits for paper A
pollen_repeats = 10  # random splits for paper B
taxa = []  # pollen classes; empty is the seven harder taxa
labels_per_class = 15  # labelled pollen rows per class
rounds = 30  # rounds of co-training
C = float("inf")  # inverse penalty of paper B's learner; inf is none, as in the paper
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% [markdown]
# We check the parameters, and load both papers' data.

# %%
study = lab.start("choices", globals())
data = paper_a.load_pairs(pairs)
grains = paper_b.load_grains(taxa, labels_per_class)
X, y, views = paper_b.texture_views(grains.table, list(grains.counts))

# %% [markdown]
# ## Paper A: max-coupled learning
#
# The book's choices are to test on new subjects, to train on half of them, and to give 40% of the
# samples a single view. Each other choice changes one argument of `draw`.

# %%
CHOICES_A = {
    "the book's choices": {},
    "pair, then split": {"new_subjects": False},
    "half the samples": {"factor": 0.5},
    "twice the samples": {"factor": 2},
    "10% single-view": {"single_share": 0.1},
    "80% single-view": {"single_share": 0.8},
    "grades stretched": {"stretch": True},
}


def draw(sources, rng, new_subjects=True, factor=1, single_share=0.4, stretch=False):
    n_samples = round(factor * max(200, *(len(source.X) for source in sources)))
    n_train = round(n_samples / 2)
    seen = unseen = paper_a.stretched(sources) if stretch else sources
    if new_subjects:
        seen, unseen = split_subjects(seen, 0.5, random_state=rng)
    train = pair_sources(seen, n_train, single_share=single_share, random_state=rng)
    test = pair_sources(
        unseen, n_samples - n_train, single_share=single_share, random_state=rng
    )
    return train, test, new_subjects


# %% [markdown]
# We tune four of Table 1's methods as that page does.

# %%
kernel = Nystroem(n_components=60)
exact = partial(
    mcl.MaxCoupledLogit, correlated=False, decision="median"
)  # independent views
models = {
    "two_classifiers": mcl.MaxCoupledClassifier(SVC(), method="independent"),
    "self_training": mcl.MaxCoupledClassifier(SVC(), method="self_training"),
    "batch": mcl.MaxCoupledClassifier(SVC(), method="batch"),
    "likelihood": [
        *(exact(C=C) for C in (0.1, 1, 10)),
        *(exact(C=C, transformer=kernel) for C in (10, 100)),
    ],
}


def one_repeat(choice, pair, repeat):
    rng = lab.task_rng(seed, pair, repeat)
    train, test, new_subjects = draw(data[pair], rng, **CHOICES_A[choice])
    return [
        {"method": method, "value": abs(model.predict(test.X) - test.y).mean()}
        for method, (model, _) in tune(train, models, new_subjects, rng).items()
    ]


errors = study.map(one_repeat, choice=CHOICES_A, pair=pairs, repeat=range(repeats))

# %% [markdown]
# By default there are fewer splits than in Table 1, so the figures differ a little. Stretching both
# views' grades over one scale changes what a grade is worth, so compare that row's methods only
# with each other. Our likelihood model differs from batch in its learner too.

# %% tags=["headline"]
scores = errors.pivot_table("value", ["choice", "repeat"], "method", sort=False)
scores, gaps = scores.rename(columns=NAMES), []
for (first, second), choice in product(
    [("batch", "two classifiers"), ("likelihood (ours)", "batch")], CHOICES_A
):
    # New subjects widen the interval by the ratio of test to training subjects, which is 1.
    each, overlap = (
        scores.loc[choice],
        float(CHOICES_A[choice].get("new_subjects", True)),
    )
    gaps.append(compare(each[first], each[second], ERROR, choice, overlap=overlap))
study.show("paper-a", "", gaps)
means = scores.groupby("choice", sort=False).mean().map(ERROR.text)
study.show("errors", "Error in grades, averaged over the pairs of data sets.", means)

# %% [markdown]
# ## Paper B: co-training
#
# Here a choice is a parameter of `CoTrainingClassifier`. The book's choices on this page are real
# views, and that in each round a class gets the surest pick of either view.

# %%
CHOICES_B = {
    "the book's choices": {},
    # Which images get a label in a round.
    "a row from each view": {"selection": "per_view"},
    "only where views agree": {"selection": "agreement"},
    # How sure a view must be to give a label.
    "label above 0.5": {"threshold": 0.5},
    "label above 0.99": {"threshold": 0.99},
    # When adaptive Bayes turns to the product rule.
    "trust any belief": {"belief_threshold": 0},
    "trust beliefs from 0.9": {"belief_threshold": 0.9},
    # How closely the classifier may fit its few labels. A smaller C is stricter.
    **{
        f"penalty C = {other:,}": {"estimator": mcl.NewtonLogisticRegression(C=other)}
        for other in (10_000, 100, 1)
        if other != C
    },
    # Which record of mistakes the Bayesian rules consult.
    "joint view's confusions": {"joint_view": True},
    "held-out confusions": {"confusion": "held_out"},
}
BAYESIAN = [name for name in CHOICES_B if "belief" in name or "confusions" in name]

# %% [markdown]
# Each is run on the same splits as the pollen curves, with the paper's learner.

# %%
learner = mcl.NewtonLogisticRegression(C=C)


def one_split(choice, repeat):
    rng = lab.task_rng(seed, "pollen", repeat)
    train, test, given = paper_b.split(y, labels_per_class, rng)
    model = mcl.CoTrainingClassifier(
        views=views, unlabeled=-1, max_iter=rounds, random_state=rng
    )
    model.set_params(estimator=learner, calibrate=False)
    model.set_params(**CHOICES_B[choice]).fit(X[train], given)
    return [
        {
            "iteration": iteration,
            "curve": curve,
            "accuracy": (answers == y[test]).mean(),
        }
        for iteration, stage in enumerate(paper_b.answers(model, X[test]))
        for curve, answers in stage.items()
    ]


curves = study.map(one_split, choice=CHOICES_B, repeat=range(pollen_repeats))

# %% [markdown]
# The *product* rule multiplies the views' probabilities. The paper's *adaptive Bayes* weighs each
# view by its record of mistakes, and turns to the product when unsure. We score both before and
# after co-training.

# %%
scores = curves.replace({"curve": NAMES}).pivot_table(
    "accuracy", "repeat", ["choice", "curve", "iteration"]
)


def accuracy(choice, rule, when):
    return 100 * scores[choice, rule, rounds if when == "after" else 0].rename(
        f"{rule} {when}"
    )


product_gain = ("product", "after"), ("product", "before")
adaptive_gain = ("adaptive Bayes", "after"), ("adaptive Bayes", "before")
adaptive_lead = ("adaptive Bayes", "after"), ("product", "after")
gaps = [
    compare(accuracy(choice, *first), accuracy(choice, *second), ACCURACY, choice)
    for first, second in (product_gain, adaptive_gain, adaptive_lead)
    for choice in CHOICES_B
    if first[0] != "product" or choice not in BAYESIAN
]
study.show("paper-b", "On stand-in pollen.", gaps)

# %% tags=["hide-input"]
start = curves[(curves.iteration == 0) & (curves.curve == "product")].assign(
    curve="start"
)
ends = pd.concat([start, curves[curves.iteration == rounds]])
ends = ends.rename(columns={"curve": "method", "accuracy": "value"})
ends = ends.assign(place=ends.choice.map(list(CHOICES_B).index)).sort_values(
    ["place", "repeat"]
)
curves["labels_per_class"] = labels_per_class
results = pd.concat([errors.assign(paper="A"), ends.assign(paper="B", pair="")])
study.save(
    results=results[["paper", "choice", "pair", "repeat", "method", "value"]],
    curves=plots.mean_curves(curves, ["choice", "labels_per_class"]),
)

# %% [markdown] tags=["findings"]
# The four choices about beliefs and confusions cannot affect the product. The adaptive rule is
# clearly ahead of it only under the strictest penalty, and then barely.
#
# ## What to do
#
# When you report a max-coupled result, say how you split the subjects and what share of the samples
# had a single view.

# %% [markdown] tags=["book-only"]
# See also [all our decisions](../book/decisions.md) and the [glossary](../book/glossary.md).
