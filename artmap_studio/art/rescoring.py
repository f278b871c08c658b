"""Keeping each row's winning category up to date while a network learns, by scoring only what a change can affect.

Each row remembers a shortlist of its best categories, and a ceiling on all the others' scores. After a change it meets
only the changed categories. It meets the whole network again only if its whole shortlist has sunk below the ceiling.
The winners are exactly those of scoring everything, ties included.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from artmap_studio.art.families.contract import Family
from artmap_studio.art.jit import inline, per_family
from artmap_studio.art.lanes import (
    WIDTH,
    Lanes,
    Pointer,
    aligned_zeros,
    any_of,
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

_LISTED = 4
SMALL = 20_000  # categories x features. Such a network is quicker to meet again than a shortlist is to keep
# What a row remembers: a score and a category for each place of its shortlist, then for its ceiling; and its winner.
_CEILING, _WINNER = 2 * _LISTED, 2 * _LISTED + 2


@inline
def _beats(score: Lanes, category: Lanes, other_score: Lanes, other: Lanes) -> Lanes:
    """The first category wins a tie."""
    return (score > other_score) | ((score == other_score) & (category < other))


@inline
def _enter(known: Pointer, score: Lanes, j: int) -> None:
    """Give the rows a category's new score. Whatever falls off a shortlist may raise the ceiling."""
    matters = score >= known[_CEILING]
    for place in range(0, _CEILING, 2):
        matters = matters | (known[place + 1] == j)
    if not any_of(matters):
        return
    category = spread(j)
    for place in range(0, _CEILING + 2, 2):
        held_score, held = known[place], known[place + 1]
        if place < _CEILING:
            held_score = where(held == j, -np.inf, held_score)
        swap = _beats(score, category, held_score, held)
        known[place], known[place + 1] = where(swap, score, held_score), where(swap, category, held)
        score, category = where(swap, held_score, score), where(swap, held, category)


@inline
def _elect(known: Pointer) -> Lanes:
    """Make the best of each shortlist the winner. Returns a mask of the rows in which another might be better."""
    score, winner = known[0], known[1]
    for place in range(2, _CEILING, 2):
        better = _beats(known[place], known[place + 1], score, winner)
        score, winner = where(better, known[place], score), where(better, known[place + 1], winner)
    known[_WINNER] = winner
    return _beats(known[_CEILING], known[_CEILING + 1], score, winner)


@per_family
def _rescore(family: Family) -> Callable[..., int]:
    @inline
    def best_two(x: Pointer, m: int, categories: Any, chosen: Any, score: Lanes, winner: Lanes) -> Any:
        """The best of these categories, which it is, the second best, and the score of a winner not among them."""
        best, challenger, second = spread(-np.inf), spread(0), spread(-np.inf)
        for j in chosen:
            new = family.activate(x, numbers_at(categories, j), m)[0]
            second = maximum(minimum(new, best), second)
            best, challenger = maximum(new, best), where(new > best, j, challenger)
            score = where(winner == j, -np.inf, score)
        return best, challenger, second, score

    @inline
    def meet(x: Pointer, m: int, known: Pointer, categories: Any, chosen: Any, small: bool) -> Lanes:
        """Bring a tile up to date with these categories. Returns a mask of the rows whose winner is in doubt."""
        if not small:
            for j in chosen:
                _enter(known, family.activate(x, numbers_at(categories, j), m)[0], j)
            return _elect(known)
        winner, ceiling = known[1], known[_CEILING]  # the shortlist holds only the winner
        best, challenger, second, score = best_two(x, m, categories, chosen, known[0], winner)
        known[1] = known[_WINNER] = where(_beats(best, challenger, score, winner), challenger, winner)
        known[0], known[_CEILING] = maximum(best, score), maximum(ceiling, maximum(second, minimum(best, score)))
        return (score == -np.inf) & (ceiling >= best)

    def rescore(
        tiles: Any, y: Any, memory: Any, categories: Any, labels: Any, changed: Any, small: bool, waiting: Any,
        work: Any, stop: Any,
    ) -> int:  # fmt: skip
        """Returns how many rows are right. `work` gathers rows that must meet the whole network into full tiles."""
        count, m = tiles.shape[0], tiles.shape[1]
        unsure = 0
        for tile in range(count):
            doubt = meet(lanes_at(tiles, tile), m, lanes_at(memory, tile), categories, changed, small)
            if any_of(doubt):
                lanes_at(work, 0)[0] = where(doubt, 1, 0)
                for lane in range(WIDTH):
                    waiting[unsure] = tile * WIDTH + lane
                    unsure += work[0, lane] > 0

        x, known = lanes_at(work, 0), lanes_at(work, m)
        for first in range(0, unsure, WIDTH):
            if stop[0]:
                return 0
            lanes = unsure - first if unsure - first < WIDTH else WIDTH
            for lane in range(lanes):
                row = waiting[first + lane]
                for k in range(m):
                    work[k, lane] = tiles[row // WIDTH, k, row % WIDTH]
            for k in range(_WINNER):
                known[k] = -np.inf
            meet(x, m, known, categories, range(categories.shape[0]), small)
            for lane in range(lanes):
                row = waiting[first + lane]
                for k in range(_WINNER + 1):
                    memory[row // WIDTH, k, row % WIDTH] = work[m + k, lane]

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
        self._memory = aligned_zeros(len(tiles.x), _WINNER + 1, WIDTH)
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
        stop, small = np.frombuffer(workers.job.flag, np.uint8), self._size * features < SMALL

        def piece(start: int, end: int) -> int:
            waiting, work = np.empty((end - start) * WIDTH, np.int64), aligned_zeros(features + _WINNER + 1, WIDTH)
            return kernel(
                self._tiles.x[start:end], self._y[start * WIDTH : end * WIDTH], self._memory[start:end],
                self._categories[: self._size], self._labels, changed, small, waiting, work, stop,
            )  # fmt: skip

        counts = workers.over(piece, len(self._tiles.x), self._tiles.count * len(changed) * features)
        workers.job.check()
        self._right = sum(counts)
