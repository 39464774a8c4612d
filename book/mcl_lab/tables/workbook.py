"""The sheets of a workbook as rows of cells. python-calamine reads the values."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree as xml

from python_calamine import CalamineSheet

UNSAVED = "=…"  # stands in for a formula that has no saved value
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
Place = tuple[int, int]


def _errors_and_formulas(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[Place, str]]:
    """The cells of an xlsx sheet that calamine gives as blank, though they are not."""
    from openpyxl.utils import coordinate_to_tuple  # slow to import, and few runs need it

    book = xml.fromstring(archive.read("xl/workbook.xml"))
    entry = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == name)
    links = xml.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(
        link.attrib["Target"] for link in links if link.get("Id") in entry.attrib.values()
    )
    # A program that cannot calculate saves 0 for a formula, and asks for a full calculation.
    no_value = ("", "0") if book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None else ("",)
    for _, row in xml.iterparse(archive.open(Path("/xl", target).as_posix().lstrip("/"))):
        if row.tag.endswith("}row"):
            for cell in row:
                kind, value = cell.get("t"), cell.findtext("{*}v", "")
                unsaved = kind != "str" and value in no_value and cell.find("{*}f") is not None
                if unsaved or kind == "e":
                    number, column = coordinate_to_tuple(cell.attrib["r"])
                    yield (number - 1, column - 1), UNSAVED if unsaved else value
            row.clear()


def _merged_in_ods(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[Place, Place]]:
    """The merged ranges of an ods sheet, which calamine does not give."""

    def count(element: xml.Element, what: str) -> int:
        return int(element.get(f"{ODS}number-{what}", 1))

    tables = xml.fromstring(archive.read("content.xml")).iter(f"{ODS}table")
    top = 0
    for row in next(t for t in tables if t.get(f"{ODS}name") == name).iter(f"{ODS}table-row"):
        left = 0
        for cell in row:
            height, width = count(cell, "rows-spanned"), count(cell, "columns-spanned")
            if height * width > 1:
                yield (top, left), (top + height - 1, left + width - 1)
            left += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")


def sheet_rows(path: Path, sheet: CalamineSheet, notes: list[str]) -> list[list[Any]]:
    """Every row from the first, with a merged cell's value throughout its range."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges or []
    if path.suffix.lower() == ".ods":
        with zipfile.ZipFile(path) as archive:
            merged = list(_merged_in_ods(archive, sheet.name))
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for (row, column), text in _errors_and_formulas(archive, sheet.name):
                rows += [[] for _ in range(row + 1 - len(rows))]
                rows[row] += [""] * (column + 1 - len(rows[row]))
                rows[row][column] = text
    for (top, left), (bottom, right) in merged:
        for cells in rows[top : bottom + 1]:
            cells[left : right + 1] = rows[top][left : left + 1] * len(cells[left : right + 1])
    if merged:
        notes.append(f"Merged cells fill their ranges, of which there are {len(merged)}.")
    return rows
