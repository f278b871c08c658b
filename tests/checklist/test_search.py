"""Evolving checklists, and changing them by hand."""

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.checklist.edits import Move, Removal
from artmap_studio.data.dataset import Sources
from artmap_studio.data.encoding.cuts import round_cuts, roundest
from artmap_studio.data.generators.appointments import appointments
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evaluate.parts import obstacle_to_folds
from artmap_studio.evaluate.preference import recommendation
from artmap_studio.evolution.goal import Goal
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.decision import decide
from artmap_studio.model.modelfile import classifier_to_json
from artmap_studio.model.training.editing import edited, with_direction
from artmap_studio.model.training.finishing import choose_from_front, learn_from_all_rows, redecided
from artmap_studio.model.training.trainer import Training, dataset_of, train
from artmap_studio.project import Project, SavedRun, read_project, save_project
from tests.checklist.cards import by_hand

PLAN = Plan("y")


def sources_of(**columns):
    return Sources(table_from_columns("made up", columns))


def checklist_run(sources, plan=PLAN, **changes):
    return train(sources, plan, Settings(family="checklist", **changes))


def two_ways(rows=3000):
    """Either of two pairs of conditions makes a row positive, which no single list can say."""
    rng = np.random.default_rng(0)
    calls, minutes, noise = rng.poisson(2, rows), rng.uniform(0, 400, rows).round(1), rng.normal(size=rows)
    plan, abroad = rng.choice(["home", "work", "world"], rows), rng.uniform(0, 20, rows).round(1)
    churns = ((calls > 3) & (minutes <= 200)) | ((plan == "world") & (abroad > 13))
    y = np.where(churns ^ (rng.random(rows) < 0.01), "yes", "no")
    return sources_of(calls=calls, minutes=minutes, charge=minutes * 0.17, plan=plan, abroad=abroad, noise=noise, y=y)


def three_classes(rows=900):
    rng = np.random.default_rng(1)
    size, colour = rng.normal(10, 3, rows).round(2), rng.choice(["red", "green", "blue", ""], rows)
    y = np.digitize(size + 3 * (colour == "red") + rng.normal(0, 2, rows), [9, 14])
    size[rng.random(rows) < 0.1] = np.nan
    return sources_of(size=size, colour=colour, y=np.array(["low", "middle", "high"])[y])


@pytest.fixture(scope="module")
def clinic():
    sources = Sources(appointments("clinic"))
    run = checklist_run(sources, Plan("missed"))
    return run, sources, dataset_of(run, sources)


def conditions_of(run, column):
    return [
        (place, one)
        for place, each in enumerate(run.classifier.checklist.lists)
        for one in each.conditions
        if one.column == column
    ]


def assert_adds_up(classifier, table):
    model, names = classifier_to_json(classifier), classifier.encoder.columns
    rows = [{name: table.column(name).text(row) for name in names} for row in range(0, table.row_count, 3)]
    winners = classifier.answer(classifier.encoder.encode(table)[::3]).winners
    assert winners.tolist() == [by_hand(model, row) for row in rows]


@pytest.mark.parametrize(
    ("low", "high", "wanted"),
    [(198.7, 203.2, 200), (231, 262, 250), (0.171, 0.174, 0.172), (-3, 4, 0), (3, 4, 3), (-12.6, -12.1, -12.5)],
)
def test_a_threshold_is_the_roundest_that_parts_the_same_values(low, high, wanted):
    assert roundest(low, high) == wanted


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_every_cut_parts_the_values(scale):
    values = np.random.default_rng(0).lognormal(size=5000) * scale
    cuts = np.array(round_cuts(values))
    assert len(cuts) > 20 and (np.diff(cuts) > 0).all() and values.min() <= cuts[0] and cuts[-1] < values.max()


def test_it_finds_two_ways_into_a_class_as_two_lists_with_round_thresholds():
    run = checklist_run(two_ways())
    bar, *lists = run.classifier.checklist.lists
    found = [{(one.column, *one.thresholds, *one.values) for one in each.conditions} for each in lists]
    assert (bar.label, bar.start, bar.conditions) == (0, 0, ())
    assert any({("calls", 3), ("minutes", 200)} <= each for each in found)
    assert any({("plan", "world"), ("abroad", 13)} <= each for each in found)
    assert "charge" not in run.classifier.checklist.columns and run.test.accuracy > 0.975


def test_threads_change_nothing():
    one, many = (
        classifier_to_json(checklist_run(two_ways(7000), threads=n, effort="quick").classifier) for n in (1, 3)
    )
    assert one == many


@pytest.mark.parametrize("limit", [1, 4])
def test_the_limit_holds_for_the_card_and_its_whole_front(limit):
    run = checklist_run(three_classes(), max_conditions=limit)
    sizes = [each.network.condition_count for each in run.outcome.front]
    assert 0 < run.classifier.checklist.condition_count <= limit and sizes == sorted(set(sizes)) and sizes[-1] <= limit


@pytest.mark.parametrize("goal", [Goal(), Goal(decide="balanced"), Goal(positive="middle", sensitivity=0.95)])
def test_the_card_of_three_classes_is_the_whole_decision(goal):
    sources = three_classes()
    run = checklist_run(sources)
    dataset = dataset_of(run, sources)
    classifier = redecided(run, goal, dataset).classifier
    assert_adds_up(classifier, sources.table)
    evidence, winners, _ = classifier.evidence(dataset.train.x)
    wanted = decide(classifier.calibration, classifier.decision, evidence, classifier.labels[winners])[0]
    assert np.array_equal(classifier.predict(dataset.train.x), wanted)


def test_a_cut_off_moves_only_the_start_values_and_the_counts(clinic):
    run, sources, dataset = clinic
    keen = redecided(run, Goal(sensitivity=0.97), dataset).classifier
    (_, before), (_, after) = run.classifier.checklist.lists, keen.checklist.lists
    assert after.conditions == before.conditions and after.start > before.start and after.rows > before.rows
    assert after.rows == np.count_nonzero(keen.predict(dataset.train.x))
    assert_adds_up(keen, sources.table)


@pytest.mark.parametrize("sources", [two_ways(), three_classes()])
def test_the_equivalent_fuzzy_artmap_has_the_same_winners(sources):
    """Each list is a box in the space of the conditions, so that its choice value is 1 - e (K - total)."""
    classifier = checklist_run(sources, effort="quick").classifier
    checklist, x = classifier.checklist, classifier.encoder.encode(sources.table)
    conditions = list(checklist.conditions())
    ticks = np.column_stack([one.met(checklist.encoder, x) for one in conditions])
    inputs = np.hstack([ticks, ~ticks, np.ones((len(x), 1))])
    losses, highest, first = np.zeros((checklist.size, inputs.shape[1])), [], 0
    for lost, each in zip(losses, checklist.lists, strict=True):
        for place, one in enumerate(each.conditions, first):
            lost[place if one.points > 0 else len(conditions) + place] = abs(one.points)
        highest.append(each.start + sum(max(one.points, 0) for one in each.conditions))
        first += len(each.conditions)
    room = max(highest) + 1 - np.array(highest)
    beta = 1 / (room + losses.sum(axis=1)).max()
    weights = beta * losses / room[:, None]
    weights[:, -1] = beta * (1 / (beta * room) - 1) - weights.sum(axis=1)
    assert weights.min() > -1e-12 and weights.max() <= 1
    choices = np.minimum(inputs[:, None], weights).sum(axis=2) / (beta + weights.sum(axis=1))
    assert np.array_equal(choices.round(10).argmax(axis=1), classifier.answer(x).winners)


@pytest.mark.parametrize(("setting", "sign"), [("rising", 1), ("falling", -1)])
def test_a_direction_holds_even_against_the_data(setting, sign):
    rng = np.random.default_rng(0)
    age, other = rng.uniform(0, 100, 3000).round(), rng.normal(size=3000)
    y = np.where(np.abs(age - 50) / 15 + other + rng.logistic(size=3000) > 3.5, "ill", "well")
    classifier = checklist_run(sources_of(age=age, other=other, y=y), **{setting: "Age"}).classifier
    assert "age" in classifier.checklist.columns
    for value in (-1.0, 1.5):
        ladder = table_from_columns("ladder", {"age": np.arange(101.0), "other": np.full(101, value)})
        assert (sign * np.diff(classifier.answer(classifier.encoder.encode(ladder)).probabilities[:, 0]) > -1e-9).all()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rising": "colour"}, "hold numbers"),
        ({"rising": "size", "falling": "size"}, "both"),
        ({"method": "paper"}, "refined"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(changes, words):
    with pytest.raises(UserError, match=words):
        checklist_run(three_classes(), **changes)


@pytest.mark.parametrize("rows", [12, 300])
def test_columns_that_say_nothing_still_give_a_model(rows):
    rng = np.random.default_rng(0)
    sources = sources_of(a=rng.normal(size=rows), b=rng.choice(["u", "v"], rows), y=np.arange(rows) % 2)
    assert_adds_up(checklist_run(sources).classifier, sources.table)


def test_stop_keeps_the_best_so_far_and_sampling_skips_rows():
    job = Job()
    training = Training(two_ways(), PLAN, Settings(family="checklist", half_width=0.1), job)
    for record in training.generations():
        assert record.best in record.front and record.sample_size < 600
        job.cancel()
    run = training.finish()
    assert run.stopped and len(run.history) == 1 and run.test.accuracy > 0.85


def test_another_size_can_be_picked(clinic):
    run, _, dataset = clinic
    picked = choose_from_front(run, 2, dataset)
    assert picked.classifier.checklist.condition_count == run.outcome.front[2].network.condition_count
    assert picked.test.auc < run.test.auc


def test_removing_a_condition_refits_the_rest_and_shows_its_cost(clinic):
    run, sources, dataset = clinic
    after = edited(run, Removal(*conditions_of(run, "reminder")[0]), dataset)
    assert not conditions_of(after, "reminder") and obstacle_to_folds(after)
    assert after.validation.log_loss > run.validation.log_loss and after.test.auc < run.test.auc
    assert after.classifier.answer(dataset.train.x).probabilities[:, 1].mean() == pytest.approx(
        dataset.train.y.mean(), abs=0.01
    )
    assert_adds_up(after.classifier, sources.table)
    assert "reminder" not in learn_from_all_rows(after, dataset).checklist.columns


def test_a_threshold_moves_to_any_number_with_both_its_bands_and_is_kept_in_a_project(clinic, tmp_path):
    run, sources, dataset = clinic
    (place, first), *_ = conditions_of(run, "days booked ahead")
    after = edited(run, Move(place, first.column, first.at_most, 21.5), dataset)
    lower, upper, *_ = (one for _, one in conditions_of(after, first.column))
    assert lower.at_most == upper.above == 21.5
    assert_adds_up(after.classifier, sources.table)
    with pytest.raises(UserError, match="stay between"):
        edited(after, Move(place, first.column, 21.5, first.above), dataset)
    save_project(Project(sources, run.plan, run.settings, (SavedRun("Run", after, sources),), 0), tmp_path / "a.artmap")
    reopened = read_project(tmp_path / "a.artmap").runs[0].run
    assert reopened.edited and classifier_to_json(reopened.classifier) == classifier_to_json(after.classifier)


def test_a_direction_given_afterwards_levels_what_goes_against_it(clinic):
    run, _, dataset = clinic
    after = with_direction(run, "age", 1, dataset)
    assert conditions_of(run, "age") and not conditions_of(after, "age") and after.settings.rising == "age"


def test_it_is_recommended_only_where_it_is_no_worse(clinic):
    run, sources, _ = clinic
    network = Settings(family="gam", effort="quick")
    assert recommendation(train(sources, run.plan, network), run)[0]
    x = np.random.default_rng(0).normal(size=(12, 3000))
    slanted = sources_of(**{f"x{n}": each for n, each in enumerate(x)}, y=(x.sum(axis=0) > 0).astype(int))
    prefers, words = recommendation(train(slanted, PLAN, network), checklist_run(slanted, effort="quick"))
    assert not prefers and "clearly worse" in words
