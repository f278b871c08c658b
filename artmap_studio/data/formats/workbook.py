"""The cells of an xlsx, xls or ods sheet, as text."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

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
from artmap_studio.data.limits import MAX_CELLS, MIN_ROWS, check_shape, check_size
from artmap_studio.data.words import listed, match, name_key, quoted


def read_workbook(
    name: str, data: bytes, wanted: str | None, expected: Sequence[str], job: Job
) -> tuple[Grid, str, tuple[str, ...]]:
    """The sheet's cells, its name, and the names of all sheets."""
    job.report("Opening the workbook")
    try:
        if data.startswith(b"PK"):
            _check_archive(name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if wanted is None:
            shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            sheet = _first_table(name, book, shown or names, expected, job)
        elif (place := match([wanted], names, name_key)[0]) >= 0:
            sheet = _load(book, names[place])
        else:
            raise UserError(f"{name} has no sheet {quoted(wanted)}. It has {listed(list(map(quoted, names)), 20)}.")
        check_shape(name, sheet.height - 1, sheet.width)
        exact: set[int] = set()
        grid = _unmerged(join(name, batches(name, _records(sheet, exact, job))), sheet)
        return replace(grid, exact=frozenset(map(str, exact))), sheet.name, names
    except UserError:
        raise
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
        if not isinstance(error, damage) and type(error).__name__ != "PanicException":  # Rust's cannot be imported
            raise
        if "password" in str(error).lower() or "EncryptedPackage".encode("utf-16-le") in data:
            raise UserError(f"{name} is protected by a password. Save a copy without one.") from error
        raise UserError(f"{name} is damaged, or is not a workbook. If it is a zip archive, unpack it first.") from error


def _load(book: CalamineWorkbook, title: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:  # ods
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _check_archive(name: str, data: bytes) -> None:
    """calamine makes room for a sheet's whole rectangle, and ends the process if it cannot."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(name, sum(item.file_size for item in archive.infolist()), unpacked=True)
        for item in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", item.filename):
                with archive.open(item) as file:
                    head = file.read(4_000)
                    stated = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', head)
                    if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_CELLS:
                        continue
                    rows = columns = 0  # formatting alone can stretch the stated size, so look for real cells
                    while head:
                        if cells := re.findall(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', head):
                            rows = max(rows, int(cells[-1][1]))
                            columns = max(columns, *map(_column_number, {cell[0] for cell in cells}))
                        head = (more := file.read(1 << 20)) and head[-100:] + more
                    check_shape(f"A sheet of {name}, up to its last filled cell,", rows - 1, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _first_table(
    name: str, book: CalamineWorkbook, names: Sequence[str], expected: Sequence[str], job: Job
) -> CalamineSheet:
    """Passes over sheets that are empty, hold a few lines of notes, or lack the expected columns."""
    keys, best = set(map(name_key, expected)), None
    for title in names:
        job.check()
        sheet = _load(book, title)
        if keys:
            found = len(keys & {name_key(_text(cell)) for row in sheet.to_python(nrows=30) for cell in row})
            merit, enough = (found, min(sheet.height, 2)), found == len(keys) and sheet.height > 1
        else:
            merit, enough = (sheet.width > 1, sheet.height), sheet.width > 1 and sheet.height > MIN_ROWS
        if enough:
            return sheet
        if best is None or merit > best[0]:
            best = merit, sheet
    if best is None:
        raise UserError(f"{name} has no sheet of cells.")
    return best[1]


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
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return cell.value if isinstance(cell, CellError) else str(cell)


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
