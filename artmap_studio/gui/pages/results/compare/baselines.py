"""Is this good? The model beside familiar classifiers, by one measure."""

import math
from weakref import WeakKeyDictionary

import pyqtgraph as pg
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QStackedWidget

from artmap_studio.base.job import Job
from artmap_studio.evaluate.baselines.comparison import Comparison, Entrant, compare_in_folds, compare_on_test_rows
from artmap_studio.evaluate.baselines.wording import LEADS, conclusion, conditions
from artmap_studio.evaluate.parts import leading_folds
from artmap_studio.evaluate.statements import capitalised, estimate_text, figure_text
from artmap_studio.evaluate.verdict import positive_class
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.view import Subject, View, beside
from artmap_studio.gui.text import percent_tick, tip, without_flags
from artmap_studio.gui.widgets.basics import BusyBar, Card, EmptyState, Label
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.gui.widgets.plots.plot import Plot
from artmap_studio.model.scoring.scores import MEASURES

# By a run's classifier or its cross-validation, so that going back to a run costs nothing.
_known: WeakKeyDictionary[object, Comparison] = WeakKeyDictionary()


def _size_and_settings(entrant: Entrant) -> str:
    return f"{entrant.size}; {entrant.settings}"


class TradePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Higher is better; further left is smaller", "Numbers stored", "")
        self._comparison: Comparison | None = None
        self.across.whole, self.across.written = True, lambda power: f"{10**power:,.0f}"

    def show_comparison(self, comparison: Comparison | None) -> None:
        self._comparison = comparison
        self.restyle()

    def restyle(self) -> None:
        """Without the commonest class, which would squeeze the others together."""
        self.item.clear()
        if (comparison := self._comparison) is None:
            return
        measure, colours, (ours, *others) = comparison.measure, theme.colours(), comparison.entrants
        self.set_labels("Numbers stored", capitalised(MEASURES[measure]))
        self.up.written = "{:.6g}".format if measure == "auc" else percent_tick
        shown = [each for each in (ours, *others[1:]) if each.scores.estimate(measure).known]
        if not shown:
            return
        sizes, estimates = [math.log10(each.numbers) for each in shown], [e.scores.estimate(measure) for e in shown]
        low, high = min(each.low for each in estimates), max(each.high for each in estimates)
        for each, across, (value, bottom, top) in zip(shown, sizes, estimates, strict=True):
            colour = colours.accent if each is ours else colours.muted
            name = pg.TextItem(
                each.name, colour, anchor=(1.05, 0.5), angle=90
            )  # upright names do not run into each other
            name.setFont(theme.font(0.9, bold=each is ours))
            name.setPos(across, bottom)
            bar = pg.PlotCurveItem([across] * 2, [bottom, top], pen=pg.mkPen(theme.faded(colour, 0.5), width=2))
            dot = pg.ScatterPlotItem([across], [value], size=13 if each is ours else 9, brush=colour, pen=None)
            for item in (name, bar, dot):
                self.item.addItem(item)
        up_range = (low - 0.4 * (high - low), high)  # with room for the names
        self.item.setRange(xRange=(min(sizes) - 0.3, max(sizes) + 0.3), yRange=up_range, padding=0.04)


class BaselinesView(View):
    """Opening it is the one click: the comparison starts at once, and fills in as it goes."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._steps: list[Comparison] = []  # the worker adds to this, and each report of progress redraws the last
        self._drawn: Comparison | None = None
        self.verdict, self.note = Label("", scale=1.1, bold=True, wrap=True), Label("", "muted", scale=0.9, wrap=True)
        self.grid, self.plot, card = Grid("Comparison", selectable=False), TradePlot(), Card()
        self.in_folds = QCheckBox("In the folds")
        self.in_folds.setToolTip(tip("Compare in each fold of this run's cross-validation, and not on its test rows."))
        self.stopped = EmptyState("The comparison was stopped", "", "Compare again", self._start)
        self.busy, self._stack, top = BusyBar(self.task), QStackedWidget(), QHBoxLayout()
        top.addWidget(self.verdict, 1)
        top.addWidget(self.in_folds)
        card.body.addLayout(top)
        card.body.addWidget(self.grid, 1)
        card.body.addWidget(self.note)
        self._stack.addWidget(beside((card, 7), (self.plot, 3)))
        self._stack.addWidget(self.stopped)
        self.fill(self._stack)
        self.busy.cancel.clicked.connect(self._on_cancel)
        self.task.progress.connect(self._list)
        self.in_folds.clicked.connect(self._start)
        self.in_folds.setChecked(leading_folds(subject.run) is not None)
        self._start()

    def keep_for(self, subject: Subject) -> bool:
        """When folds arrive, it is made anew, so as to compare in them if they lead."""
        return subject.run.cross_validation is self.subject.run.cross_validation and super().keep_for(subject)

    def _start(self) -> None:
        subject, run = self.subject, self.subject.run
        self.in_folds.setEnabled(run.cross_validation is not None)
        self._steps = steps = list[Comparison]()
        self._stack.setCurrentIndex(0)
        in_folds = self.in_folds.isChecked()
        key = run.cross_validation if in_folds else run.classifier

        def work(job: Job) -> Comparison:
            if in_folds:
                return compare_in_folds(subject.run, subject.sources, job)
            for comparison in compare_on_test_rows(subject.run, subject.dataset, job):
                steps.append(comparison)
            return steps[-1]

        def finish(comparison: Comparison) -> None:
            _known[key], self._steps = comparison, [comparison]
            self._list()
            self.verdict.setText(conclusion(comparison))
            self.note.setText(conditions(comparison))

        if key in _known:
            self.task.cancel()
            finish(_known[key])
        else:
            self.verdict.setText("Trying other classifiers on the same rows…")
            self.note.setText("")
            self.task.start(work, finish, lambda error: self.verdict.setText(without_flags(error)))

    def _on_cancel(self) -> None:
        self._stack.setCurrentWidget(self.stopped)

    def _list(self) -> None:
        comparison = self._steps[-1] if self._steps else None
        if comparison is not self._drawn:
            self._drawn = comparison
            self.grid.show_items(*((comparison.entrants, self._fields(comparison)) if comparison else ((), ())))
            self.grid.make_room(map(_size_and_settings, self.grid.items), self.grid.model().columnCount() - 1)
            self.plot.show_comparison(comparison)

    def _fields(self, comparison: Comparison) -> list[Field]:
        measure, ours = comparison.measure, comparison.entrants[0]
        return [
            Field("Classifier", lambda each: each.name),
            Field(
                capitalised(MEASURES[measure]), lambda each: estimate_text(each.scores.estimate(measure), measure),
                "With its 95% interval. The verdict and the plot go by this measure.", True,
            ),
            Field(
                f"Against the {comparison.noun}", lambda each: "" if each is ours else LEADS[each.lead],
                "Whether the gap is larger than chance would give on these rows, by a paired test at 5%.",
            ),
            *self._at_the_cutoff(comparison),
            Field("Size and settings", _size_and_settings, stretch=True),
        ]  # fmt: skip

    def _at_the_cutoff(self, comparison: Comparison) -> list[Field]:
        """What each model finds, and at what price, where a cut-off was chosen."""
        run = self.subject.run
        if comparison.measure != "auc" or len(comparison.entrants[0].scores.confusion) != len(run.classifier.classes):
            return []
        positive = positive_class(run)

        def field(title: str, measure: str) -> Field:
            def text(each: Entrant) -> str:
                return figure_text(each.scores.by_class(measure)[positive].value)

            return Field(title, text, f"For {run.classifier.classes[positive]}, at each model's own cut-off.", True)

        return [field("Sensitivity", "sensitivity"), field("Precision", "ppv")]
