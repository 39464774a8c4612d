# ---
# jupyter:
#   findings_for: sha256-4de91075fb7dc099
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 90 seconds
# ---

# %% [markdown]
# # Do paper B's claims hold?
#
# Paper B claims that co-training raises accuracy from about 80% to about 88%, and that
# its *adaptive Bayes* rule combines the two views best. This page reads one finished
# run of the notebook `pollen`, and gives each of the paper's claims a verdict.

# %% [markdown] tags=["findings"]
# **A smaller rise appears, and most of it does not come from the unlabelled images.**
# On our stand-in's real views, with 25 labels per class and `per_view` selection,
# adaptive Bayes ends 3.7 ± 2.1 points above the paper's supervised control. Splitting
# the features into two views gives 3.0 of those points, and the unlabelled images give
# 0.7.
#
# Adaptive Bayes does worse than simply multiplying the views' probabilities. On the
# real views, every rule also loses to a penalised rival that uses no unlabelled image.

# %% [markdown]
# ## The run

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

import mcl_lab as lab
from mcl.datasets import texture_views
from mcl_lab import page
from mcl_lab.intervals import estimate
from mcl_lab.studies import claims_b, paper_b, published, verdict
from mcl_lab.studies.claims_b import CONDITION, percent
from mcl_lab.studies.data import load
from mcl_lab.studies.reruns_b import Reruns, check_same_curves
from mcl_lab.studies.score_tables import rounded
from mcl_lab.studies.style import in_words, name_of

# %% tags=["parameters"]
run = ""  # the folder of a finished run of pollen; empty is the book's
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for the results; empty writes nothing

# %%
study = lab.start("pollen_claims", globals())
finished = study.read_run("pollen", run)
used = finished.parameters
datasets = lab.load_pollen_sets(
    used["taxa"], used["images"], used["crop"], used["white"]
)
source = next(iter(datasets.values())).name

# %% [markdown]
# Some claims need more than the run's curves. So we fit its models again on the same
# splits, and check that the curves come out the same. This time we also note when Bayes
# gives no answer, and try further classifiers that use only the labels.
#
# A view's *confusion matrix* counts how often it takes each class for each other. The
# paper computes a third matrix for both views joined, without saying how it is used. So
# we score the rules both with two matrices and with three.

# %%
reruns = Reruns(datasets, used)
views = ["real", "independent"] if used["independent_views"] else ["real"]
shared = {"dataset": list(datasets), "views": views, "repeat": range(used["repeats"])}
labels_per_class = used["labels_per_class"]
each_set = study.map(
    reruns.co_train,
    **shared,
    selection=used["selection"],
    labels_per_class=labels_per_class,
)
each_alone = study.map(
    reruns.labels_alone, **shared, labels_per_class=[*sorted(labels_per_class), np.inf]
)


def pooled(rows, keys):
    """Average each repeat over the sets of taxa."""
    by_repeat = rows.groupby([*keys, "labels_per_class", "repeat", "curve"], sort=False)
    return by_repeat.mean(numeric_only=True).reset_index()


# %% tags=["hide-input"]
matrices = 3 if used["joint_view"] else 2
curves = pooled(each_set, [*CONDITION, "matrices", "iteration"])
check_same_curves(curves[curves.matrices == matrices], finished.table("results"))

alone = pooled(each_alone, ["views"])
conditions = curves[[*CONDITION, "labels_per_class"]].drop_duplicates()
few = alone[alone.labels_per_class < np.inf].astype({"labels_per_class": int})
baselines = conditions.merge(few).assign(iteration=0, matrices=matrices, added=0)
runs = pd.concat([curves, baselines])
runs["is_drawn"] = runs.matrices == matrices
drawn = runs[runs.is_drawn]
last_round = used["rounds"]


def by_setting(rows):
    """Give each condition and number of labels, in words, with its rows."""
    for setting, part in rows.groupby([*CONDITION, "labels_per_class"], sort=False):
        views, selection, labels = setting
        condition = in_words({"views": views, "selection": selection})
        yield condition, in_words({"labels_per_class": labels}), part


# %% [markdown]
# ## The verdicts
#
# We try each claim with each kind of views and each selection rule. A claim holds if
# every comparison that it implies is *clear*, which means that its 95% interval leaves
# out zero. It fails if one of them is clearly the other way round. Our copy of the
# paper lacks its figures, so we test only its sentences.

# %% tags=["headline", "hide-input"]
controls = alone[(alone.curve == "control") & (alone.views == "real")]
findings = claims_b.judge_claims(runs, claims_b.judge_controls(controls, datasets))
study.save(results=verdict.as_records(findings))
verdict.show_verdicts(
    study, findings, f"Paper B's claims, and our verdicts on {source}."
)

# %% tags=["hide-input"]
caption = (
    "The verdicts by setting. Ours is the comparison that fits the claim least, as "
    "accuracy in %, with the interval that decided. B1, B2 and B4 are about the last "
    "round, B6 about round 0, and B3 and B7 about the mean of all rounds."
)
study.show("details", caption, verdict.details(findings), data="results", folded=True)

# %% [markdown] tags=["book-only"]
# [The rule for verdicts](../book/decisions.md#verdicts) and
# [the intervals](../book/decisions.md#intervals) are set out with our other decisions.

# %% [markdown]
# ## Where the rise comes from
#
# The paper's rise runs from its *control*, one classifier on all the columns, to its
# adaptive rule after co-training. Two things change on the way. The columns are split
# into views, whose classifiers are combined, and then unlabelled images are added.
# Round 0 lies between the two, so Table 3 can tell their gains apart.

# %% tags=["hide-input"]
paper_labels = published.FIGURE_4_LABELS
n_labels = paper_labels if paper_labels in labels_per_class else max(labels_per_class)

rises = {}
for condition, _, rows in by_setting(drawn[drawn.labels_per_class == n_labels]):
    control = percent(rows, "control")
    for rule in ("adaptive_bayes", "product"):
        before = percent(rows, rule, 0)
        after = percent(rows, rule, last_round)
        rises[name_of(rule), condition] = {
            "control": rounded(control.mean(), 1),
            "after co-training": rounded(after.mean(), 1),
            "whole gain": f"{estimate(after - control):+.1f*}",
            "from splitting the views": f"{estimate(before - control):+.1f*}",
            "from unlabelled images": f"{estimate(after - before):+.1f*}",
        }
caption = (
    f"Accuracy in % on {source}, and its gains in points, with {n_labels} labels per "
    f"class. Published, with {paper_labels}: {published.RISE}. {page.CLEAR}"
)
table = pd.DataFrame(rises).T.sort_index(level=0, sort_remaining=False)
study.show("rise", caption, table, data="readings")

# %% [markdown] tags=["findings"]
# The paper's rise is about eight points, and the adaptive rule reaches that in no
# setting. The unlabelled images clearly help it only with constructed views and
# `per_view` selection, where they add 3.8 ± 1.7 points. With `most_confident` selection
# they clearly harm it. `per_view` adds twice as many images, and also lets the weaker
# view teach, and this design cannot tell those two causes apart.

# %% [markdown]
# ## Does co-training beat a simple rival?
#
# The paper's learner has no penalty, so it overfits its few labels. Our *rival* gives
# each view the same learner with a penalty, multiplies their probabilities, and uses no
# unlabelled image. Table 4 holds each rule against it, and Table 5 holds the product
# against two more rivals of that kind.


# %% tags=["hide-input"]
def leads(duels):
    """By how much each rule, after co-training, is ahead of a rival."""
    cells = {}
    for condition, labels, rows in by_setting(drawn):
        column = cells.setdefault(condition, {})
        for title, (rule, rival) in duels.items():
            lead = percent(rows, rule, last_round) - percent(rows, rival)
            column[labels, title] = f"{estimate(lead):+.1f*}"
    return pd.DataFrame(cells)


rules = ["product", "max", "bayes", "adaptive_bayes"]
table = leads({name_of(rule): (rule, "rival") for rule in rules})
caption = f"Each rule after co-training, minus the rival, in points. {page.CLEAR}"
study.show("rival", caption, table, data="rival")

others = ["joined_rival", "lda_rival"]
table = leads({name_of(rival): ("product", rival) for rival in others})
caption = f"The product after co-training, minus other rivals, in points. {page.CLEAR}"
study.show("other-rivals", caption, table, data="rival")

# %% [markdown] tags=["findings"]
# On the real views, every rule is clearly behind the rival. With constructed views and
# `per_view` selection, the product and the maximum catch up with it, and with 15 labels
# they pass it by about a point. There the product also beats one penalised classifier
# on all columns by 6.1 ± 1.5 points, but most of that lead comes from multiplying the
# views. It never beats linear discriminant analysis (LDA) on each view. So co-training
# repairs much of what the missing penalty costs, and does little more.

# %% [markdown]
# ## Why plain Bayes does badly
#
# Bayes gives no answer where its confusion matrices rule out every class, and we count
# that as a mistake. Table 6 shows how much of its deficit that explains, by scoring
# only the images that it answers.

# %% tags=["hide-input"]
abstentions = {}
for condition, _, rows in by_setting(drawn[drawn.labels_per_class == n_labels]):
    means = 100 * rows.groupby("curve").mean(numeric_only=True)
    answered = 1 - means.abstained["bayes"] / 100
    column = {("All test images", "Bayes gives no answer"): means.abstained["bayes"]}
    for curve in ("bayes", "view_1", "view_2"):
        column["All test images", f"{name_of(curve)} is right"] = means.accuracy[curve]
    for curve in ("bayes", "view_1", "view_2"):
        right = means.right_and_answered[curve] / answered
        column["The images that Bayes answers", f"{name_of(curve)} is right"] = right
    abstentions[condition] = column
caption = f"Percentages over all rounds, with {n_labels} labels per class."
table = pd.DataFrame(abstentions).rename_axis(["images", "quantity"])
one_a_row = table.rename_axis(columns="setting").stack().to_frame("percent")
study.save(abstentions=one_a_row.round(6))
study.show("abstentions", caption, table.map(rounded, digits=1), data="abstentions")

# %% [markdown] tags=["findings"]
# So claim B7 rests partly on how we count. On the images that Bayes does answer, it is
# about as good as view 1, and still behind view 2.

# %% [markdown]
# ## How much the images matter
#
# The paper reports its control's accuracy with 15, 25 and 98 labels per class. The
# stand-in's `matched` sets of taxa were chosen to come near those three figures, so
# their agreement says nothing for or against claim B5.

# %% tags=["hide-input"]
supervised = {}
for per_class, rows in controls.groupby("per_class"):
    supervised[f"{per_class:.3g} labels per class"] = {
        "ours": f"{estimate(100 * rows.accuracy):.1f}",
        "published": published.SUPERVISED.get(per_class, "–"),
    }
caption = (
    f"The control's accuracy in %: ours on {source}, and the paper's on its images."
)
study.show("controls", caption, pd.DataFrame(supervised).T, data="supervised")

# %% [markdown]
# We chose the matched sets after a first result, in which co-training lost on seven
# harder taxa. If the run used the matched sets, we run those seven too, as a check.

# %% tags=["hide-input"]
points = [*CONDITION, "labels_per_class", "repeat", "iteration", "curve"]
if used["taxa"] == ["matched"] and not used["images"]:
    harder = {"seven": texture_views(load("pollen"), paper_b.BOOK_TAXA)}
    seven = study.map(
        Reruns(harder, used).co_train,
        dataset=["seven"],
        views=views,
        selection=used["selection"],
        labels_per_class=[min(labels_per_class)],
        repeat=range(used["repeats"]),
    )
    seven = seven[seven.matrices == matrices].set_index(points).accuracy
    study.save(seven=seven.to_frame())

    two_rules = seven[seven.index.isin(["product", "adaptive_bayes"], level="curve")]
    table = lab.tabulate_ends(100 * two_rules, groups="labels_per_class")
    caption = "Accuracy in % on the seven harder taxa, before and after co-training."
    study.show("seven", caption, table, data="seven")

# %% tags=["hide-input"]
ends = each_set[each_set.iteration.isin([0, last_round])]
rivals = alone[alone.curve != "control"]
study.save(
    readings=ends[["matrices", *points, "accuracy", "dataset"]],
    supervised=controls[["labels", "repeat", "accuracy"]],
    rival=rivals[["labels", "repeat", "accuracy", "views", "curve"]],
)

# %% [markdown] tags=["findings"]
# On the seven harder taxa, both rules get worse in nearly every setting. So co-training
# may also need classifiers that start out well.

# %% [markdown] tags=["book-only"]
# [Another page](choices.ipynb) varies our other decisions, one at a time. Later studies
# show [why co-training helps or hurts](dependence.ipynb), and
# [what else works](unlabelled.ipynb).
#
# ## Explore the results
#
# <div class="explorer result">The explorer needs the built book, with JavaScript.</div>

# %% [markdown] tags=["findings"]
# ## What to do
#
# Give your classifier a penalty before you turn to unlabelled images, and multiply the
# views' probabilities. If your views err independently, try co-training with
# `selection="per_view"`, and check it on images that you hold back.
