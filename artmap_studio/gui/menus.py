"""The menu bar. This is the one place that decides which of its actions are enabled."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from artmap_studio.data.generators.examples import EXAMPLES
from artmap_studio.gui import dialogs, help, preferences, theme
from artmap_studio.gui.pages.catalogue import PAGES
from artmap_studio.gui.pages.start import generate, open_example
from artmap_studio.gui.state.history import what_differs
from artmap_studio.gui.state.opening import Opening
from artmap_studio.gui.state.project_controller import ProjectController
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import button_text

_Key = QKeySequence.StandardKey


class Menus(QObject):
    file_wanted = Signal(object)  # the kinds to offer
    paste_wanted = Signal()
    rows_wanted = Signal()
    export_wanted = Signal()

    def __init__(
        self, window: QMainWindow, studio: Studio, opening: Opening, shell: Shell, project_controller: ProjectController
    ) -> None:
        super().__init__(window)
        self._studio, self._shell, self._saving = studio, shell, project_controller.saving
        self.actions: dict[str, QAction] = {}
        bar, add = window.menuBar(), self._add

        menu = bar.addMenu("&File")
        add(menu, "new", "&New", project_controller.new, _Key.New)
        add(menu, "open", "&Open…", partial(self.file_wanted.emit, dialogs.ANY), _Key.Open)
        add(menu, "open-model", "Open a &model…", partial(self.file_wanted.emit, dialogs.MODELS))
        self.recent = menu.addMenu("Open &recent")
        examples = menu.addMenu("Open an e&xample")
        for example in EXAMPLES:
            add(examples, example.key, button_text(example.title), partial(open_example, opening, example))
        add(menu, "generate", "&Generate data…", partial(generate, opening, window))
        add(menu, "add-rows", "A&dd rows…", self.rows_wanted.emit)
        menu.addSeparator()
        add(menu, "save", "&Save project", project_controller.save, _Key.Save)
        add(menu, "save-as", "Save project &as…", project_controller.save_as, "Ctrl+Shift+S")
        add(menu, "export", "&Export the model…", self.export_wanted.emit, "Ctrl+E")
        menu.addSeparator()
        add(menu, "quit", "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

        menu = bar.addMenu("&Edit")
        add(menu, "undo", "&Undo", studio.undo, _Key.Undo)
        add(menu, "redo", "&Redo", studio.redo).setShortcuts(_Key.Redo)
        menu.addSeparator()
        add(menu, "paste", "&Paste cells", self.paste_wanted.emit, _Key.Paste)

        menu = bar.addMenu("&Run")
        add(menu, "start", "&Start", studio.start, "Ctrl+R")
        add(menu, "pause", "&Pause", studio.run_controller.toggle_pause, "Ctrl+Shift+R")
        add(menu, "stop", "S&top", studio.run_controller.stop, "Ctrl+.")

        menu = bar.addMenu("&View")
        for number, page in enumerate(PAGES, 1):
            add(menu, f"show-{page.name}", page.title, partial(shell.go, page.name), f"Ctrl+{number}")
        menu.addSeparator()
        looks, group = menu.addMenu("&Appearance"), QActionGroup(self)
        for name, title in theme.APPEARANCES.items():
            action = group.addAction(add(looks, name, title, partial(_set_appearance, name)))
            action.setCheckable(True)
            action.setChecked(name == preferences.recall("appearance", "system"))

        menu = bar.addMenu("&Help")
        add(menu, "help", "&Tutorial and manual", partial(help.show_manual, window), _Key.HelpContents)
        add(menu, "log", "Show the &log", partial(help.show_log, window))
        about = add(menu, "about", f"&About {dialogs.APP_NAME}", partial(help.show_about, window))
        about.setMenuRole(QAction.MenuRole.AboutRole)

        for signal in (
            studio.changed,
            studio.run_controller.changed,
            studio.loading.busy_changed,
            project_controller.saving.busy_changed,
        ):
            signal.connect(self._enable)
        self.recent.aboutToShow.connect(self._list_recent)
        self._enable()

    def _add(self, menu: QMenu, name: str, text: str, do: Callable[[], object], keys: _Key | str = "") -> QAction:
        action = self.actions[name] = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: do())
        return action

    def _enable(self) -> None:
        studio, state = self._studio, self._studio.run_controller.state
        can_save = bool(studio.sources or studio.runs or studio.session.experiments) and not self._saving.busy
        for name, enabled in (
            ("save", can_save),
            ("save-as", can_save),
            ("export", studio.current is not None),
            ("add-rows", studio.can_start),
            ("start", studio.can_start),
            ("pause", state in ("running", "paused")),
            ("stop", state in ("running", "paused")),
        ):
            self.actions[name].setEnabled(enabled)
        for name, text, plans in (("undo", "&Undo", studio.history.before), ("redo", "&Redo", studio.history.after)):
            change = f" the change of {what_differs(studio.plan, plans[-1])}" if plans and studio.plan else ""
            self.actions[name].setText(text + change)
            self.actions[name].setEnabled(bool(change) and not studio.loading.busy)
        self.actions["pause"].setText("&Resume" if state == "paused" else "&Pause")

    def _list_recent(self) -> None:
        self.recent.clear()
        paths = preferences.recent_files()
        for path in paths:
            self.recent.addAction(button_text(path.name), partial(self._shell.file_wanted.emit, path))
        self.recent.addSeparator()
        self.recent.addAction("Clear the list", self._shell.forget_recent).setEnabled(bool(paths))


def _set_appearance(name: str) -> None:
    preferences.remember("appearance", name)
    theme.set_appearance(name)
