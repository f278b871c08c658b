"""The user's choices about a table. Nothing that was inferred is kept here, and nothing heavy is imported."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from artmap_studio.base.stored import stored
from artmap_studio.data.options import SplitSettings

Kind = Literal["number", "category"]


@stored("ColumnChoice", "name kind used merge_case missing_codes")
@dataclass(frozen=True)
class ColumnChoice:
    """None leaves a matter to suggestion."""

    name: str
    kind: Kind | None = None
    used: bool | None = None
    merge_case: bool = False  # values that differ only in letter case are one
    missing_codes: tuple[float, ...] | None = None  # numbers that stand for "no value"


def _only_choices(data: dict[str, Any]) -> dict[str, Any]:
    """Version 1 stored every column as it was suggested, and listed what the user had set under "chosen"."""
    if not isinstance(data.get("split"), dict):
        return data
    chosen = set(map(tuple, data["chosen"])) if "chosen" in data else None
    columns = []
    for column in data["columns"]:
        own = {key: column[key] for key in ("kind", "used") if chosen is None or (column["name"], key) in chosen}
        if own or column["merge_case"]:
            columns.append({"name": column["name"], "merge_case": column["merge_case"], **own})
    return data | {"columns": sorted(columns, key=lambda column: column["name"])}


@stored("Plan", "target columns split renamed", upgrade=_only_choices)
@dataclass(frozen=True)
class Plan:
    """Columns go by the names that the table has. `arrangement.arrange` works out the rest."""

    target: str
    columns: tuple[ColumnChoice, ...] = ()  # only those with a choice, sorted by name
    split: SplitSettings = field(default_factory=SplitSettings)
    renamed: tuple[tuple[str, str], ...] = ()  # (a label of the target, its class or "" to leave it out), sorted

    @cached_property
    def _by_name(self) -> dict[str, ColumnChoice]:
        return {choice.name: choice for choice in self.columns}

    def choice(self, name: str) -> ColumnChoice:
        return self._by_name.get(name) or ColumnChoice(name)

    @property
    def named_columns(self) -> set[str]:
        """Every column that the plan speaks of."""
        return {self.target, *self._by_name, *filter(None, [self.split.group])}

    def with_target(self, name: str) -> "Plan":
        """A column cannot be both the target and the group. The old target's class names go with it."""
        plan = self.with_split(group=None) if name == self.split.group else self
        return replace(plan, target=name, renamed=self.renamed if name == self.target else ())

    def with_classes(self, names: Mapping[str, str]) -> "Plan":
        """Give labels of the target new names. Those with the same name become one class, and "" leaves rows out."""
        names = dict(self.renamed) | dict(names)
        return replace(self, renamed=tuple(sorted(pair for pair in names.items() if pair[0] != pair[1])))

    def with_split(self, **changes: Any) -> "Plan":
        """Change fields of SplitSettings."""
        return replace(self, split=replace(self.split, **changes))

    def with_columns(self, names: Iterable[str], **changes: Any) -> "Plan":
        """Change fields of these columns' ColumnChoice."""
        choices = self._by_name | {name: replace(self.choice(name), **changes) for name in names}
        return replace(
            self, columns=tuple(each for name, each in sorted(choices.items()) if each != ColumnChoice(name))
        )
