"""The finished tasks of a run, kept so that `mcl run` can take it up again after a kill.

joblib's cache sees a function's arguments but not its globals, which is where a notebook has its
data and its models. So a task's key also holds a fingerprint of all that the function can reach.
"""

import hashlib
import io
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import distributions
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import cloudpickle
import joblib
import pandas as pd

from mcl_lab import draft


class _StablePickler(cloudpickle.Pickler):
    """Leaves out what differs between two kernels, and follows a file's name to its content."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return tuple, ((value.co_code, value.co_consts, value.co_names),)
        if isinstance(value, type) and value.__module__ == "__main__":
            methods = [
                item
                for item in vars(value).items()
                if isinstance(item[1], FunctionType)
            ]
            return dict, (), None, None, iter(methods)
        return super().reducer_override(value)

    def persistent_id(self, value: Any) -> bytes | None:
        if isinstance(value, str | Path) and os.path.isfile(value):
            return repr(draft.checksums([Path(value)])).encode()
        return None


def _fingerprint(function: Callable[..., Any]) -> str:
    """Of the function with its data, the installed packages, and the reader's own modules."""
    names = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
    outside = {
        name
        for name in names
        if name and not name.startswith((sys.prefix, sys.base_prefix))
    }
    packages = {f"{package.name} {package.version}" for package in distributions()}
    stream = io.BytesIO()
    _StablePickler(stream).dump([function, sorted(outside), sorted(packages)])
    return hashlib.sha256(stream.getvalue()).hexdigest()


def _table(
    run: str, case: dict[str, Any], table: pd.DataFrame | None = None
) -> pd.DataFrame:
    if table is None:
        raise LookupError("not in the cache")
    return table


def finished_tasks(function: Callable[..., Any]) -> Callable[..., pd.DataFrame]:
    """Keeps a case's table if given one, and else finds it. Outside `mcl run`, none is kept.

    This process alone reads and writes the cache, so workers need not share its disk.
    """
    run, location = "", None
    if draft.folder and (identity := draft.folder / draft.IDENTITY).is_file():
        run = identity.read_text(encoding="utf-8") + _fingerprint(function)
        location = draft.folder.with_name(draft.CACHE)
    return partial(
        joblib.Memory(location, verbose=0).cache(_table, ignore=["table"]), run
    )
