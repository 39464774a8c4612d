# %% [markdown]
# # Which choices matter
#
# Both papers leave things unsaid, and [we had to decide](../book/decisions.md). Here each decision
# changes, one at a time, to show whether a verdict hangs on it. A ± is a 95% interval over splits.

# %% tags=["parameters", "hide-input"]
# Parameters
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

# %% tags=["hide-input"]
import pandas as pd

from mcl.experiments import choices
from mcl.experiments.intervals import estimate
from mcl.report import page
from mcl.report.style import NAMES

settings = page.start("choices", globals())
results = choices.run(settings)
page.save(settings, results=results)


def tabulate(paper, means, differences):
    values = 100 * results[results.paper == paper].pivot_table("value", ["choice", "repeat"], "method", sort=False)
    by_choice = {"level": "choice", "sort": False}
    gaps = pd.DataFrame({name: (values[a] - values[b]).groupby(**by_choice).apply(estimate) for name, (a, b) in differences.items()})
    levels = values[means].groupby(**by_choice).mean().round(9)
    return levels, gaps, levels.map("{:.1f}".format).rename(columns=NAMES).join(gaps.map("{:+.1f}".format))


def tally(gaps, sign):
    names = [name for name, gap in gaps.items() if gap.sign == sign]
    listed = f" ({'; '.join(names)})" if 0 < len(names) <= 3 else ""
    return f"{len(names)} of {len(gaps)} settings{listed}"

# %% [markdown]
# ## Paper A
#
# The first row splits by subject and trains on half, with 40% single-view samples. It uses the first
# repeats of [Table 1](table1.ipynb). Stretching changes what a grade is worth, so compare that row's
# methods with each other only.

# %% tags=["hide-input"]
levels, gaps, table = tabulate(
    "A", choices.METHODS, {"batch − two classifiers": ("batch", "two_classifiers"), "likelihood − batch": ("likelihood", "batch")}
)
page.say(
    f"Batch's error runs from {levels.batch.min():.1f} ({levels.batch.idxmin()}) to {levels.batch.max():.1f} ({levels.batch.idxmax()}). "
    f"It clearly beats two classifiers in {tally(gaps.iloc[:, 0], -1)}. The likelihood model clearly beats batch in "
    f"{tally(gaps.iloc[:, 1], -1)}, and clearly loses in {tally(gaps.iloc[:, 1], 1)}."
)
page.table(table, "MAE in grades × 100, averaged over the pairs.")

# %% [markdown]
# ## Paper B
#
# The first row is [the pollen curves](pollen.ipynb), on the **stand-in** images. *Start* is the product
# rule before co-training; the other columns are after the last round.

# %% tags=["hide-input"]
levels, gaps, table = tabulate(
    "B", ["start", "product", "bayes", "adaptive_bayes"], {"product − start": ("product", "start"), "adaptive − product": ("adaptive_bayes", "product")}
)
page.say(
    f"Co-training clearly helps in {tally(gaps.iloc[:, 0], 1)}, and clearly hurts in {tally(gaps.iloc[:, 0], -1)}. "
    f"Adaptive Bayes clearly beats the product rule in {tally(gaps.iloc[:, 1], 1)}, and clearly loses in {tally(gaps.iloc[:, 1], -1)}."
)
page.table(table, "Accuracy in % on stand-in pollen.")
