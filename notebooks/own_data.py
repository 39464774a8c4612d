# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Grade your own table

# %% [markdown] tags=["book-only"]
# This page compares the methods on one table, answers for every row, and keeps a model.
# [The guide](#run-it-on-your-table) follows this example. The [glossary](../book/glossary.md) explains the methods.

# %% tags=["parameters", "hide-input"]
# your CSV, TSV, xlsx, xls or ods file, or a list of them; empty is a synthetic example
data = ""
label = ""  # the label's column
views = []  # each view's columns, like [[a, b], [c, d]]; "a:f" is a range
grades = []  # the labels from lowest to highest, if they are ordered
# the column, or columns, that say whom a row belongs to; "none" if the rows are
# unrelated
subject = ""
method = ""  # ours by name, or yours as file.py:function; empty is the recommended one
# with one row per finding or other part, the column, or columns, that name its case
case = ""
# columns of the parts' own grades, where known: one per view, or one with case
part_grades = []
shared = []  # columns that every view also uses, such as age
empty = "error"  # or "lowest": a row without any view means that nothing was found
# whether the likelihood model's parts move together within a case: true, false or
# "auto"
correlated = "auto"
# with case, how much the trees' parts move together: 0 to 0.95, "auto" or "estimate"
dependence = "auto"
# a column to copy into predictions.csv; empty takes the first, if it is an id
id_column = ""
nominal = []  # columns of categories that look like numbers, dates or ids
verbatim = []  # columns in which letter case counts, and "-", "NA" or "none" is a value
# columns to take as given: a measured -999, the label's order; or "every column"
insist = []
missing = []  # more texts that mean missing, such as ND
skip = []  # rows to leave out, such as a total, by their numbers: [7, 20:22]
sheet = ""  # the workbook's sheet, if several fit
encoding = "utf-8-sig"  # of a text file, such as cp1252 or utf-16
decimal = ""  # "." or ",", if the file leaves it open
folds = 5  # folds of the cross-validation
repeats = 3  # times that it is repeated
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
# folder for results.csv, predictions.csv and the model; empty writes nothing
output_dir = ""

# %% tags=["remove-input"]
# ruff: noqa: E501
import mcl_lab
from mcl_lab.tables import show

study = mcl_lab.start("own_data", globals())
options = study.settings.layout().model_dump(exclude={"data"})

# %%
result = mcl_lab.grade_table(study.settings.tables(), **options)

# %% tags=["remove-input"]
study.show("answer", "", show.answer(result, is_example=not data))
study.show("confusion", "", show.confusion(result))

# %% [markdown]
# ## What to check, and what was read
#
# A view is a group of columns that describes one part of a sample.

# %% tags=["remove-input"]
study.show("to_check", "", show.to_check(result))
study.show("read", "", show.what_was_read(result.table))
study.show("columns", "The views' columns.", result.table.columns.set_index("column"))

# %% [markdown]
# ## How the methods compare
#
# Every method runs at settings fixed in advance, and is tested on subjects that it has not seen. The
# baselines are ordinary classifiers of all columns at once. Where a case has several rows, they see
# each column's highest and mean value, and the number of rows.
#
# Unless you name one, the answer comes from the first method that no other clearly beats. The best
# baseline is asked first, or with `case` the better of the two methods that grade parts. The others
# follow by their error, and those that keep training rows come last.
#
# A difference is clear if its 95% interval, widened for overlapping folds, leaves out zero. The
# first comparison also allows for picking the best of several methods, which the choice does not.

# %% tags=["remove-input"]
alt = "The held-out error of each baseline and method, with 95% intervals."
study.show("errors", alt, show.error_figure(result, is_example=not data))
study.show("error_table", "", show.error_table(result))
study.show("comparisons", "", list(result.comparisons.values()))

# %% [markdown]
# ## What drives each view
#
# These are associations, not causes. Columns that move together share a weight.

# %% tags=["remove-input"]
study.show("drivers", "", show.drivers(result))

# %% [markdown]
# ## Can the parts' grades be trusted?
#
# A part is a view, or one row of a case. A method can grade the case rightly and blame the wrong
# part, so we check the parts that are alone or that you have graded. The grades are useful if, on 20
# or more parts among others, they clearly beat copying the case's grade, with no clear bias above a
# quarter of a grade.

# %% tags=["remove-input"]
study.show("parts", "", show.checked_parts(result))
study.show("dependence", "", show.dependence(result))

# %% [markdown]
# ## Predictions
#
# `prediction` comes from a fit to the whole table, so on labelled rows it looks better than it is.
# `held_out_prediction` comes from a fit that did not see the row's subject. `confidence` is the
# chance that a prediction is right, learnt from the held-out ones. For a later table, run
# `mcl predict FOLDER later.csv -o answers.csv`.

# %% tags=["remove-input"]
study.show("predictions", "", show.first_predictions(result))
study.show("sharing", "", show.sharing(result))

# %% [markdown] tags=["book-only"]
# ## Run it on your table
#
# With one row per sample, leave a view's cells blank where it is absent, and the label blank where
# it is unknown. Leave out `grades` if your classes have no order.
#
# ```bash
# uv run mcl run own_data -p data mcl/datasets/data/bridges.csv \
#   -p label condition -p grades "[good, fair, poor]" -p subject bridge \
#   -p views "[[crack width, rut depth, surface], [scour, tilt]]" -o runs/mine
# ```
#
# Open `runs/mine/own_data.html`. List the grades from best to worst, even if that is `"[9, 8, 7]"`.
# `mcl list own_data` explains every parameter.
#
# ### One row per finding
#
# In this synthetic table, a patient's grade is that of her worst finding.
#
# ```bash
# uv run mcl run own_data -p data mcl/datasets/data/findings.csv -p case patient -p subject patient \
#   -p label "patient grade" -p grades "[1, 2, 3, 4]" -p part_grades "finding grade" \
#   -p views "[[size, margin, calcified]]" -p shared age -p empty lowest -o runs/findings
# uv run mcl predict runs/findings mcl/datasets/data/findings.csv -o graded.csv
# ```
#
# | Parameter | Worth knowing |
# |---|---|
# | `grades` | An order that fits far worse than another is refused, unless you list the label in `insist`. |
# | `subject` | While a column is unused, the run asks for it, and `none` is an answer. |
# | `case` | The label may stand on all of a case's rows or on one. If every row fills just one view, each view is a kind of finding. |
# | `part_grades` | Blank where unknown. With `case` it may be the `label` column: a case then takes its highest grade. |
# | `shared` | These columns do not make a view present. A value that a case states once holds for all its rows, unless the column often differs within cases. |
# | `empty` | `lowest` gives the lowest grade to a case with no value or tick in any view. Otherwise it is refused. |
# | `correlated`, `dependence` | See [Cases of several parts](../book/parts.md#other-kinds-of-data). |
# | `method` | `constant`, `logistic`, `svm`, `curves`, `product`; with `grades` also `ordinal`, `two_classifiers`, `self_training`, `batch`, `batch_curves`, `online`, `likelihood`; with unlabelled rows `co_training`, `tri_training`, `em`. With `case`, only the baselines, `likelihood` and `trees`. |
# | `method` as `mine.py:make` | [Your own](../book/extend.md#your-method). With `case` it gets the rows and `cases` if its `fit` takes that argument, and otherwise what the baselines get. |
#
# ### One file for each kind of finding
#
# Columns are matched by name, and a file without a view's columns has no finding of that kind. Run
# this in the folder to which `mcl fetch` downloads CBIS-DDSM.
#
# ```bash
# mcl run own_data -p data "[mass_case_description_train_set.csv, mass_case_description_test_set.csv,
#   calc_case_description_train_set.csv, calc_case_description_test_set.csv]" \
#   -p case patient_id -p subject patient_id -p label assessment -p part_grades assessment -p grades "[1, 2, 3, 4, 5]" \
#   -p views "[[mass shape, mass margins], [calc type, calc distribution]]" \
#   -p shared "[breast density, subtlety]" -p missing 0 -p verbatim "mass shape" -o runs/cbis
# mcl predict runs/cbis mass_case_description_test_set.csv -o masses.csv
# ```
#
# A 0 is off the scale in all three columns of numbers. `verbatim` makes `NA` a shape, since two
# masses are described by nothing else.
#
# ### In Python
#
# ```python
# import mcl_lab
#
# result = mcl_lab.grade_table(
#     "mcl/datasets/data/bridges.csv", label="condition", subject="bridge",
#     views=[["crack width:surface"], ["scour", "tilt"]],
#     grades=["good", "fair", "poor"], output_dir="runs/bridges",
# )
# print(result.method, result.confusion, result.predictions)
# later = mcl_lab.load_run("runs/bridges").predict("mcl/datasets/data/bridges.csv")
# ```
#
# To fit an estimator yourself, `read_table` gives you the arrays, and reads a later file alike.

# %% tags=["book-only"]
import mcl
from mcl.datasets import shipped
from mcl_lab import read_table

columns = [["crack width:surface"], ["scour", "tilt"]]
table = read_table(
    shipped.EXAMPLE, "condition", columns, grades=["good", "fair", "poor"]
)
known = table.codes >= 0
model = mcl.MaxCoupledLogit(views=table.views, classes=table.classes)
model.fit(table.X[known], table.y[known])
model.predict(table.encoding.apply(shipped.EXAMPLE))[:2].tolist()

# %% [markdown] tags=["book-only"]
# ## What a run writes
#
# | Column of `predictions.csv` | Meaning |
# |---|---|
# | `row`, `file`, `subject`, `label`; your id and case columns | From your table. As in a spreadsheet, the first row of data is usually 2. |
# | `confidence` | From a logistic model of the method's score and the class. It is 1 where `empty` decides, and blank under `review`. |
# | `view_1_grade`, … or `part_grade` | Each part's own grade, if the method has one. |
# | `cause`, `cause_probability` | Which view most likely has the predicted grade, or with `case` whether this row does, and the chance of that if the prediction is right. Ties all count. The lowest grade has no cause. |
# | `label_cause` | As `cause`, for the recorded label. |
# | `probability_…` | One for each grade or class. The predicted one has `confidence`. The others share the rest as the method does, or else as its held-out mistakes did. |
# | `review`, `reason` | Whether to look at this case, and why. |
#
# `results.csv`, `results_curves.csv` and `results_trees.csv` have each fold's errors. The files are
# UTF-8, and text that a spreadsheet would run as a formula starts with an apostrophe.
#
# **To share the model, hand on `model.json` alone**, in a folder. Nothing in it is executed. It holds
# no training row, but does give each column's lowest and highest value, so it is no guarantee of anonymity.
#
# Your own method keeps its training rows in `model.npz`, and is fitted again on opening. Up to 3,000
# cases, so do `svm`, `two_classifiers`, `self_training`, `batch` and `tri_training`, which are saved
# only if you name them. If one wins unnamed, it answers for your table and the best other method is
# saved. `mcl predict` can then disagree with `predictions.csv`; it says so, as does the page.
#
# ## A later table
#
# `mcl predict` says how its files differ from the training rows. It compares each column alone, so it misses
# a wrong value within the usual range, or a change in what the grades mean.
#
# | In a later table | What happens |
# |---|---|
# | a number, or a case's count of parts, [far outside](../book/decisions.md#your-own-files) the training range; many values outside it, as in other units | marked for `review` |
# | a gap or an absent view that training never had; a column with clearly more gaps, or no tick left; nothing found in any case | marked |
# | error cells, such as `#N/A`, that leave a view empty | marked, with no prediction if nothing else is known of the case |
# | a missing column | refused, unless a whole kind of finding is absent |
# | a new category | refused, or marked with `-p unseen ignore` |
#
# `-p` also takes `sheet`, `missing`, `skip`, `verbatim` (for the case column), `encoding` and `decimal`.
# The last two default to the run's. For your own method, add `--method mine.py:make`. A run without a
# model gets one from `mcl run own_data -f DIR/parameters.yml -o DIR`.
#
# ## How a table is read
#
# Doubtful cells are refused before anything runs, with their place and the parameter that settles them.
# That covers rows of totals, units, notes or questions; text among numbers; ids in a view; near-twins such
# as `wood` and `wood.`; rounded ids; stray quotes; and unsaved formulas.
#
# | In your file | How it is read |
# |---|---|
# | commas, semicolons, tabs or `\|`; several sheets | whichever has your column names |
# | text that is not UTF-8 | set `encoding`, such as `cp1252` |
# | titles, empty rows, repeated headers, R's row names | passed over, as are the rows in `skip`; `"[a.csv=7]"` holds for one file |
# | a column written twice, alike; a wrong suffix | one column; by the file's content |
# | a merged cell | fills its range |
# | stray spaces, letter case, `_` in a header | ignored, but case counts in `verbatim` columns |
# | `2` and `2.0` | one category or class |
# | blank, `NA`, `N/A`, `NaN`, `null`, `?`, `.`, `-` | missing, unless among your `grades` or in a `verbatim` column. Beside `+`, a `-` is a value |
# | an error such as `#VALUE!` | missing, but never "nothing found" |
# | `ND`, `-999` or another mark | list it in `missing`; `"[age=0]"` holds for one column. A code far from the other numbers is refused until you do, or until you list its column in `insist` |
# | `Na`, `Null` or Stata's `.a` among texts | refused until you list it in `missing`, or its column in `verbatim` |
# | `None` | a category, but missing among numbers |
# | one text or `1`, and otherwise blank or `-` | ticks: yes or no |
# | all of a view's cells missing | the view is absent. A view of ticks alone is present, unless `empty` is `lowest` |
# | `1,5` or `1.200,5` | numbers. For `1.200` you may be asked to set `decimal` |
# | text in a view | categories. List numeric codes in `nominal` |
#
# ## Limits
#
# Input past a limit is refused before any model is fitted.
#
# | What | Limit |
# |---|---|
# | a table's file | 50 MB, or 500 MB unpacked for xlsx and ods |
# | blank cells up to a sheet's last filled one | 5 million, and 20 more for each filled cell |
# | rows, in all files together | 100,000. Above 3,000 cases, `svm` and `batch_curves` sit out, and the other methods use logistic regression for their SVMs |
# | columns | 2,000 in the file; 1,000 in the views, counting each category |
# | rows before the header | 49 |
# | classes; categories in a column | 200; 100 |
