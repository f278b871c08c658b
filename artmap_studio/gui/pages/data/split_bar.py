"""One bar with two handles, which share the rows between training, validation and test."""

from collections.abc import Collection

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy, QWidget

from artmap_studio.data.options import SplitSettings
from artmap_studio.data.words import counted
from artmap_studio.gui import theme

PARTS = ("training", "validation", "test")
_HANDLE = 14  # wide
_GAP = 8  # before a part that has a file of its own
_FILE_SHARE = 0.2  # of the bar's width, for such a part


class _Handle(QAbstractSlider):
    """Its value is the percentage of rows on its left. Being a slider gives it the arrow keys and a spoken value."""

    def __init__(self, bar: "SplitBar", name: str) -> None:
        super().__init__(bar)
        self._bar = bar
        self.setAccessibleName(name)
        self.setToolTip(f"{name}. Drag it, or use the arrow keys.")
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setPageStep(5)
        self.setTracking(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(event.button() == Qt.MouseButton.LeftButton)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setSliderPosition(round(100 * (self.x() + event.position().x()) / self._bar.shared_width))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # a passing wheel must not change the split

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, box = self.palette(), QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(palette.button())
            painter.setPen(QPen(palette.text(), 2) if self.hasFocus() else QPen(palette.placeholderText(), 1))
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(QPen(palette.placeholderText(), 1))
            for x in (box.center().x() - 1.5, box.center().x() + 1.5):
                painter.drawLine(QPointF(x, box.center().y() - 6), QPointF(x, box.center().y() + 6))


class SplitBar(QWidget):
    shares_chosen = Signal(float, float)  # validation and test

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._settings = SplitSettings()
        self._files: Collection[str] = ()
        self._counts: tuple[int, ...] | None = None
        self._exact = False
        self.first = _Handle(self, "Border between training and validation rows")
        self.second = _Handle(self, "Border between validation and test rows")
        for handle in (self.first, self.second):
            handle.sliderMoved.connect(self._place_handles)
            handle.valueChanged.connect(self._choose)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(2 * self.fontMetrics().height() + 16)
        self.setMinimumWidth(240)
        self.setToolTip(
            "<p>The network learns from the training rows. The validation rows guide the search. The test rows are "
            "kept back, and only score the result.</p>"
        )
        self.show_split(self._settings)

    def show_split(self, settings: SplitSettings, files: Collection[str] = ()) -> None:
        """`files` names the parts that come from a file of their own."""
        self._settings, self._files, self._exact = settings, files, False
        second = 100 if "test" in files else max(2, 100 - round(100 * settings.test_share))
        first = max(1, second - round(100 * settings.validation_share))
        for handle, low, high, value in ((self.first, 1, second - 1, first), (self.second, first + 1, 100, second)):
            handle.blockSignals(True)
            handle.setRange(low, high)
            handle.setValue(value)
            handle.blockSignals(False)
        self.first.setVisible("validation" not in files)
        self.second.setVisible(not files)
        self._place_handles()

    def show_counts(self, counts: tuple[int, int, int] | None) -> None:
        """The rows of each part under the settings shown. Until they come, the last ones give an estimate."""
        self._counts, self._exact = counts, True
        self.update()

    @property
    def shared_width(self) -> float:
        """The width of the parts that come from the main file."""
        return self.width() * (1 - _FILE_SHARE * len(self._files)) - _HANDLE / 2

    def captions(self) -> list[tuple[str, str]]:
        """The two lines of each part."""
        exact = self._exact and not (self.first.isSliderDown() or self.second.isSliderDown())
        shared = sum(count for part, count in zip(PARTS, self._counts or (), strict=False) if part not in self._files)
        captions = []
        for place, (part, percent) in enumerate(zip(PARTS, self._percents(), strict=True)):
            title = f"{part.capitalize()} " + ("file" if part in self._files else f"{percent}%")
            if self._counts is None:
                captions.append((title, ""))
            elif exact or part in self._files:
                captions.append((title, counted(self._counts[place], "row")))
            else:
                captions.append((title, "≈ " + counted(round(shared * percent / 100), "row")))
        return captions

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_handles()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics, left = theme.colours(), self.fontMetrics(), 0.0
        whole = QRectF(self.rect()).adjusted(0, 3, 0, -3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            outline = QPainterPath()
            outline.addRoundedRect(whole, 5, 5)
            painter.setClipPath(outline)
            for part, percent, lines, tint in zip(
                PARTS, self._percents(), self.captions(), (0.42, 0.24, 0.1), strict=True
            ):
                if part in self._files:
                    left, width = left + _GAP, self.width() * _FILE_SHARE - _GAP
                else:
                    width = self.shared_width * percent / 100
                box, left = QRectF(left, whole.top(), width, whole.height()), left + width
                colour = theme.mix(colours.surface, colours.accent, tint)
                painter.fillRect(box.adjusted(0, 0, _HANDLE * (part == "test" and width > 0), 0), colour)
                painter.setPen(colours.text)
                room = width - _HANDLE - 2
                # A narrow part drops its words and keeps its figures.
                if metrics.horizontalAdvance(lines[0]) > room:
                    lines = (lines[0].split()[-1], lines[1])
                fitting = [
                    line if metrics.horizontalAdvance(line) <= room else line.rpartition(" ")[0] for line in lines
                ]
                fitting = [line for line in fitting if line and metrics.horizontalAdvance(line) <= room]
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "\n".join(fitting))

    def _percents(self) -> tuple[int, int, int]:
        if "validation" in self._files:
            return 100, 0, 0
        first, second = self.first.sliderPosition(), self.second.sliderPosition()
        return first, second - first, 100 - second

    def _place_handles(self) -> None:
        for handle in (self.first, self.second):
            middle = self.shared_width * handle.sliderPosition() / 100
            handle.setGeometry(round(middle - _HANDLE / 2), 0, _HANDLE, self.height())
        self.update()

    def _choose(self) -> None:
        first, second = self.first.value(), self.second.value()
        test = self._settings.test_share if self._files else (100 - second) / 100
        self.shares_chosen.emit(min(second - first, 98) / 100, test)
