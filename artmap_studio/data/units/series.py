"""Finding that the rows are a series in time, in which each resembles its neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from artmap_studio.data.column import Column
from artmap_studio.data.notation import LARGEST
from artmap_studio.data.schema.columns import ColumnSchema, Schema
from artmap_studio.data.schema.names import DATE_WORDS, TIME_WORDS, name_words
from artmap_studio.data.units.cases import Cases
from artmap_studio.data.units.resemblance import MOST_PAIRS, Pairs, Sketch, agreeing, class_resemblance

_MOST_DATES = 4  # columns that are tried
_FEWEST_MOMENTS = 15
_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y", "%b %d %Y", "%d %b %y")
_FEWEST_BLOCKS = 15  # however long the memory, as folds and intervals need some
_BLOCK = 4  # times the series' memory, so that little is shared across the ends of a block


@dataclass(frozen=True, eq=False)
class Series:
    moments: np.ndarray  # a number from 0 for each row, rising with time
    column: str | None  # that gives the time; without one, it is the file's order
    splittable: bool = True  # false if the classes come one after another, so that the early rows lack some


def find_series(cases: Cases, schema: Schema, subjects: np.ndarray | None = None) -> Series | None:
    """Rows of one of the `subjects` are alike anyway, so then only the first of each is looked at."""
    among = np.arange(len(cases)) if subjects is None else _first_rows(subjects)
    if len(among) < 3 * _FEWEST_MOMENTS:
        return None
    dated = [column for column in schema.columns if column.name != schema.target and _tells_time(cases, column)]
    for column in dated[:_MOST_DATES]:
        if series := _by_column(cases, column, among):
            return series
    return Series(np.arange(len(cases)), None) if _drifts_undated(cases, among) else None


def _first_rows(subjects: np.ndarray) -> np.ndarray:
    first = np.full(subjects.max() + 1, len(subjects))
    np.minimum.at(first, subjects, np.arange(len(subjects)))
    return np.sort(first[first < len(subjects)])


def _by_column(cases: Cases, choice: ColumnSchema, among: np.ndarray) -> Series | None:
    """Dates are slow to read, so those of a long table are read only in a sample, unless they must be sorted."""
    column, rows, others = cases.table.column(choice.name), cases.files[0][1], cases.without(choice.name)
    times = _times(column, rows[cases.sample])
    steps = np.diff(times[~np.isnan(times)])
    if np.isnan(times).mean() > 0.2 or len(np.unique(times)) < _FEWEST_MOMENTS:
        return None
    disorder = min(np.mean(steps < 0), np.mean(steps > 0))
    if disorder <= 0.02:
        order = among if steps.sum() > 0 else among[::-1]
        drifts = any(_drifts(others, each, in_order=True) for each in _strands(cases, column, order))
        if not drifts and _is_date(cases, choice) and _drifts_within_classes(others, order):
            return Series(np.arange(len(cases)), choice.name, splittable=False)
    else:
        order = cases.sample[np.argsort(times, kind="stable")]
        drifts = _is_date(cases, choice) and _drifts(others, order[np.isin(order, among)], in_order=False)
    if not drifts:
        return None
    if len(times) < len(rows) and disorder == 0 and column.kind == "date":
        times = column.cells.gather(rows).rle_id().to_numpy() * np.sign(steps.sum())
    elif len(times) < len(rows):
        times = _times(column, rows)
    # A row without a date counts as the earliest, so it is learned from and never tested on.
    return Series(np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)[1], choice.name)


def _strands(cases: Cases, time: Column, order: np.ndarray) -> Iterator[np.ndarray]:
    """`order`, and where each moment has a row for each of a few machines or places, their series end to end."""
    yield order
    head = order[:MOST_PAIRS]
    moments = np.unique(_times(time, cases.files[0][1][head]), return_inverse=True)[1]
    for column in cases.compared if 2 * moments.max() < len(head) else ():
        values = np.unique(cases.keys(column, head), return_inverse=True)[1]
        every = (values.max() + 1) * (moments.max() + 1)
        if every <= 2 * len(head) and len(np.unique(values * len(head) + moments)) >= 0.9 * len(head):
            yield order[np.argsort(cases.keys(column, order), kind="stable")]
            return


def block_length(y: np.ndarray) -> int:
    """How many rows in a row make one independent observation, given their classes in time order."""
    lags = np.unique(np.geomspace(1, max(1, len(y) // 4), 40).astype(int))
    memory, before = 1.0, 0
    for lag in lags:
        starts = np.arange(0, len(y) - lag, len(y) // 20_000 + 1)
        if not (alike := class_resemblance(y, (starts, starts + lag))):
            break
        memory, before = memory + 2 * alike * (lag - before), lag
    return round(_BLOCK * memory) if before else 1


def blocks(moments: np.ndarray, parts: np.ndarray, length: int) -> np.ndarray:
    """Each row's block, rising with time. Each part is cut into equal blocks of about `length` rows."""
    length, numbers, count = min(length, max(1, len(moments) // _FEWEST_BLOCKS)), np.empty(len(moments), np.int64), 0
    for part in np.unique(parts):
        inside = moments[parts == part]
        pieces = max(round(len(inside) / length), 2)
        found = np.searchsorted(np.sort(inside), inside) * pieces // len(inside)  # one moment's rows stay together
        numbers[parts == part], count = count + found, count + pieces
    return numbers


def _is_date(cases: Cases, column: ColumnSchema) -> bool:
    own = cases.table.column(column.name)
    if own.kind != "number":
        return own.kind == "date"
    return bool(DATE_WORDS & set(name_words(column.name))) or _are_dates(own.numbers[cases.files[0][1][:200]])


def _are_dates(numbers: np.ndarray) -> bool:
    """Written as 20240131, or as Unix time in seconds or milliseconds."""
    if not numbers[0] >= 19_000_101:
        return False
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    if low >= 19_000_101 and high <= 21_001_231:
        return not ((numbers % 100 > 31) | (numbers // 100 % 100 > 12)).any()
    return any(9e8 * unit <= low and high <= 2.2e9 * unit for unit in (1, 1000))


def _tells_time(cases: Cases, column: ColumnSchema) -> bool:
    named = column.kind == "number" and bool(TIME_WORDS & set(name_words(column.name)))
    return named or _is_date(cases, column)


def _times(column: Column, rows: np.ndarray) -> np.ndarray:
    """Numbers that rise with time, and NaN for a cell that is no date."""
    if column.kind == "number":
        return column.numbers[rows].astype(np.float64).clip(-LARGEST, LARGEST)
    import polars as pl

    cells = column.cells.gather(rows).str.strip_chars()
    if cells.head(200).drop_nulls().str.contains(r"^\d{4}-\d\d(-\d\d([ T]\d\d:\d\d\S*)?)?$").all():
        return cells.rank("dense").cast(pl.Float64).to_numpy()  # such dates sort as text
    text = pl.first().str.to_lowercase()
    clock = text.str.extract_groups(r"(\d\d?):(\d\d)(?::(\d\d))?[.,\d]* ?([ap])?").struct
    hour, minute, second = (clock.field(name).cast(pl.Float64).fill_null(0) for name in "123")
    hour = pl.when(clock.field("4").is_null()).then(hour).otherwise(hour % 12 + 12 * (clock.field("4") == "p"))
    day = text.str.replace(r"t?\d\d?:\d\d.*|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*", "").str.replace(
        r"\d\d?:\d\d.*", ""
    )
    day = day.str.replace(r"(\d)(?:st|nd|rd|th)", "$1").str.replace(r"([a-z]{3})[a-z]+", "$1")
    day = day.str.replace_all(r"[^a-z\d]+", " ").str.strip_chars()
    parts = cells.to_frame().select(day=day, seconds=3600 * hour + 60 * minute + second)

    def days(written: pl.Series, layout: str) -> np.ndarray:
        dates = written.str.to_date(layout, strict=False)
        return np.where(dates.dt.year().fill_null(0).to_numpy() < 1000, np.nan, dates.cast(pl.Float64).to_numpy())

    def doubt(layout: str) -> tuple[int, float]:
        """1/2/2024 and 2/2/2024 are more likely a day apart than a month."""
        found = days(parts["day"].gather_every(len(parts) // 5_000 + 1), layout)
        return int(np.isnan(found).sum()), float(np.nansum(np.abs(np.diff(found))))

    return 86_400 * days(parts["day"], min(_DAYS, key=doubt)) + parts["seconds"].to_numpy()


def _changes_class_often(y: np.ndarray) -> bool:
    """Not so in a file that is sorted by class, which cannot be split in order."""
    if len(y) < _FEWEST_MOMENTS:
        return False
    early = np.bincount(y[: 11 * len(y) // 20], minlength=y.max() + 1) > 0
    return bool(np.count_nonzero(np.diff(y)) >= early.sum() + 2 and early.sum() > 1 and early[y].mean() >= 0.9)


def _neighbours(
    cases: Cases, order: np.ndarray, columns: tuple[ColumnSchema, ...]
) -> tuple[Sketch, Pairs, Pairs, Pairs]:
    """Pairs of one class that are next to each other, a little apart, and anywhere."""
    starts = np.arange(0, len(order) - 1, len(order) // MOST_PAIRS + 1)
    apart = (starts + max(10, len(order) // 50)) % len(order)
    places = order[np.concatenate([starts, starts + 1, apart, np.random.default_rng(0).permutation(starts)])]
    y, first = cases.y[places], np.arange(len(starts))
    near, further, anywhere = (agreeing((first, first + step * len(starts)), y) for step in (1, 2, 3))
    return Sketch(cases, places, columns), near, further, anywhere


def _drifts(cases: Cases, order: np.ndarray, in_order: bool) -> bool:
    if not _changes_class_often(cases.y[order]):
        return False
    classes = class_resemblance(cases.y, (order[:-1], order[1:]))
    sketch, near, _, anywhere = _neighbours(cases, order, cases.compared)
    inputs = sketch.resemblance(near, anywhere)
    if not in_order:  # any table may have a date, so its order counts only where it plainly matters
        widely = inputs.mean >= 0.5 and inputs.columns(0.5, 0.9999) >= 2
        return classes >= 0.2 and (widely or _drifting_numbers(cases, order) >= 3)
    alike = inputs.mean >= 0.1 or inputs.columns(0.5) >= 2
    return classes >= 0.3 or (classes >= 0.05 and alike) or inputs.mean >= 0.5


def _drifting_numbers(cases: Cases, order: np.ndarray) -> int:
    """How many measurements follow their neighbours closely, whatever the other columns do."""
    sketch, near, _, anywhere = _neighbours(cases, order, tuple(c for c in cases.compared if c.kind == "number"))
    return sketch.resemblance(near, anywhere).columns(0.7, 0.9999)


def _drifts_within_classes(cases: Cases, order: np.ndarray) -> bool:
    if _changes_class_often(cases.y[order]):
        return False
    sketch, near, _, anywhere = _neighbours(cases, order, cases.compared)
    return sketch.resemblance(near, anywhere).mean >= 0.5


def _drifts_undated(cases: Cases, order: np.ndarray) -> bool:
    """A file sorted by a column has alike neighbours too, but they are no more alike than rows a little apart."""
    if not _changes_class_often(cases.y[order]) or class_resemblance(cases.y, (order[:-1], order[1:])) < 0.2:
        return False
    measured = []
    for column in cases.compared:
        numbers = cases.numbers(column.name, order[:: len(order) // MOST_PAIRS + 1]) if column.kind == "number" else ()
        steps = np.diff(numbers)
        if len(np.unique(numbers)) > 20 and (steps < 0).any() and (steps > 0).any():
            measured.append(column)
        elif len(steps) and np.mean(steps == 0) > 0.5 and not ((steps < 0).any() and (steps > 0).any()):
            return False  # the outer loop of a grid of settings
    sketch, near, further, _ = _neighbours(cases, order, tuple(measured))
    inputs = sketch.resemblance(near, further)
    return inputs.mean >= 0.5 or (inputs.mean >= 0.2 and inputs.columns(0.7) >= 2)
