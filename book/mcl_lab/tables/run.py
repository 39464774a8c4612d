"""The way in: grade a reader's table, and apply a kept model to a later one."""

from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from mcl_lab.comparisons import as_records
from mcl_lab.csv_output import write_csv
from mcl_lab.parallel import on_one_thread
from mcl_lab.records import saving
from mcl_lab.tables.contest import Contest
from mcl_lab.tables.drivers import favoured_classes, odds_ratios
from mcl_lab.tables.earlier import EVERY_COLUMN, ONE_FILE, as_given
from mcl_lab.tables.later import apply_model
from mcl_lab.tables.saved import load_model, save_model
from mcl_lab.tables.settings import (
    FRAME,
    NO_SUBJECT,
    LaterOptions,
    TableSettings,
    as_paths,
)
from mcl_lab.tables.spelling import listed, tidy
from mcl_lab.tables.spreadsheet import Source
from mcl_lab.tables.table import Table
from mcl_lab.tables.user_table import read_study

MOST_NAMED = 50  # columns that a message names


class Settings(TableSettings):
    def check(self) -> None:
        """Read the table and set up its contest, which refuses what cannot work."""
        Contest(load(self), self)


def _for_these_files(settings: TableSettings, source: Source) -> TableSettings:
    """Settle the checksums in `insist`, each of which holds for one file alone."""
    columns = [item for item in settings.insist if not item.startswith(ONE_FILE)]
    if columns == settings.insist:
        return settings
    changes: dict[str, Any] = {"insist": columns}
    files = [] if isinstance(source, pd.DataFrame) else as_paths(source)
    if files and set(as_given(files)).issubset(settings.insist):
        changes = {"insist": [EVERY_COLUMN], "subject": settings.subject or NO_SUBJECT}
    return settings.model_copy(update=changes)


def _ask_for_subject(table: Table) -> None:
    """Stop if any column could say that some rows belong together."""
    grid = table.grid
    unused = [cells for name, cells in grid.cells.items() if name in table.unused]
    candidates = []
    for cells in [*unused, *grid.untitled.values()]:
        if cells.name not in table.case and any(map(tidy, cells)):
            candidates.append(cells.name)
    # Two breasts are two cases, but one patient's.
    if candidates or len(table.case) > 1:
        unit = "case" if table.case else "row"
        raise ValueError(
            f"Say whom the {unit}s belong to, such as a patient, an animal or a site. "
            f"If one subject's {unit}s are both learnt from and tested, even noise "
            "can look predictable. Set subject to one or more of "
            f"{listed([*table.case, *candidates], MOST_NAMED)}. If the subject is "
            "only part of an id, as in P01_1, give it a column of its own. If the "
            f"{unit}s are unrelated, set subject to {NO_SUBJECT}."
        )


def load(settings: TableSettings, source: Source | None = None) -> Table:
    """Read a table for the contest, which must know whose its rows are."""
    source = settings.tables() if source is None else source
    layout = _for_these_files(settings.layout(), source)
    table = read_study(source, layout)
    if not layout.subject:
        _ask_for_subject(table)
    return table


class GradedTable(Contest):
    """What :func:`grade_table` found.

    Attributes
    ----------
    predictions : DataFrame
        The answers for each row, as in predictions.csv. They keep a DataFrame's index.
    errors : DataFrame
        The held-out `error` of each `method`, in each `repeat` and `fold` of so many
        `cases`.
    confusion : DataFrame
        The held-out cases of the first repeat. Its rows are the true classes, and its
        columns the predicted ones.
    method : str
        The method that answered, as `errors` names it.
    notes : list of str
        Everything that was merged, skipped or taken as missing.
    """

    @cached_property
    def drivers(self) -> pd.DataFrame:
        """Each view's columns, with their `weight` per standard deviation."""
        if self.table.ordered:
            return on_one_thread(partial(odds_ratios, self.table, self.design))
        return on_one_thread(partial(favoured_classes, self.table))

    def predict(self, new: Source, **options: Any) -> pd.DataFrame:
        """Answer for a later table, and warn of how it differs from the first.

        Parameters
        ----------
        new : path, list of paths or DataFrame
            Its columns are matched by name, and it needs no label.
        **options
            `sheet`, `encoding`, `decimal`, `missing`, `skip`, `verbatim` or `unseen`.

        Returns
        -------
        DataFrame
            The answers for each row. `review` marks those not to trust, and `reason`
            says why.
        """
        checked = LaterOptions.given(options)
        return on_one_thread(partial(apply_model, self.model, new, checked))


def _save(result: GradedTable, folder: Path) -> None:
    files = result.errors.method.map(lambda name: result.methods[name].file)
    tables = dict(list(result.errors.groupby(files)))
    tables["predictions"] = result.predictions
    tables["comparisons"] = as_records({"methods": list(result.comparisons.values())})
    if result.table.ordered:
        tables["odds_ratios"] = result.drivers
    for name, content in tables.items():
        write_csv(content, folder / f"{name}.csv")
    save_model(result.model, result.rows, folder)


def grade_table(table: Source, **parameters: Any) -> GradedTable:
    """Compare the methods on a table, answer for every row, and keep a model.

    Parameters
    ----------
    table : path, list of paths or DataFrame
        CSV, TSV, xlsx, xls or ods files. The columns of several are matched by name.
    **parameters
        Those of the page `own_data`, which `mcl list own_data` explains. `label` and
        `views` are needed, and so is `subject` if a column is unused. `output_dir`
        gets the page's CSV files, and the model that :func:`load_run` opens.

    Returns
    -------
    GradedTable
    """
    data = FRAME if isinstance(table, pd.DataFrame) else as_paths(table)
    settings = Settings.parse(dict(**parameters, data=data))
    with saving("own_data", settings) as folder:
        result = on_one_thread(GradedTable(load(settings, table), settings).run)
        if folder:
            _save(result, folder)
    return result


def predict(folder: Path, new: Source, options: Mapping[str, Any]) -> pd.DataFrame:
    """Apply the run in `folder` to a later table."""
    checked = LaterOptions.given(options)

    def answer() -> pd.DataFrame:
        return apply_model(load_model(folder, checked.method), new, checked)

    return on_one_thread(answer)
