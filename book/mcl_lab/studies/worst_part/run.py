"""Road crashes and bridges: real cases whose grade is that of their worst part."""

from functools import partial
from typing import Annotated, Self

from pydantic import Field, model_validator

from mcl.datasets.catalogue import WITH_PARTS
from mcl.datasets.downloads import Download
from mcl.datasets.graded_parts import GradedParts
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.settings import Natural, RepeatedSettings, Some
from mcl_lab.studies.shared.part_methods import N_FOLDS, Learners
from mcl_lab.studies.shared.part_scores import Scores, from_labels_alone, score


class Settings(RepeatedSettings):
    train_crashes: Annotated[int, Field(ge=200, le=14_000)] = 7800
    train_bridges: Annotated[int, Field(ge=100, le=3500)] = 1000
    few_graded: Annotated[int, Field(ge=N_FOLDS)] = 50
    graded: Some[Natural] = [0, 20, 50, 150, 500]

    @model_validator(mode="after")
    def _graded_are_training_bridges(self) -> Self:
        if max(self.few_graded, *self.graded) > self.train_bridges:
            raise ValueError("graded and few_graded cannot exceed train_bridges")
        return self

    def downloads(self) -> list[Download]:
        return [*WITH_PARTS["crashes"].files, *WITH_PARTS["bridges"].files]


def _crash_split(crashes: GradedParts, settings: Settings, with_trees: bool, repeat: int) -> Scores:
    train, test = crashes.split(settings.train_crashes, task_rng(settings.seed, "crashes", repeat))
    learners = Learners(train, test)
    forecasts = from_labels_alone(learners)
    further = learners.like_with_like(forecasts) if with_trees else None
    return score(forecasts, test, further, data="crashes", repeat=repeat)


def _bridge_split(
    bridges: GradedParts, settings: Settings, with_trees: bool, repeat: int
) -> Scores:
    n_train, few = settings.train_bridges, settings.few_graded
    together, apart = (
        Learners(*layout.split(n_train, task_rng(settings.seed, "bridges", repeat)))
        for layout in (bridges, bridges.with_a_view_per_kind())
    )
    forecasts = {(method, 0): forecast for method, forecast in together.baselines().items()}
    forecasts["per_kind", 0] = apart.likelihood()
    forecasts["per_kind_correlated", few] = apart.likelihood(few, correlated=True)
    for n_graded in sorted({0, few, *settings.graded}):
        forecasts["likelihood", n_graded] = together.likelihood(n_graded)
        forecasts["correlated", n_graded] = together.likelihood(n_graded, correlated=True)
        if n_graded >= N_FOLDS:
            forecasts["graded_alone", n_graded] = together.graded_alone(n_graded, correlated=True)
    forecasts["oracle", n_train] = together.graded_alone(n_train, correlated=True)
    further = together.like_with_like(forecasts) if with_trees else None
    return score(forecasts, together.test, further, data="bridges", repeat=repeat)


def run(
    crashes: GradedParts, bridges: GradedParts, settings: Settings, *, with_trees: bool = False
) -> Scores:
    tasks = [
        partial(one_split, data, settings, with_trees, repeat)
        for one_split, data in ((_bridge_split, bridges), (_crash_split, crashes))
        for repeat in range(settings.repeats)
    ]
    return Scores.join(run_tasks(tasks, settings.n_jobs, settings.scheduler))
