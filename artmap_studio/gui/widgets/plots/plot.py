"""The plot that all others build on."""

import html
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QMargins, QPoint, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFontMetricsF, QGuiApplication, QImage, QPainter, QPen, QResizeEvent, QShowEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsGridLayout, QMenu, QSizePolicy, QToolButton, QWidget

from artmap_studio.base.files import atomic_write
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.text import one_line, tip
from artmap_studio.gui.widgets.basics import Card, keep_room
from artmap_studio.gui.widgets.plots.axis import Axis
from artmap_studio.gui.widgets.plots.caption import Caption, Legend
from artmap_studio.gui.widgets.plots.painting import guarded

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")
_LEAST_FIGURE, _FIGURE_MARGIN = QSize(520, 380), 16
NO_RUN = "Fills in during a run"


class _Canvas(pg.GraphicsView):
    @guarded
    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """When the window is resized, its plots follow one at a time."""
        if self.isVisible():
            in_turn(self.fit)
        else:
            self.fit()

    def fit(self) -> None:
        super().resizeEvent(None)


class Plot(Card):
    """A card with a title, a legend, labelled axes and a menu that saves it. Add graphics to `item`, a ViewBox.

    All text given to it is plain. Override `restyle` to colour items: it runs again when the palette changes.
    Plots are slow to lay out and paint, so each comes into sight in a turn of its own.
    """

    def __init__(self, title: str = "", across: str = "", up: str = "", axis: type[Axis] = Axis) -> None:
        super().__init__()
        self.across: Any = axis("bottom")
        self.up: Any = axis("left")
        self.item, self.view = pg.ViewBox(enableMouse=False, enableMenu=False), _Canvas(background=None)
        self._caption, self._labels, self._message = Caption(), (across, up, "", ""), pg.TextItem(anchor=(0.5, 0.5))
        self._message.setParentItem(self.item)
        self.curves: list[pg.PlotCurveItem] = []
        self._spare_curves: list[pg.PlotCurveItem] = []
        self._concealed = self._palette_changed = False
        self.item.sigResized.connect(self._centre_message)
        self._lay_out()
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setAcceptDrops(False)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.view.setMinimumSize(150, 110)
        keep_room(self.view)
        self.body.setContentsMargins(8, 8, 6, 6)
        self.body.addWidget(self.view, 1)

        self.menu = QMenu(self)
        self.menu.addAction("Save as PNG…", self._save_png)
        self.menu.addAction("Save as SVG…", self._save_svg)
        self.menu.addAction("Copy picture", self._copy_picture)
        self.keep_dark = self.menu.addAction("Keep the dark colours")
        self.keep_dark.setCheckable(True)
        self.menu_button = QToolButton(self, autoRaise=True)
        self.menu_button.setText("…")
        self.menu_button.setToolTip("Save or copy this plot")
        self.menu_button.setAccessibleName("Save or copy this plot")
        self.menu_button.setFixedSize(24, 20)
        self.menu_button.clicked.connect(self._drop_menu)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)
        self.set_title(title)
        self._style_frame()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(320, 220)

    def set_title(self, title: str) -> None:
        self._caption.title = one_line(title, 200)
        self.setAccessibleName(title)
        self.set_legend(self._caption.legend)

    def set_legend(self, legend: Legend) -> None:
        """(name, colour) pairs, shown beside or under the title."""
        self._caption.legend = legend
        self._fit_caption(self.width() - 24)

    def _fit_caption(self, width: int) -> None:
        caption = self._caption
        top = max((corner.y() for corner, *_ in caption.entries(width)), default=0)
        if self._grid.rowMaximumHeight(0) != (height := top + caption.line + 6):
            self._grid.setRowFixedHeight(0, height)
        caption.update()

    def set_hint(self, text: str) -> None:
        """A tooltip for the title."""
        self._caption.setToolTip(tip(text))

    def set_labels(self, across: str, up: str) -> None:
        if (labels := (across, up, self.across.scale_note, self.up.scale_note)) != self._labels:
            self._labels = labels
            self._write_labels()

    def _write_labels(self) -> None:
        across, up = self._labels[:2]
        for axis, text, most in ((self.across, across, 60), (self.up, up, 36)):
            axis.label.setFont(theme.font(0.9))
            note = f" ({axis.scale_note})" * bool(text and axis.scale_note)
            text = one_line(text, most - len(note)) + note
            axis.setLabel(html.escape(text), color=theme.colours().muted.name())

    def set_message(self, text: str) -> None:
        """Say in the middle why there is nothing to see. While it does, the axes have no numbers."""
        self._message.setText(text)
        for axis in (self.across, self.up):
            if axis.style["showValues"] == bool(text):
                axis.setStyle(showValues=not text)
                axis.setGrid(False if text or axis is self.across else 90)

    def pen(self, colour: QColor, width: float = 1.5) -> QPen:
        """pyqtgraph's widths are in the screen's own pixels, which would halve them at 200%."""
        return pg.mkPen(colour, width=width * self.devicePixelRatioF())

    def add_curve(self, x: Any, y: Any, colour: QColor, width: float = 1.5, **look: object) -> None:
        """`look` is more of PlotCurveItem's options. A NaN leaves a gap."""
        if not self._spare_curves:
            self._spare_curves.append(pg.PlotCurveItem())
            self.item.addItem(self._spare_curves[0])
        self.curves.append(curve := self._spare_curves.pop(0))
        if len(x) == 1:  # a short dash, as one point makes no line
            x, y = [x[0], x[0] + 0.1], [y[0], y[0]]
        # Qt is slow to stroke a long, thick, smooth line in one piece. In a bold one, the joins would show.
        curve.setSegmentedLineMode("on" if len(x) > 50 and 1 < width < 2 else "off")
        look = {"pen": self.pen(colour, width), "connect": "finite"} | look
        curve.setData(np.array(x, float), np.array(y, float), **look)

    def clear_curves(self) -> None:
        """Their items are used again, as making one takes longer than drawing it."""
        for curve in self.curves:
            curve.setData([], [])
        self.curves, self._spare_curves = [], self.curves + self._spare_curves

    def conceal(self) -> None:
        """Show nothing until `reveal`."""
        self._concealed = True
        self.view.hide()

    def reveal(self) -> None:
        self._concealed = False
        if self.view.isHidden():
            in_turn(self._appear)

    def restyle(self) -> None:
        """Give the items their colours from `theme.colours()`."""

    def image(self, suffix: str) -> bytes:
        """A figure for a document, light and with margins: a ".svg" file, or else a PNG at twice the size."""
        shown = self.view.size()
        try:
            with nullcontext() if self.keep_dark.isChecked() else theme.on_paper():
                self._redraw(shown.expandedTo(_LEAST_FIGURE).expandedTo(QSize(self._caption.title_width + 40, 0)))
                return self._figure(suffix)
        finally:
            self._redraw(shown)

    def _redraw(self, size: QSize) -> None:
        self._style_frame()
        self.restyle()
        self.view.resize(size)
        self.view.fit()
        self._fit_caption(size.width() - 10)
        self.view.grab()  # an axis finds its width only as it is painted
        self._grid.activate()

    def _figure(self, suffix: str) -> bytes:
        buffer, size = QBuffer(), self.view.size().grownBy(QMargins(*[_FIGURE_MARGIN] * 4))
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if suffix.lower() == ".svg":
            drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
            drawing.setOutputDevice(buffer)
            drawing.setSize(size)
            drawing.setResolution(self.logicalDpiX())
            drawing.setViewBox(QRect(QPoint(), size))
            drawing.setTitle(self._caption.title)
            self._render(drawing)
        else:
            picture = QImage(size * 2, QImage.Format.Format_RGB32)
            picture.setDevicePixelRatio(2)
            # Lines are as many pixels wide whatever they are drawn on, so they would come out too thin.
            pens = {curve: curve.opts["pen"] for curve in self.curves}
            for curve, pen in pens.items():
                wider = QPen(pen)
                wider.setWidthF(2 * pen.widthF() / self.devicePixelRatioF())
                curve.setPen(wider)
            self._render(picture)
            for curve, pen in pens.items():
                curve.setPen(pen)
            picture.save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.view.hide()
            in_turn(self._appear)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._palette_changed = True
            self.view.hide()
            in_turn(self._appear)
        super().changeEvent(event)

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.menu_button.move(self.width() - self.menu_button.width() - 5, 5)
        self.menu_button.raise_()
        self.set_legend(self._caption.legend)

    def _appear(self) -> None:
        if self.isVisible() and not self._concealed:
            if self._palette_changed:
                self._palette_changed = False
                self._style_frame()
                self.restyle()
            self.view.show()

    def _lay_out(self) -> None:
        """pyqtgraph's PlotItem does this too, but its hidden menus make a page of plots slow to build."""
        frame = pg.GraphicsWidget()
        self._grid = QGraphicsGridLayout(frame)
        self._grid.setContentsMargins(0, 0, 10, 0)
        self._grid.setSpacing(0)
        self._grid.addItem(self._caption, 0, 0, 1, 2)
        self._grid.addItem(self.up, 1, 0)
        self._grid.addItem(self.item, 1, 1)
        self._grid.addItem(self.across, 2, 1)
        self._grid.setRowStretchFactor(1, 100)
        self._grid.setColumnStretchFactor(1, 100)
        self.across.setHeight(2 * QFontMetricsF(theme.font(0.9)).height() + 8)
        for axis in (self.across, self.up):
            axis.linkToView(self.item)
            axis.setFlag(axis.GraphicsItemFlag.ItemNegativeZStacksBehindParent)
        self.view.setCentralItem(frame)

    def _style_frame(self) -> None:
        colours = theme.colours()
        self.view.setBackground(colours.surface)
        self._message.setColor(colours.muted)
        for axis in (self.across, self.up):
            axis.setPen(colours.line)
            axis.setTickPen(theme.mix(colours.surface, colours.line, 0.5))
            axis.setTextPen(colours.muted)
            axis.setZValue(-1000)
        self.up.setGrid(90 if self.up.style["showValues"] else False)
        self._write_labels()

    def _centre_message(self) -> None:
        self._message.setPos(self.item.rect().center())

    def _render(self, device: Any) -> None:
        area = QRectF(self.view.rect())
        exported = [item for item in self.view.scene().items() if hasattr(item, "setExportMode")]
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(area.adjusted(0, 0, 2 * _FIGURE_MARGIN, 2 * _FIGURE_MARGIN), theme.colours().surface)
            for item in exported:  # so that points are shapes, not pictures
                item.setExportMode(True, {"antialias": True})
            self.view.scene().prepareForPaint()
            self.view.scene().render(painter, area.translated(_FIGURE_MARGIN, _FIGURE_MARGIN), area)
            for item in exported:
                item.setExportMode(False)

    def _drop_menu(self) -> None:
        self._open_menu(self.menu_button.geometry().bottomLeft())

    def _open_menu(self, where: QPoint) -> None:
        self.keep_dark.setVisible(theme.colours().dark)
        self.menu.popup(self.mapToGlobal(where))

    def _copy_picture(self) -> None:
        QGuiApplication.clipboard().setImage(QImage.fromData(self.image(".png")))

    def _save_png(self) -> None:
        self._ask_to_save("PNG picture", ".png")

    def _save_svg(self) -> None:
        self._ask_to_save("SVG drawing", ".svg")

    def _ask_to_save(self, kind: str, suffix: str) -> None:
        name = one_line(self._caption.title or "plot", 40) + suffix
        window = self.window()  # a run may end, and this plot go, while the dialog is open
        QTimer.singleShot(0, window, partial(_save_as, window, name, {kind: (suffix,)}, self.image(suffix)))


def _save_as(window: QWidget, name: str, kinds: Mapping[str, tuple[str, ...]], data: bytes) -> None:
    def write(path: Path, _: object) -> None:
        with atomic_write(path) as file:
            file.write(data)

    if path := dialogs.save_file(window, "Save the plot", name, kinds):
        saving = Task(window)
        saving.ended.connect(saving.deleteLater)
        saving.start(partial(write, path))
