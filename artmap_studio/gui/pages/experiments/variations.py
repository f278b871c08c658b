"""The settings that an experiment varies, each with its values."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QMenu, QPushButton, QVBoxLayout, QWidget

from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.sweeps import SHARES, SWEEPABLE, value_text
from artmap_studio.gui.text import button_text, tip
from artmap_studio.gui.widgets.basics import Label, small_button


class Variations(QWidget):
    """Nothing here is folded away, so no value can count unseen."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.editors: dict[str, QLineEdit] = {}
        self._rows: dict[str, QWidget] = {}
        self._settings, self._methods, self._families = Settings(), tuple[str, ...](), tuple[str, ...]()
        self.button, self.menu = QPushButton("Vary a setting"), QMenu(self)
        self.button.setToolTip(tip("Try several values of a setting, and plot accuracy and size against it."))
        self.button.setMenu(self.menu)
        self.menu.setToolTipsVisible(True)
        self.menu.aboutToShow.connect(self._offer)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(3)
        self._layout.addWidget(self.button)

    @property
    def texts(self) -> dict[str, str]:
        return {name: editor.text() for name, editor in self.editors.items()}

    def set_context(self, settings: Settings, methods: tuple[str, ...], families: tuple[str, ...]) -> None:
        """These decide which settings are on offer, and the value that a new row starts with."""
        self._settings, self._methods, self._families = settings, methods, families

    def add(self, name: str) -> None:
        setting, row, editor = SWEEPABLE[name], QWidget(), QLineEdit()
        if setting.kind is bool or setting.choices:
            editor.setText(", ".join(setting.choices or ("no", "yes")))
        else:
            editor.setText(value_text(getattr(self._settings, name, setting.default)))
        between = "bars (|)" if setting.kind is str and not setting.choices else "commas"
        editor.setToolTip(tip(f"{setting.help}\nGive one value, or several with {between} between them."))
        editor.setAccessibleName(f"Values of {setting.label}")
        editor.editingFinished.connect(self._on_edit)
        remove, grid = small_button("×", f"Stop varying {setting.label}"), QGridLayout(row)
        remove.setObjectName(name)
        remove.clicked.connect(self._remove_sender)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        grid.addWidget(Label(setting.label, elide=True), 0, 0, 1, 2)
        grid.addWidget(editor, 1, 0)
        grid.addWidget(remove, 1, 1)
        self._layout.insertWidget(len(self._rows), row)
        self._rows[name], self.editors[name] = row, editor
        editor.setFocus()
        self.changed.emit()

    def remove(self, name: str) -> None:
        del self.editors[name]
        row = self._rows.pop(name)
        row.hide()
        row.deleteLater()
        self.changed.emit()

    def commit(self) -> None:
        """Take what is being typed, as leaving the field would."""
        self._on_edit()

    def _on_edit(self) -> None:
        if edited := [editor for editor in self.editors.values() if editor.isModified()]:
            for editor in edited:
                editor.setModified(False)
            self.changed.emit()

    def _remove_sender(self) -> None:
        self.remove(self.sender().objectName())

    def _offer(self) -> None:
        self.menu.clear()
        advanced = QMenu("Advanced", self.menu)
        advanced.setToolTipsVisible(True)
        for name, setting in SWEEPABLE.items():
            chosen = {"method": self._methods, "family": self._families}
            matters = all(set(setting.only.get(key, values)) & set(values) for key, values in chosen.items())
            if matters and name not in self.editors:
                menu = advanced if setting.advanced or name in SHARES else self.menu
                menu.addAction(button_text(setting.label), partial(self.add, name)).setToolTip(tip(setting.help))
        self.menu.addMenu(advanced)
