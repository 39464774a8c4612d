# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Try it on your table
#
# Does any of this help on your data? This page compares the methods on one table, answers for
# every row, and keeps a model for later tables.

# %% [markdown] tags=["book-only"]
# Give it a CSV file or a workbook with one row per sample. Leave a view's cells blank where it is
# absent, and the label blank where it is unknown.
#
# ```bash
# uv run mcl run own_data -p data mcl/datasets/data/bridges.csv \
#   -p label condition -p grades "[good, fair, poor]" -p subject bridge \
#   -p views "[[crack width, rut depth, surface], [scour, tilt]]" -o runs/mine
# ```
#
# You get this page for your file, and `predictions.csv`. Leave out `grades` if your classes have no
# order. [Your tables](../book/files.md) has a recipe for one row per finding, and the formats.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
data = ""  # your CSV, TSV, xlsx, xls or ods file; empty is a synthetic example
label = ""  # the label's column
views = []  # each view's columns, like [[a, b], [c, d]]; "a:f" is a range
grades = []  # the labels from lowest to highest, if they are ordered
subject = ""  # a column whose rows must stay on one side of a split
method = ""  # ours by name, or yours as file.py:function; empty is the recommended one
case = ""  # with one row per finding or other part, the column that says whose it is
part_grades = []  # columns of the parts' own grades, where known: one per view, or one with case
shared = []  # columns that every view also uses, such as age
empty = "error"  # or "lowest": a row without any view means that nothing was found
correlated = False  # let the likelihood model's parts move together within a case
id_column = ""  # a column to copy into predictions.csv; empty takes the first, if it is an id
nominal = []  # columns of categories that look like numbers, dates or ids
verbatim = []  # columns in which letter case counts, and "-", "NA" or "none" is a value
missing = []  # more texts that mean missing, such as ND
sheet = ""  # the workbook's sheet, if several fit
encoding = "utf-8-sig"  # of a text file, such as cp1252 or utf-16
decimal = ""  # "." or ",", if the file leaves it open
folds = 5  # folds of the cross-validation
repeats = 3  # times that it is repeated
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv, predictions.csv and the model; empty writes nothing
# fmt: on

# %% [markdown]
# ## What was read
#
# Check this first: everything below depends on it.

# %% tags=["hide-input"]
from mcl.experiments import own_data
from mcl.report import own_data as report
from mcl.report import page

settings = page.start("own_data", globals())
table = own_data.load(settings)
page.say(*report.what_was_read(table, settings))
page.table(table.columns.set_index("column"), "The views' columns.")

# %% [markdown]
# ## Which method to use
#
# One step of the comparison fits a method on some subjects and tests it on the others. Here is that
# step for logistic regression on all columns, with each row taken alone.

# %%
import mcl

train, test = own_data.make_folds(table, settings.folds, settings.seed)[0]
train = train[table.codes[train] >= 0]  # the labelled rows
model = mcl.NewtonLogisticRegression(C=1).fit(table.X[train], table.codes[train])
right = model.predict(table.X[test]) == table.codes[test]
page.say(f"{right.sum()} of {len(test)} held-out rows get their label.")

# %% [markdown]
# Every method runs at settings fixed in advance, on the same folds, with no subject on both sides.
# The baselines use all columns at once. We recommend a method only if it beats the best baseline by
# more than its 95% interval, which is widened for the folds' overlap and for the number of methods.

# %% tags=["hide-input"]
comparison = own_data.compare(table, settings)
page.save(settings, results=comparison.errors, predictions=comparison.predictions)
comparison.model.save(settings.output_dir)
page.say(*report.recommendation(table, settings, comparison))
report.show_errors(table, settings, comparison)

# %% [markdown]
# ## What drives each view
#
# These are associations in the whole table, not causes. Columns that move together share a weight.

# %% tags=["hide-input"]
report.show_drivers(table, comparison)

# %% [markdown]
# ## Can the part grades be trusted?
#
# A part is a view, or one row of a case. A method can get the case's grade right and still blame
# the wrong part. We can check a part's grade where it is the only part, or where you have given it.

# %% tags=["hide-input"]
report.show_trust(table, comparison)

# %% [markdown]
# ## Predictions
#
# `prediction` comes from a fit to the whole table, so on labelled rows it looks better than it is.
# `held_out_prediction` comes from a fit that did not see the row or its subject. `confidence` is
# the chance that a prediction is right, learnt from the held-out ones.

# %% tags=["hide-input"]
caption = "The first rows of predictions.csv, numbered as in your file."
page.table(report.first_predictions(comparison), caption)

# %% [markdown]
# For a later table, run `mcl predict FOLDER later.csv -o later-predictions.csv` on this run's
# folder. **The folder holds your training rows**, in `model.npz`, and their ids and labels in
# `predictions.csv`. Share it only with those who may see the table.
