"""Sorting a view's rows by any of its columns, in the background."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from artmap_studio.data.column import Column
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.widgets.table_view import TableView

_UNSORTED = (-1, False)


class Sorter(QObject):
    """A click on a heading sorts by it: numbers fall and text rises at first, and a second click turns that round."""

    def __init__(self, view: TableView) -> None:
        super().__init__(view)
        self._view, self.task = view, Task(self)
        view.horizontalHeader().setSectionsClickable(True)
        view.horizontalHeader().sectionClicked.connect(self.sort)
        self.action = QAction("Sort by this column", self)  # for the keyboard
        self.action.triggered.connect(self._sort_by_current)
        view.addAction(self.action)

    def forget(self) -> None:
        """Call it before the view is given other rows."""
        self.task.cancel()
        self._view.cells.order = _UNSORTED

    def sort(self, section: int) -> None:
        cells = self._view.cells
        if (table := cells.table) is None or section < 0:
            return
        own, rows, numeric = section - len(cells.extras), cells.rows, cells.is_numeric(section)
        keys = cells.extras[section].keys if own < 0 else partial(_keys, table.columns[own])
        falling = not cells.order[1] if cells.order[0] == section else numeric
        if keys:
            self.task.start(lambda _: _sorted(rows, keys, falling), partial(self._show, (section, falling)))

    def _sort_by_current(self) -> None:
        self.sort(self._view.currentIndex().column())

    def _show(self, order: tuple[int, bool], rows: np.ndarray) -> None:
        view, cells = self._view, self._view.cells
        cells.order = order
        view.show_table(cells.table, rows, extras=cells.extras, look=cells.look)
        view.setColumnWidth(
            order[0], max(view.columnWidth(order[0]), view.horizontalHeader().sectionSizeHint(order[0]))
        )
        view.setCurrentIndex(cells.index(0, order[0]))


def _sorted(rows: np.ndarray | None, keys: Callable[[], np.ndarray], falling: bool) -> np.ndarray:
    """Rows that tie keep their order, and empty cells come last either way."""
    values = keys().astype(float) * (-1 if falling else 1)
    return np.argsort(values, kind="stable") if rows is None else rows[np.argsort(values[rows], kind="stable")]


def _keys(column: Column) -> np.ndarray:
    if column.kind == "number":
        return column.numbers
    return column.cells.str.strip_chars().str.to_lowercase().rank("dense").cast(float).to_numpy()
