"""One entry for each of the book's graded data sets. A new source is one more line."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from mcl.datasets import graded_parts, sources
from mcl.datasets.downloads import Download


class Entry(NamedTuple):
    load: Callable[[], Any]
    files: Sequence[Download] = ()  # those that the package does not ship


_MASS_FILES = sources.FINDINGS["mass"]
_CALC_FILES = sources.FINDINGS["calc"]
_BRIDGE_FILES = [graded_parts.BRIDGES_2007, graded_parts.BRIDGES_2017]

# Each loads a Source, so any two of them can be paired.
GRADED = {
    "esl": Entry(sources.load_esl),
    "bcct": Entry(sources.load_bcct, [sources.BCCT]),
    "pasture": Entry(sources.load_pasture, [sources.PASTURE]),
    "mass": Entry(partial(sources.load_findings, "mass"), _MASS_FILES),
    "calc": Entry(partial(sources.load_findings, "calc"), _CALC_FILES),
}
# Each loads GradedParts.
WITH_PARTS = {
    "patients": Entry(graded_parts.load_patients, _MASS_FILES + _CALC_FILES),
    "crashes": Entry(graded_parts.load_crashes, [graded_parts.CRASHES]),
    "bridges": Entry(graded_parts.load_bridges, _BRIDGE_FILES),
}
DATASETS = GRADED | WITH_PARTS


def all_files() -> list[Download]:
    """Every file that is downloaded, once each."""
    files = [file for entry in DATASETS.values() for file in entry.files]
    return list(dict.fromkeys(files))
