"""Every column on a line of its own, to find, select and change many at once."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPoint, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from artmap_studio.gui import theme
from artmap_studio.gui.pages.data.column_menu import column_changes, show_column_menu
from artmap_studio.gui.pages.data.facts import ROLES, Facts
from artmap_studio.gui.text import one_line, tip
from artmap_studio.gui.widgets.basics import SearchField, small_button
from artmap_studio.gui.widgets.copying import Copier
from artmap_studio.gui.widgets.table_view import ROOT, Index, flatten, selected_places

_TITLES = ("Column", "Role", "Type", "Spread", "Values", "Note")
_HELP = "For the selected columns. Select many with Shift or Ctrl, or all with Ctrl+A."
NAME, ROLE, TYPE, BARS, VALUES, NOTE = range(6)
_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.facts: Facts | None = None
        self.names: list[str] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        return _TITLES[section] if role == _DISPLAY and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP) or not (facts := self.facts):
            return None
        name = self.names[index.row()]
        if role == _TOOLTIP:
            return tip(facts.description(name))
        summary = profile.summary if (profile := facts.profile(name)) else ""
        texts = (name, ROLES[facts.schema.role(name)], facts.kind(name), "", summary, facts.note(name))
        return one_line(texts[index.column()], 200)


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model
        self.colours = theme.colours()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        facts, name, part = self._model.facts, self._model.names[index.row()], index.column()
        assert facts
        if part == NAME:
            self.colours = theme.colours()
        colours, role = self.colours, facts.schema.role(name)
        selected, special = bool(option.state & QStyle.StateFlag.State_Selected), role in ("target", "group")
        if selected or special:
            painter.fillRect(option.rect, option.palette.highlight() if selected else theme.faded(colours.accent, 0.14))
        painter.setPen(theme.faded(colours.line, 0.6))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        box = option.rect.adjusted(6, 4, -6, -4)
        if part == BARS:
            facts.draw_bars(painter, box, name, option.palette, selected)
            return
        colour = colours.muted if role == "ignored" or part >= VALUES else colours.text
        if part == ROLE and special:
            colour = colours.accent
        elif part == NOTE and role == "input" and (profile := facts.profile(name)) and len(profile.stray_rows):
            colour = colours.warning
        painter.setPen(option.palette.highlightedText().color() if selected else colour)
        text = self._model.data(index) + " ▾" * (part in (ROLE, TYPE) and not special)
        text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)


class ColumnList(QWidget):
    plan_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.search = SearchField("Find a column")
        self.view = view = QTableView()
        flatten(view, self._model, "Columns")
        self.copier = Copier(view)
        view.setItemDelegate(_Painter(self._model))
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.verticalHeader().hide()
        unit, header = self.fontMetrics().height(), view.horizontalHeader()
        view.verticalHeader().setDefaultSectionSize(unit + 14)
        header.setMinimumSectionSize(4 * unit)
        for part, width in ((NAME, 11), (ROLE, 6), (TYPE, 6), (BARS, 7)):
            header.resizeSection(part, width * unit)
        for part in (VALUES, NOTE):
            header.setSectionResizeMode(part, QHeaderView.ResizeMode.Stretch)
        self.buttons: dict[str, QToolButton] = {}
        tools = QHBoxLayout()
        tools.addWidget(self.search, 1)
        for label in ("Use", "Set aside", "Make target", "As numbers", "As text"):
            button = self.buttons[label] = small_button(label, _HELP)
            button.clicked.connect(partial(self._change, label))
            tools.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(tools)
        layout.addWidget(view)
        self.search.textChanged.connect(self._list)
        view.selectionModel().selectionChanged.connect(self._enable)
        view.clicked.connect(self._on_click)
        view.customContextMenuRequested.connect(self._menu)

    @property
    def selected(self) -> list[str]:
        return [self._model.names[place] for place in selected_places(self.view)]

    def show_facts(self, facts: Facts) -> None:
        self._model.facts = facts
        self._list()
        self.view.viewport().update()

    def _list(self) -> None:
        model, wanted = self._model, self.search.text().casefold().strip()
        names = (
            [item.name for item in model.facts.schema.columns if wanted in item.name.casefold()] if model.facts else []
        )
        if names != model.names:
            model.beginResetModel()
            model.names = names
            model.endResetModel()
        self._enable()

    def _enable(self) -> None:
        for change in column_changes(self._model.facts, self.selected) if self._model.facts else ():
            if change.label in self.buttons:
                self.buttons[change.label].setEnabled(change.possible)

    def _change(self, label: str, _checked: bool = False) -> None:
        assert self._model.facts
        changes = column_changes(self._model.facts, self.selected)
        self.view.setFocus()  # the button is about to be disabled
        self.plan_chosen.emit(next(change for change in changes if change.label == label).make())

    def _on_click(self, index: Index) -> None:
        if index.column() in (ROLE, TYPE) and self.selected == [self._model.names[index.row()]]:
            self._menu(self.view.visualRect(index).bottomLeft())

    def _menu(self, place: QPoint) -> None:
        if self._model.facts and (names := self.selected):
            where = self.view.viewport().mapToGlobal(place)
            show_column_menu(self, where, self._model.facts, names, self.plan_chosen.emit)
