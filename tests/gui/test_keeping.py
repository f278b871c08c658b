"""Saving, the question before work is dropped, and recovery."""

import os
import subprocess
import sys

import pytest

from artmap_studio.evolution.settings import Settings
from artmap_studio.gui import dialogs, preferences
from artmap_studio.gui.state.session import Session
from artmap_studio.gui.testing.driver import Driver, drop, wait_until
from artmap_studio.project import read_project


@pytest.fixture
def worked(driver, flowers):
    driver.open(flowers)
    driver.train(method="one-epoch", family="fam")
    return driver


def act(driver, name, *answers):
    driver.script.answers.extend(answers)
    driver.window.menus.actions[name].trigger()
    driver.wait_until_idle()


def test_a_project_reopens_without_its_file(worked, studio, flowers, tmp_path):
    path, network = tmp_path / "work.artmap", studio.current.run.classifier.network.to_json()
    assert worked.window.isWindowModified()
    act(worked, "save", path)
    assert not worked.window.isWindowModified()
    act(worked, "new")
    assert (studio.sources, worked.script.asked) == (None, ["Save the project"])
    flowers.unlink()
    worked.window.page("start").recent[0].click()
    worked.wait_until_idle()
    assert studio.current.run.classifier.network.to_json() == network
    assert (worked.window.page_name, studio.settings.method) == ("results", "one-epoch")


@pytest.mark.parametrize("action", ["new", "quit", "wine"])
@pytest.mark.parametrize(
    "answers", [(), ("save",), ("save", "missing/work.artmap")], ids=["cancel", "no name", "fails"]
)
def test_work_stays_unless_it_was_saved_or_given_up(worked, studio, tmp_path, action, answers):
    act(worked, action, *answers[:1], *(tmp_path / name for name in answers[1:]))
    assert len(studio.runs) == 1
    assert studio.session.dirty
    assert worked.window.isVisible()
    assert len(worked.script.told) == len(answers[1:])


def test_closing_mid_run_can_stop_and_save_it(driver, studio, flowers, tmp_path):
    driver.open(flowers)
    studio.set_settings(Settings(method="paper", family="fam", generations=100_000, patience=100_000))
    studio.start()
    wait_until(lambda: studio.run_controller.live.history)
    act(driver, "quit", "save", tmp_path / "work.artmap")
    assert not driver.window.isVisible()
    assert read_project(tmp_path / "work.artmap").runs[0].run.stopped


def test_a_change_during_a_save_is_still_unsaved(worked, studio, tmp_path):
    worked.script.answers.append(tmp_path / "work.artmap")
    worked.window.project_controller.save()
    studio.rename_run(studio.current.number, "Later")
    worked.wait_until_idle()
    assert studio.session.dirty


@pytest.mark.parametrize("name", ["bad.artmap", "bad.json", "empty.csv"])
def test_a_bad_file_loses_nothing(worked, studio, tmp_path, name):
    (tmp_path / name).write_bytes(b"" if name == "empty.csv" else b"{nonsense")
    worked.script.answers.append("discard")
    drop(worked.window, tmp_path / name)
    worked.wait_until_idle()
    assert name in "".join(worked.script.told) + (str(worked.opening.unread.error) if worked.opening.unread else "")
    assert len(studio.runs) == 1
    assert studio.sources.table.name == "flowers.csv"


def test_merely_looking_at_a_file_is_no_unsaved_work(driver, studio, flowers):
    driver.open(flowers)
    studio.set_settings(Settings(seed=5))
    act(driver, "quit")
    assert not driver.script.asked
    assert not driver.window.isVisible()


def test_work_that_was_given_up_is_not_offered_back(worked, script):
    act(worked, "quit", "discard")
    worked.window.shut_down()
    assert not list(preferences.recovery_folder().iterdir())


def test_two_windows_on_one_project_keep_both_peoples_runs(worked, studio, script, tmp_path):
    act(worked, "save", path := tmp_path / "work.artmap")
    other = Driver(script)
    drop(other.window, path)
    other.wait_until_idle()
    for seed, driver in enumerate((other, worked), 1):
        driver.train(seed=seed)
        act(driver, "save")
    other.close()
    assert [(kept.name, kept.run.settings.seed) for kept in studio.runs] == [
        ("Run 1", 0),
        ("Run 2", 2),
        ("Run 2 (2)", 1),
    ]
    assert (studio.session.dirty, studio.current.name, "1 run" in script.told.pop()) == (False, "Run 2", True)
    studio.remove_run(studio.runs[2].number)
    act(worked, "save")
    assert ([saved.name for saved in read_project(path).runs], script.told) == (["Run 1", "Run 2"], [])


def test_no_dialog_saves_over_the_table_the_project_or_a_read_only_file(worked, script, flowers, tmp_path):
    act(worked, "save", tmp_path / "work.artmap")
    (tmp_path / "locked.csv").touch(0o444)
    for path, cause in ((flowers, "trained on"), (tmp_path / "locked.csv", "read-only")):
        for page in ("evolve", "experiments"):
            script.answers.append(path)
            assert dialogs.save_file(worked.window.page(page), "Save", "", dialogs.TABLES) is None
            assert cause in script.told.pop()


def test_a_file_that_opens_during_a_save_does_not_take_over_the_project(worked, studio, tmp_path):
    worked.script.answers.append(tmp_path / "work.artmap")
    worked.window.project_controller.save()
    studio.begin(Session())
    worked.wait_until_idle()
    assert (studio.session.path, len(read_project(tmp_path / "work.artmap").runs)) == (None, 1)


def test_closing_is_not_forgotten_while_it_waits_for_a_save(worked, flowers, tmp_path):
    worked.script.answers.append(tmp_path / "work.artmap")
    worked.window.project_controller.save()
    drop(worked.window, flowers)  # which is taken up a moment later, after the wish to close
    worked.window.close()
    worked.wait_until_idle()
    assert not worked.window.isVisible()


KILLED = """
import sys
from pathlib import Path
from artmap_studio.gui.testing.driver import driving
with driving(Path(sys.argv[1])) as driver:
    driver.open(Path(sys.argv[2]))
    driver.train(method="one-epoch", family="fam")
    print("trained", flush=True)
    sys.stdin.read()
"""


def test_work_is_offered_back_after_a_kill(script, flowers):
    command = [sys.executable, "-c", KILLED, str(preferences.recovery_folder().parent), str(flowers)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ) as child:
        line = child.stdout.readline()
        child.kill()
    assert line.strip() == b"trained"
    for answer, runs in ((None, 0), ("restore", 1)):  # put off at first, it is offered again
        driver = Driver(script)
        script.answers.append(answer)
        driver.window.project_controller.offer_leftovers()
        driver.wait_until_idle()
        assert (len(driver.studio.runs), driver.studio.session.dirty) == (runs, bool(runs))
        driver.close()
    assert len(script.asked) == 2
