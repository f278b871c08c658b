"""What calamine does not tell of an xlsx sheet: its size beforehand, hidden rows, formats and uncalculated formulas."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree

from artmap_studio.base.job import Job
from artmap_studio.data.limits import MAX_CELLS, check_room, check_shape, check_size

_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^>]*? hidden="(?:1|true)")[^>]*? r="(\d{1,9})"')
_PLACE = rb'<(?:\w+:)?c(?=[^>]*? r="([A-Z]{1,3})(\d{1,9})")'
_FORMULA = re.compile(_PLACE + rb"([^>]*)><(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</(?:\w+:)?f>)(?:<(?:\w+:)?v>([^<]*))?")
_TIME_FORMATS = {"20": "h:mm", "45": "mm:ss", "47": "mm:ss.0"}  # of those that are built in
_CHANGES_THE_TEXT = re.compile(r"0[-0 ]*0|\[?h+\]?:mm|\[?m+\]?:ss(?:\.0+)?")


@dataclass(frozen=True)
class Details:
    """Rows are counted from 1 and columns from 0."""

    hidden: list[int] = field(default_factory=list)
    uncalculated: dict[int, list[int]] = field(default_factory=dict)  # column -> rows
    formats: dict[tuple[int, str], list[int]] = field(default_factory=dict)  # (column, number format) -> rows


def check_archive(name: str, data: bytes) -> None:
    """calamine makes room for a sheet's whole rectangle, and ends the process if it cannot."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(name, sum(item.file_size for item in archive.infolist()), unpacked=True)
        for part in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
                rows, columns = _extent(archive, part)
                check_shape(f"A sheet of {name}, up to its last filled cell,", rows - 1, columns)
                check_room(name, 2 * rows * columns)


def _extent(archive: zipfile.ZipFile, part: str) -> tuple[int, int]:
    with archive.open(part) as file:
        stated = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', file.read(4_000))
    rows, columns = (int(stated[2]), _column(stated[1]) + 1) if stated else (0, 0)
    if 0 < rows * columns <= min(MAX_CELLS, archive.getinfo(part).file_size):
        return rows, columns
    rows = columns = 0  # formatting alone can stretch the stated size, so look for real cells
    for piece in _pieces(archive, part):
        if cells := re.findall(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', piece):
            rows = max(rows, int(cells[-1][1]))
            columns = max(columns, *(_column(letters) + 1 for letters in {cell[0] for cell in cells}))
    return rows, columns


def read_details(data: bytes, title: str, job: Job) -> Details:
    """Other kinds of workbook have none."""
    if not data.startswith(b"PK"):
        return Details()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
            return Details()
        book, formats = ElementTree.fromstring(archive.read("xl/workbook.xml")), _formats(archive)
        styled = re.compile(_PLACE + rb'[^>]*? s="(%s)"' % b"|".join(formats))
        hidden, formulas, cells = list[int](), defaultdict(list), defaultdict(list)
        for piece in _pieces(archive, _part_of(archive, book, title)):
            job.check()
            if b" hidden=" in piece:
                hidden += map(int, _HIDDEN_ROW.findall(piece))
            for letters, row, attributes, value in _FORMULA.findall(piece) if b"f>" in piece else ():
                formulas[_column(letters)].append((int(row), value or b"text" * (b't="str"' in attributes)))
            for letters, row, style in styled.findall(piece) if formats else ():
                cells[_column(letters), formats[style]].append(int(row))
    # A program that cannot calculate leaves the value out, or writes 0 and asks the spreadsheet to calculate anew.
    asked = any(item.get("fullCalcOnLoad") in ("1", "true") for item in book.iterfind("{*}calcPr"))
    uncalculated = {}
    for column, found in formulas.items():
        zeros = asked and all(value in (b"", b"0") for _, value in found)
        if rows := [row for row, value in found if zeros or not value]:
            uncalculated[column] = rows
    return Details(hidden, uncalculated, cells)


def as_shown(text: str, number_format: str) -> str:
    """A code with its leading zeros, or a time without the part that the format leaves out."""
    if ":" in number_format:
        return re.sub(r"(?<=:\d\d):00$" if "h" in number_format else r"^0:0?(?=\d\d?:)", "", text)
    if not (text.isdigit() and len(text) <= number_format.count("0")):
        return text
    digits = iter(text.zfill(number_format.count("0")))
    return "".join(next(digits) if sign == "0" else sign for sign in number_format)


def _formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The number format of each style that `as_shown` is for."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _TIME_FORMATS | {
        item.get("numFmtId", ""): item.get("formatCode", "").replace("\\", "").removesuffix(";@").lower()
        for item in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = [codes.get(item.get("numFmtId", ""), "") for item in styles.iterfind("{*}cellXfs/{*}xf")]
    return {b"%d" % style: code for style, code in enumerate(used) if _CHANGES_THE_TEXT.fullmatch(code)}


def _part_of(archive: zipfile.ZipFile, book: ElementTree.Element, title: str) -> str:
    sheets = {item.get("name"): item for item in book.iterfind("{*}sheets/{*}sheet")}
    links = [value for key, value in sheets[title].items() if key.endswith("}id")]
    targets = {
        item.get("Id"): item.get("Target", "")
        for item in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    return "xl/" + targets[links[0]].removeprefix("/").removeprefix("xl/")


def _pieces(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """A sheet's XML, some whole rows at a time."""
    with archive.open(part) as file:
        rest = b""
        while more := file.read(1 << 20):
            piece, _, rest = (rest + more).rpartition(b"row>")
            yield piece
        yield rest


@cache
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
