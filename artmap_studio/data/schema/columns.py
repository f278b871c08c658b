"""What each column is for, once suggestions and the user's choices are put together. Nothing heavy is imported."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from artmap_studio.base.errors import UserError
from artmap_studio.base.stored import stored
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.schema.plan import ColumnChoice, Kind, Plan
from artmap_studio.data.words import quoted

Role = Literal["input", "target", "group", "ignored"]


@stored("ColumnPlan", "name kind used reason merge_case missing_codes")
@dataclass(frozen=True)
class ColumnSchema:
    """`used` and `kind` apply while the column is neither the target nor the group; see `Schema.role`."""

    name: str
    kind: Kind
    used: bool = True
    reason: str = ""  # why it was suggested to set it aside, such as "looks like an ID"
    merge_case: bool = False
    missing_codes: tuple[float, ...] = ()  # they apply while it is used as numbers

    def as_chosen(self, choice: ColumnChoice) -> "ColumnSchema":
        chosen = {name: value for name, value in vars(choice).items() if value is not None}
        return replace(self, **chosen)


@stored("Schema", "target columns split")
@dataclass(frozen=True)
class Schema:
    target: str
    columns: tuple[ColumnSchema, ...]  # all of the table's, in its order
    split: SplitSettings

    def __post_init__(self) -> None:
        self.column(self.target)

    @classmethod
    def of(cls, plan: Plan, suggested: Iterable[ColumnSchema]) -> "Schema":
        """The suggested columns, overruled wherever the user chose."""
        chosen = {choice.name: choice for choice in plan.columns}
        columns = tuple(each.as_chosen(chosen[each.name]) if each.name in chosen else each for each in suggested)
        return cls(plan.target, columns, plan.split)

    @cached_property
    def _by_name(self) -> dict[str, ColumnSchema]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> ColumnSchema:
        if name not in self._by_name:
            raise UserError(f"There is no column {quoted(name)}.")
        return self._by_name[name]

    @property
    def group(self) -> str | None:
        """The group column, while the split is by group."""
        return self.split.group if self.split.split == "group" else None

    def role(self, name: str) -> Role:
        if name in (self.target, self.group):
            return "target" if name == self.target else "group"
        return "input" if self.column(name).used else "ignored"

    @cached_property
    def inputs(self) -> tuple[ColumnSchema, ...]:
        return tuple(column for column in self.columns if self.role(column.name) == "input")
