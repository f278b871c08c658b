"""Quality and size against the setting that an experiment varied."""

from collections.abc import Sequence
from itertools import count

import numpy as np
import pyqtgraph as pg

from artmap_studio.experiments.report import Series, Sweep
from artmap_studio.gui import theme
from artmap_studio.gui.text import one_line
from artmap_studio.gui.widgets.plots.plot import Plot

_MOST_NAMED = 9  # lines in the legend


class SweepPlot(Plot):
    """A line for each series, with a bar of one standard deviation either way where it has one."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._sweep: Sweep | None = None
        self._series: Sequence[Series] = ()
        self._named = True
        self.dots = pg.ScatterPlotItem(size=6, pen=None)
        self.dots.setZValue(1)
        self.item.addItem(self.dots)

    def show_series(self, sweep: Sweep, series: Sequence[Series], axis: str, named: bool = True) -> None:
        self._sweep, self._series, self._named = sweep, series, named
        self.set_labels(sweep.setting, axis)
        self.restyle()

    def restyle(self) -> None:
        self.clear_curves()
        self.dots.clear()
        if (sweep := self._sweep) is None:
            return
        places = _spaced(np.array(sweep.places))
        colours = theme.series_colours() if len(self._series) <= 3 else map(theme.class_colour, count())
        coloured = list(zip(self._series, colours, strict=False))
        self.set_legend([(series.name, colour) for series, colour in coloured[:_MOST_NAMED]] * self._named)
        self.across.setTicks([list(zip(places, (one_line(label, 12) for label in sweep.labels), strict=True))])
        self.item.setXRange(places.min(), places.max(), padding=0.08)
        for series, colour in coloured:
            values = np.array(series.values, float)
            known = np.isfinite(values)
            self.dots.addPoints(places[known], values[known], brush=pg.mkBrush(colour))
            if known.sum() > 1:
                self.add_curve(places[known], values[known], colour)
            if series.spreads:
                spreads = np.nan_to_num(np.array(series.spreads, float))[known]
                ends = np.column_stack([values[known] - spreads, values[known] + spreads]).ravel()
                self.add_curve(places[known].repeat(2), ends, theme.faded(colour, 0.5), 1, connect="pairs")
        self.set_message("" if len(self.dots.data) else "Waiting for the first run")


def _spaced(places: np.ndarray) -> np.ndarray:
    """Values such as 0.001, 0.01 and 0.1 go on a log scale."""
    return np.log10(places) if places.min() > 0 and places.max() >= 30 * places.min() else places
