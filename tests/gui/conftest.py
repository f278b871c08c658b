"""Every window test has scripted dialogs and its own preferences, and fails on a bug dialog or a leaked thread."""

import gc
import threading

import numpy as np
import pytest

from artmap_studio.gui import dialogs, preferences
from artmap_studio.gui.runtime import tasks
from artmap_studio.gui.state.companion import Companion
from artmap_studio.gui.state.cross_validator import CrossValidator
from artmap_studio.gui.testing.driver import Driver, wait_until_idle


@pytest.fixture(autouse=True)
def script(qapp, tmp_path_factory, monkeypatch):
    """`script.answers.append(path or choice)` answers the next dialog; `script.told` lists the messages shown."""
    monkeypatch.setattr(CrossValidator, "unasked", False)  # every small table would set it off
    monkeypatch.setattr(Companion, "wanted", False)  # and every default run would have a second one
    threads = set(threading.enumerate())
    gc.disable()  # as in the app, Qt objects are collected on the main thread only
    with preferences.kept_in(tmp_path_factory.mktemp("preferences")), dialogs.scripted() as script:
        yield script
        tasks.end_all()
        wait_until_idle()
    gc.collect(1)
    gc.enable()
    if script.bugs:
        raise script.bugs[0]
    started = set(threading.enumerate()) - threads
    assert not [thread.name for thread in started if not thread.daemon], "a thread was left running"


@pytest.fixture
def driver(script, qtbot):
    driver = Driver(script)
    yield driver
    driver.close()


@pytest.fixture
def window(driver):
    return driver.window


@pytest.fixture
def studio(driver):
    return driver.studio


@pytest.fixture
def flowers(tmp_path):
    """A CSV of 180 rows: two numbers with a missing cell, a text category, and three classes in `kind`."""
    rng = np.random.default_rng(0)
    lines = ["length,width,soil,kind"]
    for row in range(180):
        length, width = rng.normal([(2, 10), (5, 30), (8, 15)][row % 3], (0.8, 4))
        cells = [f"{length:.2f}", "" if row == 7 else f"{width:.1f}", rng.choice(["clay", "sand"])]
        lines.append(",".join([*cells, ["aster", "iris", "rose"][row % 3]]))
    path = tmp_path / "flowers.csv"
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


@pytest.fixture
def trained(driver, flowers):
    """The driver, after a quick run on `flowers`."""
    driver.open(flowers)
    driver.train(family="fam", effort="quick", generations=5)
    return driver
