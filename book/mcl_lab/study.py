"""What every notebook asks of the lab: check its parameters, run its tasks, show and save."""

import ast
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import cloudpickle
import pandas as pd
from matplotlib.figure import Figure

from mcl_lab import draft, page, records
from mcl_lab.comparisons import Comparison, as_records, as_table
from mcl_lab.csv_output import write_csv
from mcl_lab.parallel import as_finished
from mcl_lab.resume import finished_tasks
from mcl_lab.settings import Settings, settings_class


def _one_case(function: bytes, case: dict[str, Any]) -> pd.DataFrame:
    # Each task unpacks its own copy of all that the function uses, so none can disturb another.
    return pd.DataFrame(cloudpickle.loads(function)(**case)).assign(**case)


class Study:
    """A page of the book with its checked parameters, which are the attributes of `settings`."""

    def __init__(self, settings: Settings, name: str = "") -> None:
        self.name, self.settings = name, settings
        self._saved: dict[str, pd.DataFrame | str] = {}
        self.comparisons: dict[str, Sequence[Comparison]] = {}
        self._numbers: dict[str, dict[str, int]] = {"Figure": {}, "Table": {}}

    def map(self, function: Callable[..., Any], **axes: Iterable[Any]) -> pd.DataFrame:
        """Call a function on every combination of values, on `n_jobs` workers or the `scheduler`.

        Parameters
        ----------
        function : callable
            Takes one value of each axis, by name. Returns a DataFrame, or a list of rows as dicts.
        **axes : iterable
            The values of each argument.

        Returns
        -------
        DataFrame
            All the rows, with a column for each axis. The last axis varies fastest.
        """
        cases = [
            dict(zip(axes, values, strict=True)) for values in product(*axes.values())
        ]
        finished, packed = finished_tasks(function), cloudpickle.dumps(function)
        tables, tasks = {}, {}
        for number, case in enumerate(cases):
            try:
                tables[number] = finished(case)
            except LookupError:
                tasks[number] = partial(_one_case, packed, case)
        where = (
            getattr(self.settings, "n_jobs", 1),
            getattr(self.settings, "scheduler", ""),
        )
        for number, table in as_finished(tasks, *where):
            tables[number] = finished(cases[number], table)
        return pd.concat(
            [tables[number] for number in sorted(tables)], ignore_index=True
        )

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
            case str() if item:
                page.say(item)
            case [str(), *_]:
                page.say(*item)

    def save(self, **tables: pd.DataFrame | str) -> None:
        """Write tables into `output_dir`, if that is set, with the comparisons shown so far.

        Parameters
        ----------
        **tables : DataFrame or str
            A DataFrame becomes NAME.csv, and LaTeX becomes NAME.tex.
        """
        if any(self.comparisons.values()):
            self._saved["comparisons"] = as_records(self.comparisons)
        self._saved |= tables
        with records.saving(self.name, self.settings) as folder:
            if not folder:
                return
            for name, table in self._saved.items():
                if isinstance(table, str):
                    (folder / f"{name}.tex").write_text(
                        table, encoding="utf-8", newline="\n"
                    )
                else:
                    write_csv(table, folder / f"{name}.csv")


def _assigned(cell: str) -> set[str]:
    names = [node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _mistyped(namespace: Mapping[str, Any], known: Collection[str]) -> list[str]:
    """The names that papermill was given, and that the notebook lacks.

    papermill only warns of them, and sets them in a second cell. That has no comments, which
    tells it from the reader's own cell, edited and run again.
    """
    cells = [
        cell for cell in namespace.get("In", []) if cell.startswith("# Parameters")
    ]
    if len(cells) != 2 or "  # " in cells[1]:
        return []
    return sorted(_assigned(cells[1]) - _assigned(cells[0]) - set(known))


def start(name: str, namespace: dict[str, Any]) -> Study:
    """Check a notebook's parameters against their annotations, and return its study.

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
    # Python 3.14 keeps a cell's annotations only as text, under `from __future__`.
    kinds = {
        key: eval(kind, namespace) if isinstance(kind, str) else kind
        for key, kind in namespace.get("__annotations__", {}).items()
        if key in namespace
    }
    model = settings_class(name, kinds)
    names = [key for key in model.model_fields if key in namespace]
    settings = model.parse(
        {key: namespace[key] for key in names + _mistyped(namespace, names)}
    )
    namespace.update({key: getattr(settings, key) for key in names})
    draft.folder = draft.around(settings.output_dir)
    draft.note_inputs(settings.data_files())
    return Study(settings, name)
