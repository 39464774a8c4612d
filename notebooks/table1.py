# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Max-coupled learning: Table 1, rebuilt
#
# Paper A reports that its batch learner beats four other ways of learning from max-coupled labels.
# We rebuild its table, and can add the on-line learner that it defines but never measures, our
# likelihood model, an oracle that is told each view's grade, and
# [your own methods and data](../book/extend.md). [The first chapter](max_coupling.ipynb) explains
# the methods. Our *self-training* is the paper's "proposed semi-supervised".
#
# The paper's views come from ESL (job applicants, 9 grades), bcct (results of breast surgery, 4
# grades) and Pasture (paddocks, 3 grades). A sample pairs a random row of one with a random row of
# another. The paper does not say whether it paired rows before or after splitting them, so each
# way is a *protocol* here.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
# ruff: disable[E501]
pairs = ["esl-esl", "esl-bcct", "esl-pasture", "bcct-bcct", "bcct-pasture", "pasture-pasture"]  # the two sources of each row
methods = ["two_classifiers", "one_classifier", "tri_training", "self_training", "batch", "online", "likelihood", "oracle"]  # ours by name, or yours as file.py:function
sources = []  # your graded tables; pairs names them without the suffix
repeats = 10  # random draws and splits
protocols = ["pair_first", "subject_first"]  # what is split: samples or subjects
train_shares = [0.5, 0.1]  # shares used for training, from 0.05 to 0.95
single_share = 0.4  # share of samples with one view
sample_factor = 1.0  # samples, as a multiple of the larger source's rows (at least 200)
stretch = False  # spread both sources' grades over the longer scale
svm_c = [1, 10, 100]  # values of C that tuning tries
svm_gamma = [0.04, 0.2, 1]  # values of gamma; each view has a total variance of 1
unit = "grades"  # show MAE in grades, or as a share of the scale's range ("range")
seed = 0  # fixes every random draw
second_seed = False  # also run the next seed, and call a verdict that flips inconclusive
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing
# ruff: enable[E501]
# fmt: on

# %% [markdown]
# ## The experiment
#
# One split of one pair takes these lines. The full run repeats them for every pair, protocol and
# method, and tunes each method by cross-validation within the training samples.

# %%
import mcl
from mcl.datasets import load_esl, pair_sources

esl = load_esl()
train, test = (pair_sources([esl, esl], 244, random_state=side) for side in (0, 1))

errors = {}
for method in ("independent", "self_training", "batch"):  # "independent" is two classifiers
    model = mcl.MaxCoupledClassifier(views=train.views, classes=range(9), method=method)
    model.fit(train.X, train.y)
    errors[method] = round(-100 * mcl.neg_grade_error(model, test.X, test.y))
errors

# %% [markdown]
# ## What we found
#
# Errors are mean absolute errors (MAE): lower is better. A ± is a
# [95% interval](../book/decisions.md#intervals), and a difference is *clear* if its interval leaves
# out zero.

# %% tags=["hide-input"]
from mcl.experiments import table1, verdicts
from mcl.report import esl_floor, page
from mcl.report.table1 import Report

settings = page.start("table1", globals())
results = table1.run(settings)
next_seed = table1.run_with_next_seed(settings, results)

report = Report(settings, results)
page.save(settings, results=results[table1.COLUMNS], scales=table1.scales(results))
page.save_text(settings, "table1.tex", report.as_latex())
page.say(*report.design())
page.say(*report.findings())
page.share(headline=report.headline(), floor=esl_floor.headline())

# %% tags=["hide-input"]
page.figure(
    report.figure(),
    "methods",
    "Mean error of each method with 95% intervals. Any published values are hollow, and for ESL "
    "a grey band covers the errors that no predictor can expect.",
)

# %% tags=["hide-input"]
page.claims(
    verdicts.paper_a(results, next_seed),
    "Paper A's claims, on means over this run's pairs. Ours is MAE in grades × 100 unless stated.",
)

# %% [markdown]
# [One rule](../book/decisions.md#verdicts) gives every verdict.

# %% [markdown] tags=["book-only"]
# ## Question the results
#
# Does the picture hold for one pair, with less training, or in the other unit?
#
# <div class="explorer result">The explorer needs the built book, with JavaScript.</div>

# %% [markdown]
# ## The table
#
# Each cell reads *whole test set (single view / two views)*, as in the paper. A run also writes
# these tables as LaTeX, in `table1.tex`.

# %% tags=["hide-input"]
for table, caption in report.tables():
    page.table(table, caption)
page.table(report.intervals(), f"The whole test set, training on {report.share:.0%}.")

# %% [markdown]
# ## Why the published errors cannot be matched
#
# The paper gives its errors in "%", and does not define that. Here are two readings.

# %% tags=["hide-input"]
page.table(report.readings(), "The whole test set, as a mean over this run's pairs.")

# %% [markdown]
# ESL lets us test such readings, because many of its applicants have the same four scores and
# different grades. Given a sample's scores, no answer has a smaller expected error than the median
# of the labels that such samples have. That sets a **floor** for every predictor, even one that has
# memorised all the rows.

# %% tags=["hide-input"]
page.say(*esl_floor.argument(), report.ratios(), esl_floor.mixed_designs())

# %% [markdown]
# The floor assumes these 488 rows with their nine grades, rows paired at random, and test samples
# that are drawn independently of the predictor. Merged grades, further features or another measure
# would move it. We do not know what the authors did, and a short paper has no room for every
# detail. The floor says only that the table cannot be rebuilt from what the paper states.
#
# ## Method against method
#
# The likelihood model and the on-line learner are ordinal, while the paper's SVMs treat grades as
# unrelated classes. So a gap between them mixes two things, the learner and the coupling.
# [What max-coupling adds](coupling.ipynb) separates the two.

# %% tags=["hide-input"]
if len(report.methods) > 1:
    page.table(*report.gaps())

# %% [markdown]
# ## Time
#
# Times depend on the machine, so these are the only results that the tests do not compare. Ours are
# for one fit at the tuned setting; the paper does not say what it timed.

# %% tags=["hide-input", "nbval-ignore-output"]
page.table(report.times(), "Time elapsed.")
