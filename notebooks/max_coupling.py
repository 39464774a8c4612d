# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 10 seconds
# ---

# %% [markdown]
# # Max-coupled learning: the worst finding wins
#
# A mammogram may show a mass, a calcification or both. Each finding has a grade, but
# the report gives only the higher one. How can a model learn to grade each kind of
# finding from such reports? This chapter works through paper A's answers on a dozen
# samples. Reading it and doing its exercises takes about 45 minutes, and needs no
# download.

# %% [markdown] tags=["book-only"]
# ![Findings of grades 2 and 4, which are not seen, give the label 4.][worst]
#
# [worst]: ../book/_static/worst-finding.svg
#
# Section numbers are those of [paper A](../book/references.md#paper-a).
# [From paper to code](../book/equations.md#paper-a) leads from each section to its
# source and its test.

# %% [markdown]
# ## The problem
#
# Paper A calls each kind of finding a **view**. A view is a group of features, and a
# sample may lack it. Section 2 sorts the samples into three sets:
#
# - those of $S_1$ have only view 1, and their label is its grade $y_1$;
# - those of $S_2$ have only view 2, and their label is its grade $y_2$;
# - those of $S_{12}$ have both views, and their label is $y = \max(y_1, y_2)$.
#
# The label of a two-view sample is **max-coupled**. It tells us that one view has this
# grade, but not which one.

# %% tags=["parameters", "hide-input"]
seed = 0  # fixes the order in which the on-line method meets the samples
output_dir = ""  # folder for results.csv; empty writes nothing

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

import mcl
import mcl_lab as lab

study = lab.start("max_coupling", globals())

# %% [markdown]
# ## A dozen samples
#
# In this invented example, each view is a single number. A number below 4 has grade 1,
# one from 4 to 7 has grade 2, and a higher one has grade 3. Samples *a* to *f* have one
# view, and `nan` marks the view that they lack. The other six have both.

# %%
nan = np.nan
samples = {  # view 1, view 2, label
    "a": (1.0, nan, 1),
    "b": (4.4, nan, 2),
    "c": (7.6, nan, 3),
    "d": (nan, 2.6, 1),
    "e": (nan, 6.4, 2),
    "f": (nan, 9.6, 3),
    "g": (5.5, 1.5, 2),
    "h": (1.8, 7.5, 3),
    "i": (3.5, 2.0, 1),
    "j": (6.6, 3.2, 2),
    "l": (8.8, 5.3, 3),
    "m": (3.0, 4.2, 2),
}
names = np.array(list(samples))
X = np.array([sample[:2] for sample in samples.values()])
y = np.array([sample[2] for sample in samples.values()])
views = [[0], [1]]  # the columns of each view
has_both = ~np.isnan(X).any(axis=1)

# %% [markdown]
# Figure 1 draws them on the plane of all two-view samples. Taking the maximum makes the
# region of each label L-shaped. We will score each method by the share of this plane
# that it grades rightly.

# %%
axis = np.arange(0.025, 10, 0.05)
plane = np.dstack(np.meshgrid(axis, axis)).reshape(-1, 2)
true_cuts = [4, 7]
truth = 1 + np.digitize(plane, true_cuts).max(axis=1)

# %% tags=["hide-input"]
SHADES = ListedColormap(["#ffffff", "#e2e2e2", "#b9b9b9"])
TICKS = [0, *true_cuts, 10]
MARGIN = -0.7  # where a sample is drawn on the axis of a view that it lacks
# These names step aside, in points, to keep clear of the lines and of each other.
OFFSETS = dict.fromkeys("bc", (15, 0))
OFFSETS |= dict.fromkeys("defg", (0, -10))
OFFSETS |= dict.fromkeys("ij", (-15, 0))
OFFSETS["m"] = (-4, 10)
CENTRED = {"textcoords": "offset points", "size": 9, "ha": "center", "va": "center"}
accuracy = {}


def draw(ax, title, grades, learners=None):
    """Shade the plane by grade. `learners` marks the views that learn from a sample."""
    shading = grades.reshape(len(axis), -1)
    square = (0, 10, 0, 10)
    ax.imshow(shading, SHADES, origin="lower", extent=square, vmin=1, vmax=3)
    for cut in true_cuts:
        ax.plot([0, cut, cut], [cut, cut, 0], "k:", lw=1)

    for row, point in enumerate(np.nan_to_num(X, nan=MARGIN)):
        colours = ["grey"]
        if learners is not None and learners[row].any():
            colours = [f"C{view}" for view in np.flatnonzero(learners[row])]
        halves = {"fillstyle": "left", "mfc": colours[0], "mfcalt": colours[-1]}
        ax.plot(*point, "o", ms=9, mew=0, **halves)
        offset = OFFSETS.get(names[row], (0, 10))
        ax.annotate(f"{names[row]}: {y[row]}", point, offset, **CENTRED)

    ax.set(title=title, xticks=TICKS, yticks=TICKS)
    ax.set(xlim=(-1.5, 10.2), ylim=(-1.5, 10.6))
    ax.set_xlabel("view 1", color="C0")
    ax.set_ylabel("view 2", color="C1")
    ax.label_outer()


def side_by_side(models):
    """Draw two models' predictions, and note their accuracy."""
    fig, axes = plt.subplots(1, 2, figsize=(5.4, 3), sharey=True)
    for ax, title in zip(axes, models, strict=True):
        model = models[title]
        grades = model.predict(plane)
        accuracy[title] = np.mean(grades == truth)
        learners = model.assignments_[-1] if hasattr(model, "assignments_") else None
        draw(ax, f"{title}: {accuracy[title]:.0%} right", grades, learners)
    return fig


def who_learns(model):
    """The view that learns from each two-view sample, in each round."""
    words = np.array(["–", "view 1", "view 2", "both"])
    rounds = {}
    for number in range(1, model.n_iter_ + 1):
        first, second = model.assignments_[number, has_both].T
        rounds[f"round {number}"] = words[first + 2 * second]
    return pd.DataFrame(rounds, names[has_both]).T


fig, ax = plt.subplots(figsize=(5.4, 3.8))
draw(ax, "The truth", truth)
caption = (
    "The twelve samples, each with its name and label. The shading is the true label, "
    "and darker is higher. Single-view samples lie in the margins."
)
study.show("truth", caption, fig)

# %% [markdown]
# ## Two classifiers: leave the two-view samples out
#
# The paper's first baseline (section 4.2) trains one classifier on $S_1$ and another on
# $S_2$. For a two-view sample it predicts the higher of their two grades.
#
# The paper's classifiers are support vector machines. Ours are decision trees with two
# cuts, which you can fit by hand: each cut lies halfway between two samples. View 1
# sees 1.0, 4.4 and 7.6, so it cuts at 2.7 and 6.0. View 2 cuts at 4.5 and 8.0.

# %%
tree = DecisionTreeClassifier(max_leaf_nodes=3, random_state=0)
two_classifiers = mcl.MaxCoupledClassifier(tree, views=views, method="independent")
two_classifiers.fit(X, y)

grades = two_classifiers.predict_views(X[has_both])
first_grades = pd.DataFrame(grades, names[has_both], ["view 1", "view 2"])
first_grades["label"] = y[has_both]
caption = "The grade that each view's first tree gives to the two-view samples."
study.show("first-grades", caption, first_grades.T)

# %% [markdown]
# Table 1 shows that the higher grade equals the label for *g*, *l* and *m*, and not for
# *h*, *i* and *j*. The paper proposes three ways to learn from these samples.
#
# ## Self-training: keep what is already right
#
# The first method (section 3.1) predicts a grade $\hat y_v$ for each view $v$ of a
# two-view sample. If the higher grade equals the label, the view that predicted it adds
# the sample to its training set for good. So view 1 takes a sample when
#
# $$\hat y_1 \ge \hat y_2 \quad\text{and}\quad \hat y_1 = y.$$
#
# On a tie both views take it. We then refit both classifiers, and repeat until no
# sample is added. The paper's Table 1 calls this method "proposed semi-supervised".
#
# Sample *g* has label 2, and the views say 2 and 1, so view 1 takes it. Sample *h* has
# label 3, and the views say 1 and 2, so neither takes it. Table 2 has the rest.

# %%
self_training = mcl.MaxCoupledClassifier(tree, views=views, method="self_training")
self_training.fit(X, y).stop_reason_

# %% tags=["hide-input"]
caption = "The view that learns from each two-view sample under self-training."
study.show("self-training-rounds", caption, who_learns(self_training))

fig = side_by_side({"Two classifiers": two_classifiers, "Self-training": self_training})
caption = (
    "What two classifiers and self-training predict. The shading is the prediction, "
    "and the dotted lines are the true boundaries. A sample has the colour of the view "
    "that learns from it, and is grey if neither does."
)
study.show("self-training", caption, fig, data="results")

# %% [markdown]
# Self-training gains little in Figure 2, because it never learns from a sample that it
# gets wrong. It can even confirm a mistake. View 2 caused the label of *m*, but view 1
# wrongly says 2 for it, takes it, and moves its lower cut further from the truth.
#
# ## Batch: learn from the mistakes too
#
# The batch method (section 3.3) gives *every* two-view sample to the view that predicts
# the higher grade, whether that grade is right or wrong. On a tie both views get it.
# Each round deals the samples out afresh, so a sample can move to the other view. We
# stop when a deal repeats an earlier one.

# %%
batch = mcl.MaxCoupledClassifier(tree, views=views, method="batch")
batch.fit(X, y).stop_reason_


# %% tags=["hide-input"]
def after_round(number):
    return clone(batch).set_params(max_iter=number).fit(X, y)


def cuts_of(fitted_tree):
    is_cut = fitted_tree.tree_.feature >= 0
    low, high = sorted(fitted_tree.tree_.threshold[is_cut])
    return f"{low:.2f}, {high:.2f}"


caption = "The view that learns from each two-view sample under the batch method."
study.show("batch-rounds", caption, who_learns(batch))

cuts = {}
for number in range(batch.n_iter_ + 1):
    trees = after_round(number).estimators_
    cuts[f"round {number}" if number else "start"] = [cuts_of(each) for each in trees]
caption = "Where each view's tree cuts under the batch method. The truth is 4 and 7."
study.show("cuts", caption, pd.DataFrame(cuts, ["view 1", "view 2"]).T)

fig = side_by_side({"Batch, round 1": after_round(1), "Batch": batch})
caption = (
    "What the batch method predicts after one round, and at the end. A sample of two "
    "colours went to both views."
)
study.show("batch", caption, fig, data="results")

# %% [markdown]
# Follow two samples through Table 3 and Table 4. View 2 now takes *h*, and learns that
# 7.5 is already grade 3, so its upper cut moves from 8.00 to 6.95. Sample *m* starts
# with view 1 and ends with view 2, which really caused its label. The first round
# already brings the whole gain (Figure 3).
#
# ## On-line: only the higher view takes a step
#
# The on-line method (section 3.2) meets one sample at a time, and takes a gradient
# step. A small change to the lower view would leave the maximum as it is. So only the
# view with the higher grade takes the step, and on a tie both do.
#
# The paper leaves the model open, and we use a linear one. View $v$ has a standardised
# feature $x_v$, a weight $w_v$ and two thresholds $\theta_{v1}$ and $\theta_{v2}$. Its
# grade is 1 plus the number of thresholds that $w_v x_v$ exceeds.
#
# Threshold $k$ answers the question "is the label above $k$?". The true answer $t_k$ is
# 1 or 0. With the logistic function $\sigma(a) = 1/(1 + e^{-a})$, the view's
# probability of "yes" is
#
# $$p_{vk} = \sigma(w_v x_v - \theta_{vk}).$$
#
# A step of size $\eta$ makes the true answers more probable:
#
# $$w_v \leftarrow w_v + \eta\, x_v \sum_k (t_k - p_{vk}),$$
#
# $$\theta_{vk} \leftarrow \theta_{vk} - \eta\, (t_k - p_{vk}).$$
#
# Here is a first step, on sample *h*, with $\eta = 0.3$.
#
# 1. The weights start at 0, and the thresholds at $-0.5$ and $0.5$. Both views say
#    grade 2, so both take the step.
# 2. The label is 3, so $t = (1, 1)$. Each view has $p = (0.62, 0.38)$.
# 3. The thresholds fall to $-0.61$ and $0.31$.
# 4. The differences $t - p$ sum to 1, and the standardised features of *h* are $-1.16$
#    and $1.09$. So the weights become $-0.35$ and $0.33$.

# %%
is_h = names == "h"
one_step = mcl.OnlineMaxCoupledClassifier(views=views, learning_rate=0.3, max_iter=0)
one_step.fit(X[~is_h], y[~is_h])  # takes no step, and only learns the features' scale
one_step.partial_fit(X[is_h], y[is_h])

weights = one_step.coef_.diagonal()
thresholds = one_step.thresholds_[0]
weights.round(2), thresholds.round(2)

# %% [markdown]
# The weight of view 1 has the wrong sign, and later samples must put that right. We
# show the model 600 samples, drawn at random from the dozen.

# %%
online = mcl.OnlineMaxCoupledClassifier(views=views, learning_rate=0.3)
rng = np.random.default_rng(seed)
for row in rng.integers(len(X), size=600):
    online.partial_fit(X[[row]], y[[row]], classes=[1, 2, 3])

# %% [markdown]
# ## The likelihood model: weigh both views
#
# Each of the paper's methods guesses which view caused a label. Its conclusion
# (section 5) asks whether a model that is designed around the maximum would do better.
# This section and the next describe our own such model, which is not in the paper.
#
# A maximum is at most $k$ exactly when *every* view's grade is at most $k$. Let
# $F_v(k)$ be the probability that view $v$ has grade $k$ or lower. If the views' grades
# are independent given their features, then
#
# $$P(y \le k) = \prod_v F_v(k).$$
#
# Each view is an **ordinal logit**, which cuts one linear score into grades:
#
# $$F_v(k) = \sigma(\theta_{vk} - w_v x_v).$$
#
# `MaxCoupledLogit` finds the weights and thresholds that make the observed labels most
# probable. It never has to choose a view. Afterwards, it can tell how probable it is
# that each view caused a label (Table 5).

# %%
likelihood = mcl.MaxCoupledLogit(
    views=views, C=100, correlated=False, decision="median"
)
likelihood.fit(X, y)

causes = likelihood.predict_cause(X[has_both], y[has_both])
causes = pd.DataFrame(causes, names[has_both], ["view 1", "view 2"])
caption = "The probability that each view has the label's grade. Both views can."
study.show("causes", caption, causes.T.map("{:.2f}".format))

# %% tags=["hide-input"]
fig = side_by_side({"On-line": online, "Likelihood": likelihood})
caption = "What the on-line method and the likelihood model predict."
study.show("likelihood", caption, fig, data="results")

scores = pd.Series(accuracy, name="accuracy").rename_axis("method")
caption = "The share of the plane that each method grades rightly."
table = scores.map("{:.0%}".format).to_frame()
study.show("scores", caption, table, data="results")
study.save(results=scores.rename({"Two classifiers": "Baseline"}).reset_index())

# %% [markdown]
# Figure 4 and Table 6 complete the comparison. We placed the dozen samples to show how
# the methods behave, so these scores do not rank them.
#
# ## Any number of parts
#
# A patient may have three masses, and not just one finding of each kind. We then call
# the patient a **case**, and each mass a **part**. `MaxOfPartsLogit` grades all parts
# with one model, and multiplies their $F(k)$ as before. Suppose that a case has these
# three parts:
#
# | | $F(1)$ | $F(2)$ | $F(3)$ |
# |---|---|---|---|
# | first part | 0.6 | 0.9 | 1 |
# | second part | 0.4 | 0.8 | 1 |
# | third part | 0.2 | 0.6 | 1 |
# | the case: their product | 0.048 | 0.432 | 1 |
#
# The differences along the last row are the probabilities of the case's grades: 0.048,
# 0.384 and 0.568. To check that, we train the model on ten graded copies of each part.

# %%
three_parts = np.eye(3)  # each part has a feature of its own
part_grades = [
    [1, 1, 1, 1, 1, 1, 2, 2, 2, 3],
    [1, 1, 1, 1, 2, 2, 2, 2, 3, 3],
    [1, 1, 2, 2, 2, 2, 3, 3, 3, 3],
]
by_parts = mcl.MaxOfPartsLogit(C=1e6)
by_parts.fit(three_parts.repeat(10, axis=0), np.ravel(part_grades))

one_case = ["patient"] * 3
by_parts.predict_proba(three_parts, cases=one_case)[0].round(3)

# %% [markdown]
# Now suppose that the case's label is 2. Did the first part cause it? That part must
# have grade 2, which has probability $0.9 - 0.6 = 0.3$, and the other two must have at
# most grade 2. So the probability is
#
# $$\frac{0.3 \times 0.8 \times 0.6}{0.384} = 0.375.$$

# %%
by_parts.predict_cause(three_parts, [2, 2, 2], cases=one_case).round(3)

# %% [markdown]
# The three add up to more than 1, because several parts can have the highest grade.

# %% [markdown] tags=["book-only"]
# ## Exercises
#
# The first two need only paper. For the others, open this notebook and add a cell. The
# API page describes [the models of views](../book/api.md#max-coupled-learning) and
# [those of parts](../book/api.md#cases-of-several-parts).
#
# ### 1. Deal three samples by hand
#
# *About 5 minutes.* The first trees cut view 1 at 2.7 and 6.0, and view 2 at 4.5 and
# 8.0. Which view takes each of these samples in the first round of self-training? Which
# takes it in the first round of the batch method?
#
# | Sample | View 1 | View 2 | Label |
# |---|---|---|---|
# | *p* | 5.0 | 8.5 | 3 |
# | *q* | 3.2 | 1.0 | 1 |
# | *r* | 5.0 | 5.0 | 2 |
#
# <details><summary>Solution</summary>
#
# For *p* the views say 2 and 3. The higher grade is right, so view 2 takes it under
# both methods. For *r* they both say 2, which is right, so both views take it.
#
# For *q* they say 2 and 1, and the higher grade is wrong. Self-training leaves *q* out.
# The batch method gives it to view 1, which is the view that made the mistake.
#
# </details>

# %% tags=["solution", "hide-cell", "book-only"]
new_samples = [[5.0, 8.5], [3.2, 1.0], [5.0, 5.0]]
more_X = np.vstack([X, new_samples])
more_y = np.append(y, [3, 1, 2])

taken = {}
for method in ["self_training", "batch"]:
    model = mcl.MaxCoupledClassifier(tree, views=views, method=method)
    first_round = model.fit(more_X, more_y).assignments_[1]
    last_three = first_round[-3:]
    taken[method] = pd.DataFrame(last_three, list("pqr"), ["view 1", "view 2"])
pd.concat(taken, axis=1)

# %% [markdown] tags=["book-only"]
# ### 2. Weigh two parts by hand
#
# *About 5 minutes.* Another case has only the first and the second of the three parts
# above. What is the probability of each of its grades? If its label is 2, how probable
# is it that each part has that grade?
#
# <details><summary>Solution</summary>
#
# The products of $F(k)$ are $0.6 \times 0.4 = 0.24$, $0.9 \times 0.8 = 0.72$ and 1. So
# the grades have the probabilities 0.24, 0.48 and 0.28.
#
# Given the label 2, the first part has grade 2 with probability
# $0.3 \times 0.8 / 0.48 = 0.5$, and the second with $0.4 \times 0.9 / 0.48 = 0.75$.
#
# </details>

# %% tags=["solution", "hide-cell", "book-only"]
two_parts = three_parts[:2]
same_case = ["patient"] * 2
of_grades = by_parts.predict_proba(two_parts, cases=same_case)[0]
of_causes = by_parts.predict_cause(two_parts, [2, 2], cases=same_case)
of_grades.round(3), of_causes.round(3)

# %% [markdown] tags=["book-only"]
# ### 3. Take a sample away
#
# *About 5 minutes.* Sample *c* is the only one of $S_1$ with grade 3. Without it, can
# view 1 still learn that grade by self-training? Can it by the batch method? Decide
# first. Then refit both without *c*, and ask them to grade `[[9.0, nan]]`.
#
# <details><summary>Solution</summary>
#
# Self-training cannot. A view takes only samples whose label it already predicts, and
# a tree never predicts a grade that it has not seen. It grades 9.0 as 2.
#
# The batch method can. For sample *l*, both views say 2, so both get it with its label
# 3. View 1 then grades 9.0 as 3.
#
# </details>

# %% tags=["solution", "hide-cell", "book-only"]
kept = names != "c"
grade_of_nine = {}
for method in ["self_training", "batch"]:
    model = mcl.MaxCoupledClassifier(tree, views=views, method=method)
    model.fit(X[kept], y[kept])
    grade_of_nine[method] = model.predict([[9.0, nan]]).item()
grade_of_nine

# %% [markdown] tags=["book-only"]
# ### 4. Run a fair experiment
#
# *About 10 minutes.* Replace the dozen by random samples. Draw 60 two-view samples
# uniformly from the plane, and 3, 10 or 30 single-view samples for each view. Score two
# classifiers, self-training and the batch method on the plane, and average 20 draws.
# When do the two-view samples help most?
#
# <details><summary>Solution</summary>
#
# They help most when single-view samples are few, and then only the batch method makes
# much use of them. With 30 single-view samples for each view, the first trees are
# nearly right, and little is left to gain. The code prints the accuracies.
#
# </details>


# %% tags=["solution", "hide-cell", "book-only"]
def draw_samples(n_single, rng):
    values = rng.uniform(0, 10, size=(2 * n_single + 60, 2))
    values[:n_single, 1] = nan
    values[n_single : 2 * n_single, 0] = nan
    labels = 1 + np.digitize(np.nanmax(values, axis=1), true_cuts)
    return values, labels


rng = np.random.default_rng(0)
rows = []
for n_single in np.repeat([3, 10, 30], 20):
    values, labels = draw_samples(n_single, rng)
    row = {"single-view samples": n_single}
    for method in ["independent", "self_training", "batch"]:
        model = mcl.MaxCoupledClassifier(tree, views=views, method=method)
        row[method] = model.fit(values, labels).score(plane, truth)
    rows.append(row)
pd.DataFrame(rows).groupby("single-view samples").mean().round(2)

# %% [markdown] tags=["book-only"]
# ## Next
#
# [The next page](table1.ipynb) runs these methods on the paper's data sets, and
# rebuilds the paper's Table 1. [A study of ours](coupling.ipynb) asks which method to
# use. The [glossary](../book/glossary.md) collects the terms.
