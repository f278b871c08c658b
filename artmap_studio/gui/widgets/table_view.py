"""A read-only view of a table, or of chosen rows of it. Only the cells on screen are ever touched."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QPainter,
    QPaintEvent,
    QPalette,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from artmap_studio.gui import theme
from artmap_studio.gui.text import tip
from artmap_studio.gui.widgets.basics import Label
from artmap_studio.gui.widgets.copying import Cells, Copier

if TYPE_CHECKING:
    import numpy as np

    from artmap_studio.data.table import Table

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# Looking these up costs more than painting a cell, so it is done once.
_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected, QStyle.StateFlag.State_HasFocus
_MARK = QColor(230, 159, 0, 90)  # see-through, so that it suits light and dark
_SHADE, _RULE = QColor(128, 128, 128, 20), QColor(128, 128, 128, 50)
_MARGIN = 6
_MOST_SELECTED = 20_000  # cells; Qt is slow to select more


@dataclass(frozen=True)
class Extra:
    """A worked-out column that is shown before the table's own. Its functions take a row of the table."""

    name: str
    text: Callable[[int], str]
    colour: Callable[[int], QColor | None] | None = None  # of a dot before the text
    numeric: bool = False
    help: str = ""
    widest: str = ""  # a text to make room for, should the first rows not have it
    keys: Callable[[], np.ndarray] | None = None  # a number for every row of the table, to sort by


@dataclass(frozen=True, eq=False)
class Mark:
    """Cells of one column to highlight."""

    rows: np.ndarray  # rising
    why: str

    def covers(self, row: int) -> bool:
        place = self.rows.searchsorted(row)
        return bool(place < len(self.rows) and self.rows[place] == row)


@dataclass(frozen=True)
class Look:
    """How a table's columns are shown, by name."""

    numeric: Collection[str] | None = None  # set to the right; by default, those already known to hold numbers
    dimmed: Collection[str] = ()
    marks: Mapping[str, Sequence[Mark]] = field(default_factory=dict)


def as_written(text: str, most: int = 200) -> str:
    """A cell on one line, with its spaces kept."""
    return text[:most].replace("\r\n", "↵").replace("\n", "↵").replace("\r", "↵").replace("\t", " ")


def selected_places(view: QTableView, most: int | None = None) -> list[int]:
    """The first selected rows of a view, without making an index for each of their cells as Qt would."""
    selection = view.selectionModel().selection()
    spans = [range(span.top(), span.bottom() + 1)[:most] for span in map(selection.at, range(selection.count()))]
    return sorted(set().union(*spans))[:most]


class TableModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.rows: np.ndarray | None = None
        self.extras: Sequence[Extra] = ()
        self.look = Look()
        self.names: tuple[str, ...] = ()
        self.order = (-1, False)  # the column that the rows are said to be sorted by, and whether that falls
        self._count = 0

    def show(self, table: Table | None, rows: np.ndarray | None, extras: Sequence[Extra], look: Look) -> None:
        self.beginResetModel()
        self.table, self.rows, self.extras, self.look = table, rows, extras, look
        self.names = (*(extra.name for extra in extras), *table.names) if table else ()
        self._count = 0 if table is None else table.row_count if rows is None else len(rows)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def row_at(self, place: int) -> int:
        return place if self.rows is None else int(self.rows[place])

    def text(self, row: int, column: int) -> str:
        assert self.table is not None
        own = column - len(self.extras)
        return self.extras[column].text(row) if own < 0 else self.table.cell(row, own)

    def is_numeric(self, column: int) -> bool:
        assert self.table is not None
        if (own := column - len(self.extras)) < 0:
            return self.extras[column].numeric
        if self.look.numeric is None:  # finding a column's kind is a worker's job
            return vars(self.table.columns[own]).get("kind") == "number"
        return self.names[column] in self.look.numeric

    def fault(self, row: int, column: int) -> str:
        """Why the cell is highlighted, if it is."""
        if self.table is None or column < len(self.extras):
            return ""
        if row in self.table.ragged:
            return f"This row {self.table.ragged[row]}."
        return next((mark.why for mark in self.look.marks.get(self.names[column], ()) if mark.covers(row)), "")

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP) or not index.isValid():
            return None
        row, column = self.row_at(index.row()), index.column()
        text = self.text(row, column)
        if role == _DISPLAY:
            return as_written(text)
        fault = self.fault(row, column)
        return tip(f"{text[:1000]}\n{fault}".strip() if fault or len(text) > 20 or "\n" in text else "")

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP) or self.table is None:
            return None
        if orientation == Qt.Orientation.Vertical:
            if section >= self._count:
                return None
            line = f"{self.table.line(self.row_at(section)):,}"
            return line if role == _DISPLAY else tip(f"Line {line} of {self.table.name}")
        if section >= len(self.names):
            return None
        if role == _DISPLAY:
            return {(section, False): "↑ ", (section, True): "↓ "}.get(self.order, "") + as_written(self.names[section])
        return tip((section < len(self.extras) and self.extras[section].help) or self.names[section])


class FlatHeader(QHeaderView):
    def sizeHint(self) -> QSize:
        return self.sectionSizeFromContents(0)  # Qt would ask hundreds of sections, which are all as thick

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        rest, end = self.viewport().rect(), self.length() - self.offset()
        (rest.setLeft if self.orientation() == Qt.Orientation.Horizontal else rest.setTop)(end)
        if rest.isValid():  # past the last section, the style paints the window's colour
            with QPainter(self.viewport()) as painter:
                painter.fillRect(rest, self.palette().base())

    def sectionSizeFromContents(self, section: int) -> QSize:
        title = self.model().headerData(section, self.orientation()) or ""
        return QFontMetrics(theme.font(bold=True)).size(0, title) + QSize(2 * _MARGIN + 4, 12)

    def paintSection(self, painter: QPainter, box: QRect, section: int) -> None:
        palette, across = self.palette(), self.orientation() == Qt.Orientation.Horizontal
        title = self.model().headerData(section, self.orientation()) or ""
        painter.save()
        painter.fillRect(box, palette.base())
        if across:
            painter.fillRect(box, _SHADE)
            painter.setPen(_RULE)
            painter.drawLine(box.topRight(), box.bottomRight())
            painter.setFont(theme.font(bold=True))
        painter.setPen((palette.text() if across else palette.placeholderText()).color())
        box = box.adjusted(_MARGIN, 0, -_MARGIN, 0)
        title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, _LEFT if across else _RIGHT, title)
        painter.restore()


def flatten(view: QTableView, model: QAbstractTableModel, name: str, header: QHeaderView | None = None) -> None:
    """Give a view its model and the plain look that suits a card. `name` is for screen readers."""
    view.setHorizontalHeader(header or FlatHeader(Qt.Orientation.Horizontal, view))
    view.setVerticalHeader(FlatHeader(Qt.Orientation.Vertical, view))
    view.setModel(model)
    view.setAccessibleName(name)
    view.setShowGrid(False)
    view.setFrameShape(QFrame.Shape.NoFrame)
    view.setCornerButtonEnabled(False)
    for corner in view.findChildren(QAbstractButton):
        corner.setMaximumSize(0, 0)
    for each in (view.horizontalHeader(), view.verticalHeader()):
        # To paint itself, a header that shares the selection asks about every selected cell.
        each.setSelectionModel(QItemSelectionModel(model, view))


class _CellPainter(QStyledItemDelegate):
    """One call into Python for each cell, where the standard delegate makes seven."""

    def __init__(self, model: TableModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, column, palette, box = self._model, index.column(), option.palette, option.rect
        row, extra = model.row_at(index.row()), model.extras[column] if column < len(model.extras) else None
        if option.state & _SELECTED:  # a tint, so that class colours and marks still show
            painter.fillRect(box, theme.mix(palette.base().color(), theme.colours().accent, 0.22))
        pen = palette.placeholderText() if not extra and model.names[column] in model.look.dimmed else palette.text()
        if model.fault(row, column):
            painter.fillRect(box, _MARK)
        painter.setPen(_RULE)
        painter.drawPolyline([box.bottomLeft(), box.bottomRight(), box.topRight()])
        painter.setPen(pen.color())
        if option.state & _FOCUSED:
            painter.drawLine(box.bottomLeft(), box.bottomRight())
        box = box.adjusted(_MARGIN, 0, -_MARGIN, 0)
        if extra and extra.colour:
            side = option.fontMetrics.height() * 3 // 5
            if colour := extra.colour(row):
                painter.fillRect(box.left(), box.center().y() - side // 2 + 1, side, side, colour)
            box.setLeft(box.left() + side + _MARGIN)
        text = option.fontMetrics.elidedText(as_written(model.text(row, column)), option.textElideMode, box.width())
        painter.drawText(box, _RIGHT if model.is_numeric(column) else _LEFT, text)


class TableView(QTableView):
    """Rows are headed by their line in the file. Every row given to it or by it is an index into the table."""

    row_selected = Signal(int)  # -1 for none

    def __init__(self, parent: QWidget | None = None, *, empty: str = "", header: QHeaderView | None = None) -> None:
        """`empty` is shown while there are no rows."""
        super().__init__(parent)
        self.empty = empty
        self.cells = TableModel(self)
        self._fitted: set[int] = set()
        self._corner = Label("Line", "muted", scale=0.9)
        self._corner.setParent(self)
        self._corner.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        self._corner.setMargin(_MARGIN)
        self._corner.setBackgroundRole(QPalette.ColorRole.Base)
        self._corner.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self._corner.setAutoFillBackground(True)
        flatten(self, self.cells, "Rows", header)
        self.copier = Copier(self)
        self.setItemDelegate(_CellPainter(self.cells, self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setSectionsClickable(header is not None)
        self.horizontalScrollBar().valueChanged.connect(self._fit_columns)
        self.selectionModel().currentRowChanged.connect(self._tell_row)

    def show_table(
        self,
        table: Table | None,
        rows: np.ndarray | None = None,
        *,
        extras: Sequence[Extra] = (),
        look: Look | None = None,
    ) -> None:
        """Show all rows, or these in this order."""
        same = table is self.cells.table and [e.name for e in extras] == [e.name for e in self.cells.extras]
        widths = {column: self.columnWidth(column) for column in self._fitted} if same else {}
        self.cells.show(table, rows, extras, look or Look())
        self._fitted = set(widths)
        for column, width in widths.items():
            self.setColumnWidth(column, width)
        last = table.line(table.row_count - 1) if table else 0
        self.verticalHeader().setFixedWidth(
            self.fontMetrics().horizontalAdvance(f"{last:4,}".replace(" ", "0")) + 3 * _MARGIN
        )
        self.verticalScrollBar().setValue(0)
        if not same:
            self.horizontalScrollBar().setValue(0)
        self._fit_columns()
        self.row_selected.emit(-1)

    def set_look(self, look: Look) -> None:
        self.cells.look = look
        self.viewport().update()

    @property
    def current_row(self) -> int:
        index = self.currentIndex()
        return self.cells.row_at(index.row()) if index.isValid() else -1

    def go_to(self, row: int, column: str | None = None) -> None:
        """Select a row, if it is shown, and scroll to its cell in that column."""
        cells = self.cells
        places = [row] if cells.rows is None else (cells.rows == row).nonzero()[0]
        if cells.table is None or not len(places):
            return
        own = cells.table.names
        section = len(cells.extras) + own.index(column) if column in own else max(self.columnAt(0), 0)
        self._fit_columns(first=section)
        self.setCurrentIndex(index := cells.index(int(places[0]), section))
        self.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._corner.setGeometry(0, 0, self.verticalHeader().width(), self.horizontalHeader().height())

    def selectAll(self) -> None:
        if self.cells.rowCount() * self.cells.columnCount() <= _MOST_SELECTED:
            super().selectAll()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.cells.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.empty)

    def cells_to_copy(self) -> Cells:
        """It keeps to the rows that are shown now, as copying many goes on in the background."""
        table, rows, extras = self.cells.table, self.cells.rows, self.cells.extras

        def texts(place: int) -> list[str]:
            assert table is not None
            row = place if rows is None else int(rows[place])
            return [*(extra.text(row) for extra in extras), *(column.text(row) for column in table.columns)]

        return Cells(self.cells.names, self.cells.rowCount(), texts)

    def rows_to_copy(self) -> list[int]:
        return selected_places(self)

    def _tell_row(self) -> None:
        self.row_selected.emit(self.current_row)

    def _fit_columns(self, _scrolled: int = 0, first: int | None = None) -> None:
        """Size the columns in and near sight to their first cells. The others wait until they are scrolled to."""
        cells, metrics = self.cells, self.fontMetrics()
        first = max(self.columnAt(0), 0) if first is None else first
        rows = [cells.row_at(place) for place in range(min(cells.rowCount(), 25))]
        for column in range(first, min(first + 40, cells.columnCount())):
            if column not in self._fitted:
                self._fitted.add(column)
                extra = cells.extras[column] if column < len(cells.extras) else None
                texts = [extra.widest if extra else "", *(cells.text(row, column) for row in rows)]
                longest, dot = as_written(max(texts, key=len), 60), metrics.height() * bool(extra and extra.colour)
                width = metrics.horizontalAdvance(longest + "0") + dot + 2 * _MARGIN
                width = max(width, self.horizontalHeader().sectionSizeHint(column))
                self.setColumnWidth(column, min(width, 16 * metrics.height()))
