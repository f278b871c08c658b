"""A small table of worked-out figures. Its cells are plain text, and are asked for only as they come into sight."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from artmap_studio.gui import theme
from artmap_studio.gui.text import one_line, tip
from artmap_studio.gui.widgets.basics import keyboard_focus
from artmap_studio.gui.widgets.copying import Cells, Copier
from artmap_studio.gui.widgets.table_view import ROOT, Index, flatten

_DISPLAY, _TIP, _EDIT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.EditRole
_CUT, _ALIGN = Qt.TextElideMode.ElideRight, Qt.AlignmentFlag
_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected, QStyle.StateFlag.State_HasFocus
_ARROWS = {False: " ↑", True: " ↓"}
_PAD = 7
_MOST_LINES = 4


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
    tip: Callable[[Any], str] | None = None  # a cell's tooltip, in place of its text
    widest: int = 13  # in lines' heights
    style: Callable[[Any], str] | None = None  # "strong", "faint" or neither
    keeps_end: bool = False  # long text is cut in the middle, as a survey's questions often differ only at the end

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        return _ALIGN.AlignVCenter | (_ALIGN.AlignRight if self.numeric else _ALIGN.AlignLeft)


class _Model(QAbstractTableModel):
    fields: Sequence[Field] = ()
    items: Sequence[Any] = ()
    order = (-1, False)  # the column that it is sorted by, and whether that falls

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP, _EDIT) or not index.isValid():
            return None
        field, item = self.fields[index.column()], self.items[index.row()]
        text = field.tip(item) if field.tip and role == _TIP else field.text(item)
        return one_line(text, 400) if role == _DISPLAY else text if role == _EDIT else tip(text[:2000])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.fields):
            return None
        field = self.fields[section]
        return one_line(field.title) if role == _DISPLAY else tip(field.help or field.title) if role == _TIP else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and self.fields[index.column()].edited
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags)

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if edited := self.fields[index.column()].edited:
            edited(self.items[index.row()], str(value))
        return edited is not None


class _Header(QHeaderView):
    """Quiet titles, set as their columns are."""

    def __init__(self, model: _Model) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:  # the style would paint past the last column in its own colour
            painter.fillRect(self.rect().adjusted(self.length() - self.offset(), 0, 0, 0), theme.colours().surface)

    def sectionSizeFromContents(self, section: int) -> QSize:
        title = self._model.headerData(section, self.orientation()) or ""
        return self.fontMetrics().size(0, title + _ARROWS[False]) + QSize(2 * _PAD + 2, 10)

    def paintSection(self, painter: QPainter, box: QRect, section: int) -> None:
        colours, field = theme.colours(), self._model.fields[section]
        title, (column, falling) = one_line(field.title), self._model.order
        title += _ARROWS[falling] if column == section else ""
        painter.save()
        painter.fillRect(box, colours.surface)
        painter.setPen(colours.line)
        painter.drawLine(box.bottomLeft(), box.bottomRight())
        painter.setPen(colours.muted)
        box = box.adjusted(_PAD, 0, -_PAD, 0)
        painter.drawText(box, field.alignment, self.fontMetrics().elidedText(title, _CUT, box.width()))
        painter.restore()


class _Cells(QStyledItemDelegate):
    """A selection is a tint, so that the classes' colours still show on it."""

    def __init__(self, model: _Model, parent: QTableView) -> None:
        super().__init__(parent)
        self._model, self.colours = model, theme.colours()  # renewed once for each frame, not for each cell

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        field, metrics = self._model.fields[index.column()], option.fontMetrics
        if field.style and field.style(self._model.items[index.row()]) == "strong":
            metrics = QFontMetrics(theme.font(bold=True))
        extra = (4 if field.bar else 1 if field.colour else 0) * metrics.height()
        return QSize(metrics.horizontalAdvance(index.data()) + extra + 2 * _PAD + 2, metrics.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        field, item = self._model.fields[index.column()], self._model.items[index.row()]
        text = one_line(field.text(item), 400)
        colours, box, metrics = self.colours, option.rect, option.fontMetrics
        colour, style = field.colour and field.colour(item), field.style and field.style(item)
        if option.state & _SELECTED:
            painter.fillRect(box, theme.mix(colours.surface, colours.accent, 0.2))
        focused = option.state & _FOCUSED and keyboard_focus(option.widget)
        painter.setPen(colours.text if focused else theme.faded(colours.line, 0.5))
        painter.drawLine(box.bottomLeft(), box.bottomRight())
        box, side = box.adjusted(_PAD, 0, -_PAD, 0), metrics.height() * 3 // 5
        if field.bar:
            share, height = min(max(field.bar(item), 0), 1), metrics.height() + 2
            bar = QRectF(box.left() - 3, box.center().y() + 1 - height / 2, share * (box.width() + 6), height)
            painter.fillRect(bar, theme.faded(colour or colours.accent, 0.3))
        elif colour:
            painter.fillRect(box.left(), box.center().y() - side // 2 + 1, side, side, colour)
            box.setLeft(box.left() + side + 6)
        painter.setPen(colours.muted if style == "faint" else colours.text)
        painter.setFont(theme.font(bold=True) if style == "strong" else option.font)
        metrics = painter.fontMetrics()
        if field.keeps_end:
            text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
        lines = max(1, (box.height() - 6) // metrics.height())
        painter.drawText(box, field.alignment, _fitted(text, metrics, box.width(), lines))


def _fitted(text: str, metrics: QFontMetrics, width: int, lines: int) -> str:
    """Broken between words, or better between clauses, into at most this many lines. The last may be cut short."""
    shown = metrics.elidedText(text, _CUT, width)
    if lines == 1 or shown == text:
        return shown
    clause = shown.rfind("; ") + 1
    roomy = clause and metrics.horizontalAdvance(text[clause:]) <= width * (lines - 1)
    end = clause if roomy else shown.rfind(" ")
    return f"{text[:end]}\n{_fitted(text[end + 1 :], metrics, width, lines - 1)}" if end > 0 else shown


class Grid(QTableView):
    chosen = Signal()  # the selection changed

    def __init__(self, name: str, selectable: bool = True) -> None:
        """`name` is for screen readers."""
        super().__init__()
        self._model = _Model(self)
        flatten(self, self._model, name, _Header(self._model))
        self.copier = Copier(self)
        self._cells = _Cells(self._model, self)
        self.setItemDelegate(self._cells)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection if selectable else self.SelectionMode.NoSelection)
        self.setEditTriggers(QTableView.EditTrigger.EditKeyPressed)
        self.verticalHeader().hide()
        self.make_room()
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().setResizeContentsPrecision(30)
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
        self._put(items, fields, (-1, False))
        header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        for column, field in enumerate(fields):
            header.setSectionResizeMode(column, modes.Stretch if field.stretch else modes.Interactive)
            if not field.stretch:
                wanted = max(self.sizeHintForColumn(column), header.sectionSizeHint(column))
                self.setColumnWidth(column, min(wanted, field.widest * self.fontMetrics().height()))

    def make_room(self, texts: Iterable[str] = (), column: int = 0) -> None:
        """Make the rows tall enough for these texts in this column, or else for one line."""
        metrics, width = self.fontMetrics(), self.columnWidth(column) - 2 * _PAD
        lines = max(
            (_fitted(one_line(text, 400), metrics, width, _MOST_LINES).count("\n") for text in texts), default=0
        )
        self.verticalHeader().setDefaultSectionSize((lines + 1) * metrics.height() + 10)

    def fit_height(self) -> None:
        """Be just as tall as all the rows."""
        header = self.horizontalHeader()
        self.setFixedHeight(self.verticalHeader().length() + header.sizeHint().height() * (not header.isHidden()))

    def make_compact(self) -> None:
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)

    def centre_on(self, row: int) -> None:
        self.scrollTo(self._model.index(row, 0), self.ScrollHint.PositionAtCenter)

    def choose(self, item: Any) -> None:
        self.selectRow(row := self.items.index(item))
        self.scrollTo(self._model.index(row, 0))

    def paintEvent(self, event: QPaintEvent) -> None:
        self._cells.colours = theme.colours()
        super().paintEvent(event)

    def cells_to_copy(self) -> Cells:
        fields, items = self._model.fields, self.items
        return Cells([field.title for field in fields], len(items), lambda row: [f.text(items[row]) for f in fields])

    def _put(self, items: Sequence[Any], fields: Sequence[Field], order: tuple[int, bool]) -> None:
        self._model.beginResetModel()
        self._model.items, self._model.fields, self._model.order = items, fields, order
        self._model.endResetModel()

    def _sort(self, column: int) -> None:
        """Figures fall and names rise at first; a second click turns that round."""
        model, selected = self._model, self.selected
        if key := model.fields[column].key:
            falling = not model.order[1] if model.order[0] == column else model.fields[column].numeric
            self._put(sorted(self.items, key=key, reverse=falling), model.fields, (column, falling))
            for item in selected[:1]:
                self.choose(item)

    def _tell(self) -> None:
        self.chosen.emit()
