"""Saying how a file is read, through the window."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QToolButton

from artmap_studio.gui.testing.driver import drop

ROWS = [
    f"{-99 if row % 9 == 0 else 20 + row * 7 % 40},{3 + 3 * (row % 2)}:{row * 11 % 60:02},{'ab'[row % 2]}"
    for row in range(60)
]


def opened(driver, tmp_path, lines):
    (tmp_path / "laps.csv").write_text("\n".join(["age,lap,kind", *lines]))
    driver.open(tmp_path / "laps.csv")
    return driver.go("data")


def test_codes_are_undone_and_declared(driver, studio, qtbot, tmp_path):
    page = opened(driver, tmp_path, ROWS)
    assert studio.schema.column("age").missing_codes == (-99,)
    next(button for button in page.findChildren(QToolButton) if button.text() == "Keep the numbers").click()
    driver.wait_until_idle()
    assert studio.schema.column("age").missing_codes == ()
    header = page.preview.horizontalHeader()
    qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(30, 10))
    menu = page.preview.findChild(QMenu)
    driver.script.answers += ["none", "-99; 20"]
    next(action for action in menu.actions() if action.text() == "Missing-value codes…").trigger()
    menu.close()
    assert '"none" is not' in driver.script.asked[-1]
    run = driver.train(method="one-epoch", family="fam").run
    assert run.classifier.encoder.inputs[0].missing_codes == (-99, 20)


def test_the_first_row_is_named_and_stray_quotes_are_asked_about(driver, studio, tmp_path):
    driver.script.answers.append("stray")
    page = opened(driver, tmp_path, ["0,0:00,example", '30,3:00,"a', *ROWS, '31,6:00,b"'])
    assert "line 3" in driver.script.asked[-1]
    assert (studio.sources.table.row_count, page.reading.first_row.text()) == (63, "Auto: 2")
    page.reading.first_row.stepUp()
    driver.wait_until_idle()
    assert studio.sources.table.row_count == 62


def test_predicting_keeps_empty_rows_and_totals(driver, tmp_path):
    opened(driver, tmp_path, ROWS)
    driver.train(method="one-epoch", family="fam")
    (tmp_path / "new.csv").write_text("firm,age,lap\nAcme,30,3:10\n,,\nTotal,41,400\n")
    page = driver.go("predict")
    drop(driver.window, tmp_path / "new.csv")
    driver.wait_until_idle()
    driver.script.answers.append(tmp_path / "out.csv")
    page.save_button.click()
    driver.wait_until_idle()
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert [line.split(",")[0] for line in lines] == ["firm", "Acme", "", "Total"]
    assert lines[3].startswith("Total,41,400,b,")
