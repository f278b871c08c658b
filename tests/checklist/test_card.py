"""The card in words and files, and in Python."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from artmap_studio import GeneticARTMAP, load_model
from artmap_studio.data.reading import table_from_columns
from artmap_studio.explain.card import card_of, ticked
from artmap_studio.export.formats import export_model
from tests.checklist.cards import churn


def test_a_card_reads_as_its_conditions():
    card = card_of(churn())
    assert card.rule == "churn = yes if any list scores more than 0. Otherwise churn = no."
    assert [(each.title, each.start) for each in card.lists] == [
        ("List 1 for churn = yes", -5),
        ("List 2 for churn = yes", -8),
    ]
    assert list(map(str, card.lists[0].lines)) == [
        "calls over 3: +7", "minutes over 160, up to 200: -2", "minutes over 200: -4", "plan is not home or work: +2",
    ]  # fmt: skip
    assert [line.test for line in card.lists[1].lines] == ["is world or empty", "0 or less", "is empty", "over 400"]


@pytest.mark.parametrize("shifts", [(), (0.0, 1.1)])
def test_the_ticked_card_and_its_risks_give_the_models_answer(shifts):
    classifier = churn(shifts)
    cells = {
        "calls": ["5", "0", "1"],
        "minutes": ["180", "", "300"],
        "plan": ["world", "", "home"],
        "unused": ["0"] * 3,
    }
    table = table_from_columns("rows", cells)
    answers = classifier.answer(classifier.encoder.encode(table))
    for row in range(3):
        filled = ticked(classifier, table, row)
        totals = [
            each.start + sum(line.points for line, met in zip(each.lines, filled.ticks[each.place], strict=True) if met)
            for each in filled.card.lists
        ]
        (risk,) = (each for each in filled.card.risks if each.total == max(totals))
        assert risk.probability == pytest.approx(answers.probabilities[row, 1])
        assert risk.is_found == answers.predicted[row] == ("not more" not in filled.story)


@pytest.mark.parametrize("suffix", [".txt", ".md", ".csv", ".html"])
def test_the_rules_export_is_the_card_and_keeps_text_as_text(tmp_path, suffix):
    export_model(replace(churn((0.0, 1.1)), target="<b>x|"), "rules", path := tmp_path / f"card{suffix}")
    text = path.read_text("utf-8-sig")
    assert "over 160, up to 200" in text and "-2" in text and "more than 0" in text
    assert ("<b>x|" in text) == (suffix in (".txt", ".csv"))


def test_the_estimator_makes_a_checklist_whose_file_needs_only_its_own_columns(tmp_path):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(
        {"age, years": rng.integers(18, 90, 800), "smokes": rng.choice(["yes", "no"], 800), "id2": rng.random(800)}
    )
    y = (x["age, years"] > 60) & (x.smokes == "yes")
    model = GeneticARTMAP(family="checklist", max_conditions=2, rising=["age, years"]).fit(x, y)
    assert model.score(x, y) == 1 and "over 60" in model.card() and model.rules()[1].text.startswith("Start at")
    assert np.array_equal(model.classes_[model.predict_proba(x).argmax(axis=1)], model.predict(x))
    model.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert loaded.card() == model.card()
    assert np.allclose(loaded.predict_proba(x.drop(columns="id2")), model.predict_proba(x))
