"""What a newcomer meets with the product's own defaults, and with a project of version 1."""

from pathlib import Path

from artmap_studio.data.words import alternatives
from artmap_studio.experiments.report import Numbers
from artmap_studio.gui.state.companion import Companion
from artmap_studio.gui.text import brief_class_name

OLD_PROJECT = Path(__file__).parents[1] / "fixtures" / "project-v1.artmap"


def test_an_old_project_is_not_called_changed_and_its_short_run_can_get_voters(driver, studio):
    driver.window.open_file(OLD_PROJECT)
    driver.wait_until_idle()
    studio.choose_run(studio.runs[0].number)
    assert studio.current.run.settings.generations < 3  # fewer than there are families
    assert driver.go("evolve").detail.text().startswith("It is right on")
    driver.go("results").more_button.click()
    driver.wait_until_idle()
    assert len(studio.current.run.classifier.networks) == 9


def test_the_checklist_takes_no_number_from_the_next_run(driver, studio, flowers, monkeypatch):
    monkeypatch.setattr(Companion, "wanted", True)
    driver.open(flowers)
    driver.train(effort="quick")
    driver.train(family="fam")
    assert [kept.name for kept in studio.runs] == ["Run 1", "Run 1, checklist", "Run 2"]


def test_ticked_options_can_be_told_apart_in_a_set_of_values():
    assert alternatives(["1,2", "1,4", "4"]) == '"1,2", "1,4" or "4"'
    assert (alternatives(["1,2"]), alternatives(["a", "b"], "3 more")) == ("1,2", "a, b or 3 more")


def test_a_long_question_as_the_target_leaves_room_for_the_label():
    question = "What will you do when your contract ends?"
    assert [brief_class_name(question, label) for label in ("Cancel", "1")] == ["Cancel", "What will y… = 1"]
    assert brief_class_name("stroke", "1") == "stroke = 1"


def test_a_p_value_is_never_written_as_zero():
    chances = Numbers("p", [None, 0.0002, 0.0421], 3, never_zero=True)
    assert [chances.ours(row) for row in range(3)] == ["–", "<0.001", "0.042"]
