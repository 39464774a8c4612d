# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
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
# For paper B, no choice rescues co-training on our stand-in pollen. It clearly lowers accuracy
# unless a view labels only images of which it is almost certain, and then it makes no clear
# difference.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
# ruff: disable[E501]
pairs = ["esl-esl", "esl-bcct", "esl-pasture", "bcct-bcct", "bcct-pasture", "pasture-pasture"]  # paper A's pairs to average over
repeats = 5  # random splits for paper A
pollen_repeats = 10  # random splits for paper B
taxa = []  # pollen classes; empty is the book's seven
labels_per_class = 15  # labelled pollen rows per class
rounds = 30  # rounds of co-training
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing
# ruff: enable[E501]
# fmt: on

# %% tags=["hide-input"]
import mcl_lab

study = mcl_lab.start("choices", globals())
study.run()

# %% [markdown]
# ## Paper A: max-coupled learning
#
# The book's choices are to test on new subjects, to train on half of them, and to give 40% of the
# samples a single view. The rival, *two classifiers*, leaves the two-view samples out. The error
# is the mean distance from the true grade. By default there are fewer splits than in Table 1, so
# the figures differ a little.
#
# Stretching both views' grades over one scale changes what a grade is worth, so compare that row's
# methods only with each other. Our likelihood model differs from batch in its learner too.

# %% tags=["remove-input"]
study.show("paper-a")
study.show("errors", "Error in grades, averaged over the pairs of data sets.")

# %% [markdown]
# ## Paper B: co-training
#
# *Start* is the product rule before co-training, and the other rules are scored after the last
# round.
#
# | Choice | What it changes |
# |---|---|
# | a row from each view; only where views agree | which images get a label in a round |
# | label above | how sure a view must be to give a label |
# | trust beliefs | when adaptive Bayes turns to the product rule |
# | penalty C | how closely the classifier may fit its few labels; a smaller C is stricter |
# | confusions | which record of mistakes the Bayesian rules consult |

# %% tags=["remove-input"]
study.show("paper-b")
study.show("accuracies", "Accuracy in % on stand-in pollen.")

# %% [markdown] tags=["findings"]
# The adaptive rule is clearly ahead of the product only under the strictest penalty, and then
# barely.

# %% [markdown] tags=["book-only"]
# See also [all our decisions](../book/decisions.md) and the [glossary](../book/glossary.md).
#
# ## One change, in code
#
# We vary how sure a view must be, on one small stand-in split.

# %% tags=["book-only"]
import mcl
from mcl.datasets import load_pollen

grains = load_pollen().query("taxon in ['alnus', 'carpinus', 'quercus']")
train, test, columns = grains[::2], grains[1::2], grains.columns[2:31]
y = train.taxon.where(train.groupby("taxon").cumcount() < 15, "?")

model = mcl.CoTrainingClassifier(views=[slice(0, 20), slice(20, 29)], unlabeled="?", random_state=0)
accuracy = {}
for threshold in (0.5, 0.75, 0.99):
    model.set_params(threshold=threshold).fit(train[columns], y)
    accuracy[threshold] = f"{model.score(test[columns], test.taxon):.0%}"
accuracy

# %% [markdown] tags=["findings"]
# ## What to do
#
# When you report a max-coupled result, say how you split the subjects and what share of the samples
# had a single view.
