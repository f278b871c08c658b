"""New rows, made to fit a table and put after its own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import polars as pl

from artmap_studio.base.job import Job
from artmap_studio.data.column import Column, joined
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.table import Table
from artmap_studio.data.words import category_key, label_key, match

_ADDED = " with added rows"


def aligned(table: Table, new: Table, schema: Schema, job: Job) -> Table:
    """`new` with exactly the columns of `table`, in its spelling. One that `new` lacks is empty."""
    columns = []
    for own, other in zip(table.columns, new.find_all(table.names), strict=True):
        job.check()
        if other is None:
            columns.append(replace(own, source=pl.Series([None] * new.row_count, dtype=pl.String)))
        elif own.name == schema.target:
            columns.append(_with_labels_of(own, other, is_target=True))
        elif schema.column(own.name).kind == "number" and schema.role(own.name) != "group":
            columns.append(_with_decimal_mark_of(own, other))
        elif schema.role(own.name) != "ignored":
            columns.append(_with_labels_of(own, other))
        else:
            columns.append(replace(other, name=own.name))
    return replace(new, columns=tuple(columns))


def only(table: Table, rows: np.ndarray) -> Table:
    """These rows, which must be in order."""
    places = np.full(table.row_count, -1)
    places[rows] = np.arange(len(rows))
    return replace(
        table,
        columns=tuple(column.take(rows) for column in table.columns),
        ragged={int(places[row]): why for row, why in table.ragged.items() if places[row] >= 0},
        lines=rows + 1 if table.lines is None else table.lines[rows],
    )


def appended(table: Table, new: Table) -> Table:
    """The rows of `table`, then those of `new`, which is aligned with it. No one file holds the result."""
    columns = []
    for own, other in zip(table.columns, new.columns, strict=True):
        source = joined([own, other]).source
        columns.append(replace(own, source=source, decimal=_mark(own)))
    name = table.name if table.name.endswith(_ADDED) else PurePath(table.name).stem + _ADDED
    ragged = {**table.ragged, **{table.row_count + row: why for row, why in new.ragged.items()}}
    fingerprints = table.fingerprints + new.fingerprints
    return Table(name, tuple(columns), options=table.options, ragged=ragged, fingerprints=fingerprints)


def row_keys(tables: Sequence[Table], names: Sequence[str], schema: Schema, job: Job) -> list[np.ndarray]:
    """For each table, a hash of each row's cells in these columns. 1.50 and 1.5 are one number."""
    keys = [np.zeros(table.row_count, np.uint64) for table in tables]
    for name in names:
        job.check()
        notation = tables[0].column(name).notation
        for key, table in zip(keys, tables, strict=True):
            column = table.column(name)
            if schema.column(name).kind == "number" and schema.role(name) == "input":
                cells = pl.Series(column.read(notation).astype(np.float64) + 0.0).hash()
            else:
                cells = pl.Series(column.labels.values, dtype=pl.String).hash().gather(column.labels.codes)
            key[:] = pl.Series(key ^ cells.to_numpy()).hash().to_numpy()
    return keys


def repeated(known: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Which of the `new` keys are among the `known`, each of which stands for one of them at most."""
    known, order = np.sort(known), np.argsort(new, kind="stable")
    ordered = new[order]
    earlier = np.arange(len(new)) - np.searchsorted(ordered, ordered)
    found = np.empty(len(new), bool)
    found[order] = earlier < np.searchsorted(known, ordered, "right") - np.searchsorted(known, ordered)
    return found


def _with_labels_of(own: Column, other: Column, is_target: bool = False) -> Column:
    """As a model would match them: "YES" is "yes", and 1.0 is 1. A label of "?" is no new class, but no label."""
    known, values = own.labels.values, other.labels.values
    places = match(values, known, label_key if is_target else category_key)
    spelt = [
        known[place] if place >= 0 else "" if is_target and not category_key(value) else value
        for value, place in zip(values, places, strict=True)
    ]
    cells = pl.Series([text or None for text in spelt], dtype=pl.String).gather(other.labels.codes)
    return replace(own, source=cells)


def _with_decimal_mark_of(own: Column, other: Column) -> Column:
    """A column has one decimal mark, which settles cells such as 1,250."""
    if _mark(own) == _mark(other):
        return replace(other, name=own.name)
    swapped = other.cells.str.replace_many([".", ","], [",", "."])
    cells = swapped.zip_with(pl.Series(~np.isnan(other.numbers)), other.cells)
    return replace(own, source=cells, decimal=_mark(own))


def _mark(column: Column) -> str:
    return "point" if isinstance(column.source, np.ndarray) else column.decimal
