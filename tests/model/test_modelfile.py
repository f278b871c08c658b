import json
import re
from pathlib import Path

import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.data.reading import table_from_columns
from artmap_studio.model.modelfile import classifier_from_json, classifier_to_json, read_model, save_model

FIXTURES = Path(__file__).parent.parent / "fixtures"


def answers(classifier, rows):
    return classifier.answer(classifier.encoder.encode(table_from_columns("rows", rows)))


@pytest.mark.parametrize("family", ["fam", "eam", "gam"])
def test_version_1_opens_and_predicts_as_when_it_was_saved(family, tmp_path):
    expected = json.loads((FIXTURES / "model-v1-answers.json").read_bytes())
    classifier = read_model(FIXTURES / f"model-v1-{family}.json")
    found = answers(classifier, expected["rows"])
    assert [classifier.classes[index] for index in found.predicted] == expected[family]["predicted"]
    assert found.probabilities.max(axis=1) == pytest.approx(expected[family]["probability"], abs=1e-3)
    save_model(classifier, tmp_path / "again.json")
    assert classifier_to_json(read_model(tmp_path / "again.json")) == classifier_to_json(classifier)


def test_the_documented_example_predicts_by_the_documented_steps():
    page = (FIXTURES.parent.parent / "docs" / "model-format.md").read_text("utf-8")
    classifier = classifier_from_json(json.loads(re.search(r"```json(.*?)```", page, re.DOTALL)[1]), "example")
    # (0.25, 0.5, 0) is inside the apple box, and its overlap with the pear box is 0.25 + 0.1 + 0 + 0.5 + 0 + 0.5.
    odds = 2.718281828 ** (12.5 * (2.7 / 2.71 - 1.35 / 2.61))
    assert answers(classifier, {"weight": ["150"], "skin": ["red"]}).probabilities[0, 0] == pytest.approx(
        odds / (1 + odds)
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 1', '"format_version": 99', "newer"),
        ('"artmap-studio-model"', '"other"', "not an ARTMAP Studio model"),
        ('"categories"', '"x"', "'categories' is missing"),
        ('"class": 0', '"class": 7', "one of its classes"),
        ('"low": [', '"low": [0.1, ', "'low'"),
        ("]\n}", "", "not valid JSON"),
    ],
)
def test_a_damaged_file_is_refused_by_cause(old, new, cause, tmp_path):
    (path := tmp_path / "m.json").write_text(
        (FIXTURES / "model-v1-fam.json").read_text("utf-8").replace(old, new), "utf-8"
    )
    with pytest.raises(UserError, match=cause):
        read_model(path)
