"""What the views of one run share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from artmap_studio.base.job import Job
from artmap_studio.data.dataset import Dataset, Sources
from artmap_studio.gui import theme
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.widgets.basics import BusyBar
from artmap_studio.model.run import Run


@dataclass(frozen=True, eq=False)
class Subject:
    """A run with its own tables and rows."""

    run: Run
    sources: Sources
    dataset: Dataset


class View(QWidget):
    """Made when it is first shown, for one subject, and dropped with it. So it cannot show another run's figures."""

    why_wanted = Signal(str, int)  # a part, and a row of its table
    goal_chosen = Signal(object)  # a Goal, for the run to be decided by
    run_changed = Signal(object)  # the Run that is to take this one's place

    def __init__(self, subject: Subject) -> None:
        super().__init__()
        self.subject, self.task = subject, Task(self)
        self.busy = BusyBar(self.task, cancellable=False)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(0, theme.GAP, 0, 0)
        self.body.setSpacing(theme.GAP // 2)

    def keep_for(self, subject: Subject) -> bool:
        """Whether it can stay. A run that has only gained its cross-validation gives every answer as it did."""
        if subject.run.classifier is not self.subject.run.classifier or subject.dataset is not self.subject.dataset:
            return self.follow(subject)
        self.subject = subject
        return True

    def follow(self, subject: Subject) -> bool:
        """The run has been replaced. A view that has brought itself up to date says so, and is kept."""
        return False

    def fill(self, content: QWidget) -> None:
        self.body.addWidget(content, 1)
        self.body.addWidget(self.busy)

    def compute(self, work: Callable[[Subject, Job], Any], done: Callable[[Any], object]) -> None:
        """In the background. The work is given the subject, so that it need not hold on to a widget."""
        subject = self.subject
        self.task.start(lambda job: work(subject, job), done)


def beside(*shares: tuple[QWidget, int]) -> QSplitter:
    return _split(Qt.Orientation.Horizontal, shares)


def above(*shares: tuple[QWidget, int]) -> QSplitter:
    return _split(Qt.Orientation.Vertical, shares)


def _split(orientation: Qt.Orientation, shares: tuple[tuple[QWidget, int], ...]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=theme.GAP)
    for widget, _ in shares:
        splitter.addWidget(widget)
    splitter.setSizes([1000 * share for _, share in shares])
    return splitter
