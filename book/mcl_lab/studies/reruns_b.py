"""Further fits on the splits of a finished pollen run, which only its claims need."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import mcl
from mcl._base import Array
from mcl.datasets import Dataset, construct_views, split_classes
from mcl.labels import NO_LABEL

SHARED = ("threshold", "belief_threshold", "min_pool_size", "confusion", "joint_view")
LEEWAY = 0.01  # of accuracy; another machine's rounding can tip a few images
Row = dict[str, Any]


@dataclass
class Reruns:
    """The pollen notebook's splits and model, under one run's `parameters`."""

    datasets: Mapping[str, Dataset]
    parameters: Mapping[str, Any]

    @property
    def learner(self) -> mcl.NewtonLogisticRegression:
        return mcl.NewtonLogisticRegression(C=float(self.parameters["C"]))

    def _rng(self, repeat: int) -> np.random.RandomState:
        return mcl.task_rng(self.parameters["seed"], "pollen", repeat)

    def _split(
        self, dataset: str, views: str, n_labels: float, rng: np.random.RandomState
    ) -> tuple[Dataset, Array, Dataset]:
        data = self.datasets[dataset]
        most = self.parameters["images_per_class"]
        train_rows, test_rows, given = split_classes(
            data.y, n_labels, max_per_class=most, random_state=rng
        )
        train, test = data.take(train_rows), data.take(test_rows)
        if views == "independent":
            train, test = construct_views(train), construct_views(test)
        return train, given, test

    def co_train(
        self,
        dataset: str,
        views: str,
        selection: str,
        labels_per_class: int,
        repeat: int,
    ) -> pd.DataFrame:
        """Score every round again, and both ends with the other number of matrices."""
        rng = self._rng(repeat)
        train, given, test = self._split(dataset, views, labels_per_class, rng)
        model = mcl.CoTrainingClassifier(
            self.learner,
            views=train.views,
            unlabeled=NO_LABEL,
            rule="adaptive_bayes",
            calibrate=False,
            max_iter=self.parameters["rounds"],
            selection=selection,
            random_state=rng,
            **{name: self.parameters[name] for name in SHARED},
        )
        tables = [_scores(model.fit(train.X, given), test)]

        other = clone(model).set_params(joint_view=not model.joint_view, max_iter=0)
        ends = {0: given, model.max_iter: model.transduction_.filled(NO_LABEL)}
        for iteration, labels in ends.items():
            scores = _scores(other.fit(train.X, labels), test)
            tables.append(scores.assign(iteration=iteration))
        return pd.concat(tables).assign(added=(model.labeled_iter_ > 0).sum())

    def labels_alone(
        self, dataset: str, views: str, labels_per_class: float, repeat: int
    ) -> list[Row]:
        """Score the classifiers that use no unlabelled image."""
        split = self._split(dataset, views, labels_per_class, self._rng(repeat))
        train, given, test = split
        known = train.take(given != NO_LABEL)
        penalised = mcl.NewtonLogisticRegression(C=10_000)
        models = {
            "control": self.learner,
            "rival": _multiplied(penalised, train.views),
            "joined_rival": clone(penalised),
            "lda_rival": _multiplied(LinearDiscriminantAnalysis(), train.views),
        }
        n_classes = len(set(train.y))
        if len(known.y) == n_classes:  # LDA needs a class's spread
            del models["lda_rival"]

        rows = []
        for name, model in models.items():
            predicted = model.fit(known.X, known.y).predict(test.X)
            row = {"curve": name, "accuracy": np.mean(predicted == test.y)}
            sizes = {"labels": len(known.y), "per_class": len(known.y) / n_classes}
            rows.append(row | sizes)
        return rows


def check_same_curves(ours: pd.DataFrame, stored: pd.DataFrame) -> None:
    """Refuse to go on if the fits that we repeated do not give the run's own curves."""
    keys = [column for column in stored if column != "accuracy"]
    both = stored.merge(ours, "left", keys, suffixes=("", "_again"))
    gaps = (both.accuracy - both.accuracy_again).abs()
    if not gaps.mean(skipna=False) <= LEEWAY:
        raise ValueError(
            "This run's curves do not come out again, so its images or its results "
            "have changed since. Run pollen again."
        )


def _multiplied(learner: Any, views: Any) -> mcl.CoTrainingClassifier:
    return mcl.CoTrainingClassifier(
        learner, views=views, rule="product", max_iter=0, calibrate=False
    )


def _scores(model: mcl.CoTrainingClassifier, test: Dataset) -> pd.DataFrame:
    """Shares of the test rows: right, unanswered, and right where Bayes answers too."""
    rows = []
    for iteration, answers in enumerate(mcl.answers_by_round(model, test.X)):
        bayes_answers = answers["bayes"] != NO_LABEL
        for curve, predicted in answers.items():
            is_right = predicted == test.y
            abstained = np.mean(predicted == NO_LABEL)
            where_answered = np.mean(is_right & bayes_answers)
            rows.append((iteration, curve, is_right.mean(), abstained, where_answered))
    columns = ["iteration", "curve", "accuracy", "abstained", "right_and_answered"]
    return pd.DataFrame(rows, columns=columns).assign(matrices=2 + model.joint_view)
