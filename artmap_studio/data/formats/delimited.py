"""Splitting delimited text into cells.

polars does it while the quotes are by the book. It pads short rows and drops nothing silently only if each row's cells
are counted first, so they are. The csv module, which is slower and forgiving, takes over at the first odd quote.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from artmap_studio.base.job import Job
from artmap_studio.data.formats.grid import Grid, Record, batches, join
from artmap_studio.data.formats.request import Request
from artmap_studio.data.formats.separators import choose_quote, choose_separator
from artmap_studio.data.limits import check_room, check_shape
from artmap_studio.data.options import SEPARATORS, AmbiguousFile

_PIECE = 1 << 23  # bytes between two progress reports
_NEWLINE = ord("\n")
_NUMBER = re.compile(r"\s*[-+]?[0-9][0-9.,]*\s*")
# More comments than the search for a header looks through. The last one stays, as it may be the header.
_PREAMBLE = re.compile(rb"(?:#(?:[ #].*)?\n){20,}(?=#)")
_SEP_LINE = re.compile(rb'"?sep=([,;|\t ])"?[,;\t]*\n', re.IGNORECASE)


def read_delimited(name: str, data: bytes, request: Request) -> tuple[Grid, str]:
    """The cells of UTF-8 text, and the name of the separator that was used."""
    separator, job = request.options.separator, request.job
    start, given = 0, separator
    if hint := _SEP_LINE.match(data):
        start, separator = hint.end(), separator or _named(hint[1].decode())
    head = data[: data.find(b"\n", max(100_000, 3 * data.find(b"\n"))) + 1 or None].decode()
    separator = separator or choose_separator(head, request.expected)
    check_text_room(name, data, SEPARATORS[separator].encode())
    if separator == "space":
        data, start = _single_spaced(data[start:], job), 0
    line = 2 if hint else 1
    if preamble := _PREAMBLE.match(data, start):
        start, line = preamble.end(), line + preamble[0].count(b"\n")
    mark = SEPARATORS[separator]
    if request.options.quotes == "stray":
        grid = join(name, batches(name, _line_by_line(data, mark, job, start, line)))
    else:
        grid = split(name, data, mark, job, start, line, choose_quote(head, mark))
    if request.options.quotes is None and (b'"' in data or b"'" in data):
        _check_long_cells(name, grid, mark)
    if grid.cells.width == 1 and data.startswith(b'"'):
        # A spreadsheet that opened the file with the wrong separator saves each whole line as one quoted cell.
        lines = grid.cells.to_series().fill_null("")
        inner = given or choose_separator("\n".join(lines.head(100)))
        if inner != "space" and SEPARATORS[inner] in lines[0] and not re.fullmatch(r"[-\d.,]+", lines[0]):
            return split(name, lines.str.join("\n").item().encode(), SEPARATORS[inner], job), inner
    return grid, separator


def split(name: str, data: bytes, separator: str, job: Job, start: int = 0, line: int = 1, quote: str = '"') -> Grid:
    return join(name, _pieces(name, data, separator, quote, job, start, line))


def check_text_room(name: str, data: bytes, separator: bytes) -> None:
    """The cells are counted in a sample, and runs of spaces count once."""
    sample = data[len(data) // 2 : len(data) // 2 + 100_000]
    cells = len(re.findall(rb"[ \t]+|\n" if separator == b" " else rb"[%s\n]" % separator, sample))
    check_room(name, cells * len(data) / max(len(sample), 1), len(data))


def _check_long_cells(name: str, grid: Grid, separator: str) -> None:
    """Two stray quotes make one cell of all the lines between them. Ask, if those lines look like rows."""
    rows = np.flatnonzero(np.diff(grid.lines, append=np.iinfo(np.int64).max) > 1)  # and the last, whose end is unknown
    if not len(rows) or (width := int(np.median(grid.widths))) < 2:
        return
    text = grid.cells[rows].select(pl.concat_str(pl.all(), ignore_nulls=True)).to_series()
    breaks, marks = (text.str.count_matches(mark, literal=True).to_numpy() for mark in ("\n", separator))
    for row in rows[(breaks > 0) & (2 * marks >= breaks * (width - 1))][:1_000].tolist():
        others = grid.cells[max(row - 10, 0) : row + 10].rows()
        if count := _rows_within(grid.cells.row(row)[: grid.widths[row]], others, separator, width):
            first = int(grid.lines[row])
            raise AmbiguousFile(
                f"A quote on line {first:,} of {name} is closed on line {first + count - 1:,}, which makes one cell "
                "of lines that look like rows. Are the two quotes stray?",
                "quotes",
                {"stray": f"they are {count:,} rows", "paired": "it is one cell"},
            )


def _rows_within(row: Sequence[str | None], others: list[tuple[str | None, ...]], separator: str, width: int) -> int:
    """The row's number of lines, if most have as many cells as the others and numbers in the same places. Else 0."""

    def is_number(cell: str | None) -> bool:
        return bool(_NUMBER.fullmatch(cell or ""))

    text = separator.join(
        cell if "\n" in cell else cell.replace(separator, "") for cell in (each or "" for each in row)
    )
    lines = [line.split(separator) for line in text.split("\n") if line.strip()]
    numeric = [place for place in range(width) if 2 * sum(is_number(other[place]) for other in others) >= len(others)]
    alike = sum(
        len(line) == width and 2 * sum(is_number(line[place]) for place in numeric) >= len(numeric) for line in lines
    )
    telling = numeric or (separator != " " and alike * (width - 1) > 5)
    return text.count("\n") + 1 if telling and alike > max(1, 0.7 * len(lines)) else 0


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


def _pieces(name: str, data: bytes, separator: str, quote: str, job: Job, start: int, line: int) -> Iterator[Grid]:
    while start < len(data):
        job.report("Reading", start / len(data))
        stop = data.find(b"\n", start + _PIECE) + 1 or len(data)
        piece = _by_the_book(name, memoryview(data)[start:stop], separator, quote, line)
        if piece is None:
            yield from batches(name, _records(name, data, separator, quote, job, start, line))
            return
        grid, size, lines = piece
        yield grid
        start, line = start + size, line + lines


def _by_the_book(name: str, text: memoryview, separator: str, quote: str, line: int) -> tuple[Grid, int, int] | None:
    """The whole rows of `text` with the bytes and lines that they take, or None if a quote is out of place."""
    letters = np.frombuffer(text, np.uint8)
    if letters[-1] != _NEWLINE:
        letters = np.append(letters, np.uint8(_NEWLINE))
    newlines, marks = np.flatnonzero(letters == _NEWLINE), _counter(letters == ord(separator))
    last_lines = np.arange(len(newlines))  # of each row
    if len(quotes := np.flatnonzero(letters == ord(quote))):
        beside = np.concatenate([letters[quotes[::2] - 1], letters[quotes[1::2] + 1]])  # [-1] is a newline too
        last_lines = last_lines[np.searchsorted(quotes, newlines) % 2 == 0]
        if not len(last_lines) or not np.isin(beside, [ord(separator), ord(quote), _NEWLINE]).all():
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
    frame = pl.read_csv(
        body, separator=separator, quote_char=quote, infer_schema=False, null_values=[""] if len(quotes) else None
    )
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


def _lines(data: bytes, start: int, job: Job) -> Iterator[str]:
    csv.field_size_limit(2**31 - 1)  # a cell may be as long here as it may for polars
    file = io.BytesIO(data)
    file.seek(start)
    for count, text in enumerate(file):
        if count % 2_000 == 0:
            job.report("Reading", file.tell() / len(data))
        yield text.decode()


def _records(name: str, data: bytes, separator: str, quote: str, job: Job, start: int, line: int) -> Iterator[Record]:
    reader = partial(csv.reader, delimiter=separator, quotechar=quote, skipinitialspace=True)
    taken: list[str] = []

    def source() -> Iterator[str]:
        for text in _lines(data, start, job):
            taken.append(text)
            yield text
        taken.append("")  # so that a quote left open on the last line is seen to run on

    try:
        for cells in reader(source()):
            if len(taken) > 1:  # a line break in a cell, unless a stray quote has swallowed the rows below
                list(reader([re.sub(rf"{quote} +(?={re.escape(separator)}|$)", quote, "".join(taken))], strict=True))
            yield line, cells
            line += len(taken)
            taken.clear()
    except csv.Error:
        question = f"Line {line:,} of {name} opens a quote ({quote}) that is not closed. Is it a stray one?"
        raise AmbiguousFile(question, "quotes", {"stray": "each line is a row"}) from None


def _line_by_line(data: bytes, separator: str, job: Job, start: int, line: int) -> Iterator[Record]:
    """A quote that does not wrap a whole cell within its line is text."""
    mark = re.escape(separator)
    cell = re.compile(rf'(?: *"((?:[^"]|"")*)" *?|([^{mark}]*)){mark}')
    for number, text in enumerate(_lines(data, start, job), line):
        yield number, [bare or inner.replace('""', '"') for inner, bare in cell.findall(text.rstrip("\n") + separator)]
