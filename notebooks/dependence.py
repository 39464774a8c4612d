# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # When co-training helps or hurts
#
# Co-training adds rows that it chooses, with labels that it guesses. Either can go wrong. Here we
# map where it gains and where it loses, and then take its effect apart, on three kinds of data.
#
# | Data | What it is |
# |---|---|
# | stand-in pollen | Those of [the pollen curves](pollen.ipynb). Both views describe texture. |
# | digits | Fourier and Zernike features of real handwritten digits. |
# | synthetic views | Gaussian classes, seen twice. In the map their noises are independent. |
#
# The learner is logistic regression, and a larger C is a weaker penalty. Accuracy is the product
# rule's. A ± is a [95% interval](../book/decisions.md#intervals) over random splits of these data.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
taxa = []  # pollen classes; empty is the book's seven
labels_per_class = 15  # labelled rows per class, outside the map
map_labels = [2, 3, 5, 10, 15, 25]  # labelled rows per class in the map
rounds = 30  # rounds of co-training
repeats = 10  # random splits of each data set
penalties = [10000, 1]  # values of C, the inverse penalty of the logistic regression
dependences = [0, 0.25, 0.5, 0.75, 1]  # correlations between the synthetic views' noise
taxa_sets = 20  # random sets of as many taxa as above
repeats_per_set = 3  # random splits of each such set
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing
# fmt: on

# %% [markdown]
# ## The experiment
#
# One split of the digits, with three labels a class. We score the given labels alone, co-training,
# and the rows that co-training chose if they had been given their true labels.

# %%
import numpy as np

import mcl
from mcl.datasets import load_digit_views

X, truth, views = load_digit_views()  # 200 rows of each digit in turn
train, test = slice(0, None, 2), slice(1, None, 2)
y = np.where(np.arange(1000) % 100 < 3, truth[train], -1)


def fit(labels, rounds=0):
    learner = mcl.NewtonLogisticRegression(C=1)
    model = mcl.CoTrainingClassifier(
        learner, views=views, unlabeled=-1, rule="product", max_iter=rounds, random_state=0
    )
    return model.fit(X[train], labels)


co_trained = fit(y, rounds=10)
corrected = np.where(co_trained.labeled_iter_ >= 0, truth[train], -1)
[f"{model.score(X[test], truth[test]):.0%}" for model in (fit(y), co_trained, fit(corrected))]

# %% [markdown]
# ## Where it helps

# %% tags=["hide-input"]
from mcl.experiments import dependence, gain_map
from mcl.report import gain_map as gains
from mcl.report import page
from mcl.report.dependence import Report

settings = page.start("dependence", globals())
results, additions = dependence.run(settings), gain_map.run(settings)
page.save(settings, results=results, map=additions)

steps, report = gains.steps(additions), Report(results)
page.say(*gains.where_it_helps(steps))
page.share(headline=gains.headline(steps))

# %% tags=["hide-input"]
page.figure(
    gains.figure(steps),
    "map",
    "A grid of co-training's change in accuracy by data, penalty and labels per class. Gains are "
    "blue and losses red.",
)
page.table(gains.gain_table(steps), f"Change in accuracy, by labels per class. {page.CLEAR}")

# %% [markdown]
# ## Wrong labels, or the wrong rows?
#
# We know the true labels, so we can start from the ideal and change one thing at a time. Each step
# refits on the given labels and as many added rows as co-training added. The steps sum to its gain.
#
# | Step | The added rows | Their labels |
# |---|---|---|
# | random rows, true labels | are random | are true |
# | choice of classes | are random, but as many of each class as co-training chose | are true |
# | choice of rows | are those that co-training chose | are true |
# | wrong labels | are those that co-training chose | are its own |

# %% tags=["hide-input"]
page.say(*gains.causes(steps, settings.labels_per_class))
page.table(
    gains.cause_table(steps, settings.labels_per_class),
    f"Points of accuracy with {page.count(settings.labels_per_class, 'label')} per class. "
    f"{page.CLEAR}",
)

# %% [markdown]
# This shows which steps cost accuracy. It does not show why the chosen rows teach more or less than
# random ones, and the rows stay those that a learner fed its own labels chose.
#
# ## Views that err together
#
# The theory of co-training assumes that the views are independent given the class. *Pollen,
# decoupled* is constructed to be so: view 2 is shuffled within each taxon, which leaves each view
# as good as before.

# %% tags=["hide-input"]
page.say(*report.decoupling())
page.table(
    report.summary(),
    "The error correlation is between the two views' mistakes on the test rows, before "
    f"co-training. {page.CLEAR}",
)

# %% [markdown]
# A wrong pseudo-label goes to both views, so it can teach them the same mistake. The lower panels
# show whether their errors grow more alike.

# %% tags=["hide-input"]
page.figure(
    report.rounds_figure(),
    "rounds",
    "Accuracy of each round's pseudo-labels, and correlation of the views' errors, for three data "
    "sets.",
)

# %% [markdown]
# On synthetic data, dependence is a dial and everything else can be held still. At a noise
# correlation of 1 the two views are the same, and co-training is self-training.

# %% tags=["hide-input"]
page.figure(
    report.dial_figure(),
    "dial",
    "Gain from co-training against the correlation of the synthetic views' noise.",
)
page.say(*report.dial_trends())
page.table(report.dial_table(), f"The same on synthetic views, by noise correlation. {page.CLEAR}")

# %% [markdown]
# ## Is it only these taxa?
#
# The book's taxa were chosen in a supervised trial. So we repeat the experiment on random sets.

# %% tags=["hide-input"]
page.say(*report.other_taxa())

# %% [markdown]
# ## Can a check foresee the gain?
#
# `mcl.error_correlation(X, y, views=views)` cross-validates each view on the labelled rows alone
# and warns if their mistakes go together. Its warning level was fixed before these runs. Each point
# below is one run: what the check said beforehand, and what co-training then did.

# %% tags=["hide-input"]
page.figure(
    report.check_figure(),
    "diagnostic",
    "Gain from co-training against the error correlation measured on the labelled rows.",
)
page.table(report.check_table(), "How well the check predicts the gain.")

# %% [markdown]
# A perfect predictor would have a rank correlation of −1, and a useless one 0. The check measures
# one of co-training's assumptions, and neither its warning nor its silence tells you the gain.
# Where you have enough labels, [compare the methods directly](own_data.ipynb).
