"""Checklists in the window: Try all, the card, its changes and the ticked card."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from artmap_studio.gui.state.companion import Companion


def open_clinic(driver):
    driver.go("start").examples["appointments"].click()
    driver.wait_until_idle()


def choose(view, column):
    grid, row = next((grid, row) for grid in view.grids for row in grid.items if row.column == column)
    grid.choose(row)


def trigger(menu, words):
    next(action for action in menu.actions() if words in action.text()).trigger()


def test_try_all_also_makes_a_checklist_and_offers_it(driver, studio, monkeypatch):
    monkeypatch.setattr(Companion, "wanted", True)
    open_clinic(driver)
    network = driver.train(effort="quick")
    assert studio.current is network and [kept.name for kept in studio.runs] == ["Run 1", "Run 1, checklist"]
    page = driver.go("results")
    assert page.offer.isVisible() and "recommended" in page.offer.text.text()
    page.offer.button.click()
    driver.wait_until_idle()
    assert studio.current.run.classifier.checklist and not page.offer.isVisible()
    studio.remove_run(network.number)
    assert studio.companion.advice is None


def test_a_card_is_evolved_changed_undone_printed_and_ticked(driver, studio, script, qtbot, tmp_path):
    open_clinic(driver)
    choices = driver.go("evolve").choices
    choices.shapes["checklist"].click()
    choices.directions.fill()
    menus = choices.directions.columns.findChildren(QMenu)  # in PySide6 6.9, QAction.menu() takes the menu away
    trigger(next(menu for menu in menus if menu.title() == "age"), "only falls")
    first = driver.train().run
    assert first.settings.falling == "age"
    page = driver.go("results")
    view = page.view("card")

    choose(view, "reminder")
    trigger(view.menu, "Remove")
    driver.wait_until_idle()
    assert "reminder" not in studio.current.run.classifier.checklist.columns and "AUC" in view.status.text()
    assert page.view("card") is view and "reminder" not in [row.column for row in view.grids[0].items]

    for typed, words in (("old", "not a number"), ("500", "stay between"), ("27", "AUC")):
        choose(view, "age")
        script.answers.append(typed)
        trigger(view.menu, "Move")
        driver.wait_until_idle()
        assert words in view.status.text()
    assert "27 or less" in [row.test for row in view.grids[0].items]

    for _ in range(2):
        qtbot.mouseClick(view.undo, Qt.MouseButton.LeftButton)
    assert studio.current.run is first and not view.undo.isEnabled()

    script.answers.append(tmp_path / "card.pdf")
    view.save.click()
    assert b"/Count 1" in (tmp_path / "card.pdf").read_bytes()

    why = page.view("why")
    driver.wait_until_idle()
    title, start, *lines = why.why.reasons.items
    total = int(start.points) + sum(int(line.points) for line in lines if line.test.startswith("☑"))
    assert title.points == f"= {total}" and f"is {total}," in why.why.story.text()
