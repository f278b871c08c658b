"""The ways to get a Table: from a file, from pasted text, or from columns in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import fingerprints, unreadable
from artmap_studio.base.job import Job
from artmap_studio.base.pacing import paced
from artmap_studio.data.column import Column, number_text
from artmap_studio.data.formats.request import Request
from artmap_studio.data.limits import MAX_BYTES, check_size
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.table import Table

DETECT = ReadOptions()


def read_table(
    path: Path | str,
    options: ReadOptions = DETECT,
    job: Job | None = None,
    *,
    expected: Sequence[str] = (),
    every_row: bool = False,
) -> Table:
    """Read a file in any format. Raises UserError, or AmbiguousFile where an option has to settle it.

    `expected` names the columns that the caller will use, such as a model's, which helps to find the header.
    With `every_row`, as for predicting, nothing under the header is left out. Rows of empty cells and of totals are
    ordinary rows, and those that hold no case, such as a note at the end, are listed as ragged.
    """
    from artmap_studio.data.formats.tables import table_from_bytes

    path = Path(path)
    request = Request(options, expected, every_row, job or Job())
    table = table_from_bytes(path.name, path.absolute(), _contents(path), request)
    return replace(table, fingerprints=fingerprints(path))


def _contents(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise UserError(f"{path} is a folder, not a file.")
        check_size(path.name, path.stat().st_size)
        if path.is_file():
            return path.read_bytes()
        with path.open("rb") as pipe:  # whose size is known only by reading it
            data = b"".join(islice(iter(lambda: pipe.read(1_000_000), b""), MAX_BYTES // 1_000_000 + 1))
        check_size(path.name, len(data))
        return data
    except FileNotFoundError:
        raise UserError(f"There is no file {path}.") from None
    except OSError as error:
        raise unreadable(path, error) from error


def table_from_text(
    text: str,
    options: ReadOptions = DETECT,
    job: Job | None = None,
    *,
    name: str = "Pasted cells",
    expected: Sequence[str] = (),
    every_row: bool = False,
) -> Table:
    """Read cells pasted from a spreadsheet, or any other delimited text."""
    from artmap_studio.data.formats.tables import table_from_bytes

    data = text.encode(errors="replace")
    check_size(name, len(data))
    return table_from_bytes(
        name, None, data, Request(replace(options, encoding="utf-8"), expected, every_row, job or Job())
    )


def table_from_columns(name: str, columns: Mapping[str, Any], *, decimal: str = "point") -> Table:
    """A table from sequences, arrays or Series of equal length. None and NaN are empty cells.

    Numeric arrays are used as they are, without a copy. `decimal` settles text such as "1,131".
    """
    made = tuple(_column(str(title), values, decimal) for title, values in paced(columns.items()))
    if not made or not len(made[0]):
        raise UserError(f"{name} has no {'rows' if made else 'columns'}.")
    if len({len(column) for column in made}) > 1:
        raise UserError(f"The columns of {name} differ in length.")
    return Table(name, made)


def _column(name: str, values: Any, decimal: str) -> Column:
    nominal = str(getattr(values, "dtype", "")).lower().startswith(("categor", "enum"))
    array = np.asarray(values) if hasattr(values, "dtype") else np.array(values, dtype=object)
    if array.ndim != 1:
        raise UserError(f"Column {name} must be one-dimensional.")
    if array.dtype.kind in "iuf":
        usable = array.dtype.kind != "f" or array.dtype in (np.float32, np.float64)
        return Column(name, array if usable else array.astype(np.float64), nominal=nominal)
    import polars as pl

    items = array.astype(str).tolist() if array.dtype.kind in "MmS" else array.tolist()
    kinds = set(map(type, items))
    if kinds <= {int, float, type(None)} and float in kinds:
        return Column(name, np.array(items, np.float64), nominal=nominal)
    if not kinds <= {str, type(None)}:
        items = [_text(item) for item in items]
    return Column(name, pl.Series([item or None for item in items], dtype=pl.String), decimal, nominal)


def _text(item: object) -> str | None:
    if isinstance(item, float | np.floating):
        return number_text(item)
    return None if item is None or type(item).__name__ in ("NAType", "NaTType") else str(item)
