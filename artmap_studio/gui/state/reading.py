"""Reading tables for the window, which asks where a file is ambiguous."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.options import AmbiguousFile, ReadOptions, SplitSettings
from artmap_studio.data.schema.plan import Plan
from artmap_studio.gui import dialogs
from artmap_studio.gui.runtime.tasks import Task

if TYPE_CHECKING:
    from artmap_studio.data.table import Table

    Reader = Callable[[ReadOptions, Job], Table]

PASTED = "Pasted cells"


def file_reader(path: Path, expected: Sequence[str] = (), *, every_row: bool = False) -> Reader:
    def read(options: ReadOptions, job: Job) -> Table:
        from artmap_studio.data.reading import read_table

        return read_table(path, options, job, expected=expected, every_row=every_row)

    return read


def text_reader(text: str, expected: Sequence[str] = (), *, every_row: bool = False) -> Reader:
    def read(options: ReadOptions, job: Job) -> Table:
        from artmap_studio.data.reading import table_from_text

        return table_from_text(text, options, job, name=PASTED, expected=expected, every_row=every_row)

    return read


def read_asking(
    task: Task,
    read: Callable[[ReadOptions, Job], Any],
    options: ReadOptions,
    done: Callable[[Any], object],
    failed: Callable[[UserError], object] | None = None,
) -> None:
    """Run `read(options, job)` on the task. If it raises AmbiguousFile, ask, and read again with the answer."""

    def resolve(error: UserError) -> None:
        if isinstance(error, AmbiguousFile):
            if (answer := dialogs.ask(None, error.question, error.choices)) is not None:
                read_asking(task, read, ReadOptions.from_values(vars(options) | {error.option: answer}), done, failed)
        elif failed:
            failed(error)
        else:
            dialogs.tell(None, str(error))

    task.start(lambda job: read(options, job), done, resolve, "Reading")


def carried_over(plan: Plan, table: Table, job: Job) -> Plan:
    """A plan for a table that was read anew, with the user's own choices wherever they still apply."""
    from artmap_studio.data.schema.suggestions import suggest_plan

    fresh = plan if plan.target in table.names else suggest_plan(table, None, job)
    split = plan.split if plan.split.group in (None, *table.names) else SplitSettings()
    return replace(fresh, columns=tuple(each for each in plan.columns if each.name in table.names), split=split)
