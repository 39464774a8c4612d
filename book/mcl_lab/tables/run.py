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
from mcl_lab.tables.contest import Contest, compare, methods_for, rows_of
from mcl_lab.tables.folds import make_folds, with_subjects
from mcl_lab.tables.methods import METHODS
from mcl_lab.tables.model import TableModel, apply_model, load_model
from mcl_lab.tables.part_checks import odds_ratios, require_order
from mcl_lab.tables.settings import FRAME, LaterOptions, TableSettings, as_paths
from mcl_lab.tables.spreadsheet import Source
from mcl_lab.tables.user_table import Table, read_study


class Settings(TableSettings):
    def check(self) -> None:
        load(self)


def load(settings: TableSettings, source: Source | None = None) -> Table:
    """Read the table, and refuse all that can be seen to fail before the contest."""
    layout = settings.layout()
    table = with_subjects(read_study(settings.tables() if source is None else source, layout))
    methods_for(table, settings)
    for repeat in range(settings.repeats):
        make_folds(table, settings.folds, settings.seed + repeat)
    require_order(table, layout)
    return table


class GradedTable:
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

    def __init__(self, table: Table, contest: Contest, source: Source) -> None:
        self._table, self._contest = table, contest
        self.predictions = _indexed(contest.predictions, source)
        self.errors = contest.errors
        counts = contest.model.record.confidence.confusion
        self.confusion = pd.DataFrame(counts, table.classes, table.classes)
        self.method = contest.chosen
        self.notes = table.notes

    @cached_property
    def _odds_ratios(self) -> pd.DataFrame:
        return on_one_thread(partial(odds_ratios, self._table, self._contest))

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
        return _answer(self._contest.model, new, LaterOptions.given(options))


def _answer(model: TableModel, new: Source, options: LaterOptions) -> pd.DataFrame:
    return _indexed(on_one_thread(partial(apply_model, model, new, options)), new)


def _indexed(answers: pd.DataFrame, source: Any) -> pd.DataFrame:
    """A DataFrame's rows are numbered as in a file, where the first is row 2."""
    if isinstance(source, pd.DataFrame):
        return answers.set_axis(source.index[answers.row - 2])
    return answers


def _save(result: GradedTable, settings: Settings, folder: Path) -> None:
    table, contest, errors = result._table, result._contest, result.errors
    files = errors.method.map(lambda name: METHODS[name].file if name in METHODS else "results")
    tables = dict(list(errors.groupby(files)))
    tables["predictions"] = contest.predictions
    tables["comparisons"] = as_records({"methods": contest.comparisons})
    if settings.grades:
        tables["odds_ratios"] = result._odds_ratios
    for name, content in tables.items():
        write_csv(content, folder / f"{name}.csv")
    contest.to_save.save(folder, rows_of(table).take(table.has_part))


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
        read = load(settings, table)
        result = GradedTable(read, compare(read, settings), table)
        if folder:
            _save(result, settings, folder)
    return result


def predict(folder: Path, new: Source, options: Mapping[str, Any]) -> pd.DataFrame:
    """Apply the run in `folder` to a later table."""
    checked = LaterOptions.given(options)
    return _answer(on_one_thread(partial(load_model, folder, checked.method)), new, checked)
