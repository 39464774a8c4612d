"""A workbook's sheet as rows of cells.

python-calamine reads the values. It misses errors such as #N/A, formulas without a
saved value, and an ods file's merged cells, so we look for those in the file ourselves.
"""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree as xml

import xlrd
from python_calamine import CalamineSheet

UNSAVED = "=…"  # stands in for a formula that has no saved value
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
# calamine takes memory for every blank cell up to the last filled one.
MAX_BLANKS, BLANKS_PER_FILLED = 5_000_000, 20


class Cell(NamedTuple):
    """A filled cell, and what calamine misses: a text, or a merge's far corner."""

    row: int  # from 0, as is the column
    column: int
    missed: str | tuple[int, int] | None = None


def _xlsx_sheet_file(archive: zipfile.ZipFile, book: xml.Element, name: str) -> str:
    """Where in the archive the sheet of this name lies."""
    sheets = {sheet.get("name"): sheet for sheet in book.iterfind(".//{*}sheet")}
    references = sheets[name].attrib.values()
    links = xml.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    link = next(link for link in links if link.get("Id") in references)
    return Path("/xl", link.attrib["Target"]).as_posix().lstrip("/")


def _xlsx_cells(archive: zipfile.ZipFile, name: str) -> Iterator[Cell]:
    # openpyxl is slow to import, and few runs need it.
    from openpyxl.utils import coordinate_to_tuple

    book = xml.fromstring(archive.read("xl/workbook.xml"))
    no_values = [""]
    # A program that cannot calculate saves 0, and asks for a full calculation.
    if book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None:
        no_values.append("0")

    top = 0  # rows and columns count from 1 here, and their addresses are optional
    for _, row in xml.iterparse(archive.open(_xlsx_sheet_file(archive, book, name))):
        if not row.tag.endswith("}row"):
            continue
        namespace = row.tag.removesuffix("row")
        top = int(row.get("r", top + 1))
        left = 0
        for cell in row:
            left += 1
            if address := cell.get("r"):
                top, left = coordinate_to_tuple(address)
            kind = cell.get("t")
            value = cell.findtext(f"{namespace}v", "")
            lacks_value = kind != "str" and value in no_values
            if lacks_value and cell.find(f"{namespace}f") is not None:
                yield Cell(top - 1, left - 1, UNSAVED)
            elif len(cell):
                yield Cell(top - 1, left - 1, value if kind == "e" else None)
        row.clear()


def _ods_cells(archive: zipfile.ZipFile, name: str) -> Iterator[Cell]:
    def count(element: xml.Element, what: str) -> int:
        return int(element.get(f"{ODS}number-{what}", 1))

    sheets = xml.fromstring(archive.read("content.xml")).iter(f"{ODS}table")
    sheet = next(sheet for sheet in sheets if sheet.get(f"{ODS}name") == name)
    top = 0
    for row in sheet.iter(f"{ODS}table-row"):
        left = 0
        for cell in row:
            height = count(cell, "rows-spanned")
            width = count(cell, "columns-spanned")
            if height * width > 1:
                yield Cell(top, left, (top + height - 1, left + width - 1))
            if len(cell):
                is_error = cell.get(f"{CALC}value-type") == "error"
                error = "".join(cell.itertext()).strip() if is_error else None
                yield Cell(top, left, error)
            left += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")


def _xls_errors(path: Path, name: str) -> Iterator[Cell]:
    log = io.StringIO()  # or xlrd prints its remarks
    with xlrd.open_workbook(path, log, on_demand=True, ragged_rows=True) as book:
        for top, row in enumerate(book.sheet_by_name(name).get_rows()):
            for left, cell in enumerate(row):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    yield Cell(top, left, xlrd.error_text_from_code[cell.value])


def survey(path: Path, kind: str, sheet: str) -> list[Cell]:
    """What calamine will miss. Call it first: it refuses a sheet too big to load."""
    if kind == "xls":
        return list(_xls_errors(path, sheet))
    filled_cells = _ods_cells if kind == "ods" else _xlsx_cells
    with zipfile.ZipFile(path) as archive:
        cells = list(filled_cells(archive, sheet))
    height = max((cell.row + 1 for cell in cells), default=0)
    width = max((cell.column + 1 for cell in cells), default=0)
    if height * width > MAX_BLANKS + BLANKS_PER_FILLED * len(cells):
        raise ValueError(
            f"The sheet {sheet!r} is nearly blank, yet reaches row {height:,} and "
            f"column {width:,}. Delete the stray cell there, which may hold only a "
            "space."
        )
    return [cell for cell in cells if cell.missed]


def _put(rows: list[list[Any]], row: int, column: int, text: str) -> None:
    """Set a cell, which may lie beyond those that calamine has read."""
    while len(rows) <= row:
        rows.append([])
    rows[row] += [""] * (column + 1 - len(rows[row]))
    rows[row][column] = text


def sheet_rows(
    sheet: CalamineSheet, missed: list[Cell], notes: list[str]
) -> list[list[Any]]:
    """Every row from the first, with a merged cell's value throughout its range."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges or []
    for row, column, content in missed:
        if isinstance(content, tuple):
            merged.append(((row, column), content))
        elif content:
            _put(rows, row, column, content)

    for (top, left), (bottom, right) in merged:
        columns = slice(left, right + 1)
        for cells in rows[top : bottom + 1]:
            corner = rows[top][left : left + 1]  # empty beyond the last filled column
            cells[columns] = corner * len(cells[columns])
    if merged:
        note = f"Merged cells fill their ranges, of which there are {len(merged)}."
        notes.append(note)
    return rows
