"""A form made from declared settings."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QLocale, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import Declared, Setting
from artmap_studio.gui.text import tip, without_flags
from artmap_studio.gui.widgets.basics import Label


class SettingsForm(QWidget):
    """A row for each setting, or for those named. A row shows only while its setting applies.

    It only ever holds a valid value: a refused entry is put back, with the reason under it.
    """

    changed = Signal(object)  # the new Declared, after an edit by the user

    def __init__(self, value: Declared, names: Iterable[str] | None = None, automatic: str = "Automatic") -> None:
        super().__init__()
        declared = {setting.name: setting for setting in value.declarations()}
        self.value: Any = value
        self._settings = list(declared.values()) if names is None else [declared[name] for name in names]
        self.editors: dict[str, Any] = {}
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.rows.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
        for setting in self._settings:
            self._add(setting, automatic)
        self.problem = Label("", "error", wrap=True)
        self.rows.addRow(self.problem)
        self.set_value(value)

    def set_value(self, value: Declared) -> None:
        """Does not send `changed`."""
        self.value = value
        self.rows.setRowVisible(self.problem, False)
        for setting in self._settings:
            editor, shown = self.editors[setting.name], getattr(value, setting.name)
            self.rows.setRowVisible(editor, setting.applies(value))
            with QSignalBlocker(editor):
                if isinstance(editor, QCheckBox):
                    editor.setChecked(shown)
                elif isinstance(editor, QComboBox):
                    editor.setCurrentIndex(max(editor.findData(shown), 0))
                else:
                    editor.setText(_written(shown))

    def commit(self) -> None:
        """Take what is being typed, as leaving the field would."""
        for editor in self.editors.values():
            if isinstance(editor, QLineEdit) and editor.isModified():
                editor.editingFinished.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling past a list must not change it."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _add(self, setting: Setting, automatic: str) -> None:
        editor: QCheckBox | QComboBox | QLineEdit
        if setting.kind is bool:
            editor = QCheckBox(setting.label)
            editor.toggled.connect(self._on_edit)
            self.rows.addRow(editor)
        else:
            if setting.choices:
                editor = QComboBox(minimumContentsLength=10)
                editor.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
                editor.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
                for value, text in [(None, automatic)] * (setting.default is None) + [*setting.choices.items()]:
                    editor.addItem(text, value)
                editor.currentIndexChanged.connect(self._on_edit)
                editor.installEventFilter(self)
            else:
                editor = QLineEdit(placeholderText=automatic if setting.default is None else "")
                editor.editingFinished.connect(self._on_edit)
            label = Label(setting.label)
            label.setToolTip(tip(setting.help))
            label.setBuddy(editor)
            self.rows.addRow(label, editor)
        editor.setObjectName(setting.name)
        editor.setAccessibleName(setting.label)
        editor.setToolTip(tip(setting.help))
        self.editors[setting.name] = editor

    def _on_edit(self) -> None:
        editor = self.sender()
        setting = next(setting for setting in self._settings if setting.name == editor.objectName())
        if isinstance(editor, QLineEdit):
            entry = _typed(setting, editor.text().strip())
        else:
            entry = editor.isChecked() if isinstance(editor, QCheckBox) else self.editors[setting.name].currentData()
        before = self.value
        try:
            self.set_value(replace(before, **{setting.name: entry}))
        except UserError as error:
            self.set_value(before)
            self.problem.setText(without_flags(error))
            self.rows.setRowVisible(self.problem, True)
        if self.value != before:
            self.changed.emit(self.value)


def _written(value: Any) -> str:
    if isinstance(value, float):
        return QLocale.c().toString(value, "f", QLocale.FloatingPointPrecisionOption.FloatingPointShortest.value)
    return "" if value is None else str(value)


def _typed(setting: Setting, text: str) -> Any:
    """The value that was typed, or else the text itself, for the setting's own check to refuse."""
    if not text or setting.kind is str:
        return text or setting.default
    try:
        if setting.kind is int:
            number, grouped = QLocale().toLongLong(text)
            return number if grouped else int(text)
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return text
