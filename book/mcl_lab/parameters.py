"""From what a reader types to the checked values that a notebook is given.

A parameter takes the type of its default. In the book's studies, a number must also
lie in the range that its name has in `RANGES`.
"""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal

import yaml
from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError

from mcl_lab.settings import (
    Count,
    Crop,
    Items,
    Jobs,
    Location,
    MethodName,
    Settings,
    Share,
    Some,
    White,
    as_list,
    in_one_line,
    paths_as_text,
)
from mcl_lab.tools import settings_class

STUDIES = {
    *("table1", "table1_claims", "pollen", "pollen_claims", "choices"),
    *("coupling", "dependence", "mammography", "unlabelled", "worst_part"),
}

Natural = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(ge=1e-9, le=1e9)]
Penalty = Annotated[float, Field(ge=1e-9)]  # infinity is no penalty
TrainShare = Annotated[float, Field(ge=0.05, le=0.95)]
# For a list, the range is that of each item.
RANGES: dict[str, Any] = {
    "C": Penalty,
    "belief_threshold": Share,
    "crop": Crop,
    "dependences": Share,
    "few_graded": Count,
    "graded": Natural,
    "images_per_class": Count,
    "labels_per_class": Count,
    "map_labels": Count,
    "min_pool_size": Natural,
    "n_jobs": Jobs,
    "n_samples": Count,
    "naming_repeats": Count,
    "penalties": Penalty,
    "pollen_repeats": Count,
    "repeats": Count,
    "repeats_per_set": Count,
    "rounds": Natural,
    "sample_factor": Annotated[float, Field(ge=0.1, le=100)],
    "single_share": Share,
    "single_shares": Share,
    "svm_c": Positive,
    "svm_gamma": Positive,
    "svm_repeats": Count,
    "taxa_sets": Count,
    "threshold": Share,
    "train_bridges": Count,
    "train_crashes": Count,
    "train_share": TrainShare,
    "train_shares": TrainShare,
    "white": White,
}
# Names and paths, which stay text even if they look like numbers.
TEXTS: dict[str, Any] = {
    "images": Location,
    "methods": Items[MethodName],
    "pairs": Some[Annotated[str, AfterValidator(str.lower)]],
    "run": Location,
    "sources": Items[Location],
    "taxa": Items[str],
    "unit": Literal["grades", "range"],
}

_WORDS = {"true": True, "false": False, "none": None, "null": None}
_WORDS_FOR_INFINITY = {"inf", ".inf", "np.inf", "infinity"}
_TYPES = {bool: bool, int: float | int, float: float | int, str: str}


def _validated(kind: Any, value: Any, name: str) -> Any:
    adapter = TypeAdapter(kind, config=ConfigDict(coerce_numbers_to_str=True))
    try:
        return adapter.validate_python(value)
    except ValidationError as errors:
        raise in_one_line(errors, name) from None


def _read(text: str) -> Any:
    """What a text stands for: a truth value, None, a number, or else itself."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if text.lower() in _WORDS_FOR_INFINITY:
        return math.inf
    with suppress(ValueError):
        # As JSON reads it, so that 4 is whole and 007 is no number. It lacks .5.
        return json.loads(re.sub(r"^(-?)\.", r"\g<1>0.", text))
    return text


def _typed_items(default: Any, value: Any, name: str) -> list[Any]:
    examples = default if isinstance(default, list | tuple) else []
    is_uniform = len({_TYPES.get(type(item), type(item)) for item in examples}) == 1
    example = examples[0] if is_uniform else None
    try:
        items = as_list(value)
    except ValueError as error:
        raise ValueError(f"{name} = {value!r}: {error}.") from None
    return [typed_like(example, item, name) for item in items]


def typed_like(default: Any, value: Any, name: str) -> Any:
    """`value`, which may be text from a command line, with the type of `default`."""
    has_no_type = default is None or default is ...
    is_list = isinstance(value, str | list) and str(value).startswith("[")
    if isinstance(default, list | tuple) or (has_no_type and is_list):
        return _typed_items(default, value, name)

    if isinstance(default, dict) and isinstance(value, str):
        value = as_list(value)[0]
    if isinstance(value, dict):
        known = default if isinstance(default, dict) else {}
        return {key: typed_like(known.get(key), value[key], name) for key in value}

    kind = _TYPES.get(type(default), Any)
    if isinstance(value, str) and kind is not str:
        value = _read(value)
    if isinstance(value, bool) and kind not in (bool, Any):
        raise ValueError(f"{name} = {value}: it cannot be true or false.")
    return None if value is None else _validated(kind, value, name)


def _in_range(name: str, default: Any, value: Any) -> Any:
    """The value of a study's parameter. A list has no repeats, and is not empty."""
    if name in TEXTS:
        return _validated(TEXTS[name], value, name)
    kind: Any = RANGES.get(name, Any)
    if name in RANGES:
        default = [0] if isinstance(default, list) else 0  # or "ten" would be a type
    value = typed_like(default, value, name)
    if isinstance(value, list):
        kind = Some[kind] if default else Items[kind]
    return _validated(kind, value, name)


def is_plain(value: Any) -> bool:
    """Whether a parameters file can hold `value`."""
    # By exact type, since it cannot hold a subclass, such as a named tuple.
    if type(value) is dict:
        return is_plain([*value, *value.values()])
    if type(value) in (list, tuple):
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def _is_default(value: Any, default: Any) -> bool:
    """Whether `value` is the default, as it is or as a parameters file gives it."""
    if not is_plain(default):
        return False
    as_read = yaml.load(yaml.safe_dump(default), yaml.BaseLoader)
    return repr(value) in (repr(default), repr(as_read))


def checked(
    page: str, defaults: Mapping[str, Any], values: Mapping[str, Any]
) -> tuple[dict[str, Any], Settings]:
    """Convert and check `values`. Return them, and the page's settings among them."""
    model = settings_class(page)
    fields = model.model_fields.keys() if page else set()
    settings = model.parse({name: values[name] for name in values if name in fields})

    converted = {}
    for name, value in values.items():
        default = defaults.get(name, ...)
        if name in fields:
            converted[name] = getattr(settings, name)
        elif page in STUDIES and name in RANGES | TEXTS:
            value = value.tolist() if hasattr(value, "tolist") else value
            value = list(value) if isinstance(value, range) else paths_as_text(value)
            shape = value if default is ... else default
            converted[name] = _in_range(name, shape, value)
        elif not is_plain(value):
            converted[name] = value  # such as an estimator, which the cell computed
        elif _is_default(value, default):
            converted[name] = default
        elif page in STUDIES:
            converted[name] = _in_range(name, default, value)
        else:
            converted[name] = typed_like(default, value, name)
    return converted, settings
