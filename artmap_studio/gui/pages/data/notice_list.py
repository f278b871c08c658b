"""What to know before training, each with its one-click fix and a way to its rows."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from artmap_studio.data.notices import Notice
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.words import counted, quoted
from artmap_studio.gui import theme
from artmap_studio.gui.widgets.basics import Label, small_button
from artmap_studio.gui.widgets.scroller import Scroller

_MOST = 12  # shown at a time; fixing one makes room for the next


class Entry(QWidget):
    def __init__(self, text: str, weighty: bool) -> None:
        super().__init__()
        self._weighty = weighty
        self.label, self._buttons = Label(text, wrap=True), QHBoxLayout()
        self.label.setMinimumWidth(1)  # a long word must not widen the list
        self._buttons.addStretch()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(11, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.label)
        layout.addLayout(self._buttons)

    def add_button(self, text: str) -> QToolButton:
        button = small_button(text)
        self._buttons.insertWidget(self._buttons.count() - 1, button)
        return button

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.fillRect(0, 0, 3, self.height(), colours.warning if self._weighty else colours.line)


class NoticeList(Scroller):
    fix_wanted = Signal(object)  # the Notice
    cell_wanted = Signal(int, object)  # a row, and a column's name or None
    target_wanted = Signal()
    columns_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._shown: object = None

    def show_notices(self, notices: Sequence[Notice] | None, schema: Schema) -> None:
        """None while they are being looked for."""
        aside = [column for column in schema.columns if column.reason and schema.role(column.name) == "ignored"]
        if (notices, aside) == self._shown:
            return
        self._shown = (notices, aside)
        self.entries = [self._entry(notice) for notice in (notices or ())[:_MOST]]
        if notices and len(notices) > _MOST:
            self.entries.append(Entry(f"And {len(notices) - _MOST:,} more.", False))
        if aside:
            reasons = [f"{quoted(column.name)} {column.reason}." for column in aside[:6]]
            lines = [f"{counted(len(aside), 'column')} set aside:", *reasons, *["…"] * (len(aside) > 6)]
            self.entries.append(Entry("\n".join(lines), False))
            self.entries[-1].add_button("Show the columns").clicked.connect(self.columns_wanted)
        nothing = Label("Checking…" if notices is None else "Nothing needs your attention.", "muted", wrap=True)
        self.fill(self.entries or [nothing])

    def _entry(self, notice: Notice) -> Entry:
        entry = Entry(notice.text, notice.kind != "skipped")
        if notice.fix:
            entry.add_button(notice.fix_label).clicked.connect(partial(self._fix, notice))
        if notice.kind == "measurement":
            entry.add_button("Choose another target").clicked.connect(self.target_wanted)
        if notice.rows:
            button = entry.add_button("Show it" if len(notice.rows) == 1 else "Show the first")
            button.setProperty("clicks", 0)
            button.clicked.connect(partial(self._show_next, notice, button))
        return entry

    def _fix(self, notice: Notice, _checked: bool = False) -> None:
        self.fix_wanted.emit(notice)

    def _show_next(self, notice: Notice, button: QToolButton, _checked: bool = False) -> None:
        clicks = button.property("clicks")
        button.setProperty("clicks", clicks + 1)
        if len(notice.rows) > 1:
            button.setText("Show the next")
        self.cell_wanted.emit(notice.rows[clicks % len(notice.rows)], notice.column)
