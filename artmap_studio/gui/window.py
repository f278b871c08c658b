"""The main window: a rail of steps, their pages and a status bar."""

from importlib import import_module
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QStackedWidget, QWidget

from artmap_studio.gui import theme
from artmap_studio.gui.pages import PAGES
from artmap_studio.gui.rail import Rail
from artmap_studio.gui.studio import Studio
from artmap_studio.gui.tasks import Task
from artmap_studio.gui.widgets.basics import BusyBar, EmptyState

_PAGES = {page.name: page for page in PAGES}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.studio = studio = Studio(self)
        self.rail, self._stack = Rail(), QStackedWidget()
        self._built: dict[str, QWidget] = {}
        self._waiting = EmptyState("", "One moment…")
        self._stack.addWidget(self._waiting)
        self._importing = Task(self)
        self.page_name = ""
        body = QWidget()
        self.setCentralWidget(body)
        layout = QHBoxLayout(body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.rail)
        layout.addWidget(self._stack, 1)
        self.statusBar().addPermanentWidget(BusyBar(studio.loading))
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.app_icon())
        self.resize(1280, 720)
        self.rail.chosen.connect(self.show_page)
        studio.page_wanted.connect(self.show_page)
        studio.said.connect(self._say)
        self.page("start")
        self.show_page("start")

    def page(self, name: str) -> Any:
        """The page's widget, built now if need be."""
        if name not in self._built:
            page = _PAGES[name]
            made = getattr(import_module(page.module), page.widget)(self.studio) if page.module else EmptyState(name)
            self._built[name] = made
            self._stack.addWidget(made)
        return self._built[name]

    def show_page(self, name: str) -> None:
        if name != self.page_name:
            self.page_name = name
            self.rail.steps[name].setChecked(True)
        if name in self._built or not _PAGES[name].module:
            self._importing.cancel()
            self._stack.setCurrentWidget(self.page(name))
        else:
            self._stack.setCurrentWidget(self._waiting)
            self._importing.start(
                lambda _: import_module(_PAGES[name].module), lambda _: self._stack.setCurrentWidget(self.page(name))
            )

    def _say(self, message: str) -> None:
        self.statusBar().showMessage(message, 8000)
