"""The confusion matrix, as a plot whose cells can be chosen by mouse or keyboard."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPen

from artmap_studio.base.job import Job
from artmap_studio.data.words import class_name, counted
from artmap_studio.gui import theme
from artmap_studio.gui.text import tip
from artmap_studio.gui.widgets.copying import Cells, to_clipboard, written
from artmap_studio.gui.widgets.plots.names_axis import NamesAxis
from artmap_studio.gui.widgets.plots.painting import guarded
from artmap_studio.gui.widgets.plots.plot import Plot

_STEPS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}
_MOST_DRAWN = 1600  # cells that are painted one by one; a larger matrix is one picture


class _Cells(pg.GraphicsObject):
    def __init__(self, counts: np.ndarray) -> None:
        super().__init__()
        self.counts, self.selected = counts, None
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        self.strength = np.where(counts > 0, 0.12 + 0.43 * np.sqrt(shares), 0)  # one stray row still shows

    def boundingRect(self) -> QRectF:
        return QRectF(-0.5, -0.5, len(self.counts), len(self.counts))

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen, colours = painter.transform(), theme.colours()
        painter.resetTransform()

        def box(actual: int, predicted: int) -> QRectF:
            return to_screen.mapRect(QRectF(predicted - 0.5, actual - 0.5, 1, 1))

        if self.counts.size <= _MOST_DRAWN:
            cell = box(0, 0)
            painter.setFont(theme.font(1.15 if cell.height() > 40 else 0.85))
            metrics, painter_flags = painter.fontMetrics(), Qt.AlignmentFlag.AlignCenter
            for (actual, predicted), count in np.ndenumerate(self.counts):
                area, text = box(actual, predicted).adjusted(0.5, 0.5, -0.5, -0.5), f"{count:,}"
                hue = colours.accent if actual == predicted else colours.error if count else colours.text
                painter.fillRect(area, theme.faded(hue, float(self.strength[actual, predicted]) or 0.035))
                fits = metrics.horizontalAdvance(text) <= cell.width() and metrics.capHeight() + 3 <= cell.height()
                if fits and (count or len(self.counts) <= 6):
                    painter.setPen(colours.text if count else colours.muted)
                    painter.drawText(area.adjusted(-9, -9, 9, 9), painter_flags, text)
        if self.selected:
            painter.setPen(QPen(colours.text, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box(*self.selected).adjusted(1, 1, -1, -1))


class ConfusionPlot(Plot):
    changed = Signal()  # `cell` did

    def __init__(self, title: str, target: str, classes: Sequence[str], counts: np.ndarray) -> None:
        super().__init__(title, f"Predicted {target}", f"Actual {target}", NamesAxis)
        self._names = [class_name(target, label) for label in classes]
        self.menu.addAction("Copy table", self._copy_table)
        self._classes, self._cells, self._picture = classes, _Cells(counts), pg.ImageItem()
        self.item.addItem(self._picture)
        self.item.addItem(self._cells)
        self.item.invertY()
        self.item.setRange(self._cells.boundingRect(), padding=0)
        self.across.set_names(classes)
        self.up.set_names(classes)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.scene().sigMouseClicked.connect(self._on_click)
        self.view.scene().sigMouseMoved.connect(self._on_move)
        self.restyle()

    @property
    def cell(self) -> tuple[int, int] | None:
        """The actual and the predicted class."""
        return self._cells.selected

    def select(self, cell: tuple[int, int] | None) -> None:
        self._cells.selected = cell  # type: ignore[assignment]
        self._cells.update()
        self.changed.emit()

    def describe(self, cell: tuple[int, int], noun: str = "row") -> str:
        rows, (actual, predicted) = counted(self._cells.counts[cell], noun), (self._names[place] for place in cell)
        return f"{rows} with {actual}, " + ("rightly predicted" if cell[0] == cell[1] else f"predicted as {predicted}")

    def restyle(self) -> None:
        self.up.setGrid(False)
        counts, colours = self._cells.counts, theme.colours()
        if counts.size > _MOST_DRAWN:
            right = np.eye(len(counts), dtype=bool)[..., None]
            picture = np.where(right, colours.accent.getRgb(), colours.error.getRgb()).astype(np.uint8)  # type: ignore[call-overload]
            picture[..., 3] = np.minimum(450 * self._cells.strength, 255)
            self._picture.setImage(picture, autoLevels=False)
            self._picture.setRect(self._cells.boundingRect())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            actual, predicted = np.clip(np.add(self.cell, step), 0, len(self._classes) - 1) if self.cell else (0, 0)
            self.select((int(actual), int(predicted)))
        elif event.key() == Qt.Key.Key_Escape:
            self.select(None)
        else:
            super().keyPressEvent(event)

    def _copy_table(self) -> None:
        counts, headings = self._cells.counts, ["Actual", *(f"Predicted {name}" for name in self._names)]
        cells = Cells(headings, len(counts), lambda row: [self._names[row], *map(str, counts[row].tolist())])
        to_clipboard(written(cells, range(len(counts)), Job()))

    def _cell_at(self, scene: QPointF) -> tuple[int, int] | None:
        where = self.item.mapSceneToView(scene)
        cell = (round(where.y()), round(where.x()))
        return cell if all(0 <= place < len(self._classes) for place in cell) else None

    def _on_click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            cell = self._cell_at(event.scenePos())
            self.select(None if cell == self.cell else cell)

    def _on_move(self, scene: QPointF) -> None:
        cell = self._cell_at(scene)
        self._cells.setToolTip(tip(self.describe(cell)) if cell else "")
