"""The cut-off view, the voters' button and what they do to the model, on a table with a rare class."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel, QLineEdit

from artmap_studio.data.dataset import Sources
from artmap_studio.data.generators.catalogue import TARGET, GeneratorSettings, generate
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evaluate.operating import Outcomes, cutoffs_of, operating_point
from artmap_studio.evolution.goal import Goal
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui.testing.driver import pause
from artmap_studio.model.training.finishing import redecided
from artmap_studio.model.training.trainer import dataset_of, train

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def strokes(driver, tmp_path):
    rng = np.random.default_rng(0)
    age, smokes = rng.integers(20, 90, 1500), rng.random(1500) < 0.3
    stroke = rng.random(1500) < 1 / (1 + np.exp(6.5 - 0.06 * age - smokes))
    lines = [
        f"{a},{rng.normal():.3f},{'yes' if b else 'no'},{c:d}" for a, b, c in zip(age, smokes, stroke, strict=True)
    ]
    (tmp_path / "strokes.csv").write_text("\n".join(["age,noise,smokes,stroke", *lines]), encoding="utf-8")
    driver.open(tmp_path / "strokes.csv")
    driver.studio.set_plan(driver.studio.plan.with_target("stroke"))
    driver.train(family="fam", effort="quick")
    return driver


def opened(driver, name="cutoff"):
    view = driver.go("results").view(name)
    driver.wait_until_idle()
    return view


def settled(driver):
    pause(0.25)
    driver.wait_until_idle()
    return driver.studio.current.run


def counts(view):
    return [int(view.cases.counts.cells(row)[1]) for row in range(len(view.cases.counts.items))]


def test_the_headline_answers_and_leads_to_the_cutoff(strokes):
    page, run = strokes.go("results"), strokes.studio.current.run
    (cleared, alarms), (missed, found) = run.test.confusion.tolist()
    assert page.headline.answer.text().startswith(f"It finds {found} of the {found + missed} test rows with stroke = 1")
    assert (
        f"misses {missed}, with {alarms} false alarms ({alarms / (alarms + cleared):.0%} of the rest)"
        in page.headline.answer.text()
    )
    assert "classes count as equal" in page.headline.decision.text()
    page.headline.change_button.click()
    assert page.tabs.tabText(page.tabs.currentIndex()) == "Where should the cut-off be?"
    opened(strokes).form.set_cutoff(0.99)
    settled(strokes)
    assert page.headline.answer.text().startswith("At this cut-off it is not clearly better than guessing.")
    assert opened(strokes, "columns").grid.cells(0)[0] == "age"  # though shuffling it would now lose no accuracy


def test_a_sensitivity_goes_into_the_model_without_training(strokes):
    view, before = opened(strokes), strokes.studio.current.run
    view.form.numbers["sensitivity"].setValue(95)
    found, missed, *_ = counts(view)
    assert sum(counts(view)) == 1000 and found / (found + missed) > 0.93
    run = settled(strokes)
    assert run.settings.sensitivity == 0.95 and strokes.studio.model.classifier.decision.rule == "sensitivity"
    assert run.classifier.networks == before.classifier.networks and run.test.recall[1] > before.test.recall[1]
    assert opened(strokes) is view and "aims to find 95%" in view.words.text()


def test_dragging_and_the_keys_move_the_cutoff(strokes, qtbot):
    view = opened(strokes)
    canvas, before = view.curve.view, strokes.studio.current.run

    def at(across, up):
        return canvas.mapFromScene(view.curve.item.mapViewToScene(QPointF(across, up)))

    qtbot.mousePress(canvas.viewport(), LEFT, pos=at(0.7, 1))
    assert float(view.cases.measures.cells(1)[1][:-1]) == pytest.approx(30, abs=5)  # the specificity
    assert settled(strokes) is before  # until the hand lets go
    qtbot.mouseRelease(canvas.viewport(), LEFT, pos=at(0.7, 1))
    dragged = settled(strokes).settings.cutoff
    alarms = [operating_point(before, view.form.goal).alarms]
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Left, Qt.Key.Key_Right):
        qtbot.keyClick(view.curve, key)
        alarms.append(operating_point(before, view.form.goal).alarms)
    assert alarms[0] > alarms[1] == alarms[3] > alarms[2] and settled(strokes).settings.cutoff > dragged
    view.kind.buttons[1].click()
    assert view.curve.handle.getData()[1] == pytest.approx(operating_point(before, view.form.goal).estimates["ppv"][0])


def test_every_place_on_the_curve_is_reached_by_its_cutoff(strokes):
    run = strokes.studio.current.run
    cutoffs = cutoffs_of(run, 1)
    for place in range(0, len(cutoffs.hits), 7):
        point = operating_point(run, Goal(cutoff=cutoffs.probability(place)))
        assert (point.hits, point.alarms) == (cutoffs.hits[place], cutoffs.alarms[place])
    assert Outcomes(1, 1, 1, 0, 0).of(1000) == (334, 333, 333, 0, 0)


def test_unsure_rows_go_to_a_person_in_predict_too(strokes, script, tmp_path):
    view = opened(strokes)
    view.form.aims["accuracy"].click()
    view.form.numbers["certainty"].setValue(90)
    assert view.cases.counts.cells(4)[0].startswith("Sent to a person") and 100 < counts(view)[4] < 700
    settled(strokes)
    page = strokes.go("predict")
    page.take_file(tmp_path / "strokes.csv")
    strokes.wait_until_idle()
    saved = page.predictions.as_table()
    unsure = page.predictions.probabilities.max(axis=1) < 0.9
    assert (
        np.array_equal(saved.column("predicted").cells.is_null(), unsure)
        and "No answer for" in page.file.remarks.text()
    )
    assert saved.column("note").text(unsure.argmax()).startswith("no answer: less than 90% sure")
    risks = saved.column("P(stroke = 1)").numbers
    assert risks + saved.column("P(stroke = 0)").numbers == pytest.approx(1, abs=2e-4)
    assert saved.column("main reason").cells.fill_null("").to_list() == list(map(page.predictions.reason, range(1500)))
    cells, header = page.file.rows.cells, page.file.rows.horizontalHeader()
    for name, clicks, expected in (("P(stroke = 1)", 1, -risks), ("age", 2, saved.column("age").numbers)):
        for _ in range(clicks):
            header.sectionClicked.emit(cells.names.index(name))
            strokes.wait_until_idle()
        assert (np.diff(expected[cells.rows]) >= 0).all()
    header.sectionClicked.emit(cells.names.index("smokes"))
    strokes.wait_until_idle()
    smokes = [saved.column("smokes").text(row) for row in cells.rows]
    assert smokes == sorted(smokes)


def test_several_classes_take_a_table_of_costs(trained, qtbot):
    view = opened(trained)
    view.form.aims["costs"].click()
    table = view.form.costs

    def enter(true, answer, text):
        table.edit(table.model().index(true, answer + 1))
        editor = table.findChildren(QLineEdit)[-1]
        editor.setText(text)
        qtbot.keyClick(editor, Qt.Key.Key_Return)
        return settled(trained)

    assert enter(2, 0, "50").classifier.decision.costs[2] == (50, 1, 0) and table.isVisible()
    assert enter(0, 0, "9").settings.costs == "0,1,1;1,0,1;50,1,0" and "stays as it was" in view.words.text()


def test_every_page_gives_a_rare_class_the_same_figures(strokes):
    run, evolve = strokes.studio.current.run, strokes.go("evolve")
    assert evolve.headline.text().startswith(f"{run.test.balanced_accuracy:.1%} balanced on 300 test rows")
    assert evolve.detail.text().startswith(strokes.go("results").headline.answer.text())
    assert evolve.run_plots.front.points.data["y"].tolist() == [each.auc for each in run.outcome.front]
    assert run.outcome.best.auc == pytest.approx(run.validation.auc, abs=1e-3)
    specificity, sensitivity = run.test.recall
    found = f"For stroke = 1, its test sensitivity is {sensitivity:.1%} and specificity {specificity:.1%}."
    assert any(found in label.text() for label in strokes.go("predict").findChildren(QLabel))


def test_a_chosen_sensitivity_takes_the_place_of_the_accuracy(strokes):
    opened(strokes).form.aims["sensitivity"].click()
    run, headline = settled(strokes), strokes.go("results").headline
    assert (headline.accuracy.name.text(), headline.accuracy.value.text()) == (
        "Sensitivity",
        f"{run.test.recall[1]:.1%}",
    )
    assert headline.decision.text() == "It aims to find 90% of the rows with stroke = 1."
    assert strokes.go("evolve").headline.text().startswith(f"AUC {run.test.auc:.3f} on")


@pytest.mark.parametrize(
    "goal", [Goal(decide="balanced"), Goal(sensitivity=0.8), Goal(miss_cost=3.3), Goal(cutoff=0.2)]
)
def test_the_preview_of_a_checklist_of_three_classes_is_what_its_whole_points_do(goal):
    sources, plan = Sources(generate(GeneratorSettings(rows=6000, dimensions=4, classes=3))), Plan(TARGET)
    run = train(sources, plan, Settings(family="checklist", effort="quick"))
    dataset = dataset_of(run, sources)
    assert np.array_equal(run.cutoff_rows.y, dataset.validation.y)
    point, card = operating_point(run, goal), redecided(run, goal, dataset).forerunner.checklist
    alarms = card.labels[card.scores(dataset.validation.x).argmax(axis=1)] == point.positive
    assert (point.alarms, point.hits) == (alarms.sum(), alarms[dataset.validation.y == point.positive].sum())


def test_the_voters_stand_beside_the_network_and_work_everywhere(strokes, studio):
    page, first = strokes.go("results"), studio.current
    page.more_button.click()
    strokes.wait_until_idle()
    cards, vote = opened(strokes, "models").cards, studio.current.run
    assert strokes.window.page_name == "results" and not page.more_button.isVisible()
    assert cards["vote"].figures[3][1].text() == f"{vote.classifier.size} categories in 9 voters"
    assert np.array_equal(vote.split.test, first.run.split.test) and cards["checklist"].figures[0][1].text() == "–"
    assert "voters" in opened(strokes, "why").why.story.text()
    assert {rule.voter for rule in opened(strokes, "profiles").grid.items} == set(range(9))
    assert opened(strokes, "map").map.plane[0] == 0 and opened(strokes, "columns").grid.cells(0)[0] == "age"
    evolve = strokes.go("evolve")
    assert evolve.headline.text().endswith(f"{vote.classifier.size} categories in 9 voters")
    assert not evolve.run_plots.front.isVisible() and evolve.run_plots.map.accessibleName() == "One voter's categories"
    cards["network"].button.click()
    assert studio.current is first
