"""A small table of worked-out figures. Its cells are plain text, and are asked for only as they come into sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from artmap_studio.gui import theme
from artmap_studio.gui.table_view import ROOT, Index
from artmap_studio.gui.text import one_line, tip

_ROLE, _ALIGN = Qt.ItemDataRole, Qt.AlignmentFlag
_LEFT, _RIGHT = _ALIGN.AlignLeft | _ALIGN.AlignVCenter, _ALIGN.AlignRight | _ALIGN.AlignVCenter
_DISPLAY, _TIP, _DOT, _ALIGNMENT, _EDIT = (
    _ROLE.DisplayRole, _ROLE.ToolTipRole, _ROLE.DecorationRole, _ROLE.TextAlignmentRole, _ROLE.EditRole,
)  # fmt: skip


@dataclass(frozen=True)
class Field:
    """One column. Its functions take one of the grid's items."""

    title: str
    text: Callable[[Any], str]
    help: str = ""
    numeric: bool = False
    stretch: bool = False
    colour: Callable[[Any], QColor | None] | None = None  # of a dot before the text, or of the bar
    bar: Callable[[Any], float] | None = None  # from 0 to 1, drawn behind the text
    key: Callable[[Any], Any] | None = None  # a click on the title sorts by this
    edited: Callable[[Any, str], object] | None = None


class _Model(QAbstractTableModel):
    fields: Sequence[Field] = ()
    items: Sequence[Any] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP, _DOT, _ALIGNMENT, _EDIT) or not index.isValid():
            return None
        field, item = self.fields[index.column()], self.items[index.row()]
        if role == _ALIGNMENT:
            return _RIGHT if field.numeric else _LEFT
        if role == _DOT:
            return field.colour(item) if field.colour and not field.bar else None
        text = field.text(item)
        return one_line(text, 400) if role == _DISPLAY else text if role == _EDIT else tip(text[:2000])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.fields):
            return None
        field = self.fields[section]
        if role == _ALIGNMENT:
            return _RIGHT if field.numeric else _LEFT
        return one_line(field.title) if role == _DISPLAY else tip(field.help or field.title) if role == _TIP else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and self.fields[index.column()].edited
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags)

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if edited := self.fields[index.column()].edited:
            edited(self.items[index.row()], str(value))
        return edited is not None


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model: Any = index.model()
        field, item = model.fields[index.column()], model.items[index.row()]
        if field.bar:
            box = QRectF(option.rect).adjusted(1, 3, -3, -3)
            box.setWidth(box.width() * min(max(field.bar(item), 0), 1))
            painter.fillRect(box, theme.faded((field.colour and field.colour(item)) or theme.colours().accent, 0.3))


class Grid(QTableView):
    chosen = Signal()  # the selection changed

    def __init__(self, name: str, lines: int = 1, selectable: bool = True) -> None:
        """`name` is for screen readers. Each row has room for `lines` of text."""
        super().__init__()
        self._model, self._sorted = _Model(self), -1
        self.setModel(self._model)
        self.setItemDelegate(_Bars(self))
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setWordWrap(lines > 1)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection if selectable else self.SelectionMode.NoSelection)
        self.setEditTriggers(QTableView.EditTrigger.EditKeyPressed)
        line = self.fontMetrics().height()
        self.setIconSize(self.iconSize().scaled(line * 3 // 5, line * 3 // 5, Qt.AspectRatioMode.IgnoreAspectRatio))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(lines * line + 10)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().sectionClicked.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._tell)

    @property
    def items(self) -> Sequence[Any]:
        """In the order shown."""
        return self._model.items

    @property
    def selected(self) -> list[Any]:
        return [self.items[row] for row in sorted(index.row() for index in self.selectionModel().selectedRows())]

    def cells(self, row: int) -> list[str]:
        return [field.text(self.items[row]) for field in self._model.fields]

    def show_items(self, items: Sequence[Any], fields: Sequence[Field] = ()) -> None:
        self._put(items, fields)
        header, self._sorted = self.horizontalHeader(), -1
        header.setSectionsClickable(any(field.key for field in fields))
        header.setSortIndicatorShown(False)
        for column, field in enumerate(fields):
            mode = QHeaderView.ResizeMode.Stretch if field.stretch else QHeaderView.ResizeMode.Interactive
            header.setSectionResizeMode(column, mode)
            if not field.stretch:
                wanted = max(self.sizeHintForColumn(column) + 8, header.sectionSizeHint(column))
                self.setColumnWidth(column, min(wanted, 11 * self.fontMetrics().height()))

    def choose(self, item: Any) -> None:
        self.selectRow(row := self.items.index(item))
        self.scrollTo(self._model.index(row, 0))

    def _put(self, items: Sequence[Any], fields: Sequence[Field]) -> None:
        self._model.beginResetModel()
        self._model.items, self._model.fields = items, fields
        self._model.endResetModel()

    def _sort(self, column: int) -> None:
        """Figures fall and names rise at first; a second click turns that round."""
        field, selected, header = self._model.fields[column], self.selected, self.horizontalHeader()
        if field.key:
            falling = field.numeric != (self._sorted == column)
            self._put(sorted(self.items, key=field.key, reverse=falling), self._model.fields)
            self._sorted = -1 if self._sorted == column else column
            header.setSortIndicator(column, Qt.SortOrder.DescendingOrder if falling else Qt.SortOrder.AscendingOrder)
            for item in selected[:1]:
                self.choose(item)
        header.setSortIndicatorShown(field.key is not None)

    def _tell(self) -> None:
        self.chosen.emit()
