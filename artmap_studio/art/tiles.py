"""Rows laid out for the kernels: in tiles of 32, feature by feature."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from artmap_studio.art.jit import inline, kernel
from artmap_studio.art.lanes import WIDTH, Pointer, aligned_zeros, blocks


def frozen(array: np.ndarray, dtype: type) -> np.ndarray:
    """A contiguous read-only view. numba compiles again for read-only arrays, so callers' arrays all become so."""
    view: np.ndarray = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@kernel
def _gather(x: np.ndarray, rows: np.ndarray, tiles: np.ndarray) -> None:
    for tile in range(tiles.shape[0]):
        for lane in range(WIDTH):
            place = tile * WIDTH + lane
            row = rows[place if place < rows.shape[0] else 0]
            for k in range(x.shape[1]):
                tiles[tile, k, lane] = x[row, k]


@inline
def weigh(tile: Pointer, relevance: Pointer, m: int, out: Pointer) -> None:
    for k in range(m):
        out[k] = tile[k] * relevance[k]


def padded(values: np.ndarray, fill: float) -> np.ndarray:
    """One float32 value a row, as (tiles, 32)."""
    out = np.full(blocks(len(values)) * WIDTH, fill, np.float32)
    out[: len(values)] = values
    return out.reshape(-1, WIDTH)


@dataclass(frozen=True, eq=False)
class Tiles:
    x: np.ndarray  # float32 (tiles, features, 32); spare lanes repeat the first row
    count: int

    @classmethod
    def of(cls, x: np.ndarray, rows: np.ndarray | None = None) -> Self:
        """All rows of x, or these, in this order."""
        rows = np.arange(len(x)) if rows is None else rows
        tiles = aligned_zeros(blocks(len(rows)), x.shape[1], WIDTH)
        _gather(frozen(x, np.float32), frozen(rows, np.int64), tiles)
        return cls(tiles, len(rows))
