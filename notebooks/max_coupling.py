# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Max-coupled learning: the worst finding wins
#
# A mammogram may show a mass, a calcification or both. Each finding has a grade, but the report
# gives only the worse one. How can you learn to grade each kind of finding from that?
#
# Paper A calls each kind of finding a **view**: a group of columns that a sample may lack. The
# label is **max-coupled**: if the views have grades $y_1$ and $y_2$, you see only
#
# $$y = \max(y_1, y_2).$$

# %% [markdown] tags=["book-only"]
# ![Findings of grades 2 and 4, which are not seen, give the label 4.][worst]
#
# [worst]: ../book/_static/worst-finding.svg

# %% tags=["parameters", "hide-input"]
seed = 0  # fixes the order in which the on-line learner meets the samples
output_dir = ""  # folder for results.csv; empty writes nothing

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

import mcl
import mcl_lab

study = mcl_lab.start("max_coupling", globals())

# %% [markdown]
# ## A dozen samples
#
# In this invented example each view is one number, whose grade is 1 below 4, 2 up to 7, and 3
# above. Samples *a* to *f* have a single view.

# %%
nan = np.nan
# fmt: off
samples = {
    "a": (1.0, nan), "b": (4.4, nan), "c": (7.6, nan),
    "d": (nan, 2.6), "e": (nan, 6.4), "f": (nan, 9.6),
    "g": (5.5, 1.5), "h": (1.8, 7.5), "i": (3.5, 2.0),
    "j": (6.6, 3.2), "l": (8.8, 5.3), "m": (3.0, 4.2),
}
# fmt: on
X = np.array(list(samples.values()))
y = np.array([1, 2, 3, 1, 2, 3, 2, 3, 1, 2, 3, 2])
views = [[0], [1]]

# %% tags=["hide-input"]
SHADES = ListedColormap(["#ffffff", "#e2e2e2", "#b9b9b9"])
axis = np.arange(0.025, 10, 0.05)
plane = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
truth = 1 + np.digitize(plane, [4, 7]).max(axis=1)
NOBODY, TICKS = np.zeros(X.shape), [0, 4, 7, 10]
# These labels step aside, in points, to keep clear of the lines and of each other.
OFFSETS = {"b": (15, 0), "c": (15, 0), "d": (0, -10), "e": (0, -10), "f": (0, -10)}
OFFSETS |= {"g": (0, -10), "i": (-15, 0), "j": (-15, 0), "m": (-4, 10)}
CENTRED = {"size": 9, "ha": "center", "va": "center"}
scores = {}


def draw(ax, title, grades, owners=NOBODY):
    """Shade the plane by grade, and colour each sample by the view that learns from it."""
    shading = grades.reshape(len(axis), -1)
    ax.imshow(shading, SHADES, origin="lower", extent=(0, 10, 0, 10), vmin=1, vmax=3)
    for cut in (4, 7):
        ax.plot([0, cut, cut], [cut, cut, 0], ":", color="black", lw=1)
    for row, (name, point) in enumerate(
        zip(samples, np.nan_to_num(X, nan=-0.7), strict=True)
    ):
        colours = [f"C{v}" for v in np.flatnonzero(owners[row])] or ["grey"]
        ax.plot(
            *point,
            "o",
            ms=9,
            mew=0,
            fillstyle="left",
            mfc=colours[0],
            mfcalt=colours[-1],
        )
        offset = OFFSETS.get(name, (0, 10))
        ax.annotate(
            f"{name}: {y[row]}", point, offset, textcoords="offset points", **CENTRED
        )
    ax.set(
        title=title, xlim=(-1.5, 10.2), ylim=(-1.5, 10.6), xticks=TICKS, yticks=TICKS
    )
    ax.set_xlabel("view 1", color="C0")
    ax.set_ylabel("view 2", color="C1")
    ax.label_outer()


def compare(name, alt, models):
    fig, axes = plt.subplots(1, 2, figsize=(5.4, 3), sharey=True)
    for ax, (title, model) in zip(axes, models.items(), strict=True):
        grades, owners = (
            model.predict(plane),
            getattr(model, "assignments_", [NOBODY])[-1],
        )
        scores[title] = (grades == truth).mean()
        draw(ax, f"{title}: {scores[title]:.0%} right", grades, owners)
    study.show(name, alt, fig)


def show_owners(model, method):
    words = np.array(["–", "view 1", "view 2", "both"])[
        model.assignments_[1:, 6:] @ [1, 2]
    ]
    table = pd.DataFrame(
        words, [f"round {r + 1}" for r in range(len(words))], list(samples)[6:]
    )
    study.show("owners", f"Who holds each two-view sample under {method}.", table)


def cuts_by_round(model):
    cuts = {}
    for r in range(model.n_iter_ + 1):
        trees = [
            fit.tree_
            for fit in clone(model).set_params(max_iter=r).fit(X, y).estimators_
        ]
        places = [sorted(tree.threshold[tree.feature >= 0]) for tree in trees]
        cuts[f"round {r}" if r else "start"] = [
            f"{low:.2f}, {high:.2f}" for low, high in places
        ]
    return pd.DataFrame(cuts, ["view 1", "view 2"]).T


fig, ax = plt.subplots(figsize=(4.2, 4))
draw(ax, "The truth: darker is a higher grade", truth)
alt = "Twelve samples on a plane shaded by true grade. Single-view samples lie in the margins."
study.show("truth", alt, fig)

# %% [markdown]
# Each point carries its name and label. The maximum makes L-shaped regions.
#
# ## Two classifiers: ignore the hard samples
#
# The baseline trains one classifier per view on the single-view samples, and predicts the maximum.
# Ours are trees with two cuts: view 1 sees 1.0, 4.4 and 7.6, so it cuts at 2.7 and 6.0.

# %%
two_cuts = DecisionTreeClassifier(max_leaf_nodes=3, random_state=0)
two_classifiers = mcl.MaxCoupledClassifier(two_cuts, views=views, method="independent")
two_classifiers.fit(X, y).predict_views(X[6:]).tolist()  # each view's grade for g to m

# %% [markdown]
# The paper offers three ways to use the other samples.
#
# ## Self-training: take what you already get right
#
# Predict both views of a two-view sample. If the maximum equals its label, the view that predicted
# it keeps the sample for good. Refit, and repeat until no sample joins.
#
# For *g*, with label 2, the views say 2 and 1, so view 1 takes it. For *h*, with label 3, they say
# 1 and 2, so nobody does. If view $v$ predicts $\hat y_v$, view 1 takes a sample when
#
# $$\hat y_1 \ge \hat y_2 \quad\text{and}\quad \hat y_1 = y.$$

# %%
self_training = mcl.MaxCoupledClassifier(
    two_cuts, views=views, method="self_training"
).fit(X, y)

# %% tags=["hide-input"]
show_owners(self_training, "self-training")
alt = "The grades that two classifiers and self-training predict, with the true boundaries dotted."
compare(
    "self-training",
    alt,
    {"Two classifiers": two_classifiers, "Self-training": self_training},
)

# %% [markdown]
# Shading is the prediction, dotted lines are the truth, and a point's colour is the view that
# learns from it. Self-training can confirm a mistake: view 1 wrongly says 2 for *m*, takes it, and
# moves its cut further the wrong way.
#
# ## Batch: learn from the mistakes too
#
# Every two-view sample goes to the view that predicts higher, right or wrong, and to both on a tie.
# Each round starts afresh.
#
# Now view 2 takes *h*, and learns that 7.5 is already grade 3. Its upper cut moves from 8.0 to
# 6.95. View 1 takes *m*, at 3.0 with label 2, and *i*, at 3.5 with label 1, so no cut suits both.

# %%
batch = mcl.MaxCoupledClassifier(two_cuts, views=views, method="batch").fit(X, y)
batch.stop_reason_

# %% tags=["hide-input"]
show_owners(batch, "the batch method")
study.show(
    "cuts",
    "Where each view's tree cuts. The true cuts are 4 and 7.",
    cuts_by_round(batch),
)
first_round = mcl.MaxCoupledClassifier(two_cuts, views=views, max_iter=1).fit(X, y)
alt = "The batch method's prediction after one round and at the end."
compare("batch", alt, {"Batch, round 1": first_round, "Batch": batch})

# %% [markdown]
# Sample *m* starts with view 1, and ends with view 2, where it belongs.
#
# ## On-line: only the maximum takes a step
#
# For a stream, view $v$ has a weight $w_v$, a standardised feature $x_v$ and two thresholds
# $\theta_{vk}$. Its grade is 1 plus the number of thresholds that $w_v x_v$ exceeds.
#
# Threshold $k$ asks whether the label is above $k$. The truth $t_k$ is 1 or 0, and the view's
# probability of "yes" comes from the logistic function $\sigma(a) = 1/(1 + \exp(-a))$:
#
# $$p_{vk} = \sigma(w_v x_v - \theta_{vk}).$$
#
# A step of size $\eta$ that raises the log probability of the true answers is
#
# $$w_v \leftarrow w_v + \eta\, x_v \sum_k (t_k - p_{vk}),$$
#
# $$\theta_{vk} \leftarrow \theta_{vk} - \eta\, (t_k - p_{vk}).$$
#
# Nudging the lower view leaves the maximum as it is, so only the highest views step.
#
# The weights start at 0 and the thresholds at $\pm 0.5$, so both views give *h* grade 2, and both
# step. Here $t = (1, 1)$ and $p = (0.62, 0.38)$. With $\eta = 0.3$ the thresholds fall to $-0.61$
# and $0.31$. The differences $t - p$ sum to 1, and *h* scales to $(-1.16, 1.09)$, so the weights
# become $-0.35$ and $0.33$.

# %%
one_step = mcl.OnlineMaxCoupledClassifier(views=views, learning_rate=0.3, max_iter=0)
is_h = np.array(list(samples)) == "h"
one_step.fit(X[~is_h], y[~is_h])  # makes no pass, so the weights stay at 0
one_step.partial_fit(X[is_h], y[is_h])  # adds h to the means and deviations, then steps
one_step.coef_.diagonal().round(2).tolist(), one_step.thresholds_[0].round(2).tolist()

# %% [markdown]
# Later samples must undo the wrong sign of view 1's weight.

# %%
online = mcl.OnlineMaxCoupledClassifier(
    views=views, classes=[1, 2, 3], learning_rate=0.3
)
rng = np.random.default_rng(study.settings.seed)
for row in rng.integers(len(X), size=600):
    online.partial_fit(X[[row]], y[[row]])

# %% [markdown]
# ## The likelihood model: do not choose
#
# All three methods guess which view caused a label. Our own model weighs the possibilities instead,
# which the paper leaves as future work. A maximum is at most $k$ exactly when *every* view is. If
# view $v$ has grade $k$ or lower with probability $F_v(k)$, and the views' grades are
# independent given their features,
#
# $$P(y \le k) = \prod_v F_v(k).$$
#
# Each view is an *ordinal logit*:
#
# $$F_v(k) = \sigma(\theta_{vk} - w_v x_v).$$
#
# `MaxCoupledLogit` finds the weights and thresholds that make the observed labels most probable.

# %%
likelihood = mcl.MaxCoupledLogit(
    views=views, C=100, correlated=False, decision="median"
)
cause = likelihood.fit(X, y).predict_cause(X[6:], y[6:])

# %% tags=["hide-input"]
causes = pd.DataFrame(cause.T, ["view 1", "view 2"], list(samples)[6:]).map(
    "{:.2f}".format
)
study.show(
    "causes", "The probability that each view has the label's grade. Both can.", causes
)
alt = "The predictions of the on-line learner and of the likelihood model."
compare("likelihood", alt, {"On-line": online, "Likelihood": likelihood})
right = pd.Series(scores).map("{:.0%}".format).to_frame("plane graded right")
study.show("scores", "All methods on the invented dozen.", right)
accuracy = pd.Series(scores, name="accuracy").rename({"Two classifiers": "Baseline"})
study.save(results=accuracy.rename_axis("method").reset_index())

# %% [markdown]
# ## Any number of parts
#
# A patient may have three masses. `MaxOfPartsLogit` grades each such *part* by one model, and
# multiplies over the parts of a *case*:
#
# | | $F(1)$ | $F(2)$ | $F(3)$ |
# |---|---|---|---|
# | first part | 0.6 | 0.9 | 1 |
# | second part | 0.4 | 0.8 | 1 |
# | third part | 0.2 | 0.6 | 1 |
# | product | 0.048 | 0.432 | 1 |
#
# The case has grades 1, 2 and 3 with probabilities 0.048, 0.384 and 0.568.
#
# Suppose the label is 2. Did the first part cause it? That part must have grade 2, with probability
# $0.9 - 0.6 = 0.3$, and the others at most 2. So the answer is
#
# $$\frac{0.3 \times 0.8 \times 0.6}{0.384} = 0.375.$$
#
# The model agrees, once it has learnt those three distributions.

# %%
three_parts, case = np.eye(3), ["one case"] * 3
counts = [6, 3, 1, 4, 4, 2, 2, 4, 4]  # of grades 1, 2 and 3, for each part in turn
grades = np.repeat([1, 2, 3] * 3, counts)
model = mcl.MaxOfPartsLogit(C=1e6).fit(three_parts.repeat(10, axis=0), grades)
model.predict_proba(three_parts, cases=case)[0].round(3).tolist()

# %%
model.predict_cause(three_parts, [2, 2, 2], cases=case).round(3).tolist()

# %% [markdown]
# The three add up to more than 1, because parts can tie at the maximum.

# %% [markdown] tags=["book-only"]
# We built these samples to show the methods' habits, so they rank nothing. [Table 1](table1.ipynb)
# compares the methods, and [a later study](coupling.ipynb) says which to use. The
# [glossary](../book/glossary.md) collects the terms.
