"""The session, live. Pages read its properties, listen to its signals and call its intents.

A page is built when it is first shown, so it starts by drawing what is there already.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QLineEdit

from artmap_studio.base.job import Job
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import quoted
from artmap_studio.evolution.goal import Goal
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.arranger import Arranger
from artmap_studio.gui.state.companion import Companion
from artmap_studio.gui.state.cross_validator import CrossValidator
from artmap_studio.gui.state.giveaways import answered_plan
from artmap_studio.gui.state.history import History, what_differs
from artmap_studio.gui.state.packer import TablePacker
from artmap_studio.gui.state.run_controller import Live, RunController
from artmap_studio.gui.state.session import KeptRun, Model, Session

if TYPE_CHECKING:
    from artmap_studio.data.arrangement import Arrangement
    from artmap_studio.data.dataset import Dataset, Sources
    from artmap_studio.experiments.keeping import SavedExperiment
    from artmap_studio.gui.state.arranger import Attempt
    from artmap_studio.model.run import Run


class Studio(QObject):
    """The whole state is in place before any signal is sent."""

    sources_changed = Signal()  # plan_changed follows
    plan_changed = Signal()
    arranged = Signal()  # the schema, arrangement and problem have caught up with the sources, plan and seed
    settings_changed = Signal()
    runs_changed = Signal()  # the list: one was added, renamed, changed or removed
    current_changed = Signal()  # another run is current, or its Run was replaced, or its dataset has loaded
    model_changed = Signal()  # the classifier for Predict
    changed = Signal()  # anything at all
    began = Signal()  # all the work has been replaced
    started = Signal()  # training
    restored = Signal()  # a run's data and settings
    said = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session, self.history = Session(), History()
        self._start_wanted = False  # once the rows have been split
        self.dataset: Dataset | None = None  # the current run's rows; None while they load
        self.run_controller = RunController(self)
        self.run_controller.finished.connect(self._keep)
        self.loading = Task(self)  # whatever is about to replace the data, so no run starts meanwhile
        self.preparing = Task(self)  # the current run's dataset
        self.picking = Task(self)  # finishing a run with another size or cut-off
        self.cross_validator = CrossValidator(self)
        self.cross_validator.finished.connect(self._keep_folds)
        self.run_controller.changed.connect(self._inform_cross_validator)
        self.runs_changed.connect(self._inform_cross_validator)
        self.current_changed.connect(self._inform_cross_validator)
        self.companion = Companion(self)
        self.companion.finished.connect(self._keep_companion)
        self.runs_changed.connect(self._inform_companion)
        self._packer = TablePacker(self)
        self.sources_changed.connect(self._pack_tables)
        self.arranger = Arranger(self)
        self.arranger.changed.connect(self.arranged)
        self.arranger.changed.connect(self._start_if_wanted)
        self.arranger.said.connect(self.said)

    @property
    def sources(self) -> Sources | None:
        return self.session.sources

    @property
    def plan(self) -> Plan | None:
        return self.session.plan

    @property
    def schema(self) -> Schema | None:
        """None until the columns of a table have been looked at."""
        return self.arranger.schema

    @property
    def arrangement(self) -> Arrangement | None:
        """None while it is being worked out, or if `arranger.problem` stands in its way."""
        return self.arranger.arrangement

    @property
    def settings(self) -> Settings:
        return self.session.settings

    @property
    def runs(self) -> tuple[KeptRun, ...]:
        return self.session.runs

    @property
    def current(self) -> KeptRun | None:
        """Show it against its own `sources` and `run.plan`, never against those that are open."""
        return self.session.current

    @property
    def model(self) -> Model | None:
        """The opened model file, or else the current run's classifier."""
        current = self.current
        return self.session.opened or (Model(current.name, current.run.classifier) if current else None)

    @property
    def can_start(self) -> bool:
        return self.sources is not None and self.run_controller.state == "idle" and not self.loading.busy

    # Data

    def set_plan(self, plan: Plan) -> None:
        if self.plan and plan != self.plan:
            self.history.record(self.plan)
            self.become(replace(self.session, plan=plan, dirty=True))

    def undo(self) -> None:
        if self.plan and self.history.before:
            self._return_to(self.history.undo(self.plan), "Undid")

    def redo(self) -> None:
        if self.plan and self.history.after:
            self._return_to(self.history.redo(self.plan), "Redid")

    def _return_to(self, plan: Plan, done: str) -> None:
        assert self.plan
        self.said.emit(f"{done} the change of {what_differs(self.plan, plan)}")
        self.become(replace(self.session, plan=plan, dirty=True))

    def set_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self.become(replace(self.session, settings=settings, dirty=self.session.at_stake))

    # Runs

    def start(self) -> None:
        """Train on the open data, and show it happening."""
        if isinstance(field := QApplication.focusWidget(), QLineEdit):
            field.clearFocus()  # so that a setting which is still being typed counts
        self._start_wanted = self.can_start
        if self._start_wanted and self.arranger.task.busy:
            self.said.emit("Starting as soon as the rows are split")
        self._start_if_wanted()

    def _start_if_wanted(self) -> None:
        """What there is to ask is known only once the rows have been split."""
        if not self._start_wanted or self.arranger.task.busy:
            return
        self._start_wanted, arranged = False, self.arrangement
        plan = answered_plan(arranged) if arranged else self.plan
        if plan is None or arranged is not self.arrangement:  # cancelled, or the data changed under the question
            return
        self.set_plan(plan)
        if arranged and any(plan.choice(column.name).used is False for column in arranged.schema.inputs):
            self._start_wanted = True  # without that column, the rows are split anew
        elif self.can_start and self.sources:
            self.run_controller.start(self.sources, plan, self.settings, arranged and replace(arranged, plan=plan))
            self.said.emit("")  # nothing is waiting any more
            self.started.emit()

    def start_on(self, sources: Sources, plan: Plan, settings: Settings) -> None:
        """Make these the open data and settings, and train on them."""
        self.become(replace(self.session, sources=sources, plan=plan, settings=settings, dirty=True))
        self.start()

    def start_beside(self, kept: KeptRun, settings: Settings) -> None:
        """Train on a run's own rows with other settings, without leaving the page."""
        if self.can_start:
            self.run_controller.start(kept.sources, kept.run.plan, settings, kept.run.arrangement(kept.sources))

    def choose_run(self, number: int) -> None:
        if self.session.find(number):
            self.become(replace(self.session, chosen=number, opened=None))

    def rename_run(self, number: int, name: str) -> None:
        if (kept := self.session.find(number)) and name.strip() not in ("", kept.name):
            self.become(self.session.with_changed_run(replace(kept, name=name.strip())))

    def pick_from_front(self, place: int) -> None:
        """Use another network of the current run's front, once it has been finished as the recommended one was."""
        kept, dataset = self.current, self.dataset
        self.picking.cancel()
        if kept is None or dataset is None or place == kept.run.chosen:
            return

        def finish(job: Job) -> Run:
            from artmap_studio.model.training.finishing import choose_from_front

            return choose_from_front(kept.run, place, dataset, job)

        from artmap_studio.checklist.lists import length_text

        size = length_text(kept.run.outcome.front[place].network)
        self.picking.start(finish, lambda run: self.replace_run(kept.number, run), doing=f"Finishing {size}")

    def decide(self, goal: Goal) -> None:
        """Give the current run the cut-off that a goal asks for."""
        kept, dataset = self.current, self.dataset
        self.picking.cancel()
        if kept is None or dataset is None or goal == kept.run.settings.goal:
            return

        def work(job: Job) -> Run:
            from artmap_studio.model.training.finishing import redecided

            return redecided(kept.run, goal, dataset, job)

        self.picking.start(work, lambda run: self.replace_run(kept.number, run), doing="Moving the cut-off")

    def replace_run(self, number: int, run: Run) -> None:
        """Put in what `choose_from_front` made of a run. Nothing happens if that run has gone meanwhile."""
        if kept := self.session.find(number):
            self.become(self.session.with_changed_run(replace(kept, run=run)))

    def remove_run(self, number: int) -> None:
        if self.session.find(number):
            self.become(self.session.without_run(number))

    def restore_run(self, number: int) -> None:
        """Go back to a run's tables, column choices and settings."""
        if kept := self.session.find(number):
            self.loading.cancel()
            run = kept.run
            if self.plan and self.plan != run.plan:
                self.history.record(self.plan)
            self.become(replace(self.session, sources=kept.sources, plan=run.plan, settings=run.settings, dirty=True))
            self.said.emit(f"Restored the data, column choices and settings of {quoted(kept.name)}")
            self.restored.emit()

    def set_experiments(self, experiments: tuple[SavedExperiment, ...]) -> None:
        self.become(replace(self.session, experiments=experiments, dirty=True))

    # The one place where the state changes

    def begin(self, session: Session, known: Attempt | None = None) -> None:
        """Replace all the work, including any that is under way."""
        self.loading.cancel()
        self.picking.cancel()
        self.run_controller.abandon()
        self._start_wanted, self.history = False, History()
        self.companion.drop()
        self.arranger.follow(session, known)
        self.become(session)
        self.began.emit()

    def become(self, session: Session, dataset: Dataset | None = None) -> None:
        before, model, self.session = self.session, self.model, session
        was, now, new_model = before.current, session.current, self.model
        if before.chosen != session.chosen:
            self._load_dataset(now, dataset)
        if before.sources and session.sources and before.sources.table.names != session.sources.table.names:
            self.history = History()
        self.arranger.follow(session)
        for signal, happened in (
            (self.sources_changed, before.sources is not session.sources),
            (self.plan_changed, before.sources is not session.sources or before.plan is not session.plan),
            (self.settings_changed, before.settings != session.settings),
            (self.runs_changed, before.runs != session.runs),
            (self.current_changed, before.chosen != session.chosen or (was and now and was.run is not now.run)),
            (self.model_changed, (model and vars(model)) != (new_model and vars(new_model))),
            (self.changed, True),
        ):
            if happened:
                signal.emit()

    def _keep(self, run: Run, live: Live) -> None:
        self.become(self.session.with_run(run, live.sources), live.dataset)
        self.companion.accompany(self.runs[-1])

    def _keep_companion(self, checklist: KeptRun) -> None:
        self.become(replace(self.session, runs=(*self.runs, checklist), dirty=True))

    def _inform_companion(self) -> None:
        self.companion.follow(self.runs)

    def _pack_tables(self) -> None:
        self._packer.follow(self.session)

    def _inform_cross_validator(self) -> None:
        self.cross_validator.follow(self.runs, self.current if self.run_controller.state == "idle" else None)

    def _keep_folds(self, kept: KeptRun, asked: bool) -> None:
        """Folds that nobody asked for would be made again, so they are no reason to ask about saving."""
        self.become(replace(self.session.with_changed_run(kept), dirty=asked or self.session.dirty))

    def _load_dataset(self, kept: KeptRun | None, dataset: Dataset | None) -> None:
        self.preparing.cancel()
        self.dataset = dataset
        if kept is None or dataset:
            return

        def load(job: Job) -> Dataset:
            from artmap_studio.model.training.trainer import dataset_of

            return dataset_of(kept.run, kept.sources, job)

        def done(dataset: Dataset) -> None:
            self.dataset = dataset
            self.current_changed.emit()

        self.preparing.start(load, done, doing="Preparing the run's rows")
