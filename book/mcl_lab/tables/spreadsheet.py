"""A reader's text tables, workbooks or DataFrame as one grid of cells."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook
from xlrd import XLRDError, inspect_format

from mcl_lab.tables.grid import Grid, limit
from mcl_lab.tables.settings import FileSettings, as_paths
from mcl_lab.tables.spelling import key, listed, own_items, tidy, title_key
from mcl_lab.tables.workbook import sheet_rows, survey

MAX_MEGABYTES, MAX_UNPACKED_MEGABYTES = 50, 500
MAX_ROWS, MAX_COLUMNS = 100_000, 2_000
HEADER_WITHIN = 50  # rows
SEPARATORS = ",;\t|"
# How a workbook fails. A lost part is a KeyError, and broken XML a SyntaxError.
DAMAGE = (CalamineError, XLRDError, zipfile.BadZipFile, KeyError, SyntaxError)

Source: TypeAlias = str | PathLike[str] | Sequence[str | PathLike[str]] | pd.DataFrame
Row: TypeAlias = list[Any]


class HeaderFit(NamedTuple):
    """How well a row serves as the header. The greater fit is the better."""

    n_names: int = 0  # of those that the reader gave
    n_filled: int = 0
    earliness: int = 0  # minus the row's position


def _best_header(rows: Iterable[Row], names: Sequence[str]) -> HeaderFit:
    range_ends = chain(*(name.split(":") for name in names))
    wanted = set(map(title_key, [*names, *range_ends]))
    fits = []
    for position, row in enumerate(islice(rows, HEADER_WITHIN)):
        titles = set(map(title_key, row)) - {""}
        fits.append(HeaderFit(len(titles & wanted), len(titles), -position))
    return max(fits, default=HeaderFit())


def _decoded(path: Path, encoding: str, grid: Grid) -> str:
    try:
        return path.read_text(encoding=encoding)
    except (UnicodeError, LookupError) as error:
        cure = "Save the file as CSV UTF-8."
        if grid.has_parameters:
            cure = (
                "Set encoding, for example to cp1252 or utf-16, or save the file as "
                "CSV UTF-8, xlsx, xls or ods."
            )
        problem = f"{path.name} is not {encoding} text ({error})."
        raise ValueError(f"{problem} {cure}") from None


def _swallows_rows(row: Row, separator: str) -> bool:
    """Whether two bare quotes, such as ditto marks, made one cell of whole rows."""
    per_row = len(row) - 1
    return any(
        cell.count(separator) == cell.count("\n") * per_row
        for cell in row
        if "\n" in cell
    )


def _text_rows(text: str, names: Sequence[str], grid: Grid) -> Iterator[Row]:
    """The rows, under the separator that best brings out the columns' `names`."""
    lines = io.StringIO(text)

    def parse(separator: str, strict: bool = False) -> Iterator[Row]:
        lines.seek(0)
        return csv.reader(
            lines, delimiter=separator, skipinitialspace=True, strict=strict
        )

    def fit(separator: str) -> HeaderFit:
        return _best_header(parse(separator), names)

    number = 0
    try:
        grid.separator = max(SEPARATORS, key=fit)
        for number, row in enumerate(parse(grid.separator, strict=True), 1):
            if _swallows_rows(row, grid.separator):
                problem = f"A quotation mark in row {number} swallows other rows."
                grid.problems.append(problem)
            yield row
    except csv.Error:
        raise ValueError(
            f"Row {number + 1} has a stray or unclosed quotation mark."
        ) from None


def _best_sheet(
    sheets: list[CalamineSheet], titles: list[str], names: Sequence[str], grid: Grid
) -> CalamineSheet:
    """The one of `sheets` that has most of the `names`. `titles` are the workbook's."""
    counts = {}
    for sheet in sheets:
        top = sheet.to_python(nrows=HEADER_WITHIN)
        counts[sheet.name] = _best_header(top, names).n_names
    best = [sheet for sheet in sheets if counts[sheet.name] == max(counts.values())]
    if len(best) != 1:
        cure = "Set sheet to" if grid.has_parameters else "Keep only"
        choices = [sheet.name for sheet in best] or titles
        raise ValueError(f"{cure} one of {choices}.")

    [sheet] = best
    others = [title for title in titles if title != sheet.name]
    if others:
        note = f"Read the sheet {sheet.name!r}, and skipped {listed(others)}."
        grid.notes.append(note)
    return sheet


def _workbook_rows(
    path: Path, kind: str, names: Sequence[str], how: FileSettings, grid: Grid
) -> Iterator[Row]:
    if kind != "xls":
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        limit(path.name, unpacked / 1e6, MAX_UNPACKED_MEGABYTES, "MB unpacked")
    with CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes())) as book:
        titles = book.sheet_names
        allowed = [title for title in titles if key(how.sheet) in ("", key(title))]
        missed = {title: survey(path, kind, title) for title in allowed}
        sheets = [book.get_sheet_by_name(title) for title in allowed]
    sheet = _best_sheet(sheets, titles, names, grid)
    limit(path.name, sheet.width, MAX_COLUMNS, "columns")
    return _as_cells(sheet_rows(sheet, missed[sheet.name], grid.notes))


def _file_rows(
    path: Path, names: Sequence[str], how: FileSettings, grid: Grid
) -> Iterator[Row]:
    limit(path.name, path.stat().st_size / 1e6, MAX_MEGABYTES, "MB")
    try:
        # By its content, since programs call text files and xlsx files .xls too.
        kind = inspect_format(path)
        if kind:
            return _workbook_rows(path, kind, names, how, grid)
    except DAMAGE as error:
        raise ValueError(
            f"{path.name} is damaged, locked or no workbook: {error}"
        ) from None
    text = _decoded(path, how.encoding or "utf-8-sig", grid)
    return _text_rows(text, names, grid)


def _frame_rows(frame: pd.DataFrame) -> Iterator[Row]:
    if any(frame.index.names):
        frame = frame.reset_index()
    cells = frame.astype(object).mask(frame.isna(), "")
    return _as_cells([list(frame), *cells.to_numpy().tolist()])


def _as_cells(rows: list[Row]) -> Iterator[Row]:
    """Numbers stay numbers, so no decimal mark is in doubt. All else becomes text."""
    for row in rows:
        yield [cell if type(cell) in (int, float) else str(cell) for cell in row]


def _has_row_names(header: Row, below: list[Row]) -> bool:
    """Whether each row starts with a name of its own that has no title, as R writes."""
    longer = [row for row in below if len(row) == len(header) + 1]
    names = {row[0] for row in longer}
    n_rows = sum(map(bool, below))
    return len(names) == n_rows and any(row[-1] for row in longer)


def _spans_to_skip(file: str, skip: Sequence[str]) -> list[range]:
    spans = []
    for item in own_items(file, skip):
        if "=" not in item:  # or it is for another file
            ends = [int(end) for end in item.split(":")]
            spans.append(range(min(ends), max(ends) + 1))
    return spans


def _is_ragged(row: Row, width: int) -> bool:
    """Whether a line of text has too few cells, or text beyond the header's end."""
    beyond = "".join(row[width:]).strip()
    return len(row) < width or bool(beyond)


def _without_copies(cells: pd.DataFrame) -> pd.DataFrame:
    """A column that was written twice, alike, is one."""
    header = cells.columns.tolist()
    is_copy = cells.columns.duplicated()
    for position in np.flatnonzero(is_copy):
        original = cells.iloc[:, header.index(header[position])]
        is_copy[position] = cells.iloc[:, position].equals(original)
    return cells.loc[:, ~is_copy]


def _untitled(cells: pd.DataFrame, index: pd.Index | None) -> dict[str, pd.Series]:
    """The untitled columns, and a frame's unnamed index unless it counts the rows."""
    found = {
        f"column {number}": cells.iloc[:, number - 1]
        for number, title in enumerate(cells.columns, 1)
        if not title
    }
    if index is not None and not any(index.names):
        counts_rows = index.is_unique and pd.api.types.is_integer_dtype(index)
        if not counts_rows:
            found["index"] = pd.Series(map(str, index), cells.index, dtype=object)
    return {name: column.rename(name) for name, column in found.items()}


def _read_cells(
    rows: Iterator[Row], file: str, names: Sequence[str], how: FileSettings, grid: Grid
) -> pd.DataFrame:
    """The filled rows below the row that best matches `names`, by their numbers."""
    top = list(islice(rows, HEADER_WITHIN))
    fit = _best_header(top, names)
    if not fit.n_names:
        raise ValueError(f"No row near the top of {file} names {names[0]!r}.")
    header_number = 1 - fit.earliness
    header_row = top[header_number - 1]
    below = top[header_number:]

    header = list(map(tidy, header_row))
    if _has_row_names(header, below):
        header.insert(0, "")
        grid.notes.append("The first cell of each row is its name, as R writes tables.")
    while not header[-1]:
        header.pop()
    width = len(header)
    limit(file, width, MAX_COLUMNS, "columns")

    spans = _spans_to_skip(file, how.skip)
    body, ragged = {}, []
    skipped = list(range(1, header_number))
    for number, row in enumerate(chain(below, rows), header_number + 1):
        is_empty = not "".join(map(str, row)).strip()
        if is_empty or row == header_row or any(number in span for span in spans):
            skipped.append(number)
        elif grid.separator and _is_ragged(row, width):
            ragged.append(number)
        else:
            body[number] = row[:width] + [""] * (width - len(row))
            limit(file, len(body), MAX_ROWS, "rows")

    grid.refuse_rows(
        ragged,
        f" does not have the header's {width} cells. "
        f"Look for a lost or unquoted {grid.separator!r}.",
        "Delete a note, or in own_data skip it.",
    )
    if not body:
        grid.raise_problems()
        raise ValueError(f"{file} has no rows below its header.")
    if skipped:
        note = f"Skipped rows, as titles, empty, repeats or in skip: {listed(skipped)}."
        grid.notes.append(note)
    return pd.DataFrame(body.values(), list(body), header, dtype=object)


def _read_one(
    source: Path | pd.DataFrame, file: str, names: Sequence[str], how: FileSettings
) -> Grid:
    grid = Grid(has_parameters=how.are_parameters)
    if isinstance(source, pd.DataFrame):
        cells = _read_cells(_frame_rows(source), file, names, how, grid)
        index = source.index[cells.index - 2]  # the first row of data has the number 2
    else:
        rows = _file_rows(source, names, how, grid)
        cells = _read_cells(rows, file, names, how, grid)
        index = None
    grid.cells = _without_copies(cells)
    grid.places = pd.DataFrame({"row": cells.index.tolist(), "file": file}, index)
    grid.untitled = _untitled(cells, index)
    return grid


def _joined(grids: list[Grid]) -> Grid:
    """One grid below the other. A column has the title that its first file gives it."""
    joined = Grid(places=pd.concat([grid.places for grid in grids], ignore_index=True))
    limit("The files' sum", len(joined.places), MAX_ROWS, "rows")
    if all(grid.separator == "," for grid in grids):
        joined.separator = ","

    titles = {title_key(name): name for grid in reversed(grids) for name in grid.cells}
    frames, untitled = [], []
    for grid in grids:
        file = grid.places.file[0]
        cells = grid.cells.rename(columns=lambda name: titles[title_key(name)])
        cells = cells.loc[:, ~cells.columns.duplicated(keep=False)]
        frames.append(cells.add_suffix(f" of {file}", axis=0))
        untitled.append(pd.DataFrame(grid.untitled, grid.cells.index))
        joined.notes += [f"{file}: {note}" for note in grid.notes]
        joined.problems += [f"{file}: {problem}" for problem in grid.problems]

    cells = pd.concat(frames)
    joined.lacks = {title_key(name): cells[name].isna().to_numpy() for name in cells}
    joined.cells = cells.mask(cells.isna(), "")
    without_title = pd.concat(untitled).set_axis(cells.index)
    without_title = without_title.mask(without_title.isna(), "")
    joined.untitled = dict(without_title.items())
    return joined


def read_grid(source: Source, names: Sequence[str], how: FileSettings) -> Grid:
    """Read a table. Several files' columns are matched by name, and blank if absent."""
    if isinstance(source, pd.DataFrame):
        return _read_one(source, "the DataFrame", names, how)
    paths = as_paths(source)
    files = [path.name for path in paths]
    if len(set(files)) < len(files):
        files = list(map(str, paths))
    grids = [
        _read_one(path, file, names, how)
        for path, file in zip(paths, files, strict=True)
    ]
    return grids[0] if len(grids) == 1 else _joined(grids)
