import json
import re
import shlex
import shutil
from functools import partial
from pathlib import Path

import jupytext
import numpy as np
import pandas as pd
import pytest

import mcl_lab
from mcl.datasets.shipped import EXAMPLE
from mcl_lab.cli import main
from mcl_lab.sources import root
from mcl_lab.tables import part_checks as own_data_parts
from mcl_lab.tables import run as own_data
from mcl_lab.tables import show as report
from mcl_lab.tables.methods import METHODS
from mcl_lab.tables.saved import save_model
from mcl_lab.tables.settings import EXAMPLE as BRIDGES
from tests.datasets.make_findings import findings
from tests.pages import run_page
from tests.tables.rivals import only

KEPT = Path(__file__).parent / "own_data_model"
SMALL = {"folds": 2, "repeats": 1, "n_jobs": 1}
INDEPENDENT = {
    "correlated": False,
    "dependence": 0,
}  # far quicker than letting the data choose
BY_CASE = {
    "label": "patient grade",
    "grades": "[1, 2, 3, 4]",
    "views": "[[size, margin, calcified]]",
    "case": "patient",
    "subject": "none",
    "part_grades": "finding grade",
    "shared": "age",
    "empty": "lowest",
}
MINE = """
from sklearn.tree import DecisionTreeClassifier

def make(views, classes):
    return DecisionTreeClassifier(max_depth=3)
"""


def settings_of(folder, frame, **changes):
    frame.to_csv(folder / "t.csv", index=False)
    return own_data.Settings.parse(SMALL | {"data": str(folder / "t.csv")} | changes)


def run(folder, frame, **changes):
    settings = settings_of(folder, frame, **changes)
    table = own_data.load(settings)
    comparison = own_data.GradedTable(table, settings).run()
    save_model(comparison.model, comparison.rows, folder)
    return table, comparison


def predict(folder, frame, **options):
    frame.to_csv(folder / "later.csv", index=False)
    return own_data.predict(folder, folder / "later.csv", options)


def assert_repeats(answers, comparison):
    same = answers.columns.intersection(comparison.predictions.columns)
    assert {"prediction", "confidence"} <= set(same)
    pd.testing.assert_frame_equal(
        answers[same], comparison.predictions[same], check_dtype=False
    )


@pytest.fixture(scope="module")
def by_case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    table, comparison = run(folder, findings(400, seed=1)[0], **BY_CASE)
    (folder / "t.csv").unlink()
    return folder, table, comparison


def test_cases_use_the_parts_model_and_stay_whole(by_case):
    _, table, comparison = by_case
    assert comparison.method == "likelihood"
    for *_, train, test in comparison.folds:
        assert not set(table.cases[train]) & set(table.cases[test])
    rows = comparison.predictions
    assert list(rows)[:5] == [
        "row",
        "subject",
        "label",
        "prediction",
        "held_out_prediction",
    ]
    assert list(rows)[5:9] == ["finding", "patient", "confidence", "part_grade"]
    assert (rows.groupby("patient")[["prediction", "confidence"]].nunique() == 1).all(
        axis=None
    )
    assert set(rows.prediction[~table.has_part]) == {"1"}
    tested = rows[rows.held_out_prediction != ""].drop_duplicates("patient")
    error = (
        (tested.label.astype(int) - tested.held_out_prediction.astype(int)).abs().mean()
    )
    per_case = comparison.errors.query("method == 'likelihood'").error.mean()
    assert per_case == pytest.approx(error, abs=0.005)


def test_later_cases_get_grades_causes_and_an_honest_confidence(by_case):
    later, own = findings(1500, seed=2)
    answers = predict(
        by_case[0], later.drop(columns=["patient grade", "finding grade"])
    )
    right = answers.prediction.astype(int) == later["patient grade"]
    assert right.mean() > 0.7
    for sure in (True, False):
        rows = (answers.confidence > 0.75) == sure
        assert right[rows].mean() == pytest.approx(
            answers.confidence[rows].mean(), abs=0.07
        )
    assert (answers.part_grade.fillna("1").astype(int) == own).mean() > 0.75
    is_worst = own == later["patient grade"]
    assert (
        is_worst[answers.cause == "yes"].mean()
        > 0.9
        > 0.5
        > is_worst[answers.cause == "no"].mean()
    )


def test_the_runs_own_rows_get_the_runs_answers_in_any_column_order(by_case):
    folder, _, comparison = by_case
    frame = findings(400, seed=1)[0]
    assert_repeats(predict(folder, frame.iloc[:, ::-1]), comparison)
    nothing = predict(folder, frame[frame.margin == ""].head(2))
    assert nothing.prediction.tolist() == ["1", "1"]


def test_the_page_finds_the_drivers_and_judges_the_parts(by_case):
    comparison = by_case[2]
    assert report.drivers(comparison)[0].index[0] == ("view 1", "size")
    [parts] = comparison.known_parts()
    assert own_data_parts.verdict(parts) == "useful"
    assert own_data_parts.verdict(parts.assign(miss=parts.miss - 1)) == "too low"
    assert own_data_parts.verdict(parts.assign(copy_miss=0)) == "worse than copying"
    assert own_data_parts.verdict(parts[parts.alone]) == "checked only alone"
    assert own_data_parts.verdict(parts.head(10)) == "unchecked"


def test_no_interval_runs_below_zero(by_case, monkeypatch):
    monkeypatch.setattr(by_case[2], "by_fold", pd.DataFrame({"svm": [0, 0.1]}))
    intervals = report.scores(by_case[2])
    assert intervals["from"].tolist() == [0] and intervals.to.iloc[0] > 0.1


def test_a_later_tables_troubles_are_named(by_case):
    folder = by_case[0]
    later = findings(10, seed=3)[0]
    with pytest.raises(ValueError, match=r"column 'patient'.*\n.*column 'size'"):
        predict(folder, later.drop(columns=["size", "patient"]))
    odd = later.replace({"margin": {"lobed": "hazy"}})
    with pytest.raises(
        ValueError, match="column 'margin': 'hazy' is not among the known"
    ):
        predict(folder, odd)
    with pytest.warns(UserWarning, match="'hazy'"):
        assert len(predict(folder, odd, unseen="ignore")) == len(later)
    with pytest.raises(ValueError, match="Did you mean 'sheet'"):
        predict(folder, later, sheets="x")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"patient grade": ["2", "3"]}, "Row 2, column 'patient grade': '2' differs"),
        (
            {"finding grade": ["4", ""]},
            "Row 2, column 'finding grade': '4' is above the label",
        ),
        ({"finding grade": ["1", "2"]}, "above the grade of every part"),
        ({"finding grade": ["7", ""]}, "'7' is not among the grades"),
        ({"size": ["", ""], "margin": ""}, "no view has a value"),
        ({"patient": ["", "P"]}, "leaves the case blank"),
    ],
)
def test_cases_that_contradict_themselves_are_refused_by_check(tmp_path, edit, message):
    case = {
        "patient": "P",
        "age": 50,
        "size": [9, 12],
        "margin": "lobed",
        "patient grade": "3",
    }
    frame = pd.concat([pd.DataFrame(case | edit), findings(30, seed=0)[0]])
    with pytest.raises(ValueError, match=message):
        settings_of(tmp_path, frame, **BY_CASE).check()


def test_a_label_may_stand_once_in_a_case_or_come_from_its_parts(tmp_path):
    frame, own = findings(30, seed=0)
    expected = (frame["patient grade"] - 1).tolist()
    frame["patient grade"] = frame["patient grade"].mask(frame.patient.duplicated())
    assert (
        own_data.load(settings_of(tmp_path, frame, **BY_CASE)).codes.tolist()
        == expected
    )
    frame["finding grade"] = own
    settings = settings_of(tmp_path, frame, **BY_CASE | {"label": "finding grade"})
    assert own_data.load(settings).codes.tolist() == expected


def test_the_example_takes_another_label():
    table = own_data.load(own_data.Settings(label="surface"))
    assert table.classes == ["asphalt", "concrete", "timber"] and not table.ordered
    assert table.encoding.names == ["crack width", "rut depth", "scour", "tilt"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "bach"}, "Did you mean 'batch'"),
        ({"method": "oracle"}, "Unknown method 'oracle'"),
        ({"method": "batch", "label": "surface"}, "needs grades"),
        ({"case": "bridge", "label": "surface"}, "need grades"),
        ({"part_grades": "tilt"}, "one for each view"),
        ({"folds": 300}, "too few labelled"),
    ],
)
def test_settings_that_cannot_work_are_refused_by_check(changes, message):
    with pytest.raises(ValueError, match=message):
        own_data.Settings.parse(changes).check()


def bridges():
    return pd.read_csv(EXAMPLE, nrows=120).assign(age=np.arange(120) % 7)


@pytest.mark.slow
@pytest.mark.parametrize("method", sorted(METHODS))
def test_every_method_is_kept_and_repeats_its_answers(tmp_path, method):
    with only("constant", "likelihood", method):
        table, comparison = run(
            tmp_path, bridges(), **BRIDGES, method=method, shared="age"
        )
    assert comparison.method == method
    answers = predict(tmp_path, bridges())
    assert_repeats(answers, comparison)
    if method in ("batch", "likelihood"):
        assert answers.view_1_grade.isna().tolist() == np.isnan(table.X[:, 0]).tolist()
        deck_only = (answers.view_1_grade == "poor") & (answers.view_2_grade == "good")
        assert set(answers.cause[deck_only]) == {"crack width, rut depth, surface"}


@pytest.mark.slow
@only("constant", "ordinal", "likelihood")
def test_known_view_grades_are_used_and_checked(tmp_path):
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(150, 2)), columns=["a", "b"]
    )
    frame[["own a", "own b"]] = np.digitize(frame, [0, 1])
    frame["y"] = frame[["own a", "own b"]].max(axis=1)
    layout = {
        "label": "y",
        "views": "[[a], [b]]",
        "grades": "[0, 1, 2]",
        "method": "likelihood",
        "subject": "none",
    }
    for graded, verdict in (([], "unchecked"), (["own a", "own b"], "useful")):
        _, comparison = run(tmp_path, frame, **layout, part_grades=graded)
        assert set(report.checked_parts(comparison)[0].loc["verdict"]) == {verdict}
        assert comparison.predictions.view_1_grade.notna().all() == bool(graded)


@pytest.mark.slow
def test_a_readers_method_runs_only_when_it_is_named_again(tmp_path):
    (mine := tmp_path / "mine.py").write_text(MINE)
    frame = findings(60, seed=0)[0]
    _, comparison = run(
        tmp_path, frame, **BY_CASE, **INDEPENDENT, method=f"{mine}:make"
    )
    assert comparison.method == "mine.py:make"
    assert_repeats(predict(tmp_path, frame, method=f"{mine}:make"), comparison)
    mine.write_text(MINE.replace("3", "1"))
    with pytest.raises(ValueError, match="answers came out differently"):
        predict(tmp_path, frame, method=f"{mine}:make")

    mine.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    record = json.loads((tmp_path / "model.json").read_text())
    (tmp_path / "model.json").write_text(
        json.dumps(record | {"method": f"{mine}:make"})
    )
    with pytest.raises(ValueError, match=r"--method FILE\.py:function"):
        predict(tmp_path, frame)
    assert not (tmp_path / "ran").exists()


def test_a_kept_folder_still_gives_its_answers():
    """Never regenerate this folder: it stands for the runs that readers have."""
    answers = own_data.predict(KEPT, KEPT / "later.csv", {})
    kept = pd.read_csv(
        KEPT / "answers.csv", dtype={"prediction": str, "part_grade": str}
    )
    pd.testing.assert_frame_equal(
        answers[kept.columns], kept, check_dtype=False, atol=0.0011
    )


def test_a_folder_without_a_usable_model_says_why(tmp_path):
    folder = shutil.copytree(KEPT, tmp_path / "run")
    later = KEPT / "later.csv"
    with np.load(KEPT / "model.npz") as arrays:
        np.savez(
            folder / "model.npz", **{**arrays, "X": arrays["X"].astype(object)}
        )  # a pickle
    with pytest.raises(ValueError, match="damaged"):
        own_data.predict(folder, later, {})
    (folder / "model.json").write_text('{"format": 99}')
    with pytest.raises(ValueError, match="later release"):
        own_data.predict(folder, later, {})
    (folder / "model.json").unlink()
    with pytest.raises(ValueError, match=r"mcl run own_data -f .*parameters\.yml"):
        own_data.predict(folder, later, {})


@pytest.mark.slow
def test_the_page_for_classes_without_an_order():
    text = run_page("own_data", label="surface", **SMALL)
    assert "favours" in text and "the views have no grades of their own" in text


def in_the_book(language, word):
    cells = jupytext.read(root() / "notebooks/own_data.py").cells
    blocks = re.findall(
        rf"```{language}\n(.*?)```", "".join(c.source for c in cells), re.DOTALL
    )
    return next(block for block in blocks if word in block)


def commands_in_the_book(word):
    lines = re.split(
        r"^(?:uv run )?mcl ", in_the_book("bash", word), flags=re.MULTILINE
    )[1:]
    run, predict = (shlex.split(line.replace("\\\n", "")) for line in lines)
    quick = [
        word
        for name, value in (SMALL | INDEPENDENT).items()
        for word in ("-p", name, str(value))
    ]
    return run + quick, predict


@pytest.mark.slow
def test_the_books_python_runs_as_written(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE.parent, tmp_path / "mcl/datasets/data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(mcl_lab, "grade_table", partial(own_data.grade_table, **SMALL))
    exec(in_the_book("python", "grade_table"), names := {})
    assert names["later"].prediction.equals(names["result"].predictions.prediction)


@pytest.mark.slow
def test_the_books_recipe_runs_as_written(tmp_path, monkeypatch):
    commands = commands_in_the_book("runs/findings")
    shutil.copytree(EXAMPLE.parent, tmp_path / "mcl/datasets/data")
    monkeypatch.chdir(tmp_path)
    assert [main(command) for command in commands] == [0, 0]
    ours = pd.read_csv("runs/findings/predictions.csv")
    again = pd.read_csv("graded.csv")
    pd.testing.assert_frame_equal(again, ours[again.columns])
    assert "but no training row" in Path("runs/findings/own_data.html").read_text(
        "utf-8"
    )
