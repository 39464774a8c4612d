# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Making unlabelled pollen pay
#
# A pollen analyst can label a few grains of each type, and needs a count of all the rest. How well
# does our own method name and count them?

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# From five labels of each of 23 pollen types, we name 85.2% of the other images rightly, where
# paper B's method names 27.3%. Most of that is the features. The unlabelled images add 4.2 points
# if the types are equally common, and nothing clear if most of them are rare.
#
# Labelling doubtful images mends the names faster than labelling random ones, and 100 random
# answers turn rough counts into counts with intervals that hold.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
taxa = []  # stand-in classes of the last section; empty is the book's seven. The rest tune it
labels_per_class = 15  # labelled rows per class in that section
repeats = 10  # random splits
naming_repeats = 6  # the most of those that compare features and learners on POLEN23E
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv and five more tables; empty writes nothing
# fmt: on

# %% tags=["hide-input"]
import mcl_lab

study = mcl_lab.start("unlabelled", globals())
study.run()

# %% [markdown]
# ## What the features and the unlabelled images add
#
# POLEN23E has colour micrographs of 23 Brazilian pollen types. We label five of each and name the
# rest, the *pool*.
#
# - **Our features** describe texture, shape, colour and size. **The embedding** is what a
#   pretrained network, DINOv2, sees in the image.
# - **Our learner**, `mcl.FewLabelClassifier`, is linear discriminant analysis (LDA): each type is a
#   Gaussian cloud, and all clouds have one shape. It shares each unlabelled image among the types,
#   fits again and repeats. Labels that it hides from itself tell it how far that is safe.
# - **The paper's method** is paper B's co-training of two logistic regressions on texture.
#
# We fixed the learner's settings on every other type of POLEN23E, on eight taxa of the stand-in
# pollen and on scikit-learn's digits. The other types are the *untuned* ones. The features were
# designed with these collections in view. A ± or a band is a 95% interval over random draws.

# %% tags=["remove-input"]
study.show("features", "POLEN23E, from five labels of each type.")
study.show(
    "labels",
    "Accuracy on POLEN23E against labels per class, for the paper's method, our features, the "
    "embedding, both together, and co-training between the two.",
)

# %% [markdown] tags=["findings"]
# An image's width and height alone name as many grains as the paper's method does. Staining and
# framing differ by type here, so colour and size may be shortcuts that fail on a new slide.
# Without them we still reach 78.4%.
#
# The unlabelled images help with all but the poorest features, though not clearly on the untuned
# types by themselves.

# %% [markdown]
# ## Uneven pools
#
# A real slide is uneven, so we thin the pool until its types have sizes in proportion to 1 / rank,
# or until only five are left. The score is the mean accuracy per class, in which a rare type counts
# as much as a common one.
#
# Two rivals are forms of `mcl.SemiSupervisedLDA`: one holds the pool's class totals at the labels'
# mix, and one learns the shares. Self-training and LabelSpreading are scikit-learn's.

# %% tags=["remove-input"]
study.show("pools", "POLEN23E with our features, from five labels of each type.")

# %% [markdown] tags=["findings"]
# Holding the class totals fails when most types are absent, so our learner does it only if the pool
# looks even. It was never clearly behind a rival, but on uneven pools plain self-training does as
# well.

# %% [markdown]
# ## Which images to label next
#
# An image is *doubtful* if its two best classes are nearly tied. We answer three rounds of 30 such
# images, taken from each class in turn, or as many random ones. The **stand-in** pollen, which
# replaces the paper's lost images, is grey and much harder. Its second pool has four similar taxa
# of the birch family.

# %% tags=["remove-input"]
study.show(
    "effort",
    "The share of wrong names against the number of images answered, for doubtful and for random "
    "picks, in three pools.",
)
study.show("picks")

# %% [markdown] tags=["findings"]
# On POLEN23E, 90 doubtful answers leave 4.5% of the names wrong, and as many random ones leave
# 10.2%. The lead is not clear among the four similar taxa, where most images are doubtful.

# %% [markdown]
# ## Counts with intervals
#
# Labels picked by hand cannot tell how common a type is, but a random sample can.
# `mcl.estimate_counts` sums each type's probabilities over the pool, and corrects the sum by the
# errors that the model makes on 100 random answers. We check it before and after the 90 doubtful
# ones.

# %% tags=["remove-input"]
study.show(
    "intervals",
    "Width is relative to the usual interval from the 100 random answers alone. The last column "
    "is in points.",
)

# %% [markdown] tags=["findings"]
# The 95% intervals held at least 95% of the true counts, rare types included, so they err on the
# wide side. On POLEN23E they are 0.61 as wide as those from the sample alone. The worse the
# names, the less they help.

# %% [markdown]
# ## Can the confidence be trusted?
#
# A fifth of the labels is hidden in turn. Those images set the confidence of each name and, without
# a random sample, the accuracy per class that a run states.

# %% tags=["remove-input"]
study.show(
    "reliability",
    "The share of right answers against their confidence, before and after calibration, beside "
    "the diagonal of perfect calibration. Points with fewer than ten answers are left out.",
)
study.show("trust", "POLEN23E, from five labels of each type. The last two columns are in points.")
study.show("unknown", "In %, when five types of the pool have no label, and so get wrong names.")

# %% [markdown] tags=["findings"]
# On POLEN23E, names with a confidence of 0.9 or more are right at least 95.1% of the time, but our
# benchmark finds far fewer right among similar taxa. One run's stated accuracy is off by a few
# points, and too modest when few types are present.
#
# Only 63% of an unknown type's images are marked for review, against 47% of the others. A random
# sample does reveal a common unknown type.

# %% [markdown]
# ## Step by step on the stand-in
#
# This is paper B's experiment, on an even pool with separate test images. Settings are chosen on
# other taxa.

# %% tags=["remove-input"]
study.show(
    "ablation",
    "Accuracy as the learner, the shape features and the unlabelled rows are added, beside two "
    "fully labelled references.",
)
study.show("steps", "Stand-in pollen.")
study.show("variants", "Every variant's accuracy in %, on stand-in pollen.")

# %% [markdown] tags=["findings"]
# Each step helps clearly. The result, 81.9%, is above the 77.4% that the paper's features and
# learner reach with every training row labelled.

# %% [markdown] tags=["book-only"]
# ## The calls
#
# This stand-in pool holds 190 grains of pine, 60 of grass and 20 of oak. We label ten more of each,
# and a random sample of 80.

# %% tags=["book-only"]
import numpy as np
import pandas as pd

import mcl

pollen = mcl.datasets.load_pollen()
number = pollen.groupby("taxon").cumcount()
pollen = pollen[number < pollen.taxon.map({"pinus": 200, "poaceae": 70, "quercus": 30})]
X = np.hstack([np.log(pollen.loc[:, "contrast_0":"dct_22"] + 1e-6), pollen.loc[:, "brightness_0":]])

in_pool = number[pollen.index] >= 10
sampled = pollen.index.isin(pollen[in_pool].sample(80, random_state=0).index)
y = pollen.taxon.where(~in_pool | sampled, "?")

model = mcl.FewLabelClassifier(unlabeled="?").fit(X, y)
counts = mcl.estimate_counts(
    model.cv_proba_[in_pool], y[in_pool], classes=model.classes_, unlabeled="?"
)
table = pd.DataFrame(counts._asdict(), model.classes_).round().astype(int)
study.show("demo", "Counts of stand-in pollen, with 95% intervals.", table)

# %% [markdown]
# ## What to do
#
# Label five images of each class, and run `own_images`. For counts, answer its random sample. For
# better names, answer its doubtful images, and add the embedding.

# %% [markdown] tags=["book-only"]
# See [the guide](own_images.ipynb), [a wider benchmark](../book/speed.md#naming-and-counting) and
# the [glossary](../book/glossary.md).
