"""The cells of the tables in a stored notebook."""

import re
from functools import cache

import nbformat
from bs4 import BeautifulSoup

from mcl_lab.sources import root


@cache
def _tables(page):
    """For each table's number, its cells by (group, row, column)."""
    tables = {}
    for code in nbformat.read(root() / f"notebooks/{page}.ipynb", 4).cells:
        for output in code.get("outputs", []):
            data = output.get("data", {})
            if number := re.match(r"Table (\d+)\.", data.get("text/plain", "")):
                tables[int(number[1])] = _cells(data["text/html"])
    return tables


def _cells(html):
    table = BeautifulSoup(html, "html.parser").table
    columns = [heading.text for heading in table.thead.find_all("th")][1:]
    cells, group = {}, ""
    for row in table.tbody.find_all("tr"):
        if not row.td:
            group = row.text
            continue
        for column, value in zip(columns, row.find_all("td"), strict=True):
            cells[group, row.th.text, column] = value.text
    return cells


def cell(page, number, group, row, column):
    return _tables(page)[number][group, row, column]
