"""Means over repeats with their 95% intervals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import t

NOISE = 1e-12  # differences this small come from rounding


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float  # NaN from a single repeat, or from repeats that are all alike
    repeats: int = 0

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval lies on that side of zero, else 0."""
        return int(np.sign(self.mean)) if abs(self.mean) > self.margin + NOISE else 0

    def times(self, factor: float) -> "Estimate":
        return Estimate(factor * self.mean, abs(factor) * self.margin, self.repeats)

    def widened(self, tries: int) -> "Estimate":
        """Allow for this being one of several tries (Bonferroni's correction)."""
        plain, strict = t.ppf([0.975, 1 - 0.025 / tries], self.repeats - 1)
        return Estimate(self.mean, float(self.margin * strict / plain), self.repeats)

    def word(self, above: str, below: str, unclear: str) -> str:
        """Choose the words that the interval supports."""
        return {1: above, -1: below, 0: unclear}[self.sign]

    def __format__(self, spec: str) -> str:
        """A final "*" in `spec` marks a clear difference, which rounding can hide."""
        if np.isnan(self.mean):
            return "–"
        mark = " *" if spec.endswith("*") and self.sign else ""
        spec = spec.removesuffix("*")
        # Means of counts often end in an exact 5, which rounding noise must not tip.
        mean = format(round(self.mean, 9), spec.replace(".", "z."))
        if np.isnan(self.margin):
            return mean
        margin = format(self.margin, spec.lstrip("+"))
        return f"{mean} ± {margin}{mark}"


def estimate(values: ArrayLike, *, overlap: float = 0.0, tries: int = 1) -> Estimate:
    """Student's interval for the mean, passing over NaN.

    `overlap`, the ratio of test to training rows, widens it for splits that share rows
    (Nadeau and Bengio's correction). `tries` widens it for being one of several.
    """
    sample = np.asarray(values, dtype=float)
    sample = sample[~np.isnan(sample)]
    if len(sample) < 2:
        return Estimate(float(sample[0]) if len(sample) else np.nan, np.nan)
    if sample[0] != 0 and np.ptp(sample) < NOISE:
        # Counts can tie by chance, and then say nothing of how much repeats vary.
        return Estimate(float(sample[0]), np.nan, len(sample))
    error = sample.std(ddof=1) * np.sqrt(1 / len(sample) + overlap)
    margin = float(t.ppf(0.975, len(sample) - 1) * error)
    plain = Estimate(float(sample.mean()), margin, len(sample))
    return plain.widened(tries) if tries > 1 else plain
