"""How much more alike some pairs of rows are than others.

A resemblance is 1 - (mean difference within the pairs) / (mean difference within the pairs that they are compared
with). So 0 is no more alike and 1 is the same. For rows of one subject it is the intraclass correlation, and for
neighbours in a series the autocorrelation. Numbers differ by their squared difference in rank.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artmap_studio.data.schema.columns import ColumnSchema
from artmap_studio.data.units.cases import Cases

Pairs = tuple[np.ndarray, np.ndarray]
MOST_PAIRS = 2_000
_SURE = 4.5  # standard errors: many columns are tried, in many tables
_FEWEST_PAIRS = 8


@dataclass(frozen=True, eq=False)
class Resemblance:
    by_column: np.ndarray
    certain: bool  # it is beyond chance

    @property
    def mean(self) -> float:
        """0 unless it is beyond chance."""
        return float(self.by_column.mean()) if self.certain else 0.0

    def columns(self, least: float, most: float = np.inf) -> int:
        """How many columns are as alike as this."""
        return int(np.count_nonzero((least <= self.by_column) & (self.by_column <= most))) if self.certain else 0


NONE = Resemblance(np.zeros(0), False)


class Sketch:
    """Some columns of some rows, ready to be compared. Pairs count along `places`."""

    def __init__(self, cases: Cases, places: np.ndarray, columns: Sequence[ColumnSchema]) -> None:
        self.names = np.array([column.name for column in columns], object)
        self.is_text = np.array([column.kind == "category" for column in columns], bool)
        self.values = np.empty((len(places), len(columns)), np.float32)
        for place, column in enumerate(columns):
            if column.kind == "category":
                self.values[:, place] = np.unique(cases.keys(column, places), return_inverse=True)[1]
            else:
                self.values[:, place] = _ranks(cases.numbers(column.name, places))

    def differences(self, pairs: Pairs) -> np.ndarray:
        steps = self.values[pairs[0]] - self.values[pairs[1]]
        return np.where(self.is_text, steps != 0, steps**2)

    def resemblance(self, pairs: Pairs, others: Pairs, without: str | None = None) -> Resemblance:
        kept = self.names != without
        return _resemblance(self.differences(pairs)[:, kept], self.differences(others)[:, kept])


def class_resemblance(y: np.ndarray, pairs: Pairs, sure: float = _SURE) -> float:
    """Cohen's kappa between the pairs' classes, or 0 unless it is `sure` standard errors beyond chance."""
    if len(pairs[0]) < _FEWEST_PAIRS:
        return 0.0
    shares = np.bincount(y[np.concatenate(pairs)]) / (2 * len(pairs[0]))
    by_chance = float((shares**2).sum())
    if by_chance > 1 - 1e-9:
        return 0.0
    gain = float(np.mean(y[pairs[0]] == y[pairs[1]])) - by_chance
    variance = (by_chance + by_chance**2 - 2 * (shares**3).sum()) / len(pairs[0])
    return gain / (1 - by_chance) if gain > sure * abs(variance) ** 0.5 else 0.0


def successive(order: np.ndarray, *same: np.ndarray) -> Pairs:
    """Each row of `order` with the next one, where the two agree in each of `same`."""
    return agreeing((order[:-1], order[1:]), *same)


def agreeing(pairs: Pairs, *same: np.ndarray) -> Pairs:
    for values in same:
        agree = values[pairs[0]] == values[pairs[1]]
        pairs = pairs[0][agree], pairs[1][agree]
    return pairs


def thinned(pairs: Pairs) -> Pairs:
    step = len(pairs[0]) // MOST_PAIRS + 1
    return pairs[0][::step], pairs[1][::step]


def by_keys(order: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """`order` sorted by the first key, then by the next. Ties stay as they were."""
    return order[np.lexsort([key[order] for key in reversed(keys)])]


def _resemblance(within: np.ndarray, usual: np.ndarray) -> Resemblance:
    if min(len(within), len(usual)) < _FEWEST_PAIRS:
        return NONE
    varied = np.count_nonzero(usual, axis=0) >= min(20, len(usual) / 4)  # a rare value tells too little
    if not varied.any():
        return NONE
    scale = usual[:, varied].mean(axis=0)
    within, usual = within[:, varied] / scale, usual[:, varied] / scale
    by_column = 1 - within.mean(axis=0)
    variance = sum(each.mean(axis=1).var() / len(each) for each in (within, usual))
    return Resemblance(by_column, bool(by_column.mean() > _SURE * variance**0.5))


def _ranks(numbers: np.ndarray) -> np.ndarray:
    """From 0 to 1. Ties share theirs, and a missing number is in the middle."""
    _, codes, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    missing = np.isnan(numbers)
    return np.where(missing, 0.5, (np.cumsum(counts) - counts / 2)[codes] / max(1, int(np.count_nonzero(~missing))))
