"""Suggesting the columns again as the split changes, for the Data page to show. A run does so for itself."""

from __future__ import annotations

from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from artmap_studio.base.job import Job
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import listed, quoted
from artmap_studio.gui.runtime.tasks import Task

if TYPE_CHECKING:
    from artmap_studio.gui.state.session import Session


class Settler(QObject):
    settled = Signal(object)  # a Plan that differs from the session's
    said = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._task, self._turn = Task(self), Lock()

    def follow(self, before: Session, after: Session) -> None:
        sources, plan, seed = after.sources, after.plan, after.settings.seed
        if sources is before.sources and plan is before.plan and seed == before.settings.seed:
            return
        self._task.cancel()
        if not (sources and plan):
            return

        def work(job: Job) -> Plan:
            from artmap_studio.data.settling import settled

            with self._turn:  # so that a held-down key queues no passes over a million rows
                job.check()
                return settled(sources, plan, seed, job)

        def done(new: Plan) -> None:
            if new != plan:
                self.settled.emit(new)
            pairs = zip(plan.columns, new.columns, strict=True)
            if changed := [quoted(b.name) for a, b in pairs if (a.kind, a.used) != (b.kind, b.used)]:
                self.said.emit(f"With other rows to learn from, the suggestion has changed for {listed(changed)}")

        self._task.start(work, done)
