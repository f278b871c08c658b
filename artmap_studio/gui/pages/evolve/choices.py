"""The settings of the next run."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.arrangement import Arrangement
from artmap_studio.data.dataset import Dataset, Sources, encode
from artmap_studio.data.splitting.split import class_codes
from artmap_studio.evolution.goal import GOAL_NAMES
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui import theme
from artmap_studio.gui.pages.evolve import wording
from artmap_studio.gui.pages.evolve.directions import Directions
from artmap_studio.gui.rail import paint_glyph
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import tip
from artmap_studio.gui.widgets.basics import Card, Fold, Label, keyboard_focus, paint_panel
from artmap_studio.gui.widgets.form import SettingsForm
from artmap_studio.gui.widgets.plots.map_plot import MOST_POINTS, thinned

_DECLARED = {setting.name: setting for setting in Settings.declarations() if setting.name not in GOAL_NAMES}
_SAMPLING = ("sampling", "half_width", "confidence")
_UNEVEN = 2  # times as many rows in the largest class as in the smallest


@dataclass(frozen=True)
class SplitFacts:
    """What the open data means for the settings."""

    training_rows: int
    validation_rows: int
    classes: int
    imbalance: float
    preview: Dataset  # of a few training rows, to show before there is a run

    @classmethod
    def of(cls, arranged: Arrangement, job: Job) -> "SplitFacts":
        split, table = arranged.split, arranged.sources.table
        codes = class_codes(table, arranged.schema, split.train)
        counts, shown = np.bincount(codes), thinned(codes, MOST_POINTS)
        few, units = split.train[shown], split.units[0][shown]
        sample = replace(split, train=few, validation=few, test=few[:0], units=(units, units, units[:0]))
        preview = encode(replace(arranged, sources=Sources(table), split=sample), job=job)
        return cls(len(split.train), len(split.validation), len(counts), float(counts.max() / counts.min()), preview)


class _Shape(QAbstractButton):
    """A family, with a small picture of its categories."""

    def __init__(self, family: str, title: str) -> None:
        super().__init__(text=title.partition(" (")[0], checkable=True, autoExclusive=True)
        self.family = family
        self.setToolTip(tip(f"{title}. {_DECLARED['family'].help}"))
        self.setFont(theme.font(0.88))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("Gaussians") + 8, self.fontMetrics().height() + 48)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, chosen = theme.colours(), self.isChecked()
        ink = colours.accent if chosen else colours.text if self.underMouse() else colours.muted
        edge = QPen(ink if chosen or keyboard_focus(self) else colours.line, 2.5 if keyboard_focus(self) else 1)
        with QPainter(self) as painter:
            paint_panel(painter, self, theme.faded(colours.accent, 0.1 * chosen), edge, 6)
            paint_glyph(painter, self.family, QRectF(self.width() / 2 - 15, 7, 30, 30), ink.name())
            painter.setPen(ink)
            painter.drawText(self.rect().adjusted(0, 41, 0, 0), Qt.AlignmentFlag.AlignHCenter, self.text())


class Choices(QScrollArea):
    counted = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(widgetResizable=True)
        self._studio, self._counting = studio, Task(self)
        self._counted_for: tuple[object, ...] = ()
        self.facts: SplitFacts | None = None
        self.problem = ""  # why the open data cannot be trained on

        self.shapes = {name: _Shape(name, title) for name, title in (_DECLARED["family"].choices or {}).items()}
        row = QHBoxLayout()
        row.setSpacing(4)
        for shape in self.shapes.values():
            shape.toggled.connect(self._on_shape)
            row.addWidget(shape)
        self.directions = Directions(studio)
        apart = ("family", "balanced", "rising", "falling", *_SAMPLING)
        plain = [name for name, setting in _DECLARED.items() if not setting.advanced and name not in apart]
        advanced = [name for name, setting in _DECLARED.items() if setting.advanced]
        self.forms = [SettingsForm(studio.settings, names) for names in (plain, ["balanced"], _SAMPLING, advanced)]
        self.editors = {name: editor for form in self.forms for name, editor in form.editors.items()}
        label_width = max(self.fontMetrics().horizontalAdvance(_DECLARED[name].label) for name in plain)
        self.forms[2].rows.labelForField(self.editors["confidence"]).setMinimumWidth(label_width)
        for form in self.forms:
            form.changed.connect(studio.set_settings)
        self.uneven, self.implied = (Label("", "muted", scale=0.92, wrap=True) for _ in range(2))
        reset = QPushButton("Restore the defaults")
        reset.clicked.connect(self._reset)
        self.advanced = Fold("Advanced", _stacked(self.forms[3], reset))
        self._balance = _stacked(self.forms[1], self.uneven)
        self._sampling = Fold("Sampling", _stacked(self.forms[2], self.implied))

        card = Card("Shape of the categories")
        card.body.setSpacing(12)
        card.body.addLayout(row)
        for part in (self.forms[0], self.directions, self._balance, self._sampling, self.advanced):
            card.body.addWidget(part)
        card.body.addStretch()
        self.setWidget(card)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        widest = max(self.editors[name].sizeHint().width() for name in _DECLARED if _DECLARED[name].kind is bool)
        self.setFixedWidth(max(widest, row.sizeHint().width()) + 26 + self.verticalScrollBar().sizeHint().width())
        studio.settings_changed.connect(self._refresh)
        studio.plan_changed.connect(self._refresh)
        studio.arranged.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            self._counted_for = ()  # so as not to hold a table that was closed
            return
        arranged, problem = self._studio.arrangement, self._studio.arranger.problem
        if (arranged, problem) != self._counted_for:
            self._counted_for = (arranged, problem)
            self._counting.cancel()
            if arranged:
                self._counting.start(lambda job: SplitFacts.of(arranged, job), self._take, self._take)
            self._take(problem)
        self._show()

    def _take(self, found: SplitFacts | UserError | None) -> None:
        self.facts = found if isinstance(found, SplitFacts) else None
        self.problem = str(found) if isinstance(found, UserError) else ""
        self._show()
        self.counted.emit()

    def _show(self) -> None:
        settings, facts = self._studio.settings, self.facts
        self.shapes[settings.family].setChecked(True)
        for form in self.forms:
            if form.value != settings:
                form.set_value(settings)
        self.directions.setVisible(_DECLARED["rising"].applies(settings))
        imbalance = facts.imbalance if facts else 1
        self._balance.setVisible(
            _DECLARED["balanced"].applies(settings) and (imbalance >= _UNEVEN or settings.balanced)
        )
        uneven = f"The largest class has {imbalance:,.0f} times the rows of the smallest."
        allowed = facts and facts.classes == 2 and settings.aim == "auto" and not settings.balanced
        self.uneven.setText(uneven + " The cut-off will allow for that, even without this tick." * bool(allowed))
        self.uneven.setVisible(imbalance >= _UNEVEN)
        self._sampling.setVisible(_DECLARED["sampling"].applies(settings))
        self.implied.setText(wording.sampling(settings, facts.validation_rows if facts else None))

    def _on_shape(self) -> None:
        if family := next((name for name, shape in self.shapes.items() if shape.isChecked()), None):
            settings = self._studio.settings
            method = "refined" if family == "checklist" else settings.method  # no other makes checklists
            self._studio.set_settings(replace(settings, family=family, method=method))

    def _reset(self) -> None:
        self._studio.set_settings(Settings())


def _stacked(*widgets: QWidget) -> QWidget:
    holder = QWidget()
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    return holder
