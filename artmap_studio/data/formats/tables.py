"""The steps from a file's bytes to a Table. The format is told from the contents, since many an .xls is really text."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.data.column import Column
from artmap_studio.data.formats.archives import unpacked
from artmap_studio.data.formats.arff import is_arff, read_arff
from artmap_studio.data.formats.delimited import read_delimited
from artmap_studio.data.formats.layout import Layout, lay_out
from artmap_studio.data.formats.marks import decide_marks
from artmap_studio.data.formats.request import Request
from artmap_studio.data.formats.text import to_utf8
from artmap_studio.data.formats.typed import read_typed, typed_format
from artmap_studio.data.formats.workbook import Sheet, read_workbook
from artmap_studio.data.options import LAST_HEADER_LINE, ReadOptions
from artmap_studio.data.table import Table
from artmap_studio.data.words import quoted

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def table_from_bytes(name: str, path: Path | None, data: bytes, request: Request) -> Table:
    data, given = unpacked(name, data, request.job), request.options
    if key := typed_format(data):
        columns, used = read_typed(name, path, data, key, request), ReadOptions(None, given.decimal, given.encoding)
        return decide_marks(Table(name, columns, path, used, given), (), request)
    if data.startswith(_WORKBOOK_STARTS):
        return _from_sheet(name, path, read_workbook(name, data, request), request)
    data, encoding = to_utf8(name, data, given.encoding, request.job)
    if is_arff(data):
        grid, attributes = read_arff(name, data, request.job)
        del data
        layout = lay_out(name, grid, request, [attribute.name for attribute in attributes])
        table = _table(name, path, layout, given, ReadOptions(decimal="point", encoding=encoding))
        columns = tuple(
            replace(each, nominal=item.nominal) for each, item in zip(table.columns, attributes, strict=False)
        )
        return replace(table, columns=columns, options=replace(table.options, header_row=None, first_row=None))
    grid, separator = read_delimited(name, data, request)
    no_commas = separator == "comma" and b'"' not in data and b"'" not in data and given.decimal != "comma"
    del data
    used = ReadOptions(separator, "point" if no_commas else given.decimal, encoding, quotes=given.quotes)
    table = _table(name, path, lay_out(name, grid, request), given, used)
    return table if no_commas else decide_marks(table, (), request)


def _table(name: str, path: Path | None, layout: Layout, given: ReadOptions, used: ReadOptions) -> Table:
    columns = tuple(Column(title, cells) for title, cells in layout.columns.items())
    header_row, first_row = (min(line, LAST_HEADER_LINE) for line in (layout.header_row, layout.first_row))
    used = replace(used, header_row=header_row, first_row=first_row)
    return Table(name, columns, path, used, given, (), layout.skipped, layout.ragged, layout.lines, layout.blank_lines)


def _from_sheet(name: str, path: Path | None, sheet: Sheet, request: Request) -> Table:
    if sheet.uncalculated and sum(cells.count() for cells in sheet.grid.cells) <= sheet.grid.cells.width:
        raise _uncalculated(name, "its cells")
    layout = lay_out(name, sheet.grid, request)
    for title, cells in layout.columns.items():
        if cells.name in sheet.uncalculated and request.needs(title):
            lines = np.intersect1d(sheet.uncalculated[cells.name], layout.lines)
            if len(lines):
                raise _uncalculated(name, f"column {quoted(title)}, from row {int(lines[0]):,} on,")
    used = ReadOptions(decimal=request.options.decimal, sheet=sheet.title)
    hidden = int(np.isin(layout.lines, sheet.hidden).sum())
    table = replace(_table(name, path, layout, request.options, used), sheets=sheet.titles, hidden=hidden)
    return decide_marks(table, {title for title, cells in layout.columns.items() if cells.name in sheet.exact}, request)


def _uncalculated(name: str, where: str) -> UserError:
    return UserError(
        f"The formulas in {where} of {name} were never calculated, so the file lacks their values. Open it in a "
        "spreadsheet, recalculate (Ctrl+Shift+F9 in LibreOffice) and save it."
    )
