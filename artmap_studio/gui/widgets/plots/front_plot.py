"""Accuracy against size."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from artmap_studio.checklist.lists import Checklist, length, length_text
from artmap_studio.evolution.records import Candidate
from artmap_studio.gui import theme
from artmap_studio.gui.text import percent, percent_tick
from artmap_studio.gui.widgets.plots.axis import multiples, tick_step
from artmap_studio.gui.widgets.plots.plot import NO_RUN, Plot

Front = Sequence[Candidate]


class FrontPlot(Plot):
    """Sizes are on a log scale. With `pickable`, a click or the arrow keys pick a point."""

    picked = Signal(int)  # a place in the front

    def __init__(self, title: str = "Accuracy against size", pickable: bool = False) -> None:
        super().__init__(title, "Categories", "Validation accuracy")
        self._front: Front = ()
        self._title, self.measure = title, "Validation accuracy"  # as they are for networks
        self._chosen: int | None = None
        self._recommended: int | None = None
        self._others: Sequence[tuple[str, Front]] = ()
        self._dots = pg.ScatterPlotItem(size=6, pen=None)  # of the other fronts
        self.points = pg.ScatterPlotItem(hoverable=True, hoverSize=14, tip=self._tip)
        for points in (self._dots, self.points):
            points.setZValue(1)
            self.item.addItem(points)
        self.up.written, self.across.scale_note = percent_tick, "log scale"
        self._write_labels()
        if pickable:
            self.points.sigClicked.connect(self._on_click)
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def set_front(self, front: Front, chosen: int | None = None, recommended: int | None = None) -> None:
        self._front, self._chosen, self._recommended = front, chosen, recommended
        self.restyle()

    def set_overlays(self, others: Sequence[tuple[str, Front]]) -> None:
        """Other runs' fronts, by name. They must share their measures of size and quality."""
        self._others = others
        self.restyle()

    def restyle(self) -> None:
        colours, legend = theme.colours(), []
        shown = self._front or next((front for _, front in self._others), ())
        by_auc = bool(shown) and shown[0].auc is not None
        self.up.written, self.up.picture = "{:.3g}".format if by_auc else percent_tick, None
        self.set_title(self._title.replace("Accuracy", "AUC") if by_auc else self._title)
        of_lists = bool(shown) and isinstance(shown[0].network, Checklist)
        self.set_labels("Conditions" if of_lists else "Categories", "Validation AUC" if by_auc else self.measure)
        sizes, accuracies = _points(self._front)
        fills, widths = [colours.surface] * len(sizes), [8] * len(sizes)
        for place, name, colour in (
            (self._recommended, "Recommended", colours.good),
            (self._chosen, "Chosen", colours.accent),
        ):
            if place is not None and (name == "Recommended" or place != self._recommended):
                fills[place], widths[place] = colour, 13 if place == self._chosen else 10
                legend.append((name, colour))
        self.clear_curves()
        if len(sizes) > 1:
            self.add_curve(sizes, accuracies, colours.accent)
        pens = [self.pen(colours.accent if fill is colours.surface else fill) for fill in fills]
        self.points.setData(sizes, accuracies, brush=fills, pen=pens, size=widths, data=list(range(len(sizes))))
        self._dots.clear()
        for place, (name, front) in enumerate(self._others):
            colour = theme.class_colour(place + 1)
            self._dots.addPoints(*_points(front), brush=pg.mkBrush(colour))
            if len(front) > 1:
                self.add_curve(*_points(front), colour, 1)
            legend.append((name, colour))
        self.set_legend(legend)
        self._frame([*self._front, *(each for _, front in self._others for each in front)])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if step and self._chosen is not None and 0 <= self._chosen + step < len(self._front):
            self.picked.emit(self._chosen + step)
        else:
            super().keyPressEvent(event)

    def _frame(self, shown: Front) -> None:
        self.set_message("" if shown else NO_RUN)
        if not shown:
            return
        sizes, accuracies = _points(shown)
        left = min(sizes.min() - 0.08, math.log10(max(10 ** sizes.min() - 1, 1)) - 0.03)
        right = max(sizes.max() + 0.08, math.log10(10 ** sizes.max() + 1) + 0.03)
        margin = max(0.12 * np.ptp(accuracies), 0.005)
        top = min(accuracies.max() + margin, 1 + margin / 2)
        self.item.setRange(xRange=(left, right), yRange=(accuracies.min() - margin, top), padding=0)
        self.across.setTicks([[(math.log10(tick), f"{tick:,}") for tick in _size_ticks(10**left, 10**right)]])

    def _tip(self, x: float, y: float, data: int) -> str:
        each = self._front[data]
        if each.auc is not None:
            return f"{length_text(each.network)}: AUC {each.auc:.3f} on validation rows"
        return f"{length_text(each.network)} ({each.network.family_name.upper()}): {percent(y)} on validation rows"

    def _on_click(self, _: object, points: Any) -> None:
        self.picked.emit(int(points[0].data()))


def _size_ticks(low: float, high: float) -> list[int]:
    if high < 4 * low:  # the scale is nearly straight
        return [round(tick) for tick in multiples(low, high, tick_step(low, high, (high - low) / 5, whole=True))]
    factors = (1, 3) if high > 100 * low else (1, 2, 5) if high > 8 * low else (1, 1.5, 2, 3, 4, 6, 8)
    ticks = {int(factor * 10**power) for power in range(7) for factor in factors}
    return sorted(tick for tick in ticks if low <= tick <= high)


def _points(front: Front) -> tuple[np.ndarray, np.ndarray]:
    return np.log10([max(length(each.network), 1) for each in front]), np.array([each.quality for each in front])
