"""Rows as points and categories as outlines, in a plane."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QToolTip, QWidget

from artmap_studio.data.encoding.encoder import Feature
from artmap_studio.gui import theme
from artmap_studio.gui.text import tip
from artmap_studio.gui.widgets.plots.axis import Axis, multiples, round_step, tick_step
from artmap_studio.gui.widgets.plots.painting import guarded
from artmap_studio.gui.widgets.plots.plot import Plot

MOST_POINTS = 1500
MOST_OUTLINES = 250
_FEW = 30  # outlines; more are drawn thin and unfilled, which is clearer and much quicker
_STAMP = 8  # the side of a dot's picture
_UNIT = QRectF(0, 0, 1, 1)


class _UnitAxis(Axis):
    """Positions are encoded values, and ticks are round numbers in the column's own units."""

    feature: Feature | None = None

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        feature = self.feature
        if feature is None:
            return super().tickValues(low, high, size)
        if feature.kind != "number":
            return [(1, [0.0, 1.0])]
        gap = self.tick_room() * (high - low) / max(size, 1)
        if len(feature.knots) == 2:
            first, last = feature.knots
            values = multiples(first, last, tick_step(first, last, max(gap, 1e-3) * (last - first), feature.whole))
        else:  # a bent scale: the roundest number in each stretch
            edges = feature.to_units(np.linspace(0, 1, int(1 / max(gap, 0.02)) * 2 + 2))
            values = np.array([_roundest(*pair) for pair in zip(edges[:-1:2], edges[1::2], strict=True)])
            if feature.whole:
                values = np.unique(np.round(values))
                values = values[np.diff(feature.from_units(values), prepend=-1) > gap / 2]
        return [(1, feature.from_units(values).tolist())]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.feature is None:
            return super().tickStrings(values, scale, spacing)
        if self.feature.kind != "number":
            return ["yes" if value else "no" for value in values]
        tiny = 1e-12 * (self.feature.knots[-1] - self.feature.knots[0])
        numbers = (value if abs(value) > tiny else 0 for value in self.feature.to_units(values))
        return [self.feature.shown(number, "{:,.9g}".format) for number in numbers]


def _roundest(low: float, high: float) -> float:
    step = 10 * round_step(max(high - low, 1e-300))
    for _ in range(4):
        for part in (step, step / 2):
            if (value := np.ceil(low / part) * part) <= high:
                return float(value)
        step /= 10
    return low


class _Layer(pg.GraphicsObject):
    def boundingRect(self) -> QRectF:
        return QRectF(-100, -100, 200, 200)


class _Points(_Layer):
    def __init__(self) -> None:
        super().__init__()
        self.by_class: list[tuple[int, QPolygonF]] = []

    @guarded
    def paint(self, painter: QPainter, _: object, screen: QWidget | None = None) -> None:
        to_screen, few = painter.transform(), sum(points.size() for _, points in self.by_class) < 500
        opacity, width = (0.75, 5.5) if few else (0.55, 4)
        painter.resetTransform()
        for label, points in self.by_class:
            colour, places = theme.class_colour(label, opacity), to_screen.map(points)
            if screen is None:  # in a saved plot they are shapes
                _draw_dots(painter, places, colour, width)
                continue
            stamp = _stamp(colour.rgba(), width, screen.devicePixelRatioF())  # several times quicker
            for corner in places.translated(-_STAMP / 2, -_STAMP / 2).toList():
                painter.drawImage(corner, stamp)


def _draw_dots(painter: QPainter, places: QPolygonF, colour: QColor, width: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    painter.drawPoints(places)


@lru_cache(2048)
def _stamp(rgba: int, width: float, ratio: float) -> QImage:
    stamp = QImage(QSize(_STAMP, _STAMP) * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(0)
    with QPainter(stamp) as painter:
        _draw_dots(painter, QPolygonF([QPointF(_STAMP / 2, _STAMP / 2)]), QColor.fromRgba(rgba), width)
    return stamp


class _Outlines(_Layer):
    def __init__(self) -> None:
        super().__init__()
        self.shapes = np.zeros((0, 5, 2))
        self.labels = np.zeros(0, int)
        self.highlight: int | None = None

    def polygon(self, category: int) -> QPolygonF:
        return pg.functions.arrayToQPolygonF(*self.shapes[category].T)

    def drawn(self) -> list[int]:
        return thinned(self.labels, MOST_OUTLINES).tolist()

    @guarded
    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen, few, lit = painter.transform(), len(self.labels) <= _FEW, self.highlight
        lit = lit if lit is not None and lit < len(self.labels) else None
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for category in self.drawn() + ([] if lit is None else [lit]):
            label, strong = int(self.labels[category]), category == lit
            pen = QPen(
                theme.class_colour(label, 1 if lit is None or strong else 0.3), 3 if strong else 1.6 if few else 1
            )
            pen.setCosmetic(len(self.labels) > 3 * _FEW and not strong)  # the quickest, but faint at 200%
            painter.setPen(pen)
            filled = strong or (few and lit is None)
            painter.setBrush(theme.class_colour(label, 0.14 if strong else 0.07) if filled else Qt.BrushStyle.NoBrush)
            shape = to_screen.map(self.polygon(category))
            if (box := shape.boundingRect()).width() + box.height() < 6:  # a category of one row has no extent
                painter.drawRect(box.adjusted(-3, -3, 3, 3))
            else:
                painter.drawPolygon(shape)


def thinned(labels: np.ndarray, most: int) -> np.ndarray:
    """About `most` places at the most, the same each time, with some of even the rarest class."""
    if len(labels) <= most:
        return np.arange(len(labels))
    counts = np.bincount(labels)
    least = most / 4 / np.count_nonzero(counts)
    chance = np.maximum(0.85 * most / len(labels), least / np.maximum(counts, 1)).astype(np.float32)
    return np.flatnonzero(np.random.default_rng(0).random(len(labels), np.float32) < chance[labels])


class MapPlot(Plot):
    """Takes coordinates, so it serves a projection as well as two features. It shows the unit square by default."""

    category_clicked = Signal(int)

    def __init__(self, title: str) -> None:
        super().__init__(title, axis=_UnitAxis)
        self._image, self._points, self._outlines = pg.ImageItem(), _Points(), _Outlines()
        for layer in (self._image, self._points, self._outlines):
            self.item.addItem(layer, ignoreBounds=True)
        self.view.scene().sigMouseClicked.connect(self._on_click)
        self._classes: Sequence[str] = ()
        self.set_plane("", "")

    def set_plane(self, across: Feature | str, up: Feature | str, area: QRectF = _UNIT) -> None:
        """Each axis is a feature, with ticks in its units, or only a name."""
        for axis, feature in ((self.across, across), (self.up, up)):
            axis.feature, axis.picture = None if isinstance(feature, str) else feature, None
            axis.scale_note = "uneven scale" if axis.feature and len(axis.feature.knots) > 2 else ""
            axis.update()
        self.set_labels(*(each if isinstance(each, str) else each.name for each in (across, up)))
        self.item.setRange(area, padding=0.07)

    def set_classes(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self.set_legend([(name, theme.class_colour(place)) for place, name in enumerate(classes)])

    def set_points(self, points: np.ndarray, labels: np.ndarray) -> None:
        """(rows, 2) coordinates and each row's class. They are thinned to MOST_POINTS."""
        kept = thinned(labels, MOST_POINTS)
        points, labels = points[kept].astype(float), labels[kept]
        counts = np.bincount(labels)
        self._points.by_class = [  # the rarest on top
            (label, pg.functions.arrayToQPolygonF(*points[labels == label].T))
            for label in np.argsort(-counts)[: np.count_nonzero(counts)].tolist()
        ]
        self._points.update()

    def set_outlines(self, shapes: np.ndarray, labels: np.ndarray) -> None:
        """(categories, points, 2) polygons and each one's class. About MOST_OUTLINES are drawn at the most."""
        # A feature of little relevance makes a shape huge, and only its part near the plot matters.
        self._outlines.shapes, self._outlines.labels = np.clip(shapes, -50, 50).astype(float), labels
        self._outlines.update()

    def set_highlight(self, category: int | None) -> None:
        self._outlines.highlight = category
        self._outlines.update()

    def set_background(self, rgba: np.ndarray | None, area: QRectF = _UNIT) -> None:
        """A uint8 picture of (rows, columns, 4) under the points. Its first row is at the bottom."""
        self._image.setVisible(rgba is not None)
        if rgba is not None:
            self._image.setImage(rgba, autoLevels=False)
            self._image.setRect(area)

    def event(self, event: QEvent) -> bool:
        """A tooltip names the category, as colour alone cannot tell many classes apart."""
        if isinstance(event, QHelpEvent):
            category = self._category_at(self.view.mapToScene(self.view.mapFromGlobal(event.globalPos())))
            if category is not None and (label := self._outlines.labels[category]) < len(self._classes):
                QToolTip.showText(event.globalPos(), tip(f"Category {category + 1}: {self._classes[label]}"), self)
                return True
        return super().event(event)

    def _on_click(self, event: Any) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (category := self._category_at(event.scenePos())) is not None
        ):
            self.category_clicked.emit(category)

    def _category_at(self, spot: QPointF) -> int | None:
        """The smallest outline around a point of the scene."""
        where = self.item.mapSceneToView(spot)
        shapes = {category: self._outlines.polygon(category) for category in self._outlines.drawn()}
        around = {
            category: shape.boundingRect().width() * shape.boundingRect().height()
            for category, shape in shapes.items()
            if shape.containsPoint(where, Qt.FillRule.OddEvenFill)
        }
        return min(around, key=around.__getitem__, default=None)
