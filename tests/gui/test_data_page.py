import csv
import re
import threading

import pytest
import xlsxwriter
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QToolButton

from artmap_studio.data.options import ReadOptions
from artmap_studio.gui.pages.data import overview
from artmap_studio.gui.testing.driver import drop, wait_until

LEFT = Qt.MouseButton.LeftButton
CLASSES = ["<b>ill</b>", "=1+1", "R&D\nwell"]


@pytest.fixture
def clinic(tmp_path):
    """120 rows with an ID, two stray words, case twins, a give-away, an unlabelled row and a ragged one."""
    path = tmp_path / "clinic.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", '<b>R&D "age"', "sex", "名前", "leak", "outcome"])
        for row in range(120):
            age = "refused" if row in (7, 90) else 20.5 + row * 37 % 61
            cells = [row, age, ["Male", "male", "female", "female"][row % 4], f"p{row // 6}", row % 3 * 2.5]
            writer.writerow([*cells, "" if row == 9 else CLASSES[row % 3], *["extra"] * (row == 20)])
    return path


@pytest.fixture
def page(driver, clinic):
    driver.open(clinic)
    return driver.go("data")


def notice(page, words):
    return next((entry for entry in page.notices.entries if words in entry.label.text()), None)


def press(widget, text):
    next(button for button in widget.findChildren(QToolButton) if button.text() == text).click()


def listed_columns(page):
    model = page.columns.view.model()
    rows = [[model.index(row, part).data() for part in range(6)] for row in range(model.rowCount())]
    return {name: (role, kind, note) for name, role, kind, _, _, note in rows}


def counts(page):
    return [int(line.split()[0]) for _, line in page.split.bar.captions()]


def test_drop_a_file_glance_at_the_target_and_start(driver, studio, flowers, qtbot):
    page = driver.go("data")
    drop(page.empty, flowers)
    wait_until(lambda: studio.sources)
    driver.wait_until_idle()
    assert page.target.currentText() == "kind"
    assert [(bar.label, bar.figure) for bar in page.balance.bars] == [
        (label, "60  (33.3%)") for label in ("aster", "iris", "rose")
    ]
    studio.set_settings(studio.settings.from_values({"family": "fam", "effort": "quick", "generations": 2}))
    qtbot.mouseClick(page.start_button, LEFT)
    driver.wait_until_idle()
    assert studio.current.run.classifier.target == "kind"


def test_columns_show_their_role_type_and_reason(page):
    columns = listed_columns(page)
    assert columns["id"] == ("Set aside", "Number", "numbers the rows")
    assert columns['<b>R&D "age"'] == ("Input", "Number", "2 are not numbers")
    assert columns["outcome"] == ("Target", "Class", "1 empty")


def test_every_row_is_accounted_for(page):
    assert page.split.account.text().startswith("120 rows read: 1 left out (no label), 1 left out (wrong number")
    assert sum(counts(page)) == 118


def test_stray_cells_are_marked_and_reached_in_turn(page):
    entry = notice(page, "are not numbers")
    for button, row in (("Show the first", 7), ("Show the next", 90)):
        press(entry, button)
        assert (page.preview.current_row, page.preview.currentIndex().data()) == (row, "refused")
        assert page.preview.cells.fault(row, 1)
    assert not page.preview.cells.fault(8, 1)


def test_one_click_fixes(page, driver, studio):
    for words, button in (("differ only in", "Merge them"), ("gives the answer away", "Set it aside")):
        press(notice(page, words), button)
        driver.wait_until_idle()
        assert notice(page, words) is None
    assert studio.schema.column("sex").merge_case
    assert studio.schema.role("leak") == "ignored"


def test_a_target_that_is_a_measurement_is_pointed_out(page, driver):
    page.target.pick('<b>R&D "age"')
    assert not page.balance.bars  # the old target's classes go at once
    driver.wait_until_idle()
    assert notice(page, "looks like a measurement")


def test_many_columns_change_at_once(page, driver, studio, qtbot):
    page.switch.buttons[1].click()
    qtbot.keyClicks(page.columns.search, "E")
    page.columns.view.selectAll()
    assert page.columns.selected == ['<b>R&D "age"', "sex", "leak", "outcome"]
    page.columns.buttons["Set aside"].click()
    assert [column.name for column in studio.schema.inputs] == ["名前"]
    page.columns.buttons["Use"].click()
    page.columns.buttons["As text"].click()
    assert {column.kind for column in studio.schema.inputs} == {"category"}
    assert studio.plan.target == "outcome"


def test_a_header_opens_its_columns_menu(page, studio, qtbot):
    header = page.preview.horizontalHeader()
    qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(2) + 30, 10))
    menu = page.preview.findChild(QMenu)
    next(action for action in menu.actions() if action.text() == "Make target").trigger()
    menu.close()
    assert page.target.currentText() == studio.plan.target == "sex"


def test_start_waits_for_a_plan_that_can_train(page, driver, studio):
    page.columns.view.selectAll()
    page.columns.buttons["Set aside"].click()
    driver.wait_until_idle()
    assert "no column to learn from" in page.split.account.text()
    assert not page.start_button.isEnabled()
    page.columns.buttons["Use"].click()
    driver.wait_until_idle()
    assert page.start_button.isEnabled()


def test_the_split_follows_the_mouse_and_the_keyboard(driver, studio, flowers, qtbot):
    driver.open(flowers)
    page = driver.go("data")
    bar = page.split.bar
    qtbot.mousePress(bar.first, LEFT)
    qtbot.mouseMove(bar.first, bar.first.mapFrom(bar, QPoint(round(bar.shared_width / 2), 10)))
    assert bar.captions()[0] == ("Training 50%", "≈ 90 rows")
    qtbot.mouseRelease(bar.first, LEFT)
    qtbot.keyClick(bar.second, Qt.Key.Key_PageUp)
    for _ in range(5):
        qtbot.keyClick(bar.second, Qt.Key.Key_Right)
    driver.wait_until_idle()
    assert (studio.plan.split.validation_share, studio.plan.split.test_share) == (0.4, 0.1)
    assert counts(page) == [90, 72, 18]
    qtbot.keyClick(bar.second, Qt.Key.Key_End)
    qtbot.keyClick(bar.first, Qt.Key.Key_End)
    assert (studio.plan.split.validation_share, studio.plan.split.test_share) == (0.01, 0)


def test_a_split_by_group_asks_for_its_column(page, driver, studio):
    page.split.method.pick("group")
    driver.wait_until_idle()
    assert page.split.account.text().startswith("Choose the column")
    assert not page.start_button.isEnabled()
    page.split.group.pick("名前")
    driver.wait_until_idle()
    assert listed_columns(page)["名前"][0] == "Group"
    assert page.start_button.isEnabled()


def test_separate_files_give_their_parts(driver, flowers, script):
    driver.open(flowers)
    page = driver.go("data")
    for part, expected in (("test", [144, 36, 180]), ("validation", [180, 180, 180]), ("test", [180, 180, 0])):
        script.answers.append(other := flowers.with_stem(part))
        other.write_text(re.sub(r"(?m)^\d", {"test": "1", "validation": "2"}[part] + r"\g<0>", flowers.read_text()))
        page.split.files[part].click()
        driver.wait_until_idle()
        assert counts(page) == expected
    assert not page.split.bar.first.isVisible()


def test_reading_options_show_what_was_detected_and_override_it(page, driver, studio):
    assert page.reading.choices["separator"].currentText() == "Auto: comma"
    page.reading.header_row.stepDown()
    driver.wait_until_idle()
    assert page.preview.model().index(0, 0).data() == "id"
    assert page.reading.header_row.text() == "None"


def test_a_refused_file_can_be_read_another_way(page, driver, studio, clinic, flowers):
    driver.opening.open_data(flowers, ReadOptions(header_row=5000))
    driver.wait_until_idle()
    assert page.unread.isVisible()
    assert "flowers.csv" in page.unread.message.text()
    assert studio.sources.table.path == clinic
    page.unread.bar.header_row.setValue(1)
    driver.wait_until_idle()
    assert page.content.isVisible()
    assert page.title.text() == "flowers.csv"


def test_a_failed_override_loses_nothing(page, driver, studio):
    page.target.pick("sex")
    page.reading.header_row.setValue(5000)
    driver.wait_until_idle()
    assert page.unread.isVisible()
    page.unread.back.click()
    assert page.content.isVisible()
    assert (page.target.value, page.reading.header_row.text()) == ("sex", "Auto: 1")


def test_a_sheet_is_chosen_beside_the_preview(driver, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for title in ("March", "R&D"):
            sheet = book.add_worksheet(title)
            sheet.write_column(0, 0, [f"{title} size", *(row * 7 % 11 + 0.5 for row in range(20))])
            sheet.write_column(0, 1, ["class", *"ab" * 10])
    driver.open(path)
    page = driver.go("data")
    assert not page.reading.choices["separator"].isVisible()
    page.reading.choices["sheet"].pick("R&D")
    driver.wait_until_idle()
    assert list(listed_columns(page)) == ["R&D size", "class"]


def test_findings_about_one_file_never_show_against_the_next(driver, studio, clinic, flowers, monkeypatch):
    reached, released, find = threading.Event(), threading.Event(), overview.find_notices

    def slow(*arguments):
        reached.set()
        released.wait(20)
        return find(*arguments[:2])

    monkeypatch.setattr(overview, "find_notices", slow)
    page = driver.go("data")
    driver.opening.open_data(clinic)
    wait_until(reached.is_set)
    driver.opening.open_data(flowers)
    wait_until(lambda: page.title.text() == "flowers.csv")
    assert not page.balance.bars
    assert page.split.account.text().startswith("180 rows read")
    released.set()
    driver.wait_until_idle()
    assert not notice(page, "leak") and not notice(page, "sex")


def test_among_many_columns_the_target_is_found_by_typing(driver, studio, qtbot):
    rows = [[f"c{place}" for place in range(60)], *([str(row * n % 3) for n in range(60)] for row in range(30))]
    driver.opening.paste("\n".join(map("\t".join, rows)))
    driver.wait_until_idle()
    page = driver.go("data")
    page.target.lineEdit().selectAll()
    qtbot.keyClicks(page.target, "c41")
    qtbot.keyClick(QApplication.activePopupWidget() or page.target, Qt.Key.Key_Return)
    assert studio.plan.target == "c41"


def test_names_and_labels_stay_text(page):
    assert [bar.label for bar in page.balance.bars] == CLASSES
    assert {label.textFormat() for label in page.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert "&lt;b&gt;R&amp;D" in page.columns.view.model().index(1, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert page.window().minimumSizeHint().width() <= 1280


def test_a_separate_file_is_shown_and_has_its_own_reading_options(driver, studio, script, flowers, tmp_path):
    driver.open(flowers)
    page, other = driver.go("data"), tmp_path / "other.csv"
    other.write_text("LENGTH;width;soil;kind;note\n2,5;10;clay;aster;x\n8,5;15;sand;rose;y\n", encoding="utf-8")
    view, button = page.parts["test"], page.switch.buttons[3]
    assert not button.isVisible()
    script.answers.append(other)
    page.split.files["test"].click()
    driver.wait_until_idle()
    assert view.isVisible() and view.rows.model().index(0, 0).data() == "2,5"
    assert view.reading.choices["separator"].currentText() == "Auto: semicolon"
    assert view.rows.cells.look.dimmed == {"note"}

    view.reading.header_row.setValue(5000)
    driver.wait_until_idle()
    assert page.unread.isVisible() and "other.csv" in page.unread.title.text() and not script.told
    page.unread.bar.header_row.setValue(1)
    driver.wait_until_idle()
    assert view.isVisible() and counts(page) == [144, 36, 2]
    assert (studio.sources.test.given.header_row, studio.sources.table.given.header_row) == (1, None)

    page.split.files["test"].click()
    assert page.preview.isVisible() and not button.isVisible()


def test_merged_values_are_counted_as_one(page, driver):
    def values():
        return page.columns.view.model().index(2, 4).data()

    assert values().lower().count('"male"') == 2
    press(notice(page, '"sex"'), "Merge them")
    driver.wait_until_idle()
    assert values().lower().count('"male"') == 1 and values().count('"') == 4


def test_the_window_names_no_command_line_flags(page, driver, studio, script, flowers):
    studio.set_plan(studio.plan.with_split(split="group"))
    studio.start()
    driver.wait_until_idle()
    assert script.told == ["A split by group needs a group column other than the target."]
    flowers.write_bytes("größe,kind\n1,a\n2,b\n".encode("cp1252"))
    script.answers.append("discard")
    driver.opening.open_data(flowers, ReadOptions(encoding="utf-8"))
    driver.wait_until_idle()
    assert page.unread.message.text().endswith("Choose another encoding.")


def test_test_rows_decide_no_columns_type(driver, studio, tmp_path):
    def opened(name, worded):
        rows = (
            f"{f'{row} g' if row in worded else row * 37 % 101 / 7},{row * 13 % 101},{'ab'[row % 2]}"
            for row in range(100)
        )
        (tmp_path / name).write_text("\n".join(["size,age,class", *rows]), "utf-8")
        driver.open(tmp_path / name)
        return studio.schema, studio.arrangement.split.test.tolist()

    clean = opened("clean.csv", ())
    assert opened("worded.csv", clean[1]) == clean

    def size():
        driver.wait_until_idle()
        return studio.schema.column("size").kind, studio.schema.role("size")

    # With another seed the words are among the rows for learning. A run that starts at once agrees with the page.
    studio.set_plan(studio.plan.with_columns(["age"], kind="category"))
    for seed, expected in ((1, ("category", "ignored")), (0, ("number", "input"))):
        run = driver.train(seed=seed, method="one-epoch", family="fam").run
        assert (size(), run.schema, run.schema.column("age").kind) == (expected, studio.schema, "category")
    studio.set_plan(studio.plan.with_split(split="order"))
    assert size() == ("category", "ignored")

    # A choice holds for every selected column, also one that was so by suggestion.
    studio.set_plan(studio.plan.with_split(split="stratified"))
    assert size() == ("number", "input")
    page = driver.go("data")
    page.columns.view.selectAll()
    page.columns.buttons["As numbers"].click()
    studio.set_plan(studio.plan.with_split(split="order"))
    assert size()[0] == "number"
