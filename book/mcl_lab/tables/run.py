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
from mcl_lab.tables.folds import with_subjects
from mcl_lab.tables.model import apply_model, load_model
from mcl_lab.tables.part_checks import drivers
from mcl_lab.tables.settings import FRAME, LaterOptions, TableSettings, as_paths
from mcl_lab.tables.spreadsheet import Source
from mcl_lab.tables.user_table import Table, read_study


class Settings(TableSettings):
    def check(self) -> None:
        Contest(load(self), self)


def load(settings: TableSettings, source: Source | None = None) -> Table:
    source = settings.tables() if source is None else source
    return with_subjects(read_study(source, settings.layout()))


class GradedTable(Contest):
    """What :func:`grade_table` found.

    Attributes
    ----------
    predictions : DataFrame
        The answers for each row, as in predictions.csv. They keep a DataFrame's index.
    errors : DataFrame
        The held-out `error` of each `method`, in each `repeat` and `fold`.
    confusion : DataFrame
        The held-out cases of the first repeat, with true classes as rows and predicted as columns.
    method : str
        The method that answered, as `errors` names it.
    notes : list of str
        Everything that was merged, skipped or taken as missing.
    """

    @cached_property
    def drivers(self) -> pd.DataFrame:
        return on_one_thread(partial(drivers, self))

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
            The answers for each row. `review` marks those not to trust, and `reason` says why.
        """
        return on_one_thread(
            partial(apply_model, self.model, new, LaterOptions.given(options))
        )


def _save(result: GradedTable, folder: Path) -> None:
    files = result.errors.method.map(lambda name: result.methods[name].file)
    tables = dict(list(result.errors.groupby(files)))
    tables["predictions"] = result.predictions
    tables["comparisons"] = as_records({"methods": [*result.comparisons.values()]})
    if result.table.ordered:
        tables["odds_ratios"] = result.drivers
    for name, content in tables.items():
        write_csv(content, folder / f"{name}.csv")
    result.to_save.save(folder, result.rows)


def grade_table(table: Source, **parameters: Any) -> GradedTable:
    """Compare the methods on a table, answer for every row, and keep a model for later tables.

    Parameters
    ----------
    table : path, list of paths or DataFrame
        CSV, TSV, xlsx, xls or ods files. The columns of several are matched by name.
    **parameters
        Those of the page `own_data`, which `mcl list own_data` explains. `label` and `views` are
        needed. `output_dir` gets the page's CSV files, and the model that :func:`load_run` opens.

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
    return on_one_thread(
        lambda: apply_model(load_model(folder, checked.method), new, checked)
    )
