# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Which choices matter
#
# Both papers leave things unsaid, and [we had to decide](../book/decisions.md). Here each decision
# changes, one at a time, to show whether a verdict hangs on it. A ± is a
# [95% interval](../book/decisions.md#intervals) over splits.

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

# %% [markdown]
# ## The experiment
#
# Each row below changes one argument and keeps the splits. Here is one such change on one small
# split of the stand-in pollen: the probability above which co-training may label a row.

# %%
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

# %% tags=["hide-input"]
from mcl.experiments import choices
from mcl.report import choices as report
from mcl.report import page, plots

settings = page.start("choices", globals())
results, curves = choices.run_with_curves(settings)
page.save(settings, results=results, curves=plots.mean_curves(curves))

# %% [markdown]
# ## Max-coupled learning
#
# The first row splits by subject and trains on half, with 40% single-view samples. Where subjects
# are split, the intervals are widened for the splits' overlap. Stretching changes what a grade is
# worth, so compare that row's methods with each other only. The likelihood model differs from
# batch in its learner as well as its coupling; [the two are separated here](coupling.ipynb).

# %% tags=["hide-input"]
sentences, table = report.paper_a(results)
page.say(*sentences)
pairs_used = page.count(len(settings.pairs), "pair")
page.table(table, f"MAE in grades × 100, averaged over {pairs_used}. {page.CLEAR}")

# %% [markdown]
# ## Co-training
#
# The first row has the defaults of [the pollen curves](pollen.ipynb), on the **stand-in** images.
# *Start* is the product rule before co-training; the other columns are after the last round.

# %% tags=["hide-input"]
sentences, table = report.paper_b(results)
page.say(*sentences)
page.table(table, f"Accuracy in % on stand-in pollen. {page.CLEAR}")
