# ---
# jupyter:
#   findings_for: sha256-c294ddcf5e026dd7
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 2 minutes
# ---

# %% [markdown]
# # Grading the parts of bridges and crashes
#
# A bridge is as poor as its worst part, and a road crash is as severe as its worst
# casualty. We show a model only that overall grade, the *label* of the *case*, and ask
# it for the grade of each *part*. The parts' recorded grades let us check its answers.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# **Our boosted trees grade parts about as well as a simple rival does.** On bridges
# they miss by 0.445 of a grade, and the mean of two simpler forecasts by 0.461. The
# trees' lead is clear only in log loss, and only when they know each part's grade of
# ten years before. On crashes, simple rivals tie with them. We designed the model after
# seeing results on these data, so expect less of it on yours.

# %% [markdown]
# The *error* is the mean distance from the true grade, and the *log loss* is minus the
# logarithm of the probability that a method gave to that grade. The *dependence* says
# how much the parts of a case move together. One rival assumes *independent parts*,
# another gives each part the *copied label* of its case, and the *mean of two* averages
# their forecasts. An *oracle* is shown every part's true grade.

# %% [markdown] tags=["book-only"]
# [The guide](../book/parts.md#parts-that-move-together) works through a case by hand.

# %% [markdown] tags=["book-only"]
# ## The parameters

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from scipy.special import expit

import mcl
import mcl_lab as lab
from mcl.parts.copula import joined_uniforms
from mcl.parts.identifiability import trusting_the_labels
from mcl.parts.tuning import N_FOLDS
from mcl_lab.studies.data import load
from mcl_lab.studies.part_methods import Learners
from mcl_lab.studies.part_scores import TREES, as_files, score
from mcl_lab.studies.part_show import Scoreboard, counts, rivals_figure, ungraded

# %% tags=["parameters"]
# The experiment
repeats = 10  # random splits by case
seed = 0  # fixes every random draw
train_crashes = 7800  # crashes used for training
train_bridges = 1000  # bridges used for training

# Grading some parts
few_graded = 50  # training bridges whose parts are graded, in the comparisons
graded = [0, 20, 50, 150, 500]  # further such numbers, for the table

# The run
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for the results; empty writes nothing

# %% [markdown]
# ## The data
#
# We forecast the 2017 grades of a Maryland bridge's deck, superstructure and
# substructure, on a scale of five. The features are from 2007: age, traffic,
# construction and each part's *old grade*. In the second data set, police in Greater
# Manchester have recorded each casualty of a crash as slight, serious or fatal. A
# casualty's features describe the person and the crash.

# %% tags=["hide-input"]
study = lab.start("worst_part", globals())
if not (200 <= train_crashes <= 14_000 and 100 <= train_bridges <= 3500):
    raise ValueError(
        "train_crashes must be from 200 to 14000, and train_bridges from 100 to 3500."
    )
if few_graded < N_FOLDS or max(few_graded, *graded) > train_bridges:
    raise ValueError(
        f"graded and few_graded ({N_FOLDS} or more) cannot exceed train_bridges."
    )
numbers_graded = sorted({0, few_graded, *graded})
data = {"bridges": load("bridges"), "crashes": load("crashes")}
study.show("data", "The size of the two data sets.", counts(data), folded=True)

# %% [markdown]
# ## The experiment
#
# `Learners` fits our trees and our linear model, the *logit*, with the rivals below. We
# score them on held-out cases of several parts.
#
# | Rival | What it does |
# |---|---|
# | independent parts | assumes a dependence of 0 |
# | copied label | trains as if every part had its case's label |
# | copied label and size | does so too, and corrects for the number of parts |
# | mean of two | averages the forecasts of "independent parts" and "copied label" |
# | grades unchanged | repeats each part's old grade |
# | oracle | learns from every part's true grade, which no real method can |
#
# Every bridge has three parts, so its label cannot show the dependence, and our models
# refuse to grade those parts unless you state it. This page lifts that refusal, to
# measure the dependence that the labels choose. Every `MaxOfPartsBoosting` on the page
# uses `tree_settings`.

# %%
tree_settings = {"max_depth": 3, "learning_rate": 0.2, "min_samples_leaf": 20}


def crash_split(repeat):
    rng = mcl.task_rng(seed, "crashes", repeat)
    train, test = data["crashes"].split(train_crashes, rng)
    learners = Learners(train, test, tree_settings)
    # A forecast is filed under its method and its number of graded cases.
    logits = {("likelihood", 0): learners.likelihood()} | learners.baselines()
    logits["oracle", train_crashes] = learners.graded_alone(train_crashes)
    trees = learners.like_with_like(logits)
    return score(logits, trees, test).assign(data="crashes")


# %% [markdown]
# On bridges, the logit also gets the parts' grades of some training cases.


# %%
def bridge_learners(bridges, repeat):
    rng = mcl.task_rng(seed, "bridges", repeat)
    train, test = bridges.split(train_bridges, rng)
    return Learners(train, test, tree_settings)


def bridge_split(repeat):
    learners = bridge_learners(data["bridges"], repeat)
    per_kind = bridge_learners(data["bridges"].with_a_view_per_kind(), repeat)
    logits = learners.baselines()
    logits["per_kind", 0] = per_kind.likelihood()
    effect = {"correlated": True}  # lets the parts of a case move together
    logits["per_kind_correlated", few_graded] = per_kind.likelihood(
        few_graded, **effect
    )
    for n in numbers_graded:
        logits["likelihood", n] = learners.likelihood(n)
        logits["correlated", n] = learners.likelihood(n, **effect)
        if n >= N_FOLDS:
            logits["graded_alone", n] = learners.graded_alone(n, **effect)
    logits["oracle", train_bridges] = learners.graded_alone(train_bridges, **effect)
    trees = learners.like_with_like(logits) | learners.without_earlier_grades()
    return score(logits, trees, learners.test).assign(data="bridges")


bridge_scores = study.map(bridge_split, repeat=range(repeats))
crash_scores = study.map(crash_split, repeat=range(repeats))
study.save(**as_files(pd.concat([bridge_scores, crash_scores])))
bridges = Scoreboard(bridge_scores, "bridges", data["bridges"])
crashes = Scoreboard(crash_scores, "crashes", data["crashes"])

# %% [markdown]
# ## Against simpler rivals

# %% tags=["headline", "hide-input"]
rivals = ungraded("trees_0", "trees_copied", "trees_sized", "trees_mean", "unchanged")
panels = {board: [*rivals, board.trees_oracle] for board in (bridges, crashes)}
caption = (
    "Each rival's score on the parts (dots) beside that of our trees (upright line). "
    "Lower is better. A bar is the 95% interval of the difference, so a bar that "
    "crosses the line is a tie."
)
study.show("rivals", caption, rivals_figure(panels), data="trees")

# %% [markdown] tags=["findings"]
# On bridges, the trees tie in error with the mean of two, the old grades and their own
# oracle (Figure 1). Without the old grades they miss by 0.623, and the mean of two by
# 0.567 (Table 2). On crashes their one clear lead is in log loss, over the plain copied
# label, and even a constant forecast errs by just 0.156 (Table 4). For a whole case,
# they tie with boosting on *pooled* columns, which are each feature's mean and maximum
# over the parts.

# %% tags=["hide-input"]
alike = ungraded("trees_0", "trees_copied", "trees_sized", "trees_mean")
on_bridges = bridges.against(
    TREES,
    [*alike, ("logit", 0), bridges.oracle, bridges.trees_oracle, ("unchanged", 0)],
)
on_bridges += bridges.on_parts(("blind", 0), ungraded("blind_copied", "blind_mean"))
on_crashes = crashes.against(TREES, [*alike, crashes.oracle, crashes.trees_oracle])

for board, comparisons in {bridges: on_bridges, crashes: on_crashes}.items():
    name = board.name
    caption = f"Every method on {name}. Some rows come from results.csv."
    study.show(f"{name}-scores", caption, board.means(), data="trees", folded=True)
    study.show(name, f"The trees against rivals on {name}.", comparisons, folded=True)

# %% [markdown]
# ## Can the labels choose the dependence?
#
# We draw synthetic cases with a known dependence, and see what the labels choose. The
# *bias* is the parts' expected grade less the true one.

# %% tags=["hide-input"]
SIZES = {"always 3": [3], "1 to 6": [1, 2, 3, 4, 5, 6]}
N_CASES = 600


def one_draw(sizes, truth, repeat):
    rng = mcl.task_rng(seed, "simulated parts", sizes, truth, repeat)
    cases = np.repeat(np.arange(N_CASES), np.resize(SIZES[sizes], N_CASES))
    X = rng.normal(size=(len(cases), 1))
    cdfs = expit([0.5, 2.5] - X)
    uniforms = joined_uniforms(cases, truth, rng)
    grades = (uniforms[:, None] > cdfs).sum(axis=1)
    y = pd.Series(grades).groupby(cases).transform("max")

    model = mcl.MaxOfPartsBoosting(classes=range(3), **tree_settings).fit(X, y, cases)
    with trusting_the_labels():
        expected = model.predict_proba(X) @ model.classes_
    bias = (expected - (1 - cdfs).sum(axis=1)).mean()
    return [{"chosen": model.dependence_, "bias": round(bias, 8)}]


draws = range(min(repeats, 5))
simulated = study.map(one_draw, sizes=SIZES, truth=[0.0, 0.6], repeat=draws)
study.save(simulation=simulated[["sizes", "truth", "repeat", "chosen", "bias"]])

# %% tags=["hide-input"]
ranges = {}
for (sizes, truth), rows in simulated.groupby(["sizes", "truth"], sort=False):
    ranges[f"{sizes} parts, dependence {truth:g}"] = {
        "chosen": f"{rows.chosen.min():g} to {rows.chosen.max():g}",
        "bias in grades": f"{rows.bias.min():+z.2f} to {rows.bias.max():+z.2f}",
    }
caption = "The range over a few draws of synthetic cases."
study.show("simulation", caption, pd.DataFrame(ranges).T, data="simulation")

caption = "The trees on bridges at each dependence, with 95% intervals."
study.show("bridge-curve", caption, bridges.curve(), data="trees", folded=True)
columns = {"part_mae": "part error", "given_above_lowest": "expected ÷ true number"}
caption = (
    "The trees on crashes at each dependence. The last column counts serious and fatal "
    "casualties, once each crash's label is known."
)
study.show("crash-curve", caption, crashes.curve(columns), data="trees", folded=True)

# %% [markdown] tags=["findings"]
# With three parts in every case, the choice in Table 6 ran from 0 to 0.6 whatever the
# truth. So the good choice on bridges (Table 7) may be luck, and that is why the models
# refuse. When the sizes varied, the choice was never more than 0.2 away.

# %% [markdown]
# ## Further checks
#
# Does it help the logit to grade some parts? And do two flaws in the data matter? Some
# bridges were replaced after 2007, and police reporting has changed over the years.

# %% tags=["hide-input"]
columns = {"dependence": "size of the case effect", "part_mae": "part error"}
table = bridges.means(columns, [("correlated", n) for n in numbers_graded])
caption = "The logit on bridges, as more of them have their parts graded."
study.show("effects", caption, table, data="results", folded=True)

with_few = ("correlated", few_graded)
cheaper = [("mean", 0), ("graded_alone", few_graded)]
gaps = [bridges.compare(with_few, rival, "part_mae") for rival in cheaper]
study.show("few-graded", "A few graded bridges against less work.", gaps, folded=True)

columns = {"part_mae": "all", "replaced_mae": "replaced", "kept_mae": "the rest"}
table = bridges.means(columns, ungraded("trees", "trees_mean", "unchanged"))
caption = "The error on bridges' parts, with the replaced bridges apart."
study.show("replacements", caption, table, data="trees", folded=True)

years = data["crashes"].X[:, -1].astype(int)
shares = pd.Series(data["crashes"].grades > 0).groupby(years).mean()
table = shares.map("{:.0%}".format).to_frame("serious or fatal").T
study.show("years", "The casualties of each year.", table, folded=True)

# %% [markdown] tags=["findings"]
# With 50 graded bridges, the logit does no better than its mean of two, which needs
# none (Table 10). Without the replaced bridges, the trees miss by 0.402 and the old
# grade by only 0.417 (Table 11). Serious casualties grow more common (Table 12), so
# these scores may not hold for later crashes.
#
# ## What to do
#
# | If you want | Use |
# |---|---|
# | only the grades of whole cases | boosting on pooled columns |
# | the parts' grades, roughly | the mean of two, or their old grades |
# | the parts' probabilities | `MaxOfPartsBoosting`, with some parts graded if you can |

# %% [markdown] tags=["book-only"]
# The next page tries [the same models on mammograms](mammography.ipynb).
