# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Co-training: the pollen curves, rebuilt
#
# Paper B reports that co-training improves a pollen classifier, and that its adaptive Bayesian rule
# combines the two views best. We rebuild its Figures 3 and 4: accuracy against rounds of
# co-training, for each view alone and for four rules. [The second chapter](co_training.ipynb)
# explains the method.

# %% tags=["parameters", "hide-input"]
# Parameters
# fmt: off
taxa = []  # classes to use; empty is the book's seven, or every subfolder of images
images = ""  # a folder with one subfolder of images per class; empty is the shipped table
labels_per_class = [15, 25]  # labelled rows per class, a figure for each
repeats = 10  # random splits
rounds = 30  # rounds of co-training
min_pool_size = 0  # stop sooner if a round's pool would have fewer rows
images_per_class = 196  # the most images drawn from a class; half are for testing
crop = 0.5  # central share of each side of your images
white = 0.0  # value of white in images of more than 8 bits; 0 is the file's own
selection = "most_confident"  # or per_view, or agreement
threshold = 0.75  # probability above which a row may be labelled
belief_threshold = 0.5  # belief below which adaptive Bayes turns to the product rule
C = 10000.0  # inverse penalty of the logistic regression
confusion = "training"  # rows behind the confusion matrices: training or held_out
joint_view = False  # draw the Bayesian curves with a third matrix, from both views
seed = 0  # fixes every random draw
second_seed = True  # also run the next seed, and call a verdict that flips inconclusive
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing
# fmt: on

# %% [markdown]
# ## The experiment
#
# One small split of the stand-in pollen takes these lines: the accuracy before co-training and
# after each of five rounds. The full run repeats them, and keeps every view's and rule's curve.

# %%
import mcl
from mcl.datasets import load_pollen

grains = load_pollen().query("taxon in ['alnus', 'carpinus', 'quercus']")
train, test = grains[::2], grains[1::2]
columns = grains.columns[2:31]  # 20 Haralick features, then 9 local linear ones
y = train.taxon.where(train.groupby("taxon").cumcount() < 15, "?")

model = mcl.CoTrainingClassifier(
    views=[slice(0, 20), slice(20, 29)], unlabeled="?", max_iter=5, random_state=0
)
model.fit(train[columns], y)
[f"{(guess == test.taxon).mean():.0%}" for guess in model.staged_predict(test[columns])]

# %% [markdown]
# ## What we found
#
# A ± or a band is a [95% interval](../book/decisions.md#intervals) over random splits, and holds
# for these images.

# %% tags=["hide-input"]
from mcl.experiments import pollen, verdicts
from mcl.report import page
from mcl.report import pollen as report

settings = page.start("pollen", globals())
results, next_seed = pollen.run_with_next_seed(settings)
page.save(
    settings,
    results=results.curves[pollen.COLUMNS],
    readings=results.readings,
    supervised=results.supervised,
)

changes, findings = report.changes(results), verdicts.paper_b(results, next_seed)
page.say(*report.images_used(results))
page.say(*changes)
page.share(change=changes[0], best_rule=report.best_rule(findings))

# %% tags=["hide-input"]
page.figure(
    report.figure(results),
    "curves",
    "Test accuracy against rounds of co-training for two views and four rules, one panel per "
    "number of labels.",
)

# %% [markdown]
# View 1 is the 20 Haralick features and view 2 the 9 local linear features. When the Bayesian rule
# abstains, that counts as an error.

# %% [markdown] tags=["book-only"]
# ## Question the results
#
# Isolate a curve, read off any round, or switch to one of [the other choices](choices.ipynb).
#
# <div class="explorer result">The explorer needs the built book, with JavaScript.</div>

# %% [markdown]
# ## The paper's claims
#
# The paper computes three confusion matrices: one for each view, and one for both views joined. It
# does not say how it uses the third. So we judge its rule under both readings: with *2 matrices*,
# and with *3 matrices*, where a classifier on the joined views has a third vote.
# [One rule](../book/decisions.md#verdicts) gives every verdict.

# %% tags=["hide-input"]
matrices = 2 + settings.joint_view
page.claims(findings, f"Paper B's claims. Where no reading is named, it is {matrices} matrices.")

# %% tags=["hide-input"]
page.table(report.ends_table(results), f"Accuracy in %, on {results.source}.")

# %% [markdown]
# The paper's rankings suggest that its view 2 was the stronger view. If ours is the weaker one,
# the cause may be the images, or [our reading](../book/decisions.md#paper-b) of those features.
#
# ## Without co-training
#
# The paper also trains one classifier on all 29 features, with the starting labels and with every
# training row labelled. The gap between the two is what co-training could hope to close.

# %% tags=["hide-input"]
page.table(report.supervised_table(results), "Supervised accuracy in %.")

# %% [markdown] tags=["book-only"]
# [When co-training helps or hurts](dependence.ipynb) looks for the causes, and
# [Which choices matter](choices.ipynb) varies what the paper leaves open.
