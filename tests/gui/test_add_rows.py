"""Add rows, in the window."""

from dataclasses import replace


def offer(driver, path):
    driver.script.answers.append(path)
    driver.window.menus.actions["add-rows"].trigger()
    driver.wait_until_idle()
    return driver.window.page("data").adding


def test_the_model_is_judged_first_and_then_trained_again_as_it_was(trained, studio, flowers, tmp_path):
    lines = flowers.read_text().splitlines()
    (path := tmp_path / "june.csv").write_text("\n".join([*lines[:11], *(f"2{line}" for line in lines[1:61])]))
    first = studio.current
    studio.set_settings(replace(studio.settings, family="gam"))
    dialog = offer(trained, path)
    assert ("60 new rows" in dialog.verdict.text(), "fallen" in dialog.verdict.text()) == (True, True)
    assert ([shift.column for shift in dialog.shifts.items], studio.sources) == (["length"], first.sources)
    assert (dialog.repeats.isChecked(), dialog.addition.rows) == (True, 60)
    dialog.repeats.click()
    trained.wait_until_idle()
    dialog.add_button.click()
    trained.wait_until_idle()
    assert [kept.sources.table.row_count for kept in studio.runs] == [180, 250]
    assert (studio.current.run.settings, studio.session.dirty) == (first.run.settings, True)


def test_a_file_that_does_not_fit_changes_nothing(trained, studio, tmp_path):
    (tmp_path / "other.csv").write_text("length,kind\n1,iris\n2,rose\n")
    dialog = offer(trained, tmp_path / "other.csv")
    assert ('"width"' in dialog.problem.text(), dialog.add_button.isEnabled()) == (True, False)
    dialog.reject()
    assert studio.sources.table.row_count == 180
