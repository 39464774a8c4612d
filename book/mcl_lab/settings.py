"""The kinds of parameter, and the settings that notebooks share.

A notebook NAME has its own `Settings` in studies/NAME/run.py, if it needs more than these.
Every setting has its default there, so a copy of a notebook that lacks a newer one still runs.
"""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from mcl._names import unknown
from mcl.datasets.downloads import Download, fetch

OWN_FILES = {"own_data": "tables", "own_images": "images"}  # the pages that are no studies
WHERE_IT_RUNS = {"n_jobs", "scheduler", "output_dir"}  # settings that change no result


def as_list(value: Any) -> Any:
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


def _path(text: str) -> str:
    """Make a path absolute, so that parameters.yml replays from any folder."""
    return text and str(Path(text).expanduser().absolute())


Item = TypeVar("Item")
Items = Annotated[list[Item], BeforeValidator(as_list), AfterValidator(_distinct)]
Some = Annotated[Items[Item], Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(ge=1e-9, le=1e9)]
Share = Annotated[float, Field(ge=0, le=1)]
TrainShare = Annotated[float, Field(ge=0.05, le=0.95)]
Location = Annotated[str, AfterValidator(_path)]


def _in_one_line(errors: ValidationError, name: str = "") -> ValueError:
    error = errors.errors()[0]
    name = name or (str(error["loc"][0]) if error["loc"] else "")
    reason = error["msg"].removeprefix("Value error, ").rstrip(".")
    return ValueError(f"{name} = {error['input']!r}: {reason}." if name else f"{reason}.")


def typed_like(default: Any, value: Any, name: str) -> Any:
    """The value of a parameter that only a reader's notebook knows, with the type of `default`."""
    if isinstance(default, list) or (default in (None, ...) and str(value).startswith("[")):
        kinds = {type(item) for item in default} if isinstance(default, list) else set()
        model = default[0] if len(kinds) == 1 else None
        return [typed_like(model, item, name) for item in as_list(value)]
    if isinstance(default, dict) and isinstance(value, str):
        value = as_list(value)[0]
    if isinstance(value, dict):
        known = default if isinstance(default, dict) else {}
        return {key: typed_like(known.get(key), item, name) for key, item in value.items()}
    number = float | int
    kind: Any = {bool: bool, int: number, float: number, str: str}.get(type(default))
    with suppress(
        ValueError, TypeError
    ):  # as JSON reads it, so that 4 is whole and 007 is no number
        value = value if kind is str else json.loads(re.sub(r"^(-?)\.", r"\g<1>0.", value).lower())
    try:
        return TypeAdapter(kind or Any).validate_python(value)
    except ValidationError as errors:
        raise _in_one_line(errors, name) from None


def _as_typed(value: Any) -> Any:
    """Each path as the text that a command line would give."""
    if isinstance(value, list | tuple):
        return [_as_typed(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, coerce_numbers_to_str=True, defer_build=True, validate_default=True
    )

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    output_dir: Location = ""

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
            return cls(**{name: _as_typed(value) for name, value in values.items()})
        except ValidationError as errors:
            raise _in_one_line(errors) from None

    def are_the_books(self) -> bool:
        """Whether these give the book's own results, which its findings describe."""
        defaults = type(self)().model_dump(exclude=WHERE_IT_RUNS)
        return self.model_dump(exclude=WHERE_IT_RUNS) == defaults

    def downloads(self) -> list[Download]:
        """The files of this run that the package does not ship."""
        return []

    def data_files(self) -> list[Path]:
        """Every data file of this run, fetched if need be."""
        return [fetch(file) for file in self.downloads()]

    def check(self) -> None:
        """Refuse what a look at the data shows cannot work. The command calls this first."""


class RepeatedSettings(Settings):
    repeats: Count = 10
    n_jobs: int = -1
    scheduler: str = ""

    @field_validator("n_jobs")
    @classmethod
    def _some_jobs(cls, n_jobs: int) -> int:
        if n_jobs == 0:
            raise ValueError("use a number of workers, or -1 for every core")
        return n_jobs


def package_of(notebook: str) -> str:
    """The package with the run.py and show.py of this page, or nothing if it has none."""
    folder = OWN_FILES.get(notebook, f"studies/{notebook}")
    has_one = notebook.isidentifier() and (Path(__file__).parent / folder / "run.py").is_file()
    return f"mcl_lab.{folder.replace('/', '.')}" if has_one else ""


def settings_class(notebook: str) -> type[Settings]:
    """The settings of the notebook of this name."""
    package = package_of(notebook)
    return import_module(f"{package}.run").Settings if package else Settings
