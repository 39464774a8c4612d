# %% [markdown]
# # Try it on your table
#
# Does any of this help on your data? Give this notebook a CSV, TSV or xlsx file with one row per
# sample. Leave a view's cells blank where it is absent, and the label blank where it is unknown.
#
# ```bash
# uv run mcl run own_data -p data mcl/datasets/data/bridges.csv \
#   -p label condition -p grades "[good, fair, poor]" -p subject bridge \
#   -p views "[[crack width, rut depth, surface], [scour, tilt]]" -o runs/mine
# ```
#
# You get this page for your file, and `predictions.csv`. Leave out `grades` if your classes have no
# order. [Your files](../book/files.md) lists the formats and limits.

# %% tags=["parameters", "hide-input"]
# Parameters
data = ""  # your CSV, TSV or xlsx file; empty is a synthetic example
label = ""  # the label's column
views = []  # each view's columns, like [[a, b], [c, d]]; "a:f" is a range
grades = []  # the labels from lowest to highest, if they are ordered
subject = ""  # a column whose rows must stay on one side of a split
nominal = []  # columns of numbers that stand for categories
sheet = ""  # the workbook's sheet, if several fit
encoding = "utf-8-sig"  # of a text file, such as cp1252 or utf-16
decimal = ""  # "." or ",", if the file leaves it open
folds = 5  # folds of the cross-validation
repeats = 3  # times that it is repeated
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% [markdown]
# ## What was read
#
# Check this first: everything below depends on it.

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import pandas as pd

from mcl.experiments import own_data
from mcl.experiments.intervals import estimate
from mcl.report import page, plots
from mcl.report.style import COLOURS, GREY, NAMES
from mcl.views import present_views

settings = page.start("own_data", globals())
table = own_data.load(settings)

present = present_views(table.X, table.views)
counts = [f"{name} ({(table.codes == code).sum()})" for code, name in enumerate(table.classes)]
page.say(
    "" if settings.data else "This is the synthetic example: invented inspections of bridges, graded by the worse of deck and piers.",
    f"{len(table.X):,} rows, of which {(table.codes < 0).sum():,} are unlabelled. "
    + ("Each row counts as its own subject." if table.subjects is None else f"They belong to {len(set(table.subjects)):,} subjects."),
    f"Grades, lowest first: {', '.join(counts)}."
    if table.ordered
    else f"Classes: {', '.join(counts)}. No order was given, so the max-coupled methods do not apply; set grades to try them.",
    "The label -1 counts as a class. If it means unlabelled, leave those cells blank." if "-1" in table.classes and not table.ordered else "",
    ", ".join(f"View {v + 1} is in {count:,} rows" for v, count in enumerate(present.sum(axis=0))).replace(", View", ", view")
    + f", and {present.all(axis=1).sum():,} rows have every view.",
)
page.table(table.columns.set_index("column"), "The views' columns.")

# %% [markdown]
# ## Which method to use
#
# Every method runs at settings fixed in advance, on the same folds, with no subject on both sides. The
# baselines use all columns at once. We recommend a method only if it beats the best baseline by more than
# its 95% interval, which is widened for the folds' overlap and for the number of methods tried.

# %% tags=["hide-input"]
comparison = own_data.compare(table, settings)
page.save(settings, results=comparison.errors, predictions=comparison.predictions)

errors = comparison.errors.pivot_table("error", ["repeat", "fold"], "method", sort=False)
measure = "mean absolute error in grades" if table.ordered else "share of wrong labels"
baseline, challenger = NAMES[comparison.baseline], NAMES[comparison.challenger]
page.say(
    f"Use {challenger}. It beats the best baseline, {baseline}."
    if comparison.chosen == comparison.challenger
    else f"No method clearly beats the baseline: use {baseline}. The best of the others is {challenger}.",
    f"The {measure} is {errors[comparison.challenger].mean():.3f} for {challenger} and {errors[comparison.baseline].mean():.3f} "
    f"for the baseline, an advantage of {comparison.advantage:+.3f}."
    + (" More labelled rows could settle it." if comparison.advantage.mean > 0 and not comparison.advantage.sign else ""),
)

# %% tags=["hide-input"]
names = {method: f"baseline: {NAMES[method]}" if method in own_data.BASELINES else NAMES[method] for method in errors}
fig, ax = plt.subplots(figsize=(6.6, 1 + 0.27 * len(names)))
overlap = 1 / (settings.folds - 1)
colours = {name: GREY if method in own_data.BASELINES else COLOURS[method] for method, name in names.items()}
plots.dots(ax, errors.rename(columns=names), colours, overlap=overlap)
ax.set(xlabel=measure, title="Your table" if settings.data else "The synthetic example")
page.figure(fig, "errors", "Cross-validated error of each baseline and method, with 95% intervals.")
summary = {name: f"{estimate(errors[method], overlap=overlap):.3f}" for method, name in names.items()}
page.table(pd.Series(summary).to_frame("error"), f"Cross-validated {measure}.")

# %% [markdown]
# ## Predictions
#
# `prediction` comes from the recommended method fitted to the whole table, so on labelled rows it looks
# better than it is. `held_out_prediction` comes from a fit that did not see the row or its subject.

# %% tags=["hide-input"]
page.table(comparison.predictions.head(8).set_index("row"), "The first rows of predictions.csv, numbered as in your file.")
