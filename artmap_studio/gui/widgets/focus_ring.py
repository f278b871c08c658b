"""One ring that marks the keyboard's place in a window. Styles show it faintly or, in tables and plots, not at all."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from artmap_studio.gui import theme
from artmap_studio.gui.widgets.basics import keyboard_focus, paint_panel


class FocusRing(QWidget):
    """It lies over the widget that has the focus, for as long as it has."""

    def __init__(self, focused: QWidget) -> None:
        super().__init__(focused)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(focused.rect())
        focused.installEventFilter(self)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        elif event.type() in (QEvent.Type.FocusOut, QEvent.Type.MouseButtonPress):
            watched.removeEventFilter(self)
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_panel(painter, self, QColor(0, 0, 0, 0), QPen(theme.colours().accent, 2), 4)


class FocusMarker(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._mark)

    def _mark(self, _: QWidget | None, focused: QWidget | None) -> None:
        has_cursor = isinstance(focused, QLineEdit | QAbstractSpinBox)
        if focused and not has_cursor and keyboard_focus(focused):
            FocusRing(focused)
