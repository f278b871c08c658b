"""One column of a table: its cells as they were written, and as numbers or labels.

This is the one typing step. Each view is worked out when it is first asked for, then kept. A column made from a numeric
array never loads polars unless its text is wanted.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from artmap_studio.data.notation import LIMIT_SIGNS, Notation
from artmap_studio.data.packed import PackedText
from artmap_studio.data.words import PADDING, tidy

if TYPE_CHECKING:
    import polars as pl

SAMPLE = 2_000  # cells that are enough to tell what kind of column this is
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt)?(?:[-+]\d\d?(?::?\d\d)?)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{4})|(?:19|20)\d\d-[01]\d"
    rf"|(?:[a-z]+,? )?(?:\d\d?\.?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})"
)
DATE = rf"(?i)^(?:(?:{_DAY})(?:,?[ t]{_TIME})?|{_TIME})$"


@dataclass(frozen=True, eq=False)
class Labels:
    """A column as text: `values[codes[row]]` is the row's cell without its padding; an empty cell is ""."""

    values: tuple[str, ...]  # distinct, in order of first appearance
    codes: np.ndarray  # int32

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.values))


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    source: pl.Series | PackedText | np.ndarray  # text with null for an empty cell, or numbers with NaN
    decimal: str = "point"  # settles cells such as 1,131
    nominal: bool = False  # the source declares it a category, whatever its cells look like
    missing_codes: tuple[float, ...] = ()  # that the source declares; cells that had one are empty

    def __len__(self) -> int:
        return len(self.source)

    def text(self, row: int) -> str:
        """One cell as it was written."""
        if isinstance(self.source, np.ndarray):
            return number_text(self.source[row])
        return self.source[int(row)] or ""

    def take(self, rows: np.ndarray) -> Column:
        """A column of just these rows."""
        taken = replace(self, source=self.source[rows])
        if "plain_numbers" in vars(self):
            self._share(taken, rows)
        return taken

    def _share(self, part: Column, rows: np.ndarray) -> None:
        """Spare a column of some of these rows the work that was done for all."""
        vars(part)["plain_numbers"] = self.plain_numbers[rows]
        for name in ("_worded_rows", "_noted_rows"):
            if name in vars(self) or len(self) <= 5 * SAMPLE:
                marked = np.zeros(len(self), bool)
                marked[getattr(self, name)] = True
                vars(part)[name] = np.flatnonzero(marked[rows])

    @property
    def cells(self) -> pl.Series:
        """All cells as they were written, with null for an empty one."""
        import polars as pl

        if isinstance(self.source, np.ndarray):
            numbers = pl.Series(self.name, np.ascontiguousarray(self.source), nan_to_null=True)
            return numbers.cast(pl.String).str.strip_suffix(".0")
        return self.source[:].alias(self.name)

    def pack(self) -> None:
        """Hold the same cells in less memory. A pass over all of them then takes a little longer."""
        if not isinstance(self.source, np.ndarray | PackedText) and (packed := PackedText.of(self.source)):
            vars(self)["source"] = packed

    def forget_numbers(self) -> None:
        """Free them until they are asked for again. Not for a column that was `joined`."""
        for name in ("plain_numbers", "numbers", "_readings"):
            vars(self).pop(name, None)

    @cached_property
    def plain_numbers(self) -> np.ndarray:
        """Floats, with NaN where a cell is no ordinary number. Do not write to it."""
        if isinstance(self.source, np.ndarray):
            return self.source if self.source.dtype.kind == "f" else self.source.astype(np.float64)
        from artmap_studio.data.numerals import parse

        return parse(self.cells, self.decimal).to_numpy()

    @cached_property
    def _worded_rows(self) -> np.ndarray:
        """The rows whose cell is neither an ordinary number nor a way to write "no value"."""
        if isinstance(self.source, np.ndarray) or not len(rows := np.flatnonzero(np.isnan(self.plain_numbers))):
            return np.empty(0, np.intp)
        from artmap_studio.data.numerals import is_missing

        return rows[~is_missing(self.cells if len(rows) == len(self) else self.cells.gather(rows)).to_numpy()]

    @cached_property
    def _noted_rows(self) -> np.ndarray:
        """Those of them that start as a number in some notation does."""
        rows = self._worded_rows
        return (
            rows[self.cells.gather(rows).str.contains(r"^\s*[<>≤≥]|^[^A-Za-z0-9]*[0-9]").to_numpy()]
            if len(rows)
            else rows
        )

    @cached_property
    def notation(self) -> Notation:
        """The unit or form that most of its numbers have. A model goes by that of its training rows instead."""
        if isinstance(self.source, np.ndarray):
            return Notation(limits=True)
        from artmap_studio.data.numerals import find_notation

        few = self if len(self) <= SAMPLE else self.sample
        if not len(few._noted_rows):
            return Notation(limits=True)
        return find_notation(few.cells.gather(few._noted_rows), int((~np.isnan(few.plain_numbers)).sum()))

    def notation_of(self, rows: np.ndarray) -> Notation:
        """Going by these rows alone."""
        return self.take(rows).notation if len(self._noted_rows) else Notation(limits=True)

    @cached_property
    def _readings(self) -> dict[Notation, np.ndarray]:
        return {}

    def read(self, notation: Notation) -> np.ndarray:
        """Floats, with NaN where a cell is missing or is no number in this notation. Do not write to it."""
        if not len(rows := self._noted_rows) or notation == Notation():
            return self.plain_numbers
        if notation not in self._readings:
            from artmap_studio.data.numerals import parse_noted

            numbers = self.plain_numbers.copy()
            numbers[rows] = parse_noted(self.cells.gather(rows), self.decimal, notation).to_numpy()
            self._readings[notation] = numbers
        return self._readings[notation]

    def strays(self, notation: Notation) -> np.ndarray:
        """The rows whose cell is neither a number in this notation nor a way to write "no value"."""
        return self._worded_rows[np.isnan(self.read(notation)[self._worded_rows])]

    @cached_property
    def numbers(self) -> np.ndarray:
        """As `read`, in the column's own notation."""
        return self.read(self.notation) if len(self._noted_rows) else self.plain_numbers

    @cached_property
    def stray_rows(self) -> np.ndarray:
        """As `strays`, in the column's own notation."""
        return self.strays(self.notation) if len(self._noted_rows) else self._worded_rows

    @property
    def limit_rows(self) -> np.ndarray:
        """The rows whose number is a detection limit, such as <0.5."""
        if not len(self._noted_rows):
            return self._noted_rows
        rows = self._noted_rows[~np.isnan(self.numbers[self._noted_rows])]
        return rows[self.cells.gather(rows).str.contains_any(list(LIMIT_SIGNS)).to_numpy()]

    @cached_property
    def labels(self) -> Labels:
        import polars as pl

        if isinstance(self.source, np.ndarray):
            numbers, first, codes = np.unique(self.source, return_index=True, return_inverse=True)
            order = np.argsort(first)
            written, codes = [number_text(number) for number in numbers[order]], np.argsort(order)[codes]
        else:
            cells = self.cells.fill_null("")
            distinct = cells.unique(maintain_order=True)
            written, codes = distinct.to_list(), cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
        places: dict[str, int] = {}
        merged = np.array([places.setdefault(tidy(text), len(places)) for text in written], np.int32)
        return Labels(tuple(places), merged[codes])

    @cached_property
    def sample(self) -> Column:
        """Up to SAMPLE cells that are not empty, from all over the column."""
        source = self.source[:]
        if isinstance(source, np.ndarray):
            rows = np.flatnonzero(~np.isnan(source))
        else:
            rows = np.flatnonzero(source.is_not_null().to_numpy()) if source.null_count() else np.arange(len(source))
        if len(rows) > SAMPLE:
            rows = rows[np.sort(np.random.default_rng(0).choice(len(rows), SAMPLE, replace=False))]
        filled = source if len(rows) == len(source) else source[rows]
        sample = Column(self.name, filled, self.decimal)
        if len(source) <= 5 * SAMPLE:  # parsing a short column twice would double the time that a wide table takes
            self._share(sample, rows)
        return sample

    def has_percentages(self, rows: np.ndarray | None = None) -> bool:
        """Whether most of its numbers have a percent sign, going by some of these rows."""
        if isinstance(self.source, np.ndarray):
            return False
        rows = np.arange(len(self)) if rows is None else rows
        rows = rows[:: len(rows) // SAMPLE + 1]
        signed = ["%" in self.text(row) for row in rows[~np.isnan(self.plain_numbers[rows])][:9]]
        return 2 * sum(signed) > len(signed)

    @cached_property
    def kind(self) -> Literal["number", "text", "date", "empty"]:
        """What most of the cells are. A few stray words do not turn numbers into text."""
        sample = self.sample
        numbers, words = int((~np.isnan(sample.numbers)).sum()), len(sample.stray_rows)
        if not numbers and not words:
            if len(sample) == SAMPLE and not np.isnan(self.numbers).all():
                return "number"
            return "text" if len(sample) == SAMPLE and len(self.stray_rows) else "empty"
        if self.nominal:
            return "text"
        if not len(sample._worded_rows):
            return "number"
        total, different = numbers + words, len(np.unique(sample.numbers[~np.isnan(sample.numbers)]))
        if not numbers and not sample.cells.str.contains("[0-9]").any():
            return "text"
        worded = sample.cells.gather(sample._worded_rows).str.strip_chars(PADDING)
        if worded.str.contains(DATE).sum() >= 0.8 * total and (words > numbers or self._is_timestamp()):
            return "date"
        if len(worded) <= max(1, 0.05 * total) and total > 2 * len(worded):
            return "number"
        if different <= min(10, numbers / 2):  # "2, 4, more", "<18, 18, >18" and "5 mg, 10 mg" are categories
            return "text"
        if words <= 0.05 * total:
            return "number"
        strays = sample.cells.gather(sample.stray_rows).str.strip_chars(PADDING)
        return "number" if different > 10 and _are_notes(strays, sample.numbers) else "text"

    def _is_timestamp(self) -> bool:
        """Whether times of the clock run on from row to row, as in a log."""
        times = self.sample.cells.str.contains(r"^\s*(?:[0-2]\d:|\d:\d\d:)")
        return bool(2 * times.sum() > len(times) > 8 and np.mean(np.diff(self.sample.numbers) >= 0) > 0.9)


def _are_notes(strays: pl.Series, numbers: np.ndarray) -> bool:
    """Whether the words among many different numbers stand in for measurements, as "refused" and "see order 7" do.

    Codes such as "PC 17599" do not, and neither do numbers in another unit.
    """
    from artmap_studio.data.numerals import WITH_UNIT

    numbers = numbers[~np.isnan(numbers)]
    if strays.n_unique() <= 10:
        return 3 * len(numbers) >= len(strays)
    if len(numbers) < len(strays) or 5 * strays.str.contains(WITH_UNIT).sum() > len(numbers):
        return False
    return bool(2 * strays.str.contains(r"\p{Ll}{2}|^\D*$").sum() > len(strays) or np.mean(numbers % 1 != 0) > 0.5)


def joined(columns: Sequence[Column]) -> Column:
    """End to end, under the first one's name. Each one's numbers are read by its own decimal mark."""
    if all(isinstance(column.source, np.ndarray) for column in columns):
        return replace(columns[0], source=np.concatenate([column.source for column in columns]))
    import polars as pl

    whole = replace(columns[0], source=pl.concat([column.cells for column in columns], rechunk=True))
    vars(whole)["plain_numbers"] = np.concatenate([column.plain_numbers for column in columns])
    return whole


def number_text(number: float | np.number) -> str:
    return "" if number != number else str(number).removesuffix(".0")
