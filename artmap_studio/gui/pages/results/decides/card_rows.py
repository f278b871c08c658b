"""A checklist's card as the rows of a grid, plain or ticked for one row of data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from artmap_studio.data.words import counted
from artmap_studio.gui import theme
from artmap_studio.gui.text import brief_class_name
from artmap_studio.gui.widgets.grid import Field, Grid

if TYPE_CHECKING:
    from artmap_studio.checklist.conditions import Condition
    from artmap_studio.explain.card import Card, Ticked
    from artmap_studio.model.classifier import Classifier

_RECORD = "Beside a list's title: the training rows that it decides, and its hit rate."
_SHORT = 12  # rows that need no second column


@dataclass(frozen=True)
class CardRow:
    place: int  # of its list
    column: str  # or a list's title
    test: str = ""
    points: str = ""
    condition: Condition | None = None
    label: int | None = None  # a title has its class's colour
    cell: str = ""
    faint: bool = False


def card_rows(card: Card, classifier: Classifier) -> list[CardRow]:
    assert classifier.checklist
    rows = []
    for each in card.lists:
        own = classifier.checklist.lists[each.place]
        record = f"decides {counted(own.rows, 'row')}, {own.hits / own.rows:.0%} rightly" if own.rows else ""
        if record and card.risks:
            record = f"flags {counted(own.rows, 'row')}; {own.hits / own.rows:.0%} are true cases"
        title = f"{each.title.partition(' for ')[0]} for {brief_class_name(classifier.target, each.label)}"
        rows.append(CardRow(each.place, title, record, label=own.label))
        rows.append(CardRow(each.place, "Start at", "", str(each.start)))
        for line, condition in zip(each.lines, own.conditions, strict=True):
            rows.append(
                CardRow(each.place, "" if line.follows else line.column, line.test, f"{line.points:+}", condition)
            )
    return rows


def ticked_rows(ticked: Ticked, classifier: Classifier) -> list[CardRow]:
    """The list with the most points comes first. A title has its list's total, and lines that are not met are faint."""
    rows, marks = [], {place: iter(own) for place, own in enumerate(ticked.ticks)}
    for row in card_rows(ticked.card, classifier):
        if row.label is not None:
            row = replace(row, test="", points=f"= {ticked.totals[row.place]}")
        elif row.condition:
            met, cell = next(marks[row.place]), ticked.cells[row.condition.column] if row.column else ""
            row = replace(row, test=f"{'☑' if met else '☐'} {row.test}", cell=cell, faint=not met)
        rows.append(row)
    return sorted(rows, key=lambda row: -ticked.totals[row.place])


def in_columns(rows: list[CardRow]) -> tuple[list[CardRow], list[CardRow]]:
    """Parted near the middle: between two lists if that is near enough, and never within a column's bands."""
    if len(rows) <= _SHORT:
        return rows, []
    starts = [place for place, row in enumerate(rows) if row.label is not None or (row.condition and row.column)]
    cut = min(starts[1:], key=lambda place: abs(place - len(rows) / 2) + 3.1 * (rows[place].label is None))
    return rows[:cut], rows[cut:]


def show_card_rows(grid: Grid, rows: Sequence[CardRow], ticked: bool = False) -> None:
    def style(row: CardRow) -> str:
        return "strong" if row.label is not None else "faint" if row.faint else ""

    fields = [
        Field(
            "Column",
            lambda row: row.column,
            style=lambda row: "strong" * (row.label is not None),
            widest=15,
            keeps_end=True,
            colour=lambda row: None if row.label is None else theme.class_colour(row.label),
        ),
        *[Field("This row", lambda row: row.cell, widest=6)] * ticked,
        Field(
            "Condition",
            lambda row: row.test,
            _RECORD,
            stretch=True,
            style=lambda row: style(row).replace("strong", "faint"),
        ),
        Field("Points", lambda row: row.points, numeric=True, style=style),
    ]
    grid.show_items(rows, fields)
    grid.make_compact()
