"""Kernels for the loss: cross-entropy of a softmax, in which a class's logit is a soft maximum of its lists' totals.

Rows of one class that tick the same conditions are one *pattern*, and there are far fewer patterns than rows.
"""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from artmap_studio.art.jit import inline, kernel

trailing_zeros: Any = numbers.trailing_zeros
_ONE = np.uint64(1)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_IDLE = 0.01  # a list with less of its class's soft maximum adds no curvature


@kernel
def find_patterns(bins: Any, y: Any, columns: Any, masks: Any, ticks: Any, slots: Any, of_row: Any, out: Any) -> int:
    """Fill `out` with each pattern's ticks, class and rows, and `of_row` with each row's pattern. Gives their number.

    `ticks` starts as zeros, and `slots`, whose length is a power of two, as -1.
    """
    for test in range(len(masks)):
        cells, mask, bit = bins[columns[test]], masks[test], np.uint64(test)
        for row in range(len(y)):
            ticks[row] |= ((mask >> np.uint64(cells[row])) & _ONE) << bit
    count, last = 0, np.uint64(len(slots) - 1)
    for row in range(len(y)):
        own, label = ticks[row], np.uint64(y[row])
        slot = (((own ^ (own >> np.uint64(29))) * _SPREAD + label) * _SPREAD >> np.uint64(40)) & last
        while slots[slot] >= 0 and (out[slots[slot], 0] != own or out[slots[slot], 1] != label):
            slot = (slot + _ONE) & last
        if slots[slot] < 0:
            slots[slot], out[count, 0], out[count, 1], out[count, 2] = count, own, label, 0
            count += 1
        of_row[row] = slots[slot]
        out[slots[slot], 2] += _ONE
    return count


@inline
def _softmax(totals: Any, labels: Any, doublings: int, shares: Any, chances: Any) -> None:
    """Each list's share of its class's soft maximum, and each class's probability.

    The soft maximum is log(sum(exp(k total))) / k. As k is 2 ** doublings, squares and roots stand in for powers.
    """
    highest = totals[0]
    for owner in range(1, len(labels)):
        highest = max(highest, totals[owner])
    for label in range(len(chances)):
        chances[label] = 0.0
    for owner in range(len(labels)):
        power = math.exp(max(totals[owner] - highest, -40.0)) if totals[owner] < highest else 1.0
        for _ in range(doublings):
            power *= power
        shares[owner] = power
        chances[labels[owner]] += power
    for owner in range(len(labels)):
        shares[owner] /= chances[labels[owner]]
    whole = 0.0
    for label in range(len(chances)):
        for _ in range(doublings):
            chances[label] = math.sqrt(chances[label])
        whole += chances[label]
    for label in range(len(chances)):
        chances[label] /= whole


@kernel
def derivatives(
    patterns: Any, lists: Any, weights: Any, doublings: int, shares: Any, chances: Any, work: Any, out: Any
) -> float:
    """The loss. Adds its Gauss-Newton curvature, in either triangle, to `out`, and its gradient to the last row.

    `lists` are the labels and the tests' owners. `shares` and `chances` get what `_softmax` gives for each pattern.
    """
    labels, owners = lists
    totals, slopes, active, active_owners = work
    count, loss, gradient = len(labels), 0.0, out[len(weights)]
    for pattern in range(len(patterns)):
        ticks, label, rows = patterns[pattern, 0], np.int64(patterns[pattern, 1]), float(patterns[pattern, 2])
        for owner in range(count):
            totals[owner] = weights[owner]
        left = ticks
        while left:
            test = np.int64(trailing_zeros(left))
            totals[np.uint64(owners[test])] += weights[np.uint64(count + test)]
            left &= left - _ONE
        share, chance = shares[pattern], chances[pattern]
        _softmax(totals, labels, doublings, share, chance)
        loss -= rows * math.log(chance[label])

        found = 0
        for owner in range(count):
            totals[owner] = rows * share[owner] * (chance[labels[owner]] - (labels[owner] == label))
            gradient[owner] += totals[owner]
            active[found], active_owners[found] = owner, owner
            found += share[owner] > _IDLE
            for other in range(count):
                same = labels[owner] == labels[other]
                coupling = chance[labels[owner]] * (same - chance[labels[other]])
                slopes[owner, other] = rows * share[owner] * share[other] * coupling
        left = ticks
        while left:
            test = np.int64(trailing_zeros(left))
            own = np.uint64(owners[test])
            gradient[np.uint64(count + test)] += totals[own]
            active[found], active_owners[found] = count + test, own
            found += share[own] > _IDLE
            left &= left - _ONE
        for first in range(found):
            line, slope = out[active[first]], slopes[active_owners[first]]
            for second in range(first + 1):
                line[active[second]] += slope[active_owners[second]]
    return loss


@kernel
def find_borders(owners: Any, columns: Any, masks: Any, is_number: Any, counts: Any, out: Any) -> int:
    """Fill `out` with the pairs of tests whose points should not differ without cause. Gives their number.

    Each is (lower test, upper test, the lower one's last bin), and -1 stands for the cells that meet no test.
    Values of a category and empty cells border on those cells, at bin 0.
    """
    found = 0
    for test in range(len(masks)):
        mask, column = masks[test], columns[test]
        if not is_number[column] or mask == _ONE:
            out[found, 0], out[found, 1], out[found, 2] = -1, test, 0
            found += 1
            continue
        first = np.int64(trailing_zeros(mask))
        end = first + np.int64(trailing_zeros(~(mask >> np.uint64(first))))
        lower, has_upper = -1, False
        for other in range(len(masks)):
            if owners[other] == owners[test] and columns[other] == column:
                lower = other if (masks[other] >> np.uint64(first - 1)) & _ONE else lower
                has_upper |= bool((masks[other] >> np.uint64(end)) & _ONE)
        if first > 1:
            out[found, 0], out[found, 1], out[found, 2] = lower, test, first - 1
            found += 1
        if end < counts[column] and not has_upper:
            out[found, 0], out[found, 1], out[found, 2] = test, -1, end - 1
            found += 1
    return found


@kernel
def add_prior(borders: Any, lists: int, weights: Any, ridge: float, knee: float, tail: float, out: Any) -> float:
    """A heavy-tailed loss on the step at each border. Its derivatives join `out`, which is made symmetric."""
    loss, gradient = 0.0, out[len(weights)]
    for border in range(len(borders)):
        lower, upper = lists + borders[border, 0], lists + borders[border, 1]
        step = (weights[upper] if upper >= lists else 0.0) - (weights[lower] if lower >= lists else 0.0)
        spread = 1 + (step / knee) ** 2
        loss += ridge * knee * knee * (spread**tail - 1) / (2 * tail)
        strength = ridge * spread ** (tail - 1)
        for place, sign in ((lower, -1.0), (upper, 1.0)):
            if place >= lists:
                gradient[place] += sign * strength * step
                out[place, place] += strength
        if min(lower, upper) >= lists:
            out[lower, upper] -= strength
    for first in range(len(weights)):
        out[first, first] += 0.02  # a list that wins no row has no curvature of its own
        for second in range(first):
            out[first, second] = out[second, first] = out[first, second] + out[second, first]
    out[0, 0] += 1e9  # only differences of totals matter, so the first start value stays where it is
    return loss


@kernel
def judge(patterns: Any, lists: Any, points: Any, unit: float, work: Any, hits: Any, ranks: Any) -> float:
    """The loss of whole points, each worth `unit` in log odds, under the true maximum.

    Counts each class's `hits`, and in `ranks` (classes, 2, levels) the rows of other classes and of its own at each
    level of its log odds.
    """
    labels, owners = lists
    totals, peaks = work
    count, loss, middle = len(labels), 0.0, ranks.shape[2] // 2
    for pattern in range(len(patterns)):
        left, label, rows = patterns[pattern, 0], np.int64(patterns[pattern, 1]), float(patterns[pattern, 2])
        for owner in range(count):
            totals[owner] = points[owner]
        while left:
            test = np.int64(trailing_zeros(left))
            totals[owners[test]] += points[count + test]
            left &= left - _ONE
        for each in range(len(peaks)):
            peaks[each] = -np.inf
        winner, whole = 0, 0.0
        for owner in range(count):
            peaks[labels[owner]] = max(peaks[labels[owner]], totals[owner])
            winner = owner if totals[owner] > totals[winner] else winner
        for each in range(len(peaks)):
            peaks[each] = math.exp(max(unit * (peaks[each] - totals[winner]), -30.0))
            whole += peaks[each]
        hits[label] += rows * (labels[winner] == label)
        loss -= rows * math.log(peaks[label] / whole)
        for each in range(len(peaks)):
            level = math.log(peaks[each] / max(whole - peaks[each], 1e-13)) / unit
            ranks[each, int(each == label), int(min(max(level + middle + 0.5, 0), 2 * middle))] += rows
    return loss


@kernel
def round_together(weights: Any, factor: Any, free: int, out: Any) -> float:
    """Round the last weight first, and let the others make up for each rounding (Babai's nearest plane).

    `factor` is the Cholesky factor of the curvature. Gives twice the loss that is added, in the weights' units,
    but for the first `free` weights, whose rounding the calibration makes up for.
    """
    added = 0.0
    for place in range(len(weights) - 1, -1, -1):
        wanted = weights[place]
        for later in range(place + 1, len(weights)):
            wanted -= factor[later, place] * (out[later] - weights[later]) / factor[place, place]
        out[place] = np.rint(wanted)
        added += (factor[place, place] * (out[place] - wanted)) ** 2 * (place >= free)
    return added
