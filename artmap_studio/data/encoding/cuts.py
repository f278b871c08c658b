"""The thresholds that a checklist may use in a column: round numbers, spread over the training values."""

import math
from decimal import Decimal
from functools import lru_cache

import numpy as np

_ENOUGH = 20_000  # values for the quantiles
_FEW_VALUES = 32  # a column with no more gets a threshold between every two
# One threshold lies between each two of these quantiles. The tails are finer, as rare extremes often matter most.
_TAIL = np.array([0.002, 0.006, 0.012, 0.02, 0.035, 0.05])
_QUANTILES = np.concatenate([_TAIL, np.linspace(0.075, 0.925, 24), 1 - _TAIL[::-1]])


def round_cuts(values: np.ndarray) -> tuple[float, ...]:
    """Rising thresholds, each with some of these finite values above it and some not."""
    ordered = np.sort(values[:: len(values) // _ENOUGH + 1])
    ordered[[0, -1]] = values.min(), values.max()
    marks = np.unique(ordered)
    if len(marks) > _FEW_VALUES:
        marks = np.unique(ordered[(_QUANTILES * (len(ordered) - 1)).round().astype(int)])
        marks = marks if len(marks) > 2 else np.unique([ordered[0], *marks, ordered[-1]])
    ends = marks.tolist()
    return tuple(map(roundest, ends, ends[1:]))


def roundest(low: float, high: float) -> float:
    """The number that is quickest to say, from `low` up to but not including `high`: 200 before 250 before 210."""
    if low <= 0 < high:
        return 0.0
    middle, finest = low / 2 + high / 2, math.floor(math.log10(high - low)) - 1
    for exponent in range(math.floor(math.log10(max(-low, high))), finest - 1, -1):
        for digit in (5, 1):
            near = round(middle / (digit * 10.0**exponent))
            for count in (near, near - 1):
                if low <= (number := float(f"{count * digit}e{exponent}")) < high:
                    return number
    return low


@lru_cache(4096)
def digits_of(number: float) -> float:
    """Its significant digits, with a last 5 counting as half of one."""
    digits = Decimal(repr(number)).normalize().as_tuple().digits
    return 0.0 if number == 0 else len(digits) - 0.5 * (digits[-1] == 5)
