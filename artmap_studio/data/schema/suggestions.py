"""Guessing what each column is for."""

from collections import Counter

import numpy as np

from artmap_studio.base.job import Job
from artmap_studio.data.column import Column
from artmap_studio.data.limits import MIN_ROWS
from artmap_studio.data.schema.codes import find_codes
from artmap_studio.data.schema.columns import ColumnSchema, Schema
from artmap_studio.data.schema.names import DATE_WORDS, ID_WORDS, NUMBER_WORDS, name_words
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.table import Table
from artmap_studio.data.words import TARGET_WORDS, category_key, listed, quoted

_TEXT_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks"}
_LIKELY_WORDS = {"y", "result", "survived", "churn", "churned", "response", "decision", "fraud", "default", "quality"}
_SORTING_WORDS = {"category", "kind", "type", "group", "status", "grade"}
_UNLIKELY_WORDS = {"sex", "gender"}
_PHONE_WORDS = {"phone", "telephone", "tel", "mobile", "fax", "telefon", "ssn"}
_DATE_RANGES = ((10_000, 80_000), (19_000_101, 21_001_231), (1e8, 5e12))  # a spreadsheet's days, 20240131, Unix time
AN_ID = "looks like an ID"
_COUNTS = "numbers the rows"
MOST_CLASSES = 100  # with more different values than this, a column is not suggested as the target


def suggest_plan(table: Table, target: str | None = None, job: Job | None = None) -> Plan:
    """Where the user starts: the target, which is guessed unless it is given, and no other choice."""
    return Plan(suggest_target(table, suggest_columns(table, job)) if target is None else table.column(target).name)


def needed_columns(table: Table, plan: Plan, job: Job | None = None) -> list[str]:
    """What a separate validation or test file should have."""
    return [plan.target, *(column.name for column in Schema.of(plan, suggest_columns(table, job)).inputs)]


def suggest_columns(table: Table, job: Job | None = None, rows: np.ndarray | None = None) -> tuple[ColumnSchema, ...]:
    """Type each column, and set aside IDs, free text, dates and constants. Only `rows`, which rise, are looked at."""
    columns = []
    for place, column in enumerate(table.columns):
        if job:
            job.report("Looking at the columns", place / len(table.columns))
        column = column if rows is None else column.take(rows)
        if column.kind == "number" and not _is_tick(column):
            reason = _against_numbers(column, table, rows, first=place == 0)
            columns.append(ColumnSchema(column.name, "number", not reason, reason, missing_codes=find_codes(column)))
        else:
            reason = {"empty": "is empty", "date": "holds dates or times"}.get(column.kind) or _against_text(column)
            columns.append(ColumnSchema(column.name, "category", not reason, reason))
    if sum(each.used for each in columns) < 2:  # with nothing else beside the target, 1, 2, 3 must be the measurement
        return tuple(ColumnSchema(each.name, "number") if _only_counts(each) else each for each in columns)
    return tuple(columns)


def suggest_target(table: Table, columns: tuple[ColumnSchema, ...]) -> str:
    """The column with few values that is named like a target, else stands last, else is text, else stands first."""

    def merit(place: int) -> tuple[object, ...]:
        column, words = table.columns[place], set(name_words(columns[place].name))
        different = (
            len(np.unique(column.sample.numbers)) if column.kind == "number" else len(column.sample.labels.values)
        )
        few = 2 <= different <= min(MOST_CLASSES, max(2, len(column.sample) // 2))
        few = few and len(column.sample) >= min(MIN_ROWS, len(column))  # not a remark on a row or two
        few = few and column.kind != "date" and (column.kind != "number" or not looks_measured(column))
        return (
            few,
            bool(words) and words <= TARGET_WORDS,
            bool(words) and words <= _LIKELY_WORDS,
            not words & _UNLIKELY_WORDS,
            place == len(columns) - 1 and columns[place].used,
            bool(words & TARGET_WORDS),
            bool(words) and words <= _SORTING_WORDS,
            columns[place].used,
            column.kind == "text",
            place == 0,
            place,
        )

    return columns[max(range(len(columns)), key=merit)].name


def looks_measured(column: Column) -> bool:
    """Whether a column of numbers has too many different values to be classes."""
    numbers = column.sample.numbers
    values = np.unique(numbers[~np.isnan(numbers)])
    if (values != np.round(values)).any():
        return len(values) > 12
    return len(values) > 20 and (len(values) > len(numbers) / 5 or np.ptp(values) >= 1.2 * len(values))


def _mixed_units(column: Column) -> list[str]:
    """What follows the numbers, commonest first, if most cells are numbers but they do not share one unit."""
    from artmap_studio.data.numerals import WITH_UNIT

    sample = column.sample
    units = Counter(sample.cells.str.strip_chars().str.extract(WITH_UNIT).drop_nulls()).most_common(3)
    covered = sum(count for _, count in units) + np.count_nonzero(~np.isnan(sample.plain_numbers))
    return [quoted(unit) for unit, _ in units] if covered > 0.8 * len(sample) else []


def _only_counts(column: ColumnSchema) -> bool:
    """Whether it was set aside for its even steps, with nothing in its name to call it an ID."""
    return column.reason == _COUNTS and not set(name_words(column.name)) & {*ID_WORDS, *NUMBER_WORDS, "row"}


def _is_tick(column: Column) -> bool:
    """One number or nothing, as in a column of ticks: all that it tells is whether the cell is filled."""
    return bool(np.isnan(column.numbers).any() and np.nanmin(column.numbers) == np.nanmax(column.numbers))


def _against_numbers(column: Column, table: Table, rows: np.ndarray | None, first: bool) -> str:
    """`column` has these rows of the table, or else all."""
    numbers, named = column.numbers, table.options.header_row != 0
    if np.nanmin(numbers) == np.nanmax(numbers):
        return "has one value only"
    sample = column.sample.numbers
    sample = sample[~np.isnan(sample)]
    if not len(sample):
        return ""
    if DATE_WORDS & set(name_words(column.name)) and any(
        a <= sample.min() and sample.max() <= b for a, b in _DATE_RANGES
    ):
        return "holds dates or times"
    if len(sample) < 8 or (sample != np.round(sample)).any():
        return ""
    filled, hidden = np.flatnonzero(~np.isnan(numbers)), table.row_count - len(numbers)
    numbers, gaps = numbers[filled], np.diff(filled if rows is None else rows[filled])
    different = len(np.unique(sample))
    distinct = different / len(sample)
    words = name_words(column.name) or [""]
    # Steps of one, if need be with gaps or starting again: what a measurement does only when sorted and all there.
    counts_rows = distinct > 0.2 and different > 7 and np.mean(_steps_evenly(numbers, gaps)) >= 0.9
    if counts_rows or (distinct == 1 and len(numbers) >= 30 and np.ptp(numbers) < len(numbers) + hidden):
        return _COUNTS
    if words[-1] == "id" and (distinct > 0.5 or different > 20):
        return AN_ID
    called_id = words in (["id"], *([word] for word in ID_WORDS)) or words[-1] in NUMBER_WORDS or words[0] == "id"
    if called_id and distinct > 0.9:
        return AN_ID
    if _PHONE_WORDS & set(words) and np.median(sample) >= 1e6:
        return "holds telephone or similar numbers"
    # No amount is known to ten digits, and always has just that many.
    if distinct > 0.9 and sample.min() >= 1e9 and not np.ptp(np.log10(sample) // 1) and np.mean(sample % 10 == 0) < 0.5:
        return AN_ID
    if first and named and column.name in ("column 1", "row names") and distinct == 1:
        return _COUNTS  # as pandas and R write them, with no heading
    if first and not named and distinct > 0.9 and len(sample) >= 30 and sample.min() >= 1000:
        return AN_ID
    return ""


def _steps_evenly(numbers: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Whether each step is one, or one for each row of its gap."""
    steps = np.abs(np.diff(numbers))
    return (steps == 1) | (steps == gaps)


def _against_text(column: Column) -> str:
    sample = column.sample.labels
    keys = [category_key(value) for value in sample.values]
    filled = np.array([bool(key) for key in keys], bool)
    different, count = len(set(keys) - {""}), int(sample.counts[filled].sum())
    if different <= 1 and len({category_key(value) for value in column.labels.values}) == 1:
        return "has one value only"
    if column.nominal and different <= count / 2:
        return ""
    wordy = bool(different) and np.mean([len(key.split()) for key in keys if key]) >= 3
    if different > 2 and wordy and _TEXT_WORDS & set(name_words(column.name)):
        return "holds free text"
    # The share of cells whose value occurs once is about the share of new rows that would bring an unseen one.
    once = int((sample.counts[filled] == 1).sum())
    if (different > 8 or once == count == 8) and (once > 0.3 * count or different > 0.4 * count):
        if units := _mixed_units(column):
            return f"holds numbers that are not all in one unit; some are in {listed(units)}"
        if wordy:
            return "holds free text"
        return AN_ID if different > 0.9 * count else "has too many different values"
    return AN_ID if different > 20 and name_words(column.name)[-1:] == ["id"] else ""
