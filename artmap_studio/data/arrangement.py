"""The one way from tables, the user's choices and a seed to the schema, the split and the caveats."""

from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.caveats import Caveat
from artmap_studio.data.column import joined
from artmap_studio.data.giveaway import find_giveaways
from artmap_studio.data.schema.classes import relabelled
from artmap_studio.data.schema.columns import ColumnSchema, Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.schema.suggestions import suggest_columns
from artmap_studio.data.splitting.folds import deal_parts
from artmap_studio.data.splitting.split import PARTS, Account, Sources, Split, class_codes, labelled_rows
from artmap_studio.data.splitting.splitter import split_rows
from artmap_studio.data.table import Table
from artmap_studio.data.words import listed, quoted


@dataclass(frozen=True, eq=False)
class Arrangement:
    """All that a run needs to know about its data."""

    sources: Sources  # with the classes as the plan names them
    plan: Plan
    suggested: tuple[ColumnSchema, ...]  # the columns as they would be without the user's choices
    schema: Schema
    split: Split
    caveats: tuple[Caveat, ...] = ()


def arrange(sources: Sources, plan: Plan, seed: int = 0, job: Job | None = None) -> Arrangement:
    """A pure function of its arguments. It raises the UserError that would stop training.

    A split needs to know the inputs, as they decide which rows are copies, yet test rows must have no say in how a
    column is used. So columns are suggested from all rows first, and then from the rows that the split leaves.
    """
    as_read, sources = sources, sources.with_classes(plan)
    table, job = sources.table, job or Job()
    for name in plan.named_columns:
        table.column(name)
    suggested, visible = suggest_columns(table, job), np.ones(table.row_count, bool)
    while True:
        schema = Schema.of(plan, suggested)
        job.report("Splitting the rows")
        split, caveats = split_rows(sources, schema, seed)
        if sources.test or not visible[split.test].any():
            break
        visible[split.test] = False
        suggested = suggest_columns(table, job, np.flatnonzero(visible))
        if Schema.of(plan, suggested).inputs == schema.inputs:
            break
    schema, split = _as_split(Schema.of(plan, suggested), plan, split), _with_classes_counted(split, as_read, plan)
    return Arrangement(sources, plan, suggested, schema, split, (*find_giveaways(sources, schema, split), *caveats))


def _with_classes_counted(split: Split, as_read: Sources, plan: Plan) -> Split:
    """The rows of a class that is left out were taken for rows without a label."""
    if not (gone := [label for label, name in plan.renamed if not name]):
        return split
    tables = [(table, relabelled(table, plan.target, as_read.renaming(plan))) for table in as_read.tables]
    count = sum(len(labelled_rows(old, plan.target)) - len(labelled_rows(new, plan.target)) for old, new in tables)
    left_out = dict(split.account.left_out)
    left_out["no label"] = left_out.get("no label", 0) - count
    left_out[f"labelled {listed(list(map(quoted, gone)), 3)}"] = count
    return replace(split, account=replace(split.account, left_out=tuple(item for item in left_out.items() if item[1])))


def _as_split(schema: Schema, plan: Plan, split: Split) -> Schema:
    """With the kind of split that was found in place of "auto". The subjects are an input only if the user insists."""
    if plan.split.split != "auto":
        return schema
    group = split.column if split.column and not plan.choice(split.column).used else None
    method = "group" if group else "order" if split.ordered else "group" if split.column else "stratified"
    return replace(schema, split=replace(plan.split, split=method, group=group))


def arrange_unsplit(table: Table, plan: Plan, job: Job | None = None) -> Arrangement:
    """Every labelled row is for training. Validation is those same rows, so its accuracy is no estimate."""
    suggested, rows = suggest_columns(table, job), labelled_rows(table, plan.target)
    schema, none = Schema.of(plan, suggested), rows[:0]
    class_codes(table, schema, rows)
    unlabelled = table.row_count - len(rows)
    account = Account(table.row_count, (("no label", unlabelled),) if unlabelled else (), len(rows), len(rows), 0)
    units = rows.astype(np.int32)
    return Arrangement(
        Sources(table), plan, suggested, schema, Split(rows, rows, none, (units, units, units[:0]), account)
    )


class Folds:
    """An arrangement's rows dealt anew for cross-validation, by the same units. Separate files are pooled."""

    def __init__(self, whole: Arrangement, count: int, seed: int) -> None:
        self._whole, self.count = whole, count
        self.table, self._rows, self._units = _pooled(whole)
        if (found := len(np.unique(self._units))) < max(count + 2 * whole.split.ordered, 4):
            what = {"subjects": "groups", "blocks": "stretches"}.get(whole.split.unit, "different rows")
            raise UserError(f"{self.table.name} has only {found:,} {what}, which is too few for {count} folds.")
        self._y, settings = class_codes(self.table, whole.schema, self._rows), whole.schema.split
        share = min(settings.validation_share / (1 - settings.test_share), 0.5)
        self._parts = deal_parts(self._y, self._units, count, share, seed, whole.split.ordered)

    def arrangement(self, fold: int, job: Job | None = None) -> Arrangement:
        """This fold's rows are the test rows, and they have no say in how a column is used."""
        whole, parts = self._whole, self._parts[fold]
        train, validation, test = (self._rows[parts == part] for part in range(len(PARTS)))
        if np.ptp(self._y[parts == 0]) == 0:
            raise UserError(f"Its training rows have only one class, as the others are too rare in {self.table.name}.")
        units = self._units[parts == 0], self._units[parts == 1], self._units[parts == 2]
        unused = self.table.row_count - len(train) - len(validation) - len(test)
        left_out = (("not in this fold", unused),) if unused else ()
        account = Account(self.table.row_count, left_out, len(train), len(validation), len(test))
        split = replace(whole.split, train=train, validation=validation, test=test, units=units, account=account)
        suggested = suggest_columns(self.table, job, np.union1d(train, validation))
        schema = replace(Schema.of(whole.plan, suggested), split=whole.schema.split)
        return Arrangement(Sources(self.table), whole.plan, suggested, schema, split, whole.caveats)


def _pooled(whole: Arrangement) -> tuple[Table, np.ndarray, np.ndarray]:
    """One table, its rows that are in a part, and their units."""
    sources, split = whole.sources, whole.split
    files = []
    for table in dict.fromkeys(map(sources.of, PARTS)):
        inside = [place for place, part in enumerate(PARTS) if sources.of(part) is table]
        rows = np.concatenate([split.rows(PARTS[place]) for place in inside])
        order = np.argsort(rows)
        files.append((table, rows[order], np.concatenate([split.units[place] for place in inside])[order]))
    if len(files) == 1:
        return files[0]
    columns = tuple(
        joined([table.column(name).take(rows) for table, rows, _ in files])
        for name in sources.table.names
        if whole.schema.role(name) in ("target", "input") or all(table.find(name) is not None for table, *_ in files)
    )
    units = np.concatenate([units for *_, units in files])
    return Table(sources.table.name, columns, options=sources.table.options), np.arange(len(units)), units
