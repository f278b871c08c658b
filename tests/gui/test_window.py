import os
import re
import subprocess
import sys

from PySide6.QtCore import QPoint, QSize, Qt, QUrl
from PySide6.QtWidgets import QApplication, QMessageBox

from artmap_studio.base.folders import shipped
from artmap_studio.data.options import ReadOptions
from artmap_studio.gui import help, preferences, theme
from artmap_studio.gui.application import qt_arguments
from artmap_studio.gui.pages.catalogue import PAGES
from artmap_studio.gui.testing.driver import Driver, pause, wait_until
from artmap_studio.gui.testing.selftest import self_test

LAUNCH = """
import sys
from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QFileOpenEvent
from artmap_studio.gui import app, dialogs, window

def launch(self, file):
    print(sorted({"numba", "numpy", "polars", "pyqtgraph", "sklearn"} & set(sys.modules)), self.isVisible())
    self.studio.sources_changed.connect(lambda: (print(self.studio.plan.target), self.close()))
    QTimer.singleShot(0, lambda: 1 / 0)
    qApp.sendEvent(qApp, QFileOpenEvent(QUrl.fromLocalFile(str(file))))

window.MainWindow.launch = launch
with dialogs.scripted():
    sys.exit(app.main(sys.argv[1:]))
"""


def test_the_app_shows_before_heavy_imports_and_outlives_a_bug(flowers, tmp_path):
    environment = os.environ | {"ARTMAP_STUDIO_HOME": str(tmp_path)}
    command = [sys.executable, "-c", LAUNCH, str(flowers)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.splitlines()) == (0, ["[] True", "kind"]), done.stderr
    assert "ZeroDivisionError" in (tmp_path / "log" / "artmap-studio.log").read_text(encoding="utf-8")


def test_the_self_test_holds_and_leaves_the_users_files_alone(capsys):
    assert self_test() == 0, capsys.readouterr().out
    assert not list(preferences.recovery_folder().parent.iterdir())


def test_every_page_fits_a_small_screen_and_has_a_shortcut(trained, qtbot):
    window = trained.window
    window.activateWindow()
    wait_until(window.isActiveWindow)
    for number, page in enumerate(PAGES, 1):
        qtbot.keyClick(window, str(number), Qt.KeyboardModifier.ControlModifier)
        trained.wait_until_idle()
        assert window.page(page.name).isVisible()
    needed = window.minimumSizeHint()
    assert needed.boundedTo(QSize(1280, 650)) == needed  # what a title bar and a task bar leave of 720


def test_an_example_opens_in_one_click_ready_to_start(driver, studio):
    driver.window.page("start").examples["wine"].click()
    driver.wait_until_idle()
    assert (studio.plan.target, driver.window.page_name) == ("cultivar", "evolve")
    assert driver.window.page("evolve").start.isEnabled()
    assert not preferences.recent_files()


def test_pasting_cells_opens_them(driver, studio, script):
    for text in ("", "size\tkind\n1.5\ta\n2.5\tb\n3.5\ta\n"):
        QApplication.clipboard().setText(text)
        driver.window.menus.actions["paste"].trigger()
        driver.wait_until_idle()
    assert "nothing to paste" in script.told[0]
    assert studio.sources.table.names == ("size", "kind")


def test_reading_again_keeps_the_users_choices_and_runs(trained, studio):
    studio.set_plan(studio.plan.with_columns(["width"], used=False).with_target("soil"))
    table = studio.sources.table
    trained.opening.reread(ReadOptions(encoding="cp1252"))
    trained.wait_until_idle()
    assert studio.sources.table is not table is studio.current.sources.table
    assert (studio.plan.target, studio.schema.role("width")) == ("soil", "ignored")


def test_the_window_and_recent_files_are_remembered(driver, script, flowers):
    driver.open(flowers)
    driver.window.resize(driver.window.minimumSizeHint().width(), 700)
    driver.window.close()
    later = Driver(script, size=None)
    assert later.window.height() == 700
    assert [tile.title for tile in later.window.page("start").recent] == ["flowers.csv"]
    later.close()


def test_help_opens_at_the_tutorial_and_about_cites_both_papers(window):
    window.menus.actions["help"].trigger()
    manual = window.findChild(help.Manual)
    assert manual.reader.toPlainText().startswith("Five-minute tutorial")
    manual.contents.setCurrentRow(1)
    assert manual.reader.toPlainText().startswith(manual.contents.currentItem().text())
    window.menus.actions["about"].trigger()
    about = window.findChild(QMessageBox).text()
    assert "Efficient Evolution of ART" in about
    assert "Cross-Validation in Fuzzy ARTMAP" in about


def test_the_tutorials_links_and_pictures_exist():
    targets = re.findall(r"\]\((.+?)\)", (shipped("docs") / "tutorial.md").read_text(encoding="utf-8"))
    assert targets
    assert [target for target in targets if not (shipped("docs") / target).is_file()] == []


def test_on_a_small_screen_the_window_fills_it_and_no_more(script):
    driver = Driver(script, size=None)
    window = driver.window
    cramped = not window.screen().availableGeometry().contains(1300, 770)
    maximised = window.isMaximized()
    driver.close()
    assert maximised == cramped


def test_the_manual_lists_the_users_pages_first(window):
    names = [page.stem for page in help.Manual(window).pages]
    assert names[:2] == ["tutorial", "glossary"] and names[-3:] == ["architecture", "benchmarks", "packaging"]


def test_a_link_to_a_section_of_the_manual_scrolls_to_it(window):
    manual = help.Manual(window)
    manual.show()
    manual.reader.setSource(QUrl("methods.md#the-papers-method"))
    pause(0.05)
    assert manual.reader.cursorForPosition(QPoint(30, 10)).block().text() == "The paper's method"


def test_the_manual_wraps_long_commands_and_follows_the_appearance(window):
    manual = help.Manual(window)
    manual.show()
    manual.contents.setCurrentRow([page.stem for page in manual.pages].index("reproduction"))
    for appearance in ("dark", "light"):
        theme.set_appearance(appearance)
        pause(0.05)
        link = manual.reader.document().find("Experiments page")
        link.setPosition(link.selectionStart() + 1)
        assert link.charFormat().foreground().color() == manual.reader.palette().link().color()
    assert not link.document().find("$ artmap").blockFormat().nonBreakableLines()
    theme.set_appearance("system")


def test_qt_is_told_every_argument_that_cocoa_would_send_back(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(sys, "orig_argv", ["python", ".venv/bin/artmap-studio", "fruit.csv"])
    assert {".venv/bin/artmap-studio", "fruit.csv"} <= set(qt_arguments())
