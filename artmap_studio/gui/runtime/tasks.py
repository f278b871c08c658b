"""Work in the background. Everything slow in the window goes through a `Task`."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal
from PySide6.QtWidgets import QWidget

from artmap_studio.base import pacing
from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.gui import dialogs

_STACK = 16 << 20  # numba compiles recursively, and macOS gives a thread only half a megabyte
_workers: set["_Worker"] = set()  # holds each thread until it has ended, whatever becomes of its Task
_lasting = ThreadPoolExecutor(1, "artmap-lasting")  # once started, its thread lives as long as the process


def _load_polars() -> None:
    """On Windows, polars' allocator crashes in later threads if the thread that loaded it has ended, as workers do."""
    if sys.platform == "win32" and "polars" not in sys.modules:
        _lasting.submit(import_module, "polars").result()


class _Worker(QThread):
    reported = Signal(str, object)

    def __init__(self, work: Callable[[Job], Any]) -> None:
        super().__init__()
        self.setStackSize(_STACK)
        self.work: Callable[[Job], Any] | None = work
        self.job = Job(self._report)
        self._pulse = QTimer(self, interval=round(1000 * pacing.BEAT))
        self._pulse.timeout.connect(self._beat)
        self._pulse.start()
        pacing.beat()
        self.result: Any = None
        self.error: BaseException | None = None
        self.dropped = False
        self._last = ("", 0.0)

    def run(self) -> None:
        assert self.work
        try:
            _load_polars()
            self.result = self.work(self.job)
        except BaseException as error:  # a panic in a compiled library is no Exception
            self.error = error
        self.work = None

    def _beat(self) -> None:
        pacing.beat()

    def _report(self, doing: str, fraction: float | None) -> None:
        if doing != self._last[0] or monotonic() > self._last[1] + 0.05:
            self._last = (doing, monotonic())
            self.reported.emit(doing, fraction)

    def drop(self) -> None:
        self.dropped = True
        self.job.cancel()

    def release(self) -> None:
        self.wait()
        self.result = self.error = None
        self.job = Job()  # the old one refers back to this worker
        _workers.discard(self)
        self.deleteLater()


class Task(QObject):
    """One thing at a time: starting again cancels the work before and drops its result, so the newest wins.

    `work(job)` runs on a thread of its own and must not touch widgets. The callbacks run on the window's thread.
    """

    progress = Signal(str, object)  # what is being done, and the fraction done or None
    busy_changed = Signal(bool)
    ended = Signal()  # after any callback, however the work ended

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker: _Worker | None = None
        self._done: Callable[[Any], object] | None = None
        self._failed: Callable[[UserError], object] | None = None

    @property
    def busy(self) -> bool:
        return self._worker is not None

    def start(
        self,
        work: Callable[[Job], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[UserError], object] | None = None,
        doing: str = "",
    ) -> None:
        """A UserError goes to `failed`, or else to a message. Any other exception goes to the bug dialog."""
        earlier, worker = self._worker, _Worker(work)
        if earlier:
            earlier.drop()
        self._worker, self._done, self._failed = worker, done, failed
        _workers.add(worker)
        worker.reported.connect(self._relay, Qt.ConnectionType.QueuedConnection)
        worker.finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        worker.finished.connect(worker.release, Qt.ConnectionType.QueuedConnection)
        worker.start()
        self.progress.emit(doing, None)
        if not earlier:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Returns at once. No callback follows."""
        if self._worker:
            self._worker.drop()
            self._rest()
            self.ended.emit()

    def interrupt(self) -> None:
        """Cancel the job but still take what `work` returns, as for a Stop that keeps the best so far."""
        if self._worker:
            self._worker.job.cancel()

    def _rest(self) -> None:
        self._worker = self._done = self._failed = None
        self.busy_changed.emit(False)

    def _relay(self, doing: str, fraction: float | None) -> None:
        if self._worker and self.sender() is self._worker:
            self.progress.emit(doing, fraction)

    def _finish(self) -> None:
        if self._worker and self.sender() is self._worker:
            try:
                self._deliver(self._worker, self._done, self._failed)
            finally:
                self.ended.emit()

    def _deliver(
        self, worker: _Worker, done: Callable[[Any], object] | None, failed: Callable[[UserError], object] | None
    ) -> None:
        result, error, dropped = worker.result, worker.error, worker.dropped
        self._rest()
        if dropped or isinstance(error, Cancelled):
            return
        if isinstance(error, MemoryError):
            error = UserError("There is not enough memory for this. Close other programs, or use fewer rows.")
        if isinstance(error, UserError):
            owner = self.parent()
            (failed or (lambda _: dialogs.tell(owner if isinstance(owner, QWidget) else None, str(error))))(error)
        elif error:
            dialogs.show_bug(error)
        elif done:
            done(result)


def idle() -> bool:
    """Whether every task has ended and delivered its result."""
    return not _workers


def end_all() -> None:
    """Cancel every task and wait for its thread."""
    for worker in list(_workers):
        worker.drop()
    for worker in list(_workers):
        worker.wait()
