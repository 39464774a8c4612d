"""A run's records of its parameters and files, and what a later run may replace."""

import hashlib
import json
import os
import platform
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from mcl_lab import draft, folders
from mcl_lab.settings import Settings

FORMAT = 1  # of a run's parameters.yml and results.csv
RECORD, PARAMETERS = "provenance.yml", "parameters.yml"
PACKAGES = ("mcl-learn", "numpy", "scipy", "scikit-learn", "pandas", "pillow")
SET_ASIDE = "earlier-run"  # the subfolder for a run that we dare not replace
# The parameters that name a reader's files.
PATHS = {"data", "embedding", "images", "labels", "run", "sources"}


class TextLoader(yaml.BaseLoader):
    """Values stay text until each is converted to its parameter's type."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                line = key.start_mark.line + 1
                raise ValueError(f"sets {key.value} again on line {line}")
            seen.add(key.value)
        return mapping


def read_parameters(path: Path) -> dict[str, Any]:
    try:
        values = yaml.load(path.read_bytes(), TextLoader)
    except yaml.YAMLError as error:
        reason = " ".join(str(error).split())
        raise ValueError(f"{path} is not UTF-8 YAML: {reason}") from None
    except ValueError as error:
        raise ValueError(f"{path} {error}. Keep one of the two.") from None
    if not isinstance(values, dict):
        raise ValueError(f"{path} must have a `name: value` line for each parameter.")
    return values


def read_record(folder: Path) -> dict[str, Any]:
    """The provenance of the run in `folder`, or nothing if it holds none."""
    if not (folder / RECORD).is_file():
        return {}
    record = read_parameters(folder / RECORD)
    found = str(record.get("format", FORMAT))
    if found not in map(str, range(1, FORMAT + 1)):
        problem = f"{folder} holds a run of format {found}, from a later release."
        raise ValueError(f"{problem} Upgrade mcl-learn.")
    return record


def _beside(start: Path, value: Any) -> Any:
    """A path that was typed in the folder `start`, as it is reached from here."""
    if isinstance(value, list):
        return [_beside(start, item) for item in value]
    if value and (start / value).exists():
        return os.path.normpath(start / value)
    return value


def read_with_paths(file: Path) -> dict[str, Any]:
    """The parameters in `file`. The paths of a run are made to lead from here."""
    values = read_parameters(file)
    record = read_record(file.parent) if file.name == PARAMETERS else {}
    start = file.parent / record.get("started_in", "")
    if "started_in" in record and start.resolve() != Path.cwd():
        values |= {key: _beside(start, values[key]) for key in PATHS & values.keys()}
    return values


def texts_in(value: Any) -> Iterator[str]:
    """Every text in `value`, however deep in lists and dicts."""
    if isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif isinstance(value, str):
        yield value


def without_home(value: Any) -> Any:
    """`value`, with ~ for the user's home, whose name is often the user's own."""
    if isinstance(value, list):
        return [without_home(item) for item in value]
    home = f"{Path.home()}{os.sep}"
    return value.replace(home, "~/", 1) if str(value).startswith(home) else value


def write_yaml(path: Path, content: Mapping[str, Any]) -> None:
    text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def _name_on_record(path: str, typed: Iterable[str]) -> str:
    """An input's path if the reader typed it, and else only its name."""
    starts = tuple(text.partition(".py:")[0] for text in typed if text)
    shown = without_home(path)
    if not Path(path).is_absolute() or shown.startswith(starts):
        return shown
    return Path(path).name


def write_records(
    new: Path,
    parameters: dict[str, Any],
    inputs: Mapping[str, str],
    *also_typed: str,
    **provenance: Any,
) -> None:
    """Add the parameters to `new`, and the provenance, with each file's checksum."""
    parameters = {key: without_home(value) for key, value in parameters.items()}
    write_yaml(new / PARAMETERS, parameters)

    typed = list(texts_in([parameters, *also_typed]))
    record = {"format": FORMAT, **provenance}
    record["sha256"] = {_name_on_record(path, typed): inputs[path] for path in inputs}
    folder = new.parents[1].resolve()
    # From any other folder, the way back would name the reader's private ones.
    if folder.is_relative_to(Path.cwd().parent):
        record["started_in"] = Path(os.path.relpath(Path.cwd(), folder)).as_posix()
    versions = {package: version(package) for package in PACKAGES}
    record["versions"] = {"python": platform.python_version(), **versions}
    record["files"] = {
        name: draft.checksum(new / name) for name in folders.files_in(new)
    }
    write_yaml(new / RECORD, record)


def _is_edited(path: Path, checksum: str) -> bool:
    """Whether a file has changed, other than by git's change of its line ends."""
    content = path.read_bytes()
    unix = content.replace(b"\r\n", b"\n")
    forms = content, unix, unix.replace(b"\n", b"\r\n")
    return checksum not in (hashlib.sha256(form).hexdigest() for form in forms)


def earlier_files(name: str, folder: Path, inputs: Iterable[Path] = ()) -> list[str]:
    """The files of an earlier run in `folder`, which alone we may replace."""
    if not (record := read_record(folder)):
        return []
    if (other := record.get("notebook")) != name:
        raise FileExistsError(
            f"{folder} holds a run of {other}. Choose another folder."
        )

    written = record.get("files", [])
    files = [
        file for file in folders.present(folder, map(str, written)) if file != RECORD
    ]
    read = {path.resolve() for path in inputs}
    cure = "Rename it, or choose another folder."
    for file in files:
        path = folder / file
        if isinstance(written, dict) and _is_edited(path, written[file]):
            raise FileExistsError(f"{path} has been edited since its run. {cure}")
        if path.resolve() in read:
            raise FileExistsError(f"{path} is an input. {cure}")
    return [RECORD, *files]


def _keep_if_unchecked(folder: Path, earlier: list[str], new: Path) -> None:
    """Set aside a run without checksums, since nothing shows whether it was edited."""
    if not isinstance(read_record(folder).get("files"), list):
        return
    for file in earlier:
        (new / SET_ASIDE / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / file, new / SET_ASIDE / file)
    kept = f"An earlier release's files are kept in {folder / SET_ASIDE}."
    warnings.warn(kept, stacklevel=1)


@contextmanager
def replacing(name: str, folder: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Give a draft whose files replace the run in `folder`, if nothing fails."""
    with folders.drafting(folder) as new:
        expected = ["results.csv", PARAMETERS]
        folders.check_replaceable(folder, expected, earlier_files(name, folder, inputs))
        yield new
        # Again, since the reader may have edited a file in the meantime.
        earlier = earlier_files(name, folder, map(Path, draft.inputs(new.parent)))
        _keep_if_unchecked(folder, earlier, new)
        folders.publish(new, earlier)


@contextmanager
def saving(
    name: str,
    settings: Settings,
    parameters: Mapping[str, Any] | None = None,
    **provenance: Any,
) -> Iterator[Path | None]:
    """Give a Python call the place for its files, if it has an `output_dir`.

    parameters.yml gets the `parameters`, or else the settings.
    """
    if not settings.output_dir:
        yield None
        return
    if draft.holds(settings.output_dir):
        yield Path(settings.output_dir)
        return
    if parameters is None:
        parameters = settings.model_dump(exclude={"output_dir"})
    inputs = draft.checksums(settings.data_files())
    with replacing(name, Path(settings.output_dir), map(Path, inputs)) as new:
        yield new
        values = json.loads(json.dumps(parameters, default=repr))
        code = draft.code_checksum()
        write_records(new, values, inputs, notebook=name, code=code, **provenance)
