"""Cutting the table out of a grid: its names and rows, without titles, totals, notes and blank rows or columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np
import polars as pl

from artmap_studio.base.errors import UserError
from artmap_studio.data.formats.grid import Grid
from artmap_studio.data.formats.header import Heading, find_heading
from artmap_studio.data.formats.request import Request
from artmap_studio.data.numerals import parse
from artmap_studio.data.table import Skipped
from artmap_studio.data.words import MISSING_WORDS, PADDING, counted, tidy

_TOTAL = re.compile(
    r"(?i)(?:grand |sub)?(?:totals?|totaa?le?|sum|summe|gesamt|somme|suma|average|mean|合計|合计|итого):?"
)
_FOOTER_ROWS = 12
_ABOVE, _AGAIN, _TOTALS = "above the table", "the header again", "totals"


@dataclass(frozen=True, eq=False)
class Layout:
    columns: dict[str, pl.Series]
    lines: np.ndarray
    header_row: int  # its line, or 0
    first_row: int  # the line where the data start
    skipped: tuple[Skipped, ...]
    ragged: dict[int, str]
    blank_lines: tuple[int, ...]


def lay_out(name: str, whole: Grid, request: Request, declared: Sequence[str] | None = None) -> Layout:
    """`declared` has the names, where the format gives them apart from the rows."""
    blank = _rows_like(whole.cells, [""] * whole.cells.width)
    grid = _without(whole, blank)
    if not len(grid.lines):
        raise UserError(f"{name} has no rows." if declared else f"{name} is empty.")
    heading = Heading(None, 0, tuple(declared)) if declared else find_heading(name, grid, request)
    header = heading.header
    reasons = {row: _ABOVE if header is None or row < header else "part of the header" for row in range(heading.body)}
    names = list(heading.names)
    if header is not None:
        del reasons[header]
        for part in range(header, min(heading.body, header + 3)):
            again = _rows_like(grid.cells, [tidy(cell or "") for cell in grid.cells.row(part)])
            # The lower rows of a header count only under its first, as a row of data may have such cells too.
            repeats = (row for row in again.tolist() if row >= heading.body)
            reasons |= {row: _AGAIN for row in repeats if part == header or reasons.get(row - 1) == _AGAIN}
    if not declared:
        reasons |= _footer(grid, heading.body)
    header_line = 0 if header is None else int(grid.lines[header])
    skipped = {int(grid.lines[row]): reasons[row] for row in sorted(reasons)}
    body = _without(grid, np.array([*reasons, *([] if header is None else [header])], int))
    if len(body.lines):
        names = _fitted_names(name, body, names, bool(declared))
    faults, blank_lines = _ragged(body, names, bool(declared)), tuple[int, ...]()
    if request.every_row:
        top = max([header_line, *(line for line, reason in skipped.items() if reason == _ABOVE)])
        body, blank_lines = _all_below(whole, top, blank, len(names))
        # A company can be called Total, so that row gets its answer like any other.
        faults |= {line: f"is {why}" for line, why in skipped.items() if line > top and why != _TOTALS}
        skipped = {line: reason for line, reason in skipped.items() if line <= top}
    if not len(body.lines):
        raise UserError(f"{name} has column names but no rows.")
    ragged = {int(np.searchsorted(body.lines, line)): faults[line] for line in sorted(faults)}
    cells = _fitted_cells(body, len(names), list(ragged))
    kept = [place for place, title in enumerate(names) if title or not _is_blank(cells[place]).all()]
    if header is None and not declared and kept:
        kept = list(range(kept[0], kept[-1] + 1))  # known by place alone, so an empty column keeps its place
    titles = distinct_names([names[place] for place in kept])
    if not kept:
        raise UserError(f"{name} has no table that can be read. Check its separator and header row.")
    columns = {title: cells[place] for title, place in zip(titles, kept, strict=True)}
    first_line, passed = int(grid.lines[min(heading.body, len(grid.lines) - 1)]), starmap(Skipped, skipped.items())
    return Layout(columns, body.lines, header_line, first_line, tuple(passed), ragged, blank_lines)


def _all_below(whole: Grid, top: int, blank: np.ndarray, width: int) -> tuple[Grid, tuple[int, ...]]:
    """Every row after line `top`, even one of empty cells, and the rows that follow a line with nothing on it."""
    above, bare = whole.lines <= top, np.zeros(len(whole.lines), bool)
    bare[blank] = whole.widths[blank] == 1
    bare &= ~above
    last = np.flatnonzero(~bare)[-1]
    if width == 1:  # then a bare line is how an empty cell is written
        bare[:last] = False
    places = np.cumsum(~above & ~bare)[:last][bare[:last]]
    if len(places) > 100 + (~bare).sum() // 10:  # so many are the file's line spacing
        places = places[:0]
    return _without(whole, np.flatnonzero(above | bare)), tuple(places.tolist())


def _is_blank(cells: pl.Series) -> pl.Series:
    return cells.is_null() if cells.null_count() == len(cells) else cells.str.strip_chars(PADDING).fill_null("") == ""


def _rows_like(cells: pl.DataFrame, wanted: Sequence[str]) -> np.ndarray:
    """The rows that have just these cells, padding aside. Most are ruled out by the first column."""
    rows = np.arange(cells.height)
    for column, text in zip(cells, wanted, strict=True):
        if column.null_count() == len(column) and not text:
            continue
        part = column if len(rows) == cells.height else column.gather(rows)
        rows = rows[(part.str.strip_chars(PADDING).fill_null("") == text).to_numpy()]
        if not len(rows) or (text and len(rows) == 1):  # a header always finds itself
            break
    return rows


def _without(grid: Grid, rows: np.ndarray) -> Grid:
    if not len(rows):
        return grid
    keep = np.ones(len(grid.lines), bool)
    keep[rows] = False
    kept = np.flatnonzero(keep)
    unbroken = len(kept) and kept[-1] - kept[0] + 1 == len(kept)
    cells = grid.cells.slice(int(kept[0]), len(kept)) if unbroken else grid.cells.filter(keep)
    return Grid(cells, grid.lines[keep], grid.widths[keep])


def _footer(grid: Grid, body: int) -> dict[int, str]:
    """Totals and notes at the very end."""
    found: dict[int, str] = {}
    start = max(body + 1, len(grid.lines) - _FOOTER_ROWS)
    for row in reversed(range(start, len(grid.lines))):
        filled = {place: text for place, cell in enumerate(grid.cells.row(row)) if (text := tidy(cell or ""))}
        place, text = next(iter(filled.items()), (0, ""))
        above = grid.cells[body:row]
        total = next((place for place, text in filled.items() if _TOTAL.fullmatch(text)), None)
        if total is not None and _is_total(above, total, filled):
            found[row] = _TOTALS
            continue
        usual = np.median([sum(cell is not None for cell in cells) for cells in above.head(9).rows()])
        apart = bool((np.diff(grid.lines[start - 1 : row + 1]) > 1).any()) and np.median(np.diff(grid.lines)) == 1
        if len(filled) > 1 + (apart and usual > 4) or usual < 2 or _numbers(pl.Series([text])).any():
            break
        if text.lower() in MISSING_WORDS - {"--", "---", "..."} and not apart:  # a row whose cells are all missing
            break
        in_numbers = _numbers(above.to_series(place).head(20)).mean() > 0.5
        alone = grid.widths[row] == 1 < grid.widths[body]
        if not (apart or in_numbers or alone or re.search(r": |^#|^```|^\(", text)):
            break
        found[row] = "a note below the table"
    return found


def _numbers(cells: pl.Series) -> np.ndarray:
    return parse(cells, "point").is_not_null().to_numpy()


def _is_total(above: pl.DataFrame, place: int, filled: dict[int, str]) -> bool:
    """A row that says "Total" or "Average", where that is not simply its category."""
    if (above.to_series(place).str.strip_chars(PADDING) == filled[place]).any():
        return False
    others = pl.Series([text for other, text in filled.items() if other != place], dtype=pl.String)
    plain = not re.match(r"(?i)average|mean", filled[place]) or place == min(filled)
    return plain and bool((_numbers(others) | others.str.contains(r"^=|^-*$").to_numpy()).all())


def _fitted_names(name: str, body: Grid, names: list[str], declared: bool) -> list[str]:
    """A name, perhaps empty, for each cell of an ordinary row."""
    usual = int(np.bincount(body.widths).argmax())
    if not names:
        return [""] * usual
    extra = [cells for cells in body.cells[:, len(names) : usual] if _is_blank(cells).mean() < 0.5]  # type: ignore[operator]
    if not extra:
        return names
    if len(body.lines) > 1 and usual == len(names) + 1 and not declared:
        first = body.cells.to_series(0)
        counting = (
            (parse(first, "point").diff() > 0).all() and _numbers(first).all() and not first.str.contains(r"\.").any()
        )
        if first.n_unique() == len(first) and (counting or not _numbers(first).any()):
            return ["row names", *names]  # R gives them no heading
    raise UserError(
        f"{name} has {counted(len(names), 'column name')}, but most rows, such as line "
        f"{body.lines[np.argmax(body.widths == usual)]:,}, have {usual:,} cells. Check the separator (--separator) and "
        "the header row (--header-row), and put quotes around cells that hold the separator."
    )


def _padded(body: Grid, width: int) -> list[pl.Series]:
    empty = pl.repeat(None, len(body.lines), dtype=pl.String, eager=True)
    return body.cells.get_columns() + [empty] * (width - body.cells.width)


def _ragged(body: Grid, names: list[str], declared: bool) -> dict[int, str]:
    """What is wrong with each line whose cells cannot be matched to the names."""
    if not len(body.lines):
        return {}
    width, cells = len(names), _padded(body, len(names))
    named = max((place + 1 for place, title in enumerate(names) if title), default=width)
    while named > 1 and not any(names) and _is_blank(cells[named - 1]).all():
        named -= 1
    long = np.zeros(len(body.lines), bool)
    for extra in cells[named:]:
        long |= ~_is_blank(extra).to_numpy() & (body.widths > width)
    if (over := body.widths > max(width, np.bincount(body.widths).argmax())).any():
        # Spare separators at the end are harmless, unless an empty last cell may have been pushed out.
        ends_empty = _is_blank(cells[named - 1]).to_numpy()
        long |= over & ~ends_empty & ends_empty[~over & (body.widths >= named)].any()
    short = body.widths < named
    if short.any() and not declared:
        # Some programs leave out empty cells at the end of a row. Then no row ends in one, and there is no shift.
        ends_filled = not _is_blank(cells[named - 1]).to_numpy()[body.widths == named].any()
        if ends_filled and (short.sum() > 1 or len(short) == 1) and not _shifted(cells[:named], short):
            short[:] = False
    rows = np.flatnonzero(long | short).tolist()
    return {int(body.lines[row]): f"has {counted(int(body.widths[row]), 'cell')}, not {width:,}" for row in rows}


def _fitted_cells(body: Grid, width: int, ragged: list[int]) -> list[pl.Series]:
    """A column for each name. The last keeps what a ragged row has too many, so that saving the table loses nothing."""
    cells = _padded(body, width)
    if ragged and len(cells) > width:
        rest = pl.DataFrame(cells[width - 1 :])[ragged]
        joined = rest.select(pl.concat_str(pl.all(), separator=" | ", ignore_nulls=True).replace("", None))
        cells[width - 1] = cells[width - 1].clone().scatter(ragged, joined.to_series())
    return cells[:width]


def _shifted(cells: list[pl.Series], short: np.ndarray) -> bool:
    """Whether short rows have words where whole rows have only numbers."""
    whole, rows = np.flatnonzero(~short)[:200], np.flatnonzero(short)[:200]
    for column in cells if len(whole) else ():
        suspects = column.gather(rows).drop_nulls()
        if _numbers(column.gather(whole).drop_nulls()).all() and not _numbers(suspects).all():
            return True
    return False


def distinct_names(names: list[str]) -> list[str]:
    names = [name or f"column {number}" for number, name in enumerate(names, 1)]
    taken, seen, result = set(names), dict[str, int](), []
    for name in names:
        title = name
        while name in seen and title in taken:
            seen[name] += 1
            title = f"{name} ({seen[name]})"
        seen.setdefault(name, 1)
        taken.add(title)
        result.append(title)
    return result
