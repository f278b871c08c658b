"""Where a file goes. The window takes drops anywhere; this shows that it does, and offers a file dialog."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from artmap_studio.gui import theme
from artmap_studio.gui.widgets.basics import EmptyState, paint_panel


def dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)


class DropZone(EmptyState):
    dropped = Signal(Path)

    def __init__(self, title: str, text: str, button: str) -> None:
        super().__init__(title, text, button)
        self._hovered = False
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self._light(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._light(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._light(False)
        if path := dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.dropped.emit(path)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        edge = theme.mix(colours.line, colours.accent, 1 if self._hovered else 0.45)
        fill = theme.mix(colours.surface, colours.accent, 0.14 if self._hovered else 0.03)
        with QPainter(self) as painter:
            paint_panel(painter, self, fill, QPen(edge, 1.5, Qt.PenStyle.DashLine), 12)

    def _light(self, hovered: bool) -> None:
        self._hovered = hovered
        QWidget.update(self)
