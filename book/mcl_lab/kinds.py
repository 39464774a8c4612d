"""The kinds of parameter. A notebook annotates each of its own with one, and `start` checks it."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import AfterValidator, BeforeValidator, Field


def as_list(value: Any) -> Any:
    """Read a list that arrives as text, as it does from a command line."""
    if isinstance(value, str):
        # BaseLoader leaves the items as typed, so a grade called "no" or "01" stays itself.
        text = value if value.lstrip().startswith("[") else f"[{value}]"
        try:
            return yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError:
            raise ValueError(
                "expected a list such as [a, b]; quote items with odd signs"
            ) from None
    return value if isinstance(value, list | tuple) else [value]


def _refuse(is_wrong: Callable[[Any], bool], message: str) -> AfterValidator:
    def check(value: Any) -> Any:
        if is_wrong(value):
            raise ValueError(message.format(value))
        return value

    return AfterValidator(check)


def _expanded(path: str) -> str:
    return path and str(Path(path).expanduser())


def _one_spelling(value: Any) -> Any:
    """Infinity is kept as text, which every kind of file and cell can hold."""
    return (
        "inf" if str(value).lower() in ("inf", ".inf", "np.inf", "infinity") else value
    )


_DISTINCT = _refuse(
    lambda items: len({*map(str, items)}) < len(items), "an item is listed twice"
)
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
Natural = Annotated[int, Field(ge=0)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Jobs = Annotated[int, _SOME_JOBS]
Positive = Annotated[float, Field(ge=1e-9, le=1e9)]
Penalty = Annotated[Positive | Literal["inf"], BeforeValidator(_one_spelling)]
Share = Annotated[float, Field(ge=0, le=1)]
TrainShare = Annotated[float, Field(ge=0.05, le=0.95)]
Factor = Annotated[float, Field(ge=0.1, le=100)]
Crop = Annotated[float, Field(ge=0.01, le=1)]
White = Annotated[float, Field(ge=0, le=1e30)]
Location = Annotated[str, AfterValidator(_expanded)]
MethodName = Annotated[Location, _FUNCTION]  # ours, or file.py:function
Pair = Annotated[str, AfterValidator(str.lower)]
Protocol = Literal["pair_first", "subject_first"]
Unit = Literal["grades", "range"]
Selection = Literal["most_confident", "per_view", "agreement"]
Confusion = Literal["training", "held_out"]
