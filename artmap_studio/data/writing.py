"""Saving a table as CSV or xlsx, so that no cell turns into a formula when a spreadsheet opens it."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import atomic_write
from artmap_studio.base.job import Job
from artmap_studio.data.column import Column
from artmap_studio.data.options import ARCHIVE_SUFFIXES, TYPED_SUFFIXES, WORKBOOK_SUFFIXES
from artmap_studio.data.table import Table
from artmap_studio.data.words import quoted

if TYPE_CHECKING:
    import polars as pl

_FORMULA = r"^\s*[-=+@＝＋－＠]|^[\t\r]"
# A signed number, however it is written, or signs alone: a spreadsheet has nothing to run in either.
_HARMLESS = r"^\s*(?:[-+]+|[-+]\p{Sc}?[0-9.,][0-9.,'’\s]*(?:[eE][-+]?[0-9]+)?\s?[%\p{Sc}]?)\s*$"
_BLOCK_CELLS = 1_000_000
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LETTERS = 1_048_575, 16_384, 32_767


def write_table(table: Table, path: Path, job: Job | None = None, *, labels: Collection[str] = ()) -> None:
    """Save atomically: as a workbook if `path` ends in .xlsx, tab-separated for .tsv, else as CSV in UTF-8 with a BOM.

    In text files, a cell that a spreadsheet would run gets an apostrophe in front. Columns named in `labels` hold
    class labels: they are written verbatim in text files, and as text in workbooks.
    """
    check_format(path)
    with atomic_write(path) as file:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(table, file, job or Job(), labels)
        else:
            _write_text(table, file, job or Job(), labels, "\t" if path.suffix.lower() == ".tsv" else ",")


def check_format(path: Path) -> None:
    """Refuse a name that promises a format which `write_table` does not write."""
    if path.suffix.lower() in {*WORKBOOK_SUFFIXES, *TYPED_SUFFIXES, *ARCHIVE_SUFFIXES, ".arff", ".json"} - {".xlsx"}:
        raise UserError(f"Cannot write {path}: a table is saved as .csv, .tsv or .xlsx.")


def defused(cells: pl.Series) -> pl.Series:
    runs = (cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)).fill_null(False)
    return ("'" + cells).zip_with(runs, cells).alias(cells.name) if runs.any() else cells


def restored(cells: pl.Series) -> pl.Series:
    """The inverse of `defused`."""
    bare = cells.str.strip_prefix("'")
    return bare.zip_with((defused(bare) == cells).fill_null(False), cells)


def formulas_among(texts: Collection[str]) -> list[str]:
    import polars as pl

    cells = pl.Series(list(texts), dtype=pl.String)
    return cells.filter(defused(cells) != cells).to_list()


def _write_text(table: Table, file: BinaryIO, job: Job, labels: Collection[str], separator: str) -> None:
    import polars as pl

    def write(columns: list[pl.Series]) -> None:
        frame = pl.DataFrame({str(place): cells for place, cells in enumerate(columns)})
        # Through our own file object, a full disk is an OSError like any other.
        file.write(frame.write_csv(include_header=False, separator=separator).encode())

    file.write("\ufeff".encode())  # without it, Excel takes UTF-8 for the system's code page
    header = defused(pl.Series(table.names))
    write([header.slice(place, 1) for place in range(len(header))])
    step = max(1_000, _BLOCK_CELLS // len(table.columns))
    gaps = Counter(table.blank_lines)
    for start, stop in pairwise(sorted({*range(0, table.row_count, step), *gaps, table.row_count})):
        job.report("Saving", start / table.row_count)
        file.write(b"\n" * gaps[start])
        pieces = [Column(column.name, column.source[start:stop]).cells for column in table.columns]
        write([cells if cells.name in labels else defused(cells) for cells in pieces])


def _write_workbook(table: Table, file: BinaryIO, job: Job, labels: Collection[str]) -> None:
    import tempfile

    import xlsxwriter

    if table.row_count + len(table.blank_lines) > _SHEET_ROWS or len(table.columns) > _SHEET_COLUMNS:
        raise UserError(f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns at most. Save as .csv.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": False})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        try:
            sheet.freeze_panes(1, 0)
            for place, name in enumerate(table.names):
                sheet.set_column(place, place, min(max(len(name) + 2, 11), 40))
                sheet.write_string(0, place, name, bold)
            step = max(100, 20_000 // len(table.columns))
            numeric = [column.kind == "number" and column.name not in labels for column in table.columns]
            for start in range(0, table.row_count, step):
                job.report("Saving", start / table.row_count)
                pieces = [_sheet_values(*pair, start, step) for pair in zip(table.columns, numeric, strict=True)]
                for row, values in enumerate(zip(*pieces, strict=True), start):
                    row += 1 + bisect_right(table.blank_lines, row)
                    for place, value in enumerate(values):
                        if isinstance(value, float):
                            sheet.write_number(row, place, value)
                        elif value:
                            sheet.write_string(row, place, value)
            book.close()
        except xlsxwriter.exceptions.FileSizeError:
            raise UserError("The table is too large for a workbook. Save as .csv.") from None
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError behind it
        finally:
            sheet._opt_close()  # its scratch file is still open after a cancel


def _sheet_values(column: Column, numeric: bool, start: int, count: int) -> list[str | float | None]:
    """Numbers as numbers, unless that would lose something: leading zeros, a 16th digit, a unit."""
    cells = Column(column.name, column.source[start : start + count]).cells
    if (cells.str.len_chars() > _CELL_LETTERS).any():
        raise UserError(f"A cell of {quoted(column.name)} is too long for a sheet. Save as .csv.")
    values = cells.to_list()
    if numeric:
        numbers = column.plain_numbers[start : start + count]
        lossy = cells.str.contains(r"^\s*(?:0[0-9]|\+)|^\s*-?[0-9]{16,}\s*$|[%\p{Sc}]").fill_null(True).to_numpy()
        for row in np.flatnonzero(np.isfinite(numbers) & ~lossy).tolist():
            values[row] = float(numbers[row])
    return values
