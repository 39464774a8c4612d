"""Tables as they arrive: in several files, with totals, notes or values stated once."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import xlwt

import mcl_lab
from mcl.datasets.downloads import fetch
from mcl.datasets.sources import FINDINGS
from mcl_lab import read_table
from mcl_lab.cli import main
from mcl_lab.tables import show
from mcl_lab.tables.run import GradedTable, Settings, load
from mcl_lab.tables.user_table import read_study
from tests.datasets.make_findings import findings
from tests.plugin import skip_without
from tests.tables.rivals import only
from tests.tables.test_forms import LAYOUT, edited_xlsx, write_ods
from tests.tables.test_own_data import BY_CASE, INDEPENDENT, SMALL, commands_in_the_book

nan = np.nan
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = {"label": "y", "grades": "[0, 1]", "case": "id", "views": "[[size]]"}


def read(folder, text, **parameters):
    (folder / "t.csv").write_text(text)
    return read_study(folder / "t.csv", Settings.parse(parameters))


def test_a_cases_one_value_holds_for_all_its_rows(tmp_path):
    text = (
        "id,age,sex,smokes,size,y\n1,83,f,X,,1\n1,,,,4,\n1,,,,6,\n2,40,m,,,0\n2,,,,5,\n"
    )
    table = read(tmp_path, text, **CASES, shared="[age, sex, smokes]")
    assert table.X[table.has_part].tolist() == [
        [4, 83, 1, 0, 1],
        [6, 83, 1, 0, 1],
        [5, 40, 0, 1, 0],
    ]
    with pytest.raises(ValueError, match="Row 4 has no value"):
        read(tmp_path, text.replace(",6,", ",,"), **CASES, shared="age")


def test_a_shared_column_that_differs_within_cases_keeps_its_gaps(tmp_path):
    text = "id,depth,hard,size,y\n1,1,X,4,1\n1,,,6,\n2,2,,5,0\n2,3,X,5,\n"
    X = read(tmp_path, text, **CASES, shared="[hard]").X
    assert X[:, 1].tolist() == [1, 0, 0, 1]
    assert np.isnan(read(tmp_path, text, **CASES, shared="[depth]").X[1, 1])


@pytest.mark.parametrize(
    "foot",
    [
        "Total,,,4100,,,,",
        "Moyenne,,60,15,,,,",
        "Source: the clinic's own records,,,,,,,\nchecked,,,,,,,",
        "Exported on Monday",
    ],
)
def test_what_stands_under_the_data_is_named_first_and_can_be_skipped(tmp_path, foot):
    text = findings(20, 0)[0].to_csv(index=False)
    first = text.count("\n") + 2
    with pytest.raises(ValueError, match=f"^Row {first} .* skip"):
        read(tmp_path, f"{text}\n{foot}\n", **BY_CASE)
    skipped = read(tmp_path, f"{text}\n{foot}\n", **BY_CASE, skip=f"{first}:999")
    np.testing.assert_array_equal(skipped.X, read(tmp_path, text, **BY_CASE).X)


def test_units_under_the_header_are_named_first_and_can_be_skipped(tmp_path):
    text, columns = "a,b,y\n{}\n1,2,p\n3,4,q\n", {"label": "y", "views": "[[a], [b]]"}
    with pytest.raises(ValueError, match=r"^Row 2 .* units.* skip"):
        read(tmp_path, text.format("mm,kg,"), **columns)
    assert read(tmp_path, text.format("mm,kg,"), **columns, skip=2).X.tolist() == [
        [1, 2],
        [3, 4],
    ]
    with pytest.raises(
        ValueError, match=r"^Row 2, column 'a': 'x' is not a plain number"
    ):
        read(tmp_path, text.format("x,5,"), **columns)


def test_a_note_is_no_category_and_skip_takes_only_numbers(tmp_path):
    text = "a,b,y\nwood,1,p\nsteel,2,q\nall values are rounded,,\n"
    with pytest.raises(ValueError, match=r"^Row 4 looks like"):
        read(tmp_path, text, label="y", views="[[a], [b]]")
    with pytest.raises(ValueError, match="rows' numbers"):
        Settings.parse({"skip": "Total"})


def test_no_tick_means_no_finding(tmp_path):
    text = "a,b,c,y\nX,,,1\n,X,X,1\n,,,0\nX,,,0\n"
    layout = {"label": "y", "grades": "[0, 1]", "views": "[[a, b], [c]]"}
    assert read(tmp_path, text, **layout).has_part.all()
    assert read(tmp_path, text, **layout, empty="lowest").has_part.tolist() == [
        1,
        1,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("word", "other"), [("Null", "Wild"), ("Nan", "2"), ("null", "wild")]
)
def test_a_class_that_is_spelt_like_a_gap_needs_a_word(tmp_path, word, other):
    frame = pd.DataFrame({"a": 2, "b": 3, "y": [word, other, other * 2]})
    with pytest.raises(ValueError, match=f"{word!r} may be a gap or a value"):
        read_table(frame, *LAYOUT)
    assert word in read_table(frame, *LAYOUT, verbatim=["y"]).classes
    assert read_table(frame, *LAYOUT, missing=[word]).codes[0] == -1
    assert read_table(frame.replace(word, "NaN"), *LAYOUT).codes[0] == -1


def test_a_header_may_have_underscores_for_spaces():
    frame = pd.DataFrame({"rut_depth": [0, 5], "b": 0, "y": ["p", "q"]})
    table = read_table(frame, "y", [["rut depth"], ["b"]], missing=["rut depth=0"])
    np.testing.assert_array_equal(table.X, [[nan, 0], [5, 0]])


def test_a_frames_cells_are_read_as_a_files_are():
    a = pd.array([1, None, 3], "Int64")
    b = pd.Categorical(["u", "v", None])
    table = read_table(
        pd.DataFrame({"a": a, "b": b, "y": [True, False, None]}), *LAYOUT
    )
    np.testing.assert_array_equal(table.X, [[1, 1, 0], [nan, 0, 1], [3, nan, nan]])
    assert table.y.tolist() == ["True", "False", None]
    with pytest.raises(ValueError, match="'inf' is not a plain number"):
        read_table(pd.DataFrame({"a": [2, np.inf], "b": 2, "y": ["p", "q"]}), *LAYOUT)


def test_a_workbook_needs_no_cell_addresses(tmp_path):
    edits = [(f' r="{column}{row}"', "") for column in "ABC" for row in "123"]
    rows = [["a", "b", "y"], [1, 2, "p"], [3, "#N/A", "q"]]
    table = read_table(edited_xlsx(tmp_path, rows, *edits, (' r="3"', "")), *LAYOUT)
    np.testing.assert_array_equal(table.X, [[1, 2], [3, nan]])
    assert "#N/A" in table.notes[0]


def test_a_far_stray_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    rows = [["a", "b", "y", *"defghij"], [1, 2, "p"], [3, 4, "q"], ["."]]
    path = edited_xlsx(
        tmp_path, rows, ('r="A4"', 'r="A1048576"'), ('r="4"', 'r="1048576"')
    )
    with pytest.raises(ValueError, match="reaches row 1,048,576"):
        read_table(path, *LAYOUT)


def test_an_ods_files_errors_are_seen(tmp_path):
    write_ods(tmp_path / "plain.ods", [["a", "b", "y"], [1, 2, "p"], [3, "#N/A", "q"]])
    shutil.unpack_archive(tmp_path / "plain.ods", tmp_path / "parts", "zip")
    content = tmp_path / "parts/content.xml"
    error = '<table:table-cell office:value-type="string" office:string-value="" '
    error += 'calcext:value-type="error"><text:p>#N/A'  # as LibreOffice writes it
    text, count = re.subn(
        "<table:table-cell [^>]*><text:p>#N/A", error, content.read_text()
    )
    content.write_text(text)
    shutil.move(
        shutil.make_archive(tmp_path / "t", "zip", content.parent), tmp_path / "t.ods"
    )
    assert count == 1 and "#N/A" in read_table(tmp_path / "t.ods", *LAYOUT).notes[0]


def test_an_xls_files_errors_are_seen(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for top, row in enumerate([["a", "b", "y"], [1, 2, "p"], [3, None, "q"]]):
        for left, value in enumerate(row):
            if value is not None:
                sheet.write(top, left, value)
    sheet.row(2).set_cell_error(1, "#REF!")
    book.save(tmp_path / "t.xls")
    assert "#REF!" in read_table(tmp_path / "t.xls", *LAYOUT).notes[0]


@only("constant", "ordinal", "likelihood")
def test_one_file_for_each_kind(tmp_path):
    frame = findings(80, 0)[0].dropna().drop(columns="finding grade")
    is_mass = np.arange(len(frame)) % 2 == 0
    masses = frame[is_mass].drop(columns="calcified")
    specks = frame[~is_mass].rename(columns={"size": "extent"}).drop(columns="margin")
    paths = [tmp_path / "masses.csv", tmp_path / "specks.csv"]
    masses.to_csv(paths[0], index=False)
    specks.rename(columns={"patient grade": "Patient_Grade"}).to_csv(
        paths[1], index=False, sep=";"
    )
    layout = (
        BY_CASE
        | SMALL
        | {"views": "[[size, margin], [extent, calcified]]", "part_grades": ""}
    )
    layout |= INDEPENDENT
    result = mcl_lab.grade_table(paths, **layout)
    by_hand = mcl_lab.grade_table(
        pd.concat([masses, specks], ignore_index=True), **layout
    )
    same = by_hand.predictions.columns[1:]
    pd.testing.assert_frame_equal(result.predictions[same], by_hand.predictions[same])
    assert result.predictions.loc[len(masses), ["file", "row"]].tolist() == [
        "specks.csv",
        2,
    ]
    with pytest.warns(UserWarning, match="'extent', 'calcified'"):
        alone = result.predict(paths[0])
    assert alone.equals(
        result.predict(masses.assign(extent="", calcified="").reset_index(drop=True))
    )
    assert not alone.review.any()
    assert len(result.predict(paths, skip=["specks.csv=2:4"])) == len(frame) - 3
    for lost in ("calcified", "age"):
        specks.drop(columns=lost).to_csv(paths[1], index=False)
        with pytest.raises(
            ValueError, match=f"(Unknown column|specks.csv: its file lacks) '{lost}'"
        ):
            result.predict(paths)


def test_a_baseline_answers_where_the_parts_model_clearly_loses():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"id": np.arange(500).repeat(3), "size": rng.normal(size=1500)}
    )
    frame["y"] = (frame.groupby("id")["size"].transform("mean") > 0).astype(int)
    result = mcl_lab.grade_table(frame, **CASES, **INDEPENDENT, **SMALL | {"folds": 5})
    assert result.method in ("logistic", "curves", "ordinal")
    assert result.predictions.part_grade.isna().all()
    opening = show.answer(result, is_example=False)
    assert result.methods[result.method].what in "".join(opening)


def test_grades_in_the_wrong_order_are_refused_unless_the_reader_insists():
    frame = findings(300, 0)[0].dropna()
    layout = BY_CASE | SMALL | {"part_grades": "", "data": "a DataFrame"}

    def classes(**changes):
        settings = Settings.parse(layout | changes)
        return GradedTable(load(settings, frame), settings).table.classes

    assert classes()[0] == "1"
    with pytest.raises(ValueError, match=r"order \['1', '2', '3', '4'\].* insist"):
        classes(grades=[4, 3, 2, 1])
    for insist in ("patient grade", "every column"):
        assert classes(grades=[4, 3, 2, 1], insist=insist)[0] == "4"


FILES = [file for files in FINDINGS.values() for file in files]


@pytest.mark.long
@skip_without(["patients"])
def test_the_books_command_reads_cbis_ddsm_as_it_is(tmp_path, monkeypatch):
    for file in FILES:
        shutil.copy(fetch(file), tmp_path)
    monkeypatch.chdir(tmp_path)
    assert [main(command) for command in commands_in_the_book("runs/cbis")] == [0, 0]
    assert pd.read_csv("runs/cbis/predictions.csv").patient_id.nunique() == 1566
    masses = pd.read_csv("masses.csv")
    # Only a shape or a margin that a single patient has is in doubt.
    assert masses.review.mean() < 0.05
    assert masses.reason.dropna().str.contains("does not know|other rows").all()
