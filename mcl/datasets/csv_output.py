"""CSV files that are safe to open in a spreadsheet and the same on every run."""

import re
from pathlib import Path
from typing import Any

import pandas as pd


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    risky = isinstance(cell, str) and re.match(r"[=+\-@\t\r]", cell)
    return f"'{cell}" if risky and not re.fullmatch(r"[+-]?\d+([.,]\d+)?", cell) else cell


def write_csv(table: pd.DataFrame, path: Path) -> None:
    compression = {"method": "gzip", "mtime": 0} if path.suffix == ".gz" else None
    path.parent.mkdir(parents=True, exist_ok=True)
    table.map(_inert).to_csv(
        path, index=False, float_format="%.8g", lineterminator="\n", compression=compression
    )
