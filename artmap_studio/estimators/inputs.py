"""Arrays and DataFrames as tables, so that they are typed and encoded as a file's cells are."""

import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_array

from artmap_studio.base.errors import UserError
from artmap_studio.data.arrangement import arrange_unsplit
from artmap_studio.data.dataset import Dataset, Sources, encode, prepare
from artmap_studio.data.encoding.encoder import CategoryEncoding, NumberEncoding
from artmap_studio.data.limits import MIN_ROWS
from artmap_studio.data.notation import codes_text, parse_codes
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.schema.suggestions import suggest_columns
from artmap_studio.data.table import Table
from artmap_studio.data.words import category_key, listed, quoted
from artmap_studio.evaluate.held_out import sample
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.run import Run
from artmap_studio.model.training import scaling_for, train

_TRIAL_ROWS = 5000


def columns_of(data: Any) -> tuple[list[str] | None, list[Any]]:
    """The names, if the columns have any, and the columns. Nothing is copied that need not be."""
    is_pandas = hasattr(data, "columns") and hasattr(data, "items")
    if is_pandas or (isinstance(data, Mapping) and not hasattr(data, "shape")):  # one kind of sparse matrix is a dict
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


def warn_of_codes(dataset: Dataset) -> None:
    coded = [item for item in dataset.encoder.inputs if isinstance(item, NumberEncoding) and item.missing_codes]
    if found := [f"{codes_text(item.missing_codes, ' or ')} in {quoted(item.column)}" for item in coded]:
        text = f'These numbers count as missing: {listed(found, 20)}. To use them as they are, set missing_codes="".'
        warnings.warn(text, stacklevel=3)


def dataset_of(table: Table, plan: Plan, settings: Settings) -> Dataset:
    """Rows are held out only where something is chosen by them, and only if there are enough."""
    scaling = scaling_for(settings)
    if settings.method in ("complete", "one-epoch") and len(settings.families) == 1:
        return encode(arrange_unsplit(table, plan), scaling)
    try:
        return prepare(Sources(table), plan, settings.seed, scaling)
    except UserError:  # too few rows to split; any other fault is found again
        return encode(arrange_unsplit(table, plan), scaling)


def trial_run(dataset: Dataset, plan: Plan, settings: Settings) -> Run | None:
    """A network is too sure of rows that it has learned, so one that learns them all is calibrated through a trial.

    The trial network learns some of the rows and is calibrated on others. None if there are too few rows for that.
    """
    whole = dataset.train
    chosen = sample(whole.y, _TRIAL_ROWS, settings.seed)
    learned = np.zeros(len(chosen), bool)
    learned[sample(whole.y[chosen], int(len(chosen) * (1 - plan.split.validation_share)), settings.seed + 1)] = True
    if len(chosen) < MIN_ROWS or learned.all():
        return None
    first, second = whole.take(chosen[learned]), whole.take(chosen[~learned])
    return train(replace(dataset, train=first, validation=second), plan, settings)
