"""Gradient steps on a network's categories. What comes out is an ordinary network of the same family.

A class's logit is a soft maximum of its categories' scores: log(sum(exp(4 * sharpness * score))) / 4. A row's loss is
-log(p + DOUBT), where p is its class's share of the softmax over those logits. Adam moves the categories, each
feature's relevance, the choice parameter and the sharpness together. A weak spring holds each category near its rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from artmap_studio.art.families.catalogue import refinable_family
from artmap_studio.art.families.contract import SPARE, RefinableFamily
from artmap_studio.art.jit import inline, kernel, per_family
from artmap_studio.art.lanes import (
    WIDTH,
    Lanes,
    Pointer,
    aligned_zeros,
    blocks,
    exp,
    lanes_at,
    maximum,
    minimum,
    numbers_at,
    shifted,
    spread,
    sqrt,
    total,
    where,
)
from artmap_studio.art.network import Network, split_parts
from artmap_studio.art.scoring import assign
from artmap_studio.art.tiles import Tiles
from artmap_studio.art.workers import WorkerPool
from artmap_studio.base.job import Job

DOUBT = 0.001  # bounds a row's loss, so that a hopeless or mislabelled row stops pulling
BATCH_TILES = 4
LEAST_RELEVANCE = 1e-4  # a feature that gets here is dropped for good
RELEVANCE_RATE = 0.5  # these two are relative to the rate of positions
SHAPE_RATE = 0.6
TETHER = 0.04  # how strongly categories are tied to their rows, with 2,000 rows; fewer rows need more
_NOISE_OFFSETS = 1021
_TETHER_TILES = 32
_GRADIENT, _MOVE, _MEAN, _SQUARE, _RATE, _PULL, _DRIFT = range(7)  # what Adam keeps for each parameter


@dataclass(frozen=True, eq=False)
class Batches:
    """Rows to take steps on, in tiles."""

    x: np.ndarray  # (tiles, features, 32)
    y: np.ndarray  # float32 (tiles, 32)
    weights: np.ndarray  # float32 (tiles, 32): what each row counts for, about 1 on average; 0 in spare lanes
    sd: np.ndarray  # float32 (features,): the unit of moves and of noise
    noise: np.ndarray  # from `standard_noise`
    classes: int


@dataclass(frozen=True, eq=False)
class Descent:
    network: Network
    sharpness: float
    worth: np.ndarray  # how much lower the right class's share would be, on average, without each category


def standard_noise(features: int, rng: np.random.Generator) -> np.ndarray:
    """Normal numbers that are drawn once; each tile of a batch takes its own from a random place."""
    return rng.standard_normal((_NOISE_OFFSETS + features, WIDTH), np.float32)


@inline
def _loss_gradient(
    scores: Pointer, y: Lanes, weight: Lanes, labels: Any, classes: int, sharpness: float, work: Pointer, g: Pointer,
    worth: Pointer, measure: bool,
) -> None:  # fmt: skip
    """g = dLoss/dScore for one tile. Each category's lanes in `scores` and `g` are a batch after the one before."""
    peaks, sums, shares = work, shifted(work, classes), shifted(work, 2 * classes)
    top = spread(-1e30)
    for c in range(classes):
        peaks[c], sums[c] = top, 1e-30
    for j in range(labels.shape[0]):
        top = maximum(top, scores[j * BATCH_TILES])
        peaks[labels[j]] = maximum(peaks[labels[j]], scores[j * BATCH_TILES])
    for j in range(labels.shape[0]):
        g[j * BATCH_TILES] = exp((scores[j * BATCH_TILES] - peaks[labels[j]]) * (4 * sharpness))
        sums[labels[j]] += g[j * BATCH_TILES]
    whole = own = spread(0)
    for c in range(classes):
        shares[c] = exp((peaks[c] - top) * sharpness) * sqrt(sqrt(sums[c]))
        whole += shares[c]
        own += where(y == c, shares[c], 0)
    per_whole = 1 / whole
    right = own * per_whole
    if measure:
        for j in range(labels.shape[0]):
            label = labels[j]
            lost = shares[label] * (1 - sqrt(sqrt(maximum(1 - g[j * BATCH_TILES] / sums[label], 0))))
            without = (own - where(y == label, lost, 0)) / maximum(whole - lost, 1e-20)
            worth[j] += weight * (right - minimum(without, 1))
    push = weight * sharpness * right / (right + DOUBT)
    for c in range(classes):
        shares[c] = push * (shares[c] * per_whole - where(y == c, 1, 0)) / sums[c]
    for j in range(labels.shape[0]):
        by_score = g[j * BATCH_TILES] * shares[labels[j]]
        g[j * BATCH_TILES] = where(
            maximum(by_score, 0 - by_score) > 1e-12, by_score, 0
        )  # or products would be denormal


@inline
def _adam(state: Any, rate: float) -> None:
    """Work out every parameter's move from its gradient and from its tether."""
    move, drift = lanes_at(state, _MOVE), lanes_at(state, _DRIFT)
    mean, square = lanes_at(state, _MEAN), lanes_at(state, _SQUARE)
    for i in range(state.shape[1] // WIDTH):
        gradient = lanes_at(state, _GRADIENT)[i] + lanes_at(state, _PULL)[i] * drift[i]
        mean[i] = 0.9 * mean[i] + 0.1 * gradient + 1e-25
        square[i] = 0.99 * square[i] + 0.01 * gradient * gradient + 1e-20
        move[i] = lanes_at(state, _RATE)[i] * -rate * mean[i] / sqrt(square[i])
        drift[i] += move[i]


@inline
def _grown(value: float, move: float, low: float, high: float) -> float:
    wanted = value * (1 + np.float64(move))
    return low if wanted < low else high if wanted > high else wanted


@per_family
def _descend(family: RefinableFamily) -> Callable[..., float]:
    def descend(rows: Any, schedule: Any, network: Any, buffers: Any, sharpness: float, stop: Any) -> float:
        tiles, ys, row_weights, sd, noise, classes = rows
        picks, rates, blur = schedule
        weights, labels, constants, features = network
        prepared, batch, scores, by_score, work, adam, worth = buffers
        m, size, width, steps = tiles.shape[1], weights.shape[0], weights.shape[1], rates.shape[0]
        relevance, stretch, unit = numbers_at(features, 0), numbers_at(features, 1), numbers_at(features, 2)
        c, gradient, move = numbers_at(constants, 0), numbers_at(adam, _GRADIENT), numbers_at(adam, _MOVE)
        # The parameters in order: every category's moves, each feature's relevance, the constant, the sharpness.
        by_relevance, last = shifted(gradient, size * width), size * width + m
        count = batch.shape[0]  # BATCH_TILES; as a constant it would unroll every loop and slow the compiler
        for step in range(steps):
            if stop[0]:
                break
            for t in range(count):
                x, z, out = lanes_at(tiles, picks[step, t, 0]), lanes_at(noise, picks[step, t, 1]), lanes_at(batch, t)
                for k in range(m):
                    out[k] = minimum(maximum(x[k] + z[k] * (blur * sd[k]), 0), 1) * relevance[k]
            for j in range(size):
                family.prepare(numbers_at(weights, j), c, m, numbers_at(prepared, j))
                for t in range(count):
                    lanes_at(scores, j)[t] = family.activate(lanes_at(batch, t), numbers_at(prepared, j), m)[0]
            for t in range(count):
                y, weight = lanes_at(ys, picks[step, t, 0])[0], lanes_at(row_weights, picks[step, t, 0])[0]
                s, g, late = shifted(lanes_at(scores, 0), t), shifted(lanes_at(by_score, 0), t), 8 * step >= 7 * steps
                _loss_gradient(s, y, weight, labels, classes, sharpness, lanes_at(work, 0), g, lanes_at(worth, 0), late)

            for k in range(m):
                by_relevance[k] = 0
            by_constant, by_sharpness = 0.0, spread(0)
            for j in range(size):
                g, s = lanes_at(by_score, j), lanes_at(scores, j)
                for t in range(count):
                    by_sharpness += g[t] * s[t]
                p, own = numbers_at(prepared, j), shifted(gradient, j * width)
                by_constant += family.gradient(
                    lanes_at(batch, 0), g, s, count, p, m, lanes_at(work, 0), own, by_relevance
                )
            gradient[last], gradient[last + 1] = by_constant, total(by_sharpness)

            _adam(adam, rates[step])
            for k in range(m):
                wanted = _grown(np.float64(relevance[k]), move[size * width + k], LEAST_RELEVANCE, 1.0)
                stretch[k], relevance[k], unit[k] = wanted / relevance[k], wanted, wanted * sd[k]
            if by_constant != 0:
                c[0] = _grown(np.float64(c[0]), move[last], 1e-3, 100.0)
            sharpness = _grown(sharpness, move[last + 1], 1e-6, 1e9)
            for j in range(size):
                family.step(shifted(move, j * width), unit, stretch, relevance, c, m, numbers_at(weights, j))
        return sharpness

    return descend


@kernel
def _moments(tiles: Any, owners: Any, sums: Any, squares: Any) -> None:
    """Add each row, and its square, to those of the category that owns it, if any does."""
    for row in range(owners.shape[0]):
        owner = owners[row]
        if owner >= 0:
            for k in range(tiles.shape[1]):
                value = tiles[row // WIDTH, k, row % WIDTH]
                sums[owner, k] += value
                squares[owner, k] += value * value


def _tether(network: Network, batches: Batches, pull: np.ndarray, drift: np.ndarray) -> None:
    """Tie each category loosely to the rows that it rightly wins.

    Only the borders between categories matter to the loss, so they would drift off and make misleading rules.
    """
    tiles, y = batches.x[:_TETHER_TILES], batches.y[:_TETHER_TILES].ravel()
    winners = assign(network, Tiles(tiles, len(y)), workers=WorkerPool(1))[0]
    right = (network.labels[winners] == y) & (batches.weights[:_TETHER_TILES].ravel() > 0)
    counts = np.bincount(winners[right], minlength=network.size)
    won = np.flatnonzero(counts)
    if not len(won):
        return
    sums, members = np.zeros((2, network.size, network.features), np.float32), counts[won, None]
    _moments(tiles, np.where(right, winners, -1), *sums)
    mean, square = sums[0, won] * network.relevance / members, sums[1, won] * network.relevance**2 / members
    sd, unit = np.sqrt(np.maximum(square - mean**2, 0)), batches.sd * network.relevance
    scarcity = min(np.sqrt(2000 / batches.y.size), 3) * min(30_000 / batches.y.size, 1)  # much data needs none
    strength = TETHER * scarcity / np.sqrt(network.features) * BATCH_TILES * WIDTH * members / members.sum()
    pulls, drifts = (split_parts(network.family, array, network.features) for array in (pull, drift))
    for name, (misfit, its_unit) in (
        refinable_family(network.family_name).misfit(network.subset(won).parts, mean, sd, unit).items()
    ):
        pulls[name][won], drifts[name][won] = strength / its_unit, misfit / its_unit


def descend(
    network: Network, sharpness: float, batches: Batches, steps: int, rate: float, blur: float,
    rng: np.random.Generator, job: Job, shape_pace: float = 1.0,
) -> Descent:  # fmt: skip
    """Step at a rate that rises briefly to `rate` and falls to 0. Rows get noise of `blur` standard deviations.

    Shapes and relevance change more slowly than positions with a `shape_pace` below 1.
    """
    picks = np.empty((steps, BATCH_TILES, 2), np.int64)
    picks[..., 0] = rng.permutation(len(batches.x))[np.arange(steps * BATCH_TILES) % len(batches.x)].reshape(steps, -1)
    picks[..., 1] = rng.integers(_NOISE_OFFSETS, size=(steps, BATCH_TILES))
    done = np.arange(1, steps + 1)
    unbiased = np.sqrt(1 - 0.99**done) / (1 - 0.9**done)
    rates = rate * unbiased * np.minimum(done / 10, 1) * (0.5 + 0.5 * np.cos(np.pi * (done - 1) / steps))
    return take_steps(network, sharpness, batches, picks, rates, blur, job, shape_pace)[0]


def take_steps(
    network: Network, sharpness: float, batches: Batches, picks: np.ndarray, rates: np.ndarray, blur: float, job: Job,
    shape_pace: float = 1.0,
) -> tuple[Descent, np.ndarray]:  # fmt: skip
    """A step for each rate, on the tiles and noise offsets in `picks`. Also gives the last batch's gradient."""
    (size, width), m = network.weights.shape, network.features
    weights, constants, features = network.weights.copy(), network.constants.copy(), np.tile(network.relevance, (3, 1))
    adam = aligned_zeros(7, blocks(size * width + m + 2) * WIDTH)
    _tether(network, batches, *(row[: size * width].reshape(size, width) for row in adam[_PULL:]))
    own_rates = adam[_RATE]
    own_rates[:] = 1
    own_rates[: size * width].reshape(size, width)[:, m:] = shape_pace * SHAPE_RATE
    own_rates[size * width :][:m] = shape_pace * RELEVANCE_RATE * (network.relevance > 1.5 * LEAST_RELEVANCE)
    scores, by_score = aligned_zeros(2, size, BATCH_TILES, WIDTH)
    batch, work = aligned_zeros(BATCH_TILES, m, WIDTH), aligned_zeros(3 * batches.classes + 2 * BATCH_TILES, WIDTH)
    prepared, worth = np.empty((size, width + SPARE), np.float32), aligned_zeros(size, WIDTH)
    sharpness = _descend(network.family)(
        (batches.x, batches.y, batches.weights, batches.sd, batches.noise, batches.classes),
        (picks, rates, float(blur)),
        (weights, network.labels.copy(), constants, features),
        (prepared, batch, scores, by_score, work, adam, worth),
        float(sharpness),
        np.frombuffer(job.flag, np.uint8),
    )
    job.check()
    moved = replace(network, weights=weights, constants=constants, relevance=features[0].copy())
    measured_rows = len(rates) / 8 * BATCH_TILES * WIDTH
    return Descent(moved, sharpness, worth.sum(axis=1) / measured_rows), adam[_GRADIENT, : size * width + m + 2]
