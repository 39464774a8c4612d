# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Making unlabelled pollen pay: semi-supervised LDA
#
# Can unlabelled pollen help at all? We change two things from paper B, and try them first on the
# same **stand-in** images and then on a second, colour collection.
#
# - **Shape features.** `mcl.features.radial_shape` describes a grain ring by ring: its brightness,
#   its two- to four-fold symmetry, its roughness and its edges. None of these changes when the
#   grain turns.
# - **Soft labels.** `mcl.SemiSupervisedLDA` models each taxon as a Gaussian, all with one
#   covariance. It never commits to a pseudo-label: expectation-maximisation (EM) spreads each
#   unlabelled row over the taxa, refits and repeats.
#
# Let $x_i$ be row $i$'s features, $r_{ik}$ its share in class $k$ (0 or 1 if it is labelled) and
# $w_i$ its weight (1 if it is labelled). The class means $\mu_k$ and the covariance $\Sigma$ are
#
# $$
# \mu_k = \frac{\sum_i w_i r_{ik} x_i}{\sum_i w_i r_{ik}}, \qquad
# \Sigma = \frac{\sum_{i,k} w_i r_{ik} (x_i - \mu_k)(x_i - \mu_k)^\top}{\sum_i w_i}.
# $$

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
taxa = []  # stand-in classes to test on; empty is the book's seven. The rest choose the settings
labels_per_class = 15  # labelled rows per class of the stand-in
repeats = 10  # random splits
naming_repeats = 6  # the most of those that are made on POLEN23E
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv and three more tables; empty writes nothing
# fmt: on

# %% tags=["hide-input"]
from mcl.experiments import naming_evidence, unlabelled
from mcl.report import page
from mcl.report import unlabelled as report

settings = page.start("unlabelled", globals())
results = unlabelled.run(settings)
evidence = naming_evidence.run(settings, min(settings.repeats, settings.naming_repeats))
page.save(settings, results=results, **evidence._asdict())
page.share(naming=report.headline(evidence))

# %% [markdown]
# ## The experiment, on one split
#
# Three closely related taxa at the default settings show the calls. The findings come after, from
# tuned settings and many splits.

# %%
import numpy as np

import mcl

pollen = mcl.datasets.load_pollen().query("taxon in ['alnus', 'betula', 'corylus']")
texture, shape = pollen.loc[:, "contrast_0":"dct_22"], pollen.loc[:, "brightness_0":]
X = np.hstack([np.log(texture + 1e-6), shape])
labelled = pollen.groupby("taxon").cumcount() < 15
y = pollen.taxon.where(labelled, "?")

for name, weight in [("labels alone", 0), ("with the unlabelled rows", 0.2)]:
    model = mcl.SemiSupervisedLDA(unlabeled="?", unlabeled_weight=weight).fit(X, y)
    accuracy = model.score(X[~labelled], pollen.taxon[~labelled])
    page.say(f"Three stand-in taxa, {name}: {accuracy:.0%}")

# %% [markdown]
# ## On the stand-in
#
# The unlabelled rows' weight and the shrinkage of $\Sigma$ are chosen on the taxa that are not
# tested, for every variant separately. The shape features were designed on the eight taxa outside
# the book's seven. A ± or a band is a 95% interval over random splits of the same images.

# %% tags=["hide-input"]
page.say(*report.stand_in_findings(results, settings))
page.figure(
    report.steps_figure(results, settings),
    "ablation",
    "Accuracy as the learner, the shape features and the unlabelled rows are added, beside two "
    "fully labelled references.",
)

# %% tags=["hide-input"]
accuracies, chosen = report.variants(results)
page.table(accuracies, "Every variant's accuracy in %, on stand-in pollen.")
page.table(chosen, "The settings that the other taxa chose.")

# %% [markdown]
# ## Naming a real collection
#
# [POLEN23E](../book/data.md) has colour micrographs of 23 Brazilian pollen types. We label a few of
# each and name the rest, which are also the unlabelled pool, just as
# [`own_images`](own_images.ipynb) does with your folder. Copies of a picture count once.
#
# - **Our features** are texture, shape, colour and size, of the whole frame.
# - **The embedding** is the leading principal components of `facebook/dinov2-small`.
# - **Our learner** is `SemiSupervisedLDA`. If the pool looks mixed like the labels, it holds the
#   class totals there. If not, it learns the shares with `balance="estimate"`, and again from the
#   calibrated probabilities.
# - **The paper's method** co-trains logistic regressions on its two texture views, with the
#   adaptive Bayesian rule. Between our features and the embedding, we co-train an LDA on each, with
#   the product rule.
#
# Our learner's settings were fixed on the stand-in and on every other class of POLEN23E, in
# alphabetical order from the first. Those of its rivals were fixed on the same classes, and the
# paper's method keeps its defaults.

# %% tags=["hide-input"]
page.say(*report.naming_findings(evidence))
page.figure(
    report.labels_figure(evidence),
    "labels",
    "Accuracy on POLEN23E against labels per class, for the paper's method, our features, the "
    "embedding, both together, and co-training between the two.",
)

# %% [markdown]
# ### Other learners on the same features
#
# Self-training, here around a shrunken LDA, and LabelSpreading are scikit-learn's.

# %% tags=["hide-input"]
labels = f"from {naming_evidence.LABELS} labels per class. {page.CLEAR}"
page.table(report.learners_table(evidence, "even"), f"Accuracy in % on an even pool, {labels}")

# %% [markdown]
# ### An uneven pool
#
# A real slide seldom holds every class equally.

# %% tags=["hide-input"]
page.say(*report.uneven_findings(evidence))
page.table(report.learners_table(evidence, "uneven"), f"Accuracy in % on that pool, {labels}")

# %% [markdown]
# ### Can the confidence be trusted?
#
# A fifth of the labels is hidden in turn. One temperature is fitted to those images' scores, and
# their accuracy is what the page of `own_images` tells you to expect. Here both are checked against
# the true classes of the pool. Points with fewer than ten answers are not drawn.

# %% tags=["hide-input"]
page.figure(
    report.reliability_figure(evidence),
    "reliability",
    "The share of right answers against their confidence, before and after calibration, beside "
    "the diagonal of perfect calibration.",
)
page.table(report.trust_table(evidence), f"Confidence and expected accuracy, {labels}")

# %% [markdown]
# ### Classes without a label
#
# Every image of such a class gets a wrong name, and EM can fold the whole class into a known one.
# So an answer that is not marked for review is no proof that the class is known.

# %% tags=["hide-input"]
page.say(*report.unknown_findings(evidence))
