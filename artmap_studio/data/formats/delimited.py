"""Splitting delimited text into cells.

polars does it while the quotes are by the book. It pads short rows and drops nothing silently only if each row's cells
are counted first, so they are. The csv module, which is slower and forgiving, takes over at the first odd quote.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.formats.grid import Grid, Record, batches, join
from artmap_studio.data.formats.separators import choose_separator
from artmap_studio.data.limits import check_shape
from artmap_studio.data.options import SEPARATORS

_PIECE = 1 << 23  # bytes between two progress reports
_QUOTE, _NEWLINE = b'"\n'
# More comments than the search for a header looks through. The last one stays, as it may be the header.
_PREAMBLE = re.compile(rb"(?:#(?:[ #].*)?\n){20,}(?=#)")
_SEP_LINE = re.compile(rb'"?sep=([,;|\t ])"?[,;\t]*\n', re.IGNORECASE)


def read_delimited(name: str, data: bytes, separator: str | None, job: Job) -> tuple[Grid, str]:
    """The cells of UTF-8 text, and the name of the separator that was used."""
    start, given = 0, separator
    if hint := _SEP_LINE.match(data):
        start, separator = hint.end(), separator or _named(hint[1].decode())
    separator = separator or choose_separator(
        data[: data.find(b"\n", max(100_000, 3 * data.find(b"\n"))) + 1 or None].decode()
    )
    if separator == "space":
        data, start = _single_spaced(data[start:], job), 0
    line = 2 if hint else 1
    if preamble := _PREAMBLE.match(data, start):
        start, line = preamble.end(), line + preamble[0].count(b"\n")
    grid = split(name, data, SEPARATORS[separator], job, start, line)
    if grid.cells.width == 1 and data.startswith(b'"'):
        # A spreadsheet that opened the file with the wrong separator saves each whole line as one quoted cell.
        lines = grid.cells.to_series().fill_null("")
        inner = given or choose_separator("\n".join(lines.head(100)))
        if inner != "space" and SEPARATORS[inner] in lines[0] and not re.fullmatch(r"[-\d.,]+", lines[0]):
            return split(name, lines.str.join("\n").item().encode(), SEPARATORS[inner], job), inner
    return grid, separator


def split(name: str, data: bytes, separator: str, job: Job, start: int = 0, line: int = 1) -> Grid:
    return join(name, _pieces(name, data, separator, job, start, line))


def _named(mark: str) -> str:
    return next(name for name, other in SEPARATORS.items() if other == mark)


def _single_spaced(data: bytes, job: Job) -> bytes:
    pieces, start = [], 0
    while start < len(data):
        job.check()
        stop = data.find(b"\n", start + _PIECE // 8) + 1 or len(data)
        piece = data[start:stop].replace(b"\t", b" ")
        while b"  " in piece:
            piece = piece.replace(b"  ", b" ")
        pieces.append(piece.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" "))
        start = stop
    data = b"".join(pieces)
    # numpy writes the header as a comment, whose sign would count as a cell.
    found = re.match(rb"((?:#.*\n)*)# (.*)\n(.*)", data)
    if found and found[2].count(b" ") == found[3].count(b" "):
        return found[1] + data[found.start(2) :]
    return data


def _pieces(name: str, data: bytes, separator: str, job: Job, start: int, line: int) -> Iterator[Grid]:
    while start < len(data):
        job.report("Reading", start / len(data))
        stop = data.find(b"\n", start + _PIECE) + 1 or len(data)
        piece = _by_the_book(name, memoryview(data)[start:stop], separator, line)
        if piece is None:
            yield from batches(name, _records(name, data, separator, job, start, line))
            return
        grid, size, lines = piece
        yield grid
        start, line = start + size, line + lines


def _by_the_book(name: str, text: memoryview, separator: str, line: int) -> tuple[Grid, int, int] | None:
    """The whole rows of `text` with the bytes and lines that they take, or None if a quote is out of place."""
    letters = np.frombuffer(text, np.uint8)
    if letters[-1] != _NEWLINE:
        letters = np.append(letters, np.uint8(_NEWLINE))
    newlines, marks = np.flatnonzero(letters == _NEWLINE), _counter(letters == ord(separator))
    last_lines = np.arange(len(newlines))  # of each row
    if len(quotes := np.flatnonzero(letters == _QUOTE)):
        beside = np.concatenate([letters[quotes[::2] - 1], letters[quotes[1::2] + 1]])  # [-1] is a newline too
        last_lines = last_lines[np.searchsorted(quotes, newlines) % 2 == 0]
        if not len(last_lines) or not np.isin(beside, [ord(separator), _QUOTE, _NEWLINE]).all():
            return None
    ends = newlines[last_lines]
    marks_before = marks(ends)
    if len(quotes) > 1:
        in_pairs = np.diff(marks(quotes))[::2]  # these are text, not separators
        marks_before -= np.concatenate([[0], np.cumsum(in_pairs)])[np.searchsorted(quotes, ends) // 2]
    widths = np.diff(marks_before, prepend=0) + 1
    check_shape(name, len(ends) - 1, int(widths.max()), so_far=True)
    header = separator.join(map(str, range(widths.max()))) + "\n"
    body = b"".join([header.encode(), letters[: ends[-1] + 1].data])
    frame = pl.read_csv(body, separator=separator, infer_schema=False, null_values=[""] if len(quotes) else None)
    if frame.height != len(ends):
        return None
    lines = line + np.concatenate([[0], last_lines[:-1] + 1])
    return Grid(frame, lines, widths), int(ends[-1]) + 1, int(last_lines[-1]) + 1


def _counter(flags: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """How many flags come before each of some places. Counting them as bits is far quicker than listing them."""
    packed = np.packbits(flags, bitorder="little")
    words = np.pad(packed, (0, -len(packed) % 8)).view("<u8")
    through = np.cumsum(np.bitwise_count(words), dtype=np.int64)
    return lambda places: through[places >> 6] - np.bitwise_count(words[places >> 6] >> (places & 63).astype(np.uint64))


def _records(name: str, data: bytes, separator: str, job: Job, start: int, line: int) -> Iterator[Record]:
    file = io.BytesIO(data)
    file.seek(start)
    taken: list[str] = []

    def source() -> Iterator[str]:
        for count, text in enumerate(file):
            if count % 2_000 == 0:
                job.report("Reading", file.tell() / len(data))
            taken.append(text.decode())
            yield taken[-1]
        taken.append("")  # so that a quote left open on the last line is seen to run on

    try:
        for cells in csv.reader(source(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:  # a line break in a cell, unless a stray quote has swallowed the rows below
                padded = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', "".join(taken))
                list(csv.reader([padded], delimiter=separator, skipinitialspace=True, strict=True))
            yield line, cells
            line += len(taken)
            taken.clear()
    except csv.Error:
        raise UserError(f'Line {line:,} of {name} opens a quote (") that is not closed. Close or remove it.') from None
