"""95% intervals that count independent units, such as patients, rather than rows.

Every figure here is a share. Its interval is Wilson's, taken at the number of independent rows that would be as
precise as the rows at hand (Korn and Graubard, 1998). Where each row is its own unit, that is Wilson's as it stands.
"""

from typing import Any, NamedTuple

import numpy as np

from artmap_studio.evolution.sampling import z_value

Z = z_value(0.95)
# Units in which all rows go wrong together may be rare enough to be missing from a test set. So this much of one is
# assumed, which matters only while there are few errors.
_DOUBT = 0.25


class Estimate(NamedTuple):
    """A figure and its 95% interval. All are NaN where no row bears on it."""

    value: float
    low: float
    high: float

    @property
    def known(self) -> bool:
        return self.value == self.value


def wilson(share: float, rows: float) -> Estimate:
    if not rows > 0 or share != share:
        return Estimate(share, np.nan, np.nan)
    extra = Z**2 / rows
    middle, reach = share + extra / 2, (extra * share * (1 - share) + extra**2 / 4) ** 0.5
    low, high = (middle - reach) / (1 + extra), (middle + reach) / (1 + extra)
    return Estimate(share, min(max(low, 0.0), share), max(min(high, 1.0), share))


def critical_value(units: Any) -> Any:
    """Student's t at 95%, for a variance from this many units. It is Fisher's series, as scipy is slow to load."""
    step = 1 / np.maximum(units - 1, 1)
    return np.polyval([1.589534, 2.55585, 2.822499, 2.372271, Z], step)


def effective_rows(share: Any, variance: Any, rows: Any, units: Any) -> Any:
    """How many independent rows would give a share this `variance`. Each argument is a number or an array.

    `rows` and `units` are Kish's counts: the answer if rows are independent, and if a unit's rows all agree.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = share * (1 - share)
        measured = np.where(variance > 1e-18, spread / variance, np.inf)
        cautious = (spread + _DOUBT / units) / (variance + _DOUBT / units**2) * (Z / critical_value(units)) ** 2
        return np.fmin(np.fmin(np.fmax(cautious, units), measured), rows)


def effective_rows_of_mean(
    share: float, weights: np.ndarray, residuals: np.ndarray, units: np.ndarray | None, capped: bool = True
) -> float:
    """For a share that is a weighted mean. The weights sum to 1, and the residuals are each row's part in its error.

    A mean of ranks is not `capped`: it can be more precise than a mean of as many rights and wrongs.
    """
    rows = 1 / np.square(weights).sum() if capped else np.inf
    if units is not None:
        weights, residuals = np.bincount(units, weights), np.bincount(units, residuals)
    return float(effective_rows(share, np.square(residuals).sum(), rows, 1 / np.square(weights).sum()))


def effective_rows_by_class(y: np.ndarray, predicted: np.ndarray, classes: int, units: np.ndarray) -> dict[str, Any]:
    """For each class's sensitivity, specificity, PPV and NPV. It holds only the (unit, class) pairs that occur."""
    pairs, places = np.unique(np.concatenate([units * classes + y, units * classes + predicted]), return_inverse=True)
    actual_at, predicted_at = places[: len(y)], places[len(y) :]
    actual, called = (np.bincount(each, minlength=len(pairs)) for each in (actual_at, predicted_at))
    right, sizes = np.bincount(actual_at, y == predicted, len(pairs)), np.bincount(units).astype(float)
    size, label = sizes[pairs // classes], pairs % classes

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(label, values, classes)

    def for_rate(errors: np.ndarray, counts: np.ndarray, elsewhere: bool) -> np.ndarray:
        """`counts` are each pair's rows under the rate. With `elsewhere`, so are all units without the class."""
        rows = total(counts) + elsewhere * (len(y) - total(size))
        squares = total(counts**2.0) + elsewhere * (np.square(sizes).sum() - total(size**2))
        with np.errstate(divide="ignore", invalid="ignore"):
            rate = total(errors) / rows
            variance = (total(errors**2) - 2 * rate * total(errors * counts) + rate**2 * squares) / rows**2
            return effective_rows(rate, variance, rows, rows**2 / squares)

    return {
        "sensitivity": for_rate(actual - right, actual, False),
        "specificity": for_rate(called - right, size - actual, True),
        "ppv": for_rate(called - right, called, False),
        "npv": for_rate(actual - right, size - called, True),
    }


def numbered(units: np.ndarray | None) -> np.ndarray | None:
    """The same units numbered from 0, or None if each row is its own."""
    if units is None:
        return None
    found, places = np.unique(units, return_inverse=True)
    return places.astype(np.int64) if len(found) < len(units) else None
