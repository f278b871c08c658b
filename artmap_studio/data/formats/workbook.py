"""The cells of an xlsx, xls or ods sheet, as text."""

import datetime
import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.formats.grid import Grid, Record, batches, join
from artmap_studio.data.formats.request import Request
from artmap_studio.data.formats.xlsx import Details, as_shown, check_archive, read_details
from artmap_studio.data.limits import MIN_ROWS, check_room, check_shape
from artmap_studio.data.notation import Notation
from artmap_studio.data.words import listed, match, name_key, quoted

_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
    KeyError,
)
_LONGEST_NOTES = 1_000  # rows


@dataclass(frozen=True, eq=False)
class Sheet:
    grid: Grid
    title: str
    titles: tuple[str, ...]  # of all the workbook's sheets
    exact: frozenset[str]  # the grid's columns with fractions that were stored as numbers, so are spelt with a point
    hidden: Sequence[int]  # lines
    uncalculated: Mapping[str, Sequence[int]]  # by the grid's column, the lines whose formula has no value


def read_workbook(name: str, data: bytes, request: Request) -> Sheet:
    wanted, job = request.options.sheet, request.job
    job.report("Opening the workbook")
    try:
        if data.startswith(b"PK"):
            check_archive(name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if wanted is None:
            shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            sheet = _first_table(name, book, shown or names, request.expected, job)
        elif (place := match([wanted], names, name_key)[0]) >= 0:
            sheet = _load(book, names[place])
        else:
            raise UserError(f"{name} has no sheet {quoted(wanted)}. It has {listed(list(map(quoted, names)), 20)}.")
        check_shape(name, sheet.height - 1, sheet.width)
        check_room(name, sheet.height * sheet.width)
        exact: set[int] = set()
        grid = _unmerged(join(name, batches(name, _records(sheet, exact, job))), sheet)
        details, left = read_details(data, sheet.name, job), (sheet.start or (0, 0))[1]
        uncalculated = {str(column - left): lines for column, lines in details.uncalculated.items()}
        grid = _as_shown(grid, details, left)
        return Sheet(grid, sheet.name, names, frozenset(map(str, exact)), details.hidden, uncalculated)
    except UserError:
        raise
    except BaseException as error:
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":  # Rust's cannot be imported
            raise
        if "password" in str(error).lower() or "EncryptedPackage".encode("utf-16-le") in data:
            raise UserError(f"{name} is protected by a password. Save a copy without one.") from error
        raise UserError(f"{name} is damaged, or is not a workbook.") from error


def _load(book: CalamineWorkbook, title: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:  # ods
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _first_table(
    name: str, book: CalamineWorkbook, names: Sequence[str], expected: Sequence[str], job: Job
) -> CalamineSheet:
    """Passes over sheets that are empty, hold notes, or lack the expected columns."""
    keys, best = set(map(name_key, expected)), None
    for place, title in enumerate(names):
        job.check()
        sheet = _load(book, title)
        if keys:
            found = len(keys & {name_key(_text(cell)) for row in sheet.to_python(nrows=30) for cell in row})
            merit, enough = (found, min(sheet.height, 2)), found == len(keys) and sheet.height > 1
        else:
            merit, enough = (sheet.width > 1, sheet.height), sheet.width > 1 and sheet.height > MIN_ROWS
        if enough and not keys and sheet.height <= _LONGEST_NOTES:
            enough = not any(_explains(sheet, _load(book, later)) for later in names[place + 1 :])
        if enough:
            return sheet
        if best is None or merit > best[0]:
            best = merit, sheet
    if best is None:
        raise UserError(f"{name} has no sheet of cells.")
    return best[1]


def _explains(notes: CalamineSheet, other: CalamineSheet) -> bool:
    """Whether a sheet is about a larger one: it lists that one's columns, or is written in sentences."""
    if other.height <= MIN_ROWS or other.width < 2:
        return False
    rows = [[_text(cell) for cell in row] for row in notes.to_python()]
    columns = [set(map(name_key, cells)) for cells in zip(*rows, strict=True)]
    for row in other.to_python(nrows=10):
        names = {name_key(cell) for cell in row if isinstance(cell, str)} - {""}
        if any(len(names & cells) > max(1, other.width / 2, notes.height / 5) for cells in columns):
            return True
    filled = [cell for row in rows for cell in row if cell]
    sentences = sum(cell.count(" ") > 2 for cell in filled)
    return 4 * sentences > len(filled) and other.height > 2 * notes.height and other.width >= notes.width


def _records(sheet: CalamineSheet, exact: set[int], job: Job) -> Iterator[Record]:
    """Adds to `exact` the columns in which it meets a fraction."""
    if sheet.start is None or sheet.end is None:
        return
    rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
    for line, row in enumerate(rows, 1):
        if line % 200 == 0:
            job.report("Reading", line / (sheet.end[0] + 1))
        if line > sheet.start[0]:
            exact.update(place for place, cell in enumerate(row) if type(cell) is float and not cell.is_integer())
            yield line, [_text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        return Notation(duration=3).shown(round(cell.total_seconds(), 3), False, "{:.12g}".format)
    return cell.value if isinstance(cell, CellError) else str(cell)


def _as_shown(grid: Grid, details: Details, left: int) -> Grid:
    """With codes and times as their formats show them, and without the 0 of a formula that was never calculated."""
    columns = grid.cells.to_dict()
    blanked = (((column, ""), lines) for column, lines in details.uncalculated.items())
    for (column, number_format), lines in (*details.formats.items(), *blanked):
        rows = np.flatnonzero(np.isin(grid.lines, lines))
        if (cells := columns.get(str(column - left))) is not None and len(rows):
            texts = [as_shown(text, number_format) if text and number_format else None for text in cells.gather(rows)]
            columns[cells.name] = cells.scatter(rows, pl.Series(texts, dtype=pl.String))
    return Grid(pl.DataFrame(columns), grid.lines, grid.widths)


def _unmerged(grid: Grid, sheet: CalamineSheet) -> Grid:
    """A cell that is merged down a column, such as a class beside its rows, belongs to each of those rows."""
    try:
        merged = sheet.merged_cell_ranges or ()
    except MergedCellsNotSupported:  # in ods
        return grid
    top, left = sheet.start or (0, 0)
    origins: dict[str, np.ndarray] = {}
    for (first, column), (last, other) in merged:
        if column == other and first >= top and str(column - left) in grid.cells:
            rows = origins.setdefault(str(column - left), np.arange(len(grid.lines)))
            rows[first - top : last - top + 1] = first - top
    filled = [pl.col(column).gather(rows) for column, rows in origins.items()]
    return Grid(grid.cells.with_columns(filled), grid.lines, grid.widths)
