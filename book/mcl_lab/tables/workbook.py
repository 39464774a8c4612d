"""The sheets of a workbook as rows of cells. python-calamine reads the values."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree as xml

import xlrd
from python_calamine import CalamineSheet

UNSAVED = "=…"  # stands in for a formula that has no saved value
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
CALC_TYPE = (
    "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
)
# A filled cell's row and column, from 0, and what calamine misses: a text, or a merge's far corner.
Cell = tuple[int, int, str | tuple[int, int] | None]


def _xlsx_cells(archive: zipfile.ZipFile, name: str) -> Iterator[Cell]:
    from openpyxl.utils import (
        coordinate_to_tuple,  # slow to import, and few runs need it
    )

    book = xml.fromstring(archive.read("xl/workbook.xml"))
    entry = next(
        sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == name
    )
    links = xml.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(
        one.attrib["Target"] for one in links if one.get("Id") in entry.attrib.values()
    )
    # A program that cannot calculate saves 0 for a formula, and asks for a full calculation.
    no_value = (
        ("", "0") if book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None else ("",)
    )
    top = 0
    for _, row in xml.iterparse(
        archive.open(Path("/xl", target).as_posix().lstrip("/"))
    ):
        if row.tag.endswith("}row"):
            top, left, space = (
                int(row.get("r", top + 1)),
                0,
                row.tag.removesuffix("row"),
            )
            for cell in row:
                top, left = (
                    coordinate_to_tuple(at)
                    if (at := cell.get("r"))
                    else (top, left + 1)
                )
                kind, value = cell.get("t"), cell.findtext(f"{space}v", "")
                if (
                    kind != "str"
                    and value in no_value
                    and cell.find(f"{space}f") is not None
                ):
                    yield top - 1, left - 1, UNSAVED
                elif len(cell):
                    yield top - 1, left - 1, value if kind == "e" else None
            row.clear()


def _ods_cells(archive: zipfile.ZipFile, name: str) -> Iterator[Cell]:
    def count(element: xml.Element, what: str) -> int:
        return int(element.get(f"{ODS}number-{what}", 1))

    tables = xml.fromstring(archive.read("content.xml")).iter(f"{ODS}table")
    top = 0
    for row in next(t for t in tables if t.get(f"{ODS}name") == name).iter(
        f"{ODS}table-row"
    ):
        left = 0
        for cell in row:
            height, width = count(cell, "rows-spanned"), count(cell, "columns-spanned")
            if height * width > 1:
                yield top, left, (top + height - 1, left + width - 1)
            if len(cell):
                is_error = cell.get(CALC_TYPE) == "error"
                yield top, left, "".join(cell.itertext()).strip() if is_error else None
            left += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")


def _xls_errors(path: Path, name: str) -> Iterator[Cell]:
    with xlrd.open_workbook(
        path, io.StringIO(), on_demand=True, ragged_rows=True
    ) as book:
        for top, row in enumerate(book.sheet_by_name(name).get_rows()):
            for left, cell in enumerate(row):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    yield top, left, xlrd.error_text_from_code[cell.value]


def survey(path: Path, kind: str, sheet: str) -> list[Cell]:
    """What calamine will miss. Call this first: calamine takes memory for every blank cell too."""
    if kind == "xls":
        return list(_xls_errors(path, sheet))
    with zipfile.ZipFile(path) as archive:
        cells = list((_ods_cells if kind == "ods" else _xlsx_cells)(archive, sheet))
    height = max((row + 1 for row, _, _ in cells), default=0)
    width = max((column + 1 for _, column, _ in cells), default=0)
    if height * width > 5e6 + 20 * len(cells):
        raise ValueError(
            f"The sheet {sheet!r} is nearly blank, yet reaches row {height:,} and column {width:,}."
            " Delete the stray cell there, which may hold only a space."
        )
    return [cell for cell in cells if cell[2]]


def sheet_rows(
    sheet: CalamineSheet, missed: list[Cell], notes: list[str]
) -> list[list[Any]]:
    """Every row from the first, with a merged cell's value throughout its range."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges or []
    for row, column, content in missed:
        if isinstance(content, tuple):
            merged.append(((row, column), content))
        else:
            rows += [[] for _ in range(row + 1 - len(rows))]
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = content
    for (top, left), (bottom, right) in merged:
        for cells in rows[top : bottom + 1]:
            cells[left : right + 1] = rows[top][left : left + 1] * len(
                cells[left : right + 1]
            )
    if merged:
        notes.append(
            f"Merged cells fill their ranges, of which there are {len(merged)}."
        )
    return rows
