"""Gaussian ARTMAP: a category has a mean, a standard deviation for each feature, and a count.

With q = sum(((x - mean) / sigma)^2), the score is T = log count - sum(log sigma) - q / 2 and the match is exp(-q / m).
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from artmap_studio.art.families.contract import ArtParameters, Misfits, Parts
from artmap_studio.art.families.shapes import ellipses
from artmap_studio.art.jit import inline
from artmap_studio.art.lanes import Lanes, Pointer, exp, spread, total

NAME = "gam"
SHAPE = "Gaussian"
EXTENT = "one standard deviation either side of the mean"
VECTORS = ("mean", "sigma")
SCALARS = ("count",)
CONSTANTS = ("initial_spread",)

_PEAK, _PER_FEATURE = range(2)  # a prepared category's numbers after its vectors
_LEAST_SIGMA, _MOST_SIGMA = 1e-3, 100.0
_LEAST_MUTATED_SIGMA = 0.005


@inline
def prepare(w: Pointer, c: Pointer, m: int, p: Pointer) -> None:
    for k in range(m):
        p[k] = np.float32(1) / w[m + k]
        p[m + k] = w[k] * p[k]
    peak, product = 0.0, np.float64(w[2 * m])
    for k in range(m):
        product *= p[k]
        if k % 32 == 31:  # one logarithm serves many features, as long as their product cannot overflow
            peak += math.log(product)
            product = np.float64(1)
    p[2 * m + _PEAK] = peak + math.log(product)
    p[2 * m + _PER_FEATURE] = -1 / m


@inline
def activate(x: Pointer, p: Pointer, m: int) -> tuple[Lanes, Lanes]:
    q = spread(0)
    for k in range(m):
        z = x[k] * p[k] - p[m + k]
        q += z * z
    return p[2 * m + _PEAK] - 0.5 * q, exp(q * p[2 * m + _PER_FEATURE])


@inline
def uncommitted(c: Pointer, m: int) -> float:
    return -math.inf


@inline
def create(x: Pointer, c: Pointer, m: int, w: Pointer) -> None:
    for k in range(m):
        w[k] = x[k]
        w[m + k] = c[0]
    w[2 * m] = 1


@inline
def learn(x: Pointer, p: Pointer, c: Pointer, m: int, rate: float, w: Pointer) -> bool:
    """Welford's update, which leaves sigma^2 at the variance of the category's rows plus gamma^2 / count.

    A running mean sets its own rate.
    """
    w[2 * m] += 1
    share, least = np.float32(1) / w[2 * m], np.float32(_LEAST_SIGMA)
    for k in range(m):
        z = x[k] - w[k]
        w[k] += share * z
        sigma = math.sqrt((np.float32(1) - share) * (w[m + k] * w[m + k] + share * z * z))
        w[m + k] = sigma if sigma > least else least
    return True


@inline
def gradient(
    x: Pointer, g: Pointer, s: Pointer, tiles: int, p: Pointer, m: int, work: Pointer, out: Pointer, relevance: Pointer
) -> float:
    """The moves are the mean and the logs of sigma and the count. Sigma does not follow a feature's relevance."""
    plain = spread(0)
    for t in range(tiles):
        plain += g[t]
    by_peak = total(plain)
    for k in range(m):
        first = second = spread(0)
        for t in range(tiles):
            z = x[t * m + k] * p[k] - p[m + k]
            pulled = g[t] * z
            first += pulled
            second += pulled * z
        squares = total(second)
        out[k] = total(first) * p[k]
        out[m + k] = squares - by_peak
        relevance[k] -= squares
    out[2 * m] = by_peak
    return 0.0


@inline
def step(move: Pointer, unit: Pointer, stretch: Pointer, top: Pointer, c: Pointer, m: int, w: Pointer) -> None:
    zero, least, most = np.float32(0), np.float32(_LEAST_SIGMA), np.float32(_MOST_SIGMA)
    for k in range(m):
        mean = w[k] * stretch[k] + move[k] * unit[k]
        mean = mean if mean > zero else zero
        w[k] = mean if mean < top[k] else top[k]
        sigma = w[m + k] + w[m + k] * move[m + k]
        sigma = sigma if sigma > least else least
        w[m + k] = sigma if sigma < most else most
    count = w[2 * m] * (1 + move[2 * m])
    w[2 * m] = 1e-20 if count < 1e-20 else 1e20 if count > 1e20 else count


def constants(parameters: ArtParameters, m: int) -> tuple[float, ...]:
    return (parameters.initial_spread,)


def score(xp: Any, x: Any, parts: Parts, constants: Mapping[str, float], m: int) -> Any:
    z = (x - parts["mean"]) / parts["sigma"]
    return xp.log(parts["count"]) - xp.total(xp.log(parts["sigma"])) - 0.5 * xp.total(z * z)


def costs(x: np.ndarray, parts: Parts, constants: Mapping[str, float]) -> np.ndarray:
    return 0.5 * ((x - parts["mean"]) / parts["sigma"]) ** 2 + np.log(parts["sigma"] / _LEAST_SIGMA)


def is_valid(parts: Parts, constants: Mapping[str, float]) -> bool:
    return bool(((parts["sigma"] >= _LEAST_SIGMA / 2) & (parts["sigma"] <= 1e6) & (parts["count"] > 0)).all())


def mutate(parts: Parts, constants: Mapping[str, float], sd: np.ndarray, rng: np.random.Generator) -> None:
    mean, sigma = parts["mean"], parts["sigma"]
    noise = rng.standard_normal(mean.shape, np.float32) * sd
    move = rng.random(sd.shape) < 0.5
    np.clip(mean + noise * move, 0, 1, out=mean)
    np.clip(sigma + noise * ~move, np.minimum(sigma, _LEAST_MUTATED_SIGMA), _MOST_SIGMA, out=sigma)


def around(centre: np.ndarray, sd: np.ndarray, share: np.ndarray, relevance: np.ndarray) -> Parts:
    return placed({"sigma": sd, "count": share}, centre * relevance, relevance.max())


def placed(parts: Parts, centre: np.ndarray, scale: np.ndarray) -> Parts:
    return {**parts, "mean": centre, "sigma": np.clip(parts["sigma"] * scale, _LEAST_SIGMA, _MOST_SIGMA)}


def misfit(parts: Parts, mean: np.ndarray, sd: np.ndarray, unit: np.ndarray) -> Misfits:
    return {"mean": (parts["mean"] - mean, unit)}


def extent(parts: Parts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return parts["mean"] - parts["sigma"], parts["mean"], parts["mean"] + parts["sigma"]


def outline(parts: Parts, across: int, up: int) -> np.ndarray:
    return ellipses(parts["mean"][:, [across, up]], parts["sigma"][:, [across, up], None] ** 2 * np.eye(2))
