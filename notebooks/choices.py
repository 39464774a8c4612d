# ---
# jupyter:
#   findings_for: sha256-cb1a7a52df874b8a
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 2 minutes
# ---

# %% [markdown]
# # Which choices matter
#
# Both papers leave things unsaid, such as how the data were split and which images get
# a label. We change our decisions one at a time, to see whether a conclusion hangs on
# one.

# %% [markdown] tags=["findings"]
# **For paper A, the sampling matters most.** Its batch method clearly pays when test
# subjects may also appear in training, and when few samples have a single view. It
# never clearly loses.
#
# **For paper B, no single choice rescues co-training on the seven harder taxa**, with
# their real views. Neither the product rule nor the paper's adaptive rule ever clearly
# gains from the unlabelled images, and under most choices they clearly lose.

# %% [markdown]
# ## The parameters

# %% tags=["hide-input"]
import pandas as pd
from sklearn.kernel_approximation import Nystroem

import mcl
import mcl_lab as lab
from mcl.datasets import draw_samples, split_classes, stretch_grades, texture_views
from mcl_lab.comparisons import ACCURACY, ERROR, compare
from mcl_lab.studies import paper_a, paper_b, plots
from mcl_lab.studies.methods import svm_candidates
from mcl_lab.studies.metric import MAE
from mcl_lab.studies.style import name_of

# %% tags=["parameters"]
# Paper A
pairs = [  # the pairs of data sets to average over
    "esl-esl",
    "esl-bcct",
    "esl-pasture",
    "bcct-bcct",
    "bcct-pasture",
    "pasture-pasture",
]
repeats = 5  # random splits for paper A
other_protocols = ["pair_first", "rows_once"]  # tried in place of subject_first

# Paper B
pollen_repeats = 10  # random splits for paper B
taxa = []  # pollen classes; empty is the seven harder taxa
labels_per_class = 15  # labelled images of each class
rounds = 30  # rounds of co-training
C = float("inf")  # inverse penalty of the learner; inf is none, as in the paper

# The run
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for the results; empty writes nothing

# %% [markdown]
# We check the parameters, and load both papers' data.

# %%
study = lab.start("choices", globals())
data = lab.load_pairs(pairs)
grains = paper_b.load_grains(taxa, labels_per_class)
pollen = texture_views(grains.table, list(grains.counts))

# %% [markdown]
# ## Paper A: max-coupled learning
#
# We start from the stricter of the book's two protocols. It tests on new subjects,
# trains on half of them, and gives 40% of the samples a single view. Each other choice
# changes one of these arguments.

# %%
DEFAULTS = {
    "protocol": "subject_first",
    "sample_factor": 1,
    "single_share": 0.4,
    "stretch": False,
}
TITLES = {"pair_first": "pair, then split", "rows_once": "each row once"}
CHOICES_A = {
    "the book's choices": {},
    **{TITLES.get(name, name): {"protocol": name} for name in other_protocols},
    "half the samples": {"sample_factor": 0.5},
    "twice the samples": {"sample_factor": 2},
    "10% single-view": {"single_share": 0.1},
    "80% single-view": {"single_share": 0.8},
    "grades stretched": {"stretch": True},
}


def draw(sources, rng, stretch, **options):
    if stretch:
        sources = stretch_grades(sources)
    return draw_samples(sources, train_share=0.5, random_state=rng, **options)


# %% [markdown]
# We tune four methods as the notebook `table1` does. *Batch* gives each two-view sample
# to the view that grades it higher, and *two classifiers* leaves such samples out. Our
# *likelihood* model learns from both views.

# %%
options = {"correlated": False, "decision": "median"}
kernel = Nystroem(n_components=60)
linear = [mcl.MaxCoupledLogit(C=C, **options) for C in (0.1, 1, 10)]
curved = [mcl.MaxCoupledLogit(C=C, transformer=kernel, **options) for C in (10, 100)]
models = {
    "two_classifiers": svm_candidates("independent"),
    "self_training": svm_candidates("self_training"),
    "batch": svm_candidates("batch"),
    "likelihood": linear + curved,
}


def one_repeat(choice, pair, repeat):
    rng = mcl.task_rng(seed, pair, repeat)
    arguments = DEFAULTS | CHOICES_A[choice]
    train, test = draw(data[pair], rng, **arguments)
    by_subject = arguments["protocol"] == "subject_first"
    fitted = lab.tune(train, models, MAE, by_subject, rng)
    return [
        {"method": method, "value": MAE(test.y, model.predict(test.X))}
        for method, model in fitted.items()
    ]


errors = study.map(one_repeat, choice=CHOICES_A, pair=pairs, repeat=range(repeats))

# %% [markdown]
# Table 1 compares the methods under each choice, by their mean distance from the true
# grade, and Table 2 gives the errors themselves. Stretching both views' grades over one
# scale changes what a grade is worth, so compare that row's methods only with each
# other. Our likelihood model differs from batch in its learner too.

# %% tags=["headline"]
scores = errors.pivot_table("value", ["choice", "repeat"], "method", sort=False)
scores = scores.rename(columns=name_of)

gaps = []
for first, second in [("batch", "two classifiers"), ("likelihood (ours)", "batch")]:
    for choice, changes in CHOICES_A.items():
        each = scores.loc[choice]
        overlap = paper_a.overlap((DEFAULTS | changes)["protocol"], train_share=0.5)
        gaps.append(compare(each[first], each[second], ERROR, choice, overlap=overlap))
study.show("paper-a", "Paper A's methods under each choice.", gaps)

means = scores.groupby("choice", sort=False).mean().map(ERROR.text)
caption = "The error in grades, averaged over the pairs of data sets."
study.show("errors", caption, means, data="results")

# %% [markdown]
# ## Paper B: co-training
#
# Here a choice is a parameter of `CoTrainingClassifier`. We start from the real views
# and from `most_confident` selection, which gives each class the one image of which
# either view is surest.

# %%
CHOICES_B = {
    "the book's choices": {},
    # Which images get a label in a round.
    "a row from each view": {"selection": "per_view"},
    "only where views agree": {"selection": "agreement"},
    # How sure a view must be to give a label.
    "label above 0.5": {"threshold": 0.5},
    "label above 0.99": {"threshold": 0.99},
    # When adaptive Bayes turns to the product rule.
    "trust any belief": {"belief_threshold": 0},
    "trust beliefs from 0.9": {"belief_threshold": 0.9},
    # How closely the classifier may fit its few labels. A smaller C is stricter.
    **{
        f"penalty C = {other:,}": {"estimator": mcl.NewtonLogisticRegression(C=other)}
        for other in (10_000, 100, 1)
        if other != C
    },
    # Which confusion matrices the Bayesian rules consult.
    "joint view's confusions": {"joint_view": True},
    "held-out confusions": {"confusion": "held_out"},
}
ONLY_FOR_BAYES = {"belief_threshold", "joint_view", "confusion"}

# %% [markdown]
# Every choice is run on the same splits. The learner is the paper's, unless the choice
# is a penalty.


# %%
def one_split(choice, repeat):
    rng = mcl.task_rng(seed, "pollen", repeat)
    train, test, given = split_classes(pollen.y, labels_per_class, random_state=rng)
    model = mcl.CoTrainingClassifier(
        mcl.NewtonLogisticRegression(C=C),
        views=pollen.views,
        unlabeled=-1,
        max_iter=rounds,
        calibrate=False,
        random_state=rng,
    )
    model.set_params(**CHOICES_B[choice])
    model.fit(pollen.X[train], given)

    rows = []
    for iteration, answers in enumerate(mcl.answers_by_round(model, pollen.X[test])):
        for curve, predicted in answers.items():
            accuracy = (predicted == pollen.y[test]).mean()
            rows.append({"iteration": iteration, "curve": curve, "accuracy": accuracy})
    return rows


curves = study.map(one_split, choice=CHOICES_B, repeat=range(pollen_repeats))

# %% [markdown]
# The *product* rule multiplies the views' probabilities. The paper's *adaptive Bayes*
# weighs each view by its confusion matrix, and turns to the product when unsure. Table
# 3 scores both before and after co-training.

# %%
percent = 100 * curves.pivot_table(
    "accuracy", "repeat", ["choice", "curve", "iteration"]
)

product_gains, adaptive_gains, adaptive_leads = [], [], []
for choice, changes in CHOICES_B.items():
    product = percent[choice, "product"]
    product_before = product[0].rename("product before")
    product_after = product[rounds].rename("product after")
    adaptive = percent[choice, "adaptive_bayes"]
    adaptive_before = adaptive[0].rename("adaptive Bayes before")
    adaptive_after = adaptive[rounds].rename("adaptive Bayes after")

    if not ONLY_FOR_BAYES & changes.keys():
        product_gains.append(compare(product_after, product_before, ACCURACY, choice))
    adaptive_gains.append(compare(adaptive_after, adaptive_before, ACCURACY, choice))
    adaptive_leads.append(compare(adaptive_after, product_after, ACCURACY, choice))

caption = "Paper B's rules under each choice, on stand-in pollen."
study.show("paper-b", caption, product_gains + adaptive_gains + adaptive_leads)

# %% tags=["hide-input"]
start = curves[(curves.iteration == 0) & (curves.curve == "product")]
ends = pd.concat([start.assign(curve="start"), curves[curves.iteration == rounds]])
ends = ends.rename(columns={"curve": "method", "accuracy": "value"})
ends["place"] = ends.choice.map(list(CHOICES_B).index)
ends = ends.sort_values(["place", "repeat"])

results = pd.concat([errors.assign(paper="A"), ends.assign(paper="B", pair="")])
curves["labels_per_class"] = labels_per_class
study.save(
    results=results[["paper", "choice", "pair", "repeat", "method", "value"]],
    curves=plots.mean_curves(curves, ["choice", "labels_per_class"]),
)

# %% [markdown] tags=["findings"]
# The four choices about beliefs and confusion matrices cannot affect the product. The
# adaptive rule is clearly ahead of the product only under the strictest penalty, and
# then barely. Under the other choices, the size of its deficit depends on the belief at
# which it turns to the product, which the paper does not give.
#
# ## What to do
#
# When you report a max-coupled result, say how you drew and split the samples, and what
# share of them had a single view.

# %% [markdown] tags=["book-only"]
# See also [all our decisions](../book/decisions.md) and the
# [glossary](../book/glossary.md).
