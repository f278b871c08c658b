"""The Results page: the current run's headline, and its views under four questions."""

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
    QVBoxLayout,
    QWidget,
)

from artmap_studio.data.words import listed, quoted
from artmap_studio.evaluate.comparing import times_tested
from artmap_studio.evaluate.kinds import VOTERS
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.pages.results.compare.models import siblings, use_or_make
from artmap_studio.gui.pages.results.export_dialog import ExportDialog
from artmap_studio.gui.pages.results.headline import Headline
from artmap_studio.gui.pages.results.questions import QUESTIONS, VIEWS, views_of
from artmap_studio.gui.pages.results.view import Subject, View
from artmap_studio.gui.runtime.collector import discard
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.session import KeptRun
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import one_line, tip
from artmap_studio.gui.widgets.basics import BusyBar, EmptyState, Label, PrimaryButton, heading
from artmap_studio.gui.widgets.offer import Offer
from artmap_studio.gui.widgets.switch import Switch
from artmap_studio.gui.widgets.tabs import Tabs
from artmap_studio.model.run import Run
from artmap_studio.model.training.command import train_command, unsaved


class ResultsPage(QWidget):
    def __init__(self, studio: Studio, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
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
        self.more_button, self._training = QPushButton("Try for more accuracy"), BusyBar(studio.run_controller.task)
        self.more_button.setToolTip(tip(f"Let {VOTERS} networks vote, and set the result beside this one."))
        self.headline, self.tabs, self._stack = Headline(), Tabs(), QStackedWidget()
        self._waiting = EmptyState("")
        self._stack.addWidget(self._waiting)
        for title in QUESTIONS.values():
            self.tabs.addTab(title)
        self._last_views: dict[str, str] = {}  # by question
        self.switch = Switch([entry.title for entry in VIEWS.values()])
        for button, entry in zip(self.switch.buttons, VIEWS.values(), strict=True):
            button.setToolTip(tip(entry.help))
            button.hide()
        self.switch.switched.connect(self._switch_to)
        self.offer = Offer(studio, only_recommended=True)
        self._lay_out()
        self.export_button.clicked.connect(self.export)
        self.more_button.clicked.connect(self._try_voters)
        self.headline.change_button.clicked.connect(self._go_to_cutoff)
        studio.run_controller.changed.connect(self._refresh)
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
    def _offered(self) -> list[str]:
        kept = self._studio.current
        return views_of(list(QUESTIONS)[self.tabs.currentIndex()], kept.run) if kept else []

    @property
    def _name(self) -> str:
        """Of the view that is wanted."""
        offered, last = self._offered, self._last_views.get(list(QUESTIONS)[self.tabs.currentIndex()])
        return last if last in offered else next(iter(offered), "")

    def go_to(self, name: str) -> None:
        """One of VIEWS, or the first under its question if it does not apply to this run."""
        question = VIEWS[name].question
        self._last_views[question] = name
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(list(QUESTIONS).index(question))
        self._refresh()

    def view(self, name: str) -> Any:
        """Go to a view at once, and give its widget. None while the page is hidden or the run's rows are loading."""
        self.go_to(name)
        self._build()
        self._show_view()
        return self._views.get(self._name)

    def export(self) -> None:
        if (kept := self._studio.current) and self.export_dialog is None:
            self.export_dialog = ExportDialog(self._shell, kept, self.window())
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
        for widget in (self._training, self.more_button, self.command_button, self.export_button):
            top.addWidget(widget)
        layout = QVBoxLayout(self._content)
        layout.setContentsMargins(*theme.PAGE_MARGINS)
        layout.setSpacing(0)
        layout.addLayout(top)
        questions = QHBoxLayout()
        questions.addWidget(self.tabs)
        questions.addStretch()
        questions.addWidget(self.switch)
        layout.addSpacing(theme.GAP)
        layout.addWidget(self.headline)
        layout.addWidget(self.offer)
        layout.addSpacing(theme.GAP)
        layout.addLayout(questions)
        layout.addWidget(self._stack, 1)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._content)

    def _on_current(self) -> None:
        """Views of another run go at once, even while hidden, and take their work and their rows with them."""
        kept, dataset = self._studio.current, self._studio.dataset
        subject = self._subject = Subject(kept.run, kept.sources, dataset) if kept and dataset else None
        for name, view in list(self._views.items()):
            if kept and (not isinstance(view, View) or (subject and view.keep_for(subject))):
                continue
            if self._stack.currentWidget() is view:
                self._stack.setCurrentWidget(self._waiting)
            view.blockSignals(True)  # a cut-off that is still to be sent is not for the next run
            for task in view.findChildren(Task):
                task.cancel()
            self._stack.removeWidget(view)
            discard(self._views.pop(name))
        self._refresh()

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
        self.about.setText(f"Predicts {quoted(kept.run.plan.target)} in {kept.sources.table.name}")
        pair = kept.run, kept.sources
        self.headline.show_run(kept.run, times_tested(pair, [(each.run, each.sources) for each in self._studio.runs]))
        self.more_button.setVisible(self._studio.can_start and "vote" not in siblings(self._studio))
        self._offer_views()
        self.offer.hold_back(self._name == "models")  # that view says the same
        self._waiting.text.setText("" if dataset else "Preparing this run's rows…")
        if self._stack.currentWidget() is not self._views.get(self._name):
            self._stack.setCurrentWidget(self._waiting)
            in_turn(self._build)

    def _offer_views(self) -> None:
        offered, wanted = self._offered, self._name
        for button, name in zip(self.switch.buttons, VIEWS, strict=True):
            button.setVisible(name in offered)
            if name == wanted:
                button.setChecked(True)
        self.switch.setVisible(len(offered) > 1)

    def _switch_to(self, place: int) -> None:
        self.go_to(list(VIEWS)[place])

    def _build(self) -> None:
        name = self._name
        if name and name not in self._views and self.isVisible():
            if not issubclass(kind := VIEWS[name].kind, View):
                self._views[name] = kind(self._studio)
            elif self._subject:
                self._views[name] = view = kind(self._subject)
                view.run_changed.connect(self._replace_run)
                view.goal_chosen.connect(self._studio.decide)
                view.why_wanted.connect(self._explain)
            else:
                return
            self._stack.addWidget(self._views[name])
        in_turn(self._show_view)

    def _replace_run(self, run: Run) -> None:
        if kept := self._studio.current:
            self._studio.replace_run(kept.number, run)

    def _show_view(self) -> None:
        self._stack.setCurrentWidget(self._views.get(self._name, self._waiting))

    def _explain(self, part: str, row: int) -> None:
        self.view("why").go_to(part, row)

    def _try_voters(self) -> None:
        use_or_make(self._studio, "vote")
        self.go_to("models")

    def _go_to_cutoff(self) -> None:
        self.go_to("cutoff")

    def _choose_run(self) -> None:
        self._studio.choose_run(self.run_picker.currentData())

    def _lead_on(self) -> None:
        self._shell.go("evolve" if self._studio.sources else "start")

    def _forget_dialog(self) -> None:
        if self.export_dialog:
            self.export_dialog.deleteLater()
        self.export_dialog = None

    def _copy(self, result: tuple[str, list[str]]) -> None:
        command, obstacles = result
        QApplication.clipboard().setText(command)
        self._shell.say(f"Copied: {one_line(command, 140)}")
        if obstacles:
            dialogs.tell(
                self, " ".join(["The command was copied, but it cannot repeat this run as it is.", *obstacles])
            )


def _obstacles(kept: KeptRun) -> list[str]:
    sources, found = kept.sources, []
    if kept.run.stopped:
        found.append("This run was stopped early; the command runs to the end, and may find another network.")
    if kept.run.edited:
        found.append("This checklist was changed by hand; the command finds one without those changes.")
    if names := [quoted(table.name) for table in unsaved(sources)]:
        found.append(f"{listed(names)} came from no file: save the table as CSV under the name in the command.")
    paths = [table.path for table in (sources.table, sources.validation, sources.test) if table and table.path]
    return found + [f"{path} is no longer there." for path in paths if not path.exists()]
