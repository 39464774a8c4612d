"""From the text that a reader types to the checked values that a notebook is given."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import yaml

from mcl._names import unknown
from mcl_lab.runner import sources

if TYPE_CHECKING:
    from nbformat import NotebookNode

    from mcl_lab.settings import Settings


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


def _defaults(notebook: "NotebookNode") -> dict[str, Any]:
    """Evaluate the parameters cell. A value that needs more than imports is left to the kernel."""
    namespace: dict[str, Any] = {}
    imports: list[ast.stmt] = []
    names: list[str] = []
    for cell in notebook.cells:
        if sources.has_tag(cell, "parameters", sources.INJECTED):
            names += sources.declared(cell.source)
            for statement in [*imports, *sources.statements(cell.source)]:
                with suppress(Exception):
                    exec(ast.unparse(statement), namespace)
        elif cell.cell_type == "code" and not names:
            with suppress(SyntaxError):
                code = sources.statements(cell.source)
                imports += [line for line in code if isinstance(line, ast.Import | ast.ImportFrom)]
    return {name: _plain(namespace.get(name, ...)) for name in names}


def _plain(value: Any) -> Any:
    """`value` as a parameters file holds it, or ... if it cannot."""
    try:
        return yaml.safe_load(as_text(value))
    except yaml.YAMLError:
        return ...


def _protocol(notebook: "NotebookNode") -> str:
    """The page that a notebook names in its call to `start`, if it has one."""
    for cell in notebook.cells:
        with suppress(SyntaxError):
            lines = sources.statements(cell.source) if cell.cell_type == "code" else []
            for node in (node for line in lines for node in ast.walk(line)):
                match node:
                    case ast.Call(args=[ast.Constant(str(name)), _]) if _is_start(node.func):
                        return name
    return ""


def _is_start(function: ast.expr) -> bool:
    return ast.unparse(function).endswith(("mcl_lab.start", "page.start"))


class Plan(NamedTuple):
    """A notebook with its checked parameters."""

    source: Path
    notebook: "NotebookNode"
    protocol: str  # the name that it gives `start`, if it calls that
    settings: "Settings"
    values: dict[str, Any]  # for parameters.yml
    changed: dict[str, Any]  # those that differ from the notebook's own


def plan(name: str, changes: Mapping[str, Any]) -> Plan:
    source = sources.locate(name)
    notebook = sources.read_source(source)
    try:
        defaults = _defaults(notebook)
    except SyntaxError as error:
        raise ValueError(f"The parameters cell of {source.name} is not Python: {error}") from None
    defaults.pop("output_dir", None)
    if "output_dir" in changes:
        raise ValueError("Give the output folder with -o, not as output_dir.")
    protocol = _protocol(notebook)
    if changes.keys() - defaults and protocol in sources.notebooks():
        # A copy of one of our notebooks also takes the parameters that came after it was made.
        newer = sources.describe(protocol)[1].keys() & changes.keys()
        defaults = defaults | {key: ... for key in sorted(newer) if key not in defaults}
    if changes and not defaults:
        raise ValueError(f'{source.name} has no cell that is tagged "parameters" and sets some.')
    if strangers := [key for key in changes if key not in defaults]:
        raise unknown("parameter", strangers[0], defaults)

    # Only now, since this loads scikit-learn and a mistyped name should not wait for it.
    from mcl_lab.settings import Settings, settings_class, typed_like

    kind = settings_class(protocol) if protocol else Settings
    fields = set(kind.model_fields) if protocol else set()
    values = {key: value for key, value in (defaults | dict(changes)).items() if value is not ...}
    settings = kind.parse({key: value for key, value in values.items() if key in fields})
    values |= settings.model_dump(include=fields & set(values))
    for key in changes.keys() - fields:
        default = defaults[key]
        replayed = default is not ... and changes[key] == yaml.load(as_text(default), _TextLoader)
        values[key] = default if replayed else typed_like(default, changes[key], key)
    changed = {key: value for key, value in values.items() if value != defaults[key]}
    return Plan(source, notebook, protocol, settings, values, changed)
