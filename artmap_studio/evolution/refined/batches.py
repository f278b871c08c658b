"""The rows that gradient steps are taken on: shuffled, bounded in number, and with rare classes seen often enough."""

from collections.abc import Sequence

import numpy as np

from artmap_studio.art.descent import Batches, standard_noise
from artmap_studio.art.lanes import WIDTH, aligned_zeros, blocks
from artmap_studio.art.tiles import Tiles, padded
from artmap_studio.base.job import Job

Rows = tuple[np.ndarray, np.ndarray]  # x and y

_MOST_NUMBERS = 16_000_000  # more rows than this allows would hardly be visited
_PIECE = 2**18  # numbers
LEAST_SHARE = 0.05  # of an even share: what a rare class counts for at least
_MOST_IMPORTANCE = 20


def class_importance(counts: np.ndarray, balanced: bool) -> np.ndarray:
    """What a row of each class counts for. Plain accuracy would let a very rare class go unlearned."""
    even = counts.sum() / len(counts) / np.maximum(counts, 1)
    return even if balanced else np.clip(LEAST_SHARE * even, 1, _MOST_IMPORTANCE)


def make_batches(
    parts: Sequence[Rows], classes: int, balanced: bool, rng: np.random.Generator, job: Job | None = None
) -> Batches:
    """Each class is repeated or thinned to a useful share of the batches, and weighted back to its importance."""
    y = np.concatenate([labels for _, labels in parts])
    features, counts = parts[0][0].shape[1], np.bincount(y, minlength=classes)
    mass = counts * class_importance(counts, balanced)
    budget = min(len(y), max(_MOST_NUMBERS // features, 100 * classes))
    wanted = budget * np.maximum(mass / mass.sum(), 0.2 / classes)
    taken = np.where(wanted > counts, counts * np.round(wanted / np.maximum(counts, 1)), counts)
    taken = (np.minimum(taken, np.ceil(wanted)) if budget < len(y) else taken).astype(int)
    by_class = np.split(np.argsort(y.astype(np.int16), kind="stable"), np.cumsum(counts)[:-1])
    rows = np.concatenate([np.resize(rng.permutation(own), count) for own, count in zip(by_class, taken, strict=True)])
    rng.shuffle(rows)

    job, step = job or Job(), WIDTH * (_PIECE // (WIDTH * features) + 1)
    tiles = aligned_zeros(blocks(len(rows)), features, WIDTH)
    for first in range(0, len(rows), step):  # in pieces, which stay in the cache and let Stop be heard
        job.check()
        piece = Tiles.of(_gathered(parts, rows[first : first + step])).x
        tiles[first // WIDTH :][: len(piece)] = piece
    tiles[-1, :, len(rows) % WIDTH or WIDTH :] = tiles[0, :, :1]  # spare lanes repeat the first row
    weights = (mass / np.maximum(taken, 1))[y[rows]]
    sd = np.maximum(_gathered(parts, rows[:20_000]).std(axis=0), 1e-3)
    noise = standard_noise(features, rng)
    return Batches(tiles, padded(y[rows], 0), padded(weights / weights.mean(), 0), sd, noise, classes)


def _gathered(parts: Sequence[Rows], rows: np.ndarray) -> np.ndarray:
    """These rows of the parts taken end to end. Joining large parts first would double the memory."""
    x, start = np.empty((len(rows), parts[0][0].shape[1]), np.float32), 0
    for part, _ in parts:
        inside = np.flatnonzero((rows >= start) & (rows < start + len(part)))
        x[inside], start = part.take(rows[inside] - start, axis=0), start + len(part)
    return x
