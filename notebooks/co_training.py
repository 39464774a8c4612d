# %% [markdown]
# # The views agree
#
# Photographing pollen is cheap, and naming each grain takes an expert. Can a few labelled images and many
# unlabelled ones make a good classifier?
#
# **Co-training** describes every image in two ways, its **views**, and trains a classifier on each. An
# image that is obvious in one view may be hard in the other. So each classifier labels the images that it
# is surest of, and both learn from those **pseudo-labels**.

# %% tags=["parameters", "hide-input"]
# Parameters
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
from mcl.report import page
from mcl.report.style import BLACK, VIEW_COLOURS

settings = page.start("co_training", globals())

# %% [markdown]
# ## From an image to two views
#
# Texture is how a pixel relates to its neighbours. Take a 4 × 4 image with four grey levels, and count
# how often level $i$ lies beside level $j$, reading each pair in both directions.

# %%
image = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]], dtype=np.uint8)

# %% tags=["hide-input"]
counts = graycomatrix(image, [1], [0], levels=4, symmetric=True)[:, :, 0, 0]
fig, axes = plt.subplots(1, 2, figsize=(5.2, 2.8))
for ax, values, title in zip(axes, (image, counts), ("The image", "Horizontal co-occurrences"), strict=True):
    ax.imshow(values, "Greys", vmax=2.2 * values.max())
    for (row, column), value in np.ndenumerate(values):
        ax.text(column, row, value, ha="center", va="center", fontsize=12)
    ax.set(title=title, xticks=[], yticks=[])
axes[1].set(xticks=range(4), yticks=range(4), xlabel="level j", ylabel="level i")
page.figure(fig, "cooccurrence", "A four by four image of grey levels beside the counts of its horizontally neighbouring levels.")

# %% [markdown]
# There are 24 pairs. Six differ by one level and two by two levels, so the **contrast** is
# $(6 \cdot 1 + 2 \cdot 4) / 24 = 0.583$. With $p_{ij}$ as each pair's share, Haralick's statistics are
#
# | Statistic | Formula | High when |
# |---|---|---|
# | contrast | $\sum p_{ij} (i - j)^2$ | neighbours differ |
# | inverse difference moment | $\sum p_{ij} / (1 + (i - j)^2)$ | neighbours are alike |
# | angular second moment | $\sum p_{ij}^2$ | a few pairs dominate |
# | entropy | $-\sum p_{ij} \ln p_{ij}$ | many pairs occur |
#
# Four directions and their mean make 20 features: **view 1**.

# %%
# The contrast at 0°, 45°, 90° and 135°, and their mean
mcl.features.haralick(image, levels=4)[:5].round(3)

# %% [markdown]
# **View 2** slides nine 3 × 3 masks over the image: an average, and detectors of edges, lines and
# checks. The variance of each response is a feature.
#
# Now for real textures. We cut three of scikit-image's photographs into small patches, so that the
# task is not too easy, and compute all 29 features.

# %%
names = ["brick", "grass", "gravel"]
photos = [getattr(data, name)()[:240, :240] for name in names]
patches = view_as_blocks(np.vstack(photos), (12, 12)).reshape(-1, 12, 12)
order = np.random.default_rng(settings.seed).permutation(len(patches))
patches, truth = patches[order], np.repeat(names, 400)[order]

X, views = mcl.stack_views(
    [
        [mcl.features.haralick(patch) for patch in patches],
        [mcl.features.local_linear(patch) for patch in patches],
    ]
)
X.shape, views

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, 9, figsize=(6.6, 2.3))
for row, name, photo in zip(axes, names, photos, strict=True):
    for ax, picture in zip(row, [photo, *patches[truth == name][:8]], strict=True):
        ax.imshow(picture, "gray", vmin=0, vmax=255)
        ax.set(xticks=[], yticks=[])
    row[0].set_ylabel(name)
axes[0, 0].set_title("photo")
axes[0, 1].set_title("patches")
page.figure(fig, "textures", "Photographs of brick, grass and gravel, each beside eight of its small patches.")

# %% [markdown]
# ## The loop
#
# 1. Train one logistic regression per view on the labelled rows.
# 2. Look at a random half of the unlabelled rows.
# 3. For each class, label the row that either view is surest of, if it is sure enough.
# 4. Go back to 1.
#
# Say view 1 gives a patch 0.98 for grass, and view 2's best offer for grass is 0.91. View 1's patch
# becomes "grass" for both, and nobody checks. We start with four labels per class.

# %%
train, test = slice(0, 600), slice(600, None)
given = pd.Series(truth[train]).groupby(truth[train]).cumcount() < 4
y = np.where(given, truth[train], "?")

model = mcl.CoTrainingClassifier(
    views=views, unlabeled="?", max_iter=20, random_state=settings.seed
)
model.fit(X[train], y)
accuracy = [np.mean(guess == truth[test]) for guess in model.staged_predict(X[test])]

# %% tags=["hide-input"]
added = np.flatnonzero(model.labeled_iter_ > 0)
wrong = model.transduction_[added] != truth[added]
fig, (top, bottom) = plt.subplots(2, figsize=(6.6, 4.2), sharex=True, height_ratios=[2, 3])
for v, colour in enumerate(VIEW_COLOURS):
    for is_wrong, marker in ((False, "o"), (True, "X")):
        rows = added[(model.labeled_by_[added] == v) & (wrong == is_wrong)]
        heights = [names.index(name) for name in model.transduction_[rows]]
        top.scatter(model.labeled_iter_[rows], heights, 90 if is_wrong else 35, colour, marker=marker, label=f"view {v + 1}, {'wrong' if is_wrong else 'right'}")
top.set(yticks=range(3), yticklabels=names, ylim=(2.5, -0.5), title="Pseudo-labels")
fig.legend(loc="outside upper center", ncols=4, handletextpad=0, columnspacing=1)
bottom.plot(100 * np.array(accuracy), color=BLACK)
bottom.set(xlabel="round", ylabel="test accuracy, %", xticks=range(0, 21, 5))
page.figure(fig, "loop", "Each round's pseudo-labels, by the view that gave them and with wrong ones crossed, above the test accuracy.")
page.say(f"{wrong.sum()} of the {len(added)} pseudo-labels are wrong. In this one run, test accuracy goes from {accuracy[0]:.1%} to {accuracy[-1]:.1%}.")
page.save(settings, results=pd.DataFrame({"iteration": range(len(accuracy)), "accuracy": accuracy}))

# %% [markdown]
# A wrong label is never taken back. Whether the right ones outweigh the wrong ones is the subject of
# [Why co-training helps or hurts](dependence.ipynb).
#
# ## Four ways to combine two opinions
#
# At the end there are two classifiers, and we need one answer. Take a patch that view 1 calls grass and
# view 2 calls gravel.

# %%
opinions = [[[0.05, 0.60, 0.35]], [[0.10, 0.35, 0.55]]]  # brick, grass, gravel
product = mcl.rules.product_rule(opinions)
maximum = mcl.rules.max_rule(opinions)

# %% [markdown]
# The **product rule** treats the views as independent evidence, and counts the class prior $P(c)$ once.
# Grass gets $0.60 \cdot 0.35 = 0.21$ and gravel $0.35 \cdot 0.55 = 0.19$. The **maximum rule** follows
# the most confident voice, which is 0.60 for grass.
#
# $$\text{product}(c) \propto \frac{P_1(c)\, P_2(c)}{P(c)}, \qquad \text{maximum}(c) \propto \max_v P_v(c).$$
#
# The **Bayesian rule** ignores the probabilities and asks about each view's record: when it said $j$
# before, how often was the truth $c$? That is a column of its confusion matrix $C^{(v)}$.
#
# $$\text{belief}(c) \propto \prod_v \frac{C^{(v)}_{c j_v}}{\sum_i C^{(v)}_{i j_v}}.$$

# %%
# Rows are the truth; columns are what the view said
record_1 = [[10, 0, 0], [0, 9, 1], [0, 3, 7]]
record_2 = [[10, 0, 0], [0, 9, 1], [0, 1, 9]]
bayes = mcl.rules.bayes_rule(opinions, [record_1, record_2])

# %% [markdown]
# View 1's "grass" was gravel 3 times in 12. View 2's "gravel" was right 9 times in 10. So gravel gets
# $\tfrac{3}{12} \cdot \tfrac{9}{10}$, grass gets $\tfrac{9}{12} \cdot \tfrac{1}{10}$, and the better
# record wins.
#
# **One zero count is a veto.** If view 1 has never mistaken gravel for grass, gravel's belief is zero,
# whatever view 2 says. If both records are spotless, as they often are on a few training rows, any
# disagreement vetoes every class and the rule abstains. Paper B's **adaptive Bayesian rule** falls back
# on the product rule whenever the best belief is under a threshold.

# %%
spotless = 10 * np.eye(3)
one_veto = mcl.rules.bayes_rule(opinions, [spotless, record_2])
all_vetoed = mcl.rules.bayes_rule(opinions, [spotless, spotless])
adaptive = mcl.rules.adaptive_bayes_rule(all_vetoed, product, threshold=0.5)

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
page.table(beliefs.map("{:.2f}".format), "Each rule's beliefs about the same patch.")
fig, ax = plt.subplots(figsize=(6.6, 2.6))
beliefs.plot.barh(ax=ax, stacked=True, color=["#222222", "#8a8a8a", "#d0d0d0"], width=0.7)
ax.text(0.01, 4, "abstains", va="center")
ax.set(xlabel="belief", xlim=(0, 1), ylim=(5.5, -0.5))
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
page.figure(fig, "rules", "Stacked bars of each rule's beliefs in brick, grass and gravel. With two spotless records the Bayesian bar is empty.")

# %% [markdown]
# Choose a rule with `CoTrainingClassifier(rule=...)`. [The pollen curves](pollen.ipynb) compare all four.
