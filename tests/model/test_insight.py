"""Insight against worked examples and scikit-learn."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.decomposition import PCA

from artmap_studio.art.network import Network
from artmap_studio.base.errors import UserError
from artmap_studio.data.dataset import Part, Sources
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.data.reading import table_from_columns, table_from_text
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.evaluate.held_out import held_out, sample
from artmap_studio.evaluate.parts import judged_rows
from artmap_studio.evaluate.roc import roc, roc_curves
from artmap_studio.evolution.settings import Settings
from artmap_studio.explain import importance
from artmap_studio.explain.decision_map import (
    deciding_pair,
    feature_map,
    held_values,
    project,
    projected_map,
    typical_row,
)
from artmap_studio.explain.importance import permutation_importance
from artmap_studio.explain.rules import caveat, describe_categories
from artmap_studio.explain.shapes import ShapeWording, in_units
from artmap_studio.explain.why import explain, explain_row
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.decision import Calibration, Decision
from artmap_studio.model.modelfile import classifier_from_json, classifier_to_json
from artmap_studio.model.predictions import predict_table
from artmap_studio.model.profiling import profiled
from artmap_studio.model.training.trainer import dataset_for, train


@pytest.fixture(scope="module")
def boxes():
    """Features: Age, Age is missing, Sex = male, Sex = female, Noise."""
    age, noise = NumberEncoding("Age", (0, 80), (0, 1), 28, True), NumberEncoding("Noise", (0, 1), (0, 1), 0.5)
    encoder = Encoder((age, CategoryEncoding("Sex", ("male", "female")), noise))
    corners = [
        ([0.25, 0, 1, 0, 0], [0.5, 0, 1, 0, 1]),
        ([0, 0, 0, 1, 0], [1, 1, 0, 1, 1]),
        ([0, 0, 1, 0, 0], [0.1, 0, 1, 0, 1]),
        ([0.35, 1, 1, 0, 0], [0.35, 1, 1, 0, 1]),
    ]
    weights, labels = np.array(corners, np.float32).reshape(4, -1), np.array([0, 1, 1, 1], np.int32)
    network = Network("fam", weights, labels, np.array([0.01], np.float32), np.ones(5, np.float32))
    return Classifier("Fate", ("lost", "saved"), encoder, (network,), Calibration((10.0,)), -1.0)


@pytest.fixture(scope="module")
def sources():
    rng = np.random.default_rng(1)
    size, noise, colour = rng.random(500), rng.random(500), rng.choice(["red", "green", "blue"], 500)
    kind = np.where(size + rng.normal(0, 0.08, 500) > 0.5, "big", np.where(colour == "red", "ripe", "small"))
    lines = [f"{a:.4f},{b:.4f},{c},{d}" for a, b, c, d in zip(size, noise, colour, kind, strict=True)]
    return Sources(table_from_text("\n".join(["size,noise,colour,kind", *lines])))


def with_rows(classifier, x):
    """Profiled on rows that it gets right."""
    rows = np.arange(len(x))
    return profiled(classifier, Part(x, classifier.predict(x), rows, rows[:0], rows, rows[:0]))


def trained(sources, family="fam", split=None, **settings):
    plan = suggest_plan(sources.table, "kind").with_split(**(split or {}))
    chosen = Settings(family=family, **(settings or {"method": "paper", "generations": 15}))
    dataset = dataset_for(sources, plan, chosen)
    return train(dataset, plan, chosen), dataset


@pytest.fixture(scope="module", params=["fam", "eam", "gam"])
def fitted(request, sources):
    return trained(sources, request.param)


def test_a_column_of_percentages_is_described_in_percentages():
    shares = np.random.default_rng(0).uniform(0, 60, 200)
    lines = [f"{share:.1f}%,{'high' if share > 30 else 'low'}" for share in shares]
    run, _ = trained(Sources(table_from_text("\n".join(["margin,kind", *lines]))), effort="standard")
    classifier = classifier_from_json(classifier_to_json(run.classifier), "model")
    for rule in describe_categories(classifier):
        limit = re.fullmatch(r"margin is (at least|under) ([\d.]+)%", rule.text)
        assert limit[1] == {"high": "at least", "low": "under"}[rule.label] and abs(float(limit[2]) - 30) < 4

    def predicted(model, *cells):
        return predict_table(model, table_from_columns("new", {"margin": cells})).predicted.tolist()

    assert predicted(classifier, "12%", "45%", "50%") == predicted(classifier, 0.12, 0.45, 0.5) == [1, 0, 0]
    with pytest.raises(UserError, match="had percent signs in training"):
        predicted(classifier, "12", "45", "50")
    plain = trained(Sources(table_from_text("\n".join(["margin,kind", *lines]).replace("%", ""))))[0].classifier
    with pytest.raises(UserError, match="had no percent signs in training"):
        predicted(plain, "12%", "45%", "50%")


def test_a_yes_or_no_column_is_never_given_a_fraction(boxes):
    smokes = Encoder((NumberEncoding("Smokes", (0, 1), (0, 1), 0, whole=True),))
    corners, labels = np.array([[0.15, 0.25], [0.7, 0.8]], np.float32), np.array([0, 1], np.int32)
    network = Network("fam", corners, labels, np.array([10], np.float32), np.ones(1, np.float32))
    older = replace(boxes, encoder=smokes, networks=(network,))
    assert [rule.text for rule in describe_categories(older)] == ["Smokes is near 0", "Smokes is near 1"]
    x = np.tile(np.array([[0], [1]], np.float32), (50, 1))
    assert [rule.text for rule in describe_categories(with_rows(older, x))] == ["Smokes is 0", "Smokes is 1"]


def test_profiles_say_what_each_categorys_rows_are_like(boxes):
    people = [(age / 80, 0, male, 1 - male, age * 7 % 10 / 10) for age in range(81) for male in (0, 1)]
    unknown = [(0.35, 1, male, 1 - male, noise / 10) for noise in range(10) for male in (0, 1)]
    model = with_rows(boxes, np.array(people + unknown, np.float32))
    rules = describe_categories(model)
    assert [sorted(map(str, rule.conditions)) for rule in rules] == [
        ["Age is at least 15", "Sex is male"],  # well past its box, which is 20 to 40
        ["Sex is female"],
        ["Age is under 15", "Sex is male"],
        ["Age is missing", "Sex is male"],
    ]
    assert (rules[0].number, rules[0].label, rules[0].covered, rules[0].profile.rows) == (1, "lost", 1, 66)
    assert "not rules" in caveat(model) and "182 training rows" in caveat(model)
    assert describe_categories(with_rows(boxes, np.array(people, np.float32)))[3].text.startswith("It wins none")


def test_a_model_without_profiles_shows_its_shapes(boxes):
    rules = describe_categories(boxes)
    assert rules[0].text == "Age is 20 to 40; Sex is male" and "Age is missing" in rules[3].text
    assert "own shapes" in caveat(boxes) and rules[0].covered is None


def test_profiles_are_true_of_the_table_and_survive_the_file(fitted, sources):
    """The phrases are read as a person would, against the cells as they were typed."""
    run, dataset = fitted
    model, table = classifier_from_json(classifier_to_json(run.classifier), "model"), sources.table
    assert describe_categories(model) == describe_categories(run.classifier)

    def holds(trait, row):
        cell, numbers = table.column(trait.column).text(row), list(map(float, re.findall(r"[\d.]+", trait.phrase)))
        if not numbers:
            return (cell in trait.phrase) != trait.phrase.startswith("not ")
        low = -1 if trait.phrase.startswith("under") else numbers[0]
        return low <= float(cell) < (2 if trait.phrase.startswith("at least") else numbers[-1])

    winners = model.answer(dataset.train.x).winners
    for rule in describe_categories(model):
        own, others = dataset.train.rows[winners == rule.category], dataset.train.rows[winners != rule.category]
        assert rule.profile.rows == len(own)
        assert rule.profile.covered == sum(all(holds(trait, row) for trait in rule.conditions) for row in own)
        for trait in rule.conditions:
            assert trait.share == pytest.approx(np.mean([holds(trait, row) for row in own]), abs=1e-4)
            assert trait.elsewhere == pytest.approx(np.mean([holds(trait, row) for row in others]), abs=1e-4)


def test_profiles_follow_the_cutoff_and_cover_every_voter(boxes):
    x = np.array([(age / 80, 0, 1, 0, 0.5) for age in range(81)], np.float32)
    vote = replace(boxes, networks=boxes.networks * 2, calibration=Calibration((5.0, 5.0)))
    plain, eager = (with_rows(replace(vote, decision=Decision(shifts=(0, shift))), x) for shift in (0, 100))
    assert [each.rows for each in plain.profiles.categories] == [66, 0, 15, 0] * 2
    assert [each.rows for each in eager.profiles.categories][::4] == [0, 0]


def test_shapes_are_given_in_the_columns_units(boxes):
    wording = ShapeWording(boxes.encoder, boxes.network)
    phrases = [[wording.extent(category, column).phrase for column in range(3)] for category in (0, 1, 3)]
    assert phrases == [
        ["20 to 40", "male", "anything"],
        ["anything", "female", "anything"],
        ["missing", "male", "anything"],
    ]


def test_the_rules_of_a_refined_network_describe_its_rows(sources):
    """Refinement may leave a shape far from the rows that it wins."""
    run, _ = trained(sources, "eam", effort="quick")
    rules = describe_categories(run.classifier)
    busiest = {rule.label: rule for rule in sorted(rules, key=lambda rule: rule.profile.rows)}
    assert "colour is red" in busiest["ripe"].text and "size is under 0." in busiest["small"].text
    assert busiest["big"].text.startswith("size is at least 0.") and busiest["big"].covered > 0.85


@pytest.mark.parametrize(
    ("ends", "encoded", "text"),
    [((1990, 2020), 0.5, "2005"), ((0, 1e-9), 0.25, "2.5e-10"), ((-1, 1), 0.4999, "0"), ((1, 1.001), 0.5, "1.0005")],
)
def test_numbers_keep_the_digits_that_matter(ends, encoded, text):
    assert in_units(NumberEncoding("a", ends, (0, 1), 0).features[0], encoded) == text


def test_why_names_the_deciding_column(boxes):
    table = table_from_text("sex,Noise,AGE,Note\nmale,0.3,30,x\nfemale,0.1,,y\n")
    why = explain_row(boxes, table, 0)
    assert (why.category, why.winner.label, why.rival.label) == (0, "lost", "saved")
    (reason,) = (each for each in why.deciding if each.column == "Age")
    assert (reason.column, reason.value, reason.usual) == ("Age", "30", "28")
    assert explain_row(boxes, table, 1).deciding[0].column == "Sex"


def test_the_reasons_account_for_how_two_rows_odds_differ(fitted):
    """Between the same two categories, all that is not a column's push is the same for every row."""
    classifier, x = replace(fitted[0].classifier, calibration=Calibration((0.5,))), fitted[1].test.x[:40]
    rests = {}
    for row, scores in zip(x, classifier.network.scores(x), strict=True):
        why = explain(classifier, row, most=2)
        rival = np.where(classifier.network.labels == classifier.classes.index(why.rival.label), scores, -1e30).argmax()
        rest = 0.5 * (scores[why.category] - scores[rival]) - sum(each.push for each in why.reasons) - why.others
        assert rests.setdefault((why.category, rival), rest) == pytest.approx(rest, abs=1e-3)
    assert len(rests) < len(x) - 10


def test_why_counts_the_votes(boxes):
    contrary = replace(boxes.network, labels=1 - boxes.network.labels)
    vote = replace(boxes, networks=(contrary, boxes.network, boxes.network), calibration=Calibration((3.0,) * 3))
    why = explain(vote, np.array([0.4, 0, 1, 0, 0.5], np.float32))
    assert (why.winner.label, why.winner.votes, why.rival.votes, why.voters) == ("lost", 2, 1, 3)


def test_roc_areas_agree_with_scikit_learn(fitted):
    classifier, part = fitted[0].classifier, fitted[1].test
    shares = classifier.answer(part.x).probabilities
    expected = [metrics.roc_auc_score(part.y == label, shares[:, label]) for label in range(3)]
    assert [curve.area for curve in roc_curves(classifier, part)] == pytest.approx(expected)


@pytest.mark.parametrize("decimals", [1, 6])
def test_roc_points_agree_with_scikit_learn_with_ties_and_when_thinned(decimals):
    rng = np.random.default_rng(0)
    positive = rng.random(5000) < 0.3
    score = (rng.normal(size=5000) + positive).round(decimals)
    curve, (across, up, _) = roc(0, positive, score), metrics.roc_curve(positive, score, drop_intermediate=False)
    assert curve.area == pytest.approx(metrics.roc_auc_score(positive, score))
    assert set(zip(curve.false_alarms, curve.found, strict=True)) <= set(zip(across, up, strict=True))
    assert len(curve.found) <= 400 and metrics.auc(curve.false_alarms, curve.found) == pytest.approx(curve.area, 1e-3)


def test_importance_agrees_with_shuffling_the_raw_column(boxes):
    rng = np.random.default_rng(0)
    male = rng.random(4000) < 0.7
    x = np.column_stack([rng.random(4000), np.zeros(4000), male, ~male, rng.random(4000)]).astype(np.float32)
    y, before = boxes.predict(x), x.copy()
    part = Part(x, y, np.arange(4000), np.arange(0), np.arange(4000), np.arange(0))
    found = permutation_importance(boxes, part)
    shuffled, other = x.copy(), rng.permutation(male)
    shuffled[:, 2], shuffled[:, 3] = other, ~other
    shares = boxes.answer(shuffled).probabilities[:, 1]
    assert found.columns == ("Sex", "Age", "Noise") and found.loss[2] == 0
    assert found.loss[0] == pytest.approx(1 - metrics.roc_auc_score(y, shares), abs=0.025) and found.measure == "auc"
    assert np.array_equal(x, before)


def test_importance_goes_by_log_loss_among_classes_with_a_rare_one(fitted):
    classifier, part = fitted[0].classifier, fitted[1].train
    rare = part.take(np.flatnonzero((part.y != 1) | (np.arange(len(part.y)) % 5 == 0)))
    found = permutation_importance(classifier, rare)
    assert (found.measure, found.columns[2]) == ("log loss", "noise") and found.loss[1] > 0.3


def test_of_too_many_columns_only_those_that_move_the_scores_are_shuffled(boxes, monkeypatch):
    monkeypatch.setattr(importance, "_BUDGET", 1)
    monkeypatch.setattr(importance, "_LEAST_COLUMNS", 2)
    rng, rows = np.random.default_rng(0), np.arange(500)
    male = rng.random(500) < 0.7
    x = np.column_stack([rng.random(500), np.zeros(500), male, ~male, rng.random(500)]).astype(np.float32)
    found = permutation_importance(boxes, Part(x, boxes.predict(x), rows, rows[:0], rows, rows[:0]))
    assert (found.columns, found.shuffled, found.written(2)) == (("Sex", "Age", "Noise"), 2, "–")


def test_the_map_shows_the_winners_with_the_other_columns_held(boxes):
    x = np.array([[0.1, 0, 1, 0, 0.2], [0.3, 0, 1, 0, 0.5], [0.9, 0, 0, 1, 0.9]], np.float32)
    held = typical_row(boxes.encoder, x)
    assert held_values(boxes.encoder, held, 0, 4) == ["Sex is male"]
    labels = feature_map(boxes, 0, 3, held).labels  # Age across; "Sex = female" up
    assert (labels[0, 0], labels[0, -1]) == (1, 0) and (labels[len(labels) // 2 :] == 1).all()
    assert not feature_map(replace(boxes, decision=Decision(shifts=(100, 0))), 0, 3, held).labels.any()


def test_the_map_opens_on_the_deciding_columns(fitted):
    classifier = fitted[0].classifier
    across, up = deciding_pair(classifier, fitted[1].train.x)
    assert classifier.encoder.features[across].column == "size" != classifier.encoder.features[up].column


def test_the_projection_is_the_first_two_principal_components(fitted):
    classifier, x = fitted[0].classifier, fitted[1].train.x
    projection, oracle = project(classifier, x), PCA(2).fit(x * classifier.network.relevance)
    assert np.abs(projection.axes @ oracle.components_.T) == pytest.approx(np.eye(2), abs=1e-2)
    assert projection.share == pytest.approx(oracle.explained_variance_ratio_.sum(), abs=1e-4)
    found = projected_map(classifier, projection, x)
    corner = projection.restore(np.array([[found.bounds[1], found.bounds[2]]]))
    assert found.labels[0, -1] == classifier.predict(corner)[0]


def test_a_sample_keeps_rare_classes():
    y = np.repeat([0, 1, 3], [9000, 998, 2])
    assert np.bincount(y[sample(y, 100)]).tolist() == [90, 9, 0, 1]


def test_without_test_rows_the_network_from_before_the_last_fit_is_judged(sources):
    run, dataset = trained(sources, split={"test_share": 0}, effort="quick")
    held = held_out(run, dataset)
    assert run.classifier.provenance.fitted_on == "training and validation"
    assert held.name == "validation" and "before" in judged_rows(run)
    assert np.array_equal(held.classifier.score(held.part).confusion, run.validation.confusion)


def test_a_column_that_the_network_ignores_decides_nothing():
    encoder = Encoder(tuple(NumberEncoding(name, (0, 1), (0, 1), 0.5) for name in ("used", "dropped")))
    weights = np.array([[0.4, 5e-5, 0.2, 0.05, 1], [0.6, 5e-5, 0.2, 0.9, 1]], np.float32)  # means, sigmas, count
    relevance = np.array([1, 1e-4], np.float32)
    network = Network("gam", weights, np.array([0, 1], np.int32), np.array([0.1], np.float32), relevance)
    why = explain(
        Classifier("y", ("a", "b"), encoder, (network,), Calibration((1.0,)), -99.0), np.array([0.1, 0.5], np.float32)
    )
    assert [reason.column for reason in why.deciding] == ["used"]
