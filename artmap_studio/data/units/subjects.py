"""Finding the column that names repeated subjects, such as patients, machines or batches.

Rows of one subject are alike in most inputs, so a model can recognise the subject, and they share a class more often
than other rows do, so recognising it pays. An ordinary category moves a column or two, and the class a little. The
two differ only in degree, so a column's name sets how much evidence is asked for, and never decides alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

import numpy as np

from artmap_studio.data.schema.columns import ColumnSchema, Schema
from artmap_studio.data.schema.names import ID_WORDS, NUMBER_WORDS, ORDINARY_WORDS, SUBJECT_WORDS, name_words
from artmap_studio.data.table import Table
from artmap_studio.data.units.cases import Cases
from artmap_studio.data.units.resemblance import (
    Pairs,
    Resemblance,
    Sketch,
    agreeing,
    by_keys,
    class_resemblance,
    successive,
    thinned,
)
from artmap_studio.data.words import MISSING_WORDS, PADDING

Naming = Literal["subject", "ordinary", "unknown"]
_MOST_TRIED = 60  # columns of a wide table, from its two ends, besides those that are named as subjects
_STRONG = 0.4  # of the resemblance in class; an ordinary category seldom has half of this
_FEWEST, _MANY = 5, 15  # different values; with less than many, a column is far more often a category


@dataclass(frozen=True, eq=False)
class _Evidence:
    column: ColumnSchema
    naming: Naming
    codes: np.ndarray  # of the sampled rows; -1 for an empty cell
    count: int  # of different values
    coded: bool  # its values are text, or numbers as they are handed out rather than measured
    worded: bool  # its values are words without digits, as a category's mostly are
    inputs: Resemblance  # among rows that share a value and a class
    classes: float  # among rows that share a value

    def varying(self, least: float) -> int:
        """Inputs that are this alike. One that never varies within a value is an attribute, like a product's price."""
        return self.inputs.columns(least, 0.9999)

    @property
    def throughout(self) -> bool:
        """Nearly every input helps to recognise the value."""
        return self.varying(0.25) >= max(3, 0.75 * len(self.inputs.by_column))

    @property
    def overwhelming(self) -> bool:
        """The inputs all but spell out the value, and it largely fixes the class."""
        spelt_out = self.inputs.mean >= 0.6 and self.varying(0.5) >= 2
        return (spelt_out and self.classes >= 0.9) or (self.throughout and self.classes >= _STRONG)

    @property
    def convincing(self) -> bool:
        inputs, classes = self.inputs, self.classes
        if self.naming == "subject" and self.count < _MANY:  # "device" and "plan_id" are often ordinary categories
            return inputs.mean >= 0.1 or classes >= _STRONG
        if self.naming == "subject":
            return inputs.mean >= 0.03 or classes >= 0.03
        if self.naming == "ordinary" or not self.coded:
            return self.overwhelming and self.count >= 20
        if self.count < _MANY:
            return self.overwhelming and self.count >= 6
        widely = self.varying(0.08) >= max(2, len(inputs.by_column) / 2)
        # Attributes, such as a person's age, height and sex, spell out a subject as well as measurements do.
        described = (inputs.columns(0.4) >= 2 and classes >= 0.7) or (inputs.columns(0.4) >= 3 and classes >= 0.25)
        recognised = widely or self.varying(0.4) >= 3 or described
        fixed_class = classes >= 0.95 and self.count >= 20 and not self.worded
        return (recognised and classes >= 0.1) or self.throughout or fixed_class

    @property
    def merit(self) -> tuple[object, ...]:
        strength = round(self.inputs.mean + self.classes, 1)
        return self.naming == "subject", strength, self.coded, not self.column.used, self.column.kind == "category"


def find_subjects(cases: Cases, schema: Schema, sets: np.ndarray | None = None) -> str | None:
    """Of nested columns, such as visits within patients, the coarsest that still has evidence of its own.

    Given a number for each sampled row's set of copies, only one row of each set counts.
    """
    tried = [(column, codes) for column in _candidates(schema) if len(codes := _codes(cases, column))]
    among, found = np.random.default_rng(0).permutation(len(cases.sample)), None
    if sets is not None:
        among = _one_of_each(among, sets)
    sketch = cache(partial(Sketch, cases, cases.sample, cases.compared))  # most tables never need it
    while tried:
        weighed = [_weigh(cases, sketch, column, codes, among) for column, codes in tried]
        convincing = [each for each in weighed if each and each.convincing and _mostly_repeated(cases, each)]
        if not convincing:
            break
        found = max(convincing, key=lambda each: each.merit)
        among = _one_of_each(among, found.codes)
        tried = [(each.column, each.codes) for each in convincing if each is not found and _contains(each, found)]
    return found.column.name if found else None


def subject_numbers(cases: Cases, name: str) -> np.ndarray:
    """A number for each row's subject, the same in every table. A row without one stands alone."""
    import polars as pl

    def cells(table: Table) -> pl.Series:
        column = table.find(name)
        return pl.repeat("", table.row_count, eager=True) if column is None else column.cells.fill_null("")

    # As `tidy`, which is too slow for a million names. "p01" and "P01" are surely one patient.
    names = pl.concat([cells(table).alias("name") for table, _ in cases.files]).to_frame().with_row_index()
    key = pl.col("name").str.strip_chars(PADDING).str.replace_many({"\r\n": "\n", "\xa0": " "})
    names = names.with_columns(key.str.normalize("NFC").str.to_lowercase())
    alone = pl.col("index") + pl.len()
    first = pl.when(pl.col("name") == "").then(alone).otherwise(pl.col("index").first().over("name"))
    starts = np.cumsum([0, *(table.row_count for table, _ in cases.files)])
    places = np.concatenate([start + rows for start, (_, rows) in zip(starts, cases.files, strict=False)])
    return names.select(first).to_series().to_numpy()[places].astype(np.intp)


def named_as_subjects(name: str) -> bool:
    return _naming(name) == "subject"


def _naming(name: str) -> Naming:
    words = set(name_words(name))
    rest = words - ID_WORDS - NUMBER_WORDS - {"name", "ref"}
    if rest & ORDINARY_WORDS:
        return "ordinary"
    return "subject" if (rest and rest <= SUBJECT_WORDS) or words & {"id", "uuid", "guid", "serial"} else "unknown"


def _candidates(schema: Schema) -> list[ColumnSchema]:
    needed = {schema.target, *(column.name for column in schema.inputs if len(schema.inputs) == 1)}
    columns = [column for column in schema.columns if column.name not in needed]
    middle = range(_MOST_TRIED // 2, len(columns) - _MOST_TRIED // 2)
    return [each for place, each in enumerate(columns) if place not in middle or _naming(each.name) == "subject"]


def _codes(cases: Cases, choice: ColumnSchema) -> np.ndarray:
    """For the sampled rows, rising with a number's size. None at all if the column cannot name subjects."""
    column, rows, nothing = cases.table.column(choice.name), cases.files[0][1][cases.sample], np.empty(0, int)
    if column.kind == "number":
        values = column.numbers[rows]
        empty = np.isnan(values)
        if (values != np.rint(values))[~empty].any() and _naming(choice.name) != "subject":
            return nothing
    elif column.kind == "text":
        # An input's labels are needed anyway. To list all those of a long column of IDs would take seconds.
        labels = (column if choice.used else column.take(rows)).labels
        values = labels.codes[rows] if choice.used else labels.codes
        empty = np.array([value.lower() in MISSING_WORDS for value in labels.values])[values]
    else:
        return nothing
    _, codes, sizes = np.unique(values[~empty], return_inverse=True, return_counts=True)
    if empty.mean() > 0.6 or not _FEWEST <= len(sizes) < len(codes) or sizes.max() > 0.4 * len(rows):
        return nothing
    whole = np.full(len(rows), -1)
    whole[~empty] = codes
    return whole


def _weigh(
    cases: Cases, sketch: Callable[[], Sketch], column: ColumnSchema, codes: np.ndarray, among: np.ndarray
) -> _Evidence | None:
    """`among` are the sampled rows to go by, in random order. None where it is plain that it names no subjects."""
    y, naming = cases.y[cases.sample], _naming(column.name)
    among = _few_of_each(among[codes[among] >= 0], codes)
    by_value, numeric = by_keys(among, codes), cases.table.column(column.name).kind == "number"
    count, classes = len(_starts(by_value, codes)), class_resemblance(y, successive(by_value, codes))
    coded = not numeric or _handed_out(np.unique(cases.numbers(column.name, cases.sample[among])))
    if naming != "subject" and classes < _STRONG and (naming == "ordinary" or not coded or count < _MANY):
        return None
    order = by_keys(among, y, codes)
    if np.mean(np.bincount(y[order[_starts(order, y, codes)]])[y[among]] < 3) > (0.1 if count < _MANY else 0.35):
        return None  # with most classes in one or two values, it is the class by another name
    # Rows with the same age are alike, but so are those a year apart. A number must show more than that.
    sized = numeric and naming != "subject"
    others = _next_in_size(order, codes, y) if sized else successive(by_keys(among, y), y)
    inputs = sketch().resemblance(thinned(successive(order, y, codes)), thinned(others), column.name)
    if sized and classes:
        smooth = class_resemblance(y, _next_in_size(by_value, codes), sure=0)
        # Subjects may well be numbered class by class, and those of one class may by chance be numbered in a row.
        if classes < 0.9 or (smooth > 0.5 and not inputs.certain):
            classes -= smooth
    return _Evidence(column, naming, codes, count, coded, not numeric and _worded(cases, column), inputs, classes)


def _worded(cases: Cases, column: ColumnSchema) -> bool:
    """People's names are words too, so a column called "name" does not count."""
    cells = cases.table.column(column.name).cells.gather(cases.files[0][1][cases.sample[:200]])
    return "name" not in name_words(column.name) and cells.str.contains("[0-9]").sum() < len(cells) / 4


def _one_of_each(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return rows[np.sort(np.unique(codes[rows], return_index=True)[1])]


def _few_of_each(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """So that one common value, such as 0, does not speak for the whole column."""
    order = np.argsort(codes[rows], kind="stable")
    ordered = codes[rows][order]
    most = max(10, 2 * np.median(np.unique(ordered, return_counts=True)[1])) if len(rows) else 0
    return rows[np.sort(order[np.arange(len(rows)) - np.searchsorted(ordered, ordered) < most])]


def _starts(order: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """Where each run of rows that agree in all the keys begins."""
    return np.flatnonzero(np.any([np.diff(key[order], prepend=-2) for key in keys], axis=0))


def _next_in_size(order: np.ndarray, codes: np.ndarray, *same: np.ndarray) -> Pairs:
    """Each row with one that has the next value, and agrees with it in each of `same`."""
    starts = _starts(order, codes, *same)
    sizes = np.diff(starts, append=len(order))
    following = np.repeat(np.arange(1, len(starts)), sizes[:-1])
    places = np.arange(len(following))
    return agreeing((order[places], order[starts[following] + places % sizes[following]]), *same)


def _handed_out(values: np.ndarray) -> bool:
    """Numbers in a row, drawn evenly from a range, or of one length. Counts and amounts thin out towards one end."""
    even = np.abs((values - values[0]) / (np.ptp(values) or 1) - np.linspace(0, 1, len(values))).max()
    one_length = values[0] >= 100 and int(np.log10(values[0])) == int(np.log10(values[-1]))
    return bool(values[0] >= 0 and (one_length or even < 0.1 + 1.2 / len(values) ** 0.5))


def _mostly_repeated(cases: Cases, evidence: _Evidence) -> bool:
    """Where most subjects have one row, it takes a clearer case."""
    codes = evidence.codes[evidence.codes >= 0]
    partners = np.mean(np.bincount(codes)[codes] > 1) * len(cases) / len(cases.sample)
    return bool(partners >= (0.05 if evidence.naming == "subject" or evidence.overwhelming else 0.5))


def _contains(outer: _Evidence, inner: _Evidence) -> bool:
    """Whether each value of `inner` goes with one value of `outer`, which has fewer."""
    filled = inner.codes >= 0
    pairs = np.unique(inner.codes[filled] * (outer.codes.max() + 2) + outer.codes[filled] + 1)
    return outer.count < inner.count and len(pairs) <= 1.05 * inner.count
