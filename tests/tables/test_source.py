import re

import numpy as np
import pandas as pd
import pytest

from mcl_lab.tables.source import load_own_source

WINE = "acid,Grade,colour\n1.5,3,red\n2,10,white\n2.5,5.0,red\n"


def load(tmp_path, text):
    path = tmp_path / "wine.csv"
    path.write_text(text)
    return load_own_source(path)


def test_grades_count_from_the_lowest_and_other_columns_are_features(tmp_path):
    source = load(tmp_path, WINE)
    assert source.X.tolist() == [[1.5, 1, 0], [2, 0, 1], [2.5, 1, 0]]
    assert (source.grades.tolist(), source.n_grades, source.population) == (
        [0, 7, 2],
        8,
        "wine",
    )
    assert len(set(source.subjects)) == 3


def test_a_subject_column_is_no_feature(tmp_path):
    source = load(tmp_path, WINE.replace("colour", "subject"))
    assert source.X.shape == (3, 1)
    assert source.subjects.tolist() == ["red", "white", "red"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WINE.replace("10", "good"), "must be whole numbers"),
        (WINE.replace("10", "3.5"), "must be whole numbers"),
        (WINE.replace("10", ""), "Row 3 of wine.csv has no grade"),
        (WINE.replace("10", "3").replace("5.0", "3"), "different labels"),
        (WINE.replace("10", "1000"), "span more than"),
        (WINE.replace("Grade", "quality"), "names 'grade'"),
        ("grade\n1\n2\n", "no feature column"),
    ],
)
def test_trouble_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize(
    "rows", ["ND,3,red", "-999,3,red", "2,-1,red", "2,3,Na", ",3,", "2,3", "Total,,"]
)
def test_a_message_names_no_parameter_that_the_page_lacks(tmp_path, rows):
    with pytest.raises(ValueError, match=r"^Row 26\b") as error:
        load(tmp_path, WINE + WINE.partition("\n")[2] * 7 + rows)
    assert not re.search(
        r"in missing|nominal|verbatim|insist|skip|\b[Ss]et ", str(error.value)
    )


def with_column(name, values):
    grades = np.repeat([1, 2, 3], 40)
    return pd.DataFrame({name: values, "grade": grades}).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("No", np.arange(120)),
        ("patient", np.arange(40).repeat(3)),
        ("bottle", np.random.default_rng(0).permutation(160)[:120]),
        ("sample_ID", np.random.default_rng(0).integers(10**6, size=120)),
    ],
)
def test_an_id_is_no_feature(tmp_path, name, values):
    with pytest.raises(ValueError, match=f"'{name}' of wine.csv looks like an id"):
        load(tmp_path, with_column(name, values))


@pytest.mark.parametrize("highest", [5, 100, 10**6])
def test_whole_measurements_are_features(tmp_path, highest):
    values = np.random.default_rng(0).integers(highest, size=120)
    source = load(tmp_path, with_column("acid", values))
    assert source.X[:, 0].tolist() == values.tolist()
