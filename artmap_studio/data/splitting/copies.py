"""Finding rows that are exact copies of each other in the columns that a model sees."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from artmap_studio.base.pacing import give_way
from artmap_studio.data.schema.columns import ColumnSchema, Schema
from artmap_studio.data.table import Table
from artmap_studio.data.words import category_key

NATURAL = 0.25  # repeats are natural if shuffling each column within its class leaves this share of them


@dataclass(frozen=True, eq=False)
class Copies:
    first: np.ndarray  # for each row looked at, the place among them of the first like it
    count: int  # rows that repeat an earlier one
    natural: bool  # the columns are so coarse that different cases often look the same


def find_copies(table: Table, schema: Schema, rows: np.ndarray, y: np.ndarray) -> Copies:
    """Among `rows`, the table's labelled ones, whose classes are `y`."""
    first = np.arange(len(rows))
    suspects, digest = first.copy(), y.astype(np.uint64)
    for place, choice in enumerate(schema.inputs):
        digest = _mix(digest, _bits(table, choice, rows[suspects]))
        if place in (1, 7):  # most rows differ early, and need no more work
            ordered = np.sort(digest)
            shared = np.isin(digest, ordered[1:][ordered[1:] == ordered[:-1]], kind="sort")
            suspects, digest = suspects[shared], digest[shared]
    _, firsts, inverse = np.unique(digest, return_index=True, return_inverse=True)
    first[suspects] = suspects[firsts[inverse]]
    count = len(suspects) - len(firsts)
    return Copies(first, count, count > 0 and _by_chance(table, schema, rows, y) >= NATURAL * count)


def count_shared(table: Table, other: Table, schema: Schema) -> int:
    """How many of the other table's rows have the same inputs as one of this table's."""
    if None in other.find_all([choice.name for choice in schema.inputs]):
        return 0
    rows: list[np.ndarray] = [np.arange(each.row_count) for each in (table, other)]
    digests: list[np.ndarray] = [np.zeros(len(each), np.uint64) for each in rows]
    for place, choice in enumerate(schema.inputs):
        digests = [
            _mix(*pair) for pair in zip(digests, map(_bits, (table, other), (choice, choice), rows), strict=True)
        ]
        if place == 2:  # most rows differ early
            kept = [np.isin(mine, theirs, kind="sort") for mine, theirs in (digests, digests[::-1])]
            rows, digests = ([each[keep] for each, keep in zip(pair, kept, strict=True)] for pair in (rows, digests))
    return int(np.isin(digests[1], digests[0], kind="sort").sum())


def _by_chance(table: Table, schema: Schema, rows: np.ndarray, y: np.ndarray) -> int:
    """How many repeats there are once each column is shuffled within its class, which breaks up true copies."""
    random = np.random.default_rng(0)
    order = np.argsort(y, kind="stable")
    by_class = np.split(rows[order], np.flatnonzero(np.diff(y[order])) + 1)
    digest = y[order].astype(np.uint64)
    for place, choice in enumerate(schema.inputs):
        digest = _mix(digest, _bits(table, choice, np.concatenate([random.permutation(part) for part in by_class])))
        if place in (1, 3, 7, 31) and not (np.diff(np.sort(digest)) == 0).any():
            return 0
    return int((np.diff(np.sort(digest)) == 0).sum())


def _bits(table: Table, choice: ColumnSchema, rows: np.ndarray) -> np.ndarray:
    give_way()
    column = table.column(choice.name)
    if choice.kind == "number":
        numbers = column.numbers[rows].astype(np.float64) + 0.0  # so that -0 is 0
        numbers[np.isnan(numbers)] = np.inf
        return numbers.view(np.uint64)
    codes = [
        int.from_bytes(blake2b(category_key(value).encode(), digest_size=8).digest()) for value in column.labels.values
    ]
    return np.array(codes, np.uint64)[column.labels.codes[rows]]


def _mix(digest: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """A step of a 64-bit hash. A collision would only keep two more rows together."""
    digest = (digest * np.uint64(0x9E3779B97F4A7C15)) ^ bits
    digest = (digest ^ (digest >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
    return digest ^ (digest >> np.uint64(29))
