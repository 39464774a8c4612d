"""A finished run of one of the book's experiments, as a page of claims reads it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mcl_lab import draft, records, sources
from mcl_lab.assignments import defaults_in
from mcl_lab.earlier import as_today
from mcl_lab.parameters import checked


class StoredRun(NamedTuple):
    """A finished run.

    Attributes
    ----------
    folder : Path
        Where its files are.
    parameters : dict
        Every parameter. Paths lead from the current folder.
    is_books : bool
        Whether it is the run that the book's findings describe.
    """

    folder: Path
    parameters: dict[str, Any]
    is_books: bool

    def table(self, name: str) -> pd.DataFrame:
        """Read the run's file `name`.csv."""
        path = self.folder / f"{name}.csv"
        if not path.is_file():
            raise FileNotFoundError(f"{self.folder} has no {path.name}. Run it again.")
        draft.note_inputs([path])
        return pd.read_csv(path)


def _is_edited(record: Mapping[str, Any]) -> bool:
    if "edited" in record:
        return record["edited"] == "true"
    # Earlier releases did not say, but they list a reader's copy among the inputs.
    inputs = [Path(name).name for name in record.get("sha256", {})]
    return any(f"{record['notebook']}{end}" in inputs for end in (".py", ".ipynb"))


def _check(page: str, folder: Path) -> None:
    if not folder.is_dir():
        raise FileNotFoundError(f"There is no folder {folder}.")
    record = records.read_record(folder)
    if not (record and (folder / records.PARAMETERS).is_file()):
        cure = f"Make one with `mcl run {page} -o DIR`."
        raise ValueError(f"{folder} holds no finished run. {cure}")
    if (found := record.get("protocol") or record.get("notebook")) != page:
        raise ValueError(f"{folder} holds a run of {found}, and not of {page}.")
    if _is_edited(record):
        raise ValueError(
            f"{folder} holds a run of an edited notebook, "
            f"and this page can judge only the book's {page}."
        )


def read_run(page: str, run: str) -> StoredRun:
    """The run of `page` in the folder `run`, or the book's if that is empty."""
    book = Path(draft.read_note(draft.folder, draft.BOOK) or sources.root())
    notebook = sources.read_source(book / "notebooks" / f"{page}.py")
    if run:
        folder = Path(run).expanduser()
        _check(page, folder)
    else:
        folder = book / "book/results" / page
        if sources.has_other_code(notebook):
            raise ValueError(
                f"notebooks/{page}.py has been edited, "
                f"and this page can judge only the book's {page}."
            )

    defaults = defaults_in(sources.parameters_cell(notebook))
    del defaults["output_dir"]
    stored = records.read_with_paths(folder / records.PARAMETERS)
    parameters, _ = checked(page, defaults, defaults | as_today(page, defaults, stored))
    return StoredRun(folder, parameters, not (run or sources.is_edited(notebook)))
