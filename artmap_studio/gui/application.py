"""What there is one of in a process: the Qt application and the hooks around it."""

import logging
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QMessageLogContext, QTimer, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from artmap_studio.base.errors import UserError
from artmap_studio.base.pacing import PacedImports
from artmap_studio.base.version import VERSION
from artmap_studio.gui import dialogs, preferences, theme
from artmap_studio.gui.runtime.collector import Collector
from artmap_studio.gui.window import MainWindow


class Application(QApplication):
    file_opened = Signal(Path)  # macOS hands over double-clicked files as events, not as arguments
    _raised = Signal(object)

    def __init__(self) -> None:
        super().__init__(qt_arguments())
        if self.style().name() == "windowsvista":  # the style of Windows 10, which forces a light palette
            self.setStyle("fusion")
        self.setApplicationName(dialogs.APP_NAME)
        self.setApplicationVersion(VERSION)
        self.setDesktopFileName("artmap-studio")
        self.setWindowIcon(theme.app_icon())
        Collector(self)
        # Painting takes the interpreter's lock hundreds of times a frame, and waits this long each time for a worker.
        sys.setswitchinterval(0.0002)
        sys.meta_path.insert(0, PacedImports())
        self._raised.connect(self._show_error)
        sys.excepthook = self._on_exception
        qInstallMessageHandler(_log_qt)

    def run(self, file: Path | None = None) -> int:
        theme.set_appearance(preferences.recall("appearance", "system"))
        window = MainWindow()
        self.file_opened.connect(window.open_file)

        def close_on_ctrl_c() -> None:
            signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))

        close_on_ctrl_c()
        # As it loads, polars puts its own handler in front, which would break off a save.
        window.preloading.progress.connect(close_on_ctrl_c)
        window.show()

        def launch() -> None:
            logging.getLogger(__name__).info("The window shows")
            window.launch(file)

        QTimer.singleShot(20, window, launch)  # after the first paint
        status = self.exec()
        window.shut_down()
        return status

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)

    def _on_exception(self, _: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        self._raised.emit(error)  # a signal, as any thread may raise

    def _show_error(self, error: BaseException) -> None:
        if isinstance(error, UserError):
            dialogs.tell(None, str(error))
        else:
            QTimer.singleShot(0, lambda: dialogs.show_bug(error))  # not from within a paint event


def qt_arguments() -> list[str]:
    """Cocoa sends each of the process's arguments back as a file to open, and Qt drops only those that it was given.

    They include the launcher script of a pip install, which Python keeps out of `sys.argv[1:]`.
    """
    given = [*sys.orig_argv[1:], *sys.argv] if sys.platform == "darwin" else []
    return ["artmap-studio", *given, *(str(Path(word).absolute()) for word in given)]


def _log_qt(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    level = {QtMsgType.QtCriticalMsg: logging.ERROR, QtMsgType.QtFatalMsg: logging.CRITICAL}.get(kind, logging.INFO)
    logging.getLogger("artmap_studio.qt").log(level, message)
