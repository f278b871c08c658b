"""Saving to a project file that another window or command may have saved to meanwhile."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import SavedElsewhere, atomic_write, copy_beside
from artmap_studio.base.folders import user_folder
from artmap_studio.base.job import Job
from artmap_studio.project.merging import Merged, merge, next_run_name, with_tables_of
from artmap_studio.project.projectfile import Stamp, read_project, stamp_of, write_project
from artmap_studio.project.records import Project, SavedRun

if TYPE_CHECKING:
    from artmap_studio.data.dataset import Sources
    from artmap_studio.model.run import Run


@dataclass(frozen=True, eq=False)
class Revision:
    """A project file as it was last read or written. With only a path, nothing is known of what it holds."""

    path: Path
    project: Project = Project()  # noqa: RUF009 - it is frozen
    stamp: Stamp | None = None


@dataclass(frozen=True, eq=False)
class Saved:
    revision: Revision
    aside: Path | None  # a copy of the file as it was, if some of that could not be merged
    held: SavedElsewhere | None  # why the revision is at another path than was asked for


class _Overtaken(Exception):
    """The file changed again while the draft was being written."""


def open_revision(path: Path, job: Job) -> Revision:
    stamp = stamp_of(path)  # first, so that a save in between is noticed later
    return Revision(path, read_project(path, job), stamp)


def replacing(path: Path) -> Revision:
    """The base for a save that the user has agreed may replace what is there now."""
    return Revision(path, stamp=stamp_of(path))


def save_merged(project: Project, base: Revision, job: Job) -> Saved:
    """Save the work, together with whatever others have saved to the file since `base`."""
    return _update(base, project, lambda theirs: merge(base.project, project, theirs), job)


def add_run(run: Run, sources: Sources, base: Revision, job: Job) -> Saved:
    """Add a run to the file's others, and put it on show."""
    alone = Project(sources, run.plan, run.settings, (SavedRun("Run 1", run, sources),), 0)

    def added(theirs: Project) -> Merged:
        theirs = with_tables_of(alone, theirs)
        new = SavedRun(next_run_name([saved.name for saved in theirs.runs]), run, sources)
        # Their open data stays open, unless a run holds it too or the new run's data has grown out of it.
        held = any((saved.sources, saved.run.plan) == (theirs.sources, theirs.plan) for saved in theirs.runs)
        opened = alone if held or not theirs.sources or _extends(alone, theirs) else theirs
        theirs = replace(theirs, sources=opened.sources, plan=opened.plan, settings=opened.settings)
        return Merged(replace(theirs, runs=(*theirs.runs, new), current=len(theirs.runs)), whole=True)

    return _update(base, alone, added, job)


def _extends(ours: Project, theirs: Project) -> bool:
    if not (ours.sources and theirs.sources and ours.plan == theirs.plan):
        return False
    own, other = ours.sources.table, theirs.sources.table
    pairs = zip(own.columns, other.columns, strict=True)
    return own.names == other.names and all(a.cells.head(other.row_count).equals(b.cells) for a, b in pairs)


def _update(base: Revision, ours: Project, combine: Callable[[Project], Merged], job: Job) -> Saved:
    path = base.path
    with _one_at_a_time(job):
        while True:
            found, merged, aside = stamp_of(path), Merged(ours, whole=True), None
            if found not in (None, base.stamp):
                try:
                    merged = combine(read_project(path, job))
                except UserError:  # damaged, half synced, or saved by a newer release
                    merged = Merged(ours, whole=False)
            try:
                with atomic_write(path) as file:
                    stamp = write_project(merged.project, file, job)
                    if stamp_of(path) != found:  # from another computer, which the lock does not reach
                        raise _Overtaken
                    if not merged.whole:
                        aside = copy_beside(path, path, "other version")
            except _Overtaken:
                continue
            except SavedElsewhere as held:
                return Saved(Revision(held.path, merged.project, stamp), aside, held)
            return Saved(Revision(path, merged.project, stamp), aside, None)


@contextmanager
def _one_at_a_time(job: Job) -> Iterator[None]:
    """The lock is in the user's own folder, so that no stray file lies beside a project or is synced with it."""
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        with suppress(OSError):  # a save must not depend on that folder
            user_folder("data").mkdir(parents=True, exist_ok=True)
            lock = FileLock(user_folder("data") / "saving.lock")
            while not lock.is_locked:
                try:
                    held.enter_context(lock.acquire(timeout=0.1))
                except Timeout:
                    job.report("Waiting for another save")
        yield
