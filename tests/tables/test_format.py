"""What model.json holds is what plain.STORED lists, and changes only on purpose."""

import hashlib
import json

import numpy as np
import pytest
from sklearn.pipeline import Pipeline

from mcl._fitting import OneClassModel
from mcl_lab.tables.contest import Contest
from mcl_lab.tables.fit import Fit
from mcl_lab.tables.methods import METHODS, SVM_ROWS
from mcl_lab.tables.model import FORMAT, Record
from mcl_lab.tables.plain import STORED, attributes, from_plain, to_plain
from mcl_lab.tables.run import Settings, load
from mcl_lab.tables.unlike import Summary

# What a fit remembers of single rows, and which views' grades it would withhold. No
# answer of a table's model needs these.
LEFT_OUT = {
    "assignments_",
    "labeled_iter_",
    "labeled_by_",
    "transduction_",
    "taught_",
    "_never_alone",
}
SHAREABLE = [name for name in METHODS if name != "svm"]


@pytest.fixture(scope="module")
def example():
    """The example's rows, and a layout under which no method uses an SVM."""
    settings = Settings(folds=2, repeats=1)
    contest = Contest(load(settings), settings)
    return contest.rows, contest.design.model_copy(update={"n_cases": SVM_ROWS + 1})


@pytest.fixture(scope="module")
def fits(example):
    rows, design = example
    return {name: Fit(METHODS[name], design).learn(rows) for name in SHAREABLE}


def objects_in(value):
    if type(value) in STORED:
        yield value
        yield from objects_in(list(attributes(value).values()))
    elif isinstance(value, list | Pipeline):
        for item in value:
            yield from objects_in(item)


def test_the_list_has_every_attribute_of_every_estimator(example, fits):
    rows, design = example
    of_cases = design.model_copy(update={"by_case": True})
    models = [fit.model for fit in fits.values()]
    models += [Fit(METHODS["likelihood"], of_cases).learn(rows).model, OneClassModel(0)]
    found = {kind: set() for kind in STORED}
    for value in objects_in(models):
        found[type(value)] |= attributes(value).keys() - LEFT_OUT
    assert found == {kind: set(names) for kind, names in STORED.items()}


def field_names(model):
    schema = model.model_json_schema()
    parts = {model.__name__: schema, **schema["$defs"]}
    return {name: sorted(part["properties"]) for name, part in parts.items()}


def test_the_format_has_its_number():
    """If this fails, raise FORMAT, and give the earlier models a migration."""
    names = {kind.__name__: sorted(names) for kind, names in STORED.items()}
    names |= field_names(Record) | field_names(Summary)
    checksum = hashlib.sha256(json.dumps(names, sort_keys=True).encode()).hexdigest()
    assert (FORMAT, checksum[:12]) == (4, "984e790732bf")


@pytest.mark.parametrize("name", SHAREABLE)
def test_an_estimator_comes_back_with_its_answers(example, fits, name):
    rows, design = example
    X = rows.X.copy()
    X[::3, 0] = np.nan  # a gap that training never had
    stored = json.dumps(to_plain(fits[name].model))
    again = Fit(METHODS[name], design, from_plain(json.loads(stored)))
    expected = fits[name].answer(X, rows.cases)
    np.testing.assert_allclose(again.answer(X, rows.cases).scores, expected.scores)


@pytest.mark.parametrize("name", sorted(set(SHAREABLE) - {"trees"}))
def test_no_estimator_grows_with_the_rows(example, fits, name):
    rows, design = example
    small = Fit(METHODS[name], design).learn(rows.take(np.arange(120)))
    texts = [json.dumps(to_plain(fit.model)) for fit in (small, fits[name])]
    assert texts[1].count(",") < 1.1 * texts[0].count(",")


def test_the_trees_store_no_median(example):
    rows, design = example
    is_whole = ~np.isnan(rows.X).any(axis=1) & (rows.codes >= 0)
    whole = rows.take(np.flatnonzero(is_whole)[:151])  # odd, so a row has the median
    whole = whole._replace(X=whole.X + np.random.default_rng(0).random(whole.X.shape))
    model = Fit(METHODS["trees"], design).learn(whole).model
    stored = json.dumps(to_plain(model))
    assert np.isin(model._fills, whole.X).any()
    assert not [value for value in whole.X.ravel().tolist() if repr(value) in stored]
