"""Doubt ends in a refusal that names the cell and its cure, never in a guess."""

import json
import tracemalloc

import numpy as np
import pytest

from mcl_lab import read_table
from mcl_lab.tables import cells, kinds
from mcl_lab.tables.encoding import Encoding

nan = np.nan


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return read_table(
            tmp_path / "t.csv", "y", options.pop("views", [["a"], ["b"]]), **options
        )

    return read


def table_of(a=None, y=None):
    n = len(a or y)
    rows = zip(a or range(n), y or "pq" * n, strict=False)
    return "a,b,y\n" + "".join(f'"{a}",{i % 3},{y}\n' for i, (a, y) in enumerate(rows))


@pytest.mark.parametrize(
    "column",
    [
        ["12 µm", "13.5 µm", "12 µm", "12 µm"],
        ["12 mg/m3", "9 mg/m3", "9 mg/m3", "9 mg/m3"],
        ["pH 7.2", "pH 6.9", "pH 7.2", "pH 7.2"],
        ["<5", ">10", "<5", "<5"],
        ["2024-01-02T10:00:00", "2024-03-04T10:00:00"] * 2,
        ["02-Jan-24", "04-Mar-24"] * 2,
        ["Jan 2, 2024", "Mar 4, 2024"] * 2,
        ["USD 12", "USD 15", "USD 9", "USD 31"],
        ["ND", "ND", "ND", "0.52"],
        [f"P{i:03}" for i in range(60)],
        [f"P{i // 3:03}" for i in range(90)],
        [f"note {letter}" for letter in "abcdefghijkl"],
    ],
)
def test_a_doubtful_column_is_refused_until_it_is_called_nominal(read, column):
    with pytest.raises(ValueError, match=r"Row 2, column 'a': .* nominal"):
        read(table_of(column))
    assert read(table_of(column), nominal=["a"]).views[0].stop == len(set(column))


@pytest.mark.parametrize(
    "column", [["T1", "T2", "T3"], ["stage 1", "stage 2"], ["C50.1", "C50.9"]]
)
def test_categories_may_have_digits(read, column):
    assert read(table_of(column * 3)).views[0].stop == len(column)


@pytest.mark.parametrize("tick", ["X", "✓", "yes", "1", "spiculated"])
@pytest.mark.parametrize("no", ["", "-", "NA"])
def test_ticks_are_yes_or_no(read, tick, no):
    table = read(table_of([tick, no, tick.lower(), no]))
    assert table.X[:, 0].tolist() == [1, 0, 1, 0]
    assert table.columns["read as"][0] == "yes/no"


def test_ticks_keep_unknown_cells_and_absent_views(read):
    np.testing.assert_array_equal(read(table_of(["X", "", "?"])).X[:, 0], [1, 0, nan])
    table = read("a,size,b,y\nX,5,1,p\n,7,2,q\n,,4,p\n", views=[["a", "size"], ["b"]])
    np.testing.assert_array_equal(table.X[:, :2], [[1, 5], [0, 7], [nan, nan]])


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        (["+", "-", "++", ""], {}, ["+", "-", "++", None]),
        (["p", "-", "q", "NA"], {}, ["p", None, "q", None]),
        (["EU", "NA", "-", ""], {"verbatim": ["y"]}, ["EU", "NA", "-", None]),
        (["none", "mild", "none"], {}, ["none", "mild", "none"]),
        (["2.5", "2.50", "2.0", "2"], {}, ["2.5", "2.5", "2", "2"]),
        (["2.50", "3"], {"grades": [2.5, 3]}, ["2.5", "3"]),
        (["p", "#VALUE!", "#DIV/0!", "#NV", "q"], {}, ["p", None, None, None, "q"]),
        (["1", "-1", "2"], {"missing": ["y=-1", "a=1"]}, ["1", None, "2"]),
    ],
)
def test_labels(read, labels, options, expected):
    assert read(table_of(y=labels), **options).y.tolist() == expected


def test_none_as_both_a_gap_and_a_class_is_settled_by_a_parameter(read):
    text = "a,b,y\n1,None,none\n2,3,mild\n3,4,severe\n4,5,none\n"
    with pytest.raises(
        ValueError, match=r"Row 2, column 'y': 'none' .* missing, .* verbatim"
    ):
        read(text)
    assert read(text, verbatim=["y"]).classes == ["mild", "none", "severe"]
    assert read(text, missing=["none"]).classes == ["mild", "severe"]
    assert read(text, grades=["none", "mild", "severe"]).codes.tolist() == [0, 1, 2, 0]
    with pytest.raises(ValueError, match="Row 3, column 'a': 'None'"):
        read("a,b,y\nwood,None,p\nNone,3,q\nsteel,4,p\n")


def test_notes_list_what_was_merged_skipped_or_missing(read):
    text = "Survey\na,b,y\nAA,ND,p\n\nAa,2,q\na,b,y\naa,NA,?\n"
    assert read(text, missing=["nd"]).notes == [
        "Skipped rows, as titles, empty, repeats or in skip: 1, 4, 6.",
        "In 'y', taken as missing: '?'.",
        "In 'a', merged: 'AA' = 'Aa' = 'aa'.",
        "In 'b', taken as missing: 'NA', 'ND'.",
    ]
    assert (
        read(text, missing=["nd"], verbatim=["a"]).X[:, :3].tolist()
        == np.eye(3).tolist()
    )


@pytest.mark.parametrize(
    "row",
    ["Grand Total,5,7,", "Mean (SD),2,3,", "Subtotal:,1,1,\n3,1,1,p", "Gesamt,5,7,"],
)
def test_summaries_are_refused(read, row):
    with pytest.raises(ValueError, match="Row 4 looks like a summary"):
        read(f"id,a,b,y\n1,1,2,p\n2,4,5,q\n{row}\n")


def test_average_can_be_a_grade_or_a_category(read):
    text = "y,a,b\ngood,1,2\npoor,4,5\naverage,3,3\n"
    assert read(text, grades=["poor", "average", "good"]).codes.tolist() == [2, 0, 1]
    assert (
        len(
            read(
                table_of(["average", "dense", "dense", "average"], ["p", "q", "p", ""])
            ).X
        )
        == 4
    )


def test_a_stray_full_stop_makes_no_category(read):
    with pytest.raises(ValueError, match=r"Row 4, column 'a': 'wood\.' also stands"):
        read(table_of(["wood", "steel", "wood."]))
    assert read(table_of(["wood", "misc.", "wood"])).views[0].stop == 2


def test_quotes_swallow_no_row(read):
    with pytest.raises(ValueError, match="quotation mark in row 3"):
        read(
            'a\tb\ty\tn\n1\t2\tp\tok\n3\t4\tq\t"\n5\t6\tp\tok\n5\t7\tp\t"\n7\t8\tq\tz\n'
        )
    note = "word, " * 3000
    assert len(read(f'a,b,y,n\n1,2,p,"{note}\n{note}"\n3,4,q,12" pipe\n').X) == 2


def test_row_names_as_r_writes_them(read):
    assert read("a\tb\ty\nr1\t1\t2\tp\nr2\t3\t4\tq\n").X.tolist() == [[1, 2], [3, 4]]
    assert read("a,b,y\n1,2,p,\n3,4,q,\n").X.tolist() == [[1, 2], [3, 4]]


def test_all_problems_come_at_once(read):
    text = "a,b,y\n1 mm,x,p\n2 mm,2,r\n3 mm,3\n,,q\n4 mm,3,p\n"
    with pytest.raises(ValueError) as error:
        read(text, grades=["p", "q"], views=[["a", "c"], ["b"]])
    for part in (
        "Row 4 does",
        "column 'c'",
        "'1 mm'",
        "'x' is",
        "'r' is",
        "Row 5 has no value",
    ):
        assert part in str(error.value)


def test_each_different_bad_text_is_named(read):
    with pytest.raises(
        ValueError, match=r"Row 3, column 'a': 'ND' .* rows: 4, 5.* 'BLQ'"
    ):
        read(table_of(["1.5", "ND", "ND", "BLQ"]))


def test_an_encoding_is_plain_data_that_reads_a_later_file(read, tmp_path):
    text = "a,t,b,y\nwood,X,1.5,p\nsteel,,2,q\n"
    stored = json.dumps(read(text, views=[["a", "t"], ["b"]]).encoding.model_dump())
    encoding = Encoding(**json.loads(stored))
    later = tmp_path / "later.csv"
    later.write_text("B;new;t;a\n2,5;1;;WOOD\n")
    assert encoding.apply(later).tolist() == [[0, 1, 0, 2.5]]
    later.write_text("a,t,b\nglass,no,1\n")
    with pytest.raises(
        ValueError, match=r"'glass' is not among the known .*\n.*'no' is not"
    ):
        encoding.apply(later)
    later.write_text("a,t\nwood,X\n")
    with pytest.raises(ValueError, match="column 'b'"):
        encoding.apply(later)


def test_limits_are_checked_before_any_number_is_read(read, monkeypatch):
    monkeypatch.setattr(cells, "read_numbers", None)
    wide = ",".join(f"c{i}" for i in range(1024)) + ",y\n" + "1," * 1024 + "p\n"
    with pytest.raises(ValueError, match="limit of 1,000 numbers"):
        read(wide, views=[["c0:c511"], ["c512:c1023"]])
    with pytest.raises(ValueError, match="different labels"):
        read(table_of(y=[f"class {i}" for i in range(kinds.MAX_CLASSES + 1)]))


@pytest.mark.parametrize(
    ("header_end", "note"), [("," * 1990, "x"), ("", '"' + "," * 300 + '"')]
)
def test_memory_follows_the_filled_cells(read, header_end, note):
    text = f"a,b,y,n{header_end}\n1,2,p,{note}\n" + "3,4,q,x\n" * 1000
    tracemalloc.start()
    rows = len(read(text).X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (
        rows == 1001 and peak < 2e6
    )  # a pointer for each comma and row would be 2.4 MB
