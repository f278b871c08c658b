"""The dialog that renames, merges and leaves out classes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from artmap_studio.data.column import Labels
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.words import natural_order, quoted, tidy
from artmap_studio.gui.text import one_line
from artmap_studio.gui.widgets.basics import Label

_Flag, _Check = Qt.ItemFlag, Qt.CheckState
LABEL, ROWS, NAME = range(3)


class ClassEditor(QDialog):
    """One line for each label as the file has it."""

    def __init__(self, labels: Labels, plan: Plan, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Classes of {quoted(plan.target)}")
        sizes, renamed = dict(zip(labels.values, labels.counts.tolist(), strict=True)), dict(plan.renamed)
        self._labels = sorted(filter(None, sizes), key=natural_order)
        self.table, self.outcome = QTableWidget(len(self._labels), 3), Label("", "muted", wrap=True)
        for row, label in enumerate(self._labels):
            items = [QTableWidgetItem(text) for text in (one_line(label, 60), f"{sizes[label]:,}")]
            items[LABEL].setFlags(_Flag.ItemIsEnabled | _Flag.ItemIsSelectable | _Flag.ItemIsUserCheckable)
            items[LABEL].setCheckState(_Check.Checked if renamed.get(label, label) else _Check.Unchecked)
            items[ROWS].setFlags(_Flag.ItemIsEnabled)
            items[ROWS].setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for place, item in enumerate([*items, QTableWidgetItem(renamed.get(label) or label)]):
                self.table.setItem(row, place, item)
        self.table.setHorizontalHeaderLabels(["In the file", "Rows", "Class"])
        self.table.setAccessibleName("Classes")
        self.table.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        for place in (LABEL, NAME):
            self.table.horizontalHeader().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        how = (
            "Type a new name under Class. Labels with the same name become one class. Untick one to leave its rows out."
        )
        layout = QVBoxLayout(self)
        for widget in (Label(how, wrap=True), self.table, self.outcome, self.buttons):
            layout.addWidget(widget)
        self.resize(30 * self.fontMetrics().height(), 22 * self.fontMetrics().height())
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.table.itemChanged.connect(self._show_outcome)
        self._show_outcome()

    @property
    def names(self) -> dict[str, str]:
        """Each label's class, or "" to leave it out. A name that was rubbed out is the label again."""
        names = {}
        for row, label in enumerate(self._labels):
            tick, name = self.table.item(row, LABEL), self.table.item(row, NAME)
            assert tick and name
            names[label] = (tidy(name.text()) or label) if tick.checkState() == _Check.Checked else ""
        return names

    def _show_outcome(self) -> None:
        count = len(set(self.names.values()) - {""})
        self.outcome.setText(f"That makes {count:,} classes." if count > 1 else "At least two classes are needed.")
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(count > 1)
