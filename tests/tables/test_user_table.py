import numpy as np
import pandas as pd
import pytest

from mcl_lab import read_table
from mcl_lab.tables import spreadsheet

CLEAN = """id,width,kind,depth,grade
p1,1.5,wood,1200.5,low
p1,2.25,steel,,high
p2,,,-3,
p3,4,wood,7,mid
"""
LAYOUT = {
    "label": "grade",
    "views": [["width", "kind"], ["depth"]],
    "grades": ["low", "mid", "high"],
    "subject": "id",
}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, text, saved_as="utf-8", **options):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode(saved_as))
    return read_table(path, **LAYOUT | options)


def assert_clean(table):
    nan = np.nan
    np.testing.assert_array_equal(
        table.X,
        [[1.5, 0, 1, 1200.5], [2.25, 1, 0, nan], [nan, nan, nan, -3], [4, 0, 1, 7]],
    )
    assert table.codes.tolist() == [0, 2, -1, 1]
    assert pd.factorize(table.subjects)[0].tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace("1200,5", "1.200,5"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace("1200.5", '"1,200.5"').replace("-3", "−3"),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Grade\nSurvey, spring; draft\n\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.upper(),
        CLEAN.replace("wood,7", "wood\0,7"),
        CLEAN.replace("7,mid", "７,ｍｉｄ"),
        CLEAN.replace("wood,7,mid", "Wood\xa0,7, MID").replace("p1,2", "P1 ,2"),
        CLEAN.replace("p2,,,-3,", "p2,N/A,NA,-3,?"),
        CLEAN.replace("p2,,,-3,", "p2,None,None,-3,None"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert_clean(read(tmp_path, text))


def test_encoding_is_a_parameter(tmp_path):
    with pytest.raises(ValueError, match="Set encoding"):
        read(tmp_path, CLEAN, "utf-16")
    assert_clean(read(tmp_path, CLEAN, "utf-16", encoding="utf-16"))


def test_workbook(tmp_path):
    read(tmp_path, CLEAN)
    frame = pd.read_csv(tmp_path / "table.csv")
    path = tmp_path / "table.xlsx"
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame({"about": ["notes"]}).to_excel(workbook, sheet_name="notes")
        frame.to_excel(workbook, sheet_name="data", startrow=2, startcol=1, index=False)
    assert_clean(read_table(path, **LAYOUT))
    assert read_table(path, **LAYOUT).rows.tolist() == [4, 5, 6, 7]
    with pd.ExcelWriter(path, mode="a") as workbook:
        frame.to_excel(workbook, sheet_name="copy")
    with pytest.raises(ValueError, match="Set sheet"):
        read_table(path, **LAYOUT)
    assert_clean(read_table(path, **LAYOUT, sheet="Copy"))
    path.write_bytes(path.read_bytes()[:-99])
    with pytest.raises(ValueError, match="damaged"):
        read_table(path, **LAYOUT)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CLEAN.replace("2.25", "2.2x5"),
            "Row 3, column 'width': '2.2x5' is not a plain number",
        ),
        (CLEAN.replace("2.25", "inf"), "Row 3, column 'width'"),
        (
            CLEAN.replace("1.5", "1 mm").replace("2.25", "2 mm"),
            "Row 2, column 'width': '1 mm'",
        ),
        (
            CLEAN.replace("mid", "mdi"),
            "Row 5, column 'grade': 'mdi' is not among the grades",
        ),
        (CLEAN.replace("2.25", "2,25"), "Row 3 does not have the header's 5 cells"),
        (
            CLEAN.replace("steel,,", "steel,"),
            "Row 3 does not have the header's 5 cells",
        ),
        (CLEAN.replace("-3", ""), "Row 4 has no value in any view"),
        (CLEAN.replace("p2", ""), "Row 4, column 'id': '' leaves the subject blank"),
        (CLEAN.replace("depth", "dept"), "Unknown column 'depth'. Did you mean 'dept'"),
        (CLEAN.replace("kind", "width"), "2 columns are called 'width'"),
        (CLEAN.replace("steel", '"steel'), "quotation mark"),
        (CLEAN + "Total,7.75,,1204.5,\n", "Row 6 looks like a summary"),
        (CLEAN.splitlines()[0], "no rows below its header"),
        ("", "names 'grade'"),
    ],
)
def test_trouble_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_a_number_with_two_readings_needs_decimal(tmp_path):
    text = "id;width;kind;depth;grade\na;1.200;x;1;low\nb;3;y;2;high\n"
    with pytest.raises(
        ValueError, match=r"Row 2, column 'width': '1\.200' has two readings"
    ):
        read(tmp_path, text)
    assert read(tmp_path, text, decimal=",").X[0, 0] == 1200
    assert read(tmp_path, text, decimal=".").X[0, 0] == 1.2


def test_ranges_nominal_numbers_and_labels_that_look_missing(tmp_path):
    text = CLEAN.replace("low", "None").replace("mid", "2.0")
    table = read(
        tmp_path,
        text,
        views=[["width:kind"], ["depth"]],
        nominal=["width"],
        grades=["none", "2", "high"],
    )
    assert table.views == [slice(0, 5), slice(5, 6)]
    assert table.codes.tolist() == [0, 2, -1, 1]
    with pytest.raises(ValueError, match="'grade' is used twice"):
        read(tmp_path, CLEAN, views=[["width"], ["kind:grade"]])


@pytest.mark.slow
def test_limits(tmp_path):
    with pytest.raises(ValueError, match="limit of 100,000 rows"):
        read(tmp_path, CLEAN + "p3,4,wood,7,mid\n" * spreadsheet.MAX_ROWS)
    with pytest.raises(ValueError, match="limit of 2,000 columns"):
        read(tmp_path, "," * 3000 + CLEAN)
    with (tmp_path / "table.csv").open("wb") as file:
        file.truncate(51 * 10**6)
    with pytest.raises(ValueError, match="limit of 50 MB"):
        read_table(tmp_path / "table.csv", **LAYOUT)
