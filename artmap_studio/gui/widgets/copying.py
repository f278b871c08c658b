"""Copying a table with its headings, so that Word pastes it as a table and Excel as cells."""

import csv
import html
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTableView

from artmap_studio.base.job import Job
from artmap_studio.base.pacing import paced
from artmap_studio.gui import dialogs
from artmap_studio.gui.runtime.tasks import Task

_COPY = QKeySequence.StandardKey.Copy
MOST_CELLS = 2_000_000
_QUICK_CELLS = 5_000  # more are copied in the background
_MOST_HTML_CELLS = 100_000  # Word is of no use past this, and Excel takes the plain text


@dataclass(frozen=True)
class Cells:
    headings: Sequence[str]
    count: int
    row: Callable[[int], Sequence[str]]  # called on any thread


def model_cells(view: QTableView) -> Cells:
    """What a small table's model shows. Where that is cut short, its edit role has the whole text."""
    model, whole = view.model(), Qt.ItemDataRole.EditRole
    columns = range(model.columnCount())
    headings = [" ".join(str(model.headerData(at, Qt.Orientation.Horizontal) or "").split()) for at in columns]
    indexes = ([model.index(row, at) for at in columns] for row in range(model.rowCount()))
    rows = [[str(index.data(whole) or index.data() or "") for index in row] for row in indexes]
    return Cells(headings, len(rows), rows.__getitem__)


class Copier(QObject):
    """Gives a view the action "Copy table". The Copy key does the same, or copies only the rows that are selected.

    The view may define `cells_to_copy() -> Cells` and `rows_to_copy() -> Sequence[int]`. It is reached only as the
    parent, as a cycle of references would keep its rows in memory.
    """

    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._task = Task(self)
        self.whole = QAction("Copy table", self)
        self.whole.triggered.connect(self._copy_whole)
        view.installEventFilter(self)
        view.addAction(self.whole)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def copy_selected(self) -> None:
        self._copy(getattr(self.parent(), "rows_to_copy", tuple)())

    def _copy_whole(self) -> None:
        self._copy(())

    def _copy(self, rows: Sequence[int]) -> None:
        view = self.parent()
        assert isinstance(view, QTableView)
        cells = view.cells_to_copy() if hasattr(view, "cells_to_copy") else model_cells(view)
        rows = rows or range(cells.count)
        size = len(rows) * len(cells.headings)
        if size > MOST_CELLS:
            dialogs.tell(view, f"That is {size:,} cells, and {MOST_CELLS:,} can be copied. Select fewer rows.")
        elif size > _QUICK_CELLS:
            self._task.start(lambda job: written(cells, rows, job), to_clipboard)
        else:
            to_clipboard(written(cells, rows, Job()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.matches(_COPY):
            self.copy_selected()
            return True
        return False


def written(cells: Cells, rows: Sequence[int], job: Job) -> tuple[str, str]:
    """As tab-separated text and as HTML. A cell that a spreadsheet would run as a formula stays text in both."""
    from artmap_studio.data.writing import formulas_among

    lines = [cells.headings]
    for row in paced(rows):
        job.check()
        lines.append(cells.row(row))
    risky, text = set(formulas_among({cell for line in lines for cell in line})), io.StringIO()
    csv.writer(text, "excel-tab").writerows(["'" * (cell in risky) + cell for cell in line] for line in paced(lines))
    if len(lines) * len(cells.headings) > _MOST_HTML_CELLS:
        return text.getvalue(), ""

    def marked(line: Sequence[str], tag: str) -> str:
        styles = (""" style='mso-number-format:"\\@"'""" * (cell in risky) for cell in line)
        pieces = (f"<{tag}{style}>{html.escape(cell)}</{tag}>" for style, cell in zip(styles, line, strict=True))
        return f"<tr>{''.join(pieces)}</tr>"

    body = marked(lines[0], "th") + "".join(marked(line, "td") for line in paced(lines[1:]))
    return text.getvalue(), f'<meta charset="utf-8"><table border="1" cellspacing="0" cellpadding="3">{body}</table>'


def to_clipboard(table: tuple[str, str]) -> None:
    data, (text, page) = QMimeData(), table
    data.setText(text)
    if page:
        data.setHtml(page)
    QGuiApplication.clipboard().setMimeData(data)
