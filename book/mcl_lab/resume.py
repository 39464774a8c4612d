"""The finished tasks of a run, kept so that `mcl run` can go on after a kill.

Nobody can tell what a reader's own code reads. So the command gives an identity only
to an unedited notebook of the book, and every other run starts afresh.
"""

import json

import joblib
import pandas as pd

from mcl_lab import draft


def _table(run: str, task: int, table: pd.DataFrame | None = None) -> pd.DataFrame:
    if table is None:
        raise LookupError("not in the cache")
    return table


class FinishedTasks:
    """The tables of one call of `study.map`, by the number of their task.

    This process alone reads and writes them, so workers need not share its disk.
    """

    def __init__(self, call: int) -> None:
        self._run, location = "", None
        identity = draft.read_note(draft.folder, draft.IDENTITY)
        if draft.folder and identity:
            self._run = json.dumps([identity, draft.inputs(draft.folder), call])
            location = draft.folder.with_name(draft.CACHE)
        memory = joblib.Memory(location, verbose=0)
        self._cached = memory.cache(_table, ignore=["table"])

    def get(self, task: int) -> pd.DataFrame | None:
        try:
            return self._cached(self._run, task)
        except LookupError:
            return None

    def keep(self, task: int, table: pd.DataFrame) -> None:
        self._cached(self._run, task, table)
