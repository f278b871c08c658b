"""Kernels that look for a better condition: histograms of the loss's slope, the best carving of each, and moves."""

import math
from typing import Any

import numpy as np

from artmap_studio.art.jit import inline, kernel

MOST_VALUES = 5  # in one condition
_ONE = np.uint64(1)


@kernel
def histogram(bins: Any, rows: Any, of_row: Any, slopes: Any, out: Any) -> None:
    """Sum these rows' slopes in each bin of each column. A slope is its pattern's gradient + curvature * 1j."""
    for row in rows:
        slope = slopes[np.uint64(of_row[row])]
        if abs(slope.real) > 1e-3:
            cells = bins[row]
            for column in range(len(cells)):
                out[column, cells[column]] += slope


@inline
def _gain(part: complex, whole: complex, ridge: float) -> tuple[float, float]:
    """The fall in loss if `part` gets other points than the rest of `whole`, and by how much they differ."""
    share = part.imag / whole.imag
    pull = part.real - share * whole.real
    step = -pull / (part.imag * (1 - share) + ridge)
    return -0.5 * pull * step, step


@inline
def _has(mask: Any, place: int) -> bool:
    return bool((mask >> np.uint64(place)) & _ONE)


@inline
def _span(first: int, end: int) -> Any:
    return ((_ONE << np.uint64(end - first)) - _ONE) << np.uint64(first)


@inline
def _carve_numbers(sums: Any, count: int, group: Any, whole: complex, costs: Any, trends: Any, prices: Any) -> Any:
    """The best of: the empty cells, either end of a run of the group's bins, or a band inside unclaimed bins.

    `trends` are the way that the points must go and the way that they go so far: 1, -1, or 0 for either. The
    third is the bin that empty cells should be like, if any.
    """
    (ridge, turn_cost), (direction, trend, middle) = prices, trends
    best, unclaimed = (-np.inf, np.uint64(0), 0.0), _has(group, 0)
    if unclaimed and sums[0].imag > 0:
        gain, step = _gain(sums[0], whole, ridge)
        best = (gain, _ONE, step)
    for first in range(1, count):
        at_start = first == 1 or not _has(group, first - 1)
        if not _has(group, first) or not (at_start or unclaimed):
            continue
        part = 0j
        for last in range(first, count):
            part += sums[last]
            at_end = last == count - 1 or not _has(group, last + 1)
            if not (at_start and at_end):
                gain, step = _gain(part, whole, ridge if at_start or at_end else 2 * ridge)
                gain -= (0.0 if at_start else costs[first - 1]) + (0.0 if at_end else costs[last])
                rise = step if at_end else -step if at_start else 0.0  # a band both rises and falls
                gain -= turn_cost * (rise * trend < 0 if rise else 1 + abs(trend))
                gain -= turn_cost * (unclaimed and first <= middle <= last)
                if gain > best[0] and (not direction or rise * direction > 0):
                    best = (gain, _span(first, last + 1), step)
            if at_end:
                break
    return best


@inline
def _carve_values(sums: Any, count: int, group: Any, whole: complex, cost: float, prices: Any) -> Any:
    """The best short set of the group's values, built one value at a time from either extreme."""
    ridge, best = prices[0], (-np.inf, np.uint64(0), 0.0)
    for sign in (-1.0, 1.0):
        chosen, part = np.uint64(0), 0j
        for values in range(1, MOST_VALUES + 1):
            most, taken, change = 0.0, -1, 0.0
            for place in range(count):
                if _has(group & ~chosen, place) and sums[place].imag > 0:
                    gain, step = _gain(part + sums[place], whole, ridge)
                    if gain > most and step * sign > 0:
                        most, taken, change = gain, place, step
            if taken < 0 or (chosen | _span(taken, taken + 1)) == group:
                break
            chosen, part = chosen | _span(taken, taken + 1), part + sums[taken]
            if most - cost * values > best[0]:
                best = (most - cost * values, chosen, change)
    return best


@kernel
def carve(sums: Any, tests: Any, owner: int, layout: Any, prices: Any, out: Any, carved: Any) -> None:
    """For each column, the best bins to take from one of this list's tests, or from the cells that meet none.

    `out` gets the gain less its costs, the change of points and that test or -1, and `carved` gets the bins.
    """
    owners, columns, masks = tests
    is_number, counts, costs, directions, trends, middles = layout
    for column in range(len(counts)):
        unclaimed = ~np.uint64(0)
        out[column, 0] = -np.inf
        for test in range(len(masks) - 1, -2, -1):
            if test >= 0 and (owners[test] != owner or columns[test] != column):
                continue
            group = masks[test] if test >= 0 else unclaimed
            unclaimed &= ~group
            whole, own, count = 1e-9j, sums[column], counts[column]
            for place in range(len(own)):
                whole += own[place] if _has(group, place) else 0j
            if is_number[column]:
                ways = directions[column], trends[column], middles[column]
                gain, bins, step = _carve_numbers(own, count, group, whole, costs[column], ways, prices)
            else:
                gain, bins, step = _carve_values(own, count, group, whole, costs[column, 0], prices)
            if gain > out[column, 0]:
                out[column, 0], out[column, 1], out[column, 2], carved[column] = gain, step, test, bins


@kernel
def border_losses(cells: Any, window: Any, step: float, doublings: int, state: Any, known: Any, out: Any) -> None:
    """For each bin near a border, the exact change of the loss if its rows were on the other side.

    `window` is the first bin, the last below the border and the last of all. Points rise by `step` across the border.
    `state` has each row's pattern, and for each pattern the list's share, its class's chance and whether that is right.
    """
    first, border, last = window
    of_row, shares, chances, right = state
    down, up = math.expm1(-step * 2**doublings), math.expm1(step * 2**doublings)
    for row in range(len(cells)):
        if first <= cells[row] <= last:
            pattern = np.uint64(of_row[row])
            if math.isnan(known[pattern]):
                odds = max(1 + shares[pattern] * (up if cells[row] <= border else down), 1e-30)
                for _ in range(doublings):
                    odds = math.sqrt(odds)
                known[pattern] = math.log((1 + chances[pattern] * (odds - 1)) / (odds if right[pattern] else 1.0))
            out[cells[row]] += known[pattern]
