"""A finished run's folder. Its files are only ever read as data."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from mcl_lab.csv_output import check_writable, write_csv
from mcl_lab.runner.folders import RECORD, listed_files
from mcl_lab.runner.parameters import read_record
from mcl_lab.settings import OWN_FILES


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
        if isinstance(new, str | PathLike) and not (new := Path(new).expanduser()).exists():
            raise FileNotFoundError(f"There is no file or folder {new}.")
        return import_module(OWN_FILES[self._page]).predict(self._folder, new, options)


def load_run(folder: str | PathLike[str]) -> FinishedRun:
    """Open the model of a finished run.

    Parameters
    ----------
    folder : path
        Written by `mcl run`, or the `output_dir` of :func:`grade_table` or :func:`name_images`.

    Returns
    -------
    FinishedRun
    """
    folder = Path(folder).expanduser()
    if record := read_record(folder):
        page = record.get("protocol") or record.get("notebook", "")
    elif (folder / "model.json").is_file():
        page = "own_data" if (folder / "model.npz").is_file() else "own_images"
    else:
        raise FileNotFoundError(f"{folder} is no finished run: it has no {RECORD} or model.json.")
    if page not in list(OWN_FILES):
        raise ValueError(
            f"{folder} holds a run of {record.get('notebook')}, which keeps no model. Make one "
            "with `mcl run own_data` for a table, or `mcl run own_images` for images."
        )
    return FinishedRun(folder, page)


def predict(
    folder: Path, new: Path | Sequence[Path], output: Path, options: Mapping[str, str]
) -> int:
    """Write the run's answers for `new` to `output`, and return their number."""
    run, inputs = load_run(folder), [new] if isinstance(new, Path) else list(new)
    if record := read_record(folder):
        inputs += [folder / file for file in listed_files(folder, record)]
        inputs += [Path(file) for file in record.get("sha256", [])]
    else:
        inputs += folder.iterdir()
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise FileExistsError(f"{output} is an input, or part of the run. Choose another file.")
    check_writable(output)
    table = run.predict(new, **options)
    write_csv(table, output)
    return len(table)
