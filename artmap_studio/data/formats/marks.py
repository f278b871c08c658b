"""Settling each column's decimal mark: by its own cells, else by the user's choice, else by the other columns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from artmap_studio.data.column import Column
from artmap_studio.data.formats.request import Request
from artmap_studio.data.numerals import Spelling, bared, parse, plain_spelling, spelling
from artmap_studio.data.options import AmbiguousFile
from artmap_studio.data.table import Table
from artmap_studio.data.words import quoted, tidy

_OPTIONS = re.compile(r"[1-9][0-9]?(?:, ?[1-9][0-9]?)*")


@dataclass(frozen=True)
class _Evidence:
    """What one column shows of its decimal mark."""

    spelling: Spelling
    numeric: bool = True  # else it has no say for the others, but may yet be used as numbers
    ticks: bool = False  # its commas may part ticked options


def decide_marks(table: Table, exact: Collection[str], request: Request) -> Table:
    """The columns named in `exact` have fractions that were stored as numbers, and so are spelt with a point."""
    found = {}
    for place, column in enumerate(table.columns):
        request.job.report("Looking at the numbers", place / len(table.columns))
        found[column.name] = _evidence(column, column.name in exact)
    sure = _shown([each for each in found.values() if each and not each.ticks])
    if sure == {"point"} and table.options.decimal != "comma":
        found = {name: _TICKS if each and each.ticks else each for name, each in found.items()}
    shown = _shown(list(filter(None, found.values())))
    columns = tuple(
        _settled(table, column, found[column.name], shown, column.name in exact, request) for column in table.columns
    )
    return replace(table, columns=columns, options=replace(table.options, decimal=_common(table, shown) or "point"))


_TICKS = _Evidence(Spelling(0, 0, None, False), numeric=False, ticks=True)


def _evidence(column: Column, stored: bool) -> _Evidence | None:
    if isinstance(column.source, np.ndarray) or column.nominal:
        return None
    head = column.cells.head(200)
    lists = [] if stored else _option_lists(column, head)
    if _surely_ticks(lists):
        return _TICKS
    if found := None if stored else plain_spelling(head):
        return _Evidence(found, ticks=bool(lists))
    if column.kind == "number" and (not stored or _has_comma(column)):
        found = _spelling(column)
        return _Evidence(replace(found, doubtful_points=0) if stored else found, ticks=bool(lists))
    if column.kind == "text" and not np.isnan(column.sample.numbers).all():
        return _Evidence(_spelling(column), numeric=False)
    return None


def _option_lists(column: Column, head: pl.Series) -> list[tuple[int, ...]]:
    """The different cells with commas, if all could list the options that were ticked, as 1,3 and 2,4,5 do."""
    cells = [cell.strip() for cell in head.to_list() if cell]
    with_comma = [cell for cell in cells if "," in cell]
    if 10 * len(with_comma) <= len(cells) or not all(map(_OPTIONS.fullmatch, with_comma)):
        return []
    values = [value for value in column.sample.labels.values if "," in value]
    if not all(map(_OPTIONS.fullmatch, values)):
        return []
    lists = [tuple(map(int, value.split(","))) for value in values]
    rising = all(a < b for options in lists for a, b in pairwise(options))
    return lists if len(lists) > 1 and (rising or _surely_ticks([each for each in lists if len(each) > 2])) else []


def _surely_ticks(lists: Sequence[tuple[int, ...]]) -> bool:
    """Decimals have one comma. And of many different ones, some would be like 3,1 or 2,0; halves are all like 2,5."""
    firsts, seconds = ({options[place] for options in lists} for place in (0, 1))
    return sum(len(options) > 2 for options in lists) > 1 or (min(len(firsts), len(seconds)) > 2 and len(lists) > 5)


def _shown(found: Sequence[_Evidence]) -> set[str]:
    return {mark for each in found if each.numeric and (mark := _own_mark(each.spelling))}


def _common(table: Table, shown: set[str]) -> str | None:
    return table.options.decimal or (min(shown) if len(shown) == 1 else None)


def _settled(
    table: Table, column: Column, found: _Evidence | None, shown: set[str], stored: bool, request: Request
) -> Column:
    if found is None:
        return column
    if found is _TICKS:
        return replace(column, nominal=True)
    mark, semicolons = _own_mark(found.spelling), table.options.separator == "semicolon"
    if mark is None and not found.numeric:
        mark = None if stored else _common(table, shown) or ("comma" if semicolons else None)
    elif mark is None:
        mark = _common(table, shown)
        if mark == "point" and not table.options.decimal and semicolons and _has_comma(column):
            mark = None  # semicolons speak for a decimal comma as other columns do not
        if mark is None and (row := found.spelling.doubtful_row) is not None:
            # 1.131 is doubted only where decimal commas are at home, or beside whole numbers that it may continue.
            doubted = semicolons or (table.options.separator == "tab" and found.spelling.bare_integers)
            if doubted or "comma" in shown or _has_comma(column):
                if request.needs(column.name):
                    raise _ask(table, column, row)
                return replace(column, nominal=True)  # it is only carried through, so it can stay text
    if mark != "comma":
        return column
    # A workbook's own 1.131, among numbers that were typed as text, gets a digit that shows what it is.
    cells = column.cells.str.replace(r"^(-?[0-9]{1,3}\.[0-9]{3})$", "${1}0") if stored else column.cells
    return replace(column, source=cells, decimal="comma")


def _has_comma(column: Column) -> bool:
    return column.cells.str.contains(",", literal=True).any()


def _own_mark(found: Spelling) -> str | None:
    """A few cells with the other mark are slips of the hand, and one 2,5 does not make thousands of many like 3.142."""
    for mark, own, other, thousands in (
        ("point", found.points, found.commas, found.doubtful_commas),
        ("comma", found.commas, found.points, found.doubtful_points),
    ):
        if own > 20 * other and (found.grouped or own >= min(thousands / 4, 3 + thousands / 20)):
            return mark
    return None


def _spelling(column: Column) -> Spelling:
    found = spelling(bared(column.sample.cells, column.notation))
    if _own_mark(found):
        return found
    marked = column.cells.str.contains_any([",", "."]).arg_true()
    if not len(marked):
        return found
    whole = spelling(bared(column.cells.gather(marked), column.notation))
    row = None if whole.doubtful_row is None else marked[whole.doubtful_row]
    return replace(whole, doubtful_row=row, bare_integers=found.bare_integers)


def _ask(table: Table, column: Column, row: int) -> AmbiguousFile:
    text = tidy(column.text(row))
    number = bared(pl.Series([text]), column.notation)
    readings: dict[str | int, str] = {mark: f"it is {parse(number, mark)[0]:g}" for mark in ("point", "comma")}
    place = f"column {quoted(column.name)}, line {table.line(row):,} of {table.name}"
    question = f"{quoted(text)} in {place}, can be read in two ways. Is the decimal mark a point or a comma?"
    return AmbiguousFile(question, "decimal", readings)
