"""Codes, headings and file names as other programs write them."""

import numpy as np
import pandas as pd
import pytest

from mcl_lab import read_table
from mcl_lab.tables.settings import TableSettings
from mcl_lab.tables.user_table import read_study

LAYOUT = "y", [["a"], ["b"]]


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(10, 1, (60, 2)).round(2)
    return pd.DataFrame(values, columns=["a", "b"]).assign(y=["p", "q"] * 30)


@pytest.mark.parametrize("code", [-999, 99, -1, 9999.9, 65535])
def test_a_code_among_measurements_is_refused_until_it_is_settled(
    frame, code, tmp_path
):
    frame.loc[:2, "a"] = code
    frame.to_csv(path := tmp_path / "t.csv", index=False, float_format="%.3f")
    with pytest.raises(ValueError, match=r"^Row 2, column 'a'.* missing, .* insist"):
        read_table(path, *LAYOUT)
    assert np.isnan(read_table(path, *LAYOUT, missing=[str(code)]).X).sum() == 3
    assert read_table(path, *LAYOUT, insist=["a"]).X[0, 0] == code


@pytest.mark.parametrize(
    "values",
    [
        [-1, 0, 1],
        range(-2, 3),
        [0, 98, 99, 100],
        [0, 500, 501],
        [1, 2, 10],
        [1, 3, 5, 7, 9],
        range(1, 10),
    ],
)
def test_a_scale_is_no_code(frame, values):
    assert set(
        read_table(frame.assign(a=np.resize(values, 60)), *LAYOUT).X[:, 0]
    ) == set(values)


@pytest.mark.parametrize(
    ("scale", "codes"),
    [
        (range(1, 6), [9]),
        (range(1, 6), [8, 9]),
        (range(1, 8), [9]),
        (range(1, 6), [-1]),
        (range(11), [-1]),
        (range(11), [-2, -1]),
    ],
)
def test_a_code_beside_a_scale_is_refused(frame, scale, codes):
    frame["a"] = np.resize([*codes, *scale], 60)
    with pytest.raises(
        ValueError, match=f"^Row 2, column 'a': '{codes[0]}' .* missing"
    ):
        read_table(frame, *LAYOUT)
    X = read_table(frame, *LAYOUT, missing=list(map(str, codes))).X
    assert (np.nanmin(X[:, 0]), np.nanmax(X[:, 0])) == (scale[0], scale[-1])


@pytest.mark.parametrize("labels", [[-1, 0, 1], [999, 1, 2], [9, 1, 2], [99, "p", "q"]])
def test_a_code_is_no_class(frame, labels):
    frame["y"] = labels * 20
    with pytest.raises(
        ValueError, match=r"^Row 2, .* missing label.* missing, .* insist"
    ):
        read_table(frame, *LAYOUT)
    assert read_table(frame, *LAYOUT, missing=[str(labels[0])]).codes[0] == -1
    assert len(read_table(frame, *LAYOUT, insist=["y"]).classes) == 3


@pytest.mark.parametrize("labels", [[-1, 1], range(10), [5, 7, 9], [9, 10, 11]])
def test_numbered_classes_are_no_codes(frame, labels):
    table = read_table(frame.assign(y=np.resize(labels, 60)), *LAYOUT)
    assert len(table.classes) == len(labels)


def test_a_code_is_missing_with_any_number_of_decimals(frame):
    frame["a"] = frame["y"] = ["9,000", "1,000", "2,000"] * 20
    table = read_table(frame, *LAYOUT, missing=["y=9", "a=9"], nominal=["a"])
    assert table.classes == ["1", "2"] and np.isnan(table.X[0, :2]).all()


@pytest.mark.parametrize("column", ["a", "y"])
@pytest.mark.parametrize("word", [".a", "Na"])
def test_a_text_that_may_be_a_gap_or_a_name_is_refused(frame, column, word):
    frame[column] = ["K", "Ca", word] * 20
    with pytest.raises(
        ValueError, match=f"^Row 4, column '{column}': '{word}' may be a gap"
    ):
        read_table(frame, *LAYOUT)
    assert word in read_table(frame, *LAYOUT, missing=[word]).notes[0]
    assert not read_table(frame, *LAYOUT, verbatim=[column]).notes


@pytest.mark.parametrize("as_text", [False, True])
def test_a_surveys_questions_are_no_samples(frame, as_text):
    frame = frame.assign(a="yes", b=["low", "high"] * 30) if as_text else frame
    questions = pd.DataFrame(
        [["How?", "Why?", "And?"], ["Q1", "Q2", "Q3"]], columns=list("aby")
    )
    with pytest.raises(
        ValueError, match=r"^Row 2 looks like .* skip\. Likewise in rows: 3\.$"
    ):
        read_table(pd.concat([questions, frame]), *LAYOUT)


@pytest.mark.parametrize(
    ("foot", "cause"),
    [
        (["Total", 2, 2, ""], "looks like a summary.* skip"),
        (["", 2, 2, ""], "'2' is a number among texts such as 'X'.* skip.* nominal"),
        (["Summe", 7, 1, 1], "'7' is a number among texts.* skip.* nominal"),
        (["d", "", "", 1], "no view has a value or a tick.* set empty to error"),
    ],
)
def test_under_ticks_only_the_true_cause_is_named(foot, cause):
    rows = [["a", "X", "", 1], ["b", "X", "X", 1], ["c", "", "X", 0], foot]
    settings = TableSettings(label="y", views=LAYOUT[1], grades=[0, 1], empty="lowest")
    with pytest.raises(ValueError, match=cause) as error:
        read_study(pd.DataFrame(rows, columns=["id", *"aby"]), settings)
    assert all(line.startswith("Row 5") for line in str(error.value).splitlines())


def test_a_code_among_categories_is_named_and_not_the_categories(frame):
    frame = pd.concat([frame] * 3).assign(a=[-1] * 6 + ["male", "female"] * 87)
    with pytest.raises(ValueError, match=r"^Row 2, column 'a': '-1' is a number among"):
        read_table(frame, *LAYOUT)
    assert read_table(frame, *LAYOUT, missing=["-1"]).views[0].stop == 2


def test_a_column_written_twice_is_one_unless_they_differ(frame):
    twice = pd.concat([frame, frame.a], axis=1)
    assert (
        read_table(twice, *LAYOUT).X.tolist() == frame[["a", "b"]].to_numpy().tolist()
    )
    with pytest.raises(ValueError, match="2 columns are called 'a'"):
        read_table(pd.concat([frame, frame.a + 1], axis=1), *LAYOUT)


@pytest.mark.parametrize("name", ["t.xls", "t.csv"])
def test_a_files_content_tells_its_kind(frame, name, tmp_path):
    frame.to_excel(tmp_path / "book.xlsx", index=False)
    frame.to_csv(tmp_path / "text", sep="\t", index=False)
    for saved in ("book.xlsx", "text"):
        table = read_table((tmp_path / saved).replace(tmp_path / name), *LAYOUT)
        assert table.X.tolist() == frame[["a", "b"]].to_numpy().tolist()
