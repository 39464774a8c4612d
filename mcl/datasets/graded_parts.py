"""Real cases that are graded by their worst part, with every part's grade on record.

The book's data page gives their origin and terms.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl.datasets.downloads import Download, fetch
from mcl.datasets.sources import FINDINGS, load_findings
from mcl.views import stack_views

_INVENTORY = (
    "baltimore-sun-data/bridge-data/ee83b65e9baaf3cf2cfbd97a9d2abdfdf0635060/input"
)
BRIDGES_2007 = Download(
    "24fluna_992007-20160909121509.txt",
    _INVENTORY,
    "174fc509c365eb268db0ece1648faa1d87185f0d534be544792ab6565e2dd544",
)
BRIDGES_2017 = Download(
    "MD17.txt",
    _INVENTORY,
    "b73c26f092cc04d78aa70abaf1f26a456bd745551265a06edb5dda9bd93be26e",
)
CRASHES = Download(
    "STATS19_road_casualties_2019-Jun2024.csv",
    "traffordDataLab/open_data/a33a7d94948399556302a5c2a2d1cbf4ce4878aa/road_casualties",
    "7ae75822b7ee9d2808abb239a372573909c65fd1ae4664a5e4f89d88b8417d5c",
)
# Each part's condition, and the inventory's items on how that part is built.
BRIDGE_PARTS = {
    "DECK_COND_058": [
        "DECK_STRUCTURE_TYPE_107",
        "SURFACE_TYPE_108A",
        "DECK_PROTECTION_108C",
    ],
    "SUPERSTRUCTURE_COND_059": ["STRUCTURE_KIND_043A", "STRUCTURE_TYPE_043B"],
    "SUBSTRUCTURE_COND_060": ["SCOUR_CRITICAL_113", "SERVICE_UND_042B"],
}
WORST_CONDITION = 4  # conditions beyond these two are rare, and are merged with them
BEST_CONDITION = 8
BRIDGE_GRADES = BEST_CONDITION - WORST_CONDITION + 1
RAREST_CATEGORY = 100  # rows; a rarer one gets no column
_PER_PART = ("X", "grades", "kinds", "earlier_grades", "is_replaced")


@dataclass(frozen=True)
class GradedParts:
    """One row per part. Cases, kinds of part and grades are numbered from 0."""

    X: Array
    grades: Array
    cases: Array
    kinds: Array
    n_grades: int
    views: list[slice] | None = None  # set if each kind has its own columns
    earlier_grades: Array | None = None  # set if the task is a forecast
    is_replaced: Array | None = None  # marks the parts of cases since built anew

    @property
    def sizes(self) -> Array:
        return np.bincount(self.cases)

    def highest(self, values: Array) -> Array:
        """The highest of each case's `values`."""
        return pd.Series(values).groupby(self.cases).max().to_numpy()

    @cached_property
    def labels(self) -> Array:
        return self.highest(self.grades)

    @property
    def y(self) -> Array:
        """The case's label, on each row."""
        return self.labels[self.cases]

    def take(self, cases: Array) -> Self:
        """These cases, numbered afresh in the order given."""
        numbers = pd.Index(cases).get_indexer(self.cases)
        rows = numbers >= 0
        taken: dict[str, Any] = {}
        for name in _PER_PART:
            values = getattr(self, name)
            taken[name] = None if values is None else values[rows]
        return replace(self, cases=numbers[rows], **taken)

    def split(self, n_train: int, rng: np.random.RandomState) -> tuple[Self, Self]:
        """Training cases in random order, and the other cases of several parts."""
        train, others = np.split(rng.permutation(len(self.sizes)), [n_train])
        return self.take(train), self.take(others[self.sizes[others] > 1])

    def with_a_view_per_kind(self) -> Self:
        """Give each kind of part its own copy of the columns that vary within it."""
        blocks = []
        for kind in np.unique(self.kinds):
            is_own = self.kinds == kind
            own = np.where(is_own[:, None], self.X, np.nan)
            varies = np.nanmax(own, axis=0) > np.nanmin(own, axis=0)
            blocks.append(own[:, varies])
        X, views = stack_views(blocks)
        return replace(self, X=X, views=views)


def _indicators(categories: pd.DataFrame) -> pd.DataFrame:
    columns = pd.get_dummies(categories.astype(str), dtype=float)
    return columns.loc[:, columns.sum() >= RAREST_CATEGORY]


def load_patients() -> GradedParts:
    """CBIS-DDSM's findings as the parts of patients.

    The grades are BI-RADS 2 or less, 3, 4 and 5.
    """
    sources = [load_findings(kind) for kind in FINDINGS]
    kinds = np.repeat(range(len(sources)), [len(source.X) for source in sources])
    blocks = [np.full((len(kinds), source.X.shape[1]), np.nan) for source in sources]
    for kind, source in enumerate(sources):
        blocks[kind][kinds == kind] = source.X
    X, views = stack_views(blocks)
    grades = np.concatenate([source.grades for source in sources]).clip(1) - 1
    patients = np.concatenate([source.subjects for source in sources])
    return GradedParts(X, grades, pd.factorize(patients)[0], kinds, 4, views)


def load_crashes() -> GradedParts:
    """Casualties as the parts of crashes.

    The grades are slight, serious and fatal. The last column is the year.
    """
    table = pd.read_csv(fetch(CRASHES), dtype={"AREFNO": str})
    categories = table[["mode", "sex", "ageband", "speed_limit"]].assign(
        vehicles=table.number_vehicles.clip(upper=3)
    )
    features = _indicators(categories).assign(
        dark=table.light_conditions == "Dark",
        night=~table.hour.between(6, 21),
        weekend=table.day.isin(["Sat", "Sun"]),
        year=table.year,
    )
    X = features.to_numpy(dtype=float)
    severities = {"Slight": 0, "Serious": 1, "Fatal": 2}
    grades = table.casualty_severity.map(severities).to_numpy()
    cases = pd.factorize(table.AREFNO)[0]
    return GradedParts(X, grades, cases, kinds=np.zeros_like(cases), n_grades=3)


def _read_inventory(file: Download) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A year's records by bridge, and the grades of the bridges that have all three."""
    table = pd.read_csv(fetch(file), encoding="latin-1", quotechar="'", dtype=str)
    is_bridge = table.RECORD_TYPE_005A == "1"  # the others are routes underneath
    table = table[is_bridge]
    table = table.set_index(table.STRUCTURE_NUMBER_008.str.strip())
    is_ambiguous = table.index.duplicated(keep=False)
    table = table[~is_ambiguous]

    conditions = table[list(BRIDGE_PARTS)].apply(pd.to_numeric, errors="coerce")
    conditions = conditions.dropna().clip(WORST_CONDITION, BEST_CONDITION)
    return table, BEST_CONDITION - conditions.astype(int)


def _bridge_features(records: pd.DataFrame, earlier: pd.DataFrame) -> Array:
    """A row for each deck, then for each superstructure, then each substructure."""
    years = records[["YEAR_BUILT_027", "YEAR_RECONSTRUCTED_106"]].astype(float)
    years = years.replace(0, np.nan)
    common = {
        "age": 2007 - years.YEAR_BUILT_027,
        "since_rebuilt": 2007 - years.max(axis=1),
        "log_traffic": np.log1p(records.ADT_029.astype(float)),
    }
    tables = []
    for part, items in BRIDGE_PARTS.items():
        steps = {f"above_{k}": earlier[part] > k for k in range(BRIDGE_GRADES - 1)}
        own = _indicators(records[items])
        tables.append(own.assign(**common, **steps, **{part: 1.0}))

    table = pd.concat(tables)
    of_one_kind = table.columns.drop(list(common))
    return table.fillna(dict.fromkeys(of_one_kind, 0)).to_numpy(dtype=float)


def load_bridges() -> GradedParts:
    """Each bridge's deck, superstructure and substructure, as described in 2007.

    The grades are those of 2017: the conditions 8 or better, 7, 6, 5, and 4 or worse.
    All parts have the bridge's age, the years since it was last built, its traffic, and
    their own grade in 2007, with a column for each step of it. Further columns mark the
    kind of part and how it is built, and are zero for the other kinds. A year or a
    traffic count that the inventory lacks is NaN.
    """
    records, earlier = _read_inventory(BRIDGES_2007)
    later_records, later = _read_inventory(BRIDGES_2017)
    bridges = later.index.intersection(earlier.index).sort_values()
    earlier = earlier.loc[bridges]
    later = later.loc[bridges]

    n_kinds = len(BRIDGE_PARTS)
    cases = np.tile(np.arange(len(bridges)), n_kinds)
    year_built = later_records.YEAR_BUILT_027[bridges].to_numpy(dtype=float)
    return GradedParts(
        X=_bridge_features(records.loc[bridges], earlier),
        grades=later.to_numpy().ravel("F"),
        cases=cases,
        kinds=np.repeat(np.arange(n_kinds), len(bridges)),
        n_grades=BRIDGE_GRADES,
        earlier_grades=earlier.to_numpy().ravel("F"),
        is_replaced=year_built[cases] > 2007,
    )
