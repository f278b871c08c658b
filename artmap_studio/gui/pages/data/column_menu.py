"""What can be done to one column or to many. The list's buttons and every column menu are made from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.data.notation import codes_text, parse_codes
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import quoted
from artmap_studio.gui import dialogs
from artmap_studio.gui.pages.data.facts import Facts
from artmap_studio.gui.pages.data.profiles import shown_kind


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
        setting("As text", "type", "kind", "category"),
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
    numeric = [name for name in names if shown_kind(facts.schema, name) == "number"]
    if numeric:
        menu.addSeparator()
        menu.addAction("Missing-value codes…").triggered.connect(lambda: _ask_codes(parent, facts, numeric, choose))
    menu.popup(where)


def _ask_codes(parent: QWidget, facts: Facts, names: Sequence[str], choose: Callable[[Plan], None]) -> None:
    where = quoted(names[0]) if len(names) == 1 else f"these {len(names):,} columns"
    question = (
        f"Which numbers mean that a value is missing in {where}? For example: -99, 9999. Leave it empty for none."
    )
    text: str | None = codes_text(sorted({code for name in names for code in facts.schema.column(name).missing_codes}))
    fault = ""
    while (text := dialogs.ask_text(parent, fault + question, text or "")) is not None:
        try:
            codes = parse_codes(text)
        except UserError as error:
            fault = f"{error}\n\n"
        else:
            choose(facts.plan.with_columns(names, missing_codes=codes))
            return
