"""The network, the checklist and the voters side by side, and the other sizes that the run found."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from artmap_studio.gui import theme
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.widgets.basics import Label
from artmap_studio.gui.widgets.plots.front_plot import FrontPlot


class ModelsView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.front, self.hint = FrontPlot(pickable=True), Label("", "muted", scale=0.9, elide=True)
        self.front.body.addWidget(self.hint)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, theme.GAP, 0, 0)
        layout.addWidget(self.front, 1)
        self.front.picked.connect(studio.pick_from_front)
        studio.current_changed.connect(self._draw_front)
        self._draw_front()

    def _draw_front(self) -> None:
        if kept := self._studio.current:
            run, front = kept.run, kept.run.outcome.front
            measure = "Balanced, validation" if run.settings.balances else "Validation accuracy"
            self.front.set_labels("Categories", measure)
            self.front.set_front(front, run.chosen, front.index(run.outcome.best))
            self.hint.setText("Click a point to use that size." if len(front) > 1 else "This run offers no other size.")
