# %% [markdown]
# # The pollen curves, rebuilt
#
# Paper B reports that co-training improves a pollen classifier, and that its adaptive Bayesian rule
# combines the two views best. We rebuild its Figures 3 and 4: accuracy against rounds of co-training,
# for each view alone and for four rules. [The views agree](co_training.ipynb) explains the method.

# %% tags=["parameters", "hide-input"]
# Parameters
taxa = []  # classes to use; empty is the book's seven, or every subfolder of images
images = ""  # a folder with one subfolder of images per class; empty is the shipped table
labels_per_class = [15, 25]  # labelled rows per class, a figure for each
repeats = 10  # random splits
rounds = 30  # rounds of co-training
images_per_class = 196  # the most images drawn from a class; half are for testing
crop = 0.5  # central share of each side of your images
selection = "most_confident"  # or per_view, or agreement
threshold = 0.75  # probability above which a row may be labelled
belief_threshold = 0.5  # belief below which adaptive Bayes turns to the product rule
C = 10000.0  # inverse penalty of the logistic regression
confusion = "training"  # rows behind the confusion matrices: training or held_out
joint_view = False  # give the Bayesian rules a third classifier on both views
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import pandas as pd

from mcl.experiments import pollen, published, verdicts
from mcl.experiments.intervals import estimate
from mcl.report import page, plots

settings = page.start("pollen", globals())
results = pollen.run(settings)
page.save(settings, results=results.curves[pollen.COLUMNS], supervised=results.supervised)

source = "your images" if settings.images else "stand-in pollen"
page.say(
    ""
    if settings.images
    else "These images are a stand-in: the paper's could not be found. A result here is evidence about the method, not about the paper's own data.",
    "Classes and images used: " + ", ".join(f"{name} {count}" for name, count in results.counts.items()) + ".",
)

# %% [markdown]
# ## What we found
#
# A ± or a band is a 95% interval over random splits of the same images.

# %% tags=["hide-input"]
sentences = []
for labels, rows in results.curves.groupby("labels_per_class"):
    accuracy = 100 * rows[rows.curve == "adaptive_bayes"].pivot_table("accuracy", "repeat", "iteration")
    before, after = accuracy[0], accuracy[settings.rounds]
    gain = estimate(after - before)
    sentences.append(
        f"With {labels} labels per class, co-training {gain.word('raised', 'lowered', 'did not clearly change')} "
        f"the adaptive rule's accuracy: {before.mean():.1f}% before and {after.mean():.1f}% after "
        f"{page.count(settings.rounds, 'round')}, a change of {gain:+.1f} points. {gain.word('The paper also reports a gain.', 'The paper reports a gain.', '')}".strip()
        if settings.rounds
        else f"With {labels} labels per class and no rounds of co-training, the adaptive rule scores {before.mean():.1f}%."
    )
    if labels == min(settings.labels_per_class):
        page.share(labels=str(labels), before=f"{before.mean():.1f}%", after=f"{after.mean():.1f}%")
page.say(*sentences)
page.claims(verdicts.paper_b(results), f"Paper B's claims, on {source}. Ours is the adaptive rule's accuracy.")

# %% [markdown]
# ## The curves
#
# View 1 is the 20 Haralick features and view 2 the 9 local linear features. When the Bayesian rule
# abstains, that counts as an error.

# %% tags=["hide-input"]
panels = len(settings.labels_per_class)
fig, axes = plt.subplots(panels, figsize=(6.6, 3.1 * panels), sharey=True, squeeze=False)
groups = list(results.curves.groupby("labels_per_class"))
ends = [plots.curves(ax, rows, "iteration", "accuracy", "curve") for ax, (_, rows) in zip(axes.flat, groups, strict=True)]
for ax, (labels, _), heights in zip(axes.flat, groups, ends, strict=True):
    ax.set(title=f"{labels} labels per class, {source}", xlabel="round", ylabel="test accuracy, %")
    plots.name_ends(ax, heights)
page.figure(fig, "curves", "Test accuracy against rounds of co-training for two views and four rules, one panel per number of labels.")

# %% tags=["hide-input"]
first_and_last = results.curves[results.curves.iteration.isin([0, settings.rounds])]
first_and_last = first_and_last.assign(
    labels=first_and_last.labels_per_class.map("{} labels".format), round=first_and_last.iteration.map("round {}".format)
)
page.table(plots.estimates(first_and_last, "accuracy", ["labels", "round"], "curve"), f"Accuracy in %, on {source}.")

# %% [markdown]
# ## Without co-training
#
# The paper also trains one classifier on all 29 features, with the starting labels and with every
# training row labelled. The gap between the two is what co-training could hope to close.

# %% tags=["hide-input"]
ours = (100 * results.supervised.accuracy).groupby(results.supervised.labels).apply(lambda sample: f"{estimate(sample):.1f}")
table = pd.DataFrame({f"ours, on {source}": ours, "published": pd.Series(published.SUPERVISED).map("{:.2f}".format)})
page.table(table.rename(index="{} labels".format), "Supervised accuracy in %.")

# %% [markdown]
# [Why co-training helps or hurts](dependence.ipynb) looks for the cause, and
# [Which choices matter](choices.ipynb) varies what the paper leaves open.
