"""Later epochs of a large network: the same search as in presenting.py, scoring only the categories that could win.

Three facts spare most of them.

- A row's first choice beat every other category, so until it changes it need be compared only with those that do.
- No row scores higher in a category, or matches it better, than a row at its centre. So the categories that have grown
  are laid out by that peak, and a search stops where the rest cannot matter.
- Those that are still points have the highest peak of all, but they never move, so a row remembers its nearest one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from artmap_studio.art.families.contract import LearningFamily
from artmap_studio.art.jit import inline, per_family
from artmap_studio.art.lanes import (
    WIDTH,
    Lanes,
    Pointer,
    aligned_zeros,
    any_of,
    blocks,
    highest,
    lanes_at,
    lowest,
    maximum,
    numbers_at,
    positions,
    shifted,
    spread,
    where,
)
from artmap_studio.art.presenting import BATCH, Categories, accepts, set_lane, teacher

LEAST_EPSILON = 1e-6  # this search needs match tracking to rule out the category that it has just tried
# What a row remembers: its nearest point and its last first choice, each as (score, index, match); and its best match
# in any point.
_NEAREST, _FIRST, _POINT_MATCH = 0, 3, 6
_ROWS_AT_ONCE = 64


class Layout(NamedTuple):
    """Blocks of old points, new points, grown categories by rising peak, the last epoch's changes and this one's."""

    lanewise: np.ndarray
    owners: np.ndarray  # float32: the category in each lane, or -1
    slots: np.ndarray  # each category's lane
    starts: tuple[int, int, int, int]  # the first block of each kind but the first
    bounds: np.ndarray  # (blocks, 2): the highest score and match that the grown categories before a block can give
    memory: np.ndarray  # float32 (rows, 7), by place in the order


class Revisitor:
    """Lays a network out for each of a series of epochs in one order, between which it must learn nothing else."""

    def __init__(self, family: LearningFamily, x: np.ndarray, order: np.ndarray) -> None:
        self._family, self._x, self._order = family, x, order
        self._memory = np.full((len(order), 7), -np.inf, np.float32)
        self._points, self._known = np.zeros(0, np.int64), 0

    def layout(self, net: Categories, size: int, stop: np.ndarray) -> Layout:
        """`net.changed` tells of the last epoch."""
        peaks = np.empty((size, 2), np.float32)
        _peaks(self._family)(net, self._x.shape[1], peaks)
        old = self._points[~net.changed[self._points]]
        new = self._known + np.flatnonzero(peaks[self._known :, 1] >= 1)
        self._points, self._known = np.concatenate([old, new]), size
        grown = np.delete(np.arange(size), self._points)
        moved, grown = grown[net.changed[grown]], grown[~net.changed[grown]]
        kinds = old, new, grown[np.argsort(peaks[grown, 0])], moved

        starts = np.cumsum([0, *(blocks(len(kind)) for kind in kinds)])
        slots, count = np.zeros(len(net.labels), np.int64), starts[-1] + blocks(len(net.labels))
        for kind, start in zip(kinds, starts, strict=False):
            slots[kind] = start * WIDTH + np.arange(len(kind))
        lanewise, owners = aligned_zeros(count, *net.lanewise.shape[1:]), np.full(count * WIDTH, -1, np.float32)
        lanewise[slots[:size] // WIDTH, :, slots[:size] % WIDTH] = net.prepared[:size]
        owners[slots[:size]] = np.arange(size)
        bounds = np.full((starts[-1] + 1, 2), -np.inf, np.float32)
        np.maximum.at(bounds, slots[grown] // WIDTH + 1, peaks[grown])
        bounds = np.maximum.accumulate(bounds)
        laid = Layout(lanewise, owners, slots, tuple(starts[1:].tolist()), bounds, self._memory)
        _meet_new_points(self._family)(self._x, self._order, laid, stop)
        return laid


@per_family
def _peaks(family: LearningFamily) -> Callable[..., None]:
    def peaks(net: Any, m: int, out: Any) -> None:
        for j in range(out.shape[0]):
            score, match = family.activate(numbers_at(net.weights, j), lanes_at(net.lanewise, j // WIDTH), m)
            own = positions() == j % WIDTH
            out[j, 0], out[j, 1] = highest(where(own, score, -np.inf)), highest(where(own, match, -np.inf))

    return peaks


@inline
def _note_points(known: Pointer, score: Lanes, match: Lanes, owners: Lanes) -> None:
    score, match = where(owners < 0, -np.inf, score), where(owners < 0, -np.inf, match)
    if any_of(score > known[_NEAREST]):
        known[_NEAREST] = highest(score)
        known[_NEAREST + 1] = lowest(where(score == known[_NEAREST], owners, np.inf))
        known[_NEAREST + 2] = highest(where(owners == known[_NEAREST + 1], match, -np.inf))
    if any_of(match > known[_POINT_MATCH]):
        known[_POINT_MATCH] = highest(match)


@per_family
def _meet_new_points(family: LearningFamily) -> Callable[..., None]:
    def meet_new_points(x: Any, order: Any, laid: Any, stop: Any) -> None:
        m, rows = x.shape[1], order.shape[0]
        for first in range(0, rows, _ROWS_AT_ONCE):
            if stop[0]:
                return
            for block in range(laid.starts[0], laid.starts[1]):
                for place in range(first, first + _ROWS_AT_ONCE if first + _ROWS_AT_ONCE < rows else rows):
                    score, match = family.activate(numbers_at(x, order[place]), lanes_at(laid.lanewise, block), m)
                    _note_points(numbers_at(laid.memory, place), score, match, lanes_at(laid.owners, 0)[block])

    return meet_new_points


@inline
def _holds(laid: Layout, remembered: Pointer, bar: float, end: int) -> bool:
    """Whether a remembered category reaches the bar, and still lies in the blocks before this one."""
    return remembered[2] >= bar and laid.slots[int(remembered[1])] < end * WIDTH


@inline
def _top(found: Pointer, owners: Pointer, first: int, end: int, bar: float, floor: float) -> float:
    """The highest score among the categories in these blocks whose match reaches the bar, or else the floor."""
    best = spread(floor)
    for block in range(first, end):
        best = maximum(best, where((found[2 * block + 1] >= bar) & (owners[block] >= 0), found[2 * block], -np.inf))
    return highest(best)


@per_family
def revisit(family: LearningFamily) -> Callable[..., tuple[int, int]]:
    teach = teacher(family)

    @inline
    def meet(row: Pointer, m: int, laid: Layout, block: int, found: Pointer) -> None:
        found[2 * block], found[2 * block + 1] = family.activate(row, lanes_at(laid.lanewise, block), m)

    @inline
    def choose(
        row: Pointer, m: int, laid: Layout, low: int, end: int, found: Pointer, known: Pointer, bar: float
    ) -> Any:
        """The first choice at this bar, as (score, index, match, low). The blocks from low to end have been met."""
        owners, nearest, first = lanes_at(laid.owners, 0), shifted(known, _NEAREST), shifted(known, _FIRST)
        top, j, match = np.float32(-np.inf), np.float32(np.inf), np.float32(-np.inf)
        point_holds, first_holds = _holds(laid, nearest, bar, laid.starts[1]), _holds(laid, first, bar, laid.starts[2])
        if point_holds:
            top, j, match = nearest[0], nearest[1], nearest[2]
        if first_holds and (first[0] > top or (first[0] == top and first[1] < j)):
            top, j, match = first[0], first[1], first[2]
        best = _top(found, owners, low, end, bar, top)
        while not first_holds and low > laid.starts[1] and laid.bounds[low, 0] >= best and laid.bounds[low, 1] >= bar:
            low -= 1
            meet(row, m, laid, low, found)
            if any_of(found[2 * low] > best):
                best = _top(found, owners, low, low + 1, bar, best)
        if low > 0 and not point_holds and nearest[0] >= best and known[_POINT_MATCH] >= bar:
            nearest[0] = nearest[2] = -np.inf
            for block in range(low):
                meet(row, m, laid, block, found)
                if block < laid.starts[1]:
                    _note_points(known, found[2 * block], found[2 * block + 1], owners[block])
            low, best = 0, _top(found, owners, 0, low, bar, best)
        if best > top:
            j = np.float32(np.inf)
        for block in range(low, end):
            if any_of(found[2 * block] == best):
                have = (found[2 * block] == best) & (found[2 * block + 1] >= bar) & (owners[block] >= 0)
                if any_of(have & (owners[block] < j)):
                    j = lowest(where(have, owners[block], np.inf))
                    match = highest(where(owners[block] == j, found[2 * block + 1], -np.inf))
        return best, j, match, low

    def kernel(
        x: Any, y: Any, order: Any, rules: Any, size: int, net: Any, laid: Any, work: Any, stop: Any
    ) -> tuple[int, int]:
        """As `present`, but a batch meets only the categories that have changed lately."""
        vigilance, rate, epsilon, tolerance, limit = rules
        m, rows, moved, recent = x.shape[1], order.shape[0], laid.starts[2], laid.starts[3]
        least, filled = family.uncommitted(numbers_at(net.constants, 0), m), recent * WIDTH
        batch_end = first = last = 0
        for done in range(rows):
            if stop[0] or size == net.labels.shape[0]:
                return size, done
            row, label, end = numbers_at(x, order[done]), y[order[done]], (filled + WIDTH - 1) // WIDTH
            if done == batch_end:
                batch_end, first, last = done + BATCH if done + BATCH < rows else rows, moved, end
            for block in range(first, last):
                for ahead in range(done, batch_end):
                    meet(numbers_at(x, order[ahead]), m, laid, block, lanes_at(work, ahead % BATCH))
            found, known, last = lanes_at(work, done % BATCH), numbers_at(laid.memory, done), 0

            top, choice, match, low = choose(row, m, laid, moved, end, found, known, np.float32(vigilance))
            known[_FIRST], known[_FIRST + 1], known[_FIRST + 2] = top, choice, match
            while top > least and not accepts(net, int(choice), label, tolerance):
                top, choice, match, low = choose(row, m, laid, low, end, found, known, np.float32(match + epsilon))

            j = teach(net, size, int(choice) if top > least else -1, row, m, label, rate, limit)
            if j >= 0:
                if j == size or laid.slots[j] < recent * WIDTH:
                    if j < size:
                        laid.owners[laid.slots[j]] = -1
                    laid.slots[j], laid.owners[filled], filled, size = filled, j, filled + 1, size + (j == size)
                set_lane(laid.lanewise, laid.slots[j], net.prepared, j)
                first, last = laid.slots[j] // WIDTH, laid.slots[j] // WIDTH + 1
        return size, rows

    return kernel
