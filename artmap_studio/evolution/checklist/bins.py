"""Rows as the search sees them: each cell is the number of a bin, so that a condition is a set of bins in one word.

A column of numbers has bin 0 for an empty cell, then a bin up to each cut and one beyond. A column of categories has a
bin for each of its commonest values, and one for all others.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from artmap_studio.data.encoding.cuts import digits_of
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding

BINS = 64
OTHER = BINS - 1  # the bin of the values that have none of their own


@dataclass(frozen=True, eq=False)
class Layout:
    """What the bins of each column mean."""

    encoder: Encoder
    is_number: np.ndarray
    counts: np.ndarray  # of bins in use
    digits: np.ndarray  # (columns, BINS): how many more than its column's roundest the cut above each bin has
    middles: np.ndarray  # the median's bin in a column of numbers that has empty cells, and otherwise 0
    directions: np.ndarray  # 1 where the risk may only rise with the column, -1 where it may only fall, else 0

    @classmethod
    def of(cls, encoder: Encoder, directions: Sequence[int]) -> "Layout":
        counts, digits = [], np.zeros((len(encoder.inputs), BINS))
        for item, own in zip(encoder.inputs, digits, strict=True):
            if isinstance(item, NumberEncoding):
                lengths = np.array([digits_of(cut) for cut in item.cuts or ()])
                own[1 : len(lengths) + 1] = np.maximum(lengths - max(lengths.min(initial=9), 1), 0)
                counts.append(len(lengths) + 2)
            else:
                counts.append(min(len(item.values), OTHER))
        is_number = np.array([isinstance(item, NumberEncoding) for item in encoder.inputs])
        middles = [
            bisect_left(item.cuts or (), item.fill) + 1 if isinstance(item, NumberEncoding) and item.indicator else 0
            for item in encoder.inputs
        ]
        return cls(encoder, is_number, np.array(counts), digits, np.array(middles), np.array(directions, np.int64))

    def binned(self, x: np.ndarray) -> np.ndarray:
        """Encoded rows as bins: (columns, rows)."""
        bins = np.empty((len(self.counts), len(x)), np.uint8)
        for out, (item, span) in zip(bins, self.encoder.by_column.values(), strict=True):
            if isinstance(item, CategoryEncoding):
                listed = x[:, span][:, :OTHER]
                out[:] = OTHER - listed @ (OTHER - np.arange(listed.shape[1], dtype=np.float32))
            else:
                levels = np.array([0, *map(item.level_of, item.cuts or ())], np.float32)
                above = np.ascontiguousarray(x[:, span.start]) > levels[:, None]
                np.add.reduce(above.view(np.uint8), 0, out=out)
        return bins


@dataclass(frozen=True, eq=False)
class Rows:
    by_column: np.ndarray  # uint8 (columns, rows)
    by_row: np.ndarray  # the same, as (rows, columns)
    y: np.ndarray  # int32
    bias: np.ndarray  # for each class, the log of the share of its rows that were kept

    @cached_property
    def shares(self) -> np.ndarray:
        """Of the rows in each bin of each column, as it was before thinning."""
        weights = np.exp(-self.bias)[self.y]
        return np.array([np.bincount(cells, weights, BINS) for cells in self.by_column]) / weights.sum()

    @classmethod
    def sampled(
        cls, parts: Sequence[tuple[np.ndarray, np.ndarray]], layout: Layout, classes: int, most: int,
        rng: np.random.Generator,
    ) -> "Rows":  # fmt: skip
        """At most about `most` rows, thinned from the common classes first.

        Thinning a class changes its log odds by a constant, which `bias` takes up, and nothing else that is fitted.
        """
        y = np.concatenate([labels for _, labels in parts])
        counts = np.bincount(y, minlength=classes)
        smaller = np.sort(counts)
        ceiling = max(((most - (smaller.cumsum() - smaller)) // np.arange(classes, 0, -1)).max(), 1)
        kept = np.ones(len(y), bool)
        for label in np.flatnonzero(counts > ceiling):
            kept[rng.permutation(np.flatnonzero(y == label))[ceiling:]] = False
        chosen = np.split(kept, np.cumsum([len(labels) for _, labels in parts[:-1]]))
        bins = np.hstack([layout.binned(x if own.all() else x[own]) for (x, _), own in zip(parts, chosen, strict=True)])
        bias = np.log(np.minimum(ceiling / np.maximum(counts, 1), 1))
        return cls(bins, np.ascontiguousarray(bins.T), y[kept].astype(np.int32), bias)
