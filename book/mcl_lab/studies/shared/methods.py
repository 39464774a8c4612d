"""The catalogue of methods. A new method is one more record here."""

from collections.abc import Callable
from functools import partial
from typing import Any

import mcl
from mcl._base import default_svm
from mcl._names import unknown
from mcl.labels import NO_LABEL
from mcl_lab.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY
from mcl_lab.studies.shared import estimators as build
from mcl_lab.studies.shared.method import Method, Problem, each_view_alone


def _baseline(name: str, title: str, learner: Callable[[Problem], Any], **facts: Any) -> Method:
    def preset(problem: Problem) -> Any:
        return build.on_all_columns(learner(problem))

    return Method(name, title, GREY, preset, baseline=True, **facts)


def _paper_a(name: str, title: str, colour: str, coupling: str) -> Method:
    preset = partial(build.preset_per_view, coupling)
    around_svm = partial(build.per_view, coupling)
    return Method(name, title, colour, preset, around_svm=around_svm, needs_order=True)


def _logits(name: str, title: str, colour: str, coupling: str, **facts: Any) -> Method:
    """The ordinal logit under a coupling, always at C = 1, so that only the coupling differs."""
    return Method(name, title, colour, choices=partial(build.logit_per_view, coupling), **facts)


# The order is that of the results on a user's table, where the earlier method wins a tie.
_RECORDS = [
    Method("constant", "commonest label", GREY, preset=build.commonest_label, baseline=True),
    _baseline("logistic", "logistic regression", lambda _: build.logistic()),
    _baseline("svm", "SVM", lambda _: default_svm(), max_rows=build.SVM_ROWS),
    _baseline("ordinal", "ordinal regression", build.ordinal_logit, needs_order=True),
    _paper_a("two_classifiers", "two classifiers", GREY, "independent"),
    Method(
        "one_classifier",
        "one classifier",
        PURPLE,
        around_svm=build.one_classifier,
        joins_views=True,
    ),
    _paper_a("self_training", "self-training", ORANGE, "self_training"),
    _paper_a("batch", "batch", BLUE, "batch"),
    Method("online", "on-line", GREEN, build.online, build.online_choices, needs_order=True),
    Method(
        "likelihood",
        "likelihood (ours)",
        RED,
        build.likelihood,
        build.likelihood_choices,
        needs_order=True,
    ),
    Method(
        "oracle",
        "oracle",
        BLACK,
        around_svm=partial(build.per_view, "independent"),
        training_rows=each_view_alone,
    ),
    _logits("logit_two_classifiers", "two logits", GREY, "independent"),
    _logits("logit_self_training", "self-training logits", ORANGE, "self_training"),
    _logits("logit_batch", "batch logits", BLUE, "batch"),
    Method("logit_exact", "exact logits", RED, choices=lambda problem: [build.likelihood(problem)]),
    _logits("logit_oracle", "oracle logits", BLACK, "independent", training_rows=each_view_alone),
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
