"""Every run so far: to show, rename, compare, restore and delete."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from artmap_studio.checklist.lists import length, length_text
from artmap_studio.data.words import counted, listed, quoted
from artmap_studio.evaluate.comparing import differences, reuse_text, same_rows
from artmap_studio.evaluate.parts import judged_part, judged_scores
from artmap_studio.evaluate.statements import figure_text
from artmap_studio.evolution.settings import METHODS, SHAPES
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.pages.results.view import above, beside
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.state.session import KeptRun
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import categories, percent_tick
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.gui.widgets.plots.front_plot import FrontPlot
from artmap_studio.gui.widgets.plots.plot import Plot

_MOST_COMPARED = 6
_AUC = "AUC, validation"


def _search_measure(kept: KeptRun) -> str:
    """What the qualities in a run's history and front are."""
    if kept.run.outcome.best.auc is not None:
        return _AUC
    return "Balanced accuracy, validation" if kept.run.settings.balances else "Accuracy, validation"


def _axes(kept: KeptRun) -> tuple[str, bool]:
    """Runs share a plot only if these agree: conditions and categories share no axis."""
    return _search_measure(kept), bool(kept.run.classifier.checklist)


class CurvesPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Progress", "Generation or check", "Validation accuracy")
        self.across.whole = True
        self._ends = pg.ScatterPlotItem(size=6, pen=None)
        self.item.addItem(self._ends)

    def show_runs(self, runs: Sequence[KeptRun], measure: str) -> None:
        """In the colours of FrontPlot's overlays. A run that tried families in turn has a gap between them."""
        self.set_labels("Generation or check", measure)
        self.up.written, self.up.picture = "{:.3g}".format if measure == _AUC else percent_tick, None
        self.clear_curves()
        self._ends.clear()
        legend = [(kept.name, theme.class_colour(place + 1)) for place, kept in enumerate(runs)]
        for kept, (_, colour) in zip(runs, legend, strict=True):
            points = []
            for _, track in groupby(kept.run.history, lambda record: record.track):
                line = [(float(record.number), record.best.quality) for record in track]
                points += [*line[:: len(line) // 300 + 1], line[-1], (float("nan"),) * 2]
                self._ends.addPoints(pos=line[-1:], brush=pg.mkBrush(colour))
            across, up = zip(*points, strict=True)
            self.add_curve(across, up, colour)
        self.set_legend(legend)
        if accuracies := [record.best.quality for kept in runs for record in kept.run.history]:
            self.item.setYRange(min(accuracies) - 0.005, max(accuracies) + 0.005)


class RunsView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._listed = studio, tuple[Any, ...]()
        self._compared: list[KeptRun] = []
        self._plotted: list[KeptRun] = []  # those of them whose searches went by one measure
        self._measure = ""
        self._wanted = 0  # to be compared, which can be more than there is room for
        self.grid, self.differences = Grid("Runs"), Grid("What differs", selectable=False)
        self.fronts, self.curves = FrontPlot(), CurvesPlot()
        self.note = Label("", "muted", scale=0.9, wrap=True)
        self.show_button, self.rename_button = QPushButton("Show"), QPushButton("Rename")
        self.restore_button, self.delete_button = QPushButton("Restore settings"), QPushButton("Delete")
        self.restore_button.setToolTip("Go back to this run's data, column choices and settings")
        listing, top, differing = Card(), QHBoxLayout(), Card("What differs")
        top.addWidget(Label("Runs", bold=True))
        top.addWidget(Label("Select two or more to compare only those.", "muted", scale=0.9, elide=True), 1)
        for button, action in (
            (self.show_button, self._show),
            (self.rename_button, self._rename),
            (self.restore_button, self._restore),
            (self.delete_button, self._delete),
        ):
            top.addWidget(button)
            button.clicked.connect(action)
        listing.body.addLayout(top)
        listing.body.addWidget(self.grid, 1)
        differing.body.addWidget(self.differences, 1)
        differing.body.addWidget(self.note)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, theme.GAP, 0, 0)
        layout.addWidget(above((listing, 5), (beside((self.fronts, 3), (self.curves, 3), (differing, 4)), 6)))
        self.grid.setSelectionMode(Grid.SelectionMode.ExtendedSelection)
        self.grid.chosen.connect(self._compare)
        self.grid.activated.connect(self._show)
        QShortcut(QKeySequence.StandardKey.Delete, self.grid, self._delete, context=Qt.ShortcutContext.WidgetShortcut)
        studio.changed.connect(self._list_soon)

    def showEvent(self, event: QShowEvent) -> None:
        self._list_soon()

    def _list_soon(self) -> None:
        """Not at once, as a new name arrives while the grid's editor is still open."""
        in_turn(self._list)

    def _list(self) -> None:
        runs, current = self._studio.runs, self._studio.current
        if not self.isVisible() or self._listed == (runs, current):
            return
        self._listed, wanted = (runs, current), {kept.number for kept in self.grid.selected}
        wanted = wanted & {kept.number for kept in runs} or {current and current.number}
        with QSignalBlocker(self.grid):
            self.grid.show_items(runs[::-1], self._fields(current))
            flag = QItemSelectionModel.SelectionFlag
            for row, kept in enumerate(self.grid.items):
                if kept.number in wanted:
                    self.grid.selectionModel().setCurrentIndex(self.grid.model().index(row, 0), flag.Select | flag.Rows)
        self._compare()

    def _fields(self, current: KeptRun | None) -> list[Field]:
        def figure(title: str, measure: str, help: str) -> Field:
            def value(kept: KeptRun) -> float:
                return judged_scores(kept.run).estimate(measure).value

            return Field(title, lambda kept: figure_text(value(kept), measure), help, True, key=value)

        def in_folds(kept: KeptRun) -> str:
            found = kept.run.cross_validation
            return figure_text(found.scores.accuracy) if found else ""

        def size(kept: KeptRun) -> int:
            return sum(map(length, kept.run.classifier.networks))

        def size_text(kept: KeptRun) -> str:
            classifier = kept.run.classifier
            return length_text(classifier.network) if classifier.checklist else categories(classifier.size)

        def shape(kept: KeptRun) -> str:
            networks = kept.run.classifier.networks
            if len(networks) > 1:
                return f"{len(networks)} voters"
            return SHAPES[networks[0].family_name]

        def rows(kept: KeptRun) -> str:
            return counted(judged_scores(kept.run).rows, f"{judged_part(kept.run)} row")

        folded = any(map(in_folds, self._studio.runs))
        return [
            Field(
                "Name", lambda kept: kept.name, "Its colour is that of its curves below.", stretch=True,
                colour=self.colour, key=lambda kept: kept.number,
                edited=lambda kept, name: self._studio.rename_run(kept.number, name),
            ),
            figure("Accuracy", "accuracy", "The share of rows that were right."),
            figure("Balanced", "balanced_accuracy", "Balanced accuracy: the mean of the classes' sensitivities."),
            figure("AUC", "auc", "The area under the ROC curve, which no cut-off changes."),
            Field("On", rows, "The rows behind those three figures. The model had not learned from them."),
            *[Field("In folds", in_folds, "The cross-validated accuracy.", True)] * folded,
            Field("Size", size_text, numeric=True, key=size),
            Field("Shape", shape),
            Field("Method", lambda kept: METHODS[kept.run.settings.method] + " (stopped)" * kept.run.stopped),
            Field("Target", lambda kept: kept.run.plan.target),
            Field("Time", lambda kept: f"{kept.run.seconds.total:,.2f} s", "", True, key=lambda k: k.run.seconds.total),
            Field("On show", lambda kept: "✓" * (kept is current), "The run that the other tabs show."),
        ]  # fmt: skip

    def colour(self, kept: KeptRun) -> QColor:
        """A run that is not in the plots has none."""
        return theme.class_colour(self._plotted.index(kept) + 1) if kept in self._plotted else QColor(0, 0, 0, 0)

    def _compare(self) -> None:
        selected = self.grid.selected
        for button in (self.show_button, self.rename_button, self.restore_button):
            button.setEnabled(len(selected) == 1)
        self.delete_button.setEnabled(bool(selected))
        wanted = sorted(selected if len(selected) > 1 else self.grid.items, key=lambda kept: kept.number)
        self._compared, self._wanted = wanted[-_MOST_COMPARED:], len(wanted)
        first = [kept for kept in self._compared if kept is self._studio.current] or self._compared[-1:]
        self._measure = _search_measure(first[0]) if first else ""
        self._plotted = [kept for kept in self._compared if _axes(kept) == _axes(first[0])]
        self.grid.viewport().update()
        for step in (self._draw_fronts, self._draw_curves, self._list_differences):
            in_turn(step)

    def _draw_fronts(self) -> None:
        self.fronts.measure = self._measure
        self.fronts.set_overlays([(kept.name, kept.run.outcome.front) for kept in self._plotted])

    def _draw_curves(self) -> None:
        self.curves.show_runs(self._plotted, self._measure)

    def _list_differences(self) -> None:
        runs = self._compared
        pairs = [(kept.run, kept.sources) for kept in runs]
        fields, few = [Field("Setting", lambda found: found.name, widest=9)], len(runs) <= 3
        fields += [Field(kept.name, lambda found, at=at: found.values[at], stretch=few) for at, kept in enumerate(runs)]  # type: ignore[misc]
        found = differences(pairs)
        self.differences.show_items(found, fields if found else ())
        alike = same_rows(pairs)
        unplotted = listed([quoted(kept.name) for kept in runs if kept not in self._plotted])
        notes = {
            "Start another run to compare it with this one.": len(runs) < 2,
            "Nothing: the data and settings are the same.": len(runs) > 1 and not found,
            "These runs were judged on different rows, so their accuracies do not compare exactly.": not alike,
            f"Not plotted, as the search went by another measure: {unplotted}.": bool(unplotted),
            reuse_text(len(runs)): alike and len(runs) > 1 and runs[0].run.test is not None,
            f"The latest {_MOST_COMPARED} are compared.": len(runs) < self._wanted,
        }
        self.note.setText(" ".join(note for note, applies in notes.items() if applies))
        self.note.set_tone("muted" if alike else "warning")

    def _show(self) -> None:
        for kept in self.grid.selected[:1]:
            self._studio.choose_run(kept.number)

    def _rename(self) -> None:
        self.grid.edit(self.grid.selectionModel().selectedRows()[0])

    def _restore(self) -> None:
        (kept,) = self.grid.selected
        self._studio.restore_run(kept.number)

    def _delete(self) -> None:
        selected = self.grid.selected
        what = quoted(selected[0].name) if len(selected) == 1 else counted(len(selected), "run")
        if len(selected) and dialogs.ask(self, f"Delete {what}?", {True: "Delete"}, "This cannot be undone."):
            for kept in selected:
                self._studio.remove_run(kept.number)
