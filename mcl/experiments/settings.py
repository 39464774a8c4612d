"""What each notebook's parameters may be. Their defaults and meanings stand in the notebooks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from mcl._names import unknown
from mcl.datasets import shipped
from mcl.datasets.downloads import fetch
from mcl.datasets.sources import LOADERS, SOURCE_FILES
from mcl.readers.images import list_images


def _as_list(value: Any) -> Any:
    """Read a list that arrives as text, as it does from a command line."""
    if isinstance(value, str):
        # BaseLoader leaves the items as typed, so a grade called "no" or "01" stays itself.
        text = value if value.lstrip().startswith("[") else f"[{value}]"
        try:
            return yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError:
            raise ValueError("expected a list such as [a, b]; quote items with odd signs") from None
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(map(str, values))) < len(values):
        raise ValueError("an item is listed twice")
    return values


def _pair(name: str) -> str:
    pairs = [f"{first}-{second}" for first in LOADERS for second in LOADERS]
    if name.lower() not in pairs:
        raise unknown("pair", name, pairs)
    return name.lower()


def _path(text: str) -> str:
    """Make a path absolute, so that parameters.yml replays from any folder."""
    return text and str(Path(text).expanduser().absolute())


Item = TypeVar("Item")
Items = Annotated[list[Item], BeforeValidator(_as_list), AfterValidator(_distinct)]
Some = Annotated[Items[Item], Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(ge=1e-9, le=1e9)]
Share = Annotated[float, Field(ge=0, le=1)]
TrainShare = Annotated[float, Field(ge=0.05, le=0.95)]
Pair = Annotated[str, AfterValidator(_pair)]
Location = Annotated[str, AfterValidator(_path)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    seed: Annotated[int, Field(ge=0, lt=2**31)]
    output_dir: Location

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_as_number(cls, value: Any, info: ValidationInfo) -> Any:
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError("it cannot be true or false")
        return value

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Convert and check `values`, failing in one line."""
        if strangers := [name for name in values if name not in cls.model_fields]:
            raise unknown("parameter", str(strangers[0]), cls.model_fields)
        try:
            return cls(**values)
        except ValidationError as errors:
            error = errors.errors()[0]
            reason = error["msg"].removeprefix("Value error, ").rstrip(".")
            where = f"{error['loc'][0]} = {error['input']!r}: " if error["loc"] else ""
            raise ValueError(f"{where}{reason}.") from None

    def downloads(self) -> list[str]:
        """The files of this run that the package does not ship."""
        return []

    def data_files(self) -> list[Path]:
        """Every data file of this run, fetched if need be."""
        return [fetch(name) for name in self.downloads()]


class RepeatedSettings(Settings):
    repeats: Count
    n_jobs: int
    scheduler: str

    @field_validator("n_jobs")
    @classmethod
    def _some_jobs(cls, n_jobs: int) -> int:
        if n_jobs == 0:
            raise ValueError("use a number of workers, or -1 for every core")
        return n_jobs


class PairSettings(RepeatedSettings):
    pairs: Some[Pair]

    def downloads(self) -> list[str]:
        sources = sorted({name for pair in self.pairs for name in pair.split("-")})
        return [file for source in sources for file in SOURCE_FILES[source]]


class Table1Settings(PairSettings):
    protocols: Some[Literal["pair_first", "subject_first"]]
    train_shares: Some[TrainShare]
    single_share: Share
    sample_factor: Annotated[float, Field(ge=0.1, le=100)]
    stretch: bool
    svm_c: Some[Positive]
    svm_gamma: Some[Positive]
    unit: Literal["grades", "range"]


class MammographySettings(RepeatedSettings):
    train_share: TrainShare
    n_samples: Annotated[int, Field(ge=10)]
    single_shares: Some[Share]

    def downloads(self) -> list[str]:
        return SOURCE_FILES["mass"] + SOURCE_FILES["calc"]


class TaxaSettings(RepeatedSettings):
    taxa: Items[str]

    def data_files(self) -> list[Path]:
        return [*super().data_files(), shipped.POLLEN]


class PollenSettings(TaxaSettings):
    images: Location
    crop: Annotated[float, Field(ge=0.01, le=1)]
    images_per_class: Annotated[int, Field(ge=2)]
    labels_per_class: Some[Count]
    rounds: Natural
    selection: Literal["most_confident", "per_view", "agreement"]
    threshold: Share
    belief_threshold: Share
    C: Positive
    confusion: Literal["training", "held_out"]
    joint_view: bool

    def data_files(self) -> list[Path]:
        if not self.images:
            return super().data_files()
        return [path for paths in list_images(self.images).values() for path in paths]


class UnlabelledSettings(TaxaSettings):
    labels_per_class: Count


class DependenceSettings(UnlabelledSettings):
    rounds: Natural
    penalties: Some[Positive]
    dependences: Some[Share]
    taxa_sets: Count
    repeats_per_set: Count

    def data_files(self) -> list[Path]:
        return [*super().data_files(), shipped.DIGITS]


class ChoicesSettings(UnlabelledSettings, PairSettings):
    pollen_repeats: Count
    rounds: Natural


class OwnDataSettings(RepeatedSettings):
    data: Location
    label: str
    views: Items[Some[str]]
    grades: Items[str]
    subject: str
    nominal: Items[str]
    sheet: str
    encoding: str
    decimal: Literal["", ".", ","]
    folds: Annotated[int, Field(ge=2)]

    @model_validator(mode="after")
    def _layout_is_given(self) -> Self:
        if self.data and not (self.label and len(self.views) >= 2):
            raise ValueError("data needs label and two or more views, such as [[a, b], [c, d]]")
        return self

    def data_files(self) -> list[Path]:
        if self.data and not Path(self.data).is_file():
            raise FileNotFoundError(f"There is no file {self.data}.")
        return [Path(self.data) if self.data else shipped.EXAMPLE]


NOTEBOOKS: dict[str, type[Settings]] = {
    "max_coupling": Settings,
    "co_training": Settings,
    "table1": Table1Settings,
    "pollen": PollenSettings,
    "mammography": MammographySettings,
    "dependence": DependenceSettings,
    "unlabelled": UnlabelledSettings,
    "choices": ChoicesSettings,
    "own_data": OwnDataSettings,
}
