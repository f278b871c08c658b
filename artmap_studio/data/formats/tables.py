"""The steps from a file's bytes to a Table, whatever the format."""

from dataclasses import replace
from pathlib import Path

from artmap_studio.data.column import Column
from artmap_studio.data.formats.arff import Attribute, is_arff, read_arff
from artmap_studio.data.formats.delimited import read_delimited
from artmap_studio.data.formats.layout import lay_out
from artmap_studio.data.formats.marks import decide_marks
from artmap_studio.data.formats.request import Request
from artmap_studio.data.formats.text import to_utf8
from artmap_studio.data.formats.workbook import read_workbook
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.table import Table

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # by contents, since many an .xls is really text


def table_from_bytes(name: str, path: Path | None, data: bytes, request: Request) -> Table:
    given, expected, job = request.options, request.expected, request.job
    sheets: tuple[str, ...] = ()
    attributes: list[Attribute] = []
    if data.startswith(_WORKBOOK_STARTS):
        grid, sheet, sheets = read_workbook(name, data, given.sheet, expected, job)
        used = ReadOptions(decimal=given.decimal, sheet=sheet)
    else:
        data, encoding = to_utf8(name, data, given.encoding, job)
        if is_arff(data):
            grid, attributes = read_arff(name, data, job)
            used = ReadOptions(decimal="point", encoding=encoding)
        else:
            grid, separator = read_delimited(name, data, given.separator, job)
            used = ReadOptions(separator, given.decimal, encoding)
    no_commas = bool(attributes) or (used.separator == "comma" and b'"' not in data and given.decimal != "comma")
    del data
    layout = lay_out(name, grid, request, [attribute.name for attribute in attributes])
    if no_commas:
        nominal = [attribute.nominal for attribute in attributes] or [False] * len(layout.columns)
        columns = [Column(*item, nominal=flag) for item, flag in zip(layout.columns.items(), nominal, strict=False)]
        decimal = "point"
    else:
        columns, decimal = decide_marks(name, layout, grid.exact, used, expected, job)
    used = replace(used, decimal=decimal, header_row=None if attributes else min(layout.header_row, 10_000))
    return Table(
        name, tuple(columns), path, used, given, sheets, layout.skipped, layout.ragged, layout.lines, layout.blank_lines
    )
