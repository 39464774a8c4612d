"""A later table is held against the training table."""

import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mcl_lab
from mcl.datasets.shipped import EXAMPLE
from mcl_lab.tables.settings import EXAMPLE as BRIDGES
from tests.datasets.make_findings import findings
from tests.tables.rivals import quick_rivals  # noqa: F401
from tests.tables.test_forms import write_xlsx
from tests.tables.test_own_data import BY_CASE, INDEPENDENT, KEPT, SMALL

QUICK = SMALL | INDEPENDENT | {"method": "likelihood"}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def told(model, table, **options):
    """The answers, and all that was said about them."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        answers = model.predict(table, **options)
    return answers, "\n".join(str(warning.message) for warning in caught)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return mcl_lab.grade_table(
        findings(150, 0)[0], **BY_CASE, **QUICK, output_dir=folder
    ), folder


@pytest.fixture(scope="module", params=["today", "released"])
def model(request, graded):
    released = Path(__file__).parents[1] / "released/180d710/own_data"
    return mcl_lab.load_run(graded[1] if request.param == "today" else released)


@pytest.fixture
def later():
    return findings(150, seed=5)[0].iloc[:, :6]


def test_a_frame_a_file_and_a_kept_folder_give_the_same_answers(
    graded, tmp_path, later
):
    result, folder = graded
    findings(150, 0)[0].to_csv(tmp_path / "t.csv", index=False)
    from_file = mcl_lab.grade_table(tmp_path / "t.csv", **BY_CASE, **QUICK)
    pd.testing.assert_frame_equal(from_file.predictions, result.predictions)
    pd.testing.assert_frame_equal(from_file.errors, result.errors)
    assert result.method == "likelihood"
    assert len(pd.read_csv(folder / "predictions.csv")) == len(result.predictions)
    later.index = later.index[::-1]
    answers = result.predict(later)
    assert answers.finding.equals(later.finding.astype(answers.finding.dtype))
    pd.testing.assert_frame_equal(mcl_lab.load_run(folder).predict(later), answers)


def test_an_input_is_never_overwritten(tmp_path):
    findings(40, 0)[0].to_csv(path := tmp_path / "results.csv", index=False)
    with pytest.raises(FileExistsError, match="not from an earlier run"):
        mcl_lab.grade_table(path, **BY_CASE, **QUICK, output_dir=tmp_path)
    assert "margin" in pd.read_csv(path)


def test_a_table_like_the_first_passes(model, later):
    assert told(model, later)[1] == ""
    assert model.predict(findings(3000, seed=6)[0]).review.mean() < 0.01


@pytest.mark.parametrize(
    ("column", "value"),
    [("size", 1.82), ("size", -999), ("size", np.nan), ("age", 1965)],
)
def test_a_stray_value_marks_its_case_and_no_other(model, later, column, value):
    row = later.index[later.patient.duplicated()][0]
    later.loc[row, column] = value
    answers, said = told(model, later)
    assert answers.review.tolist() == (later.patient == later.patient[row]).tolist()
    assert answers.confidence.isna().equals(answers.review)
    assert (
        column in answers.reason[row] and f"{column!r}" in said and str(row + 2) in said
    )
    assert np.isnan(value) or "far outside its training range" in said


@pytest.mark.parametrize("factor", [10, 0.1, 2.54, np.nan])
@pytest.mark.parametrize("column", ["size", "age"])
def test_a_column_in_other_units_marks_every_row(model, later, column, factor):
    answers, said = told(model, later.assign(**{column: later[column] * factor}))
    assert repr(column) in said and answers.review[later["size"].notna()].all()


@pytest.mark.parametrize(
    ("column", "cell"), [("margin", ""), ("size", "#REF!"), ("calcified", "")]
)
def test_a_column_that_is_lost_is_named(model, later, column, cell):
    answers, said = told(model, later.assign(**{column: cell}))
    assert repr(column) in said and answers.review[later["size"].notna()].all()


def test_an_error_cell_is_never_nothing_found(model, later, tmp_path):
    rows = [
        list(later),
        ["F1", "P1", 59, "#N/A", "#N/A", ""],
        ["F2", "P2", 59, "", "", ""],
    ]
    write_xlsx(tmp_path / "t.xlsx", rows)
    answers = model.predict(tmp_path / "t.xlsx")
    assert answers.prediction.fillna("").tolist() == ["", "1"]
    assert answers.review.tolist() == [True, False]
    first = findings(30, 0)[0].astype(object).fillna({"size": "#REF!"})
    with pytest.raises(ValueError, match="column 'size': '#REF!' is an error"):
        mcl_lab.grade_table(first, **BY_CASE)


def test_cases_that_merge_are_told_marked_or_refused(model, later):
    two = later.dropna().head(2).assign(patient=["aB7", "Ab7"])
    assert "'Ab7' = 'aB7'" in told(model, two)[1]
    assert "Ab7" not in told(model, two, verbatim="patient")[1]
    with pytest.raises(ValueError, match=r"'2\.04561E\+11' has been rounded"):
        model.predict(two.assign(patient="2.04561E+11"))
    answers, said = told(model, later.assign(patient=later.patient.str[:3]))
    assert "parts in a case" in said and answers.review.mean() > 0.9


def test_a_total_is_named_first_and_can_be_skipped(model, later):
    total = pd.concat(
        [later, pd.DataFrame({"finding": ["Total"], "size": later["size"].sum()})]
    )
    with pytest.raises(ValueError, match=f"^Row {len(total) + 1} looks like a summary"):
        model.predict(total)
    pd.testing.assert_frame_equal(
        model.predict(total, skip=len(total) + 1), model.predict(later)
    )


def test_the_runs_decimal_mark_is_kept(tmp_path, later):
    findings(60, 0)[0].to_csv(tmp_path / "t.csv", index=False, decimal=",")
    result = mcl_lab.grade_table(
        tmp_path / "t.csv", **BY_CASE, **QUICK, output_dir=tmp_path
    )
    one = later.dropna().head(1)
    one.assign(size="18,125").to_csv(tmp_path / "later.csv", index=False)
    answers = mcl_lab.load_run(tmp_path).predict(tmp_path / "later.csv")
    assert (
        answers.confidence.tolist()
        == result.predict(one.assign(size=18.125)).confidence.tolist()
    )
    assert not answers.review.any()


def test_a_value_stated_once_holds_in_a_later_table(model, later):
    once = later.assign(age=later.age.mask(later.patient.duplicated()))
    pd.testing.assert_frame_equal(model.predict(once), model.predict(later))


def test_a_mark_of_ones_own_may_be_a_number(model, later):
    assert "missing" in model.predict(later.assign(age=0), missing=0).reason[0]


def test_what_is_no_table_is_refused(model, later):
    for table, cause in (
        (later.to_numpy(), "or one DataFrame"),
        ([EXAMPLE, EXAMPLE], "twice"),
        (later[["patient", "age"]], "column 'size'"),
    ):
        with pytest.raises(ValueError, match=cause):
            model.predict(table)


def test_an_absent_view_is_named_but_is_no_stranger():
    bridges = pd.read_csv(EXAMPLE, nrows=150)
    result = mcl_lab.grade_table(bridges, **BRIDGES, **QUICK)
    answers, said = told(
        result, bridges.dropna(subset="surface").assign(scour="", tilt="")
    )
    assert "scour, tilt is absent" in said and not answers.review.any()
    assert result.predict(
        bridges.dropna().assign(scour="#N/A", tilt="#N/A")
    ).review.all()


def test_any_damage_to_a_model_is_called_damage(tmp_path):
    folder = shutil.copytree(KEPT, tmp_path / "run")
    arrays = (KEPT / "model.npz").read_bytes()
    record = json.loads((KEPT / "model.json").read_text())
    whole = mcl_lab.load_run(folder).predict(KEPT / "later.csv")
    for at in range(0, len(arrays), len(arrays) // 40):
        (folder / "model.npz").write_bytes(
            arrays[:at] + bytes([arrays[at] ^ 255]) + arrays[at + 1 :]
        )
        try:
            assert mcl_lab.load_run(folder).predict(KEPT / "later.csv").equals(whole)
        except ValueError as error:
            assert "damaged" in str(error)
    (folder / "model.npz").write_bytes(arrays)
    for edit in (
        {"classes": record["classes"][1:]},
        {"confidence": {"slope": 1, "offsets": [0]}},
        {"design": record["design"] | {"edges": [0, 1]}},
    ):
        (folder / "model.json").write_text(json.dumps(record | edit))
        with pytest.raises(ValueError, match="damaged"):
            mcl_lab.load_run(folder).predict(KEPT / "later.csv")
