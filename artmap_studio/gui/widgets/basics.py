"""Small parts that give every page the same look."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from artmap_studio.gui import theme
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.text import tip

Tone = Literal["text", "muted", "accent", "good", "warning", "error"]


class Label(QLabel):
    """Always plain text. With `elide`, it stays on one line, gives way to its neighbours and has the rest as a tip."""

    def __init__(
        self, text: str = "", tone: Tone = "text", *, scale: float = 1.0, bold: bool = False, wrap: bool = False,
        elide: bool = False,
    ) -> None:  # fmt: skip
        super().__init__()
        self._tone, self._elide = tone, elide
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        if scale != 1 or bold:
            self.setFont(theme.font(scale, bold))
        self.setText(text)
        self.set_tone(tone)

    def setText(self, text: str) -> None:
        if self._elide:
            self.setToolTip(tip(text))
        super().setText(" ".join(text.split()) if self._elide else text)

    def set_tone(self, tone: Tone) -> None:
        self._tone, colour = tone, getattr(theme.colours(), tone)
        if self.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.WindowText) != colour:
            palette = QPalette()
            for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
                palette.setColor(group, QPalette.ColorRole.WindowText, colour)
            self.setPalette(palette)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.set_tone(self._tone)
        super().changeEvent(event)

    def minimumSizeHint(self) -> QSize:
        size = super().minimumSizeHint()
        return QSize(min(size.width(), 40), size.height()) if self._elide else size

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._elide:
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
            painter.drawText(self.contentsRect(), self.alignment(), text)


def heading(text: str) -> Label:
    """A page's title."""
    return Label(text, scale=1.5, bold=True, elide=True)


class Card(QWidget):
    """A rounded surface. Add to `body`."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(12, 10, 12, 10)
        if title:
            self.body.addWidget(Label(title, bold=True))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            paint_panel(painter, self, colours.surface, QPen(colours.line))


def paint_panel(painter: QPainter, widget: QWidget, fill: QColor, pen: QPen, radius: float = theme.RADIUS) -> None:
    inset = pen.widthF() / 2
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen)
    painter.setBrush(fill)
    painter.drawRoundedRect(QRectF(widget.rect()).adjusted(inset, inset, -inset, -inset), radius, radius)


def keep_room(widget: QWidget) -> None:
    """So that its neighbours do not move when it is hidden."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def small_button(text: str, help: str = "") -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tip(help))
    return button


class SearchField(QLineEdit):
    def __init__(self, prompt: str) -> None:
        super().__init__(placeholderText=prompt)
        self.setAccessibleName(prompt)
        self.textChanged.connect(self._offer_clearing)

    def _offer_clearing(self) -> None:
        self.setClearButtonEnabled(True)  # only now, as its icon makes Qt load the desktop's whole theme


class PrimaryButton(QPushButton):
    """The one thing to do next on a page."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setFont(theme.font(bold=True))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setAttribute(Qt.WidgetAttribute.WA_LayoutUsesWidgetRect)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(max(metrics.horizontalAdvance(self.text()) + 36, 96), metrics.height() + 16)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, enabled = theme.colours(), self.isEnabled()
        fill = theme.mix(colours.accent, colours.text, 0.3 if self.isDown() else 0.12 if self.underMouse() else 0)
        fill = fill if enabled else theme.mix(colours.window, colours.text, 0.1)
        with QPainter(self) as painter:
            paint_panel(painter, self, fill, QPen(colours.text if keyboard_focus(self) else fill, 2), 6)
            painter.setPen(colours.on_accent if enabled else theme.mix(colours.window, colours.text, 0.45))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextHideMnemonic, self.text())


def keyboard_focus(widget: QWidget) -> bool:
    """Whether to draw a focus ring: only for someone who is moving about by keyboard."""
    return widget.hasFocus() and widget.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)


class EmptyState(QWidget):
    """What a view shows when it has nothing: why, and what to do next."""

    def __init__(
        self, title: str, text: str = "", button: str = "", action: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self.title, self.text = Label(title, scale=1.3, bold=True, wrap=True), Label(text, "muted", wrap=True)
        self.button = PrimaryButton(button)
        layout = QVBoxLayout(self)
        layout.setSpacing(theme.GAP)
        layout.addStretch(4)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addWidget(self.button, 0, Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch(5)
        self.button.setVisible(bool(button))
        if action:
            self.button.clicked.connect(lambda: action())


class BusyBar(QWidget):
    """What a task is doing, its progress and Cancel. It shows only while the task is busy, and not for a brief one."""

    def __init__(self, task: Task, cancellable: bool = True) -> None:
        super().__init__()
        self.label, self.bar = Label("", "muted", elide=True), QProgressBar(textVisible=False)
        self.cancel = QToolButton()
        self.cancel.setText("Cancel")
        self.bar.setFixedSize(120, 8)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.label, self.bar, self.cancel):
            layout.addWidget(widget)
        self.cancel.setVisible(cancellable)
        self.cancel.clicked.connect(task.cancel)
        self._delay = QTimer(self, singleShot=True, interval=250)
        self._delay.timeout.connect(self.show)
        task.progress.connect(self._on_progress)
        task.busy_changed.connect(self._on_busy)
        self.hide()

    def _on_progress(self, doing: str, fraction: float | None) -> None:
        self.label.setText(f"{doing or 'Working'}…")
        self.bar.setRange(0, 0 if fraction is None else 1000)
        self.bar.setValue(round(1000 * (fraction or 0)))

    def _on_busy(self, busy: bool) -> None:
        if busy:
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()


class Fold(QWidget):
    """A heading that shows or hides what is under it."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.button = QToolButton(autoRaise=True, arrowType=Qt.ArrowType.RightArrow)
        self.button.setText(title)
        self.button.setCheckable(True)
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.button.setIconSize(QSize(10, 10))
        self.button.toggled.connect(self._unfold)
        self._content = content
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.button)
        layout.addWidget(content)
        content.hide()

    def _unfold(self, unfolded: bool) -> None:
        self.button.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self._content.setVisible(unfolded)
