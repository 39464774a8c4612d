"""A reader's text tables, workbooks or DataFrame as one grid of cells under its header."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from os import PathLike
from os.path import basename
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook
from xlrd import XLRDError, inspect_format

from mcl._names import unknown
from mcl_lab.tables.settings import FileSettings, as_paths
from mcl_lab.tables.workbook import UNSAVED, sheet_rows, survey

MAX_MEGABYTES, MAX_ROWS, MAX_COLUMNS = 50, 100_000, 2_000
HEADER_WITHIN = 50  # rows
PLAIN = re.compile(
    r"-?[0-9]+(\.[0-9]+)?"
)  # most cells of a large table, which need no tidying
Source: TypeAlias = str | PathLike[str] | Sequence[str | PathLike[str]] | pd.DataFrame


def tidy(cell: Any) -> str:
    """A cell's text without stray spaces."""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    text = text.replace("\u200b", "").replace("\0", "")
    return " ".join(unicodedata.normalize("NFC", text).split())


def key(cell: Any) -> str:
    """What two spellings of one name have in common."""
    if isinstance(cell, str) and PLAIN.fullmatch(cell):
        return cell
    return unicodedata.normalize("NFKC", tidy(cell)).casefold()


def title_key(name: Any) -> str:
    return key(name).replace("_", " ")


def own_items(name: str, items: Iterable[str]) -> set[str]:
    """The items of a parameter that hold for a column or a file: "age=0" holds only for age."""
    own = {
        key(item) for item in items if title_key(item).startswith(f"{title_key(name)}=")
    }
    return {key(item) for item in items} - own | {
        item[len(key(name)) + 1 :] for item in own
    }


def listed(items: Iterable[Any], most: int = 8) -> str:
    texts = [repr(item) for item in items]
    return ", ".join(texts[:most]) + (
        f" and {len(texts) - most:,} more" if texts[most:] else ""
    )


def limit(name: str, count: float, most: int, unit: str) -> None:
    if count > most:
        raise ValueError(f"{name} is over the limit of {most:,} {unit}.")


@dataclass
class Grid:
    """Cells under their header, and what reading them found.

    Rows are known by a spreadsheet's numbers, or with several files as "2 of a.csv".
    """

    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    places: pd.DataFrame = field(
        default_factory=pd.DataFrame
    )  # row and file, by a frame's index
    separator: str = ""
    has_parameters: bool = True  # which a message may then name
    verbatim: Sequence[str] = ()  # columns
    missing: Sequence[str] = ()  # the reader's own marks
    lacks: dict[str, Any] = field(
        default_factory=dict
    )  # by column, the rows of files without it
    errors: dict[str, Any] = field(
        default_factory=dict
    )  # by column, the rows with such as #N/A
    # Cells with a category that the model lacks, which are marked if they may stay.
    unseen: list[pd.Series] = field(default_factory=list)
    allows_unseen: bool = False
    # What has no title, by the name that we give it: "column 1", or a frame's "index".
    untitled: dict[str, pd.Series] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    refused: set[Any] = field(default_factory=set)  # the rows that have a problem

    def refuse(self, cells: pd.Series, problem: str, cure: str = "") -> None:
        """Record a problem that these cells of one column have, if there are any.

        `cure` says which parameter settles it.
        """
        if not len(cells):
            return
        first, *others = dict.fromkeys(map(tidy, cells))
        more = f" These also have {listed(others)}." if others else ""
        problem = f", column {cells.name!r}: {first!r} {problem}"
        self.refuse_rows(cells.index, problem, cure, more)

    def refuse_rows(
        self, rows: Iterable[Any], problem: str, cure: str = "", more: str = ""
    ) -> None:
        """Record a problem, worded to follow the first row's number."""
        numbers = list(rows)
        if not numbers:
            return
        first, *others = numbers
        if cure and self.has_parameters:
            problem += f" {cure}"
        if others:
            problem += f" Likewise in rows: {listed(others)}."
        self.problems.append(f"Row {first}{problem}{more}")
        self.refused.update(numbers)

    def raise_problems(self) -> None:
        if self.problems:
            raise ValueError("\n".join(dict.fromkeys(self.problems)))

    def lacking(self, names: list[str], allowed: bool) -> Any:
        """The rows whose file has none of a view's columns. No file may lack only some."""
        lacks = [
            self.lacks.get(title_key(name), np.zeros(len(self.cells), bool))
            for name in names
        ]
        is_absent = np.all(lacks, axis=0) & allowed
        for name, rows in zip(names, lacks, strict=True):
            self.refuse_rows(
                self.cells.index[rows & ~is_absent][:1], f": its file lacks {name!r}."
            )
        return is_absent

    def find(self, names: Iterable[str], ranges: bool = True) -> list[pd.Series]:
        """The columns of these names. "first:last" stands for all from one to the other."""
        header = self.cells.columns.tolist()
        keys, columns = [title_key(title) for title in header], []
        for name in names:
            if title_key(name) in self.untitled and title_key(name) not in keys:
                columns.append(self.untitled[title_key(name)])
                continue
            is_range, ends = (
                ranges and name.count(":") == 1 and title_key(name) not in keys,
                [],
            )
            for end in name.split(":") if is_range else [name]:
                titles, wanted = (
                    (header, end) if end in header else (keys, title_key(end))
                )
                if wanted not in titles:
                    self.problems.append(
                        str(unknown("column", end, [*filter(None, header)]))
                    )
                elif titles.count(wanted) > 1:
                    self.problems.append(
                        f"{titles.count(wanted)} columns are called {end!r}."
                    )
                else:
                    ends.append(titles.index(wanted))
            if ends:
                columns += [
                    self.cells.iloc[:, i] for i in range(min(ends), max(ends) + 1)
                ]
        for i, cells in enumerate(columns):
            if UNSAVED in cells.tolist():
                cure = "Open the file in a spreadsheet and save it."
                self.refuse(
                    cells[cells == UNSAVED],
                    f"is a formula without a saved value. {cure}",
                )
                columns[i] = cells.replace(UNSAVED, "#N/A")
        return columns


def _find_header(
    rows: Iterable[list[Any]], names: Sequence[str]
) -> tuple[int, int, int]:
    """The best row's (count of `names`, count of filled cells, minus its position)."""
    wanted = {title_key(part) for name in names for part in (name, *name.split(":"))}
    top = [
        {title_key(cell) for cell in row} - {""} for row in islice(rows, HEADER_WITHIN)
    ]
    return max(
        ((len(row & wanted), len(row), -i) for i, row in enumerate(top)),
        default=(0, 0, 0),
    )


def _text_rows(
    path: Path, names: Sequence[str], encoding: str, grid: Grid
) -> Iterator[list[str]]:
    def parse(separator: str, strict: bool = False) -> Iterator[list[str]]:
        lines.seek(0)
        return csv.reader(
            lines, delimiter=separator, skipinitialspace=True, strict=strict
        )

    number = 0
    try:
        lines = io.StringIO(path.read_text(encoding=encoding))
        grid.separator = max(",;\t|", key=lambda mark: _find_header(parse(mark), names))
        for number, row in enumerate(parse(grid.separator, strict=True), 1):
            # Two bare quotes, such as ditto marks, make one cell of the whole rows between them.
            for cell in row:
                if "\n" in cell and cell.count(grid.separator) == cell.count("\n") * (
                    len(row) - 1
                ):
                    grid.problems.append(
                        f"A quotation mark in row {number} swallows other rows."
                    )
            yield row
    except csv.Error:
        raise ValueError(
            f"Row {number + 1} has a stray or unclosed quotation mark."
        ) from None
    except (UnicodeError, LookupError) as error:
        cure = "Save the file as CSV UTF-8."
        if grid.has_parameters:
            cure = (
                "Set encoding, for example to cp1252 or utf-16, or save the file as "
                "CSV UTF-8, xlsx, xls or ods."
            )
        raise ValueError(
            f"{path.name} is not {encoding} text ({error}). {cure}"
        ) from None


def _file_rows(
    path: Path, names: Sequence[str], how: FileSettings, grid: Grid
) -> Iterable[Any]:
    """A file's content says what kind it is, since programs call text and xlsx files .xls too."""
    limit(path.name, path.stat().st_size / 1e6, MAX_MEGABYTES, "MB")
    try:
        if not (kind := inspect_format(path)):
            return _text_rows(path, names, how.encoding or "utf-8-sig", grid)
        if kind != "xls":
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(part.file_size for part in archive.infolist())
            limit(path.name, unpacked / 1e6, 10 * MAX_MEGABYTES, "MB unpacked")
        with CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes())) as book:
            titles = book.sheet_names
            missed = {
                t: survey(path, kind, t)
                for t in titles
                if key(how.sheet) in ("", key(t))
            }
            sheets = [book.get_sheet_by_name(title) for title in missed]
        fits = [
            _find_header(one.to_python(nrows=HEADER_WITHIN), names)[0] for one in sheets
        ]
        best = [one for one, fit in zip(sheets, fits, strict=True) if fit == max(fits)]
        if len(best) != 1:
            cure = "Set sheet to" if grid.has_parameters else "Keep only"
            raise ValueError(f"{cure} one of {[s.name for s in best] or titles}.")
        if others := [title for title in titles if title != best[0].name]:
            grid.notes.append(
                f"Read the sheet {best[0].name!r}, and skipped {listed(others)}."
            )
        limit(path.name, best[0].width, MAX_COLUMNS, "columns")
        return _as_cells(sheet_rows(best[0], missed[best[0].name], grid.notes))
    except (
        CalamineError,
        XLRDError,
        zipfile.BadZipFile,
        KeyError,
        SyntaxError,
    ) as error:
        raise ValueError(
            f"{path.name} is damaged, locked or no workbook: {error}"
        ) from None


def _frame_rows(frame: pd.DataFrame) -> Iterator[list[Any]]:
    frame = (frame.reset_index() if any(frame.index.names) else frame).astype(object)
    return _as_cells([list(frame), *frame.mask(frame.isna(), "").to_numpy().tolist()])


def _as_cells(rows: list[list[Any]]) -> Iterator[list[Any]]:
    """Numbers stay numbers, so that no decimal mark is in doubt. Dates and truths become text."""
    return (
        [cell if type(cell) in (int, float) else str(cell) for cell in row]
        for row in rows
    )


def _untitled(cells: pd.DataFrame, index: pd.Index | None) -> dict[str, pd.Series]:
    """The columns without a title, and a frame's unnamed index unless it counts rows."""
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


def _read_one(source: Any, file: str, names: Sequence[str], how: FileSettings) -> Grid:
    """Read the filled rows below the row that best matches `names`."""
    grid = Grid(has_parameters=how.are_parameters)
    is_frame = isinstance(source, pd.DataFrame)
    rows = iter(
        _frame_rows(source) if is_frame else _file_rows(source, names, how, grid)
    )
    top = list(islice(rows, HEADER_WITHIN))
    matches, _, minus_position = _find_header(top, names)
    if not matches:
        raise ValueError(f"No row near the top of {file} names {names[0]!r}.")
    header_row = 1 - minus_position
    header, below = [tidy(cell) for cell in top[header_row - 1]], top[header_row:]
    longer = [row for row in below if len(row) == len(header) + 1]
    row_names = {row[0] for row in longer}
    if len(row_names) == sum(map(bool, below)) and any(row[-1] for row in longer):
        header.insert(0, "")
        grid.notes.append("The first cell of each row is its name, as R writes tables.")
    width = max(i for i, name in enumerate(header) if name) + 1
    limit(file, width, MAX_COLUMNS, "columns")

    spans = [
        [*map(int, item.split(":"))]
        for item in own_items(file, how.skip)
        if "=" not in item
    ]
    body, skipped, ragged = {}, list(range(1, header_row)), []
    for number, row in enumerate(chain(below, rows), header_row + 1):
        unwanted = spans and any(min(span) <= number <= max(span) for span in spans)
        if unwanted or not "".join(map(str, row)).strip() or row == top[header_row - 1]:
            skipped.append(number)
        elif grid.separator and (len(row) < width or "".join(row[width:]).strip()):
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
        grid.notes.append(
            f"Skipped rows, as titles, empty, repeats or in skip: {listed(skipped)}."
        )
    cells = pd.DataFrame(body.values(), list(body), header[:width], dtype=object)
    is_copy = cells.columns.duplicated()
    for i in np.flatnonzero(is_copy):  # a column that was written twice, alike, is one
        is_copy[i] = cells.iloc[:, i].equals(cells.iloc[:, header.index(header[i])])
    grid.cells = cells.loc[:, ~is_copy]
    index = source.index[[number - 2 for number in body]] if is_frame else None
    grid.places = pd.DataFrame({"row": list(body), "file": file}, index)
    grid.untitled = _untitled(cells, index)
    return grid


def read_grid(source: Source, names: Sequence[str], how: FileSettings) -> Grid:
    """Read a table. The columns of several files are matched by name, and blank where absent."""
    if isinstance(source, pd.DataFrame):
        return _read_one(source, "the DataFrame", names, how)
    paths = as_paths(source)
    title = str if len({path.name for path in paths}) < len(paths) else basename
    grids = [_read_one(path, title(path), names, how) for path in paths]
    if len(grids) == 1:
        return grids[0]
    joined = Grid(places=pd.concat([grid.places for grid in grids], ignore_index=True))
    limit("The files' sum", len(joined.places), MAX_ROWS, "rows")
    joined.separator = "," if all(grid.separator == "," for grid in grids) else ""
    titles = {title_key(name): name for grid in reversed(grids) for name in grid.cells}
    frames = []
    for grid in grids:
        file = grid.places.file[0]
        cells = grid.cells.rename(columns=lambda name: titles[title_key(name)])
        frames.append(
            cells.loc[:, ~cells.columns.duplicated(False)].add_suffix(f" of {file}", 0)
        )
        joined.notes += [f"{file}: {note}" for note in grid.notes]
        joined.problems += [f"{file}: {problem}" for problem in grid.problems]
    cells = pd.concat(frames)
    joined.lacks = {title_key(name): cells[name].isna().to_numpy() for name in cells}
    joined.cells = cells.mask(cells.isna(), "")
    untitled = [pd.DataFrame(grid.untitled, grid.cells.index) for grid in grids]
    joined.untitled = dict(pd.concat(untitled).fillna("").set_axis(cells.index).items())
    return joined
