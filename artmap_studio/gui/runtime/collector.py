"""Python's cycle collector, run on the window's thread only, and never for long.

Left alone, it runs on whichever thread allocates, where destroying a Qt object can crash the process. A full pass
would also walk every object of every library, which takes tenths of a second.
"""

import gc
from time import perf_counter

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from artmap_studio.gui.runtime.idle_queue import in_turn

_YOUNG = 2_000  # new objects that are worth a pass
_BATCH = 15_000  # new objects between two full passes
_SLOW = 0.008  # seconds. What survives so slow a pass is left out of all later ones, and goes only when unreferenced


class Collector(QObject):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        gc.disable()
        gc.freeze()
        self._aged = 0
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self.collect)
        self._timer.start()

    def collect(self) -> None:
        if (young := gc.get_count()[0]) < _YOUNG:
            return
        start = perf_counter()
        self._aged += young - gc.collect(0)
        if self._aged > _BATCH:
            if perf_counter() < start + _SLOW:
                gc.collect()
            if perf_counter() > start + _SLOW:
                gc.freeze()
            self._aged = 0


def discard(widget: QWidget) -> None:
    """Delete a hidden widget soon. It lets go of its data, even in a cycle that the collector leaves out."""
    in_turn(_Discarder(widget).step)


class _Discarder(QObject):
    def step(self) -> None:
        widget = self.parent()
        assert widget
        members = [widget, *widget.findChildren(QObject)]

        def clear() -> None:
            while members:
                vars(members.pop()).clear()

        widget.destroyed.connect(lambda: QTimer.singleShot(0, clear))
        widget.deleteLater()
