"""The checklist, the network and the voters side by side, and the other sizes that the run on show found."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from artmap_studio.evaluate.kinds import KINDS, advice, kind_of, settings_for
from artmap_studio.evaluate.measure import measure_of
from artmap_studio.evaluate.parts import judged_rows, judged_scores
from artmap_studio.evaluate.statements import capitalised, estimate_text
from artmap_studio.evaluate.verdict import size_text
from artmap_studio.gui import theme
from artmap_studio.gui.state.session import KeptRun
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import one_line, tip
from artmap_studio.gui.widgets.basics import Card, Label, paint_panel
from artmap_studio.gui.widgets.plots.front_plot import FrontPlot
from artmap_studio.model.scoring.scores import MEASURES

_MAKE = {"checklist": "Make a checklist", "network": "Make a network", "vote": "Try for more accuracy"}
_PICK = "Click a point to use that size."
_FIGURES = 5


class ModelCard(Card):
    def __init__(self, kind: str) -> None:
        super().__init__()
        self._kind, self._on_show = kind, False
        self.run_name, self.button = Label("", "muted", elide=True), QPushButton()
        self.figures = [(Label("", "muted"), Label("", elide=True)) for _ in range(_FIGURES)]
        top, table = QHBoxLayout(), QGridLayout()
        top.addWidget(Label(KINDS[kind][0], scale=1.15, bold=True))
        top.addWidget(self.run_name, 1)
        table.setVerticalSpacing(2)
        table.setHorizontalSpacing(theme.GAP)
        table.setColumnStretch(1, 1)
        for row, (name, value) in enumerate(self.figures):
            table.addWidget(name, row, 0)
            table.addWidget(value, row, 1)
        self.body.setSpacing(4)
        self.body.addLayout(top)
        self.body.addWidget(Label(KINDS[kind][1], "muted", scale=0.9, elide=True))
        self.body.addLayout(table)
        self.body.addWidget(self.button)

    def show_run(self, kept: KeptRun | None, current: KeptRun, can_start: bool) -> None:
        self._on_show = kept is current
        # A chosen cut-off belongs to one run, so only the AUC and the balanced accuracy compare with its siblings'.
        measure = measure_of(current.run).replace("auc", "balanced_accuracy")
        names, values = ["AUC", capitalised(MEASURES[measure]), "Scored on", "Size", "Time"], ["–"] * _FIGURES
        if kept:
            run, scores = kept.run, judged_scores(kept.run)
            values = [estimate_text(scores.estimate(each), each) for each in ("auc", measure)]
            values += [judged_rows(run), size_text(run.classifier), f"{run.seconds.total:,.1f} s"]
        for (name, value), title, text in zip(self.figures, names, values, strict=True):
            name.setText(title)
            value.setText(text)
        self.run_name.setText(one_line(kept.name) if kept else "")
        self.button.setText("On show" if self._on_show else "Use this one" if kept else _MAKE[self._kind])
        self.button.setEnabled(not self._on_show and (can_start or kept is not None))
        self.setToolTip(tip(f"On {judged_rows(kept.run)}, with 95% intervals." if kept else ""))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            paint_panel(
                painter, self, colours.surface, QPen(colours.accent, 2) if self._on_show else QPen(colours.line)
            )


class ModelsView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self.cards = studio, {kind: ModelCard(kind) for kind in KINDS}
        self.front, self.hint = FrontPlot(pickable=True), Label(_PICK, "muted", scale=0.9, elide=True)
        self.advice = Label("", wrap=True)
        self.advice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.front.body.addWidget(self.hint)
        layout, row = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, theme.GAP, 0, 0)
        layout.setSpacing(theme.GAP)
        for kind, card in self.cards.items():
            row.addWidget(card, 1)
            card.button.clicked.connect(partial(use_or_make, studio, kind))
        layout.addLayout(row)
        layout.addWidget(self.advice)
        layout.addWidget(self.front, 100)
        layout.addStretch(1)
        self.front.picked.connect(studio.pick_from_front)
        for signal in (studio.current_changed, studio.runs_changed, studio.run_controller.changed):
            signal.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        if (current := self._studio.current) is None:
            return
        found = siblings(self._studio)
        for kind, card in self.cards.items():
            card.show_run(found.get(kind), current, self._studio.can_start)
        self.advice.setText(advice({kind: kept.run for kind, kept in found.items()}))
        run, front = current.run, current.run.outcome.front
        measure = "Balanced, validation" if run.settings.balances else "Validation accuracy"
        self.front.measure = measure
        self.front.set_front(front, run.chosen, front.index(run.outcome.best))
        self.front.setVisible(len(front) > 1)


def siblings(studio: Studio) -> dict[str, KeptRun]:
    """Of each kind, the run on show, or else the latest with the same rows and columns."""
    if (current := studio.current) is None:
        return {}

    def alike(kept: KeptRun) -> bool:
        same = kept.sources.tables == current.sources.tables and kept.run.schema == current.run.schema
        return same and kept.run.plan == current.run.plan and kept.run.settings.seed == current.run.settings.seed

    return {kind_of(kept.run): kept for kept in (*filter(alike, studio.runs), current)}


def use_or_make(studio: Studio, kind: str, *_: object) -> None:
    """Show the current run's sibling of this kind. If there is none, train one, with the same goal."""
    if kept := siblings(studio).get(kind):
        studio.choose_run(kept.number)
    elif current := studio.current:
        studio.start_beside(current, settings_for(kind, current.run.settings))
