"""A training run on its own thread. The window looks at its records on a timer, so drawing never holds it up."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field
from time import sleep
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, QTimer, Signal

from artmap_studio.base.job import Job
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui.runtime.preload import compiling
from artmap_studio.gui.runtime.tasks import Task

if TYPE_CHECKING:
    from artmap_studio.data.arrangement import Arrangement
    from artmap_studio.data.dataset import Dataset, Sources
    from artmap_studio.data.schema.plan import Plan
    from artmap_studio.evolution.records import Generation
    from artmap_studio.model.run import Run

State = Literal["idle", "running", "paused", "stopping"]
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Live:
    """One run as it goes. Its workers fill it in, and the window only reads it."""

    sources: Sources
    plan: Plan
    settings: Settings
    arrangement: Arrangement | None = None  # if the window had it ready
    dataset: Dataset | None = None
    history: list[Generation] = field(default_factory=list)
    paused: bool = False
    compiled: int = 0  # how many of the families have their kernels ready

    @property
    def held_by_compiling(self) -> bool:
        """Families join a generation apart at the soonest, so a run can start while the later ones compile."""
        return self.compiled < min(len(self.history) + 1, len(self.settings.families))

    def compile(self, job: Job) -> None:
        """On a thread of its own, as compiling cannot be interrupted and Stop must not wait for it."""
        try:
            for done in compiling(self.settings, job):
                self.compiled = done
        finally:
            self.compiled = len(self.settings.families)

    def run(self, job: Job) -> Run:
        self._wait(job)
        job.report("Preparing the rows")
        from artmap_studio.model.training.giveaways import with_accuracy_without
        from artmap_studio.model.training.trainer import Training

        training = Training(self.arrangement or self.sources, self.plan, self.settings, job)
        self.dataset = training.dataset
        job.report("Training the first networks")
        for record in training.generations():
            self.history.append(record)
            self._wait(job)
        return with_accuracy_without(training.finish(), self.sources, job)

    def _wait(self, job: Job) -> None:
        while (self.paused or self.held_by_compiling) and not job.cancelled:
            sleep(0.01)


class RunController(QObject):
    changed = Signal()  # the state
    advanced = Signal()  # there is more in `live`; at most ten times a second
    finished = Signal(object, object)  # the Run and its Live

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state: State = "idle"
        self.live: Live | None = None
        self.task, self._compiling = Task(self), Task(self)
        self.doing: tuple[str, float | None] = ("", None)  # the worker's last report
        self.task.progress.connect(self._on_progress)
        self.task.ended.connect(self._on_end)
        self._seen, self._shown = (0, 0), False
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._look)

    def start(self, sources: Sources, plan: Plan, settings: Settings, arrangement: Arrangement | None = None) -> None:
        live = self.live = Live(sources, plan, settings, arrangement)
        self._seen, self._shown = (0, 0), False
        self._compiling.start(live.compile)
        self.task.start(live.run, lambda run: self.finished.emit(run, live), doing="Preparing the engine")
        self._timer.start()
        self._become("running")

    def toggle_pause(self) -> None:
        if self.live and self.state != "stopping":
            self.live.paused = not self.live.paused
            self._become("paused" if self.live.paused else "running")

    def stop(self) -> None:
        """Keep the best so far. With nothing to keep, there is nothing to wait for."""
        if self.live and self.live.history:
            self.task.interrupt()
            self._become("stopping")
        else:
            self.abandon()

    def abandon(self) -> None:
        self.task.cancel()

    def _look(self) -> None:
        if self.live and (seen := (len(self.live.history), self.live.compiled)) != self._seen:
            self._seen, first = seen, bool(self.live.history) and not self._shown
            self.advanced.emit()
            if first:
                self._shown = True
                _log.info("The first generation shows")

    def _on_progress(self, doing: str, fraction: float | None) -> None:
        self.doing = (doing, fraction)

    def _on_end(self) -> None:
        self._timer.stop()
        self._compiling.cancel()
        self.live = None
        self._become("idle")

    def _become(self, state: State) -> None:
        _log.info("Training is %s", state)
        self.state = state
        self.changed.emit()
