"""The Evolve page."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QStackedLayout, QVBoxLayout, QWidget

from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import counted, quoted
from artmap_studio.gui import theme
from artmap_studio.gui.pages.evolve import wording
from artmap_studio.gui.pages.evolve.choices import Choices
from artmap_studio.gui.pages.evolve.run_plots import RunPlots, Scene
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import tip, without_flags
from artmap_studio.gui.widgets.basics import EmptyState, Label, PrimaryButton, Tone, heading, keep_room
from artmap_studio.gui.widgets.offer import Offer

_NOTES = {"paused": "Paused.", "stopping": "Stopping…"}
_COMPILING = "The first run on a computer compiles the engine. Later runs start at once."


class EvolvePage(QWidget):
    """It shows the run that is under way, or else the current run, or else what Start would train."""

    PARTS = RunPlots.PLOTS

    def __init__(self, studio: Studio, shell: Shell, *plots: Any) -> None:
        super().__init__()
        self._studio, run_controller = studio, studio.run_controller
        self.headline, self.detail = heading(""), Label("", "muted", wrap=True)
        self.detail.setFixedHeight(2 * self.detail.fontMetrics().lineSpacing() + 1)  # so that the plots never jump
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.start, self.again = PrimaryButton("Start"), QPushButton("Start again")
        self.pause, self.stop = QPushButton("Pause"), QPushButton("Stop")
        self.results = PrimaryButton("See the results")
        self.stop.setToolTip(tip("End the run and keep the best network so far."))
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedHeight(5)
        keep_room(self.progress)
        self.choices, self.run_plots = Choices(studio), RunPlots(*plots)
        self.offer = Offer(studio)

        top, words, middle, work = QHBoxLayout(), QVBoxLayout(), QHBoxLayout(), QWidget()
        words.setSpacing(2)
        words.addWidget(self.headline)
        words.addWidget(self.detail)
        top.setSpacing(8)
        top.addLayout(words, 1)
        for button in (self.pause, self.stop, self.again, self.start, self.results):
            button.setMinimumSize(88, self.start.sizeHint().height())
            top.addWidget(button)
        middle.setSpacing(theme.GAP)
        middle.addWidget(self.choices)
        middle.addWidget(self.run_plots, 1)
        column = QVBoxLayout(work)
        column.setContentsMargins(*theme.PAGE_MARGINS)
        column.setSpacing(2)
        column.addLayout(top)
        column.addWidget(self.progress)
        column.addWidget(self.offer)
        column.addSpacing(4)
        column.addLayout(middle, 1)
        self._faces = QStackedLayout(self)
        self._faces.addWidget(
            EmptyState(
                "There is nothing to learn from yet",
                "Open a spreadsheet or an example, then come back and press Start.",
                "Choose data",
                partial(shell.go, "start"),
            )
        )
        self._faces.addWidget(work)

        self.start.clicked.connect(studio.start)
        self.again.clicked.connect(studio.start)
        self.pause.clicked.connect(run_controller.toggle_pause)
        self.stop.clicked.connect(run_controller.stop)
        self.results.clicked.connect(partial(shell.go, "results"))
        run_controller.task.progress.connect(self._show_state)
        for signal in (studio.changed, studio.current_changed, run_controller.changed, run_controller.advanced):
            signal.connect(self._refresh)
        self.run_plots.front.picked.connect(self._pick)
        self.choices.counted.connect(self._refresh)
        studio.loading.busy_changed.connect(self._show_state)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            if self.run_plots.scene.dataset and self.run_plots.scene.dataset is not self._studio.dataset:
                self.run_plots.set_scene(Scene(self._studio.settings))  # so as not to hold another run's rows
            return
        studio, live, shown = self._studio, self._studio.run_controller.live, self.run_plots.scene
        self._faces.setCurrentIndex(int(studio.sources is not None))
        preview = self.choices.facts.preview if self.choices.facts else None
        if live and (history := tuple(live.history)):
            scene = Scene(live.settings, live.dataset, history, live=True)
        elif live:
            scene = Scene(live.settings, preview if live.plan is studio.plan else None, live=True)
        elif kept := studio.current:
            scene = Scene(kept.run.settings, studio.dataset, kept.run.history, kept.run)
        else:
            scene = Scene(studio.settings, preview)
        if vars(scene) != vars(shown) or not scene.history:
            self.run_plots.set_scene(scene)
        self._show_state()

    def _pick(self, place: int) -> None:
        if self.run_plots.scene.run and not self.run_plots.record:  # an earlier generation's front is only history
            self._studio.pick_from_front(place)

    def _show_state(self) -> None:
        if not self.isVisible():
            return
        studio, state, scene = self._studio, self._studio.run_controller.state, self.run_plots.scene
        idle, finished, had_focus = state == "idle", scene.run is not None, self.focusWidget()
        buttons = {self.start: idle and not finished, self.results: finished, self.again: finished}
        buttons |= {self.pause: not idle, self.stop: not idle}
        for button, shown in buttons.items():
            button.setVisible(shown)
            button.setEnabled(studio.can_start if button in (self.start, self.again) else state != "stopping")
        if had_focus is None or had_focus in [
            button for button, shown in buttons.items() if not shown
        ]:  # the keyboard stays with the run's buttons
            next(button for button, shown in buttons.items() if shown).setFocus()
        self.pause.setText("Resume" if state == "paused" else "Pause")
        fraction = scene.history[-1].progress if scene.history else studio.run_controller.doing[1]
        self.progress.setVisible(not idle)
        self.progress.setRange(0, 0 if fraction is None else 1000)
        self.progress.setValue(round(1000 * (fraction or 0)))
        headline, detail, tone = self._words()
        self.headline.setText(headline)
        self.detail.setText(detail)
        self.detail.setToolTip(tip(f"{detail}\n{wording.search(scene.run)}" if scene.run else detail))
        self.detail.set_tone(tone)

    def _words(self) -> tuple[str, str, Tone]:
        studio, state, scene = self._studio, self._studio.run_controller.state, self.run_plots.scene
        live = studio.run_controller.live
        note = _NOTES.get(state, _COMPILING if live and live.held_by_compiling else "")
        if scene.live and scene.history and scene.dataset:
            record, doing = scene.history[-1], note or "Stop keeps the best network so far."
            standing = wording.standing(record, scene.settings, len(scene.dataset.validation.y))
            guessing = wording.guessing(record, scene.settings, scene.dataset.validation.y)
            return standing, f"{wording.moment(record)}. {doing}{guessing}", "muted"
        if scene.live:
            return f"{studio.run_controller.doing[0]}…", note, "muted"
        problem, kept = self.choices.problem, studio.current
        if kept and scene.run:
            if kept.sources != studio.sources or not _same_choices(kept.run.plan, studio.plan):
                stale = f"{kept.name} was trained before the data or its columns were changed."
                return (
                    wording.result(scene.run),
                    f"{stale} {without_flags(problem) or 'Start again to use them.'}",
                    "warning",
                )
            return wording.result(scene.run), wording.ending(kept.name, scene.run), "muted"
        if problem or not (studio.sources and studio.plan):
            return "This data cannot be learned yet", without_flags(problem), "error"
        facts = [studio.sources.table.name]
        if studio.schema:
            facts.append(counted(len(studio.schema.inputs), "input column"))
        if split := self.choices.facts:
            facts += [f"{split.classes:,} classes", counted(split.training_rows, "training row")]
        return (
            f"Ready to learn {quoted(studio.plan.target)}",
            f"{', '.join(facts)}. The defaults suit most data.",
            "muted",
        )


def _same_choices(trained: Plan, now: Plan | None) -> bool:
    """A project of version 1 opens with the automatic split, which is no change of the user's."""
    return now == trained or (trained.split.split == "stratified" and now == trained.with_split(split="auto"))
