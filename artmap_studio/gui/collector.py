"""Python's cycle collector, run on the window's thread only.

Left alone, it runs on whichever thread allocates, where destroying a Qt object can crash the process.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_YOUNG = 2_000  # new objects that are worth a pass


class Collector(QObject):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        gc.disable()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def _collect(self) -> None:
        young, passes, older_passes = gc.get_count()
        if young > _YOUNG:
            gc.collect(0 if passes < 5 else 1 if older_passes < 10 else 2)
