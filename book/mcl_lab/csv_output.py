"""CSV files that are safe in a spreadsheet, reproducible, and never half written."""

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

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
PLAIN_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
NUMBERING = ("integer", "empty")  # an unnamed index of these kinds says nothing


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    if not isinstance(cell, str) or PLAIN_NUMBER.fullmatch(cell):
        return cell
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell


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
    """Eight digits, on which all machines agree. A longer id keeps its own."""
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
    """The file, in the user's cache, with the checksum of a command's last output."""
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
        is_ours = receipt.is_file() and receipt.read_bytes() == checksum(path).encode()
        if not is_ours:
            problem = f"{path} exists, and is not as `mcl {command}` wrote it."
            raise FileExistsError(f"{problem} Choose another file.")
    if path.exists():
        return
    nearest = next(folder for folder in path.resolve().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        problem = f"{nearest} is no folder that you may write to"
        raise PermissionError(f"Cannot write {path}: {problem}.")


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
        # While it is written, it is never more open than the file that it replaces.
        draft.touch(0o600 if path.exists() else 0o666)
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
    """Write the table that `work` gives, and return its number of rows.

    It may replace only the unedited output of the same command.
    """
    _check_writable(path, command, inputs)
    table = work()
    # Again, since the reader may have edited it in the meantime.
    _check_writable(path, command, [])
    write_csv(table, path)
    if path.is_file():
        receipt = _receipt(path, command)
        with suppress(OSError):  # without a receipt, the file is merely never replaced
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.write_bytes(checksum(path).encode())
    return len(table)
