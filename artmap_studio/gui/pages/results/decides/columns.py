"""Which columns the model leans on."""

import numpy as np
import pyqtgraph as pg

from artmap_studio.base.job import Job
from artmap_studio.data.words import counted
from artmap_studio.evaluate.held_out import held_out
from artmap_studio.evaluate.parts import judged_rows
from artmap_studio.explain.importance import Importance, permutation_importance
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.view import Subject, View, beside
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.gui.widgets.plots.names_axis import NamesAxis
from artmap_studio.gui.widgets.plots.plot import Plot

_MOST_BARS = 16


class ImportancePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Which columns matter", "", "", NamesAxis)
        self._bars, self._spread = pg.BarGraphItem(x0=0, y=[0], height=0, width=[0], pen=None), pg.ErrorBarItem()
        self.item.addItem(self._bars)
        self.item.addItem(self._spread)
        self.item.invertY()
        self.up.widest = 13
        self.set_message("Shuffling each column…")

    def show_importance(self, found: Importance, rows: str) -> None:
        loss, spread = found.scale * found.loss[:_MOST_BARS], found.scale * found.spread[:_MOST_BARS]
        places = np.arange(len(loss))
        self._bars.setOpts(x0=np.minimum(loss, 0), width=np.abs(loss), y=places, height=0.62)
        self._spread.setData(x=loss, y=places, width=2 * spread)
        self.up.set_names(found.columns[:_MOST_BARS])
        across = (min((loss - spread).min(), 0), max((loss + spread).max(), found.scale / 100))
        self.item.setRange(xRange=across, yRange=(-0.5, max(len(loss), 6) - 0.5), padding=0.02)
        some = len(found.columns) > _MOST_BARS
        self.set_title(f"{f'The {_MOST_BARS} columns that matter most' if some else 'Which columns matter'}, on {rows}")
        self.set_labels(f"{found.title} when the column is shuffled", "")
        self.set_message("")
        self.restyle()

    def restyle(self) -> None:
        self.up.setGrid(False)
        self._bars.setOpts(brush=theme.faded(theme.colours().accent, 0.8), pen=pg.mkPen(None))
        self._spread.setData(pen=self.pen(theme.colours().text, 1))


class ColumnsView(View):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.plot = ImportancePlot()
        self.grid, self.note = Grid("Every column", selectable=False), Label("", "muted", scale=0.9, wrap=True)
        card = Card("Every column")
        card.body.addWidget(self.grid, 1)
        card.body.addWidget(self.note)
        self.fill(beside((self.plot, 2), (card, 1)))
        self.compute(_importance, self._draw)

    def _draw(self, found: Importance) -> None:
        self.plot.show_importance(found, judged_rows(self.subject.run, found.rows))
        fields = [
            Field("Column", found.columns.__getitem__, stretch=True),
            Field(found.title, found.written, "Permutation importance.", True),
        ]
        self.grid.show_items(range(len(found.columns)), fields)
        self.note.setText(
            f"Each column was shuffled among the rows {counted(found.shuffles, 'time')}; thin lines show the spread. "
            "Near 0, the model does not need it. Columns that say the same thing can cover for each other."
            + f" Only the {found.shuffled:,} that move its scores most were shuffled."
            * (found.shuffled < len(found.columns))
        )


def _importance(subject: Subject, job: Job) -> Importance:
    held, settings = held_out(subject.run, subject.dataset, job), subject.run.settings
    return permutation_importance(held.classifier, held.part, settings.seed, job)
