"""Dealing rows to training, validation and test."""

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.data.limits import MIN_ROWS
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.splitting.copies import find_copies
from artmap_studio.data.splitting.split import (
    TEST,
    TRAIN,
    VALIDATION,
    Account,
    Sources,
    Split,
    Unit,
    class_codes,
    labelled_rows,
)
from artmap_studio.data.table import Table
from artmap_studio.data.words import listed, quoted


def split_rows(sources: Sources, schema: Schema, seed: int = 0) -> Split:
    """Raises the UserError that would stop training."""
    table = sources.table
    _check_apart(sources)
    rows = labelled_rows(table, schema.target)
    check_inputs(table, schema)
    y = class_codes(table, schema, rows)
    copies = find_copies(table, schema, rows, y)
    together = bool(copies.count) and not copies.natural and sources.validation is None
    units = copies.first if together else np.arange(len(rows))
    if sources.validation is None:
        if schema.split.split == "group":
            units, together = group_units(table, schema, rows, units if together else None)
        parts = _deal(sources, schema, y, units, seed)
    else:
        parts = np.full(len(rows), TRAIN)
    chosen = [rows[parts == part] for part in (TRAIN, VALIDATION, TEST)]
    numbers = [units[parts == part].astype(np.int32) for part in (TRAIN, VALIDATION, TEST)]
    tables, unused = [table], table.row_count - len(rows)
    for part, other in ((VALIDATION, sources.validation), (TEST, sources.test)):
        if other is not None:
            other.require([choice.name for choice in schema.inputs], "that training uses")
            chosen[part] = labelled_rows(other, schema.target)
            if not len(chosen[part]):
                raise UserError(f"{other.name} has no row with a label in {quoted(schema.target)}.")
            numbers[part] = np.arange(len(chosen[part]), dtype=np.int32) + 1 + np.concatenate(numbers).max()
            tables.append(other)
            unused += other.row_count - len(chosen[part])
    ragged = sum(len(each.ragged) for each in tables)
    left_out = tuple(item for item in (("no label", unused - ragged), ("wrong number of cells", ragged)) if item[1])
    train, validation, test = chosen
    read = sum(each.row_count for each in tables)
    account = Account(read, left_out, len(train), len(validation), len(test), copies.count, together)
    method = "files" if sources.validation or sources.test else schema.split.split
    unit: Unit = "subjects" if schema.group and not sources.validation else "copies" if together else "rows"
    ordered = schema.split.split == "order" and not sources.validation
    return Split(
        train, validation, test, (numbers[0], numbers[1], numbers[2]), account, method, unit, schema.group, ordered
    )


def _check_apart(sources: Sources) -> None:
    parts: dict[object, str] = {}
    for part, table in (("training", sources.table), ("validation", sources.validation), ("test", sources.test)):
        if table is None or table.path is None:
            continue
        if (first := parts.setdefault((table.path.resolve(), table.options.sheet), part)) != part:
            raise UserError(
                f"{table.name} is given for both {first} and {part} rows, so its score would come from rows that "
                f"the network has learned. Give another {part} file or sheet, or none."
            )


def check_inputs(table: Table, schema: Schema) -> None:
    if len(table.columns) == 1:
        raise UserError(f"{table.name} has only one column. If it should have more, check its separator (--separator).")
    if not schema.inputs:
        aside = [
            f"{quoted(item.name)} {item.reason}"
            for item in schema.columns
            if item.reason and item.name != schema.target
        ]
        why = f": {listed(aside)}" if aside else ""
        raise UserError(f"{table.name} has no column to learn from besides the target{why}.")


def group_units(table: Table, schema: Schema, rows: np.ndarray, first: np.ndarray | None) -> tuple[np.ndarray, bool]:
    """A number for each row's group, and whether groups that share a copy of a row could be joined."""
    if schema.group is None or schema.group == schema.target:
        raise UserError("A split by group needs a group column (--group) other than the target.")
    labels = table.column(schema.group).labels
    # "p01" and "P01" are surely one patient, and joining two that are not leaks nothing.
    places: dict[str, int] = {"": 0}
    groups = np.array([places.setdefault(value.lower(), len(places)) for value in labels.values])[labels.codes[rows]]
    groups = np.where(groups == 0, len(places) + np.arange(len(rows)), groups)  # a row without one stands alone
    if first is None:
        return groups, False
    roots = np.arange(groups.max() + 1)
    while (roots[groups] != roots[groups[first]]).any():
        one, other = roots[groups], roots[groups[first]]
        np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    joined = roots[groups]
    return (
        (joined, True)
        if np.bincount(joined).max() <= max(np.bincount(groups).max(), len(rows) / 4)
        else (groups, False)
    )


def _deal(sources: Sources, schema: Schema, y: np.ndarray, units: np.ndarray, seed: int) -> np.ndarray:
    """Each row's part. Rows with the same number in `units` go together."""
    name, settings = sources.table.name, schema.split
    validation, test = settings.validation_share, settings.test_share if sources.test is None else 0.0
    if validation + test > 0.99 + 1e-9:
        raise UserError("The validation and test shares leave no rows for training. Make them smaller.")
    if len(y) < MIN_ROWS:
        raise UserError(f"{name} has too few rows: {len(y)} with a label, where at least {MIN_ROWS} are needed.")
    units = (np.cumsum(np.bincount(units) > 0) - 1)[units]
    sizes, shares = np.bincount(units), np.array([1 - validation - test, validation, test])
    if settings.split == "group" and len(sizes) < (needed := np.count_nonzero(shares)):
        raise UserError(f"A split by {quoted(schema.group or '')} needs {needed} groups or more; it has {len(sizes)}.")
    if settings.split == "order":
        parts = _cut(sizes, shares * len(y))[units]
        if len(np.unique(y[parts == TRAIN])) < 2:
            raise UserError(f"In file order, the training rows of {name} have only one class. Split at random instead.")
    else:
        parts = _stratify(y, units, sizes, shares, np.random.default_rng(seed))[units]
    if not (parts == VALIDATION).any():
        raise UserError(
            f"{name} has too few different rows in each class of {quoted(schema.target)} to keep any for validation. "
            "Is it the right target?"
        )
    return parts


def _stratify(
    y: np.ndarray, units: np.ndarray, sizes: np.ndarray, shares: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Each unit's part. A unit counts towards its rarest class, so every class gets a training row where it can."""
    by_rarity = np.argsort(np.argsort(np.bincount(y), kind="stable")).astype(np.int16)[y]
    strata = np.full(len(sizes), by_rarity.max())
    np.minimum.at(strata, units, by_rarity)
    order = random.permutation(len(sizes))
    order = order[np.argsort(strata[order], kind="stable")]
    parts, owed = np.empty(len(sizes), np.int8), np.zeros(3)
    for members in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        due = shares * sizes[members].sum()
        # What rounding took from one class's part is made up in the next, by a row at most.
        parts[members] = _cut(sizes[members], np.where(shares > 0, due + owed.clip(-1, 1), 0))
        owed += due - np.bincount(parts[members], sizes[members], minlength=3)
    for part in np.flatnonzero(shares):  # a few large groups can leave a part empty
        spare = order[parts[order] == np.bincount(parts).argmax()]
        if not (parts == part).any() and len(spare) > 1 and len(sizes) < len(y):
            parts[spare[-1]] = part
    for label in np.setdiff1d(y, y[parts[units] == TRAIN]):
        parts[units[np.argmax(y == label)]] = TRAIN
    return parts


def _cut(sizes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Cut a run of units into parts of about the wanted sizes. While units last, each part gets one, training first."""
    middles, count = np.cumsum(sizes) - sizes / 2, len(sizes)
    has_test = wanted[TEST] != 0 and count >= 3
    tests = int(np.clip(count - np.searchsorted(middles, sizes.sum() - wanted[TEST]), 1, count - 2)) if has_test else 0
    rest = count - tests
    trains = int(np.clip(np.searchsorted(middles, wanted[TRAIN], "right"), 1, max(1, rest - 1)))
    return np.repeat(np.arange(3, dtype=np.int8), [trains, rest - trains, tests])
