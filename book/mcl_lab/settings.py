"""Converting and checking a notebook's parameters, with any error in one line."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
)

from mcl._names import unknown
from mcl_lab.kinds import Location, Seed, as_list

# The pages that are also Python calls, whose module holds their settings.
OWN_FILES = {"own_data": "mcl_lab.tables.run", "own_images": "mcl_lab.images.run"}
WHERE_IT_RUNS = {"n_jobs", "scheduler", "output_dir"}  # settings that change no result
WORDS = {"true": True, "false": False, "none": None, "null": None}


def _in_one_line(errors: ValidationError, name: str = "") -> ValueError:
    error = errors.errors()[0]
    name = name or (str(error["loc"][0]) if error["loc"] else "")
    reason = error["msg"].removeprefix("Value error, ").rstrip(".")
    return ValueError(
        f"{name} = {error['input']!r}: {reason}." if name else f"{reason}."
    )


def typed_like(default: Any, value: Any, name: str) -> Any:
    """The value of a parameter without an annotation, with the type of `default`."""
    if isinstance(default, list) or (
        default in (None, ...) and str(value).startswith("[")
    ):
        kinds = {type(item) for item in default} if isinstance(default, list) else set()
        model = default[0] if len(kinds) == 1 else None
        return [typed_like(model, item, name) for item in as_list(value)]
    if isinstance(default, dict) and isinstance(value, str):
        value = as_list(value)[0]
    if isinstance(value, dict):
        known = default if isinstance(default, dict) else {}
        return {
            key: typed_like(known.get(key), item, name) for key, item in value.items()
        }
    number = float | int
    kind: Any = {bool: bool, int: number, float: number, str: str}.get(type(default))
    if kind is not str and isinstance(value, str):
        if value.lower() in WORDS:
            value = WORDS[value.lower()]
        else:
            with suppress(
                ValueError
            ):  # as JSON reads it, so that 4 is whole and 007 is no number
                value = json.loads(re.sub(r"^(-?)\.", r"\g<1>0.", value))
    try:
        return (
            None if value is None else TypeAdapter(kind or Any).validate_python(value)
        )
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
            return cls(**{name: _as_typed(value) for name, value in values.items()})
        except ValidationError as errors:
            raise _in_one_line(errors) from None

    def data_files(self) -> list[Path]:
        """The reader's files that a page of OWN_FILES will read."""
        return []

    def check(self) -> None:
        """Refuse what a look at those files shows cannot work. The command calls this first."""


def settings_class(page: str, kinds: Mapping[str, Any]) -> type[Settings]:
    """The settings of a notebook whose parameters are annotated with these `kinds`."""
    base = import_module(OWN_FILES[page]).Settings if page in OWN_FILES else Settings
    fields: dict[str, Any] = {name: (kind, ...) for name, kind in kinds.items()}
    return create_model("Settings", __base__=base, **fields)
