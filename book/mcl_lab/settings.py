"""The checked settings of a Python call, and the types that they are made of."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, get_args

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
)

from mcl._names import unknown

WHERE_IT_RUNS = {"n_jobs", "scheduler", "output_dir"}  # these change no result


def as_list(value: Any) -> Any:
    """Read a list that arrives as text, as it does from a command line."""
    if not isinstance(value, str):
        return value if isinstance(value, list | tuple) else [value]
    text = value if value.lstrip().startswith("[") else f"[{value}]"
    try:
        # BaseLoader leaves items as typed, so a grade called "no" or "01" stays itself.
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        problem = "expected a list such as [a, b]; quote items with odd signs"
        raise ValueError(problem) from None


def _refuse(is_wrong: Callable[[Any], bool], message: str) -> AfterValidator:
    def check(value: Any) -> Any:
        if is_wrong(value):
            raise ValueError(message.format(value))
        return value

    return AfterValidator(check)


def _has_repeats(items: list[Any]) -> bool:
    return len({str(item) for item in items}) < len(items)


def _expanded(path: str) -> str:
    return str(Path(path).expanduser()) if path else ""


_DISTINCT = _refuse(_has_repeats, "an item is listed twice")
_SOME_JOBS = _refuse(
    lambda n_jobs: n_jobs == 0, "use a number of workers, or -1 for every core"
)
_FUNCTION = _refuse(
    lambda name: name.endswith(".py"), "name the function too, as in {}:make"
)

Item = TypeVar("Item")
Items = Annotated[list[Item], BeforeValidator(as_list), _DISTINCT]
Some = Annotated[Items[Item], Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Jobs = Annotated[int, _SOME_JOBS]
Share = Annotated[float, Field(ge=0, le=1)]
Crop = Annotated[float, Field(ge=0.01, le=1)]
White = Annotated[float, Field(ge=0, le=1e30)]
Location = Annotated[str, AfterValidator(_expanded)]
MethodName = Annotated[Location, _FUNCTION]  # ours, or file.py:function


def in_one_line(errors: ValidationError, name: str = "") -> ValueError:
    """The first of pydantic's errors, as "name = value: reason"."""
    error = errors.errors()[0]
    if not name and error["loc"]:
        name = str(error["loc"][0])
    reason = error["msg"].removeprefix("Value error, ").rstrip(".")
    if not name:
        return ValueError(f"{reason}.")
    return ValueError(f"{name} = {error['input']!r}: {reason}.")


def paths_as_text(value: Any) -> Any:
    """`value`, with each path as the text that a command line would give."""
    if isinstance(value, list | tuple):
        return [paths_as_text(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, coerce_numbers_to_str=True, defer_build=True, validate_default=True
    )

    seed: Seed = 0
    output_dir: Location = ""

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_as_number(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
            raise ValueError("it cannot be true or false")
        return value

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Convert and check `values`, failing in one line."""
        if strangers := [name for name in values if name not in cls.model_fields]:
            raise unknown("parameter", str(strangers[0]), cls.model_fields)
        try:
            return cls(**{name: paths_as_text(value) for name, value in values.items()})
        except ValidationError as errors:
            raise in_one_line(errors) from None

    def data_files(self) -> list[Path]:
        """The reader's files that a tool will read."""
        return []

    def check(self) -> None:
        """Refuse what a look at those files shows cannot work, before any long work."""
