"""Arrays and DataFrames as tables, so that they are typed and encoded as a file's cells are."""

import math
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import check_array

from artmap_studio.base.errors import UserError
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.data.notation import LARGEST, codes_text, parse_codes
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.schema.suggestions import suggest_columns
from artmap_studio.data.table import Table
from artmap_studio.data.words import category_key, listed, name_key, quoted

MOST_SPARSE_CELLS = 50_000_000  # the engine works on dense rows


def columns_of(data: Any) -> tuple[list[str] | None, list[Any]]:
    """The names, if the columns have any, and the columns. Nothing is copied that need not be."""
    if issparse(data):
        if (cells := math.prod(data.shape)) > MOST_SPARSE_CELLS:
            raise UserError(
                f"This sparse matrix has {cells:,} cells once it is dense, and the limit is {MOST_SPARSE_CELLS:,}. "
                "Pass text columns as they are, as they need no one-hot encoding, or use fewer rows or columns."
            )
        data = data.toarray()
    is_pandas = hasattr(data, "columns") and hasattr(data, "items")
    if is_pandas or isinstance(data, Mapping):
        pairs = list(data.items())
    elif hasattr(data, "get_columns"):  # polars
        pairs = [(column.name, column) for column in data.get_columns()]
    else:
        array = check_array(data, dtype=None, ensure_all_finite=False, input_name="X")
        if array.dtype.kind == "U" and isinstance(data, list | tuple):  # numpy has turned the numbers into text too
            array = np.array(data, object)
        return None, list((array.astype(np.float32) if array.dtype.kind == "b" else array).T)
    names = [name for name, _ in pairs]
    if repeated := [quoted(str(name)) for name, count in Counter(names).items() if count > 1]:
        raise UserError(f"X has more than one column called {listed(repeated)}.")
    return (names if all(isinstance(name, str) for name in names) else None), [column for _, column in pairs]


def as_trained(column: Any, item: NumberEncoding | CategoryEncoding) -> Any:
    """True is 1 and False is 0, whichever training had. A frame's booleans are learned as text, an array's as 1."""
    kind = str(getattr(column, "dtype", "object")).lower()
    if not np.iterable(column) or isinstance(column, str):
        return column  # for the table to refuse
    if isinstance(item, NumberEncoding):
        if kind.startswith(("bool", "object")):
            return [float(cell) if isinstance(cell, bool | np.bool_) else cell for cell in column]
    elif {"true", "false"} >= set(map(category_key, item.values)) - {""} and not kind.startswith("bool"):
        return [bool(cell) if isinstance(cell, Real) and cell in (0, 1) else cell for cell in column]
    return column


def numbered(count: int) -> list[str]:
    """What columns are called if they have no names, as in scikit-learn."""
    return [f"x{place}" for place in range(count)]


def plan_for(table: Table, split: SplitSettings, missing_codes: str) -> Plan:
    """The last column is the target. Every column of numbers is used; text that cannot help is set aside, aloud."""
    numbers = {column.name for column in table.columns if column.kind == "number" and not column.nominal}
    texts = tuple(column for column in table.columns if column.name not in numbers)
    plan = Plan(table.names[-1], split=split).with_columns(numbers, kind="number", used=True)
    if missing_codes != "auto":
        plan = plan.with_columns(numbers, missing_codes=parse_codes(missing_codes))
    suggested = suggest_columns(replace(table, columns=texts))
    plan = plan.with_columns([item.name for item in suggested if item.used], used=True)
    plan = plan.with_columns([item.name for item in suggested if not item.used], used=False)
    if aside := [f"{quoted(item.name)} {item.reason}" for item in suggested if not item.used]:
        warnings.warn(f"These columns are not used: {listed(aside, 20)}.", stacklevel=3)
    return plan


def warn_of_codes(encoder: Encoder) -> None:
    coded = [item for item in encoder.inputs if isinstance(item, NumberEncoding) and item.missing_codes]
    if found := [f"{codes_text(item.missing_codes, ' or ')} in {quoted(item.column)}" for item in coded]:
        text = f'These numbers count as missing: {listed(found, 20)}. To use them as they are, set missing_codes="".'
        warnings.warn(text, stacklevel=3)


def table_of(names: list[str] | None, columns: list[Any], target: str, codes: np.ndarray) -> Table:
    """The engine sees each class's number, so that no label is tidied into another or taken for a missing one."""
    names = numbered(len(columns)) if names is None else names
    while name_key(target) in set(map(name_key, names)):
        target += " (class)"
    return table_from_columns("X", {**dict(zip(names, columns, strict=True)), target: codes})


def only_rows(column: Any, rows: np.ndarray) -> Any:
    """A column of the same kind."""
    if hasattr(column, "iloc"):
        return column.iloc[rows]
    return column[rows] if hasattr(column, "dtype") else [column[row] for row in rows]


def group_numbers(groups: Any, rows: int) -> np.ndarray:
    if np.ndim(groups) != 1 or len(groups) != rows:
        raise UserError(f"groups needs one value for each of the {rows:,} rows, but has the shape {np.shape(groups)}.")
    labels = table_from_columns("groups", {"groups": groups}).columns[0].labels
    if "" in labels.values and (labels.codes == labels.values.index("")).any():
        raise UserError("groups has a missing value. Give each such row a group of its own.")
    return labels.codes


def ranged_encoder(table: Table, feature_range: Any) -> Encoder:
    """Every column but the last is scaled from its low to its high, whatever the rows hold."""
    columns = table.columns[:-1]
    try:
        low, high = (np.broadcast_to(np.asarray(end, float), len(columns)).tolist() for end in feature_range)
    except (TypeError, ValueError):
        low = high = []
    if not low or not all(-LARGEST < least < most < LARGEST for least, most in zip(low, high, strict=True)):
        raise UserError("feature_range must be (low, high), each a number or one for each column, with low below high.")
    if texts := [quoted(column.name) for column in columns if column.nominal or column.kind == "text"]:
        raise UserError(f"With a feature_range every column must hold numbers, and {listed(texts)} does not.")
    return Encoder(
        tuple(
            NumberEncoding(column.name, (least, most), (0.0, 1.0), (least + most) / 2)
            for column, least, most in zip(columns, low, high, strict=True)
        ),
        "point",
    )
