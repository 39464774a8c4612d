"""A notebook with the command line's parameters, checked before a kernel starts."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from nbformat import NotebookNode

from mcl._names import unknown
from mcl_lab import records, sources
from mcl_lab.assignments import defaults_in
from mcl_lab.earlier import as_today
from mcl_lab.own_methods import is_own
from mcl_lab.parameters import checked, is_plain
from mcl_lab.records import TextLoader, texts_in, without_home
from mcl_lab.settings import WHERE_IT_RUNS, Settings, as_list
from mcl_lab.tables import earlier

YAML_INFINITY = re.compile(r"(?<![^\[ ])\.inf(?![^,\]])")  # as a whole item


def own_methods(values: Mapping[str, Any]) -> set[str]:
    """Each file.py:function that the values name, even in a list that is still text."""
    items: list[str] = []
    for text in texts_in(dict(values)):
        with suppress(ValueError):
            items += texts_in(as_list(text))
        if not (text.startswith("[") and text.endswith("]")):
            items.append(text)
    return set(filter(is_own, items))


def from_file(file: Path, typed: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters in `file`, overridden by those `typed` on the command line."""
    values = records.read_with_paths(file)
    from_file_alone = {key: value for key, value in values.items() if key not in typed}
    if methods := own_methods(from_file_alone) - own_methods(typed):
        raise ValueError(
            f"{file} names the code {min(methods)}, and a file alone runs no code. "
            "If you trust it, give that parameter with -p too."
        )
    record = records.read_record(file.parent) if file.name == records.PARAMETERS else {}
    if record.get("protocol", record.get("notebook")) == "own_data":
        return earlier.migrated(values, typed, file.parent)
    return values | dict(typed)


def as_text(value: Any, dumper: type[yaml.SafeDumper] = yaml.SafeDumper) -> str:
    """A value as it is written in a parameters file."""
    text = yaml.dump(
        [value], None, dumper, default_flow_style=True, width=10**6, allow_unicode=True
    )
    without_brackets = text.strip()[1:-1]
    return YAML_INFINITY.sub("inf", without_brackets)


class _TextDumper(yaml.SafeDumper):
    """Leaves text such as 1 or no unquoted, since `TextLoader` reads only text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}


def as_typed(value: Any) -> str:
    """A value as it is typed after `-p NAME`."""
    if isinstance(value, str):
        return value
    return as_text(yaml.load(as_text(value), TextLoader), _TextDumper)


def _defaults(source: Path, notebook: NotebookNode) -> dict[str, Any]:
    """Each parameter's default, or ... if only the kernel can compute it."""
    defaults: dict[str, Any] = {}
    for cell in notebook.cells:
        if sources.has_tag(cell, "parameters", sources.INJECTED):
            try:
                defaults |= defaults_in(cell.source)
            except SyntaxError as error:
                problem = f"The parameters cell of {source.name} is not Python: {error}"
                raise ValueError(problem) from None
    defaults.pop("output_dir", None)
    return {key: value if is_plain(value) else ... for key, value in defaults.items()}


def of_results(values: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters on which the results depend."""
    return {key: value for key, value in values.items() if key not in WHERE_IT_RUNS}


class Plan(NamedTuple):
    """A notebook with its checked parameters."""

    source: Path
    notebook: NotebookNode
    protocol: str  # the name that it gives `start`, if it calls that
    settings: Settings
    values: dict[str, Any]  # for parameters.yml
    changed: dict[str, Any]  # those that differ from the notebook's own

    @property
    def changes_results(self) -> bool:
        return bool(self.changed.keys() - WHERE_IT_RUNS)


def plan(name: str, changes: Mapping[str, Any]) -> Plan:
    source = sources.locate(name)
    notebook = sources.read_source(source)
    defaults = _defaults(source, notebook)
    protocol = sources.page_of(notebook)
    changes = as_today(protocol, defaults, changes)
    if "output_dir" in changes:
        raise ValueError("Give the output folder with -o, not as output_dir.")
    if changes and not defaults:
        problem = (
            f'{source.name} has no cell that is tagged "parameters" and sets some.'
        )
        raise ValueError(problem)
    if strangers := [key for key in changes if key not in defaults]:
        raise unknown("parameter", strangers[0], defaults)

    given = {k: value for k, value in (defaults | changes).items() if value is not ...}
    values, settings = checked(protocol, defaults, given)
    values = {key: without_home(value) for key, value in values.items()}
    changed = {key: value for key, value in values.items() if value != defaults[key]}
    return Plan(source, notebook, protocol, settings, values, changed)
