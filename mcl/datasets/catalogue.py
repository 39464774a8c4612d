"""One record for each of the book's graded data sets. A new source is one more line here."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from mcl.datasets import graded_parts, sources
from mcl.datasets.downloads import Download


class Dataset(NamedTuple):
    load: Callable[[], Any]
    files: Sequence[Download] = ()  # those that the package does not ship


# Each loads a Source, so any two of them can be paired.
GRADED = {
    "esl": Dataset(sources.load_esl),
    "bcct": Dataset(sources.load_bcct, [sources.BCCT]),
    "pasture": Dataset(sources.load_pasture, [sources.PASTURE]),
    "mass": Dataset(partial(sources.load_findings, "mass"), sources.FINDINGS["mass"]),
    "calc": Dataset(partial(sources.load_findings, "calc"), sources.FINDINGS["calc"]),
}
# Each loads GradedParts.
WITH_PARTS = {
    "patients": Dataset(
        graded_parts.load_patients, [*GRADED["mass"].files, *GRADED["calc"].files]
    ),
    "crashes": Dataset(graded_parts.load_crashes, [graded_parts.CRASHES]),
    "bridges": Dataset(
        graded_parts.load_bridges,
        [graded_parts.BRIDGES_2007, graded_parts.BRIDGES_2017],
    ),
}
DATASETS = GRADED | WITH_PARTS


def all_files() -> list[Download]:
    return list(
        dict.fromkeys(file for dataset in DATASETS.values() for file in dataset.files)
    )
