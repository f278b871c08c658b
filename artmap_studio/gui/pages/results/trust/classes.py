"""Each class's sensitivity, precision and ROC curve, and how far the probabilities can be trusted."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from artmap_studio.base.job import Job
from artmap_studio.evaluate.held_out import held_out
from artmap_studio.evaluate.parts import judged_part, judged_rows, judged_scores
from artmap_studio.evaluate.risks import RiskGroups, risk_groups
from artmap_studio.evaluate.roc import Roc, roc_curves
from artmap_studio.evaluate.statements import figure_text, interval_text
from artmap_studio.evaluate.verdict import positive_class
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.class_fields import class_fields
from artmap_studio.gui.pages.results.view import Subject, View, above, beside
from artmap_studio.gui.text import brief_class_name, one_line, percent_tick, tip
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.grid import Grid
from artmap_studio.gui.widgets.plots.plot import Plot
from artmap_studio.model.scoring.scores import Scores

_MOST_CURVES = 12


class SquarePlot(Plot):
    """Shares on both axes, with the diagonal drawn in."""

    def __init__(self, title: str, across: str, up: str, help: str) -> None:
        super().__init__(title, across, up)
        self._diagonal = pg.PlotCurveItem([0, 1], [0, 1])
        self.item.addItem(self._diagonal)
        self.item.setRange(xRange=(-0.05, 1.05), yRange=(-0.09, 1.09), padding=0)  # room for a dot at 100%
        self.across.written = self.up.written = "{:.0%}".format
        self.setToolTip(tip(help))

    def restyle(self) -> None:
        self._diagonal.setPen(pg.mkPen(theme.colours().muted, style=Qt.PenStyle.DashLine))


class RocPlot(SquarePlot):
    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__(
            "ROC curves", "False alarms (1 − specificity)", "Sensitivity",
            "Each class against the rest, as the probability needed for it is lowered: the true positive rate against "
            "the false positive rate. The nearer the top left, the better; the dashed line is guessing.",
        )  # fmt: skip
        self._classes = classes
        self.restyle()

    def show_curves(self, curves: Sequence[Roc], title: str, interval: str = "") -> None:
        """`interval` is that of the AUC, if there is one curve."""
        self.clear_curves()
        for curve in curves:
            self.add_curve(
                curve.false_alarms, curve.found, theme.class_colour(curve.label), 2 if len(curves) < 6 else 1
            )
        self.set_title(title)
        names = (
            f"{one_line(self._classes[curve.label], 32)}: AUC {figure_text(curve.area, 'auc')}{interval}"
            for curve in curves
        )
        self.set_legend([(name, theme.class_colour(curve.label)) for name, curve in zip(names, curves, strict=True)])
        self.set_message("" if curves else "No curve: it takes rows of this class and of another.")


class CalibrationPlot(SquarePlot):
    def __init__(self, scores: Scores, part: str) -> None:
        super().__init__(
            f"Probabilities are off by {100 * scores.calibration_error:.1f} points on {part} rows",
            "Stated probability", "Really right",
            "Calibration. Rows are grouped by their stated probability; a larger dot has more rows. On the dashed "
            "line, answers called 80% likely are right 80% of the time. The title gives the mean gap (the expected "
            f"calibration error). The log loss is {scores.log_loss:.3f}.",
        )  # fmt: skip
        rows, stated, right = scores.reliability[scores.reliability[:, 0] > 0].T
        self._dots = pg.ScatterPlotItem(stated, right, size=5 + 11 * np.sqrt(rows / rows.max(initial=1)), pen=None)
        self.item.addItem(self._dots)
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        self._dots.setBrush(theme.faded(theme.colours().accent, 0.8))


class RiskPlot(SquarePlot):
    """Calibration for two classes, in the form that a clinical paper has."""

    def __init__(self, name: str) -> None:
        super().__init__(
            "Calibration", f"Stated risk of {name}", "Observed share",
            "Rows are grouped by their stated risk. On the dashed line, 20% of the rows with a risk of 20% have the "
            "class. Thin lines are 95% intervals.",
        )  # fmt: skip
        self.dots, self._bars = pg.ScatterPlotItem(size=8, pen=None), pg.ErrorBarItem()
        self.item.addItem(self._bars)
        self.item.addItem(self.dots)
        self.across.written = self.up.written = percent_tick

    def show_groups(self, groups: RiskGroups, part: str) -> None:
        low, high = groups.intervals.T
        self.dots.setData(groups.stated, groups.observed)
        self._bars.setData(x=groups.stated, y=groups.observed, top=high - groups.observed, bottom=groups.observed - low)
        top = float(max(high.max(), groups.stated.max()))
        self.item.setRange(xRange=(0, top), yRange=(0, top), padding=0.06)
        self.set_title(f"{groups.summary} on {part} rows")
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        self.dots.setBrush(theme.colours().accent)
        self._bars.setData(pen=self.pen(theme.colours().muted, 1))


class ClassesView(View):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        run, self._curves = subject.run, dict[int, Roc]()
        self.grid, self.roc = (
            Grid("Each class"),
            RocPlot([brief_class_name(run.classifier.target, label) for label in run.classifier.classes]),
        )
        self.calibration: Plot
        if len(run.classifier.classes) == 2:
            self.calibration = RiskPlot(
                brief_class_name(run.classifier.target, run.classifier.classes[positive_class(run)])
            )
        else:
            self.calibration = CalibrationPlot(judged_scores(run), judged_part(run))
        if not run.test:
            note = "The probabilities were tuned on these rows. A test set would measure them fairly."
            self.calibration.body.addWidget(Label(note, "warning", scale=0.9, elide=True))
        card = Card()
        card.body.addWidget(Label(f"Each class, on {judged_rows(run)}", bold=True, elide=True))
        card.body.addWidget(self.grid, 1)
        note = "Sensitivity is the share of a class that is found, and precision the share of its predictions that are "
        note += "right. The 95% intervals are in brackets."
        card.body.addWidget(Label(note, "muted", scale=0.9, wrap=True))
        few = len(run.classifier.classes) <= 3
        self.fill(above((card, 3 if few else 5), (beside((self.roc, 1), (self.calibration, 1)), 6)))
        self.grid.setSelectionMode(Grid.SelectionMode.ExtendedSelection)
        self.grid.chosen.connect(self._draw_curves)
        fields = class_fields(judged_scores(run), run.classifier, ("sensitivity", "ppv", "auc"))
        self.grid.show_items(range(len(run.classifier.classes)), fields)
        self.compute(_curves, self._take)

    def _take(self, found: tuple[Sequence[Roc], RiskGroups | None]) -> None:
        curves, groups = found
        if groups and isinstance(self.calibration, RiskPlot):
            self.calibration.show_groups(groups, judged_part(self.subject.run))
        self._curves.update((curve.label, curve) for curve in curves)
        self._draw_curves()

    def _draw_curves(self) -> None:
        run = self.subject.run  # two classes' curves mirror each other
        usual = [positive_class(run)] if len(run.classifier.classes) == 2 else self._curves
        curves = [self._curves[label] for label in self.grid.selected or usual if label in self._curves]
        rows = judged_rows(run, curves[0].rows if curves else None)
        title = f"ROC {'curve' if len(curves) == 1 else 'curves'} on {rows}"
        if len(curves) > _MOST_CURVES:
            curves = sorted(curves, key=lambda curve: curve.area)[:_MOST_CURVES]
            title = f"The {_MOST_CURVES} weakest {title}"
        interval, scores = "", judged_scores(run)
        if len(curves) == 1 and curves[0].rows == scores.rows - scores.unknown:
            area = scores.by_class("auc")[curves[0].label]
            interval = f" ({interval_text(area, 'auc')})" * area.known
        self.roc.show_curves(curves, title, interval)


def _curves(subject: Subject, job: Job) -> tuple[Sequence[Roc], RiskGroups | None]:
    held = held_out(subject.run, subject.dataset, job)
    two = len(held.classifier.classes) == 2
    groups = risk_groups(held.classifier, held.part, positive_class(subject.run), job) if two else None
    return roc_curves(held.classifier, held.part, job), groups
