from dataclasses import replace

import numba
import numpy as np
import pytest

from artmap_studio.art.descent import BATCH_TILES, DOUBT, descend, take_steps
from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.art.lanes import numbers_at
from artmap_studio.art.scoring import predict
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.evolution.refined.batches import make_batches
from artmap_studio.evolution.refined.initialisation import ClassSample, initial_network

M = 3


@pytest.fixture(params=FAMILY_TITLES)
def start(request):
    """A network part of the way through refinement, with its one batch of rows."""
    rng = np.random.default_rng(1)
    x = rng.random((BATCH_TILES * 32, M), np.float32)
    y = (x[:, 0] + x[:, 1] + 0.2 * rng.standard_normal(len(x)) > 1).astype(np.int32) + (x[:, 2] > 0.7)
    batches = make_batches([(x, y)], 3, True, rng)
    batches = replace(
        batches, x=batches.x[:BATCH_TILES], y=batches.y[:BATCH_TILES], weights=batches.weights[:BATCH_TILES]
    )
    network = initial_network(
        request.param, ClassSample.of(batches), np.full(3, 2), np.array([0.5, 0.7, 0.6], np.float32), rng
    )
    sharpness = 0.5 / float(np.ptp(network.scores(x), axis=1).mean() / 6)
    return descend(network, sharpness, batches, 8, 0.02, 0.1, rng, Job()), batches


def loss(network, sharpness, batches):
    x, y = batches.x.transpose(0, 2, 1).reshape(-1, M), batches.y.ravel().astype(int)
    scores = 4 * sharpness * network.scores(x.astype(float))
    logits = np.column_stack([np.logaddexp.reduce(scores[:, network.labels == c], axis=1) / 4 for c in range(3)])
    shares = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    return -(batches.weights.ravel() * np.log(shares[np.arange(len(y)), y] + DOUBT)).sum()


def test_gradients_match_finite_differences(start):
    descent, batches = start
    network, family = descent.network, descent.network.family
    picks = np.stack([np.arange(BATCH_TILES), np.zeros(BATCH_TILES, int)], axis=1)[None].astype(np.int64)
    gradient = take_steps(network, descent.sharpness, batches, picks, np.zeros(1), 0.0, Job())[1]

    @numba.njit
    def step(moves, ones, stretch, constants, weights):
        for j in range(len(weights)):
            one, c = numbers_at(ones, 0), numbers_at(constants, 0)
            family.step(numbers_at(moves, j), one, numbers_at(stretch, 0), one, c, M, numbers_at(weights, j))

    def loss_after(move):
        weights, moves, factors = network.weights.copy(), move[: network.weights.size], 1 + move[network.weights.size :]
        step(moves.reshape(weights.shape), np.ones(M, np.float32), factors[:M], network.constants, weights)
        constants = np.r_[network.constants[0] * factors[M], network.constants[1:]]
        moved = replace(network, weights=weights, relevance=network.relevance * factors[:M], constants=constants)
        return loss(moved, descent.sharpness * float(factors[-1]), batches)

    nudges = np.eye(len(gradient), dtype=np.float32) * np.float32(1e-4)
    differences = np.array([(loss_after(nudge) - loss_after(-nudge)) / 2e-4 for nudge in nudges])
    assert (np.abs(differences) > 0.05).mean() > 0.8
    agrees = np.isclose(gradient, differences, rtol=0.01, atol=0.02)
    assert agrees.mean() > 0.9, (gradient, differences)  # a nudge can carry a row over a category's edge
    np.testing.assert_allclose(gradient, differences, atol=0.03 * np.abs(differences).max())


def test_steps_lower_the_loss_and_leave_a_valid_network(start):
    before, batches = start
    after = descend(before.network, before.sharpness, batches, 300, 0.05, 0.02, np.random.default_rng(0), Job())
    assert loss(after.network, after.sharpness, batches) < 0.8 * loss(before.network, before.sharpness, batches)
    after.network.check()
    assert (predict(after.network, batches.x.transpose(0, 2, 1).reshape(-1, M)) == batches.y.ravel()).mean() > 0.8


def test_a_cancelled_descent_returns_at_once(start):
    job = Job()
    job.cancel()
    with pytest.raises(Cancelled):
        descend(start[0].network, 1.0, start[1], 1000, 0.05, 0.1, np.random.default_rng(0), job)
