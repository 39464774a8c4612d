# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # When co-training helps or hurts
#
# Co-training adds rows that it chooses itself, with labels that it guesses, called *pseudo-labels*.
# Either step can go wrong.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# On handwritten digits and synthetic data, co-training helped most with very few labels, and a
# classifier kept from fitting them too closely. With 2 labels for each digit, it added 8.9 points
# of accuracy.
#
# On our stand-in pollen it never clearly helped. A loosely penalised classifier gave too many
# wrong labels there. A strict one gave right labels, but to rows that did more harm than good.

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

# %% tags=["hide-input"]
import mcl_lab

study = mcl_lab.start("dependence", globals())
study.run()

# %% [markdown]
# ## Where it helps
#
# | Data | Its two views |
# |---|---|
# | stand-in pollen | Two descriptions of texture, on substitutes for paper B's images. |
# | digits | Fourier and Zernike features of real handwritten digits. |
# | synthetic views | Gaussian classes, seen twice through independent noise. |
#
# The classifier is a logistic regression, whose *penalty* against overfitting is stricter at a
# smaller C. The two views' probabilities are multiplied. A * marks a clear change: its 95% interval
# over random splits leaves out zero. In the map, the intervals are widened for the number of cells.

# %% tags=["remove-input"]
study.show(
    "map",
    "A grid of co-training's change in accuracy by data, penalty and labels per class. Gains are "
    "blue and losses red.",
)
study.show("gains", "The same changes with their intervals, by labels per class.")

# %% [markdown]
# ## Wrong labels, or the wrong rows?
#
# We add as many rows as co-training did. Four steps lead from ideal rows to its own, and sum to
# its gain.
#
# | Step | What is added |
# |---|---|
# | random rows, true labels | the ideal |
# | choice of classes | the same, but as many of each class as co-training chose |
# | choice of rows | the rows that it chose, with their true labels |
# | wrong labels | those rows, with its own labels |

# %% tags=["remove-input"]
study.show("causes", f"Points of accuracy, {study.settings.labels_per_class} labels per class.")

# %% [markdown] tags=["findings"]
# On pollen, wrong labels cost 11.7 points with the loose penalty. With the strict one they cost
# nothing, and the choice of rows costs 3.7, for a reason that this table cannot show.

# %% [markdown]
# ## Views that make the same mistakes
#
# The theory of co-training assumes that the views are independent within a class. We *decouple* the
# pollen's views by shuffling view 2 within each taxon, which leaves each as good as before. The
# *error correlation* measures how far the two views get the same test images wrong.

# %% tags=["remove-input"]
study.show("decoupled")
study.show("summary", "Accuracy and error correlation are measured before co-training.")

# %% [markdown] tags=["findings"]
# Decoupling removes much of the loss, but not all, so dependent views are one of its causes.

# %% [markdown]
# A wrong pseudo-label goes to both views, so it can teach them the same mistake.

# %% tags=["remove-input"]
study.show(
    "rounds",
    "Accuracy of each round's pseudo-labels, and correlation of the views' errors, for three data "
    "sets.",
)

# %% [markdown]
# On synthetic data we can set the correlation of the views' noise. At 1 they are identical.

# %% tags=["remove-input"]
study.show("dial", "Gain from co-training against the correlation of the synthetic views' noise.")
study.show("dial-gains", "Change in accuracy, by the correlation of the synthetic noise.")
study.show("dial-ends")

# %% [markdown] tags=["findings"]
# Dependence matters less here than the theory suggests. With the loose penalty, the gain holds
# until the views are identical. With the strict one it does not fall at all.

# %% [markdown]
# ## Other taxa
#
# We repeat the experiment on random sets of the stand-in's taxa.

# %% tags=["remove-input"]
study.show("other-taxa", "Change in accuracy, in points.")

# %% [markdown] tags=["findings"]
# With the loose penalty, accuracy fell in 20 of 20 sets.

# %% [markdown]
# ## Can a check foresee the gain?
#
# `mcl.error_correlation` estimates the error correlation from the labelled rows alone, and warns
# above the dotted line. Each point is one run. A perfect check would have a rank correlation of −1
# with the gain.

# %% tags=["remove-input"]
study.show(
    "diagnostic",
    "Gain from co-training against the error correlation measured on the labelled rows.",
)
study.show("check", "How well the check predicts the gain.")

# %% [markdown] tags=["findings"]
# The check tells the kinds of data apart a little, but among sets of pollen taxa it foresees
# nothing.

# %% [markdown] tags=["book-only"]
# See the [glossary](../book/glossary.md) for terms.
#
# ## One split, in code
#
# With three labels for each digit, we score the given labels alone, co-training, and its chosen
# rows with their true labels.

# %% tags=["book-only"]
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

# %% [markdown] tags=["findings"]
# ## What to do
#
# Try co-training if you have only a handful of labels per class, and give its classifier a strict
# penalty. Only held-out labels can tell whether it helped.
