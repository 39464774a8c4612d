"""By default the answer is a good one, and the model can be shared."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import mcl_lab
from mcl.datasets.shipped import EXAMPLE
from mcl_lab.tables import contest, show
from mcl_lab.tables.fit import Fit
from mcl_lab.tables.settings import EXAMPLE as BRIDGES
from tests.tables.rivals import only
from tests.tables.test_own_data import SMALL

LAYOUT = {"label": "y", "views": [["a"], ["b"]]} | SMALL


def normal(n, seed=0):
    return pd.DataFrame(
        np.random.default_rng(seed).normal(size=(n, 2)), columns=["a", "b"]
    )


def rings(n, seed=0):
    frame = normal(n, seed)
    return frame.assign(y=np.where(np.hypot(frame.a, frame.b) > 1.2, "out", "in"))


@pytest.fixture(scope="module")
def curved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return mcl_lab.grade_table(rings(400), **LAYOUT, output_dir=folder), folder


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_default_model_learns_a_curve_and_answers_alone_without_a_fit(
    curved, tmp_path, monkeypatch
):
    shutil.copy(curved[1] / "model.json", tmp_path)
    monkeypatch.delattr(Fit, "learn")
    later = rings(300, seed=1)
    assert (
        mcl_lab.load_run(tmp_path).predict(later).prediction == later.y
    ).mean() > 0.95


def test_the_model_holds_no_row(curved):
    text = (curved[1] / "model.json").read_text()
    is_there = rings(400)[["a", "b"]].map(lambda value: str(value)[:12] in text)
    assert not is_there.any(axis=None)
    assert not (curved[1] / "model.npz").exists()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_model_names_nothing_that_only_one_subject_has(tmp_path):
    frame = rings(200).assign(
        who=np.arange(100).repeat(2), job=["nurse", "clerk"] * 100
    )
    frame["income"] = np.random.default_rng(0).integers(20_000, 90_000, 100).repeat(2)
    own = {"job": "mayor", "income": 412_345, "note": "famous", "fee": 7654.25}
    for name, value in own.items():
        frame.loc[:1, name] = value
    layout = LAYOUT | {"views": [["a", *own], ["b"]], "subject": "who"}
    result = mcl_lab.grade_table(frame, **layout, output_dir=tmp_path)

    text = (tmp_path / "model.json").read_text()
    assert "nurse" in text
    assert [value for value in own.values() if str(value) in text] == []
    assert [income for income in frame.income if f"{income}.0," in text] == []
    later = mcl_lab.load_run(tmp_path).predict(frame)
    assert later.review.tolist() == (frame.who == 0).tolist()
    same = later.columns.drop("who")
    assert later[same].equals(result.predictions[same])


def test_a_model_can_name_no_other_class(curved, tmp_path):
    content = json.loads((curved[1] / "model.json").read_text()) | {
        "fitted": {"Path": {}}
    }
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(ValueError, match="damaged"):
        mcl_lab.load_run(tmp_path).predict(rings(5))


@pytest.mark.filterwarnings("ignore::UserWarning")
@only("constant", "logistic", "svm", "product")  # of which the SVM alone draws curves
def test_an_svm_that_wins_answers_only_if_it_is_named(tmp_path):
    layout = LAYOUT | {"folds": 5, "output_dir": tmp_path}
    result = mcl_lab.grade_table(rings(200), **layout)
    assert result.method != "svm" and not (tmp_path / "model.npz").exists()
    assert re.fullmatch(
        "You would do clearly better with SVM.* holds your training rows.* to svm.",
        show.answer(result, is_example=False)[-1],
    )
    later = mcl_lab.load_run(tmp_path).predict(rings(200))
    assert later.equals(result.predictions[later.columns])

    result = mcl_lab.grade_table(rings(60), **LAYOUT, method="svm", output_dir=tmp_path)
    assert "model.npz holds them" in show.sharing(result)
    assert mcl_lab.load_run(tmp_path).predict(rings(5)).equals(result.predict(rings(5)))


@pytest.mark.parametrize(
    ("means", "chosen"),
    [
        ((0.30, 0.29, 0.28), "simple"),
        ((0.50, 0.29, 0.28), "other"),
        ((0.50, 0.49, 0.28), "other"),
        ((0.30, 0.50, 0.50), "simple"),
    ],
)
def test_a_simple_method_answers_unless_it_is_clearly_beaten(means, chosen):
    noise = np.random.default_rng(0).normal(0, 0.03, (15, 3))
    errors = pd.DataFrame(noise + means, columns=["simple", "other", "svm"])
    assert contest.choose(errors, 0.25, ["simple"], ["svm"]) == chosen


def test_cases_without_a_finding_get_the_lowest_grade_though_their_rows_are_copies():
    rng = np.random.default_rng(0)
    y = np.repeat([1, 2, 2, 3, 4], 30)
    cases = pd.DataFrame({"id": range(150), "y": y, "age": rng.integers(40, 80, 150)})
    cases["spot"] = np.where((y == 2) | (y > 2) & (rng.random(150) < 0.5), "X", "")
    cases["lump"] = np.where(y > 2, "X", "")
    layout = {
        "views": [["spot", "lump"]],
        "grades": [1, 2, 3, 4],
        "case": "id",
        "shared": "age",
    }
    answers = mcl_lab.grade_table(
        pd.concat([cases, cases], ignore_index=True), **LAYOUT | layout
    ).predictions
    assert set(answers.prediction[answers.label == "1"]) == {"1"}


@pytest.mark.parametrize("method", ["likelihood", "online"])
@only("constant", "likelihood", "online")
def test_every_grade_has_a_probability_and_a_sensitivity(method):
    result = mcl_lab.grade_table(EXAMPLE, **BRIDGES, **SMALL, method=method)
    rows = result.predictions.query("label != '' and not review")
    chances = rows[[f"probability_{grade}" for grade in BRIDGES["grades"]]]
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-4)
    shares = rows.label.value_counts(normalize=True)[BRIDGES["grades"]]
    np.testing.assert_allclose(chances.mean(), shares, atol=0.05)
    poor = result.predictions.query("label == 'poor'").held_out_prediction
    assert result.confusion.loc["poor", "fair"] == (poor == "fair").sum()
    assert (
        show.confusion(result)[0].sensitivity["true poor"]
        == f"{(poor == 'poor').mean():.0%}"
    )


@pytest.mark.filterwarnings("error")
@only("constant", "ordinal", "likelihood")
def test_a_view_of_one_tick_shows_its_effect_and_is_missed_when_it_is_lost():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": rng.uniform(0.1, 10, 200), "b": rng.choice(["X", ""], 200)}
    )
    frame["y"] = np.maximum(frame.a > 7, 2 * (frame.b == "X"))
    result = mcl_lab.grade_table(frame, **LAYOUT, grades=[0, 1, 2], empty="lowest")
    assert result.drivers.weight.iloc[1] > 1
    assert result.table.columns.filled.iloc[1] == (frame.b == "X").sum()
    with pytest.warns(UserWarning, match="'b' has no tick"):
        assert result.predict(frame.assign(b="")).review.all()
    assert not result.predict(
        frame.assign(a=frame.a.mask(frame.index == 0, 0))
    ).review.any()


def test_every_figure_is_over_rows_though_the_folds_differ_in_size():
    sizes = [100, 5, 5, 5, 5]
    frame = normal(120).assign(who=np.repeat(range(5), sizes))
    is_flipped = (frame.who == 0) & (frame.index % 3 == 0)
    frame["y"] = ((frame.a > 0) ^ is_flipped).astype(int)
    layout = LAYOUT | {"subject": "who", "folds": 5, "method": "logistic"}
    result = mcl_lab.grade_table(frame, **layout)
    rows = result.predictions
    wrong = (rows.label != rows.held_out_prediction).mean()
    of_folds = result.errors.query("method == 'logistic'").error.mean()
    assert abs(wrong - of_folds) > 0.1

    scores = show.scores(result).loc["logistic"]
    assert [scores.error, scores["all repeats"]] == pytest.approx([wrong, wrong])
    assert result.comparisons["logistic", "constant"].first == pytest.approx(wrong)
    assert f"right {1 - wrong:.0%} of" in "".join(show.answer(result, is_example=False))


def test_views_of_one_class_each_favour_none():
    frame = normal(40).assign(y=["p", "q"] * 20)
    frame = frame.assign(
        a=frame.a.where(frame.y == "p"), b=frame.b.where(frame.y == "q")
    )
    assert show.drivers(mcl_lab.grade_table(frame, **LAYOUT))[0].empty
