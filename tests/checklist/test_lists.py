"""A checklist is exactly what is printed, in memory and in its file."""

import csv
import itertools

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.data.reading import read_table
from artmap_studio.model.decision import decide
from artmap_studio.model.modelfile import classifier_from_json, classifier_to_json
from tests.checklist.cards import by_hand, churn

CELLS = {
    "calls": ["", "-5", "0", "0.000000000001", "3", "3.000000000001", "50"],
    "minutes": ["", "0", "160", "160.0000000001", "199.9999999999", "200", "200.0000000001", "350", "400", "400.001"],
    "plan": ["", "home", "world", "work", "never seen"],
    "unused": ["0.3"],
}
ROWS = [dict(zip(CELLS, cells, strict=True)) for cells in itertools.product(*CELLS.values())]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "rows.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([CELLS, *(row.values() for row in ROWS)])
    return read_table(path)


@pytest.mark.parametrize("shifts", [(), (0.0, 0.5), (0.3, -0.6), (0.0, 0.8)])
def test_adding_up_by_hand_gives_the_same_list_before_and_after_saving(table, shifts):
    classifier = churn(shifts)
    model = classifier_to_json(classifier)
    loaded = classifier_from_json(model, "model")
    before, after = (each.answer(each.encoder.encode(table)) for each in (classifier, loaded))
    assert before.winners.tolist() == after.winners.tolist() == [by_hand(model, row) for row in ROWS]
    assert np.array_equal(classifier.predict(classifier.encoder.encode(table)), after.predicted)
    assert np.allclose(before.probabilities, after.probabilities)
    assert loaded.encoder.columns == ("calls", "minutes", "plan") and not loaded.decision.shifts


@pytest.mark.parametrize("shift", [-1.3, -0.1, 0.1, 0.5, 2.1])
def test_a_cut_off_in_the_start_values_decides_as_the_shift_would(table, shift):
    classifier = churn((0.0, shift))
    x = classifier.encoder.encode(table)
    evidence, winners, _ = classifier.evidence(x)
    wanted = decide(classifier.calibration, classifier.decision, evidence, classifier.network.labels[winners])[0]
    assert np.array_equal(classifier.predict(x), wanted)


@pytest.mark.parametrize(
    "change",
    [{"points": 21}, {"points": 1.5}, {"column": "other"}, {"in": ["home"]}, {"at_most": 2}, {"above": "3"}],
)
def test_a_damaged_condition_is_refused(change):
    model = classifier_to_json(churn())
    model["categories"][1]["conditions"][0] |= change
    with pytest.raises(UserError, match="damaged"):
        classifier_from_json(model, "model")
