"""The Experiments page."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QApplication,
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
from artmap_studio.experiments.journal import usual_journal
from artmap_studio.experiments.report import Report
from artmap_studio.experiments.summary import every_run
from artmap_studio.gui import dialogs, preferences, theme
from artmap_studio.gui.generator_dialog import TABLE_FILES
from artmap_studio.gui.pages.experiments.setup import Setup
from artmap_studio.gui.pages.experiments.views import ReportChart, ReportTable
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import tip, without_flags
from artmap_studio.gui.widgets.basics import Card, EmptyState, Label, PrimaryButton, Tone, heading, keep_room

_REDRAW_MS = 300
_LONG_NOTES = 500  # letters, past which the notes get more room


class ExperimentsPage(QWidget):
    """The table stands beside the setup until an experiment starts, and beside its chart from then on."""

    def __init__(self, studio: Studio, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._designing, self.running, self._summing, self._saving = (Task(self) for _ in range(4))
        self.experiment: Experiment | None = None
        self.report: Report | None = None
        self.results: list[Result] = []  # the running task appends to it
        self._drawn = 0  # how many of them the report is from
        self._problem, self._started, self._stopping = "", False, False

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
        self.export.setMenu(menu)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedHeight(6)
        self.setup, self.table, self.chart = Setup(studio), ReportTable(), ReportChart()
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.empty = EmptyState("", "Set up a comparison on the left, or choose one of the papers' tables there.")
        self._lay_out()

        self._timer = QTimer(self, interval=_REDRAW_MS)
        self._timer.timeout.connect(self._catch_up)
        self.setup.changed.connect(self._design)
        self.start.clicked.connect(self._start)
        self.stop.clicked.connect(self._stop)
        self.edit.toggled.connect(self._show_state)
        self.running.ended.connect(self._ended)
        self._design()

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
        for button in (self.edit, self.export, self.stop, self.start):
            button.setMinimumSize(96, self.start.sizeHint().height())
            top.addWidget(button)
        keep_room(self.progress)
        self.notes.setAccessibleName("Notes")
        self.notes.setFont(theme.font(0.92))
        self.notes.setFrameShape(QFrame.Shape.NoFrame)
        card, self._sheet, sides = Card(), QSplitter(Qt.Orientation.Vertical), QSplitter()
        for splitter, parts, sizes in (
            (self._sheet, (self.table, self.notes), [860, 140]),
            (sides, (card, self.chart), [700, 300]),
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

    def _design(self, then: Callable[[], object] | None = None) -> None:
        """Results go with the setup that they came from. The journal still has them."""
        build = self.setup.design()
        self.running.cancel()
        self._summing.cancel()
        self.experiment, self.results, self._drawn, self._started, self._problem = None, [], 0, False, ""

        def work(job: Job) -> tuple[Experiment, Report]:
            experiment = build()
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
        self.setup.commit()
        if self._designing.busy:
            self._design(self._start)
        if not (experiment := self.experiment) or self.running.busy:
            return
        how, fresh, results = self.setup.where.value, self._complete, list[Result]()
        journal = preferences.recovery_folder().with_name(usual_journal().name)  # apart from the user's, in a self-test

        def work(job: Job) -> None:
            from artmap_studio.experiments.runner import run_experiment

            path = None if journal == usual_journal() else journal
            with closing(run_experiment(experiment, how, job, journal=path, fresh=fresh)) as running:
                for result in running:
                    results.append(result)

        self._summing.cancel()
        self.results, self._drawn, self._started, self._stopping, self._problem = results, -1, True, False, ""
        self.running.start(work, failed=self._on_failure)
        self._timer.start()
        self.edit.setChecked(False)
        self._catch_up()
        self.stop.setFocus()

    def _stop(self) -> None:
        self._stopping = True
        self.running.interrupt()
        self._show_state()

    def _on_failure(self, error: UserError) -> None:
        self._problem = without_flags(error)

    def _ended(self) -> None:
        self._timer.stop()
        had_focus = self.stop.hasFocus()
        self._catch_up()
        if had_focus:
            self.start.setFocus()

    @property
    def _complete(self) -> bool:
        total = len(self.experiment.trials) if self.experiment else -1
        return len(self.results) == total and all(result.figures for result in self.results)

    def _catch_up(self) -> None:
        experiment, results = self.experiment, self.results[:]
        if not self.isVisible():
            return
        if experiment and len(results) != self._drawn and not (self._summing.busy and self.running.busy):
            self._drawn = len(results)
            self._summing.start(lambda _: experiment.report(results), self._show_report)
        self._show_state()

    def _show_report(self, report: Report | None) -> None:
        self.report = report
        self.table.show_report(report)
        self.chart.show_chart(report.chart if report else None)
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
        self.chart.setVisible(not editing and report is not None)
        self._sheet.setVisible(report is not None)
        self.empty.setVisible(report is None)
        self.edit.setVisible(self._started or not editing)
        self.export.setEnabled(any(result.figures for result in self.results))
        self.stop.setVisible(running)
        self.start.setVisible(not running)
        self.start.setEnabled(report is not None)
        self.start.setText("Run again" if self._complete else "Resume" if self.results else "Start")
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
        if not self.experiment:
            return "Compare methods over many runs, or reproduce a table of the papers.", "muted"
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
        self._save("experiment.csv", Experiment.report)

    def _save_runs(self) -> None:
        self._save("runs.csv", every_run)

    def _save(self, name: str, tabulate: Callable[[Experiment, list[Result]], Report]) -> None:
        path = dialogs.save_file(self, "Export", name, TABLE_FILES)
        experiment, results = self.experiment, self.results[:]
        if not (path and experiment):
            return

        def work(job: Job) -> None:
            check_output(path, {file for trial in experiment.trials for file in trial.data.files})
            tabulate(experiment, results).save(path)

        self._saving.start(work, lambda _: self._shell.say(f"Saved {path.name}"))
