"""The main window: a rail of steps, their pages and a status bar. It sends each file to whoever opens its kind."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMainWindow, QStackedWidget, QStatusBar, QVBoxLayout, QWidget

from artmap_studio.base.files import check_output
from artmap_studio.gui import dialogs, help, preferences, theme
from artmap_studio.gui.menus import Menus
from artmap_studio.gui.pages.catalogue import PAGES
from artmap_studio.gui.rail import Rail
from artmap_studio.gui.runtime import tasks
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.runtime.preload import preload
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.opening import Opening
from artmap_studio.gui.state.project_controller import ProjectController
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import one_line
from artmap_studio.gui.widgets.basics import BusyBar, EmptyState
from artmap_studio.gui.widgets.drop_zone import dropped_file
from artmap_studio.gui.widgets.focus_ring import FocusMarker
from artmap_studio.project import SUFFIX

_PAGES = {page.name: page for page in PAGES}
_FRAME = QSize(16, 48)  # what a window manager adds, at the most


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.studio = studio = Studio(self)
        self.shell = shell = Shell(self)
        self.project_controller = ProjectController(studio, shell, self)
        self.opening = Opening(studio, shell, self.project_controller.guard)
        self.menus = Menus(self, studio, self.opening, shell, self.project_controller)
        self.menus.file_wanted.connect(self.choose_file)
        self.menus.paste_wanted.connect(self.paste)
        self.menus.rows_wanted.connect(self._add_rows)
        self.menus.export_wanted.connect(self._export)
        self.rail = Rail({page.name: page.title for page in PAGES})
        self._stack, self.status = QStackedWidget(), QStatusBar(sizeGripEnabled=False)
        self.page_name = ""
        self._built: dict[str, QWidget] = {}
        self._parts: dict[str, list[QWidget]] = {}
        self._waiting = EmptyState("", "One moment…")
        self._stack.addWidget(self._waiting)
        self._importing, self.preloading = Task(self), Task(self)
        self._preloaded: set[tuple[str, str]] = set()
        self._may_close = False

        body = QWidget()
        self.setCentralWidget(body)
        layout, beside = QHBoxLayout(body), QVBoxLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.rail)
        layout.addLayout(beside, 1)
        beside.addWidget(self._stack, 1)
        beside.addWidget(self.status)
        for bar in (
            BusyBar(self.preloading, False),
            BusyBar(self.project_controller.saving),
            BusyBar(studio.loading),
            BusyBar(studio.picking),
        ):
            self.status.addPermanentWidget(bar)
        self.status.setFixedHeight(self.fontMetrics().height() + 12)  # so that pages do not jump as bars come
        self.status.setContentsMargins(theme.GAP, 0, theme.MARGIN, 0)
        self.setAcceptDrops(True)
        FocusMarker(self)
        self.setWindowIcon(theme.app_icon())
        if not self.restoreGeometry(preferences.recall("geometry", QByteArray())):
            self._fit_screen()

        self.rail.chosen.connect(self.show_page)
        shell.page_wanted.connect(self.show_page)
        shell.file_wanted.connect(self._take, Qt.ConnectionType.QueuedConnection)
        shell.said.connect(self._say)
        studio.said.connect(self._say)
        studio.started.connect(self._show_evolve)
        studio.restored.connect(self._show_evolve)
        studio.changed.connect(self._show_title)
        start = self.page("start")
        start.file_wanted.connect(self.open_file)
        start.choice_wanted.connect(self.choose_file)
        start.tutorial_wanted.connect(self._show_tutorial)
        self.show_page("start")
        start.zone.button.setFocus()
        self._show_title()

    def _fit_screen(self) -> None:
        """On a screen with no room for the title bar as well, the status bar would hang over the edge."""
        room = self.screen().availableSize() - _FRAME
        self.resize(room.boundedTo(theme.WINDOW))
        if self.size() != theme.WINDOW:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def launch(self, file: Path | None = None) -> None:
        """What can wait until the window shows."""
        self._preload()
        self.studio.settings_changed.connect(self._preload)
        self.project_controller.offer_leftovers()
        if file:
            self.open_file(file)

    def shut_down(self) -> None:
        """Once the window is hidden: end the background work, and drop the recovery copy if the user let it go."""
        self.studio.run_controller.abandon()
        tasks.end_all()
        self.project_controller.close(given_up=self._may_close)

    def page(self, name: str) -> Any:
        """The page's widget, built now if need be."""
        if name not in self._built:
            while self._make_part(name):
                pass
            used = [getattr(self, part) for part in _PAGES[name].uses]
            self._built[name] = _PAGES[name].load()(*used, *self._parts.pop(name))
            self._stack.addWidget(self._built[name])
        return self._built[name]

    def show_page(self, name: str) -> None:
        if name != self.page_name:
            self.page_name = name
            self.rail.steps[name].setChecked(True)
        if name in self._built:
            self._importing.cancel()
            self._stack.setCurrentWidget(self.page(name))
        else:
            self._stack.setCurrentWidget(self._waiting)
            self._importing.start(lambda _: _PAGES[name].load(), self._on_imported)

    def _on_imported(self, _: object) -> None:
        in_turn(self._build)

    def _build(self) -> None:
        """One step towards the page that is wanted: a part of it, or the page itself, or showing it."""
        name = self.page_name
        if name in self._built:
            self.show_page(name)
        elif not self._importing.busy:
            if not self._make_part(name):
                self.page(name)
            in_turn(self._build)

    def _make_part(self, name: str) -> bool:
        made = self._parts.setdefault(name, [])
        if left := getattr(_PAGES[name].load(), "PARTS", ())[len(made) :]:
            made.append(left[0]())
        return bool(left)

    def choose_file(self, kinds: Mapping[str, tuple[str, ...]] = dialogs.ANY) -> None:
        if path := dialogs.open_file(self, "Open", kinds):
            self._take(path)

    def open_file(self, path: Path) -> None:
        if path.suffix.lower() == SUFFIX:
            self.project_controller.open_project(path)
        elif path.suffix.lower() == ".json":
            self.opening.open_model(path)
        else:
            self.opening.open_data(path)

    def check_output(self, path: Path) -> None:
        """Refuse to save over the open project or model, or over a table that either was trained on."""
        session = self.studio.session
        opened, trained_on = session.opened, session.project.fingerprints(session.path)
        trained_on.update(opened.classifier.provenance.fingerprints if opened else ())
        project = None if path.suffix.lower() == SUFFIX else session.path
        check_output(path, [project, opened.path if opened else None], trained_on)

    def paste(self) -> None:
        clipboard = QApplication.clipboard()
        if (data := clipboard.mimeData()) and (path := dropped_file(data)):
            self._take(path)
        elif not (text := clipboard.text()).strip():
            dialogs.tell(self, "There is nothing to paste. Copy some cells in your spreadsheet, with their headings.")
        elif not self._claimed("take_text", text):
            self.opening.paste(text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_file(event.mimeData()):
            event.acceptProposedAction()
            QTimer.singleShot(0, self, lambda: self._take(path))  # a question must not hold up the file manager

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.project_controller.guard(self._allow_close, closing=True)
        event.setAccepted(self._may_close)
        if self._may_close:
            preferences.remember("geometry", self.saveGeometry())
            self.studio.run_controller.abandon()

    def _preload(self) -> None:
        """A method's kernels are compiled as soon as it is chosen."""
        settings = self.studio.settings
        if not (wanted := {(settings.method, family) for family in settings.families}) <= self._preloaded:
            work = partial(preload, [page.module for page in PAGES], settings)
            self.preloading.start(work, lambda _: self._preloaded.update(wanted))

    def _allow_close(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)  # in case this comes after a save

    def _take(self, path: Path) -> None:
        if path.suffix.lower() == SUFFIX or not self._claimed("take_file", path):
            self.open_file(path)

    def _claimed(self, method: str, thing: object) -> bool:
        take = getattr(self.page(self.page_name), method, None)
        return bool(take and take(thing))

    def _show_title(self) -> None:
        session = self.studio.session
        name = one_line(session.title).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – {dialogs.APP_NAME}" if name else f"{dialogs.APP_NAME}[*]")
        self.setWindowModified(session.dirty)

    def _show_evolve(self) -> None:
        self.show_page("evolve")

    def _add_rows(self) -> None:
        self.page("data").add_rows()

    def _export(self) -> None:
        self.page("results").export()

    def _show_tutorial(self) -> None:
        help.show_manual(self)

    def _say(self, message: str) -> None:
        self.status.showMessage(message, 8000)
