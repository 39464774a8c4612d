"""Methods by name: ours, or a reader's own as `file.py:function`.

The function takes `views` and `classes`, and returns an unfitted estimator. Its attribute
`title`, if it has one, is the method's name in tables and figures.
"""

import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from pydantic import AfterValidator

from mcl._names import unknown
from mcl_lab.palette import BLACK
from mcl_lab.studies.shared.method import Method, Problem
from mcl_lab.studies.shared.methods import find


def _split(name: str) -> tuple[Path, str] | None:
    """The file and function of a reader's method, or None for any other name."""
    file, _, function = name.rpartition(":")
    if file.endswith(".py"):
        return Path(file).expanduser().absolute(), function
    if name.endswith(".py"):
        raise ValueError(f"name the function too, as in {name}:make")
    return None


def _checked(name: str) -> str:
    if own := _split(name):
        return f"{own[0]}:{own[1]}"
    return find(name).name


# Checking a name runs no code. A path becomes absolute, so parameters.yml replays from anywhere.
MethodName = Annotated[str, AfterValidator(_checked)]


def method_files(names: Iterable[str]) -> list[Path]:
    files = list(dict.fromkeys(own[0] for name in names if (own := _split(name))))
    if missing := [file for file in files if not file.is_file()]:
        raise FileNotFoundError(f"There is no file {missing[0]}.")
    return files


@cache
def _module(file: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"mcl_own_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses and pickle look classes up here
    sys.path.append(str(file.parent))  # so that it can import the files beside it
    try:
        exec(compile(source, file, "exec"), vars(module))
    except Exception as error:
        raise ValueError(f"{file.name} failed: {type(error).__name__}: {error}") from error
    return module


@dataclass(frozen=True)
class _OwnFunction:
    """Carries the file's text, so that a worker needs no copy of it."""

    file: Path
    source: bytes
    function: str

    def load(self) -> Any:
        module = _module(self.file, self.source)
        functions = [name for name, value in vars(module).items() if callable(value)]
        if self.function not in functions:
            raise unknown(f"function of {self.file.name}", self.function, functions)
        return getattr(module, self.function)

    def __call__(self, problem: Problem) -> Any:
        model = self.load()(list(problem.views), problem.classes)
        if not (hasattr(model, "fit") and hasattr(model, "predict")):
            raise ValueError(
                f"{self.file.name}:{self.function} must return an estimator; got {model!r}."
            )
        if hasattr(model, "get_params"):
            # Or a parameters file would not replay to the same results.
            seeds = [name for name, value in model.get_params().items() if value is None]
            model.set_params(**{name: problem.seed for name in seeds if "random_state" in name})
        return model


def resolve(name: str) -> Method:
    """Find a method. For a reader's own, this runs its file."""
    if not (own := _split(name)):
        return find(name)
    make = _OwnFunction(own[0], method_files([name])[0].read_bytes(), own[1])
    short = f"{own[0].name}:{own[1]}"
    return Method(short, str(getattr(make.load(), "title", short)), BLACK, preset=make)
