"""A report as a table and as a chart."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QFrame, QTableView

from artmap_studio.experiments.report import Chart, Numbers, Report, Values
from artmap_studio.gui import theme
from artmap_studio.gui.text import one_line, tip
from artmap_studio.gui.widgets.copying import Copier
from artmap_studio.gui.widgets.plots.plot import Plot

_Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_MEASURED_ROWS = 100  # that set a column's width


@dataclass(frozen=True)
class _Shown:
    title: str
    text: Callable[[int], str]
    right: bool = False
    muted: bool = False


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.shown: list[_Shown] = []
        self.rows = 0

    def show(self, report: Report | None) -> None:
        shown = []
        for column in report.columns if report else ():
            if not isinstance(column, Numbers):
                shown.append(_Shown(column.title, column.text))
                continue
            shown.append(_Shown(column.title, column.ours, right=True))
            if column.published:
                shown.append(_Shown("(paper)", column.theirs, muted=True))
        rows = report.row_count if report else 0
        if rows == self.rows and [each.title for each in shown] == [each.title for each in self.shown]:
            self.shown = shown  # the scroll position and the selection stay
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, len(shown) - 1))
        else:
            self.beginResetModel()
            self.shown, self.rows = shown, rows
            self.endResetModel()

    def rowCount(self, parent: _Index = _TOP) -> int:
        return self.rows

    def columnCount(self, parent: _Index = _TOP) -> int:
        return len(self.shown)

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        column = self.shown[index.column()]
        if role == _Role.DisplayRole:
            return one_line(column.text(index.row()))
        if role == _Role.ToolTipRole and not (column.right or column.muted):
            return tip(column.text(index.row()))
        if role == _Role.TextAlignmentRole:
            return _side(column) | _Align.AlignVCenter
        return theme.colours().muted if role == _Role.ForegroundRole and column.muted else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.shown):
            return None
        if role == _Role.TextAlignmentRole:
            return _side(self.shown[section]) | _Align.AlignBottom
        return "\n".join(_two_lines(self.shown[section].title)) if role == _Role.DisplayRole else None


def _side(column: _Shown) -> Qt.AlignmentFlag:
    return _Align.AlignRight if column.right else _Align.AlignLeft


def _two_lines(title: str) -> list[str]:
    """Broken where that leaves it narrowest, unless it is short."""
    words = title.split()
    breaks = ([" ".join(words[:at]), " ".join(words[at:])] for at in range(1, len(words)))
    return [title] if len(title) < 9 else min(breaks, key=lambda lines: max(map(len, lines)), default=[title])


class ReportTable(QTableView):
    """The paper's figures have muted columns of their own, so that ours line up."""

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.copier = Copier(self)
        self.setAccessibleName("Results of the experiment")
        self.setFont(theme.font(0.92))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self._widths: list[int] = []

    def show_report(self, report: Report | None) -> None:
        self._model.show(report)
        advance, rows = self.fontMetrics().horizontalAdvance, range(min(self._model.rows, _MEASURED_ROWS))
        self._widths = [
            min(max(map(advance, [*_two_lines(column.title), *map(column.text, rows)])) + 11, 240)
            for column in self._model.shown
        ]
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        spare = max(self.viewport().width() - sum(self._widths), 0) // max(len(self._widths), 1)
        for place, width in enumerate(self._widths):
            self.setColumnWidth(place, width + spare)


class ReportChart(Plot):
    """A dot for each of our figures, with a bar of one standard deviation either way, and a ring for the paper's."""

    def __init__(self) -> None:
        super().__init__()
        self._chart: Chart | None = None
        self._dots = pg.ScatterPlotItem(size=7)
        self._dots.setZValue(1)
        self.item.addItem(self._dots)
        self.item.invertY(True)

    def show_chart(self, chart: Chart | None) -> None:
        self._chart = chart
        self.restyle()

    def restyle(self) -> None:
        self.clear_curves()
        self._dots.clear()
        chart = self._chart
        if chart is None:
            return
        known = any(
            value is not None for series in chart.series for value in (*series.values, *(series.published or ()))
        )
        self.set_message("" if known else "Waiting for the first run")
        self.set_title("● ours   ○ the paper's" if chart.series[0].published else "Mean and spread")
        self.set_labels(chart.axis, "")
        colours = theme.series_colours() if len(chart.series) <= 3 else map(theme.class_colour, count())
        coloured = list(zip(chart.series, colours, strict=False))
        self.set_legend([(series.name, colour) for series, colour in coloured])
        # Names often differ only at their ends.
        names = (name if len(name) <= 24 else f"{name[:9]}…{name[-14:]}" for name in chart.rows)
        self.up.setTicks([list(enumerate(map(one_line, names)))])
        self.item.setYRange(-0.6, len(chart.rows) - 0.4, padding=0)
        for place, (series, colour) in enumerate(coloured):
            heights = np.arange(len(chart.rows)) + 0.6 * ((place + 0.5) / len(chart.series) - 0.5)
            if series.spreads:
                values, spreads = np.array(series.values, float), np.array(series.spreads, float)
                self._join(values - spreads, values + spreads, heights, theme.faded(colour, 0.7), 2)
            if series.published:
                self._join(series.values, series.published, heights, theme.faded(colour, 0.35), 1)
                self._dot(series.published, heights, colour, theme.colours().surface)
            self._dot(series.values, heights, colour, colour)

    def _dot(self, values: Values, heights: np.ndarray, edge: QColor, fill: QColor) -> None:
        across = np.array(values, float)
        known = np.isfinite(across)
        self._dots.addPoints(across[known], heights[known], pen=pg.mkPen(edge, width=1.3), brush=pg.mkBrush(fill))

    def _join(self, starts: Any, ends: Any, heights: np.ndarray, colour: QColor, width: int) -> None:
        pairs = np.array([starts, ends], float).T
        known = np.isfinite(pairs).all(axis=1)
        self.add_curve(pairs[known].ravel(), heights[known].repeat(2), colour, width, connect="pairs")
