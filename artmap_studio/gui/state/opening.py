"""Opening tables and models into the session, and reading a table again with other options."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from PySide6.QtCore import QObject, Signal

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.options import ReadOptions, Unread
from artmap_studio.data.schema.plan import Plan
from artmap_studio.gui.state.arranger import attempt
from artmap_studio.gui.state.reading import PASTED, carried_over, file_reader, read_asking, text_reader
from artmap_studio.gui.state.session import Model, Session
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Sources
    from artmap_studio.data.table import Table
    from artmap_studio.gui.state.arranger import Attempt
    from artmap_studio.gui.state.reading import Reader
    from artmap_studio.model.classifier import Classifier

DETECT = ReadOptions()
Part = Literal["validation", "test"]  # those that can come from a file of their own
PARTS: tuple[Part, ...] = ("validation", "test")


class Opening(QObject):
    """`guard` is given whatever would replace the open work, and asks first if some of that is unsaved."""

    unread_changed = Signal()

    def __init__(self, studio: Studio, shell: Shell, guard: Callable[[Callable[[], object]], object]) -> None:
        super().__init__(studio)
        self._studio, self._shell, self._guard = studio, shell, guard
        self._reader: Reader | None = None  # of the main table
        self._read: dict[str, Table | None] = {}  # by part: what was read here, and so can be read again
        self.unread: Unread | None = None  # the Data page shows it, in front of whatever is still open
        studio.began.connect(self._forget)
        studio.changed.connect(self.dismiss_unread)  # trying it again would drop what has been done since

    def open_data(self, path: Path, options: ReadOptions = DETECT) -> None:
        """Start new work on a file. What is open stays until the file has been read."""
        self._guard(lambda: self._open(file_reader(path), options, None, "data", path.name))

    def paste(self, text: str) -> None:
        self._guard(lambda: self._open(text_reader(text), DETECT, None, "data", PASTED))

    def open_table(self, make: Callable[[Job], Table], target: str | None = None, page: str = "data") -> None:
        """Start new work on an example or a generated table. `make` runs in the background."""
        self._guard(lambda: self._open(lambda _, job: make(job), None, target, page))

    @property
    def can_reread(self) -> bool:
        sources = self._studio.sources
        return bool(self._reader and sources and sources.table is self._read.get("main"))

    def reread(self, options: ReadOptions) -> None:
        """Read the open file or pasted cells again. Runs stay, and so do the column choices that still apply."""
        reader, sources, plan = self._reader, self._studio.sources, self._studio.plan
        if not (self.can_reread and reader and sources and plan):
            return

        def read(options: ReadOptions, job: Job) -> Session:
            table = reader(options, job)
            return Session(replace(sources, table=table), carried_over(plan, table, job))

        def done(new: Session) -> None:
            self._read["main"] = new.sources.table if new.sources else None
            self._studio.become(
                replace(self._studio.session, sources=new.sources, plan=new.plan, dirty=self._studio.session.at_stake)
            )

        def failed(error: UserError) -> None:
            self._set_unread(Unread(sources.table.name, options, error, self.reread))

        read_asking(self._studio.loading, read, options, done, failed)

    def dismiss_unread(self) -> None:
        if self.unread:
            self._set_unread(None)

    def set_part(self, part: Part, path: Path | None, options: ReadOptions = DETECT) -> None:
        """Take this part's rows from a separate file or, with None, from the main table again."""
        if not (self._studio.sources and self._studio.plan):
            return
        main, names = self._studio.sources.table, self._studio.sources.table.names

        def done(table: Table | None) -> None:
            if self._studio.sources and self._studio.sources.table is main:
                self._read[part] = table
                changed: dict[str, Any] = {part: table}
                sources = replace(self._studio.sources, **changed)
                self._studio.become(replace(self._studio.session, sources=sources, dirty=self._studio.session.at_stake))

        def failed(name: str, error: UserError) -> None:
            self._set_unread(Unread(name, options, error, partial(self.set_part, part, path)))

        if path:
            read_asking(self._studio.loading, file_reader(path, names), options, done, partial(failed, path.name))
        else:
            done(None)

    def can_reread_part(self, part: Part) -> bool:
        """Not if it came in a project, as the file at its path may be another by now."""
        table = self._read.get(part)
        return table is not None and table is getattr(self._studio.sources, part, None)

    def reread_part(self, part: Part, options: ReadOptions) -> None:
        if self.can_reread_part(part):
            self.set_part(part, getattr(self._studio.sources, part).path, options)

    def open_model(self, path: Path) -> None:
        def read(job: Job) -> Classifier:
            from artmap_studio.model.modelfile import read_model

            return read_model(path)

        def done(classifier: Classifier) -> None:
            self._studio.become(replace(self._studio.session, opened=Model(path.name, classifier, path)))
            self._shell.note_recent(path)
            self._shell.go("predict")

        self._studio.loading.start(read, done, doing=f"Opening {path.name}")

    def _open(self, reader: Reader, options: ReadOptions | None, target: str | None, page: str, name: str = "") -> None:
        seed = self._studio.settings.seed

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
            settings = replace(self._studio.settings, balanced=False, max_categories=None)
            self._reader, self._read = reader if options else None, {"main": sources.table}
            self._studio.begin(Session(sources, plan, settings), made if settings.seed == seed else None)
            if path := sources.table.path:
                self._shell.note_recent(path)
            self._shell.go(page)
            logging.getLogger(__name__).info("A table is open")

        def failed(error: UserError) -> None:
            self._set_unread(
                Unread(name, options or DETECT, error, lambda o: self._open(reader, o, target, page, name))
            )
            self._shell.go("data")

        read_asking(self._studio.loading, read, options or DETECT, done, failed if options else None)

    def _set_unread(self, unread: Unread | None) -> None:
        self.unread = unread
        self.unread_changed.emit()

    def _forget(self) -> None:
        """Let go of tables that are no longer open."""
        if not self.can_reread:
            self._reader, self._read = None, {}
