"""A finished run's folder. Its files are only ever read as data."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from mcl_lab.records import RECORD, read_record
from mcl_lab.tools import TOOLS, tool


class FinishedRun:
    """The model that a run of `own_data` or `own_images` has kept."""

    def __init__(self, folder: Path, page: str) -> None:
        self._folder, self._page = folder, page

    def predict(self, new: Any, **options: Any) -> pd.DataFrame:
        """Answer for a later table, or name a later folder of images.

        Parameters
        ----------
        new : path, list of paths or DataFrame
            One or more tables, or a folder of images, as the run took.
        **options
            How to read `new`, such as `sheet` or `encoding`, as for `mcl predict`.

        Returns
        -------
        DataFrame
            A row of answers for each row or image.
        """
        if isinstance(new, str | PathLike):
            new = Path(new).expanduser()
            if not new.exists():
                raise FileNotFoundError(f"There is no file or folder {new}.")
        return tool(self._page).predict(self._folder, new, options)


def load_run(folder: str | PathLike[str]) -> FinishedRun:
    """Open the model of a finished run.

    Parameters
    ----------
    folder : path
        Written by `mcl run`, or the `output_dir` of :func:`grade_table` or
        :func:`name_images`.

    Returns
    -------
    FinishedRun
    """
    folder = Path(folder).expanduser()
    record, model = read_record(folder), folder / "model.json"
    if record:
        page = record.get("protocol") or record.get("notebook", "")
    elif model.is_file():  # a model is often handed on without its run
        page = "own_images" if b'"namer":{' in model.read_bytes() else "own_data"
    else:
        lack = f"it has no {RECORD} or model.json"
        raise FileNotFoundError(f"{folder} is no finished run: {lack}.")
    if page not in TOOLS:
        raise ValueError(
            f"{folder} holds a run of {record.get('notebook')}, which keeps no model. "
            "Make one with `mcl run own_data` for a table, "
            "or `mcl run own_images` for images."
        )
    return FinishedRun(folder, page)
