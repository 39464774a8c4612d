"""From the text that a reader types to the checked values that a notebook is given."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import yaml

from mcl._names import unknown
from mcl_lab import kinds
from mcl_lab.runner import sources
from mcl_lab.runner.folders import RECORD
from mcl_lab.settings import WHERE_IT_RUNS, Settings, settings_class, typed_like

if TYPE_CHECKING:
    from nbformat import NotebookNode

FORMAT = 1  # of a run's parameters.yml and results.csv
# Parameters that came after a release, with the values that its runs had in effect.
ADDED: dict[str, dict[str, Any]] = {
    "choices": {"C": 10000.0},
    "pollen": {"independent_views": False},
}


class _TextLoader(yaml.BaseLoader):
    """Values stay text until each is converted to its parameter's type."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise ValueError(f"sets {key.value} again on line {key.start_mark.line + 1}")
            seen.add(key.value)
        return mapping


def read_parameters(path: Path) -> dict[str, Any]:
    try:
        values = yaml.load(path.read_bytes(), _TextLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not UTF-8 YAML: {' '.join(str(error).split())}") from None
    except ValueError as error:
        raise ValueError(f"{path} {error}. Keep one of the two.") from None
    if not isinstance(values, dict):
        raise ValueError(f"{path} must have a `name: value` line for each parameter.")
    return values


def read_record(folder: Path) -> dict[str, Any]:
    """The provenance of the run in `folder`, or nothing if it holds none."""
    record = read_parameters(folder / RECORD) if (folder / RECORD).is_file() else {}
    if (found := str(record.get("format", FORMAT))) not in map(str, range(1, FORMAT + 1)):
        raise ValueError(
            f"{folder} holds a run of format {found}, from a later release. Upgrade mcl-learn."
        )
    return record


def as_text(value: Any, dumper: type[yaml.SafeDumper] = yaml.SafeDumper) -> str:
    """A value as it is written in a parameters file."""
    text = yaml.dump(
        [value], None, dumper, default_flow_style=True, width=10**6, allow_unicode=True
    )
    return text.strip()[1:-1]


class _TextDumper(yaml.SafeDumper):
    """Leaves text such as 1 or no unquoted, since `_TextLoader` takes nothing for a number."""

    yaml_implicit_resolvers: dict[Any, Any] = {}


def as_typed(value: Any) -> str:
    """A value as it is typed after `-p NAME`."""
    if isinstance(value, str):
        return value
    return as_text(yaml.load(as_text(value), _TextLoader), _TextDumper)


def _plain(value: Any) -> Any:
    """`value` as a parameters file holds it, or ... if it cannot."""
    try:
        return yaml.safe_load(as_text(value))
    except yaml.YAMLError:
        return ...


def page_started(cell: "NotebookNode") -> str:
    """The page that a cell names in its call to `start`, if it has one."""
    with suppress(SyntaxError):
        lines = sources.statements(cell.source) if cell.cell_type == "code" else []
        for node in (node for line in lines for node in ast.walk(line)):
            match node:
                case ast.Call(func=function, args=[ast.Constant(str(name)), _]):
                    if ast.unparse(function).endswith("lab.start"):
                        return name
    return ""


def _declared(source: Path, notebook: "NotebookNode") -> tuple[dict[str, Any], dict[str, Any]]:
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
                defaults[key] = _plain(parameter.default)
                with suppress(NameError):
                    known |= {key: eval(parameter.kind, vars(kinds))} if parameter.kind else {}
    defaults.pop("output_dir", None)
    return defaults, known


class Plan(NamedTuple):
    """A notebook with its checked parameters."""

    source: Path
    notebook: "NotebookNode"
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
        raise ValueError(f'{source.name} has no cell that is tagged "parameters" and sets some.')
    if strangers := [key for key in changes if key not in defaults]:
        raise unknown("parameter", strangers[0], defaults)

    protocol = next(filter(None, map(page_started, notebook.cells)), "")
    added = {key: value for key, value in ADDED.get(protocol, {}).items() if key in defaults}
    if defaults.keys() - changes.keys() == added.keys():  # a whole parameters.yml of that release
        changes = {**changes, **added}
    values = {key: value for key, value in (defaults | dict(changes)).items() if value is not ...}
    known = {key: known[key] for key in values if key in known and protocol}
    model = settings_class(protocol, known)
    checked = values.keys() & model.model_fields if protocol else set()
    settings = model.parse({key: values[key] for key in values if key in checked})
    values |= settings.model_dump(include=checked)
    for key in changes.keys() - checked:
        default = defaults[key]
        replayed = default is not ... and changes[key] == yaml.load(as_text(default), _TextLoader)
        values[key] = default if replayed else typed_like(default, changes[key], key)
    changed = {key: value for key, value in values.items() if value != defaults[key]}
    return Plan(source, notebook, protocol, settings, values, changed)
