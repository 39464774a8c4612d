"""All that a notebook asks of the lab: start a study, run it, and show an item by name."""

import ast
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from mcl._names import unknown
from mcl_lab import page
from mcl_lab.comparisons import Comparison, as_records, as_table
from mcl_lab.settings import Settings, package_of, settings_class


class Contents(NamedTuple):
    """What `contents(settings)` in a page's show.py returns, once it has run the page's protocol.

    An item returns a figure, a table, a table with its caption, a sentence, a list of any of
    these, or None if it has nothing more to show. Each group of comparisons is an item too.
    """

    tables: Mapping[str, pd.DataFrame]  # saved as NAME.csv
    items: Mapping[str, Any]  # functions of no argument
    comparisons: Mapping[str, Sequence[Comparison]] = {}


class Study:
    """A page of the book with its checked parameters, which are the attributes of `settings`."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self.settings = name, settings
        self._items: dict[str, Callable[[], Any]] = {}

    def run(self) -> None:
        """Run the page's experiment, and write its files if `output_dir` is set."""
        if not (package := package_of(self._name)):
            raise ValueError(f"The page {self._name!r} has no experiment in mcl_lab to run.")
        tables, items, comparisons = import_module(f"{package}.show").contents(self.settings)
        self.save(**tables)
        if any(comparisons.values()):
            self.save(comparisons=as_records(comparisons))
        self._items = {name: partial(as_table, rows) for name, rows in comparisons.items()} | items

    def show(self, name: str, caption: str = "", item: Any = None) -> None:
        """Show one of the run's results, or one of your own.

        Parameters
        ----------
        name : str
            The result's name. `mcl run` also names a figure's file after it.
        caption : str, default=""
            A table's caption, or what a figure shows for those who cannot see it.
        item : Figure, DataFrame or str, default=None
            Your own result. None takes the run's result of this name.
        """
        if item is None and name not in self._items:
            raise unknown("result", name, self._items or ["none before study.run()"])
        _show(self._items[name]() if item is None else item, name, caption)

    def save(self, **tables: pd.DataFrame) -> None:
        """Write tables into `output_dir`, if that is set.

        Parameters
        ----------
        **tables : DataFrame
            Each becomes NAME.csv.
        """
        page.save(self.settings, **tables)


def _show(item: Any, name: str, caption: str) -> None:
    match item:
        case Figure():
            page.figure(item, name, caption)
        case pd.DataFrame() if not item.empty:
            page.table(item, caption)
        case (pd.DataFrame() as table, str() as own_caption):
            _show(table, name, f"{caption} {own_caption}".strip())
        case str() if item:
            page.say(item)
        case [str(), *_]:
            page.say(*item)
        case [*items]:
            for each in items:
                _show(each, name, caption)


def _assigned(cell: str) -> set[str]:
    names = [node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _mistyped(namespace: Mapping[str, Any], known: Collection[str]) -> list[str]:
    """Names that were meant as settings. Any other that a notebook declares is its own."""
    cells = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters")]
    if not cells:
        return []
    declared = _assigned(cells[0])
    absent = [name for name in known if name not in namespace]
    mistyped = {name for name in declared if get_close_matches(name, absent, cutoff=0.8)}
    # papermill only warns of a name that the notebook lacks, and sets it in a second cell. That
    # has no comments, which tells it from the reader's own cell, edited and run again.
    if len(cells) == 2 and not any("  # " in line for line in cells[1].splitlines()):
        mistyped |= _assigned(cells[1]) - declared
    return sorted(mistyped - set(known))


def start(name: str, namespace: Mapping[str, Any]) -> Study:
    """Check a notebook's parameters, and return its study.

    Parameters
    ----------
    name : str
        The page, as in `mcl list`.
    namespace : mapping
        The notebook's `globals()`. A parameter that it lacks takes its default.

    Returns
    -------
    Study
    """
    page.use_style()
    kind = settings_class(name)
    names = [*kind.model_fields, *_mistyped(namespace, kind.model_fields)]
    return Study(name, kind.parse({key: namespace[key] for key in names if key in namespace}))
