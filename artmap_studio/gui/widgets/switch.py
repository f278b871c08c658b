"""A row of buttons that switches between views."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QHBoxLayout, QSizePolicy, QStackedWidget, QWidget

from artmap_studio.gui import theme
from artmap_studio.gui.widgets.basics import keyboard_focus, paint_panel


class _Segment(QAbstractButton):
    def sizeHint(self) -> QSize:
        return self.fontMetrics().size(0, self.text()) + QSize(22, 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            if self.isChecked():
                edge = colours.text if keyboard_focus(self) else colours.accent
                paint_panel(painter, self, theme.mix(colours.surface, colours.accent, 0.12), QPen(edge), 5)
            painter.setPen(colours.accent if self.isChecked() else colours.text)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())


class Switch(QWidget):
    switched = Signal(int)

    def __init__(self, titles: Sequence[str], views: QStackedWidget | None = None) -> None:
        super().__init__()
        self.buttons = [_Segment(text=title, checkable=True) for title in titles]
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        layout, group = QHBoxLayout(self), QButtonGroup(self)
        layout.setContentsMargins(2, 2, 2, 2)
        layout.setSpacing(0)
        for place, button in enumerate(self.buttons):
            layout.addWidget(button)
            group.addButton(button, place)
        self.buttons[0].setChecked(True)
        group.idClicked.connect(self.switched)
        if views is not None:
            self.switched.connect(views.setCurrentIndex)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            paint_panel(painter, self, colours.surface, QPen(colours.line), 7)
