"""Fuzzy ARTMAP: a category is a box from `low` to `high`.

With I = (x, 1 - x) and w = (low, 1 - high), T = |I ^ w| / (beta + |w|) and the match is |I ^ w| / m. The score is
T - 1 = -(beta + distance to the box) / (beta + m - size of the box), which keeps nested boxes apart in float32.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from artmap_studio.art.families.contract import ArtParameters, Misfits, Parts
from artmap_studio.art.jit import inline
from artmap_studio.art.lanes import Lanes, Pointer, fused, maximum, span, spread, total, where

NAME = "fam"
SHAPE = "box"
EXTENT = "the sides of the box"
VECTORS = ("low", "high")
SCALARS = ()
CONSTANTS = ("choice_parameter",)

_SIZE, _BETA, _SLOPE, _PER_FEATURE = range(4)  # a prepared category's numbers after its corners


@inline
def prepare(w: Pointer, c: Pointer, m: int, p: Pointer) -> None:
    size = np.float32(0)  # summed as `activate` sums, so that a row inside the box is at distance 0 exactly
    for k in range(m):
        p[k] = w[k]
        p[m + k] = w[m + k]
        size += w[m + k] - w[k]
    p[2 * m + _SIZE] = size
    p[2 * m + _BETA] = c[0]
    p[2 * m + _SLOPE] = 1 / (c[0] + m - size)
    p[2 * m + _PER_FEATURE] = -1 / m


@inline
def activate(x: Pointer, p: Pointer, m: int) -> tuple[Lanes, Lanes]:
    grown = spread(0)  # the size of the box if it took the row in
    for k in range(m):
        grown += span(x[k], p[k], p[m + k])
    score = (p[2 * m + _SIZE] - grown - p[2 * m + _BETA]) * p[2 * m + _SLOPE]
    return score, maximum(fused(grown, p[2 * m + _PER_FEATURE], 1), 0)


@inline
def uncommitted(c: Pointer, m: int) -> float:
    return m / (c[0] + 2 * m) - 1


@inline
def create(x: Pointer, c: Pointer, m: int, w: Pointer) -> None:
    for k in range(m):
        w[k] = w[m + k] = x[k]


@inline
def learn(x: Pointer, p: Pointer, c: Pointer, m: int, rate: float, w: Pointer) -> bool:
    changed, kept = False, np.float32(1 - rate)
    for k in range(m):
        low = x[k] + kept * (w[k] - x[k]) if x[k] < w[k] else w[k]
        high = x[k] + kept * (w[m + k] - x[k]) if x[k] > w[m + k] else w[m + k]
        changed |= (low < w[k]) | (high > w[m + k])
        w[k], w[m + k] = low if low < w[k] else w[k], high if high > w[m + k] else w[m + k]
    return changed


@inline
def gradient(
    x: Pointer, g: Pointer, s: Pointer, tiles: int, p: Pointer, m: int, work: Pointer, out: Pointer, relevance: Pointer
) -> float:
    """The moves are the centre and the half-width."""
    slope = p[2 * m + _SLOPE]
    plain = scored = spread(0)
    for t in range(tiles):
        plain += g[t]
        scored += g[t] * s[t]
    by_size = slope * total(scored)
    for k in range(m):
        low, high = p[k], p[m + k]
        above = below = moment = spread(0)
        for t in range(tiles):
            value = x[t * m + k]
            over, under = where(value > high, g[t], 0), where(value < low, g[t], 0)
            above += over
            below += under
            moment += (over - under) * value
        up, down = total(above), total(below)
        out[k] = slope * (up - down)
        out[m + k] = slope * (up + down) + by_size + by_size
        relevance[k] += by_size * (high - low) - slope * (total(moment) - up * high + down * low)
    return -p[2 * m + _BETA] * (slope * total(plain) + by_size)


@inline
def step(move: Pointer, unit: Pointer, stretch: Pointer, top: Pointer, c: Pointer, m: int, w: Pointer) -> None:
    zero, half = np.float32(0), np.float32(0.5)
    for k in range(m):
        centre = half * (w[k] + w[m + k]) * stretch[k] + move[k] * unit[k]
        reach = half * (w[m + k] - w[k]) * stretch[k] + move[m + k] * unit[k]
        reach = reach if reach > zero else zero
        low, high = centre - reach, centre + reach
        low, high = low if low > zero else zero, high if high > zero else zero
        w[k], w[m + k] = low if low < top[k] else top[k], high if high < top[k] else top[k]


def constants(parameters: ArtParameters, m: int) -> tuple[float, ...]:
    return (parameters.choice_parameter,)


def score(xp: Any, x: Any, parts: Parts, constants: Mapping[str, float], m: int) -> Any:
    low, high, beta = parts["low"], parts["high"], constants["choice_parameter"]
    distance = xp.total(xp.maximum(xp.maximum(low - x, x - high), 0.0))
    return (distance + beta) / (xp.total(high - low) - (beta + m))


def costs(x: np.ndarray, parts: Parts, constants: Mapping[str, float]) -> np.ndarray:
    low, high = parts["low"], parts["high"]
    norm = (1 - high + low).sum(axis=-1, keepdims=True)
    return np.abs(x - np.clip(x, low, high)) / (constants["choice_parameter"] + norm)


def is_valid(parts: Parts, constants: Mapping[str, float]) -> bool:
    low, high = parts["low"], parts["high"]
    return constants["choice_parameter"] > 0 and bool(((low >= 0) & (low <= high) & (high <= 1)).all())


def mutate(parts: Parts, constants: Mapping[str, float], sd: np.ndarray, rng: np.random.Generator) -> None:
    low, high = parts["low"], parts["high"]
    noise = rng.standard_normal(low.shape, np.float32) * sd
    lower = rng.random(sd.shape) < 0.5
    moved = np.clip(np.where(lower, low, high) + noise, 0, 1)
    fixed = np.where(lower, high, low)
    np.minimum(moved, fixed, out=low)
    np.maximum(moved, fixed, out=high)


def around(centre: np.ndarray, sd: np.ndarray, share: np.ndarray, relevance: np.ndarray) -> Parts:
    return placed({"low": -0.3 * sd, "high": 0.3 * sd}, centre * relevance, relevance)


def placed(parts: Parts, centre: np.ndarray, scale: np.ndarray) -> Parts:
    reach = (parts["high"] - parts["low"]) / 2 * scale
    return {"low": np.clip(centre - reach, 0, 1), "high": np.clip(centre + reach, 0, 1)}


def misfit(parts: Parts, mean: np.ndarray, sd: np.ndarray, unit: np.ndarray) -> Misfits:
    low, high = parts["low"], parts["high"]
    return {"low": ((low + high) / 2 - mean, unit), "high": ((high - low) / 2 - sd, unit)}


def extent(parts: Parts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return parts["low"], (parts["low"] + parts["high"]) / 2, parts["high"]


def outline(parts: Parts, across: int, up: int) -> np.ndarray:
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], bool)
    return np.where(corners, parts["high"][:, None, [across, up]], parts["low"][:, None, [across, up]])
