"""A reader's run: checked parameters in, a folder of results out."""

import hashlib
import platform
import tempfile
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbconvert import HTMLExporter
from nbconvert.preprocessors import TagRemovePreprocessor

from mcl._names import unknown
from mcl.experiments.settings import Settings, settings_class
from mcl.runner import sources
from mcl.runner.execute import execute, figures

FORMAT = 1  # of parameters.yml and results.csv
RECORD = "provenance.yml"


def read_parameters(path: Path) -> dict[str, Any]:
    try:
        # Values stay text until each is converted to its parameter's type.
        values = yaml.load(path.read_text(encoding="utf-8-sig"), yaml.BaseLoader)
    except (yaml.YAMLError, UnicodeError) as error:
        raise ValueError(f"{path} is not UTF-8 YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise ValueError(f"{path} must have a `name: value` line for each parameter.")
    return values


def settings_for(name: str, changes: Mapping[str, Any]) -> Settings:
    if name not in sources.notebooks():
        raise unknown("notebook", name, sources.notebooks())
    defaults = {key: parameter.default for key, parameter in sources.describe(name)[1].items()}
    return settings_class(name).parse(defaults | dict(changes))


def _earlier_files(name: str, folder: Path) -> set[str]:
    """The files of an earlier run in `folder`, which are the only ones that we may replace."""
    if not (folder / RECORD).is_file():
        return set()
    record = read_parameters(folder / RECORD)
    if record.get("notebook") != name:
        raise FileExistsError(
            f"{folder} holds a run of {record.get('notebook')}. Choose another folder."
        )
    return {RECORD, *(Path(file).name for file in record.get("files", []))}


def _refuse_to_overwrite(folder: Path, files: set[str]) -> None:
    if taken := sorted(file for file in files if (folder / file).exists()):
        raise FileExistsError(
            f"{folder / taken[0]} is not from an earlier run. Choose another folder."
        )


def _provenance(name: str, data: Sequence[Path], files: Sequence[str]) -> dict[str, Any]:
    packages = ("mcl-learn", "numpy", "scipy", "scikit-learn", "pandas", "pillow")
    return {
        "format": FORMAT,
        "notebook": name,
        "versions": {"python": platform.python_version()} | {p: version(p) for p in packages},
        "sha256": {str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in data},
        "files": sorted(files),
    }


def _as_html(name: str, notebook: nbformat.NotebookNode) -> str:
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)
    hide = TagRemovePreprocessor(
        remove_input_tags={"hide-input"}, remove_cell_tags={"remove-cell", "parameters"}
    )
    exporter.register_preprocessor(hide, enabled=True)
    return exporter.from_notebook_node(notebook, {"metadata": {"name": name}})[0]


def run(name: str, changes: Mapping[str, Any], folder: Path) -> None:
    """Run a notebook into `folder`. Nothing there changes until the run has succeeded."""
    if "output_dir" in changes:
        raise ValueError("Give the output folder with -o, not as output_dir.")
    settings = settings_for(name, changes)
    parameters = settings.model_dump(exclude={"output_dir"})
    earlier = _earlier_files(name, folder)
    _refuse_to_overwrite(folder, {f"{name}.ipynb", "results.csv", "parameters.yml"} - earlier)
    data = settings.data_files()
    settings.check()

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".running-", dir=folder) as scratch:
        draft = Path(scratch).absolute()
        notebook = execute(
            sources.root() / "notebooks" / f"{name}.py", parameters | {"output_dir": str(draft)}
        )
        for cell in notebook.cells:
            if "injected-parameters" in cell.metadata.tags:
                cell.source = cell.source.rpartition("output_dir =")[0].strip()
            if cell.cell_type == "code":  # glue serves only the book's own pages
                cell.outputs = [o for o in cell.outputs if "scrapbook" not in o.get("metadata", {})]
        nbformat.write(notebook, draft / f"{name}.ipynb")
        (draft / f"{name}.html").write_text(_as_html(name, notebook), encoding="utf-8")
        for title, png in figures(name, notebook).items():
            (draft / f"{title}.png").write_bytes(png)

        def write_yaml(file: str, content: dict[str, Any]) -> None:
            text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
            (draft / file).write_text(text, encoding="utf-8")

        write_yaml("parameters.yml", parameters)
        files = [path.name for path in draft.iterdir()]
        write_yaml(RECORD, _provenance(name, data, files))
        _refuse_to_overwrite(folder, set(files) - earlier)
        for file in [RECORD, *files]:
            (draft / file).replace(folder / file)
        for stale in earlier - {RECORD, *files}:
            (folder / stale).unlink(missing_ok=True)
