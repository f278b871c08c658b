"""Settling each column's decimal mark: by its own cells, else by the user's choice, else by the other columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from artmap_studio.base.job import Job
from artmap_studio.data.column import Column
from artmap_studio.data.formats.layout import Layout
from artmap_studio.data.numerals import Spelling, parse, plain_spelling, spelling
from artmap_studio.data.options import AmbiguousFile, ReadOptions
from artmap_studio.data.words import name_key, quoted, tidy


def decide_marks(
    name: str, layout: Layout, exact: frozenset[str], options: ReadOptions, expected: Sequence[str], job: Job
) -> tuple[list[Column], str]:
    """The columns, and the file's mark. `exact` is the grid's."""
    columns = [Column(title, cells) for title, cells in layout.columns.items()]
    stored = [cells.name in exact for cells in layout.columns.values()]
    spellings, worded = {}, {}
    for place, column in enumerate(columns):
        job.report("Looking at the numbers", place / len(columns))
        if found := None if stored[place] else plain_spelling(column.cells.head(200)):
            spellings[place] = found
        elif column.kind == "number" and (not stored[place] or _has_comma(column)):
            found = _spelling(column)
            spellings[place] = replace(found, doubtful_points=0) if stored[place] else found  # a stored 1.131 is exact
        elif column.kind == "text" and not np.isnan(column.sample.numbers).all():
            worded[place] = _spelling(column)  # it has no say for the others, but may yet be used as numbers
    shown = {mark for found in spellings.values() if (mark := _own_mark(found))}
    common = options.decimal or (min(shown) if len(shown) == 1 else None)
    needed, marks = set(map(name_key, expected)), {}
    for place, found in spellings.items():
        column, mark = columns[place], _own_mark(found) or common
        if mark == "point" and not (options.decimal or _own_mark(found)) and options.separator == "semicolon":
            mark = None if _has_comma(column) else mark  # semicolons speak for a decimal comma as other columns do not
        if mark is None and found.doubtful_row is not None:
            # 1.131 is doubted only where decimal commas are at home, or beside whole numbers that it may continue.
            doubted = options.separator == "semicolon" or (options.separator == "tab" and found.bare_integers)
            if doubted or "comma" in shown or _has_comma(column):
                if not needed or name_key(column.name) in needed:
                    raise _ask(name, column, found.doubtful_row, int(layout.lines[found.doubtful_row]))
                columns[place] = replace(column, nominal=True)  # it is only carried through, so it can stay text
        marks[place] = mark
    for place, found in worded.items():
        usual = None if stored[place] else common or ("comma" if options.separator == "semicolon" else None)
        marks[place] = _own_mark(found) or usual
    for place, mark in marks.items():
        if mark == "comma":
            cells = columns[place].cells
            if stored[place]:  # a workbook's own 1.131, among numbers that were typed as text
                cells = cells.str.replace(r"^(-?[0-9]{1,3}\.[0-9]{3})$", "${1}0")
            columns[place] = replace(columns[place], source=cells, decimal="comma")
    return columns, common or "point"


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
    found = spelling(column.sample.cells)
    if _own_mark(found):
        return found
    marked = column.cells.str.contains_any([",", "."]).arg_true()
    if not len(marked):
        return found
    whole = spelling(column.cells.gather(marked))
    row = None if whole.doubtful_row is None else marked[whole.doubtful_row]
    return replace(whole, doubtful_row=row, bare_integers=found.bare_integers)


def _ask(name: str, column: Column, row: int, line: int) -> AmbiguousFile:
    text = tidy(column.text(row))
    readings: dict[str | int, str] = {
        mark: f"it is {parse(pl.Series([text]), mark)[0]:g}" for mark in ("point", "comma")
    }
    question = f"{quoted(text)} in column {quoted(column.name)}, line {line:,} of {name}, can be read in two ways."
    return AmbiguousFile(f"{question} Is the decimal mark a point or a comma?", "decimal", readings)
