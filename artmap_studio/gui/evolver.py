"""A training run on its own thread. The window looks at its records on a timer, so drawing never holds it up."""

from __future__ import annotations

from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, QTimer, Signal

from artmap_studio.base.job import Job
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui.tasks import Task

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Dataset, Sources
    from artmap_studio.data.plan import Plan
    from artmap_studio.evolution.records import Generation
    from artmap_studio.model.run import Run

State = Literal["idle", "running", "paused", "stopping"]


@dataclass(eq=False)
class Live:
    """One run as it goes. Its worker fills it in, and the window only reads it."""

    sources: Sources
    plan: Plan
    settings: Settings
    dataset: Dataset | None = None
    history: list[Generation] = field(default_factory=list)
    unpaused: Event = field(default_factory=Event)

    def run(self, job: Job) -> Run:
        job.report("Loading the engine")
        from artmap_studio.model.training import Training
        from artmap_studio.model.warmup import warm_up

        warm_up(self.settings, job)
        training = Training(self.sources, self.plan, self.settings, job)
        self.dataset = training.dataset
        job.report("Training the first networks")
        for record in training.generations():
            self.history.append(record)
            while not self.unpaused.wait(0.02) and not job.cancelled:
                pass
        return training.finish()


class Evolver(QObject):
    changed = Signal()  # the state
    advanced = Signal()  # there is more in `live`; at most ten times a second
    finished = Signal(object, object)  # the Run and its Live

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state: State = "idle"
        self.live: Live | None = None
        self.task = Task(self)
        self.doing: tuple[str, float | None] = ("", None)  # the worker's last report
        self.task.progress.connect(self._on_progress)
        self.task.ended.connect(self._on_end)
        self._seen = 0
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._look)

    def start(self, sources: Sources, plan: Plan, settings: Settings) -> None:
        live = self.live = Live(sources, plan, settings)
        live.unpaused.set()
        self._seen = 0
        self.task.start(live.run, lambda run: self.finished.emit(run, live), doing="Starting")
        self._timer.start()
        self._become("running")

    def toggle_pause(self) -> None:
        if self.live and self.state == "running":
            self.live.unpaused.clear()
            self._become("paused")
        elif self.live and self.state == "paused":
            self.live.unpaused.set()
            self._become("running")

    def stop(self) -> None:
        """Keep the best so far. With nothing to keep, do not wait for the worker, which may be compiling."""
        if self.live and self.live.history:
            self.task.interrupt()
            self._become("stopping")
        else:
            self.abandon()

    def abandon(self) -> None:
        self.task.cancel()

    def _look(self) -> None:
        if self.live and (seen := len(self.live.history)) != self._seen:
            self._seen = seen
            self.advanced.emit()

    def _on_progress(self, doing: str, fraction: float | None) -> None:
        self.doing = (doing, fraction)

    def _on_end(self) -> None:
        self._timer.stop()
        self.live = None
        self._become("idle")

    def _become(self, state: State) -> None:
        self.state = state
        self.changed.emit()
