"""Keeping the work: project files, the question before unsaved work is dropped, and recovery after a crash."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.words import counted
from artmap_studio.gui import dialogs, preferences
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.session import KeptRun, Session
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio
from artmap_studio.project import SUFFIX, Leftover, Project, Recovery
from artmap_studio.project.sharing import Revision, Saved, open_revision, replacing, save_merged

Then = Callable[[], object]


class ProjectController(QObject):
    def __init__(self, studio: Studio, shell: Shell, window: QWidget) -> None:
        super().__init__(window)
        self._studio, self._shell, self._window = studio, shell, window
        self.saving = Task(self)
        self._copying, self._searching = Task(self), Task(self)
        self._recovery = Recovery(preferences.recovery_folder())
        self._copied: Session | None = None  # what the recovery copy holds
        self._next: Then | None = None  # waits for a run to stop or a save to end
        self._closing = False  # whether that leads to closing the window
        self._revision: Revision | None = None  # the project file, as this window last saw it
        self._epoch = 0  # how often all the work has been replaced
        self._copy_timer = QTimer(self, singleShot=True, interval=1500)
        self._copy_timer.timeout.connect(self._copy)
        studio.began.connect(self._on_began)
        studio.changed.connect(self._copy_timer.start)
        studio.runs_changed.connect(self._copy)
        studio.run_controller.changed.connect(self._go_on_soon)
        self.saving.busy_changed.connect(self._go_on_soon)

    def guard(self, proceed: Then, closing: bool = False) -> None:
        """Call `proceed` unless that would drop work which the user wants."""
        run_controller, session = self._studio.run_controller, self._studio.session
        if self.saving.busy or run_controller.state == "stopping":
            self._put_off(lambda: self.guard(proceed, closing), closing)
            return
        running = bool(run_controller.live and run_controller.live.history)
        if not (session.dirty or running):
            proceed()
            return
        at_stake = [counted(len(session.runs), "finished run")] * bool(session.runs) + ["a run under way"] * running
        at_stake += [counted(len(session.experiments), "experiment")] * bool(session.experiments)
        detail = f"It has {' and '.join(at_stake) or 'your column choices'}. What is not saved will be lost."
        choices = {"save": "Stop and save" if running else "Save", "discard": "Don't save"}
        answer = dialogs.ask(self._window, f"Save your work on {session.title}?", choices, detail)
        if answer == "discard":
            proceed()
        elif answer == "save":
            run_controller.stop()
            self._put_off(lambda: self.save(lambda: self.guard(proceed, closing)), closing)
            self._go_on()

    def new(self) -> None:
        def begin() -> None:
            self._studio.begin(Session())
            self._shell.go("start")

        self.guard(begin)

    def open_project(self, path: Path) -> None:
        def done(revision: Revision) -> None:
            self._begin(revision.project, path, dirty=False)
            self._revision = revision
            self._shell.note_recent(path)

        self.guard(lambda: self._studio.loading.start(lambda job: open_revision(path, job), done, doing="Opening"))

    def save(self, then: Then | None = None) -> None:
        if path := self._studio.session.path:
            self._save(self._revision or Revision(path), then)  # recovered work has no revision
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        session = self._studio.session
        name = session.path.name if session.path else Path(session.title or "Untitled").stem + SUFFIX
        if not (path := dialogs.save_file(self._window, "Save the project", name, dialogs.PROJECTS)):
            return
        if session.path and os.path.realpath(path) == os.path.realpath(session.path):
            self.save(then)
        else:
            self._save(replacing(path), then)

    def offer_leftovers(self) -> None:
        self._searching.start(lambda _: self._recovery.leftovers(), self._offer)

    def close(self, given_up: bool) -> None:
        """Once all tasks have ended. Unsaved work that the user did not give up stays, to be offered next time."""
        self._copy_timer.stop()
        if given_up or not self._studio.session.dirty:
            self._recovery.close()

    def _save(self, base: Revision, then: Then | None) -> None:
        session, epoch = self._studio.session, self._epoch

        def done(saved: Saved) -> None:
            now, revision = self._studio.session, saved.revision
            if epoch == self._epoch:  # or else a file that was being opened has taken the work's place
                self._revision, merged = revision, now.with_merged(session, revision.project)
                self._studio.become(replace(merged, path=revision.path, dirty=not _same_work(now, session)))
                self._copy()
            self._shell.note_recent(revision.path)
            self._shell.say(f"Saved {revision.path}")
            if remarks := _remarks(saved, len(revision.project.runs) - len(session.runs)):
                dialogs.tell(self._window, remarks, wait=bool(then))  # which may close the window
            if then:
                then()

        self.saving.start(lambda job: save_merged(session.project, base, job), done, doing="Saving")

    def _on_began(self) -> None:
        self._revision, self._epoch = None, self._epoch + 1

    def _put_off(self, step: Then, closing: bool) -> None:
        """The newest wish wins, except that nothing displaces closing."""
        if closing or not (self._next and self._closing):
            self._next, self._closing = step, closing

    def _go_on_soon(self) -> None:
        if self._next:
            QTimer.singleShot(0, self, self._go_on)  # after the result has been taken in

    def _go_on(self) -> None:
        if self._next and not self.saving.busy and self._studio.run_controller.state != "stopping":
            step, self._next = self._next, None
            step()

    def _begin(self, project: Project, path: Path | None, dirty: bool) -> None:
        runs = tuple(KeptRun(saved.name, saved.run, saved.sources) for saved in project.runs)
        chosen = None if project.current is None else runs[project.current].number
        in_turn(self._show_work)  # ahead of what the page that is being left would do with it
        session = Session(project.sources, project.plan, project.settings, runs, chosen, None, path, dirty)
        self._studio.begin(replace(session, experiments=project.experiments))

    def _show_work(self) -> None:
        studio = self._studio
        otherwise = "experiments" if studio.session.experiments else "start"
        self._shell.go("results" if studio.current else "data" if studio.sources else otherwise)

    def _copy(self) -> None:
        """Bring the recovery copy in line with the unsaved work."""
        self._copy_timer.stop()
        session, copied = self._studio.session, self._copied
        if (copied and _same_work(session, copied)) if session.dirty else not copied:
            return
        self._copied = session if session.dirty else None

        def work(job: Job) -> None:
            job.check()
            if session.dirty:
                self._recovery.keep(session.project, session.path, job)
            else:
                self._recovery.clear()

        self._copying.start(work, failed=self._copy_failed)

    def _copy_failed(self, error: UserError) -> None:
        self._shell.say(f"No recovery copy was made, so save your work soon. {error}")

    def _offer(self, leftovers: list[Leftover]) -> None:
        for leftover in leftovers:
            when = leftover.kept_at.strftime("%d %B %Y at %H:%M").lstrip("0")
            answer = dialogs.ask(
                self._window,
                f"{dialogs.APP_NAME} did not close properly. Restore your unsaved work?",
                {"restore": "Restore", "discard": "Discard it"},
                f"{leftover.title}, with {counted(leftover.runs, 'run')}, from {when}.",
                cancel="Ask next time",
            )
            if answer == "discard":
                self._recovery.discard(leftover)
                continue
            if answer == "restore":
                self._restore(leftover)
            return

    def _restore(self, leftover: Leftover) -> None:
        def done(project: Project) -> None:
            self._begin(project, leftover.origin, dirty=True)

        def read(job: Job) -> Project:
            return self._recovery.restore(leftover, job)

        self.guard(lambda: self._studio.loading.start(read, done, doing="Restoring"))


def _remarks(saved: Saved, found: int) -> str:
    remarks = [str(saved.held)] if saved.held else []
    if found:
        remarks.append(
            f"Another window or person has saved {counted(found, 'run')} to this project meanwhile. "
            "The project now has both their work and yours."
        )
    if saved.aside:
        remarks.append(
            "The project file had changes from elsewhere that could not be combined with yours. "
            f"It is kept as it was, in {saved.aside.name}."
        )
    return "\n\n".join(remarks)


def _same_work(one: Session, other: Session) -> bool:
    parts = ("sources", "plan", "settings", "runs", "experiments")
    return all(getattr(one, part) == getattr(other, part) for part in parts)
