"""What can be done to one column or to many. The list's buttons and every column menu are made from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from artmap_studio.data.schema.plan import Plan
from artmap_studio.gui.pages.data.facts import Facts


@dataclass(frozen=True)
class Change:
    label: str
    group: str
    possible: bool  # false if it would change nothing
    holds: bool  # it is so already
    make: Callable[[], Plan]


def column_changes(facts: Facts, names: Sequence[str]) -> list[Change]:
    """The role and type of the target and of the group column are left alone."""
    plan, schema = facts.plan, facts.schema
    chosen = [schema.column(name) for name in names]
    special = (plan.target, schema.group)
    free = [column for column in chosen if column.name not in special]
    worded = [column for column in chosen if column.kind == "category" or column.name == plan.target]

    def setting(label: str, group: str, field: str, value: object) -> Change:
        among = worded if group == "case" else free
        differs, taken = any(getattr(item, field) != value for item in among), [item.name for item in among]
        holds = bool(among) and not differs
        return Change(label, group, differs, holds, lambda: plan.with_columns(taken, **{field: value}))

    single = len(names) == 1 and names[0] != plan.target
    return [
        setting("Use", "role", "used", True),
        setting("Set aside", "role", "used", False),
        Change("Make target", "role", single, list(names) == [plan.target], lambda: plan.with_target(names[0])),
        setting("As numbers", "type", "kind", "number"),
        setting("As categories", "type", "kind", "category"),
        setting("Merge letter case", "case", "merge_case", True),
        setting("Keep letter case apart", "case", "merge_case", False),
    ]


def show_column_menu(
    parent: QWidget, where: QPoint, facts: Facts, names: Sequence[str], choose: Callable[[Plan], None]
) -> None:
    menu, group = QMenu(parent), "role"
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for change in column_changes(facts, names):
        if change.possible or change.group != "case":
            if change.group != group:
                menu.addSeparator()
            group, action = change.group, menu.addAction(change.label)
            action.setEnabled(change.possible or change.holds)
            action.setCheckable(change.holds)
            action.setChecked(change.holds)
            action.triggered.connect(lambda _=False, make=change.make: choose(make()))
    menu.popup(where)
