"""What every format is read into: text cells, before anything is known of headers or types."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import polars as pl

from artmap_studio.data.limits import check_shape

Record = tuple[int, Sequence[str | None]]  # the line where it starts, and its cells
_BATCH_CELLS = 100_000  # held as Python strings at a time


@dataclass(frozen=True, eq=False)
class Grid:
    cells: pl.DataFrame  # text, with null for an empty cell; columns are named "0", "1"...
    lines: np.ndarray  # where each row starts in the file, from 1
    widths: np.ndarray  # how many cells each row had; shorter rows are padded


def join(name: str, pieces: Iterable[Grid]) -> Grid:
    """One grid from consecutive pieces, refusing as soon as they pass a limit."""
    kept, rows, width = [], 0, 0
    for piece in pieces:
        kept.append(piece)
        rows, width = rows + len(piece.lines), max(width, piece.cells.width)
        check_shape(name, rows - 1, width, so_far=True)
    if not kept:
        return Grid(pl.DataFrame(), np.empty(0, int), np.empty(0, int))
    return Grid(
        pl.concat([piece.cells for piece in kept], how="diagonal", rechunk=False),
        np.concatenate([piece.lines for piece in kept]),
        np.concatenate([piece.widths for piece in kept]),
    )


def batches(name: str, records: Iterable[Record]) -> Iterable[Grid]:
    """Pieces for `join`, from a reader that gives one row at a time."""
    batch: list[Record] = []
    width = 0
    for record in records:
        batch.append(record if record[1] else (record[0], [None]))
        width = max(width, len(record[1]))
        if len(batch) >= 100 and len(batch) * width >= _BATCH_CELLS:
            check_shape(name, len(batch), width, so_far=True)
            yield _piece(batch)
            batch = []
    if batch:
        check_shape(name, len(batch), width, so_far=True)
        yield _piece(batch)


def _piece(batch: list[Record]) -> Grid:
    lines, rows = zip(*batch, strict=True)
    columns = {str(place): [cell or None for cell in cells] for place, cells in enumerate(zip_longest(*rows))}
    frame = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
    return Grid(frame, np.array(lines), np.array([len(row) for row in rows]))
