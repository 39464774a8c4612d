import subprocess
import sys

import pytest

import mcl


@pytest.mark.slow
def test_names_are_imported_on_first_use():
    code = "import sys, mcl; print('sklearn' in sys.modules, mcl.features.__name__)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["False", "mcl.features"]


def test_every_public_name_is_there_and_no_other():
    names = {}
    exec("from mcl import *", names)
    assert set(names) - {"__builtins__"} == set(mcl.__all__) <= set(dir(mcl))
    with pytest.raises(AttributeError, match="no attribute 'MaxCoupledLogti'"):
        _ = mcl.MaxCoupledLogti


@pytest.mark.slow
def test_the_data_sets_come_with_a_bare_import_and_without_the_lab():
    code = "import sys, mcl; X = mcl.datasets.load_esl().X; "
    code += "print(len(X), 'mcl_lab' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["488", "False"]
