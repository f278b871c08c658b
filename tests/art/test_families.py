"""One contract that every family passes, and a worked example for each."""

from dataclasses import replace

import numpy as np
import pytest

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.art.families.contract import LearningRules
from artmap_studio.art.learner import Learner, untrained
from artmap_studio.art.network import Network
from artmap_studio.art.scoring import assign, predict, tally
from artmap_studio.art.tiles import Tiles, padded
from artmap_studio.art.workers import WorkerPool
from tests.art import plain

each_family = pytest.mark.parametrize("family", FAMILY_TITLES)


def rows(count, features, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=count).astype(np.int32)
    x = 0.3 + 0.4 * rng.random((3, features))[y] + 0.2 * rng.standard_normal((count, features))
    return np.clip(x, 0, 1).astype(np.float32), y


def trained(family, x, y, vigilance=0.6, limit=None):
    x, y = np.asarray(x, np.float32), np.asarray(y)
    rules = LearningRules(vigilance, max_categories=limit)
    learner = Learner(untrained(family, x.shape[1], plain.PARAMETERS), y.max() + 1, rules)
    learner.present(x, y, np.arange(len(y)))
    return learner.network()


@each_family
@pytest.mark.parametrize(("features", "vigilance"), [(1, 0.5), (2, 0.0), (5, 0.8), (37, 0.3)])
def test_training_and_scoring_agree_with_the_plain_equations(family, features, vigilance):
    x, y = rows(150, features, seed=features)
    categories, labels = plain.train(family, x, y, vigilance)
    network = trained(family, x, y, vigilance)
    assert network.labels.tolist() == labels
    np.testing.assert_allclose(network.weights, [category.weights() for category in categories], atol=2e-5)

    fresh = rows(70, features, seed=99)[0]
    choices = np.array([[category.activate(row)[0] for category in categories] for row in fresh.astype(float)])
    choices -= plain.OFFSETS[family]
    np.testing.assert_allclose(network.scores(fresh), choices, rtol=1e-4, atol=1e-4)
    winners, peaks = assign(network, fresh, classes=3)
    by_class = np.column_stack([choices[:, network.labels == label].max(axis=1) for label in range(3)])
    np.testing.assert_allclose(peaks, by_class, rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(choices[np.arange(70), winners], choices.max(axis=1), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("vigilance", [0.55, 0.75, 0.9])
def test_fam_training_agrees_with_artlib(vigilance):
    from artlib import FuzzyART, SimpleARTMAP

    x, y = rows(400, 4)
    theirs = SimpleARTMAP(FuzzyART(rho=vigilance, alpha=0.01, beta=1.0))
    theirs.fit(np.hstack([x.astype(float), 1 - x.astype(float)]), y, match_tracking="MT+", epsilon=1e-6)
    ours = trained("fam", x, y, vigilance)
    assert ours.size > 32  # more than one block of lanes
    assert ours.labels.tolist() == [theirs.map[j] for j in range(ours.size)]
    weights = np.hstack([ours.parts["low"], 1 - ours.parts["high"].astype(float)])
    np.testing.assert_allclose(weights, theirs.module_a.W, rtol=0, atol=1e-9)


def test_a_box_by_hand():
    network = trained("fam", [[0.2, 0.6], [0.4, 0.3], [0.3, 0.4]], [0, 0, 1], vigilance=0.5)
    np.testing.assert_allclose(network.weights, [[0.2, 0.3, 0.4, 0.6], [0.3, 0.4, 0.3, 0.4]])
    # (0.5, 0.5): |I ^ w| = 0.2 + 0.3 + 0.5 + 0.4 over |w| = 1.5; and 0.3 + 0.4 + 0.5 + 0.5 over 2.
    np.testing.assert_allclose(assign(network, np.array([[0.5, 0.5]]), 2)[1] + 1, [[1.4 / 1.51, 1.7 / 2.01]], 1e-6)
    assert predict(network, np.array([[0.3, 0.4], [0.21, 0.59]])).tolist() == [1, 0]  # the inner box wins only at home


def test_an_ellipsoid_by_hand():
    network = trained("eam", [[0.2, 0.5], [0.6, 0.5]], [0, 0], vigilance=0)
    np.testing.assert_allclose(network.weights, [[0.4, 0.5, 1, 0, 0.2, 0.6]], atol=1e-6)
    span = np.sqrt(2) / 0.6  # 0.3 across the axis is 0.5 away; 0.3 along it is 0.3 away
    expected = (span - 0.2 - np.array([0.5, 0.3])) / (span - 0.4 + 0.01)
    np.testing.assert_allclose(assign(network, np.array([[0.4, 0.8], [0.7, 0.5]]))[1][:, 0] + 1, expected, 1e-6)


def test_a_gaussian_by_hand():
    network = trained("gam", [[0.4], [0.6]], [0, 0], vigilance=0)
    np.testing.assert_allclose(network.weights, [[0.5, np.sqrt(0.01 + 0.04 / 2), 2]], 1e-6)
    expected = np.log(2) - np.log(0.03) / 2 - 0.09 / 0.03 / 2
    assert assign(network, np.array([[0.8]]))[1].item() == pytest.approx(expected, 1e-5)


@each_family
def test_the_first_category_wins_a_tie(family):
    x, y = rows(60, 3)
    network = trained(family, x, y)
    twice = network.subset(np.tile(np.arange(network.size), 2))
    assert (assign(twice, x)[0] == assign(network, x)[0]).all()


@each_family
def test_a_full_network_still_gives_every_class_a_category(family):
    x, y = rows(300, 3)
    order = np.argsort(y, kind="stable")
    network = trained(family, x[order], y[order], vigilance=0.99, limit=10)
    assert network.size == 10
    assert set(network.labels) == {0, 1, 2}


@each_family
def test_tallies_count_each_networks_wins_on_the_sample_alone(family):
    x, y = rows(200, 4)
    first, second = trained(family, x, y, 0.5, limit=9), trained(family, x, y, 0.9)
    assert second.size > 32  # small and large networks are counted in different ways
    pool = replace(first, weights=np.vstack([first.weights, second.weights]), labels=np.r_[first.labels, second.labels])
    starts, sample = np.array([0, first.size, pool.size]), np.r_[96:128, 0:9]
    expected = np.zeros((pool.size, 3), int)
    for start, network in zip(starts, (first, second), strict=False):
        np.add.at(expected, (start + assign(network, x[sample])[0], y[sample]), 1)
    wins = tally(pool, starts, Tiles.of(x), padded(y, -1), np.array([3, 0]), 41, WorkerPool(1))
    assert wins.T.tolist() == [expected.sum(axis=1).tolist(), expected[np.arange(pool.size), pool.labels].tolist()]


@each_family
def test_scoring_is_the_same_on_any_number_of_threads_and_for_no_rows(family):
    x, y = rows(40_001, 6)
    network = trained(family, x[:500], y[:500], 0.8)
    with WorkerPool(1) as one, WorkerPool(3) as three:
        for alone, shared in zip(assign(network, x, 3, one), assign(network, x, 3, three), strict=True):
            assert (alone == shared).all()
    assert predict(network, x[:0]).shape == (0,)


@each_family
def test_mutation_keeps_categories_valid_and_spares_the_confident(family):
    network, rng = trained(family, *rows(300, 3)), np.random.default_rng(0)
    before, sd = network.weights.copy(), np.full((network.size, 1), 0.5, np.float32)
    sd[0] = 0
    for _ in range(30):
        network.family.mutate(network.parts, network.named_constants, sd, rng)
    assert network.family.is_valid(network.parts, network.named_constants)
    assert (network.weights != before).any(axis=1).tolist() == [False] + [True] * (network.size - 1)


@each_family
def test_costs_outlines_and_extents_describe_the_same_categories(family):
    x, y = rows(200, 3)
    network = replace(trained(family, x, y), relevance=np.array([1, 0.5, 0.8], np.float32))
    low, _, high = network.extent()
    outlines = network.outlines(2, 1)
    np.testing.assert_allclose(outlines.min(axis=1), low[:, [2, 1]], atol=0.01)
    np.testing.assert_allclose(outlines.max(axis=1), high[:, [2, 1]], atol=0.01)
    # Between two rows, a category's score falls by what its costs rise.
    change = network.costs(x[1]).sum(axis=1) - network.costs(x[0]).sum(axis=1)
    np.testing.assert_allclose(change, -np.diff(network.scores(x[:2]), axis=0)[0], rtol=1e-3, atol=1e-4)


@each_family
def test_json_gives_the_same_numbers_back(family):
    network = trained(family, *rows(100, 3))
    again = Network.from_json(network.to_json(), 3, 3)
    assert (again.weights == network.weights).all()
    assert (again.constants == network.constants).all()


@each_family
def test_a_large_network_learns_the_same_from_rows_in_batches_as_one_by_one(family):
    random = np.random.default_rng(0)
    x, y = random.random((4000, 4), np.float32), random.integers(0, 5, 4000).astype(np.int32)
    together, singly = (Learner(untrained(family, 4, plain.PARAMETERS), 5, LearningRules(0.7)) for _ in range(2))
    together.present(x, y, np.arange(len(y)))
    for row in range(len(y)):
        singly.present(x, y, np.array([row]))
    assert together.size > 1000
    assert np.array_equal(together.network().weights, singly.network().weights)
