"""What every notebook asks of the lab: check parameters, run tasks, show and save."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from mcl._names import unknown
from mcl_lab import draft, failures, history, page, records, stored_run
from mcl_lab.comparisons import Comparison, as_records, as_table
from mcl_lab.csv_output import with_index, write_csv
from mcl_lab.earlier import as_today
from mcl_lab.parameters import checked, is_plain
from mcl_lab.resume import FinishedTasks
from mcl_lab.settings import Settings
from mcl_lab.sweep import sweep


class _Made(NamedTuple):
    """What had been saved and compared when a cell first called `map`."""

    execution: int  # of that cell
    tables: set[str]
    comparisons: set[str]


class Study:
    """A run of a notebook, as :func:`start` returns it."""

    def __init__(
        self,
        settings: Settings,
        name: str = "",
        namespace: dict[str, Any] | None = None,
        parameters: Iterable[str] = (),
    ) -> None:
        self.name, self.settings = name, settings
        self.comparisons: dict[str, Sequence[Comparison]] = {}
        self._namespace = namespace or {}
        self._numbers: dict[str, dict[str, int]] = {"Figure": {}, "Table": {}}
        self._saved: dict[str, pd.DataFrame | str] = {}
        self._made_before: dict[str, _Made] = {}  # by cell
        self._n_maps = 0
        self._at_start = {key: self._namespace[key] for key in parameters}
        self._at_map: dict[str, Any] = {}  # the parameters of the latest `map`
        self._behind: dict[str, dict[str, Any]] = {}  # those of each saved table

    def _parameters(self) -> dict[str, Any]:
        """The parameters as they stand now, since a later cell may have set one."""
        values = dict(self._at_start)
        for name in values:
            if is_plain(now := self._namespace.get(name, ...)):
                values[name] = now
        return deepcopy(checked(self.name, values, values)[0])

    def _forget_since_this_cell(self) -> None:
        """If a reader runs a loop again, all that came after it is out of date."""
        cell, execution = history.current_cell(self._namespace)
        now = _Made(execution, set(self._saved), set(self.comparisons))
        before = self._made_before.setdefault(cell, now)
        if before.execution == execution or not history.is_live():
            return
        self._made_before[cell] = before._replace(execution=execution)
        for name in now.tables - before.tables:
            del self._saved[name], self._behind[name]
        for name in now.comparisons - before.comparisons:
            del self.comparisons[name]

    def map(self, function: Callable[..., Any], **axes: Iterable[Any]) -> pd.DataFrame:
        """Call a function on every combination of values, and stack its rows.

        The calls run on `n_jobs` workers, or on the `scheduler`. The first few try
        every value of every axis, so that a bad value fails early.

        Parameters
        ----------
        function : callable
            Takes one value of each axis, by name. Returns a DataFrame, or a list of
            rows as dicts.
        **axes : iterable
            The values of each argument. A dict gives its keys.

        Returns
        -------
        DataFrame
            All the rows, with a column for each axis. The last axis varies fastest.
        """
        if draft.read_note(draft.folder, draft.REHEARSAL):
            raise draft.Rehearsed
        values = self._parameters()
        where = values.get("n_jobs", 1), values.get("scheduler", "")
        self._n_maps += 1
        try:
            rows = sweep(function, axes, FinishedTasks(self._n_maps), *where)
        except Exception as error:
            if not getattr(error, failures.IN_TASK, None):
                raise
            raise failures.with_readers_lines(error, self.name) from None
        self._forget_since_this_cell()
        self._at_map = values
        return rows

    def read_run(self, page: str, run: str = "") -> stored_run.StoredRun:
        """Open a finished run of one of the book's experiments.

        Parameters
        ----------
        page : str
            The experiment, such as "table1".
        run : str, default=""
            The run's folder. Empty is the book's own run.

        Returns
        -------
        StoredRun
            Has `folder`, `parameters`, `is_books`, and `table(name)` for a CSV file.
        """
        return stored_run.read_run(page, run)

    def numbered(self, kind: str, name: str, caption: str) -> str:
        """Put "Figure 2." or "Table 1." before a caption. A name keeps its number."""
        numbers = self._numbers[kind]
        number = numbers.setdefault(name, len(numbers) + 1)
        return f"{kind} {number}. {caption}".strip()

    def show(
        self,
        name: str,
        caption: str = "",
        item: Any = None,
        *,
        data: str = "",
        wide: bool = False,
        folded: bool = False,
    ) -> None:
        """Show a result, with text that nbval can compare.

        Figures and tables are numbered in the order in which their names first
        appear, so a cell that is run again keeps its number.

        Parameters
        ----------
        name : str
            The result's name. `mcl run` names a figure's files after it.
        caption : str, default=""
            What a figure or table shows. It is also a figure's alternative text.
        item : Figure, DataFrame, str, or list of str or of comparisons, default=None
            Comparisons also go into comparisons.csv. An empty item shows nothing.
        data : str, default=""
            The name under which :meth:`save` gets the numbers behind the item. With
            "results", the caption links to results.csv.
        wide : bool, default=False
            Draw a figure at the page's full width.
        folded : bool, default=False
            Show only a table's caption, until the reader opens it.
        """
        match item:
            case Figure():
                if draft.folder:
                    pdf = draft.folder / f"{name}.pdf"
                    item.savefig(
                        pdf, bbox_inches="tight", metadata={"CreationDate": None}
                    )
                caption = self.numbered("Figure", name, caption)
                page.figure(item, name, caption, data, wide)
            case pd.DataFrame() if not item.empty:
                caption = self.numbered("Table", name, caption)
                page.table(item, caption, data=data, folded=folded)
            case (pd.DataFrame() as table, str() as own_caption):
                caption = f"{caption} {own_caption}".strip()
                self.show(name, caption, table, data=data, folded=folded)
            case [Comparison(), *_]:
                self.comparisons[name] = item
                data = data or "comparisons"
                self.show(name, caption, as_table(item), data=data, folded=folded)
                if self._saved:  # the loop's results are saved before they are compared
                    self.save()
            case []:
                self.comparisons.pop(name, None)
            case str() if item:
                page.say(item)
            case [str(), *_]:
                page.say(*item)

    def save(self, **tables: pd.DataFrame | str) -> None:
        """Write tables into `output_dir`, if that is set, with the parameters.

        A later call adds to the earlier ones. Comparisons that are shown, before or
        after, go into comparisons.csv.

        Parameters
        ----------
        **tables : DataFrame or str
            A DataFrame becomes NAME.csv, with its index unless that only counts
            the rows. LaTeX becomes NAME.tex.
        """
        now = self._parameters()
        self._saved |= deepcopy(tables)
        self._behind |= dict.fromkeys(tables, self._at_map or now)
        used = self._behind.get("results") or next(iter(self._behind.values()), now)
        used = {name: value for name, value in used.items() if is_plain(value)}
        used.pop("output_dir", None)
        if draft.folder:
            draft.write_note(draft.folder, draft.USED, used)

        files = dict(self._saved)
        if any(self.comparisons.values()):
            files.setdefault("comparisons", as_records(self.comparisons))
        output_dir = now.get("output_dir", "")
        settings = self.settings.model_copy(update={"output_dir": output_dir})
        if not output_dir:
            return
        edited = not draft.folder and history.is_edited(self.name, self._namespace)
        with records.saving(self.name, settings, used, edited=edited) as folder:
            assert folder
            for name, table in files.items():
                if isinstance(table, str):
                    tex = folder / f"{name}.tex"
                    tex.write_text(table, encoding="utf-8", newline="\n")
                else:
                    write_csv(with_index(table), folder / f"{name}.csv")


def _parameters_of(
    name: str, namespace: dict[str, Any]
) -> tuple[dict[str, Any], Settings]:
    """A notebook's checked parameters, and its settings among them."""
    defaults, injected, _ = history.of(namespace)
    given = as_today(name, defaults, injected)
    strangers = [key for key in given if key not in {*defaults, "output_dir"}]
    if strangers and not history.is_live():  # of which papermill only warns
        raise unknown("parameter", strangers[0], defaults)

    values = {key: namespace[key] for key in defaults | given if key in namespace}
    values |= {key: given[key] for key in given if key not in injected}
    return checked(name, defaults, values)


def start(name: str, namespace: dict[str, Any]) -> Study:
    """Check a notebook's parameters, and return its study.

    The parameters are the plain assignments of the cell that sets `output_dir`. Each
    takes the type of its default.

    Parameters
    ----------
    name : str
        The page, as in `mcl list`.
    namespace : dict
        The notebook's `globals()`. A parameter that came as text is converted in place.

    Returns
    -------
    Study
    """
    page.use_style()
    draft.join()
    try:
        values, settings = _parameters_of(name, namespace)
    except ValueError as error:
        raise error.with_traceback(None) from None  # our frames would only bury it
    namespace.update(values)
    draft.note_inputs(settings.data_files())
    return Study(settings, name, namespace, values)
