"""Real risks and cut-offs, on tables whose true probabilities are known."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan
from artmap_studio.evaluate.decision_words import describe_decision
from artmap_studio.evolution.goal import Goal
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.cutoffs import CutoffRows, cutoff_of, decision_for
from artmap_studio.model.decision import Calibration
from artmap_studio.model.modelfile import classifier_from_json, classifier_to_json
from artmap_studio.model.training.finishing import redecided
from artmap_studio.model.training.trainer import dataset_of, train


def rare(rows, seed):
    """About 7% are ill. Also gives each row's true risk."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, 3))
    risk = 1 / (1 + np.exp(3.2 - 1.1 * x[:, 0] + 0.7 * x[:, 1]))
    labels = np.where(rng.random(rows) < risk, "ill", "well")
    return (
        table_from_columns("rare", {"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "state": labels}),
        labels == "ill",
        risk,
    )


@cache
def trained(**settings):
    sources = Sources(rare(8000, 0)[0])
    run = train(sources, Plan("state"), Settings(**{"effort": "quick", "family": "gam"} | settings))
    return run, dataset_of(run, sources)


def on_new_rows(run):
    table, ill, risk = rare(30_000, 1)
    answers = run.classifier.answer(run.classifier.encoder.encode(table))
    return answers.predicted == 0, answers, ill, risk


def asked(**goal):
    run, dataset = trained()
    return redecided(run, Goal(**goal), dataset)


@pytest.mark.parametrize("settings", [{}, {"balanced": True}, {"voters": 3}, {"last_fit": False, "balanced": True}])
def test_probabilities_are_the_true_risks_whatever_the_objective(settings):
    _, answers, _, risk = on_new_rows(trained(**settings)[0])
    assert np.abs(answers.probabilities[:, 0] - risk).mean() < 0.02


@pytest.mark.parametrize("method", ["paper", "one-epoch"])
def test_the_papers_methods_state_the_true_mean_risk(method):
    _, answers, ill, _ = on_new_rows(trained(method=method, family="fam", generations=5)[0])
    assert answers.probabilities[:, 0].mean() == pytest.approx(ill.mean(), abs=0.02)


def test_the_default_finds_a_rare_class_and_says_why():
    run, plain = trained()[0], asked(decide="accuracy")
    (alarms, _, ill, _), few_alarms = on_new_rows(run), on_new_rows(plain)[0]
    assert alarms[ill].mean() > 0.65 and few_alarms[ill].mean() < 0.2
    assert "count as equal, as the most accurate cut-off would miss most rows with state = ill" in describe_decision(
        run
    )
    assert plain.classifier.networks == run.classifier.networks and plain.test.accuracy > run.test.accuracy


def test_a_wanted_sensitivity_or_precision_holds_on_new_rows():
    alarms, _, ill, _ = on_new_rows(asked(sensitivity=0.9))
    assert alarms[ill].mean() == pytest.approx(0.9, abs=0.05)
    alarms = on_new_rows(asked(precision=0.3))[0]
    assert ill[alarms].mean() == pytest.approx(0.3, abs=0.07)
    alarms = on_new_rows(asked(sensitivity=0.8, positive="WELL"))[0]
    assert (~alarms[~ill]).mean() == pytest.approx(0.8, abs=0.03)
    assert "No cut-off reached that" in describe_decision(asked(precision=0.99))


@pytest.mark.parametrize("goal", [{"miss_cost": 9}, {"costs": "0,9;1,0"}, {"cutoff": 0.1}])
def test_costs_set_the_cutoff_of_least_expected_cost_and_the_file_keeps_it(goal):
    run = asked(**goal)
    run = replace(run, classifier=classifier_from_json(classifier_to_json(run.classifier), "model"))
    alarms, answers, _, _ = on_new_rows(run)
    assert cutoff_of(run.classifier.calibration, run.classifier.decision) == pytest.approx(0.1)
    assert (alarms == (answers.probabilities[:, 0] > 0.1)).all()
    assert (run.classifier.network.labels[answers.winners] == answers.predicted).all()


def test_asking_afterwards_is_the_same_as_asking_beforehand():
    before, after = trained(sensitivity=0.9, certainty=0.6)[0], asked(sensitivity=0.9, certainty=0.6)
    assert classifier_to_json(before.classifier) == classifier_to_json(after.classifier)
    answers = on_new_rows(after)[1]
    assert (answers.referred == (answers.probability < 0.6)).all() and answers.referred.any()
    assert "to a person" in describe_decision(after)


@pytest.mark.parametrize("settings", [{"sensitivity": 0.9}, {"voters": 4, "family": "auto", "precision": 0.3}])
def test_test_rows_move_no_cutoff_and_no_voter(settings):
    def model(seed):
        run = train(
            Sources(rare(1500, 0)[0], test=rare(300, seed)[0]), Plan("state"), Settings(effort="quick", **settings)
        )
        return classifier_to_json(run.classifier) | {"provenance": None}

    assert model(5) == model(6)


def test_a_cost_matrix_gives_the_answer_of_least_expected_cost():
    logits = np.random.default_rng(0).standard_normal((500, 3)) * 2
    rows, calibration = CutoffRows.of(logits, logits.argmax(axis=1), np.ones(3) / 3), Calibration((1.0,), (0.5, 0, -1))
    for costs in ("0,1,9;2,0,1;7,1,0", "0,3,3;1,0,1;5,5,0"):
        goal = Goal(costs=costs)
        predicted = rows.answers(calibration, decision_for(goal, rows, calibration, ("a", "b", "c")))[0]
        assert (predicted == (rows.probabilities @ np.array(goal.cost_rows())).argmin(axis=1)).all()


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"sensitivity": 0.9, "miss_cost": 3}, "--sensitivity or --miss-cost, not both"),
        ({"costs": "0,1;1"}, "square table"),
        ({"costs": "5,1;1,0"}, "right answer must cost least"),
        ({"costs": "0,1,1;1,0,1;1,1,0"}, "there are 2 classes"),
        ({"positive": "dead"}, "no class"),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused(goal, message):
    with pytest.raises(UserError, match=message):
        trained(**goal)


def test_an_art_network_on_few_rows_states_a_rare_class_as_rare():
    table, ill, _ = rare(200, 2)
    classifier = train(Sources(table), Plan("state"), Settings(method="one-epoch", family="fam")).classifier
    risks = classifier.answer(classifier.encoder.encode(rare(3000, 9)[0])).probabilities[:, 0]
    assert risks.mean() == pytest.approx(ill.mean(), abs=0.025)


@pytest.mark.parametrize(("voters", "family"), [(2, "auto"), (9, "auto"), (5, "fam")])
def test_a_vote_on_few_rows_of_noise_is_not_sure(voters, family):
    def noise(rows, rng):
        columns = {f"x{place}": rng.standard_normal(rows) for place in range(4)}
        return table_from_columns("noise", columns | {"y": rng.choice(["a", "b"], rows)})

    sureness = []
    for rng in map(np.random.default_rng, range(4)):
        run = train(Sources(noise(80, rng)), Plan("y"), Settings(voters=voters, family=family))
        assert len(run.classifier.networks) == voters and not run.stopped
        assert len(run.cutoff_rows.y) == len(run.split.train) + len(run.split.validation)
        sureness.append(run.classifier.answer(run.classifier.encoder.encode(noise(500, rng))).probability.mean())
    assert np.mean(sureness) < 0.62


def test_three_voters_choose_a_cutoff_on_more_than_a_few_positive_rows():
    run = train(Sources(rare(600, 1)[0]), Plan("state"), Settings(voters=3, sensitivity=0.9, effort="quick"))
    assert len(run.classifier.networks) == 3
    assert len(run.cutoff_rows.y) == len(run.split.train) + len(run.split.validation)
