"""The session, live. Pages read its properties, listen to its signals and call its intents.

A page is built when it is first shown, so it starts by drawing what is there already.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QLineEdit

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui import preferences
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.arranger import Arranger, attempt
from artmap_studio.gui.state.reading import PASTED, Unread, carried_over, file_reader, read_asking, text_reader
from artmap_studio.gui.state.run_controller import Live, RunController
from artmap_studio.gui.state.session import KeptRun, Model, Session
from artmap_studio.gui.text import categories

if TYPE_CHECKING:
    from artmap_studio.data.arrangement import Arrangement
    from artmap_studio.data.dataset import Dataset, Sources
    from artmap_studio.data.table import Table
    from artmap_studio.gui.state.arranger import Attempt
    from artmap_studio.gui.state.reading import Reader
    from artmap_studio.model.classifier import Classifier
    from artmap_studio.model.run import Run

DETECT = ReadOptions()
Part = Literal["validation", "test"]  # those that can come from a file of their own
PARTS: tuple[Part, ...] = ("validation", "test")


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
    unread_changed = Signal()
    recent_changed = Signal()
    page_wanted = Signal(str)
    file_wanted = Signal(Path)  # from a page: treat it as if it were dropped on the window
    said = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session = Session()
        self.dataset: Dataset | None = None  # the current run's rows; None while they load
        self.run_controller = RunController(self)
        self.run_controller.finished.connect(self._keep)
        self.loading = Task(self)  # opening a file
        self.preparing = Task(self)  # the current run's dataset
        self.picking = Task(self)  # finishing another network of a run's front
        self.arranger = Arranger(self)
        self.arranger.changed.connect(self.arranged)
        self.arranger.said.connect(self.said)
        # Called with what is to replace the open work; it asks first if some is unsaved.
        self.guard: Callable[[Callable[[], object]], object] = lambda proceed: proceed()
        self._reader: Reader | None = None
        self._parts_read: dict[Part, Table | None] = {}
        self.unread: Unread | None = None  # the Data page shows it, in front of whatever is still open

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

    def go(self, page: str) -> None:
        self.page_wanted.emit(page)

    def say(self, message: str) -> None:
        """A passing word in the status bar, such as "Saved x.png"."""
        self.said.emit(message)

    def note_recent(self, path: Path) -> None:
        path = path.absolute()
        preferences.set_recent_files([path, *(other for other in preferences.recent_files() if other != path)])
        self.recent_changed.emit()

    def forget_recent(self) -> None:
        preferences.set_recent_files([])
        self.recent_changed.emit()

    # Data

    def open_data(self, path: Path, options: ReadOptions = DETECT) -> None:
        """Start new work on a file. What is open stays until the file has been read."""
        self.guard(lambda: self._open(file_reader(path), options, None, "data", path.name))

    def paste(self, text: str) -> None:
        self.guard(lambda: self._open(text_reader(text), DETECT, None, "data", PASTED))

    def open_table(self, make: Callable[[Job], Table], target: str | None = None, page: str = "data") -> None:
        """Start new work on an example or a generated table. `make` runs in the background."""
        self.guard(lambda: self._open(lambda _, job: make(job), None, target, page))

    @property
    def can_reread(self) -> bool:
        return self._reader is not None

    def reread(self, options: ReadOptions) -> None:
        """Read the open file or pasted cells again. Runs stay, and so do the column choices that still apply."""
        reader, sources, plan = self._reader, self.sources, self.plan
        if not (reader and sources and plan):
            return

        def read(options: ReadOptions, job: Job) -> Session:
            table = reader(options, job)
            return Session(replace(sources, table=table), carried_over(plan, table, job))

        def done(new: Session) -> None:
            self.become(replace(self.session, sources=new.sources, plan=new.plan, dirty=self._matters))

        def failed(error: UserError) -> None:
            self._set_unread(Unread(sources.table.name, options, error, self.reread))

        read_asking(self.loading, read, options, done, failed)

    def dismiss_unread(self) -> None:
        self._set_unread(None)

    def set_part(self, part: Part, path: Path | None, options: ReadOptions = DETECT) -> None:
        """Take this part's rows from a separate file or, with None, from the main table again."""
        if not (self.sources and self.plan):
            return
        main, names = self.sources.table, self.sources.table.names

        def done(table: Table | None) -> None:
            if self.sources and self.sources.table is main:
                self._parts_read[part] = table
                sources = replace(self.sources, validation=table) if part == "validation" else replace(
                    self.sources, test=table)  # fmt: skip
                self.become(replace(self.session, sources=sources, dirty=self._matters))

        def failed(name: str, error: UserError) -> None:
            self._set_unread(Unread(name, options, error, partial(self.set_part, part, path)))

        if path:
            read_asking(self.loading, file_reader(path, names), options, done, partial(failed, path.name))
        else:
            done(None)

    def can_reread_part(self, part: Part) -> bool:
        """Not if it came in a project, as the file at its path may be another by now."""
        table = self._parts_read.get(part)
        return table is not None and table is getattr(self.sources, part, None)

    def reread_part(self, part: Part, options: ReadOptions) -> None:
        if self.can_reread_part(part):
            self.set_part(part, getattr(self.sources, part).path, options)

    def set_plan(self, plan: Plan) -> None:
        if self.sources and plan != self.plan:
            self.become(replace(self.session, plan=plan, dirty=True))

    def set_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self.become(replace(self.session, settings=settings, dirty=self._matters))

    # Runs

    def start(self) -> None:
        """Train on the open data, and show it happening."""
        if isinstance(field := QApplication.focusWidget(), QLineEdit):
            field.clearFocus()  # so that a setting which is still being typed counts
        if self.can_start and self.sources and self.plan:
            self.run_controller.start(self.sources, self.plan, self.settings, self.arrangement)
            self.go("evolve")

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
            from artmap_studio.model.training import choose_from_front

            return choose_from_front(kept.run, place, dataset, job)

        size = categories(kept.run.outcome.front[place].network.size)
        self.picking.start(finish, lambda run: self.replace_run(kept.number, run), doing=f"Finishing {size}")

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
            if not self.sources or kept.sources.table is not self.sources.table:
                self._reader = None
            run = kept.run
            self.become(replace(self.session, sources=kept.sources, plan=run.plan, settings=run.settings, dirty=True))

    # Models

    def open_model(self, path: Path) -> None:
        def read(job: Job) -> Classifier:
            from artmap_studio.model.modelfile import read_model

            return read_model(path)

        def done(classifier: Classifier) -> None:
            self.become(replace(self.session, opened=Model(path.name, classifier, path)))
            self.note_recent(path)
            self.go("predict")

        self.loading.start(read, done, doing=f"Opening {path.name}")

    # The one place where the state changes

    def begin(self, session: Session, reader: Reader | None = None, known: Attempt | None = None) -> None:
        """Replace all the work, including any that is under way."""
        self.loading.cancel()
        self.picking.cancel()
        self.run_controller.abandon()
        self._reader, self._parts_read = reader, {}
        self.arranger.follow(session, known)
        self.become(session)

    def become(self, session: Session, dataset: Dataset | None = None) -> None:
        before, model, self.session = self.session, self.model, session
        unread, self.unread = self.unread, None  # trying it again would drop what has been done since
        was, now, new_model = before.current, session.current, self.model
        if before.chosen != session.chosen:
            self._load_dataset(now, dataset)
        self.arranger.follow(session)
        for signal, happened in (
            (self.sources_changed, before.sources is not session.sources),
            (self.plan_changed, before.sources is not session.sources or before.plan is not session.plan),
            (self.settings_changed, before.settings != session.settings),
            (self.runs_changed, before.runs != session.runs),
            (self.current_changed, before.chosen != session.chosen or (was and now and was.run is not now.run)),
            (self.model_changed, (model and vars(model)) != (new_model and vars(new_model))),
            (self.unread_changed, unread),
            (self.changed, True),
        ):
            if happened:
                signal.emit()

    @property
    def _matters(self) -> bool:
        """Whether a small change leaves something to save. Before there is any work, it is not worth a question."""
        return self.session.dirty or self.session.path is not None

    def _open(self, reader: Reader, options: ReadOptions | None, target: str | None, page: str, name: str = "") -> None:
        seed = self.settings.seed

        def read(options: ReadOptions, job: Job) -> tuple[Sources, Plan, Attempt]:
            from artmap_studio.data.dataset import Sources
            from artmap_studio.data.schema.suggestions import suggest_plan

            sources = Sources(reader(options, job))
            job.report("Looking at the columns")
            plan = suggest_plan(sources.table, target, job)
            return sources, plan, attempt(sources, plan, seed, job)

        def done(result: tuple[Sources, Plan, Attempt]) -> None:
            sources, plan, made = result
            # These two settings suit one table; the others are the user's habits.
            settings = replace(self.settings, balanced=False, max_categories=None)
            self.begin(
                Session(sources, plan, settings), reader if options else None, made if settings.seed == seed else None
            )
            if path := sources.table.path:
                self.note_recent(path)
            self.go(page)
            logging.getLogger(__name__).info("A table is open")

        def failed(error: UserError) -> None:
            self._set_unread(
                Unread(name, options or DETECT, error, lambda o: self._open(reader, o, target, page, name))
            )
            self.go("data")

        read_asking(self.loading, read, options or DETECT, done, failed if options else None)

    def _set_unread(self, unread: Unread | None) -> None:
        self.unread = unread
        self.unread_changed.emit()

    def _keep(self, run: Run, live: Live) -> None:
        self.become(self.session.with_run(run, live.sources), live.dataset)

    def _load_dataset(self, kept: KeptRun | None, dataset: Dataset | None) -> None:
        self.preparing.cancel()
        self.dataset = dataset
        if kept is None or dataset:
            return

        def load(job: Job) -> Dataset:
            from artmap_studio.model.training import dataset_of

            return dataset_of(kept.run, kept.sources, job)

        def done(dataset: Dataset) -> None:
            self.dataset = dataset
            self.current_changed.emit()

        self.preparing.start(load, done, doing="Preparing the run's rows")
