"""Keeping the work: project files, the question before unsaved work is dropped, and recovery after a crash."""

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
from artmap_studio.gui.state.studio import Studio
from artmap_studio.project import SUFFIX, Leftover, Project, Recovery, SavedRun, read_project, save_project

Then = Callable[[], object]


class ProjectController(QObject):
    def __init__(self, studio: Studio, window: QWidget) -> None:
        super().__init__(window)
        self._studio, self._window = studio, window
        self.saving = Task(self)
        self._copying, self._searching = Task(self), Task(self)
        self._recovery = Recovery(preferences.recovery_folder())
        self._copied: Session | None = None  # what the recovery copy holds
        self._next: Then | None = None  # waits for a run to stop or a save to end
        self._copy_timer = QTimer(self, singleShot=True, interval=1500)
        self._copy_timer.timeout.connect(self._copy)
        studio.guard = self.guard
        studio.changed.connect(self._copy_timer.start)
        studio.runs_changed.connect(self._copy)
        studio.run_controller.changed.connect(self._go_on_soon)
        self.saving.busy_changed.connect(self._go_on_soon)

    def guard(self, proceed: Then) -> None:
        """Call `proceed` unless that would drop work which the user wants."""
        run_controller, session = self._studio.run_controller, self._studio.session
        if self.saving.busy or run_controller.state == "stopping":
            self._next = lambda: self.guard(proceed)
            return
        running = bool(run_controller.live and run_controller.live.history)
        if not (session.dirty or running):
            proceed()
            return
        at_stake = [counted(len(session.runs), "finished run")] * bool(session.runs) + ["a run under way"] * running
        detail = f"It has {' and '.join(at_stake) or 'your column choices'}. What is not saved will be lost."
        choices = {"save": "Stop and save" if running else "Save", "discard": "Don't save"}
        answer = dialogs.ask(self._window, f"Save your work on {session.title}?", choices, detail)
        if answer == "discard":
            proceed()
        elif answer == "save":
            run_controller.stop()
            self._next = lambda: self.save(proceed)
            self._go_on()

    def new(self) -> None:
        def begin() -> None:
            self._studio.begin(Session())
            self._studio.go("start")

        self.guard(begin)

    def open_project(self, path: Path) -> None:
        def done(project: Project) -> None:
            self._begin(project, path, dirty=False)
            self._studio.note_recent(path)

        self.guard(lambda: self._studio.loading.start(lambda job: read_project(path, job), done, doing="Opening"))

    def save(self, then: Then | None = None) -> None:
        if path := self._studio.session.path:
            self._save(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        session = self._studio.session
        name = session.path.name if session.path else Path(session.title or "Untitled").stem + SUFFIX
        if path := dialogs.save_file(self._window, "Save the project", name, dialogs.PROJECTS):
            self._save(path, then)

    def offer_leftovers(self) -> None:
        self._searching.start(lambda _: self._recovery.leftovers(), self._offer)

    def close(self, given_up: bool) -> None:
        """Once all tasks have ended. Unsaved work that the user did not give up stays, to be offered next time."""
        self._copy_timer.stop()
        if given_up or not self._studio.session.dirty:
            self._recovery.close()

    def _save(self, path: Path, then: Then | None) -> None:
        saved = self._studio.session

        def done(_: None) -> None:
            now = self._studio.session
            self._studio.become(replace(now, path=path, dirty=not _same_work(now, saved)))
            self._copy()
            self._studio.note_recent(path)
            self._studio.say(f"Saved {path}")
            if then:
                self.guard(then)  # there may be more work by now

        self.saving.start(lambda job: save_project(_project(saved), path, job), done, doing="Saving")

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
        self._studio.begin(Session(project.sources, project.plan, project.settings, runs, chosen, None, path, dirty))

    def _show_work(self) -> None:
        studio = self._studio
        studio.go("results" if studio.current else "data" if studio.sources else "start")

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
                self._recovery.keep(_project(session), session.path, job)
            else:
                self._recovery.clear()

        self._copying.start(work, failed=self._copy_failed)

    def _copy_failed(self, error: UserError) -> None:
        self._studio.say(f"No recovery copy was made, so save your work soon. {error}")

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


def _project(session: Session) -> Project:
    runs = tuple(SavedRun(kept.name, kept.run, kept.sources) for kept in session.runs)
    current = session.runs.index(session.current) if session.current else None
    return Project(session.sources, session.plan, session.settings, runs, current)


def _same_work(one: Session, other: Session) -> bool:
    return (one.sources, one.plan, one.settings, one.runs) == (other.sources, other.plan, other.settings, other.runs)
