# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Paper B's pollen curves, rebuilt
#
# Paper B classifies pollen from a few labelled images by *co-training*: two classifiers, each with
# its own view of an image's texture, label further images for each other. It reports that this
# raises accuracy, and that its *adaptive* rule is the best way to combine their two answers. We
# rebuild its Figures 3 and 4.

# %% [markdown] tags=["findings"]
# ## What the book's run found
#
# Co-training made the classifier worse. With 15 labels per class, accuracy fell from 61.1% to
# 57.2%, and with 25 labels it fell too. The adaptive rule never clearly beat the simple product of
# the two classifiers' probabilities.
#
# The paper's own images could not be found, so we use other pollen images as a stand-in. They test
# the method, and cannot show that the paper's numbers were wrong.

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

# %% tags=["hide-input"]
import mcl_lab

study = mcl_lab.start("pollen", globals())
study.run()

# %% [markdown]
# ## The curves
#
# View 1 describes pairs of neighbouring pixels, and view 2 the image's response to nine small
# masks. Four rules combine them. The *product* multiplies their probabilities, and the *maximum*
# follows the surer view. *Bayes* weighs each view's answer by its record of mistakes, and gives no
# answer if those records rule out every class, which counts as an error. *Adaptive Bayes* turns to
# the product when Bayes is unsure. A band is a 95% interval over random splits.

# %% tags=["remove-input"]
study.show("images")
study.show(
    "curves",
    "Test accuracy against rounds of co-training for two views and four rules, one panel per "
    "number of labels.",
)
study.show("B1", "What co-training did to the adaptive rule.")

# %% [markdown] tags=["book-only"]
# [The second chapter](co_training.ipynb) and the [glossary](../book/glossary.md) explain more.
#
# ## Question the results
#
# <div class="explorer result">The explorer needs the built book, with JavaScript.</div>

# %% [markdown]
# ## Which rule is best?
#
# A view's record of mistakes is its *confusion matrix*. The paper computes one for each view and a
# third for both views joined, and does not say how it uses the third. So we try two matrices, and
# three, where a classifier on the joined views also votes.

# %% tags=["remove-input"]
study.show("B2", "After the last round.")
study.show("ends")

# %% [markdown] tags=["findings"]
# The adaptive rule does beat the Bayesian rule that it repairs. Against the product it is
# slightly behind with two matrices and slightly ahead with three. One of those gaps is just
# clear, which among twelve comparisons can be chance. A second seed contradicts the claim
# outright, and since the seeds disagree we leave it open.

# %% [markdown]
# ## The paper's claims
#
# A claim is supported if every comparison that it implies *clearly* favours it: the 95% interval
# leaves out zero. The table shows the comparison that fits the claim least.

# %% tags=["remove-input"]
study.show("claims")

# %% [markdown]
# ## Without co-training
#
# One classifier on both views learns from the starting labels, and then from every training image's
# label. Co-training could hope to close that gap.

# %% tags=["remove-input"]
study.show("supervised", "Accuracy in % without co-training.")

# %% [markdown] tags=["findings"]
# The stand-in is harder than the paper's images: with every label it reaches 77.4%, where the paper
# reports 90.58%. The paper's view 2 also seems to have been its stronger view, and ours is the
# weaker. The cause may be the images, or our reading of those features.

# %% [markdown] tags=["book-only"]
# ## One split, in code
#
# This is the accuracy on three taxa of the stand-in, round by round.

# %% tags=["book-only"]
import mcl
from mcl.datasets import load_pollen

grains = load_pollen().query("taxon in ['alnus', 'carpinus', 'quercus']")
train, test = grains[::2], grains[1::2]
columns = grains.columns[2:31]  # the 20 features of view 1, then the 9 of view 2
y = train.taxon.where(train.groupby("taxon").cumcount() < 15, "?")

model = mcl.CoTrainingClassifier(
    views=[slice(0, 20), slice(20, 29)], unlabeled="?", max_iter=5, random_state=0
)
model.fit(train[columns], y)
[f"{(guess == test.taxon).mean():.0%}" for guess in model.staged_predict(test[columns])]

# %% [markdown] tags=["findings"]
# ## What to do
#
# Compare co-training with the labels alone, on images that you hold back. To combine two views,
# start with the product rule, which did as well as any.

# %% [markdown] tags=["book-only"]
# Later studies show [why co-training hurts here](dependence.ipynb), and [what does
# work](unlabelled.ipynb).
