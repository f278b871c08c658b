import subprocess
import sys
from pathlib import Path

import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.evolution.settings import Settings
from artmap_studio.project import Project, Recovery

WINDOW = """
import pathlib, sys
from artmap_studio.evolution.settings import Settings
from artmap_studio.project import Project, Recovery
recovery = Recovery(pathlib.Path(sys.argv[1]))
recovery.keep(Project(settings=Settings(seed=5)), pathlib.Path("thesis.artmap"))
print("kept", flush=True)
input()
"""


@pytest.fixture
def window(tmp_path):
    opened = []
    yield lambda: opened.append(Recovery(tmp_path)) or opened[-1]
    for recovery in opened:
        recovery.close()


def die(recovery):
    while recovery._locks:
        recovery._locks.popitem()[1].release()


def test_work_is_offered_only_once_its_process_is_dead(tmp_path, window):
    command = [sys.executable, "-c", WINDOW, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline().strip() == b"kept"
        assert window().leftovers() == []
        other.kill()
    first = window()
    (leftover,) = first.leftovers()
    assert (leftover.title, leftover.origin) == ("thesis.artmap", Path("thesis.artmap").absolute())
    assert window().leftovers() == []
    assert first.restore(leftover).settings.seed == 5
    first.close()
    assert list(tmp_path.iterdir()) == []


def test_restored_work_survives_a_second_crash(window):
    first, second = window(), window()
    first.keep(Project(settings=Settings(seed=1)))
    first.keep(Project(settings=Settings(seed=2)))
    die(first)
    second.restore(*second.leftovers())
    die(second)
    third = window()
    assert third.restore(*third.leftovers()).settings.seed == 2


def test_leftovers_wait_until_they_are_discarded(tmp_path, window):
    first, second, third = window(), window(), window()
    first.keep(Project())
    die(first)
    assert len(second.leftovers()) == 1
    second.close()
    third.discard(*third.leftovers())
    assert list(tmp_path.iterdir()) == []


def test_cleared_work_is_not_offered(window):
    first = window()
    first.keep(Project())
    first.clear()
    die(first)
    assert window().leftovers() == []


def test_a_damaged_leftover_is_explained_and_kept(window):
    first, second = window(), window()
    first.keep(Project())
    die(first)
    (leftover,) = second.leftovers()
    leftover.path.write_bytes(b"PK..")
    with pytest.raises(UserError, match="damaged"):
        second.restore(leftover)
    assert leftover.path.exists()


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    recovery = Recovery(tmp_path / "file" / "recovery")
    assert recovery.leftovers() == []
    with pytest.raises(UserError, match="Cannot keep a recovery copy"):
        recovery.keep(Project())
