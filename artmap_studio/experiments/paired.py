"""Whether two variants differ by more than chance, from runs that were made on the same rows."""

import math
from collections.abc import Sequence
from statistics import fmean, variance


def paired_p(gaps: Sequence[float], overlap: float) -> float | None:
    """The two-sided p of a paired t test, with Nadeau and Bengio's correction for splits that share rows.

    `overlap` is the test rows of a split over the rows that were learned from. Without it, enough replications would
    make any gap look certain, though they are all of one table.
    """
    from scipy.special import stdtr

    if len(gaps) < 2:
        return None
    mean, spread = abs(fmean(gaps)), math.sqrt(variance(gaps) * (1 / len(gaps) + overlap))
    if spread < 1e-12:  # equal gaps say no more than their signs do
        return 1.0 if mean < 1e-12 else 2.0 ** (1 - len(gaps))
    return float(2 * stdtr(len(gaps) - 1, -mean / spread))


def holm(values: Sequence[float | None]) -> list[float | None]:
    """The p values, raised to allow for how many tests there are."""
    ranked = sorted((value, place) for place, value in enumerate(values) if value is not None)
    adjusted, highest = list(values), 0.0
    for rank, (value, place) in enumerate(ranked):
        adjusted[place] = highest = max(highest, min((len(ranked) - rank) * value, 1.0))
    return adjusted
