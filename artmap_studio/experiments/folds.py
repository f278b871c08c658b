"""Stratified k-fold cross-validation. Each fold is the test set once; the rest is for training and validation."""

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.data.column import joined
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.splitting.copies import find_copies
from artmap_studio.data.splitting.split import Sources, check_inputs, class_codes, group_units, labelled_rows
from artmap_studio.data.table import Table


class Folds:
    """As in a split, copies of a row and the rows of a group stay together. Separate files are pooled."""

    def __init__(self, sources: Sources, plan: Plan, count: int, seed: int) -> None:
        self.table = table = _pooled(sources, plan)
        self._rows = rows = labelled_rows(table, plan.target)
        y = class_codes(table, plan, rows)
        check_inputs(table, plan)
        copies = find_copies(table, plan, rows, y)
        first = copies.first if copies.count and not copies.natural else None
        units = np.arange(len(rows)) if first is None else first
        if plan.group:
            units = group_units(table, plan, rows, first)[0]
        _, starts, units = np.unique(units, return_index=True, return_inverse=True)
        if len(starts) < max(count, 4):
            what = "groups" if plan.group else "different rows"
            raise UserError(f"{table.name} has only {len(starts):,} {what}, which is too few for {count} folds.")
        # In a line by class, and at random within each, every k-th unit makes a stratified fold.
        line = np.random.default_rng(seed).permutation(len(starts))
        self._places = np.argsort(line[np.argsort(y[starts][line], kind="stable")])[units]
        self._count, self._units = count, len(starts)
        self._share = min(plan.split.validation_share / (1 - plan.split.test_share), 0.5)

    def parts(self, fold: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The training, validation and test rows of one fold."""
        tested = np.arange(self._units) % self._count == fold
        due = (np.cumsum(~tested) * max(self._share, 1.001 / np.count_nonzero(~tested))).astype(int)
        test, validation = tested[self._places], (np.diff(due, prepend=0) > 0)[self._places]
        return self._rows[~test & ~validation], self._rows[validation], self._rows[test]


def _pooled(sources: Sources, plan: Plan) -> Table:
    tables = [table for table in (sources.table, sources.validation, sources.test) if table]
    if len(tables) == 1:
        return sources.table
    usable = [labelled_rows(table, plan.target) for table in tables]

    columns = []
    for name in sources.table.names:
        if plan.role(name) != "ignored" or all(table.find(name) is not None for table in tables):
            pieces = [table.column(name).take(rows) for table, rows in zip(tables, usable, strict=True)]
            columns.append(joined(pieces))
    return Table(sources.table.name, tuple(columns), options=sources.table.options)
