"""The table as the file has it, under a header that gives each column's role, type and histogram."""

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFontMetrics, QHelpEvent, QPainter, QPalette
from PySide6.QtWidgets import QToolTip

from artmap_studio.gui import theme
from artmap_studio.gui.pages.data.column_menu import show_column_menu
from artmap_studio.gui.pages.data.facts import ROLES, Facts
from artmap_studio.gui.text import one_line, tip
from artmap_studio.gui.widgets.table_view import FlatHeader, Look, Mark, TableView

_PAD = 6
_BARS = 24  # tall


class _Header(FlatHeader):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.facts: Facts | None = None

    def name_at(self, section: int) -> str | None:
        columns = self.facts.schema.columns if self.facts else ()
        return columns[section].name if 0 <= section < len(columns) else None

    def sectionSizeFromContents(self, section: int) -> QSize:
        metrics = QFontMetrics(theme.font(bold=True))
        width = max(metrics.horizontalAdvance(one_line(self.name_at(section) or "", 24)), 5 * metrics.height())
        return QSize(width + 2 * _PAD + 2, 2 * metrics.height() + _BARS + 3 * _PAD)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.facts:
            name = self.name_at(self.logicalIndexAt(event.pos()))
            QToolTip.showText(event.globalPos(), tip(self.facts.description(name) if name else ""), self)
            return True
        return super().viewportEvent(event)

    def paintSection(self, painter: QPainter, box: QRect, section: int) -> None:
        if self.facts is None or (name := self.name_at(section)) is None:
            return
        colours, role, height = theme.colours(), self.facts.schema.role(name), self.fontMetrics().height()
        special = role in ("target", "group")
        painter.save()
        painter.fillRect(
            box, theme.mix(colours.surface, *((colours.accent, 0.16) if special else (colours.text, 0.04)))
        )
        painter.setPen(colours.line)
        painter.drawLine(box.topRight(), box.bottomRight())
        painter.drawLine(box.bottomLeft(), box.bottomRight())
        line = QRect(box.left() + _PAD, box.top() + _PAD - 1, box.width() - 2 * _PAD, height)
        status = (self.facts.kind(name) if role == "input" else ROLES[role]) + " ▾"
        for text, font, colour in (
            (one_line(name), theme.font(bold=True), colours.muted if role == "ignored" else colours.text),
            (status, theme.font(0.9, bold=special), colours.accent if special else colours.muted),
        ):
            painter.setFont(font)
            painter.setPen(colour)
            painter.drawText(line, 0, QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, line.width()))
            line.translate(0, height)
        bars = QRect(line.left(), line.top() + _PAD, min(line.width(), 8 * height), _BARS)
        self.facts.draw_bars(painter, bars, name, QPalette())
        painter.restore()


class Preview(TableView):
    plan_chosen = Signal(object)

    def __init__(self) -> None:
        header = _Header()
        super().__init__(header=header)
        self._header = header
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.DefaultContextMenu)
        header.sectionClicked.connect(self._header_menu)

    def show_facts(self, facts: Facts) -> None:
        self._header.facts = facts
        schema, why = facts.schema, "This is not a number, and counts as missing."
        dimmed = {column.name for column in schema.columns if schema.role(column.name) == "ignored"}
        marks = {
            name: [Mark(profile.stray_rows, why)]
            for name, profile in facts.profiles.items()
            if len(profile.stray_rows) and schema.role(name) == "input" and facts.profile(name)
        }
        numeric = {column.name for column in schema.columns if column.kind == "number"}
        self.set_look(Look(numeric, dimmed, marks))
        self._header.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        under = self.columnAt(self.viewport().mapFromGlobal(event.globalPos()).x())
        self._menu(self.currentIndex().column() if by_key else under, event.globalPos())

    def _header_menu(self, section: int) -> None:
        self._menu(section, self.viewport().mapToGlobal(QPoint(max(0, self.columnViewportPosition(section)), 0)))

    def _menu(self, section: int, where: QPoint) -> None:
        if (facts := self._header.facts) and (name := self._header.name_at(section)):
            show_column_menu(self, where, facts, [name], self.plan_chosen.emit)
