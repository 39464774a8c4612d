# ---
# jupyter:
#   findings_for: sha256-9e522476989713f4
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 10 seconds
# ---

# %% [markdown]
# # Co-training: each view teaches the other
#
# Photographing pollen is cheap, but naming it takes an expert. Can a classifier learn
# from the images that nobody has named?
#
# Paper B uses **co-training**. It describes every image in two ways, its **views**, and
# trains a classifier on each. An image that is hard in one view may be obvious in the
# other. So each classifier labels the images that it is surest of, and both learn from
# those **pseudo-labels**. This chapter works through the method on small examples.
# Reading it and doing its exercises takes about 45 minutes, and needs no download.

# %% [markdown] tags=["book-only"]
# ![One view is sure that an image is oak, and tells the other.][oak]
#
# [oak]: ../book/_static/views-agree.svg
#
# The numbers of sections and equations are those of
# [paper B](../book/references.md#paper-b).
# [From paper to code](../book/equations.md#paper-b) leads from each of them to its
# source and its test.

# %% tags=["parameters", "hide-input"]
seed = 0  # fixes the order of the patches, and the pools
output_dir = ""  # folder for results.csv; empty writes nothing

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import skimage.data
from scipy.fft import dct
from skimage.feature import graycomatrix
from skimage.util import view_as_blocks
from sklearn.base import clone

import mcl
import mcl_lab as lab
from mcl.datasets import Dataset, construct_views, split_classes

study = lab.start("co_training", globals())

# %% [markdown]
# ## From an image to two views
#
# Both of the paper's views describe an image's texture (section III.B).
#
# ### View 1: pairs of neighbouring pixels
#
# Take this image with four grey levels, and count how often level $i$ lies beside level
# $j$. Each pair of neighbours counts twice, once in each direction. The counts form the
# **co-occurrence matrix** of Figure 1.

# %%
image = np.array(
    [
        [0, 0, 1, 1],
        [0, 0, 1, 1],
        [0, 2, 2, 2],
        [2, 2, 3, 3],
    ],
    dtype=np.uint8,
)

# %% tags=["hide-input"]
counts = graycomatrix(image, distances=[1], angles=[0], levels=4, symmetric=True)
panels = {"The image": image, "Horizontal co-occurrences": counts.squeeze()}

fig, axes = plt.subplots(1, 2, figsize=(5.2, 2.8))
for ax, (title, values) in zip(axes, panels.items(), strict=True):
    ax.imshow(values, "Greys", vmax=2.2 * values.max())  # light enough for the digits
    for (row, column), value in np.ndenumerate(values):
        ax.text(column, row, value, ha="center", va="center", fontsize=12)
    ax.set(title=title, xticks=[], yticks=[])
axes[1].set(xticks=range(4), xlabel="level j")
axes[1].set(yticks=range(4), ylabel="level i")
caption = (
    "An image of four by four pixels, and how often each grey level lies to the left "
    "or right of each other level."
)
study.show("cooccurrence", caption, fig)

# %% [markdown]
# Let $p_{ij}$ be the share of the pairs that have levels $i$ and $j$. The paper sums up
# the matrix in four of Haralick's statistics.
#
# | Statistic | Formula | It is high when |
# |---|---|---|
# | contrast | $\sum p_{ij} (i - j)^2$ | neighbours differ |
# | inverse difference moment | $\sum p_{ij} / (1 + (i - j)^2)$ | neighbours are alike |
# | angular second moment | $\sum p_{ij}^2$ | a few kinds of pair are common |
# | entropy | $-\sum p_{ij} \ln p_{ij}$ | many kinds of pair occur |
#
# Our image has 24 pairs. Six differ by one level, and two by two levels. So its
# horizontal contrast is $(6 \cdot 1^2 + 2 \cdot 2^2) / 24 = 0.583$.
#
# We compute each statistic in four directions, and add their mean. That makes the 20
# features of view 1. The first five are the contrast at 0°, 45°, 90° and 135°, and its
# mean.

# %%
haralick = mcl.features.haralick(image, levels=4, white=3)
haralick[:5].round(3)

# %% [markdown]
# ### View 2: nine masks
#
# Lay a **mask** of 3 × 3 weights on the image, multiply each pixel by its weight, and
# add the products. Do that at every place in the image. The variance of the sums is one
# feature, and nine masks make the nine features of view 2.
#
# The paper calls these *local linear transforms*, and does not give its masks. We take
# those of the discrete cosine transform (Figure 2). The second mask, for example,
# subtracts the right column from the left one, so it responds to vertical edges.

# %% tags=["hide-input"]
cosines = dct(np.eye(3), norm="ortho", axis=0)
masks = np.kron(cosines, cosines).reshape(9, 3, 3)
titles = ["average", "edge", "line", "edge", "check", "check", "line", "check", "check"]

fig, axes = plt.subplots(3, 3, figsize=(5.2, 4.6))
for ax, mask, title in zip(axes.flat, masks, titles, strict=True):
    ax.imshow(mask, "PuOr_r", vmin=-1.5, vmax=1.5, aspect="auto")
    for (row, column), weight in np.ndenumerate(mask):
        text = f"{weight:z.2f}".replace("-", "−")
        ax.text(column, row, text, ha="center", va="center")
    ax.set_title(title)
    ax.set_axis_off()
caption = "The nine masks of view 2, each named after the pattern that it responds to."
study.show("masks", caption, fig)

# %% [markdown]
# ### Three real textures
#
# Our examples are patches of 12 × 12 pixels, cut from three of scikit-image's
# photographs (Figure 3). We shuffle the patches, and compute both views of each.

# %%
names = ["brick", "grass", "gravel"]
photos = [skimage.data.brick(), skimage.data.grass(), skimage.data.gravel()]
corners = np.vstack([photo[:240, :240] for photo in photos])
patches = view_as_blocks(corners, (12, 12)).reshape(-1, 12, 12)
truth = np.repeat(names, 400)

order = np.random.default_rng(seed).permutation(len(patches))
patches, truth = patches[order], truth[order]

view_1 = [mcl.features.haralick(patch) for patch in patches]
view_2 = [mcl.features.local_linear(patch) for patch in patches]
X, views = mcl.stack_views([view_1, view_2])
X.shape, views

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, 6, figsize=(4.8, 2.6))
for row, name, corner in zip(axes, names, np.split(corners, 3), strict=True):
    pictures = [corner, *patches[truth == name][:5]]
    for ax, picture in zip(row, pictures, strict=True):
        ax.imshow(picture, "gray", vmin=0, vmax=255)
        ax.set(xticks=[], yticks=[])
    row[0].set_ylabel(name)
axes[0, 0].set_title("photo")
axes[0, 1].set_title("patches")
caption = "The three photographs, each beside five of its 400 patches."
study.show("textures", caption, fig)

# %% [markdown]
# ## Four rules that combine two classifiers
#
# Two classifiers give two answers, and a **combination rule** makes one of them
# (section II.A). Write $P_v(c)$ for the probability that view $v$ gives to class $c$.
# Suppose that view 1 takes a patch for grass, and view 2 takes it for gravel.

# %%
probabilities = [
    [[0.05, 0.60, 0.35]],  # view 1: brick, grass, gravel
    [[0.10, 0.35, 0.55]],  # view 2
]

# %% [markdown]
# A rule gives each class a score $s(c)$, and the highest score wins. Rescaled to sum to
# 1, the scores are called **beliefs**:
#
# $$b(c) = \frac{s(c)}{\sum_i s(i)}.$$
#
# ### The product rule
#
# The product rule (Eq. 5) treats the views as independent evidence. Each view's
# probability already includes the class's prior probability $P(c)$, so the rule divides
# by it once:
#
# $$s(c) = \frac{P_1(c)\, P_2(c)}{P(c)}.$$
#
# Our classes are equally common, so the priors cancel. Brick scores
# $0.05 \cdot 0.10 = 0.005$, grass 0.21 and gravel 0.1925. The belief in grass is
# $0.21 / 0.4075 = 0.52$.

# %%
product = mcl.rules.product_rule(probabilities)
product.round(2)

# %% [markdown]
# ### The maximum rule
#
# The maximum rule (Eq. 6) follows the view that is surest:
#
# $$s(c) = \max_v P_v(c).$$
#
# The scores are 0.10, 0.60 and 0.55, so the belief in grass is $0.60 / 1.25 = 0.48$.

# %%
maximum = mcl.rules.max_rule(probabilities)
maximum.round(2)

# %% [markdown]
# ### The Bayesian rule
#
# The Bayesian rule (Eqs. 7 to 9) uses only each view's answer $j_v$, and asks how often
# that answer has been right before. The **confusion matrix** $C_v(c, j)$ counts the
# training rows of class $c$ that view $v$ called $j$. The score is
#
# $$s(c) = \prod_v \frac{C_v(c, j_v)}{\sum_i C_v(i, j_v)}.$$

# %%
confusion_1 = [
    [10, 0, 0],  # what view 1 called the bricks: brick, grass, gravel
    [0, 9, 1],  # the grass
    [0, 3, 7],  # the gravel
]
confusion_2 = [
    [10, 0, 0],
    [0, 9, 1],
    [0, 1, 9],
]
bayes = mcl.rules.bayes_rule(probabilities, [confusion_1, confusion_2])
bayes.round(2)

# %% [markdown]
# When view 1 said "grass", the truth was gravel 3 times in 12. When view 2 said
# "gravel", it was right 9 times in 10. So gravel scores
# $\tfrac{3}{12} \cdot \tfrac{9}{10} = 0.225$, and grass scores
# $\tfrac{9}{12} \cdot \tfrac{1}{10} = 0.075$. The more reliable view wins.
#
# **A single zero count is a veto.** Suppose that view 1 has never made a mistake. Then
# its "grass" has never been gravel, and gravel scores zero whatever view 2 says. Only
# grass is left, and rescaling lifts its score of 0.1 to a belief of 1. So a belief is
# not a probability.
#
# With few training rows, often neither view has made a mistake. Whenever they then
# disagree, every class is vetoed, and the rule **abstains**.

# %%
faultless = 10 * np.eye(3)
one_veto = mcl.rules.bayes_rule(probabilities, [faultless, confusion_2])
all_vetoed = mcl.rules.bayes_rule(probabilities, [faultless, faultless])
one_veto, all_vetoed

# %% [markdown]
# ### The adaptive Bayesian rule
#
# This is the paper's own proposal, at the end of section II.A. It keeps the Bayesian
# beliefs, unless the highest of them, $m$, is below a threshold $t$. Then it takes the
# product rule's beliefs:
#
# $$b(c) = \begin{cases}
# b_\text{Bayes}(c) & \text{if } m \ge t, \\
# b_\text{product}(c) & \text{if } m < t.
# \end{cases}$$
#
# The paper gives no threshold, and we use $t = 0.5$. With the first two confusion
# matrices, $m$ is 0.75, so the answer stays gravel. With two faultless views, $m$ is 0,
# so the product rule answers grass. Table 1 collects all these beliefs.

# %%
adaptive = mcl.rules.adaptive_bayes_rule(all_vetoed, product, threshold=0.5)
adaptive.round(2)

# %% tags=["hide-input"]
beliefs = {
    "product": product[0],
    "maximum": maximum[0],
    "Bayes": bayes[0],
    "Bayes, view 1 faultless": one_veto[0],
    "Bayes, both faultless": all_vetoed[0],
    "adaptive Bayes, both faultless": adaptive[0],
}
table = pd.DataFrame(beliefs, names).T.map("{:.2f}".format)
caption = "Each rule's beliefs about the same patch. A row of zeros is an abstention."
study.show("beliefs", caption, table)

# %% [markdown]
# ## The co-training loop
#
# Sections II and III.C describe a loop, and we call each pass a **round**.
#
# 1. Train a logistic regression for each view on the labelled rows.
# 2. Draw a **pool**, which is a random half of the unlabelled rows.
# 3. Let each view propose a class for the rows of the pool. A proposal needs a
#    probability above a threshold. The paper gives none, and we use 0.75.
# 4. Select the surest proposals, and add those rows to the labelled ones.
#
# A pseudo-label goes to both views, even if the other view disagrees, and it is never
# taken back. The combination rules play no part in the loop. They only combine the
# answers for new rows.
#
# ### Two rules that select rows
#
# The paper describes step 4 in two ways, and the parameter `selection` offers both.
#
# - With `"per_view"`, each view adds its own surest row for each class. Section II says
#   this.
# - With `"most_confident"`, each class gets only one row, from the view that is surer.
#   Section III.C implies this, since it counts 30 new rows a class after 30 rounds.
#
# Here is a pool of four patches, with each view's most probable class.
#
# | Patch | View 1 | View 2 | `most_confident` | `per_view` |
# |---|---|---|---|---|
# | 1 | brick, 0.99 | brick, 0.80 | brick, by view 1 | brick, by view 1 |
# | 2 | brick, 0.60 | brick, 0.85 | – | brick, by view 2 |
# | 3 | grass, 0.90 | gravel, 0.60 | – | grass, by view 1 |
# | 4 | gravel, 0.55 | grass, 0.95 | grass, by view 2 | grass, by view 2 |
#
# No patch becomes gravel, because no view proposes gravel with more than 0.75.
#
# ### One run
#
# We train on half of the patches, of which only four of each class keep their label. A
# question mark stands for the others' labels. After each round, we test the adaptive
# Bayesian rule on the other half.

# %%
X_train, X_test = np.split(X, 2)
truth_train, truth_test = np.split(truth, 2)
place_in_class = pd.Series(truth_train).groupby(truth_train).cumcount()
y = np.where(place_in_class < 4, truth_train, "?")

model = mcl.CoTrainingClassifier(
    views=views,
    unlabeled="?",
    rule="adaptive_bayes",
    selection="most_confident",
    max_iter=20,
    calibrate=False,  # we need only classes, and no probabilities
    random_state=seed,
)
model.fit(X_train, y)

accuracy = [np.mean(answers == truth_test) for answers in model.staged_predict(X_test)]
results = pd.DataFrame({"iteration": range(len(accuracy)), "accuracy": accuracy})
study.save(results=results)

# %% tags=["hide-input"]
pseudo_labels = pd.DataFrame(
    {
        "round": model.labeled_iter_,
        "view": model.labeled_by_ + 1,
        "label": model.transduction_.filled("?"),
        "truth": truth_train,
    }
).query("round > 0")
is_wrong = pseudo_labels.label != pseudo_labels.truth
MARKS = {"right": {"marker": "o", "s": 30}, "wrong": {"marker": "X", "s": 75}}

fig = plt.figure(figsize=(5.4, 4.4))
top, bottom = fig.subplots(2, sharex=True, height_ratios=[2, 3])
verdicts = np.where(is_wrong, "wrong", "right")
for (view, verdict), rows in pseudo_labels.groupby(["view", verdicts]):
    heights = rows.label.map(names.index)
    style = {"color": f"C{view - 1}", "label": f"view {view}, {verdict}"}
    top.scatter(rows["round"], heights, **style, **MARKS[verdict])
top.set(yticks=range(3), yticklabels=names, ylim=(2.5, -0.5))
fig.legend(loc="outside upper center", ncols=2, handletextpad=0)
bottom.plot(100 * results.accuracy, color="black")
bottom.set(xlabel="round", ylabel="test accuracy, %", xticks=range(0, 21, 5))
caption = (
    "One run of co-training. Above are the pseudo-labels of each round, in the colour "
    "of the view that gave them. Below is the adaptive Bayesian rule's test accuracy."
)
study.show("loop", caption, fig, data="results")

outcome = {
    "pseudo-labels": len(pseudo_labels),
    "wrong pseudo-labels": is_wrong.sum(),
    "accuracy before co-training": f"{accuracy[0]:.1%}",
    "accuracy after co-training": f"{accuracy[-1]:.1%}",
}
table = pd.Series(outcome).to_frame("this run")
study.show("outcome", "The same run in numbers.", table)

# %% [markdown]
# Figure 4 shows which view gave each pseudo-label, and Table 2 counts the wrong ones.
# Even a right pseudo-label need not raise the accuracy. A row that a view is very sure
# of may teach it little.
#
# ## Constructed views
#
# Co-training assumes that the views are independent within each class (section II).
# Then a row that is easy for one view is a random row for the other, which can learn
# from it. The paper notes that real data seldom meet this assumption. Ours do not,
# since both views measure the texture of the same pixels.
#
# We can *construct* views that do meet it. Each patch keeps its view 1, and gets the
# view 2 of another patch of its class. Each view alone is as good as before, but the
# link between them is gone (Figure 5). This needs every row's true class, so it only
# serves to test the theory. You could not do it with unlabelled images.

# %%
real = Dataset(X, truth, views, name="real views")
constructed = construct_views(real)

# %% tags=["hide-input"]
CONTRAST, EDGE = 0, 21  # the columns of the horizontal contrast and the second mask
fig, axes = plt.subplots(1, 2, figsize=(5.6, 3), sharex=True, sharey=True)
versions = {"Real views": real, "Constructed views": constructed}
for ax, title in zip(axes, versions, strict=True):
    grass = versions[title].X[truth == "grass"]
    contrast, edge = grass[:, [CONTRAST, EDGE]].T
    ax.scatter(contrast, edge, s=8, color="black", alpha=0.5, lw=0)
    correlation = np.corrcoef(contrast, edge)[0, 1]
    ax.set(title=f"{title}: r = {correlation:z.2f}", xlabel="view 1: contrast")
axes[0].set_ylabel("view 2: vertical edges")
caption = (
    "One feature of each view, for the 400 patches of grass, with their correlation r."
)
study.show("constructed", caption, fig)

# %% [markdown] tags=["book-only"]
# ## Exercises
#
# The first two need only paper. For the others, open this notebook and add a cell. The
# API page describes [the features](../book/api.md#image-features),
# [the rules](../book/api.md#combination-rules) and
# [the classifier](../book/api.md#learning-from-unlabelled-rows).
#
# ### 1. Compute a contrast by hand
#
# *About 5 minutes.* What is the contrast of the image of Figure 1 at 90°, where each
# pixel is paired with the pixels above and below it?
#
# <details><summary>Solution</summary>
#
# Twelve pairs of pixels lie one above the other. Of those, four differ by one level,
# and two by two levels. Counting each pair in both directions doubles every count, and
# leaves the shares as they are. So the contrast is
# $(4 \cdot 1^2 + 2 \cdot 2^2) / 12 = 1$.
#
# </details>

# %% tags=["solution", "hide-cell", "book-only"]
vertical_contrast = haralick[2]
round(float(vertical_contrast), 3)

# %% [markdown] tags=["book-only"]
# ### 2. Apply the four rules by hand
#
# *About 5 minutes.* For another patch, view 1 gives brick, grass and gravel the
# probabilities 0.7, 0.0 and 0.3. View 2 gives them 0.1, 0.3 and 0.6. Which class does
# each rule choose? Use `confusion_1` and `confusion_2` from above.
#
# <details><summary>Solution</summary>
#
# The product rule scores 0.07, 0 and 0.18, so it chooses gravel, with a belief of 0.72.
# The maximum rule scores 0.7, 0.3 and 0.6, so it chooses brick.
#
# View 1's "brick" has always been brick, which vetoes grass and gravel. View 2's
# "gravel" has never been brick, which vetoes brick. So the Bayesian rule abstains, and
# the adaptive rule follows the product rule to gravel.
#
# </details>

# %% tags=["solution", "hide-cell", "book-only"]
other_patch = [[[0.7, 0.0, 0.3]], [[0.1, 0.3, 0.6]]]
by_rule = {
    "product": mcl.rules.product_rule(other_patch),
    "maximum": mcl.rules.max_rule(other_patch),
    "Bayes": mcl.rules.bayes_rule(other_patch, [confusion_1, confusion_2]),
}
by_rule["adaptive"] = mcl.rules.adaptive_bayes_rule(
    by_rule["Bayes"], by_rule["product"]
)
pd.DataFrame(np.vstack(list(by_rule.values())), list(by_rule), names).round(2)

# %% [markdown] tags=["book-only"]
# ### 3. Change the selection rule
#
# *About 5 minutes.* How many pseudo-labels can 20 rounds give with
# `selection="per_view"`? Refit the model to check. Then use `mcl.answers_by_round` to
# find how often the Bayesian rule abstains on the test patches, before and after.

# %% [markdown] tags=["book-only", "findings"]
# <details><summary>Solution</summary>
#
# Each round can add a row for each of three classes and two views. That is six rows a
# round, and twice as many as before.
#
# Both views fit their few training rows without a mistake. So the Bayesian rule
# abstains whenever they disagree, and the code prints the same share for both. The
# share falls only because the views come to agree more often.
#
# </details>

# %% tags=["solution", "hide-cell", "book-only"]
per_view = clone(model).set_params(selection="per_view").fit(X_train, y)
n_pseudo_labels = int(np.sum(per_view.labeled_iter_ > 0))

rounds = mcl.answers_by_round(per_view, X_test)
shares = {}
for moment, answers in {"before": rounds[0], "after": rounds[-1]}.items():
    shares[moment] = {
        "the views disagree": np.mean(answers["view_1"] != answers["view_2"]),
        "Bayes abstains": np.mean(answers["bayes"] == -1),
    }
shares = pd.DataFrame(shares).round(2)
shares.rename_axis(columns=f"{n_pseudo_labels} pseudo-labels")

# %% [markdown] tags=["book-only"]
# ### 4. Repeat the experiment
#
# *About 10 minutes.* One run proves little. Use `split_classes` to draw ten splits with
# four labels a class, and co-train on each with the product rule. Do that with real and
# with constructed views. How much does co-training gain, and how much does the gain
# vary from split to split? Construct the training and the test rows apart, so that no
# test patch lends a view to training.

# %% [markdown] tags=["book-only", "findings"]
# <details><summary>Solution</summary>
#
# With either kind of view, co-training gains on some splits and loses on others. The
# mean gain is smaller than its 95% interval, so ten splits show no clear gain on these
# patches. A single run could have told either story.
#
# </details>

# %% tags=["solution", "hide-cell", "book-only"]
co_training = clone(model).set_params(unlabeled=-1, rule="product")
rows = []
for repeat in range(10):
    train, test, given = split_classes(real.y, 4, random_state=repeat)
    for kind in ["real", "constructed"]:
        seen, unseen = real.take(train), real.take(test)
        if kind == "constructed":
            seen, unseen = construct_views(seen), construct_views(unseen)
        before, *_, after = co_training.fit(seen.X, given).staged_predict(unseen.X)
        gain = np.mean(after == unseen.y) - np.mean(before == unseen.y)
        rows.append({"views": kind, "gain": 100 * gain})

gains = pd.DataFrame(rows).groupby("views").gain
summary = gains.agg(["min", "max", "mean"])
summary["±"] = 2.26 * gains.sem()  # Student's 95% interval for ten values
summary.round(1)

# %% [markdown] tags=["book-only"]
# ## Next
#
# [The next page](pollen.ipynb) runs the paper's experiment on pollen, with both
# selection rules and both kinds of view. [A study of ours](dependence.ipynb) asks when
# co-training helps. The [glossary](../book/glossary.md) collects the terms.
