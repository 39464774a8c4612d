"""A reader's CSV, TSV or xlsx file as a grid of cells under its header."""

import csv
import io
import unicodedata
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

MAX_MEGABYTES, MAX_ROWS, MAX_COLUMNS = 50, 100_000, 2_000
HEADER_WITHIN = 50  # rows
SEPARATORS = (",", ";", "\t", "|")
# Enough to see that a file is over the row limit, with a title and an empty row after each row.
_ROWS_TO_READ = 2 * MAX_ROWS + HEADER_WITHIN + 2


def tidy(cell: Any) -> str:
    """A cell's text without stray spaces."""
    text = "" if pd.isna(cell) else str(cell).replace("\u200b", "")
    return " ".join(unicodedata.normalize("NFC", text).split())


def key(cell: Any) -> str:
    """What two spellings of one name have in common."""
    return unicodedata.normalize("NFKC", tidy(cell)).casefold()


def _find_header(grid: pd.DataFrame, names: Sequence[str]) -> tuple[int, int, int]:
    """The best row's (count of `names`, count of filled cells, minus its position)."""
    wanted = {key(name) for name in names}
    rows = [{key(cell) for cell in row} - {""} for row in grid.head(HEADER_WITHIN).to_numpy()]
    return max(((len(row & wanted), len(row), -i) for i, row in enumerate(rows)), default=(0, 0, 0))


def _read_text(path: Path, names: Sequence[str], encoding: str) -> tuple[pd.DataFrame, str]:
    try:
        text = path.read_text(encoding=encoding)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path.name} is not {encoding} text ({error}). Set encoding, for example to cp1252 "
            "or utf-16, or save the file as CSV UTF-8."
        ) from None
    lines = text.split("\n")

    def parse(separator: str, **options: Any) -> pd.DataFrame:
        width = max(line.count(separator) for line in lines) + 1
        if width > MAX_COLUMNS:
            raise ValueError(f"{path.name} is over the limit of {MAX_COLUMNS:,} columns.")
        return pd.read_csv(
            io.StringIO(text),
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            **options,
        )

    def header_fit(separator: str) -> tuple[int, int, int]:
        try:
            return _find_header(parse(separator, nrows=HEADER_WITHIN), names)
        except pd.errors.ParserError:
            return 0, MAX_COLUMNS, 0  # if no separator fits, this one's error says why

    separator = max(SEPARATORS, key=header_fit)
    try:
        # The python engine marks the cells that a short row lacks; the C engine blanks them.
        return parse(separator, nrows=_ROWS_TO_READ, engine="python"), separator
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(f"{path.name} has a stray or unclosed quotation mark ({error}).") from None


def _read_workbook(path: Path, names: Sequence[str], sheet: str) -> pd.DataFrame:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > 10 * MAX_MEGABYTES * 10**6:
                raise ValueError(f"{path.name} unpacks to over {10 * MAX_MEGABYTES} MB, the limit.")
        workbook = pd.ExcelFile(path, engine="openpyxl")
    except (zipfile.BadZipFile, KeyError):
        raise ValueError(f"{path.name} is damaged, locked or no xlsx workbook.") from None
    with workbook:
        options = {"header": None, "dtype": object, "na_filter": False}
        fits = {
            name: _find_header(
                pd.read_excel(workbook, name, nrows=HEADER_WITHIN, **options), names
            )[0]
            for name in workbook.sheet_names
            if not sheet or key(name) == key(sheet)
        }
        best = [name for name, fit in fits.items() if fit == max(fits.values())]
        if len(best) != 1:
            raise ValueError(f"Set sheet to one of {best or workbook.sheet_names} in {path.name}.")
        return pd.read_excel(workbook, best[0], nrows=_ROWS_TO_READ, **options).fillna("")


def read_cells(
    path: Path, names: Sequence[str], *, sheet: str = "", encoding: str = "utf-8-sig"
) -> tuple[pd.DataFrame, str]:
    """Return the filled rows below the row that best matches `names`, and the separator.

    The index holds row numbers as a spreadsheet shows them. A workbook's numbers stay numbers.
    """
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise ValueError(f"{path.name} is over the limit of {MAX_MEGABYTES} MB.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ValueError(f"Save {path.name} as xlsx or CSV; {path.suffix} files are not read.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        grid, separator = _read_workbook(path, names, sheet), ""
    else:
        grid, separator = _read_text(path, names, encoding)
    if grid.shape[1] > MAX_COLUMNS:
        raise ValueError(f"{path.name} is over the limit of {MAX_COLUMNS:,} columns.")

    matches, _, position = _find_header(grid, names)
    if not matches:
        raise ValueError(
            f"None of the first {HEADER_WITHIN} rows of {path.name} names {names[0]!r}."
        )
    grid.index = pd.RangeIndex(1, len(grid) + 1)
    header, body = [tidy(cell) for cell in grid.iloc[-position]], grid.iloc[1 - position :]
    filled = body.notna() & (body.map(str).map(str.strip) != "")
    body, filled = body[filled.any(axis=1)], filled[filled.any(axis=1)]
    if len(body) > MAX_ROWS or len(grid) == _ROWS_TO_READ:
        raise ValueError(f"{path.name} is over the limit of {MAX_ROWS:,} rows.")
    if body.empty:
        raise ValueError(f"{path.name} has no rows below its header.")
    if separator:
        width = max(i for i, name in enumerate(header) if name) + 1
        ragged = body.iloc[:, width - 1].isna() | filled.iloc[:, width:].any(axis=1)
        if ragged.any():
            raise ValueError(
                f"Row {ragged.idxmax()} does not have the header's {width} cells. Remove it if it "
                f"is a note, or look for a lost or unquoted {separator!r}."
            )
    return body.set_axis(header, axis=1), separator
