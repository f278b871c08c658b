"""Overriding how a file is read: a bar for beside the preview, and a panel for a file that could not be read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSpinBox, QVBoxLayout, QWidget

from artmap_studio.data.options import ENCODINGS, WORKBOOK_SUFFIXES, ReadOptions, Unread
from artmap_studio.gui import theme
from artmap_studio.gui.text import button_text, tip, without_flags
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.choice import Choice

if TYPE_CHECKING:
    from artmap_studio.data.table import Table

_DECLARED = {declared.name: declared for declared in ReadOptions.declarations()}
_CHOICES = ("sheet", "separator", "decimal", "encoding")


class _HeaderRow(QSpinBox):
    """-1 stands for "detect", and 0 for no header."""

    def __init__(self) -> None:
        super().__init__()
        self.setKeyboardTracking(False)
        self.detected: int | None = None
        self.setRange(-1, int(_DECLARED["header_row"].high or 0))
        self.setAccessibleName("Header row")

    def show_row(self, given: int | None, detected: int | None) -> None:
        self.detected = detected
        self.blockSignals(True)
        self.setSpecialValueText("Auto" if detected is None else f"Auto: {self.textFromValue(detected).lower()}")
        self.setValue(-1 if given is None else given)
        self.blockSignals(False)

    def textFromValue(self, value: int) -> str:
        return str(value) if value else "None"

    def stepBy(self, steps: int) -> None:
        """From "detect", the arrows go on from the row that was detected."""
        if self.value() < 0 and self.detected is not None:
            self.setValue(max(0, self.detected + steps))
        else:
            super().stepBy(steps)

    def stepEnabled(self) -> QSpinBox.StepEnabledFlag:
        down = self.StepEnabledFlag.StepDownEnabled
        return super().stepEnabled() | down if self.detected else super().stepEnabled()


class ReadingBar(QWidget):
    """Shows what was detected, for the options that apply to this kind of file."""

    chosen = Signal(object)  # ReadOptions

    def __init__(self) -> None:
        super().__init__()
        self._given = ReadOptions()
        self._sheets: tuple[str, Sequence[str]] = ("", ())  # the last workbook that was read, and its sheets
        self.choices = {name: Choice(_DECLARED[name].label, 10) for name in _CHOICES}
        self.header_row = _HeaderRow()
        self.header_row.setMinimumWidth(self.fontMetrics().horizontalAdvance("Auto: none") + 34)
        self._fields: dict[str, QWidget] = {}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(theme.GAP)
        for name, control in {**self.choices, "header_row": self.header_row}.items():
            field = self._fields[name] = QWidget(toolTip=tip(_DECLARED[name].help))
            pair = QHBoxLayout(field)
            pair.setContentsMargins(0, 0, 0, 0)
            pair.setSpacing(4)
            pair.addWidget(Label(_DECLARED[name].label, "muted", elide=True))
            pair.addWidget(control)
            layout.addWidget(field)
        layout.addStretch()
        for name, choice in self.choices.items():
            choice.chosen.connect(partial(self._choose, name))
        self.header_row.valueChanged.connect(self._choose_row)

    def show_table(self, table: Table) -> None:
        used = table.options
        self._sheets = (table.name, table.sheets)
        applying = {name for name, value in vars(used).items() if value is not None}
        if used.header_row is None:  # ARFF fixes its own decimal mark
            applying.discard("decimal")
        self._show(table.given, used, table.sheets, applying)

    def show_unread(self, unread: Unread) -> None:
        sheets = self._sheets[1] if self._sheets[0] == unread.name else ()
        workbook = bool(sheets) or PurePath(unread.name).suffix.lower() in WORKBOOK_SUFFIXES
        applying = {"decimal", "header_row", *(() if workbook else ("separator", "encoding"))}
        self._show(unread.options, ReadOptions(), sheets, applying | {"sheet"} if sheets else applying)

    def _show(self, given: ReadOptions, used: ReadOptions, sheets: Sequence[str], applying: set[str]) -> None:
        self._given = given
        lists = {"sheet": {sheet: sheet for sheet in sheets}, "encoding": ENCODINGS}
        for name, choice in self.choices.items():
            labels: Mapping[Any, str] = lists.get(name) or _DECLARED[name].choices or {}
            value, found = getattr(given, name), getattr(used, name)
            automatic = "Auto"
            if value is None and found is not None:
                label = labels.get(found, found)
                automatic += f": {found if name in ('sheet', 'encoding') else label.partition(' (')[0].lower()}"
            choice.offer(
                {None: automatic, **({value: value} if value and value not in labels else {}), **labels}, value
            )
        self.header_row.show_row(given.header_row, used.header_row if given.header_row is None else None)
        for name, field in self._fields.items():
            field.setVisible(name in applying)

    def _choose_row(self, row: int) -> None:
        self._choose("header_row", None if row < 0 else row)

    def _choose(self, name: str, value: Any) -> None:
        if value != getattr(self._given, name):
            # Another sheet has a header and marks of its own.
            self._given = replace(ReadOptions() if name == "sheet" else self._given, **{name: value})
            self.chosen.emit(self._given)


class UnreadPanel(QWidget):
    """Why a file could not be used, with the options to read it another way."""

    another_wanted = Signal()
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title = Label(scale=1.3, bold=True, elide=True)
        self.message = Label("", "error", wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = ReadingBar()
        self.again, self.another, self.back = map(QPushButton, ("Read it again", "Open another file…", ""))
        self._unread: Unread | None = None
        card, buttons = Card(), QHBoxLayout()
        card.body.setContentsMargins(*[theme.MARGIN] * 4)
        card.body.setSpacing(theme.GAP)
        for button in (self.again, self.another, self.back):
            buttons.addWidget(button)
        buttons.addStretch()
        hint = Label("Mend the file and read it again or, if it was misread, say how to read it:", wrap=True)
        for widget in (self.title, self.message, hint, self.bar):
            card.body.addWidget(widget)
        card.body.addLayout(buttons)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(card)
        layout.addStretch()
        self.bar.chosen.connect(self._retry)
        self.again.clicked.connect(self._again)
        self.another.clicked.connect(self.another_wanted)
        self.back.clicked.connect(self.dismissed)

    def show_unread(self, unread: Unread, back: str = "", read: Table | None = None) -> None:
        """`back` names what is still open behind it. `read` is the table, if it could be read but not used."""
        self._unread = unread
        self.title.setText(f"{unread.name} could not be used")
        self.message.setText(without_flags(unread.error))
        if read:
            self.bar.show_table(read)
        else:
            self.bar.show_unread(unread)
        self.back.setText(button_text(f"Back to {back}"))
        self.back.setVisible(bool(back))

    def _again(self) -> None:
        if self._unread:
            self._retry(self._unread.options)

    def _retry(self, options: ReadOptions) -> None:
        if self._unread:
            self._unread.retry(options)
