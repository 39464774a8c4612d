"""A reader's own method, given as `file.py:function`.

The function takes `views` and `classes`, and returns an unfitted estimator. Its
attribute `title`, if it has one, is the method's name in tables and figures.
"""

import hashlib
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from mcl._names import unknown


def is_own(name: str) -> bool:
    return name.rpartition(":")[0].endswith(".py")


def method_files(names: Iterable[str]) -> list[Path]:
    own = [name for name in names if is_own(name)]
    files = [Path(name.rpartition(":")[0]).expanduser() for name in own]
    if missing := [file for file in files if not file.is_file()]:
        raise FileNotFoundError(f"There is no file {missing[0]}.")
    return files


def fill_blanks(model: Any, **values: Any) -> Any:
    """Set these parameters wherever the model, or one inside it, leaves them as None.

    It walks the attributes, since `get_params` is slow and does not look into lists.
    """
    from sklearn.base import BaseEstimator  # which `mcl list` does without

    if isinstance(model, list | tuple):
        for item in model:
            fill_blanks(item, **values)
    elif isinstance(model, BaseEstimator):
        for name, value in values.items():
            if vars(model).get(name, "no such parameter") is None:
                setattr(model, name, value)
        if hasattr(model, "views"):  # what is inside it sees one view's columns alone
            values.pop("views", None)
        fill_blanks(list(vars(model).values()), **values)
    return model


@cache
def _module(file: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"mcl_own_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses and pickle look classes up here
    sys.path.append(str(file.parent))  # so that it can import the files beside it
    try:
        exec(compile(source, file, "exec"), vars(module))
    except Exception as error:
        raise ValueError(
            f"{file.name} failed: {type(error).__name__}: {error}"
        ) from error
    return module


class OwnMethod:
    """Runs the file, and carries its text, so that a worker needs no copy of it."""

    def __init__(self, name: str) -> None:
        [file] = method_files([name])
        self.file = file.absolute()
        self.function = name.rpartition(":")[2]
        self.source = self.file.read_bytes()
        self.name = f"{self.file.name}:{self.function}"
        self.title = str(getattr(self._load(), "title", self.name))

    def _load(self) -> Any:
        module = _module(self.file, self.source)
        functions = [name for name, value in vars(module).items() if callable(value)]
        if self.function not in functions:
            raise unknown(f"function of {self.file.name}", self.function, functions)
        return getattr(module, self.function)

    def build(self, views: Sequence[slice], classes: list[int], seed: int) -> Any:
        model = self._load()(list(views), classes)
        if not (hasattr(model, "fit") and hasattr(model, "predict")):
            raise ValueError(f"{self.name} must return an estimator; got {model!r}.")
        return fill_blanks(model, random_state=seed)  # so that the run replays
