import re
import shlex

import pandas as pd
import pytest

from mcl_lab.runner.sources import root
from tests.pages import run_page

PAGE = (root() / "book/extend.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r"^uv run mcl run table1 (.*) -o ", PAGE, re.M)


@pytest.mark.slow
@pytest.mark.parametrize(("number", "method"), [(0, "forest.py:make"), (1, "likelihood")])
def test_the_recipes_work_with_their_own_parameters(number, method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "forest.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    wine = pd.DataFrame({"grade": [3, 4, 5] * 8, "acid": range(24), "subject": list("abcdef") * 4})
    wine.to_csv("wine.csv", index=False)
    words = shlex.split(COMMANDS[number])
    smaller = {"repeats": 1, "train_shares": 0.1, "protocols": "pair_first", "n_jobs": 1}
    run_page("table1", **dict(zip(words[1::3], words[2::3], strict=True)) | smaller, output_dir=".")
    assert method in set(pd.read_csv("results.csv").method)
    assert ("batch forests", "likelihood")[number] in (tmp_path / "table1.tex").read_text()
