"""A plot's title and legend."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from artmap_studio.gui import theme
from artmap_studio.gui.text import one_line
from artmap_studio.gui.widgets.plots.painting import guarded

Legend = Sequence[tuple[str, QColor]]
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Caption(pg.GraphicsWidget):
    """They are painted, so they are plain text and never widen the plot."""

    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.legend: Legend = ()
        self.line = QFontMetricsF(theme.font()).height() + 3

    @property
    def title_width(self) -> int:
        return round(QFontMetricsF(theme.font(bold=True)).horizontalAdvance(self.title))

    def entries(self, width: float) -> list[tuple[QPointF, str, QColor | None]]:
        """The legend laid out after the title, and on two more lines at the most."""
        metrics = QFontMetricsF(theme.font(0.9))
        placed: list[tuple[QPointF, str, QColor | None]] = []
        left, row = self.title_width + 20.0, 0
        names = [one_line(name, 44 if len(self.legend) > 1 else 64) for name, _ in self.legend[:60]]
        widths = [13 + metrics.horizontalAdvance(name) + 9 for name in names]
        if left + sum(widths) > width - 12:
            left, row = 4, 1
        for place, (name, needed) in enumerate(zip(names, widths, strict=True)):
            others = len(self.legend) - place
            if row == 2 and left + needed + (others > 1) * metrics.horizontalAdvance(f"+{others} more") > width + 9:
                return [*placed, (QPointF(left - 13, row * self.line), f"+{others} more", None)]
            if row == 1 and left > 4 and left + needed > width + 9:
                left, row = 4, 2
            placed.append((QPointF(left, row * self.line), name, self.legend[place][1]))
            left += needed
        return placed

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        colours, width = theme.colours(), self.size().width()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(bold=True))
        painter.setPen(colours.text)
        title = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, int(width) - 20)
        painter.drawText(QRectF(4, 0, width, self.line), _LEFT, title)
        painter.setFont(theme.font(0.9))
        for corner, name, colour in self.entries(width):
            painter.setPen(colours.muted)
            painter.drawText(QRectF(corner.x() + 13, corner.y(), width, self.line), _LEFT, name)
            if colour:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour)
                painter.drawEllipse(corner + QPointF(4, self.line / 2), 4, 4)
