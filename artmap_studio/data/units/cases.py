"""The labelled rows that units are looked for in, and how alike two of them are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

import numpy as np

from artmap_studio.base.pacing import give_way
from artmap_studio.data.column import Column
from artmap_studio.data.notation import LARGEST
from artmap_studio.data.schema.columns import ColumnSchema
from artmap_studio.data.table import Table
from artmap_studio.data.words import category_key

MOST_COLUMNS = 48  # of a wide table, this many stand for the rest
_LEAST_SAMPLE = 4_000


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows of one or more tables, end to end. A "place" counts along them."""

    files: tuple[tuple[Table, np.ndarray], ...]  # each table, and its rows
    y: np.ndarray  # a number from 0 for each row's class
    inputs: tuple[ColumnSchema, ...]
    plain: bool = False  # a cell such as "2 kg" or "<0.5" is no number, as in version 1

    def __len__(self) -> int:
        return len(self.y)

    @property
    def table(self) -> Table:
        return self.files[0][0]

    def without(self, name: str | None) -> "Cases":
        return replace(self, inputs=tuple(column for column in self.inputs if column.name != name))

    @cached_property
    def sample(self) -> np.ndarray:
        """Rising places. If every row has a twin, some 450 pairs are among them, however long the table is."""
        size = max(_LEAST_SAMPLE, int(30 * len(self) ** 0.5))
        if size >= len(self):
            return np.arange(len(self))
        return np.sort(np.random.default_rng(0).choice(len(self), size, replace=False))

    def sampled(self) -> "Cases":
        """The sample of a single table, as cases of their own."""
        return replace(self, files=((self.table, self.files[0][1][self.sample]),), y=self.y[self.sample])

    @property
    def compared(self) -> tuple[ColumnSchema, ...]:
        return spread(self.inputs, MOST_COLUMNS)

    def numbers(self, name: str, places: np.ndarray) -> np.ndarray:
        def read(column: Column, rows: np.ndarray) -> np.ndarray:
            if self.plain:
                return column.plain_numbers[rows].astype(np.float64)
            return column.numbers[rows].astype(np.float64).clip(-LARGEST, LARGEST)  # so that no difference overflows

        return self._read(name, places, read)

    def keys(self, column: ColumnSchema, places: np.ndarray) -> np.ndarray:
        """64 bits for each cell, the same for cells that a model cannot tell apart, in whichever table."""
        if column.kind == "category":
            return self._read(column.name, places, _text_keys)
        numbers = self.numbers(column.name, places) + 0.0  # so that -0 is 0
        numbers[np.isnan(numbers)] = np.inf
        return numbers.view(np.uint64)

    def _read(self, name: str, places: np.ndarray, read: Callable[[Column, np.ndarray], np.ndarray]) -> np.ndarray:
        give_way()
        if len(self.files) == 1:
            return read(self.table.column(name), self.files[0][1][places])
        start, inside, pieces = 0, [], []
        for table, rows in self.files:
            inside.append(np.flatnonzero((start <= places) & (places < start + len(rows))))
            pieces.append(read(table.column(name), rows[places[inside[-1]] - start]))
            start += len(rows)
        values = np.empty(len(places), pieces[0].dtype)
        values[np.concatenate(inside)] = np.concatenate(pieces)
        return values


def spread(columns: Sequence[ColumnSchema], most: int) -> tuple[ColumnSchema, ...]:
    """At most this many, from all over the table."""
    return tuple(columns[place * len(columns) // min(most, len(columns))] for place in range(min(most, len(columns))))


def mix(digest: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """A step of a 64-bit hash. A collision would only keep two more rows together."""
    digest = (digest * np.uint64(0x9E3779B97F4A7C15)) ^ keys
    digest = (digest ^ (digest >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
    return digest ^ (digest >> np.uint64(29))


def linked(roots: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """`roots` has the lowest member of each one's set. This gives the same, once these pairs' sets are joined."""
    roots = roots.copy()
    while (apart := (one := roots[one]) != (other := roots[other])).any():
        one, other = one[apart], other[apart]
        np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
        while (roots != (higher := roots[roots])).any():
            roots = higher
    return roots


def _text_keys(column: Column, rows: np.ndarray) -> np.ndarray:
    labels = column.labels
    keys = [int.from_bytes(blake2b(category_key(value).encode(), digest_size=8).digest()) for value in labels.values]
    return np.array(keys, np.uint64)[labels.codes[rows]]
