"""Keeps the arrangement of the open data up to date, in the background."""

from __future__ import annotations

from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.schema.columns import ColumnSchema, Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import listed, quoted
from artmap_studio.gui.runtime.tasks import Task

if TYPE_CHECKING:
    from artmap_studio.data.arrangement import Arrangement
    from artmap_studio.data.dataset import Sources
    from artmap_studio.gui.state.session import Session

    Attempt = tuple[tuple[ColumnSchema, ...], Arrangement | UserError]


def attempt(sources: Sources, plan: Plan, seed: int, job: Job) -> Attempt:
    """The suggested columns, which are shown even if the rows cannot be split, and the arrangement or its refusal."""
    from artmap_studio.data.arrangement import arrange
    from artmap_studio.data.schema.suggestions import suggest_columns

    try:
        arranged = arrange(sources, plan, seed, job)
    except UserError as error:
        return suggest_columns(sources.table, job), error.with_traceback(None)
    return arranged.suggested, arranged


class Arranger(QObject):
    """While the worker is busy, `schema` is the user's latest choices over the earlier suggestions."""

    changed = Signal()
    said = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.task, self._turn = Task(self), Lock()
        self.schema: Schema | None = None
        self.arrangement: Arrangement | None = None
        self.problem: UserError | None = None
        self._suggested: tuple[ColumnSchema, ...] = ()
        self._grounds: tuple[Sources | None, Plan | None, int] = (None, None, 0)

    def follow(self, session: Session, known: Attempt | None = None) -> None:
        """`known` is the attempt for this session, if it has been made already. No signal is sent from here."""
        sources, plan, seed = grounds = (session.sources, session.plan, session.settings.seed)
        if grounds == self._grounds:
            return
        if not (sources and self._grounds[0] and sources.table is self._grounds[0].table):
            self._suggested = ()
        self._grounds, self.schema, self.arrangement, self.problem = grounds, None, None, None
        self.task.cancel()
        if not (sources and plan):
            return
        if known:
            self._take(plan, known)
            return
        if self._suggested:
            self.schema = Schema.of(plan, self._suggested)

        def work(job: Job) -> Attempt:
            with self._turn:  # so that a held-down key queues no passes over a million rows
                job.check()
                return attempt(sources, plan, seed, job)

        def done(made: Attempt) -> None:
            before = self.schema
            self._take(plan, made)
            self.changed.emit()
            if before and self.schema:
                self._announce(before, self.schema)

        self.task.start(work, done, doing="Splitting the rows")

    def _take(self, plan: Plan, made: Attempt) -> None:
        self._suggested, outcome = made
        if isinstance(outcome, UserError):
            self.schema, self.problem = Schema.of(plan, self._suggested), outcome
        else:
            self.schema, self.arrangement = outcome.schema, outcome

    def _announce(self, before: Schema, after: Schema) -> None:
        pairs = zip(before.columns, after.columns, strict=True)
        if changed := [quoted(new.name) for old, new in pairs if (old.kind, old.used) != (new.kind, new.used)]:
            self.said.emit(f"With other rows to learn from, the suggestion has changed for {listed(changed)}")
