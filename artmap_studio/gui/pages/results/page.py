"""The Results page: the current run's headline, and its views in tabs."""

from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHBoxLayout,
    QPushButton,
    QStackedLayout,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from artmap_studio.data.words import listed, quoted
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.pages.results.baselines import BaselinesView
from artmap_studio.gui.pages.results.classes import ClassesView
from artmap_studio.gui.pages.results.columns import ColumnsView
from artmap_studio.gui.pages.results.decision import DecisionView
from artmap_studio.gui.pages.results.export_dialog import ExportDialog
from artmap_studio.gui.pages.results.headline import Headline
from artmap_studio.gui.pages.results.overview import Overview
from artmap_studio.gui.pages.results.rows import WhyView
from artmap_studio.gui.pages.results.rules import RulesView
from artmap_studio.gui.pages.results.runs import RunsView
from artmap_studio.gui.pages.results.view import Subject, View
from artmap_studio.gui.runtime.collector import discard
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.session import KeptRun
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import one_line, tip
from artmap_studio.gui.widgets.basics import EmptyState, Label, PrimaryButton, heading
from artmap_studio.model.command import train_command, unsaved

TABS: dict[str, tuple[str, str, type[View] | None]] = {
    "overview": ("Overview", "The accuracy-size front and the confusion matrix", Overview),
    "rules": ("Rules", "Each category in your own columns and units", RulesView),
    "map": ("Map", "The decision map", DecisionView),
    "classes": ("Classes", "Precision, recall, ROC curves and calibration", ClassesView),
    "columns": ("Columns", "Permutation importance", ColumnsView),
    "why": ("Why this class?", "The winning category of any row, and its best rival", WhyView),
    "baselines": ("Is this good?", "Compare with a decision tree, a random forest and an SVM", BaselinesView),
    "runs": ("Runs", "Rename, compare, restore and delete runs", None),
}


class ResultsPage(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._views = studio, dict[str, QWidget]()
        self._subject: Subject | None = None
        self._copying = Task(self)
        self.export_dialog: ExportDialog | None = None
        self.empty = EmptyState("No results yet", "", "Next", self._lead_on)
        self.run_picker, self.about = QComboBox(), Label("", "muted", elide=True)
        self.run_picker.setAccessibleName("The run on show")
        self.run_picker.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.command_button, self.export_button = QPushButton("Copy as command"), PrimaryButton("Export…")
        self.command_button.setToolTip(tip("Copy the artmap train line that repeats this run exactly."))
        self.headline, self.tabs, self._stack = Headline(), QTabBar(expanding=False), QStackedWidget()
        self._waiting = EmptyState("")
        self._stack.addWidget(self._waiting)
        for place, (title, help, _) in enumerate(TABS.values()):
            self.tabs.addTab(title)
            self.tabs.setTabToolTip(place, help)
        self._lay_out()
        self.export_button.clicked.connect(self.export)
        self.command_button.clicked.connect(self.copy_command)
        self.run_picker.activated.connect(self._choose_run)
        self.tabs.currentChanged.connect(self._refresh)
        studio.picking.busy_changed.connect(self.export_button.setDisabled)
        self.export_button.setDisabled(studio.picking.busy)
        studio.current_changed.connect(self._on_current)
        self._on_current()
        studio.runs_changed.connect(self._refresh)
        studio.sources_changed.connect(self._refresh)

    @property
    def _tab(self) -> str:
        return list(TABS)[self.tabs.currentIndex()]

    def view(self, name: str) -> Any:
        """Go to one of TABS, and give its widget. None while the page is hidden or the run's rows are loading."""
        self.tabs.setCurrentIndex(list(TABS).index(name))
        self._build()
        self._show_view()
        return self._views.get(name)

    def export(self) -> None:
        if (kept := self._studio.current) and self.export_dialog is None:
            self.export_dialog = ExportDialog(self._studio, kept, self.window())
            self.export_dialog.finished.connect(self._forget_dialog)
            self.export_dialog.open()

    def copy_command(self) -> None:
        if kept := self._studio.current:
            self._copying.start(lambda _: (train_command(kept.sources, kept.run), _obstacles(kept)), self._copy)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _lay_out(self) -> None:
        self._content, top = QWidget(), QHBoxLayout()
        top.setSpacing(theme.GAP)
        top.addWidget(heading("Results"))
        top.addWidget(self.run_picker)
        top.addWidget(self.about, 1)
        for widget in (self.command_button, self.export_button):
            top.addWidget(widget)
        layout = QVBoxLayout(self._content)
        layout.setContentsMargins(*theme.PAGE_MARGINS)
        layout.setSpacing(0)
        layout.addLayout(top)
        for band in (self.headline, self.tabs):
            layout.addSpacing(theme.GAP)
            layout.addWidget(band)
        layout.addWidget(self._stack, 1)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._content)

    def _on_current(self) -> None:
        """Views of another run go at once, even while hidden, and take their work and their rows with them."""
        kept, dataset, focused = self._studio.current, self._studio.dataset, QApplication.focusWidget()
        picking = focused is not None and focused is getattr(self._views.get("overview"), "front", None)
        self._subject = Subject(kept.run, kept.sources, dataset) if kept and dataset else None
        if kept is None or self._tab != "runs":
            self._stack.setCurrentWidget(self._waiting)
        for name in [name for name in self._views if name != "runs" or kept is None]:
            view = self._views.pop(name)
            for task in view.findChildren(Task):
                task.cancel()
            self._stack.removeWidget(view)
            discard(view)
        self._refresh()
        if picking and dataset and isinstance(overview := self.view("overview"), Overview):
            overview.front.setFocus()  # so that the arrow keys go on along the front

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        kept, dataset = self._studio.current, self._studio.dataset
        self._pages.setCurrentWidget(self._content if kept else self.empty)
        if kept is None:
            ready = self._studio.sources is not None
            self.empty.text.setText(f"{'Evolve' if ready else 'Open a table and evolve'} a network to see it here.")
            self.empty.button.setText("Go to Evolve" if ready else "Open data")
            return
        with QSignalBlocker(self.run_picker):
            self.run_picker.clear()
            for each in self._studio.runs:
                self.run_picker.addItem(one_line(each.name, 30), each.number)
            self.run_picker.setCurrentIndex(self.run_picker.findData(kept.number))
        self.about.setText(f"Predicts {kept.run.plan.target} in {kept.sources.table.name}")
        self.headline.show_run(kept.run)
        self._waiting.text.setText("" if dataset else "Preparing this run's rows…")
        if self._stack.currentWidget() is not self._views.get(self._tab):
            self._stack.setCurrentWidget(self._waiting)
            in_turn(self._build)

    def _build(self) -> None:
        name = self._tab
        if name not in self._views and self.isVisible() and self._studio.current:
            if (kind := TABS[name][2]) is None:
                self._views[name] = RunsView(self._studio)
            elif self._subject:
                self._views[name] = view = kind(self._subject)
                view.picked.connect(self._studio.pick_from_front)
                view.why_wanted.connect(self._explain)
            else:
                return
            self._stack.addWidget(self._views[name])
        in_turn(self._show_view)

    def _show_view(self) -> None:
        self._stack.setCurrentWidget(self._views.get(self._tab, self._waiting))

    def _explain(self, part: str, row: int) -> None:
        self.view("why").go_to(part, row)

    def _choose_run(self) -> None:
        self._studio.choose_run(self.run_picker.currentData())

    def _lead_on(self) -> None:
        self._studio.go("evolve" if self._studio.sources else "start")

    def _forget_dialog(self) -> None:
        if self.export_dialog:
            self.export_dialog.deleteLater()
        self.export_dialog = None

    def _copy(self, result: tuple[str, list[str]]) -> None:
        command, obstacles = result
        QApplication.clipboard().setText(command)
        self._studio.say(f"Copied: {one_line(command, 140)}")
        if obstacles:
            dialogs.tell(
                self, " ".join(["The command was copied, but it cannot repeat this run as it is.", *obstacles])
            )


def _obstacles(kept: KeptRun) -> list[str]:
    sources, found = kept.sources, []
    if kept.run.stopped:
        found.append("This run was stopped early; the command runs to the end, and may find another network.")
    if names := [quoted(table.name) for table in unsaved(sources)]:
        found.append(f"{listed(names)} came from no file: save the table as CSV under the name in the command.")
    paths = [table.path for table in (sources.table, sources.validation, sources.test) if table and table.path]
    return found + [f"{path} is no longer there." for path in paths if not path.exists()]
