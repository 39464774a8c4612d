import pandas as pd

from mcl.datasets import load_esl
from mcl_lab.studies.shared import repeats
from mcl_lab.studies.shared.methods import find


def run(*methods, seed=0):
    design = repeats.Sampling("esl-esl", sample_factor=0.2)
    repeat = repeats.Repeat(design, [find(name) for name in methods], 0, seed)
    table = repeats.run_repeats([repeat], {"esl-esl": [load_esl()] * 2}, 1, "")[0]
    return table.drop(columns="seconds")


def test_notebooks_share_identical_fits_and_no_others(tmp_path, monkeypatch):
    alone = run("constant", "logit_exact")
    monkeypatch.setenv("MCL_SHARED_FITS", str(tmp_path))
    run("logit_exact")
    tuned, tune = [], repeats.tune

    def spy(samples, methods, *rest):
        tuned.append([method.name for method in methods])
        return tune(samples, methods, *rest)

    monkeypatch.setattr(repeats, "tune", spy)
    pd.testing.assert_frame_equal(run("constant", "logit_exact"), alone, check_exact=True)
    run("logit_exact", seed=1)
    assert tuned == [["constant"], ["logit_exact"]]
