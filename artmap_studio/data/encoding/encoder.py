"""From a table's columns to features in [0, 1]. The rules are data, so that exports can restate them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from artmap_studio.base.errors import UserError, require
from artmap_studio.base.job import Job
from artmap_studio.base.pacing import paced
from artmap_studio.base.stored import stored, to_stored
from artmap_studio.data.column import Column
from artmap_studio.data.notation import LARGEST, Notation
from artmap_studio.data.options import DECIMALS
from artmap_studio.data.table import Table
from artmap_studio.data.words import category_key, is_text, match, quoted

_BLOCK_CELLS = 1 << 18  # encoded at a time: few enough to stay in the processor's cache
_ABOVE_MISSING = 2.0**-30  # the lowest feature of a number in a column with cuts


@stored("NumberEncoding", "column knots levels fill indicator whole percent cuts units limits duration missing_codes")
@dataclass(frozen=True)
class NumberEncoding:
    """One feature, `interp(number, knots, levels)`, clipped at the end knots. A missing number counts as `fill`.

    With `indicator`, a second feature is 1 where the number is missing and 0 elsewhere.

    With `cuts`, which checklists use, the feature is 0 for a missing number and for no other, and it is above
    `level_of(cut)` exactly when the number is above that cut, whatever rounding and clipping would have done.
    """

    column: str
    knots: tuple[float, ...]  # strictly rising, in the column's units; the ends are the training range
    levels: tuple[float, ...]  # strictly rising from 0 to 1
    fill: float
    indicator: bool = False
    whole: bool = False  # every training value was a whole number; only descriptions use this
    percent: bool = False  # the cells had percent signs; for descriptions, and for `misfit`
    cuts: tuple[float, ...] | None = None  # strictly rising, in the column's units
    units: tuple[str, ...] = ()  # this and the next two are the fields of Notation
    limits: bool = False
    duration: int = 0
    missing_codes: tuple[float, ...] = ()  # numbers that stand for "no value", such as -99

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.units, self.limits, self.duration)

    @property
    def features(self) -> tuple[Feature, ...]:
        scale = (self.knots, self.levels, self.whole, self.percent, self.notation)
        number = Feature(self.column, self.column, "number", None, *scale)
        return (number, Feature(self.column, f"{self.column} is missing", "missing"))[: 1 + self.indicator]

    def shown(self, number: float, digits: Callable[[float], str] = "{:g}".format) -> str:
        """As the column's cells have it: 12%, 1.75 kg or 7:50."""
        return self.notation.shown(number, self.percent, digits)

    @cached_property
    def _segments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.array(self.knots), np.array(self.levels), np.diff(self.levels) / np.diff(self.knots)

    def read(self, column: Column) -> np.ndarray:
        """Each row's number, or NaN where it counts as missing. Do not write to it."""
        return without_missing(self.source(column), self.missing_codes)

    def source(self, column: Column) -> np.ndarray:
        """For `write`, which finds codes and infinities itself: in a wide array, that is quicker block by block."""
        return column.read(self.notation)

    def strays(self, column: Column) -> np.ndarray:
        """The rows whose cell is no number, or is in another unit. They count as missing."""
        return column.strays(self.notation)

    def misfit(self, column: Column, table: Table) -> str:
        """What is wrong with the column as a whole, if anything. A cell or two are only oddities."""
        if len(column) < 3 or (isinstance(column.source, np.ndarray) and not self.percent):
            return ""
        numbers, strays = self.read(column), self.strays(column)
        if len(strays) and table.ragged:
            strays = np.setdiff1d(strays, list(table.ragged))
        count = np.count_nonzero(~np.isnan(numbers))
        if len(strays) >= 3 and len(strays) > 4 * count:
            cell, line = quoted(column.text(strays[0])), table.line(strays[0])
            unit = f" in {quoted(self.units[0])}" if self.units else ""
            return f"should hold numbers{unit}, but has text such as {cell} on line {line:,}"
        if count < 3:
            return ""
        if self.duration and column.notation.duration not in (0, self.duration):
            middle = np.nanmedian(numbers)  # a spreadsheet saves 7:50 as 07:50:00
            if not min(self.knots[0], self.fill / 20) <= middle <= max(self.knots[-1], self.fill * 20):
                usual, now = self.shown(self.fill), quoted(column.sample.text(0))
                return f"had times such as {usual} in training, but has {now}. Write them with as many colons"
        # Size counts as well as the sign: plain fractions are percentages too, as a workbook stores them.
        if self.percent and np.nanmedian(numbers) > 2 * max(self.knots[-1], 1) and not column.has_percentages():
            return "had percent signs in training, and 12 is a hundred times 12%. Add the signs"
        if not self.percent and self.fill > 2 * max(np.nanmax(numbers), 1) and column.has_percentages():
            return "had no percent signs in training, and 12% is only 0.12. Take the signs out"
        return ""

    def write(self, numbers: np.ndarray, out: np.ndarray) -> None:
        """Fill `out`, which has a row for each feature."""
        numbers = without_missing(np.ascontiguousarray(numbers), self.missing_codes)
        self._scale(numbers, out[0])
        missing = np.isnan(out[0])
        if self.cuts is not None:
            lowest, highest = self._between_cuts
            place = np.searchsorted(self.cuts, numbers.astype(np.float64, copy=False))
            np.minimum(np.maximum(out[0], lowest[place]), highest[place], out=out[0])
        if missing.any():
            out[0, missing] = np.interp(self.fill, self.knots, self.levels) if self.cuts is None else 0
        if self.indicator:
            out[1] = missing

    def level_of(self, number: float) -> np.float32:
        """The feature of a number. That of a cut is the highest that any number up to it has."""
        if self.cuts and number in self.cuts:
            return self._between_cuts[1][self.cuts.index(number)]
        out = np.empty((2, 1), np.float32)
        with np.errstate(over="ignore"):
            self.write(np.array([number]), out)
        return out[0, 0]

    @cached_property
    def _between_cuts(self) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and highest feature of the numbers up to each cut, and of those beyond the last."""
        cuts = np.array([*(self.cuts or ()), self.knots[-1]])
        lowest, highest = np.empty((2, len(cuts)), np.float32)
        with np.errstate(over="ignore"):
            self._scale(cuts, highest)
        for place in range(len(cuts)):
            lowest[place] = np.nextafter(highest[place - 1], np.float32(2)) if place else _ABOVE_MISSING
            highest[place] = max(highest[place], lowest[place])
        return lowest, highest

    def _scale(self, numbers: np.ndarray, out: np.ndarray) -> None:
        if len(self.knots) == 2:
            shifted = np.subtract(numbers, self.knots[0], dtype=np.float64)
            np.multiply(shifted, 1 / (self.knots[1] - self.knots[0]), out=out, casting="same_kind")
        else:
            # What np.interp gives, in a quarter of its time: counting the knots below has no branch to mispredict.
            knots, levels, slopes = self._segments
            numbers = np.clip(numbers, knots[0], knots[-1], dtype=np.float64)
            below = (numbers >= knots[1:-1, None]).view(np.uint8)
            segment = np.add.reduce(below, 0, np.min_scalar_type(len(knots))).astype(np.intp)
            numbers -= knots.take(segment, mode="wrap")
            numbers *= slopes.take(segment, mode="wrap")
            np.add(numbers, levels.take(segment, mode="wrap"), out=out, casting="same_kind")
        out.clip(0, 1, out=out)


def without_missing(numbers: np.ndarray, codes: tuple[float, ...]) -> np.ndarray:
    """With NaN for each code, infinity and number beyond LARGEST. It is the same array if there are none."""
    missing = np.abs(numbers) > LARGEST if numbers.dtype == np.float64 else np.isinf(numbers)
    for code in codes:
        missing |= numbers == code
    return np.where(missing, np.nan, numbers) if missing.any() else numbers


@stored("CategoryEncoding", "column values complete")
@dataclass(frozen=True)
class CategoryEncoding:
    """One feature for each value: 1 for the cell's own and 0 for the others. Any other cell gives all zeros.

    A cell is `words.tidy`-ed, then matched exactly, or else to the first value with the same `words.category_key`.
    """

    column: str
    values: tuple[str, ...]  # the commonest first; "" is the empty cell
    complete: bool = True  # false if training had rarer values too, so that an unlisted one need not be new

    @property
    def features(self) -> tuple[Feature, ...]:
        return tuple(
            Feature(self.column, f"{self.column} = {value}" if value else f"{self.column} is empty", "category", value)
            for value in self.values
        )

    def read(self, column: Column) -> np.ndarray:
        """Each row's place in `values`, or -1."""
        texts = column.labels.values
        places = np.array(match(texts, self.values, category_key), np.int32)
        if any(value.startswith("'") for value in self.values):  # version 1 kept quotes that the reader takes off
            places = np.where(places < 0, match((f"'{text}'" for text in texts), self.values, category_key), places)
        return places.astype(np.int32)[column.labels.codes]

    source = read

    def write(self, places: np.ndarray, out: np.ndarray) -> None:
        np.equal(places, np.arange(len(self.values), dtype=np.int32)[:, None], out=out, casting="unsafe")


@dataclass(frozen=True)
class Feature:
    """One of the network's inputs, in the user's terms."""

    column: str
    name: str  # "Age", "Age is missing" or "Sex = male"
    kind: Literal["number", "missing", "category"]
    value: str | None = None  # a category's
    knots: tuple[float, ...] = (0.0, 1.0)
    levels: tuple[float, ...] = (0.0, 1.0)
    whole: bool = False
    percent: bool = False
    notation: Notation = Notation()  # noqa: RUF009

    def shown(self, number: float, digits: Callable[[float], str] = "{:g}".format) -> str:
        """A number in the column's units, as its cells have it."""
        return self.notation.shown(number, self.percent, digits)

    def to_units(self, encoded: Any) -> Any:
        """An encoded value, or an array of them, in the column's units. Clipped to the training range."""
        return np.interp(encoded, self.levels, self.knots)

    def from_units(self, value: Any) -> Any:
        return np.interp(value, self.knots, self.levels)


@dataclass(frozen=True, eq=False)
class Oddity:
    """The rows in which one column's cell is missing, no number, outside the training range or a new category."""

    column: str
    kind: Literal["missing", "stray", "outside", "unseen"]
    rows: np.ndarray  # rising
    excess: np.ndarray | None = None  # for "outside": by how much, as a share of the training range
    unit: str = ""  # for "stray": that of the column


@dataclass(frozen=True)
class Encoder:
    inputs: tuple[NumberEncoding | CategoryEncoding, ...]
    decimal: str = "point"  # the training file's, for cells such as 1,131 that are typed in by hand

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that it needs."""
        return tuple(item.column for item in self.inputs)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(feature for item in self.inputs for feature in item.features)

    def find_columns(self, table: Table) -> list[Column]:
        """The table's column for each input, whatever their order, case or padding. A UserError names missing ones."""
        return table.require(self.columns, "that the model needs")

    def paired(self, table: Table) -> Iterator[tuple[NumberEncoding | CategoryEncoding, Column]]:
        """Each input with the table's column for it."""
        return paced(zip(self.inputs, self.find_columns(table), strict=True))

    def check_numbers(self, table: Table) -> None:
        """Refuse a column of numbers that is written otherwise in this table, where predicting would mislead."""
        for item, column in self.paired(table):
            if isinstance(item, NumberEncoding) and (fault := item.misfit(column, table)):
                raise UserError(f"Column {quoted(column.name)} of {table.name} {fault}.")

    def encode(self, table: Table, rows: np.ndarray | None = None, job: Job | None = None) -> np.ndarray:
        """The table's rows, or these of them, as C-contiguous float32 of shape (rows, features), all in [0, 1]."""
        x = np.empty((table.row_count if rows is None else len(rows), len(self.features)), np.float32)
        for start, block in self.blocks(table, rows):
            if job:
                job.check()
            x[start : start + block.shape[1]] = block.T
        return x

    def blocks(self, table: Table, rows: np.ndarray | None = None) -> Iterator[tuple[int, np.ndarray]]:
        """`encode` piece by piece and transposed: (first row, array of (features, rows)). The array is reused."""
        sources = [item.source(column) for item, column in self.paired(table)]
        count = table.row_count if rows is None else len(rows)
        step = max(2048, _BLOCK_CELLS // len(self.features)) + 16  # a power of two would make the transpose slow
        buffer = np.empty((len(self.features), min(step, count)), np.float32)
        for start in range(0, count, step):
            block = buffer[:, : count - start]
            chosen = slice(start, start + step) if rows is None else rows[start : start + step]
            with np.errstate(over="ignore"):  # what overflows is clipped
                for item, source, span in paced(zip(self.inputs, sources, self.spans, strict=True)):
                    item.write(source[chosen], block[span])
            yield start, block

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Each input's features."""
        ends = np.cumsum([0, *(len(item.features) for item in self.inputs)]).tolist()
        return tuple(slice(start, stop) for start, stop in pairwise(ends))

    @cached_property
    def by_column(self) -> dict[str, tuple[NumberEncoding | CategoryEncoding, slice]]:
        """Each column's input and features."""
        return dict(zip(self.columns, zip(self.inputs, self.spans, strict=True), strict=True))

    def oddities(self, table: Table) -> tuple[Oddity, ...]:
        """What `encode` fills in, clips or does not know, in rows that are not ragged."""
        found, usable = [], np.ones(table.row_count, bool)
        usable[list(table.ragged)] = False
        for item, column in self.paired(table):
            values = item.read(column)
            if isinstance(item, NumberEncoding):
                low, high = item.knots[0], item.knots[-1]
                outside = np.flatnonzero(((values < low) | (values > high)) & usable)
                wild = values[outside].astype(np.float64)
                excess = np.maximum(low - wild, wild - high) / (high - low)
                missing = np.isnan(values) & usable
                missing[strays := item.strays(column)] = False
                found += [
                    Oddity(item.column, "missing", np.flatnonzero(missing)),
                    Oddity(item.column, "stray", strays[usable[strays]], unit="".join(item.units[:1])),
                    Oddity(item.column, "outside", outside, excess),
                ]
            else:
                empty = np.array([not category_key(value) for value in column.labels.values])[column.labels.codes]
                found.append(Oddity(item.column, "missing", np.flatnonzero(empty & (values < 0) & usable)))
                if item.complete:
                    found.append(Oddity(item.column, "unseen", np.flatnonzero(~empty & (values < 0) & usable)))
        return tuple(oddity for oddity in found if len(oddity.rows))

    def to_json(self) -> dict[str, Any]:
        inputs = [
            {"type": "number" if isinstance(item, NumberEncoding) else "category"}
            | {key: _plain(value) for key, value in to_stored(item).items() if value is not None}
            for item in self.inputs
        ]
        return {"decimal": self.decimal, "inputs": inputs}

    @classmethod
    def from_json(cls, data: Any) -> Encoder:
        """The inverse of `to_json`. Anything else gives a ValueError that says what is wrong."""
        inputs = tuple(_input_from_json(item) for item in _field(data, "inputs", list))
        require(bool(inputs), "its encoding has no inputs")
        require(len({item.column for item in inputs}) == len(inputs), "a column is listed twice")
        require(_field(data, "decimal", str) in DECIMALS, "its decimal mark is unknown")
        return cls(inputs, data["decimal"])


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _input_from_json(data: Any) -> NumberEncoding | CategoryEncoding:
    column, kind = _field(data, "column", str), _field(data, "type", str)
    name = quoted(column)
    if kind == "category":
        values = _field(data, "values", list)
        valid = all(map(is_text, values)) and 0 < len(values) == len(set(values))
        require(valid, f"the values of {name} are not distinct texts")
        return CategoryEncoding(column, tuple(values), _field(data, "complete", bool))
    require(kind == "number", f"the type of {name} is unknown")
    knots, levels, fill = _field(data, "knots", list), _field(data, "levels", list), data.get("fill")
    require(all(map(_is_finite, (*knots, *levels, fill))), f"{name} has an entry that is not a finite number")
    knots, levels = tuple(map(float, knots)), tuple(map(float, levels))
    rising = all(b - a > 1e-300 for a, b in pairwise(knots)) and all(a < b for a, b in pairwise(levels))
    require(rising and 2 <= len(knots) == len(levels) <= 1_000, f"the knots and levels of {name} do not rise in pairs")
    require((levels[0], levels[-1]) == (0, 1), f"the levels of {name} do not run from 0 to 1")
    cuts = None if data.get("cuts") is None else tuple(map(float, _field(data, "cuts", list)))
    require(all(a < b for a, b in pairwise((-np.inf, *(cuts or ()), np.inf))), f"the cuts of {name} do not rise")
    whole, percent, limits = (data.get(switch) is True for switch in ("whole", "percent", "limits"))
    units, duration, codes = data.get("units", []), data.get("duration", 0), data.get("missing_codes", [])
    require(isinstance(units, list) and all(is_text(unit) and unit for unit in units), f"a unit of {name} is no text")
    require(type(duration) is int and duration in (0, 2, 3), f"the duration of {name} is not 0, 2 or 3")
    require(isinstance(codes, list) and all(map(_is_finite, codes)), f"a missing code of {name} is no number")
    scale = (knots, levels, float(fill), _field(data, "indicator", bool), whole, percent, cuts)
    return NumberEncoding(column, *scale, tuple(units), limits, duration, tuple(map(float, codes)))


def _is_finite(number: Any) -> bool:
    return type(number) in (int, float) and abs(number) <= 1e300


def _field(data: Any, name: str, kind: type) -> Any:
    value = data.get(name) if isinstance(data, dict) else None
    require(is_text(value) if kind is str else isinstance(value, kind), f'"{name}" is missing or not valid')
    return value
