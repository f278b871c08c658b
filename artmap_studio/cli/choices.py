"""The flags that say what each column is for and how the rows are split, for `train` and `experiment`."""

from __future__ import annotations

import argparse
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from artmap_studio.cli.flags import add_settings
from artmap_studio.data.notation import parse_codes
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.schema.plan import Plan

if TYPE_CHECKING:
    from artmap_studio.data.table import Table

_COLUMN_FLAGS: dict[str, tuple[dict[str, Any], str]] = {  # applied in this order
    "number": ({"kind": "number", "used": True}, "Use this column as numbers."),
    "category": ({"kind": "category", "used": True}, "Use this column as categories."),
    "use": ({"used": True}, "Use a column that would be set aside."),
    "ignore": ({"used": False}, "Set this column aside."),
    "merge-case": ({"merge_case": True}, "Treat this column's values as one where they differ only in letter case."),
    "no-missing": ({"missing_codes": ()}, "Take this column's -99 or 9999 as a number like any other."),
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
        columns = [f"--{flag}" for flag in (*_COLUMN_FLAGS, "missing") if self._values[flag]]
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
        return plan


def column_named(table: Table, name: str) -> str:
    """A column's own name, given that name in any case, or its number from 1, or "last"."""
    places = {str(number): title for number, title in enumerate(table.names, 1)} | {"last": table.names[-1]}
    return places[name] if table.find(name) is None and name in places else table.column(name).name
