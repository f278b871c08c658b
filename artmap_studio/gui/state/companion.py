"""The checklist that "Try all" makes as well, in the background, once its network is there to look at."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.session import KeptRun

if TYPE_CHECKING:
    from artmap_studio.model.run import Run


@dataclass(frozen=True, eq=False)
class Advice:
    """It holds while both runs are as they were."""

    network: KeptRun
    checklist: KeptRun | None  # None if none could be made
    prefers_checklist: bool
    text: str


class Companion(QObject):
    finished = Signal(object)  # the checklist's KeptRun
    changed = Signal()  # `advice`

    wanted = True

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self.advice: Advice | None = None
        self._network: KeptRun | None = None

    def accompany(self, network: KeptRun) -> None:
        """Only the default search gets one: any other choice of shape or method says what is wanted."""
        self.drop()
        run, settings = network.run, network.run.settings
        if (
            self.wanted
            and (settings.family, settings.method, settings.votes) == ("auto", "refined", 1)
            and not run.stopped
        ):

            def failed(error: UserError) -> None:
                self._take(Advice(network, None, False, f"No checklist was made. {error}"))

            self._network = network
            self.task.start(lambda job: _advice(network, job), self._take, failed, "Making a checklist to compare")

    def drop(self) -> None:
        self.task.cancel()
        self.advice = self._network = None
        self.changed.emit()

    def follow(self, runs: tuple[KeptRun, ...]) -> None:
        """Nothing is added to, or said of, a network that has gone or changed."""
        if self._network and self._network.number not in {kept.number for kept in runs}:
            self.drop()
        if advice := self.advice:
            present = {kept.run.classifier for kept in runs}
            if not all(kept.run.classifier in present for kept in (advice.network, advice.checklist) if kept):
                self.drop()

    def _take(self, advice: Advice) -> None:
        if advice.checklist:
            self.finished.emit(advice.checklist)
        self.advice = advice
        self.changed.emit()


def _advice(network: KeptRun, job: Job) -> Advice:
    from artmap_studio.evaluate.kinds import settings_for
    from artmap_studio.evaluate.preference import recommendation
    from artmap_studio.model.training.giveaways import with_accuracy_without
    from artmap_studio.model.training.trainer import train
    from artmap_studio.model.training.warmup import warm_up

    settings = settings_for("checklist", network.run.settings)
    warm_up(settings, job.quiet())
    run: Run = train(network.run.arrangement(network.sources), network.run.plan, settings, job.quiet())
    run = with_accuracy_without(run, network.sources, job.quiet())
    job.check()
    checklist = KeptRun(f"{network.name}, checklist", run, network.sources)
    return Advice(network, checklist, *recommendation(network.run, run))
