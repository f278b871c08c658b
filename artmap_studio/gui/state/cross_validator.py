"""Cross-validating runs in the background: when asked, and unasked where the test rows are too few to go by."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.session import KeptRun
from artmap_studio.gui.text import without_flags

if TYPE_CHECKING:
    from artmap_studio.model.run import Run

_SETTLE_MS = 600  # so that dragging a cut-off does not start the folds at every step
_SLOWEST_UNASKED = 20.0  # seconds that the run itself took


class CrossValidator(QObject):
    """One run at a time. It is told of each change by `follow`, and hands back what it finds by `finished`."""

    finished = Signal(object, bool)  # the KeptRun with its folds, and whether they were asked for
    changed = Signal()  # what `working_on` or `problem` would say

    unasked = True

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self._runs: tuple[KeptRun, ...] = ()
        self._current: KeptRun | None = None
        self._subject: KeptRun | None = None
        self._asked = False
        self._tried: WeakKeyDictionary[Run, str] = WeakKeyDictionary()  # failed, with the reason, or cancelled
        self._timer = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._timer.timeout.connect(self._start_unasked)
        self.task.ended.connect(self._ended)

    @property
    def at_rest(self) -> bool:
        """Whether no folds are under way, or about to start."""
        return not (self.task.busy or self._timer.isActive())

    def working_on(self, run: Run) -> bool:
        return self.task.busy and self._subject is not None and _alike(self._subject.run, run)

    def problem(self, run: Run) -> str:
        return self._tried.get(run, "")

    def start(self, kept: KeptRun, count: int | None = None) -> None:
        """Without a count, it is the usual one, and nobody asked."""

        def work(job: Job) -> Run:
            from artmap_studio.evaluate.folds import cross_validated
            from artmap_studio.evaluate.parts import USUAL_FOLDS

            return cross_validated(kept.run, kept.sources, count or USUAL_FOLDS, job)

        def failed(error: UserError) -> None:
            self._tried[kept.run] = without_flags(error)

        self._subject, self._asked, self._tried[kept.run] = kept, count is not None, ""
        self.task.start(work, self._take, failed, "Cross-validating")
        self.changed.emit()

    def follow(self, runs: tuple[KeptRun, ...], current: KeptRun | None) -> None:
        """`current` is None while a new run needs the processor. Folds that nobody asked for give way to it."""
        self._runs, self._current = runs, current
        if self.task.busy and self._subject:
            now = self._now()
            if now is None or (not self._asked and now is not current):
                self._tried.pop(self._subject.run, None)
                self.task.cancel()
        self._timer.start()

    def _now(self) -> KeptRun | None:
        """The run that is being worked on as it is now, unless it has gone or changed."""
        subject = self._subject
        return next(
            (e for e in self._runs if subject and e.number == subject.number and _alike(e.run, subject.run)), None
        )

    def _start_unasked(self) -> None:
        kept = self._current
        if not (self.unasked and kept) or self.task.busy or kept.run.cross_validation or kept.run in self._tried:
            return
        from artmap_studio.evaluate.parts import few_test_rows, obstacle_to_folds

        run = kept.run
        quick = run.seconds.total < _SLOWEST_UNASKED
        if quick and few_test_rows(run) and not kept.sources.test and not obstacle_to_folds(run):
            self.start(kept)

    def _take(self, run: Run) -> None:
        if now := self._now():
            self.finished.emit(replace(now, run=replace(now.run, cross_validation=run.cross_validation)), self._asked)

    def _ended(self) -> None:
        self._subject = None
        self._timer.start()
        self.changed.emit()


def _alike(one: Run, other: Run) -> bool:
    return one.classifier is other.classifier
