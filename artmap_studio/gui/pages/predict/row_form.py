"""A form for one row. It is a view with one editor at a time, so a thousand columns cost no more than five."""

import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QHBoxLayout,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from artmap_studio.data.column import Column, number_text
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.data.options import DECIMALS
from artmap_studio.data.table import Table
from artmap_studio.data.words import listed, quoted
from artmap_studio.gui import theme
from artmap_studio.gui.text import short_number, tip
from artmap_studio.gui.widgets.basics import Card, SearchField, small_button
from artmap_studio.gui.widgets.table_view import ROOT, Index, as_written, flatten

_TITLES = ("Column", "Value", "In training")
NAME, VALUE, HINT = range(3)
_ROLE, _FLAG = Qt.ItemDataRole, Qt.ItemFlag


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.inputs: Sequence[NumberEncoding | CategoryEncoding] = ()  # those that the search finds
        self.cells: dict[str, str] = {}
        self.mark = "."

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.inputs)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        return _TITLES[section] if role == _ROLE.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        """With the other cells disabled, Tab goes from one value to the next."""
        return _FLAG.ItemIsEnabled | _FLAG.ItemIsEditable if index.column() == VALUE else _FLAG.NoItemFlags

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        item = self.inputs[index.row()]
        if index.column() != HINT:
            text = item.column if index.column() == NAME else self.cells.get(item.column, "")
        elif isinstance(item, NumberEncoding):
            text = " to ".join(_with_mark(item.shown(item.knots[end], short_number), self.mark) for end in (0, -1))
        else:
            text = listed([quoted(value) for value in item.values if value], 6)
        return tip(text) if role == _ROLE.ToolTipRole else as_written(text)


def _with_mark(number: str, mark: str) -> str:
    """A full stop in its unit stays."""
    return re.sub(r"(?<=\d)\.(?=\d)", mark, number)


class _Fields(QStyledItemDelegate):
    """Every keystroke goes straight into the cells, so there is nothing to commit and nothing to lose."""

    edited = Signal()

    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, text, part = theme.colours(), self._model.data(index), index.column()
        painter.save()
        if part == VALUE:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.mix(colours.line, colours.text, 0.15))
            painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 2.5, -0.5, -2.5), 3, 3)
        painter.setPen(colours.text if text and part != HINT else colours.muted)
        box = option.rect.adjusted(6, 0, -6, 0)
        if part == VALUE and isinstance(self._model.inputs[index.row()], CategoryEncoding):
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, "▾")
            box.setRight(box.right() - option.fontMetrics.height())
        text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
        painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        item = self._model.inputs[index.row()]
        text = self._model.cells.get(item.column, "")
        editor: QLineEdit | QComboBox
        if isinstance(item, NumberEncoding):
            editor = QLineEdit(text, parent)
            changed = editor.textChanged
        else:
            editor = QComboBox(parent, editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
            editor.addItems([value for value in item.values if value])
            if completer := editor.completer():  # completing in place would turn a typed 1 into 10
                completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
            editor.setCurrentIndex(editor.findText(text))
            editor.setEditText(text)
            changed = editor.editTextChanged
        editor.setAccessibleName(item.column)
        editor.setProperty("column", item.column)
        changed.connect(self._take)
        return editor

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect.adjusted(0, 2, 0, -2))

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        pass

    def setModelData(self, editor: QWidget, model: Any, index: Index) -> None:
        pass

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        pressed = event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and event.key()
        if pressed in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.EditNextItem)
            return True
        return super().eventFilter(editor, event)

    def _take(self, text: str) -> None:
        self._model.cells[self.sender().property("column")] = text
        self.edited.emit()


class RowForm(Card):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._encoder: Encoder | None = None
        self._model = _Model(self)
        self.search = SearchField("Find a column")
        self.typical = small_button("Fill with typical values", "Fill the empty fields with training's usual values.")
        self.clear = small_button("Clear")
        self.view, fields, unit = QTableView(), _Fields(self._model), self.fontMetrics().height()
        flatten(self.view, self._model, "Values")
        self.view.setItemDelegate(fields)
        self.view.setEditTriggers(QTableView.EditTrigger.AllEditTriggers)
        self.view.setTabKeyNavigation(False)  # an open editor still takes Tab to the next value
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setDefaultSectionSize(unit + 16)
        self.view.horizontalHeader().setStretchLastSection(True)
        for part in (NAME, VALUE):
            self.view.setColumnWidth(part, 12 * unit)
        top = QHBoxLayout()
        for widget in (self.search, self.typical, self.clear):
            top.addWidget(widget)
        self.body.addLayout(top)
        self.body.addWidget(self.view)
        fields.edited.connect(self.edited)
        self.search.textChanged.connect(self._list)
        self.typical.clicked.connect(self._fill_typical)
        self.clear.clicked.connect(self._clear)

    @property
    def cells(self) -> dict[str, str]:
        """The text for each of the encoder's columns."""
        return {name: self._model.cells.get(name, "") for name in self._encoder.columns} if self._encoder else {}

    def use(self, encoder: Encoder | None) -> None:
        """What was typed stays, for the columns that the new encoder has too."""
        if encoder is not self._encoder:
            self._encoder = encoder
            self._model.mark = DECIMALS[encoder.decimal] if encoder else "."
            self._list()

    def fill(self, cells: dict[str, str]) -> None:
        self._model.cells = cells
        self._list()
        self.edited.emit()

    def copy_row(self, table: Table, row: int) -> None:
        """The file's decimal mark need not be the form's, so where they differ a number is written anew."""
        assert self._encoder
        cells = {}
        for item, column in self._encoder.paired(table):
            cells[item.column] = column.text(row)
            if isinstance(item, NumberEncoding) and column.decimal != self._encoder.decimal:
                number = item.read(Column(column.name, column.source[row : row + 1], column.decimal))[0]
                cells[item.column] = number_text(number).replace(".", self._model.mark) or column.text(row)
        self.fill(cells)

    def begin(self) -> None:
        """Put the cursor in the first field."""
        self.view.setFocus()
        self.view.setCurrentIndex(self._model.index(0, VALUE))

    def _list(self) -> None:
        wanted, inputs = self.search.text().casefold().strip(), self._encoder.inputs if self._encoder else ()
        self._model.beginResetModel()
        self._model.inputs = [item for item in inputs if wanted in item.column.casefold()]
        self._model.endResetModel()

    def _fill_typical(self) -> None:
        cells = self.cells
        for item in self._encoder.inputs if self._encoder else ():
            if isinstance(item, NumberEncoding):
                usual = _with_mark(item.shown(item.fill, "{:.10g}".format), self._model.mark)
                cells[item.column] = cells[item.column] or usual
            else:
                cells[item.column] = cells[item.column] or item.values[0]
        self.fill(cells)

    def _clear(self) -> None:
        self.fill({})
