"""Finding the column names among a grid's first rows, below any title and above any units or questions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, zip_longest

import numpy as np
import polars as pl

from artmap_studio.base.errors import UserError
from artmap_studio.data.formats.grid import Grid
from artmap_studio.data.formats.request import Request
from artmap_studio.data.numerals import parse
from artmap_studio.data.options import AmbiguousFile
from artmap_studio.data.words import MISSING_WORDS, TARGET_WORDS, name_key, quoted, tidy

_ROWS, _COLUMNS = 200, 60  # looked at; of a wider grid, the first and last columns
_RULE = re.compile(r"[:+ ]*(?:---|===)[-=:+ ]*|[-–]|\[-\]")  # a line drawn under the header, or "no unit"
_AUTOMATIC = re.compile(r"column \d+")
_PLACEHOLDER = re.compile(  # what a row of data may have in place of an ordinary number
    r"(?i)t\.?b\.?[acd]\.?|to[ -]?do|unk(?:nown)?|pending|refused|declined|no data|not \w+|n/?[dk]|x+|\?+"
    r"|[-+]?inf(?:inity)?|[<>≤≥].*|[-+]?[\d.,]+(?::\d\d)+[\d.,]*|[-+]?\d[\d.,]* ?[^\W\d]\S*"
)


@dataclass(frozen=True)
class Heading:
    """Rows of the grid. Those before `body`, other than the header, are not part of the table."""

    header: int | None
    body: int
    names: tuple[str, ...] = ()


class Head:
    """The first rows of a grid that has no blank ones, and what kind of cell each holds."""

    def __init__(self, grid: Grid) -> None:
        frame = grid.cells.head(_ROWS)
        if frame.width > _COLUMNS:
            used = [cells.name for cells in frame if cells.null_count() < len(cells)]
            frame = frame.select(used[: _COLUMNS - 10] + used[_COLUMNS - 10 :][-10:])
        tidied = cache(tidy)
        self.cells = _first_file([[tidied(cell or "") for cell in row] for row in frame.rows()])
        frame = frame.head(len(self.cells))
        self.lines, self.widths = grid.lines[: frame.height], grid.widths[: frame.height]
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

    def echoes(self, row: int, *, ticks: bool = True) -> list[bool]:
        """For each of the row's cells in a column of categories, whether other, different rows have it too.

        A column of `ticks` holds the name of its option or nothing, so it echoes a header too.
        """
        twins = self.cells.count(self.cells[row]) if self.words(row) else 1
        return [
            counts[cell] > twins
            for cell, counts, numeric in zip(self.cells[row], self.counts, self.numeric, strict=True)
            if cell
            and not numeric
            and (counts[cell] > twins or len(counts) <= len(self.cells) / 3 + 1)
            and (ticks or not _is_ticks(counts))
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

    def is_foreign(self, row: int) -> bool:
        """Whether the row has, in every column of numbers or of a few categories, a word that no row below has."""
        cells, below = self.cells[row], self.cells[row + 1 :]
        asks = [cell.endswith("?") and cell.count(" ") > 1 for cell in cells]
        if self.figures(row) and not any(asks):
            return False
        strangers = []
        for place, cell in enumerate(cells):
            counts = Counter(other[place] for other in below)
            if self.is_word[row, place] and not self.numeric[place] and cell in counts and not _is_ticks(counts):
                return False
            if (
                self.is_word[row, place]
                and cell not in counts
                and len(below) >= 10
                and sum(count == 1 for count in counts.values()) <= 2
            ):
                strangers.append(cell)
        if any(
            ask and (cell in strangers or numeric) for ask, cell, numeric in zip(asks, cells, self.numeric, strict=True)
        ):
            return self.figures(row) < self.words(row) + len(strangers)
        # Two rare categories can meet by chance, but hardly three, or two questions, or one word twice.
        telling = len(strangers) > 2 or len(set(strangers)) == 1 or all(cell.count(" ") > 1 for cell in strangers)
        return len(strangers) > 1 and telling and not (self.figures(row) or all(map(_PLACEHOLDER.fullmatch, strangers)))

    def is_under_header(self, row: int, header: int) -> bool:
        """Units, questions, types or a drawn line. After one such row, less is needed to tell the next."""
        follows_one = row > header + 1
        pairs = zip(self.cells[row], self.cells[header], self.counts, strict=True)
        same = sum(cell == title != "" and counts[cell] == 2 for cell, title, counts in pairs)
        if (same > 1 and self.words(row) and not self.figures(row)) or self.is_foreign(row):
            return True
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
            and not any(self.echoes(row, ticks=False))
        )


def _first_file(rows: list[list[str]]) -> list[list[str]]:
    """Where two files were joined, the rows of the first. The second's header would pass for an echo."""
    others = [row for row in rows if row != rows[0]]
    if rows[0] in rows[10:] and not any(
        a == b != "" for row in others[3:10] for a, b in zip(row, rows[0], strict=True)
    ):
        return rows[: rows.index(rows[0], 10)]
    return rows


def _is_ticks(counts: Counter[str]) -> bool:
    return counts[""] > 1 and sum(count > 1 for count in counts.values()) == 2


def find_heading(name: str, grid: Grid, request: Request) -> Heading:
    header_row, first_row, expected = request.options.header_row, request.options.first_row, request.expected
    start = None if first_row is None else int(np.searchsorted(grid.lines, first_row))
    if start == len(grid.lines) or (first_row and header_row and first_row <= header_row):
        raise UserError(
            f"The data of {name} cannot start on line {first_row:,} (--first-row): no row is under the header there."
        )
    if header_row:
        header: int | None = int(np.searchsorted(grid.lines, header_row))
        if header == len(grid.lines) or grid.lines[header] != header_row:
            raise UserError(f"Line {header_row:,} of {name} is empty, so it cannot be the header (--header-row).")
    else:
        header = None if header_row == 0 or start == 0 else _by_names(grid, expected)
    head = None
    if header is None:
        head = Head(grid)
        if header_row is None and start != 0:
            header = _by_contents(name, head, bool(expected) and all(map(_AUTOMATIC.fullmatch, expected)))
        if header is None:
            titles = (head.is_sparse(row) and not head.is_data(row) for row in range(len(head.cells)))
            return Heading(
                None, next((row for row, title in enumerate(titles) if not title), 0) if start is None else start
            )
    header = header if start is None else min(header, start - 1)
    if header or not head:
        head = Head(Grid(grid.cells[header:], grid.lines[header:], grid.widths[header:]))
    body = start or header + _header_height(head)
    return _named(grid, header, body, expected, fixed=bool(header_row))


def _header_height(head: Head) -> int:
    coded = len(head.cells) > 2 and all(cell.startswith('{"ImportId"') for cell in head.cells[2])  # by Qualtrics
    height = 3 if coded else 1
    while height < min(4, len(head.cells) - 1) and head.is_under_header(height, 0):
        height += 1
    return height


def _named(grid: Grid, header: int, body: int, expected: Sequence[str], fixed: bool) -> Heading:
    """The header's own names or, where neither it nor its neighbour names every column, the two joined."""
    own, steps = Heading(header, body, _texts(grid, header)), np.diff(grid.lines[: header + _ROWS])
    for upper in (header,) if fixed else (header, header - 1):
        if not (0 <= upper < len(steps) and steps[upper] <= np.median(steps)):  # no blank line, or one after each
            continue
        names = _joined(_texts(grid, upper), _texts(grid, upper + 1))
        gain = _count_expected(names, expected) - _count_expected(own.names, expected)
        if names and (gain > 0 or (gain == 0 and upper + 1 < body)):
            return Heading(upper, max(body, upper + 2), names)
    return own


def _texts(grid: Grid, row: int) -> tuple[str, ...]:
    return tuple(tidy(cell or "") for cell in grid.cells.row(row)[: grid.widths[row]])


def _joined(upper: Sequence[str], lower: Sequence[str]) -> tuple[str, ...]:
    """A question over several columns is joined to each one's own name. Empty if one row is enough, or is a title."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    used = sum(map(any, pairs))
    above, own = [cell for cell in upper if cell], [cell for cell in lower if cell]
    repeats = len(set(own)) < len(own)
    if used in (len(set(above)), len(set(own))) or len(above) < 3 - repeats or not own:
        return ()
    questions = list(accumulate((top or ("" if bottom else None) for top, bottom in pairs), _carried))
    spans = Counter(questions)
    return tuple(
        " - ".join(filter(None, [question, bottom])) if spans[question] > 1 or not question else question
        for question, (_, bottom) in zip(questions, pairs, strict=True)
    )


def _carried(question: str | None, top: str | None) -> str | None:
    """A question runs on over empty cells to its right, up to a column that is empty in both rows (None)."""
    return question if top == "" else top


def _count_expected(names: Sequence[str], expected: Sequence[str]) -> int:
    return len(set(map(name_key, expected)).intersection(map(name_key, filter(None, names))))


def _by_names(grid: Grid, expected: Sequence[str]) -> int | None:
    if not expected:
        return None
    keys = set(map(name_key, expected))
    best, most = None, 0.5 * len(keys)
    for row in range(min(50, len(grid.lines))):
        names = _texts(grid, row)
        joined = _joined(names, _texts(grid, row + 1)) if row + 1 < len(grid.lines) else ()
        found = max(_count_expected(names, expected), _count_expected(joined, expected))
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
    # Group names above and units below repeat themselves or leave gaps. A blank line ends a block of details,
    # which is only as wide as a narrow table.
    gaps = np.cumsum(np.diff(head.lines, prepend=0) > 1) * (head.usual_fill < 4)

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
