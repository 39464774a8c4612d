"""What ESL's least possible error says about the published Table 1. No parameter changes it."""

import numpy as np

from mcl.datasets import load_esl
from mcl_lab import page
from mcl_lab.studies.shared import published
from mcl_lab.studies.shared.style import NAMES
from mcl_lab.studies.table1.floor import Floor, least_error

ROW = published.TABLE1["all"]["esl-esl"]


def _floor(single_share: float = published.TABLE1_SINGLE_SHARE) -> Floor:
    return least_error([load_esl()] * 2, single_share)


def headline() -> str:
    floor = 100 * _floor().absolute_error
    below = ROW[floor > ROW]
    return (
        "One of the paper's data sets, ESL, has applicants with the same scores and different "
        f"grades, so no predictor can expect an error under {floor:.1f} on it, as mean absolute "
        f'error × 100. If that is the paper\'s undefined "%", its published '
        f"{page.listed(f'{value}%' for value in below)} lie below this floor."
    )


def argument() -> list[str]:
    esl, floor = load_esl(), _floor()
    least = 100 * floor.absolute_error
    below = ROW[least > ROW]
    n_test = round(len(esl.X) * (1 - published.TABLE1_TRAIN_SHARE))
    noise = 100 * floor.spread / np.sqrt(n_test)
    cells = page.listed(f"{NAMES[method]} ({value}%)" for method, value in below.items())
    distances = page.listed(f"{(least - value) / noise:.1f}" for value in below)
    alone, paired = (100 * _floor(share).absolute_error for share in (1, 0))
    return [
        f"On ESL with ESL, the least expected error is {alone:.1f} for one view, {paired:.1f} for "
        f"two, and {least:.1f} in the paper's mix of {published.TABLE1_SINGLE_SHARE:.0%} "
        "single-view samples, all in grades × 100.",
        f"If the % is MAE × 100, then {len(below)} published cells of that row lie below this "
        f"floor: {cells}. One test set of {n_test} samples has a standard error of {noise:.1f}, "
        f"and they are {distances} standard errors below. Luck could explain a gap of up to about "
        "two, but only for a predictor that was already the best possible.",
        "If it is the share of wrong grades, the floor is "
        f"{floor.share_wrong:.1%}, and {(100 * floor.share_wrong > ROW).sum()} cells lie below it.",
        f"If it is MAE as a share of the scale, the floor is {least / (esl.n_grades - 1):.1f}% and "
        f"rules nothing out. But the published {ROW.max()}% of {NAMES[ROW.idxmax()]} is then "
        f"{ROW.max() / 100 * (esl.n_grades - 1):.1f} grades, where always answering the median "
        f"grade costs {floor.constant_error:.1f}.",
    ]


def mixed_designs() -> str:
    implied = published.implied_two_view_shares()
    return (
        "The published cells also do not fit one mix of samples. A whole-set error is a weighted "
        "mean of its two parts, and the triples whose parts differ by ten or more imply two-view "
        f"shares from {implied.min():z.0%} to {implied.max():.0%}, though the paper states one "
        "single-view percentage for all."
    )
