"""Spotting the numbers that stand for "no value", such as -99 and 9999."""

import numpy as np

from artmap_studio.data.column import Column

_NINES = [10**digits - 1 for digits in range(2, 10)]
# 99, and beside it 98 for "don't know", 97 for "refused", 88 and 77; the same with more digits; 999.9 and 99.99.
_LONG = {float(code) for nines in _NINES for code in (nines, nines - 1, nines - 2, nines // 9 * 8, nines // 9 * 7)}
_LONG |= {float(f"{nines}.{decimals}") for nines in _NINES for decimals in (9, 99)}
_HIGH = _LONG | {9.0}
_LOW = _LONG | {9.0, 8.0, 7.0, 999.25}  # with a minus; well logs have the last


def find_codes(column: Column) -> tuple[float, ...]:
    """Those that the file declares, and customary ones that lie far beyond all of the column's other numbers."""
    numbers, found = column.numbers, set(column.missing_codes)
    low, high = (float(str(end.reduce(numbers))) for end in (np.fmin, np.fmax))  # so that a float32 99.9 is 99.9
    if -low in _LOW or high in _HIGH:
        values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        below, above = _run(-values, _LOW), _run(values[::-1], _HIGH)
        # One end's codes must not widen the range that the other's are measured against.
        found.update(_beyond(values[below:], counts[below:], above))
        found.update(-code for code in _beyond(-values[::-1][above:], counts[::-1][above:], below))
    return tuple(sorted(found))


def _run(values: np.ndarray, customary: set[float]) -> int:
    """How many of the first values are customary codes."""
    return next((place for place, value in enumerate(values) if float(str(value)) not in customary), len(values))


def _beyond(values: np.ndarray, counts: np.ndarray, candidates: int) -> list[float]:
    """As many of the last, highest values as stand clear of the rest."""
    for first in range(max(len(values) - candidates, 2), len(values)):
        rest, code = values[:first].astype(np.float64), values[first]
        # A single 99 may be an outlier, but a single 9999 hardly is.
        if counts[first:].sum() < (1 if values[-1] >= 997 else 2) or np.mean(rest % 10 == 9) > 0.5:  # or prices
            continue
        if code == 9 and rest[-1] > 0:
            clear = rest[-1] <= 5 and (np.diff(rest) == 1).all()
        else:  # far off, or alone on its side of zero
            clear = code - rest[-1] > 1.5 * np.ptp(rest) or rest[-1] <= 0
        if clear:
            return [float(str(value)) for value in values[first:]]
    return []
