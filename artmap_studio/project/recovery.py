"""Unsaved work, kept so that it can be offered back after a crash or a kill.

Each window has a folder of its own and holds a lock beside it. The system drops the lock when the process ends, however
it ends, so a folder whose lock is free was left behind.
"""

from __future__ import annotations

import json
import secrets
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import write_text
from artmap_studio.base.folders import user_folder
from artmap_studio.base.job import Job
from artmap_studio.project.projectfile import SUFFIX, read_project, save_project
from artmap_studio.project.records import Project

if TYPE_CHECKING:
    from filelock import BaseFileLock

_WORK, _ABOUT = "work" + SUFFIX, "about.json"


@dataclass(frozen=True)
class Leftover:
    """Work that a process left unsaved when it died."""

    path: Path  # a project file
    title: str  # the name of its project file, or else of its data
    runs: int
    kept_at: datetime
    origin: Path | None  # the project file that the work belongs to, if it had one


class Recovery:
    """One window's recovery copy. Making one touches no file. Any thread may call; calls wait for each other."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root or user_folder("data") / "recovery"
        self._folder = self._root / secrets.token_hex(8)
        self._locks: dict[Path, BaseFileLock] = {}
        self._turn = threading.RLock()

    def keep(self, project: Project, origin: Path | None = None, job: Job | None = None) -> None:
        """Replace the copy with this work, which belongs to the project file `origin` if it has one."""
        title = origin.name if origin else project.sources.table.name if project.sources else "Untitled"
        with self._turn:
            save_project(project, self._own_folder() / _WORK, job)
            self._describe(title, len(project.runs), origin)

    def clear(self) -> None:
        """Drop the copy, as the work has been saved or given up."""
        with self._turn:
            self._remove(self._folder)

    def close(self) -> None:
        """At a clean exit: drop the copy, and leave leftovers that were not dealt with for next time."""
        with self._turn:
            self.clear()
            while self._locks:
                self._locks.popitem()[1].release()

    def leftovers(self) -> list[Leftover]:
        """What dead processes left, newest first. No other window is offered these while this one is open."""
        found = []
        with self._turn, suppress(OSError):  # there may be no folder yet
            for folder in {path.with_suffix("") for path in self._root.iterdir()} - {self._folder}:
                with suppress(OSError):  # a lock that is held gives a TimeoutError
                    self._lock(folder)
                    if (folder / _WORK).is_file():
                        found.append(_leftover(folder))
                    else:
                        self._remove(folder)
        return sorted(found, key=lambda leftover: leftover.kept_at, reverse=True)

    def restore(self, leftover: Leftover, job: Job | None = None) -> Project:
        """Read the work and make it this window's copy, so that a second crash does not lose it either."""
        with self._turn:
            project = read_project(leftover.path, job)
            with suppress(OSError, UserError):  # it then stays a leftover, which loses nothing
                leftover.path.replace(self._own_folder() / _WORK)
                self._describe(leftover.title, leftover.runs, leftover.origin)
                self.discard(leftover)
            return project

    def discard(self, leftover: Leftover) -> None:
        with self._turn:
            self._remove(leftover.path.parent)

    def _own_folder(self) -> Path:
        try:
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the user's data
            self._lock(self._folder)
            self._folder.mkdir(exist_ok=True)
        except OSError as error:
            raise UserError(f"Cannot keep a recovery copy in {self._root}: {error.strerror or error}.") from error
        return self._folder

    def _describe(self, title: str, runs: int, origin: Path | None) -> None:
        about = {"title": title, "runs": runs, "origin": origin and str(origin.absolute())}
        write_text(self._folder / _ABOUT, json.dumps(about))

    def _lock(self, folder: Path) -> None:
        from filelock import FileLock

        if folder not in self._locks:
            lock = FileLock(folder.with_suffix(".lock"), thread_local=False)
            lock.acquire(blocking=False)
            self._locks[folder] = lock

    def _remove(self, folder: Path) -> None:
        if lock := self._locks.pop(folder, None):
            shutil.rmtree(folder, ignore_errors=True)
            lock.release()
            with suppress(OSError):
                Path(lock.lock_file).unlink()


def _leftover(folder: Path) -> Leftover:
    path = folder / _WORK
    kept_at = datetime.fromtimestamp(path.stat().st_mtime)
    try:
        about = json.loads((folder / _ABOUT).read_bytes())
        origin = Path(about["origin"]) if about["origin"] else None
        return Leftover(path, str(about["title"]), int(about["runs"]), kept_at, origin)
    except (OSError, ValueError, LookupError, TypeError):  # the process died between writing the two files
        return Leftover(path, "Untitled", 0, kept_at, None)
