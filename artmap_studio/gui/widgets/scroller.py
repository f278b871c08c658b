"""A see-through column of widgets that scrolls when it is too tall."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from artmap_studio.gui import theme


class Scroller(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)

    def fill(self, widgets: Iterable[QWidget]) -> None:
        """Replace what it holds."""
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, 4, 0)
        layout.setSpacing(theme.GAP)
        for widget in widgets:
            layout.addWidget(widget)
        layout.addStretch()
        if before := self.takeWidget():
            before.deleteLater()  # not at once, as one of its buttons may be the cause of this
        self.setWidget(content)
        content.setAutoFillBackground(False)
