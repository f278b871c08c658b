"""Working out, in the background, what the Data page shows about the open tables and the schema."""

from collections.abc import Callable, Sequence
from functools import partial
from threading import Lock
from typing import Any

from PySide6.QtCore import QObject, Signal

from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Sources
from artmap_studio.data.notices import Notice, find_notices
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.gui.pages.data.profiles import Balance, Profile, class_balance, profile_columns
from artmap_studio.gui.runtime.tasks import Task

Step = tuple[str, object, Callable[[Job], Any], str]  # the finding's name, what it depends on, its work and its words


class Overview(QObject):
    """Each finding is worked out again only when what it depends on has changed. It is None until it is known."""

    found = Signal(str)  # the name of the finding that has come

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self.balance: Balance | None = None
        self.profiles: dict[str, Profile] | None = None
        self.notices: Sequence[Notice] | None = None
        self._grounds: dict[str, object] = {}
        self._steps: list[Step] = []
        self._subject: tuple[Sources, str] | None = None
        self._turn = Lock()

    @property
    def sources(self) -> Sources | None:
        return self._subject[0] if self._subject else None

    def clear(self) -> None:
        self.task.cancel()
        for name, *_ in self._steps:
            self._forget(name)
        self._steps, self._subject = [], None

    def is_about(self, sources: Sources, schema: Schema) -> bool:
        return self._subject == (sources, schema.target)

    def look_at(self, sources: Sources, plan: Plan, schema: Schema) -> None:
        table, before = sources.table, self._subject
        self._subject = (sources, schema.target)
        if before is None or before[0].table is not table:
            self._forget("profiles")
        if before != self._subject:
            self._forget("notices")
            self._forget("balance")
        columns, known = (schema.target, schema.group, schema.columns, plan.renamed), self.profiles or {}

        def balance(job: Job) -> Balance:
            return class_balance(sources.with_classes(plan).table, schema)

        def notices(job: Job) -> Sequence[Notice]:
            return find_notices(sources.with_classes(plan), schema, job)

        self._steps = [
            ("balance", (schema.column(schema.target), plan.renamed), balance, "Counting the classes"),
            ("profiles", columns, partial(profile_columns, table, schema, known), "Looking at the columns"),
            ("notices", columns, notices, "Checking the data"),
        ]
        self._next()

    def _forget(self, name: str) -> None:
        self._grounds.pop(name, None)
        setattr(self, name, None)

    def _next(self) -> None:
        stale = [step for step in self._steps if self._grounds.get(step[0]) != step[1]]
        if not stale:
            self.task.cancel()
            return
        name, grounds, work, doing = stale[0]

        def in_turn(job: Job) -> Any:
            with self._turn:  # so that a held-down key queues no passes over a million rows
                job.check()
                return work(job)

        def done(finding: Any) -> None:
            self._grounds[name] = grounds
            setattr(self, name, finding)
            self.found.emit(name)
            self._next()

        self.task.start(in_turn, done, doing=doing)
