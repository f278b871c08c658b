"""The side rail of steps."""

from collections.abc import Mapping
from functools import cache

from PySide6.QtCore import QByteArray, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QPen
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QVBoxLayout, QWidget

from artmap_studio.base.folders import shipped
from artmap_studio.gui import theme
from artmap_studio.gui.widgets.basics import keyboard_focus, paint_panel


def paint_glyph(painter: QPainter, name: str, area: QRectF, colour: str) -> None:
    """One of the line drawings in resources/glyphs.svg."""
    _glyphs(colour).render(painter, name, area)


@cache
def _glyphs(colour: str) -> QSvgRenderer:
    source = (shipped("resources") / "glyphs.svg").read_bytes()
    return QSvgRenderer(QByteArray(source.replace(b"currentColor", colour.encode())))


class _Step(QAbstractButton):
    def __init__(self, name: str, title: str) -> None:
        super().__init__(text=title, checkable=True, autoExclusive=True)
        self.setObjectName(name)
        self.setFont(theme.font(0.92))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text()) + 14, metrics.height() + 44)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        ink = colours.accent if self.isChecked() else colours.text if self.underMouse() else colours.muted
        fill = theme.faded(ink, 0.13 if self.isChecked() else 0.06 if self.underMouse() else 0)
        with QPainter(self) as painter:
            paint_panel(painter, self, fill, QPen(theme.faded(ink, keyboard_focus(self)), 1.5))
            paint_glyph(painter, self.objectName(), QRectF(self.width() / 2 - 12, 9, 24, 24), ink.name())
            painter.setPen(ink)
            painter.drawText(self.rect().adjusted(0, 36, 0, 0), Qt.AlignmentFlag.AlignHCenter, self.text())


class Rail(QWidget):
    chosen = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.steps = {name: _Step(name, title) for name, title in titles.items()}
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 10, 7, 10)
        layout.setSpacing(4)
        for number, step in enumerate(self.steps.values(), 1):
            step.setToolTip(QKeySequence(f"Ctrl+{number}").toString(QKeySequence.SequenceFormat.NativeText))
            step.toggled.connect(self._on_toggle)
            layout.addWidget(step)
        layout.addStretch()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.surface)
            painter.fillRect(self.width() - 1, 0, 1, self.height(), colours.line)

    def _on_toggle(self, checked: bool) -> None:
        if checked:
            self.chosen.emit(self.sender().objectName())
