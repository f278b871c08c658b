"""Finding the column names among a grid's first rows, below any title and above any row of units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from artmap_studio.base.errors import UserError
from artmap_studio.data.formats.grid import Grid
from artmap_studio.data.numerals import parse
from artmap_studio.data.options import AmbiguousFile
from artmap_studio.data.words import MISSING_WORDS, TARGET_WORDS, name_key, quoted, tidy

_ROWS, _COLUMNS = 200, 60  # looked at; of a wider grid, the first and last columns
_RULE = re.compile(r"[:+ ]*(?:---|===)[-=:+ ]*|[-–]|\[-\]")  # a line drawn under the header, or "no unit"
_AUTOMATIC = re.compile(r"column \d+")
_PLACEHOLDER = re.compile(
    r"(?i)t\.?b\.?[acd]\.?|to[ -]?do|unk(?:nown)?|pending|refused|declined|no data|not \w+|n/?[dk]|x+|\?+"
)


@dataclass(frozen=True)
class Heading:
    """Rows of the grid. Those before `body`, other than the header, are not part of the table."""

    header: int | None
    body: int


class Head:
    """The first rows of a grid that has no blank ones, and what kind of cell each holds."""

    def __init__(self, grid: Grid) -> None:
        frame = grid.cells.head(_ROWS)
        if frame.width > _COLUMNS:
            used = [cells.name for cells in frame if cells.null_count() < len(cells)]
            frame = frame.select(used[: _COLUMNS - 10] + used[_COLUMNS - 10 :][-10:])
        self.lines, self.widths = grid.lines[:_ROWS], grid.widths[:_ROWS]
        self.cells = [[tidy(cell or "") for cell in row] for row in frame.rows()]
        flat = [cell for row in self.cells for cell in row]
        self.numbers = parse(pl.Series(flat, dtype=pl.String), "point").to_numpy().reshape(frame.shape)
        self.filled = np.array([cell != "" for cell in flat]).reshape(frame.shape)
        self.is_number = ~np.isnan(self.numbers)
        self.is_word = np.array([cell.lower() not in MISSING_WORDS for cell in flat]).reshape(frame.shape)
        self.is_word &= ~self.is_number
        lower = slice(len(self.cells) // 2, None)  # titles are in the upper half, if anywhere
        self.numeric = self.is_number[lower].sum(0) > 2 * self.is_word[lower].sum(0)
        self.usual_fill = float(np.median(self.filled[lower].sum(1)))
        self.usual_width = int(np.median(self.widths[lower]))
        self.counts = [Counter(column) for column in zip(*self.cells, strict=True)]

    def words(self, row: int) -> int:
        """Words where the rows below have numbers."""
        return int((self.is_word[row] & self.numeric).sum())

    def figures(self, row: int) -> int:
        return int((self.is_number[row] & self.numeric).sum())

    def echoes(self, row: int) -> list[bool]:
        """For each of the row's cells in a column of categories, whether other, different rows have it too."""
        twins = self.cells.count(self.cells[row]) if self.words(row) else 1
        return [
            counts[cell] > twins
            for cell, counts, numeric in zip(self.cells[row], self.counts, self.numeric, strict=True)
            if cell and not numeric and (counts[cell] > twins or len(counts) <= len(self.cells) / 3 + 1)
        ]

    def is_sparse(self, row: int) -> bool:
        """Too few cells for a header or an ordinary row."""
        fill = self.filled[row].sum()
        remark = self.cells[row][0].startswith(("#", "//")) and self.widths[row] != self.usual_width
        narrow = self.widths[row] < self.usual_width - 1 and fill < self.usual_fill
        return bool(remark or narrow or (fill < self.usual_fill and (fill == 1 or fill <= max(2, self.usual_fill / 2))))

    def is_data(self, row: int) -> bool:
        echoes = self.echoes(row) if self.figures(row) or self.words(row) < 2 else []
        return self.figures(row) > self.words(row) or (sum(echoes) > 0 and 2 * sum(echoes) >= len(echoes))

    def is_under_header(self, row: int, follows_one: bool) -> bool:
        """Units, descriptions or a drawn line. After one such row, less is needed to tell the next."""
        filled = [cell for cell in self.cells[row] if cell]
        if filled and all(map(_RULE.fullmatch, filled)):
            return True
        among_numbers = [self.cells[row][place] for place in np.flatnonzero(self.is_word[row] & self.numeric)]
        if among_numbers and all(map(_PLACEHOLDER.fullmatch, among_numbers)):
            return False
        if self.words(row) == 1 and not self.echoes(row) and (self.is_word[row] & ~self.numeric).any():
            return False  # an ID and a stray word
        return (
            (self.words(row) > 0 or (follows_one and self.is_sparse(row)))
            and not self.figures(row)
            and not any(self.echoes(row))
        )


def find_heading(name: str, grid: Grid, header_row: int | None, expected: Sequence[str]) -> Heading:
    if header_row:
        header = int(np.searchsorted(grid.lines, header_row))
        if header == len(grid.lines) or grid.lines[header] != header_row:
            raise UserError(f"Line {header_row:,} of {name} is empty, so it cannot be the header (--header-row).")
        below = Grid(grid.cells[header:], grid.lines[header:], grid.widths[header:])
        return Heading(header, header + _with_header(Head(below), 0).body)
    head = Head(grid)
    found = None if header_row == 0 else _by_names(grid, expected)
    if found is None and header_row is None:
        found = _by_contents(name, head, bool(expected) and all(map(_AUTOMATIC.fullmatch, expected)))
    if found is not None:
        return _with_header(head, found)
    titles = (head.is_sparse(row) and not head.is_data(row) for row in range(len(head.cells)))
    return Heading(None, next((row for row, title in enumerate(titles) if not title), 0))


def _with_header(head: Head, header: int) -> Heading:
    body = header + 1
    while body < min(header + 4, len(head.cells) - 1) and head.is_under_header(body, body > header + 1):
        body += 1
    return Heading(header, body)


def _by_names(grid: Grid, expected: Sequence[str]) -> int | None:
    if not expected:
        return None
    keys = set(map(name_key, expected))
    best, most = None, 0.5 * len(keys)
    for row in range(min(50, len(grid.lines))):
        found = len(keys.intersection(name_key(cell) for cell in grid.cells.row(row) if cell))
        if found > most:
            best, most = row, found
        if found == len(keys):
            break
    # Columns that are named 1, 2, 3 can be spelt by a row of data too.
    return None if best and all(key.isdigit() for key in keys) else best


def _by_contents(name: str, head: Head, headless_before: bool) -> int | None:
    rows = range(len(head.cells))
    full = [row for row in rows if not head.is_sparse(row)] or [0]
    wordy_start = bool(head.words(full[0]) and not head.figures(full[0]))  # names, even if a category has one of them
    first_data = next((row for row in full[wordy_start:] if head.is_data(row)), None)
    above = [row for row in full if first_data is None or row < first_data]
    if head.numeric.any():
        above = [row for row in above if head.words(row)]
    elif headless_before:
        return None
    else:
        above = above[:1] if first_data is None or first_data > full[0] + 2 else above[:2]
    if not above:
        if first_data is None or (headless_before and not head.words(first_data)):
            return None
        if _has_numbers_for_names(name, head, first_data):
            return first_data
        # A header that leaves most columns unnamed still sits right above the data.
        row = first_data - 1
        named = row >= 0 and head.words(row) and head.filled[row].sum() > 1 and not head.figures(row)
        adjoins = head.lines[row] + 1 == head.lines[first_data] and not head.cells[row][0].startswith("#")
        return row if named and (adjoins or head.widths[row] >= head.usual_width) else None
    # Group names above and units below repeat themselves or leave gaps. A blank line ends a block of details.
    gaps = np.cumsum(np.diff(head.lines, prepend=0) > 1)

    def merit(row: int) -> tuple[int, ...]:
        return len(set(head.cells[row]) - {""}), -head.figures(row), gaps[row], -row

    return max(above, key=merit)


def _has_numbers_for_names(name: str, head: Head, row: int) -> bool:
    """Whether a first row that looks like data is a header of years, wavelengths or column numbers."""
    below, named = head.numbers[row + 1 :], head.is_number[row] & head.numeric
    echoes, values = head.echoes(row), head.numbers[row, named]
    if len(below) < 3 or any(echoes) or not len(values):
        return False
    if any(name_key(cell) in TARGET_WORDS for cell in head.cells[row]):
        return True
    outside = (values < np.fmin.reduce(below[:, named])) | (values > np.fmax.reduce(below[:, named]))
    steps = np.diff(values)
    ordered = len(values) > 1 and bool((steps > 0).all() or (steps < 0).all())
    counting = len(values) > 2 and values[0] in (0, 1) and bool(np.median(steps) == 1) and ordered
    usually_ordered = bool(np.mean((np.diff(below[:, named]) * np.sign(steps) > 0).all(1)) > 0.02)
    odd_text = bool(head.words(row) or (echoes and len(below) >= 20))
    if (
        ordered
        and outside.mean() > 0.6
        and (odd_text or (len(values) > 2 and len(below) >= 20 and not usually_ordered))
    ):
        return True
    if counting and not usually_ordered and (odd_text or outside.any() or len(values) > 5):
        return True
    # One odd cell is as likely a stray word or a rare class as a name; the rest of the column would have told.
    lonely = all(
        sum(count == 1 for count in counts.values()) <= 1 + row
        for counts, numeric in zip(head.counts, head.numeric, strict=True)
        if not numeric
    )
    if head.words(row) or (odd_text and lonely and (ordered or outside.any())):
        line, start = int(head.lines[row]), quoted(", ".join(head.cells[row]))
        choices: dict[str | int, str] = {line: "column names", 0: "a row of data"}
        raise AmbiguousFile(f"Does line {line} of {name}, {start}, hold column names or data?", "header_row", choices)
    return False
