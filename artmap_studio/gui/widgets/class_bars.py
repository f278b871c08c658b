"""A bar for each class, in its colour: the class balance, or one row's probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from artmap_studio.gui import theme
from artmap_studio.gui.text import one_line, tip


@dataclass(frozen=True)
class Bar:
    place: int  # among the classes, for the colour
    label: str
    length: float  # from 0 to 1
    figure: str


class ClassBars(QAbstractScrollArea):
    """As tall as its bars, up to `most` of them; more are scrolled to."""

    def __init__(self, name: str, most: int) -> None:
        super().__init__()
        self._most = most
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.show_bars(())

    def show_bars(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self.setFixedHeight(min(len(bars), self._most) * self._step)
        self.verticalScrollBar().setRange(0, max(0, len(bars) - self._most))
        self.verticalScrollBar().setPageStep(self._most)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if len(bars) > self._most else Qt.FocusPolicy.NoFocus)
        self.setAccessibleDescription("; ".join(f"{bar.label}: {bar.figure}" for bar in bars[:20]))
        self.viewport().update()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            under = self._in_sight()[event.y() // self._step :][:1]
            QToolTip.showText(event.globalPos(), tip("".join(f"{bar.label}\n{bar.figure}" for bar in under)), self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics, middle = theme.colours(), self.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        width = self.viewport().width() - 6 * (len(self.bars) > self._most)
        with QPainter(self.viewport()) as painter:
            for place, bar in enumerate(self._in_sight()):
                line = QRect(0, place * self._step, width, metrics.height())
                room = width - metrics.horizontalAdvance(bar.figure) - 8
                label = metrics.elidedText(one_line(bar.label, 120), Qt.TextElideMode.ElideRight, room)
                painter.setPen(colours.text)
                painter.drawText(line, Qt.AlignmentFlag.AlignLeft | middle, label)
                painter.setPen(colours.muted)
                painter.drawText(line, Qt.AlignmentFlag.AlignRight | middle, bar.figure)
                track = QRectF(0, line.bottom() + 2, width, 5)
                painter.fillRect(track, theme.faded(colours.line, 0.5))
                track.setWidth(max(width * bar.length, 1.5 if bar.length else 0))
                painter.fillRect(track, theme.class_colour(bar.place))

    @property
    def _step(self) -> int:
        return self.fontMetrics().height() + 11

    def _in_sight(self) -> Sequence[Bar]:
        first = self.verticalScrollBar().value()
        return self.bars[first : first + self._most]
