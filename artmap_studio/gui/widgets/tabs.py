"""Tabs that are only words, with a line under the current one. The styles' own hardly show it in the dark."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QTabBar

from artmap_studio.gui import theme

_PAD, _LINE = 12, 3


class Tabs(QTabBar):
    def __init__(self) -> None:
        super().__init__(expanding=False, drawBase=False, usesScrollButtons=False)
        self.setFont(theme.font(bold=True))

    def tabSizeHint(self, index: int) -> QSize:
        return self.fontMetrics().size(0, self.tabText(index)) + QSize(2 * _PAD, 14)

    def minimumTabSizeHint(self, index: int) -> QSize:
        return QSize(6 * self.fontMetrics().height(), self.tabSizeHint(index).height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.tabRect(self.count() - 1).right(), 1, colours.line)
            for place in range(self.count()):
                box, current = self.tabRect(place), place == self.currentIndex()
                text = self.fontMetrics().elidedText(self.tabText(place), Qt.TextElideMode.ElideRight, box.width() - 6)
                painter.setPen(colours.accent if current else colours.muted)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                if current:
                    painter.fillRect(box.left(), self.height() - _LINE, box.width(), _LINE, colours.accent)
