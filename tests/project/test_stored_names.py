"""Names in released files. Add to these lists; a name that leaves one needs an `upgrade` and a fixture."""

from dataclasses import dataclass

import pytest

import artmap_studio.project.packing  # noqa: F401 - it imports every stored record
from artmap_studio.base.stored import STORED, from_stored, stored, to_stored
from artmap_studio.data.options import ReadOptions, SplitSettings
from artmap_studio.evolution.settings import Settings

RECORDS = {
    "Account": "read left_out train validation test copies copies_together near_copies reason hidden",
    "Calibration": "sharpness offsets saturation",
    "Candidate": "network accuracy sharpness blur peers linear auc",
    "CategoryEncoding": "column values complete",
    "Caveat": "kind text column accuracy_without",
    "Check": "patterns_seen accuracy size",
    "Checklist": "lists encoder",
    "Classifier": "target classes encoder networks calibration least_score provenance decision profiles learning",
    "ColumnChoice": "name kind used merge_case missing_codes",
    "ColumnPlan": "name kind used reason merge_case missing_codes",
    "Condition": "column points above at_most values negated missing",
    "CrossValidation": "classes scores folds separate_test",
    "CutoffRows": "logits y shares",
    "Decision": "rule positive shifts costs certainty",
    "Design": "recipe folder origins families methods settings sweeps replications folds",
    "Fold": "classifier rows accuracy",
    "Generation": "number track best best_fitness mean_fitness mean_size sample_size seconds progress front check",
    "Learning": "rules counts",
    "LearningRules": "vigilance rate epsilon error_tolerance max_categories",
    "Network": "family_name weights labels constants relevance",
    "NumberEncoding": "column knots levels fill indicator whole percent cuts units limits duration missing_codes",
    "Origin": "name words example sources plan",
    "Outcome": "best front by_family kept reason size_max counts",
    "Peer": "network sharpness blur linear fold rows",
    "Plan": "target columns split renamed",
    "PointList": "label start conditions rows hits",
    "Profile": "rows right covered traits",
    "Profiles": "rows categories octiles",
    "Project": "sources plan settings runs current experiments",
    "Provenance": "method seed fitted_on rows validation_accuracy test_accuracy array_width fingerprints "
    "split caveats renamed borderline label_type test_sensitivities",
    "Run": "plan settings history outcome chosen classifier validation test seconds schema split "
    "caveats forerunner cutoff_rows cross_validation edited",
    "SavedExperiment": "design table runs finished total",
    "SavedRun": "name run sources",
    "Schema": "target columns split",
    "Scores": "confusion unknown log_loss calibration_error reliability areas units effective effective_by_class",
    "Seconds": "training validation refinement algorithm",
    "Sources": "table validation test",
    "Split": "train validation test units account method unit column ordered time_column",
    "Trait": "column phrase share elsewhere",
}
SETTINGS = {
    Settings: "decide positive sensitivity precision miss_cost costs cutoff certainty family method "
    "effort balanced voters max_categories max_conditions rising falling sampling half_width "
    "confidence seed threads last_fit population elites tournament generations patience "
    "tolerance size_weight accuracy_weight mutation lowest_vigilance highest_vigilance "
    "vigilance check_interval epochs presentation_order error_tolerance learning_rate "
    "match_tracking_epsilon choice_parameter axis_ratio initial_spread",
    SplitSettings: "split group validation_share test_share",
    ReadOptions: "separator decimal encoding header_row sheet first_row quotes",
}


@pytest.mark.parametrize("record", RECORDS)
def test_a_record_keeps_its_stored_names(record):
    (declared,) = (each for each in STORED.values() if each.record == record)
    assert set(RECORDS[record].split()) <= set(declared.keys.values())


@pytest.mark.parametrize("kind", SETTINGS)
def test_a_setting_keeps_its_name(kind):
    assert set(SETTINGS[kind].split()) <= {setting.name for setting in kind.declarations()}


def test_a_renamed_field_must_say_what_it_is_stored_as():
    @dataclass
    class Renamed:
        loss: float = 0.0

    with pytest.raises(TypeError, match="blame"):
        stored("Example", "blame")(Renamed)
    stored("Example", "", loss="blame")(Renamed)
    assert to_stored(Renamed(2.0)) == {"blame": 2.0}
    assert from_stored(Renamed, {"blame": 2.0, "newer": 1}) == {"loss": 2.0}
