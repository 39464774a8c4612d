# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Grading the parts of bridges and crashes
#
# A bridge is as poor as its worst part, and a road crash is as severe as its worst casualty. We
# show a model only that overall grade, the *label* of the *case*, and ask it for the grade of
# each *part*. The parts' recorded grades let us check its answers.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# **With no part graded, boosted trees grade the parts as well as a linear model that was shown
# every part's grade.** On bridges the trees miss a part's grade by 0.445 on average, that linear
# model by 0.444, and trees that copy the label to every part by 0.555. But repeating a part's grade
# of ten years before misses by 0.487, and averaging two simpler forecasts by 0.461, and neither is
# clearly worse than ours. On crashes, simple rivals tie with us.
#
# The trees have one parameter for how much parts move together. The labels chose it well here,
# but badly on mammograms. We designed the model after seeing results on these data, so expect
# less of it on yours.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
repeats = 10  # random splits by case
train_crashes = 7800  # crashes used for training
train_bridges = 1000  # bridges used for training
few_graded = 50  # training bridges whose parts are graded, in the comparisons
graded = [0, 20, 50, 150, 500]  # the same, along the curve
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv and the other tables; empty writes nothing
# fmt: on

# %% tags=["hide-input"]
import mcl_lab

study = mcl_lab.start("worst_part", globals())
study.run()

# %% [markdown]
# ## One case, by hand
#
# Suppose that 51% of the bridges of some type are sound, which means that all three of their parts
# are. If the parts age independently, each is sound 80% of the time, as $0.8^3$ is 0.51. If they
# age in step, each is sound exactly when its bridge is, and we may as well copy the label.
#
# `MaxOfPartsBoosting` covers the range between these with Gumbel's copula, the usual way to join
# maxima. Let $F_i$ be the probability that part $i$ has at most some grade, and $P$ the probability
# that the whole case has. For a *dependence* $\tau$ between 0 and 1, and $\theta = 1 / (1 - \tau)$,
#
# $$(-\log P)^\theta = \sum_i (-\log F_i)^\theta.$$
#
# At $\tau = 0.5$ our three parts give $P = F^{\sqrt 3}$, and so $F = 0.68$.
#
# | Dependence | A part is sound | A part of an unsound bridge is unsound |
# |---|---|---|
# | 0 | 80% | 41% |
# | 0.5 | 68% | 66% |
# | near 1 | 51% | 100% |
#
# All three rows fit the same labels, so a wrong dependence makes every part look too healthy or too
# poor. The trees learn $F$ from a part's features, by making the labels likely. Our linear model,
# `MaxOfPartsLogit`, does the same with an ordinal logit and independent parts.
#
# ## The data and the scores
#
# We forecast the 2017 grades of a Maryland bridge's deck, superstructure and substructure from
# its record of 2007: age, traffic, construction and each part's grade at that time. Inspectors
# count down from 9, so we reverse their scale, and use five grades from "8 or better" to "4 or
# worse".
#
# Police in Greater Manchester record each casualty as slight, serious or fatal. The features are
# the casualty's age, sex and way of travel, and the crash's speed limit, vehicles, light, time and
# year.

# %% tags=["remove-input"]
study.show("data", "The two data sets.")

# %% [markdown]
# We score randomly held-out cases that have several parts. The *error* is the mean distance, in
# grades, from the median of a forecast to the truth. The *log loss* is minus the logarithm of the
# probability given to the true grade. Lower is better for both. A ± is a 95% interval for new
# cases.
#
# ## How much do parts move together?
#
# In each split, the labels choose the dependence with the least log loss on held-out training
# cases. An *oracle* is trained on every part's true grade.

# %% tags=["remove-input"]
study.show(
    "dependence", "Error and log loss on the parts against the dependence, for bridges and crashes."
)
study.show("bridge-curve", "The trees on bridges, at each dependence.")
study.show("crash-curve", "The trees on crashes, at each dependence.")

# %% [markdown] tags=["findings"]
# A larger disc means that more splits chose that value. On bridges the labels always chose 0.4 or
# more, where the parts' log loss is lowest, but on slight evidence: the case log loss hardly
# changes. On crashes the dependence barely moves these scores.

# %% [markdown]
# ## Against simpler rivals
#
# | Rival | What it does |
# |---|---|
# | copied label | trains as if every part had its case's label |
# | copied label and size | also learns from the case's size, then grades each part as if alone |
# | mean of two | averages the forecasts of "independent parts" and "copied label" |
# | single-part cases | trains on the cases whose label is certainly their part's |
# | batch | gives each label to the parts that it grades highest, as paper A does |
# | pooled | learns the label from each column's mean and maximum; it grades no parts |
# | grades unchanged | repeats each part's grade of 2007 |
# | constant | ignores the features, and forecasts the shares of the labels |
#
# On bridges the logit may also have a *case effect*, an unknown amount that is added to the scores
# of all three parts, or a model for each kind of part. Its oracle has a case effect only if that
# does better within the training cases.

# %% tags=["remove-input"]
study.show("bridge-scores", "Bridges. Only the oracles saw a part's grade.")
study.show("bridges", "Bridges.")

# %% [markdown] tags=["findings"]
# The trees beat the mean of two, and independent parts, clearly only in log loss. Their own oracle
# shows that graded parts still have something to add.

# %% tags=["remove-input"]
study.show("crash-scores", "Crashes. Only the oracles saw a part's grade.")
study.show("crashes", "Crashes.")

# %% [markdown] tags=["findings"]
# Most casualties are slight, so only the log loss tells the methods apart. Ours clearly beats the
# copied label, but not once that is told the crash's size. For the grade of a whole case, the trees
# tie with pooled boosting on both data sets.

# %% [markdown]
# A calibration plot shows how often forecasts of "worse than this grade" came true. Below the
# diagonal a method is too gloomy, and above it too hopeful.

# %% tags=["remove-input"]
study.show("bridge-calibration", "Forecast against observed share, for bridges and their parts.")
study.show(
    "crash-calibration", "Forecast against observed share, for crashes and their casualties."
)

# %% [markdown] tags=["findings"]
# On bridges, independent parts are too hopeful and copied labels too gloomy. The trees lie between
# them, near the diagonal.

# %% [markdown]
# ## When the label is known
#
# We ask `predict_given_label` how many casualties of the test crashes were serious or fatal.

# %% tags=["remove-input"]
study.show("given-label", "Casualties, given their crash's label.")

# %% [markdown] tags=["findings"]
# Here the dependence matters. Independent parts expect only 0.79 of the true number, and the chosen
# dependence 1.11 ± 0.27, which is nearer but unsteady.

# %% [markdown]
# ## When can labels reveal the dependence?
#
# We draw synthetic cases from the model itself, with one feature and a known dependence, and let
# the labels choose. The *bias* is the parts' expected grade less the true one.

# %% tags=["remove-input"]
study.show("simulation", "Synthetic cases: the range over a few draws.")

# %% [markdown] tags=["findings"]
# When every case had three parts, as bridges do, the choice ran from 0 to 0.6 whatever the truth.
# When the number of parts varied, it was never more than 0.2 away. Labels reveal the dependence
# mainly by how fast they worsen as cases grow, so the good choice on bridges may be luck.

# %% [markdown]
# ## Grading some parts
#
# We give the logit the parts' grades of more and more training bridges. "Graded cases alone" leaves
# out the other bridges' labels.

# %% tags=["remove-input"]
study.show("graded-bridges", "Error on the parts against the number of bridges with graded parts.")
study.show("effects", "The logit's case effect on bridges.")
study.show("few-graded")

# %% [markdown] tags=["findings"]
# From labels alone the logit puts the case effect at 0.000 in every split, where 500 graded bridges
# put it at 2.543. But with 50 graded bridges it is no better than the mean of two, which needs
# none, or than those bridges alone.

# %% [markdown]
# ## Two flaws in the data
#
# Bridges built after 2007 are replacements under an old number. We train with them, and here
# score them apart.

# %% tags=["remove-input"]
study.show("replacements", "Error on the parts of bridges.")

# %% [markdown] tags=["findings"]
# Without the 114 replacements, the trees' lead over the old grade shrinks: they miss by 0.402, and
# the old grade by 0.417.

# %% [markdown]
# Serious casualties grow more common, and the Department for Transport warns that police
# reporting has changed. Our splits mix the years, so these scores may not hold for later crashes.

# %% tags=["remove-input"]
study.show("years", "Casualties by year.")

# %% [markdown] tags=["book-only"]
# ## The calls
#
# A row is a casualty, `cases` says which crash it belongs to, and `y` repeats the crash's label.

# %% tags=["book-only"]
import numpy as np

import mcl
from mcl.datasets.graded_parts import load_crashes

train, test = load_crashes().split(3000, np.random.RandomState(0))
model = mcl.MaxOfPartsBoosting(dependence="estimate").fit(train.X, train.y, cases=train.cases)
model.dependence_

# %% [markdown] tags=["book-only"]
# We count the slight, serious and fatal casualties from their features, given the labels too, and
# in truth. On this small training set the labels choose too strong a dependence, so the second
# count overshoots.

# %% tags=["book-only"]
own = model.predict_proba(test.X)
given = model.predict_given_label(test.X, test.y, test.cases)
np.array([own.sum(axis=0), given.sum(axis=0), np.bincount(test.grades)]).round().astype(int)

# %% [markdown]
# ## What to do
#
# | If you want | Use |
# |---|---|
# | only the grades of whole cases | boosting on pooled columns |
# | the parts' grades, from many cases | `MaxOfPartsBoosting` |
# | odds ratios, or the parts' grades from few cases | `MaxOfPartsLogit` |
#
# Fit the trees at a low and a high dependence. If the parts' grades move enough to matter, grade
# some parts and check against those. Trust `dependence="estimate"` only if you have many cases of
# varying size, and the parts of large cases are like those of small ones.

# %% [markdown] tags=["book-only"]
# [On mammograms](mammography.ipynb) they differ. See also [the guide](../book/parts.md) and the
# [glossary](../book/glossary.md).
