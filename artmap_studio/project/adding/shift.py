"""Which columns look different in new rows, by more than chance explains and by enough to matter.

Each column is asked simple questions: is the cell missing, is it this value, is it above this decile? A question counts
if the share of rows that say yes has changed. Its G statistic bounds the chance of that, and the bound is shared out
over all questions, so that a table in which nothing has changed seldom shows any shift.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from artmap_studio.base.job import Job
from artmap_studio.data.column import Column
from artmap_studio.data.encoding.encoder import without_missing
from artmap_studio.data.schema.columns import ColumnSchema, Schema
from artmap_studio.data.table import Table
from artmap_studio.data.words import quoted

_FALSE_ALARMS = 0.05  # at most this share of unchanged tables shows a shift
_LEAST_CHANGE = 0.1  # in a share of the rows
_LEAST_RARE_CHANGE = 0.02  # is enough where the share has doubled or halved, as a rare class's can
_MOST_VALUES = 50  # of a category column that are asked about: the commonest


@dataclass(frozen=True)
class Shift:
    column: str
    what: str  # such as "above 52", "missing" or a value in quotes
    before: float  # the share of the earlier rows
    now: float  # the share of the new rows

    @property
    def change(self) -> float:
        return abs(self.now - self.before)


def find_shifts(table: Table, new: Table, schema: Schema, job: Job) -> list[Shift]:
    """Each shifted column's plainest change: the target's first, then the largest. `new` is aligned with `table`."""
    columns, shifts = [schema.column(schema.target), *schema.inputs], []
    for place, column in enumerate(columns):
        job.report("Comparing the columns", place / len(columns))
        earlier, later = table.column(column.name), new.column(column.name)
        is_number = column.kind == "number" and column.name != schema.target
        asked = list(_of_numbers(earlier, later, column) if is_number else _of_categories(earlier, later))
        enough = math.log(2 * len(asked) * len(columns) / _FALSE_ALARMS)
        if found := [each for each in asked if _matters(each) and _evidence(each, len(earlier), len(later)) > enough]:
            shifts.append(max(found, key=lambda each: (each.now > each.before, each.change)))
    return sorted(shifts, key=lambda shift: (shift.column != schema.target, -shift.change))


def _of_numbers(earlier: Column, later: Column, column: ColumnSchema) -> Iterator[Shift]:
    notation, percent = earlier.notation, earlier.has_percentages()
    before, now = (without_missing(each.read(notation), column.missing_codes) for each in (earlier, later))

    def shift(what: str, earlier_yes: np.ndarray, later_yes: np.ndarray) -> Shift:
        return Shift(column.name, what, float(earlier_yes.mean()), float(later_yes.mean()))

    yield shift("missing", np.isnan(before), np.isnan(now))
    if len(known := before[~np.isnan(before)]):
        deciles = np.quantile(known[:: len(known) // 50_000 + 1], np.linspace(0, 1, 11), method="nearest")
        for cut in sorted({float(f"{decile:.4g}") for decile in deciles}):
            shown = notation.shown(cut, percent, "{:.10g}".format)
            # Only what has become more common is named, so that the words say which way the column has moved.
            either = shift(f"above {shown}", before > cut, now > cut), shift(f"below {shown}", before < cut, now < cut)
            yield max(either, key=lambda each: each.now - each.before)


def _of_categories(earlier: Column, later: Column) -> Iterator[Shift]:
    before, now = (
        dict(zip(each.labels.values, (each.labels.counts / len(each)).tolist(), strict=True))
        for each in (earlier, later)
    )
    values = sorted({**before, **now}, key=lambda value: -before.get(value, 0) - now.get(value, 0))
    for value in values[:_MOST_VALUES]:
        yield Shift(earlier.name, quoted(value) if value else "missing", before.get(value, 0), now.get(value, 0))


def _matters(shift: Shift) -> bool:
    doubled = shift.change >= min(shift.before, shift.now, 1 - shift.before, 1 - shift.now)
    return shift.change >= (_LEAST_RARE_CHANGE if doubled else _LEAST_CHANGE)


def _evidence(shift: Shift, earlier: int, later: int) -> float:
    """Half the G statistic of the two-by-two table. It exceeds x by chance with a probability of about 2 exp(-x)."""
    pooled = (shift.before * earlier + shift.now * later) / (earlier + later)
    return sum(
        rows * share * math.log(share / expected)
        for rows, yes in ((earlier, shift.before), (later, shift.now))
        for share, expected in ((yes, pooled), (1 - yes, 1 - pooled))
        if share > 0
    )
