import re
import shlex
from functools import cache

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from mcl_lab import sources
from mcl_lab.sources import root
from tests.pages import run_page, variables

PAGE = (root() / "book/extend.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r"^uv run mcl run table1 (.*) -o ", PAGE, re.M)
EDITS = re.findall(
    r"^## ([\w ]+)\n\nIn \[`(\w+)`\].*?```diff\n(.*?)```", PAGE, re.M | re.S
)
SMALL = {
    "table1": {"pairs": "esl-esl", "train_shares": 0.5, "protocols": "pair_first"}
    | {"sample_factor": 0.2, "svm_c": 10, "svm_gamma": 0.2},
    "pollen": {
        "taxa": "[alnus, betula, carpinus]",
        "rounds": 2,
        "selection": "per_view",
    },
}
NEW_NAMES = {"Add a method": "batch forests", "Add a rule": "your rule"}


def outputs(source, name, folder):
    """What a page gives: its text, the contents of its figure, its comparisons and its LaTeX."""
    parameters = SMALL[name] | {"repeats": 2, "n_jobs": 1}
    page = variables(source, **parameters, output_dir=str(folder))
    lines = [
        list(line.get_xydata().ravel()) for ax in page.fig.axes for line in ax.lines
    ]
    labels = [text.get_text() for text in page.fig.findobj(plt.Text)]
    files = [folder / "comparisons.csv", *folder.glob("*.tex")]
    return [
        page.shown,
        str([lines, labels]),
        *(file.read_text(encoding="utf-8") for file in files),
    ]


@pytest.fixture(scope="module")
def unedited(tmp_path_factory):
    return cache(lambda name: outputs(name, name, tmp_path_factory.mktemp(name)))


@pytest.mark.long
@pytest.mark.parametrize("number", range(4))
def test_an_edit_of_one_cell_reaches_every_output(number, unedited, tmp_path):
    title, name, diff = EDITS[number]
    lines = diff.splitlines(keepends=True)
    before, after = (
        "".join(x[1:] for x in lines if x[0] in kept) for kept in (" -", " +")
    )
    text = sources.locate(name).read_text(encoding="utf-8")
    assert text.count(f"\n{before}") == 1
    (tmp_path / "mine.py").write_text(
        text.replace(f"\n{before}", f"\n{after}"), encoding="utf-8"
    )
    assert sources.is_edited(sources.read_source(tmp_path / "mine.py"))
    edited = outputs(tmp_path / "mine.py", name, tmp_path / "mine")
    for original, changed in zip(unedited(name), edited, strict=True):
        assert changed != original and NEW_NAMES.get(title, "") in changed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "method"), [(0, "forest.py:make"), (1, "likelihood")]
)
def test_the_recipes_work_with_their_own_parameters(
    number, method, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "forest.py").write_text(
        re.search(r"```python\n(.*?)```", PAGE, re.S)[1]
    )
    wine = pd.DataFrame(
        {"grade": [3, 4, 5] * 8, "acid": range(24), "subject": list("abcdef") * 4}
    )
    wine.to_csv("wine.csv", index=False)
    words = shlex.split(COMMANDS[number])
    smaller = {
        "repeats": 1,
        "train_shares": 0.1,
        "protocols": "pair_first",
        "n_jobs": 1,
    }
    run_page(
        "table1",
        **dict(zip(words[1::3], words[2::3], strict=True)) | smaller,
        output_dir=".",
    )
    assert method in set(pd.read_csv("results.csv").method)
    assert ("batch forests", "likelihood")[number] in (
        tmp_path / "table1.tex"
    ).read_text()
