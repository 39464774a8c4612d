# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Max-coupled learning on crashes and bridges
#
# A road crash is as severe as its worst casualty, and a bridge is as poor as its worst part. Both
# records also keep each part's own grade. So we can show `MaxOfPartsLogit` the cases' labels
# alone, and check what it infers about their parts.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
repeats = 10  # random splits by case
train_crashes = 7800  # crashes used for training
train_bridges = 1000  # bridges used for training
few_graded = 50  # training bridges whose parts are graded, in the tables
graded = [0, 20, 50, 150, 500]  # the same, along the curve
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv and calibration.csv; empty writes nothing
# fmt: on

# %% tags=["hide-input"]
import numpy as np

import mcl
from mcl.datasets.graded_parts import load_bridges, load_crashes
from mcl.experiments import worst_part
from mcl.report import page
from mcl.report import worst_part as report

settings = page.start("worst_part", globals())
crashes, bridges = load_crashes(), load_bridges()
scores = worst_part.run(crashes, bridges, settings)
page.save(settings, results=scores.results, calibration=scores.calibration)
on_crashes = report.Comparison(scores, "crashes", crashes)
on_bridges = report.Comparison(scores, "bridges", bridges)
cured = ("correlated", settings.few_graded)

# %% [markdown]
# ## The experiment, on one split
#
# A row is a casualty, `cases` says which crash it belongs to, and `y` repeats the crash's grade.
# Asked without `cases`, the model gives each casualty's own grade, which it was never shown.

# %%
train, test = crashes.split(2000, np.random.RandomState(settings.seed))
model = mcl.MaxOfPartsLogit().fit(train.X, train.y, cases=train.cases)
expected = model.predict_proba(test.X).mean(axis=0)
expected.round(2).tolist()  # expected shares of slight, serious and fatal casualties

# %%
(np.bincount(test.grades) / len(test.grades)).round(2).tolist()  # the true shares

# %% [markdown]
# We repeat this on random splits, against these rivals. All but the pooled ones use our ordinal
# regression, so they differ from us only in how they use a case's label.
#
# | Method | Learns from |
# |---|---|
# | copied label | every part, as if it had its case's label |
# | single-part cases alone | the cases whose label is certainly their part's |
# | batch | paper A's method: each label goes to the parts that are graded highest |
# | pooled | one row per case, with each column's mean and maximum; it cannot grade parts |
# | oracle | every part's true grade |
#
# Scores are on held-out cases with several parts, and `C` is chosen within the training cases.
# *MAE* is the mean absolute error of the median grade. *Bias* is the expected grade less the true
# one. *Worst part named* is how often the part with the highest expected grade is a worst one,
# among cases whose parts differ. The 95% intervals are widened for the overlap of the splits.
#
# ## Crashes: any number of parts
#
# Police in Greater Manchester record each casualty as slight, serious or fatal. The features are
# the casualty's age, sex and way of travel, and the crash's speed limit, vehicles, light and time.

# %% tags=["hide-input"]
page.say(
    report.describe(crashes, "crashes", "casualties"),
    report.parts_from_labels(on_crashes, "casualty"),
    report.whole_cases(on_crashes, "crash"),
)
page.table(*on_crashes.table("part"))
page.table(*on_crashes.table("case"))

# %% [markdown]
# A calibration plot takes every forecast of the form "worse than grade $k$", and shows how often
# such forecasts came true. Below the diagonal a method is too gloomy, and above it too hopeful.

# %% tags=["hide-input"]
shown = [report.OURS, report.COPIED, ("pooled_boosting", 0), on_crashes.oracle]
page.figure(
    report.calibration_figure(on_crashes, shown, "Crashes"),
    "crash-calibration",
    "Forecast probability against observed share, for crashes and for their casualties.",
)

# %% [markdown]
# ## Bridges: parts that move together
#
# We forecast the 2017 grades of a Maryland bridge's deck, superstructure and substructure from its
# record of 2007: age, traffic, construction, and each part's grade at that time. There are five
# grades, from "8 or better" to "4 or worse". A plain rival says that no grade has changed.
#
# Two things make this hard. No bridge has a single part, so no label is certainly one part's. And
# the parts of a bridge age together and are rebuilt together, while the model takes them to be
# independent. The worst of three independent parts is well above the typical one, so to fit the
# labels such a model must make the typical part healthier than it is.
#
# ### Without graded parts

# %% tags=["hide-input"]
page.say(report.describe(bridges, "bridges", "parts"), report.failure(on_bridges))

# %% [markdown]
# The estimators warn when you ask for the parts' grades after such a fit.
#
# ### With some graded parts, and a case effect
#
# `correlated=True` adds one unknown effect per bridge to the scores of all its parts, and
# `part_grades` gives the grades that are known, from which the effect's size can be learnt.

# %%
train, test = bridges.split(300, np.random.RandomState(settings.seed))
known = np.where(train.cases < 30, train.grades, np.nan)
model = mcl.MaxOfPartsLogit(correlated=True, decision="median")
model.fit(train.X, train.y, cases=train.cases, part_grades=known)
float(np.abs(model.predict(test.X) - test.grades).mean().round(2))  # MAE on the parts

# %% tags=["hide-input"]
page.say(
    report.cure(on_bridges, settings.few_graded),
    report.whole_cases(on_bridges, "bridge", cured),
)
page.share(**report.headlines(on_crashes, on_bridges, settings.few_graded))

# %% [markdown]
# How many bridges should an inspector grade part by part? "Graded cases alone" is the model with a
# case effect, without the other bridges' labels. Bands are 95% intervals.

# %% tags=["hide-input"]
page.figure(
    report.annotation_figure(on_bridges),
    "graded-bridges",
    "Each method's error on the parts, against the number of bridges whose parts are graded.",
)

# %% [markdown]
# "Model per kind" gives decks, superstructures and substructures their own weights and thresholds,
# as `MaxCoupledLogit` does with views. In the other rows all parts share one model, and the
# oracle has a case effect.

# %% tags=["hide-input"]
page.table(*on_bridges.table("part", cured))
page.table(*on_bridges.table("case", cured))
shown = [cured, report.OURS, report.COPIED, ("pooled_boosting", 0), on_bridges.oracle]
page.figure(
    report.calibration_figure(on_bridges, shown, "Bridges"),
    "bridge-calibration",
    "Forecast probability against observed share, for bridges and for their parts.",
)

# %% [markdown] tags=["book-only"]
# [Mammography](mammography.ipynb) has a third data set of this kind, and
# [Cases of several parts](../book/parts.md) shows how to fit your own.
