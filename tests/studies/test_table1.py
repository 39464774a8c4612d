import numpy as np
import pandas as pd
import pytest

from mcl_lab import draft, to_latex
from mcl_lab.studies.methods import FURTHER
from tests.pages import definitions, run_page, variables

QUICK = {"repeats": 2, "n_jobs": 1, "sample_factor": 0.2, "svm_c": 10, "svm_gamma": 0.2}
MINE = """
import mcl

def make(views, classes):
    return mcl.MaxCoupledLogit(views=views, classes=classes, decision="median")

make.title = "my_logit"
"""


def test_a_readers_text_stays_text_in_latex():
    frame = pd.DataFrame(
        {"my_&$%#{}~^\\<": ["1"]}, pd.MultiIndex.from_tuples([("[a]*", "b")])
    )
    text = to_latex(frame, "50%", "mine")
    assert (
        r"my\_\&\$\%\#\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}\textless{}"
        in text
    )
    assert r"\emph{{[}a]{*}}" in text
    assert "\\caption{50\\%}\n\\label{tab:mine}" in text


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
    text = run_page(
        "table1", **own, **QUICK, train_shares=0.5, output_dir=str(tmp_path / "out")
    )
    results = pd.read_csv(tmp_path / "out/results.csv")
    assert results.method.unique().tolist() == ["batch", "mine.py:make", "logit_exact"]
    errors = results.groupby("method").mae.apply(list)
    assert (
        errors["mine.py:make"] == errors["logit_exact"] != errors["batch"]
    )  # the same model
    latex = (tmp_path / "out/table1.tex").read_text()
    assert r"red-wine\_1-esl & " in latex
    assert r"batch & my\_logit &" in latex
    assert "my_logit" in text


@pytest.mark.slow
def test_every_further_method_runs():
    page = variables(
        "table1", pairs="esl-esl", methods=list(FURTHER), train_shares=0.5, **QUICK
    )
    errors = page.results.groupby("method").mae.mean()
    assert len(errors) == 9 and errors.idxmax() == "constant"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": "[bacth]"}, "Did you mean 'batch'"),
        ({"methods": "[mine.py:make, b/mine.py:make]"}, "same file name"),
        ({"pairs": "red-wine-esl"}, "Did you mean 'red-wine_1-esl'"),
        ({"pairs": "esl-esl"}, "No pair uses the source 'red-wine_1'"),
        ({"sources": "ESL.csv"}, "Two sources are called 'esl'"),
    ],
)
def test_what_cannot_work_is_named(own, changes, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b").mkdir()
    (tmp_path / "b/mine.py").write_text(MINE)
    with pytest.raises(ValueError, match=message):
        definitions("table1", **own | changes)


def test_a_run_records_the_readers_files(own, tmp_path, monkeypatch):
    monkeypatch.setattr(draft, "folder", None)  # and so again afterwards
    (folder := tmp_path / f"{draft.DRAFT}x").mkdir()
    monkeypatch.setenv(draft.VARIABLE, str(folder))
    definitions("table1", **own, output_dir=str(folder / "new"))
    assert list(draft.inputs(folder)) == [
        str(tmp_path / f) for f in ("Red-wine_1.csv", "mine.py")
    ]
