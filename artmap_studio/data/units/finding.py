"""Which rows belong together, from the user's choice of split and what the rows show."""

from dataclasses import dataclass, replace

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.units.cases import Cases, linked
from artmap_studio.data.units.copies import Copies, exact_copies, plain_copies
from artmap_studio.data.units.near_copies import with_near_copies
from artmap_studio.data.units.series import Series, find_series
from artmap_studio.data.units.subjects import find_subjects, named_as_subjects, subject_numbers
from artmap_studio.data.words import quoted

_UNSPLITTABLE = (
    "Rows resemble their neighbours by {}, but the classes come one after another, so the rows cannot be split in "
    "order. The score may only show that one period can be told from another."
)


@dataclass(frozen=True, eq=False)
class Units:
    numbers: np.ndarray  # rows that share one go to one part; in a series they rise with time
    copies: Copies
    together: bool  # copies share a number
    subjects: str | None = None  # the column that names them
    series: Series | None = None
    doubt: str = ""  # a caveat, where no split can make the test rows independent


def find_units(cases: Cases, schema: Schema, near: bool = True) -> Units:
    """Subjects and series are looked for only if the split is left to be automatic, and near copies if `near`."""
    method, subjects, series = schema.split.split, _named_group(schema), None
    if method == "stratified":
        return plain_units(cases, schema)
    if method == "auto":
        subjects = _subjects_beyond_copies(cases, schema)
    cases, groups = cases.without(subjects), subject_numbers(cases, subjects) if subjects else None
    if method != "group":
        series = find_series(cases, schema, groups) if method == "auto" else Series(np.arange(len(cases)), None)
    doubt = ""
    if series and not series.splittable:
        doubt = "" if subjects else _UNSPLITTABLE.format(quoted(series.column or ""))
        series = None
    copies = exact_copies(cases)
    if near and not (series or subjects):  # whose rows are near each other, and stay together anyway
        copies = with_near_copies(cases, copies)
    return replace(_joined(copies, groups, series), subjects=subjects, doubt=doubt)


def plain_units(cases: Cases, schema: Schema) -> Units:
    """Only what is certain: exact copies, and what the user asked for. Version 1 went by this alone."""
    series = Series(np.arange(len(cases)), None) if schema.split.split == "order" else None
    groups = subject_numbers(cases, subjects) if (subjects := _named_group(schema)) else None
    return replace(_joined(plain_copies(cases), groups, series), subjects=subjects)


def _subjects_beyond_copies(cases: Cases, schema: Schema) -> str | None:
    """Where rows were copied, those that share any value are alike. An ordinary input must not be lost for that."""
    name = find_subjects(cases, schema)
    if name is None or named_as_subjects(name) or not schema.column(name).used:
        return name
    few = cases.sampled()
    copies = with_near_copies(few, exact_copies(few))
    if copies.natural or not copies.count:
        return name
    values = len(np.unique(few.keys(schema.column(name), np.arange(len(few)))))
    names_the_sets = len(few) - copies.count < 1.5 * values
    if names_the_sets and (copies.near or schema.column(name).kind == "category"):
        return name
    return find_subjects(cases, schema, copies.first)


def _named_group(schema: Schema) -> str | None:
    if schema.split.split == "group" and schema.group in (None, schema.target):
        raise UserError("A split by group needs a group column (--group) other than the target.")
    return schema.group


def _joined(copies: Copies, groups: np.ndarray | None, series: Series | None) -> Units:
    together, rows = bool(copies.count) and not copies.natural, len(copies.first)
    numbers = copies.first if together else np.arange(rows)
    if groups is not None:
        joined = linked(np.arange(groups.max() + 1), groups, groups[numbers])[groups] if together else groups
        # Subjects that share a copy of a row are joined, unless that would chain much of the table into one.
        together = together and bool(np.bincount(joined).max() <= max(np.bincount(groups).max(), rows / 4))
        numbers = joined if together else groups
    if series:
        earliest = np.full(numbers.max() + 1, rows)
        np.minimum.at(earliest, numbers, series.moments)
        numbers = earliest[numbers]
    return Units(numbers, copies, together, series=series)
