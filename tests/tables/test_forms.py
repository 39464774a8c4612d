"""Tables in every supported form, and what only workbooks have."""

import csv
import datetime
import zipfile
from xml.etree.ElementTree import canonicalize

import numpy as np
import odfdo
import openpyxl
import pytest
import xlwt

from mcl_lab import read_table

LAYOUT = "y", [["a"], ["b"]]


def write_xlsx(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    for top, bottom, left, right in merged:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(path)


def write_xls(path, rows, merged=()):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data", cell_overwrite_ok=True)
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    for corners in merged:
        sheet.merge(*corners)
    book.save(path)


def write_ods(path, rows, merged=()):
    book = odfdo.Document("spreadsheet")
    sheet = odfdo.Table("data")
    sheet.set_values([[None if cell == "" else cell for cell in row] for row in rows])
    for top, bottom, left, right in merged:
        sheet.set_span((left, top, right, bottom))
    book.body.clear()
    book.body.append(sheet)
    book.save(path)


WORKBOOKS = {"xlsx": write_xlsx, "xls": write_xls, "ods": write_ods}


def random_table(rng):
    """Rows as someone might type them, and the X and codes that they mean."""
    n = rng.integers(6, 20)
    numbers = (rng.normal(size=(n, 2)) * 10.0 ** rng.integers(0, 5, 2)).round(
        rng.integers(5)
    )
    numbers[0] = 0.5  # proves the decimal mark
    numbers[1:, 1][rng.random(n - 1) < 0.3] = np.nan
    kinds, ticks, codes = (rng.permutation(np.arange(n) % k) for k in (3, 2, 4))

    def typed(word):
        return str(rng.choice([word, word.upper(), f" {word} "]))

    def gap():
        return str(rng.choice(["", "NA", "?", "#N/A"]))

    rows = [[typed(name) for name in ("size", "kind", "tick", "depth", "y", "note")]]
    for (size, depth), kind, tick, code in zip(
        numbers.tolist(), kinds, ticks, codes, strict=True
    ):
        category = typed(["a;b", "béton, armé", 'c "d"'][kind])
        label = typed(["low", "mid", "high"][code]) if code < 3 else gap()
        note = str(rng.choice(["", "two\nlines", "a|b\tc"]))
        rows.append(
            [
                size,
                category,
                "X" * tick,
                gap() if np.isnan(depth) else depth,
                label,
                note,
            ]
        )
    order = rng.permutation(6)
    rows = [["Survey"], [""]] * rng.integers(2) + [
        [row[i] for i in order] for row in rows
    ]
    X = np.column_stack([numbers[:, 0], np.eye(3)[kinds], ticks, numbers[:, 1]])
    return rows, X, np.where(codes < 3, codes, -1)


@pytest.mark.parametrize("form", [*WORKBOOKS, ",", ";", "\t", "|"])
def test_random_tables_come_back(tmp_path, form):
    for seed in range(8):
        rng = np.random.default_rng([seed, *form.encode()])
        options = {}
        rows, X, codes = random_table(rng)
        if form in WORKBOOKS:
            WORKBOOKS[form](path := tmp_path / f"t.{form}", rows)
        else:
            saved_as = str(rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
            options = {} if saved_as.startswith("utf-8") else {"encoding": saved_as}
            mark = rng.choice([".", ","])
            ending = str(rng.choice(["\n", "\r\n"]))
            with (path := tmp_path / "t.csv").open(
                "w", encoding=saved_as, newline=""
            ) as file:
                csv.writer(file, delimiter=form, lineterminator=ending).writerows(
                    [str(cell).replace(".", mark) for cell in row] for row in rows
                )
        views = [["size", "kind", "tick"], ["depth"]]
        read = read_table(path, "y", views, grades=["low", "mid", "high"], **options)
        np.testing.assert_array_equal(read.X, X)
        np.testing.assert_array_equal(read.codes, codes)
        np.testing.assert_array_equal(read.encoding.apply(path, **options), X)


@pytest.mark.parametrize("form", WORKBOOKS)
def test_a_merged_cell_fills_its_range(tmp_path, form):
    rows = [
        ["y", "Deck", ""],
        ["", "a", "b"],
        ["p", 1, 2],
        ["", 3, 4],
        ["q", 5, 5],
        ["", 7, 8],
    ]
    merged = [(0, 1, 0, 0), (0, 0, 1, 2), (2, 3, 0, 0)]
    WORKBOOKS[form](path := tmp_path / f"t.{form}", rows, merged)
    read = read_table(path, *LAYOUT)
    assert read.y.tolist() == ["p", "p", "q", None] and "Merged" in "".join(read.notes)


def edited_xlsx(folder, rows, *edits):
    write_xlsx(folder / "plain.xlsx", rows)
    with (
        zipfile.ZipFile(folder / "plain.xlsx") as old,
        zipfile.ZipFile(folder / "t.xlsx", "w") as new,
    ):
        # openpyxl spells an empty element in other ways when lxml is installed.
        parts = {name: canonicalize(old.read(name).decode()) for name in old.namelist()}
        for before, after in edits:
            assert any(before in part for part in parts.values())
            parts = {name: part.replace(before, after) for name, part in parts.items()}
        for name, part in parts.items():
            new.writestr(name, part)
    return folder / "t.xlsx"


def test_formulas_need_saved_values(tmp_path):
    rows = [["a", "b", "y", "unused"], ["=1+1", 2, "p", "=2+2"], ["#DIV/0!", 4, "q"]]
    for edits in ([], [("1+1</f><v></v>", "1+1</f><v>0</v>")]):
        with pytest.raises(
            ValueError, match=r"Row 2, column 'a': .* formula without a saved"
        ):
            read_table(edited_xlsx(tmp_path, rows, *edits), *LAYOUT)
    read = read_table(
        edited_xlsx(tmp_path, rows, ("1+1</f><v></v>", "1+1</f><v>2</v>")), *LAYOUT
    )
    np.testing.assert_array_equal(read.X, [[2, 2], [np.nan, 4]])
    assert read.notes == ["In 'a', taken as missing: '#DIV/0!'."]


def test_strict_and_oddly_styled_workbooks(tmp_path):
    strict = [
        (
            "schemas.openxmlformats.org/spreadsheetml/2006",
            "purl.oclc.org/ooxml/spreadsheetml",
        ),
        (
            "schemas.openxmlformats.org/officeDocument/2006",
            "purl.oclc.org/ooxml/officeDocument",
        ),
    ]
    for edits in (strict, [("<fill><patternFill></patternFill></fill>", "<fill/>")]):
        path = edited_xlsx(
            tmp_path, [["a", "b", "y"], [1, 2, "p"], [3, 4, "q"]], *edits
        )
        assert read_table(path, *LAYOUT).X.tolist() == [[1, 2], [3, 4]]


def test_a_workbooks_dates_are_refused(tmp_path):
    rows = [
        ["a", "b", "y"],
        *([datetime.date(2024, 1, day), 2, "pq"[day % 2]] for day in (1, 2)),
    ]
    with pytest.raises(ValueError, match="'2024-01-01' looks like a measure or a date"):
        read_table(edited_xlsx(tmp_path, rows), *LAYOUT)
