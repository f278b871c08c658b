"""Working the real window from a script, for the self-test, the tests, the benchmarks and the docs' pictures."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QWidget

from artmap_studio.gui import dialogs, preferences, theme
from artmap_studio.gui.runtime import idle_queue, tasks
from artmap_studio.gui.state.session import KeptRun
from artmap_studio.gui.window import MainWindow


def pause(seconds: float) -> None:
    """Let the event loop run."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def wait_until(condition: Callable[[], object], seconds: float = 120) -> None:
    """The default allows for compiling the kernels."""
    deadline = monotonic() + seconds
    while not condition():
        if monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s in vain")
        pause(0.005)


def wait_until_idle(seconds: float = 120) -> None:
    """Wait for every background task and every turn, and for those that they start."""

    def idle() -> bool:
        return tasks.idle() and idle_queue.idle()

    while True:
        wait_until(idle, seconds)
        pause(0.01)
        if idle():
            return


def drop(widget: QWidget, path: Path) -> None:
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(widget, QDragEnterEvent(QPoint(5, 5), *how))
    QApplication.sendEvent(widget, QDropEvent(QPoint(5, 5), *how))


class Driver:
    def __init__(self, script: dialogs.Script, size: QSize | None = theme.WINDOW) -> None:
        self.script = script
        self.window = MainWindow()
        self.studio, self.opening = self.window.studio, self.window.opening
        if size:
            self.window.setWindowState(Qt.WindowState.WindowNoState)
            self.window.resize(size)
        self.window.show()

    wait_until_idle = staticmethod(wait_until_idle)

    def wait_for_folds(self, seconds: float = 120) -> None:
        """Those that nobody asked for start only after a pause."""
        wait_until(lambda: self.studio.cross_validator.at_rest, seconds)
        wait_until_idle(seconds)

    def open(self, path: Path) -> None:
        self.opening.open_data(path)
        wait_until_idle()

    def go(self, name: str) -> Any:
        """Click a step in the rail, and give its page."""
        self.window.rail.steps[name].click()
        wait_until_idle()
        return self.window.page(name)

    def train(self, seconds: float = 120, **changes: Any) -> KeptRun:
        """Change some settings, start, and wait for the run."""
        settings, runs = self.studio.settings, len(self.studio.runs)
        self.studio.set_settings(settings.from_values(vars(settings) | changes))
        self.studio.start()
        wait_until_idle(seconds)
        if len(self.studio.runs) == runs:
            raise RuntimeError(f"No run came of it: {self.script.told or self.script.bugs}")
        return self.studio.runs[runs]  # "Try all" adds a checklist after it

    def screenshot(self, path: Path | str, dark: bool = False, widget: QWidget | None = None) -> None:
        theme.set_appearance("dark" if dark else "light")
        pause(0.05)
        wait_until(idle_queue.idle)
        pause(0.05)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        (widget or self.window).grab().save(str(path))

    def close(self) -> None:
        """Whatever is unsaved."""
        self.window.hide()
        self.window.shut_down()
        self.window.project_controller.close(given_up=True)
        wait_until_idle()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@contextmanager
def driving(folder: Path) -> Iterator[Driver]:
    """A window whose dialogs are scripted, and whose preferences and recovery files are in `folder`."""
    app = QApplication.instance() or QApplication([])
    assert app
    with preferences.kept_in(folder), dialogs.scripted() as script:
        driver = Driver(script)
        try:
            yield driver
        finally:
            driver.close()
