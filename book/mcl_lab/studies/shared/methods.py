"""The catalogue of methods. A new method is one more record here."""

from functools import partial

import mcl
from mcl._base import default_svm
from mcl._names import unknown
from mcl.labels import NO_LABEL
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY
from mcl_lab.studies.shared import estimators as build
from mcl_lab.studies.shared.method import Method, each_view_alone

# The order is that of the results on a user's table, where the earlier method wins a tie.
_RECORDS = [
    Method("constant", "commonest label", GREY, preset=build.commonest_label, baseline=True),
    Method(
        "logistic",
        "logistic regression",
        GREY,
        preset=lambda problem: build.on_all_columns(build.logistic()),
        baseline=True,
    ),
    Method(
        "svm",
        "SVM",
        GREY,
        preset=lambda problem: build.on_all_columns(default_svm()),
        baseline=True,
        max_rows=build.SVM_ROWS,
    ),
    Method(
        "ordinal",
        "ordinal regression",
        GREY,
        preset=lambda problem: build.on_all_columns(build.ordinal_logit(problem)),
        baseline=True,
        needs_order=True,
    ),
    Method(
        "two_classifiers",
        "two classifiers",
        GREY,
        preset=partial(build.preset_per_view, "independent"),
        around_svm=partial(build.per_view, "independent"),
        needs_order=True,
    ),
    Method(
        "one_classifier",
        "one classifier",
        PURPLE,
        around_svm=build.one_classifier,
        joins_views=True,
    ),
    Method(
        "self_training",
        "self-training",
        ORANGE,
        preset=partial(build.preset_per_view, "self_training"),
        around_svm=partial(build.per_view, "self_training"),
        needs_order=True,
    ),
    Method(
        "batch",
        "batch",
        BLUE,
        preset=partial(build.preset_per_view, "batch"),
        around_svm=partial(build.per_view, "batch"),
        needs_order=True,
    ),
    Method(
        "online",
        "on-line",
        GREEN,
        preset=build.online,
        choices=build.online_choices,
        needs_order=True,
    ),
    Method(
        "likelihood",
        "likelihood (ours)",
        RED,
        preset=build.likelihood,
        choices=build.likelihood_choices,
        needs_order=True,
    ),
    Method(
        "oracle",
        "oracle",
        BLACK,
        around_svm=partial(build.per_view, "independent"),
        training_rows=each_view_alone,
    ),
    # The ordinal logit under each coupling, always at C = 1, so that only the coupling differs.
    Method(
        "logit_two_classifiers",
        "two logits",
        GREY,
        choices=partial(build.logit_per_view, "independent"),
    ),
    Method(
        "logit_self_training",
        "self-training logits",
        ORANGE,
        choices=partial(build.logit_per_view, "self_training"),
    ),
    Method("logit_batch", "batch logits", BLUE, choices=partial(build.logit_per_view, "batch")),
    Method("logit_exact", "exact logits", RED, choices=lambda problem: [build.likelihood(problem)]),
    Method(
        "logit_oracle",
        "oracle logits",
        BLACK,
        choices=partial(build.logit_per_view, "independent"),
        training_rows=each_view_alone,
    ),
    Method("product", "product", GREEN, partial(build.co_training, rule="product", max_iter=0)),
    Method(
        "co_training",
        "co-training",
        BLACK,
        preset=partial(build.co_training, unlabeled=NO_LABEL),
        needs_unlabelled=True,
    ),
    # In Table 1 its unlabelled rows are the two-view ones; on a user's table, those left blank.
    Method(
        "tri_training",
        "tri-training",
        SKY,
        preset=lambda problem: build.tri_training(build.preset_learner(problem), problem),
        around_svm=build.tri_training_per_view,
        needs_unlabelled=True,
    ),
    Method(
        "em",
        "LDA with unlabelled rows",
        RED,
        preset=lambda problem: mcl.SemiSupervisedLDA(unlabeled=NO_LABEL),
        needs_unlabelled=True,
    ),
]
CATALOGUE = {method.name: method for method in _RECORDS}
PAPER_METHODS = ["two_classifiers", "one_classifier", "tri_training", "self_training", "batch"]
TABLE1_METHODS = [*PAPER_METHODS, "online", "likelihood", "oracle"]


def find(name: str) -> Method:
    if name not in CATALOGUE:
        raise unknown("method", name, CATALOGUE)
    return CATALOGUE[name]
