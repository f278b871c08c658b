"""ARTMAP training with match tracking, one row after another, against 32 categories at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from artmap_studio.art.families.catalogue import learning_family
from artmap_studio.art.families.contract import SPARE, ArtParameters, LearningFamily
from artmap_studio.art.jit import per_family
from artmap_studio.art.lanes import (
    WIDTH,
    aligned_zeros,
    blocks,
    highest,
    lanes_at,
    lowest,
    maximum,
    numbers_at,
    positions,
    spread,
    where,
)
from artmap_studio.art.network import Network, weight_count
from artmap_studio.art.tiles import frozen
from artmap_studio.base.job import Job

EPSILON = 1e-6  # match tracking raises the vigilance this far past a wrong category's match; above float32 rounding
# A large network is slow to fetch, so each block of it meets several rows. A block that learns meets them again.
_BATCH, _MANY_BLOCKS = 8, 24


@per_family
def _present(family: LearningFamily) -> Callable[..., tuple[int, int]]:
    def present(
        x: Any, y: Any, order: Any, vigilance: float, limit: int, constants: Any, size: int, weights: Any, labels: Any,
        rowwise: Any, lanewise: Any, work: Any, changed: Any, unseen: Any, stop: Any,
    ) -> tuple[int, int]:  # fmt: skip
        """Returns the new size and the number of rows done, which falls short when the arrays are full."""
        m, c = x.shape[1], numbers_at(constants, 0)
        reserved = 0  # places that are kept for classes with no category yet
        for label in range(unseen.shape[0]):
            reserved += unseen[label]
        batch_end = first = last = 0  # the rows up to batch_end are scored, but for the blocks from first to last
        for done in range(order.shape[0]):
            if stop[0] or size == weights.shape[0]:
                return size, done
            row, label, used = numbers_at(x, order[done]), y[order[done]], (size + WIDTH - 1) // WIDTH
            if done == batch_end:
                batch_end, first, last = done + (_BATCH if used >= _MANY_BLOCKS else 1), 0, used
                batch_end = batch_end if batch_end < order.shape[0] else order.shape[0]
            for block in range(first, last):
                for ahead in range(done, batch_end):
                    score, match = family.activate(numbers_at(x, order[ahead]), lanes_at(lanewise, block), m)
                    found = lanes_at(work, ahead % _BATCH)
                    found[2 * block] = score
                    found[2 * block + 1] = where(positions() < size - block * WIDTH, match, -np.inf)
            found, last = lanes_at(work, done % _BATCH), 0

            # Visiting categories by falling score is the same as taking the best one that passes, again and again.
            bar = vigilance
            while True:
                best, place = spread(-np.inf), spread(0)
                for block in range(used):
                    score = where(found[2 * block + 1] >= bar, found[2 * block], -np.inf)
                    best, place = maximum(score, best), where(score > best, block * WIDTH, place)
                top = highest(best)
                if top <= family.uncommitted(c, m):
                    j = -1
                    break
                j = int(lowest(where(best == top, place + positions(), np.inf)))
                if labels[j] == label:
                    break
                bar = work[done % _BATCH, j // WIDTH, 1, j % WIDTH] + EPSILON

            if j >= 0:
                if not family.learn(row, numbers_at(rowwise, j), c, m, numbers_at(weights, j)):
                    continue
            elif unseen[label] or size + reserved < limit:
                j, size, reserved = size, size + 1, reserved - unseen[label]
                labels[j], unseen[label] = label, 0
                family.create(row, c, m, numbers_at(weights, j))
            else:
                continue
            changed[j], first, last = True, j // WIDTH, j // WIDTH + 1
            family.prepare(numbers_at(weights, j), c, m, numbers_at(rowwise, j))
            for k in range(rowwise.shape[1]):
                lanewise[j // WIDTH, k, j % WIDTH] = rowwise[j, k]
        return size, order.shape[0]

    return present


class Learner:
    """One network in training. At `limit` categories it goes on learning but makes no more."""

    def __init__(
        self, family: str, features: int, classes: int, vigilance: float, parameters: ArtParameters, limit: int | None
    ) -> None:
        self._family = learning_family(family)
        self._features = features
        self._vigilance = float(vigilance)
        self._limit = limit or 2**24  # lanes count categories in float32
        self._constants = np.array(self._family.constants(parameters, features), np.float32)
        self._unseen = np.ones(classes, np.int64)
        self.size = 0
        width = weight_count(self._family, features)
        self._weights = np.zeros((0, width), np.float32)
        self._labels = np.zeros(0, np.int32)
        self._changed = np.zeros(0, bool)
        self._rowwise = np.zeros((0, width + SPARE), np.float32)
        self._lanewise = aligned_zeros(0, width + SPARE, WIDTH)
        self._grow()

    def present(self, x: np.ndarray, y: np.ndarray, order: np.ndarray, job: Job | None = None) -> np.ndarray:
        """Learn the rows `order` of x and y. Returns the indices of the categories that changed or were made."""
        job = job or Job()
        x, y, order = frozen(x, np.float32), frozen(y, np.int32), frozen(order, np.int64)
        stop = np.frombuffer(job.flag, np.uint8)
        self._changed[:] = False
        while len(order):
            if self.size == len(self._labels):
                self._grow()
            self.size, done = _present(self._family)(
                x, y, order, self._vigilance, self._limit, self._constants, self.size, self._weights, self._labels,
                self._rowwise, self._lanewise, self._work, self._changed, self._unseen, stop,
            )  # fmt: skip
            job.check()
            order = order[done:]
        return np.flatnonzero(self._changed)

    def network(self, categories: np.ndarray | None = None) -> Network:
        """A copy of the network as it stands, or of some of its categories."""
        chosen = np.arange(self.size) if categories is None else categories
        relevance = np.ones(self._features, np.float32)
        return Network(self._family.NAME, self._weights[chosen], self._labels[chosen], self._constants, relevance)

    def _grow(self) -> None:
        room = max(2 * self.size, 256)

        def grown(old: np.ndarray, new: np.ndarray) -> np.ndarray:
            new[: len(old)] = old
            return new

        self._weights, self._labels, self._changed, self._rowwise = (
            grown(old, np.zeros((room, *old.shape[1:]), old.dtype))
            for old in (self._weights, self._labels, self._changed, self._rowwise)
        )
        self._lanewise = grown(self._lanewise, aligned_zeros(blocks(room), *self._lanewise.shape[1:]))
        self._work = aligned_zeros(_BATCH, blocks(room), 2, WIDTH)  # each row's scores and matches
