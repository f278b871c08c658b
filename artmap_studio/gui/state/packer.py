"""Makes the long tables that the window holds smaller, in the background."""

from __future__ import annotations

import ctypes
import sys
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from artmap_studio.base.job import Job
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.session import Session

if TYPE_CHECKING:
    from artmap_studio.data.table import Table

LONG = 100_000  # rows


class TablePacker(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._task = Task(self)

    def follow(self, session: Session) -> None:
        held = filter(None, [session.sources, *(kept.sources for kept in session.runs)])
        if tables := {table for sources in held for table in sources.tables if table.row_count >= LONG}:
            self._task.start(partial(_pack_all, tables))
        else:
            self._task.cancel()


def _pack_all(tables: set[Table], job: Job) -> None:
    for table in tables:
        pack(table, job)


def pack(table: Table, job: Job, *, numbers: bool = True) -> None:
    """Without `numbers`, what was parsed is let go of too, to be parsed again if it is asked for."""
    if table.row_count < LONG:
        return
    for column in table.columns:
        job.check()
        column.pack()
        if not numbers:
            column.forget_numbers()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc keeps what was freed, unless it is asked to give it back
