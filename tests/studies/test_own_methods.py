import pickle

import pytest

from mcl_lab.own_methods import OwnMethod

VIEWS = [slice(0, 1), slice(1, 2)]
MINE = """
from sklearn.tree import DecisionTreeClassifier
import mcl

def make(views, classes):
    tree = DecisionTreeClassifier()
    return mcl.MaxCoupledClassifier(tree, views=views, classes=classes)

def nothing(views, classes):
    pass
"""


def test_a_readers_method_is_seeded_and_travels_without_its_file(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    method = OwnMethod(f"{tmp_path}/mine.py:make")
    (tmp_path / "mine.py").unlink()
    model = pickle.loads(pickle.dumps(method)).build(VIEWS, [0, 1, 2], seed=7)
    assert method.name == "mine.py:make"
    assert (model.views, model.classes) == (VIEWS, [0, 1, 2])
    assert model.estimator.random_state == 7


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("mine.py:mkae", MINE, "Did you mean 'make'"),
        ("mine.py:nothing", MINE, "must return an estimator"),
        ("mine.py:make", "def make(:", "mine.py failed: SyntaxError"),
        ("yours.py:make", MINE, "no file"),
    ],
)
def test_trouble_is_named(tmp_path, name, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        OwnMethod(f"{tmp_path}/{name}").build(VIEWS, [0, 1, 2], seed=7)
