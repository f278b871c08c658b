"""The ROC or the precision-recall curve, with the cut-off as a handle that moves along it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from artmap_studio.evaluate.operating import Cutoffs, OperatingPoint
from artmap_studio.evaluate.statements import figure_text
from artmap_studio.gui import theme
from artmap_studio.gui.text import percent
from artmap_studio.gui.widgets.plots.plot import Plot

_KEY = Qt.Key
_STEPS = {
    _KEY.Key_Right: 1, _KEY.Key_Up: 1, _KEY.Key_Left: -1, _KEY.Key_Down: -1, _KEY.Key_PageUp: 20,
    _KEY.Key_PageDown: -20, _KEY.Key_End: 10_000, _KEY.Key_Home: -10_000,
}  # fmt: skip


class CutoffCurve(Plot):
    moved = Signal(float)  # to this probability
    released = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._cutoffs: Cutoffs | None = None
        self._point: OperatingPoint | None = None
        self._name, self._by_precision, self.dragging = "", False, False
        self._guessing, self.handle, self._figures = pg.PlotCurveItem(), pg.ScatterPlotItem(size=15), pg.TextItem()
        self.handle.setZValue(1)
        for item in (self._guessing, self.handle, self._figures):
            self.item.addItem(item)
        self.item.setRange(xRange=(-0.04, 1.04), yRange=(-0.04, 1.05), padding=0)
        self.across.written = self.up.written = "{:.0%}".format
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.view.viewport().installEventFilter(self)

    def show_curve(self, cutoffs: Cutoffs | None, name: str) -> None:
        self._cutoffs, self._name = cutoffs, name
        self.restyle()

    def show_precision(self, wanted: int) -> None:
        self._by_precision = bool(wanted)
        self.restyle()

    def show_point(self, point: OperatingPoint) -> None:
        self._point = point
        if self._cutoffs is None:
            self.handle.clear()
            self._figures.setText("")
            return
        (across,), (up,) = self._placed(np.array([point.hits]), np.array([point.alarms]))
        self.handle.setData([across], [up])
        self._figures.setText("" if point.cutoff is None else f"Cut-off {percent(point.cutoff)}")
        above = (self._by_precision and up < 0.9) or up < 0.1
        self._figures.setAnchor((1.1 if across > 0.75 else -0.1, 1.1 if above else -0.1 - 0.6 * (across > 0.75)))
        self._figures.setPos(across, up)

    def restyle(self) -> None:
        colours, cutoffs = theme.colours(), self._cutoffs
        self.clear_curves()
        self.set_message("" if cutoffs else "No curve: it takes held-out rows of this class and of another.")
        roc_labels, precision_labels = ("False alarms (1 − specificity)", "Sensitivity"), ("Sensitivity", "Precision")
        self.set_labels(*(precision_labels if self._by_precision else roc_labels))
        self.set_title(self._name + (f": held-out AUC {figure_text(cutoffs.curve.area, 'auc')}" if cutoffs else ""))
        self.handle.setBrush(colours.surface)
        self.handle.setPen(self.pen(colours.accent, 3))
        self._figures.setColor(colours.text)
        self._guessing.setVisible(bool(cutoffs))
        if cutoffs:
            luck = [cutoffs.positives / cutoffs.curve.rows] * 2 if self._by_precision else [0, 1]
            self._guessing.setData([0, 1], luck, pen=pg.mkPen(colours.muted, style=Qt.PenStyle.DashLine))
            self.add_curve(*self._placed(cutoffs.hits, cutoffs.alarms), colours.accent, 2)
        if self._point:
            self.show_point(self._point)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or self._cutoffs is None:
            return False
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragging = True
            self.setFocus(Qt.FocusReason.MouseFocusReason)
            self._move_near(self.item.mapSceneToView(self.view.mapToScene(event.position().toPoint())))
            return True
        if self.dragging:
            self.dragging = False
            self.released.emit()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _STEPS.get(Qt.Key(event.key()))
        if step and self._cutoffs and self._point:
            alarms = self._cutoffs.alarms
            beside = np.searchsorted(alarms, self._point.alarms, "right" if step > 0 else "left") - (step > 0)
            self.moved.emit(self._cutoffs.probability(min(max(int(beside) + step, 0), len(alarms) - 1)))
        else:
            super().keyPressEvent(event)

    def _move_near(self, where: QPointF) -> None:
        assert self._cutoffs
        across, up = self._placed(self._cutoffs.hits, self._cutoffs.alarms)
        self.moved.emit(self._cutoffs.probability(int(np.hypot(across - where.x(), up - where.y()).argmin())))

    def _placed(self, hits: np.ndarray, alarms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        assert self._cutoffs
        positives, rows = self._cutoffs.positives, self._cutoffs.curve.rows
        if self._by_precision:
            return hits / positives, np.where(alarms > 0, hits / np.maximum(alarms, 1), 1)
        return (alarms - hits) / (rows - positives), hits / positives
