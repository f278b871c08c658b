"""Scoring many rows: the winning category, each class's best score, and a population's hits and misses."""

from collections.abc import Callable
from typing import Any

import numpy as np

from artmap_studio.art.families.contract import SPARE, Family
from artmap_studio.art.jit import inline, per_family
from artmap_studio.art.lanes import (
    WIDTH,
    Lanes,
    aligned_zeros,
    count_of,
    lanes_at,
    maximum,
    numbers_at,
    positions,
    spread,
    where,
)
from artmap_studio.art.network import Network
from artmap_studio.art.tiles import Tiles, frozen, weigh
from artmap_studio.art.workers import WorkerPool

_CHUNK = 2**18  # numbers of x that are tiled at a time, so that they stay in the cache
_FEW_CATEGORIES = 20  # up to here, counting by category is quicker than by row


@per_family
def _prepare(family: Family) -> Callable[..., None]:
    def prepare(weights: np.ndarray, constants: np.ndarray, m: int, out: np.ndarray) -> None:
        for j in range(weights.shape[0]):
            family.prepare(numbers_at(weights, j), numbers_at(constants, 0), m, numbers_at(out, j))

    return prepare


def prepared(network: Network) -> np.ndarray:
    out = np.empty((network.size, network.weights.shape[1] + SPARE), np.float32)
    weights, constants = frozen(network.weights, np.float32), frozen(network.constants, np.float32)
    _prepare(network.family)(weights, constants, network.features, out)
    return out


@inline
def _keep_best(score: Lanes, category: int, best: Lanes, winner: Lanes) -> tuple[Lanes, Lanes]:
    """The first category wins a tie."""
    return maximum(score, best), where(score > best, category, winner)


@per_family
def _assign(family: Family) -> Callable[..., None]:
    def assign(tiles: Any, categories: Any, labels: Any, relevance: Any, work: Any, won: Any, peaks: Any) -> None:
        m, x = tiles.shape[1], lanes_at(work, 0)
        for tile in range(tiles.shape[0]):
            weigh(lanes_at(tiles, tile), numbers_at(relevance, 0), m, x)
            best, winner, peak = spread(-np.inf), spread(0), lanes_at(peaks, tile)
            for j in range(categories.shape[0]):
                score = family.activate(x, numbers_at(categories, j), m)[0]
                best, winner = _keep_best(score, j, best, winner)
                if peaks.shape[1] > 1:
                    peak[labels[j]] = maximum(score, peak[labels[j]])
            lanes_at(won, tile)[0] = winner
            if peaks.shape[1] == 1:
                peak[0] = best

    return assign


def assign(
    network: Network, x: np.ndarray | Tiles, classes: int = 1, workers: WorkerPool | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's winning category, and the highest score in each class: (rows,) and (rows, classes).

    With `classes` left at 1 the second is the winner's score. A class with no category scores minus infinity.
    """
    if workers is None:
        with WorkerPool() as workers:
            return assign(network, x, classes, workers)
    count, features = (x.count, x.x.shape[1]) if isinstance(x, Tiles) else x.shape
    if features != network.features or (classes > 1 and network.labels.max() >= classes):
        raise ValueError("the rows or classes do not fit the network")
    kernel, categories = _assign(network.family), prepared(network)
    labels, relevance = frozen(network.labels, np.int32), frozen(network.relevance, np.float32)
    tile_count = -(-count // WIDTH)
    winners, peaks = np.empty(tile_count * WIDTH, np.int32), np.empty((classes, tile_count, WIDTH), np.float32)

    def piece(start: int, end: int) -> None:
        work, step = aligned_zeros(features, WIDTH), _CHUNK // (WIDTH * max(features, classes)) + 1
        for first in range(start, end, step):
            last = min(first + step, end)
            rows = slice(first * WIDTH, last * WIDTH)
            tiles = x.x[first:last] if isinstance(x, Tiles) else Tiles.of(x[rows]).x
            won = np.empty((last - first, WIDTH), np.float32)
            highest = np.full((last - first, classes, WIDTH), -np.inf, np.float32)
            kernel(tiles, categories, labels, relevance, work, won, highest)
            winners[rows], peaks[:, first:last] = won.ravel(), highest.transpose(1, 0, 2)

    workers.over(piece, tile_count, count * (network.size + 20) * features)
    return winners[:count], peaks.reshape(classes, -1)[:, :count].T  # numpy is far faster across classes in this order


def predict(network: Network, x: np.ndarray | Tiles, workers: WorkerPool | None = None) -> np.ndarray:
    """Each row's class."""
    return network.labels[assign(network, x, workers=workers)[0]]


@per_family
def _tally(family: Family) -> Callable[..., None]:
    def tally(
        tiles: Any, y: Any, chosen: Any, rows: int, categories: Any, labels: Any, starts: Any, won: Any, out: Any
    ) -> None:
        m = tiles.shape[1]
        for network in range(starts.shape[0] - 1):
            first, end = starts[network], starts[network + 1]
            for place in range(chosen.shape[0]):
                tile, left = chosen[place], rows - place * WIDTH
                x, best, winner = lanes_at(tiles, tile), spread(-np.inf), spread(first)
                for j in range(first, end):
                    best, winner = _keep_best(family.activate(x, numbers_at(categories, j), m)[0], j, best, winner)
                if end - first <= _FEW_CATEGORIES:
                    winner, actual = where(positions() < left, winner, -1), lanes_at(y, tile)[0]
                    for j in range(first, end):
                        out[j, 0] += count_of(winner == j)
                        out[j, 1] += count_of((winner == j) & (actual == labels[j]))
                    continue
                lanes_at(won, 0)[0] = winner
                for lane in range(left if left < WIDTH else WIDTH):
                    own = np.uint64(np.int32(won[lane]))
                    out[own, 0] += 1
                    out[own, 1] += y[tile, lane] == labels[own]

    return tally


def tally(
    pool: Network, starts: np.ndarray, tiles: Tiles, y: np.ndarray, chosen: np.ndarray, rows: int, workers: WorkerPool
) -> np.ndarray:
    """How many rows each category wins within its own network, and how many of them are of its class: (categories, 2).

    `pool` holds unrefined networks end to end, from each of `starts` to the next. The rows are the first `rows` of the
    `chosen` tiles. `y` has the labels of all the tiles, as `padded` lays them out.
    """
    kernel, categories, labels = _tally(pool.family), prepared(pool), pool.labels.astype(np.float32)

    def piece(start: int, end: int) -> np.ndarray:
        out, won = np.zeros((pool.size, 2), np.int32), np.empty(WIDTH, np.float32)
        kernel(tiles.x, y, chosen[start:end], rows - start * WIDTH, categories, labels, starts, won, out)
        return out

    counts, *others = workers.over(piece, len(chosen), rows * (pool.size * pool.features + 10 * len(starts)))
    return sum(others, counts)
