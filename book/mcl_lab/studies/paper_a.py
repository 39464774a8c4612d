"""Paper A's pairs of graded sources, the book's or a reader's."""

from collections.abc import Collection, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from mcl._base import Array
from mcl._names import unknown
from mcl.datasets import Paired, Source
from mcl.datasets.catalogue import GRADED
from mcl_lab import draft
from mcl_lab.studies.data import load
from mcl_lab.tables.settings import as_paths
from mcl_lab.tables.source import load_own_source

# The two readings of the paper's "%".
UNITS = {"grades": "MAE × 100", "range": "MAE as % of the scale"}


def overlap(protocol: str, train_share: float) -> float:
    """What `estimate` needs to widen an interval into one about new subjects.

    Under "subject_first" the data sets stand for other subjects, and the repeats share
    them. Under the other protocols an interval speaks only of these data sets, and the
    repeats are independent draws from them.
    """
    return (1 - train_share) / train_share if protocol == "subject_first" else 0.0


def _sides(pair: str, names: Collection[str]) -> tuple[str, str]:
    """The two sources that `pair` names. A source's own name may hold a hyphen."""
    spellings = [
        (f"{first}-{second}", (first, second))
        for first, second in product(names, names)
    ]
    found = [sources for spelling, sources in spellings if spelling == pair]
    if len(found) > 1:
        raise ValueError(f"The pair {pair!r} can be read as {found[0]} or {found[1]}.")
    if not found:
        raise unknown("pair", pair, dict(spellings))
    return found[0]


def load_pairs(
    pairs: Sequence[str], files: Sequence[str] = ()
) -> dict[str, list[Source]]:
    """Load the two graded data sets of each pair, downloading them on first use.

    Parameters
    ----------
    pairs : list of str
        Two names joined by a hyphen, such as "esl-bcct", in either case.
    files : list of str, default=()
        Your own graded tables. Each goes by its name without the suffix.

    Returns
    -------
    dict
        A list of two :class:`mcl.datasets.Source` for each pair.
    """
    names = [*GRADED, *(Path(file).stem.lower() for file in files)]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"Two sources are called {name!r}. Rename the file.")
    paths = as_paths(files) if files else []
    own = {path.stem.lower(): path for path in paths}

    sides = {pair: _sides(pair.lower(), names) for pair in pairs}
    used = {name for two in sides.values() for name in two}
    for name in sorted(own):
        if name not in used:
            raise ValueError(
                f"No pair uses the source {name!r}. Add one, as {name}-esl."
            )

    sources = {}
    for name in sorted(used):
        sources[name] = load_own_source(own[name]) if name in own else load(name)
    draft.note_inputs(own.values())
    return {pair: [sources[name] for name in two] for pair, two in sides.items()}


def subset_errors(predicted: Array, test: Paired) -> dict[str, float]:
    """The MAE on all the test samples, on those with a single view, and with both."""
    errors = np.abs(predicted - test.y)
    subsets = {
        "all": errors,
        "single": errors[~test.has_both],
        "both": errors[test.has_both],
    }
    return {subset: some.mean() for subset, some in subsets.items() if len(some)}
