"""One file or paste, and what the current classifier says of its rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.options import ReadOptions, Unread
from artmap_studio.data.table import Table
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.packer import pack
from artmap_studio.gui.state.reading import read_asking
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.predictions import Predictions, predict_table

Open = Callable[[Sequence[str]], Callable[[ReadOptions, Job], Table]]  # the columns to expect -> a reader


@dataclass(frozen=True, eq=False)
class Applied:
    """Predictions, with all that the page shows of them and that takes a pass over the rows."""

    predictions: Predictions
    probability: np.ndarray
    counts: tuple[int, ...]  # of each predicted class
    views: Mapping[str, np.ndarray]  # title -> rows
    remarks: Sequence[str]


@dataclass(frozen=True, eq=False)
class _Request:
    name: str
    open: Open
    options: ReadOptions
    table: Table | None = None  # once it has been read
    read_for: tuple[str, ...] = ()


class Batch(QObject):
    """`applied` and `unread` are always about the classifier last given to `use`, and the file last opened."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self.applied: Applied | None = None
        self.unread: Unread | None = None
        self._classifier: Classifier | None = None
        self._request: _Request | None = None
        self._due = False

    @property
    def name(self) -> str:
        return self._request.name if self._request else ""

    @property
    def table(self) -> Table | None:
        return self._request.table if self._request else None

    def use(self, classifier: Classifier | None) -> None:
        """Drop what another classifier said. `catch_up` then applies this one to the same rows."""
        if classifier is not self._classifier:
            self._due = self._due or bool(self.applied or self.unread or self.task.busy)
            self._classifier, self.applied, self.unread = classifier, None, None
            self.task.cancel()
            self.changed.emit()

    def catch_up(self) -> None:
        if self._due and self._request and self._classifier:
            self._start(self._request)

    def open(self, name: str, open: Open) -> None:
        self._start(_Request(name, open, ReadOptions()))

    def reread(self, options: ReadOptions) -> None:
        if self._request:
            self._start(replace(self._request, options=options, table=None))

    def _start(self, request: _Request) -> None:
        classifier, self._request, self._due = self._classifier, request, False
        assert classifier
        self.applied = self.unread = None
        columns, tried = classifier.encoder.columns, request

        def work(options: ReadOptions, job: Job) -> Applied:
            nonlocal tried
            # The columns expected help to find the header and the sheet, so other ones mean reading again.
            if tried.table is None or tried.read_for != columns:
                tried = replace(request, options=options, table=None, read_for=columns)
                tried = replace(tried, table=request.open(columns)(options, job))
            assert tried.table
            applied = _applied(predict_table(classifier, tried.table, job, reasons=True))
            pack(tried.table, job, numbers=False)
            return applied

        def done(result: Applied | UserError) -> None:
            if self._request is not request:
                return
            self._request = tried
            if classifier is not self._classifier:  # it changed while a question about the file was open
                self._due = True
                self.catch_up()
            elif isinstance(result, UserError):
                self.unread = Unread(request.name, tried.options, result, self.reread)
            else:
                self.applied = result
            self.changed.emit()

        read_asking(self.task, work, request.options, done, done)
        self.changed.emit()


def _applied(predictions: Predictions) -> Applied:
    classifier, predicted = predictions.classifier, predictions.predicted
    probability, known = predictions.probability, np.flatnonzero(predictions.guesses >= 0)
    views = {"Least sure first": known[np.argsort(probability[known], kind="stable")]}
    for title, chosen in (
        ("Unlike training", predictions.unusual),
        ("Wrong", predictions.wrong),
        ("No answer", predictions.referred),
        ("Not predicted", predictions.guesses < 0),
    ):
        if chosen.any():
            views[f"{title} ({chosen.sum():,})"] = np.flatnonzero(chosen)
    counts = np.bincount(predicted[predicted >= 0], minlength=len(classifier.classes))
    return Applied(predictions, probability, tuple(counts.tolist()), views, predictions.remarks())
