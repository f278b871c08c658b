"""The rules of learning beyond the defaults, and the quicker search of later epochs."""

import numpy as np
import pytest

from artmap_studio.art import learner as learning
from artmap_studio.art.families.contract import LearningRules
from artmap_studio.art.learner import Learner, untrained
from tests.art import plain
from tests.art.test_families import each_family, rows


def trained(family, x, y, **rules):
    x, y = np.asarray(x, np.float32), np.asarray(y)
    learner = Learner(untrained(family, x.shape[1], plain.PARAMETERS), 3, LearningRules(**rules))
    learner.present(x, y, np.arange(len(y)))
    return learner


@each_family
@pytest.mark.parametrize(("epsilon", "tolerance"), [(1e-6, 0.2), (1e-6, 0.5), (-0.02, 0), (0.05, 0), (0, 0.3)])
def test_tolerance_and_epsilon_agree_with_the_plain_search(family, epsilon, tolerance):
    x, y = rows(150, 4)
    categories, labels = plain.train(family, x, y, 0.3, epsilon, tolerance)
    network = trained(family, x, y, vigilance=0.3, epsilon=epsilon, error_tolerance=tolerance).network()
    assert network.labels.tolist() == labels != plain.train(family, x, y, 0.3)[1]
    np.testing.assert_allclose(network.weights, [category.weights() for category in categories], atol=2e-5)


def test_a_box_takes_a_stray_row_only_within_its_tolerance():
    learner = trained("fam", [[0.4], [0.5], [0.45], [0.6], [0.55]], [0, 0, 0, 1, 1], error_tolerance=0.25)
    np.testing.assert_allclose(learner.network().weights, [[0.4, 0.6], [0.55, 0.55]])
    assert learner.counts.tolist() == [[4, 1], [1, 0]]  # a second stray would be 2 of 5


def test_slow_learning_by_hand():
    x, y = [[0.2, 0.5], [0.6, 0.5]], [0, 0]
    np.testing.assert_allclose(trained("fam", x, y, rate=0.25).network().weights, [[0.2, 0.5, 0.3, 0.5]], 1e-6)
    np.testing.assert_allclose(trained("eam", x, y, rate=0.25).network().weights, [[0.25, 0.5, 1, 0, 0.05, 0.6]], 1e-6)


@pytest.mark.parametrize("family", ["fam", "eam"])
@pytest.mark.parametrize(("features", "steps"), [(2, 25), (3, 6), (12, None)])
@pytest.mark.parametrize(
    "rules", [{}, {"vigilance": 0.7, "rate": 0.8}, {"error_tolerance": 0.1}, {"max_categories": 700}]
)
def test_revisiting_gives_the_network_of_plain_epochs(family, features, steps, rules, monkeypatch):
    """A coarse grid makes ties, and rows that contradict each other."""
    monkeypatch.setattr(learning, "_WORTH_REVISITING", 0)
    rng = np.random.default_rng(0)
    x, y = rng.random((1500, features), np.float32), rng.integers(3, size=1500)
    x = np.round(x * steps) / steps if steps else x
    quick, plainly = (trained(family, x, y, **rules) for _ in range(2))
    order = rng.permutation(len(y))
    for _, changed in zip(range(12), quick.epochs(x, y, order), strict=False):
        assert np.array_equal(changed, plainly.present(x, y, order))
        assert np.array_equal(quick.network().weights, plainly.network().weights)
        assert np.array_equal(quick.counts, plainly.counts)
