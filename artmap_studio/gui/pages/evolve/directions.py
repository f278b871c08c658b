"""The button with which a checklist's risk is made to only rise, or only fall, with some columns."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from artmap_studio.data.words import counted, name_key
from artmap_studio.evolution.settings import column_names
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import button_text, one_line, tip

_WAYS = {0: "Either way", 1: "The risk only rises with it", -1: "The risk only falls with it"}
_SIGNS = {0: "", 1: "  ↑", -1: "  ↓"}
_MOST_COLUMNS = 300


class Directions(QPushButton):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.setToolTip(tip("Say that the risk of the class to find only rises, or only falls, with a column."))
        self.columns = QMenu(self)
        self.columns.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.columns.aboutToShow.connect(self.fill)
        self.setMenu(self.columns)
        studio.settings_changed.connect(self._name)
        self._name()

    def fill(self) -> None:
        schema, settings, given = self._studio.schema, self._studio.settings, self._given()
        self.columns.clear()
        free = self.columns.addAction("Let every column go either way", self._free)
        free.setEnabled(bool(given))
        self.columns.addSeparator()
        numbers = [column.name for column in schema.inputs if column.kind == "number"] if schema else []
        for name in numbers[:_MOST_COLUMNS]:
            now = given.get(name_key(name), 0)
            ways = self.columns.addMenu(button_text(one_line(name, 40)) + _SIGNS[now])
            for direction, title in _WAYS.items():
                action = ways.addAction(title, partial(self._studio.set_settings, settings.directed(name, direction)))
                action.setCheckable(True)
                action.setChecked(direction == now)

    def _given(self) -> dict[str, int]:
        settings = self._studio.settings
        pairs = ((settings.rising, 1), (settings.falling, -1))
        return {name_key(name): direction for names, direction in pairs for name in column_names(names)}

    def _free(self) -> None:
        self._studio.set_settings(replace(self._studio.settings, rising=None, falling=None))

    def _name(self) -> None:
        given = self._given()
        self.setText(f"Directions: {counted(len(given), 'column')} fixed" if given else "Directions: either way")
