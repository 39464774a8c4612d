"""Imports run one way."""

import ast
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import mcl
import mcl_lab

# A module may import from its own layer and those before it.
LAYERS = [
    "mcl",
    "mcl.datasets",
    "mcl_lab",
    "mcl_lab.tables",
    "mcl_lab.images",
    "mcl_lab.tools",
    "mcl_lab.parameters",
    "mcl_lab.history",
    "mcl_lab.stored_run",
    "mcl_lab.study",
    "mcl_lab.studies",
    "mcl_lab.runner",
    "mcl_lab.cli",
]
LAZY = {"mcl", "mcl_lab"}  # these import a name only when it is asked for
MODULES = {
    ".".join(path.relative_to(folder.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for folder in (Path(mcl.__file__).parent, Path(mcl_lab.__file__).parent)
    for path in folder.rglob("*.py")
}


def imports(module):
    """Everything that it imports, within functions too."""
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def layer(module):
    return LAYERS.index(
        max((n for n in LAYERS if f"{module}.".startswith(f"{n}.")), key=len)
    )


GRAPH = {
    module: MODULES.keys() & set(imports(module)) for module in MODULES.keys() - LAZY
}


def test_imports_run_one_way_with_no_circle():
    assert [
        (m, i) for m, imported in GRAPH.items() for i in imported if layer(i) > layer(m)
    ] == []
    assert len(list(TopologicalSorter(GRAPH).static_order())) >= len(
        GRAPH
    )  # a circle raises


def test_no_import_hides_in_a_string():
    """Only the two lazy packages import by a name, and then only their own modules."""
    for module, path in MODULES.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            function = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
            if function.endswith(("import_module", "__import__", "resolve_name")):
                name = ast.unparse(node.args[0]).lstrip("f'")
                assert module in LAZY and name.startswith(f"{module}."), (module, name)


def test_the_estimators_need_only_numpy_scipy_and_scikit_learn():
    needed = {
        name.partition(".")[0] for m in GRAPH if layer(m) == 0 for name in imports(m)
    }
    assert needed - sys.stdlib_module_names == {"mcl", "numpy", "scipy", "sklearn"}


def test_a_papers_folder_imports_none_of_ours():
    papers = ("mcl.max_coupling", "mcl.co_training", "mcl.ordinal")
    ours = ("mcl.parts", "mcl.few_labels")
    for module, imported in GRAPH.items():
        if module.startswith(papers):
            assert not [name for name in imported if name.startswith(ours)], module
