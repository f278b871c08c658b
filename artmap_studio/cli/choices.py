"""The flags that say what each column is for and how the rows are split, for `train` and `experiment`."""

from __future__ import annotations

import argparse
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from artmap_studio.base.errors import UserError
from artmap_studio.cli.flags import add_settings
from artmap_studio.data.notation import parse_codes
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import label_key, listed, match, quoted, tidy

if TYPE_CHECKING:
    from artmap_studio.data.table import Table

_COLUMN_FLAGS: dict[str, tuple[dict[str, Any], str]] = {  # applied in this order
    "number": ({"kind": "number", "used": True}, "Use this column as numbers."),
    "category": ({"kind": "category", "used": True}, "Use this column as text: its values are names, not amounts."),
    "use": ({"used": True}, "Use a column that would be set aside."),
    "ignore": ({"used": False}, "Set this column aside."),
    "merge-case": ({"merge_case": True}, "Treat this column's values as one where they differ only in letter case."),
    "no-missing": ({"missing_codes": ()}, "Take this column's -99 or 9999 as a number like any other."),
}
_CLASS_FLAGS = {
    "rename": ("LABEL=CLASS", "Give a label of the target another name. Labels with the same name become one class."),
    "leave-out": ("LABEL", "Leave out the rows that have this label in the target, such as NA."),
}


def add_choices(parser: argparse.ArgumentParser, several: Collection[str] = ()) -> None:
    columns = parser.add_argument_group("columns", "Each of these can be given more than once.")
    for flag, (_, text) in _COLUMN_FLAGS.items():
        columns.add_argument(f"--{flag}", dest=flag, metavar="COLUMN", action="append", default=[], help=text)
    columns.add_argument(
        "--missing",
        metavar="COLUMN=CODES",
        action="append",
        default=[],
        help='The numbers that mean "no value" in a column, as in age=-99,999. --missing=-99 is for every column.',
    )
    classes = parser.add_argument_group("classes", "Each of these can be given more than once.")
    for flag, (metavar, text) in _CLASS_FLAGS.items():
        classes.add_argument(f"--{flag}", dest=flag, metavar=metavar, action="append", default=[], help=text)
    add_settings(parser, SplitSettings, "split", several=several)


class Choices:
    def __init__(self, arguments: argparse.Namespace) -> None:
        """Raises UserError for a value that is not allowed, before any file is read."""
        values = self._values = vars(arguments)
        self._split = SplitSettings.from_values({"split": "group"} | values if "group" in values else values)
        pairs = (text.rpartition("=") for text in values["missing"])
        self._codes = [(name, parse_codes(codes)) for name, _, codes in pairs]

    @property
    def given(self) -> list[str]:
        """The flags that were used."""
        columns = [f"--{flag}" for flag in (*_COLUMN_FLAGS, *_CLASS_FLAGS, "missing") if self._values[flag]]
        return columns + [item.flag for item in SplitSettings.declarations() if item.name in self._values]

    def applied(self, table: Table, plan: Plan) -> Plan:
        split = self._split
        plan = replace(plan, split=replace(split, group=split.group and column_named(table, split.group)))
        for flag, (changes, _) in _COLUMN_FLAGS.items():
            plan = plan.with_columns([column_named(table, name) for name in self._values[flag]], **changes)
        declared: dict[str, set[float]] = {}
        for name, codes in self._codes:
            for title in [column_named(table, name)] if name else table.names:
                declared.setdefault(title, set()).update(codes)
        for codes in {tuple(sorted(each)) for each in declared.values()}:
            plan = plan.with_columns([name for name in declared if declared[name] == set(codes)], missing_codes=codes)
        names = dict(_renaming(table, plan.target, words) for words in self._values["rename"])
        return plan.with_classes(names | {_label(table, plan.target, text): "" for text in self._values["leave-out"]})


def _renaming(table: Table, target: str, words: str) -> tuple[str, str]:
    """A label such as "<=50K" has a sign of its own, so the cut is made where it leaves a label in front."""
    cuts = [(words[:place], tidy(words[place + 1 :])) for place, letter in enumerate(words) if letter == "="]
    cuts = [(label, name) for label, name in cuts if label and name]
    if not cuts:
        raise UserError(f"--rename takes a label and its new name, as in --rename Y=yes, not {quoted(words)}.")
    label, name = next((cut for cut in cuts if tidy(cut[0]) in table.column(target).labels.values), cuts[0])
    return _label(table, target, label), name


def _label(table: Table, target: str, text: str) -> str:
    """A label as the file has it, given it in any case."""
    known = [label for label in table.column(target).labels.values if label]
    if (place := match([tidy(text)], known, label_key)[0]) < 0:
        raise UserError(
            f"The target {quoted(target)} has no label {quoted(text)}, only {listed(list(map(quoted, known)), 12)}."
        )
    return known[place]


def column_named(table: Table, name: str) -> str:
    """A column's own name, given that name in any case, or its number from 1, or "last"."""
    places = {str(number): title for number, title in enumerate(table.names, 1)} | {"last": table.names[-1]}
    return places[name] if table.find(name) is None and name in places else table.column(name).name
