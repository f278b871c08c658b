"""Weka's ARFF, dense or sparse. Its cells stay text, to be typed like any others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.formats.delimited import split
from artmap_studio.data.formats.grid import Grid, Record, batches, join
from artmap_studio.data.words import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,\t]*+) *+(?:,|\t+|$)")
_SPARSE_CELL = re.compile(rf"(\d{{1,9}})\s+({_QUOTED}|[^,\s}}]+)")
_UNCOMMENTED = re.compile(rf"(?:{_QUOTED}|[^%])*")
_WEIGHT = re.compile(r",\s*\{[-+.\deE\s]*\}$")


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
    if any(data.find(letter, marker.end()) >= 0 for letter in b"'\"{%\t") or data.find(b",", marker.end()) < 0:
        grid = join(name, batches(name, _records(name, data[marker.end() :].decode(), len(header), attributes, job)))
    else:
        grid = split(name, data, ",", job, marker.end(), len(header))
    return Grid(grid.cells.select(pl.all().str.strip_chars().replace("?", None)), grid.lines, grid.widths), attributes


def _attribute(name: str, line: int, text: str) -> Attribute:
    found = _ATTRIBUTE.match(text)
    if not found or found[2].lower().startswith("relational"):
        raise UserError(f"Line {line:,} of {name} is not an attribute that can be read: {quoted(text)}.")
    nominal = found[2].startswith("{")
    return Attribute(_unquoted(found[1]), nominal, _cells(found[2][1:].rpartition("}")[0])[0] if nominal else "0")


def _records(name: str, body: str, first_line: int, attributes: list[Attribute], job: Job) -> Iterator[Record]:
    lines = body.split("\n")
    for place, text in enumerate(lines):
        if place % 500 == 0:
            job.report("Reading", place / len(lines))
        if "%" in text and (kept := _UNCOMMENTED.match(text)):
            text = kept[0]
        text = _WEIGHT.sub("", text.strip())
        if text.startswith("{"):
            cells = [attribute.zero for attribute in attributes]
            for index, cell in _SPARSE_CELL.findall(text):
                if int(index) >= len(cells):
                    raise UserError(f"Line {first_line + place:,} of {name} names attribute {index}, which it lacks.")
                cells[int(index)] = _unquoted(cell)
            yield first_line + place, cells
        elif text and "," not in text and "\t" not in text and len(attributes) > 1:  # Weka takes spaces too
            yield first_line + place, [_unquoted(cell) for cell in re.findall(rf"{_QUOTED}|\S+", text)]
        elif text:
            yield first_line + place, _cells(text)


def _cells(text: str) -> list[str]:
    cells = _CELL.findall(text)  # and one empty match at the very end
    return [_unquoted(cell.strip()) for cell in (cells if text.endswith(",") or not text else cells[:-1])]


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), cell[1:-1])
