"""What the user should know about a table and its columns before training."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from artmap_studio.base.job import Job
from artmap_studio.data.caveats import Caveat
from artmap_studio.data.column import Column
from artmap_studio.data.notation import Notation, codes_text
from artmap_studio.data.schema.columns import ColumnSchema, Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.schema.suggestions import looks_measured
from artmap_studio.data.splitting.split import Sources, labelled_rows
from artmap_studio.data.table import Table
from artmap_studio.data.words import MISSING_WORDS, category_key, counted, label_key, listed, match_classes, quoted

TINY_CLASS = 5
Kind = Literal[  # the weightiest first
    "measurement", "giveaway", "shared", "ragged", "twins", "codes", "stray", "unknown", "label", "tiny",
    "skipped",
]  # fmt: skip
# By the flag that does the same: a button's words, and the change to the notice's column.
_FIXES: dict[str, tuple[str, dict[str, Any]]] = {
    "merge-case": ("Merge them", {"merge_case": True}),
    "ignore": ("Set it aside", {"used": False}),
    "category": ("Use as text", {"kind": "category"}),
    "no-missing": ("Keep the numbers", {"missing_codes": ()}),
    "leave-out": ("Leave those rows out", {}),
}


@dataclass(frozen=True)
class Notice:
    kind: Kind
    text: str  # whole sentences, in plain text
    column: str | None = None
    rows: tuple[int, ...] = ()  # the first rows of the main table that it is about
    fix: str | None = None  # one of _FIXES
    labels: tuple[str, ...] = ()  # of the target, for a fix that leaves them out

    @property
    def fix_label(self) -> str:
        """For a button."""
        return _FIXES[self.fix][0] if self.fix else ""

    @property
    def fix_flags(self) -> str:
        return " ".join(f"--{self.fix} {quoted(each)}" for each in self.labels or [self.column or ""])

    def fixed(self, plan: Plan) -> Plan:
        """The plan with the one-click fix applied."""
        assert self.fix and self.column is not None
        if self.labels:
            merged = [label for label, name in plan.renamed if name in self.labels]
            return plan.with_classes(dict.fromkeys([*self.labels, *merged], ""))
        return plan.with_columns([self.column], **_FIXES[self.fix][1])


def find_notices(sources: Sources, schema: Schema, job: Job | None = None) -> tuple[Notice, ...]:
    """The weightiest come first. It passes over every column, so a window calls it on a worker."""
    table, target = sources.table, sources.table.column(schema.target)
    rows = labelled_rows(table, schema.target)
    found = [*_about_target(target, rows, schema), _twins(target, schema.column(schema.target))]
    for choice in schema.inputs:
        if job:
            job.check()
        column = table.column(choice.name)
        if choice.kind == "number":
            found += [
                _codes(column, choice),
                strays(table, column, column.notation),
                _percents(column),
                _limits(column),
            ]
        else:
            found.append(_twins(column, choice))
    found += reading_notices(table)
    for other in filter(None, (sources.validation, sources.test)):
        elsewhere = [*reading_notices(other), _unknown_labels(other, target)]
        numeric = [choice.name for choice in schema.inputs if choice.kind == "number"]
        pairs = zip(numeric, other.find_all(numeric), strict=True)
        elsewhere += [
            strays(other, column, table.column(name).notation) for name, column in pairs if column is not None
        ]
        found += [Notice(item.kind, f"{other.name}: {item.text}") for item in elsewhere if item]
    return tuple(sorted(filter(None, found), key=lambda notice: get_args(Kind).index(notice.kind)))


def caveat_notices(caveats: Iterable[Caveat]) -> list[Notice]:
    return [
        Notice("giveaway", each.text, each.column, fix="ignore") if each.column else Notice("shared", each.text)
        for each in caveats
    ]


def reading_notices(table: Table) -> list[Notice]:
    """Ragged rows, and lines and sheets that were passed over."""
    found = []
    if rows := tuple(table.ragged)[:100]:
        lines = [f"line {table.line(row):,} {table.ragged[row]}" for row in rows[:3]]
        more = f", and {len(table.ragged) - 3:,} more" if len(rows) > 3 else ""
        text = f"{counted(len(table.ragged), 'row')} cannot be used: {'; '.join(lines)}{more}."
        found.append(Notice("ragged", text, rows=rows))
    if table.skipped:
        lines = [f"line {item.line:,} ({item.reason})" for item in table.skipped]
        found.append(Notice("skipped", f"Skipped: {listed(lines)}."))
    if len(table.sheets) > 1 and table.given.sheet is None:
        others = listed([quoted(sheet) for sheet in table.sheets if sheet != table.options.sheet])
        found.append(Notice("skipped", f"The sheet {quoted(table.options.sheet or '')} was read, not {others}."))
    return found


def strays(table: Table, column: Column, notation: Notation) -> Notice | None:
    """Words in a column that is used as numbers."""
    rows = column.strays(notation)
    if table.ragged:
        rows = np.setdiff1d(rows, list(table.ragged))
    if not len(rows):
        return None
    named = rows[:3]
    if len(rows) > 3:  # the same note again would say nothing new
        named = np.sort(list({column.text(row): row for row in rows[:100][::-1]}.values()))[:3]
    cells = [f"{quoted(column.text(row))} on line {table.line(row):,}" for row in named]
    cells += [f"{len(rows) - len(named):,} more"] * (len(rows) > len(named))
    unit = f" in {notation.units[0]}" if notation.units else ""
    verb = f"is not a number{unit}, and counts" if len(rows) == 1 else f"are not numbers{unit}, and count"
    text = f"In {quoted(column.name)}, {listed(cells)} {verb} as missing."
    few_values = len(np.unique(column.sample.numbers)) <= 20
    return Notice("stray", text, column.name, tuple(rows[:100].tolist()), "category" if few_values else None)


def _codes(column: Column, choice: ColumnSchema) -> Notice | None:
    if not choice.missing_codes or not len(rows := np.flatnonzero(np.isin(column.numbers, choice.missing_codes))):
        return None
    codes = codes_text(np.unique(column.numbers[rows]), " or ")
    text = f"In {quoted(column.name)}, {codes} is taken as a code for a missing value ({counted(len(rows), 'cell')})."
    return Notice("codes", text, column.name, tuple(rows[:100].tolist()), "no-missing")


def _limits(column: Column) -> Notice | None:
    if not len(rows := column.limit_rows):
        return None
    cell, number = quoted(column.text(rows[0])), column.notation.shown(column.numbers[rows[0]], False, "{:g}".format)
    text = f"In {quoted(column.name)}, a limit counts as its number: {cell} is {number} ({counted(len(rows), 'cell')})."
    return Notice("skipped", text, column.name, tuple(rows[:100].tolist()))


def _percents(column: Column) -> Notice | None:
    sample = column.sample
    if isinstance(sample.source, np.ndarray) or not (signed := sample.cells.str.contains("%", literal=True)).any():
        return None
    if not len(bare := np.flatnonzero(~signed.to_numpy() & (np.abs(sample.numbers) > 1))):
        return None
    text = (
        f"{quoted(column.name)} has percentages beside plain numbers, such as {quoted(sample.text(bare[0]))}. As in a "
        "spreadsheet, 12% counts as 0.12 and 12 as 12. Add the sign where it was forgotten."
    )
    return Notice("stray", text, column.name)


def _about_target(target: Column, rows: np.ndarray, schema: Schema) -> list[Notice]:
    name, labels = quoted(target.name), target.labels
    counts = np.bincount(labels.codes[rows], minlength=len(labels.values))
    if target.kind == "number" and looks_measured(target):
        text = (
            f"The target {name} looks like a measurement: it has {np.count_nonzero(counts):,} different numbers, and "
            "each would be a class of its own. Choose another target, or group its values into a few ranges."
        )
        return [Notice("measurement", text, target.name)]
    sizes: dict[str, int] = {}
    for code in np.flatnonzero(counts):
        value = label_key(labels.values[code]) if schema.column(schema.target).merge_case else labels.values[code]
        sizes[value] = sizes.get(value, 0) + int(counts[code])
    found = []
    if tiny := [f"{quoted(value)} ({counted(size, 'row')})" for value, size in sizes.items() if size < TINY_CLASS]:
        text = f"Too few rows to learn or score well: {listed(tiny)}. A class's first row goes to training."
        found.append(Notice("tiny", text, target.name))
    words = MISSING_WORDS - {"none", "-"}
    if blanks := tuple(labels.values[code] for code in np.flatnonzero(counts) if labels.values[code].lower() in words):
        size = counted(sum(int(counts[labels.values.index(value)]) for value in blanks), "row")
        text = f"In the target {name}, {listed(list(map(quoted, blanks)))} ({size}) counts as a class of its own."
        found.append(Notice("label", text, target.name, fix="leave-out", labels=blanks))
    return found


def _twins(column: Column, choice: ColumnSchema) -> Notice | None:
    values, name = column.labels.values, quoted(column.name)
    if not choice.merge_case and (twins := _alike(values, label_key)):
        text = f"In {name}, values that differ only in case or spelling are kept apart: {twins}."
        return Notice("twins", text, column.name, fix="merge-case")
    distinct = {label_key(value): value for value in values}.values()
    if twins := _alike(distinct, lambda value: unicodedata.normalize("NFKC", value).lower().rstrip(".,;") or value):
        return Notice(
            "twins", f"In {name}, values that look like slips of the hand are kept apart: {twins}.", column.name
        )
    return None


def _alike(values: Iterable[str], key: Callable[[str], str]) -> str:
    spellings: dict[str, list[str]] = {}
    for value in values:
        spellings.setdefault(key(value), []).append(value)
    return listed([" / ".join(map(quoted, group[:4])) for group in spellings.values() if len(group) > 1], 3)


def _unknown_labels(other: Table, target: Column) -> Notice | None:
    if (column := other.find(target.name)) is None:
        return None
    values = column.labels.values
    places = match_classes(values, target.labels.values)
    unknown = [quoted(value) for value, place in zip(values, places, strict=True) if place < 0 and category_key(value)]
    text = f"No training row has the class {listed(unknown)}, so its rows count as errors."
    return Notice("unknown", text) if unknown else None
