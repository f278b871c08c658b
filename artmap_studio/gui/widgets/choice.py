"""A drop-down list for people's own names, of any number and length."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QCompleter, QListView

from artmap_studio.gui.text import one_line

_FEW = 30  # among more choices than this, one can be found by typing


class Choice(QComboBox):
    chosen = Signal(object)  # the value; sent only for the user's own choice

    def __init__(self, name: str, letters: int = 12) -> None:
        """`name` is for screen readers, and `letters` is the width that it asks for."""
        super().__init__()
        self._labels: Mapping[Any, str] = {}
        self._values: list[Any] = []
        self._list: QListView | None = None
        self.setAccessibleName(name)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setMaxVisibleItems(20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.activated.connect(self._tell)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, labels: Mapping[Any, str], value: Any) -> None:
        """Set the choices (value -> label) and the current one."""
        if list(labels.items()) != list(self._labels.items()):
            self._labels, self._values = labels, list(labels)
            self.clear()
            self._allow_search(len(labels) > _FEW)
            self.addItems([one_line(label, 80) for label in labels.values()])
        self.setCurrentIndex(self._values.index(value) if value in labels else -1)

    def pick(self, value: Any) -> None:
        """Choose as the user would."""
        self.setCurrentIndex(self._values.index(value))
        self.activated.emit(self.currentIndex())

    def showPopup(self) -> None:
        """The list is made only now, as it takes longer than all the rest of the widget."""
        if self._list is None:
            self._list = QListView(uniformItemSizes=True)
            self.setView(self._list)
            self._list.setFont(QApplication.font())
        longest = one_line(max(self._labels.values(), key=len, default=""), 80)
        self._list.setMinimumWidth(self._list.fontMetrics().horizontalAdvance(longest) + 40)
        self._list.setCurrentIndex(self.model().index(self.currentIndex(), 0))
        super().showPopup()

    def minimumSizeHint(self) -> QSize:
        return QSize(5 * self.fontMetrics().height(), super().minimumSizeHint().height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # a passing wheel must not change the target

    def _allow_search(self, allowed: bool) -> None:
        if allowed != self.isEditable():
            self.setEditable(allowed)
            if (completer := self.completer()) and (editor := self.lineEdit()):
                completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
                completer.setFilterMode(Qt.MatchFlag.MatchContains)
                editor.setPlaceholderText(self.placeholderText())
                editor.editingFinished.connect(self._drop_search)

    def _drop_search(self) -> None:
        self.setEditText(self.itemText(self.currentIndex()))

    def _tell(self) -> None:
        self.chosen.emit(self.value)
