from pathlib import Path

import numpy as np
import pytest

from artmap_studio.art import rescoring
from artmap_studio.art.learner import Learner, untrained
from artmap_studio.art.rescoring import Rescorer
from artmap_studio.art.scoring import assign, predict
from artmap_studio.art.tiles import Tiles
from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data.dataset import Sources
from artmap_studio.data.generators.catalogue import TARGET, GeneratorSettings, generate
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.evolution.modes import search as modes
from artmap_studio.evolution.records import Problem
from artmap_studio.evolution.search import start_search
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.training.trainer import train
from artmap_studio.project import read_project

FAMILIES = ("fam", "eam", "gam")
MODES = ("complete", "one-epoch", "validated")


def clouds(rows=600, validation=500, features=3, steps=None, seed=0):
    """Three overlapping classes. With `steps`, values lie on a coarse grid, which makes ties and contradictions."""
    rng = np.random.default_rng(seed)
    y = (np.arange(rows + validation) % 3).astype(np.int32)
    x = np.clip(0.35 + 0.15 * y[:, None] + rng.normal(0, 0.14, (len(y), features)), 0, 1)
    x = (np.round(x * steps) / steps if steps else x).astype(np.float32)
    return Problem(x[:rows], y[:rows], x[rows:], y[rows:], 3)


def search(problem, threads=1, **values):
    with WorkerPool(threads) as workers:
        running = start_search(problem, Settings(**values), workers)
        return list(running.generations()), running.conclude(workers)


def accuracy(network, x, y):
    return np.mean(predict(network, x) == y)


def plain_learner(problem, family):
    order = np.random.default_rng(0).permutation(len(problem.train_y))
    return Learner(untrained(family, problem.train_x.shape[1], Settings().art), 3, Settings().rules), order


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("features", "steps", "interval"), [(1, 8, 1), (2, 4, 3), (3, 8, 40), (7, None, 25)])
def test_rescoring_finds_the_winners_of_full_scoring(family, features, steps, interval):
    problem = clouds(300, 205, features, steps)
    learner, order = plain_learner(problem, family)
    rescorer, ties = Rescorer(Tiles.of(problem.validation_x), problem.validation_y), 0
    with WorkerPool(1) as workers:
        for rows in np.array_split(np.tile(order, 2), 600 // interval):
            changed = learner.present(problem.train_x, problem.train_y, rows)
            rescorer.update(changed, learner.network(changed), workers)
            network = learner.network()
            winners = assign(network, problem.validation_x, workers=workers)[0]
            assert np.array_equal(rescorer.winners, winners)
            assert rescorer.accuracy == np.mean(network.labels[winners] == problem.validation_y)
            backwards = assign(network.subset(np.arange(network.size)[::-1]), problem.validation_x, workers=workers)[0]
            ties += np.count_nonzero(network.size - 1 - backwards != winners)
    assert ties or features > 2 or family == "gam"


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("steps", [None, 9])
def test_rescoring_stays_exact_as_a_network_grows_large(family, steps, monkeypatch):
    monkeypatch.setattr(rescoring, "SMALL", 900)
    rng = np.random.default_rng(0)
    x, y = rng.random((6300, 3), np.float32), rng.integers(3, size=6300).astype(np.int32)
    x = np.round(x * steps) / steps if steps else x
    learner = Learner(untrained(family, 3, Settings().art), 3, Settings(method="complete", vigilance=0.7).rules)
    rescorer = Rescorer(Tiles.of(x[6000:]), y[6000:])
    with WorkerPool(1) as workers:
        for rows in np.array_split(np.arange(6000), 60):
            changed = learner.present(x, y, rows)
            rescorer.update(changed, learner.network(changed), workers)
            assert np.array_equal(rescorer.winners, assign(learner.network(), x[6000:], workers=workers)[0])
    assert learner.size > 1000


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("interval", "epochs"), [(100, 1), (70, 3), (1, 1), (5000, 1)])
def test_mode_3_keeps_the_first_best_check(family, interval, epochs):
    problem = clouds()
    learner, order = plain_learner(problem, family)
    order, checks = np.tile(order, epochs), {}
    for start in range(0, len(order), interval):
        learner.present(problem.train_x, problem.train_y, order[start : start + interval])
        network = learner.network()
        checks[min(start + interval, len(order))] = (
            accuracy(network, problem.validation_x, problem.validation_y),
            network,
        )
    seen = max(checks, key=lambda count: checks[count][0])

    records, outcome = search(problem, method="validated", family=family, check_interval=interval, epochs=epochs)
    assert outcome.best.accuracy == checks[seen][0]
    assert np.array_equal(outcome.best.network.weights, checks[seen][1].weights)
    assert np.array_equal(outcome.best.network.labels, checks[seen][1].labels)
    assert records[outcome.kept - 1].check.patterns_seen == seen
    assert records[-1].check.patterns_seen == len(order)
    assert np.all(np.diff([record.check.patterns_seen for record in records]) > 0)
    for record in records:
        now, network = checks[record.check.patterns_seen]
        assert (record.check.accuracy, record.check.size) == (now, network.size)


@pytest.mark.parametrize("family", FAMILIES)
def test_mode_2_is_one_plain_epoch_scored_on_all_validation_rows(family):
    problem = clouds(validation=4000)
    learner, order = plain_learner(problem, family)
    learner.present(problem.train_x, problem.train_y, order)
    records, outcome = search(problem, method="one-epoch", family=family)
    assert np.array_equal(outcome.best.network.weights, learner.network().weights)
    assert outcome.best.accuracy == accuracy(learner.network(), problem.validation_x, problem.validation_y)
    assert (records[-1].check.patterns_seen, outcome.kept) == (600, len(records))
    assert records[-1].sample_size < 4000


@pytest.mark.parametrize("family", ["fam", "eam"])
def test_mode_1_learns_every_training_row(family):
    problem = clouds()
    outcome = search(problem, method="complete", family=family)[1]
    assert outcome.reason.startswith("No weight changed")
    assert accuracy(outcome.best.network, problem.train_x, problem.train_y) == 1


def test_mode_1_ends_though_gaussians_never_stop_moving():
    records, outcome = search(clouds(), method="complete", family="gam")
    assert "the weights still" in outcome.reason
    assert records[-1].check.patterns_seen < 600 * modes.MOST_EPOCHS


@pytest.mark.parametrize("family", FAMILIES)
def test_mode_1_ends_on_contradictory_rows_and_says_so(family):
    problem = clouds(200)
    x, y = np.vstack([problem.train_x, problem.train_x[:4]]), np.append(problem.train_y, np.int32([1, 2, 0, 0]))
    records, outcome = search(Problem(x, y, x, y, 3), method="complete", family=family)
    assert " 6 training rows contradict each other" in outcome.reason  # the fourth copy has its original's class
    assert records[-1].check.patterns_seen < 204 * 60
    if family != "gam":
        assert accuracy(outcome.best.network, x[3:200], y[3:200]) == 1


def test_mode_1_ends_when_every_row_is_contradicted():
    x, y = np.float32([[0], [0], [1], [1]]), np.int32([0, 1, 0, 1])
    assert "4 training rows contradict" in search(Problem(x, y, x, y, 2), method="complete")[1].reason


@pytest.mark.parametrize("method", MODES)
def test_the_largest_size_holds_and_is_named(method):
    outcome = search(clouds(), method=method, family="fam", max_categories=12)[1]
    assert outcome.best.network.size <= 12
    assert "largest size, 12" in outcome.reason


@pytest.mark.parametrize("method", MODES)
def test_a_history_stays_small(method, monkeypatch):
    monkeypatch.setattr(modes, "_FREE_WEIGHTS", 100)
    records, outcome = search(clouds(3000), method=method, family="fam", check_interval=1)
    assert len(records) <= 2 * modes._WINDOWS + 2
    assert sum(network.size for network in {record.best.network for record in records}) < 5 * records[-1].check.size
    assert np.array_equal(records[-1].best.network.weights, outcome.best.network.weights)


@pytest.mark.parametrize("method", MODES)
def test_a_stop_inside_a_step_keeps_a_network_that_matches_its_record(method, monkeypatch):
    problem, job, present, calls = clouds(), Job(), Learner.present, iter(range(1000))

    def stopping(*arguments):
        if next(calls) == 17:
            job.cancel()
        return present(*arguments)

    monkeypatch.setattr(Learner, "present", stopping)
    records = []
    with WorkerPool(1, job) as workers, pytest.raises(Cancelled):
        running = start_search(problem, Settings(method=method, family="fam", check_interval=1, epochs=50), workers)
        records.extend(running.generations())
    with WorkerPool(1) as workers:
        outcome = running.conclude(workers)
    assert not outcome.reason
    assert outcome.best.accuracy == accuracy(outcome.best.network, problem.validation_x, problem.validation_y)
    assert records[outcome.kept - 1].check.accuracy == outcome.best.accuracy


def test_threads_change_nothing():
    problem = clouds(1500, 30_000, 10)
    one, two = (search(problem, threads, method="validated", family="gam")[0] for threads in (1, 2))
    assert [record.check for record in one] == [record.check for record in two]


@pytest.mark.parametrize("method", MODES)
def test_a_table_trains_with_each_family_in_turn(method):
    table = generate(GeneratorSettings("g6c15", 900))
    run = train(Sources(table), suggest_plan(table, TARGET), Settings(method=method))
    assert {record.track for record in run.history} == set(FAMILIES)
    assert run.history[run.outcome.kept - 1].track == run.classifier.network.family_name
    assert run.validation.accuracy == run.outcome.best.accuracy
    assert run.test.accuracy > 0.7
    assert run.seconds.training > 0 < run.seconds.validation


def test_a_version_1_projects_records_become_checks():
    _, paper, mode = (
        saved.run for saved in read_project(Path(__file__).parents[1] / "fixtures/project-v1.artmap").runs
    )
    assert all(record.check is None and record.mean_size > 1 for record in paper.history)
    kept = mode.history[mode.outcome.kept - 1]
    assert (kept.check.size, kept.check.accuracy) == (23, pytest.approx(mode.outcome.best.accuracy))
    assert np.isnan(kept.mean_fitness)


def test_file_order_presents_the_rows_as_they_stand():
    problem = clouds()
    learner = plain_learner(problem, "fam")[0]
    learner.present(problem.train_x, problem.train_y, np.arange(600))
    outcome = search(problem, method="one-epoch", family="fam", presentation_order="file", seed=5)[1]
    assert np.array_equal(outcome.best.network.weights, learner.network().weights)
