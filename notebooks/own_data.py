# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 30 seconds
# ---

# %% [markdown]
# # Grade your own table

# %% [markdown] tags=["book-only"]
# This tool compares the book's methods with ordinary classifiers on your table. It
# picks one method, predicts a label for every row, and saves a model for later tables.
# A run writes a page like the example below, and [the guide](#run-it-on-your-table)
# follows it.

# %% tags=["parameters", "hide-input"]
# Your table
# your CSV, TSV, xlsx, xls or ods file, or a list of them; empty is a synthetic example
data = ""
label = ""  # the label's column
views = []  # each view's columns, like [[a, b], [c, d]]; "a:f" is a range
grades = []  # the labels from lowest to highest, if they are ordered
subject = ""  # the columns that say whom a row belongs to; "none" for unrelated rows
method = ""  # ours by name, or yours as file.py:function; empty lets the run choose
output_dir = ""  # folder for the CSV files and the model; empty writes nothing

# Cases and their parts
case = ""  # with one row per finding or other part, the columns that name its case
part_grades = []  # columns of the parts' own grades: one per view, or one with case
shared = []  # columns that every view also uses, such as age
empty = "error"  # or "lowest": a row without any view means that nothing was found
# whether the likelihood model's parts move together: true, false or "auto"
correlated = "auto"
# how much the trees' parts move together: 0 to 0.95, "auto" or "estimate"
dependence = "auto"

# Reading the file
missing = []  # more texts that mean missing, such as ND
skip = []  # rows to leave out, such as a total, by their numbers: [7, 20:22]
nominal = []  # columns of categories that look like numbers, dates or ids
verbatim = []  # columns in which letter case counts, and "-", "NA" or "none" is a value
# columns to take as given: a measured -999, the label's order; or "every column"
insist = []
id_column = ""  # a column to copy into predictions.csv; empty takes a leading id
sheet = ""  # the workbook's sheet, if several fit
encoding = "utf-8-sig"  # of a text file, such as cp1252 or utf-16
decimal = ""  # "." or ",", if the file leaves it open

# The cross-validation
folds = 5  # folds of the cross-validation
repeats = 3  # times that it is repeated
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead

# %% tags=["remove-input"]
import mcl_lab
from mcl_lab.tables import show

study = mcl_lab.start("own_data", globals())
files = study.settings.tables()
options = study.settings.layout().model_dump(exclude={"data"})

# %%
result = mcl_lab.grade_table(files, **options)

# %% tags=["remove-input"]
study.show("answer", item=show.answer(result, is_example=not data))
study.show("confusion", item=show.confusion(result), data="predictions")

# %% [markdown]
# The [glossary](#glossary) at the end of these results explains their terms.
#
# ## What to check, and what was read
#
# Check in Table 2 that each column was read as you meant it.

# %% tags=["remove-input"]
study.show("to_check", item=show.to_check(result))
study.show("read", item=show.what_was_read(result.table))
study.show(
    "columns",
    "How each column was read, and how many rows have a value or a tick in it.",
    result.table.columns.set_index("column"),
)

# %% [markdown]
# ## How the methods compare
#
# Figure 1 and Table 3 give each method's error on subjects that it has not seen. Every
# method runs at settings that were fixed in advance.
#
# Unless you name a method, the run prefers the best baseline. If your rows are the
# parts of cases, it prefers the better of the two methods that grade parts. If any
# method clearly beats the preferred one, the method with the lowest error answers
# instead. A method whose model would hold your rows answers only if you name it.
#
# Table 4 has the comparisons. Its first row holds the best method against the best
# baseline. That interval is widened, since the method was picked from several, so it
# can be unclear where the plain interval decided the choice.

# %% tags=["remove-input"]
study.show(
    "errors",
    "Each method's held-out error over all repeats, with its 95% interval. The method "
    "that answers is blue.",
    show.error_figure(result, is_example=not data),
    data="results",
)
study.show("error_table", item=show.error_table(result), data="results")
study.show(
    "comparisons",
    "Pairs of methods on the same folds, over all repeats.",
    list(result.comparisons.values()),
)

# %% [markdown]
# ## Predictions
#
# Table 5 shows the first rows of `predictions.csv`. `prediction` comes from a fit to
# the whole table, so use it for the rows that have no label. To judge the method, use
# `held_out_prediction`, which comes from a fit that did not see the row's subject.
# `confidence` is the chance that a prediction is right, as learnt from the held-out
# ones. For a later table, run `mcl predict FOLDER later.csv -o answers.csv`.

# %% tags=["remove-input"]
study.show("predictions", item=show.first_predictions(result), data="predictions")
study.show("sharing", item=show.sharing(result))

# %% [markdown]
# ## What drives each view
#
# Table 6 lists the columns that go most strongly with the label. These are
# associations, not causes, and columns that move together share a weight.

# %% tags=["remove-input"]
odds_file = "odds_ratios" if result.table.ordered else ""
study.show("drivers", item=show.drivers(result), data=odds_file)

# %% [markdown]
# ## Can the parts' grades be trusted?
#
# A method can grade a case rightly and still blame the wrong part. So we check the
# parts whose grade is known: those that you have graded, and those that are alone in
# their case. The simple rival copies the case's grade to each of its parts.
#
# A verdict needs 20 known parts that are not alone. Their grades are *useful* if they
# clearly beat copying. They are left blank if they are clearly worse than copying, or
# have a clear bias of more than a quarter of a grade.

# %% tags=["remove-input"]
study.show("parts", item=show.checked_parts(result))
study.show("dependence", item=show.dependence(result))

# %% [markdown]
# ## Glossary
#
# - A **view** is a group of columns that describes one part of a sample, such as the
#   deck of a bridge.
# - A **case** has a label, which is taken to be the highest grade of its **parts**. The
#   parts are a row's views, or with `case` the rows themselves.
# - A **subject** is the person, animal or thing that a row belongs to.
# - A **baseline** is an ordinary classifier of all the columns at once. Where a case
#   has several rows, it sees each column's highest and mean value, and the number of
#   rows.
# - **Cross-validation** splits the subjects into **folds**, and tests on each fold a
#   model that was fitted to the others. Those predictions are **held out**.
# - The **error** is the mean distance between the predicted and the true grade (MAE).
#   For classes without an order, it is the share of wrong labels.
# - A difference is **clear** if its 95% interval leaves out zero. The interval allows
#   for the folds' overlap.

# %% [markdown] tags=["book-only"]
# The [book's glossary](../book/glossary.md) explains the methods and further terms.

# %% [markdown] tags=["book-only"]
# ## Run it on your table
#
# Give each sample a row. Leave a view's cells blank where that view is absent, and the
# label blank where it is unknown.
#
# ```bash
# uv run mcl run own_data -p data mcl/datasets/data/bridges.csv \
#   -p label condition -p grades "[good, fair, poor]" -p subject bridge \
#   -p views "[[crack width, rut depth, surface], [scour, tilt]]" -o runs/mine
# ```
#
# Then open `runs/mine/own_data.html`. List the grades from best to worst, even if that
# is `"[9, 8, 7]"`, and leave them out if your classes have no order. If another order
# fits your data far better, the run takes yours for a mistake and stops. To keep your
# order, list the label's column in `insist`. `mcl list own_data` explains every
# parameter.
#
# ### Say whom the rows belong to
#
# Rows of one patient, animal or site are alike. If a method learnt from some of them
# and was tested on the others, it could recognise the subject, and noise would look
# predictable. Only you know who the subjects are. So if your table has an unused column
# and you have not set `subject`, the run stops and asks.
#
# | Your table | Set `subject` to |
# |---|---|
# | A column names the patient. | `patient` |
# | Each site numbers its patients from 1. | `"[site, number]"` |
# | An id such as `P01_1` holds the patient. | a new column, with `P01` alone |
# | The ids are in a column without a title. | `"column 1"`, by its position |
# | The ids are a DataFrame's unnamed index. | `index` |
# | The rows are unrelated. | `none` |
#
# ### One row per finding
#
# In this synthetic table, a patient's grade is that of her worst finding. `case` names
# the column that groups the findings.
#
# ```bash
# uv run mcl run own_data -p data mcl/datasets/data/findings.csv \
#   -p case patient -p subject patient -p label "patient grade" \
#   -p grades "[1, 2, 3, 4]" -p part_grades "finding grade" \
#   -p views "[[size, margin, calcified]]" -p shared age -p empty lowest \
#   -o runs/findings
# uv run mcl predict runs/findings mcl/datasets/data/findings.csv -o graded.csv
# ```
#
# - `case` may be several columns. To grade each breast, set it to `"[patient, side]"`,
#   and `subject` to `patient`. The label may stand on all of a case's rows, or on one.
#   If every row fills just one view, each view is a kind of finding.
# - `part_grades` is blank where a part's grade is unknown. With `case` it may be the
#   `label` column, and each case then takes the highest grade of its rows.
# - `shared` lists columns that describe the whole case, such as age. They alone do not
#   make a view present. If a case gives such a value on one row, it holds for all its
#   rows, unless that column often differs within cases.
# - With `empty` set to `lowest`, a case without a value or a tick in any view gets the
#   lowest grade. Otherwise it is refused.
#
# ### When the parts' grades are left blank
#
# If every case has the same number of parts and none is graded, the labels cannot show
# [how much the parts move together](../book/parts.md#parts-that-move-together). That is
# also so where every row has all the views. The run then grades the cases, but gives no
# grades of parts, no causes and no odds ratios.
#
# To get them, grade the parts of 20 or more cases and set `part_grades`. Or state the
# answer: set `correlated` to false for the likelihood model, or `dependence` to a
# number for the trees. On a table of views, the trees take the default `auto` as 0.
#
# ### Choose the method yourself
#
# | Your table | `method` may be |
# |---|---|
# | any | the baselines `constant`, `logistic`, `svm` and `curves`; `product` |
# | with `grades` | also the baseline `ordinal`; `likelihood`, `trees`, `online` |
# | with `grades` | also `two_classifiers`, `self_training`, `batch`, `batch_curves` |
# | with unlabelled rows | also `co_training`, `tri_training`, `em` |
# | with `case` | only the baselines, `likelihood` and `trees` |
#
# `method` may also be [your own](../book/extend.md#your-method), as `mine.py:make`.
# With `case`, it gets the rows and `cases` if its `fit` takes that argument. Otherwise
# it gets one row for each case, as the baselines do.
#
# ### One file for each kind of finding
#
# Columns are matched by name, and a file without a view's columns has no finding of
# that kind. Run this in the folder to which `mcl fetch` downloads CBIS-DDSM.
#
# ```bash
# mcl run own_data -p data "[mass_case_description_train_set.csv,
#   mass_case_description_test_set.csv, calc_case_description_train_set.csv,
#   calc_case_description_test_set.csv]" -p case patient_id -p subject patient_id \
#   -p label assessment -p part_grades assessment -p grades "[1, 2, 3, 4, 5]" \
#   -p views "[[mass shape, mass margins], [calc type, calc distribution]]" \
#   -p shared "[breast density, subtlety]" -p missing 0 -p verbatim "mass shape" \
#   -o runs/cbis
# mcl predict runs/cbis mass_case_description_test_set.csv -o masses.csv
# ```
#
# In all three columns of numbers, a 0 is off the scale, so we declare it `missing`. Two
# masses have the shape `NA` and no other description. `verbatim` keeps `NA` as a
# category, or those masses would be lost.
#
# ### In Python
#
# ```python
# import mcl_lab
#
# result = mcl_lab.grade_table(
#     "mcl/datasets/data/bridges.csv",
#     label="condition",
#     grades=["good", "fair", "poor"],
#     subject="bridge",
#     views=[["crack width:surface"], ["scour", "tilt"]],
#     output_dir="runs/bridges",
# )
# print(result.method, result.confusion, result.predictions)
# later = mcl_lab.load_run("runs/bridges").predict("mcl/datasets/data/bridges.csv")
# ```
#
# To fit an estimator yourself, get the arrays from `mcl_lab.read_table`. Its `encoding`
# reads a later file in the same way.

# %% tags=["book-only"]
import mcl
from mcl.datasets import shipped

table = mcl_lab.read_table(
    shipped.EXAMPLE,
    label="condition",
    views=[["crack width:surface"], ["scour", "tilt"]],
    grades=["good", "fair", "poor"],
)
is_labelled = table.codes >= 0
model = mcl.MaxCoupledLogit(views=table.views, classes=table.classes)
model.fit(table.X[is_labelled], table.y[is_labelled])

X_later = table.encoding.apply(shipped.EXAMPLE)
model.predict(X_later[:2]).tolist()

# %% [markdown] tags=["book-only"]
# ## What a run writes
#
# `predictions.csv` has a row for each of yours, with these columns.
#
# `row`, `file`, `subject`, `label`, and your id and case columns
# : These come from your table. As in a spreadsheet, the first row of data is usually 2.
#
# `prediction`, `held_out_prediction`
# : The label from the final model, and from the first repeat of the cross-validation.
#
# `confidence`
# : The chance that `prediction` is right, from a logistic model of the method's score
#   and the class. It is 1 where `empty` decides, and blank for a row under review.
#
# `view_1_grade` and so on, or `part_grade`
# : Each part's own grade, if the method has one.
#
# `cause`, `cause_probability`, `label_cause`
# : `cause` names the view that most likely has the predicted grade. With `case`, it
#   says whether this row does. `cause_probability` is the chance of that, if the
#   prediction is right. All tied parts count, and the lowest grade has no cause.
#   `label_cause` is the same for the recorded label.
#
# `probability_` and a label
# : The probability of each label. The predicted label gets the `confidence`. The other
#   labels share the rest in proportion to the method's own probabilities, or, if it has
#   none, to its held-out mistakes.
#
# `review`, `reason`
# : Whether you should look at this case, and why.
#
# `results.csv` has each fold's error and its number of cases. The errors of the curves
# and of the trees are in `results_curves.csv` and `results_trees.csv`. In
# `odds_ratios.csv`, the intervals allow for subjects with several cases, by a jackknife
# over the subjects. The files are UTF-8, and text that a spreadsheet would run as a
# formula starts with an apostrophe.
#
# ### Share the model
#
# Hand on `model.json` alone, in a folder. Nothing in it is executed, and it holds no
# training row. It names your columns, labels and categories, and gives each column's
# range and quantiles. It leaves out a category that only one subject has, and rounds
# the end of a range that only one subject reaches. A row with such a category is marked
# for review, since the model does not know it.
#
# Some methods need their training rows: your own, and up to 3,000 cases also `svm`,
# `two_classifiers`, `self_training`, `batch` and `tri_training`. If you name one, the
# run saves your rows in `model.npz`, and the model is fitted again on opening.
# Otherwise the run never chooses such a method, but its page tells you if one would do
# clearly better.
#
# ## A later table
#
# `mcl predict` uses the model that made `predictions.csv`, and says how the new files
# differ from the training rows. It compares each column alone, so it cannot see a wrong
# value within the usual range, or a change in what the grades mean.
#
# - It marks a row for review if a number, or its case's count of parts, lies
#   [far outside](../book/decisions.md#your-own-files) the training range. It marks all
#   rows if a whole column has left its range, as happens when its unit changes.
# - It marks a row that lacks a value or a view which no training row lacked. It marks
#   the blanks of a column that has clearly more of them than in training, or that has
#   lost all its ticks. It also marks a table in which no case has a part.
# - It marks a row in which errors such as `#N/A` leave a view empty, and gives no
#   prediction if nothing else is known of that case.
# - It refuses a table that lacks a column, unless a whole kind of finding is absent.
# - It refuses a new category. It marks the row instead if you add `-p unseen ignore`,
#   or if the model has left out a category of that column.
#
# `-p` also takes `sheet`, `missing`, `skip`, `verbatim` (for the case's columns),
# `encoding` and `decimal`. The last two default to the run's. For your own method, add
# `--method mine.py:make`. A run without a model gets one from
# `mcl run own_data -f DIR/parameters.yml -o DIR`.
#
# ## How a table is read
#
# The run refuses doubtful cells before it fits anything. Its message gives their place,
# and the parameter that settles them. It stops at a row of totals, units, notes or
# questions, at text among numbers, and at ids in a view. It also stops at categories
# that nearly match, such as `wood` and `wood.`, at ids that a spreadsheet has rounded,
# at stray quotes, and at formulas without a saved value.
#
# | In your file | How it is read |
# |---|---|
# | commas, semicolons, tabs or `\|` | by whichever brings out your columns' names |
# | several sheets | the one that has your columns' names |
# | text that is not UTF-8 | once you set `encoding`, such as `cp1252` |
# | titles, empty rows, repeated headers, R's row names | passed over |
# | the rows in `skip` | passed over; `"[a.csv=7]"` holds for one file |
# | a column written twice, alike | as one column |
# | a wrong suffix | by the file's content |
# | a merged cell | it fills its range |
# | stray spaces, letter case, `_` in a header | ignored; in `verbatim`, case counts |
# | `2` and `2.0` | as one category or class |
# | `1,5` or `1.200,5` | as numbers; for `1.200` you may be asked to set `decimal` |
# | text in a view | as categories; list numbered categories in `nominal` |
# | one text or `1`, and otherwise blank or `-` | as ticks: yes or no |
#
# ### Missing values
#
# A blank, `NA`, `N/A`, `NaN`, `null`, `?`, `.` or `-` is missing, unless it is one of
# your `grades` or stands in a `verbatim` column. In a column that also has `+`, a `-`
# is a value. An error such as `#VALUE!` is missing too, but never means that nothing
# was found. `None` is a category, but is missing among numbers.
#
# List any other mark, such as `ND` or `-999`, in `missing`. For a mark in one column
# alone, write `"[age=0]"`. The run refuses a number that looks like such a code: -999
# among measurements, 9 beside a scale of 1 to 5, or a label of -1. List it in
# `missing`, or if it is real, list its column in `insist`. `Na`, `Null` and Stata's
# `.a` may be names or gaps, so list them in `missing`, or their column in `verbatim`.
#
# A view is absent from a row in which all its cells are missing. A view of ticks alone
# is always present, unless `empty` is `lowest`.
#
# When you replay an earlier release's run, the file that it recorded is taken as given,
# and its checksum appears in `insist`. Any other file gets all the checks.
#
# ## Limits
#
# The run refuses input past a limit before it fits any model.
#
# | What | Limit |
# |---|---|
# | a table's file | 50 MB, or 500 MB unpacked for xlsx and ods |
# | blank cells up to a sheet's last filled one | 5 million, and 20 per filled cell |
# | rows, in all files together | 100,000 |
# | columns | 2,000 in the file; 1,000 in the views, counting each category |
# | rows before the header | 49 |
# | classes | 200 |
# | categories in a column | 100 |
#
# Above 3,000 cases, `svm` and `batch_curves` sit out, and the other methods use
# logistic regression in place of their SVMs.
