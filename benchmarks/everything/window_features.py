"""What the window does with a finished run: its cut-off, its folds, a card, voters and next month's rows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from artmap_studio.gui.testing.driver import Driver, pause, wait_until_idle
from benchmarks.everything.steps import PATIENCE, Case, Step


def export(driver: Driver, case: Case, name: str) -> None:
    page = driver.go("results")
    page.export_button.click()
    page.export_dialog.choices[name].click()
    assert page.export_dialog.format.name == name, page.export_dialog.helps[name].text()
    driver.script.answers.append(case.file("exported" + page.export_dialog.format.suffix))
    page.export_dialog.save_button.click()


def feature_steps(driver: Driver, case: Case) -> Iterator[Step]:
    def view(name: str) -> Any:
        driver.go("results").go_to(name)
        wait_until_idle(PATIENCE)
        return driver.window.page("results").view(name)

    def views(*names: str) -> None:
        for name in names:
            view(name)

    def ask_for_sensitivity() -> None:
        view("cutoff").form.aims["sensitivity"].click()
        pause(0.25)  # the model follows once the hand has come to rest

    def drag() -> None:
        canvas = view("cutoff").curve.view.viewport()
        path = [QPoint(canvas.width() * step // 25, canvas.height() // 3) for step in range(3, 23)]
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=path[0])
        for point in path:
            QTest.mouseMove(canvas, point)
            pause(0.01)
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=path[-1])

    def automatic_again() -> None:
        view("cutoff").form.aims["auto"].click()
        pause(0.25)

    def use(kind: str) -> None:
        view("models").cards[kind].button.click()

    def remove_a_condition() -> None:
        card = view("card")
        card.grids[0].selectRow(next(place for place, row in enumerate(card.grids[0].items) if row.condition))
        card.remove()

    def print_the_card() -> None:
        driver.script.answers.append(case.file("card.pdf"))
        view("card").save.click()

    def review_rows() -> None:
        use("network")
        driver.script.answers.append(case.new_rows)
        driver.go("data").add_button.click()

    def add_rows() -> None:
        driver.window.page("data").adding.add_button.click()

    yield Step("cut-off, by sensitivity", ask_for_sensitivity)
    yield Step("cut-off, dragging", drag)
    yield Step("cut-off, automatic again", automatic_again)
    yield Step("folds", lambda: view("folds").start.click())
    yield from case.card_steps(
        Step("card, training", partial(use, "checklist")),
        Step("card, viewing", partial(views, "card", "why", "map")),
        Step("card, removing a condition", remove_a_condition),
        Step("card, printing", print_the_card),
        Step("card, export excel", partial(export, driver, case, "excel")),
    )
    yield from case.chain(
        Step("voters, training", partial(use, "vote")),
        Step("voters, viewing", partial(views, "profiles", "columns", "why", "map")),
        Step("voters, predicting", lambda: driver.go("predict").take_file(case.data)),
    )
    yield from case.chain(Step("add rows, reviewing", review_rows), Step("add rows, training", add_rows))
