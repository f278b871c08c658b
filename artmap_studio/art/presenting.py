"""The kernel of ARTMAP training with match tracking: one row after another, against 32 categories at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from artmap_studio.art.families.contract import LearningFamily
from artmap_studio.art.jit import inline, per_family
from artmap_studio.art.lanes import (
    WIDTH,
    Pointer,
    highest,
    lanes_at,
    lowest,
    maximum,
    numbers_at,
    positions,
    spread,
    where,
)

# A large network is slow to fetch, so each block of it meets several rows. A block that learns meets them again.
BATCH, _MANY_BLOCKS = 8, 24


class Categories(NamedTuple):
    """A network in training, with room to grow."""

    weights: np.ndarray
    labels: np.ndarray
    counts: np.ndarray  # (room, 2): the rows that each has learned, and how many of them were of another class
    changed: np.ndarray
    prepared: np.ndarray
    lanewise: np.ndarray  # the prepared categories again, in blocks of 32
    constants: np.ndarray
    unseen: np.ndarray  # 1 for each class with no category yet, for which a place is kept; then their sum


@inline
def accepts(net: Categories, j: int, label: int, tolerance: float) -> bool:
    """The prediction test of semi-supervised ARTMAP. With no tolerance, only the category's own class passes."""
    return net.labels[j] == label or (net.counts[j, 1] + 1) / (net.counts[j, 0] + 1) <= tolerance


@inline
def set_lane(blocks: Any, place: int, prepared: Any, j: int) -> None:
    for k in range(prepared.shape[1]):
        blocks[place // WIDTH, k, place % WIDTH] = prepared[j, k]


def teacher(family: LearningFamily) -> Callable[..., int]:
    @inline
    def teach(net: Categories, size: int, j: int, row: Pointer, m: int, label: int, rate: float, limit: float) -> int:
        """Category j learns the row, or a new one does if j is -1. Returns the one that changed, or -1."""
        c = numbers_at(net.constants, 0)
        if j >= 0:
            net.counts[j, 0] += 1
            net.counts[j, 1] += net.labels[j] != label
            if not family.learn(row, numbers_at(net.prepared, j), c, m, rate, numbers_at(net.weights, j)):
                return -1
        elif net.unseen[label] or size + net.unseen[-1] < limit:
            j = size
            net.unseen[-1] -= net.unseen[label]
            net.labels[j], net.counts[j, 0], net.unseen[label] = label, 1, 0
            family.create(row, c, m, numbers_at(net.weights, j))
        else:
            return -1
        family.prepare(numbers_at(net.weights, j), c, m, numbers_at(net.prepared, j))
        set_lane(net.lanewise, j, net.prepared, j)
        net.changed[j] = True
        return j

    return teach


@inline
def _best(found: Pointer, blocks: int, bar: float) -> tuple[float, int]:
    """The highest score among the categories whose match reaches the bar, and the first that has it."""
    best, place = spread(-np.inf), spread(0)
    for block in range(blocks):
        score = where(found[2 * block + 1] >= bar, found[2 * block], -np.inf)
        best, place = maximum(score, best), where(score > best, block * WIDTH, place)
    top = highest(best)
    return top, int(lowest(where(best == top, place + positions(), np.inf)))


@per_family
def present(family: LearningFamily) -> Callable[..., tuple[int, int]]:
    teach = teacher(family)

    def kernel(x: Any, y: Any, order: Any, rules: Any, size: int, net: Any, work: Any, stop: Any) -> tuple[int, int]:
        """Returns the new size and the number of rows done, which falls short when the arrays are full.

        `work` takes a batch's scores and matches: (BATCH, blocks, 2, 32).
        """
        vigilance, rate, epsilon, tolerance, limit = rules
        m, rows = x.shape[1], order.shape[0]
        least = family.uncommitted(numbers_at(net.constants, 0), m)
        batch_end = first = last = 0  # the rows up to batch_end are scored, but for the blocks from first to last
        for done in range(rows):
            if stop[0] or size == net.labels.shape[0]:
                return size, done
            label, used = y[order[done]], (size + WIDTH - 1) // WIDTH
            if done == batch_end:
                batch_end, first, last = done + (BATCH if used >= _MANY_BLOCKS else 1), 0, used
                batch_end = batch_end if batch_end < rows else rows
            for block in range(first, last):
                for ahead in range(done, batch_end):
                    score, match = family.activate(numbers_at(x, order[ahead]), lanes_at(net.lanewise, block), m)
                    found = lanes_at(work, ahead % BATCH)
                    found[2 * block] = score
                    found[2 * block + 1] = where(positions() < size - block * WIDTH, match, -np.inf)
            found, last = lanes_at(work, done % BATCH), 0

            # Visiting categories by falling score is the same as taking the best one that passes, again and again.
            top, j = _best(found, used, vigilance)
            while top > least and not accepts(net, j, label, tolerance):
                bar = work[done % BATCH, j // WIDTH, 1, j % WIDTH] + epsilon
                work[done % BATCH, j // WIDTH, 1, j % WIDTH] = -np.inf
                for block in range(used if epsilon < 0 else 0):  # a lower bar must not let the search turn back
                    found[2 * block + 1] = where(found[2 * block] > top, -np.inf, found[2 * block + 1])
                top, j = _best(found, used, bar)

            j = teach(net, size, j if top > least else -1, numbers_at(x, order[done]), m, label, rate, limit)
            if j >= 0:
                size, first, last = size + (j == size), j // WIDTH, j // WIDTH + 1
        return size, rows

    return kernel
