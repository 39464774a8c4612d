"""From the text that a reader types to the checked values that a notebook is given."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from nbformat import NotebookNode

from mcl._names import unknown
from mcl_lab import kinds, records
from mcl_lab.own_methods import is_own
from mcl_lab.records import TextLoader, texts_in, without_home
from mcl_lab.runner import sources
from mcl_lab.settings import WHERE_IT_RUNS, Settings, settings_class, typed_like
from mcl_lab.tables import earlier

# For a page that has gained a parameter whose default changes its results: the parameters that it
# had in every release, by which we know a whole parameters.yml, and what a run did without the new.
EARLIER: dict[str, tuple[str, dict[str, Any]]] = {
    "choices": (
        "pairs repeats pollen_repeats taxa labels_per_class rounds seed",
        {"C": 10000.0},
    ),
    "pollen": (
        "taxa images crop images_per_class labels_per_class repeats rounds selection threshold "
        "belief_threshold C confusion joint_view seed",
        {"independent_views": False},
    ),
    "own_data": (
        "data label views grades subject nominal sheet encoding decimal folds repeats seed",
        {"correlated": False},
    ),
}
PATHS = {
    "data",
    "embedding",
    "images",
    "labels",
    "sources",
}  # these name a reader's files


def _beside(start: Path, value: Any) -> Any:
    """A path that was typed in the folder `start`, as it is reached from here."""
    if isinstance(value, list):
        return [_beside(start, item) for item in value]
    return (
        os.path.normpath(start / value) if value and (start / value).exists() else value
    )


def _own_methods(values: dict[str, Any]) -> set[str]:
    items: list[str] = []
    for text in texts_in(values):
        try:  # it may be a list that is still text
            items += texts_in(
                [kinds.as_list(text), "" if text.startswith("[") else text]
            )
        except ValueError:
            items.append(text)
    return set(filter(is_own, items))


def from_file(file: Path, typed: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters in `file`, overridden by those that were `typed` on the command line."""
    values = records.read_parameters(file)
    record = records.read_record(file.parent) if file.name == records.PARAMETERS else {}
    start = file.parent / record.get("started_in", "")
    if "started_in" in record and start.resolve() != Path.cwd():
        values |= {key: _beside(start, values[key]) for key in PATHS & values.keys()}
    from_file_alone = {key: value for key, value in values.items() if key not in typed}
    if methods := _own_methods(from_file_alone) - _own_methods(dict(typed)):
        raise ValueError(
            f"{file} names the code {min(methods)}, and a file alone runs no code. "
            "If you trust it, give that parameter with -p too."
        )
    if record.get("protocol", record.get("notebook")) == "own_data":
        return earlier.migrated(values | dict(typed), file.parent)
    return values | dict(typed)


def as_text(value: Any, dumper: type[yaml.SafeDumper] = yaml.SafeDumper) -> str:
    """A value as it is written in a parameters file."""
    text = yaml.dump(
        [value], None, dumper, default_flow_style=True, width=10**6, allow_unicode=True
    )
    return text.strip()[1:-1]


class _TextDumper(yaml.SafeDumper):
    """Leaves text such as 1 or no unquoted, since `TextLoader` takes nothing for a number."""

    yaml_implicit_resolvers: dict[Any, Any] = {}


def as_typed(value: Any) -> str:
    """A value as it is typed after `-p NAME`."""
    if isinstance(value, str):
        return value
    return as_text(yaml.load(as_text(value), TextLoader), _TextDumper)


def _declared(
    source: Path, notebook: NotebookNode
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each parameter's default, and its kind if that is one of ours. No code of the cell runs."""
    defaults: dict[str, Any] = {}
    known: dict[str, Any] = {}
    for cell in notebook.cells:
        if sources.has_tag(cell, "parameters", sources.INJECTED):
            try:
                declared = sources.declared(cell.source)
            except SyntaxError as error:
                problem = f"The parameters cell of {source.name} is not Python: {error}"
                raise ValueError(problem) from None
            for key, parameter in declared.items():
                defaults[key] = ...  # unless a parameters file can hold it
                with suppress(yaml.YAMLError):
                    defaults[key] = yaml.safe_load(as_text(parameter.default))
                with suppress(NameError):
                    known |= (
                        {key: eval(parameter.kind, vars(kinds))}
                        if parameter.kind
                        else {}
                    )
    defaults.pop("output_dir", None)
    return defaults, known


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
    defaults, known = _declared(source, notebook)
    if "output_dir" in changes:
        raise ValueError("Give the output folder with -o, not as output_dir.")
    if changes and not defaults:
        raise ValueError(
            f'{source.name} has no cell that is tagged "parameters" and sets some.'
        )
    if strangers := [key for key in changes if key not in defaults]:
        raise unknown("parameter", strangers[0], defaults)

    protocol = next(filter(None, map(sources.page_started, notebook.cells)), "")
    always, added = EARLIER.get(protocol, ("", {}))
    if changes.keys() >= {*always.split(), "n_jobs", "scheduler"}:
        changes = {
            key: value for key, value in added.items() if key in defaults
        } | dict(changes)
    values = {
        key: value
        for key, value in (defaults | dict(changes)).items()
        if value is not ...
    }
    known = {key: known[key] for key in values if key in known and protocol}
    model = settings_class(protocol, known)
    checked = values.keys() & model.model_fields if protocol else set()
    settings = model.parse({key: values[key] for key in values if key in checked})
    values |= {
        key: without_home(v) for key, v in settings.model_dump(include=checked).items()
    }
    for key in changes.keys() - checked:
        default = defaults[key]
        replayed = default is not ... and changes[key] == yaml.load(
            as_text(default), TextLoader
        )
        values[key] = default if replayed else typed_like(default, changes[key], key)
    changed = {key: value for key, value in values.items() if value != defaults[key]}
    return Plan(source, notebook, protocol, settings, values, changed)
