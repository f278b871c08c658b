"""Is this good? The network beside familiar classifiers."""

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import pyqtgraph as pg
from PySide6.QtWidgets import QStackedWidget

from artmap_studio.base.job import Job
from artmap_studio.data.words import listed
from artmap_studio.evaluate.baselines import NETWORK, Baseline, compare_with_baselines
from artmap_studio.evaluate.held_out import held_out
from artmap_studio.evaluate.parts import judged_part, judged_rows
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.view import Subject, View, above
from artmap_studio.gui.text import percent, percent_tick
from artmap_studio.gui.widgets.basics import BusyBar, Card, EmptyState, Label
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.gui.widgets.plots.plot import Plot
from artmap_studio.model.run import Run

_known: WeakKeyDictionary[Run, list[Baseline]] = WeakKeyDictionary()  # so that going back to a run costs nothing
_LEADS = {1: "Better", 0: "No clear difference", -1: "Worse"}


class TradePlot(Plot):
    def __init__(self, part: str) -> None:
        super().__init__("Higher is more accurate; further left is smaller", "Numbers stored", f"On {part} rows")
        self._found: Sequence[Baseline] = ()
        self.up.written = percent_tick
        self.across.whole, self.across.written = True, lambda power: f"{10**power:,.0f}"

    def show_found(self, found: Sequence[Baseline]) -> None:
        """Without the commonest class, which would squeeze the others together."""
        self._found = [*found[:1], *found[2:]]
        self.restyle()

    def restyle(self) -> None:
        colours, points = theme.colours(), [(math.log10(each.numbers), each.accuracy) for each in self._found]
        self.item.clear()
        for each, (across, up) in zip(self._found, points, strict=True):
            ours = each.name == NETWORK
            colour = colours.accent if ours else colours.muted
            name = pg.TextItem(each.name, colour, anchor=(1.12, 0.5) if ours else (-0.12, 0.5))
            name.setFont(theme.font(bold=ours))
            name.setPos(across, up)
            self.item.addItem(name)
            self.item.addItem(pg.ScatterPlotItem([across], [up], size=14 if ours else 10, brush=colour, pen=None))
        if points:
            sizes, accuracies = zip(*points, strict=True)
            across_range, up_range = (
                (min(sizes) - 0.8, max(sizes) + 0.8),
                (min(accuracies) - 0.01, max(accuracies) + 0.01),
            )
            self.item.setRange(xRange=across_range, yRange=up_range, padding=0.08)


class BaselinesView(View):
    """Opening it is the one click: the comparison starts at once, and fills in as it goes."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._found: list[Baseline] = []  # the worker adds to this, and each report of progress redraws it
        self.verdict, self.note = Label("", scale=1.25, bold=True, wrap=True), Label("", "muted", scale=0.9, wrap=True)
        self.grid, self._card = Grid("Comparison", selectable=False), Card()
        self.stopped = EmptyState("The comparison was stopped", "", "Compare again", self._start)
        self.busy, self._stack = BusyBar(self.task), QStackedWidget()
        self._card.body.addWidget(self.verdict)
        self._card.body.addWidget(self.grid, 1)
        self.plot = TradePlot(judged_part(subject.run))
        self._card.body.addWidget(self.note)
        self._stack.addWidget(above((self._card, 1), (self.plot, 1)))
        self._stack.addWidget(self.stopped)
        self.fill(self._stack)
        self.busy.cancel.clicked.connect(self._on_cancel)
        self.task.progress.connect(self._list)
        if subject.run in _known:
            self._finish(_known[subject.run])
        else:
            self._start()

    def _start(self) -> None:
        self._found = found = list[Baseline]()
        self._stack.setCurrentIndex(0)
        self.verdict.setText("Trying other classifiers on the same rows…")
        subject = self.subject
        self.task.start(lambda job: _compare(subject, found, job), self._finish, lambda e: self.verdict.setText(str(e)))

    def _on_cancel(self) -> None:
        self._stack.setCurrentWidget(self.stopped)

    def _finish(self, found: list[Baseline]) -> None:
        run = self.subject.run
        self._found = _known[run] = found
        self._list()
        self.verdict.setText(verdict(found))
        note = f"All are judged on {judged_rows(run, found[0].judged)}. The others come from scikit-learn. They get "
        note += "the same columns and learn from the same rows as the network"
        sampled = [f"{each.name}, {each.learned:,}" for each in found if each.learned < found[0].learned]
        note += f", or from a sample to keep the wait short ({'; '.join(sampled)})" if sampled else ""
        self.note.setText(note + (", and would do better with all of them." if sampled else "."))

    def _list(self) -> None:
        found = list(self._found)
        ours = found[0].numbers if found else 1
        fields = [
            Field("Classifier", lambda each: each.name),
            Field("Accuracy", lambda each: percent(each.accuracy), "", True, bar=lambda each: each.accuracy),
            Field(
                "Balanced", lambda each: percent(each.balanced_accuracy), "Balanced accuracy: the mean of each "
                "class's recall.", True,
            ),
            Field(
                "Against the network", lambda each: "" if each.name == NETWORK else _LEADS[each.lead],
                "Whether the gap is larger than chance would give on these rows (McNemar's test at 5%).",
            ),
            Field("Size", lambda each: each.parts),
            Field(
                "Numbers stored", lambda each: f"{each.numbers:,}{_times(each.numbers / ours)}",
                "A size that compares across kinds.", True,
            ),
            Field("Settings", lambda each: each.settings, stretch=True),
        ]  # fmt: skip
        self.grid.show_items(found, fields)
        self.plot.show_found(found)


def verdict(found: Sequence[Baseline]) -> str:
    """`found` is the network, the commonest class and then the others."""
    _, guess, *others = found
    if guess.lead >= 0:
        return "This network does not clearly beat always guessing the commonest class."
    names = {lead: listed([_named(each.name) for each in others if each.lead == lead]) for lead in _LEADS}
    claims = {-1: "more accurate than", 0: "about as accurate as", 1: "less accurate than"}
    return f"This network is {', and '.join(f'{claims[lead]} {names[lead]}' for lead in claims if names[lead])}."


def _named(name: str) -> str:
    return f"the {name if name.isupper() else name.lower()}"


def _times(ratio: float) -> str:
    return f" ({ratio:,.0f} ×)" if ratio >= 2 else ""


def _compare(subject: Subject, found: list[Baseline], job: Job) -> list[Baseline]:
    held, settings = held_out(subject.run, subject.dataset, job), subject.run.settings
    for each in compare_with_baselines(held, subject.dataset, settings.balances, settings.seed, job):
        found.append(each)
    return found
