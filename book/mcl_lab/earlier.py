"""What the parameters.yml of an earlier release means today."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple


class Changes(NamedTuple):
    """How a page's parameters have changed."""

    always: str  # those of every release, by which we know a whole parameters.yml
    gained: dict[str, Any] = {}  # for a later one, the value that does as before
    lost: tuple[str, ...] = ()  # those that have gone, and never changed results.csv


EARLIER = {
    "choices": Changes(
        "pairs repeats pollen_repeats taxa labels_per_class rounds seed",
        gained={"C": 10000.0, "other_protocols": ["pair_first"]},
    ),
    "own_data": Changes(
        "data label views grades subject nominal sheet encoding decimal folds repeats "
        "seed",
        gained={"correlated": False},
    ),
    "pollen": Changes(
        "taxa images crop images_per_class labels_per_class repeats rounds selection "
        "threshold belief_threshold C confusion joint_view seed",
        gained={"independent_views": False},
        lost=("second_seed",),
    ),
    "table1": Changes(
        "pairs repeats protocols train_shares single_share svm_c svm_gamma seed",
        lost=("second_seed",),
    ),
}


def as_today(
    page: str, names: Collection[str], values: Mapping[str, Any]
) -> dict[str, Any]:
    """Fit a whole parameters.yml to the `names` that the page has today."""
    changes = EARLIER.get(page, Changes(""))
    if not values.keys() >= {*changes.always.split(), "n_jobs", "scheduler"}:
        return dict(values)
    gained = {name: value for name, value in changes.gained.items() if name in names}
    lost = set(changes.lost) - set(names)
    return gained | {name: values[name] for name in values if name not in lost}
