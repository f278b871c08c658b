"""What a page can ask of the window around it."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from artmap_studio.gui import preferences


class Shell(QObject):
    page_wanted = Signal(str)
    file_wanted = Signal(Path)  # treat it as if it were dropped on the window
    said = Signal(str)
    recent_changed = Signal()

    def go(self, page: str) -> None:
        self.page_wanted.emit(page)

    def say(self, message: str) -> None:
        """A passing word in the status bar, such as "Saved x.png"."""
        self.said.emit(message)

    def note_recent(self, path: Path) -> None:
        path = path.absolute()
        preferences.set_recent_files([path, *(other for other in preferences.recent_files() if other != path)])
        self.recent_changed.emit()

    def forget_recent(self) -> None:
        preferences.set_recent_files([])
        self.recent_changed.emit()
