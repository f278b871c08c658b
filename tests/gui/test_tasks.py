import subprocess
import sys
import threading

import pytest
from PySide6.QtWidgets import QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.gui.runtime import tasks
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.testing.driver import wait_until, wait_until_idle
from artmap_studio.gui.widgets.basics import BusyBar


@pytest.fixture
def task(qtbot):
    owner = QWidget()
    qtbot.addWidget(owner)
    yield Task(owner)


def until_cancelled(job):
    while not job.cancelled:
        threading.Event().wait(0.001)
    return "partial"


def raising(error):
    def work(job):
        raise error

    return work


def test_work_runs_on_another_thread_and_its_result_arrives_on_the_main_one(task):
    seen = []
    task.start(lambda job: threading.get_ident(), lambda ident: seen.extend([ident, threading.get_ident()]))
    assert task.busy
    wait_until_idle()
    assert seen[0] != seen[1] == threading.get_ident()
    assert not task.busy


def test_the_newest_wins_even_if_the_older_ends_later(task):
    release, seen = threading.Event(), []
    task.start(lambda job: release.wait(30) and "old", seen.append)
    task.start(lambda job: "new", seen.append)
    wait_until(lambda: seen)
    release.set()
    wait_until_idle()
    assert seen == ["new"]


@pytest.mark.parametrize(("how", "expected"), [("cancel", []), ("interrupt", ["partial"])])
def test_cancel_drops_the_result_and_interrupt_keeps_it(task, how, expected):
    seen = []
    task.start(until_cancelled, seen.append)
    getattr(task, how)()
    wait_until_idle()
    assert seen == expected


def test_a_users_mistake_is_a_message_and_anything_else_is_a_bug(task, script):
    for error in (UserError("No rows."), MemoryError(), KeyError("oops")):
        task.start(raising(error))
        wait_until_idle()
    assert script.told[0] == "No rows."
    assert "not enough memory" in script.told[1]
    assert isinstance(script.bugs.pop(), KeyError)


def test_a_busy_bar_shows_progress_and_cancels(task, qtbot):
    bar = BusyBar(task)
    qtbot.addWidget(bar)
    task.start(lambda job: (job.report("Reading", 0.25), until_cancelled(job)))
    wait_until(lambda: bar.isVisible() and bar.bar.value() == 250)
    assert bar.label.text() == "Reading…"
    bar.cancel.click()
    assert not bar.isVisible()
    assert not task.busy


def test_a_thread_outlives_its_owner_safely(qtbot):
    owner, seen = QWidget(), []
    Task(owner).start(until_cancelled, seen.append)
    del owner
    tasks.end_all()
    wait_until_idle()
    assert not seen


def test_polars_outlives_the_worker_that_first_used_it():
    """It needs a fresh process, as this one has loaded polars on its main thread."""
    program = """
from PySide6.QtCore import QCoreApplication
from artmap_studio.gui.runtime.tasks import _Worker

app, total = QCoreApplication(), 0
for _ in range(40):
    worker = _Worker(lambda job: len(__import__("polars").Series(["a", "b"])))
    worker.start()
    worker.wait()
    total += worker.result
print(total)
"""
    done = subprocess.run([sys.executable, "-c", program], input="", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.strip()) == (0, "80"), done.stderr
