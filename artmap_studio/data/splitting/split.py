"""The parts that rows are dealt to, and the account of every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.stored import stored
from artmap_studio.data.limits import MAX_CLASSES
from artmap_studio.data.schema.classes import full_renaming, relabelled
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.table import Table
from artmap_studio.data.words import category_key, counted, label_key, match_classes, natural_order, quoted

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST, LEFT_OUT = range(4)
Unit = Literal["rows", "copies", "subjects", "blocks"]  # what a new case would be


@stored("Sources", "table validation test")
@dataclass(frozen=True)
class Sources:
    """The data, and any separate files. With `validation`, all of `table` is for training."""

    table: Table
    validation: Table | None = None
    test: Table | None = None

    @property
    def tables(self) -> list[Table]:
        return [table for table in (self.table, self.validation, self.test) if table]

    def renaming(self, plan: Plan) -> dict[str, str]:
        return full_renaming(self.table, plan.target, dict(plan.renamed), plan.choice(plan.target).merge_case)

    def with_classes(self, plan: Plan) -> "Sources":
        """With the target's labels as the user has renamed them."""
        if not (names := self.renaming(plan)):
            return self
        validation, test = (each and relabelled(each, plan.target, names) for each in (self.validation, self.test))
        return Sources(relabelled(self.table, plan.target, names), validation, test)

    def of(self, part: str) -> Table:
        """The table that the rows of "train", "validation" or "test" are in."""
        return {"validation": self.validation, "test": self.test}.get(part) or self.table


@stored("Account", "read left_out train validation test copies copies_together near_copies reason hidden")
@dataclass(frozen=True)
class Account:
    """Where the rows of all files went: read = left out + train + validation + test."""

    read: int
    left_out: tuple[tuple[str, int], ...]  # (why, how many)
    train: int
    validation: int
    test: int
    copies: int = 0  # rows that repeat an earlier one, in the columns that are used
    copies_together: bool = False  # each is in the same part as its original
    near_copies: bool = False  # some of them are not exact
    reason: str = ""  # a sentence on why the rows were not split at random, if the user did not choose that
    hidden: int = 0  # of the rows that were read, in their sheets

    @property
    def inferred(self) -> bool:
        """Whether a split at random would undo something that was found in the rows."""
        return bool(self.reason or self.near_copies)

    def __str__(self) -> str:
        parts = [f"{count:,} left out ({why})" for why, count in self.left_out]
        parts += [f"{self.train:,} training", f"{self.validation:,} validation", f"{self.test:,} test"]
        text = f"{counted(self.read, 'row')} read: {', '.join(parts)}."
        if self.hidden:
            text += f" They include {counted(self.hidden, 'hidden row')} of the sheet."
        if self.reason:
            text += f" {self.reason}"
        if self.copies:
            what = "is a copy" if self.copies == 1 else "are copies" + " or near copies" * self.near_copies
            where = ", kept in the same part as the original" if self.copies_together else ""
            text += f" {self.copies:,} {what} of another row{where}."
        return text


@stored("Split", "train validation test units account method unit column ordered time_column")
@dataclass(frozen=True, eq=False)
class Split:
    """Each part's rows, rising, as indices into `Sources.of(part)`."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    units: tuple[np.ndarray, np.ndarray, np.ndarray]  # int32, beside each part's rows; one unit's rows share a number
    account: Account
    method: str = "stratified"  # or "group", "order" or "files"
    unit: Unit = "rows"
    column: str | None = None  # that names the subjects
    ordered: bool = False  # the units are numbered in time order
    time_column: str | None = None  # that gives that order, if it is not simply the file's

    def rows(self, part: str) -> np.ndarray:
        return (self.train, self.validation, self.test)[PARTS.index(part)]

    @property
    def description(self) -> str:
        """To follow "The rows were split"."""
        if self.method == "files":
            return "as the separate files have them"
        if self.ordered:
            return f"in the order of {quoted(self.time_column)}" if self.time_column else "in file order"
        if self.column:
            return f"by {quoted(self.column)}"
        return "at random within each class" + ", with copies of a row kept together" * (self.unit == "copies")


_NONE = np.empty(0, np.int32)
UNSPLIT = Split(_NONE, _NONE, _NONE, (_NONE, _NONE, _NONE), Account(0, (), 0, 0, 0))


def labelled_rows(table: Table, target: str, classes: Sequence[str] | None = None) -> np.ndarray:
    """The rows that can be learned from or scored: those that have a label and are not ragged.

    Rows that await their label are often marked "?" or "NA". Where the `classes` are known, and that is none of them,
    it is the lack of a label.
    """
    labels = table.column(target).labels
    named = np.array([value != "" for value in labels.values])
    if classes is not None:
        real = np.array([bool(category_key(value)) for value in labels.values])
        named &= real | (np.array(match_classes(labels.values, classes)) >= 0)
    usable = named[labels.codes]
    usable[list(table.ragged)] = False
    return np.flatnonzero(usable)


def class_codes(table: Table, schema: Schema, rows: np.ndarray) -> np.ndarray:
    """A number from 0 for each row's class, for stratifying. Refuses a target with one class or too many."""
    labels = table.column(schema.target).labels
    present = np.flatnonzero(np.bincount(labels.codes[rows]))
    merge = schema.column(schema.target).merge_case
    keys = [label_key(labels.values[code]) if merge else labels.values[code] for code in present]
    name, count = quoted(schema.target), len(set(keys))
    if count < 2:
        found = f"only one class, {quoted(labels.values[present[0]])}" if keys else "no labels"
        raise UserError(f"The target {name} has {found}. At least two classes are needed; is it the right column?")
    if count > MAX_CLASSES:
        raise UserError(
            f"The target {name} has {count:,} different values; the limit is {MAX_CLASSES:,} classes. Choose another "
            "target or, if it is a measurement, group its values into a few ranges."
        )
    places = {key: place for place, key in enumerate(sorted(set(keys), key=natural_order))}
    codes = np.zeros(len(labels.values), np.int32)
    codes[present] = [places[key] for key in keys]
    return codes[labels.codes[rows]]
