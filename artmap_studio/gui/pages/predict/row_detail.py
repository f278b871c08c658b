"""One row's answer: how likely each class is, what is odd about the row, and why it got its class."""

import numpy as np
from PySide6.QtWidgets import QBoxLayout, QWidget

from artmap_studio.data.words import listed
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.decides.why_panel import WhyPanel
from artmap_studio.gui.text import brief_class_name, chance, one_line
from artmap_studio.gui.widgets.basics import Card, small_button
from artmap_studio.gui.widgets.class_bars import Bar, ClassBars
from artmap_studio.model.predictions import Predictions

_LIKELIEST = 4


class RowDetail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.why, self._card = WhyPanel(), Card("Probabilities")
        self.bars = ClassBars("Probabilities", _LIKELIEST)
        self.vary = small_button("Try other values", "Copy this row into the form, to change its cells.")
        self._card.body.addWidget(self.bars)
        self._card.body.addStretch()
        self._card.body.addWidget(self.vary)
        self._layout = QBoxLayout(QBoxLayout.Direction.RightToLeft, self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(theme.GAP)
        self._layout.addWidget(self._card)
        self._layout.addWidget(self.why, 1)

    def arrange(self, for_form: bool) -> None:
        """Beside the form it is tall; under a file's rows it is wide."""
        direction, width = QBoxLayout.Direction, 15 * self.fontMetrics().height()
        self._layout.setDirection(direction.TopToBottom if for_form else direction.RightToLeft)
        self._card.setMinimumWidth(width)
        self._card.setMaximumWidth(100 * width if for_form else width)
        self.vary.setVisible(not for_form)

    def clear(self, message: str = "") -> None:
        self.why.clear(message)
        self._card.hide()

    def show_row(self, predictions: Predictions, row: int) -> None:
        if predictions.guesses[row] < 0:
            self.clear(f"This row {predictions.table.ragged[row]}, so it gets no class.")
            return
        classes, shares = predictions.classifier.classes, predictions.probabilities[row]
        likeliest = np.argsort(-shares, kind="stable")[:_LIKELIEST].tolist()
        names = {place: brief_class_name(predictions.classifier.target, classes[place]) for place in likeliest}
        self.bars.show_bars([Bar(at, name, float(shares[at]), chance(shares[at])) for at, name in names.items()])
        notes = listed([one_line(note) for note in predictions.notes(row)], 3)
        caution = "Unlike anything in training, so less to be trusted" if predictions.unusual[row] else "In this row"
        self._card.show()
        self.why.explain(predictions.classifier, predictions.table, row, notes and f"{caution}: {notes}.")
