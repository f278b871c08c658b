"""The refined method's operators, its choice among networks, its linear network and its voters."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from artmap_studio.art.descent import Descent
from artmap_studio.art.network import Network
from artmap_studio.art.scoring import assign, predict
from artmap_studio.art.workers import WorkerPool
from artmap_studio.evolution.folds import folds_of, needs_folds
from artmap_studio.evolution.records import Candidate, Problem
from artmap_studio.evolution.refined import linear
from artmap_studio.evolution.refined.batches import make_batches
from artmap_studio.evolution.refined.effort import EFFORTS
from artmap_studio.evolution.refined.selection import Member, front_among, or_smaller, recommend, shown_front
from artmap_studio.evolution.refined.structure import cross, grow, merge, prune
from artmap_studio.evolution.search import start_search
from artmap_studio.evolution.settings import Settings


def points(centres, labels, relevance=(1, 1)):
    """Boxes of no size."""
    weights = np.tile(np.array(centres, np.float32) * np.float32(relevance), 2)
    return Network("fam", weights, np.array(labels, np.int32), np.float32([0.01]), np.float32(relevance))


def centres(network):
    return network.extent()[1].astype(float).round(3).tolist()


def test_a_category_grows_where_the_errors_are():
    rng = np.random.default_rng(0)
    x = (np.repeat([[0.2, 0.2], [0.8, 0.2], [0.15, 0.8]], 100, axis=0) + rng.normal(0, 0.02, (300, 2))).astype("f4")
    y = np.repeat([0, 1, 1], 100).astype(np.int32)
    before = points([[0.2, 0.2], [0.8, 0.2]], [0, 1])
    after = grow(before, 1, make_batches([(x, y)], 2, False, rng), rng, WorkerPool(1))
    assert after.labels.tolist() == [0, 1, 1] and centres(after)[2] == pytest.approx([0.15, 0.8], abs=0.05)
    assert (predict(before, x) == y).sum() == 200 and (predict(after, x) == y).all()
    assert grow(after, 1, make_batches([(x, y)], 2, False, rng), rng, WorkerPool(1)) is after


@pytest.mark.parametrize("seed", range(5))
def test_pruning_drops_the_least_missed_but_never_a_classs_last(seed):
    network, worth = points([[0.1, 0], [0.2, 0], [0.3, 0], [0.4, 0]], [0, 0, 0, 1]), np.array([1, 1e-6, 1e3, 1e-9])
    assert centres(prune(network, 1, worth, np.random.default_rng(seed))) == [[0.1, 0], [0.3, 0], [0.4, 0]]
    assert centres(prune(network, 9, worth, np.random.default_rng(seed))) == [[0.3, 0], [0.4, 0]]


def test_merging_folds_a_weak_category_into_its_nearest_of_the_same_class():
    network = points([[0.1, 0.1], [0.3, 0.1], [0.9, 0.9], [0.31, 0.1]], [0, 0, 0, 1])
    merged = merge(network, 1, np.array([99, 1, 1e6, 1e6]), np.random.default_rng(0))
    assert (centres(merged), merged.labels.tolist()) == ([[0.102, 0.1], [0.9, 0.9], [0.31, 0.1]], [0, 0, 1])


def test_crossover_takes_whole_classes_from_each_parent_and_leaves_them_in_place():
    mother = points([[0.1, 0.1], [0.2, 0.2]], [0, 1], (0.5, 1))
    father = points([[0.6, 0.6], [0.7, 0.7], [0.8, 0.8]], [0, 1, 1], (1, 0.25))
    children = [cross(mother, father, np.random.default_rng(seed)) for seed in range(12)]
    assert {
        tuple(sorted((label, x) for label, (x, _) in zip(each.labels, centres(each), strict=True))) for each in children
    } == {
        ((0, 0.1), (1, 0.7), (1, 0.8)),
        ((0, 0.6), (1, 0.2)),
    }


def member(size, wrong, rows=10_000):
    """One that errs on these rows."""
    network, losses = points([[0, 0]] * size, np.arange(size) % 2), np.zeros(rows)
    losses[wrong] = 1 / rows
    candidate = Candidate(network, 1 - losses.sum())
    return Member((Descent(network, 1.0, np.ones(size)),), candidate, 1, losses, float(losses.sum()))


def test_a_larger_network_is_chosen_only_if_it_buys_enough():
    small, effort = member(2, range(1000)), EFFORTS["standard"]
    assert recommend([small, member(16, range(990))], effort) is small
    assert recommend([small, large := member(16, range(700))], effort) is large


def test_the_smallest_network_within_noise_of_the_best_is_chosen():
    free, small = replace(EFFORTS["standard"], size_price=0.0, luck=0.0), member(2, range(1000))
    assert recommend([small, member(4, range(500, 1496))], free) is small  # other errors, and four fewer
    assert recommend([small, better := member(4, range(996))], free) is better  # the same errors, less four


def test_the_front_has_only_those_that_beat_every_smaller_one():
    members = [member(2, range(50)), member(3, range(60)), member(4, range(40)), member(4, range(45))]
    assert front_among(members) == [members[0], members[2]]


def test_with_a_rare_class_a_smaller_network_that_ranks_better_is_shown_and_chosen():
    y = np.array([0, 0, 0, 1])
    # The leads of each row's own class. The rare row outranks all, one or two of the three others.
    small, middle, large = (
        replace(member(size, 100), ranked=(np.array([1.0, 2.0, 3.0, lead]), y))
        for size, lead in ((2, -0.5), (4, -2.5), (8, -1.5))
    )
    assert [each.shown.auc for each in (small, middle, large)] == pytest.approx([1, 1 / 3, 2 / 3])
    assert or_smaller(large, [small, middle, large]) is small and or_smaller(large, [middle, large]) is large
    assert shown_front([small, middle, large], small) == (small.shown,)


def wide(rows, seed, features=400):
    """Many noisy measures of a few factors, of which three decide the class."""
    loadings, rng = np.random.default_rng(0).standard_normal((12, features)), np.random.default_rng(seed)
    factors = rng.standard_normal((rows, 12))
    x = 0.5 + 0.035 * (factors @ loadings + 5 * rng.standard_normal((rows, features)))
    return x.clip(0, 1).astype(np.float32), (factors[:, :3].sum(axis=1) + rng.logistic(size=rows) > 1).astype(np.int32)


def searched(problem, **settings):
    search = start_search(problem, Settings(effort="quick", **settings), WorkerPool(settings.get("threads")))
    records = list(search.generations())
    return search.conclude(WorkerPool(1)).best, records


@pytest.mark.parametrize("shape", [(60, 200), (200, 30)])
def test_the_linear_network_scores_as_ridge_regression_does(shape):
    x, y = wide(shape[0], 1, shape[1])
    z = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 0.15)
    oracle = RidgeCV(np.geomspace(0.1, 100, 13) * (z**2).sum() / len(z), store_cv_results=True).fit(z, y)
    errors = oracle.cv_results_.mean(axis=0)
    oracle = Ridge(oracle.alphas[errors <= 1.01 * errors.min()][-1]).fit(z, y)
    peaks = assign(linear.linear_network([(x, y)], 2, False, [np.inf]).network, x, 2)[1]
    assert np.corrcoef(peaks[:, 1] - peaks[:, 0], oracle.predict(z))[0, 1] > 0.9999


def test_a_short_wide_table_is_learned_as_well_as_logistic_regression_learns_it():
    (new_x, new_y), leads = wide(3000, 99), []
    for x, y in (wide(150, seed) for seed in range(1, 7)):
        peaks = assign(searched(Problem(x[:120], y[:120], x[120:], y[120:], 2))[0].network, new_x, 2)[1]
        oracle = make_pipeline(StandardScaler(), LogisticRegression(C=0.01)).fit(x[:120], y[:120])
        ours, theirs = peaks[:, 1] - peaks[:, 0], oracle.decision_function(new_x)
        leads.append(roc_auc_score(new_y, ours) - roc_auc_score(new_y, theirs))
    assert np.mean(leads) > -0.01


def test_folds_keep_units_together_and_every_class_in_training():
    x, y = wide(300, 1, 3)
    y[7] = 2
    problem = Problem(x, y, x[:40], y[:40], 3, np.arange(300) // 10)
    first, *others = folds_of(problem, 0)
    assert needs_folds(problem) and first.problem() is problem
    assert sorted(np.concatenate([fold.rows for fold in others])) == [row for row in range(300) if row != 7]
    for fold in others:
        assert set(np.bincount(fold.rows // 10)) <= {0, 9, 10}


def test_voters_differ_in_fold_and_family_and_not_with_the_threads():
    x, y = wide(1500, 1, 5)
    problem = Problem(x[:1200], y[:1200], x[1200:], y[1200:], 2)
    (one, records), (two, _) = (searched(problem, voters=7, threads=threads) for threads in (1, 2))
    made = [(voter.fold, voter.network.family_name) for voter in one.with_peers]
    assert made == [(fold, family) for fold in range(3) for family in ("fam", "eam", "gam")][:7]
    for first, second in zip(one.with_peers, two.with_peers, strict=True):
        np.testing.assert_array_equal(first.network.weights, second.network.weights)
    assert [record.number for record in records] == list(range(1, len(records) + 1)) and records[-1].progress == 1
