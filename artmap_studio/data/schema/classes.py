"""Renaming, merging and leaving out classes. The tables stay as they were read; these give views of them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from artmap_studio.data.column import Labels
from artmap_studio.data.table import Table
from artmap_studio.data.words import label_key, match


def relabelled(table: Table, target: str, renamed: Mapping[str, str]) -> Table:
    """The table with new names in its target column, if it has one. A class named "" has no label."""
    if not renamed or (column := table.find(target)) is None:
        return table
    import polars as pl

    old, new = list(renamed), list(renamed.values())
    values = column.labels.values
    names = [value if at < 0 else new[at] for value, at in zip(values, match(values, old, label_key), strict=True)]
    places: dict[str, int] = {}
    codes = np.array([places.setdefault(name, len(places)) for name in names], np.int32)[column.labels.codes]
    cells = pl.Series([name or None for name in places], dtype=pl.String).gather(codes)
    changed = replace(column, source=cells, nominal=True)
    vars(changed)["labels"] = Labels(tuple(places), codes)
    return replace(table, columns=tuple(changed if each is column else each for each in table.columns))


def full_renaming(table: Table, target: str, renamed: Mapping[str, str], merge_case: bool) -> dict[str, str]:
    """Labels are matched loosely, for the sake of other files. So a "YES" that is a class of its own keeps its name."""
    if merge_case or not renamed:
        return dict(renamed)
    keys = set(map(label_key, renamed))
    return {value: value for value in table.column(target).labels.values if label_key(value) in keys} | dict(renamed)
