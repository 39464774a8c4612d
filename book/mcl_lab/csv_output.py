"""CSV files: safe to open in a spreadsheet, the same on every run, and never half written."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs

from mcl_lab.draft import checksum
from mcl_lab.folders import new_draft, unless_in_use

NUMBERING = ("integer", "empty")  # an unnamed index of these kinds says nothing


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    risky = isinstance(cell, str) and re.match(r"[=+\-@\t\r]", cell)
    return (
        f"'{cell}" if risky and not re.fullmatch(r"[+-]?\d+([.,]\d+)?", cell) else cell
    )


def _without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    def of_column(column: pd.Series) -> pd.Series:
        # Mapping would turn whole numbers with gaps into floats, and so round long ids.
        is_whole = pd.api.types.infer_dtype(column) == "integer"
        return column if is_whole else column.astype(object).map(_inert)

    columns = [of_column(column) for _, column in table.reset_index(drop=True).items()]
    if not columns:
        return table
    safe = pd.concat(columns, axis=1).set_axis(table.columns, axis=1)
    return safe.rename(columns=_inert)


def _number(value: float) -> str:
    """Eight digits, which every machine gives alike. A longer id keeps all of its own."""
    return f"{value:.16g}" if 1e8 <= abs(value) < 1e16 else f"{value:.8g}"


def with_index(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """`table`, with its index as columns, unless that merely numbers the rows."""
    table = pd.DataFrame(table)
    index = table.index
    levels = []
    for level, name in enumerate(index.names):
        are_labels = index.get_level_values(level).inferred_type not in NUMBERING
        if (name is not None or are_labels) and name not in table:
            levels.append(level)
    return table.reset_index(levels) if levels else table


def _receipt(path: Path, command: str) -> Path:
    """Where the checksum of a command's last output at `path` is kept, out of the reader's way."""
    name = hashlib.sha256(os.fsencode(f"{command} {path.resolve()}")).hexdigest()
    return platformdirs.user_cache_path("mcl") / "outputs" / name


def _check_writable(path: Path, command: str, inputs: Iterable[Path]) -> None:
    if path.is_dir():
        raise IsADirectoryError(
            f"{path} is a folder. Name a file, such as {path / 'out.csv'}."
        )
    if path.resolve() in {file.resolve() for file in inputs}:
        raise FileExistsError(f"{path} is an input. Choose another file.")
    if path.is_file() and path.stat().st_size:
        receipt = _receipt(path, command)
        if not (receipt.is_file() and receipt.read_bytes() == checksum(path).encode()):
            raise FileExistsError(
                f"{path} exists, and is not as `mcl {command}` wrote it. Choose another file."
            )
    nearest = next(folder for folder in path.resolve().parents if folder.exists())
    if not (path.exists() or (nearest.is_dir() and os.access(nearest, os.W_OK))):
        raise PermissionError(
            f"Cannot write {path}: {nearest} is no folder that you may write to."
        )


def write_csv(table: pd.DataFrame, path: Path, encoding: str = "utf-8") -> None:
    compression = {"method": "gzip", "mtime": 0} if path.suffix == ".gz" else None
    options = {
        "float_format": _number,
        "lineterminator": "\n",
        "compression": compression,
    }
    table = _without_formulas(table)
    if path.exists() and not path.is_file():  # a pipe, such as /dev/stdout
        return table.to_csv(path, index=False, **options)
    path = path.resolve()
    draft = new_draft(path.parent, ".writing-") / path.name
    try:
        draft.touch(
            0o600 if path.exists() else 0o666
        )  # never more open than what it replaces
        table.to_csv(draft, index=False, encoding=encoding, **options)
        if path.exists():
            shutil.copymode(path, draft)
        with unless_in_use(path):
            draft.replace(path)
    finally:
        shutil.rmtree(draft.parent)


def write_output(
    work: Callable[[], pd.DataFrame],
    path: Path,
    command: str,
    inputs: Iterable[Path] = (),
) -> int:
    """Write a command's one file, which only it may replace, if unedited. Return its rows."""
    _check_writable(path, command, inputs)
    table = work()
    _check_writable(
        path, command, []
    )  # again, since it may have been edited in the meantime
    write_csv(table, path)
    if path.is_file():
        with suppress(OSError):  # without a receipt, the file is merely never replaced
            _receipt(path, command).parent.mkdir(parents=True, exist_ok=True)
            _receipt(path, command).write_bytes(checksum(path).encode())
    return len(table)
