"""The user's choices about a table: its target, what each column is for, and the split. Nothing heavy is imported."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, Literal

from artmap_studio.base.errors import UserError
from artmap_studio.base.pacing import paced
from artmap_studio.base.stored import from_stored, stored, to_stored
from artmap_studio.data.options import SplitSettings
from artmap_studio.data.words import quoted

if TYPE_CHECKING:
    from artmap_studio.base.job import Job
    from artmap_studio.data.table import Table

Kind = Literal["number", "category"]
Role = Literal["input", "target", "group", "ignored"]
_SUGGESTED = ("kind", "used")


@stored("ColumnPlan", "name kind used reason merge_case")
@dataclass(frozen=True)
class ColumnPlan:
    """`used` and `kind` apply while the column is neither the target nor the group; see `Plan.role`."""

    name: str
    kind: Kind
    used: bool = True
    reason: str = ""  # why it was suggested to set it aside, such as "looks like an ID"
    merge_case: bool = False  # values that differ only in letter case are one


@dataclass(frozen=True)
class Plan:
    target: str
    columns: tuple[ColumnPlan, ...]  # all of the table's, in its order
    split: SplitSettings = field(default_factory=SplitSettings)
    # (column, "kind" or "used") for what the user set. The rest follows suggestion; see `settling.settled`.
    chosen: frozenset[tuple[str, str]] = field(default=frozenset(), compare=False)

    def __post_init__(self) -> None:
        self.column(self.target)

    @cached_property
    def _by_name(self) -> dict[str, ColumnPlan]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> ColumnPlan:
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
    def inputs(self) -> tuple[ColumnPlan, ...]:
        return tuple(column for column in self.columns if self.role(column.name) == "input")

    def with_target(self, name: str) -> Plan:
        return replace(self, target=name)

    def with_split(self, **changes: Any) -> Plan:
        """Change fields of SplitSettings."""
        return replace(self, split=replace(self.split, **changes))

    def with_columns(self, names: Iterable[str], **changes: Any) -> Plan:
        """Change `used`, `kind` or `merge_case` of these columns, as the user's choice."""
        named = {self.column(name).name for name in names}
        columns = tuple(replace(column, **changes) if column.name in named else column for column in self.columns)
        return replace(self, columns=columns, chosen=self.chosen.union(product(named, changes.keys() & _SUGGESTED)))

    def with_suggestions(self, suggested: Iterable[ColumnPlan]) -> Plan:
        """These columns in place of the plan's, with the user's choices for any that have the same name."""

        def as_chosen(column: ColumnPlan) -> ColumnPlan:
            own = self._by_name.get(column.name, column)
            choices = {name: getattr(own, name) for name in _SUGGESTED if (column.name, name) in self.chosen}
            choices |= {"reason": own.reason} if "used" in choices else {}
            return replace(column, merge_case=own.merge_case, **choices) if choices or own.merge_case else column

        return replace(self, columns=tuple(map(as_chosen, paced(suggested))))

    def as_flags(self, *suggested: Plan) -> list[str]:
        """The `artmap train` words that turn any of these plans for the same table into this one."""
        pairs = [("--target", self.target)]
        for column in self.columns:
            before, role = [plan.column(column.name) for plan in suggested], self.role(column.name)
            if role in ("input", "ignored") and any(column.used != other.used for other in before):
                pairs.append(("--use" if column.used else "--ignore", column.name))
            if role == "input" and any(column.kind != other.kind for other in before):
                pairs.append((f"--{column.kind}", column.name))
            if role != "ignored" and column.merge_case:
                pairs.append(("--merge-case", column.name))
        split = self.split.as_flags()
        pairs += zip(split[::2], split[1::2], strict=True)
        # Joined by "=", a name that starts with a dash is not taken for a flag.
        return [word for pair in pairs for word in (["=".join(pair)] if pair[1].startswith("-") else pair)]

    def to_json(self) -> dict[str, Any]:
        columns, chosen = list(map(to_stored, self.columns)), sorted(map(list, self.chosen))
        return {"target": self.target, "columns": columns, "split": asdict(self.split), "chosen": chosen}

    @classmethod
    def from_json(cls, data: Any) -> Plan:
        try:
            columns = tuple(ColumnPlan(**from_stored(ColumnPlan, column)) for column in data["columns"])
            for column in columns:
                types = [type(value) for value in (column.name, column.used, column.reason, column.merge_case)]
                if types != [str, bool, str, bool] or column.kind not in ("number", "category"):
                    raise TypeError(column)
            every = frozenset(product((column.name for column in columns), _SUGGESTED))
            chosen = every & set(map(tuple, data.get("chosen", every)))  # where the file does not say, nothing changes
            return cls(data["target"], columns, SplitSettings.from_values(data["split"]), chosen)
        except (TypeError, LookupError) as error:
            raise UserError("The saved column choices are damaged.") from error


def suggest_plan(table: Table, target: str | None = None, job: Job | None = None) -> Plan:
    """Guess the target unless it is given, type each column, and set aside IDs, free text, dates and constants.

    This goes by all rows, and a run settles it without the test rows. `notices.find_notices` says what to point out.
    """
    from artmap_studio.data.schema.suggestions import suggest_columns, suggest_target

    columns = suggest_columns(table, job)
    return Plan(suggest_target(table, columns) if target is None else table.column(target).name, columns)
