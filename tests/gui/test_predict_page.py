import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import read_table, table_from_columns
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui import dialogs
from artmap_studio.gui.testing.driver import drop, pause
from artmap_studio.gui.widgets.basics import BusyBar
from artmap_studio.model.modelfile import save_model
from artmap_studio.model.training.trainer import train

SMALL, LARGE = "<b>small</b>", "=1+1"
SIZE = 'R&D "size"'


def make_model(path, labels):
    """Sizes from 1 to 2 are of the first class, and from 8 to 9 of the second."""
    columns = {
        SIZE: [f"{1 + 7 * (row % 2) + row * 13 % 80 / 80:.3f}" for row in range(80)],
        "土": ["clay", "clay", "<i>sand", "<i>sand"] * 20,
        "kind": labels * 40,
    }
    table = table_from_columns("t", columns)
    settings = Settings(family="fam", effort="quick", generations=3)
    save_model(train(Sources(table), suggest_plan(table, "kind"), settings).classifier, path)
    return path


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return make_model(folder / "model.json", [SMALL, LARGE]), make_model(folder / "other.json", ["low", "high"])


@pytest.fixture
def page(driver, script, models):
    page = driver.go("predict")
    script.answers.append(models[0])
    page.empty.button.click()
    driver.wait_until_idle()
    return page


@pytest.fixture
def give(driver, tmp_path):
    def give(*rows, separator=","):
        with (path := tmp_path / "april.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
        drop(driver.window, path)
        pause(0.01)
        driver.wait_until_idle()
        return path

    return give


def shown(page, title):
    model = page.file.rows.cells
    return [model.index(row, model.names.index(title)).data() for row in range(model.rowCount())]


def test_a_saved_model_predicts_a_dropped_file_without_training_data(page, give, studio):
    give(["note", " 土", SIZE.upper()], ["a", "clay", "1.5"], ["b", "<i>sand", "8.5"])
    assert studio.sources is None
    assert shown(page, "Predicted") == [SMALL, LARGE]
    assert shown(page, "note") == ["a", "b"]
    assert shown(page, "Category") == [str(winner + 1) for winner in page.predictions.winners]
    assert not page.file.scores.isVisible()
    assert {label.textFormat() for label in page.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_the_selected_row_is_explained_and_its_flag_has_a_reason(page, give, driver):
    give([SIZE, "土"], ["1.5", "clay"], ["8.5", "peat"], ["1.2", "clay"])
    assert not page.detail.why.warning.isVisible()
    page.file.which.pick("Unlike training (1)")
    driver.wait_until_idle()
    assert shown(page, "Flag") == ["unlike training"]
    assert page.detail.why.warning.text().startswith("Unlike anything in training")
    assert "土 was not seen in training" in page.detail.why.warning.text()
    assert page.detail.why.explanation.winner.label == LARGE and page.detail.bars.bars[0].label == f"kind = {LARGE}"
    assert page.detail.why.explanation.deciding[0].column == SIZE


def test_scores_show_when_the_target_is_there(page, give):
    rows = [["1.5", SMALL], ["8.5", LARGE], ["8.1", LARGE], ["1.1", LARGE], ["1.3", "?"], ["1.4", ""]]
    give([SIZE, "kind", "土"], *([*row, "clay"] for row in rows))
    assert "misses 1, with no false alarms. Accuracy 75.0% on this file's 4 labelled rows" in page.file.scores.text()
    page.file.which.pick("Wrong (1)")
    assert shown(page, SIZE) == ["1.1"]


def test_a_missing_column_is_named_and_the_last_file_goes(page, give):
    give([SIZE, "土"], ["1.5", "clay"])
    give([SIZE, "colour", "age"], ["1.5", "red", "3"])
    assert 'that the model needs: "土"' in page.file.unread.message.text()
    assert page.predictions is None
    assert not page.save_button.isEnabled()
    assert not page.detail.isVisible()


def test_an_ambiguous_file_is_asked_about_and_the_answer_can_be_changed(page, give, script, driver):
    script.answers.append("comma")
    give([SIZE, "土"], ["1,131", "clay"], separator="\t")
    assert "decimal mark" in script.asked[-1]
    assert shown(page, "Predicted") == [SMALL]
    page.file.reading.choices["decimal"].pick("point")
    driver.wait_until_idle()
    assert shown(page, "Predicted") == [LARGE]


def test_cancel_leaves_no_predictions(page, give, driver):
    page.take_file(give([SIZE, "土"], ["1.5", "clay"]))
    page.file.findChild(BusyBar).cancel.click()
    driver.wait_until_idle()
    assert page.predictions is None
    assert page.file.empty.isVisible()


def test_pasted_cells_are_predicted(page, driver):
    QApplication.clipboard().setText(f"土\t{SIZE}\nclay\t8.2\n")
    driver.window.paste()
    driver.wait_until_idle()
    assert shown(page, "Predicted") == [LARGE]


def test_a_row_is_predicted_as_it_is_typed(page, driver, qtbot):
    page.switch.buttons[1].click()

    def editor():
        return page.form.view.indexWidget(page.form.view.currentIndex())

    qtbot.keyClicks(editor(), "8.4")
    qtbot.keyClick(editor(), Qt.Key.Key_Return)
    qtbot.keyClicks(editor(), "clay")
    driver.wait_until_idle()
    assert page.form.cells == {SIZE: "8.4", "土": "clay"}
    assert page.predictions.label(0) == page.detail.why.explanation.winner.label == LARGE
    page.form.clear.click()
    assert page.predictions is None
    assert page.detail.why.explanation is None
    page.form.typical.click()
    driver.wait_until_idle()
    assert all(page.form.cells.values())
    assert not page.predictions.oddities


def test_a_files_row_keeps_its_value_in_the_form(page, give, script, driver):
    give([SIZE, "土"], ["1,131", "clay"], ["8,5", "clay"], separator=";")
    page.detail.vary.click()
    driver.wait_until_idle()
    assert page.form.cells == {SIZE: "1.131", "土": "clay"}
    assert page.predictions.label(0) == SMALL


def test_another_model_never_shows_the_last_ones_answers(page, give, driver, studio, models):
    give([SIZE, "土"], ["1.5", "clay"])
    seen = []
    studio.model_changed.connect(lambda: seen.append((page.predictions, page.file.rows.cells.rowCount())))
    driver.go("data")
    driver.opening.open_model(models[1])
    driver.wait_until_idle()
    assert seen == [(None, 0)]
    assert shown(page, "Predicted") == ["low"]
    assert page.detail.why.explanation.winner.label == "low"


def test_a_model_that_changes_during_a_question_is_the_one_used(page, give, driver, studio, models, monkeypatch):
    def answer_late(*_):
        driver.opening.open_model(models[1])
        while studio.loading.busy:
            pause(0.005)
        return "comma"

    monkeypatch.setattr(dialogs, "ask", answer_late)
    give([SIZE, "土"], ["1,131", "clay"], separator="\t")
    assert shown(page, "Predicted") == ["low"]


def test_the_current_run_predicts(trained, flowers):
    page = trained.go("predict")
    drop(page.file.empty, flowers)
    pause(0.01)
    trained.wait_until_idle()
    assert page.models.currentText() == "Run 1"
    assert page.predictions.scores.accuracy > 0.9
    assert "learned from this file" in page.file.scores.text()


def test_saving_keeps_text_as_text_and_spares_the_inputs(page, give, script, driver, models, tmp_path):
    source = give([SIZE, "土", "memo"], ["8.5", "clay", "=2+2"])
    inputs = {path: path.read_bytes() for path in (source, models[0])}
    for path in (*inputs, tmp_path / "out.xlsx", tmp_path / "out.csv"):
        script.answers.append(path)
        page.save_button.click()
        driver.wait_until_idle()
    assert {path: path.read_bytes() for path in inputs} == inputs
    assert ["one of the input files" in message for message in script.told] == [True, True, False]
    assert "would run" in script.told[-1]
    saved = read_table(tmp_path / "out.xlsx")
    assert [saved.column(name).text(0) for name in ("memo", "predicted")] == ["=2+2", LARGE]
    assert "'=2+2" in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_a_labelled_file_is_scored_by_class(page, give):
    give([SIZE, "土", "kind"], [1.5, "clay", SMALL], [8.5, "clay", SMALL], [8.5, "clay", LARGE])
    page.file.switch.buttons[1].click()
    grid = page.file.by_class
    assert grid.isVisible()
    assert {
        cells[0].removeprefix("kind = "): [cell.partition(" (")[0] for cell in cells[1:]]
        for cells in map(grid.cells, range(2))
    } == {
        SMALL: ["2", "50.0%", "100.0%", f'1 "{LARGE}"'],
        LARGE: ["1", "100.0%", "50.0%", ""],
    }
    give([SIZE, "土"], [1.5, "clay"])
    assert page.file.rows.isVisible() and not page.file.switch.isVisible()


def test_the_open_command_predicts_a_table_as_a_drop_does(trained, script, flowers):
    page = trained.go("predict")
    script.answers.append(flowers)
    trained.window.menus.actions["open"].trigger()
    trained.wait_until_idle()
    assert page.predictions.table.path == flowers
    assert len(trained.studio.runs) == 1 and script.asked == ["Open"]
