# %% [markdown]
# # Making unlabelled pollen pay
#
# Can unlabelled pollen help at all? We change two things from paper B, on the same **stand-in** images.
#
# - **Shape features.** `mcl.features.radial_shape` describes a grain ring by ring: its brightness, its
#   two- to four-fold symmetry, its roughness and its edges. None of these changes when the grain turns.
# - **Soft labels.** `mcl.SemiSupervisedLDA` models each taxon as a Gaussian, all with one covariance.
#   It never commits to a pseudo-label: expectation-maximisation (EM) spreads each unlabelled row over
#   the taxa, refits and repeats.
#
# With $r_{ik}$ as row $i$'s share in class $k$ (0 or 1 if it is labelled) and $w_i$ as its weight
# (1 if it is labelled),
#
# $$
# \mu_k = \frac{\sum_i w_i r_{ik} x_i}{\sum_i w_i r_{ik}}, \qquad
# \Sigma = \frac{\sum_{i,k} w_i r_{ik} (x_i - \mu_k)(x_i - \mu_k)^\top}{\sum_i w_i}.
# $$
#
# The unlabelled rows' weight and the shrinkage of $\Sigma$ are chosen on the *other* taxa, for every
# variant separately. The shape features were designed on the eight taxa outside the book's seven.

# %% tags=["parameters", "hide-input"]
# Parameters
taxa = []  # classes to test on; empty is the book's seven. The rest choose the settings
labels_per_class = 15  # labelled rows per class
repeats = 10  # random splits
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% tags=["hide-input"]
import matplotlib.pyplot as plt

from mcl.experiments import unlabelled
from mcl.experiments.intervals import estimate
from mcl.report import page, plots
from mcl.report.style import COLOURS, NAMES

settings = page.start("unlabelled", globals())
results = unlabelled.run(settings)
page.save(settings, results=results)

accuracy = 100 * results.pivot_table("accuracy", "repeat", ["features", "learner"])
paper, texture, both = accuracy.texture, accuracy.log_texture, accuracy.log_texture_and_shape

# %% [markdown]
# ## What we found

# %% tags=["hide-input"]
from_rows, from_rows_alone = estimate(both.em - both.lda), estimate(texture.em - texture.lda)
page.say(
    f"From {settings.labels_per_class} labels per class, shape features and unlabelled rows reach {estimate(both.em):.1f}%. "
    f"The paper's features and learner reach {paper.logistic.mean():.1f}% with the same labels, and "
    f"{paper.logistic_all_labels.mean():.1f}% with every training row labelled.",
    f"Step by step, in points: shrunken LDA on the logarithms of the texture features gives {estimate(texture.lda - paper.logistic):+.1f}, "
    f"the shape features {estimate(both.lda - texture.lda):+.1f}, and the unlabelled rows {from_rows:+.1f}.",
    f"Without the shape features, the unlabelled rows {from_rows_alone.word('help', 'hurt', 'make no clear difference')} "
    f"({from_rows_alone:+.1f}). Holding their class totals at the labelled shares changes accuracy by {estimate(both.em - both.em_unbalanced):+.1f}.",
)
page.share(em_accuracy=f"{both.em.mean():.1f}%", em_gain=f"{from_rows.mean:.1f}", paper_all_labels=f"{paper.logistic_all_labels.mean():.1f}%")

# %% tags=["hide-input"]
steps = {
    "paper's features and learner": (paper, "logistic"),
    "LDA on log texture": (texture, "lda"),
    "+ shape features": (both, "lda"),
    "+ unlabelled rows": (both, "em"),
    "all labels: paper's": (paper, "logistic_all_labels"),
    "all labels: LDA with shape": (both, "lda_all_labels"),
}
fig, ax = plt.subplots(figsize=(6.6, 2.9))
samples = paper[[]].assign(**{name: table[learner] for name, (table, learner) in steps.items()})
plots.dots(ax, samples, {name: COLOURS[learner] for name, (_, learner) in steps.items()})
ax.set(title=f"Stand-in pollen, {settings.labels_per_class} labels per class", xlabel="test accuracy, %")
page.figure(fig, "ablation", "Accuracy as the learner, the shape features and the unlabelled rows are added, beside two fully labelled references.")

# %% [markdown]
# ## Every variant

# %% tags=["hide-input"]
named = results.assign(features=results.features.str.replace("_", " "))
page.table(plots.estimates(named, "accuracy", "learner", "features"), "Accuracy in % on stand-in pollen, with 95% intervals over splits.")
chosen = named.dropna().groupby(["features", "learner"], sort=False)[["shrinkage", "unlabeled_weight"]].first()
page.table(chosen.map("{:g}".format).rename(index=NAMES), "The settings that the other taxa chose.")
