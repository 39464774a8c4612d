import numpy as np
import pandas as pd
import pytest

from mcl_lab.runner.runs import settings_for
from mcl_lab.studies.table1 import latex
from mcl_lab.studies.table1.floor import esl_table
from tests.pages import run_page

QUICK = {"repeats": 2, "n_jobs": 1, "sample_factor": 0.2, "svm_c": 10, "svm_gamma": 0.2}
MINE = """
import mcl

def make(views, classes):
    return mcl.MaxCoupledLogit(views=views, classes=classes, decision="median")

make.title = "my_logit"
"""


def test_three_published_cells_lie_below_the_floor():
    values = esl_table().value
    assert values.iloc[2] == "18.1"
    assert values["Standard errors below that floor"].tolist() == ["1.6", "3.2", "4.0"]


def test_a_readers_text_stays_text_in_latex():
    frame = pd.DataFrame({"my_&$%#{}~^\\<": ["1"]}, pd.MultiIndex.from_tuples([("[a]*", "b")]))
    text = latex.table(frame, "50%")
    assert r"my\_\&\$\%\#\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}\textless{}" in text
    assert r"{[}a]{*} & b & 1 \\" in text and r"\caption{50\%}" in text


@pytest.fixture
def own(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 2)), columns=["acid", "sugar"])
    table["grade"] = 3 + np.digitize(table.acid, [-0.5, 0.5])
    table.loc[::9, "sugar"] = np.nan
    table.to_csv(tmp_path / "Red-wine_1.csv", index=False)
    (tmp_path / "mine.py").write_text(MINE)
    return {
        "methods": f"[batch, {tmp_path}/mine.py:make, logit_exact]",
        "sources": str(tmp_path / "Red-wine_1.csv"),
        "pairs": "red-wine_1-esl",
    }


@pytest.mark.slow
def test_a_student_extends_the_table(own, tmp_path):
    text = run_page("table1", **own, **QUICK, train_shares=0.5, output_dir=str(tmp_path / "out"))
    results = pd.read_csv(tmp_path / "out/results.csv")
    assert results.method.unique().tolist() == ["batch", "mine.py:make", "logit_exact"]
    errors = results.groupby("method").mae.apply(list)
    assert errors["mine.py:make"] == errors["logit_exact"] != errors["batch"]  # the same model
    assert text.count("not testable") == 5 and "published, %" not in text
    latex = (tmp_path / "out/table1.tex").read_text()
    assert r"red-wine\_1-esl & recurring subjects" in latex and r"batch & my\_logit &" in latex


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": "[bacth]"}, "Did you mean 'batch'"),
        ({"methods": "[a/mine.py:make, b/mine.py:make]"}, "same file name"),
        ({"pairs": "red-wine-esl"}, "Did you mean 'red-wine_1-esl'"),
        ({"pairs": "esl-esl"}, "No pair uses the source 'red-wine_1'"),
        ({"sources": "ESL.csv"}, "two sources are called 'esl'"),
    ],
)
def test_what_cannot_work_is_named(own, changes, message):
    with pytest.raises(ValueError, match=message):
        settings_for("table1", own | changes)


def test_a_run_records_the_readers_files(own):
    files = settings_for("table1", own).data_files()
    assert [file.name for file in files] == ["Red-wine_1.csv", "mine.py"]
