# ---
# jupyter:
#   findings_for: sha256-c4b307115e026dd7
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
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
# **Given each part's grade of ten years before, our trees grade a bridge's parts about as well as
# the best simple rival.** They miss by 0.445 on average, and the mean of two simpler forecasts by
# 0.461; the lead is clear only in log loss. Without those old grades they miss by 0.623, and that
# rival by 0.567. On crashes, simple rivals tie with us.
#
# We designed the model after seeing results on these data, so expect less of it on yours. On
# mammograms, the same default procedure loses.

# %% [markdown]
# The *dependence* says how much parts move together, and a larger disc marks a value that the
# labels chose more often. An *oracle* learns from every part's true grade. The *error* is the mean
# distance from that grade, and the *log loss* is minus the logarithm of the probability that a
# method gave to that grade. Lower is better for both.

# %% tags=["hide-input"]
from __future__ import annotations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit

import mcl
import mcl_lab as lab
from mcl.parts.identifiability import trusting_the_labels
from mcl_lab.studies.data import load
from mcl_lab.studies.part_methods import CURVE, N_FOLDS, Learners
from mcl_lab.studies.part_scores import TREES, as_files, score
from mcl_lab.studies.part_show import LOGIT, METHODS, POOLED, Scoreboard, counts, title

# %% [markdown] tags=["book-only"]
# ## The parameters
#
# Change one here, or [from the command line](../book/rerun.md).

# %% tags=["parameters"]
repeats = 10  # random splits by case
train_crashes = 7800  # crashes used for training
train_bridges = 1000  # bridges used for training
few_graded = 50  # training bridges whose parts are graded, in the comparisons
graded = [0, 20, 50, 150, 500]  # the same, along the curve
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv and the other tables; empty writes nothing

# %% [markdown]
# ## One case, by hand
#
# Suppose that 51% of the bridges of some type have three sound parts. If the parts age
# independently, each is sound 80% of the time, as $0.8^3$ is 0.51. If they age in step, each is
# sound exactly when its bridge is, and we may as well copy the label.
#
# `MaxOfPartsBoosting` covers the range between with Gumbel's copula, the usual way to join maxima.
# Let $F_i$ be the probability that part $i$ has at most some grade, and $P$ that the whole case
# has. For a dependence $\tau$ between 0 and 1, and $\theta = 1 / (1 - \tau)$,
#
# $$(-\log P)^\theta = \sum_i (-\log F_i)^\theta.$$
#
# | Dependence | A part is sound | A part of an unsound bridge is unsound |
# |---|---|---|
# | 0 | 80% | 41% |
# | 0.5 | 68% | 66% |
# | near 1 | 51% | 100% |
#
# All three rows fit the same labels, so a wrong dependence makes every part look too healthy or too
# poor. The trees learn $F$ from a part's features. So does our linear *logit*, whose parts move
# together through a *case effect*, an unknown amount that is added to all their scores.
#
# ## The data
#
# We forecast the 2017 grades of a Maryland bridge's deck, superstructure and substructure, in five
# steps from "8 or better" to "4 or worse". The features are from 2007: age, traffic, construction
# and each part's *old grade*.
#
# Police in Greater Manchester record each casualty as slight, serious or fatal. The features are
# age, sex and way of travel, and the crash's speed limit, vehicles, light, time and year.

# %%
study = lab.start("worst_part", globals())
if not (200 <= train_crashes <= 14_000 and 100 <= train_bridges <= 3500):
    raise ValueError(
        "train_crashes must be from 200 to 14000, and train_bridges from 100 to 3500."
    )
if few_graded < N_FOLDS or max(few_graded, *graded) > train_bridges:
    raise ValueError(
        f"graded and few_graded ({N_FOLDS} or more) cannot exceed train_bridges."
    )
data = {"bridges": load("bridges"), "crashes": load("crashes")}
study.show("data", "The two data sets.", counts(data))

# %% [markdown]
# ## The experiment
#
# We score held-out cases that have several parts, and a ± is a 95% interval for new cases.
# `Learners` tunes our two models, and builds their simpler rivals. A forecast is filed under its
# method and its number of graded cases.

# %%
logit = mcl.MaxOfPartsLogit(decision="median")
trees = mcl.MaxOfPartsBoosting(decision="median")


def crash_split(repeat):
    train, test = data["crashes"].split(
        train_crashes, mcl.task_rng(seed, "crashes", repeat)
    )
    learners = Learners(train, test, logit, trees)
    logits = {("likelihood", 0): learners.likelihood()} | learners.baselines()
    logits["oracle", train_crashes] = learners.graded_alone(train_crashes)
    return score(logits, learners.like_with_like(logits), test).assign(data="crashes")


# %% [markdown]
# On bridges the logit may also have a model for each kind of part, and gets some parts' grades.


# %%
def bridge_split(repeat):
    learners, per_kind = (
        Learners(
            *bridges.split(train_bridges, mcl.task_rng(seed, "bridges", repeat)),
            logit,
            trees,
        )
        for bridges in (data["bridges"], data["bridges"].with_a_view_per_kind())
    )
    logits = learners.baselines()
    logits["per_kind", 0] = per_kind.likelihood()
    logits["per_kind_correlated", few_graded] = per_kind.likelihood(
        few_graded, correlated=True
    )
    for n_graded in sorted({0, few_graded, *graded}):
        logits["likelihood", n_graded] = learners.likelihood(n_graded)
        logits["correlated", n_graded] = learners.likelihood(n_graded, correlated=True)
        if n_graded >= N_FOLDS:
            logits["graded_alone", n_graded] = learners.graded_alone(
                n_graded, correlated=True
            )
    logits["oracle", train_bridges] = learners.graded_alone(
        train_bridges, correlated=True
    )
    further = learners.like_with_like(logits) | learners.without_earlier_grades()
    return score(logits, further, learners.test).assign(data="bridges")


scores = pd.concat(
    study.map(one, repeat=range(repeats)) for one in (bridge_split, crash_split)
)
bridges, crashes = (Scoreboard(scores, name, parts) for name, parts in data.items())

# %% [markdown]
# ## How much do parts move together?
#
# We fit every dependence, and mark the one that the log loss on held-out training cases picks.

# %% tags=["headline"]
fig, axes = plt.subplots(2, 2, figsize=(5.6, 5.2), sharex=True)
bridges.draw_dependence(axes[0])
crashes.draw_dependence(axes[1])
plt.setp(axes[-1], xlabel="dependence")
fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
alt = "Error and log loss on the parts against the dependence, for bridges and crashes."
study.show("dependence", alt, fig)
study.show("bridge-curve", "The trees on bridges, at each dependence.", bridges.curve())
study.show("crash-curve", "The trees on crashes, at each dependence.", crashes.curve())

# %% [markdown] tags=["findings"]
# On bridges the labels always chose 0.4 or more, which suits the parts, though the case log loss
# that guides them hardly changes. On crashes the dependence barely matters.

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
# | no old grades | is the trees, or their rival, without each part's grade of 2007 |
# | logit, oracle | has a case effect on bridges, if that does better within the training cases |

# %% tags=["hide-input"]
COPIED, UNCHANGED = ("copied_label", 0), ("unchanged", 0)
alike = [
    (method, 0) for method in ("trees_0", "trees_copied", "trees_sized", "trees_mean")
]
study.show(
    "bridge-scores", "Bridges. Only the oracles saw a part's grade.", bridges.means()
)
rivals = [
    *alike,
    ("logit", 0),
    bridges.oracle,
    ("trees_oracle", train_bridges),
    UNCHANGED,
]
blind = bridges.on_parts(("blind", 0), [("blind_copied", 0), ("blind_mean", 0)])
study.show("bridges", "Bridges.", bridges.against(TREES, rivals) + blind)

# %% [markdown] tags=["findings"]
# The trees beat the mean of two, and independent parts, clearly only in log loss, where their own
# oracle clearly beats them. Just repeating the old grades misses by 0.487. When neither has
# the old grades, the trees are not clearly better than the copied label.

# %% tags=["hide-input"]
study.show(
    "crash-scores", "Crashes. Only the oracles saw a part's grade.", crashes.means()
)
study.show("crashes", "Crashes.", crashes.against(TREES, [*alike, crashes.oracle]))

# %% [markdown] tags=["findings"]
# In log loss the trees clearly beat the copied label, but not once that knows the crash's size. For
# a whole case's grade they tie with pooled boosting, on both data sets.

# %% [markdown]
# A calibration plot shows how often forecasts of "worse than this grade" came true. Below the
# diagonal a method is too gloomy, and above it too hopeful.

# %% tags=["hide-input"]
for name, board in {"bridge": bridges, "crash": crashes}.items():
    alt = f"Forecast against observed share, for {board.name} and their parts."
    study.show(
        f"{name}-calibration",
        alt,
        board.calibration_figure([TREES, LOGIT, COPIED, POOLED]),
    )

# %% [markdown] tags=["findings"]
# On bridges, independent parts are too hopeful and copied labels too gloomy. The trees lie between.

# %% [markdown]
# ## When the label is known
#
# We ask `predict_given_label` how many casualties of the test crashes were serious or fatal.

# %% tags=["hide-input"]
names = {(method, 0): f"trees, dependence {value:g}" for method, value in CURVE.items()}
table = {
    name: {
        "part log loss": f"{crashes.estimate(entry, 'given_log_loss'):.3f}",
        "expected ÷ true number": f"{crashes.estimate(entry, 'given_above_lowest'):.2f}",
    }
    for entry, name in (names | {TREES: title(TREES), LOGIT: title(LOGIT)}).items()
}
study.show(
    "given-label", "Casualties, given their crash's label.", pd.DataFrame(table).T
)

# %% [markdown] tags=["findings"]
# Here the dependence matters. Independent parts expect only 0.79 of the true number, and the chosen
# dependence 1.07 ± 0.33, which is nearer but unsteady.

# %% [markdown]
# ## When can labels reveal the dependence?
#
# We draw synthetic cases from the model itself, and let the labels choose the dependence. The
# *bias* is the parts' expected grade less the true one.


# %%
def joined_uniforms(cases, dependence, rng):
    """Draw from the copula: the parts of a case share one positive stable variable."""
    alpha = 1 - dependence
    angle = rng.uniform(0, np.pi, cases.max() + 1)
    scale = (np.sin(dependence * angle) / rng.exponential(size=len(angle))) ** (
        dependence / alpha
    )
    stable = scale * np.sin(alpha * angle) / np.sin(angle) ** (1 / alpha)
    return np.exp(-((rng.exponential(size=len(cases)) / stable[cases]) ** alpha))


def one_draw(sizes, truth, repeat):
    rng = mcl.task_rng(seed, "simulated parts", sizes, truth, repeat)
    cases = np.repeat(np.arange(600), np.resize(SIZES[sizes], 600))
    X = rng.normal(size=(len(cases), 1))
    cdfs = expit([0.5, 2.5] - X)
    grades = (joined_uniforms(cases, truth, rng)[:, None] > cdfs).sum(axis=1)
    y = pd.Series(grades).groupby(cases).transform("max")
    model = mcl.MaxOfPartsBoosting(classes=range(3)).fit(X, y, cases)
    with trusting_the_labels():
        bias = (model.predict_proba(X) @ range(3) - (1 - cdfs).sum(axis=1)).mean()
    return [{"chosen": model.dependence_, "bias": round(bias, 8)}]


SIZES = {"always 3": [3], "1 to 6": [1, 2, 3, 4, 5, 6]}
simulated = study.map(
    one_draw, sizes=SIZES, truth=[0.0, 0.6], repeat=range(min(repeats, 5))
)

# %% tags=["hide-input"]
table = {
    (f"{sizes} parts", f"dependence {truth:g}"): {
        "chosen": f"{rows.chosen.min():g} to {rows.chosen.max():g}",
        "bias in grades": f"{rows.bias.min():+z.2f} to {rows.bias.max():+z.2f}",
    }
    for (sizes, truth), rows in simulated.groupby(["sizes", "truth"], sort=False)
}
study.show(
    "simulation", "Synthetic cases: the range over a few draws.", pd.DataFrame(table).T
)

# %% [markdown] tags=["findings"]
# With three parts in every case, as in bridges, the choice ran from 0 to 0.6 whatever the truth.
# When the number varied, it was never more than 0.2 away. So the good choice on bridges may be
# luck.

# %% [markdown]
# ## Grading some parts
#
# The logit gets the parts' grades of ever more bridges. "Graded cases alone" gets no other label.

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(5.2, 4.6))
for method, marker in (("correlated", "o"), ("likelihood", "s"), ("graded_alone", "^")):
    numbers = [n_graded for other, n_graded in bridges.entries if other == method]
    means = [
        bridges.estimate((method, n_graded), "part_mae").mean for n_graded in numbers
    ]
    name, colour = METHODS[method]
    ax.plot(numbers, means, color=colour, marker=marker, markersize=4, label=name)
for entry, dashes in {
    TREES: "-",
    COPIED: "-.",
    UNCHANGED: ":",
    bridges.oracle: "--",
}.items():
    name, colour = METHODS[entry[0]]
    ax.axhline(
        bridges.estimate(entry, "part_mae").mean, ls=dashes, color=colour, label=name
    )
numbers = sorted({0, few_graded, *graded})
ax.set_xscale("symlog", linthresh=20, linscale=0.5)
ax.set_xticks(numbers, map(str, numbers))
ax.minorticks_off()
ax.set(
    xlabel=f"bridges with graded parts, of {train_bridges:,}", ylabel="error in grades"
)
ax.set(title="Mean error on a bridge's parts", xlim=(-2, 1.15 * numbers[-1]))
fig.legend(loc="outside lower center", ncols=2, columnspacing=1)
alt = "Error on the parts against the number of bridges with graded parts."
study.show("graded-bridges", alt, fig)

columns = {"dependence": "size of the effect", "part_mae": "part error"}
table = bridges.means(columns, [("correlated", n_graded) for n_graded in numbers])
study.show("effects", "The logit's case effect on bridges.", table)
cheaper = [("mean", 0), ("graded_alone", few_graded)]
gaps = [
    bridges.compare(("correlated", few_graded), rival, "part_mae") for rival in cheaper
]
study.show("few-graded", "", gaps)

# %% [markdown] tags=["findings"]
# From labels alone the logit finds no case effect, where 500 graded bridges put it at 2.543. With
# 50 it is no better than the mean of two, which needs none, or than those bridges alone.

# %% [markdown]
# ## Two flaws in the data
#
# Bridges built after 2007 are replacements under an old number. Here we score them apart.

# %% tags=["hide-input"]
n_replaced = len(set(data["bridges"].cases[data["bridges"].is_replaced]))
columns = {
    "part_mae": "all",
    "replaced_mae": f"{n_replaced} replaced",
    "kept_mae": "the rest",
}
table = bridges.means(
    columns, [TREES, ("trees_copied", 0), LOGIT, bridges.oracle, UNCHANGED]
)
study.show("replacements", "Error on the parts of bridges.", table)

# %% [markdown] tags=["findings"]
# Without the 114 replacements, the trees miss by 0.402 and the old grade by only 0.417.

# %% [markdown]
# Serious casualties grow more common, and the Department for Transport warns that police
# reporting has changed. Our splits mix the years, so these scores may not hold for later crashes.

# %% tags=["hide-input"]
years = data["crashes"].X[:, -1].astype(int)
shares = (
    pd.Series(data["crashes"].grades > 0).groupby(years).mean().map("{:.0%}".format)
)
study.show("years", "Casualties by year.", shares.to_frame("serious or fatal").T)
simulation = simulated[["sizes", "truth", "repeat", "chosen", "bias"]]
study.save(**as_files(scores), simulation=simulation)

# %% [markdown] tags=["findings"]
# ## What to do
#
# | If you want | Use |
# |---|---|
# | only the grades of whole cases | boosting on pooled columns |
# | the parts' grades, roughly | the mean of two, or their old grades: neither erred clearly more |
# | the parts' probabilities, from many cases and good features | `MaxOfPartsBoosting` |
# | odds ratios | `MaxOfPartsLogit` |
#
# Unless you have many cases of varying size and similar parts, check the dependence on graded ones.

# %% [markdown] tags=["book-only"]
# See also [the same models on mammograms](mammography.ipynb), [the guide](../book/parts.md) and the
# [glossary](../book/glossary.md).
