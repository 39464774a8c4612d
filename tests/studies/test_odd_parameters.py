"""Pages at the edges of their parameters."""

import pytest

from tests.pages import definitions, run_page

TAXA = {"taxa": "[alnus, picea, Fagus]"}
ESL = {"pairs": "esl-esl"}
ONE_SVM = {"svm_c": 1, "svm_gamma": 1, "sample_factor": 0.1}
CASES = [
    (
        "table1",
        ESL | ONE_SVM | {"train_shares": 0.05, "single_share": 0, "unit": "range"},
    ),
    (
        "table1",
        ESL | ONE_SVM | {"single_share": 1, "repeats": 2, "protocols": "pair_first"},
    ),
    ("table1", ESL | ONE_SVM | {"methods": "likelihood", "protocols": "subject_first"}),
    ("coupling", ESL | {"single_shares": 0, "train_share": 0.05}),
    (
        "pollen",
        TAXA | {"rounds": 3, "min_pool_size": 999, "joint_view": True, "repeats": 2},
    ),
    ("choices", ESL | TAXA | {"pollen_repeats": 1, "rounds": 0}),
    (
        "dependence",
        TAXA
        | {
            "rounds": 0,
            "labels_per_class": 2,
            "map_labels": 1,
            "dependences": 1,
            "penalties": 1,
        }
        | {"taxa_sets": 1, "repeats_per_set": 1},
    ),
]


@pytest.mark.long
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("name", "parameters"), CASES)
def test_odd_parameters_give_a_page(name, parameters):
    words = run_page(name, **{"repeats": 1, "n_jobs": 1} | parameters).lower().split()
    assert "figure" in words or "table" in words
    assert not {"nan", "nan%", "+nan", "inf"} & {word.strip(".,()") for word in words}


@pytest.mark.slow
def test_pollen_says_when_no_image_was_left_to_label():
    sizes = {"images_per_class": 20, "labels_per_class": 10, "rounds": 2}
    text = run_page("pollen", **TAXA, **sizes, repeats=1, n_jobs=1)
    assert "co-training had labelled 0 more rows" in text


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("table1", ESL | {"protocols": "[rows_one]"}, "protocol"),
        ("table1", ESL | {"unit": "percent"}, "unit"),
        ("pollen", TAXA | {"selection": "best"}, "selection"),
        ("pollen", TAXA | {"confusion": "test"}, "confusion"),
        ("pollen", TAXA | {"labels_per_class": "[15, 150]"}, "150 labels per class"),
    ],
)
def test_a_bad_value_is_refused_before_the_loop(name, parameters, message):
    with pytest.raises(ValueError, match=message):
        definitions(name, **parameters)
