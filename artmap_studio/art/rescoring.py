"""Keeping each row's winning category up to date while a network learns, by scoring only what a change can affect.

Each row remembers its winner, the winner's score, and a ceiling on all other categories' scores. After a change it
meets only the changed categories. It meets the whole network again only if its own winner changed and no changed
category is above the ceiling. The winners are exactly those of scoring everything, ties included.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from artmap_studio.art.families.contract import Family
from artmap_studio.art.jit import inline, per_family
from artmap_studio.art.lanes import (
    WIDTH,
    Lanes,
    aligned_zeros,
    highest,
    lanes_at,
    maximum,
    minimum,
    numbers_at,
    spread,
    where,
)
from artmap_studio.art.network import Network
from artmap_studio.art.scoring import prepared
from artmap_studio.art.tiles import Tiles, frozen
from artmap_studio.art.workers import WorkerPool

_SCORE, _WINNER, _CEILING = range(3)  # what a row remembers


@inline
def _keep_two(score: Lanes, category: int, best: Lanes, winner: Lanes, second: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    return maximum(score, best), where(score > best, category, winner), maximum(minimum(score, best), second)


@per_family
def _rescore(family: Family) -> Callable[..., int]:
    def rescore(
        tiles: Any, y: Any, memory: Any, categories: Any, labels: Any, changed: Any, waiting: Any, work: Any, stop: Any
    ) -> int:
        """Returns how many rows are right. `work` gathers rows that must meet the whole network into full tiles."""
        count, m = tiles.shape[0], tiles.shape[1]
        unsure = 0
        for tile in range(count):
            x, known = lanes_at(tiles, tile), lanes_at(memory, tile)
            score, winner = known[_SCORE], known[_WINNER]
            best, challenger, second = spread(-np.inf), spread(0), spread(-np.inf)
            for j in changed:
                new = family.activate(x, numbers_at(categories, j), m)[0]
                best, challenger, second = _keep_two(new, j, best, challenger, second)
                score = where(winner == j, -np.inf, score)
            doubt = where(score > -np.inf, 0, where(best > known[_CEILING], 0, 1))
            known[_WINNER] = where(best > score, challenger, where(best == score, minimum(challenger, winner), winner))
            known[_SCORE] = maximum(best, score)
            known[_CEILING] = maximum(known[_CEILING], maximum(second, minimum(best, score)))
            if highest(doubt) > 0:
                lanes_at(work, 0)[0] = doubt
                for lane in range(WIDTH):
                    waiting[unsure] = tile * WIDTH + lane
                    unsure += work[0, lane] > 0

        for first in range(0, unsure, WIDTH):
            if stop[0]:
                return 0
            lanes = unsure - first if unsure - first < WIDTH else WIDTH
            for lane in range(lanes):
                row = waiting[first + lane]
                for k in range(m):
                    work[k, lane] = tiles[row // WIDTH, k, row % WIDTH]
            x, best, winner, second = lanes_at(work, 0), spread(-np.inf), spread(0), spread(-np.inf)
            for j in range(categories.shape[0]):
                new = family.activate(x, numbers_at(categories, j), m)[0]
                best, winner, second = _keep_two(new, j, best, winner, second)
            x[_SCORE], x[_WINNER], x[_CEILING] = best, winner, second
            for lane in range(lanes):
                row = waiting[first + lane]
                for k in range(3):
                    memory[row // WIDTH, k, row % WIDTH] = work[k, lane]

        right = 0
        for row in range(np.uint64(y.shape[0])):
            winner_of_row = memory[row // np.uint64(WIDTH), _WINNER, row % np.uint64(WIDTH)]
            right += labels[np.uint64(np.int32(winner_of_row))] == y[row]
        return right

    return rescore


class Rescorer:
    """Follows one unrefined network from its first category on. After Cancelled it is of no more use."""

    def __init__(self, tiles: Tiles, y: np.ndarray) -> None:
        self._tiles, self._y = tiles, frozen(y, np.int32)
        self._memory = aligned_zeros(len(tiles.x), 3, WIDTH)
        self._memory[:] = -np.inf
        self._categories, self._labels = np.zeros((0, 0), np.float32), np.zeros(0, np.int32)
        self._size = self._right = 0

    @property
    def accuracy(self) -> float:
        return self._right / self._tiles.count

    @property
    def winners(self) -> np.ndarray:
        return self._memory[:, _WINNER].ravel()[: self._tiles.count].astype(np.int32)

    def update(self, changed: np.ndarray, categories: Network, workers: WorkerPool) -> None:
        """`changed` holds the rising indices of the categories that changed or are new, and `categories` just those."""
        if not len(changed):
            return
        fresh, self._size = prepared(categories), max(self._size, int(changed[-1]) + 1)
        if self._size > len(self._labels):
            self._categories = np.resize(self._categories, (2 * self._size, fresh.shape[1]))
            self._labels = np.resize(self._labels, 2 * self._size)
        self._categories[changed], self._labels[changed] = fresh, categories.labels
        kernel, features, changed = _rescore(categories.family), categories.features, frozen(changed, np.int64)
        stop = np.frombuffer(workers.job.flag, np.uint8)

        def piece(start: int, end: int) -> int:
            waiting, work = np.empty((end - start) * WIDTH, np.int64), np.zeros((max(features, 3), WIDTH), np.float32)
            return kernel(
                self._tiles.x[start:end], self._y[start * WIDTH : end * WIDTH], self._memory[start:end],
                self._categories[: self._size], self._labels, changed, waiting, work, stop,
            )  # fmt: skip

        counts = workers.over(piece, len(self._tiles.x), self._tiles.count * len(changed) * features)
        workers.job.check()
        self._right = sum(counts)
