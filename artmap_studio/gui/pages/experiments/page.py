"""The Experiments page."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QMenu,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import check_output
from artmap_studio.base.job import Job
from artmap_studio.data.options import SUFFIXES
from artmap_studio.data.words import counted
from artmap_studio.experiments.design import Experiment, Result, failures
from artmap_studio.experiments.keeping import Design, SavedExperiment
from artmap_studio.experiments.report import Report
from artmap_studio.experiments.running.journal import usual_journal
from artmap_studio.gui import dialogs, preferences, theme
from artmap_studio.gui.generator_dialog import TABLE_FILES
from artmap_studio.gui.pages.experiments.setup import Setup
from artmap_studio.gui.pages.experiments.sweep_plots import SweepPlot
from artmap_studio.gui.pages.experiments.views import ReportChart, ReportTable
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import one_line, tip, without_flags
from artmap_studio.gui.widgets.basics import Card, EmptyState, Label, PrimaryButton, Tone, heading, keep_room

_REDRAW_MS = 300
_LONG_NOTES = 350  # letters, past which the notes get more room


class ExperimentsPage(QWidget):
    """The table stands beside the setup until an experiment starts, and beside its chart from then on.

    Each experiment that ends or is stopped joins the project, and can be shown and resumed from a list.
    """

    def __init__(self, studio: Studio, shell: Shell) -> None:
        super().__init__()
        self._studio, self._shell = studio, shell
        self._designing, self.running, self._summing, self._saving = (Task(self) for _ in range(4))
        self.design = Design()
        self.experiment: Experiment | None = None
        self.saved: SavedExperiment | None = None  # what is on show, once it has ended
        self.report: Report | None = None
        self.results: list[Result] = []  # the running task appends to it
        self._drawn = 0  # how many of them the report is from
        self._problem, self._started, self._stopping = "", False, False
        self._hold_up, self._outdated = "", False
        self._keeping = Task(self)

        self.headline, self.detail = heading("Experiments"), Label("", "muted", elide=True)
        self.start, self.stop = PrimaryButton("Start"), QPushButton("Stop")
        self.edit, self.export = QPushButton("Setup"), QPushButton("Export")
        self.stop.setToolTip(tip("Finished runs are kept, even if the app is closed. Resume carries on from them."))
        self.edit.setCheckable(True)
        self.edit.setChecked(True)
        menu = QMenu(self)
        self.save_table = menu.addAction("Save the table…", self._save_table)
        self.save_runs = menu.addAction("Save every run…", self._save_runs)
        self.copy = menu.addAction("Copy the table as Markdown", self._copy)
        menu.addSeparator()
        self.delete = menu.addAction("Delete this experiment", self._delete)
        self.export.setMenu(menu)
        self.earlier = QComboBox(placeholderText="Earlier experiments", minimumContentsLength=18)
        self.earlier.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.earlier.setAccessibleName("Earlier experiments")
        self.quality, self.sizes = SweepPlot("Mean and spread"), SweepPlot("Size")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedHeight(6)
        self.setup, self.table, self.chart = Setup(studio), ReportTable(), ReportChart()
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.empty = EmptyState("", "Set up a comparison on the left, or choose one of the papers' tables there.")
        self._lay_out()

        self._timer = QTimer(self, interval=_REDRAW_MS)
        self._timer.timeout.connect(self._catch_up)
        self.setup.changed.connect(self._draft)
        self.setup.outdated.connect(self._on_outdated)
        self.earlier.activated.connect(self._show_earlier)
        self.running.progress.connect(self._on_progress)
        studio.changed.connect(self._list_earlier)
        studio.began.connect(self._on_new_work)
        self.start.clicked.connect(self._start)
        self.stop.clicked.connect(self._stop)
        self.edit.toggled.connect(self._catch_up)
        self.running.ended.connect(self._ended)
        self._on_new_work()

    def take_file(self, path: Path) -> bool:
        """A table dropped on the setup of a comparison joins it."""
        wanted = self.setup.isVisible() and self.setup.isEnabled() and not self.setup.recipe
        if wanted := wanted and (path.suffix.lower() in SUFFIXES or path.is_dir()):
            self.setup.add_path(path)
        return wanted

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _lay_out(self) -> None:
        top, words, middle, layout = QHBoxLayout(), QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        words.setSpacing(2)
        words.addWidget(self.headline)
        words.addWidget(self.detail)
        top.addLayout(words, 1)
        top.addWidget(self.earlier)
        for button in (self.edit, self.export, self.stop, self.start):
            button.setMinimumSize(96, self.start.sizeHint().height())
            top.addWidget(button)
        keep_room(self.progress)
        self.notes.setAccessibleName("Notes")
        self.notes.setFont(theme.font(0.92))
        self.notes.setFrameShape(QFrame.Shape.NoFrame)
        card, self._sheet, sides = Card(), QSplitter(Qt.Orientation.Vertical), QSplitter()
        self._plots = QSplitter(Qt.Orientation.Vertical)
        for splitter, parts, sizes in (
            (self._plots, (self.chart, self.quality, self.sizes), [500, 560, 440]),
            (self._sheet, (self.table, self.notes), [860, 140]),
            (sides, (card, self._plots), [700, 300]),
        ):
            splitter.setChildrenCollapsible(False)
            splitter.setHandleWidth(theme.GAP)
            for part in parts:
                splitter.addWidget(part)
            splitter.setSizes([10 * size for size in sizes])
        card.body.setContentsMargins(6, 6, 6, 6)
        card.body.addWidget(self._sheet)
        card.body.addWidget(self.empty)
        middle.setSpacing(theme.GAP)
        middle.addWidget(self.setup)
        middle.addWidget(sides, 1)
        layout.setContentsMargins(*theme.PAGE_MARGINS)
        layout.setSpacing(4)
        layout.addLayout(top)
        layout.addWidget(self.progress)
        layout.addLayout(middle, 1)

    def _on_new_work(self) -> None:
        """A project opens on its latest experiment."""
        if self.running.busy:
            return
        self._list_earlier()
        if count := len(self._studio.session.experiments):
            self._show_earlier(count - 1)
        else:
            self._draft()
            self.edit.setChecked(True)

    def _on_outdated(self) -> None:
        self._outdated = True
        self._catch_up()

    def _clear(self, design: Design) -> None:
        for task in (self._designing, self._summing):
            task.cancel()
        self.design, self.experiment, self.saved, self.results = design, None, None, []
        self._drawn, self._started, self._problem = 0, False, ""

    def _draft(self) -> None:
        self._outdated = False
        self._build(self.setup.design)

    def _show_earlier(self, place: int) -> None:
        saved = self._studio.session.experiments[place]
        self._clear(saved.design)
        self.saved, self._started, self._outdated = saved, True, True
        self.edit.setChecked(False)
        self._show_report(saved.table)

    def _build(self, design: Design, then: Callable[[], object] | None = None) -> None:
        self._clear(design)

        def work(job: Job) -> tuple[Experiment, Report]:
            experiment = design.build()
            return experiment, experiment.report()

        def done(made: tuple[Experiment, Report]) -> None:
            self.experiment = made[0]
            self._show_report(made[1])
            if then:
                then()

        def failed(error: UserError) -> None:
            self.empty.title.setText(without_flags(error))
            self._show_report(None)

        self._designing.start(work, done, failed)

    def _start(self) -> None:
        if self.edit.isChecked():
            self.setup.commit()
        if self.running.busy:
            return
        fresh = self._complete
        if self.experiment:
            self._run(fresh)
        else:
            self._build(self.design, lambda: self._run(fresh))

    def _run(self, fresh: bool) -> None:
        experiment, how, results = self.experiment, self.setup.where.value, list[Result]()
        assert experiment
        journal = preferences.recovery_folder().with_name(usual_journal().name)  # apart from the user's, in a self-test

        def work(job: Job) -> None:
            from artmap_studio.experiments.running.runner import run_experiment

            path = None if journal == usual_journal() else journal
            with closing(run_experiment(experiment, how, job, journal=path, fresh=fresh)) as running:
                for result in running:
                    results.append(result)

        self._summing.cancel()
        self.results, self._drawn, self._started, self._stopping, self._problem = results, -1, True, False, ""
        self.saved, self._hold_up = None, ""
        self.running.start(work, failed=self._on_failure)
        self._timer.start()
        self.edit.setChecked(False)
        self._catch_up()
        self.stop.setFocus()

    def _stop(self) -> None:
        self._stopping = True
        self.running.interrupt()
        self._show_state()

    def _on_progress(self, doing: str) -> None:
        self._hold_up = doing

    def _on_failure(self, error: UserError) -> None:
        self._problem = without_flags(error)

    def _ended(self) -> None:
        self._timer.stop()
        had_focus = self.stop.hasFocus()
        self._catch_up()
        if had_focus:
            self.start.setFocus()
        design, experiment, results = self.design, self.experiment, self.results[:]
        if experiment and any(result.figures for result in results):
            self._keeping.start(lambda _: SavedExperiment.of(design, experiment, results), self._keep)

    def _keep(self, saved: SavedExperiment) -> None:
        """It takes the place of an earlier try of the same design, unless that one got further."""
        kept = self._studio.session.experiments
        others = tuple(each for each in kept if each.design != saved.design or each.finished > saved.finished)
        if saved.design is self.design and not self.running.busy:
            self.saved = saved
        self._studio.set_experiments((*others, saved))
        self._show_state()

    def _delete(self) -> None:
        if self.saved and dialogs.ask(self, "Delete this experiment?", {True: "Delete"}, "This cannot be undone."):
            self._studio.set_experiments(tuple(e for e in self._studio.session.experiments if e is not self.saved))
            self._draft()
            self.edit.setChecked(True)

    def _list_earlier(self) -> None:
        kept = self._studio.session.experiments
        names = [f"{number}. {one_line(saved.name, 70)}" for number, saved in enumerate(kept, 1)]
        if names != [self.earlier.itemText(place) for place in range(self.earlier.count())]:
            self.earlier.clear()
            self.earlier.addItems(names)
            self.earlier.view().setMinimumWidth(self.earlier.view().sizeHintForColumn(0) + 20)
        self.earlier.setCurrentIndex(kept.index(self.saved) if self.saved in kept else -1)
        self.earlier.setVisible(any(saved is not self.saved for saved in kept))
        self.earlier.setEnabled(not self.running.busy)

    @property
    def _complete(self) -> bool:
        if self.saved:
            return self.saved.finished == self.saved.total
        total = len(self.experiment.trials) if self.experiment else -1
        return len(self.results) == total and all(result.figures for result in self.results)

    def _catch_up(self) -> None:
        if not self.isVisible():
            return
        if self._outdated and self.edit.isChecked() and not self.running.busy:
            self._draft()
        experiment, results = self.experiment, self.results[:]
        if experiment and len(results) != self._drawn and not (self._summing.busy and self.running.busy):
            self._drawn = len(results)
            self._summing.start(lambda _: experiment.report(results), self._show_report)
        self._show_state()

    def _show_report(self, report: Report | None) -> None:
        self.report = report
        self.table.show_report(report)
        sweep = report.sweep if report else None
        self.chart.show_chart(report.chart if report and not sweep else None)
        if sweep:
            self.quality.show_series(sweep, sweep.quality, sweep.axis.replace(" on test rows", ""))
            self.sizes.show_series(sweep, sweep.size, "Categories or conditions", named=False)
        for plot in (self.chart, self.quality, self.sizes):
            plot.setVisible((plot is self.chart) == (sweep is None))
        notes = "\n".join([*failures(self.results[:]), *report.notes]) if report else ""
        if (long := len(notes) > _LONG_NOTES) != (len(self.notes.toPlainText()) > _LONG_NOTES):
            self._sheet.setSizes([7200, 2800] if long else [8600, 1400])
        if notes != self.notes.toPlainText():
            place = self.notes.verticalScrollBar().value()
            self.notes.setPlainText(notes)
            self.notes.verticalScrollBar().setValue(place)
        self._show_state()

    def _show_state(self) -> None:
        running, report, editing = self.running.busy, self.report, self.edit.isChecked()
        self.setup.setVisible(editing)
        self.setup.setEnabled(not running)
        self._plots.setVisible(not editing and report is not None)
        self._sheet.setVisible(report is not None)
        self.empty.setVisible(report is None)
        self.edit.setVisible(self._started or not editing)
        self._list_earlier()
        self.delete.setEnabled(self.saved is not None)
        self.export.setEnabled(self.saved is not None or any(result.figures for result in self.results))
        self.stop.setVisible(running)
        self.start.setVisible(not running)
        self.start.setEnabled(report is not None)
        self.start.setText("Run again" if self._complete else "Resume" if self.results or self.saved else "Start")
        self.progress.setVisible(running)
        self.progress.setRange(0, len(self.experiment.trials) if self.experiment and self.results else 0)
        self.progress.setValue(len(self.results))
        self.headline.setText(report.title if report else "Experiments")
        detail, tone = self._standing()
        self.detail.setText(detail)
        self.detail.set_tone(tone)

    def _standing(self) -> tuple[str, Tone]:
        if self._problem:
            return self._problem, "error"
        if self.saved and not self.experiment:
            return f"{self.saved.finished:,} of {counted(self.saved.total, 'run')} finished.", "muted"
        if self.running.busy and self._hold_up:
            return f"{self._hold_up}…", "warning"
        if not self.experiment:
            return "Compare methods and settings over many runs, or reproduce a table of the papers.", "muted"
        results, total = self.results[:], counted(len(self.experiment.trials), "run")
        if not self._started:
            return (
                f"{total} to make. Any that were finished earlier, with the same data and settings, are reused.",
                "muted",
            )
        failed, recalled = sum(not result.figures for result in results), sum(result.recalled for result in results)
        words = f"{len(results) - failed:,} of {total} finished"
        words += f", {recalled:,} of them earlier" * bool(recalled) + f"; {failed:,} failed, as noted below" * bool(
            failed
        )
        if self.running.busy:
            words = f"Stopping… {words}" if self._stopping else words if results else "Starting…"
        elif len(results) < len(self.experiment.trials):
            words = f"Stopped with {words}"
        return words + "." * (not words.endswith("…")), "warning" if failed else "muted"

    def _copy(self) -> None:
        if self.report:
            QApplication.clipboard().setText(self.report.markdown())
            self._shell.say("Copied the table")

    def _save_table(self) -> None:
        self._save("experiment.csv", lambda saved: saved.table)

    def _save_runs(self) -> None:
        self._save("runs.csv", lambda saved: saved.runs)

    def _save(self, name: str, part: Callable[[SavedExperiment], Report]) -> None:
        path = dialogs.save_file(self, "Export", name, TABLE_FILES)
        design, experiment, results, saved = self.design, self.experiment, self.results[:], self.saved
        if not path:
            return

        def work(job: Job) -> None:
            check_output(path, design.files())
            if shown := saved or (experiment and SavedExperiment.of(design, experiment, results)):
                part(shown).save(path)

        self._saving.start(work, lambda _: self._shell.say(f"Saved {path.name}"))
