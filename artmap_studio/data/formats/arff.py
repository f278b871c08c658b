"""Weka's ARFF, dense or sparse. Its cells stay text, to be typed like any others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.formats.delimited import check_text_room, split
from artmap_studio.data.formats.grid import Grid, Record, batches, join
from artmap_studio.data.words import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,\t]*+) *+(?:,|\t+|$)")
_SPARSE_CELL = re.compile(rf"(\d{{1,9}})\s+({_QUOTED}|[^,\s}}]+)")
_UNCOMMENTED = re.compile(rf"(?:{_QUOTED}|[^%])*")
_WEIGHT = re.compile(r"\{\s*[-+.\deE]+\s*\}$")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")  # to Weka, commas and spaces are alike


@dataclass(frozen=True)
class Attribute:
    name: str
    nominal: bool
    zero: str  # what a sparse row means by leaving it out


def is_arff(data: bytes) -> bool:
    head = data[:1_000_000]
    return b"@" in head and all(re.search(rb"(?im)^[ \t]*@%s\s" % word, head) for word in (b"relation", b"attribute"))


def read_arff(name: str, data: bytes, job: Job) -> tuple[Grid, list[Attribute]]:
    marker = re.search(rb"(?im)^[ \t]*@data\b.*\n?", data)
    if marker is None:
        raise UserError(f"{name} is an ARFF file without a @data line.")
    header = data[: marker.end()].decode().split("\n")
    attributes = [
        _attribute(name, line, text.strip())
        for line, text in enumerate(header, 1)
        if text.lstrip().lower().startswith("@attribute")
    ]
    if not attributes:
        raise UserError(f"{name} is an ARFF file without @attribute lines.")
    check_text_room(name, data, b",")
    if any(data.find(letter, marker.end()) >= 0 for letter in b"'\"{%\t") or not _is_even(
        data, marker.end(), attributes
    ):
        records = _records(name, data[marker.end() :].decode(), len(header), attributes, job)
        return join(name, batches(name, records)), attributes
    grid = split(name, data, ",", job, marker.end(), len(header))
    return Grid(grid.cells.select(pl.all().str.strip_chars().replace("?", None)), grid.lines, grid.widths), attributes


def _is_even(data: bytes, start: int, attributes: list[Attribute]) -> bool:
    """Whether the first row has commas between all of its cells."""
    return data[start : start + 1_000_000].lstrip().partition(b"\n")[0].count(b",") == len(attributes) - 1


def _attribute(name: str, line: int, text: str) -> Attribute:
    found = _ATTRIBUTE.match(text)
    if not found or found[2].lower().startswith("relational"):
        raise UserError(f"Line {line:,} of {name} is not an attribute that can be read: {quoted(text)}.")
    nominal = found[2].startswith("{")
    values = _WORD.findall(found[2][1:].rpartition("}")[0]) if nominal else ["0"]
    return Attribute(_unquoted(found[1]), nominal, _unquoted(values[0]) if values else "")


def _records(name: str, body: str, first_line: int, attributes: list[Attribute], job: Job) -> Iterator[Record]:
    lines = body.split("\n")
    for place, text in enumerate(lines):
        if place % 500 == 0:
            job.report("Reading", place / len(lines))
        if "%" in text and (kept := _UNCOMMENTED.match(text)):
            text = kept[0]
        text, weighted = _WEIGHT.subn("", text.strip())
        if weighted:
            text = text.rstrip().removesuffix(",")
        if text.startswith("{"):
            cells = [attribute.zero for attribute in attributes]
            for index, cell in _SPARSE_CELL.findall(text):
                if int(index) >= len(cells):
                    raise UserError(f"Line {first_line + place:,} of {name} names attribute {index}, which it lacks.")
                cells[int(index)] = _value(cell)
            yield first_line + place, cells
        elif text:
            yield first_line + place, list(map(_value, _cells(text, len(attributes))))


def _cells(text: str, width: int) -> list[str]:
    """Other programs leave cells empty, or put no quotes around spaces, so commas come first."""
    cells = _CELL.findall(text)  # and one empty match at the very end
    cells = [cell.strip() for cell in (cells if text.endswith(",") else cells[:-1])]
    return words if len(cells) < width and len(words := _WORD.findall(text)) == width else cells


def _value(cell: str) -> str:
    """Only a bare ? is missing."""
    return "" if cell == "?" else _unquoted(cell)


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), cell[1:-1])
