"""A plot's axis, and the round numbers for its ticks."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF

from artmap_studio.gui import theme
from artmap_studio.gui.widgets.plots.painting import guarded


class Axis(pg.AxisItem):
    """One level of ticks. `whole` keeps to whole numbers, and `written` turns a value into its text."""

    paint = guarded(pg.AxisItem.paint)  # it asks for the ticks and their texts

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.whole = False
        self.scale_note = ""  # for the label, if the scale is not linear
        self.written: Callable[[float], str] = lambda value: f"{value:,.10g}"
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=theme.font(0.9), tickTextOffset=5, tickAlpha=255, maxTickLevel=0)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        if not 0 < (span := abs(high - low)) < float("inf"):
            return []
        least = span / max(size / self.tick_room(), 4 if self.whole else 2)
        return [(tick_step(min(low, high), max(low, high), least, self.whole), 0)]

    def boundingRect(self) -> QRectF:
        """pyqtgraph drops a number that sticks out of this, as one at either end of a short axis does."""
        return super().boundingRect().adjusted(*((0, -6, 0, 6) if self.orientation == "left" else (-15, 0, 9, 0)))

    def tick_room(self) -> float:
        """The fewest pixels from one tick to the next."""
        return QFontMetricsF(theme.font()).height() * (1.7 if self.orientation == "left" else 3.6)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return [self.written(10**value) for value in values]
        return [self.written(round(value / spacing) * spacing + 0.0) for value in values]


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 ... (or 0.1, 0.2 ...) that is no less than this."""
    power = 10.0 ** int(f"{least:e}".partition("e")[2])
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-6))


def tick_step(low: float, high: float, least: float, whole: bool = False) -> float:
    """A round step of at least `least`, or less if that leaves under two ticks, as one alone gives no scale."""
    step = round_step(min(least, high - low))
    while len(multiples(low, high, step)) < 2 and step > (high - low) / 4:
        step = round_step(0.3 * step)
    return max(step, 1) if whole else step


def multiples(low: float, high: float, step: float) -> np.ndarray:
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
