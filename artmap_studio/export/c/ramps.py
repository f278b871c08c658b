"""A column's scale in few bits: ramps of rounded length and rise that stay near it, with no knot that is not needed."""

import math
import struct
from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np

from artmap_studio.export.c.bits import LARGEST_FLOAT, Bits, best_low

TOLERANCE = 0.6  # of the ramps from the scale, in the units of their rises. Rounding a rise alone takes up to 0.5
_SHORTEST = 1e-36


class _Scale:
    def __init__(self, knots: Sequence[float], levels: Sequence[float]) -> None:
        self.knots, self.levels = [min(max(knot, -LARGEST_FLOAT), LARGEST_FLOAT) for knot in knots], levels

    def level(self, number: float) -> float:
        after = bisect_right(self.knots, number)
        if after in (0, len(self.knots)):
            return self.levels[-1] if after else 0.0
        share = (number - self.knots[after - 1]) / (self.knots[after] - self.knots[after - 1])
        return self.levels[after - 1] + share * (self.levels[after] - self.levels[after - 1])

    def fits(self, start: float, level: int, end: float) -> bool:
        """Whether a ramp between these numbers stays near the scale."""
        slope = (round(self.level(end)) - level) / (end - start)
        inside = range(bisect_right(self.knots, start), bisect_right(self.knots, end))
        return all(abs(level + slope * (self.knots[at] - start) - self.levels[at]) <= TOLERANCE for at in inside)


def packed_scale(knots: Sequence[float], levels: Sequence[float]) -> Bits:
    """`levels` rise from 0, in the units of the rises."""
    scale = _Scale(knots, levels)
    start = _start(scale)
    usual = int(math.log2(levels[-1] / (len(levels) - 1) + 1))  # a ramp's length needs about as many bits as its rise
    fines = sorted({min(max(usual + more, 0), 23) for more in (-2, -1, 0, 1)})
    # Skipping knots saves ramps, but keeping them all makes the rises alike.
    ways = [(fine, reach) for fine in fines for reach in {1, len(knots) - 1}]
    return min((_packed(start, fine, _ramps(scale, start, fine, reach)) for fine, reach in ways), key=len)


def _start(scale: _Scale) -> float:
    """The roundest number that can stand for the first knot."""
    first = scale.knots[0]
    for fine in range(24):
        start = _length(_code(abs(first), fine, round), fine) * (-1 if first < 0 else 1) if first else 0.0
        if scale.level(first + abs(start - first)) <= TOLERANCE / 2:
            break
    return start


def _ramps(scale: _Scale, start: float, fine: int, reach: int) -> list[tuple[int, int]]:
    """Each ramp's length, as a float's leading bits, and its rise. Each spans up to `reach` knots, as many as fit."""
    ramps, level, top = [], 0, round(scale.levels[-1])
    target = bisect_right(scale.knots, start)
    while level < top and scale.levels[-1] - level > TOLERANCE and target < len(scale.knots):
        # A ramp that stops short of the next knot always fits.
        code = _code((scale.knots[target] - start) * (1 - 2e-7), fine, math.floor)
        for knot in scale.knots[target : target + reach]:
            trial = _code(knot - start, fine, round)
            if (end := _single(start + _length(trial, fine))) > start and not scale.fits(start, level, end):
                break
            code = trial
        end = _single(start + _length(code, fine))
        reached = round(scale.level(end) if end > start else scale.levels[target])  # a float cannot tell them apart
        ramps.append((code, max(reached - level, 0)))
        target = max(bisect_right(scale.knots, end), target + (end == start))
        start, level = end, max(reached, level)
    return ramps


def _packed(start: float, fine: int, ramps: list[tuple[int, int]]) -> Bits:
    """Lengths and rises are written as changes from the ramp before."""
    changes = np.diff([(127 << fine, 0), *ramps], axis=0)
    changes = np.where(changes < 0, -2 * changes - 1, 2 * changes)
    bits, low = Bits(), best_low(changes[:, 1])[0] if ramps else 0
    bits.real(start)
    for number in (fine, low, len(ramps)):
        bits.whole(number, 2)
    for length, rise in changes.tolist():
        bits.whole(length, fine)
        bits.whole(rise, low)
    return bits


def _code(length: float, fine: int, rounding: Callable[[float], int]) -> int:
    """The exponent of a positive float32, and `fine` bits of its mantissa."""
    return rounding(struct.unpack("I", struct.pack("f", max(length, _SHORTEST)))[0] / (1 << (23 - fine)))


def _length(code: int, fine: int) -> float:
    return struct.unpack("f", struct.pack("I", code << (23 - fine)))[0]


def _single(number: float) -> float:
    return struct.unpack("f", struct.pack("f", number))[0]
