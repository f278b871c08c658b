from itertools import pairwise

import numpy as np
import pytest

from artmap_studio.art.learner import untrained
from artmap_studio.art.network import Network
from artmap_studio.art.scoring import predict
from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.errors import UserError
from artmap_studio.evolution.paper.initialisation import initial_settings
from artmap_studio.evolution.paper.population import Population, breed, confidence_factors, fitness, tournaments
from artmap_studio.evolution.records import Problem
from artmap_studio.evolution.sampling import bounded_error, sample_size
from artmap_studio.evolution.search import start_search
from artmap_studio.evolution.settings import Settings
from artmap_studio.evolution.validation import Validation


def points(labels, first=0):
    """Point boxes that their positions tell apart."""
    places = ((first + np.arange(len(labels))) / 1000).astype(np.float32)
    ones = np.ones(1, np.float32)
    return Network("fam", np.column_stack([places, places]), np.array(labels, np.int32), 0.01 * ones, ones)


def overlapping(validation_rows):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=300 + validation_rows).astype(np.int32)
    x = np.clip(0.4 + 0.2 * y[:, None] + 0.1 * rng.standard_normal((len(y), 2)), 0, 1).astype(np.float32)
    return Problem(x[:300], y[:300], x[300:], y[300:], 2)


def evolve(problem, **settings):
    with WorkerPool(1) as workers:
        search = start_search(problem, Settings(method="paper", family="fam", **settings), workers)
        return list(search.generations()), search.conclude(workers)


def test_the_defaults_are_the_papers():
    s = Settings()
    assert (s.population, s.elites, s.tournament, s.generations, s.patience) == (20, 3, 2, 500, 50)
    assert (s.size_weight, s.accuracy_weight, s.mutation, s.half_width, s.confidence) == (0.01, 0.5, 0.05, 0.01, 0.99)
    with pytest.raises(UserError, match="larger than its elites"):
        Settings(method="paper", population=3)


def test_equation_3():
    assert fitness(np.array([0.1, 0.1]), np.array([4, 54]), 4, 100, 0.01) == pytest.approx([0.1, 0.105])


def test_equation_4():
    wins = np.array([[10, 8], [5, 5], [0, 0], [6, 3], [2, 1], [4, 4]])
    factors = confidence_factors(Population.of([points([0, 0, 0, 1]), points([0, 1])]), wins, 2, 0.5)
    assert factors == pytest.approx([(0.8 + 1) / 2, (1 + 0.5) / 2, 0, 1, 1, 1])


def test_equation_8():
    assert [sample_size(error, 0.01, 0.99) for error in (0.05, 0.25, 0.5)] == [3152, 12441, 16588]
    assert sample_size(bounded_error(0, 1000, 0.99), 0.01, 0.99) > 200


def test_a_binary_tournament_favours_the_fit_by_rank():
    winners = tournaments(np.array([0.3, 0.1, 0.2]), 90_000, 2, np.random.default_rng(0))
    assert np.bincount(winners) / 90_000 == pytest.approx([1 / 9, 5 / 9, 3 / 9], abs=0.01)


def bred(networks, confidence, limit=1000, seed=0, **settings):
    population, ranks = Population.of(networks), np.arange(len(networks), dtype=float)
    factors = np.resize(np.asarray(confidence, float), population.pool.size)
    rng = np.random.default_rng(seed)
    children = breed(population, ranks, factors, np.array([0]), 3, limit, Settings(**settings), rng)
    return [children.network(member) for member in range(len(networks))]


def test_crossover_joins_one_parents_head_to_anothers_tail():
    parents = [points([0] * 10, first=100 * index) for index in range(10)]
    elite, *children = bred(parents, 1.0)
    assert (elite.weights == parents[0].weights).all()
    assert len({child.size for child in children}) > 3
    for child in children:
        places = np.round(child.weights[:, 0] * 1000).astype(int)
        assert places[0] % 100 == 0
        assert (np.diff(places) != 1).sum() == (places[-1] % 100 == 9 and places[-1] - places[0] != child.size - 1)


def test_pruning_and_mutation_follow_confidence():
    parents = [points([0] * 200, first=300)] * 60
    children = bred(parents, [0.2, 0.8], mutation=0)[1:]
    odd = np.concatenate([np.round(child.weights[:, 0] * 1000) % 2 for child in children])
    assert odd.mean() == pytest.approx(0.8, abs=0.02)
    sides = np.concatenate([np.diff(child.weights)[:, 0] for child in bred(parents, 0.6)[1:]])
    assert np.sqrt((sides**2).mean()) == pytest.approx(0.05 * (1 - 0.6), rel=0.05)


@pytest.mark.parametrize("seed", range(20))
def test_no_child_lacks_a_class_or_passes_the_limit(seed):
    rng = np.random.default_rng(seed)
    parents = [points(rng.permutation([0, 1, 2, *rng.integers(3, size=4)])) for _ in range(12)]
    for child in bred(parents, rng.random(9) ** (seed % 4 * 4), limit=7, seed=seed):
        assert set(child.labels) == {0, 1, 2}
        assert child.size <= 7


def test_without_sampling_elites_never_lose_ground_and_patience_ends_the_run():
    history, outcome = evolve(overlapping(500), sampling=False, patience=12)
    best = [record.best_fitness for record in history]
    assert all(later <= earlier for earlier, later in pairwise(best))
    assert best[-13] - best[-1] <= 1e-4
    assert outcome.reason == "No improvement for 12 generations."
    assert {record.sample_size for record in history} == {500}
    assert outcome.best.accuracy > 0.88
    assert outcome.best.network.size < history[0].mean_size / 2
    assert history[0].seconds.training > 0 == history[1].seconds.training
    assert all(record.seconds.validation > 0 and record.seconds.algorithm > 0 for record in history)


def test_samples_follow_the_last_error_and_the_winner_is_scored_on_every_row():
    problem = overlapping(5000)
    history, outcome = evolve(problem, half_width=0.03, generations=8)
    assert history[0].sample_size == sample_size(0.5, 0.03, 0.99)
    for earlier, later in pairwise(history):
        error = bounded_error(1 - earlier.best.accuracy, earlier.sample_size, 0.99)
        assert later.sample_size == pytest.approx(sample_size(error, 0.03, 0.99), abs=1)
    whole = (predict(outcome.best.network, problem.validation_x) == problem.validation_y).mean()
    assert outcome.best.accuracy == pytest.approx(whole)
    assert outcome.reason == "Reached the limit of 8 generations."


@pytest.mark.parametrize("rows", [97, 100, 1000])
def test_a_sample_is_distinct_real_rows_with_their_own_labels(rows):
    x = np.arange(rows, dtype=np.float32)[:, None]
    y = (np.arange(rows) % 2).astype(np.int32)
    validation = Validation(Problem(x, y, x, y, 2), Settings(half_width=0.13), np.random.default_rng(0))
    tiles, labels = validation.rows(validation.draw(None))
    drawn = tiles.x.ravel()[: tiles.count]
    assert len(set(drawn)) == tiles.count == min(99, rows)
    assert (drawn % 2 == labels).all()


@pytest.mark.parametrize("family", ["fam", "eam", "gam"])
def test_the_vigilances_stay_within_what_was_asked_and_rise(family):
    def ends(**given):
        vigilances = [vigilance for vigilance, _ in initial_settings(family, Settings(method="paper", **given))]
        assert vigilances == sorted(vigilances)
        return vigilances[0], vigilances[-1]

    assert ends(highest_vigilance=0.5) == (0, 0.5)
    assert ends(lowest_vigilance=0.99) == (0.99, 0.99)
    assert ends(lowest_vigilance=0.2, highest_vigilance=0.3) == (0.2, 0.3)
    with pytest.raises(UserError, match="must not be above the highest"):
        ends(lowest_vigilance=0.8, highest_vigilance=0.5)


def test_first_networks_differ_in_shape_unless_it_is_given_and_share_one_span():
    differing = [parameters for _, parameters in initial_settings("eam", Settings(method="paper"))]
    assert len({each.axis_ratio for each in differing}) > 1
    assert len({untrained("eam", 4, each).named_constants["span"] for each in differing}) == 1
    given = {
        untrained("eam", 4, each).constants[1:].tobytes()
        for _, each in initial_settings("eam", Settings(axis_ratio=0.8))
    }
    assert given == {np.float32([2.5, 0.8]).tobytes()}
