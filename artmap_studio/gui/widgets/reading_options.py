"""Overriding how a file is read: a bar for beside the preview, and a panel for a file that could not be read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSpinBox, QVBoxLayout, QWidget

from artmap_studio.data.options import ENCODINGS, TYPED_SUFFIXES, WORKBOOK_SUFFIXES, ReadOptions, Unread
from artmap_studio.gui import theme
from artmap_studio.gui.text import button_text, tip, without_flags
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.choice import Choice

if TYPE_CHECKING:
    from artmap_studio.data.table import Table

_DECLARED = {declared.name: declared for declared in ReadOptions.declarations()}
_CHOICES = ("sheet", "separator", "decimal", "encoding")


class _Line(QSpinBox):
    """A line of the file. Its minimum stands for "detect", and 0 for no header."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setKeyboardTracking(False)
        self.detected: int | None = None
        self.setRange(int(_DECLARED[name].low or 0) - 1, int(_DECLARED[name].high or 0))
        self.setAccessibleName(_DECLARED[name].label)
        self.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Auto: 10" if self.minimum() == 0 else "Auto: none") + 34
        )

    @property
    def given(self) -> int | None:
        return None if self.value() == self.minimum() else self.value()

    def show_row(self, given: int | None, detected: int | None) -> None:
        self.detected = detected
        self.blockSignals(True)
        self.setSpecialValueText("Auto" if detected is None else f"Auto: {self.textFromValue(detected).lower()}")
        self.setValue(self.minimum() if given is None else given)
        self.blockSignals(False)

    def textFromValue(self, value: int) -> str:
        return str(value) if value else "None"

    def stepBy(self, steps: int) -> None:
        """From "detect", the arrows go on from the row that was detected."""
        if self.given is None and self.detected is not None:
            self.setValue(max(self.minimum() + 1, self.detected + steps))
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
        self.header_row, self.first_row = _Line("header_row"), _Line("first_row")
        self._lines = {"header_row": self.header_row, "first_row": self.first_row}
        self._fields: dict[str, QWidget] = {}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(theme.GAP)
        for name, control in {**self.choices, **self._lines}.items():
            field = self._fields[name] = QWidget(toolTip=tip(_DECLARED[name].help))
            pair = QVBoxLayout(field)
            pair.setContentsMargins(0, 0, 0, 0)
            pair.setSpacing(0)
            pair.addWidget(Label(_DECLARED[name].label, "muted", elide=True))
            pair.addWidget(control)
            layout.addWidget(field)
        layout.addStretch()
        for name, choice in self.choices.items():
            choice.chosen.connect(partial(self._choose, name))
        for name, line in self._lines.items():
            line.valueChanged.connect(partial(self._choose_line, name))

    def show_table(self, table: Table) -> None:
        used = table.options
        self._sheets = (table.name, table.sheets)
        applying = {name for name, value in vars(used).items() if value is not None}
        if used.header_row is None:  # such a format fixes its own decimal mark
            applying.discard("decimal")
        self._show(table.given, used, table.sheets, applying)

    def show_unread(self, unread: Unread) -> None:
        sheets = self._sheets[1] if self._sheets[0] == unread.name else ()
        workbook = bool(sheets) or PurePath(unread.name).suffix.lower() in WORKBOOK_SUFFIXES
        applying = {"decimal", *self._lines, *(() if workbook else ("separator", "encoding"))}
        if PurePath(unread.name).suffix.lower() in TYPED_SUFFIXES:
            applying = {"encoding"}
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
        for name, line in self._lines.items():
            line.show_row(getattr(given, name), getattr(used, name) if getattr(given, name) is None else None)
        for name, field in self._fields.items():
            field.setVisible(name in applying)

    def _choose_line(self, name: str, _value: int) -> None:
        self._choose(name, self._lines[name].given)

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
