# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Co-training: each view teaches the other
#
# Photographing pollen is cheap, but naming it takes an expert. Can unlabelled images help?
#
# **Co-training**, the method of paper B, describes every image in two ways, its **views**, and
# trains a classifier on each. An image that is obvious in one view may be hard in the other. So
# each classifier labels the images that it is surest of, and both learn from those
# **pseudo-labels**.

# %% [markdown] tags=["book-only"]
# ![One view is sure that an image is oak, and tells the other.](../book/_static/views-agree.svg)

# %% tags=["parameters", "hide-input"]
seed = 0  # fixes the patches' order and the pools
output_dir = ""  # folder for results.csv; empty writes nothing

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from skimage import data
from skimage.feature import graycomatrix
from skimage.util import view_as_blocks

import mcl
import mcl_lab
from mcl.features.texture import DCT_MASKS

study = mcl_lab.start("co_training", globals())

# %% [markdown]
# ## From an image to two views
#
# ### View 1: pairs of pixels
#
# In a small image, count how often grey level $i$ lies beside level $j$, in both directions.

# %%
image = np.array(
    [[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]], dtype=np.uint8
)

# %% tags=["hide-input"]
counts = graycomatrix(image, [1], [0], levels=4, symmetric=True)[:, :, 0, 0]
fig, axes = plt.subplots(1, 2, figsize=(5.2, 2.8))
panels = {"The image": image, "Horizontal co-occurrences": counts}
for ax, (title, values) in zip(axes, panels.items(), strict=True):
    ax.imshow(values, "Greys", vmax=2.2 * values.max())
    for (row, column), value in np.ndenumerate(values):
        ax.text(column, row, value, ha="center", va="center", fontsize=12)
    ax.set(title=title, xticks=[], yticks=[])
axes[1].set(xticks=range(4), yticks=range(4), xlabel="level j", ylabel="level i")
alt = "A four by four image beside the counts of its horizontally neighbouring grey levels."
study.show("cooccurrence", alt, fig)

# %% [markdown]
# There are 24 pairs. Six differ by one level and two by two levels, so the **contrast** is
# $(6 \cdot 1 + 2 \cdot 4) / 24 = 0.583$. With $p_{ij}$ as the share of pairs with levels $i$ and
# $j$, Haralick's statistics are
#
# | Statistic | Formula | High when |
# |---|---|---|
# | contrast | $\sum p_{ij} (i - j)^2$ | neighbours differ |
# | inverse difference moment | $\sum p_{ij} / (1 + (i - j)^2)$ | neighbours are alike |
# | angular second moment | $\sum p_{ij}^2$ | a few pairs dominate |
# | entropy | $-\sum p_{ij} \ln p_{ij}$ | many pairs occur |
#
# Four directions and their mean make 20 features.

# %%
# The contrast at 0°, 45°, 90° and 135°, and their mean
mcl.features.haralick(image, levels=4, white=3)[:5].round(3)

# %% [markdown]
# ### View 2: nine masks
#
# Lay a 3 × 3 **mask** on the image, multiply each pixel by its weight, and add up. The
# variance of that response over all places is a feature. Paper B does not give its nine masks, so
# we take those of the discrete cosine transform.

# %% tags=["hide-input"]
titles = ["average", "edge", "line", "edge", "check", "check", "line", "check", "check"]
fig, axes = plt.subplots(3, 3, figsize=(4.6, 4.9))
for ax, mask, title in zip(axes.flat, DCT_MASKS.reshape(9, 3, 3), titles, strict=True):
    ax.imshow(mask, "PuOr_r", vmin=-1.5, vmax=1.5)
    for (row, column), weight in np.ndenumerate(mask):
        text = (
            f"{weight:.2f}".replace("-", "−").replace("0.", ".")
            if abs(weight) > 0.01
            else "0"
        )
        ax.text(column, row, text, ha="center", va="center")
    ax.set_title(title)
    ax.set_axis_off()
alt = "Nine three by three masks: an average, two for edges, two for lines, and four for checks."
study.show("masks", alt, fig)

# %% [markdown]
# The first edge mask takes a window's right column from its left one.
#
# ### Real textures
#
# We compute all 29 features on patches of three of scikit-image's photographs.

# %%
names = ["brick", "grass", "gravel"]
photos = [getattr(data, name)()[:240, :240] for name in names]
patches = view_as_blocks(np.vstack(photos), (12, 12)).reshape(-1, 12, 12)
order = np.random.default_rng(study.settings.seed).permutation(len(patches))
patches, truth = patches[order], np.repeat(names, 400)[order]

view_1 = [mcl.features.haralick(patch) for patch in patches]
view_2 = [mcl.features.local_linear(patch) for patch in patches]
X, views = mcl.stack_views([view_1, view_2])
X.shape, views

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, 6, figsize=(4.8, 2.6))
for row, name, photo in zip(axes, names, photos, strict=True):
    for ax, picture in zip(row, [photo, *patches[truth == name][:5]], strict=True):
        ax.imshow(picture, "gray", vmin=0, vmax=255)
        ax.set(xticks=[], yticks=[])
    row[0].set_ylabel(name)
axes[0, 0].set_title("photo")
axes[0, 1].set_title("patches")
alt = "Photographs of brick, grass and gravel, each beside five of its small patches."
study.show("textures", alt, fig)

# %% [markdown]
# ## Four rules to combine two opinions
#
# Write $P_v(c)$ for the probability that view $v$ gives to class $c$. Suppose that view 1 calls a
# patch grass, and view 2 gravel.

# %%
opinions = [
    [[0.05, 0.60, 0.35]],  # view 1: brick, grass, gravel
    [[0.10, 0.35, 0.55]],  # view 2
]

# %% [markdown]
# Each rule's scores $s(c)$ are rescaled to **beliefs** $b(c)$, and the highest wins:
#
# $$b(c) = \frac{s(c)}{\sum_i s(i)}.$$
#
# ### The product rule
#
# It treats the views as independent evidence. Both opinions already hold the class's prior share
# $P(c)$, so one is divided out:
#
# $$s(c) = \frac{P_1(c)\, P_2(c)}{P(c)}.$$
#
# Equal priors cancel. Brick scores $0.05 \cdot 0.10 = 0.005$, grass 0.21 and gravel 0.1925, so the
# belief in grass is $0.21 / 0.4075 = 0.52$.

# %%
product = mcl.rules.product_rule(opinions)
product.round(2)

# %% [markdown]
# ### The maximum rule
#
# It follows the surest view:
#
# $$s(c) = \max_v P_v(c).$$
#
# The scores are 0.10, 0.60 and 0.55, so the belief in grass is $0.60 / 1.25 = 0.48$.

# %%
maximum = mcl.rules.max_rule(opinions)
maximum.round(2)

# %% [markdown]
# ### The Bayesian rule
#
# It asks how often the truth was $c$ when view $v$ gave its present answer $j_v$. That record, the
# **confusion matrix** $C_v(c, j)$, counts the training rows of class $c$ that the view called $j$:
#
# $$s(c) = \prod_v \frac{C_v(c, j_v)}{\sum_i C_v(i, j_v)}.$$

# %%
# Rows are the truth; columns are what the view said
record_1 = [[10, 0, 0], [0, 9, 1], [0, 3, 7]]
record_2 = [[10, 0, 0], [0, 9, 1], [0, 1, 9]]
bayes = mcl.rules.bayes_rule(opinions, [record_1, record_2])
bayes.round(2)

# %% [markdown]
# View 1's "grass" was gravel 3 times in 12. View 2's "gravel" was right 9 times in 10. So gravel
# scores $\tfrac{3}{12} \cdot \tfrac{9}{10} = 0.225$, and grass
# $\tfrac{9}{12} \cdot \tfrac{1}{10} = 0.075$. The better record wins.
#
# **One zero count is a veto.** If view 1 has never mistaken gravel for grass, gravel scores zero,
# whatever view 2 says. Grass is left alone, and rescaling lifts its 0.1 to a belief of 1, so a
# belief is no probability. If both records are spotless, as they often are on a few training rows,
# any disagreement vetoes every class and the rule abstains.

# %%
spotless = 10 * np.eye(3)
one_veto = mcl.rules.bayes_rule(opinions, [spotless, record_2])
all_vetoed = mcl.rules.bayes_rule(opinions, [spotless, spotless])

# %% [markdown]
# ### The adaptive Bayesian rule
#
# In paper B's proposal, the product rule takes over when the highest Bayesian belief $m$ is below a
# threshold $t$:
#
# $$b(c) = \begin{cases}
# b_\text{Bayes}(c) & m \ge t, \\
# b_\text{product}(c) & m < t.
# \end{cases}$$
#
# The paper gives no threshold; we use $t = 0.5$. With the first records $m$ is 0.75, and gravel
# stands. With spotless ones $m$ is 0, and the product says grass.

# %%
adaptive = mcl.rules.adaptive_bayes_rule(all_vetoed, product, threshold=0.5)
adaptive.round(2)

# %% tags=["hide-input"]
beliefs = {
    "product": product,
    "maximum": maximum,
    "Bayes": bayes,
    "Bayes, view 1 spotless": one_veto,
    "Bayes, both spotless": all_vetoed,
    "adaptive, both spotless": adaptive,
}
beliefs = pd.DataFrame(np.vstack(list(beliefs.values())), list(beliefs), names)
study.show(
    "beliefs", "Each rule's beliefs about the same patch.", beliefs.map("{:.2f}".format)
)
fig, ax = plt.subplots(figsize=(4.8, 2.9))
shades = ["#222222", "#8a8a8a", "#d0d0d0"]
beliefs.plot.barh(ax=ax, stacked=True, color=shades, width=0.7, legend=False)
ax.text(0.01, 4, "abstains", va="center")
ax.set(xlabel="belief", xlim=(0, 1), ylim=(5.5, -0.5))
fig.legend(loc="outside upper right", ncols=3)
alt = "Stacked bars of each rule's beliefs. With two spotless records the Bayesian bar is empty."
study.show("rules", alt, fig)

# %% [markdown]
# ## The co-training loop
#
# 1. Train one logistic regression per view on the labelled rows.
# 2. Draw a **pool**: a random half of the unlabelled rows.
# 3. For each class, label the row of the pool that either view is surest of, if its probability is
#    above 0.75.
# 4. Go back to 1.
#
# That label goes to both views, even if the other disagrees. The rules only combine the answers on
# new rows. We start with four labels per class, and test the adaptive rule after every round.

# %%
train, test = slice(0, 600), slice(600, None)
given = pd.Series(truth[train]).groupby(truth[train]).cumcount() < 4
y = np.where(given, truth[train], "?")

model = mcl.CoTrainingClassifier(
    views=views, unlabeled="?", rule="adaptive_bayes", max_iter=20
)
model.set_params(random_state=study.settings.seed).fit(X[train], y)
guesses = model.staged_predict(X[test])
accuracy = [np.mean(guess == truth[test]) for guess in guesses]

# %% tags=["hide-input"]
added = np.flatnonzero(model.labeled_iter_ > 0)
wrong = model.transduction_[added] != truth[added]
fig, (top, bottom) = plt.subplots(
    2, figsize=(4.8, 4.4), sharex=True, height_ratios=[2, 3]
)
for v, colour in enumerate(["C0", "C1"]):
    for verdict, marker, size in (("right", "o", 30), ("wrong", "X", 75)):
        rows = added[(model.labeled_by_[added] == v) & (wrong == (verdict == "wrong"))]
        heights = [names.index(name) for name in model.transduction_[rows]]
        label = f"view {v + 1}, {verdict}"
        top.scatter(
            model.labeled_iter_[rows], heights, size, colour, marker=marker, label=label
        )
top.set(yticks=range(3), yticklabels=names, ylim=(2.5, -0.5), title="Pseudo-labels")
fig.legend(loc="outside upper center", ncols=2, handletextpad=0)
bottom.plot(100 * np.array(accuracy), color="black")
bottom.set(xlabel="round", ylabel="test accuracy, %", xticks=range(0, 21, 5))
alt = "Each round's pseudo-labels by view, with wrong ones crossed, above the test accuracy."
study.show("loop", alt, fig)
outcome = {
    "pseudo-labels": len(added),
    "of which wrong": wrong.sum(),
    "accuracy before": f"{accuracy[0]:.1%}",
    "accuracy after": f"{accuracy[-1]:.1%}",
}
study.show("outcome", "This one run.", pd.Series(outcome).to_frame(""))
study.save(
    results=pd.DataFrame({"iteration": range(len(accuracy)), "accuracy": accuracy})
)

# %% [markdown]
# A wrong label is never taken back, and even a right one need not help.

# %% [markdown] tags=["book-only"]
# One run proves little, so [the pollen curves](pollen.ipynb) average many. See also the
# [glossary](../book/glossary.md).
